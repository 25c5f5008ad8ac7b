//! Why an operation on owners, hooks or time was refused.

use crate::{Misplaced, Owner, Phase};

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
    /// A hook would never be called on the owner that it was to be attached to.
    #[error("{0}")]
    Misplaced(Box<Misplaced>),
    /// The host keeps no [`Timeline`](crate::Timeline).
    #[error("this host has no timeline")]
    NoTimeline,
    /// Time was to pass without the system that runs the tasks of this phase.
    #[error("time cannot pass without the system that runs the tasks of phase {}", .0.0)]
    NoSystem(Phase),
    /// Time was to pass, or to be saved, while it was passing.
    #[error("time is passing: until `advance` returns, it can be neither advanced nor saved")]
    Advancing,
    /// A stored number changes each time that it is polled.
    #[error(
        "the numbers of {0} never settle: one feeds on itself, as a maximum that follows its own ratio \
         does, or a status that follows the power that it gives"
    )]
    Unsettled(Owner),
    /// Tasks keep scheduling each other with no time passing.
    #[error("tasks keep scheduling each other within one tick")]
    Runaway,
    /// The tick would not fit in 64 bits.
    #[error("that is past the last tick")]
    EndOfTime,
}

impl ChainError {
    /// Passes on a hook's failure if it [is hidden](Self::is_hidden), or was caused by one that is.
    ///
    /// # Errors
    ///
    /// That error.
    #[cold]
    pub fn pass_if_hidden(failure: &(dyn std::error::Error + 'static)) -> Result<(), Self> {
        let mut causes = std::iter::successors(Some(failure), |failure| failure.source());
        let hidden = causes.find_map(|it| it.downcast_ref().filter(|it: &&Self| it.is_hidden()));
        hidden.map_or(Ok(()), |hidden| Err(hidden.clone()))
    }

    /// Whether the host could not see something, so that no answer can be trusted.
    pub fn is_hidden(&self) -> bool {
        matches!(self, Self::Hidden(_) | Self::HiddenOwner(_))
    }
}
