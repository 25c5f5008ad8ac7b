//! What statuses tell of.

use std::sync::Arc;

use attributes_owner_chain::{Owner, Tick};
use serde::{Deserialize, Serialize};

/// Something that has happened to a status. Hear of it with a
/// [handler](attributes_owner_chain::Hook::handler) or an [`Inbox`](attributes_owner_chain::Inbox).
///
/// Events come in time order. Within a tick, all periodic ticks come before any expiry.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct StatusEvent {
    /// The receiver.
    pub owner: Owner,
    /// When it happened.
    pub at: Tick,
    /// The name of the status.
    pub status: Arc<str>,
    /// Who is credited with it. That owner may have been despawned.
    pub source: Option<Owner>,
    /// What happened.
    pub change: StatusChange,
}

/// What has happened to a status.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum StatusChange {
    /// The receiver has it, and did not.
    Applied {
        /// How many stacks it has.
        stacks: u32,
    },
    /// It was applied again, and has no more stacks than before.
    Refreshed,
    /// It was applied again, and has more stacks.
    Stacked {
        /// How many it has now.
        stacks: u32,
    },
    /// It met an immunity.
    Immune,
    /// It would have lasted no time.
    Resisted,
    /// A period has passed. Its effects follow.
    Ticked {
        /// See [`StatusTick::amount`](crate::StatusTick::amount).
        amount: f64,
    },
    /// It lost stacks, a weaker one took over, or its magnitude followed its source.
    Changed {
        /// How many stacks it has now.
        stacks: u32,
        /// Its magnitude now.
        magnitude: f64,
    },
    /// Its time and its effects are paused.
    Suspended,
    /// They go on.
    Resumed,
    /// The receiver no longer has it.
    Ended {
        /// Why not.
        why: Ending,
    },
}

/// Why a status has ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Ending {
    /// Its time ran out.
    Expired,
    /// The game cleansed it, or took its stacks.
    Removed,
    /// The game dispelled it.
    Dispelled,
    /// Another status removed it, or one source too many pushed it out.
    Displaced,
    /// The receiver left its aura, or that ended.
    LeftAura,
    /// The receiver died.
    Death,
}
