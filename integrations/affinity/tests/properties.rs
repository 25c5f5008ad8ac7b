//! Its range over all of `f64`, and its placement over random trees, through the real consumer.

#[path = "../../testing.rs"]
mod testing;

use attributes_affinity::AffinityAdapter;
use attributes_health::*;
use proptest::prelude::*;
use testing::*;

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn answers_multiply_for_their_type_and_any_at_or_below_zero_is_immune(answers in answers()) {
        let rules = HealthRules::from_toml("health.damage_types = ['physical', 'fire']").unwrap();
        let mut host = PlainHost::new();
        let imp = host.spawn_with(rules.plain_health(MAX_POINTS));
        for mapping in mappings(&mut host, imp, &answers) {
            let adapter = AffinityAdapter::of_types(mapping, &rules, ["fire"]).unwrap();
            host.attach(imp, adapter.into_hook("it")).unwrap();
        }
        let receipt = host.hit(imp, &Hit::mixed(&[("physical", 7.0), ("fire", 100.0)])).unwrap();
        let lost = Round::Nearest.apply(7.0 + 100.0 * product(&answers, 0.0, f64::MAX)).min(1e15) as u64;
        prop_assert_eq!((receipt.outcome, receipt.lost), (HitOutcome::Landed, lost));
        prop_assert_eq!(host.health(imp).unwrap().current(), MAX_POINTS - lost);
    }

    #[test]
    fn it_is_found_on_the_victim_alone(mut it in forest()) {
        it.host.insert(it.subject, Health::new(100)).unwrap();
        let hook = it.force(3.0, |mapping| AffinityAdapter::new(mapping).into_hook("it"));
        let lost = it.host.hit(it.subject, &Hit::new(10)).unwrap().lost;
        prop_assert_eq!(lost, if it.is_heard() { 30 } else { 10 });
        it.assert_only_the_subject_takes(&hook);
    }
}
