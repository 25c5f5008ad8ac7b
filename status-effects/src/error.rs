//! Why an operation on statuses was refused.

use attributes_document::Unknown;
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
    #[error(transparent)]
    Unknown(#[from] Unknown),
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
