//! Statuses as time passes.
//!
//! Each tick and each expiry is a task, so a step of time costs by what is due. Only two things are
//! polled: whether the source of an aura still exists, and a status that follows its source.

use std::hint::black_box;

use attributes_owner_chain::{
    Chain, ChainError, Changed, Countdown, Due, Hooks, Host, HostMut, Owner, Phase, Poll, Site,
    System, Watch,
};
use smallvec::SmallVec;

use crate::application::measure;
use crate::operation::{Operation, Receiver};
use crate::state::{AURA, EXPIRE, FOLLOW, MAX_ID, Part, Status, Strength, TICK, saturate};
use crate::{Ending, Incoming, StatusChange, StatusEffect, StatusTick, Statuses, Trigger};

/// Lets time pass for statuses, when it is given to [`advance`](attributes_owner_chain::advance).
#[derive(Default)]
pub struct StatusSystem(Option<Receiver>);

impl System for StatusSystem {
    fn phases(&self) -> &[Phase] {
        &[TICK, EXPIRE, FOLLOW, AURA]
    }

    fn run(&mut self, host: &mut dyn HostMut, due: Due) -> Result<(), ChainError> {
        let is_found = host.read(|host| Receiver::find_in(&mut self.0, host, due.owner))?;
        let Some(receiver) = self.0.as_ref().filter(|_| is_found) else { return Ok(()) };
        let timer = Countdown::Running(due.timer);
        Operation::run(host, |it| match due.timer.phase() {
            TICK => tick(it, receiver, due.task, timer),
            EXPIRE => it.remove_parts_of(receiver, due.task % MAX_ID, Ending::Expired, |part| {
                part.end == timer
            }),
            _ => follow(it, receiver, due.task),
        })
    }

    fn foresee(&self, host: &dyn Host, tasks: &[Due]) {
        // One short loop for each pointer that is followed, so that many reads are under way at once.
        let mut found = [(Hooks::NONE, None::<&Statuses>); 16];
        for (it, due) in found.iter_mut().zip(tasks) {
            it.0 = host.record(due.owner).map_or(Hooks::NONE, |record| record.hooks);
        }
        for (it, due) in found.iter_mut().zip(tasks) {
            it.1 = host.state(due.owner).ok().flatten();
        }
        for ((hooks, statuses), due) in found.into_iter().zip(tasks) {
            let status = statuses.and_then(|it| it.active.get((due.task / MAX_ID) as usize));
            black_box(hooks.has::<dyn StatusEffect>());
            black_box(status.map(|it| (it.id, it.rule, it.wake, it.parts.spilled())));
            black_box(status.and_then(|it| it.parts.first().copied()));
        }
    }

    fn poll(&mut self, host: &mut dyn HostMut, changed: Changed<'_>) -> Result<(), ChainError> {
        if let Changed::Anything = changed {
            Watch::each(host, AURA, is_aura_stale, |host, watch| {
                on_watched(host, watch, drop_orphans)
            })?;
        }
        Watch::each(host, FOLLOW, is_follower_stale, |host, watch| on_watched(host, watch, follow))
    }
}

#[inline(always)]
fn tick(
    it: &mut Operation<'_>,
    receiver: &Receiver,
    id: u64,
    timer: Countdown,
) -> Result<(), ChainError> {
    let owner = receiver.owner;
    let ticked = it.edit(receiver, id, |status, _| {
        let (rule, index) = (
            receiver.rules.rule(status.rule),
            status.parts.iter().position(|it| it.tick == timer)?,
        );
        status.parts[index].tick = rule.def.period.map_or(Countdown::Never, Countdown::Paused);
        let (part, stacks) = status.counted(rule).nth(index).filter(|it| it.1 > 0)?;
        let Strength { magnitude, captured, .. } = part.strength;
        let amount = saturate(magnitude / rule.shares * f64::from(stacks));
        Some((
            rule,
            StatusTick {
                owner,
                status: &rule.name,
                source: part.source,
                amount,
                captured,
                carry: status.carry,
            },
        ))
    })?;
    let Some((rule, before)) = ticked.flatten() else { return Ok(()) };
    it.tell(receiver, rule, before.source, StatusChange::Ticked { amount: before.amount })?;
    it.publish();
    let mut tick = before;
    receiver.each_effect(|effect| effect.tick(it.host, &mut tick))?;
    if tick.carry != before.carry && tick.carry.is_finite() {
        it.edit(receiver, id, |status, _| status.carry = tick.carry)?;
    }
    it.trigger(receiver, rule, before.source, Trigger::Tick);
    Ok(())
}

