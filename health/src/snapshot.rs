//! A health's state by name, for saves.

use std::collections::BTreeMap;
use std::sync::Arc;

use attributes_owner_chain::Owner;
use serde::{Deserialize, Serialize};

use crate::pool::{Pool, PoolRule};
use crate::stat::COMBAT_STATS;
use crate::state::{Shield, Slot};
use crate::{Death, Health, HealthError, HealthRules, Stat};

/// A health's state by name, from [`Vitals::snapshot`](crate::Vitals::snapshot). Its times count
/// from the moment at which it was taken, so it can be restored on any timeline.
///
/// Of the stats it has only those that [`set_stat`](crate::WriteHealth::set_stat) has changed, so a
/// patch to a profile reaches old saves.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HealthSnapshot {
    profile: Option<Arc<str>>,
    age: u64,
    /// Health, the named pools and the shields.
    pools: BTreeMap<Arc<str>, SavedPool>,
    stats: BTreeMap<Stat, f64>,
    team: Option<Arc<str>>,
    death: Option<Death>,
    protected_until: [u64; 2],
    carries: [f64; 2],
    sequence: Option<u64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct SavedPool {
    pool: Pool,
    /// The maximum, rate and period that its rules had.
    rule: (u64, i64, u64),
    ends_at: Option<u64>,
}

impl HealthSnapshot {
    /// Gives the killer, if there is one, the id that `remap` makes of its own.
    pub fn remap(&mut self, remap: impl FnOnce(Owner) -> Option<Owner>) {
        if let Some(death) = &mut self.death {
            death.killer = death.killer.and_then(remap);
        }
    }
}

impl Health {
    /// The health that a snapshot was taken of. Pools that its profile has gained since are new.
    ///
    /// # Errors
    ///
    /// [`HealthError::Unknown`] for a name that `rules` lack, and [`HealthError::Mismatch`].
    pub fn restore(rules: &HealthRules, snapshot: &HealthSnapshot) -> Result<Self, HealthError> {
        let HealthSnapshot {
            profile,
            age,
            pools,
            stats,
            team,
            death,
            protected_until,
            carries,
            sequence,
        } = snapshot;
        let profile = profile.as_ref().map_or(Ok(&rules.plain), |name| rules.profile(name))?;
        let mut health = Self {
            team: team.clone(),
            first_age: *age,
            sequence: *sequence,
            ..Self::of(profile.clone())
        };
        let state = &mut health.state;
        (state.death, state.protected_until, state.shields) =
            (*death, *protected_until, Vec::new());
        state.carries = [HealthError::carry(carries[0])?, HealthError::carry(carries[1])?];
        if sequence.is_some_and(|it| it > u64::MAX / 2) {
            return Err(HealthError::Mismatch("its sequence number is out of range"));
        }
        for (name, saved) in pools {
            let slot = profile.slot(name)?;
            let pool = saved.restore(profile.rule(slot), *age)?;
            match slot {
                Slot::Life => state.life = pool,
                Slot::Named(index) => state.pools[index] = pool,
                Slot::Shield(id) => state.shields.push(Shield { id, pool, ends_at: saved.ends_at }),
            }
        }
        state.shields.sort_unstable_by_key(|shield| shield.id);
        if death.is_some() != (state.life.current == 0) || (death.is_some() && state.life.is_fresh)
        {
            return Err(HealthError::Mismatch("only the dead have no health, and all of them"));
        }
        for (&stat, &value) in stats {
            let index = stat.index().filter(|_| stat.range().contains(&value));
            health.stats[index.ok_or(HealthError::Mismatch("a stat is out of range"))?] = value;
        }
        Ok(health)
    }

    pub(crate) fn snapshot(&self, age: u64) -> HealthSnapshot {
        let Self { profile, state, .. } = self;
        let ends = std::iter::repeat_n(None, 1 + state.pools.len());
        let ends = ends.chain(state.shields.iter().map(|shield| shield.ends_at));
        let pools = state.all(profile).zip(ends).map(|((rule, &(mut pool)), ends_at)| {
            pool.settle(rule, age);
            (
                rule.name.clone(),
                SavedPool { pool, rule: (rule.max, rule.rate, rule.period), ends_at },
            )
        });
        let changed = (0..COMBAT_STATS).filter(|&index| self.stats[index] != profile.stats[index]);
        HealthSnapshot {
            profile: profile.name.clone(),
            age,
            pools: pools.collect(),
            stats: changed.map(|index| (Stat::WORDS[index].1, self.stats[index])).collect(),
            team: self.team.clone(),
            death: state.death,
            protected_until: state.protected_until,
            carries: state.carries,
            sequence: self.sequence,
        }
    }
}

impl SavedPool {
    fn restore(&self, rule: &PoolRule, age: u64) -> Result<Pool, HealthError> {
        let (mut pool, (max, rate, period)) = (self.pool, self.rule);
        pool.own_max = if pool.own_max == max { rule.max } else { pool.own_max };
        pool.own_rate = if pool.own_rate == rate { rule.rate } else { pool.own_rate };
        pool.resume(age, period == rule.period);
        let unsound = HealthError::Mismatch("a pool is out of range");
        if pool.is_sound(rule) { Ok(pool) } else { Err(unsound) }
    }
}
