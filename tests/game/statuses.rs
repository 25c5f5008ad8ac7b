//! Statuses with health and attributes attached, over any sequence of operations.

use std::assert_matches;

use game_attributes::*;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::log::logged;

const RULES: &str = r#"
    health.profiles.it = { regeneration.per = 10, crit_chance = 0.3 }
    archetypes.it = { health = "it", adapters = ["life", "max", "mending", "might", "taken", "power", "will"] }
    attributes = { life = 1, vigor = 100.1, mending = 3.3, might = 1.1, taken = 0.9, power = "2 - life" }

    [adapters]
    life = { seam = "pool-attributes", attribute = "life", reading = "ratio" }
    max = { seam = "health-stats", stat = "max", attribute = "vigor", conversion = "value", miss = "error" }
    mending = { seam = "health-stats", stat = "regeneration", attribute = "mending", conversion = "value", miss = "error" }
    might = { seam = "attacker-damage", attribute = "might", conversion = "value", miss = "error" }
    taken = { seam = "affinity", attribute = "taken", conversion = "value", miss = "error" }
    power = { seam = "power", attribute = "power", conversion = "value", miss = "error" }
    will = { seam = "resistance", attribute = "taken", conversion = "value", miss = "error" }

    [statuses]
    poison = { duration = 40, period = 7, magnitude = 3.3, stacking = "independent", max_stacks = 3, hit.can_crit = true, on_max_stacks = ["frail"] }
    beam = { duration = 50, period = 5, magnitude = 2, per = "source", follows_source = true, hit = true, on_expire = [{ status = "vigor", to = "source" }] }
    mend = { duration = 30, period = 10, magnitude = 11, spread = true, stacking = "extend", heal = true, removes = ["poison"] }
    frail = { duration = 25, magnitude = 0.1, stacking = "stack", diminishing = { factors = [1, 0.5, 0], reset = 30 }, modifiers = [{ attribute = "taken", value = "magnitude * stacks" }] }
    vigor = { duration = 35, magnitude = 0.3, stacking = "strongest", survives_death = true, modifiers = [{ attribute = "vigor", tag = "percent", value = "magnitude" }] }
    chant = { duration = 60, magnitude = 0.7, follows_source = true, stacking = "replace", modifiers = [{ attribute = "mending", value = "magnitude" }, { attribute = "might", tag = "multiply", value = "1 + magnitude" }] }
"#;

/// What is done, to whom, by whom, with which status, and for how long time then passes.
type Turn = (u8, usize, usize, usize, u64);

fn turns() -> impl Strategy<Value = Vec<Turn>> {
    vec((0..14u8, 0..3usize, 0..3usize, 0..6usize, 0..25u64), 1..25)
}

struct Game {
    rules: GameRules,
    host: PlainHost,
    owners: [Owner; 3],
    events: Inbox<String>,
}

