//! Shares a stock of items out among needs that overlap, as "any metal" and "iron" do.
//!
//! It is a maximum flow. A need that finds its items taken has another need move on to other items,
//! so an order is met whenever any way of sharing would meet it.

use std::collections::VecDeque;

use smallvec::SmallVec;

/// One for each of some items.
pub(crate) type Counts = SmallVec<u64, 8>;

/// How many are wanted, and the places in the stock of the items that will do, the preferred first.
pub(crate) type Need<'a> = (u64, &'a [usize]);

/// For each need, how many it gets of each of its items. No later need costs an earlier one any.
pub(crate) fn share_out(stock: &[u64], needs: &[Need<'_>]) -> SmallVec<Counts, 4> {
    let given = needs.iter().map(|(_, items)| Counts::from_elem(0, items.len())).collect();
    let mut flow = Flow { needs, users: Vec::new(), left: Counts::from(stock), given };
    for (need, &(mut lacking, items)) in needs.iter().enumerate() {
        for (choice, &item) in items.iter().enumerate() {
            let taken = lacking.min(flow.left[item]);
            (flow.given[need][choice], flow.left[item], lacking) =
                (taken, flow.left[item] - taken, lacking - taken);
        }
        while lacking > 0
            && let Some(gained) = flow.reshuffle(need, lacking)
        {
            lacking -= gained;
        }
    }
    flow.given
}

struct Flow<'a> {
    needs: &'a [Need<'a>],
    /// For each item, the needs that it will do for, and its place among their items. Few orders need it.
    users: Vec<Vec<(usize, usize)>>,
    left: Counts,
    given: SmallVec<Counts, 4>,
}

/// The need `asker` takes more of its item `wanted`, of which another gives up its own item `yielded`.
#[derive(Clone, Copy)]
struct Swap {
    asker: usize,
    wanted: usize,
    yielded: usize,
}

impl Flow<'_> {
    /// Gets `start` up to `most` more by the shortest chain of swaps, and says how many.
    fn reshuffle(&mut self, start: usize, most: u64) -> Option<u64> {
        if self.users.is_empty() {
            self.users = vec![Vec::new(); self.left.len()];
            for (need, (_, items)) in self.needs.iter().enumerate() {
                items
                    .iter()
                    .enumerate()
                    .for_each(|(choice, &item)| self.users[item].push((need, choice)));
            }
        }
        let (mut reached_by, mut pending) =
            (vec![None::<Swap>; self.needs.len()], VecDeque::from([start]));
        let (last, choice) = 'search: loop {
            let asker = pending.pop_front()?;
            for (wanted, &item) in self.needs[asker].1.iter().enumerate() {
                if self.left[item] > 0 {
                    break 'search (asker, wanted);
                }
                for &(other, yielded) in &self.users[item] {
                    if other != start
                        && reached_by[other].is_none()
                        && self.given[other][yielded] > 0
                    {
                        reached_by[other] = Some(Swap { asker, wanted, yielded });
                        pending.push_back(other);
                    }
                }
            }
        };
        let link = |need: usize| reached_by[need].map(|swap| (need, swap));
        let chain = || std::iter::successors(link(last), |(_, swap)| link(swap.asker));
        let item = self.needs[last].1[choice];
        let count = chain().fold(most.min(self.left[item]), |count, (need, it)| {
            count.min(self.given[need][it.yielded])
        });
        self.left[item] -= count;
        self.given[last][choice] += count;
        for (need, Swap { asker, wanted, yielded }) in chain() {
            self.given[need][yielded] -= count;
            self.given[asker][wanted] += count;
        }
        Some(count)
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::{btree_set, vec};
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(7), failure_persistence: None, ..Default::default() })]

        /// By Hall's theorem, the needs can be met unless some of them want more than all their items have.
        #[test]
        fn needs_are_met_whenever_they_can_be(stock in vec(0..6u64, 5), needs in vec((1..5u64, btree_set(0..5usize, 1..4)), 1..6)) {
            let lists = Vec::from_iter(needs.iter().map(|it| Vec::from_iter(it.1.iter().copied())));
            let needs = Vec::from_iter(needs.iter().zip(&lists).map(|(it, items)| (it.0, &items[..])));
            let can_be_met = (0..1 << needs.len()).all(|bits| {
                let some = || needs.iter().enumerate().filter(|it| bits >> it.0 & 1 == 1).map(|it| it.1);
                let theirs = (0..5).filter(|item| some().any(|it| it.1.contains(item)));
                some().map(|it| it.0).sum::<u64>() <= theirs.map(|item| stock[item]).sum()
            });
            let (given, mut left) = (super::share_out(&stock, &needs), stock.clone());
            prop_assert_eq!(given.iter().zip(&needs).all(|(got, need)| got.iter().sum::<u64>() == need.0), can_be_met);
            for (count, &item) in given.iter().flatten().zip(lists.iter().flatten()) {
                left[item] = left[item].checked_sub(*count).unwrap();
            }
        }
    }
}
