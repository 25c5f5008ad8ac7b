//! A health's state by name, for saves.

use std::collections::BTreeMap;
use std::sync::Arc;

use attributes_document::{Name, NameKind, Patch};
use attributes_owner_chain::plumbing::{Countdown, SavedCountdown, Timed, Wait};
use attributes_owner_chain::{Owner, Tick};
use serde::{Deserialize, Serialize};

use crate::pool::{Pool, PoolRule};
use crate::stat::COMBAT_STATS;
use crate::state::{Enrolment, Shield, Slot};
use crate::system::WAKE;
use crate::{Death, Gauge, HEALTH, Health, HealthError, HealthRules, Stat};

/// A health's state by name, from [`Vitals::snapshot`](crate::Vitals::snapshot). Its times count
/// from the moment at which it was taken, so it can be restored on any timeline.
///
/// Of the stats it has only those that [`set_stat`](crate::WriteHealth::set_stat) has changed, so a
/// patch to a profile reaches old saves.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct HealthSnapshot {
    profile: Option<Arc<str>>,
    age: u64,
    /// Health, the named pools and the shields.
    pools: BTreeMap<Arc<str>, SavedPool>,
    stats: BTreeMap<Box<str>, f64>,
    team: Team,
    death: Option<Death>,
    protected_until: [u64; 2],
    carries: [f64; 2],
    sequence: Option<u64>,
    wake: Option<SavedCountdown>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Team {
    OfProfile,
    Own(Option<Arc<str>>),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct SavedPool {
    current: u64,
    max: u64,
    rate: i64,
    /// The progress towards the next point, which counts only under the same period.
    carry: i64,
    period: u64,
    /// How long its rate still rests.
    delay: u64,
    anchor: Option<Gauge>,
    is_fresh: bool,
    /// Where they are not those of its rules.
    own_max: Option<u64>,
    own_rate: Option<i64>,
    ends_in: Option<u64>,
}

impl HealthSnapshot {
    /// Gives the killer, if there is one, the id that `remap` makes of its own.
    pub fn remap(&mut self, remap: impl FnOnce(Owner) -> Option<Owner>) {
        if let Some(death) = &mut self.death {
            death.killer = death.killer.and_then(remap);
        }
    }

    /// Shows `patch` its profile and its pools, and does what that says. The number of a pool is its `current`.
    pub fn patch(&mut self, patch: &mut dyn Patch) {
        let had_a_profile = self.profile.is_some();
        patch.optional(NameKind::Profile, &mut self.profile);
        let Some((name, mut life)) = self.pools.remove_entry(HEALTH) else { return };
        if had_a_profile && self.profile.is_none() {
            life.own_max = Some(life.max);
        }
        let pool = NameKind::Pool.named("").within(self.profile.as_deref());
        patch.keys(|_| pool, &mut self.pools, |_, _| false);
        if self.pools.insert(name, life).is_some() {
            patch.collide(NameKind::Pool.named(HEALTH));
        }
        for (name, saved) in &mut self.pools {
            saved.rescale(|it| patch.count(Name { text: name, ..pool }, "current", it));
        }
    }

    /// Follows a patch that has a new health start as `new` where it started as `old`, in all that
    /// this has not changed since.
    #[doc(hidden)]
    pub fn rebase(&mut self, old: &Self, new: &Self) {
        if self.profile != old.profile {
            return;
        }
        self.profile.clone_from(&new.profile);
        for (name, fresh) in &new.pools {
            match (self.pools.get_mut(name), old.pools.get(name)) {
                (Some(own), Some(old)) if own.own_max == old.own_max => own.own_max = fresh.own_max,
                (None, None) if self.death.is_none() => _ = self.pools.insert(name.clone(), *fresh),
                _ => {}
            }
        }
    }
}

impl Health {
    /// The health that a snapshot was taken of. Pools that its profile has gained since are new.
    ///
    /// # Errors
    ///
    /// [`HealthError::Unknown`] for a name that `rules` lack, and [`HealthError::Mismatch`].
    pub fn restore(rules: &HealthRules, saved: &HealthSnapshot) -> Result<Self, HealthError> {
        let HealthSnapshot { age, death, protected_until, carries, sequence, .. } = *saved;
        let profile = saved.profile.as_ref().map_or(Ok(&rules.plain), |it| rules.profile(it))?;
        let mut health = Self::of(profile.clone());
        (health.first_age, health.sequence, health.wake) = (age, sequence, saved.wake.into());
        if let Team::Own(team) = &saved.team {
            health.team.clone_from(team);
        }
        let state = &mut health.state;
        (state.death, state.protected_until, state.shields) = (death, protected_until, Vec::new());
        state.carries = [HealthError::carry(carries[0])?, HealthError::carry(carries[1])?];
        state.pools.iter_mut().for_each(|pool| pool.since = age);
        for (name, saved) in &saved.pools {
            let slot = profile.slot(name)?;
            let pool = saved.restore(profile.rule(slot), age)?;
            let ends_at = saved.ends_in.map(|ticks| age.saturating_add(ticks));
            match slot {
                Slot::Life => state.life = pool,
                Slot::Named(index) => state.pools[index] = pool,
                Slot::Shield(id) => state.shields.push(Shield { id, pool, ends_at }),
            }
        }
        state.shields.sort_unstable_by_key(|shield| shield.id);
        if death.is_some() != (state.life.current == 0) || (death.is_some() && state.life.is_fresh)
        {
            return Err(HealthError::Mismatch("only the dead have no health, and all of them"));
        }
        for (name, &value) in &saved.stats {
            let stat =
                Stat::WORDS.iter().find(|it| *it.0 == **name && it.1.range().contains(&value));
            let index = stat.and_then(|it| it.1.index());
            health.stats[index.ok_or(HealthError::Mismatch("a stat is out of range"))?] = value;
        }
        Ok(health)
    }
}

impl Timed for Health {
    type Snapshot = HealthSnapshot;

    fn snapshot(&self, owner: Owner, now: Tick) -> HealthSnapshot {
        let (Self { profile, state, .. }, age) = (self, self.age(now));
        let ends = std::iter::repeat_n(None, 1 + state.pools.len());
        let ends = ends.chain(state.shields.iter().map(|shield| shield.ends_at));
        let (mut pools, mut stats) = (BTreeMap::new(), BTreeMap::new());
        pools.extend(state.all(profile).zip(ends).map(|((rule, &pool), ends_at)| {
            (rule.name.clone(), SavedPool::of(pool, rule, ends_at, age))
        }));
        let changed = (0..COMBAT_STATS).filter(|&index| self.stats[index] != profile.stats[index]);
        stats.extend(changed.map(|index| (Stat::WORDS[index].0.into(), self.stats[index])));
        let is_a_copy = self.enrolment.is_some_and(|it| it.owner != owner);
        HealthSnapshot {
            profile: profile.name.clone(),
            age,
            pools,
            stats,
            team: if self.team == profile.team {
                Team::OfProfile
            } else {
                Team::Own(self.team.clone())
            },
            death: state.death,
            protected_until: state.protected_until,
            carries: state.carries,
            sequence: self.sequence.filter(|_| !is_a_copy),
            wake: self.wake.save(now).filter(|it| it.left > 0 && !is_a_copy),
        }
    }

    fn waits<'a>(&'a mut self, owner: Owner, at: Tick, waits: &mut Vec<Wait<'a>>) {
        self.enrolment = self.sequence.map(|_| Enrolment { owner, at });
        if self.wake != Countdown::Never {
            waits.push(Wait { countdown: &mut self.wake, phase: WAKE, owner, task: 0 });
        }
    }
}

