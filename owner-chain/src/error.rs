//! Why an operation on owners, hooks or time was refused.

use crate::Owner;

/// Why an operation on owners, hooks or time was refused. It has changed nothing.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ChainError {
    /// The owner was despawned, or never was.
    #[error("there is no owner {0}")]
    NoOwner(Owner),
    /// An owner would be its own ancestor.
    #[error("{parent} cannot be the parent of {child}: that would make a loop")]
    Loop {
        /// The owner that was to move.
        child: Owner,
        /// Itself, or one of its descendants.
        parent: Owner,
    },
    /// The host cannot see state of this type, so it cannot say whether an owner has any.
    #[error("this host cannot see `{0}`: declare that type to it")]
    Hidden(&'static str),
    /// The host cannot see an owner that the operation reaches.
    #[error("this host cannot see {0}, though it exists")]
    HiddenOwner(Owner),
    /// An owner has no hook with this key.
    #[error("there is no hook with the key `{0}`")]
    NoHook(String),
    /// A registry has no code with this key.
    #[error("the registry has no code with the key `{0}`: add it before loading")]
    NotRegistered(String),
    /// The code that makes a hook refused its configuration.
    #[error("the hook `{key}` cannot be made from its configuration: {cause}")]
    BadConfig {
        /// The hook's key.
        key: String,
        /// What that code said.
        cause: String,
    },
    /// Tasks keep scheduling each other with no time passing.
    #[error("tasks keep scheduling each other within one tick")]
    Runaway,
    /// The tick would not fit in 64 bits.
    #[error("that is past the last tick")]
    EndOfTime,
}

impl ChainError {
    /// Whether the host could not see something, so that no answer can be trusted.
    pub fn is_hidden(&self) -> bool {
        matches!(self, Self::Hidden(_) | Self::HiddenOwner(_))
    }
}
