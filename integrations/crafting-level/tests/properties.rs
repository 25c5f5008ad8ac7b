//! Its range over all of `f64`, and its placement over random trees, through the real consumer.

#[path = "../../testing.rs"]
mod testing;

use attributes_crafting::*;
use attributes_crafting_level::CraftingLevelAdapter;
use proptest::prelude::*;
use testing::*;

fn equip(host: &mut PlainHost, crafter: Owner, keys: &str) {
    let rules =
        format!("crafting.items.gem.stack = 9e18\nrecipes.it = {{ outputs = ['gem'], {keys} }}");
    let rules = CraftingRules::from_toml(&rules).unwrap();
    host.insert(crafter, Crafting::new(&rules)).unwrap();
    host.insert(crafter, SlottedInventory::new(&rules, 1)).unwrap();
}

const GATE: &str = "discipline = 'smithing', level = 10";

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn the_nearest_finite_answer_is_rounded_down_floored_and_saturates(answers in answers()) {
        let mut host = PlainHost::new();
        let crafter = host.spawn();
        equip(&mut host, crafter, GATE);
        answers.iter().fold(crafter, |holder, &answer| {
            let (mapping, parent) = (mappings(&mut host, holder, &[answer]).remove(0), host.spawn());
            host.attach(holder, CraftingLevelAdapter::new("smithing", mapping).into_hook("it")).unwrap();
            host.set_parent(holder, parent).map(|()| parent).unwrap()
        });
        let level = answers.iter().find(|it| it.is_finite()).map(|&it| (Round::Down.apply(it) as i64).max(0) as u64);
        prop_assert_eq!(host.crafting_level(crafter, "smithing").unwrap(), level);
        prop_assert_eq!(host.craft(crafter, &Order::of("it")).is_ok(), level >= Some(10));
    }

    #[test]
    fn it_is_found_on_the_crafter_and_on_any_ancestor(mut it in forest()) {
        equip(&mut it.host, it.subject, GATE);
        it.force(10.0, |mapping| CraftingLevelAdapter::new("smithing", mapping).into_hook("it"));
        let want = match it.is_heard_up_the_chain() {
            true => vec![],
            false => vec![Refusal::NoLevel { discipline: "smithing".into() }],
        };
        prop_assert_eq!(it.host.check_craft(it.subject, &Order::of("it")).unwrap().refusals, want);
        prop_assert_eq!(it.audit(), []);
    }
}
