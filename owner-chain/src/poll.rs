//! Knowing when to ask hooks again for a number that is stored.

use std::any::{Any, TypeId};
use std::cell::{Cell, RefCell};

use smallvec::SmallVec;

use crate::plumbing::Countdown;
use crate::{ChainError, Hidden, Host, Owner, Record, Registry, Site, Tick, Timeline};

/// Questions nest this deep. Past that, the stored answer serves, and a later poll catches up.
const MAX_DEPTH: usize = 4;

/// What hooks have read while they were asked for numbers that will be stored.
///
/// Hooks give no notice. But a hook depends on the host alone, so what it has read tells when it
/// must be asked again.
#[derive(Debug)]
pub struct Poll {
    now: Tick,
    others: RefCell<SmallVec<Owner, 4>>,
    /// The questions that are being answered, each inside the one before.
    open: RefCell<SmallVec<(Owner, usize), MAX_DEPTH>>,
    until: Cell<Option<Tick>>,
}

impl Poll {
    /// A poll at the tick `now`, in which nothing has been read.
    #[inline]
    pub fn new(now: Tick) -> Self {
        Self { now, others: RefCell::default(), open: RefCell::default(), until: Cell::new(None) }
    }

    /// Runs `ask` with a host that notes what it reads.
    #[inline]
    pub fn watch<T>(&self, site: Site<'_>, ask: impl FnOnce(Site<'_>) -> T) -> T {
        ask(Site { host: &Spy { site, poll: self }, ..site })
    }

    /// The same, for a question that a hook might ask again while it answers. It then gets `None`,
    /// and the stored answer must do. `question` tells the questions about one owner apart.
    #[inline]
    pub fn watch_once<T>(
        &self,
        site: Site<'_>,
        question: usize,
        ask: impl FnOnce(Site<'_>) -> T,
    ) -> Option<T> {
        let depth = self.open.borrow().len();
        if depth == MAX_DEPTH || self.open.borrow().contains(&(site.owner, question)) {
            return None;
        }
        self.open.borrow_mut().push((site.owner, question));
        let answer = self.watch(site, ask);
        self.open.borrow_mut().truncate(depth);
        Some(answer)
    }

    /// The poll that has lent `host`, if one has. State that changes by time alone takes the tick
    /// from it and says [when it next changes](Self::again_in), since whatever reads the timeline
    /// is asked again at every tick.
    #[inline]
    pub fn around(host: &dyn Host, owner: Owner) -> Option<&Self> {
        host.state_by_type(owner, TypeId::of::<Self>()).ok()??.downcast_ref()
    }

    /// Its tick.
    pub fn now(&self) -> Tick {
        self.now
    }

    /// Notes that something will have changed after `ticks`.
    pub fn again_in(&self, ticks: u64) {
        let at = self.now.0.checked_add(ticks).map(Tick);
        self.until.set(at.into_iter().chain(self.until.get()).min());
    }

    /// In how many ticks time alone changes something that was read, unless `pending` ends by then.
    #[inline]
    pub fn wake(&self, pending: Countdown) -> Option<u64> {
        let ticks = self.until.get()?.0 - self.now.0;
        pending.left(self.now).is_none_or(|left| left == 0 || ticks < left).then_some(ticks)
    }
}

/// Which stored numbers have read which other owners, so that a write leads to no poll but theirs.
#[derive(Debug)]
pub struct Readers<K> {
    /// Each owner that was read, and by what. They are in order up to `sorted`.
    pairs: Vec<(Owner, K)>,
    sorted: usize,
}

impl<K> Default for Readers<K> {
    fn default() -> Self {
        Self { pairs: Vec::new(), sorted: 0 }
    }
}

impl<K: Copy + Ord> Readers<K> {
    /// Forgets them all.
    pub fn clear(&mut self) {
        self.pairs.clear();
        self.sorted = 0;
    }

    /// Notes that `reader` has read what `poll` has seen read, but for its own site.
    #[inline]
    pub fn note(&mut self, poll: &Poll, reader: K) {
        for &read in poll.others.borrow().iter() {
            if self.pairs[..self.sorted].binary_search(&(read, reader)).is_err() {
                self.pairs.push((read, reader));
            }
        }
    }

    /// Those that have read `owner`.
    #[inline]
    pub fn of(&mut self, owner: Owner) -> impl Iterator<Item = K> {
        if self.sorted < self.pairs.len() {
            self.pairs.sort_unstable();
            self.pairs.dedup();
            self.sorted = self.pairs.len();
        }
        let first = self.pairs.partition_point(|it| it.0 < owner);
        self.pairs[first..].iter().take_while(move |it| it.0 == owner).map(|it| it.1)
    }
}

struct Spy<'a> {
    site: Site<'a>,
    poll: &'a Poll,
}

impl Host for Spy<'_> {
    fn record(&self, owner: Owner) -> Option<Record<'_>> {
        self.site.host.record(owner)
    }

    fn state_by_type(&self, owner: Owner, kind: TypeId) -> Result<Option<&dyn Any>, Hidden> {
        if kind == TypeId::of::<Poll>() {
            return Ok(Some(self.poll));
        }
        if owner != self.site.owner && self.poll.others.borrow().last() != Some(&owner) {
            self.poll.others.borrow_mut().push(owner);
        }
        self.site.host.state_by_type(owner, kind)
    }

    fn registry(&self) -> &Registry {
        self.site.host.registry()
    }

    fn timeline(&self) -> Result<&Timeline, ChainError> {
        self.poll.again_in(1);
        self.site.host.timeline()
    }

    fn each_owner_with(&self, kind: TypeId, visit: &mut dyn FnMut(Owner)) -> Result<(), Hidden> {
        self.site.host.each_owner_with(kind, visit)
    }
}
