//! How do I tell a player, or myself, why a number is what it is?

use game_attributes::{AttributeSet, Error, Rules};

fn main() -> Result<(), Error> {
    let rules = Rules::load(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/emberfall/rules.toml"))?;
    let mut warden = AttributeSet::with_archetype(&rules, "warden")?;
    warden.attach("cinder_hood")?;
    warden.attach("cinder_cloak")?;

    println!("{}", warden.reader().explain("damage_taken")?);
    Ok(())
}
