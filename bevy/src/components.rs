//! Our state, as Bevy stores it.

use std::ops::{Deref, DerefMut};

use bevy_ecs::prelude::*;
use game_attributes::{AttributeSet, Hooks, HostedSet, Registry};

/// An entity's state of one of our types: `HostedSet`, `Health`, `Statuses`, `Crafting`, `SlottedInventory`
/// or `Purse`. Operate on it through [`Owners`](crate::Owners) and [`OwnersMut`](crate::OwnersMut).
///
/// `Changed` tells that what is stored has changed, and not of a write that was refused or came to nothing.
/// Providers, links and regeneration change values with no write: to see those,
/// [follow](crate::AttributesApp::follow) them.
// It is not `Clone`, since the copy of a status would have no timer, and never end.
#[derive(Component, Debug)]
pub struct Stored<T: Send + Sync + 'static>(pub T);

/// An entity's attribute set.
pub type Attributes = Stored<HostedSet>;

impl From<AttributeSet> for Attributes {
    fn from(set: AttributeSet) -> Self {
        Self(set.into())
    }
}

impl<T: Send + Sync> Deref for Stored<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T: Send + Sync> DerefMut for Stored<T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.0
    }
}

/// The providers and other code on an entity.
#[derive(Component, Debug, Default)]
pub struct OwnerHooks(pub Hooks);

/// The game's keyed code. Add to it rather than replace it, since the plugin's own is there too.
#[derive(Resource, Clone, Debug, Default)]
pub struct HookRegistry(pub Registry);

/// Calls a macro with each type that is [`Stored`], and a name for its query.
macro_rules! with_stored_types {
    ($callback:ident) => {
        $callback! {
            sets: game_attributes::HostedSet,
            #[cfg(feature = "health")] healths: game_attributes::Health,
            #[cfg(feature = "status-effects")] statuses: game_attributes::Statuses,
            #[cfg(feature = "crafting")] crafters: game_attributes::Crafting,
            #[cfg(feature = "crafting")] inventories: game_attributes::SlottedInventory,
            #[cfg(feature = "crafting")] purses: game_attributes::Purse,
        }
    };
}

pub(crate) use with_stored_types;
