//! An inventory and a wallet, for a game that has none of its own.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{CraftingRules, Inventory, Wallet};

/// An inventory of so many slots, each of which holds up to the `stack` of one item.
#[derive(Clone, Debug)]
pub struct SlottedInventory {
    rules: CraftingRules,
    slots: usize,
    /// None is empty.
    stacks: Vec<(Arc<str>, u64)>,
}

impl SlottedInventory {
    /// An empty one. An item that `rules` lack stacks as one does by default.
    pub fn new(rules: &CraftingRules, slots: usize) -> Self {
        Self { rules: rules.clone(), slots, stacks: Vec::new() }
    }

    /// How many slots it has, empty or not.
    pub fn slots(&self) -> usize {
        self.slots
    }

    /// The item and the count in each slot that is not empty, in the order filled. To save it, keep
    /// these, and insert them again.
    pub fn stacks(&self) -> impl ExactSizeIterator<Item = (&str, u64)> {
        self.stacks.iter().map(|(item, count)| (&**item, *count))
    }
}

impl Inventory for SlottedInventory {
    fn count(&self, item: &str) -> u64 {
        self.stacks().filter(|it| it.0 == item).fold(0, |all, it| all.saturating_add(it.1))
    }

    fn insert(&mut self, item: &str, count: u64) -> u64 {
        let (most, mut left) = (self.rules.stack_of(item), count);
        if let Some((_, last)) = self.stacks.iter_mut().rfind(|it| *it.0 == *item) {
            let added = left.min(most.saturating_sub(*last));
            (*last, left) = (*last + added, left - added);
        }
        while left > 0 && self.stacks.len() < self.slots {
            self.stacks.push((item.into(), left.min(most)));
            left -= left.min(most);
        }
        count - left
    }

    /// It takes from the last stack, so that only that one is ever not full.
    fn remove(&mut self, item: &str, count: u64) -> bool {
        if self.count(item) < count {
            return false;
        }
        let mut left = count;
        for (_, stack) in self.stacks.iter_mut().rev().filter(|it| *it.0 == *item) {
            let taken = left.min(*stack);
            (*stack, left) = (*stack - taken, left - taken);
        }
        self.stacks.retain(|it| it.1 > 0);
        true
    }
}

/// A wallet with any currencies.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Purse(pub BTreeMap<String, u64>);

impl Wallet for Purse {
    fn balance(&self, currency: &str) -> u64 {
        self.0.get(currency).copied().unwrap_or(0)
    }

    fn deposit(&mut self, currency: &str, amount: u64) -> u64 {
        let balance = self.0.entry(currency.into()).or_default();
        let added = amount.min(u64::MAX - *balance);
        *balance += added;
        added
    }

    fn withdraw(&mut self, currency: &str, amount: u64) -> bool {
        let left = self.balance(currency).checked_sub(amount);
        left.map(|left| self.0.insert(currency.into(), left)).is_some()
    }
}
