//! What it shows after any hit, and its placement over random trees.

#[path = "../../testing.rs"]
mod testing;

use attributes_adapter_kit::*;
use attributes_health::*;
use attributes_pool_attributes::{PoolAdapter, Reading};
use proptest::prelude::*;
use testing::*;

fn rules() -> Rules {
    Rules::from_toml("attributes = { current = -1, max = -1, ratio = -1 }").unwrap()
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn attributes_show_the_pool_after_any_hit(max in 1..MAX_POINTS, amount in any_answer()) {
        let (rules, mut host) = (rules(), PlainHost::new());
        let hero = host.spawn_with(HostedSet::from(AttributeSet::new(&rules)));
        host.insert(hero, Health::new(max)).unwrap();
        let readings = [("current", Reading::Current), ("max", Reading::Max), ("ratio", Reading::Ratio)];
        for (name, reading) in readings {
            let adapter = PoolAdapter::new(&rules, name, reading, HEALTH).unwrap();
            host.attach(hero, adapter.into_hook(name)).unwrap();
        }
        let left = (max - host.hit(hero, &Hit::new(amount)).map_or(0, |it| it.lost)) as f64;
        let got = readings.map(|(name, _)| host.attributes(hero).unwrap().get(name).unwrap());
        prop_assert_eq!(got, [left, max as f64, left / max as f64]);
    }

    #[test]
    fn it_shows_only_where_it_is_with_both_the_pool_and_the_set(mut it in forest()) {
        let rules = rules();
        it.host.insert(it.subject, Health::new(100)).unwrap();
        it.host.insert(it.source, HostedSet::from(AttributeSet::new(&rules))).unwrap();
        let hook = PoolAdapter::new(&rules, "current", Reading::Current, HEALTH).unwrap().into_hook("it");
        let is_right = it.holder == it.subject && it.holder == it.source;
        prop_assert_eq!(it.host.check_placement(it.holder, &hook).is_ok(), is_right);
        it.host.hooks_mut(it.holder).unwrap().add(hook);
        prop_assert_eq!(it.audit().is_empty(), is_right);
        let got = it.host.attributes(it.source).unwrap().get("current").unwrap();
        prop_assert_eq!(got, if is_right { 100.0 } else { -1.0 });
    }
}
