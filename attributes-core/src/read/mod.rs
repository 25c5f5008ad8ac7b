//! Reading an owner's attributes, with everything that bears on them.

mod explanation;
mod preview;
mod source;
mod tree;
mod watcher;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use attributes_owner_chain::{Host, Owner};

pub use explanation::{Contribution, Explained, Explanation, Origin, Verdict};
pub use preview::Preview;
pub(crate) use source::{NOBODY, NOWHERE, Source};
pub use watcher::{ValueChange, Watcher};

use crate::cache::Cache;
use crate::pass::{Detail, Pass, Within};
use crate::rules::RulesId;
use crate::{
    Attachment, AttributeSet, Bundle, Error, Fault, IntoBundle, Labels, Rules, Snapshot,
    ToAttribute,
};

/// The attributes that serve one owner, found once. Every number that it gives is the effective
/// one, with providers, links and combiners, whether a set or a game's own source is behind it.
///
/// Get one from [`ReadAttributes::attributes`](crate::ReadAttributes::attributes), or from
/// [`AttributeSet::reader`].
#[derive(Clone, Copy)]
pub struct Reader<'a> {
    /// The id of the handles whose value is just what the set has cached, if there are any.
    cached: RulesId,
    source: Source<'a>,
    /// The owner that `source` is on.
    owner: Owner,
    host: &'a dyn Host,
    labels: &'a Labels,
}

/// A requirement of a bundle that its owner does not meet.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Shortfall {
    /// The name of the attribute.
    pub attribute: String,
    /// The least that the bundle asks for.
    pub needed: f64,
    /// What the owner has.
    pub has: f64,
}

impl AttributeSet {
    /// This set alone, for labelled reads, previews, requirements and explanations.
    pub fn reader(&self) -> Reader<'_> {
        let source = Source::Set(self);
        Reader { cached: self.cached, source, owner: NOBODY, host: NOWHERE, labels: Labels::NONE }
    }
}

impl<'a> Reader<'a> {
    /// The owner that has the set or the source: the one that was asked for, or an ancestor.
    pub fn owner(&self) -> Option<Owner> {
        Some(self.owner).filter(|&owner| owner != NOBODY)
    }

