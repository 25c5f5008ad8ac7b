//! Lookup on an owner and up its chain, written once for every host.

use std::any::{Any, TypeId, type_name};

use crate::{AsHost, ChainError, Hook, Hooks, Host, Misplaced, Owner, Record, Seam};

/// An enabled hook that implements the seam `S`, and where it is.
pub struct Found<'a, S: ?Sized> {
    /// The owner that it is attached to.
    pub holder: Owner,
    /// The hook, to [`call`](Hook::call) the code through.
    pub hook: &'a Hook,
    /// Its code.
    pub code: &'a S,
}

impl<S: ?Sized> Copy for Found<'_, S> {}

impl<S: ?Sized> Clone for Found<'_, S> {
    fn clone(&self) -> Self {
        *self
    }
}

/// What can be asked of any [`Host`].
pub trait Chain: Host {
    /// The state of `owner` that has the type `T`, if it has any.
    ///
    /// # Errors
    ///
    /// [`ChainError::Hidden`] if this host cannot see that type.
    #[inline]
    fn state<T: Any>(&self, owner: Owner) -> Result<Option<&T>, ChainError> {
        match self.state_by_type(owner, TypeId::of::<T>()) {
            Ok(state) => Ok(state.and_then(<dyn Any>::downcast_ref)),
            Err(_) => Err(ChainError::Hidden(type_name::<T>())),
        }
    }

    /// `owner`, its parent, and so on up. Each comes once, even if the host reports a loop.
    #[inline]
    fn lineage(&self, owner: Owner) -> impl Iterator<Item = (Owner, Record<'_>)> {
        Lineage {
            host: self,
            next: Some(owner),
            first: [owner; NEAR],
            given: 0,
            length: usize::MAX,
        }
    }

    /// The first answer that `ask` gives on the way up from `owner`. It is quicker than a search of
    /// the [`lineage`](Self::lineage), since on a loop it may ask about an owner more than once.
    #[inline(always)]
    fn first_up_from<'a, T>(
        &'a self,
        owner: Owner,
        mut ask: impl FnMut(Owner, Record<'a>) -> Option<T>,
    ) -> Option<T> {
        let (mut owner, mut steps, mut limit) = (owner, 0, NEAR);
        loop {
            let record = self.record(owner)?;
            if let answer @ Some(_) = ask(owner, record) {
                return answer;
            }
            (owner, steps) = (record.parent?, steps + 1);
            if steps == NEAR {
                limit += distinct_owners(self, owner);
            } else if steps == limit {
                return None;
            }
        }
    }

    /// All the hooks of `owner`, unless it is despawned.
    ///
    /// # Errors
    ///
    /// [`ChainError::HiddenOwner`].
    #[inline(always)]
    fn hooks_of(&self, owner: Owner) -> Result<Option<&Hooks>, ChainError> {
        match self.record(owner) {
            Some(record) if record.is_hidden => Err(ChainError::HiddenOwner(owner)),
            record => Ok(record.map(|record| record.hooks)),
        }
    }

    /// The implementers of `S` on `owner` itself, in the order attached. An owner that the host
    /// cannot see gives an error in their place.
    #[inline]
    fn hooks_on<S: Seam + ?Sized>(
        &self,
        owner: Owner,
    ) -> impl Iterator<Item = Result<Found<'_, S>, ChainError>> {
        self.record(owner).into_iter().flat_map(move |record| found(owner, record))
    }

    /// The same on `owner` and on its ancestors, the nearest first.
    #[inline]
    fn hooks_up_from<S: Seam + ?Sized>(
        &self,
        owner: Owner,
    ) -> impl Iterator<Item = Result<Found<'_, S>, ChainError>> {
        self.lineage(owner).flat_map(|(holder, record)| found(holder, record))
    }

    /// Whether `owner` and all its ancestors are active. The flag is for the game's own code. No
    /// system heeds it: an inactive owner keeps its state and its timers, and its hooks still answer.
    fn is_active(&self, owner: Owner) -> bool {
        self.record(owner).is_some() && self.lineage(owner).all(|(_, record)| record.is_active)
    }

    /// Whether `parent` may become the parent of `child`.
    ///
    /// # Errors
    ///
    /// [`ChainError::NoOwner`], [`ChainError::Loop`] and [`ChainError::HiddenOwner`].
    fn check_parent(&self, child: Owner, parent: Owner) -> Result<(), ChainError> {
        for owner in [child, parent] {
            self.record(owner).ok_or(ChainError::NoOwner(owner))?;
        }
        self.lineage(parent).try_for_each(|(ancestor, record)| match record.is_hidden {
            _ if ancestor == child => Err(ChainError::Loop { child, parent }),
            true => Err(ChainError::HiddenOwner(ancestor)),
            false => Ok(()),
        })
    }

    /// Whether `hook` could ever be called if it were attached to `owner`.
    ///
    /// # Errors
    ///
    /// [`ChainError::Misplaced`].
    fn check_placement(&self, owner: Owner, hook: &Hook) -> Result<(), ChainError>
    where
        Self: AsHost,
    {
        match Misplaced::find(self.as_host(), owner, hook) {
            Some(it) if it.doubt.is_certain => Err(ChainError::Misplaced(it.into())),
            _ => Ok(()),
        }
    }

    /// Every hook that is not where its system looks, or seems not to be, by holder.
    ///
    /// # Errors
    ///
    /// [`ChainError::Hidden`] if the host cannot list its owners.
    fn audit(&self) -> Result<Vec<Misplaced>, ChainError>
    where
        Self: AsHost,
    {
        Misplaced::audit(self.as_host())
    }
}

impl<H: Host + ?Sized> Chain for H {}

#[inline]
fn found<S: Seam + ?Sized>(
    holder: Owner,
    record: Record<'_>,
) -> impl Iterator<Item = Result<Found<'_, S>, ChainError>> {
    let hidden = record.is_hidden.then_some(Err(ChainError::HiddenOwner(holder)));
    record
        .hooks
        .implementing()
        .map(move |(hook, code)| Ok(Found { holder, hook, code }))
        .chain(hidden)
}

/// A lineage remembers this many owners. A longer one is measured, once.
const NEAR: usize = 4;

struct Lineage<'a, H: ?Sized> {
    host: &'a H,
    next: Option<Owner>,
    first: [Owner; NEAR],
    given: usize,
    length: usize,
}

impl<'a, H: Host + ?Sized> Iterator for Lineage<'a, H> {
    type Item = (Owner, Record<'a>);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let owner = self.next?;
        if self.given > 0 && self.first.contains(&owner) {
            return None;
        }
        match self.first.get_mut(self.given) {
            Some(remembered) => *remembered = owner,
            None if self.given == NEAR => self.length = distinct_owners(self.host, self.first[0]),
            None => {}
        }
        let record = self.host.record(owner).filter(|_| self.given < self.length)?;
        (self.next, self.given) = (record.parent, self.given + 1);
        Some((owner, record))
    }
}

/// How many owners the chain from `start` has before it ends or repeats. (Brent's algorithm.)
#[cold]
fn distinct_owners<H: Host + ?Sized>(host: &H, start: Owner) -> usize {
    let chain = || std::iter::successors(Some(start), |&owner| host.record(owner)?.parent);
    let (mut mark, mut marked_at, mut count) = (start, 0, 1);
    for owner in chain().skip(1) {
        if owner == mark {
            let ring = count - marked_at;
            return ring
                + chain().zip(chain().skip(ring)).take(count).take_while(|(a, b)| a != b).count();
        }
        if count.is_power_of_two() {
            (mark, marked_at) = (owner, count);
        }
        count += 1;
    }
    count
}
