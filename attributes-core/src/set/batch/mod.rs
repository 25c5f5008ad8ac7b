//! Several writes that happen together or not at all.

mod links;

use std::any::TypeId;
use std::cell::Cell;

use attributes_document::Text;
use attributes_owner_chain::{Hook, HostMut, Owner};
use smallvec::SmallVec;

use super::attachments::Attached;
use super::{Attachment, AttributeSet};
use crate::node::NodeId;
use crate::read::NOBODY;
use crate::rules::{AttributeRule, LinkId};
use crate::{
    Attribute, AttributeDef, Bundle, Error, HostedSet, IntoBundle, ReadAttributes, Rules,
    ToAttribute, scratch,
};

/// Writes to one set, which happen together or not at all. Each is as the set's method of the same
/// name. See [`AttributeSet::batch`], [`WriteAttributes::write`](crate::WriteAttributes::write) and
/// [`Reader::preview`](crate::Reader::preview).
pub struct Batch<'a> {
    place: Place<'a>,
    /// What was done, to undo when the batch is dropped. A commit empties it.
    done: &'a mut Vec<Change>,
}

enum Place<'a> {
    Alone(&'a mut AttributeSet),
    /// The set is fetched for each write, so that in between the whole host can be read.
    Hosted(&'a mut dyn HostMut, Owner),
}

enum Change {
    Base {
        node: NodeId,
        before: f64,
        was_written: bool,
        /// Whether the write left everything as it was.
        is_void: bool,
    },
    Attached(Attachment),
    Detached(Attached),
    /// Of any owner, since a link's inverse is another's.
    Link {
        owner: Owner,
        link: LinkId,
        before: Option<Owner>,
    },
    /// A write too rare to need an undoing of its own.
    Other {
        before: Box<AttributeSet>,
    },
    Restored {
        before: Box<AttributeSet>,
    },
}

thread_local!(static DONE: Cell<Vec<Change>> = const { Cell::new(Vec::new()) });

impl AttributeSet {
    /// Makes several writes as one. If `writes` returns an error or panics, none has happened.
    ///
    /// ```
    /// # use attributes_core::{AttributeSet, Rules};
    /// let rules = Rules::from_toml("attributes = { level = 1, strength = 10 }")?;
    /// let mut hero = AttributeSet::new(&rules);
    /// let level_up = hero.batch(|hero| {
    ///     hero.adjust_base("level", 1)?;
    ///     hero.adjust_base("strenght", 2)
    /// });
    /// assert!(level_up.is_err());
    /// assert_eq!(hero.get("level")?, 1.0);
    /// # Ok::<(), attributes_core::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// The error of `writes`.
    pub fn batch<T>(
        &mut self,
        writes: impl FnOnce(&mut Batch<'_>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        scratch::with(&DONE, |done| Batch { place: Place::Alone(self), done }.commit(writes))
    }
}

impl Batch<'_> {
    /// The rules of the set, with what it has defined so far.
    ///
    /// # Errors
    ///
    /// [`Error::NotASet`] if the host does not let the set be changed.
    pub fn rules(&mut self) -> Result<Rules, Error> {
        Ok(self.set()?.rules.clone())
    }

    /// Sets the base of an attribute.
    ///
    /// # Errors
    ///
    /// As [`AttributeSet::set_base`].
    pub fn set_base(
        &mut self,
        attribute: impl ToAttribute,
        base: impl Into<f64>,
    ) -> Result<(), Error> {
        self.change_base(attribute, |_| base.into())
    }

    /// Adds `amount` to the base of an attribute.
    ///
    /// # Errors
    ///
    /// As [`AttributeSet::adjust_base`].
    pub fn adjust_base(
        &mut self,
        attribute: impl ToAttribute,
        amount: impl Into<f64>,
    ) -> Result<(), Error> {
        self.change_base(attribute, |base| base + amount.into())
    }

    /// Attaches one more copy of a bundle.
    ///
    /// # Errors
    ///
    /// As [`AttributeSet::attach`].
    pub fn attach(&mut self, bundle: impl IntoBundle) -> Result<Attachment, Error> {
        let bundle = self.set()?.rules.own_bundle(bundle)?;
        self.insert(None, bundle)
    }

    /// Attaches a bundle under `key`, in place of what was there.
    ///
    /// # Errors
    ///
    /// As [`AttributeSet::attach_as`].
    pub fn attach_as(&mut self, key: &str, bundle: impl IntoBundle) -> Result<Attachment, Error> {
        let set = self.set()?;
        let (bundle, old) = (set.rules.own_bundle(bundle)?, set.slot_under(key));
        self.whole(|batch| {
            // The old one goes first, so that a captured modifier does not compound on it.
            let old_key = old.map(|slot| batch.remove(slot)).transpose()?.and_then(|old| old.key);
            batch.insert(Some(old_key.unwrap_or_else(|| key.into())), bundle)
        })
    }

    /// Detaches a bundle and gives it back.
    ///
    /// # Errors
    ///
    /// As [`AttributeSet::detach`].
    pub fn detach(&mut self, attachment: Attachment) -> Result<Bundle, Error> {
        let slot = self.set()?.slot_of(attachment)?;
        Ok(self.remove(slot)?.bundle)
    }

    /// Detaches the bundle under `key` and gives it back.
    ///
    /// # Errors
    ///
    /// As [`AttributeSet::detach_key`].
    pub fn detach_key(&mut self, key: &str) -> Result<Bundle, Error> {
        let slot =
            self.set()?.slot_under(key).ok_or_else(|| Error::NotAttached { key: key.into() })?;
        Ok(self.remove(slot)?.bundle)
    }

    /// Defines an attribute that this set alone has.
    ///
    /// # Errors
    ///
    /// As [`AttributeSet::define`].
    pub fn define(
        &mut self,
        name: impl Into<Text>,
        attribute: impl Into<AttributeDef>,
    ) -> Result<Attribute, Error> {
        self.other(|set| set.define(name, attribute))
    }

    /// Puts a combiner in the place of an attribute's stacking model, or with `None` removes it.
    ///
    /// # Errors
    ///
    /// As [`AttributeSet::set_combiner`].
    pub fn set_combiner(
        &mut self,
        attribute: impl ToAttribute,
        combiner: impl Into<Option<Hook>>,
    ) -> Result<(), Error> {
        self.other(|set| set.set_combiner(attribute, combiner))
    }

    pub(crate) fn hosted<T>(
        host: &mut dyn HostMut,
        owner: Owner,
        writes: impl FnOnce(&mut Batch<'_>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        scratch::with(&DONE, |done| {
            let batch = Batch { place: Place::Hosted(host, owner), done };
            batch.commit(|batch| writes(batch).inspect(|_| batch.note_changes()))
        })
    }

    /// Sets are borrowed quietly, since a batch may yet be undone.
    #[inline]
    fn note_changes(&mut self) {
        let Place::Hosted(host, own) = &mut self.place else { return };
        for change in self.done.iter() {
            match *change {
                Change::Base { is_void: true, .. } => {}
                Change::Link { owner, .. } => host.note_change(owner, TypeId::of::<HostedSet>()),
                _ => host.note_change(*own, TypeId::of::<HostedSet>()),
            }
        }
    }

    /// Adds to `bases` each that was written since any restore and `is_wanted`, with what it was at first, in
    /// the order first written.
    #[inline]
    pub(crate) fn bases_before(
        &mut self,
        is_wanted: impl Fn(&AttributeRule) -> bool,
        bases: &mut SmallVec<(NodeId, f64), 4>,
    ) -> Result<(), Error> {
        let (set, mut seen) = (self.place.set(None)?, None::<foldhash::HashSet<_>>);
        let since =
            self.done.rsplit(|it| matches!(it, Change::Restored { .. })).next().unwrap_or_default();
        for change in since {
            if let Change::Base { node, before, .. } = *change
                && is_wanted(set.cache.rule(node))
                && (since.len() == 1 || seen.get_or_insert_default().insert(node))
            {
                bases.push((node, before));
            }
        }
        Ok(())
    }

    fn commit<T>(
        mut self,
        writes: impl FnOnce(&mut Batch<'_>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        writes(&mut self).inspect(|_| self.done.clear())
    }

    /// Makes one write of several steps whole or not at all, since a caller may go on after it.
    fn whole<T>(&mut self, steps: impl FnOnce(&mut Self) -> Result<T, Error>) -> Result<T, Error> {
        let before = self.done.len();
        steps(self).inspect_err(|_| self.undo_to(before))
    }

    fn undo_to(&mut self, length: usize) {
        for change in self.done.drain(length..).rev() {
            let owner = if let Change::Link { owner, .. } = change { Some(owner) } else { None };
            let Ok(set) = self.place.set(owner) else { continue };
            match change {
                Change::Base { node, was_written: false, .. } => set.cache.unset_base(node),
                Change::Base { node, before, .. } => set.cache.set_base(node, before),
                Change::Attached(attachment) => _ = set.remove(attachment.slot),
                Change::Detached(attached) => _ = set.insert(attached),
                Change::Link { link, before, .. } => _ = set.bind(link, before),
                Change::Other { before } | Change::Restored { before } => *set = *before,
            }
        }
    }

    #[inline]
    fn set(&mut self) -> Result<&mut AttributeSet, Error> {
        self.place.set(None)
    }

    fn change_base(
        &mut self,
        attribute: impl ToAttribute,
        change: impl FnOnce(f64) -> f64,
    ) -> Result<(), Error> {
        let set = self.set()?;
        let node = set.node(attribute)?;
        let was_written = set.cache.is_written(node);
        let before = set.change_base(node, change)?;
        let is_void = was_written && before == set.cache.stored_base(node);
        self.done.push(Change::Base { node, before, was_written, is_void });
        Ok(())
    }

    fn insert(
        &mut self,
        key: Option<std::sync::Arc<str>>,
        bundle: Bundle,
    ) -> Result<Attachment, Error> {
        let bundle = match &self.place {
            _ if !bundle.0.rule.captures => bundle,
            Place::Alone(set) => set.reader().capture(&bundle)?,
            Place::Hosted(host, owner) => {
                host.read(|host| host.attributes(*owner)?.capture(&bundle))?
            }
        };
        self.set()?.try_insert(key, bundle).inspect(|&it| self.done.push(Change::Attached(it)))
    }

    fn remove(&mut self, slot: u32) -> Result<Attached, Error> {
        let attached = self.set()?.remove(slot);
        self.done.push(Change::Detached(attached.clone()));
        Ok(attached)
    }

    fn other<T>(
        &mut self,
        write: impl FnOnce(&mut AttributeSet) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let set = self.set()?;
        let before = Box::new(set.clone());
        write(set).inspect(|_| self.done.push(Change::Other { before }))
    }
}

impl Place<'_> {
    /// The batch's own set, or that of `other`.
    #[inline]
    fn set(&mut self, other: Option<Owner>) -> Result<&mut AttributeSet, Error> {
        match self {
            Self::Alone(set) if other.is_none_or(|it| it == NOBODY) => Ok(set),
            Self::Alone(_) => Err(Error::NoHost),
            Self::Hosted(host, own) => {
                let owner = other.unwrap_or(*own);
                let state = host.state_by_type_quietly(owner, TypeId::of::<HostedSet>());
                match state.and_then(|it| it.downcast_mut()) {
                    Some(HostedSet(set)) => Ok(set),
                    None => Err(Error::NotASet(owner)),
                }
            }
        }
    }
}

impl Drop for Batch<'_> {
    #[inline]
    fn drop(&mut self) {
        if !self.done.is_empty() {
            self.undo_to(0);
        }
    }
}
