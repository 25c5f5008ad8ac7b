//! One game on two sets of attributes: the sheet, and 2,000 that are made at random.

use std::fmt::Write;

use crate::sheet;

const PRIMARIES: usize = 200;
const DERIVED: usize = 1_800;

/// It needs `strength`, `luck`, `dps` and `gear`.
const GAME: &str = r#"
    [bundles]
    flat.modifiers = [{ attribute = "strength", value = 3 }]
    formula.modifiers = [{ attribute = "strength", value = "luck / 2", when = "luck > 1" }]
    captured.modifiers = [{ attribute = "strength", value = "luck / 2", capture = true }]
    fiery.modifiers = [{ attribute = "strength", value = 3, labels = ["fire"] }]
    bond.modifiers = [{ attribute = "strength", value = "pet.luck" }]
    rolled = { params.plus = 0, modifiers = [{ attribute = "strength", value = "3 + plus" }] }

    [archetypes.hero]
    health = 1e15
    inventory = 10
    adapters = ["power"]

    [adapters]
    power = { seam = "attacker-damage", attribute = "dps", conversion = "1 + min(value, 1) / 100", miss = "error" }

    [statuses]
    mark.duration = 1000
    fury = { duration = 1000, modifiers = [{ attribute = "strength", value = "magnitude" }] }
    poison = { duration = "permanent", period = 1, hit = true }

    [crafting.items]
    ore.stack = 1e15

    [recipes]
    mine.outputs = ["ore"]
"#;

const HEAD: &str = "labels = ['fire']\nlinks.pet.unbound.luck = 0\nnetcode.attributes = 'owner'\n";

/// Under it each further percentage counts for less, and the result is no line in the base.
pub const CUSTOM_MODEL: &str = "stacking = 'custom'
    models.custom = 'max(base + sum(flat), 1) * product(1 + percent * 0.8 ^ rank)'\n";

pub fn small() -> String {
    format!("{HEAD}{}{GAME}", sheet::TEXT)
}

/// Each derived attribute reads two of any before it. A tenth of the first 200 follow `strength`, and `dps` reads the last three.
pub fn large() -> String {
    let mut dice = oorandom::Rand32::new(1);
    let mut below = |count: usize| dice.rand_range(0..count as u32) as usize;
    let mut text = format!("{HEAD}[attributes]\nstrength = 20\nluck = 5\na0 = 'strength'\n");
    for it in 1..PRIMARIES + DERIVED {
        let (a, b) = (below(it), below(it));
        let base = match below(4) {
            _ if it < PRIMARIES / 10 => format!("strength + {a}"),
            _ if it < PRIMARIES => format!("{}", 1 + a),
            0 => format!("a{a} * 0.5 + a{b} * 0.25"),
            1 => format!("floor(a{a} / 3) + min(a{b}, 50)"),
            2 => format!("a{a} * (1 + a{b} / 1000)"),
            _ => format!("if(a{a} > 20, a{b}, a{a} + 1)"),
        };
        writeln!(text, "a{it} = '{base}'").unwrap();
    }
    text += "dps = 'a1997 + a1998 + a1999'\n[bundles.gear]\nmodifiers = [\n";
    for tag in ["flat", "percent"].repeat(10) {
        let target = below(PRIMARIES + DERIVED);
        writeln!(text, "{{ attribute = 'a{target}', tag = '{tag}', value = 0.25 }},").unwrap();
    }
    format!("{text}]\n{GAME}")
}
