//! Its range over all of `f64`, and its placement over random trees, through the real consumer.

#[path = "../../testing.rs"]
mod testing;

use attributes_attacker_damage::AttackerDamageAdapter;
use attributes_health::*;
use proptest::prelude::*;
use testing::*;

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn answers_multiply_and_any_at_or_below_zero_cancels(answers in answers()) {
        let rules = HealthRules::from_toml("health.shields.ward = {}").unwrap();
        let mut host = PlainHost::new();
        let (hero, wolf) = (host.spawn(), host.spawn_with(rules.plain_health(MAX_POINTS)));
        host.add_shield(wolf, "ward", 5).unwrap();
        for mapping in mappings(&mut host, hero, &answers) {
            host.attach(hero, AttackerDamageAdapter(mapping).into_hook("it")).unwrap();
        }
        let receipt = host.hit(wolf, &Hit::new(100).by(hero)).unwrap();
        let is_cancelled = answers.iter().any(|it| it.is_finite() && *it <= 0.0);
        let dealt = Round::Nearest.apply(100.0 * product(&answers, 0.0, f64::MAX)).min(1e15) as u64;
        prop_assert_eq!(receipt.outcome == HitOutcome::Cancelled, is_cancelled);
        prop_assert_eq!((receipt.absorbed, receipt.lost), (dealt.min(5), dealt.saturating_sub(5)));
        prop_assert_eq!(host.health(wolf).unwrap().pool("ward").unwrap().current, 5 - dealt.min(5));
    }

    #[test]
    fn it_is_found_on_the_attacker_alone_and_audited_below_it(mut it in forest()) {
        it.host.insert(it.subject, Health::new(1)).unwrap();
        let hook = it.force(3.0, |mapping| AttackerDamageAdapter(mapping).into_hook("it"));
        let wolf = it.host.spawn_with(Health::new(100));
        let lost = it.host.hit(wolf, &Hit::new(10).by(it.subject)).unwrap().lost;
        prop_assert_eq!(lost, if it.is_heard() { 30 } else { 10 });
        prop_assert!(it.host.check_placement(it.holder, &hook).is_ok());
        let is_below = it.holder != it.subject && it.is_at_or_above(it.subject, it.holder);
        prop_assert_eq!(it.audit(), Vec::from_iter(is_below.then_some((it.holder, Some(it.subject)))));
    }
}
