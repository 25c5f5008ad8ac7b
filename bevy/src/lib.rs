//! game-attributes for Bevy: an entity is an owner, and `ChildOf` is its chain.
//!
//! Add the [`AttributesPlugin`], and spawn entities with an [`Archetype`]. A system reads through
//! [`Owners`], which runs beside any other reader, and writes through [`OwnersMut`].
//!
//! ```
//! use attributes_bevy::prelude::*;
//! use bevy_app::prelude::*;
//! use bevy_ecs::prelude::*;
//!
//! fn train(mut owners: OwnersMut, hero: Single<Entity, With<Archetype>>) -> Result {
//!     owners.write(hero.owner(), |hero| hero.adjust_base("strength", 1))?;
//!     assert_eq!(owners.attributes(hero.owner())?.get("attack")?, 22.0);
//!     Ok(())
//! }
//!
//! let rules = GameRules::from_toml("
//!     attributes = { strength = 10, attack = 'strength * 2' }
//!     archetypes.hero = {}
//! ")?;
//! let mut app = App::new();
//! app.add_plugins(AttributesPlugin::new(rules)).add_systems(Update, train);
//! app.world_mut().spawn(Archetype::new("hero"));
//! app.update();
//! # Ok::<(), BevyError>(())
//! ```

mod access;
#[cfg(feature = "assets")]
mod assets;
mod commands;
mod components;
mod declared;
mod events;
mod follow;
mod hierarchy;
mod lent;
mod owners;
mod plugin;
mod rules;
#[cfg(feature = "saves")]
mod saves;
mod time;

pub use game_attributes;

pub use access::WorldOwners;
#[cfg(feature = "assets")]
pub use assets::{RulesAsset, RulesHandle, RulesRefused};
pub use commands::OwnerCommands;
pub use components::{Attributes, HookRegistry, OwnerHooks, Stored};
pub use declared::Declared;
pub use events::Happened;
pub use follow::AttributesApp;
pub use hierarchy::{ToOwner, entity_of, try_set_parent};
pub use lent::LentOwners;
pub use owners::{Owners, OwnersMut};
pub use plugin::{AttributeSystems, AttributesPlugin};
pub use rules::{ActiveRules, Archetype};
#[cfg(feature = "saves")]
pub use saves::WorldSaves;
pub use time::{Clock, Ticks};

/// What most systems need. None of it has a name that Bevy's prelude has.
pub mod prelude {
    pub use game_attributes::{
        Advance, BaseChange, Chain, GameRules, Hook, Owner, ReadAttributes, WriteAttributes,
        attribute_enum,
    };
    #[cfg(feature = "status-effects")]
    pub use game_attributes::{
        Application, ReadStatuses, StatusChange, StatusEvent, Statuses, WriteStatuses,
    };
    #[cfg(feature = "crafting")]
    pub use game_attributes::{
        CraftingChange, CraftingEvent, Inventory, Order, Purse, ReadCrafting, SlottedInventory,
        WriteCrafting,
    };
    #[cfg(feature = "health")]
    pub use game_attributes::{
        Heal, HealthChange, HealthEvent, Hit, LifeEvent, ReadHealth, WriteHealth,
    };
    #[cfg(feature = "saves")]
    pub use game_attributes::{Save, Scope};

    #[cfg(feature = "saves")]
    pub use crate::WorldSaves;
    pub use crate::{
        ActiveRules, Archetype, AttributeSystems, Attributes, AttributesApp, AttributesPlugin,
        Clock, Happened, HookRegistry, OwnerCommands, OwnerHooks, Owners, OwnersMut, Stored, Ticks,
        ToOwner, WorldOwners, entity_of,
    };
}

#[cfg(doctest)]
#[doc = include_str!("../../docs/bevy.md")]
mod manual {}
