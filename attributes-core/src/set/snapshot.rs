//! The state of a set, by name, to save and to restore.

use std::collections::BTreeMap;

use attributes_document::Text;
use attributes_owner_chain::{Owner, Registry, SavedHook};
use serde::{Deserialize, Serialize};

use super::AttributeSet;
use crate::rules::Source;
use crate::{AttributeDef, Bundle, Error, Rules};

/// All that a set holds: its archetype, bases, run-time attributes, bundles, links and combiners.
/// It has names and keys, and no handle or code, so serde can keep it.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Snapshot {
    archetype: Option<String>,
    defined: Vec<(Text, AttributeDef)>,
    /// Every stored base, even one at its default, which a patch may move.
    bases: BTreeMap<String, f64>,
    attached: Vec<SavedBundle>,
    links: BTreeMap<String, Owner>,
    combiners: BTreeMap<String, SavedHook>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct SavedBundle {
    key: Option<String>,
    bundle: Source,
    params: BTreeMap<String, f64>,
    /// The attribute and the value of each captured modifier.
    captured: Vec<(String, f64)>,
}

impl Snapshot {
    /// Gives each link the owner that `remap` makes of its own, as a load into another host must.
    /// `None` unbinds the link.
    pub fn remap(&mut self, mut remap: impl FnMut(Owner) -> Option<Owner>) {
        self.links.retain(|_, owner| remap(*owner).map(|new| *owner = new).is_some());
    }
}

impl AttributeSet {
    /// Its state as it is now.
    pub fn snapshot(&self) -> Snapshot {
        let name = |node| self.cache.rule(node).name.to_string();
        let stored = self.rules.attributes().filter(|(_, it)| !self.cache.is_derived(it.node));
        let attached = self.attachments().map(|(_, key, bundle)| SavedBundle {
            key: key.map(String::from),
            bundle: bundle.0.rule.source.clone(),
            params: bundle.params().map(|(name, value)| (name.into(), value)).collect(),
            captured: bundle.captured().map(|(node, value)| (name(node), value)).collect(),
        });
        let combiners = self.extras.iter().flat_map(|extras| &extras.combiners);
        Snapshot {
            archetype: self.archetype().map(String::from),
            defined: self
                .rules
                .0
                .defined
                .iter()
                .map(|it| (it.name.clone(), it.definition.clone()))
                .collect(),
            bases: stored
                .map(|(name, it)| (name.into(), self.cache.stored_base(it.node)))
                .collect(),
            attached: attached.collect(),
            links: self.links().map(|(name, owner)| (name.into(), owner)).collect(),
            combiners: combiners.map(|(&node, hook)| (name(node), hook.save())).collect(),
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
        for (name, &base) in &snapshot.bases {
            set.set_base(name, base)?;
        }
        for saved in &snapshot.attached {
            if let Some(key) = saved.key.as_ref().filter(|key| set.attached(key).is_some()) {
                return Err(Error::Mismatch(format!("two bundles are under the key `{key}`")));
            }
            set.try_insert(saved.key.as_deref().map(Into::into), saved.revive(&set.rules)?)?;
        }
        for (name, &owner) in &snapshot.links {
            set.bind(set.link_id(name)?, Some(owner));
        }
        for (name, saved) in &snapshot.combiners {
            set.set_combiner(name, registry.restore(saved)?)?;
        }
        Ok(set)
    }

    /// Rewinds to `snapshot`. What was defined or attached since then is gone, and every
    /// [`Attachment`](crate::Attachment) is stale.
    ///
    /// # Errors
    ///
    /// As [`from_snapshot`](Self::from_snapshot).
    pub fn restore(&mut self, snapshot: &Snapshot, registry: &Registry) -> Result<(), Error> {
        Self::from_snapshot(&self.rules, snapshot, registry).map(|set| *self = set)
    }
}

impl SavedBundle {
    fn revive(&self, rules: &Rules) -> Result<Bundle, Error> {
        let bundle = match &self.bundle {
            Source::Named(name) => rules.bundle(name)?,
            Source::Defined(definition) => Bundle::new(rules, (**definition).clone())?,
        };
        let bundle =
            self.params.iter().try_fold(bundle, |it, (name, &value)| it.with(name, value))?;
        let names = bundle.captured().map(|(node, _)| &*rules.0.vocabulary.rule(node).name);
        if !names.eq(self.captured.iter().map(|(name, _)| name.as_str())) {
            let name = bundle.name().unwrap_or("a bundle");
            return Err(Error::Mismatch(format!(
                "`{name}` now captures other modifiers than it did"
            )));
        }
        self.captured
            .iter()
            .try_for_each(|(name, value)| Error::finite(*value, || name).map(drop))?;
        let mut values = self.captured.iter().map(|&(_, value)| value);
        Ok(if self.captured.is_empty() {
            bundle
        } else {
            bundle.capturing(|_, _| values.next().unwrap_or(0.0))
        })
    }
}
