//! The traits through which a game's own code takes part in a check.
//!
//! Each is looked for on the crafter and on its ancestors, and asked when an order is checked or
//! accepted. A job keeps the answers.

use attributes_owner_chain::{Answer, Failure, Hook, Owner, Seam, Site};

use crate::{Order, RecipeDef};

/// An order that is being checked.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Request<'a> {
    /// Who would craft.
    pub crafter: Owner,
    /// What, how many, and where.
    pub order: Order<'a>,
    /// The definition of its recipe.
    pub recipe: &'a RecipeDef,
}

/// Gives a crafter's level in a discipline.
///
/// It is found on **the crafter or any ancestor**, and **the nearest that answers** counts. The answer
/// is rounded down, floored at 0, and saturates. With no answer, a recipe that needs a level is refused.
pub trait CraftingLevelSource: Send + Sync + 'static {
    /// The level of `crafter`. The site's owner is the one that this is on.
    ///
    /// # Errors
    ///
    /// Any. It is then skipped.
    fn level(&self, site: Site<'_>, crafter: Owner, discipline: &str) -> Answer;

    /// This source under `key`, to attach to a crafter or an ancestor.
    fn into_hook(self, key: impl Into<String>) -> Hook
    where
        Self: Sized,
    {
        Hook::new::<dyn CraftingLevelSource>(key, Box::new(self))
    }
}

/// What [`CraftingStats`] can scale.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CraftingStat {
    /// The ticks of each unit, rounded up. At 0 the craft is instant.
    Time,
    /// The money of each unit, rounded up.
    Cost,
    /// The count of each output. A fraction is the chance of one more.
    Yield,
}

/// Scales the time, the cost or the yield of an order.
///
/// It is found on **the crafter or any ancestor**. Each answer is **floored at 0**, and then they all
/// multiply.
pub trait CraftingStats: Send + Sync + 'static {
    /// What to multiply a stat by, whatever the order's count. The site's owner is the one that this is on.
    ///
    /// # Errors
    ///
    /// Any. It is then skipped.
    fn factor(&self, site: Site<'_>, stat: CraftingStat, request: &Request<'_>) -> Answer;

    /// These stats under `key`, to attach to a crafter or an ancestor.
    fn into_hook(self, key: impl Into<String>) -> Hook
    where
        Self: Sized,
    {
        Hook::new::<dyn CraftingStats>(key, Box::new(self))
    }
}

/// A game's own condition of crafting, such as a recipe that must be learnt.
///
/// It is found on the crafter or any ancestor, on the station, and among the registry's subscribers.
/// Unlike other hooks, one that fails refuses the order.
pub trait CraftValidator: Send + Sync + 'static {
    /// Why the order cannot be met, if it cannot. It may be asked about other counts too.
    ///
    /// # Errors
    ///
    /// Any.
    fn objection(&self, site: Site<'_>, request: &Request<'_>) -> Result<Option<String>, Failure>;

    /// This validator under `key`.
    fn into_hook(self, key: impl Into<String>) -> Hook
    where
        Self: Sized,
    {
        Hook::new::<dyn CraftValidator>(key, Box::new(self))
    }
}

impl Seam for dyn CraftingLevelSource {}
impl Seam for dyn CraftingStats {}
impl Seam for dyn CraftValidator {}
