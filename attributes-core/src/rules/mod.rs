//! Rules that have passed validation, compiled once and shared by all their sets.

mod archetype;
mod attribute;
mod blend;
mod bundle;
mod compile;
mod contents;
mod conversion;
mod extension;
mod heritage;
mod idle;
mod labels;
mod link;
mod model;
mod models;
mod modifier;
mod order;
mod ordered;
mod outline;
mod term;
mod typed;
mod vocabulary;
mod warnings;

use std::fmt;
use std::path::Path;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, OnceLock};

use attributes_document::{Files, Notes, Problems};
use foldhash::HashMap;

pub(crate) use archetype::Layer;
pub(crate) use attribute::AttributeRule;
pub use attribute::{Attribute, ToAttribute};
pub(crate) use blend::Blend;
pub use bundle::{Bundle, IntoBundle};
pub(crate) use bundle::{Run, Source};
pub use conversion::{Conversion, Function};
use extension::{Defined, Family};
use heritage::Heritage;
pub use labels::Labels;
pub(crate) use link::LinkId;
pub(crate) use model::Model;
pub(crate) use modifier::{Modifier, Outcome, Settled};
pub(crate) use order::Flow;
use order::Ranks;
pub(crate) use term::{Tag, Term};
pub(crate) use vocabulary::Vocabulary;

use crate::catalog::Catalog;
use crate::node::NodeId;
use crate::{Error, NameKind, RulesBuilder, Visibility};

/// A game's attributes, archetypes and bundles, validated and compiled. They never change, and a
/// clone shares them.
#[derive(Clone)]
pub struct Rules(pub(crate) Arc<Compiled>);

pub(crate) struct Compiled {
    pub(crate) id: RulesId,
    version: u32,
    pub(crate) vocabulary: Vocabulary,
    /// The attributes in the order of their definition.
    listing: Box<[NodeId]>,
    pub(crate) root: Arc<Layer>,
    pub(crate) archetypes: Arc<Catalog<Arc<Layer>>>,
    bundles: Arc<Catalog<Bundle>>,
    /// How many of them, from the first, are listed.
    listed_bundles: usize,
    pub(crate) ranks: Ranks,
    notes: Arc<HashMap<NameKind, HashMap<String, Notes>>>,
    own_notes: Notes,
    /// The last of the attributes, if a set has defined them at run time.
    pub(crate) defined: Vec<Arc<Defined>>,
    family: Family,
    heritage: Arc<OnceLock<Heritage>>,
}

/// Tells the handles of one [`Rules`] from those of another. It never reaches a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct RulesId(u32);

impl RulesId {
    /// That of no handle.
    pub(crate) const NONE: Self = Self(u32::MAX);

