//! One operation on statuses, and all that it leads to: effects, then triggers, then events.

use attributes_owner_chain::{
    Chain, ChainError, Commands, Failure, Hook, Host, HostMut, Owner, Site, Timeline,
};
use smallvec::SmallVec;

use crate::rules::{StatusId, StatusRule};
use crate::state::{Part, Status};
use crate::{
    Application, Ending, Per, StatusChange, StatusEffect, StatusError, StatusEvent, StatusOutcome,
    StatusRules, Statuses, Trigger,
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

/// An owner that has statuses, and what an operation needs to know of it.
pub(crate) struct Receiver {
    pub(crate) owner: Owner,
    pub(crate) rules: StatusRules,
    /// Clones, since they are called while the host is being changed.
    effects: SmallVec<[Hook; 2]>,
    is_heard: bool,
}

#[inline]
pub(crate) fn statuses_of(host: &dyn Host, owner: Owner) -> Result<&Statuses, StatusError> {
    match host.state(owner)? {
        Some(statuses) => Ok(statuses),
        None if host.record(owner).is_none() => Err(ChainError::NoOwner(owner).into()),
        None => Err(StatusError::NoStatuses(owner)),
    }
}

impl Receiver {
    /// None, if it is despawned or has no statuses.
    pub(crate) fn find(host: &dyn Host, owner: Owner) -> Result<Option<Self>, ChainError> {
        let mut found = None;
        Self::find_in(&mut found, host, owner).map(|is_found| found.filter(|_| is_found))
    }

    /// The same, into `last`. Owners mostly share their rules and effects, which then need no clone.
    #[inline(always)]
    pub(crate) fn find_in(
        last: &mut Option<Self>,
        host: &dyn Host,
        owner: Owner,
    ) -> Result<bool, ChainError> {
        let (Some(Statuses { rules, .. }), Some(record)) = (host.state(owner)?, host.record(owner))
        else {
            return Ok(false);
        };
        let effects = || record.hooks.implementing::<dyn StatusEffect>().map(|(hook, _)| hook);
        let is_heard = Commands::is_heard::<StatusEvent>(host, record.hooks);
        if let Some(last) = last.as_mut().filter(|it| it.rules.is(rules)) {
            let mut known = last.effects.iter();
            if effects().all(|hook| known.next().is_some_and(|it| it.is(hook)))
                && known.next().is_none()
            {
                (last.owner, last.is_heard) = (owner, is_heard);
                return Ok(true);
            }
        }
        *last = Some(Self {
            owner,
            rules: rules.clone(),
            effects: effects().cloned().collect(),
            is_heard,
        });
        Ok(true)
    }

    /// Calls each of its effects.
    #[inline(always)]
    pub(crate) fn each_effect(
        &self,
        mut call: impl FnMut(&dyn StatusEffect) -> Result<(), Failure>,
    ) -> Result<(), ChainError> {
        for hook in &self.effects {
            if let Some(Err(failure)) =
                hook.code::<dyn StatusEffect>().map(|it| hook.call(|| call(it)))
            {
                ChainError::pass_if_hidden(&*failure)?;
            }
        }
        Ok(())
    }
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

    /// Takes an application through immunity, potency, resistance and stacking.
    pub(crate) fn apply(
        &mut self,
        receiver: &Receiver,
        rule: &StatusRule,
        application: &Application<'_>,
        is_aura: bool,
    ) -> Result<StatusOutcome, ChainError> {
        let (owner, source) = (receiver.owner, application.source);
        let admitted = self.host.read(|host| match host.state::<Statuses>(owner)? {
            Some(statuses) => statuses.admit(Site { host, owner }, rule, application, is_aura),
            None => Err(ChainError::NoOwner(owner)),
        })?;
        let admitted = match admitted {
            Ok(admitted) => admitted,
            // An aura is tried again at each call, which would tell of this each time.
            Err(outcome) if is_aura => return Ok(outcome),
            Err(outcome) => {
                let change = if outcome == StatusOutcome::Immune {
                    StatusChange::Immune
                } else {
                    StatusChange::Resisted
                };
                return self.tell(receiver, rule, source, change).map(|()| outcome);
            }
        };
        let is_removed = |it: &StatusRule, part: &Part| {
            it.id != rule.id
                && it.is_any(&rule.def.removes)
                && (!part.is_aura || it.is_any(&rule.def.blocks))
        };
        self.remove_parts(receiver, Ending::Displaced, is_removed)?;
        let Some(id) = self.make_place(receiver, rule, source, is_aura)? else {
            return Ok(StatusOutcome::Immune);
        };
        let now = self.host.timeline_mut()?.now();
        if !is_aura {
            self.statuses(receiver)?.diminish(rule, &admitted, now);
        }
        let stacked = self.edit(receiver, id, |status, timeline| {
            let (is_new, (before, _)) = (status.parts.is_empty(), status.standing(rule));
            let outcome = status.stack(rule, &admitted, timeline);
            status.watch(rule, timeline, owner, is_new);
            (outcome, before, status.standing(rule).0)
        })?;
        let Some((outcome, before, stacks)) = stacked else { return Ok(StatusOutcome::Immune) };
        let change = match outcome {
            StatusOutcome::Applied => StatusChange::Applied { stacks },
            StatusOutcome::Stacked => StatusChange::Stacked { stacks },
            StatusOutcome::Refreshed => StatusChange::Refreshed,
            _ => {
                return self.tell(receiver, rule, source, StatusChange::Resisted).map(|()| outcome);
            }
        };
        self.tell(receiver, rule, source, change)?;
        self.trigger(receiver, rule, source, Trigger::Apply);
        if before < stacks && stacks == rule.def.max_stacks {
            self.trigger(receiver, rule, source, Trigger::MaxStacks);
        }
        self.call_effects(receiver, rule, id).map(|()| outcome)
    }

    /// The id of the status that an application from `source` meets, which may be new and empty. An
    /// aura finds none while there are too many sources, or two would push each other out at every call.
    fn make_place(
        &mut self,
        receiver: &Receiver,
        rule: &StatusRule,
        source: Option<Owner>,
        is_aura: bool,
    ) -> Result<Option<u64>, ChainError> {
        let now = self.host.timeline_mut()?.now();
        let mut same = self.statuses(receiver)?.active.iter().filter(|it| it.rule == rule.id);
        let rivals = same.clone();
        let is_met = |it: &&Status| {
            rule.def.per == Per::Target || it.parts.iter().any(|part| part.source == source)
        };
        if let Some(status) = same.find(is_met) {
            return Ok(Some(status.id));
        }
        let is_full =
            rule.def.max_sources.is_some_and(|most| rivals.clone().count() >= most as usize);
        if is_full && is_aura {
            return Ok(None);
        }
        let soonest = rivals.min_by_key(|it| it.parts.iter().map(|part| part.left(now)).max());
        if let Some(id) = soonest.filter(|_| is_full).map(|it| it.id) {
            self.remove_parts_of(receiver, id, Ending::Displaced, |_| true)?;
        }
        let id = self.host.timeline_mut()?.next_sequence();
        self.statuses(receiver)?.active.push(Status::new(id, rule.id));
        Ok(Some(id))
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
    ) -> Result<SmallVec<[(u64, &'r StatusRule); 8]>, ChainError> {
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
    #[inline(always)]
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
        let statuses = self.statuses(receiver)?;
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
