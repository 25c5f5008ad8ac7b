//! The ids that a plain host gives, and making a host that gives the same.

use super::{Entry, PlainHost, Slot};
use crate::Owner;

/// An id is the index of a slot, and in the high half how often that has been reused.
const REUSE: u64 = 1 << 32;

impl Owner {
    /// Its slot in a plain host.
    #[inline]
    pub(crate) fn slot(self) -> usize {
        (self.to_bits() % REUSE) as usize
    }

    /// The next to have its slot. A slot that has run out of ids is retired.
    pub(super) fn successor(self) -> Option<Self> {
        self.to_bits().checked_add(REUSE).map(Self::from_bits)
    }
}

impl PlainHost {
    /// The ids that the next owners will get, in order.
    #[doc(hidden)]
    pub fn upcoming_ids(&self) -> impl Iterator<Item = Owner> {
        let reused = self.vacant.iter().rev().map(|&slot| self.slots[slot as usize].owner);
        let new = (self.slots.len() as u64..).map(Owner::from_bits);
        reused.filter_map(Owner::successor).chain(new)
    }

    /// What [`with_ids`](Self::with_ids) needs to know of the owners that have been despawned.
    #[doc(hidden)]
    pub fn spent_ids(&self) -> Vec<Owner> {
        let retired = self.slots.iter().filter(|it| it.entry.is_none());
        let retired = retired.filter(|it| it.owner.successor().is_none());
        let vacant = self.vacant.iter().map(|&slot| &self.slots[slot as usize]);
        retired.chain(vacant).map(|slot| slot.owner).collect()
    }

    /// A host whose owners have these ids and nothing else, and that goes on to give the ids that the
    /// first would have. None, unless `owners` and `spent` are all those of a plain host.
    #[doc(hidden)]
    pub fn with_ids(owners: &[Owner], spent: &[Owner]) -> Option<Self> {
        let unset = || Slot { owner: Owner::NOBODY, entry: None };
        let mut slots = Vec::from_iter(owners.iter().chain(spent).map(|_| unset()));
        for (index, &owner) in owners.iter().chain(spent).enumerate() {
            let slot = slots.get_mut(owner.slot()).filter(|it| it.owner == Owner::NOBODY)?;
            *slot = Slot { owner, entry: (index < owners.len()).then(Entry::default) };
        }
        let vacant = spent.iter().filter(|it| it.successor().is_some()).map(|it| it.slot() as u32);
        Some(Self { slots, vacant: vacant.collect(), ..Self::default() })
    }
}
