//! Why an operation of crafting was refused.

use attributes_document::Unknown;
use attributes_owner_chain::{ChainError, Owner};
use serde::Serialize;

use crate::JobId;

/// Why an operation of crafting was refused. It has changed nothing.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum CraftingError {
    /// An order cannot be met, for each of these reasons.
    #[error("{}", Vec::from_iter(.0.iter().map(Refusal::to_string)).join("; "))]
    Refused(Vec<Refusal>),
    /// The owner has no [`Crafting`](crate::Crafting).
    #[error("{0} can neither craft nor be a station: it has no `Crafting`")]
    NoCrafting(Owner),
    /// There is no such recipe, item or station.
    #[error(transparent)]
    Unknown(#[from] Unknown),
    /// The job has finished, was cancelled, or is in another owner's queue.
    #[error("{0} has no such job")]
    NoJob(Owner, JobId),
    /// A snapshot is not one that a queue could have given.
    #[error("the snapshot does not fit: {0}")]
    Mismatch(&'static str),
    /// The host refused.
    #[error("{0}")]
    Chain(#[from] ChainError),
}

/// One reason why an order cannot be met.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, thiserror::Error)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Refusal {
    /// The count is 0, or above the most that one order there can have.
    #[error("a batch is from 1 to {most}")]
    Batch {
        /// That most.
        most: u64,
    },
    /// The recipe needs another station.
    #[error("it needs the station `{needed}`")]
    Station {
        /// The kind of station.
        needed: String,
    },
    /// The queue has all the jobs that it can.
    #[error("the queue is full, with {most}")]
    QueueFull {
        /// How many that is.
        most: u32,
    },
    /// The recipe needs a level, and no source answers for its discipline.
    #[error("it needs a level in {discipline}, and no source gives one")]
    NoLevel {
        /// The discipline.
        discipline: String,
    },
    /// The crafter's level is too low.
    #[error("it needs level {needed} in {discipline}, and the crafter has {has}")]
    Level {
        /// The discipline.
        discipline: String,
        /// The recipe's level.
        needed: u64,
        /// The crafter's.
        has: u64,
    },
    /// Neither the crafter nor an ancestor has an inventory.
    #[error("the crafter has no inventory")]
    NoInventory,
    /// The order costs something, and neither the crafter nor an ancestor has a wallet.
    #[error("it has a cost, and the crafter has no wallet")]
    NoWallet,
    /// There is too little of an input, once the other needs have theirs.
    #[error("it needs {needed} of {input}, and has {has} for that")]
    Input {
        /// The item, or `any` and the label.
        input: String,
        /// How many the order takes.
        needed: u64,
        /// How many are left for it.
        has: u64,
    },
    /// The same for a tool.
    #[error("it needs {needed} of {tool} as a tool, and has {has} for that")]
    Tool {
        /// The item, or `any` and the label.
        tool: String,
        /// How many are needed.
        needed: u64,
        /// How many are left for it.
        has: u64,
    },
    /// There is too little money.
    #[error("it costs {needed} {currency}, and the crafter has {has}")]
    Money {
        /// The currency.
        currency: String,
        /// What the order costs.
        needed: u64,
        /// What the wallet has.
        has: u64,
    },
    /// What an instant craft is sure to make does not fit, even once its inputs are gone.
    #[error("there is no room for {count} of {item}")]
    NoRoom {
        /// The output.
        item: String,
        /// How many of it do not fit.
        count: u64,
    },
    /// The inventory or the wallet has enough, and will not give it up.
    #[error("the {name} cannot be taken")]
    Withheld {
        /// The item or currency.
        name: String,
    },
    /// A game's [`CraftValidator`](crate::CraftValidator) refuses it, or has failed.
    #[error("{reason}")]
    Validator {
        /// The key of its hook.
        key: String,
        /// What it said.
        reason: String,
    },
}
