//! Several writes that happen together or not at all.

use super::attachments::Attached;
use super::{Attachment, AttributeSet};
use crate::node::NodeId;
use crate::{Bundle, Error, IntoBundle, ToAttribute};

/// The writes of one [`AttributeSet::batch`]. Each is as the set's method of the same name.
pub struct Batch<'a> {
    set: &'a mut AttributeSet,
    /// What was done, to undo when the batch is dropped. A commit empties it.
    done: Vec<Change>,
}

enum Change {
    Base { node: NodeId, before: f64 },
    Attached(Attachment),
    Detached(Attached),
}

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
        let mut batch = Batch { set: self, done: Vec::new() };
        writes(&mut batch).inspect(|_| batch.done.clear())
    }
}

impl Batch<'_> {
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
        self.set.attach(bundle).inspect(|&attachment| self.done.push(Change::Attached(attachment)))
    }

    /// Attaches a bundle under `key`, in place of what was there.
    ///
    /// # Errors
    ///
    /// As [`AttributeSet::attach_as`].
    pub fn attach_as(&mut self, key: &str, bundle: impl IntoBundle) -> Result<Attachment, Error> {
        let (attachment, old) = self.set.replace(key, bundle.into_bundle(&self.set.rules)?)?;
        self.done.extend(old.map(Change::Detached));
        self.done.push(Change::Attached(attachment));
        Ok(attachment)
    }

    /// Detaches a bundle and gives it back.
    ///
    /// # Errors
    ///
    /// As [`AttributeSet::detach`].
    pub fn detach(&mut self, attachment: Attachment) -> Result<Bundle, Error> {
        Ok(self.remove(self.set.slot_of(attachment)?))
    }

    /// Detaches the bundle under `key` and gives it back.
    ///
    /// # Errors
    ///
    /// As [`AttributeSet::detach_key`].
    pub fn detach_key(&mut self, key: &str) -> Result<Bundle, Error> {
        Ok(self.remove(self.set.slot_under(key)?))
    }

    fn change_base(
        &mut self,
        attribute: impl ToAttribute,
        change: impl FnOnce(f64) -> f64,
    ) -> Result<(), Error> {
        let node = self.set.node(attribute)?;
        let before = self.set.change_base(node, change)?;
        self.done.push(Change::Base { node, before });
        Ok(())
    }

    fn remove(&mut self, slot: u32) -> Bundle {
        let attached = self.set.remove(slot);
        let bundle = attached.bundle.clone();
        self.done.push(Change::Detached(attached));
        bundle
    }
}

impl Drop for Batch<'_> {
    fn drop(&mut self) {
        for change in self.done.drain(..).rev() {
            match change {
                Change::Base { node, before } => self.set.cache.set_base(node, before),
                Change::Attached(attachment) => _ = self.set.remove(attachment.slot),
                Change::Detached(attached) => _ = self.set.insert(attached),
            }
        }
    }
}
