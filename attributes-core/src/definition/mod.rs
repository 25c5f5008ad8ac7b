//! Rules as they are written, in a file or in code. Nothing here is validated yet.

mod builder;
mod bundle;
mod read;

use std::cmp::Ordering;
use std::fmt;

use attributes_document::{Notes, Span, Text};
use serde::{Deserialize, Serialize};

pub use builder::RulesBuilder;
pub(crate) use bundle::LabelsDef;
pub use bundle::{BundleDef, IncludeDef, ModifierDef};
pub use read::{OTHERS_OF_ARCHETYPE, SECTIONS_OF_SYSTEMS};

use crate::Round;

/// A number or a formula. Make one from any of `12`, `0.5` and `"strength * 2"`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(into = "String", from = "String")]
pub struct FormulaDef(pub(crate) Written);

#[derive(Clone, Debug)]
pub(crate) enum Written {
    Number(f64, Option<Span>),
    Formula(Text),
}

impl FormulaDef {
    pub(crate) fn span(&self) -> Option<&Span> {
        match &self.0 {
            Written::Number(_, span) => span.as_ref(),
            Written::Formula(text) => text.span(),
        }
    }

    /// Its text, which is empty for a number.
    pub(crate) fn text(&self) -> &str {
        match &self.0 {
            Written::Number(..) => "",
            Written::Formula(text) => text,
        }
    }
}

/// As a formula. A number reads back to the same bits.
impl fmt::Display for FormulaDef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Written::Number(number, _) => write!(f, "{number:?}"),
            Written::Formula(text) => text.fmt(f),
        }
    }
}

/// By its text, which is what a save keeps.
impl Ord for FormulaDef {
    fn cmp(&self, other: &Self) -> Ordering {
        match (&self.0, &other.0) {
            (Written::Formula(a), Written::Formula(b)) => a.cmp(b),
            _ => self.to_string().cmp(&other.to_string()),
        }
    }
}

impl PartialOrd for FormulaDef {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for FormulaDef {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for FormulaDef {}

impl From<FormulaDef> for String {
    fn from(formula: FormulaDef) -> Self {
        formula.to_string()
    }
}

macro_rules! formula_from {
    ($($source:ty),+ => $written:expr) => {$(
        impl From<$source> for FormulaDef {
            fn from(source: $source) -> Self {
                Self($written(source.into()))
            }
        }
    )+};
}

formula_from!(f64, f32, i32, u32 => |number| Written::Number(number, None));
formula_from!(&str, &String, String, Text => Written::Formula);

/// Which clients a server tells of something.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Visibility {
    /// None.
    #[default]
    Server,
    /// Those that own its owner.
    Owner,
    /// All that see its owner.
    Public,
}

impl Visibility {
    /// Each, as a file writes it.
    pub const WORDS: [(&str, Self); 3] =
        [("server", Self::Server), ("owner", Self::Owner), ("public", Self::Public)];
}

/// An attribute. A bare number or formula converts into one with that base.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[must_use]
pub struct AttributeDef {
    pub(crate) base: FormulaDef,
    pub(crate) min: Option<FormulaDef>,
    pub(crate) max: Option<FormulaDef>,
    pub(crate) round: Option<Round>,
    pub(crate) stacking: Option<Text>,
    pub(crate) on_change: Option<Text>,
    pub(crate) visibility: Option<Visibility>,
    pub(crate) notes: Notes,
}

impl AttributeDef {
    /// An attribute with this base. A formula makes it derived.
    pub fn new(base: impl Into<FormulaDef>) -> Self {
        let notes = Notes::default();
        Self {
            base: base.into(),
            min: None,
            max: None,
            round: None,
            stacking: None,
            on_change: None,
            visibility: None,
            notes,
        }
    }

    /// Puts 0 in the place of its base and gives that, if it is a finite number.
    pub(crate) fn take_number(&mut self) -> Option<f64> {
        let Written::Number(number, _) = &mut self.base.0 else { return None };
        number.is_finite().then(|| std::mem::take(number))
    }

    /// The least that its value can be.
    pub fn min(self, min: impl Into<FormulaDef>) -> Self {
        Self { min: Some(min.into()), ..self }
    }

    /// The most that its value can be.
    pub fn max(self, max: impl Into<FormulaDef>) -> Self {
        Self { max: Some(max.into()), ..self }
    }

    /// Makes its value a whole number, before the bounds apply.
    pub fn round(self, round: Round) -> Self {
        Self { round: Some(round), ..self }
    }

    /// Names its stacking model, in place of the rules' default.
    pub fn stacking(self, model: impl Into<Text>) -> Self {
        Self { stacking: Some(model.into()), ..self }
    }

    /// Names the handler that hears first of a change to its base.
    pub fn on_change(self, handler: impl Into<Text>) -> Self {
        Self { on_change: Some(handler.into()), ..self }
    }

    /// Says which clients a server tells of its value.
    pub fn visibility(self, visibility: Visibility) -> Self {
        Self { visibility: Some(visibility), ..self }
    }

    /// Describes it, for people.
    pub fn description(mut self, description: impl Into<String>) -> Self {
        self.notes.description = Some(description.into());
        self
    }
}

impl<T: Into<FormulaDef>> From<T> for AttributeDef {
    fn from(base: T) -> Self {
        Self::new(base)
    }
}

/// A kind of owner: a class, a monster.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct ArchetypeDef {
    pub(crate) extends: Option<Text>,
    pub(crate) bases: Vec<(Text, FormulaDef)>,
    pub(crate) modifiers: Vec<ModifierDef>,
    pub(crate) notes: Notes,
}

impl ArchetypeDef {
    /// An archetype that changes nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Starts from the bases and modifiers of `parent`.
    pub fn extends(self, parent: impl Into<Text>) -> Self {
        Self { extends: Some(parent.into()), ..self }
    }

    /// Replaces the base of `attribute`.
    pub fn base(mut self, attribute: impl Into<Text>, base: impl Into<FormulaDef>) -> Self {
        self.bases.push((attribute.into(), base.into()));
        self
    }

    /// Adds a modifier that all its owners have.
    pub fn modifier(mut self, modifier: ModifierDef) -> Self {
        self.modifiers.push(modifier);
        self
    }

    /// Describes it, for people.
    pub fn description(mut self, description: impl Into<String>) -> Self {
        self.notes.description = Some(description.into());
        self
    }
}

/// A name by which formulas read another owner's attributes, as in `wielder.strength`.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct LinkDef {
    pub(crate) unbound: Vec<(Text, FormulaDef)>,
    pub(crate) inverse: Option<Text>,
    pub(crate) notes: Notes,
}

impl LinkDef {
    /// A link through which nothing can be read yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Lets formulas read `attribute`, which gives `value` while the link leads to nobody.
    pub fn unbound(mut self, attribute: impl Into<Text>, value: impl Into<FormulaDef>) -> Self {
        self.unbound.push((attribute.into(), value.into()));
        self
    }

    /// Names the link that leads back. Binding either then binds the other.
    pub fn inverse(self, link: impl Into<Text>) -> Self {
        Self { inverse: Some(link.into()), ..self }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct ModelDef {
    pub(crate) formula: FormulaDef,
    pub(crate) notes: Notes,
}

#[derive(Clone, Debug)]
pub(crate) struct TableDef {
    pub(crate) rows: Rows,
    pub(crate) notes: Notes,
}

#[derive(Clone, Debug)]
pub(crate) enum Rows {
    List(Vec<FormulaDef>),
    Points(Vec<[FormulaDef; 2]>),
}
