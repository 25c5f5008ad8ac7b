//! The attributes of one owner.

mod attachments;
mod batch;
mod extras;
mod snapshot;

use std::fmt;

pub use attachments::Attachment;
use attachments::Attachments;
pub use batch::Batch;
use extras::Extras;
pub(crate) use snapshot::SavedBundle;
pub use snapshot::Snapshot;

use crate::cache::{Cache, Prototype, Reach};
use crate::node::NodeId;
use crate::rules::{Layer, RulesId};
use crate::{Attribute, Error, Fault, Rules, ToAttribute};

/// The attributes of one owner: its bases, what is attached to it, and the values that follow.
///
/// A read is always right, whatever was written before it, and evaluates only what has changed. It
/// takes `&self`, so threads can share a set. A refused write changes nothing.
///
/// ```
/// use attributes_core::{AttributeSet, Rules};
///
/// let rules = Rules::from_toml("attributes = { strength = 10, attack = 'strength * 2' }")?;
/// let attack = rules.attribute("attack")?; // A handle spares the lookup of the name.
///
/// let mut hero = AttributeSet::new(&rules);
/// hero.set_base("strength", 14)?;
/// assert_eq!(hero.get(attack)?, 28.0);
/// # Ok::<(), attributes_core::Error>(())
/// ```
pub struct AttributeSet {
    /// That of `rules`, at hand so that checking a handle follows no pointer.
    id: RulesId,
    /// The same, unless links or combiners make the cache alone the wrong place to read from.
    pub(crate) cached: RulesId,
    pub(crate) cache: Cache,
    rules: Rules,
    archetype: Option<u32>,
    attachments: Attachments,
    extras: Option<Box<Extras>>,
}

impl AttributeSet {
    /// A set of no archetype, with every base as the rules define it.
    pub fn new(rules: &Rules) -> Self {
        Self::spawn(rules, None)
    }

    /// A set with the bases and modifiers of an archetype.
    ///
    /// # Errors
    ///
    /// [`Error::Unknown`] if the rules have no such archetype.
    pub fn with_archetype(rules: &Rules, archetype: &str) -> Result<Self, Error> {
        Ok(Self::spawn(rules, Some(rules.0.archetypes.find(archetype)? as u32)))
    }

    fn spawn(rules: &Rules, archetype: Option<u32>) -> Self {
        let (rules, id) = (rules.authored(), rules.0.id);
        let prototype = Prototype::of(rules.layer(archetype), &rules.0, Reach::BasesOfTheRules);
        let (cache, attachments) = (Cache::new(prototype.clone()), Attachments::default());
        Self { id, cached: id, cache, rules: rules.clone(), archetype, attachments, extras: None }
    }

    /// The rules that it follows.
    #[inline]
    pub fn rules(&self) -> &Rules {
        &self.rules
    }

    /// The name of its archetype, if it has one.
    pub fn archetype(&self) -> Option<&str> {
        self.layer().name.as_deref()
    }

    /// The value of an attribute, with all its modifiers and bounds. It is always finite.
    ///
    /// # Errors
    ///
    /// [`Error::Unknown`] for a name, and [`Error::ForeignHandle`] for a handle of other rules. With
    /// combiners, also [`Error::TooDeep`].
    #[inline]
    pub fn get(&self, attribute: impl ToAttribute) -> Result<f64, Error> {
        match attribute.to_attribute(&self.rules)? {
            Attribute { rules, node, .. } if rules == self.cached => Ok(self.cache.read(node)),
            attribute => self.get_the_long_way(attribute),
        }
    }

    #[cold]
    fn get_the_long_way(&self, attribute: Attribute) -> Result<f64, Error> {
        self.reader().get(attribute)
    }

    /// The name and value of every attribute, in the order of definition. One whose
    /// [`get`](Self::get) fails is left out, which only combiners can cause.
    pub fn values(&self) -> impl Iterator<Item = (&str, f64)> {
        self.rules
            .attributes()
            .filter_map(|(name, attribute)| Some((name, self.get(attribute).ok()?)))
    }

