//! One operation on statuses, and all that it leads to: effects, then triggers, then events.

use attributes_owner_chain::{Chain, ChainError, Commands, HostMut, Owner, Timeline};
use smallvec::SmallVec;

use crate::receiver::{Receiver, statuses_of};
use crate::rules::{StatusId, StatusRule};
use crate::state::{Part, Status};
use crate::{
    Application, Ending, StatusChange, StatusError, StatusEvent, StatusRules, Statuses, Trigger,
};

/// How many statuses triggers may apply in one operation or tick.
const MAX_TRIGGERED: usize = 1_000;

pub(crate) struct Operation<'a> {
    pub(crate) host: &'a mut dyn HostMut,
    events: Vec<StatusEvent>,
    /// What triggers have asked for, in order.
    triggered: Vec<Triggered>,
}

#[derive(Clone)]
struct Triggered {
    receiver: Owner,
    source: Option<Owner>,
    rules: StatusRules,
    /// The status that asks, and the place of the trigger among its own.
    trigger: (StatusId, usize),
}

impl Operation<'_> {
    /// Runs `operation` on an owner that must have statuses.
    pub(crate) fn on<T>(
        host: &mut dyn HostMut,
        owner: Owner,
        operation: impl FnOnce(&mut Operation<'_>, &Receiver) -> Result<T, StatusError>,
    ) -> Result<T, StatusError> {
        let receiver = host.read(|host| {
            statuses_of(host, owner).and(Ok(host.timeline()?))?;
            Receiver::find(host, owner)?.ok_or(StatusError::NoStatuses(owner))
        })?;
        Self::run(host, |it| operation(it, &receiver))
    }

    #[inline(always)]
    pub(crate) fn run<T, E: From<ChainError>>(
        host: &mut dyn HostMut,
        operation: impl FnOnce(&mut Operation<'_>) -> Result<T, E>,
    ) -> Result<T, E> {
        Commands::after(host, |host| {
            let mut it = Operation { host, events: Vec::new(), triggered: Vec::new() };
            let result = operation(&mut it);
            let triggered = if it.triggered.is_empty() { Ok(()) } else { it.run_triggers() };
            it.publish();
            triggered?;
            result
        })
    }

    fn run_triggers(&mut self) -> Result<(), ChainError> {
        for next in 0..MAX_TRIGGERED {
            let Some(Triggered { receiver, source, rules, trigger: (id, index) }) =
                self.triggered.get(next).cloned()
            else {
                return Ok(());
            };
            let (_, def) = &rules.rule(id).def.triggers[index];
            let (magnitude, duration, stacks) =
                (def.magnitude, def.duration, def.stacks.unwrap_or(1));
            let application =
                Application { status: &def.status, source, magnitude, duration, stacks };
            // A source need have no statuses, nor the same rules.
            if let Some(receiver) = self.host.read(|host| Receiver::find(host, receiver))?
                && let Ok(rule) = receiver.rules.find(&def.status)
            {
                self.apply(&receiver, rule, &application, false)?;
            }
        }
        if let Some(Triggered { rules, trigger: (id, _), .. }) = self.triggered.get(MAX_TRIGGERED) {
            let name = &rules.rule(*id).name;
            tracing::error!(
                "statuses keep triggering each other, so a trigger of `{name}` and the rest are dropped"
            );
        }
        Ok(())
    }

    #[inline]
    pub(crate) fn publish(&mut self) {
        if !self.events.is_empty() {
            Commands::publish(self.host, self.events.drain(..).map(|event| (event.owner, event)));
        }
    }

    #[inline]
    pub(crate) fn statuses(&mut self, receiver: &Receiver) -> Result<&mut Statuses, ChainError> {
        self.host.writable(receiver.owner)
    }

    /// The same, only to look at.
    #[inline]
    pub(crate) fn peek(&mut self, receiver: &Receiver) -> Result<&Statuses, ChainError> {
        self.host.quietly(receiver.owner).map(|it| &*it)
    }

    /// Removes the parts that `is_gone` picks, and says how many statuses lost any.
    pub(crate) fn remove_parts(
        &mut self,
        receiver: &Receiver,
        why: Ending,
        is_gone: impl Fn(&StatusRule, &Part) -> bool,
    ) -> Result<u32, ChainError> {
        let picked = self
            .pick(receiver, |rule, status| status.parts.iter().any(|part| is_gone(rule, part)))?;
        for &(id, rule) in &picked {
            self.remove_parts_of(receiver, id, why, |part| is_gone(rule, part))?;
        }
        Ok(picked.len() as u32)
    }

    /// The id and rule of each status that `is_picked`, the oldest first.
    pub(crate) fn pick<'r>(
        &mut self,
        receiver: &'r Receiver,
        is_picked: impl Fn(&StatusRule, &Status) -> bool,
    ) -> Result<SmallVec<(u64, &'r StatusRule), 8>, ChainError> {
        self.host.read(|host| {
            let all = host.state::<Statuses>(receiver.owner)?.into_iter().flat_map(|it| &it.active);
            let all = all.map(|status| (status, receiver.rules.rule(status.rule)));
            Ok(all
                .filter(|(status, rule)| is_picked(rule, status))
                .map(|(it, rule)| (it.id, rule))
                .collect())
        })
    }

    pub(crate) fn remove_parts_of(
        &mut self,
        receiver: &Receiver,
        id: u64,
        why: Ending,
        is_gone: impl Fn(&Part) -> bool,
    ) -> Result<(), ChainError> {
        self.weaken(receiver, id, why, |status, timeline| {
            status.remove_parts(timeline, is_gone);
        })
    }

    /// Makes a change that is no application, and sees to what follows. It may end the status.
    pub(crate) fn weaken(
        &mut self,
        receiver: &Receiver,
        id: u64,
        why: Ending,
        change: impl FnOnce(&mut Status, &mut Timeline),
    ) -> Result<(), ChainError> {
        let changed = self.edit(receiver, id, |status, timeline| {
            let rule = receiver.rules.rule(status.rule);
            let state = |it: &Status| {
                (it.lead(rule).map(|part| part.source), it.standing(rule), it.is_suspended)
            };
            let before = state(status);
            change(status, timeline);
            (rule, before, state(status))
        })?;
        let Some((rule, before, (source, (stacks, magnitude), is_suspended))) = changed else {
            return Ok(());
        };
        let change = match is_suspended {
            _ if stacks == 0 => StatusChange::Ended { why },
            true if !before.2 => StatusChange::Suspended,
            false if before.2 => StatusChange::Resumed,
            _ if (stacks, magnitude) == before.1 => return Ok(()),
            _ => StatusChange::Changed { stacks, magnitude },
        };
        let source = source.or(before.0).flatten();
        self.tell(receiver, rule, source, change)?;
        if stacks == 0 {
            self.trigger(
                receiver,
                rule,
                source,
                if why == Ending::Expired { Trigger::Expire } else { Trigger::Remove },
            );
        }
        self.call_effects(receiver, rule, id)
    }

    /// Changes a status together with the timeline. One that is left with no part is dropped.
    pub(crate) fn edit<T>(
        &mut self,
        receiver: &Receiver,
        id: u64,
        change: impl FnOnce(&mut Status, &mut Timeline) -> T,
    ) -> Result<Option<T>, ChainError> {
        let statuses = self.statuses(receiver)?;
        let Some(place) = statuses.place_of(id) else { return Ok(None) };
        // A host lends one thing at a time, so the list is taken out. No hook runs until it is back.
        let mut active = std::mem::take(&mut statuses.active);
        let result = self.host.timeline_mut().map(|timeline| {
            let result = change(&mut active[place], timeline);
            active[place].arm(timeline, receiver.owner, place);
            if active[place].parts.is_empty() {
                active[place].retire(timeline, receiver.owner);
            }
            result
        });
        if active[place].parts.is_empty() {
            active.remove(place);
        }
        self.statuses(receiver)?.active = active;
        result.map(Some)
    }

    pub(crate) fn call_effects(
        &mut self,
        receiver: &Receiver,
        rule: &StatusRule,
        id: u64,
    ) -> Result<(), ChainError> {
        let statuses = self.peek(receiver)?;
        let ended = Status::new(id, rule.id);
        let status = statuses.place_of(id).map_or(&ended, |place| &statuses.active[place]);
        let standing = status.standing_on(receiver.owner, rule);
        receiver.each_effect(|effect| effect.changed(self.host, &standing))
    }

    #[inline]
    pub(crate) fn tell(
        &mut self,
        receiver: &Receiver,
        rule: &StatusRule,
        source: Option<Owner>,
        change: StatusChange,
    ) -> Result<(), ChainError> {
        if receiver.is_heard {
            let (owner, at) = (receiver.owner, self.host.timeline_mut()?.now());
            self.events.push(StatusEvent { owner, at, status: rule.name.clone(), source, change });
        }
        Ok(())
    }

    #[inline]
    pub(crate) fn trigger(
        &mut self,
        receiver: &Receiver,
        rule: &StatusRule,
        source: Option<Owner>,
        when: Trigger,
    ) {
        for (index, (_, def)) in rule.def.triggers.iter().enumerate().filter(|(_, it)| it.0 == when)
        {
            let (to, rules) = (
                if def.is_for_the_source { source } else { Some(receiver.owner) },
                receiver.rules.clone(),
            );
            self.triggered.extend(to.map(|receiver| Triggered {
                receiver,
                source,
                rules,
                trigger: (rule.id, index),
            }));
        }
    }
}
