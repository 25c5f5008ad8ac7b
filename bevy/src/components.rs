//! Our state, as Bevy stores it.

use std::ops::Deref;

use attributes_core::{AttributeSet, HostedSet};
use attributes_owner_chain::{Hooks, Registry};
use bevy_ecs::prelude::*;

/// An entity's attribute set. Read and write it through [`Owners`](crate::Owners) and
/// [`OwnersMut`](crate::OwnersMut).
///
/// `Changed<Attributes>` tells that it was written to. It does not tell that a value has changed,
/// since providers and links change values with no write: for that, use a
/// [`Watcher`](attributes_core::Watcher).
#[derive(Component, Clone, Debug)]
pub struct Attributes(pub(crate) HostedSet);

impl From<AttributeSet> for Attributes {
    fn from(set: AttributeSet) -> Self {
        Self(set.into())
    }
}

impl Deref for Attributes {
    type Target = HostedSet;

    fn deref(&self) -> &HostedSet {
        &self.0
    }
}

/// The providers and other code on an entity.
#[derive(Component, Clone, Debug, Default)]
pub struct OwnerHooks(pub Hooks);

/// The game's keyed code. A world without one has an empty registry.
#[derive(Resource, Clone, Debug, Default)]
pub struct HookRegistry(pub Registry);
