//! Any magnitude, and its placement over random trees, through the real consumers.

#[path = "../../testing.rs"]
mod testing;

use attributes_health::*;
use attributes_status_effects::*;
use attributes_status_health::{StatusHealthAdapter, TickHit};
use proptest::prelude::*;
use testing::*;

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn seven_ticks_lose_no_fraction_and_hit_the_receiver_alone(mut it in forest(), magnitude in any_answer()) {
        let rules = StatusRules::from_toml("statuses.it = { duration = 7, period = 1, spread = true }").unwrap();
        let hook = StatusHealthAdapter::default().hitting("it", TickHit::default()).into_hook("it");
        it.host.insert(it.subject, Statuses::new(&rules)).unwrap();
        it.host.insert(it.subject, Health::new(1_000)).unwrap();
        it.host.hooks_mut(it.holder).unwrap().add(hook.clone());
        it.assert_only_the_subject_takes(&hook);

        let is_applied = it.host.apply_status(it.subject, &Application::of("it").magnitude(magnitude)).is_ok();
        prop_assert_eq!(is_applied, magnitude.is_finite());
        advance(&mut it.host, 9, &mut [&mut HealthSystem::default(), &mut StatusSystem::default()]).unwrap();
        let lost = if is_applied && it.holder == it.subject { Round::Nearest.count(magnitude) } else { 0 };
        prop_assert_eq!(it.host.health(it.subject).unwrap().current(), 1_000u64.saturating_sub(lost));
    }
}
