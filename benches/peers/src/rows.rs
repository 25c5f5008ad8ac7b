//! What is measured. Each row is written once, for any contender.

use std::hint::black_box;

use clap::ValueEnum;

use crate::contenders::{Contender, Writer};
use crate::sheet::Stat;
use crate::timing::{Sampler, bytes_kept, elapsed, per_operation};

/// How many characters a frame has.
pub const CROWD: usize = 10_000;
/// How many characters `spawn` and `bytes` take the mean of.
const PARTY: usize = 1_000;

/// What each character reads in a frame.
pub const FIVE: [Stat; 5] =
    [Stat::max_health, Stat::dps, Stat::move_speed, Stat::effective_health, Stat::threat];

#[derive(Clone, Copy, ValueEnum)]
#[value(rename_all = "snake_case")]
pub enum Row {
    /// Read `dps` by handle
    Read,
    /// Read `dps` by name
    ReadName,
    /// Set `strength`, read `dps`
    SetRead,
    /// Add a flat modifier to `strength`, read `dps`, remove it, read
    Modify,
    /// Create one character, geared
    Spawn,
    /// The memory that it keeps once it has been read
    Bytes,
    /// 10,000 characters: a tenth set `strength`, all read five attributes
    FrameTenth,
    /// The same, and all set `strength`
    FrameAll,
}

impl Row {
    pub fn name(self) -> String {
        self.to_possible_value().expect("no row is hidden").get_name().into()
    }

    /// A sampler of this row for `C`, if `C` can do what it asks.
    pub fn entry<C: Contender>(self) -> Option<(&'static str, Sampler)> {
        let sampler = match self {
            Self::Read => repeat::<C>(1, |game, count| {
                let (dps, writer) = (game.key(Stat::dps), game.writer());
                let hero = writer.character(0);
                (0..count).for_each(|_| _ = black_box(C::read(black_box(hero), dps)));
            }),
            Self::ReadName if !C::HAS_NAMES => return None,
            Self::ReadName => repeat::<C>(1, |game, count| {
                let writer = game.writer();
                let hero = writer.character(0);
                (0..count)
                    .for_each(|_| _ = black_box(C::read_name(black_box(hero), black_box("dps"))));
            }),
            Self::SetRead => repeat::<C>(1, |game, count| {
                let (dps, mut writer) = (game.key(Stat::dps), game.writer());
                for turn in 0..count {
                    black_box(&mut writer).set_strength(0, strength(turn));
                    black_box(C::read(writer.character(0), dps));
                }
            }),
            Self::Modify => repeat::<C>(1, |game, count| {
                let (dps, mut writer) = (game.key(Stat::dps), game.writer());
                for _ in 0..count {
                    let buff = black_box(&mut writer).add_buff(0);
                    black_box(C::read(writer.character(0), dps));
                    black_box(&mut writer).remove_buff(0, buff);
                    black_box(C::read(writer.character(0), dps));
                }
            }),
            Self::Spawn => {
                let mut game = C::new();
                Box::new(move || {
                    let rounds = (0..5).map(|_| {
                        game.despawn_all();
                        elapsed(|| black_box(&mut game).spawn(PARTY)).as_nanos()
                    });
                    rounds.sum::<u128>() as f64 / (5 * PARTY) as f64
                })
            }
            Self::Bytes => {
                // The first character pays for what all of them share.
                let mut game = spawned::<C>(1);
                read_five(&mut game);
                let bytes = bytes_kept(|| {
                    game.spawn(PARTY);
                    read_five(&mut game);
                });
                Box::new(move || bytes / PARTY as f64)
            }
            Self::FrameTenth => frames::<C>(10),
            Self::FrameAll => frames::<C>(1),
        };
        Some((C::NAME, sampler))
    }
}

pub fn spawned<C: Contender>(count: usize) -> C {
    let mut game = C::new();
    game.spawn(count);
    game
}

/// A strength that differs from that of the last few dozen turns, so no write is a no-op.
pub fn strength(turn: usize) -> f32 {
    (21 + turn % 64) as f32
}

fn repeat<C: Contender>(
    characters: usize,
    mut run: impl FnMut(&mut C, usize) + 'static,
) -> Sampler {
    let mut game = spawned::<C>(characters);
    run(&mut game, 10);
    let allocations = allocation_counter::measure(|| run(&mut game, 10)).count_total;
    assert!(C::MAY_ALLOCATE || allocations == 0, "{} allocates after warm-up", C::NAME);
    per_operation(move |count| run(&mut game, count))
}

/// Frames in which one character in `every` sets its strength, a different one each time.
fn frames<C: Contender>(every: usize) -> Sampler {
    let mut frame = 0;
    repeat::<C>(CROWD, move |game, count| {
        for _ in 0..count {
            frame += 1;
            let mut writer = game.writer();
            (frame % every..CROWD)
                .step_by(every)
                .for_each(|it| writer.set_strength(it, strength(frame)));
            drop(writer);
            read_five(game);
        }
    })
}

fn read_five<C: Contender>(game: &mut C) {
    let [a, b, c, d, e] = FIVE.map(|stat| game.key(stat));
    for hero in game.characters() {
        let read = |key| C::read(hero, key);
        black_box(read(a) + read(b) + read(c) + read(d) + read(e));
    }
}
