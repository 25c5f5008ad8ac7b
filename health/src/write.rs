//! Every operation on health in a host.

use attributes_owner_chain::{AsHostMut, HostMut, Owner};

use crate::draft::{Draft, Events, Plan};
use crate::heal::whole;
use crate::hit::exchange;
use crate::party::Party;
use crate::state::Slot;
use crate::{
    Death, Heal, HealReceipt, Health, HealthChange, HealthError, Hit, HitReceipt, PoolStat,
    Protection, Stat,
};

/// Changes health in any [`HostMut`]. Each operation happens whole or not at all, and then handlers
/// hear of its events.
///
/// Amounts are made whole by the rules' `round`, and count as at most
/// [`MAX_POINTS`](crate::MAX_POINTS). Besides the errors that it lists, each operation gives
/// [`HealthError::BadNumber`] for a negative amount or one that is not finite,
/// [`HealthError::Unknown`] for a name, and those of [`ReadHealth::health`](crate::ReadHealth::health).
#[allow(clippy::missing_errors_doc, reason = "those that all share are listed once, above")]
pub trait WriteHealth: AsHostMut {
    /// Takes a hit through every [`Stage`](crate::Stage).
    #[inline]
    fn hit(&mut self, victim: Owner, hit: &Hit<'_>) -> Result<HitReceipt, HealthError> {
        let mut receipt = HitReceipt::default();
        Plan::commit(self.as_host_mut(), |host, plan| {
            exchange(host, victim, hit, plan, &mut receipt)
        })?;
        Ok(receipt)
    }

    /// Heals health, unless its owner is dead.
    fn heal(&mut self, owner: Owner, heal: &Heal) -> Result<HealReceipt, HealthError> {
        operate(self.as_host_mut(), owner, |draft, events| draft.heal(heal, events))
    }

    /// Kills, whatever protects it and with no veto.
    ///
    /// # Errors
    ///
    /// [`HealthError::Dead`].
    fn kill(&mut self, owner: Owner, killer: impl Into<Option<Owner>>) -> Result<(), HealthError> {
        let death = Death { killer: killer.into(), overkill: 0 };
        operate(self.as_host_mut(), owner, |draft, events| {
            draft.require_life().map(|()| draft.die(death, events))
        })
    }

    /// Starts a new life with a `share` of the maximum from 0 to 1, at least 1 point, and the
    /// profile's shields. Gives the health that it has.
    ///
    /// # Errors
    ///
    /// [`HealthError::Alive`].
    fn revive(&mut self, owner: Owner, share: impl Into<f64>) -> Result<u64, HealthError> {
        let share = share.into();
        if !(0.0..=1.0).contains(&share) {
            return Err(HealthError::BadNumber { what: "the share of a revival", value: share });
        }
        operate(self.as_host_mut(), owner, |draft, events| {
            let (profile, now, state) = (draft.profile, draft.now, &mut *draft.state);
            state.death.take().ok_or(HealthError::Alive(owner))?;
            let (health, _) = whole(profile.combat.round, share * state.life.max as f64);
            let health = state.life.add(&profile.life, health.max(1), now);
            state.protect(Protection::Invulnerable, profile.invulnerable_after_revive, now);
            state.shields.extend(profile.own_shields(now));
            draft.tell(events, || HealthChange::Revived { health });
            for rule in profile.shields.iter().map(|&id| &profile.combat.shield(id).pool) {
                draft.tell(events, || HealthChange::ShieldAdded { shield: rule.name.clone() });
            }
            draft.catch_up(events)?;
            Ok(health)
        })
    }

    /// Adds to a shield, which it need not have yet, and starts its duration again. Gives how much
    /// fitted under the shield's `max`.
    ///
    /// # Errors
    ///
    /// [`HealthError::Dead`].
    fn add_shield(
        &mut self,
        owner: Owner,
        shield: &str,
        amount: impl Into<f64>,
    ) -> Result<u64, HealthError> {
        let amount = HealthError::amount("the amount of a shield", amount.into())?;
        operate(self.as_host_mut(), owner, |draft, events| {
            let combat = &draft.profile.combat;
            let (id, (points, _)) = (combat.find_shield(shield)?, whole(combat.round, amount));
            draft.require_life()?;
            Ok(draft.add_to_shield(id, points, events)?)
        })
    }

    /// Takes a shield away, if it has it.
    fn remove_shield(&mut self, owner: Owner, shield: &str) -> Result<(), HealthError> {
        operate(self.as_host_mut(), owner, |draft, events| {
            let id = draft.profile.combat.find_shield(shield)?;
            draft.drop_shields(events, |it| it.id == id);
            Ok(())
        })
    }

    /// Protects it for `ticks`, unless it is protected for longer. `u64::MAX` is until further notice.
    ///
    /// # Errors
    ///
    /// [`HealthError::Dead`].
    fn protect(
        &mut self,
        owner: Owner,
        protection: Protection,
        ticks: u64,
    ) -> Result<(), HealthError> {
        operate(self.as_host_mut(), owner, |draft, _| {
            draft.require_life().map(|()| draft.state.protect(protection, ticks, draft.now))
        })
    }

    /// Ends a protection, if it has it.
    fn unprotect(&mut self, owner: Owner, protection: Protection) -> Result<(), HealthError> {
        operate(self.as_host_mut(), owner, |draft, _| {
            draft.state.protected_until[protection as usize] = 0;
            Ok(())
        })
    }

