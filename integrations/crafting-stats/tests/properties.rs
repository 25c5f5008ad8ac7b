//! Its range over all of `f64`, and its placement over random trees, through the real consumer.

#[path = "../../testing.rs"]
mod testing;

use attributes_crafting::*;
use attributes_crafting_stats::CraftingStatAdapter;
use proptest::prelude::*;
use testing::*;

fn equip(host: &mut PlainHost, crafter: Owner, keys: &str) {
    let rules =
        format!("crafting.items.gem.stack = 9e18\nrecipes.it = {{ outputs = ['gem'], {keys} }}");
    let rules = CraftingRules::from_toml(&rules).unwrap();
    host.insert(crafter, Crafting::new(&rules)).unwrap();
    host.insert(crafter, SlottedInventory::new(&rules, 1)).unwrap();
}

/// As far as the precision of `exact` tells.
fn is_rounded_up(got: u64, exact: f64) -> bool {
    (Round::Up.apply(exact * (1.0 - 1e-15))..=Round::Up.apply(exact)).contains(&(got as f64))
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn each_answer_is_floored_at_zero_before_they_multiply(answers in answers(), stat in 0..3usize) {
        let (mut host, stat) = (PlainHost::new(), [CraftingStat::Time, CraftingStat::Cost, CraftingStat::Yield][stat]);
        let smith = host.spawn_with(Purse([("gold".into(), u64::MAX)].into()));
        equip(&mut host, smith, if stat == CraftingStat::Time { "time = 10" } else { "cost.gold = 10" });
        for mapping in mappings(&mut host, smith, &answers) {
            host.attach(smith, CraftingStatAdapter::new(stat, mapping).into_hook("it")).unwrap();
        }
        let (factor, check) = (product(&answers, 0.0, f64::MAX), host.check_craft(smith, &Order::of("it")).unwrap());
        host.craft(smith, &Order::of("it")).unwrap();
        let paid = u64::MAX - host.state_mut::<Purse>(smith).unwrap().balance("gold");
        let made = host.state_mut::<SlottedInventory>(smith).unwrap().count("gem") as f64;
        match stat {
            CraftingStat::Time => prop_assert!(is_rounded_up(check.time, (10.0 * factor).min(i64::MAX as f64))),
            CraftingStat::Cost => prop_assert!(is_rounded_up(paid, (10.0 * factor).min(1e12))),
            CraftingStat::Yield => prop_assert!([Round::Down, Round::Up].iter().any(|it| it.apply(factor.min(1e12)) == made)),
        }
    }

    #[test]
    fn it_is_found_on_the_crafter_and_on_any_ancestor(mut it in forest()) {
        equip(&mut it.host, it.subject, "time = 10");
        it.force(3.0, |mapping| CraftingStatAdapter::new(CraftingStat::Time, mapping).into_hook("it"));
        let time = it.host.check_craft(it.subject, &Order::of("it")).unwrap().time;
        prop_assert_eq!(time, if it.is_heard_up_the_chain() { 30 } else { 10 });
    }
}

#[test]
fn one_for_a_discipline_has_no_opinion_on_another() {
    let time = |discipline| {
        let mut host = PlainHost::new();
        let smith = host.spawn();
        equip(&mut host, smith, "time = 10, discipline = 'smithing'");
        let adapter = CraftingStatAdapter::new(
            CraftingStat::Time,
            mappings(&mut host, smith, &[3.0]).remove(0),
        );
        host.attach(smith, adapter.only_for(discipline).into_hook("it")).unwrap();
        host.check_craft(smith, &Order::of("it")).unwrap().time
    };
    assert_eq!(["smithing", "cooking"].map(time), [30, 10]);
}
