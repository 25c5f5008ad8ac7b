//! Its range over all of `f64`, and its placement over random trees, through the real consumer.

#[path = "../../testing.rs"]
mod testing;

use attributes_healing::HealingAdapter;
use attributes_health::*;
use proptest::prelude::*;
use testing::*;

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn each_answer_is_clamped_before_they_multiply(answers in answers(), is_narrow: bool) {
        let (keys, least, most) = match is_narrow {
            true => ("min_healing_factor = 0.5, max_healing_factor = 2,", 0.5, 2.0),
            false => ("", 0.0, 10.0),
        };
        let rules = format!("health.profiles.it = {{ {keys} max = 1000000, start = 1 }}");
        let mut host = PlainHost::new();
        let hero = host.spawn_with(HealthRules::from_toml(&rules).unwrap().health("it").unwrap());
        for mapping in mappings(&mut host, hero, &answers) {
            host.attach(hero, HealingAdapter(mapping).into_hook("it")).unwrap();
        }
        host.heal(hero, &Heal::new(100)).unwrap();
        let healed = Round::Nearest.apply(100.0 * product(&answers, least, most)) as u64;
        prop_assert_eq!(host.health(hero).unwrap().current(), 1 + healed);
    }

    #[test]
    fn it_is_found_on_the_healed_owner_alone(mut it in forest()) {
        it.host.insert(it.subject, Health::new(100)).unwrap();
        let hook = it.force(3.0, |mapping| HealingAdapter(mapping).into_hook("it"));
        let rounded = it.host.heal(it.subject, &Heal::new(10)).unwrap().rounded;
        prop_assert_eq!(rounded, if it.is_heard() { 30 } else { 10 });
        it.assert_only_the_subject_takes(&hook);
    }
}
