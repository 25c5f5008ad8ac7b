//! Every operation on statuses in a host.

use std::cmp::Reverse;

use attributes_owner_chain::{AsHostMut, HostMut, Owner};

use crate::operation::Operation;
use crate::{Application, Ending, StatusError, StatusOutcome, StatusSnapshot};

/// Changes statuses in any [`HostMut`]. Effects are called as statuses change. Then triggers apply
/// theirs, and then handlers hear of the events.
///
/// A `name` is that of a status or of a label. Each operation gives [`StatusError::Unknown`] for one
/// that the rules lack, and the errors of [`ReadStatuses::statuses`](crate::ReadStatuses::statuses).
#[allow(clippy::missing_errors_doc, reason = "those that all share are listed once, above")]
pub trait WriteStatuses: AsHostMut {
    /// Takes an application through immunity, potency, resistance and stacking, in that order.
    ///
    /// # Errors
    ///
    /// [`StatusError::NotFinite`] and [`StatusError::Zero`].
    fn apply_status(
        &mut self,
        receiver: Owner,
        application: &Application<'_>,
    ) -> Result<StatusOutcome, StatusError> {
        application.validate()?;
        Operation::on(self.as_host_mut(), receiver, |it, receiver| {
            Ok(it.apply(receiver, receiver.rules.find(application.status)?, application, false)?)
        })
    }

    /// Removes every status with this name, but for what auras give. Says how many that was.
    fn cleanse(&mut self, owner: Owner, name: &str) -> Result<u32, StatusError> {
        remove(self.as_host_mut(), owner, name, None)
    }

    /// The same, for what one source has given.
    fn cleanse_from(
        &mut self,
        owner: Owner,
        name: &str,
        source: Owner,
    ) -> Result<u32, StatusError> {
        remove(self.as_host_mut(), owner, name, Some(source))
    }

    /// Takes up to `count` stacks of the statuses with this name, and says how many that was. Within
    /// a status, those that end soonest go first.
    fn take_stacks(&mut self, owner: Owner, name: &str, count: u32) -> Result<u32, StatusError> {
        Operation::on(self.as_host_mut(), owner, |it, receiver| {
            receiver.rules.know_tag(name)?;
            let mut taken = 0;
            for (id, _) in it.pick(receiver, |rule, _| rule.is(name))? {
                it.weaken(receiver, id, Ending::Removed, |status, timeline| {
                    taken += status.take_stacks(count - taken, timeline);
                })?;
            }
            Ok(taken)
        })
    }

    /// Removes up to `count` statuses that this type of dispel can at this `tier`, and says how many
    /// that was. The highest tier goes first, and then the newest. What auras give stays.
    fn dispel(
        &mut self,
        owner: Owner,
        kind: &str,
        tier: u32,
        count: u32,
    ) -> Result<u32, StatusError> {
        Operation::on(self.as_host_mut(), owner, |it, receiver| {
            receiver.rules.know_dispel_type(kind)?;
            let mut picked = it.pick(receiver, |rule, status| {
                rule.def
                    .dispel
                    .as_ref()
                    .is_some_and(|it| it.kind.as_str() == kind && it.tier <= tier)
                    && status.parts.iter().any(|part| !part.is_aura)
            })?;
            picked.sort_by_key(|&(id, rule)| {
                Reverse((rule.def.dispel.as_ref().map(|it| it.tier), id))
            });
            picked.truncate(count as usize);
            for &(id, _) in &picked {
                it.remove_parts_of(receiver, id, Ending::Dispelled, |part| !part.is_aura)?;
            }
            Ok(picked.len() as u32)
        })
    }

