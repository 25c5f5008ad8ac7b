//! How do I show what an item would change, before it is equipped?

use game_attributes::{AttributeSet, Error, Rules, Shortfall, ValueChange};

fn main() -> Result<(), Error> {
    let rules = Rules::load(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/emberfall/rules.toml"))?;
    let mut warden = AttributeSet::with_archetype(&rules, "warden")?;
    warden.attach_as("hand", "wick_blade")?;

    let preview = warden.reader().preview(|it| it.attach_as("hand", "pyre_blade"))?;
    for ValueChange { attribute, before, after, .. } in preview.changes()? {
        println!("{attribute}: {:.1} -> {:.1}", before.unwrap_or(0.0), after.unwrap_or(0.0));
    }
    for Shortfall { attribute, needed, has, .. } in warden.reader().unmet("pyre_blade")? {
        println!("needs {attribute} {needed}, has {has}");
    }
    Ok(())
}
