//! A recipe, compiled so that how many can be made is a few divisions.
//!
//! By Hall's theorem, needs can be met unless some of them together want more than all their items
//! have. Only sets of items that overlapping needs cover can be short in that way. Each such set is a
//! *pool*, and gives one [`Bound`].

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::{Ingredient, RecipeDef};

/// Each overlap can double the bounds, though only nine labels that all cross make this many.
const MAX_BOUNDS: usize = 500;

/// An item's place in the order of definition.
pub(crate) type ItemId = usize;

pub(crate) struct Recipe {
    pub(crate) name: Arc<str>,
    pub(crate) def: RecipeDef,
    /// The place of its discipline among all.
    pub(crate) discipline: Option<usize>,
    /// Those of one item first, so that where not all can be met the looser is told to be short.
    pub(crate) needs: Vec<Need>,
    pub(crate) bounds: Vec<Bound>,
}

pub(crate) struct Need {
    pub(crate) of: Ingredient,
    pub(crate) count: u64,
    pub(crate) is_tool: bool,
    pub(crate) pool: usize,
}

impl Need {
    /// How many a batch of `units` takes. One tool serves them all.
    #[inline]
    pub(crate) fn of_a_batch(&self, units: u64) -> u64 {
        if self.is_tool { self.count } else { self.count * units }
    }
}

/// A pool must have `fixed + per_unit * count`.
pub(crate) struct Bound {
    pub(crate) pool: usize,
    pub(crate) fixed: u64,
    pub(crate) per_unit: u64,
}

/// The sets of items that bounds are about, each once and in order.
#[derive(Default)]
pub(crate) struct Pools {
    pub(crate) items: Vec<Arc<[ItemId]>>,
    places: BTreeMap<Arc<[ItemId]>, usize>,
}

impl Pools {
    pub(super) fn intern(&mut self, items: &[ItemId]) -> usize {
        self.places.get(items).copied().unwrap_or_else(|| {
            let items = Arc::<[_]>::from(items);
            self.places.insert(items.clone(), self.items.len());
            self.items.push(items);
            self.items.len() - 1
        })
    }

    /// The bounds of some needs, unless they are too many.
    pub(super) fn bounds(&mut self, needs: &[Need]) -> Option<Vec<Bound>> {
        let mut pools = Vec::from_iter(BTreeSet::from_iter(needs.iter().map(|need| need.pool)));
        let mut bounds = Vec::new();
        while let Some(&pool) = pools.get(bounds.len()) {
            let (items, mut bound) =
                (self.items[pool].clone(), Bound { pool, fixed: 0, per_unit: 0 });
            for need in needs {
                let own = self.items[need.pool].clone();
                let shared = if need.pool == pool { own.len() } else { shared(&own, &items) };
                if shared == own.len() {
                    *(if need.is_tool { &mut bound.fixed } else { &mut bound.per_unit }) +=
                        need.count;
                } else if shared > 0 && shared < items.len() {
                    let union = BTreeSet::from_iter(own.iter().chain(&*items).copied());
                    let union = self.intern(&Vec::from_iter(union));
                    pools.extend((!pools.contains(&union)).then_some(union));
                }
            }
            bounds.push(bound);
            (pools.len() <= MAX_BOUNDS).then_some(())?;
        }
        Some(bounds)
    }
}

fn shared(a: &[ItemId], b: &[ItemId]) -> usize {
    let (few, many) = if a.len() < b.len() { (a, b) } else { (b, a) };
    few.iter().filter(|item| many.binary_search(item).is_ok()).count()
}