/// Runs `renew` on the status of a watch, and says whether that is still there.
fn on_watched(
    host: &mut dyn HostMut,
    Watch { owners: [owner, _], task: id, .. }: Watch,
    renew: fn(&mut Operation<'_>, &Receiver, u64) -> Result<(), ChainError>,
) -> Result<bool, ChainError> {
    let find = |host: &dyn Host| {
        status(host, owner, id)?.map_or(Ok(None), |_| Receiver::find(host, owner))
    };
    let Some(receiver) = host.read(find)? else { return Ok(false) };
    Operation::run(host, |it| renew(it, &receiver, id)).map(|()| true)
}

fn status(
    host: &dyn Host,
    owner: Owner,
    id: u64,
) -> Result<Option<(&Statuses, &Status)>, ChainError> {
    Ok(host.state::<Statuses>(owner)?.and_then(|all| Some((all, &all.active[all.place_of(id)?]))))
}

fn is_aura_stale(host: &dyn Host, watch: Watch) -> Result<bool, ChainError> {
    let status = status(host, watch.owners[0], watch.task)?;
    Ok(status.is_none_or(|(_, status)| orphans(host, status).next().is_some()))
}

/// The sources of its auras that have been despawned.
fn orphans(host: &dyn Host, status: &Status) -> impl Iterator<Item = Owner> {
    let sources = status.parts.iter().filter(|part| part.is_aura).filter_map(|part| part.source);
    sources.filter(|&source| host.record(source).is_none())
}

fn drop_orphans(it: &mut Operation<'_>, receiver: &Receiver, id: u64) -> Result<(), ChainError> {
    let gone = it.host.read(|host| {
        status(host, receiver.owner, id)
            .map(|it| Vec::from_iter(it.iter().flat_map(|it| orphans(host, it.1))))
    })?;
    let is_orphan = |part: &Part| part.is_aura && part.source.is_some_and(|it| gone.contains(&it));
    it.remove_parts_of(receiver, id, Ending::LeftAura, is_orphan)
}

/// What a status that follows its source should have.
struct Followed {
    strengths: SmallVec<[Strength; 4]>,
    wake: Option<u64>,
    is_stale: bool,
}

fn followed(host: &dyn Host, owner: Owner, id: u64) -> Result<Option<Followed>, ChainError> {
    let Some((statuses, status)) = status(host, owner, id)? else { return Ok(None) };
    let (rule, poll) = (statuses.rules.rule(status.rule), Poll::new(host.timeline()?.now()));
    let strengths = status.parts.iter().map(|&Part { source, strength, .. }| match source {
        Some(source) if host.record(source).is_none() => Ok(strength),
        _ => poll.watch(Site { host, owner }, |site| {
            measure(site.host, Incoming { rule, receiver: owner, source }, strength.base)
        }),
    });
    let (strengths, wake) =
        (strengths.collect::<Result<SmallVec<_>, _>>()?, poll.wake(status.wake));
    let is_stale = wake.is_some() || status.parts.iter().map(|part| &part.strength).ne(&strengths);
    Ok(Some(Followed { strengths, wake, is_stale }))
}

fn is_follower_stale(host: &dyn Host, watch: Watch) -> Result<bool, ChainError> {
    Ok(followed(host, watch.owners[0], watch.task)?.is_none_or(|it| it.is_stale))
}

fn follow(it: &mut Operation<'_>, receiver: &Receiver, id: u64) -> Result<(), ChainError> {
    let followed = it.host.read(|host| followed(host, receiver.owner, id))?;
    let Some(Followed { strengths, wake, is_stale: true }) = followed else { return Ok(()) };
    it.weaken(receiver, id, Ending::Removed, |status, timeline| {
        status
            .parts
            .iter_mut()
            .zip(strengths)
            .for_each(|(part, strength)| part.strength = strength);
        if wake.is_some() {
            status.wake.set(timeline, wake);
            status.wake.resume(timeline, FOLLOW, receiver.owner, id);
        }
    })
}
