//! Lists that a thread keeps between calls, so that reads and writes need not allocate.

use std::cell::Cell;
use std::thread::LocalKey;

/// Lends an empty list from `store`. A call from inside `work` finds none there, and makes its own.
#[inline]
pub(crate) fn with<T, R>(
    store: &'static LocalKey<Cell<Vec<T>>>,
    work: impl FnOnce(&mut Vec<T>) -> R,
) -> R {
    // A game may read in the destructor of a thread-local of its own, when ours is gone.
    let mut list = store.try_with(Cell::take).unwrap_or_default();
    let result = work(&mut list);
    list.clear();
    _ = store.try_with(|store| store.set(list));
    result
}
