//! Statuses as time passes.
//!
//! Each tick and each expiry is a task, so a step of time costs by what is due. Only two things are
//! polled: whether the source of an aura still exists, and a status that follows its source.

use std::hint::black_box;

use attributes_owner_chain::plumbing::{Countdown, Watch};
use attributes_owner_chain::{
    Chain, ChainError, Changed, Due, Hooks, Host, HostMut, Owner, Phase, System,
};

use crate::follow::Followers;
use crate::operation::Operation;
use crate::receiver::Receiver;
use crate::state::{AURA, EXPIRE, FOLLOW, MAX_ID, Part, Status, Strength, TICK, saturate, task_of};
use crate::{Ending, StatusChange, StatusEffect, StatusTick, Statuses, Trigger};

/// Lets time pass for statuses, when it is given to [`advance`](attributes_owner_chain::advance).
#[derive(Default)]
pub struct StatusSystem {
    last: Option<Receiver>,
    followers: Followers,
}

impl System for StatusSystem {
    fn phases(&self) -> &[Phase] {
        &[TICK, EXPIRE, FOLLOW, AURA]
    }

    fn run(&mut self, host: &mut dyn HostMut, due: Due) -> Result<(), ChainError> {
        let is_found = host.read(|host| Receiver::find_in(&mut self.last, host, due.owner))?;
        let Some(receiver) = self.last.as_ref().filter(|_| is_found) else { return Ok(()) };
        let timer = Countdown::Running(due.timer);
        Operation::run(host, |it| match due.timer.phase() {
            TICK => tick(it, receiver, due.task, timer),
            EXPIRE => it.remove_parts_of(receiver, due.task % MAX_ID, Ending::Expired, |part| {
                part.end == timer
            }),
            // To borrow its statuses is enough to have them polled at the end of the tick.
            _ => it.statuses(receiver).map(drop),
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
            black_box(status.map(|it| (it.id, it.rule, it.carry, it.parts.spilled())));
            black_box(status.and_then(|it| it.parts.first().copied()));
        }
    }

    fn poll(&mut self, host: &mut dyn HostMut, changed: Changed<'_>) -> Result<(), ChainError> {
        if let Changed::Anything = changed {
            Watch::each(host, AURA, is_aura_stale, drop_orphans)?;
        }
        self.followers.poll(host, changed)
    }
}

#[inline(always)]
fn tick(
    it: &mut Operation<'_>,
    receiver: &Receiver,
    task: u64,
    timer: Countdown,
) -> Result<(), ChainError> {
    let owner = receiver.owner;
    let statuses = it.statuses(receiver)?;
    let Some(place) = statuses.place_of(task) else { return Ok(()) };
    let status = &statuses.active[place];
    let (id, rule) = (status.id, receiver.rules.rule(status.rule));
    let Some((index, (part, stacks))) =
        status.counted(rule).enumerate().find(|(_, it)| it.0.tick == timer)
    else {
        return Ok(());
    };
    let (Strength { magnitude, captured, .. }, source, carry) =
        (part.strength, part.source, status.carry);
    let amount = saturate(magnitude / rule.shares * f64::from(stacks));
    let before = StatusTick { owner, status: &rule.name, source, amount, captured, carry };

    let mut next = rule.def.period.map_or(Countdown::Never, Countdown::Paused);
    next.resume(it.host.timeline_mut()?, TICK, owner, task_of(id, place));
    it.statuses(receiver)?.active[place].parts[index].tick = next;
    if stacks == 0 {
        return Ok(());
    }
    it.tell(receiver, rule, before.source, StatusChange::Ticked { amount: before.amount })?;
    // Before its effects, so that the tick is told of before the hit that it makes.
    it.publish();
    let mut tick = before;
    receiver.each_effect(|effect| effect.tick(it.host, &mut tick))?;
    if tick.carry != before.carry && tick.carry.is_finite() {
        let statuses = it.statuses(receiver)?;
        // An effect may have changed the statuses.
        if let Some(place) = statuses.place_of(task) {
            statuses.active[place].carry = tick.carry;
        }
    }
    it.trigger(receiver, rule, before.source, Trigger::Tick);
    Ok(())
}

pub(crate) fn status(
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

/// Says whether the status was still there.
fn drop_orphans(
    host: &mut dyn HostMut,
    Watch { owners: [owner, _], task: id, .. }: Watch,
) -> Result<bool, ChainError> {
    let found = host.read(|host| {
        let gone =
            status(host, owner, id)?.map(|(_, status)| Vec::from_iter(orphans(host, status)));
        Receiver::find(host, owner).map(|receiver| receiver.zip(gone))
    })?;
    let Some((receiver, gone)) = found else { return Ok(false) };
    let is_orphan = |part: &Part| part.is_aura && part.source.is_some_and(|it| gone.contains(&it));
    Operation::run(host, |it| it.remove_parts_of(&receiver, id, Ending::LeftAura, is_orphan))
        .map(|()| true)
}
