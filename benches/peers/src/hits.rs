//! A hit through three adapters and a shield, and the same arithmetic by hand.

use std::hint::black_box;

use game_attributes::*;

use crate::Table;
use crate::timing::{medians, without_allocation};

const RULES: &str = r#"
    attributes = { might = 40, resistance = 0.25, spirit = 20, vigor = 1e15 }
    archetypes.hero = { health = "hero", adapters = ["might", "spirit"] }
    archetypes.foe = { health = "foe", adapters = ["resistance"] }

    [health]
    damage_types = ["fire", "physical"]
    shields.ward = { max = 1e14, types = ["fire"] }
    profiles.hero = { max = 1e15, start = 1, lifesteal = 0.25 }
    profiles.foe = { max = 1e15, shields = ["ward"], regeneration = { amount = 7, per = 1000 } }

    [adapters]
    might = { seam = "attacker-damage", attribute = "might", conversion = "1 + value / 100", miss = "error" }
    spirit = { seam = "healing", attribute = "spirit", conversion = "1 + value / 100", miss = "error" }
    resistance = { seam = "affinity", attribute = "resistance", conversion = "1 - value", miss = "error" }
    vigor = { seam = "health-stats", stat = "max", attribute = "vigor", conversion = "value", miss = "error" }
"#;

#[derive(Clone, Copy)]
struct Fighter {
    might: f64,
    resistance: f64,
    spirit: f64,
    lifesteal: f64,
    shield: u64,
    health: u64,
    max: u64,
}

const FIGHTER: Fighter = Fighter {
    might: 40.0,
    resistance: 0.25,
    spirit: 20.0,
    lifesteal: 0.25,
    shield: MAX_POINTS / 10,
    health: MAX_POINTS,
    max: MAX_POINTS,
};

/// What the shield took, what health lost, and what the attacker gained.
#[inline(always)]
fn by_hand([hero, foe]: &mut [Fighter; 2], fire: f64, physical: Option<f64>) -> [u64; 3] {
    let scale =
        |amount| amount * (1.0 + hero.might / 100.0).max(0.0) * (1.0 - foe.resistance).max(0.0);
    let whole = |amount: f64| (amount + 0.5) as u64;
    let (fire, all) = (scale(fire), physical.map_or(scale(fire), |it| scale(fire) + scale(it)));
    let absorbed = whole(fire).min(foe.shield);
    let lost = (whole(all) - absorbed).min(foe.health);
    let stolen =
        (absorbed + lost) as f64 * hero.lifesteal * (1.0 + hero.spirit / 100.0).clamp(0.0, 10.0);
    let healed = whole(stolen).min(hero.max - hero.health);
    (foe.shield, foe.health, hero.health) =
        (foe.shield - absorbed, foe.health - lost, hero.health + healed);
    [absorbed, lost, healed]
}

#[inline(always)]
fn ours(
    host: &mut PlainHost,
    [hero, foe]: [Owner; 2],
    fire: f64,
    physical: Option<f64>,
) -> [u64; 3] {
    let receipt = match physical {
        Some(physical) => {
            host.hit(foe, &Hit::mixed(&[("fire", fire), ("physical", physical)]).by(hero))
        }
        None => host.hit(foe, &Hit::of("fire", fire).by(hero)),
    };
    receipt
        .as_ref()
        .map(|it| [it.absorbed, it.lost, it.lifesteal.map_or(0, |it| it.healed)])
        .unwrap()
}

fn duel(rules: &GameRules) -> (PlainHost, [Owner; 2]) {
    let mut host = PlainHost::new();
    let owners = ["hero", "foe"].map(|it| rules.spawn(&mut host, it).unwrap());
    (host, owners)
}

fn side_by_side<const IS_MIXED: bool>(rules: &GameRules) -> Vec<(&'static str, f64)> {
    let ((mut host, owners), mut fighters) =
        (duel(rules), [Fighter { health: 1, ..FIGHTER }, FIGHTER]);
    let physical = || IS_MIXED.then(|| black_box(12.0));
    assert_eq!(ours(&mut host, owners, 30.0, physical()), by_hand(&mut fighters, 30.0, physical()));
    medians(vec![
        (
            "hand",
            without_allocation(move || {
                by_hand(black_box(&mut fighters), black_box(30.0), physical())
            }),
        ),
        (
            "ours",
            without_allocation(move || {
                ours(black_box(&mut host), owners, black_box(30.0), physical())
            }),
        ),
    ])
}

/// A step of 16 ticks for 10,000 wounded owners, which regenerate.
fn crowd(rules: &GameRules, follows: bool) -> PlainHost {
    let mut host = PlainHost::new();
    for _ in 0..10_000 {
        let owner = rules.spawn(&mut host, "foe").unwrap();
        host.hit(owner, &Hit::of("physical", 1e14)).unwrap();
        follows.then(|| host.attach(owner, rules.adapter("vigor").unwrap()));
    }
    host
}

pub fn measure() -> Table {
    let rules = GameRules::from_toml(RULES).unwrap();
    let step = |follows| {
        let mut host = crowd(&rules, follows);
        without_allocation(move || host.advance(16).unwrap())
    };
    let on_a_duel = |operation: fn(&mut PlainHost, [Owner; 2]) -> u64| {
        let (mut host, owners) = duel(&rules);
        without_allocation(move || operation(black_box(&mut host), owners))
    };
    let others = vec![
        ("read", on_a_duel(|host, [_, foe]| host.health(foe).unwrap().current())),
        ("heal", on_a_duel(|host, [hero, _]| host.heal(hero, &Heal::new(5)).unwrap().healed)),
        ("bare hit", on_a_duel(|host, [hero, _]| host.hit(hero, &Hit::new(0.2)).unwrap().lost)),
        (
            "preview",
            on_a_duel(|host, [hero, foe]| {
                host.preview_hit(foe, &Hit::new(30).by(hero)).unwrap().lost
            }),
        ),
    ];
    vec![
        ("hit".into(), side_by_side::<false>(&rules)),
        ("two portions".into(), side_by_side::<true>(&rules)),
        ("others".into(), medians(others)),
        ("step".into(), medians(vec![("own stats", step(false)), ("following", step(true))])),
    ]
}