    /// The rules whose names and handles it takes.
    #[inline]
    pub fn rules(&self) -> &'a Rules {
        self.source.rules()
    }

    /// This reader, with each read carrying `labels`: into the attribute's inputs too, and through
    /// links.
    #[must_use]
    pub fn labelled(self, labels: &'a Labels) -> Self {
        Self { labels, cached: if labels.is_empty() { self.cached } else { RulesId::NONE }, ..self }
    }

    /// The value of an attribute. It is always finite.
    ///
    /// # Errors
    ///
    /// A miss is [`Error::Unknown`] or [`Error::Miss`], and a handle of other rules is
    /// [`Error::ForeignHandle`]. A read that could not be right is [`Error::TooDeep`], or
    /// [`Error::Chain`] if the host hides something that it needs.
    #[inline]
    pub fn get(&self, attribute: impl ToAttribute) -> Result<f64, Error> {
        let attribute = attribute.to_attribute(self.rules())?;
        match self.source {
            Source::Set(set) if attribute.rules == self.cached => {
                Ok(set.cache.read(attribute.node))
            }
            _ => self.get_in_a_pass(attribute),
        }
    }

    #[inline(never)]
    fn get_in_a_pass(&self, attribute: crate::Attribute) -> Result<f64, Error> {
        let node = self.rules().node(attribute)?;
        if let Some(cache) = self.plain_cache() {
            return Ok(cache.read(node));
        }
        let set = self.source.set();
        self.pass(Detail::Value, |pass| match set.and_then(|set| pass.sweep(set, node)) {
            Some(value) => Ok(value),
            None => pass.read_node(self.owner, self.source, node),
        })
    }

    /// The name and value of every attribute that has one, in the order of definition.
    ///
    /// # Errors
    ///
    /// As [`get`](Self::get), for a read that could not be right.
    pub fn values(&self) -> Result<Vec<(&'a str, f64)>, Error> {
        if let Some(cache) = self.plain_cache() {
            return Ok(self
                .rules()
                .attributes()
                .map(|(name, it)| (name, cache.read(it.node)))
                .collect());
        }
        self.pass(Detail::Value, |pass| {
            let values = self.rules().attributes().filter_map(|(name, attribute)| {
                Some((name, pass.read_node(self.owner, self.source, attribute.node).ok()?))
            });
            Ok(values.collect())
        })
    }

    /// The base of an attribute: what was set, or what its base formula gives.
    ///
    /// # Errors
    ///
    /// [`Error::NotASet`], and those of [`get`](Self::get).
    pub fn base(&self, attribute: impl ToAttribute) -> Result<f64, Error> {
        let node = self.rules().node(attribute)?;
        match self.source {
            Source::Set(set) if !set.cache.is_derived(node) => Ok(set.cache.stored_base(node)),
            _ if let Some(cache) = self.plain_cache() => Ok(cache.derived_base(node)),
            _ => self.within(Detail::Value, |_, set| Ok(set.base(node))),
        }
    }

    /// What is wrong with an attribute just now. The faults of its inputs are theirs, and are not
    /// listed.
    ///
    /// # Errors
    ///
    /// As [`base`](Self::base).
    pub fn faults(&self, attribute: impl ToAttribute) -> Result<Vec<Fault>, Error> {
        let node = self.rules().node(attribute)?;
        if let Some(cache) = self.plain_cache() {
            return Ok(cache.faults(node));
        }
        self.within(Detail::Faults(node), |pass, _| {
            pass.read_node(self.owner, self.source, node).map(|_| pass.faults())
        })
    }

    /// How an attribute comes to have its value, as the evaluation itself tells it.
    ///
    /// # Errors
    ///
    /// As [`base`](Self::base).
    pub fn explain(&self, attribute: impl ToAttribute) -> Result<Explanation, Error> {
        let node = self.rules().node(attribute)?;
        self.within(Detail::Everything, |pass, _| {
            pass.read_node(self.owner, self.source, node).map(|_| pass.explanation())
        })
    }

    /// The requirements of a bundle that are not met just now, by name. Attaching does not check
    /// them: what to do about them is the game's choice. A value within 1e-9 meets one.
    ///
    /// # Errors
    ///
    /// [`Error::NotFinite`] if a requirement's formula is, and those of [`IntoBundle`] and of
    /// [`base`](Self::base).
    pub fn unmet(&self, bundle: impl IntoBundle) -> Result<Vec<Shortfall>, Error> {
        let bundle = self.rules().own_bundle(bundle)?;
        self.within(Detail::Value, |pass, set| {
            let mut unmet = BTreeMap::new();
            for (node, least) in &bundle.0.rule.contents.requirements {
                let name = &*self.rules().0.vocabulary.rule(*node).name;
                let needed = Error::finite(least.run(&bundle.0.params, &set), || name)?;
                let has = pass.read_node(self.owner, self.source, *node)?;
                if needed - has > crate::Round::SNAP {
                    let shortfall = unmet.entry(name).or_insert(Shortfall {
                        attribute: name.into(),
                        needed,
                        has,
                    });
                    shortfall.needed = shortfall.needed.max(needed);
                }
            }
            Ok(unmet.into_values().collect())
        })
    }

    /// Whether the base of an attribute is a formula, and so cannot be set.
    ///
    /// # Errors
    ///
    /// As [`base`](Self::base).
    pub fn is_derived(&self, attribute: impl ToAttribute) -> Result<bool, Error> {
        Ok(self.set()?.cache.is_derived(self.rules().node(attribute)?))
    }

    /// As [`AttributeSet::attachments`].
    ///
    /// # Errors
    ///
    /// [`Error::NotASet`].
    #[allow(clippy::type_complexity, reason = "it is what a set gives")]
    pub fn attachments(&self) -> Result<Vec<(Attachment, Option<&'a str>, &'a Bundle)>, Error> {
        Ok(self.set()?.attachments().collect())
    }

    /// Each attribute that a formula of another mentions, and that other, in the order of names. What is
    /// attached counts, whichever branch or `when` holds. What providers and combiners read is unknown.
    ///
    /// # Errors
    ///
    /// [`Error::NotASet`].
    pub fn dependencies(&self) -> Result<BTreeSet<(&'a str, &'a str)>, Error> {
        let (set, vocabulary) = (self.set()?, &self.rules().0.vocabulary);
        let name = |node| &*vocabulary.rule(node).name;
        let edges = vocabulary.nodes().flat_map(|node| {
            let inputs =
                set.layer().inputs(node, vocabulary).chain(set.cache.attached_inputs(node));
            inputs.map(move |input| (name(input), name(node)))
        });
        Ok(edges.filter(|(input, reader)| input != reader).collect())
    }

    /// The state of the set.
    ///
    /// # Errors
    ///
    /// [`Error::NotASet`].
    pub fn snapshot(&self) -> Result<Snapshot, Error> {
        self.set().map(AttributeSet::snapshot)
    }

    /// The set's cache, if no extra input bears on any read. A pass costs by the size of the rules,
    /// so one for each attribute would cost their square.
    #[inline]
    fn plain_cache(&self) -> Option<&'a Cache> {
        Some(&self.source.set().filter(|_| self.cached != RulesId::NONE)?.cache)
    }

    fn set(&self) -> Result<&'a AttributeSet, Error> {
        self.source.set().ok_or(Error::NotASet(self.owner))
    }

    /// `bundle`, with the value that each of its captured modifiers has just now.
    pub(crate) fn capture(&self, bundle: &Bundle) -> Result<Bundle, Error> {
        let captured = self.within(Detail::Value, |_, set| {
            Ok(bundle.capturing(|it, params| it.run(params, &set)))
        })?;
        if let Some((target, ..)) = captured.captured().find(|(.., value)| !value.is_finite()) {
            return Err(Error::NotCapturable(self.rules().0.vocabulary.spell(target)));
        }
        Ok(captured)
    }

    #[inline]
    fn pass<T>(
        &self,
        detail: Detail,
        read: impl FnOnce(&Pass<'_>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        Pass::run(self.host, self.labels, (self.owner, self.source), detail, read)
    }

    /// As [`pass`](Self::pass), for what only a set can answer.
    fn within<T>(
        &self,
        detail: Detail,
        read: impl FnOnce(&Pass<'_>, Within<'_>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        self.pass(detail, |pass| read(pass, pass.start().ok_or(Error::NotASet(self.owner))?))
    }
}

impl fmt::Debug for Reader<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Reader").field("owner", &self.owner()).field("labels", self.labels).finish()
    }
}

impl fmt::Display for Shortfall {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "needs {} {}, has {}", self.attribute, self.needed, self.has)
    }
}
