//! The state of a set, by name, to save and to restore.

mod bundle;
mod patch;

use std::collections::BTreeMap;
use std::sync::Arc;

use attributes_document::Text;
use attributes_owner_chain::{Hook, Owner, Registry, SavedHook};
use serde::{Deserialize, Serialize};

pub(crate) use bundle::SavedBundle;

use super::AttributeSet;
use crate::{AttributeDef, Error, Rules};

/// All that a set holds: its archetype, bases, run-time attributes, bundles, links and combiners.
/// It has names and keys, and no handle or code, so serde can keep it.
///
/// Of the bases and parameters it has those that the game has set, even to their defaults. The others
/// follow the rules that it is restored under.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Snapshot {
    archetype: Option<Arc<str>>,
    defined: Vec<(Text, AttributeDef)>,
    bases: BTreeMap<Arc<str>, f64>,
    /// In an order that does not depend on the set's history.
    attached: Vec<SavedBundle>,
    links: BTreeMap<String, Owner>,
    combiners: BTreeMap<String, SavedHook>,
}

impl Snapshot {
    /// Gives each link the owner that `remap` makes of its own, as a load into another host must.
    /// `None` unbinds the link.
    pub fn remap(&mut self, mut remap: impl FnMut(Owner) -> Option<Owner>) {
        self.links.retain(|_, owner| remap(*owner).map(|new| *owner = new).is_some());
    }

    /// The name of its archetype, if it has one.
    pub fn archetype(&self) -> Option<&str> {
        self.archetype.as_deref()
    }

    /// The bases that have been set.
    pub fn bases(&self) -> &BTreeMap<Arc<str>, f64> {
        &self.bases
    }

    /// The same, for a migration to change.
    pub fn bases_mut(&mut self) -> &mut BTreeMap<Arc<str>, f64> {
        &mut self.bases
    }

    /// The key of each attached bundle, and its name in the rules.
    pub fn attached(&self) -> impl Iterator<Item = (Option<&str>, Option<&str>)> {
        self.attached.iter().map(|it| (it.key.as_deref(), it.source.name()))
    }

    /// Attaches a bundle of the rules with some parameters, in place of any under `key`.
    pub fn attach(&mut self, key: Option<&str>, bundle: &str, params: &[(&str, f64)]) {
        self.detach(|it, _| it.is_some() && it == key);
        self.attached.push(SavedBundle::named(key, bundle, params));
    }

    /// Detaches the bundles that `is_gone` picks by their key and name.
    pub fn detach(&mut self, mut is_gone: impl FnMut(Option<&str>, Option<&str>) -> bool) {
        self.attached.retain(|it| !is_gone(it.key.as_deref(), it.source.name()));
    }
}

impl AttributeSet {
    /// Its state as it is now.
    pub fn snapshot(&self) -> Snapshot {
        self.snapshot_with(Hook::save)
    }

    pub(crate) fn snapshot_with(&self, save: impl Fn(&Hook) -> SavedHook) -> Snapshot {
        let name = |node| &self.cache.rule(node).name;
        let mut attached = Vec::from_iter(self.attachments.iter().map(|it| {
            let saved = SavedBundle::of(&it.bundle, &self.rules);
            SavedBundle { key: it.key.clone(), serial: Some(it.serial), ..saved }
        }));
        attached.sort_unstable_by(SavedBundle::order);
        let (defined, mut bases) = (self.rules.0.defined.iter(), BTreeMap::new());
        bases.extend(self.cache.own_bases().map(|(node, base)| (name(node).clone(), base)));
        let combiners = self.extras.iter().flat_map(|extras| &extras.combiners);
        Snapshot {
            archetype: self.layer().name.clone(),
            defined: defined.map(|it| (it.name.clone(), it.definition.clone())).collect(),
            bases,
            attached,
            links: self.links().map(|(name, owner)| (name.into(), owner)).collect(),
            combiners: combiners.map(|(&node, it)| (name(node).to_string(), save(it))).collect(),
        }
    }

    /// A set as `rules` seed it, with `snapshot` laid on top. `registry` brings combiners back; pass
    /// [`Registry::EMPTY`] if there are none.
    ///
    /// # Errors
    ///
    /// If the snapshot has a name that the rules lack or a key that the registry lacks, or holds
    /// something that they would refuse. Nothing is ever left out.
    pub fn from_snapshot(
        rules: &Rules,
        snapshot: &Snapshot,
        registry: &Registry,
    ) -> Result<Self, Error> {
        let mut set = match &snapshot.archetype {
            Some(archetype) => Self::with_archetype(rules, archetype)?,
            None => Self::new(rules),
        };
        if !snapshot.defined.is_empty() {
            set.define_all(&snapshot.defined)?;
        }
        // Bundles make room for all their attributes at once, so the bases mostly find theirs ready.
        let mut capturing = Vec::new();
        for saved in &snapshot.attached {
            match saved.revive(&set.rules)? {
                bundle if bundle.0.rule.captures => capturing.push((saved, bundle)),
                bundle => set.reattach(saved, bundle)?,
            }
        }
        for (name, &base) in &snapshot.bases {
            set.set_base(&**name, base)?;
        }
        for (saved, bundle) in capturing {
            set.reattach(saved, saved.recapture(&bundle, &set)?)?;
        }
        for (name, &owner) in &snapshot.links {
            set.bind(set.link_id(name)?, Some(owner));
        }
        for (name, saved) in &snapshot.combiners {
            set.set_combiner(name, registry.restore(saved)?)?;
        }
        Ok(set)
    }

    fn reattach(&mut self, saved: &SavedBundle, bundle: crate::Bundle) -> Result<(), Error> {
        if let Some(key) = saved.key.as_ref().filter(|key| self.attached(key).is_some()) {
            return Err(Error::Mismatch(format!("two bundles are under the key `{key}`")));
        }
        self.try_insert_as(saved.serial.unwrap_or_default(), saved.key.clone(), bundle).map(drop)
    }

    /// Rewinds to `snapshot`. What was defined or attached since then is gone. An
    /// [`Attachment`](crate::Attachment) from then works again, unless the snapshot has been through serde.
    ///
    /// # Errors
    ///
    /// As [`from_snapshot`](Self::from_snapshot).
    pub fn restore(&mut self, snapshot: &Snapshot, registry: &Registry) -> Result<(), Error> {
        Self::from_snapshot(&self.rules, snapshot, registry).map(|set| *self = set)
    }

    /// Moves onto other rules, and keeps its state. They [inherit](Rules::inherit) from the old ones,
    /// so handles go on working.
    ///
    /// ```
    /// # use attributes_core::{AttributeSet, Rules};
    /// let old = Rules::from_toml("attributes = { level = 1, attack = 'level * 2' }")?;
    /// let (mut hero, attack) = (AttributeSet::new(&old), old.attribute("attack")?);
    /// hero.set_base("level", 5)?;
    /// hero.reload(&Rules::from_toml("attributes = { level = 1, attack = 'level * 3' }")?)?;
    /// assert_eq!(hero.get(attack)?, 15.0);
    /// # Ok::<(), attributes_core::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As [`from_snapshot`](Self::from_snapshot). It then stays on the old rules.
    pub fn reload(&mut self, rules: &Rules) -> Result<(), Error> {
        let set = Self::from_snapshot(rules, &self.snapshot_with(Hook::carry), Registry::EMPTY)?;
        rules.inherit(&std::mem::replace(self, set).rules);
        Ok(())
    }
}
