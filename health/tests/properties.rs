//! Any sequence of operations on two owners.

use attributes_health::plumbing::Timed;
use attributes_health::*;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const RULES: &str = r#"
    [health]
    damage_types = ["physical", "fire"]
    shields.ward = { types = ["fire"], duration = 40 }
    shields.energy = { max = 20, recharge = { amount = 3, per = 7, delay = 5 } }
    shields.surplus = { max = 30, decay = { amount = 2, per = 3, delay = 4 } }

    [health.profiles.knight]
    armor = 35
    reflect = 0.4
    shields = ["energy"]
    regeneration = { amount = 0.7, per = 3, delay = 6 }
    pools.mana = { regeneration = { amount = -1, per = 3 } }
    invulnerable_after_hit = 3

    [health.profiles.vampire]
    crit_chance = 0.5
    lifesteal = 0.6
    execute = 0.1
    overheal = "surplus"
    on_max_change = "keep_ratio"
    pools.mana = { on_max_change = "keep_ratio", regeneration = 0.3 }
"#;

#[derive(Clone, Debug)]
enum Operation {
    Hit(f64, f64, u8),
    Heal(f64),
    Shield(f64),
    Spend(f64),
    Set(usize, f64),
    Undying,
    Revive(f64),
    Wait(u64),
}

fn operations() -> impl Strategy<Value = Vec<(bool, Operation)>> {
    let amount = || prop_oneof![9 => 0.0..60.0, 1 => any::<u64>().prop_map(f64::from_bits), 1 => prop::num::f64::ANY];
    let operation = prop_oneof![
        4 => (amount(), amount(), 0..8u8).prop_map(|(a, b, flags)| Operation::Hit(a, b, flags)),
        2 => amount().prop_map(Operation::Heal),
        1 => amount().prop_map(Operation::Shield),
        1 => amount().prop_map(Operation::Spend),
        2 => (0..Stat::WORDS.len(), prop_oneof![amount(), 0.0..1.0]).prop_map(|(stat, value)| Operation::Set(stat, value)),
        1 => Just(Operation::Undying),
        2 => amount().prop_map(Operation::Revive),
        4 => (0..30u64).prop_map(Operation::Wait),
    ];
    vec((any::<bool>(), operation), 1..40)
}

struct Game {
    host: PlainHost,
    owners: [Owner; 2],
    events: Inbox<HealthEvent>,
}

impl Game {
    fn new() -> Self {
        let (rules, mut host, events) =
            (HealthRules::from_toml(RULES).unwrap(), PlainHost::new(), Inbox::new());
        let owners = ["knight", "vampire"].map(|it| host.spawn_with(rules.health(it).unwrap()));
        host.registry_mut().subscribers_mut().add(events.hook("events"));
        let halve = DamageRule::taking(Stage::Shields, |it| it.set_amount(it.amount() * 0.55));
        let spare =
            DamageRule::taking(Stage::Death, |it| if it.roll(0.3) { it.spare(9) } else { Ok(()) });
        [halve, spare]
            .into_iter()
            .for_each(|it| host.attach(owners[0], it.into_hook("rule")).unwrap());
        Self { host, owners, events }
    }

    /// The health and the shields of each.
    fn totals(&self) -> [[u64; 2]; 2] {
        self.owners.map(|owner| {
            let it = self.host.health(owner).unwrap();
            [it.current(), it.shields().map(|name| it.pool(name).unwrap().current).sum()]
        })
    }

    fn snapshots(&self) -> [HealthSnapshot; 2] {
        self.owners.map(|owner| self.host.health(owner).unwrap().snapshot())
    }

    fn apply(&mut self, &(is_second, ref operation): &(bool, Operation), step: u64) {
        let (index, before) = (usize::from(is_second), format!("{:?}", self.snapshots()));
        let (host, owner) = (&mut self.host, self.owners[index]);
        let result = match *operation {
            Operation::Hit(physical, fire, flags) => self.hit(index, physical, fire, flags),
            Operation::Heal(amount) => {
                let preview = host.preview_heal(owner, &Heal::new(amount)).ok();
                host.heal(owner, &Heal::new(amount)).map(|it| assert_eq!(Some(it), preview))
            }
            Operation::Shield(amount) => host.add_shield(owner, "ward", amount).map(drop),
            Operation::Spend(cost) => host.spend(owner, [("mana", cost), (HEALTH, cost)]),
            Operation::Set(stat, value) => host.set_stat(owner, Stat::WORDS[stat].1, value),
            Operation::Undying => host.protect(owner, Protection::Undying, 9),
            Operation::Revive(share) => host.revive(owner, share / 60.0).map(drop),
            Operation::Wait(ticks) => {
                let mut steps =
                    std::iter::repeat_n(step, (ticks / step) as usize).chain([ticks % step]);
                steps.try_for_each(|it| Ok(advance(host, it, &mut [&mut HealthSystem::default()])?))
            }
        };
        if result.is_err() {
            assert!(!matches!(operation, Operation::Wait(_)));
            assert_eq!(format!("{:?}", self.snapshots()), before);
        }
    }

