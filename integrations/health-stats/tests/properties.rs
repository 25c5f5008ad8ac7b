//! Its range over all of `f64`, and its placement over random trees, through the real consumer.

#[path = "../../testing.rs"]
mod testing;

use attributes_health::*;
use attributes_health_stats::HealthStatAdapter;
use proptest::prelude::*;
use testing::*;

/// Each stat, its own value here, and its range.
const STATS: [(&str, Stat, f64, f64, f64); 12] = [
    (HEALTH, Stat::Armor, 0.0, 0.0, 1e15),
    (HEALTH, Stat::Reflect, 0.0, 0.0, 1e15),
    (HEALTH, Stat::FlatPenetration, 0.0, 0.0, 1e15),
    (HEALTH, Stat::PercentPenetration, 0.0, 0.0, 1.0),
    (HEALTH, Stat::CritChance, 0.0, 0.0, 1.0),
    (HEALTH, Stat::CritMultiplier, 2.0, 1.0, 1e15),
    (HEALTH, Stat::Lifesteal, 0.0, 0.0, 1e15),
    (HEALTH, Stat::Execute, 0.0, 0.0, 1.0),
    (HEALTH, Stat::Max, 100.0, 1.0, 1e15),
    (HEALTH, Stat::Regeneration, 0.0, 0.0, 1e12),
    ("mana", Stat::Max, 100.0, 0.0, 1e15),
    ("mana", Stat::Regeneration, 0.0, -1e12, 1e12),
];

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn the_last_finite_answer_is_held_to_the_range(answers in answers(), index in 0..STATS.len()) {
        let (pool, stat, own, least, most) = STATS[index];
        let rules = HealthRules::from_toml("health.profiles.it.pools.mana = {}").unwrap();
        let mut host = PlainHost::new();
        let [hero, wolf] = [(); 2].map(|()| host.spawn_with(rules.health("it").unwrap()));
        host.heal(hero, &Heal::new(0)).unwrap();
        for mapping in mappings(&mut host, hero, &answers) {
            host.attach(hero, HealthStatAdapter::new(stat.of(pool), mapping).into_hook("it")).unwrap();
        }
        let want = answers.iter().rfind(|it| it.is_finite()).map_or(own, |it| it.clamp(least, most));
        let want = if stat == Stat::Max { Round::Down.apply(want) } else { want };
        let got = host.health(hero).unwrap().stat(stat.of(pool)).unwrap();
        prop_assert!((got - want).abs() <= 1e-6 * want.abs().max(1.0), "{got} is not {want}");
        prop_assert!(host.health(hero).unwrap().is_alive());

        host.hit(wolf, &Hit::new(9).by(hero)).unwrap();
        host.hit(hero, &Hit::new(9).by(wolf)).unwrap();
        advance(&mut host, u64::MAX / 2, &mut [&mut HealthSystem::default()]).unwrap();
        for gauge in [hero, wolf].map(|it| host.health(it).unwrap().pool(pool).unwrap()) {
            prop_assert!(gauge.current <= gauge.max);
        }
    }

    #[test]
    fn it_is_found_on_the_owner_alone(mut it in forest()) {
        it.host.insert(it.subject, Health::new(100)).unwrap();
        let hook = it.force(3.0, |mapping| HealthStatAdapter::new(Stat::Max, mapping).into_hook("it"));
        prop_assert_eq!(it.host.health(it.subject).unwrap().max(), if it.is_heard() { 3 } else { 100 });
        it.assert_only_the_subject_takes(&hook);
    }
}
