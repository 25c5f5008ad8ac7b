//! How do I rename an attribute without breaking my players' saves?

use game_attributes::*;

const RELEASE: &str = "attributes.stam = 10\narchetypes.hero = {}";
const PATCH: &str = r#"
    version = 2
    attributes.stamina = 10
    archetypes.hero = {}

    [[migrations]]
    version = 2
    date = 2027-01-04
    description = "Stamina gets its full name."
    steps = [{ do = "rename", attribute = "stam", to = "stamina" }]
"#;

fn main() -> Result<(), Failure> {
    let (release, mut host) = (GameRules::from_toml(RELEASE)?, PlainHost::new());
    let hero = release.spawn(&mut host, "hero")?;
    host.write(hero, |hero| hero.set_base("stam", 14))?;
    let bytes = Saver::new(&release).save(&host)?.to_bytes();

    let mut host = PlainHost::new();
    Saver::new(&GameRules::from_toml(PATCH)?).restore(&mut host, Save::from_bytes(&bytes)?)?;
    println!("stamina is {}", host.attributes(hero)?.get("stamina")?);
    Ok(())
}