    /// Pauses the time and the effects of the statuses that it has with this name, or with `false`
    /// lets them go on. Applying one again does not resume it.
    fn set_suspended(
        &mut self,
        owner: Owner,
        name: &str,
        is_suspended: bool,
    ) -> Result<(), StatusError> {
        Operation::on(self.as_host_mut(), owner, |it, receiver| {
            receiver.rules.know_tag(name)?;
            for (id, _) in it.pick(receiver, |rule, _| rule.is(name))? {
                it.weaken(receiver, id, Ending::Removed, |status, _| {
                    status.is_suspended = is_suspended
                })?;
            }
            Ok(())
        })
    }

    /// Makes it immune to statuses with this name, or no longer. Those that it has stay.
    fn set_immune(&mut self, owner: Owner, name: &str, is_immune: bool) -> Result<(), StatusError> {
        Operation::on(self.as_host_mut(), owner, |it, receiver| {
            receiver.rules.know_tag(name)?;
            if it.peek(receiver)?.immunities.contains(name) != is_immune {
                let all = &mut it.statuses(receiver)?.immunities;
                _ = if is_immune { all.insert(name.into()) } else { all.remove(name) };
            }
            Ok(())
        })
    }

    /// Says that it has died, or with `false` that it lives again. The dead lose their auras, and
    /// neither keep nor receive any status but those that survive death.
    fn set_dead(&mut self, owner: Owner, is_dead: bool) -> Result<(), StatusError> {
        Operation::on(self.as_host_mut(), owner, |it, receiver| {
            it.statuses(receiver)?.is_dead = is_dead;
            if is_dead {
                it.statuses(receiver)?.diminished.clear();
                it.remove_parts(receiver, Ending::Death, |rule, _| !rule.def.survives_death)?;
                it.end_auras(receiver)?;
            }
            Ok(())
        })
    }

    /// Says who is inside an aura of `source` now. Those who have come get the status, with no end of
    /// its own, and those who have left lose it. Owners with no statuses are passed over.
    ///
    /// The aura ends when nobody is inside, when its source dies, and at the first step of time after
    /// its source is despawned. The source and the duration of `aura` are not used.
    ///
    /// # Errors
    ///
    /// As [`apply_status`](Self::apply_status).
    fn set_aura(
        &mut self,
        source: Owner,
        aura: &Application<'_>,
        inside: &[Owner],
    ) -> Result<(), StatusError> {
        aura.validate()?;
        Operation::on(self.as_host_mut(), source, |it, receiver| {
            receiver.rules.find(aura.status)?;
            let inside = if it.peek(receiver)?.is_dead { &[] } else { inside };
            Ok(it.set_aura(receiver, &aura.by(source), inside)?)
        })
    }

    /// Tells the effects of a status its standing again, if it is still there. That is for an effect
    /// whose work has been undone, or belongs elsewhere now.
    fn renew_effects(&mut self, owner: Owner, id: u64) -> Result<(), StatusError> {
        Operation::on(self.as_host_mut(), owner, |it, receiver| {
            let picked = it.pick(receiver, |_, status| status.id == id)?;
            Ok(picked.iter().try_for_each(|&(id, rule)| it.call_effects(receiver, rule, id))?)
        })
    }

    /// Puts a snapshot in the place of its statuses, with no event or trigger. Restore what
    /// their effects have changed, such as an attribute set, from the same moment.
    ///
    /// # Errors
    ///
    /// [`StatusError::Mismatch`].
    fn restore_statuses(
        &mut self,
        owner: Owner,
        snapshot: &StatusSnapshot,
    ) -> Result<(), StatusError> {
        Operation::on(self.as_host_mut(), owner, |it, receiver| snapshot.restore(it, receiver))
    }
}

impl<H: AsHostMut + ?Sized> WriteStatuses for H {}

fn remove(
    host: &mut dyn HostMut,
    owner: Owner,
    name: &str,
    source: Option<Owner>,
) -> Result<u32, StatusError> {
    Operation::on(host, owner, |it, receiver| {
        receiver.rules.know_tag(name)?;
        Ok(it.remove_parts(receiver, Ending::Removed, |rule, part| {
            rule.is(name) && !part.is_aura && (source.is_none() || part.source == source)
        })?)
    })
}
