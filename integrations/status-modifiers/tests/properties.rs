//! Any magnitude, and its placement over random trees, through the real consumer.

#[path = "../../testing.rs"]
mod testing;

use attributes_adapter_kit::*;
use attributes_status_effects::*;
use attributes_status_modifiers::{StatusModifierAdapter, StatusModifierSystem};
use proptest::prelude::*;
use testing::*;

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn the_set_that_serves_the_receiver_has_the_bundle_until_the_receiver_is_gone(
        mut it in forest(),
        magnitude in any_answer().prop_filter("finite", |it| it.is_finite()),
        is_despawned: bool,
    ) {
        let rules = "attributes.a = 0\nbundles.it = { params.magnitude = 0, modifiers = [{ attribute = 'a', value = 'magnitude' }] }";
        let rules = Rules::from_toml(rules).unwrap();
        let statuses = StatusRules::from_toml("statuses.it.duration = 9").unwrap();
        let hook = StatusModifierAdapter::default().with("it", rules.bundle("it").unwrap()).into_hook("it");
        it.host.insert(it.subject, Statuses::new(&statuses)).unwrap();
        it.host.insert(it.source, HostedSet::from(AttributeSet::new(&rules))).unwrap();
        it.host.hooks_mut(it.holder).unwrap().add(hook.clone());
        it.assert_only_the_subject_takes(&hook);

        let value = |it: &Forest| it.host.attributes(it.source).map_or(0.0, |it| it.get("a").unwrap());
        it.host.apply_status(it.subject, &Application::of("it").magnitude(magnitude)).unwrap();
        prop_assert_eq!(value(&it), if it.is_heard() { magnitude } else { 0.0 });
        is_despawned.then(|| it.host.despawn(it.subject));
        let ticks = if is_despawned { 0 } else { 9 };
        advance(&mut it.host, ticks, &mut [&mut StatusSystem::default(), &mut StatusModifierSystem]).unwrap();
        prop_assert_eq!(value(&it), 0.0);
    }
}
