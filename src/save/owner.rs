//! An owner of a save, as the code of a migration sees it.

use attributes_core::Snapshot;
use attributes_owner_chain::{Owner, SavedHook};
use serde_json::Value;

use super::record::{Json, Record};

/// An owner of a save that is being migrated. Its names are as the steps so far have left them. What the
/// code makes of it is checked at the end, with all else.
#[derive(Debug)]
pub struct SavedOwner<'a> {
    pub(super) record: &'a mut Record,
    /// A new owner of its archetype.
    pub(super) seed: Option<&'a Record>,
}

impl SavedOwner<'_> {
    /// Its id in the save.
    pub fn id(&self) -> Owner {
        self.record.id
    }

    /// The name of its archetype, if it has one.
    pub fn archetype(&self) -> Option<&str> {
        self.record.archetype()?
    }

    /// The stored base of an attribute, whether it was set or was that of the old rules.
    pub fn base(&self, attribute: &str) -> Option<f64> {
        let mut sets = [&*self.record].into_iter().chain(self.seed).flat_map(|it| &it.attributes);
        sets.find_map(|set| set.bases().get(attribute).copied())
    }

    /// Sets a base, if it has attributes.
    pub fn set_base(&mut self, attribute: &str, base: f64) {
        self.attributes().map(|set| set.bases_mut().insert(attribute.into(), base));
    }

    /// Its attribute set.
    pub fn attributes(&mut self) -> Option<&mut Snapshot> {
        self.record.attributes.as_mut()
    }

    /// Its hooks.
    pub fn hooks(&mut self) -> &mut Vec<SavedHook> {
        &mut self.record.hooks
    }

    /// Its [`SlottedInventory`](crate::SlottedInventory).
    #[cfg(feature = "crafting")]
    pub fn inventory(&mut self) -> Option<&mut crate::InventorySnapshot> {
        self.record.inventory.as_deref_mut()
    }

    /// Its purse.
    #[cfg(feature = "crafting")]
    pub fn purse(&mut self) -> Option<&mut crate::Purse> {
        self.record.purse.as_deref_mut()
    }

    /// Its state of the game's own type that has this [key](super::SavedState::KEY).
    pub fn state(&mut self, key: &str) -> Option<&mut Value> {
        self.record.states.get_mut(key).map(|it| &mut it.0)
    }

    /// Gives it such state, in place of any.
    pub fn set_state(&mut self, key: &str, state: Value) {
        self.record.states.insert(key.into(), Json(state));
    }
}
