//! Statuses that last for as long as their receiver is inside, and their source goes on.

use std::collections::BTreeSet;

use attributes_owner_chain::{ChainError, Owner};

use crate::operation::{Operation, Receiver};
use crate::rules::StatusRule;
use crate::state::Part;
use crate::{Application, Ending, StatusOutcome};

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
        let before = self.statuses(source)?.auras.get(aura.status).cloned().unwrap_or_default();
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
            let base = aura.magnitude.unwrap_or(rule.def.magnitude);
            let is_current = |part: &Part| part.strength.base == base;
            self.remove_parts(&receiver, Ending::LeftAura, |rule, it| {
                is_ours(rule, it) && !is_current(it)
            })?;
            let has_it = !self
                .pick(&receiver, |rule, it| it.parts.iter().any(|it| is_ours(rule, it)))?
                .is_empty();
            let is_refused =
                |outcome| matches!(outcome, StatusOutcome::Immune | StatusOutcome::Resisted);
            if has_it || !is_refused(self.apply(&receiver, rule, aura, true)?) {
                members.push(owner);
            }
        }
        let auras = &mut self.statuses(source)?.auras;
        match members.is_empty() {
            true => auras.remove(aura.status),
            false => auras.insert(aura.status.into(), members),
        };
        Ok(())
    }

    pub(crate) fn end_auras(&mut self, source: &Receiver) -> Result<(), ChainError> {
        let names = Vec::from_iter(self.statuses(source)?.auras.keys().cloned());
        names.iter().try_for_each(|name| self.set_aura(source, &Application::of(name), &[]))
    }
}
