//! Format 1 of a save. Every later release must read this, so a change here, or in a snapshot of any
//! system, is a new format. The binary form has the place of an enum's variant, so new ones go last.

use std::collections::BTreeMap;

use attributes_core::{NameKind, Patch, Snapshot};
use attributes_owner_chain::plumbing::SavedTimeline;
use attributes_owner_chain::{Owner, SavedHook};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::Digest;
#[cfg(feature = "health")]
use crate::HealthSnapshot;
#[cfg(feature = "status-effects")]
use crate::StatusSnapshot;
#[cfg(feature = "crafting")]
use crate::{CraftingSnapshot, InventorySnapshot, Purse};
#[cfg(not(feature = "health"))]
use absent::Absent as HealthSnapshot;
#[cfg(not(feature = "status-effects"))]
use absent::Absent as StatusSnapshot;
#[cfg(not(feature = "crafting"))]
use absent::{Absent as CraftingSnapshot, Absent as InventorySnapshot, Absent as Purse};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Contents {
    /// That of the game's content.
    pub(super) version: u32,
    pub(super) rules: Digest,
    pub(super) timeline: SavedTimeline,
    /// For a whole plain host.
    pub(super) spent_ids: Option<Vec<Owner>>,
    /// A new owner of each archetype that is in use, with every stored base. It tells what a patch has
    /// changed, and what a base that was never set was.
    pub(super) seeds: Vec<Record>,
    /// In the order of their ids.
    pub(super) owners: Vec<Record>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Record {
    pub(super) id: Owner,
    pub(super) parent: Option<Owner>,
    pub(super) is_active: bool,
    pub(super) hooks: Vec<SavedHook>,
    pub(super) attributes: Option<Snapshot>,
    pub(super) health: Option<Box<HealthSnapshot>>,
    pub(super) statuses: Option<Box<StatusSnapshot>>,
    pub(super) crafting: Option<Box<Crafter>>,
    pub(super) inventory: Option<Box<InventorySnapshot>>,
    pub(super) purse: Option<Box<Purse>>,
    /// The game's own, by key.
    pub(super) states: BTreeMap<String, Json>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Crafter {
    pub(super) queue: CraftingSnapshot,
    /// The key of its type of inventory and of wallet, where that is the game's own.
    pub(super) stores: [Option<String>; 2],
}

/// In a format that does not describe itself, it is its text.
#[derive(Clone, Debug)]
pub(super) struct Json(pub(super) serde_json::Value);

impl Serialize for Json {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        if to.is_human_readable() {
            self.0.serialize(to)
        } else {
            to.serialize_str(&self.0.to_string())
        }
    }
}

impl<'de> Deserialize<'de> for Json {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let mut value = match from.is_human_readable() {
            true => serde_json::Value::deserialize(from)?,
            false => String::deserialize(from)?.parse().map_err(serde::de::Error::custom)?,
        };
        value.sort_all_objects();
        Ok(Self(value))
    }
}

impl Record {
    pub(super) fn empty(id: Owner) -> Self {
        let (parent, hooks, attributes, health, statuses, crafting, inventory, purse, states) =
            Default::default();
        Self {
            id,
            parent,
            is_active: true,
            hooks,
            attributes,
            health,
            statuses,
            crafting,
            inventory,
            purse,
            states,
        }
    }

    /// None, if it has no attribute set.
    pub(super) fn archetype(&self) -> Option<Option<&str>> {
        self.attributes.as_ref().map(Snapshot::archetype)
    }

    /// Gives every other owner that it names the id that `remap` makes of it.
    pub(super) fn remap(&mut self, remap: &impl Fn(Owner) -> Option<Owner>) {
        self.parent = self.parent.and_then(remap);
        self.attributes.iter_mut().for_each(|it| it.remap(remap));
        self.health.iter_mut().for_each(|it| it.remap(remap));
        self.statuses.iter_mut().for_each(|it| it.remap(remap));
        self.crafting.iter_mut().for_each(|it| it.queue.remap(remap));
    }

    /// Shows `patch` every name that it holds, and does what that says.
    pub(super) fn patch(&mut self, patch: &mut dyn Patch) {
        self.hooks.retain_mut(|it| {
            patch.keeps(NameKind::Hook.named("").loose(it.is_carried()), &mut it.key)
        });
        self.attributes.iter_mut().for_each(|it| it.patch(patch));
        self.health.iter_mut().for_each(|it| it.patch(patch));
        self.statuses.iter_mut().for_each(|it| it.patch(patch));
        if let Some(Crafter { queue, stores }) = self.crafting.as_deref_mut() {
            queue.patch(patch);
            stores.iter_mut().for_each(|key| patch.optional(NameKind::State, key));
        }
        self.inventory.iter_mut().for_each(|it| it.patch(patch));
        self.purse.iter_mut().for_each(|it| it.patch(patch));
        patch.keys(|_| NameKind::State.named(""), &mut self.states, |_, _| false);
    }

    /// Follows a patch that has its archetype start as `new`, where it started as `old`. It gains what
    /// the archetype has gained. Of what that has lost it loses the hooks, and no state.
    pub(super) fn rebase(&mut self, old: &Self, new: &Self) {
        fn part<T: Clone>(
            own: &mut Option<Box<T>>,
            [old, new]: [&Option<Box<T>>; 2],
            rebase: fn(&mut T, &T, &T),
        ) {
            match (own, old, new) {
                (own @ None, None, new) => own.clone_from(new),
                (Some(own), Some(old), Some(new)) => rebase(own, old, new),
                _ => {}
            }
        }
        let has = |it: &Self, hook: &SavedHook| it.hooks.iter().any(|it| it.key == hook.key);
        let gained = Vec::from_iter(new.hooks.iter().filter(|it| !has(old, it) && !has(self, it)));
        self.hooks.retain(|it| has(new, it) || !has(old, it));
        self.hooks.extend(gained.into_iter().cloned());
        part(&mut self.health, [&old.health, &new.health], HealthSnapshot::rebase);
        part(&mut self.statuses, [&old.statuses, &new.statuses], StatusSnapshot::rebase);
        part(&mut self.inventory, [&old.inventory, &new.inventory], InventorySnapshot::rebase);
        part(&mut self.crafting, [&old.crafting, &new.crafting], |own, old, new| {
            own.queue.rebase(&old.queue, &new.queue);
        });
    }
}

#[cfg(not(all(feature = "health", feature = "status-effects", feature = "crafting")))]
mod absent {
    use super::{Deserialize, Deserializer, Owner, Patch, Serialize};

    /// Stands for the state of a system that is not compiled in, so that the format is the same in
    /// every build. It has no value, and a save that has one is refused.
    #[derive(Clone, Debug, Serialize)]
    pub(in crate::save) enum Absent {}

    impl<'de> Deserialize<'de> for Absent {
        fn deserialize<D: Deserializer<'de>>(_: D) -> Result<Self, D::Error> {
            Err(serde::de::Error::custom("a system is not compiled in"))
        }
    }

    impl Absent {
        pub(super) fn remap(&mut self, _: impl Fn(Owner) -> Option<Owner>) {}
        pub(in crate::save) fn patch(&mut self, _: &mut dyn Patch) {}
        pub(super) fn rebase(&mut self, _: &Self, _: &Self) {}
    }
}