impl SavedPool {
    /// Puts its points in other units. Its maximum goes with them, so that the change is no gain or loss.
    fn rescale(&mut self, mut convert: impl FnMut(u64) -> u64) {
        let anchor = self.anchor.iter_mut().flat_map(|it| [&mut it.current, &mut it.max]);
        let all = [&mut self.current, &mut self.max].into_iter().chain(&mut self.own_max);
        // A change of units neither kills nor revives.
        all.chain(anchor).filter(|it| **it > 0).for_each(|it| *it = convert(*it).max(1));
    }

    fn of(mut pool: Pool, rule: &PoolRule, ends_at: Option<u64>, age: u64) -> Self {
        pool.settle(rule, age);
        let Pool { current, max, rate, carry, since, anchor, is_fresh, own_max, own_rate } = pool;
        Self {
            current,
            max,
            rate,
            carry,
            period: rule.period,
            delay: since.saturating_sub(age),
            anchor,
            is_fresh,
            own_max: Some(own_max).filter(|&it| it != rule.max),
            own_rate: Some(own_rate).filter(|&it| it != rule.rate),
            ends_in: ends_at.map(|end| end.saturating_sub(age)),
        }
    }

    fn restore(&self, rule: &PoolRule, age: u64) -> Result<Pool, HealthError> {
        let Self { current, max, rate, anchor, is_fresh, .. } = *self;
        let pool = Pool {
            current,
            max,
            rate,
            carry: if self.period == rule.period { self.carry } else { 0 },
            since: age.saturating_add(self.delay),
            anchor,
            is_fresh,
            own_max: self.own_max.unwrap_or(rule.max),
            own_rate: self.own_rate.unwrap_or(rule.rate),
        };
        let unsound = HealthError::Mismatch("a pool is out of range");
        if pool.is_sound(rule) { Ok(pool) } else { Err(unsound) }
    }
}
