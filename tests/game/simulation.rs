//! All systems driven together at random, with the invariants checked after every step. `SIMULATION_STEPS` sets a
//! longer run.

use std::collections::BTreeMap;

use game_attributes::*;

use crate::fight::{Fight, RULES, numbers};

const FORGE: Owner = Owner::from_bits(0);
/// What the two versions of the rules multiply `might` by, in `max_health`.
const VIGORS: [f64; 2] = [2.0, 3.0];

struct Broken;

impl ModifierProvider for Broken {
    fn provide(&self, _: Query<'_>, modifiers: &mut Modifiers<'_>) -> Result<(), Failure> {
        modifiers.add("flat", 1e6);
        Err("it is broken".into())
    }
}

struct Simulation {
    fight: Fight,
    lives: Inbox<LifeEvent>,
    rules: [GameRules; 2],
    version: usize,
    /// With the hash that it must bring back.
    checkpoint: Option<(Checkpoint, Digest)>,
}

impl Simulation {
    fn new() -> Self {
        let (mut fight, lives) = (Fight::new(11), Inbox::new());
        fight.host.registry_mut().add(Broken.into_hook("broken"));
        fight.host.registry_mut().subscribers_mut().add(lives.hook("lives"));
        let rules = VIGORS.map(|it| {
            GameRules::from_toml(&RULES.replace("might * 2", &format!("might * {it}"))).unwrap()
        });
        Self { fight, lives, rules, version: 0, checkpoint: None }
    }

    fn step(&mut self, chance: u32, action: u32) {
        let Fight { host, saver, .. } = &mut self.fight;
        match chance % 256 {
            0 => {
                let (save, hash, values) =
                    (saver.save(host).unwrap(), saver.hash(host).unwrap(), values(host));
                saver.restore(host, Save::from_bytes(&save.to_bytes()).unwrap()).unwrap();
                assert_eq!((saver.hash(host).unwrap(), self::values(host)), (hash, values));
            }
            1 => {
                let ore = ore(host);
                (self.version, self.checkpoint) = (1 - self.version, None);
                saver.reload(host, &self.rules[self.version]).unwrap();
                assert_eq!(self::ore(host), ore);
            }
            2 | 3 => self.checkpoint = Some((host.checkpoint(), saver.hash(host).unwrap())),
            4 => {
                if let Some((checkpoint, hash)) = self.checkpoint.take() {
                    host.rewind(&checkpoint);
                    assert_eq!(saver.hash(host).unwrap(), hash);
                }
            }
            5 => {
                let owner = host.owners().skip(1).nth(action as usize % 3).unwrap();
                host.attach(owner, host.registry().get("broken").unwrap().clone()).unwrap();
            }
            _ => self.play(action),
        }
        assert!(self.lives.take().is_empty(), "only play leads to a death");
        self.fight.events.take();
        self.fight.host.owners().for_each(|it| self.check(it));
    }

    /// No ore comes or goes but with a fighter, and each life has one end.
    fn play(&mut self, action: u32) {
        let (before, mut living) = (ore(&self.fight.host), living(&self.fight.host));
        self.fight.act(action);
        let after = ore(&self.fight.host);
        let kept = before.iter().filter(|it| after.contains_key(it.0)).map(|it| it.1).sum::<u64>();
        let recruits = after.keys().filter(|it| !before.contains_key(it)).count() as u64;
        assert_eq!(after.values().sum::<u64>(), kept + 30 * recruits);

        for LifeEvent { owner, is_alive, .. } in self.lives.take() {
            assert_eq!(living.insert(owner, is_alive), Some(!is_alive));
        }
        assert!(
            self::living(&self.fight.host)
                .iter()
                .all(|(it, now)| living.get(it).is_none_or(|it| it == now))
        );
    }

    /// Works the derived values out again by hand, from what their inputs read as now.
    fn check(&self, owner: Owner) {
        let host = &self.fight.host;
        let (Ok(health), Ok(stats)) = (host.health(owner), host.attributes(owner)) else { return };
        assert!(stats.values().unwrap().iter().all(|it| it.1.is_finite() && it.1.abs() < 1e6));
        for (name, value) in stats.values().unwrap() {
            // An explanation takes nothing from the cache, and runs each model as it is written.
            assert_eq!(stats.explain(name).unwrap().root().value, value, "{name}");
        }
        let [level, might, luck, grit, life] =
            ["level", "might", "luck", "grit", "life"].map(|it| stats.get(it).unwrap());
        assert!(level >= 1.0 && might >= 0.0 && grit <= 0.9 && (0.0..=1.0).contains(&life));

        let attack = libm::pow(might, 1.1) + libm::log(1.0 + level) + libm::exp(luck / 10.0);
        assert_eq!(stats.base("attack").unwrap(), attack);
        let ally = host.state::<HostedSet>(owner).unwrap().unwrap().links().next();
        let ally = ally
            .and_then(|it| host.attributes(it.1).ok())
            .map_or(0.0, |it| it.get("level").unwrap());
        let growth = 60.0 + 340.0 * (level.min(20.0) - 1.0) / 19.0;
        let max = (growth + might * VIGORS[self.version] + 3.0 * ally + 1e-9).floor();
        assert_eq!((stats.get("max_health").unwrap(), health.max()), (max, max as u64));
        assert!(health.current() <= health.max() && health.is_alive() == (health.current() > 0));
    }
}

fn values(host: &PlainHost) -> Vec<Vec<(String, f64)>> {
    let all = host.owners().filter_map(|it| host.attributes(it).ok());
    all.map(|it| it.values().unwrap().into_iter().map(|it| (it.0.into(), it.1)).collect()).collect()
}

fn living(host: &PlainHost) -> BTreeMap<Owner, bool> {
    host.owners().filter_map(|it| Some((it, host.health(it).ok()?.is_alive()))).collect()
}

/// What the forge and each bag hold, where a bar is the two that it is made of.
fn ore(host: &PlainHost) -> BTreeMap<Owner, u64> {
    let worth = |count: &dyn Fn(&str) -> u64| count("ore") + 2 * count("bar");
    let of_goods = |goods: &Goods| worth(&|item| goods.items.get(item).copied().unwrap_or(0));
    let forge = host.workload(FORGE).unwrap();
    let held =
        forge.jobs().map(|it| of_goods(&it.holds)).chain(forge.waiting().map(|it| of_goods(it.1)));
    let bags =
        host.owners().filter_map(|it| Some((it, host.state::<SlottedInventory>(it).unwrap()?)));
    bags.map(|(it, bag)| (it, worth(&|item| bag.count(item))))
        .chain([(FORGE, held.sum())])
        .collect()
}

#[test]
fn every_invariant_holds_at_every_step_and_memory_stays_flat() {
    let steps = std::env::var("SIMULATION_STEPS").map_or(20_000, |it| it.parse().unwrap());
    let (mut simulation, mut numbers, mut bytes) =
        (Simulation::new(), numbers(5).zip(numbers(6)), 0);
    for tenth in 1..=10 {
        let play = || {
            numbers
                .by_ref()
                .take(steps / 10)
                .for_each(|(chance, action)| simulation.step(chance, action))
        };
        bytes += allocation_counter::measure(play).bytes_current;
        println!("after {} steps it has grown by {bytes} bytes", tenth * steps / 10);
        assert!(bytes < 2_000_000);
    }
}
