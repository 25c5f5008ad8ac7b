//! The rules in force, and the entities that are made from them.

use std::borrow::Cow;

use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::lifecycle::HookContext;
use bevy_ecs::prelude::*;
use bevy_ecs::query::Allow;
use bevy_ecs::world::DeferredWorld;
use game_attributes::{Error, GameRules, Outfit, Populate, Problems};

use crate::access::Whole;
use crate::{Attributes, Stored, ToOwner};

/// The rules in force. The resource is there once they have loaded, and changes at each reload.
#[derive(Resource, Debug)]
pub struct ActiveRules(GameRules);

impl std::ops::Deref for ActiveRules {
    type Target = GameRules;

    fn deref(&self) -> &GameRules {
        &self.0
    }
}

/// Gives an entity that has no attributes all that an archetype starts with: at once, or when the rules
/// have loaded. Any state and hooks that it has stay. An unknown name is logged as an error.
#[derive(Component, Clone, Debug, PartialEq, Eq)]
#[component(immutable, on_insert = outfit_later)]
pub struct Archetype(Cow<'static, str>);

impl Archetype {
    /// The archetype that has this name in the rules.
    pub fn new(name: impl Into<Cow<'static, str>>) -> Self {
        Self(name.into())
    }

    /// That name.
    pub fn name(&self) -> &str {
        &self.0
    }
}

fn outfit_later(mut world: DeferredWorld<'_>, HookContext { entity, .. }: HookContext) {
    world.commands().queue(move |world: &mut World| outfit(world, entity));
}

fn outfit(world: &mut World, entity: Entity) {
    let wanted = (world.get_resource::<ActiveRules>(), world.get::<Archetype>(entity));
    let ((Some(rules), Some(archetype)), None) = (wanted, world.get::<Attributes>(entity)) else {
        return;
    };
    let given = rules.outfit(archetype.name()).and_then(|outfit| {
        let outfit = without_what_it_has(outfit, world.entity(entity));
        outfit.give(&mut Whole(world), entity.owner()).map_err(Error::from)
    });
    if let Err(error) = given {
        tracing::error!("{entity} gets no attributes: {error}");
    }
}

#[allow(unused_mut, unused_variables, reason = "that depends on the features")]
fn without_what_it_has(mut outfit: Outfit, entity: EntityRef<'_>) -> Outfit {
    #[allow(dead_code, reason = "that depends on the features")]
    fn keep_own<T: Send + Sync + 'static>(part: &mut Option<T>, entity: EntityRef<'_>) {
        part.take_if(|_| entity.contains::<Stored<T>>());
    }
    #[cfg(feature = "health")]
    keep_own(&mut outfit.health, entity);
    #[cfg(feature = "status-effects")]
    keep_own(&mut outfit.statuses, entity);
    #[cfg(feature = "crafting")]
    keep_own(&mut outfit.crafting, entity);
    #[cfg(feature = "crafting")]
    keep_own(&mut outfit.inventory, entity);
    outfit
}

/// The attributes that the game's code names.
#[derive(Resource, Default)]
pub(crate) struct Required(pub(crate) Vec<String>);

pub(crate) fn check(world: &World, rules: &GameRules) -> Result<(), Problems> {
    rules.require(world.get_resource::<Required>().into_iter().flat_map(|it| &it.0))
}

pub(crate) fn check_at_startup(world: &World) -> Result {
    Ok(world.get_resource::<ActiveRules>().map_or(Ok(()), |rules| check(world, rules))?)
}

/// Puts `rules` in force. Any owners of older ones have been moved onto them.
pub(crate) fn enact(world: &mut World, rules: GameRules) {
    rules.register(Whole(world).registry_mut());
    world.insert_resource(ActiveRules(rules));
}

/// For those that were spawned before there were rules.
pub(crate) fn outfit_those_waiting(world: &mut World) {
    type Waiting = (With<Archetype>, Without<Attributes>, Allow<Disabled>);
    let waiting = Vec::from_iter(world.query_filtered::<Entity, Waiting>().iter(world));
    waiting.into_iter().for_each(|entity| outfit(world, entity));
}
