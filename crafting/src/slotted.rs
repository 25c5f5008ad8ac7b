//! An inventory and a wallet, for a game that has none of its own.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use attributes_document::{NameKind, Patch};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::goods::{Amounts, patch_amounts};
use crate::{CraftingRules, Inventory, Wallet};

/// An inventory of so many slots, each of which holds up to the `stack` of one item.
#[derive(Clone)]
pub struct SlottedInventory {
    rules: CraftingRules,
    slots: u32,
    used: u64,
    /// By item, how many there are, which is not 0, and how many fit in a slot.
    items: foldhash::HashMap<Arc<str>, (u64, u64)>,
}

impl SlottedInventory {
    /// An empty one. An item that `rules` lack stacks as one does by default.
    pub fn new(rules: &CraftingRules, slots: u32) -> Self {
        Self { rules: rules.clone(), slots, used: 0, items: Default::default() }
    }

    /// This with more `items`, whether or not they fit, as from a save. A patch that makes stacks
    /// smaller then loses nothing.
    #[must_use]
    pub fn holding<'a>(mut self, items: impl IntoIterator<Item = (&'a str, u64)>) -> Self {
        for (item, count) in items {
            self.set(item, self.count(item).saturating_add(count));
        }
        self
    }

    /// How many slots it has.
    pub fn slots(&self) -> u32 {
        self.slots
    }

    /// Its slots and items, for serde.
    pub fn snapshot(&self) -> InventorySnapshot {
        let items = self.items.iter().map(|(item, &(count, _))| (item.clone(), count));
        let (items, unlisted) = items.partition(|(item, _)| self.rules.lists(item));
        InventorySnapshot { slots: self.slots, items, unlisted }
    }

    /// The inventory that a snapshot was taken of, [holding](Self::holding) all its items.
    pub fn restore(rules: &CraftingRules, saved: &InventorySnapshot) -> Self {
        let items = saved.items.iter().chain(&saved.unlisted);
        Self::new(rules, saved.slots).holding(items.map(|(item, &count)| (&**item, count)))
    }

    /// How many it has of each item.
    pub fn items(&self) -> BTreeMap<&str, u64> {
        self.items.iter().map(|(item, &(count, _))| (&**item, count)).collect()
    }

    #[inline]
    fn entry(&self, item: &str) -> (u64, u64) {
        self.items.get(item).copied().unwrap_or_else(|| (0, self.rules.stack_of(item)))
    }

    fn set(&mut self, item: &str, count: u64) {
        let (before, stack) = self.entry(item);
        self.used = used_after(self.used, stack, [before, count]);
        match self.items.get_mut(item) {
            _ if count == 0 => _ = self.items.remove(item),
            Some((stored, _)) => *stored = count,
            None => _ = self.items.insert(item.into(), (count, stack)),
        }
    }

    /// How many more of an item fit, where `used` slots are taken.
    #[inline]
    fn room(&self, (count, stack): (u64, u64), used: u64) -> u64 {
        let slots =
            count.div_ceil(stack).saturating_add(u64::from(self.slots).saturating_sub(used));
        slots.saturating_mul(stack) - count
    }
}

/// How many slots are in use once the count of one item has changed.
#[inline]
fn used_after(used: u64, stack: u64, [before, after]: [u64; 2]) -> u64 {
    used.saturating_sub(before.div_ceil(stack)).saturating_add(after.div_ceil(stack))
}

impl Inventory for SlottedInventory {
    fn count(&self, item: &str) -> u64 {
        self.items.get(item).map_or(0, |it| it.0)
    }

    fn insert(&mut self, item: &str, count: u64) -> u64 {
        let entry = self.entry(item);
        let added = count.min(self.room(entry, self.used));
        self.set(item, entry.0 + added);
        added
    }

    fn remove(&mut self, item: &str, count: u64) -> bool {
        self.count(item).checked_sub(count).map(|left| self.set(item, left)).is_some()
    }

    fn misfit(&self, takes: &[(&str, u64)], puts: &[(&str, u64)]) -> Option<(usize, u64)> {
        // The items that have changed so far, the latest last.
        let (mut changed, mut used) = (SmallVec::<(&str, (u64, u64)), 8>::new(), self.used);
        for (index, &(item, count)) in takes.iter().chain(puts).enumerate() {
            let (before, stack) =
                changed.iter().rfind(|it| it.0 == item).map_or_else(|| self.entry(item), |it| it.1);
            let after = match index.checked_sub(takes.len()) {
                None => before.saturating_sub(count),
                Some(index) => match count.checked_sub(self.room((before, stack), used)) {
                    Some(left @ 1..) => return Some((index, left)),
                    _ => before + count,
                },
            };
            used = used_after(used, stack, [before, after]);
            changed.push((item, (after, stack)));
        }
        None
    }
}

impl fmt::Debug for SlottedInventory {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SlottedInventory")
            .field("slots", &self.slots)
            .field("items", &self.items())
            .finish()
    }
}

/// A [`SlottedInventory`], by name.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct InventorySnapshot {
    slots: u32,
    items: Amounts,
    /// Those that the rules did not have, and so cannot have lost.
    unlisted: Amounts,
}

impl InventorySnapshot {
    /// How many it has of an item.
    pub fn count(&self, item: &str) -> u64 {
        let counts = [&self.items, &self.unlisted].map(|all| all.get(item).copied().unwrap_or(0));
        counts[0].saturating_add(counts[1])
    }

    /// Makes that another number, for a migration.
    pub fn set_count(&mut self, item: &str, count: u64) {
        let was_unlisted = self.unlisted.remove(item).is_some();
        self.items.remove(item);
        let all = if was_unlisted { &mut self.unlisted } else { &mut self.items };
        all.extend((count > 0).then(|| (item.into(), count)));
    }

    /// Shows `patch` each item, and as its `count` the amount, and does what that says.
    pub fn patch(&mut self, patch: &mut dyn Patch) {
        patch_amounts(NameKind::Item.named(""), &mut self.items, patch);
        patch_amounts(NameKind::Item.named("").loose(true), &mut self.unlisted, patch);
    }

    /// Follows a patch that has a new inventory start as `new` where it started as `old`. Slots that
    /// this has gained or lost since stay gained or lost.
    #[doc(hidden)]
    pub fn rebase(&mut self, old: &Self, new: &Self) {
        self.slots = self.slots.saturating_add(new.slots).saturating_sub(old.slots);
    }
}

/// A wallet with any currencies.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Purse(pub BTreeMap<String, u64>);

impl Purse {
    /// Shows `patch` each currency, and as its `count` the amount, and does what that says.
    pub fn patch(&mut self, patch: &mut dyn Patch) {
        patch_amounts(NameKind::Currency.named("").loose(true), &mut self.0, patch);
    }
}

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