    /// The base of an attribute: what was set, or what its base formula gives.
    ///
    /// # Errors
    ///
    /// As [`get`](Self::get).
    pub fn base(&self, attribute: impl ToAttribute) -> Result<f64, Error> {
        self.reader().base(attribute)
    }

    /// The name and base of each attribute that is not derived, in the order of definition.
    pub fn stored_bases(&self) -> impl Iterator<Item = (&str, f64)> {
        let stored = self.rules.attributes().filter(|(_, it)| !self.cache.is_derived(it.node));
        stored.map(|(name, it)| (name, self.cache.stored_base(it.node)))
    }

    /// What is wrong with an attribute just now, in no set order. The faults of its inputs are theirs, and are not
    /// listed.
    ///
    /// # Errors
    ///
    /// As [`get`](Self::get).
    pub fn faults(&self, attribute: impl ToAttribute) -> Result<Vec<Fault>, Error> {
        self.reader().faults(attribute)
    }

    /// Sets the base of an attribute. Bounds do not alter what is stored.
    ///
    /// # Errors
    ///
    /// [`Error::Derived`], [`Error::NotFinite`], and those of [`get`](Self::get).
    #[inline]
    pub fn set_base(
        &mut self,
        attribute: impl ToAttribute,
        base: impl Into<f64>,
    ) -> Result<(), Error> {
        let base = base.into();
        self.change_base(self.node(attribute)?, |_| base).map(drop)
    }

    /// Adds `amount` to the base of an attribute.
    ///
    /// # Errors
    ///
    /// As [`set_base`](Self::set_base).
    #[inline]
    pub fn adjust_base(
        &mut self,
        attribute: impl ToAttribute,
        amount: impl Into<f64>,
    ) -> Result<(), Error> {
        let amount = amount.into();
        self.change_base(self.node(attribute)?, |base| base + amount).map(drop)
    }

    /// Gives the base as it was before.
    #[inline]
    fn change_base(&mut self, node: NodeId, change: impl FnOnce(f64) -> f64) -> Result<f64, Error> {
        let name = || &*self.rules.0.vocabulary.rule(node).name;
        if self.cache.is_derived(node) {
            return Err(Error::Derived { attribute: name().into() });
        }
        let before = self.cache.stored_base(node);
        let after = Error::finite(change(before), name)?;
        if after != before {
            self.cache.set_base(node, after)
        } else {
            self.cache.pin_base(node)
        }
        Ok(before)
    }

    #[inline]
    fn node(&self, attribute: impl ToAttribute) -> Result<NodeId, Error> {
        let attribute = attribute.to_attribute(&self.rules)?;
        if attribute.rules == self.id { Ok(attribute.node) } else { self.rules.node(attribute) }
    }

    pub(crate) fn layer(&self) -> &Layer {
        self.rules.layer(self.archetype)
    }
}

/// `clone_from` keeps the memory that it has, which makes a checkpoint cheap.
impl Clone for AttributeSet {
    fn clone(&self) -> Self {
        let (cache, rules) = (self.cache.clone(), self.rules.clone());
        Self {
            cache,
            rules,
            attachments: self.attachments.clone(),
            extras: self.extras.clone(),
            ..*self
        }
    }

    #[inline]
    fn clone_from(&mut self, source: &Self) {
        let Self { id, cached, cache, rules, archetype, attachments, extras } = source;
        (self.id, self.cached, self.archetype) = (*id, *cached, *archetype);
        self.cache.clone_from(cache);
        if !std::sync::Arc::ptr_eq(&self.rules.0, &rules.0) {
            self.rules = rules.clone();
        }
        if !self.attachments.are(attachments) {
            self.attachments = attachments.clone();
        }
        self.extras.clone_from(extras);
    }
}

impl fmt::Debug for AttributeSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("AttributeSet")
            .field("archetype", &self.archetype())
            .field("attached", &Vec::from_iter(self.attachments().map(|(_, key, it)| (key, it))))
            .field("values", &fmt::from_fn(|f| f.debug_map().entries(self.values()).finish()))
            .finish()
    }
}