    fn next() -> Self {
        static NEXT: AtomicU32 = AtomicU32::new(0);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

impl Rules {
    /// Starts rules that are written in code, or gathered from several places.
    pub fn builder() -> RulesBuilder {
        RulesBuilder::default()
    }

    /// Loads a TOML or JSON file from disk, with the files that it includes.
    ///
    /// # Errors
    ///
    /// Every problem that the files have.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Problems> {
        Self::from_files(Files::load(path))
    }

    /// Reads rules from TOML text, which cannot include files.
    ///
    /// # Errors
    ///
    /// Every problem that the text has.
    pub fn from_toml(text: &str) -> Result<Self, Problems> {
        Self::from_files(Files::from_toml(text))
    }

    /// Reads rules from JSON text, which cannot include files.
    ///
    /// # Errors
    ///
    /// Every problem that the text has.
    pub fn from_json(text: &str) -> Result<Self, Problems> {
        Self::from_files(Files::from_json(text))
    }

    /// Reads files from anywhere, such as an archive.
    ///
    /// # Errors
    ///
    /// Every problem that the files have.
    pub fn from_files(files: Files) -> Result<Self, Problems> {
        let builder = Self::builder().files(&files);
        // Their trees are about as large as all that compiling makes.
        drop(files);
        builder.build()
    }

    /// The version of the game's content.
    pub fn version(&self) -> u32 {
        self.0.version
    }

    /// Looks an attribute up once, for reads and writes that need no lookup.
    ///
    /// # Errors
    ///
    /// [`Error::Unknown`], with the nearest name.
    #[inline]
    pub fn attribute(&self, name: &str) -> Result<Attribute, Error> {
        Ok(self.handle(NodeId::of_attribute(self.0.vocabulary.names.find(name)?)))
    }

    /// As [`attribute`](Self::attribute), for when a miss is ordinary and needs no suggestion.
    #[inline]
    pub fn find_attribute(&self, name: &str) -> Option<Attribute> {
        Some(self.handle(NodeId::of_attribute(self.0.vocabulary.names.index_of(name)?)))
    }

    /// Every attribute and its name, in the order of definition.
    pub fn attributes(&self) -> impl ExactSizeIterator<Item = (&str, Attribute)> {
        self.0.listing.iter().map(|&node| (&*self.0.vocabulary.rule(node).name, self.handle(node)))
    }

    /// A bundle, with its parameters at their defaults.
    ///
    /// # Errors
    ///
    /// [`Error::Unknown`], with the nearest name.
    pub fn bundle(&self, name: &str) -> Result<Bundle, Error> {
        self.0.bundles.get(name).cloned()
    }

    /// The `min` and `max` of an attribute, where they are numbers.
    ///
    /// # Errors
    ///
    /// [`Error::Unknown`] and [`Error::ForeignHandle`].
    pub fn bounds(&self, attribute: impl ToAttribute) -> Result<[Option<f64>; 2], Error> {
        let rule = self.0.vocabulary.rule(self.node(attribute)?);
        Ok([&rule.min, &rule.max].map(|bound| bound.as_ref()?.as_number()))
    }

    /// How an attribute is made whole, if it is.
    ///
    /// # Errors
    ///
    /// As [`bounds`](Self::bounds).
    pub fn rounding(&self, attribute: impl ToAttribute) -> Result<Option<crate::Round>, Error> {
        Ok(self.0.vocabulary.rule(self.node(attribute)?).round)
    }

    /// The name of each attribute whose definition says which clients are told of it, and that.
    #[doc(hidden)]
    pub fn visibilities(&self) -> impl Iterator<Item = (&str, Visibility)> {
        self.0.vocabulary.attributes.iter().filter_map(|it| Some((&*it.name, it.visibility?)))
    }

    /// The keys of the handlers that attributes name in `on_change`, in the order of definition.
    pub fn change_handlers(&self) -> impl Iterator<Item = &str> {
        self.0.listing.iter().filter_map(|&node| self.0.vocabulary.rule(node).on_change.as_deref())
    }

    /// The names of the bundles, in the order of definition.
    pub fn bundles(&self) -> impl ExactSizeIterator<Item = &str> {
        self.0.bundles.names().take(self.0.listed_bundles)
    }

    /// The names of the archetypes, in the order of definition.
    pub fn archetypes(&self) -> impl ExactSizeIterator<Item = &str> {
        self.0.archetypes.names()
    }

    /// The `description` and `meta` at the top of the rules.
    pub fn notes(&self) -> &Notes {
        &self.0.own_notes
    }

    /// The `description` and `meta` of a definition, if it has either.
    pub fn notes_of(&self, kind: NameKind, name: &str) -> Option<&Notes> {
        self.0.notes.get(&kind)?.get(name)
    }

    #[inline]
    pub(crate) fn handle(&self, node: NodeId) -> Attribute {
        self.0.vocabulary.rule(node).handle
    }

    /// The node of an attribute, if its handle is one of these rules.
    #[inline]
    pub(crate) fn node(&self, attribute: impl ToAttribute) -> Result<NodeId, Error> {
        match self.node_of(attribute.to_attribute(self)?) {
            Some(node) => Ok(node),
            None => Err(Error::ForeignHandle),
        }
    }

    #[inline]
    pub(crate) fn node_of(&self, handle: Attribute) -> Option<NodeId> {
        if self.accepts(handle.rules) { Some(handle.node) } else { self.inherited_node(handle) }
    }
}

impl fmt::Debug for Rules {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Rules")
            .field("version", &self.version())
            .field("attributes", &self.attributes().len())
            .field("archetypes", &self.archetypes().len())
            .field("bundles", &self.bundles().len())
            .finish()
    }
}
