//! Amounts of items and of money.

use std::collections::BTreeMap;
use std::ops::Deref;
use std::sync::Arc;

use attributes_document::{Name, Patch};
use attributes_owner_chain::Owner;
use serde::{Deserialize, Serialize};

/// By name, how many. None is 0.
pub(crate) type Amounts = BTreeMap<Arc<str>, u64>;

/// Amounts of items and of money, by name. None is 0.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Goods {
    /// What belongs in an inventory.
    pub items: BTreeMap<Arc<str>, u64>,
    /// What belongs in a wallet.
    pub money: BTreeMap<Arc<str>, u64>,
}

impl Goods {
    /// Whether there is nothing.
    pub fn is_empty(&self) -> bool {
        self.items.is_empty() && self.money.is_empty()
    }

    pub(crate) fn kinds(&self) -> [&Amounts; 2] {
        [&self.items, &self.money]
    }

    pub(crate) fn kinds_mut(&mut self) -> [&mut Amounts; 2] {
        [&mut self.items, &mut self.money]
    }

    pub(crate) fn append(&mut self, other: &Self) {
        for (own, others) in self.kinds_mut().into_iter().zip(other.kinds()) {
            others.iter().for_each(|(name, &count)| add(own, name, count));
        }
    }
}

/// Adds `goods` to those that wait for `crafter`.
pub(crate) fn set_aside(waiting: &mut Vec<(Owner, Goods)>, crafter: Owner, goods: &Goods) {
    match waiting.iter_mut().find(|it| it.0 == crafter) {
        Some((_, earlier)) => earlier.append(goods),
        None => waiting.push((crafter, goods.clone())),
    }
}

pub(crate) fn add(amounts: &mut Amounts, name: &Arc<str>, count: u64) {
    match amounts.get_mut(name) {
        Some(total) => *total = total.saturating_add(count),
        None if count > 0 => _ = amounts.insert(name.clone(), count),
        None => {}
    }
}

/// Shows `patch` each name, and as its `count` the amount. Two that become one are added up.
pub(crate) fn patch_amounts<K: Deref<Target = str> + From<String> + Ord>(
    like: Name<'_>,
    amounts: &mut BTreeMap<K, u64>,
    patch: &mut dyn Patch,
) {
    patch.keys(|_| like, amounts, |sum, more| sum.checked_add(more).map(|it| *sum = it).is_some());
    amounts.retain(|text, count| {
        let before = std::mem::replace(count, patch.count(Name { text, ..like }, "count", *count));
        *count > 0 || before == 0
    });
}
