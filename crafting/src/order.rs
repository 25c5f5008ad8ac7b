//! What a game asks for, and what it gets back.

use attributes_owner_chain::Owner;
use serde::Serialize;

use crate::{Goods, JobId, Refusal};

/// The most units in one order. Each unit has its own rolls, so a batch costs time by its size.
pub const MAX_BATCH: u64 = 1_000_000;

/// What to craft, how many, and where.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Order<'a> {
    /// The recipe's name.
    pub recipe: &'a str,
    /// How many units.
    pub count: u64,
    /// The owner whose queue it goes to. By default the crafter's own.
    pub station: Option<Owner>,
}

impl<'a> Order<'a> {
    /// One unit of a recipe.
    pub fn of(recipe: &'a str) -> Self {
        Self { recipe, count: 1, station: None }
    }

    /// This order for `count` units.
    #[must_use]
    pub fn times(self, count: u64) -> Self {
        Self { count, ..self }
    }

    /// This order at a station.
    #[must_use]
    pub fn at(self, station: impl Into<Option<Owner>>) -> Self {
        Self { station: station.into(), ..self }
    }
}

/// What would come of an order.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct CraftCheck {
    /// Every reason why it would be refused. With none, it would be accepted.
    pub refusals: Vec<Refusal>,
    /// A count that would be accepted where one more would not, or 0.
    pub most: u64,
    /// What it would cost, and the items that it would take as far as there are any.
    pub takes: Goods,
    /// The ticks of each unit. At 0 it is instant.
    pub time: u64,
}

/// What has come of an order.
#[derive(Clone, Debug, PartialEq)]
pub enum Crafted {
    /// It was instant, and made these. Any that came by chance and did not fit wait to be collected.
    Made(Goods),
    /// It is a job in the queue.
    Queued(JobId),
}

impl Crafted {
    /// Its job, unless it was instant.
    pub fn job(&self) -> Option<JobId> {
        if let Self::Queued(job) = *self { Some(job) } else { None }
    }
}
