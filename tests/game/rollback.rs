//! The same inputs give the same game: through saves, reloads and rewinds, and in every build.

use std::assert_matches;
use std::sync::atomic::{AtomicU32, Ordering};

use game_attributes::*;
use ggrs::{GgrsError, GgrsRequest, SessionBuilder};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::fight::{DIGEST, Fight, long_run, numbers};

/// Each way to leave a game and come back to it.
fn interrupt(fight: &mut Fight, way: u8) {
    let save = fight.saver.save(&fight.host).unwrap();
    match way {
        0 | 1 => {
            let bytes = if way == 0 { save.to_bytes() } else { save.to_json().into_bytes() };
            let events = fight.events.take();
            *fight = Fight::empty();
            fight.saver.restore(&mut fight.host, Save::from_bytes(&bytes).unwrap()).unwrap();
            assert_eq!(fight.events.take(), [""; 0]);
            events.into_iter().for_each(|it| fight.events.push(it));
        }
        2 => fight.saver.reload(&mut fight.host, Fight::empty().saver.rules()).unwrap(),
        _ => {
            let (mut checkpoint, events) = (Fight::new(1).host.checkpoint(), fight.events.take());
            checkpoint.retake(&fight.host);
            numbers(way.into()).take(40).for_each(|it| fight.act(it));
            fight.host.rewind(&checkpoint);
            fight.events.take();
            events.into_iter().for_each(|it| fight.events.push(it));
        }
    }
}

fn values(fight: &Fight) -> Vec<Option<Vec<(&str, f64)>>> {
    fight
        .host
        .owners()
        .map(|it| fight.host.attributes(it).and_then(|it| it.values()).ok())
        .collect()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(137), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_game_that_is_interrupted_goes_on_as_one_that_is_not(turns in vec((0..1u32 << 24, 0..60u8), 0..150)) {
        let [mut steady, mut interrupted] = [7, 7].map(Fight::new);
        for (number, way) in turns {
            steady.act(number);
            interrupted.act(number);
            if way < 5 {
                interrupt(&mut interrupted, way);
                let [a, b] = [&steady, &interrupted].map(|it| it.saver.save(&it.host).unwrap().to_json());
                prop_assert_eq!(a.lines().zip(b.lines()).skip(3).find(|(a, b)| a != b), None);
            }
            prop_assert_eq!(steady.events.take(), interrupted.events.take());
            prop_assert_eq!(values(&steady), values(&interrupted));
        }
        prop_assert_eq!(steady.hash(), interrupted.hash());
    }

    #[test]
    fn any_split_of_time_gives_the_same_hash(turns in vec((0..1u32 << 24, 0..30u64), 0..60)) {
        let [mut whole, mut split] = [7, 7].map(Fight::new);
        for (number, ticks) in turns {
            whole.act(number);
            split.act(number);
            whole.advance(ticks);
            std::iter::repeat_n(1, ticks as usize).chain([0]).for_each(|it| split.advance(it));
            prop_assert_eq!((whole.hash(), whole.events.take()), (split.hash(), split.events.take()));
        }
    }
}

#[test]
fn a_long_run_has_its_digest() {
    assert_eq!(long_run(), DIGEST);
}

struct Session;

impl ggrs::Config for Session {
    type Input = u32;
    type InputPredictor = ggrs::PredictRepeatLast;
    type State = Checkpoint;
    type Address = ();
}

/// Plays under a session that rolls back seven frames at every frame, and compares the hashes.
fn sync_test(mut fight: Fight) -> Result<Vec<String>, GgrsError> {
    let builder = SessionBuilder::<Session>::new().with_num_players(2)?.with_check_distance(7);
    let mut session = builder.start_synctest_session()?;
    let mut inputs = numbers(3);
    for _ in 0..600 {
        (0..2).zip(&mut inputs).try_for_each(|(player, it)| session.add_local_input(player, it))?;
        for request in session.advance_frame()? {
            match request {
                GgrsRequest::SaveGameState { cell, frame } => {
                    cell.save(
                        frame,
                        Some(fight.host.checkpoint()),
                        Some(fight.hash().to_bits().into()),
                    );
                }
                GgrsRequest::LoadGameState { cell, .. } => fight.host.rewind(&cell.data().unwrap()),
                GgrsRequest::AdvanceFrame { inputs } => {
                    inputs.into_iter().for_each(|(number, _)| fight.act(number));
                    fight.advance(1);
                }
            }
        }
    }
    Ok(fight.events.take())
}

#[test]
fn a_fight_passes_the_sync_test_of_ggrs() {
    let events = sync_test(Fight::new(5)).unwrap();
    for kind in ["Hit", "Died", "Ticked", "Ended", "Made", "MaxChanged"] {
        assert!(events.iter().any(|it| it.contains(kind)), "the fight has no `{kind}`");
    }
}

#[test]
fn the_sync_test_catches_a_provider_that_keeps_state_of_its_own() {
    struct Fickle(AtomicU32);
    impl ModifierProvider for Fickle {
        fn provide(&self, _: Query<'_>, modifiers: &mut Modifiers<'_>) -> Result<(), Failure> {
            modifiers.add("flat", self.0.fetch_add(1, Ordering::Relaxed) % 7);
            Ok(())
        }

        fn touches(&self, touches: &mut Touches<'_>) {
            touches.add("attack");
        }
    }
    let mut fight = Fight::new(5);
    for owner in Vec::from_iter(fight.host.owners()) {
        fight.host.attach(owner, Fickle(0.into()).into_hook("fickle")).unwrap();
    }
    assert_matches!(sync_test(fight), Err(GgrsError::MismatchedChecksum { .. }));
}