impl Game {
    fn new() -> Self {
        let (rules, mut host, events) =
            (GameRules::from_toml(RULES).unwrap(), PlainHost::new(), Inbox::new());
        let owners = [(); 3].map(|()| rules.spawn(&mut host, "it").unwrap());
        fn note<E: std::fmt::Debug + 'static>(events: Inbox<String>) -> Hook {
            Hook::handler("note", move |event: &E, _, _| {
                events.push(format!("{event:?}"));
                Ok(())
            })
        }
        for hook in [note::<HealthEvent>(events.clone()), note::<StatusEvent>(events.clone())] {
            host.registry_mut().subscribers_mut().add(hook);
        }
        Self { rules, host, owners, events }
    }

    fn play(&mut self, turns: &[Turn], step: u64) {
        for &(kind, to, by, status, ticks) in turns {
            let (host, to, by) = (&mut self.host, self.owners[to], self.owners[by]);
            let name = self.rules.statuses.statuses().nth(status).unwrap();
            match kind {
                0 => _ = host.cleanse(to, name).unwrap(),
                1 | 2 => host.set_suspended(to, name, kind == 1).unwrap(),
                3 => host.set_aura(by, &Application::of(name), &self.owners[..status % 4]).unwrap(),
                4 => _ = host.hit(to, &Hit::new(45).by(by)).unwrap(),
                5 => _ = host.revive(to, 0.5),
                6 => _ = host.take_stacks(to, name, 1).unwrap(),
                _ => _ = host.apply_status(to, &Application::of(name).by(by)).unwrap(),
            }
            (0..ticks / step).for_each(|_| host.advance(step).unwrap());
            host.advance(ticks % step).unwrap();
        }
    }

    fn bits(&self) -> [Vec<u64>; 3] {
        let values = |owner| self.host.attributes(owner).unwrap().values().unwrap();
        self.owners.map(|owner| values(owner).into_iter().map(|it| it.1.to_bits()).collect())
    }

    /// All that a player could see, and the events since the last call.
    fn seen(&self) -> impl PartialEq + std::fmt::Debug + use<> {
        let of =
            |it| format!("{:?}", (self.host.health(it).unwrap(), self.host.statuses(it).unwrap()));
        (self.owners.map(of), self.bits(), self.events.take())
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 100, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_split_of_time_gives_the_same_state_and_events(turns in turns(), step in 1..9u64) {
        let [whole, split] = [u64::MAX, step].map(|step| {
            let mut game = Game::new();
            game.play(&turns, step);
            (game.seen(), format!("{:?}", game.host.timeline()))
        });
        prop_assert_eq!(whole, split);
    }

    #[test]
    fn once_every_status_has_ended_every_attribute_has_its_first_bits(turns in turns()) {
        let mut game = Game::new();
        let first = game.bits();
        prop_assert!(logged(|| game.play(&turns, u64::MAX)).is_empty());
        for (owner, name) in game.owners.into_iter().flat_map(|it| game.rules.statuses.statuses().map(move |name| (it, name))) {
            game.host.set_aura(owner, &Application::of(name), &[]).unwrap();
            game.host.set_suspended(owner, name, false).unwrap();
        }
        game.host.advance(10_000).unwrap();
        game.owners.into_iter().for_each(|it| _ = game.host.revive(it, 1));
        game.host.advance(10_000).unwrap();
        prop_assert_eq!(game.bits(), first);
        for owner in game.owners {
            prop_assert_eq!(game.host.statuses(owner).unwrap().iter().len(), 0);
            prop_assert_eq!(game.host.state::<HostedSet>(owner).unwrap().unwrap().attachments().count(), 0);
        }
    }

    #[test]
    fn a_restored_snapshot_goes_on_as_the_original_does(before in turns(), after in turns()) {
        // Snapshots keep the order of one owner's timers, so all statuses go to one.
        let [before, after] = [before, after].map(|it| Vec::from_iter(it.into_iter().filter(|it| it.0 != 3).map(|it| (it.0, 0, 0, it.3, it.4))));
        let [kept, restored] = [false, true].map(|is_restored| {
            let mut game = Game::new();
            game.play(&before, u64::MAX);
            let text = serde_json::to_string(&game.host.statuses(game.owners[0]).unwrap().snapshot()).unwrap();
            if is_restored {
                game.host.insert(game.owners[0], Statuses::new(&game.rules.statuses)).unwrap();
                game.host.restore_statuses(game.owners[0], &serde_json::from_str(&text).unwrap()).unwrap();
            }
            game.play(&after, u64::MAX);
            game.seen()
        });
        prop_assert_eq!(kept, restored);
    }
}

#[test]
fn an_application_brings_its_own_duration_and_magnitude() {
    let (rules, mut host) = (GameRules::from_toml(RULES).unwrap(), PlainHost::new());
    let owner = rules.spawn(&mut host, "it").unwrap();
    host.apply_status(owner, &Application::of("poison").duration(1_000).magnitude(77)).unwrap();
    let statuses = host.statuses(owner).unwrap();
    let poison = statuses.get("poison").unwrap().unwrap();
    // The receiver's resistance is 0.9.
    assert_eq!((poison.remaining(), poison.magnitude()), (Some(900), 77.0));
}

#[test]
fn ticks_allocate_nothing_once_warm() {
    let (rules, mut host) = (GameRules::from_toml(RULES).unwrap(), PlainHost::new());
    let owner = rules.spawn(&mut host, "it").unwrap();
    for name in ["poison", "mend"] {
        host.apply_status(owner, &Application::of(name).duration(9_999).magnitude(1)).unwrap();
    }
    host.apply_status(owner, &Application::of("poison").duration(9_999).magnitude(1)).unwrap();
    (0..3).for_each(|_| host.advance(100).unwrap());
    assert_eq!(allocation_counter::measure(|| host.advance(100).unwrap()).count_total, 0);
}

#[test]
fn triggers_that_never_end_are_stopped_and_logged() {
    let rules = "statuses.echo = { duration = 9, stacking = 'stack', max_stacks = 9999, on_apply = ['echo'] }";
    let mut host = PlainHost::new();
    let owner = host.spawn_with(Statuses::new(&StatusRules::from_toml(rules).unwrap()));
    let log = logged(|| _ = host.apply_status(owner, &Application::of("echo")).unwrap());
    assert_matches!(&log[..], [only] if only.contains("a trigger of `echo`"));
    assert_eq!(host.statuses(owner).unwrap().get("echo").unwrap().unwrap().stacks(), 1_001);
}
