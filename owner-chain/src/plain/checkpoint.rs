//! Copies of a plain host, to rewind to.

use super::{Entry, PlainHost, Slot};

/// All that a [`PlainHost`] held at one moment, but for its registry. It stays in memory: for a file,
/// make a save.
///
/// ```
/// use attributes_owner_chain::*;
///
/// let mut host = PlainHost::new();
/// let hero = host.spawn_with(10);
/// let checkpoint = host.checkpoint();
/// host.despawn(hero)?;
/// host.rewind(&checkpoint);
/// assert_eq!(host.state::<i32>(hero)?, Some(&10));
/// # Ok::<(), ChainError>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Checkpoint(PlainHost);

impl Checkpoint {
    /// Makes this a checkpoint of `host` as it is now. It keeps its memory, so this is much quicker
    /// than a new one.
    pub fn retake(&mut self, host: &PlainHost) {
        self.0.copy_from(host);
    }
}

impl PlainHost {
    /// Its owners, their state and hooks, its clock and its dice, as they are now.
    pub fn checkpoint(&self) -> Checkpoint {
        let mut checkpoint = Checkpoint::default();
        checkpoint.retake(self);
        checkpoint
    }

    /// Goes back to a checkpoint, with no event. Ids and handles from then work again, and later
    /// owners get the ids that they got the first time.
    pub fn rewind(&mut self, checkpoint: &Checkpoint) {
        self.copy_from(&checkpoint.0);
    }

    fn copy_from(&mut self, source: &Self) {
        let Self { slots, vacant, columns, timeline, registry: _ } = source;
        self.slots.clone_from(slots);
        self.vacant.clone_from(vacant);
        self.timeline.clone_from(timeline);
        let shared = self.columns.iter().zip(columns).take_while(|(a, b)| a.0 == b.0).count();
        self.columns.truncate(shared);
        self.columns.iter_mut().zip(columns).for_each(|(own, it)| own.1.copy_from(&*it.1));
        self.columns.extend_from_slice(&columns[shared..]);
    }
}

impl Clone for Slot {
    fn clone(&self) -> Self {
        Self { owner: self.owner, entry: self.entry.clone() }
    }

    #[inline]
    fn clone_from(&mut self, source: &Self) {
        self.owner = source.owner;
        match (&mut self.entry, &source.entry) {
            (Some(own), Some(entry)) if own.is(entry) => {}
            (own, entry) => *own = entry.clone(),
        }
    }
}

impl Entry {
    /// Few change between two checkpoints, and to compare is quicker than to count references.
    #[inline]
    fn is(&self, other: &Self) -> bool {
        let plain = |it: &Self| {
            (it.parent, it.place, it.is_inactive, it.may_have_hooks, it.may_have_hooks_above)
        };
        plain(self) == plain(other)
            && self.children.iter().eq(&other.children)
            && self.hooks.are(&other.hooks)
    }
}
