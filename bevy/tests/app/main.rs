//! The plugin, in a real headless `App`.

mod assets;
mod changes;
#[path = "../../../tests/common/log.rs"]
mod log;
mod play;
mod saves;

use std::time::Duration;

use attributes_bevy::prelude::*;
use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_time::{Fixed, Time, TimePlugin, TimeUpdateStrategy};

const RULES: &str = r#"
    attributes = { might = 10, attack = "might * 2", move_speed = 5, edge = "wielder.might" }
    links.wielder.unbound.might = 0
    archetypes = { hero = { health = 100, inventory = 4 }, troll = { health = "troll", inventory = 1 }, sword = {} }
    health.profiles.troll.regeneration = { amount = 1, per = 100 }
    crafting.items = { ore = {}, nail = {} }
    recipes.nail = { inputs = ["ore"], outputs = ["nail"], time = 1000 }

    [statuses.poison]
    duration = 3000
    period = 500
    magnitude = 4
    hit = true

    [statuses.slow]
    duration = 1000
    modifiers = [{ attribute = "move_speed", tag = "multiply", value = 0.5 }]
"#;

fn rules() -> GameRules {
    GameRules::from_toml(RULES).unwrap()
}

/// Each frame after the first is one fixed step of 100 ms.
fn app_with(plugin: AttributesPlugin) -> App {
    let (mut app, step) = (App::new(), Duration::from_millis(100));
    app.add_plugins((TimePlugin, plugin))
        .insert_resource(Time::<Fixed>::from_duration(step))
        .insert_resource(TimeUpdateStrategy::ManualDuration(step));
    app
}

fn app() -> (App, Entity) {
    let mut app = app_with(AttributesPlugin::new(rules()));
    let hero = app.world_mut().spawn(Archetype::new("hero")).id();
    app.update();
    (app, hero)
}

fn frames(app: &mut App, count: usize) {
    (0..count).for_each(|_| app.update());
}

fn value(app: &mut App, entity: Entity, attribute: &str) -> f64 {
    app.world_mut().with_owners(|it| it.attributes(entity.owner())?.get(attribute)).unwrap()
}

fn health(app: &mut App, entity: Entity) -> u64 {
    app.world_mut().with_owners(|it| it.health(entity.owner()).unwrap().current())
}

fn apply(app: &mut App, entity: Entity, status: Application<'_>) {
    app.world_mut().with_owners(|host| host.apply_status(entity.owner(), &status)).unwrap();
}
