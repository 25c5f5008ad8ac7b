//! Any split of time gives the same game, though its numbers follow each other across owners.

use game_attributes::*;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// A pet's maximum follows its master's health, and each mends faster on low life.
const RULES: &str = r#"
    links.master.unbound.life = 1
    health.profiles.it = { on_max_change = "keep_ratio", regeneration.per = 10 }
    archetypes.it = { health = "it", adapters = ["life", "max", "mending"] }

    [attributes]
    life = 1
    max_health = "100 + 50 * master.life"
    mending = "if(life < 50%, 9, 2) + (master.life > 80%)"

    [adapters]
    life = { seam = "pool-attributes", attribute = "life", reading = "ratio" }
    max = { seam = "health-stats", stat = "max", attribute = "max_health", conversion = "value", miss = "error" }
    mending = { seam = "health-stats", stat = "regeneration", attribute = "mending", conversion = "value", miss = "error" }
"#;

fn play(turns: &[(usize, u8, u64)], step: u64) -> (Vec<HealthSnapshot>, Vec<HealthEvent>) {
    let (rules, mut host, events) =
        (GameRules::from_toml(RULES).unwrap(), PlainHost::new(), Inbox::new());
    let owners = [(); 3].map(|()| rules.spawn(&mut host, "it").unwrap());
    owners
        .windows(2)
        .for_each(|pair| host.write(pair[0], |it| it.link("master", pair[1])).unwrap());
    host.registry_mut().subscribers_mut().add(events.hook("events"));
    for &(victim, amount, ticks) in turns {
        host.hit(owners[victim], &Hit::new(amount)).unwrap();
        (0..ticks / step).for_each(|_| host.advance(step).unwrap());
        host.advance(ticks % step).unwrap();
    }
    (owners.map(|it| host.health(it).unwrap().snapshot()).into(), events.take())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Default::default() })]

    #[test]
    fn maxima_and_rates_that_follow_other_pools(turns in vec((0..3usize, 0..120u8, 0..150u64), 1..6), step in 1..20u64) {
        prop_assert_eq!(play(&turns, step), play(&turns, u64::MAX));
    }
}

#[test]
fn a_stat_that_reads_the_clock_is_polled_at_every_tick() {
    struct Nightly;
    impl HealthStats for Nightly {
        fn stat(&self, site: Site<'_>, stat: PoolStat<'_>) -> Answer {
            let is_night = site.host.timeline()?.now().0 % 10 >= 7;
            Ok((stat.stat == Stat::Regeneration).then_some(is_night.into()))
        }
    }
    let mut host = PlainHost::new();
    let owner = host.spawn_with(Health::new(100));
    host.attach(owner, Nightly.into_hook("nightly")).unwrap();
    host.hit(owner, &Hit::new(90)).unwrap();
    host.advance(100).unwrap();
    assert_eq!(host.health(owner).unwrap().current(), 40);
}

#[test]
fn a_maximum_that_never_settles_is_an_error_and_time_still_passes() {
    let rules = RULES
        .replace("100 + 50 * master.life", "if(life < 50%, 60, 200)")
        .replace("keep_ratio", "keep_value");
    let mut host = PlainHost::new();
    let owner = GameRules::from_toml(&rules).unwrap().spawn(&mut host, "it").unwrap();
    host.hit(owner, &Hit::new(150)).unwrap();
    assert_eq!(host.advance(5), Err(ChainError::Unsettled(owner)));
    assert_eq!(host.timeline().unwrap().now(), Tick(5));
}
