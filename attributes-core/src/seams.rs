//! The traits through which a game's own code takes part in a read.

use std::any::Any;
use std::fmt;

use attributes_owner_chain::{Chain, Failure, Hook, Host, Owner, Seam};

use crate::node::{Group, NodeId};
use crate::pass::Pass;
use crate::rules::{AttributeRule, Model, Term, Vocabulary};
use crate::{Attribute, Error, Labels, Rules, ToAttribute};

/// Contributes modifiers to the set on its owner, and to every set below that owner.
///
/// It is asked at each read, so its answer may change at any time with no notice. If it fails or
/// panics, all that it gave for that attribute is left out, and it is asked again next time.
pub trait ModifierProvider: Send + Sync + 'static {
    /// Adds its modifiers of the attribute that `query` is about.
    ///
    /// # Errors
    ///
    /// Any. The first is logged.
    fn provide(&self, query: Query<'_>, modifiers: &mut Modifiers<'_>) -> Result<(), Failure>;

    /// Says which attributes it is to be asked about. All others stay cached, so it pays to say.
    fn touches(&self, touches: &mut Touches<'_>) {
        touches.all();
    }

    /// This provider under `key`, to add to an owner's hooks.
    fn into_hook(self, key: impl Into<String>) -> Hook
    where
        Self: Sized,
    {
        Hook::new::<dyn ModifierProvider>(key, Box::new(self))
    }
}

/// Turns a base and its modifiers into a value, in place of an attribute's stacking model. Rounding
/// and bounds come after it.
pub trait Combiner: Send + Sync + 'static {
    /// The value of the attribute that `query` is about.
    ///
    /// # Errors
    ///
    /// Any. The read then serves the base, as it does after a panic or a result that is not finite.
    fn combine(&self, query: Query<'_>, base: f64, modifiers: Stack<'_>) -> Result<f64, Failure>;

    /// This combiner under `key`, for [`AttributeSet::set_combiner`](crate::AttributeSet::set_combiner).
    fn into_hook(self, key: impl Into<String>) -> Hook
    where
        Self: Sized,
    {
        Hook::new::<dyn Combiner>(key, Box::new(self))
    }
}

/// A game's own storage of stats. On an owner, it serves that owner and those below it just as a
/// set would: every [`Reader`](crate::Reader) and every link finds the nearest of either.
pub trait AttributeSource: Send + Sync + 'static {
    /// Rules that name its attributes. Only their names and handles are used.
    fn rules(&self) -> &Rules;

    /// The final value of the attribute that `query` is about. `None` is a miss.
    fn get(&self, query: Query<'_>) -> Option<f64>;

    /// This source under `key`, to add to an owner's hooks.
    fn into_hook(self, key: impl Into<String>) -> Hook
    where
        Self: Sized,
    {
        Hook::new::<dyn AttributeSource>(key, Box::new(self))
    }
}

impl Seam for dyn ModifierProvider {}
impl Seam for dyn Combiner {}
impl Seam for dyn AttributeSource {}

/// Which attribute of which owner is being read, and the way to read anything else.
#[derive(Clone, Copy)]
pub struct Query<'a> {
    pub(crate) about: &'a Topic<'a>,
    pub(crate) holder: Owner,
}

/// What is being read. It is behind a reference so that a query passes in two registers.
pub(crate) struct Topic<'a> {
    pub(crate) pass: &'a Pass<'a>,
    pub(crate) rule: &'a AttributeRule,
    pub(crate) owner: Owner,
}

impl<'a> Topic<'a> {
    /// The query for code on the owner itself.
    pub(crate) fn query(&'a self) -> Query<'a> {
        Query { about: self, holder: self.owner }
    }
}

impl<'a> Query<'a> {
    /// The owner of the set or source that is being read. For a set in no host, it is nobody's id.
    #[inline]
    pub fn owner(self) -> Owner {
        self.about.owner
    }

    /// The owner that the code being asked is attached to.
    #[inline]
    pub fn holder(self) -> Owner {
        self.holder
    }

    /// The attribute that is being read.
    #[inline]
    pub fn attribute(self) -> Attribute {
        self.about.rule.handle
    }

    /// Its name.
    #[inline]
    pub fn name(self) -> &'a str {
        &self.about.rule.name
    }

