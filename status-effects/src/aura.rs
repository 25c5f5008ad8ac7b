//! Statuses that last for as long as their receiver is inside, and their source goes on.

use std::collections::BTreeSet;

use attributes_owner_chain::{ChainError, Owner};

use crate::application::measure;
use crate::operation::Operation;
use crate::receiver::Receiver;
use crate::rules::StatusRule;
use crate::state::Part;
use crate::{Application, Ending, Incoming, StatusOutcome};

impl Operation<'_> {
    /// Makes `inside` those who have an aura of `source`.
    pub(crate) fn set_aura(
        &mut self,
        source: &Receiver,
        aura: &Application<'_>,
        inside: &[Owner],
    ) -> Result<(), ChainError> {
        let is_ours = |rule: &StatusRule, part: &Part| {
            part.is_aura && part.source == Some(source.owner) && *rule.name == *aura.status
        };
        let before = self.peek(source)?.auras.get(aura.status).cloned().unwrap_or_default();
        let mut unseen = BTreeSet::from_iter(inside);
        for &owner in before.iter().filter(|owner| !unseen.contains(owner)) {
            if let Some(receiver) = self.host.read(|host| Receiver::find(host, owner))? {
                self.remove_parts(&receiver, Ending::LeftAura, is_ours)?;
            }
        }
        let mut members = Vec::new();
        for &owner in inside.iter().filter(|owner| unseen.remove(owner)) {
            let Some(receiver) = self.host.read(|host| Receiver::find(host, owner))? else {
                continue;
            };
            let Ok(rule) = receiver.rules.find(aura.status) else { continue };
            let held =
                self.pick(&receiver, |rule, it| it.parts.iter().any(|it| is_ours(rule, it)))?;
            let outcome = match held.first() {
                Some(&(id, rule)) => self.adjust_aura(&receiver, rule, id, aura)?,
                None => self.apply(&receiver, rule, aura, true)?,
            };
            if !matches!(outcome, StatusOutcome::Immune | StatusOutcome::Resisted) {
                members.push(owner);
            }
        }
        if self.peek(source)?.auras.get(aura.status).map_or(&[][..], |it| it) == members {
            return Ok(());
        }
        let auras = &mut self.statuses(source)?.auras;
        match members.is_empty() {
            true => auras.remove(aura.status),
            false => auras.insert(aura.status.into(), members),
        };
        Ok(())
    }

    /// Gives what an aura has given another magnitude or number of stacks, in place.
    fn adjust_aura(
        &mut self,
        receiver: &Receiver,
        rule: &StatusRule,
        id: u64,
        aura: &Application<'_>,
    ) -> Result<StatusOutcome, ChainError> {
        let (base, stacks) =
            (aura.magnitude.unwrap_or(rule.def.magnitude), rule.stacks_of(aura.stacks));
        let is_stale = |it: &Part| {
            it.is_aura
                && it.source == aura.source
                && (it.strength.base, it.stacks) != (base, stacks)
        };
        if !self.pick(receiver, |_, it| it.id == id && it.parts.iter().any(is_stale))?.is_empty() {
            let status = Incoming { rule, receiver: receiver.owner, source: aura.source };
            let strength = self.host.read(|host| measure(host, status, base))?;
            self.weaken(receiver, id, Ending::LeftAura, |status, _| {
                let stale = status.parts.iter_mut().filter(|it| is_stale(it));
                stale.for_each(|it| (it.strength, it.stacks) = (strength, stacks));
            })?;
        }
        Ok(StatusOutcome::Refreshed)
    }

    pub(crate) fn end_auras(&mut self, source: &Receiver) -> Result<(), ChainError> {
        let names = Vec::from_iter(self.peek(source)?.auras.keys().cloned());
        names.iter().try_for_each(|name| self.set_aura(source, &Application::of(name), &[]))
    }
}