    fn hit(
        &mut self,
        victim: usize,
        physical: f64,
        fire: f64,
        flags: u8,
    ) -> Result<(), HealthError> {
        let portions = [("physical", physical), ("fire", fire)];
        let mut hit = Hit::mixed(&portions).by(self.owners[1 - victim]);
        [hit.is_true, hit.skips_shields, hit.is_indirect] = [1, 2, 4].map(|bit| flags & bit != 0);
        let (before, preview) = (self.totals(), self.host.preview_hit(self.owners[victim], &hit));
        let receipt = self.host.hit(self.owners[victim], &hit)?;
        assert_eq!(Ok(&receipt), preview.as_ref());
        for impact in [&receipt.impact].into_iter().chain(&receipt.reflected) {
            let end = impact.steps().fold(impact.amount, |amount, step| {
                assert_eq!(step.before, amount);
                step.after
            });
            assert_eq!(end, impact.lost as f64, "{impact}");
        }
        let (after, gain) = (self.totals(), receipt.lifesteal.unwrap_or_default());
        let back = receipt.reflected.clone().unwrap_or_default();
        for (index, impact, gain) in
            [(victim, &receipt.impact, [0, 0]), (1 - victim, &back, [gain.healed, gain.shielded])]
        {
            assert_eq!(after[index][0], before[index][0] + gain[0] - impact.lost);
            let shields = before[index][1] + gain[1] - impact.absorbed;
            assert_eq!(after[index][1], if impact.is_fatal { 0 } else { shields });
        }
        Ok(())
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Default::default() })]

    #[test]
    fn health_stays_in_range_receipts_add_up_and_each_life_has_one_death(operations in operations()) {
        let (mut game, mut is_alive) = (Game::new(), [true; 2]);
        for operation in &operations {
            game.apply(operation, 30);
            for event in game.events.take() {
                let is_alive = &mut is_alive[usize::from(event.owner == game.owners[1])];
                match event.change {
                    HealthChange::Died { .. } => prop_assert!(std::mem::replace(is_alive, false)),
                    HealthChange::Revived { .. } => prop_assert!(!std::mem::replace(is_alive, true)),
                    _ => {}
                }
            }
            for (owner, is_alive) in game.owners.into_iter().zip(is_alive) {
                let it = game.host.health(owner).unwrap();
                prop_assert_eq!([it.is_alive(), it.current() > 0], [is_alive; 2]);
                for name in [HEALTH].into_iter().chain(it.pools()).chain(it.shields()) {
                    prop_assert!(it.pool(name).is_ok_and(|it| it.current <= it.max));
                }
            }
        }
    }

    #[test]
    fn any_split_of_time_gives_the_same_state_and_events(operations in operations(), step in 1..9u64) {
        let (mut whole, mut split) = (Game::new(), Game::new());
        for operation in &operations {
            whole.apply(operation, 30);
            split.apply(operation, step);
            prop_assert_eq!((whole.snapshots(), whole.events.take()), (split.snapshots(), split.events.take()));
        }
    }

    #[test]
    fn a_restored_snapshot_goes_on_as_the_original_does(before in operations(), after in operations()) {
        let (mut original, mut restored) = (Game::new(), Game::new());
        before.iter().for_each(|it| original.apply(it, 30));
        let saved = original.host.timeline().unwrap().save(|_| true).unwrap();
        let (mut timeline, mut healths, mut waits) = (saved.clock(), Vec::new(), Vec::new());
        for (owner, snapshot) in restored.owners.into_iter().zip(original.snapshots()) {
            let snapshot = serde_json::from_str(&serde_json::to_string(&snapshot).unwrap()).unwrap();
            let health = Health::restore(&HealthRules::from_toml(RULES).unwrap(), &snapshot).unwrap();
            healths.push((owner, health));
        }
        healths.iter_mut().for_each(|(owner, it)| it.waits(*owner, saved.now(), &mut waits));
        timeline.resume_with(&saved, waits);
        *restored.host.timeline_mut().unwrap() = timeline;
        healths.into_iter().for_each(|(owner, it)| restored.host.insert(owner, it).unwrap());
        original.events.take();
        for operation in &after {
            let [want, got] = [&mut original, &mut restored].map(|game| {
                game.apply(operation, 30);
                (game.snapshots(), Vec::from_iter(game.events.take().into_iter().map(|it| it.change)))
            });
            prop_assert_eq!(want, got);
        }
    }

    #[test]
    fn no_swapping_of_maxima_kills_or_gains(max in 1..500u64, lost in 0..500u64, others in vec(prop_oneof![1..5u32, 1..2_000u32], 1..9), is_second: bool) {
        let Game { mut host, owners, .. } = Game::new();
        let owner = owners[usize::from(is_second)];
        host.set_stat(owner, Stat::Max, max as f64).unwrap();
        host.spend(owner, [(HEALTH, lost.min(max - 1) as f64)]).unwrap();
        let had = host.health(owner).unwrap().current();
        for other in others {
            host.set_stat(owner, Stat::Max, other).unwrap();
            // A point that is given and taken again must not become the health's own.
            if host.health(owner).unwrap().current() + 1 < other.into() {
                host.heal(owner, &Heal::new(1)).unwrap();
                host.spend(owner, [(HEALTH, 1)]).unwrap();
            }
            prop_assert!(host.health(owner).unwrap().current() > 0);
        }
        host.set_stat(owner, Stat::Max, max as f64).unwrap();
        prop_assert!(host.health(owner).unwrap().current() <= had);
    }
}
