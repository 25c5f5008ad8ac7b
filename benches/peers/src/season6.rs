//! A real game's rules: a blade master of MU Online's Season 6, as OpenMU configures it.

use std::hint::black_box;
use std::path::Path;

use game_attributes::{AttributeSet, Rules};

use crate::Table;
use crate::timing::{Sampler, bytes_kept, medians, per_operation};

pub fn measure(folder: &Path) -> Table {
    let rules = Rules::load(folder.join("rules.toml")).unwrap();
    let strength = rules.attribute("base_strength").unwrap();
    let damage = rules.attribute("maximum_phys_base_dmg").unwrap();
    let blade = rules.bundle("item_blade_l9").unwrap();
    let spawn = move || AttributeSet::with_archetype(&rules, "blade_master").unwrap();

    let mut hero = spawn();
    let set_read = per_operation(move |count| {
        for turn in 0..count {
            black_box(&mut hero).set_base(strength, 30 + turn as u32 % 64).unwrap();
            black_box(hero.get(damage).unwrap());
        }
    });

    // Of a character in use: strength set, blade in hand, and every attribute read.
    let in_use = || {
        let mut hero = Box::new(spawn());
        hero.set_base(strength, 30).unwrap();
        hero.attach(&blade).unwrap();
        black_box(hero.values().map(|(_, value)| value).sum::<f64>());
        hero
    };
    // The first one pays for what all of them share.
    let mut kept = [Some(in_use()), None];
    let bytes = bytes_kept(|| kept[1] = Some(in_use()));

    let mut hero = spawn();
    let modify = per_operation(move |count| {
        for _ in 0..count {
            let blade = black_box(&mut hero).attach(&blade).unwrap();
            black_box(hero.get(damage).unwrap());
            black_box(&mut hero).detach(blade).unwrap();
            black_box(hero.get(damage).unwrap());
        }
    });
    let spawn = per_operation(move |count| (0..count).for_each(|_| drop(black_box(spawn()))));

    let bytes: Sampler = Box::new(move || bytes);
    let rows = [("set_read", set_read), ("modify", modify), ("spawn", spawn), ("bytes", bytes)];
    rows.into_iter().map(|(row, sampler)| (row.into(), medians(vec![("ours", sampler)]))).collect()
}
