//! Why an operation was refused.

use std::fmt;

use attributes_document::{Problems, Suggestion};

/// Why an operation was refused. A refused operation has changed nothing.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The rules define no such name.
    #[error("unknown {kind} `{name}`{}", nearest.iter().map(|n| format!("; {n}")).collect::<String>())]
    Unknown {
        /// What the name was to stand for.
        kind: NameKind,
        /// The name as it was given.
        name: String,
        /// The known name that is most like it.
        nearest: Option<Suggestion>,
    },
    /// An [`Attribute`](crate::Attribute) or a [`Bundle`](crate::Bundle) came from other rules.
    #[error("this handle comes from other rules: look its name up again in these")]
    ForeignHandle,
    /// The attribute's base is a formula, so it cannot be written.
    #[error("`{attribute}` is derived: its base is a formula and cannot be set")]
    Derived {
        /// The attribute's name.
        attribute: String,
    },
    /// A base or a parameter would be infinite or NaN.
    #[error("`{name}` cannot be {value}: the number is not finite")]
    NotFinite {
        /// The name of the attribute or parameter.
        name: String,
        /// The number that was refused.
        value: f64,
    },
    /// With the bundle attached, an attribute would depend on itself.
    #[error("attaching this would close a cycle: {0}")]
    Cycle(Cycle),
    /// Nothing is attached under the key.
    #[error("nothing is attached under the key `{key}`")]
    NotAttached {
        /// The key as it was given.
        key: String,
    },
    /// What the [`Attachment`](crate::Attachment) stood for is not on this set.
    #[error("this attachment is stale: it was detached or replaced, or is another set's")]
    Stale,
    /// Definitions did not pass validation.
    #[error(transparent)]
    Invalid(#[from] Problems),
}

impl Error {
    /// `value`, if it can be stored. A stored zero is never negative, so that equal states have
    /// equal bits.
    #[inline]
    pub(crate) fn finite<'a>(value: f64, name: impl FnOnce() -> &'a str) -> Result<f64, Self> {
        if value.is_finite() {
            Ok(value + 0.0)
        } else {
            Err(Self::NotFinite { name: name().into(), value })
        }
    }
}

/// What a name stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum NameKind {
    /// An attribute.
    Attribute,
    /// An archetype.
    Archetype,
    /// A bundle.
    Bundle,
    /// A parameter of a bundle.
    Parameter,
    /// A stacking model.
    Model,
    /// A table.
    Table,
    /// A tag of modifiers.
    Tag,
}

impl NameKind {
    pub(crate) fn as_str(self) -> &'static str {
        match self {
            Self::Attribute => "attribute",
            Self::Archetype => "archetype",
            Self::Bundle => "bundle",
            Self::Parameter => "parameter",
            Self::Model => "stacking model",
            Self::Table => "table",
            Self::Tag => "tag",
        }
    }
}

impl fmt::Display for NameKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

/// Things that depend on each other in a ring. Displays as `armor -> evasion -> armor`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cycle(pub(crate) Vec<String>);

impl Cycle {
    /// The names on the ring. Each reads the next, and the last reads the first.
    pub fn path(&self) -> &[String] {
        &self.0
    }
}

impl fmt::Display for Cycle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const SHOWN: usize = 100;
        self.0.iter().take(SHOWN).try_for_each(|name| write!(f, "{name} -> "))?;
        if self.0.len() > SHOWN {
            write!(f, "({} more) -> ", self.0.len() - SHOWN)?;
        }
        self.0.first().map_or(Ok(()), |first| f.write_str(first))
    }
}
