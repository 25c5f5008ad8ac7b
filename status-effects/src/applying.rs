//! The steps of an application, in their order.

use attributes_owner_chain::{Chain, ChainError, Owner, Site};

use crate::operation::Operation;
use crate::receiver::Receiver;
use crate::rules::StatusRule;
use crate::state::{Part, Status};
use crate::{Application, Ending, Per, StatusChange, StatusOutcome, Statuses, Trigger};

impl Operation<'_> {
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
                return self.tell(receiver, rule, source, change_of(outcome, 0)).map(|()| outcome);
            }
        };
        let is_removed = |it: &StatusRule, part: &Part| {
            it.id != rule.id
                && it.is_any(&rule.def.removes)
                && (!part.is_aura || it.is_any(&rule.def.blocks))
        };
        if !rule.def.removes.is_empty() {
            self.remove_parts(receiver, Ending::Displaced, is_removed)?;
        }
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
        self.tell(receiver, rule, source, change_of(outcome, stacks))?;
        if outcome == StatusOutcome::Resisted {
            return Ok(outcome);
        }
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
        let mut same = self.peek(receiver)?.active.iter().filter(|it| it.rule == rule.id);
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
}

fn change_of(outcome: StatusOutcome, stacks: u32) -> StatusChange {
    match outcome {
        StatusOutcome::Applied => StatusChange::Applied { stacks },
        StatusOutcome::Stacked => StatusChange::Stacked { stacks },
        StatusOutcome::Refreshed => StatusChange::Refreshed,
        StatusOutcome::Immune => StatusChange::Immune,
        StatusOutcome::Resisted => StatusChange::Resisted,
    }
}
