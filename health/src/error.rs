//! Why an operation on health was refused.

use attributes_document::Unknown;
use attributes_owner_chain::{ChainError, Owner};

use crate::Stat;

/// Why an operation on health was refused. It has changed nothing.
///
/// A hit or a heal that has no effect is not refused: its receipt says why.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum HealthError {
    /// The owner has no [`Health`](crate::Health).
    #[error("{0} has no health")]
    NoHealth(Owner),
    /// There is no such profile, damage type, shield or pool.
    #[error(transparent)]
    Unknown(#[from] Unknown),
    /// A number is not finite, or is negative where it cannot be.
    #[error("{what} cannot be {value}: it {}", if value.is_finite() { "is out of range" } else { "is not finite" })]
    BadNumber {
        /// What the number was.
        what: &'static str,
        /// The number.
        value: f64,
    },
    /// A pool has less than a cost takes. Health must have more, since a cost never kills.
    #[error("not enough {pool}: that needs {needed}, and there is {has}")]
    NotEnough {
        /// The pool's name.
        pool: String,
        /// The least that would do.
        needed: u64,
        /// What it has.
        has: u64,
    },
    /// Only the living can do that, or have it done to them.
    #[error("{0} is dead")]
    Dead(Owner),
    /// Only the dead can be revived.
    #[error("{0} is alive")]
    Alive(Owner),
    /// Health was to be changed as a plain pool is.
    #[error("health cannot be adjusted: hit it or heal it")]
    HealthIsNoPlainPool,
    /// A stat was named where it means nothing.
    #[error("`{stat}` is not a stat of {of}")]
    NoSuchStat {
        /// The stat.
        stat: Stat,
        /// What it was asked of.
        of: String,
    },
    /// A snapshot is not one that a health could have given.
    #[error("the snapshot does not fit: {0}")]
    Mismatch(&'static str),
    /// The host refused.
    #[error("{0}")]
    Chain(#[from] ChainError),
}

impl HealthError {
    /// `value`, if it is finite and not negative.
    #[inline]
    pub(crate) fn amount(what: &'static str, value: f64) -> Result<f64, Self> {
        let is_valid = (0.0..f64::INFINITY).contains(&value);
        if is_valid { Ok(value + 0.0) } else { Err(Self::BadNumber { what, value }) }
    }

    /// `value`, if rounding could have left it over.
    #[inline]
    pub(crate) fn carry(value: f64) -> Result<f64, Self> {
        if value.abs() <= 1.0 { Ok(value) } else { Err(Self::BadNumber { what: "a carry", value }) }
    }
}
