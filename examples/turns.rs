//! How do I make a poison last three turns?

use game_attributes::*;

fn main() -> Result<(), Failure> {
    let rules = GameRules::from_toml(
        "archetypes.goblin.health = 20
        statuses.poison = { duration = 3, period = 1, magnitude = 4, hit = true }",
    )?;
    let mut host = PlainHost::new();
    let goblin = rules.spawn(&mut host, "goblin")?;
    host.apply_status(goblin, &Application::of("poison"))?;

    // A tick is whatever the game passes in.
    for turn in 1..=4 {
        host.advance(1)?;
        println!("after turn {turn} the goblin has {}", host.health(goblin)?.current());
    }
    Ok(())
}
