//! An attribute: the handle that game code holds, and the rule behind it.

use std::sync::Arc;

use super::link::LinkId;
use super::model::Model;
use super::{Rules, RulesId};
use crate::fault::LoggedOnce;
use crate::formula::Formula;
use crate::node::NodeId;
use crate::{Error, Round};

/// An attribute whose name was looked up once, by [`Rules::attribute`]. It works on every set of
/// those rules, and any other set refuses it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Attribute {
    pub(crate) rules: RulesId,
    pub(crate) node: NodeId,
}

/// What can stand for an attribute: an [`Attribute`], or its name.
pub trait ToAttribute {
    /// Looks it up in `rules`, if it is not a handle already.
    ///
    /// # Errors
    ///
    /// [`Error::Unknown`] if `rules` have no such attribute.
    fn to_attribute(&self, rules: &Rules) -> Result<Attribute, Error>;
}

impl ToAttribute for Attribute {
    #[inline]
    fn to_attribute(&self, _: &Rules) -> Result<Attribute, Error> {
        Ok(*self)
    }
}

impl ToAttribute for str {
    #[inline]
    fn to_attribute(&self, rules: &Rules) -> Result<Attribute, Error> {
        rules.attribute(self)
    }
}

impl ToAttribute for String {
    #[inline]
    fn to_attribute(&self, rules: &Rules) -> Result<Attribute, Error> {
        rules.attribute(self)
    }
}

impl<T: ToAttribute + ?Sized> ToAttribute for &T {
    #[inline]
    fn to_attribute(&self, rules: &Rules) -> Result<Attribute, Error> {
        T::to_attribute(self, rules)
    }
}

/// What no archetype can change about an attribute.
pub(crate) struct AttributeRule {
    pub(crate) node: NodeId,
    pub(crate) name: Arc<str>,
    pub(crate) model: Arc<Model>,
    pub(crate) round: Option<Round>,
    pub(crate) min: Option<Formula>,
    pub(crate) max: Option<Formula>,
    pub(crate) on_change: Option<Box<str>>,
    /// For a name such as `wielder.strength`, whose base is what the link gives while unbound.
    pub(crate) through: Option<LinkId>,
    pub(crate) logged: LoggedOnce,
}

impl AttributeRule {
    #[inline]
    pub(crate) fn is_bounded(&self) -> bool {
        self.round.is_some() || self.min.is_some() || self.max.is_some()
    }

    pub(crate) fn formulas(&self) -> impl Iterator<Item = &Formula> {
        std::iter::once(&self.model.formula).chain(&self.min).chain(&self.max)
    }
}
