//! What crafting tells of.

use std::sync::Arc;

use attributes_owner_chain::{Owner, Tick};
use serde::{Deserialize, Serialize};

use crate::{Goods, JobId};

/// Something that has happened in crafting. Hear of it with a
/// [handler](attributes_owner_chain::Hook::handler) or an [`Inbox`](attributes_owner_chain::Inbox).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CraftingEvent {
    /// The crafter, who may have been despawned.
    pub owner: Owner,
    /// When it happened.
    pub at: Tick,
    /// The owner of the queue: a station, or the crafter.
    pub place: Owner,
    /// The job, unless it is an instant craft or a collection.
    pub job: Option<JobId>,
    /// What happened.
    pub change: CraftingChange,
}

/// What has happened in crafting.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum CraftingChange {
    /// A job has joined the queue, and holds its inputs and its cost.
    Queued {
        /// The recipe's name.
        recipe: Arc<str>,
        /// How many it is to make.
        count: u64,
    },
    /// One unit of a job was made, or all of an instant craft. This is the moment for XP.
    Made {
        /// The recipe's name.
        recipe: Arc<str>,
        /// How many units.
        count: u64,
        /// The recipe's discipline.
        discipline: Option<Arc<str>>,
        /// The level that the recipe needs.
        level: u64,
        /// The recipe's `xp`, times the count.
        xp: f64,
        /// What was used up.
        used: Goods,
        /// What came out, whether or not it fitted.
        made: Goods,
    },
    /// A job has made its last unit.
    Finished,
    /// A job was paused.
    JobPaused,
    /// It may go on.
    JobResumed,
    /// A job was cancelled.
    Cancelled {
        /// What it still held, whether or not that fitted.
        refund: Goods,
    },
    /// Outputs or a refund did not fit, and wait at the place.
    Stored {
        /// What was added to that which waits.
        goods: Goods,
    },
    /// Goods that had waited were collected.
    Collected {
        /// Those that fitted.
        goods: Goods,
    },
}
