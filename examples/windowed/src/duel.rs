//! The game: two fighters strike each other, and whoever falls gets up again.

use std::collections::BTreeMap;

use attributes_bevy::game_attributes::NameKind;
use attributes_bevy::prelude::*;
use bevy::prelude::*;
use serde::Deserialize;

attribute_enum! {
    pub enum Attr { Attack = "attack", AttackSpeed = "attack_speed" }
}

/// The `meta` of a fighter's archetype.
#[derive(Component, Clone, Default, Deserialize)]
#[serde(default)]
#[require(Pace, WindUp)]
pub struct Fighter {
    gear: Vec<String>,
    strikes: String,
    inflicts: Vec<String>,
    carries: BTreeMap<String, u64>,
    brews: Option<String>,
}

/// Strikes in a second.
#[derive(Component, Default, PartialEq)]
struct Pace(f64);

#[derive(Component, Default)]
struct WindUp(f64);

pub fn plugin(app: &mut App) {
    app.require_attributes(Attr::ALL)
        .follow(Attr::AttackSpeed, Pace)
        .add_systems(Update, enter.run_if(resource_added::<ActiveRules>))
        .add_systems(FixedUpdate, strike.after(AttributeSystems::Follow))
        .add_observer(drink)
        .add_observer(get_up);
}

fn enter(mut commands: Commands, rules: Res<ActiveRules>) -> Result {
    for name in ["champion", "rime_mother"] {
        let notes = rules.attributes.notes_of(NameKind::Archetype, name);
        let fighter: Fighter =
            notes.and_then(|it| it.meta.as_ref()).ok_or("no meta")?.deserialize()?;
        let Fighter { gear, carries, brews, .. } = fighter.clone();
        commands
            .spawn((Archetype::new(name), fighter))
            .write_attributes(move |me| gear.iter().try_for_each(|it| me.attach(it).map(drop)))
            .operate(move |host, me| -> Result {
                for (item, count) in carries {
                    host.state_mut::<SlottedInventory>(me).ok_or("no bag")?.insert(&item, count);
                }
                Ok(brews.map(|it| host.craft(me, &Order::of(&it))).transpose().map(drop)?)
            });
    }
    Ok(())
}

fn strike(
    mut owners: OwnersMut,
    mut fighters: Query<(Entity, &Fighter, &Pace, &mut WindUp)>,
    all: Query<Entity, With<Fighter>>,
    time: Res<Time>,
) -> Result {
    for (me, fighter, Pace(pace), mut wind_up) in &mut fighters {
        wind_up.0 += pace * time.delta_secs_f64();
        let Some(foe) = all.iter().find(|&it| it != me && wind_up.0 >= 1.0) else { continue };
        wind_up.0 -= 1.0;
        let attack = owners.attributes(me.owner())?.get(Attr::Attack)?;
        owners.hit(foe.owner(), &Hit::mixed(&[(&fighter.strikes, attack)]).by(me.owner()))?;
        for status in &fighter.inflicts {
            owners.apply_status(foe.owner(), &Application::of(status).by(me.owner()))?;
        }
    }
    Ok(())
}

fn drink(craft: On<Happened<CraftingEvent>>, mut owners: OwnersMut) -> Result {
    if let CraftingChange::Made { recipe, .. } = &craft.change {
        owners.state_mut::<SlottedInventory>(craft.owner).ok_or("no bag")?.remove(recipe, 1);
        owners.apply_status(craft.owner, &Application::of(recipe))?;
    }
    Ok(())
}

fn get_up(life: On<Happened<LifeEvent>>, mut commands: Commands) {
    if !life.is_alive {
        commands.entity(life.entity).operate(|host, me| host.revive(me, 1.0));
    }
}