    /// The labels that the read carries.
    pub fn labels(self) -> &'a Labels {
        self.about.pass.labels
    }

    /// Another attribute of the same owner.
    ///
    /// # Errors
    ///
    /// As [`get_on`](Self::get_on).
    pub fn get(self, attribute: impl ToAttribute) -> Result<f64, Error> {
        self.get_on(self.about.owner, attribute)
    }

    /// An attribute of any owner, as a part of this read and with its labels. If that leads back
    /// here, every attribute on the way has a fault and serves its base.
    ///
    /// # Errors
    ///
    /// As [`Reader::get`](crate::Reader::get).
    pub fn get_on(self, owner: Owner, attribute: impl ToAttribute) -> Result<f64, Error> {
        self.about.pass.nested(|| self.about.pass.read(owner, &attribute))
    }

    /// An owner's state of the type `T`, if it has any. If the host cannot see that type, the whole
    /// read fails with an error that names it.
    pub fn state<T: Any>(self, owner: Owner) -> Option<&'a T> {
        self.about
            .pass
            .host
            .state(owner)
            .unwrap_or_else(|hidden| self.about.pass.fail(hidden.into()))
    }

    /// The host, to look up parents and hooks in.
    pub fn host(self) -> &'a dyn Host {
        self.about.pass.host
    }
}

/// Where a provider puts its modifiers. It cannot see or clear those of others.
pub struct Modifiers<'a> {
    pub(crate) vocabulary: &'a Vocabulary,
    pub(crate) model: &'a Model,
    pub(crate) terms: &'a mut Vec<Term>,
    /// The tag and value of each that is faulty.
    pub(crate) faulty: Vec<(String, f64)>,
}

impl Modifiers<'_> {
    /// Adds a modifier. One whose value is not finite, or whose tag is neither read by the
    /// attribute's model nor listed in `tags`, is a fault and is left out.
    #[inline]
    pub fn add(&mut self, tag: &str, value: impl Into<f64>) {
        let value = value.into();
        match self.vocabulary.tag(self.model, tag).filter(|_| value.is_finite()) {
            Some(tag) => self.terms.push(Term::new(tag, value)),
            None => self.faulty.push((tag.into(), value)),
        }
    }
}

/// Where a provider says which attributes it touches.
pub struct Touches<'a> {
    pub(crate) rules: &'a Rules,
    pub(crate) hook: &'a Hook,
    pub(crate) is_all: bool,
    /// Those that it has named on one page.
    pub(crate) on_page: Group,
    /// All that it has named, if they are wanted.
    pub(crate) nodes: Option<&'a mut Vec<NodeId>>,
}

impl Touches<'_> {
    /// It is to be asked about every attribute.
    pub fn all(&mut self) {
        self.is_all = true;
    }

    /// It is to be asked about `attribute`. A name that the set's rules lack is logged, once. So is
    /// a handle of other rules, and the provider is then asked about every attribute.
    #[inline]
    pub fn add(&mut self, attribute: impl ToAttribute) {
        match attribute.find_in(self.rules).map(|handle| self.rules.node_of(handle)) {
            Some(Some(node)) => {
                self.on_page.mask |= if node.page() == self.on_page.page { node.bit() } else { 0 };
                self.nodes.iter_mut().for_each(|nodes| nodes.push(node));
            }
            found => self.miss(&attribute, found.is_some()),
        }
    }

    #[cold]
    fn miss(&mut self, attribute: &dyn ToAttribute, is_foreign: bool) {
        let why = |f: &mut fmt::Formatter<'_>| {
            self.rules.node(attribute).err().iter().try_for_each(|it| write!(f, "{it}"))
        };
        self.hook.advise(&format_args!("touches what a set below it lacks: {}", fmt::from_fn(why)));
        if is_foreign {
            self.all();
        }
    }
}

/// The modifiers that are present, as a combiner sees them: in ascending order of value.
#[derive(Clone, Copy)]
pub struct Stack<'a> {
    pub(crate) vocabulary: &'a Vocabulary,
    pub(crate) terms: &'a [Term],
}

impl<'a> Stack<'a> {
    /// The tag and value of each.
    pub fn iter(self) -> impl Iterator<Item = (&'a str, f64)> + Clone {
        self.terms.iter().map(|term| (self.vocabulary.tags.name(term.tag.id()), term.value))
    }

    /// The values of those with this tag.
    pub fn tagged(self, tag: &str) -> impl Iterator<Item = f64> + Clone {
        self.iter().filter(move |&(it, _)| it == tag).map(|(_, value)| value)
    }
}
