//! Health as time passes.
//!
//! A pool needs no stepping, but it must have the right rate and maximum at every tick, and hooks
//! give no notice. So each step of time polls every health, and each tick polls again those that it
//! wrote to and those whose hooks have read one of them. A task only wakes a health to be polled: when
//! a shield ends, or when time changes what its hooks have read.

use std::any::{TypeId, type_name};
use std::cell::Cell;

use attributes_owner_chain::plumbing::{Countdown, Poll, Readers};
use attributes_owner_chain::{ChainError, Changed, Due, Host, HostMut, Owner, Phase, System};

use crate::party::Party;
use crate::pool::{Pool, PoolRule};
use crate::state::Enrolment;
use crate::write::operate;
use crate::{Health, HealthError};

pub(crate) const WAKE: Phase = Phase(64);

/// Lets time pass for health, when it is given to [`advance`](attributes_owner_chain::advance). It
/// keeps nothing from one step to the next.
pub struct HealthSystem(Lists);

#[derive(Default)]
struct Lists {
    readers: Readers<Owner>,
    candidates: Vec<Owner>,
    /// Those that need writing to, each after its place in the order.
    stale: Vec<(u64, Owner)>,
}

thread_local!(static SPARE: Cell<Lists> = Cell::default());

impl Default for HealthSystem {
    fn default() -> Self {
        Self(SPARE.try_with(Cell::take).unwrap_or_default())
    }
}

impl Drop for HealthSystem {
    fn drop(&mut self) {
        _ = SPARE.try_with(|spare| spare.set(std::mem::take(&mut self.0)));
    }
}

impl System for HealthSystem {
    fn phases(&self) -> &[Phase] {
        &[WAKE]
    }

    fn run(&mut self, host: &mut dyn HostMut, due: Due) -> Result<(), ChainError> {
        // To borrow it is enough to have it polled at the end of the tick.
        _ = host.quietly::<Health>(due.owner);
        Ok(())
    }

    fn poll(&mut self, host: &mut dyn HostMut, changed: Changed<'_>) -> Result<(), ChainError> {
        host.read(|host| self.0.find_stale(host, changed))?;
        self.0.stale.sort_unstable();
        self.0.stale.iter().try_for_each(|&(_, owner)| renew(host, owner))
    }
}

impl Lists {
    fn find_stale(&mut self, host: &dyn Host, changed: Changed<'_>) -> Result<(), ChainError> {
        let Self { readers, candidates, stale } = self;
        candidates.clear();
        stale.clear();
        match changed {
            Changed::Anything => {
                readers.clear();
                host.each_owner_with(TypeId::of::<Health>(), &mut |owner| candidates.push(owner))
                    .map_err(|_| ChainError::Hidden(type_name::<Health>()))?;
            }
            Changed::Owners(written) => {
                for &owner in written {
                    candidates.extend(readers.of(owner));
                    if !matches!(host.state_by_type(owner, TypeId::of::<Health>()), Ok(None)) {
                        candidates.push(owner);
                    }
                }
                candidates.sort_unstable();
                candidates.dedup();
            }
        }
        let now = host.timeline()?.now();
        for &owner in &*candidates {
            let poll = Poll::new(now);
            let Some(review) = Review::of(host, owner, &poll)? else { continue };
            stale.extend(review.is_stale.then_some((review.sequence, owner)));
            readers.note(&poll, owner);
        }
        Ok(())
    }
}

/// What a poll of one health finds.
struct Review {
    is_stale: bool,
    sequence: u64,
    /// In how many ticks it must be woken, if no task will do so by then.
    wake: Option<u64>,
}

impl Review {
    #[inline(always)]
    fn of(host: &dyn Host, owner: Owner, poll: &Poll) -> Result<Option<Self>, ChainError> {
        let Some(party @ Party { health: Some(health), .. }) = Party::find(host, owner)? else {
            return Ok(None);
        };
        let (Health { profile, state, .. }, now) = (health, health.age(poll.now()));
        let enrolment = health.enrolment.filter(|it| it.owner == owner);
        let mut is_stale = enrolment.is_none();
        state.all(profile).try_for_each(|(rule, pool)| {
            let wanted = (party.max(poll, rule, pool)?, rate(&party, poll, rule, pool)?);
            is_stale |= pool.is_fresh || (pool.max, pool.rate) != wanted;
            Ok::<_, ChainError>(())
        })?;
        for end in state.shields.iter().filter_map(|it| it.end(&profile.combat.shield(it.id).pool))
        {
            if end > now { poll.again_in(end - now) } else { is_stale = true }
        }
        let wake = poll.wake(enrolment.map_or(Countdown::Never, |_| health.wake));
        let sequence = health.sequence.unwrap_or(u64::MAX);
        Ok(Some(Self { is_stale: is_stale || wake.is_some(), sequence, wake }))
    }
}

/// Nothing flows for the dead.
#[inline(always)]
fn rate(party: &Party<'_>, poll: &Poll, rule: &PoolRule, pool: &Pool) -> Result<i64, ChainError> {
    match party.health.and_then(|it| it.state.death) {
        Some(_) => Ok(0),
        None => party.rate(poll, rule, pool),
    }
}

/// Stores the maxima and rates that a health should have, and sees to its next waking.
fn renew(host: &mut dyn HostMut, owner: Owner) -> Result<(), ChainError> {
    let at = host.timeline_mut()?.now();
    if host.quietly::<Health>(owner)?.enrolment.is_none_or(|it| it.owner != owner) {
        let Health { sequence, enrolment, .. } = *host.writable(owner)?;
        let timeline = host.timeline_mut()?;
        let sequence =
            sequence.filter(|_| enrolment.is_none()).unwrap_or_else(|| timeline.next_sequence());
        timeline.skip_sequence_to(sequence);
        let health = host.writable::<Health>(owner)?;
        (health.first_age, health.sequence) = (health.age(at), Some(sequence));
        (health.enrolment, health.wake) = (Some(Enrolment { owner, at }), Countdown::Never);
    }
    let renewed = operate(host, owner, |draft, _| {
        let (party, poll) = (draft.party, Poll::new(at));
        let set_rate =
            |rule, pool: &mut Pool| rate(&party, &poll, rule, pool).map(|it| pool.rate = it);
        Ok(draft.state.try_for_each(draft.profile, set_rate)?)
    });
    if let Err(HealthError::Chain(error)) = renewed {
        return Err(error);
    }
    if let ticks @ Some(_) =
        host.read(|host| Review::of(host, owner, &Poll::new(at)))?.and_then(|it| it.wake)
    {
        let mut wake = host.quietly::<Health>(owner)?.wake;
        let timeline = host.timeline_mut()?;
        wake.restart(timeline, ticks, WAKE, owner);
        host.quietly::<Health>(owner)?.wake = wake;
    }
    Ok(())
}
