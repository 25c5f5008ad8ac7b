//! What an inventory has of the items that a recipe could use, and which of them a batch takes.

use std::sync::Arc;

use smallvec::SmallVec;

use crate::Refusal;
use crate::matching::{Counts, share_out};
use crate::rules::{ItemId, Need};
use crate::state::Held;
use crate::survey::Survey;

/// It holds for a batch of any size, so that trying several counts no item twice.
pub(crate) struct Supply<'a> {
    needs: &'a [Need],
    /// The items that there are any of, in the order of their ids.
    names: SmallVec<&'a Arc<str>, 8>,
    stock: Counts,
    /// For each need, the places in `stock` of the items that will do.
    choices: SmallVec<SmallVec<usize, 8>, 4>,
}

impl<'a> Supply<'a> {
    pub(crate) fn new(survey: &'a Survey<'_>, needs: &'a [Need]) -> Self {
        let rules = &survey.crafting.rules;
        let all = needs.iter().flat_map(|need| rules.pool(need.pool)).copied();
        let mut items = SmallVec::<ItemId, 16>::from_iter(all);
        items.sort_unstable();
        items.dedup();
        let (mut names, mut stock) = (SmallVec::new(), Counts::new());
        items.retain(|&item| {
            let (name, count) = (rules.item_name(item), survey.count(rules.item_name(item)));
            (count > 0).then(|| (names.push(name), stock.push(count))).is_some()
        });
        let places = |need: &Need| {
            rules.pool(need.pool).iter().filter_map(|item| items.binary_search(item).ok()).collect()
        };
        Self { needs, names, stock, choices: needs.iter().map(places).collect() }
    }

    /// What a batch of `count` has for each input, and what it has too little of.
    pub(crate) fn gather(&self, count: u64) -> (Vec<Held>, Vec<Refusal>) {
        let (mut held, mut lacking) = (Vec::new(), Vec::new());
        for (index, (need, given)) in self.needs.iter().zip(self.share(count)).enumerate() {
            let (needed, has) = (need.of_a_batch(count), given.iter().sum());
            lacking.extend((has < needed).then(|| match need.is_tool {
                true => Refusal::Tool { tool: need.of.to_string(), needed, has },
                false => Refusal::Input { input: need.of.to_string(), needed, has },
            }));
            if !need.is_tool {
                let items = self.named(index, &given).map(|(name, count)| (name.clone(), count));
                held.push(Held { per_unit: need.count, items: items.collect() });
            }
        }
        (held, lacking)
    }

    /// The items that a batch of `count` uses up.
    pub(crate) fn takes(&self, count: u64) -> SmallVec<(&'a str, u64), 8> {
        let mut takes = SmallVec::new();
        for (index, given) in self.share(count).iter().enumerate() {
            if !self.needs[index].is_tool {
                self.named(index, given).for_each(|(name, count)| takes.push((&**name, count)));
            }
        }
        takes
    }

    #[inline]
    fn share(&self, count: u64) -> SmallVec<Counts, 4> {
        let wanted = self.needs.iter().zip(&self.choices);
        let wanted = wanted.map(|(need, items)| (need.of_a_batch(count), &items[..]));
        share_out(&self.stock, &SmallVec::<_, 4>::from_iter(wanted))
    }

    /// What the need with this index was given, by name.
    #[inline]
    fn named(&self, index: usize, given: &[u64]) -> impl Iterator<Item = (&'a Arc<str>, u64)> {
        let all = self.choices[index].iter().zip(given).filter(|(_, count)| **count > 0);
        all.map(|(&item, &count)| (self.names[item], count))
    }
}
