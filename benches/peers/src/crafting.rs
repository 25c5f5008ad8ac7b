//! Checks, crafts and queues, for which there is no peer.

use std::hint::black_box;

use game_attributes::*;

use crate::Table;
use crate::timing::{Sampler, medians, per_operation};

const RULES: &str = r#"
    archetypes.smith.inventory = 40

    [crafting.items]
    iron = { labels = ["metal"], stack = 1e15 }
    tin = { labels = ["metal"], stack = 1e15 }
    hammer = {}
    bar.stack = 1e15
    gem.stack = 1e15

    [recipes]
    instant = { inputs = [{ label = "metal", count = 2 }, "iron"], tools = ["hammer"], outputs = ["bar", { item = "gem", chance = 0.1 }] }
    timed = { inputs = [{ label = "metal", count = 2 }, "iron"], outputs = ["bar", { item = "gem", chance = 0.1 }], time = 1000 }
"#;

fn smith(rules: &GameRules, host: &mut PlainHost) -> Owner {
    let smith = rules.spawn(host, "smith").unwrap();
    let bag = host.state_mut::<SlottedInventory>(smith).unwrap();
    for (item, count) in [("iron", MAX_POINTS), ("tin", MAX_POINTS), ("hammer", 1)] {
        bag.insert(item, count);
    }
    smith
}

fn time<T: 'static>(rules: &GameRules, operation: fn(&mut PlainHost, Owner) -> T) -> Sampler {
    let mut host = PlainHost::new();
    let smith = smith(rules, &mut host);
    per_operation(move |count| (0..count).for_each(|_| _ = black_box(operation(&mut host, smith))))
}

/// A step of 16 ticks for 10,000 smiths, each of whom makes a unit in every 1,000.
fn crowd(rules: &GameRules) -> Sampler {
    let mut host = PlainHost::new();
    for index in 0..10_000 {
        let smith = smith(rules, &mut host);
        host.craft(smith, &Order::of("timed").times(MAX_BATCH)).unwrap();
        host.advance((index % 10 == 0).into()).unwrap();
    }
    per_operation(move |count| (0..count).for_each(|_| host.advance(16).unwrap()))
}

/// 1,000 recipes over 400 items, against an inventory of 200 slots of which `filled` are. A recipe has
/// three inputs, of which one in four is by label. Some have a tool, a cost or a level, and half are instant.
fn menu(filled: usize) -> (PlainHost, Owner) {
    let mut text = String::from(
        "attributes.skill = 30\narchetypes.smith = { inventory = 200, adapters = ['skill'] }
         adapters.skill = { seam = 'crafting-level', discipline = 'smithing', attribute = 'skill', conversion = 'value', miss = 0 }\n",
    );
    let pick = |seed: usize, of: usize| (seed.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) % of;
    for item in 0..400 {
        text += &format!("crafting.items.item_{item}.labels = ['label_{}']\n", item % 40);
    }
    for recipe in 0..1_000 {
        let inputs = Vec::from_iter((recipe * 3..recipe * 3 + 3).map(|seed| match seed % 4 {
            0 => format!("{{ label = 'label_{}', count = 3 }}", pick(seed, 40)),
            _ => format!("{{ item = 'item_{}', count = 2 }}", pick(seed, 220)),
        }));
        let extra = [
            "tools = ['item_7']",
            "cost.gold = 5",
            "discipline = 'smithing', level = 10",
            "xp = 1",
            "xp = 2",
        ];
        text += &format!(
            "recipes.recipe_{recipe} = {{ inputs = [{}], outputs = ['item_{}'], time = {}, {} }}\n",
            inputs.join(", "),
            pick(recipe, 400),
            recipe % 2 * 1_000,
            extra[recipe % 5],
        );
    }
    let (rules, mut host) = (GameRules::from_toml(&text).unwrap(), PlainHost::new());
    let smith = rules.spawn(&mut host, "smith").unwrap();
    let bag = host.state_mut::<SlottedInventory>(smith).unwrap();
    (0..filled).for_each(|item| _ = bag.insert(&format!("item_{item}"), 1 + pick(item, 99) as u64));
    host.insert(smith, Purse([("gold".into(), 200)].into())).unwrap();
    let craftable = host.craftable(smith, None).unwrap().iter().filter(|it| it.1 > 0).count();
    assert!((400..900).contains(&craftable), "{craftable} can be made");
    (host, smith)
}

fn time_menu(filled: usize, operation: fn(&PlainHost, Owner) -> usize) -> Sampler {
    let (host, smith) = menu(filled);
    per_operation(move |count| (0..count).for_each(|_| _ = black_box(operation(&host, smith))))
}

fn idle(rules: &GameRules) -> Sampler {
    let mut host = PlainHost::new();
    (0..10_000).for_each(|_| _ = smith(rules, &mut host));
    per_operation(move |count| (0..count).for_each(|_| host.advance(604_800_000).unwrap()))
}

pub fn measure() -> Table {
    let rules = &GameRules::from_toml(RULES).unwrap();
    let list = |host: &PlainHost, smith| host.craftable(smith, None).unwrap().len();
    let with_reasons = |host: &PlainHost, smith| {
        let names = host.craftable(smith, None).unwrap().into_iter();
        names
            .map(|(name, _)| host.check_craft(smith, &Order::of(name)).unwrap().refusals.len())
            .sum()
    };
    let rows = vec![
        ("menu", time_menu(180, list)),
        ("menu, full bag", time_menu(200, list)),
        ("menu, reasons", time_menu(180, with_reasons)),
        ("idle", idle(rules)),
        ("check", time(rules, |host, it| host.check_craft(it, &Order::of("instant")).unwrap())),
        ("craft", time(rules, |host, it| host.craft(it, &Order::of("instant")).unwrap())),
        (
            "a million",
            time(rules, |host, it| host.craft(it, &Order::of("instant").times(MAX_BATCH)).unwrap()),
        ),
        (
            "job of 1,000",
            time(rules, |host, it| {
                host.craft(it, &Order::of("timed").times(1_000)).unwrap();
                host.advance(1_000_000).unwrap();
            }),
        ),
        ("crowd", crowd(rules)),
    ];
    medians(rows).into_iter().map(|(name, figure)| (name.into(), vec![("ours", figure)])).collect()
}
