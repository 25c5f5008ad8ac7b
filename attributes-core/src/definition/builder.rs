//! Gathers definitions from code and from files.

use std::fmt::Display;

use attributes_document::{Files, Notes, Problem, Problems, Span, Text};

use super::{
    ArchetypeDef, AttributeDef, BundleDef, LinkDef, ModelDef, ModifierDef, Rows, TableDef,
};
use crate::Rules;

/// Gathers definitions, in any order, from code and from files. [`build`](Self::build) validates
/// them all in one way.
///
/// ```
/// use attributes_core::{AttributeDef, BundleDef, ModifierDef, Round, Rules};
///
/// let rules = Rules::builder()
///     .attribute("strength", 15)
///     .attribute("attack", AttributeDef::new("strength / 2").round(Round::Down))
///     .bundle("sword", BundleDef::new().modifier(ModifierDef::new("attack", 12)))
///     .build()?;
/// # let mut set = attributes_core::AttributeSet::new(&rules);
/// # set.attach("sword")?;
/// # assert_eq!(set.get("attack")?, 19.0);
/// # Ok::<(), attributes_core::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct RulesBuilder {
    pub(crate) version: Setting<u32>,
    pub(crate) stacking: Setting<String>,
    pub(crate) tags: Vec<Text>,
    pub(crate) labels: Vec<Text>,
    pub(crate) links: Vec<(Text, LinkDef)>,
    pub(crate) modifiers: Vec<ModifierDef>,
    pub(crate) models: Vec<(Text, ModelDef)>,
    pub(crate) attributes: Vec<(Text, AttributeDef)>,
    pub(crate) tables: Vec<(Text, TableDef)>,
    pub(crate) archetypes: Vec<(Text, ArchetypeDef)>,
    pub(crate) bundles: Vec<(Text, BundleDef)>,
    pub(crate) unlisted_bundles: Vec<(Text, BundleDef)>,
    pub(crate) notes: Notes,
    pub(crate) problems: Problems,
    /// Whether a file could not be read. Every name that it defines would pass for unknown.
    pub(super) lacks_a_file: bool,
}

impl RulesBuilder {
    /// Adds the definitions of TOML and JSON files.
    pub fn files(mut self, files: &Files) -> Self {
        let (documents, problems) = files.documents().unwrap_or_else(|problems| {
            self.lacks_a_file = true;
            (&[], problems)
        });
        self.problems.append(problems);
        documents.iter().for_each(|document| self.read(document));
        self
    }

    /// States the version of the game's content. The default is 1.
    pub fn version(mut self, version: u32) -> Self {
        self.version.state("version", version, None, &mut self.problems);
        self
    }

    /// Names the model of attributes that name none. The default is `standard`.
    pub fn stacking(mut self, model: impl Into<String>) -> Self {
        self.stacking.state("stacking", model.into(), None, &mut self.problems);
        self
    }

    /// Allows a tag that no model reads.
    pub fn tag(mut self, tag: impl Into<Text>) -> Self {
        self.tags.push(tag.into());
        self
    }

    /// Defines a label that reads can carry and modifiers can require.
    pub fn label(mut self, label: impl Into<Text>) -> Self {
        self.labels.push(label.into());
        self
    }

    /// Defines a link to another owner.
    pub fn link(mut self, name: impl Into<Text>, link: LinkDef) -> Self {
        self.links.push((name.into(), link));
        self
    }

    /// Adds a modifier that every owner has.
    pub fn modifier(mut self, modifier: ModifierDef) -> Self {
        self.modifiers.push(modifier);
        self
    }

    /// Defines a stacking model.
    pub fn model(mut self, name: impl Into<Text>, formula: impl Into<Text>) -> Self {
        let model = ModelDef { formula: formula.into().into(), notes: Notes::default() };
        self.models.push((name.into(), model));
        self
    }

    /// Defines an attribute.
    pub fn attribute(mut self, name: impl Into<Text>, attribute: impl Into<AttributeDef>) -> Self {
        self.attributes.push((name.into(), attribute.into()));
        self
    }

    /// Defines a table that is a list, indexed from 0.
    pub fn table(
        self,
        name: impl Into<Text>,
        entries: impl IntoIterator<Item = impl Into<f64>>,
    ) -> Self {
        self.rows(name, Rows::List(entries.into_iter().map(|entry| entry.into().into()).collect()))
    }

    /// Defines a table of straight lines between `[x, y]` points.
    pub fn curve(
        self,
        name: impl Into<Text>,
        points: impl IntoIterator<Item = [impl Into<f64>; 2]>,
    ) -> Self {
        let points = points.into_iter().map(|point| point.map(|number| number.into().into()));
        self.rows(name, Rows::Points(points.collect()))
    }

    fn rows(mut self, name: impl Into<Text>, rows: Rows) -> Self {
        self.tables.push((name.into(), TableDef { rows, notes: Notes::default() }));
        self
    }

    /// Defines an archetype.
    pub fn archetype(mut self, name: impl Into<Text>, archetype: ArchetypeDef) -> Self {
        self.archetypes.push((name.into(), archetype));
        self
    }

    /// Defines a bundle.
    pub fn bundle(mut self, name: impl Into<Text>, bundle: impl Into<BundleDef>) -> Self {
        self.bundles.push((name.into(), bundle.into()));
        self
    }

    /// Defines a bundle on behalf of another system. It is found by name, so a snapshot holds only
    /// that, but it is in no list of the rules' bundles.
    #[doc(hidden)]
    pub fn unlisted_bundle(mut self, name: impl Into<Text>, bundle: impl Into<BundleDef>) -> Self {
        self.unlisted_bundles.push((name.into(), bundle.into()));
        self
    }

    /// Validates and compiles all that was gathered.
    ///
    /// # Errors
    ///
    /// Every problem that the definitions have.
    pub fn build(self) -> Result<Rules, Problems> {
        if self.lacks_a_file { Err(self.problems) } else { Rules::compile(self) }
    }
}

/// Something that any file may state, if all that do agree.
#[derive(Clone, Debug, Default)]
pub(crate) struct Setting<T>(pub(crate) Option<(T, Option<Span>)>);

impl<T: PartialEq + Display> Setting<T> {
    pub(super) fn state(
        &mut self,
        key: &str,
        value: T,
        at: Option<&Span>,
        problems: &mut Problems,
    ) {
        match &self.0 {
            None => self.0 = Some((value, at.cloned())),
            Some((first, _)) if *first == value => {}
            Some((first, span)) => {
                let place = span.as_ref().map_or("in code".into(), |span| format!("at {span}"));
                let message = format!("`{key}` is `{value}` here, but `{first}` {place}");
                problems.push(Problem::new(at, message));
            }
        }
    }
}
