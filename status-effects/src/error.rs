//! Why an operation on statuses was refused.

use attributes_document::Suggestion;
use attributes_owner_chain::{ChainError, Owner};

/// Why an operation on statuses was refused. It has changed nothing.
///
/// An application that is resisted, or meets an immunity, is not refused: its outcome says so.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum StatusError {
    /// The owner has no [`Statuses`](crate::Statuses).
    #[error("{0} cannot have statuses: it has no `Statuses`")]
    NoStatuses(Owner),
    /// There is no such status, label or type of dispel.
    #[error("unknown {kind} `{name}`{}", nearest.iter().map(|it| format!("; {it}")).collect::<String>())]
    Unknown {
        /// What the name was to stand for.
        kind: &'static str,
        /// The name as it was given.
        name: String,
        /// The known name that is most like it.
        nearest: Option<Suggestion>,
    },
    /// A magnitude is infinite or NaN.
    #[error("a magnitude cannot be {0}: it is not finite")]
    NotFinite(f64),
    /// A duration or a number of stacks is 0.
    #[error("an application cannot have {0} of 0")]
    Zero(&'static str),
    /// A snapshot is not one that a list of statuses could have given.
    #[error("the snapshot does not fit: {0}")]
    Mismatch(&'static str),
    /// The host refused.
    #[error("{0}")]
    Chain(#[from] ChainError),
}

impl StatusError {
    #[cold]
    pub(crate) fn unknown<'a>(
        kind: &'static str,
        name: &str,
        known: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        Self::Unknown { kind, name: name.into(), nearest: Suggestion::nearest(name, known) }
    }
}
