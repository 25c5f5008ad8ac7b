//! An attribute: the handle that game code holds, and the rule behind it.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use super::link::LinkId;
use super::model::Model;
use super::{Rules, RulesId};
use crate::fault::LoggedOnce;
use crate::formula::Formula;
use crate::node::NodeId;
use crate::{Error, Round, Text, Visibility};

/// An attribute whose name was looked up once, by [`Rules::attribute`]. It works on every set of
/// those rules and of their [heirs](Rules::inherit), and any other set refuses it.
///
/// Two are equal if their names are, so a comparison still holds after a reload.
#[derive(Clone, Copy, Debug)]
pub struct Attribute {
    pub(crate) rules: RulesId,
    pub(crate) node: NodeId,
    pub(crate) name: NameHash,
}

/// Stands for a name, in the same way on every platform.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct NameHash(u64);

impl NameHash {
    /// FNV-1a.
    pub(super) fn of(name: &str) -> Self {
        let step = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3);
        Self(name.bytes().fold(0xcbf2_9ce4_8422_2325, step))
    }
}

impl Ord for Attribute {
    fn cmp(&self, other: &Self) -> Ordering {
        self.name.cmp(&other.name)
    }
}

impl PartialOrd for Attribute {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Attribute {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Eq for Attribute {}

impl Hash for Attribute {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.name.hash(state);
    }
}

/// What can stand for an attribute: an [`Attribute`], or its name.
pub trait ToAttribute {
    /// Looks it up in `rules`, if it is not a handle already.
    ///
    /// # Errors
    ///
    /// [`Error::Unknown`] if `rules` have no such attribute.
    fn to_attribute(&self, rules: &Rules) -> Result<Attribute, Error>;

    /// The same, for when a miss is ordinary and needs no message.
    #[inline]
    fn find_in(&self, rules: &Rules) -> Option<Attribute> {
        self.to_attribute(rules).ok()
    }
}

impl ToAttribute for Attribute {
    #[inline]
    fn to_attribute(&self, _: &Rules) -> Result<Attribute, Error> {
        Ok(*self)
    }
}

macro_rules! name_to_attribute {
    ($($name:ty),+) => {$(
        impl ToAttribute for $name {
            #[inline]
            fn to_attribute(&self, rules: &Rules) -> Result<Attribute, Error> {
                rules.attribute(self)
            }

            #[inline]
            fn find_in(&self, rules: &Rules) -> Option<Attribute> {
                rules.find_attribute(self)
            }
        }
    )+};
}

name_to_attribute!(str, String, Text);

impl<T: ToAttribute + ?Sized> ToAttribute for &T {
    #[inline]
    fn to_attribute(&self, rules: &Rules) -> Result<Attribute, Error> {
        T::to_attribute(self, rules)
    }

    #[inline]
    fn find_in(&self, rules: &Rules) -> Option<Attribute> {
        T::find_in(self, rules)
    }
}

/// What no archetype can change about an attribute.
pub(crate) struct AttributeRule {
    pub(crate) handle: Attribute,
    pub(crate) name: Arc<str>,
    pub(crate) model: Arc<Model>,
    pub(crate) round: Option<Round>,
    pub(crate) min: Option<Formula>,
    pub(crate) max: Option<Formula>,
    pub(crate) on_change: Option<Box<str>>,
    pub(crate) visibility: Option<Visibility>,
    /// For a name such as `wielder.strength`, whose base is what the link gives while unbound.
    pub(crate) through: Option<LinkId>,
    pub(crate) logged: LoggedOnce,
}

impl AttributeRule {
    /// `strength`, for `wielder.strength`.
    pub(crate) fn far_name(&self) -> &str {
        self.name.split_once('.').map_or("", |(_, name)| name)
    }

    #[inline]
    pub(crate) fn is_bounded(&self) -> bool {
        self.round.is_some() || self.min.is_some() || self.max.is_some()
    }

    pub(crate) fn formulas(&self) -> impl Iterator<Item = &Formula> {
        std::iter::once(&self.model.formula).chain(&self.min).chain(&self.max)
    }
}
