//! Health as time passes.
//!
//! A pool needs no stepping, but it must have the right rate and maximum at every tick, and hooks
//! give no notice. So each step of time polls every health, and each tick polls again those that it
//! wrote to and those whose hooks read another owner. A task only wakes a health to be polled: when
//! a shield ends, or when time changes what its hooks have read.

use std::any::{TypeId, type_name};
use std::cell::Cell;

use attributes_owner_chain::{ChainError, Changed, Due, Host, HostMut, Owner, Phase, System, Tick};

use crate::draft::writable;
use crate::party::{Party, Poll};
use crate::pool::{Pool, PoolRule};
use crate::state::Enrolment;
use crate::write::operate;
use crate::{Health, HealthError};

const WAKE: Phase = Phase(64);

/// Lets time pass for health, when it is given to [`advance`](attributes_owner_chain::advance). It
/// keeps nothing from one step to the next.
pub struct HealthSystem(Lists);

#[derive(Default)]
struct Lists {
    /// The owners whose hooks read another's state.
    far: Vec<Owner>,
    candidates: Vec<Owner>,
    /// Those that need writing to, each after its place in the order.
    stale: Vec<(u64, Owner)>,
}

thread_local!(static SPARE: Cell<Lists> = Cell::default());

impl Default for HealthSystem {
    fn default() -> Self {
        Self(SPARE.take())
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
        if let Some(Health { enrolment: Some(enrolment), .. }) = host.state_mut(due.owner) {
            enrolment.wake.take_if(|&mut at| at <= due.timer.due_at());
        }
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
        let Self { far, candidates, stale } = self;
        candidates.clear();
        stale.clear();
        match changed {
            Changed::Anything => host
                .each_owner_with(TypeId::of::<Health>(), &mut |owner| candidates.push(owner))
                .map_err(|_| ChainError::Hidden(type_name::<Health>()))?,
            Changed::Owners(written) => {
                let has_health = |&&it: &&Owner| {
                    !matches!(host.state_by_type(it, TypeId::of::<Health>()), Ok(None))
                };
                candidates.extend(written.iter().filter(has_health).chain(&*far));
                candidates.sort_unstable();
                candidates.dedup();
            }
        }
        far.clear();
        let now = host.timeline()?.now();
        for &owner in &*candidates {
            let Some(review) = Review::of(host, owner, now)? else { continue };
            far.extend(review.is_far.then_some(owner));
            stale.extend(review.is_stale.then_some((review.sequence, owner)));
        }
        Ok(())
    }
}

/// What a poll of one health finds.
struct Review {
    is_stale: bool,
    is_far: bool,
    sequence: u64,
    /// When it must be woken, if no task will do so by then.
    wake: Option<Tick>,
}

impl Review {
    #[inline(always)]
    fn of(host: &dyn Host, owner: Owner, tick: Tick) -> Result<Option<Self>, ChainError> {
        let Some(party @ Party { health: Some(health), .. }) = Party::find(host, owner)? else {
            return Ok(None);
        };
        let (Health { profile, state, .. }, now, poll) =
            (health, health.age(tick), Poll::new(tick));
        let enrolment = health.enrolment.filter(|it| it.owner == owner);
        let mut is_stale = enrolment.is_none();
        state.all(profile).try_for_each(|(rule, pool)| {
            let wanted = (party.max(&poll, rule, pool)?, rate(&party, &poll, rule, pool)?);
            is_stale |= pool.is_fresh || (pool.max, pool.rate) != wanted;
            Ok::<_, ChainError>(())
        })?;
        for end in state.shields.iter().filter_map(|it| it.end(&profile.combat.shield(it.id).pool))
        {
            if end > now { poll.again_in(end - now) } else { is_stale = true }
        }
        let pending = enrolment.and_then(|it| it.wake).filter(|&at| at >= tick);
        let wake = poll.until.get().filter(|&at| pending.is_none_or(|pending| at < pending));
        let sequence = enrolment.map_or(u64::MAX, |it| it.sequence);
        Ok(Some(Self {
            is_stale: is_stale || wake.is_some(),
            is_far: poll.is_far.get(),
            sequence,
            wake,
        }))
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
    if writable(host, owner)?.enrolment.is_none_or(|it| it.owner != owner) {
        let sequence = host.timeline_mut()?.next_sequence();
        let health = writable(host, owner)?;
        health.first_age = health.age(at);
        health.enrolment = Some(Enrolment { owner, at, sequence, wake: None });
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
    if let Some(wake) = host.read(|host| Review::of(host, owner, at))?.and_then(|it| it.wake) {
        host.timeline_mut()?.schedule(wake.0 - at.0, WAKE, owner, 0)?;
        writable(host, owner)?.enrolment.iter_mut().for_each(|it| it.wake = Some(wake));
    }
    Ok(())
}
