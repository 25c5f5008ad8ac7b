//! Finding an owner's statuses and effects in a host.

use attributes_owner_chain::{Chain, ChainError, Commands, Failure, Hook, Host, Owner};
use smallvec::SmallVec;

use crate::{StatusEffect, StatusError, StatusEvent, StatusRules, Statuses};

/// An owner that has statuses, and what an operation needs to know of it.
pub(crate) struct Receiver {
    pub(crate) owner: Owner,
    pub(crate) rules: StatusRules,
    /// Clones, since they are called while the host is being changed.
    effects: SmallVec<Hook, 2>,
    pub(crate) is_heard: bool,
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
