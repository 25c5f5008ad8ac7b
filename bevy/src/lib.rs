//! Bevy as a host: an entity is an owner, and `ChildOf` is its chain.
//!
//! A system reads through [`Owners`], which runs beside any other reader, and writes through
//! [`OwnersMut`].
//!
//! ```
//! use attributes_bevy::{Attributes, Owners, OwnersMut, ToOwner};
//! use bevy_ecs::prelude::*;
//! use game_attributes::{AttributeSet, ReadAttributes, Rules, WriteAttributes};
//!
//! #[derive(Component)]
//! struct Hero;
//!
//! fn train(mut owners: OwnersMut, hero: Single<Entity, With<Hero>>) -> Result {
//!     Ok(owners.write(hero.owner(), |hero| hero.adjust_base("strength", 1))?)
//! }
//!
//! fn fight(owners: Owners, hero: Single<Entity, With<Hero>>) -> Result {
//!     assert_eq!(owners.attributes(hero.owner())?.get("attack")?, 22.0);
//!     Ok(())
//! }
//!
//! let rules = Rules::from_toml("attributes = { strength = 10, attack = 'strength * 2' }")?;
//! let mut world = World::new();
//! world.spawn((Hero, Attributes::from(AttributeSet::new(&rules))));
//! Schedule::default().add_systems((train, fight).chain()).run(&mut world);
//! # Ok::<(), game_attributes::Error>(())
//! ```

mod components;
mod declared;
mod hierarchy;
mod owners;

pub use components::{Attributes, HookRegistry, OwnerHooks};
pub use declared::Declared;
pub use hierarchy::{ToOwner, entity_of, try_set_parent};
pub use owners::{Owners, OwnersMut};
