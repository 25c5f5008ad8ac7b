//! Modifiers and bundles as they are written.

use attributes_document::{Notes, Text};
use serde::{Deserialize, Serialize};

use super::FormulaDef;

/// A value that an attribute's stacking model takes in.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[must_use]
pub struct ModifierDef {
    pub(crate) attribute: Text,
    pub(crate) value: FormulaDef,
    pub(crate) tag: Option<Text>,
    pub(crate) when: Option<FormulaDef>,
    pub(crate) labels: LabelsDef,
    pub(crate) is_captured: bool,
    pub(crate) notes: Notes,
}

impl ModifierDef {
    /// A modifier of `attribute`, with the tag `flat`.
    pub fn new(attribute: impl Into<Text>, value: impl Into<FormulaDef>) -> Self {
        let (attribute, value) = (attribute.into(), value.into());
        let (labels, notes) = Default::default();
        Self { attribute, value, tag: None, when: None, labels, is_captured: false, notes }
    }

    /// Gives it another tag, such as `percent`.
    pub fn tag(self, tag: impl Into<Text>) -> Self {
        Self { tag: Some(tag.into()), ..self }
    }

    /// Makes it absent while `condition` is 0.
    pub fn when(self, condition: impl Into<FormulaDef>) -> Self {
        Self { when: Some(condition.into()), ..self }
    }

    /// Makes it count only in a read that carries all of these labels.
    pub fn all_of(mut self, labels: impl IntoIterator<Item = impl Into<Text>>) -> Self {
        self.labels.all.extend(labels.into_iter().map(Into::into));
        self
    }

    /// Makes it count only in a read that carries one or more of these labels.
    pub fn any_of(mut self, labels: impl IntoIterator<Item = impl Into<Text>>) -> Self {
        self.labels.any.extend(labels.into_iter().map(Into::into));
        self
    }

    /// Makes it count only in a read that carries none of these labels.
    pub fn none_of(mut self, labels: impl IntoIterator<Item = impl Into<Text>>) -> Self {
        self.labels.none.extend(labels.into_iter().map(Into::into));
        self
    }

    /// Makes its value be worked out once, just before it is attached, and kept.
    pub fn captured(self) -> Self {
        Self { is_captured: true, ..self }
    }

    /// Describes it, for people.
    pub fn description(mut self, description: impl Into<String>) -> Self {
        self.notes.description = Some(description.into());
        self
    }

    pub(crate) fn formulas(&self) -> impl Iterator<Item = &FormulaDef> {
        std::iter::once(&self.value).chain(&self.when)
    }
}

/// Modifiers that come and go together: an item, a buff, a skill.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[must_use]
pub struct BundleDef {
    pub(crate) params: Vec<(Text, FormulaDef)>,
    pub(crate) modifiers: Vec<ModifierDef>,
    pub(crate) includes: Vec<IncludeDef>,
    pub(crate) requires: Vec<(Text, FormulaDef)>,
    pub(crate) notes: Notes,
}

impl BundleDef {
    /// A bundle with nothing in it yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a parameter that its formulas can name.
    pub fn param(mut self, name: impl Into<Text>, default: impl Into<f64>) -> Self {
        self.params.push((name.into(), default.into().into()));
        self
    }

    /// Adds all the modifiers and requirements of a bundle of the rules.
    pub fn include(mut self, bundle: impl Into<IncludeDef>) -> Self {
        self.includes.push(bundle.into());
        self
    }

    /// States that its owner should have at least `least` of `attribute`. See
    /// [`Reader::unmet`](crate::Reader::unmet).
    pub fn requires(mut self, attribute: impl Into<Text>, least: impl Into<FormulaDef>) -> Self {
        self.requires.push((attribute.into(), least.into()));
        self
    }

    /// Adds a modifier.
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

impl From<ModifierDef> for BundleDef {
    fn from(modifier: ModifierDef) -> Self {
        Self::new().modifier(modifier)
    }
}

/// A bundle of the rules as a part of another. Its bare name converts into one.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[must_use]
pub struct IncludeDef {
    pub(crate) bundle: Text,
    pub(crate) params: Vec<(Text, FormulaDef)>,
}

impl IncludeDef {
    /// The bundle with this name, with its parameters at their defaults.
    pub fn new(bundle: impl Into<Text>) -> Self {
        Self { bundle: bundle.into(), params: Vec::new() }
    }

    /// Passes it a parameter: a number, or a formula of the including bundle's parameters.
    pub fn param(mut self, name: impl Into<Text>, value: impl Into<FormulaDef>) -> Self {
        self.params.push((name.into(), value.into()));
        self
    }
}

impl<T: Into<Text>> From<T> for IncludeDef {
    fn from(bundle: T) -> Self {
        Self::new(bundle)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct LabelsDef {
    pub(crate) all: Vec<Text>,
    pub(crate) any: Vec<Text>,
    pub(crate) none: Vec<Text>,
}
