//! Who is who after a load.

use std::collections::BTreeMap;

use attributes_owner_chain::{Owner, Timer};

use super::SaveError;
use super::record::Record;

/// The ids that the owners of a save have now.
#[derive(Clone, Debug, Default)]
pub struct Loaded {
    /// Each id in the save and in the host, in the order of the first.
    pub(super) owners: Vec<(Owner, Owner)>,
    /// The same for owners that are not in the save.
    pub(super) outside: BTreeMap<Owner, Owner>,
    pub(super) roots: Vec<Owner>,
    pub(super) emptied: Vec<Owner>,
    /// Each timer of the game's own, as it was saved and as it is now.
    pub(super) timers: Vec<(Timer, Timer)>,
}

impl Loaded {
    /// The owner that had this id when it was saved, if it is in the save or was
    /// [named](super::Saver::load_among).
    pub fn owner(&self, saved_as: Owner) -> Option<Owner> {
        self.place(saved_as)
            .map(|it| self.owners[it].1)
            .or_else(|| self.outside.get(&saved_as).copied())
    }

    /// The owners whose parents are not in the save. For a save of one owner, it is that one.
    pub fn roots(&self) -> &[Owner] {
        &self.roots
    }

    /// The owners of the host that have lost their state, since a [whole game](super::Scope::WholeGame) was loaded and
    /// they are not in it.
    pub fn emptied(&self) -> &[Owner] {
        &self.emptied
    }

    /// The timer of a task of the game's own that was waiting when it was saved.
    pub fn timer(&self, saved_as: Timer) -> Option<Timer> {
        Some(self.timers[self.timers.binary_search_by_key(&saved_as, |it| it.0).ok()?].1)
    }

    pub(super) fn new(records: &[Record], ids: impl Iterator<Item = Owner>) -> Self {
        let mut loaded =
            Self { owners: records.iter().map(|it| it.id).zip(ids).collect(), ..Self::default() };
        let is_a_root =
            |it: &&Record| it.parent.is_none_or(|parent| loaded.place(parent).is_none());
        loaded.roots =
            records.iter().filter(is_a_root).filter_map(|it| loaded.owner(it.id)).collect();
        loaded
    }

    pub(super) fn place(&self, saved_as: Owner) -> Option<usize> {
        // The ids of most hosts are 0, 1, 2 and so on.
        let guess = usize::try_from(saved_as.to_bits()).ok();
        let guess = guess.filter(|&it| self.owners.get(it).is_some_and(|it| it.0 == saved_as));
        guess.or_else(|| self.owners.binary_search_by_key(&saved_as, |it| it.0).ok())
    }

    /// The places of the records, each after that of its parent.
    pub(super) fn parents_first(&self, records: &[Record]) -> Result<Vec<usize>, SaveError> {
        let (mut order, mut met_from) =
            (Vec::with_capacity(records.len()), vec![None; records.len()]);
        for start in 0..records.len() {
            let (first, mut next) = (order.len(), Some(start));
            while let Some(place) = next.filter(|&it| met_from[it].is_none()) {
                met_from[place] = Some(start);
                order.push(place);
                next = records[place].parent.and_then(|parent| self.place(parent));
            }
            if next.is_some_and(|it| met_from[it] == Some(start)) {
                return Err(SaveError::Damaged("an owner is its own ancestor".into()));
            }
            order[first..].reverse();
        }
        Ok(order)
    }
}
