//! Why an operation was refused.

use std::fmt;

use attributes_document::{NameKind, Problems, Suggestion};
use attributes_owner_chain::{ChainError, Owner};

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
    #[error(
        "this handle comes from other rules, or is of an attribute that this set lacks, as after a reload"
    )]
    ForeignHandle,
    /// The attribute's base is a formula, so it cannot be written.
    #[error("`{attribute}` is derived: its base is a formula and cannot be set")]
    Derived {
        /// The attribute's name.
        attribute: String,
    },
    /// The captured value of a modifier of this attribute would be infinite or NaN.
    #[error("a modifier of `{0}` cannot be captured: its value is not finite just now")]
    NotCapturable(String),
    /// A base, a parameter or a requirement would be infinite or NaN.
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
    /// Neither the owner nor any of its ancestors has attributes.
    #[error("neither {0} nor any of its ancestors has attributes")]
    NoSource(Owner),
    /// A game's own [`AttributeSource`](crate::AttributeSource) gave no number.
    #[error("the source `{source_key}` gives no value for `{attribute}`")]
    Miss {
        /// The key of its hook.
        source_key: String,
        /// The attribute's name.
        attribute: String,
    },
    /// The operation needs an attribute set, and the owner is served by a game's own source.
    #[error("{0} is served by a source of the game's own, which can only be asked for values")]
    NotASet(Owner),
    /// The hook with this key is not a [`Combiner`](crate::Combiner), or is switched off.
    #[error("the hook `{0}` is not a combiner that is switched on")]
    NotACombiner(String),
    /// A link has an inverse, and its partner has no set with that link, or that leads elsewhere.
    #[error("{partner} has no set whose link `{inverse}` leads back")]
    Unpaired {
        /// The owner that the link leads to.
        partner: Owner,
        /// The name of the inverse.
        inverse: String,
    },
    /// The owner's state is a bare [`AttributeSet`](crate::AttributeSet).
    #[error("{0} has a bare `AttributeSet`: give the host `HostedSet::from(set)`")]
    NotHosted(Owner),
    /// A set that is in no host has no other owner to link to.
    #[error("only a set in a host can be linked")]
    NoHost,
    /// Providers, combiners or sources read through each other too many levels deep.
    #[error(
        "reads made by providers, combiners and sources nest deeper than the limit of {0}; \
             if one reads what depends on it, it must do so with `query.get` or `query.get_on`"
    )]
    TooDeep(usize),
    /// A snapshot does not fit the rules.
    #[error("the snapshot does not fit: {0}")]
    Mismatch(String),
    /// The host or the registry refused.
    #[error("{0}")]
    Chain(#[from] ChainError),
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

/// Things that depend on each other in a ring. Displays as `armor -> evasion -> armor`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cycle(pub(crate) std::sync::Arc<[String]>);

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