    /// Takes each cost from its pool, all or none. Health may be among them, and is left at least 1.
    ///
    /// # Errors
    ///
    /// [`HealthError::NotEnough`] and [`HealthError::Dead`].
    fn spend<'a>(
        &mut self,
        owner: Owner,
        costs: impl IntoIterator<Item = (&'a str, impl Into<f64>)>,
    ) -> Result<(), HealthError> {
        operate(self.as_host_mut(), owner, |draft, events| {
            draft.require_life()?;
            costs.into_iter().try_for_each(|(name, cost)| {
                let cost = HealthError::amount("a cost", cost.into())?;
                let (slot, (cost, _)) =
                    (draft.profile.slot(name)?, whole(draft.profile.combat.round, cost));
                let has = draft.state.pool(slot).map_or(0, |pool| pool.current);
                let needed = cost + u64::from(matches!(slot, Slot::Life));
                if needed > has {
                    return Err(HealthError::NotEnough { pool: name.into(), needed, has });
                }
                draft.shift(slot, -(cost as i64), events);
                Ok(())
            })
        })
    }

    /// Adds to a named pool or a shield that it has, or with a negative `amount` drains it, as far as that goes. Gives the
    /// change.
    ///
    /// # Errors
    ///
    /// [`HealthError::HealthIsNoPlainPool`].
    fn adjust_pool(
        &mut self,
        owner: Owner,
        pool: &str,
        amount: impl Into<f64>,
    ) -> Result<i64, HealthError> {
        let amount = amount.into();
        let size = HealthError::amount("an adjustment", amount.abs())?;
        operate(self.as_host_mut(), owner, |draft, events| {
            let points = whole(draft.profile.combat.round, size).0 as i64;
            match draft.profile.slot(pool)? {
                Slot::Life => Err(HealthError::HealthIsNoPlainPool),
                slot => Ok(draft.shift(slot, if amount < 0.0 { -points } else { points }, events)),
            }
        })
    }

    /// Sets the owner's own value of a stat, which must be in its range. That counts while no
    /// [`HealthStats`](crate::HealthStats) hook answers for it. A shield's lasts as long as the shield.
    ///
    /// # Errors
    ///
    /// [`HealthError::NoSuchStat`].
    fn set_stat<'a>(
        &mut self,
        owner: Owner,
        stat: impl Into<PoolStat<'a>>,
        value: impl Into<f64>,
    ) -> Result<(), HealthError> {
        let (host, PoolStat { pool, stat }, value) =
            (self.as_host_mut(), stat.into(), value.into());
        host.read(|host| Party::with_health(host, owner).map(drop))?;
        let Health { profile, state, stats, .. } = host.quietly(owner)?;
        let slot = profile.slot_of(pool, stat)?;
        let rule = profile.rule(slot);
        if !rule.range_of(stat).contains(&value) {
            return Err(HealthError::BadNumber { what: stat.word(), value });
        }
        let lacking =
            || HealthError::NoSuchStat { stat, of: format!("{owner}, which has no `{pool}`") };
        let pool = state.pool(slot).ok_or_else(lacking)?;
        let before = (*stats, *pool);
        match stat.index() {
            Some(index) => stats[index] = value + 0.0,
            None if stat == Stat::Regeneration => pool.own_rate = rule.hold_rate(value),
            None => pool.own_max = rule.hold_max(value),
        }
        let is_resized = stat.index().is_none() && stat != Stat::Regeneration && !pool.is_fresh;
        if before != (*stats, *pool) {
            host.note_change(owner, std::any::TypeId::of::<Health>());
        }
        if is_resized { operate(host, owner, |_, _| Ok(())) } else { Ok(()) }
    }

    /// Puts it in a team, or with `None` in none.
    fn set_team<'a>(
        &mut self,
        owner: Owner,
        team: impl Into<Option<&'a str>>,
    ) -> Result<(), HealthError> {
        let host = self.as_host_mut();
        let team = team.into();
        if host
            .read(|host| Party::with_health(host, owner).map(|it| it.1.team.as_deref() != team))?
        {
            host.writable::<Health>(owner)?.team = team.map(Into::into);
        }
        Ok(())
    }
}

impl<H: AsHostMut + ?Sized> WriteHealth for H {}

#[inline]
pub(crate) fn operate<T>(
    host: &mut dyn HostMut,
    owner: Owner,
    operation: impl FnOnce(&mut Draft<'_>, &mut Events) -> Result<T, HealthError>,
) -> Result<T, HealthError> {
    Plan::commit(host, |host, plan| {
        let (mut draft, events) = Draft::open(host, owner, plan)?;
        operation(&mut draft, events)
    })
}

impl Draft<'_> {
    /// Moves a pool by as much of `points` as it can go, and says how much that was.
    fn shift(&mut self, slot: Slot, points: i64, events: &mut Events) -> i64 {
        let (rule, now) = (self.profile.rule(slot), self.now);
        let Some(pool) = self.state.pool(slot) else { return 0 };
        let before = pool.current;
        match points {
            ..0 => pool.take(rule, points.unsigned_abs(), now),
            _ => pool.add(rule, points.unsigned_abs(), now),
        };
        let after = pool.current;
        if before != after {
            self.tell(events, || HealthChange::PoolChanged {
                pool: rule.name.clone(),
                before,
                after,
            });
            self.drop_spent_shields(events);
        }
        after as i64 - before as i64
    }
}
