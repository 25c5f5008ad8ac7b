//! What an owner's health is made of.

use std::fmt;
use std::sync::Arc;

use attributes_document::Unknown;
use attributes_owner_chain::plumbing::Countdown;
use attributes_owner_chain::{Owner, Tick};
use serde::{Deserialize, Serialize};

use crate::pool::{Kind, Pool, PoolRule};
use crate::rules::{Profile, ShieldId};
use crate::stat::CombatStats;
use crate::{HEALTH, HealthError, HealthRules, Stat};

/// An owner's health, shields and named pools, to hand to a host as its state.
///
/// It has no getter, since its numbers depend on the time and on hooks. Use
/// [`ReadHealth`](crate::ReadHealth) and [`WriteHealth`](crate::WriteHealth) on the host.
pub struct Health {
    pub(crate) profile: Arc<Profile>,
    pub(crate) state: State,
    /// While no hook answers for them.
    pub(crate) stats: CombatStats,
    pub(crate) team: Option<Arc<str>>,
    /// Its age when it was enrolled. Its moments are ages, so that they mean the same on any timeline.
    pub(crate) first_age: u64,
    pub(crate) enrolment: Option<Enrolment>,
    /// Orders the events of one poll, from its first enrolment on.
    pub(crate) sequence: Option<u64>,
    /// Until a task has it polled.
    pub(crate) wake: Countdown,
}

/// What ties a health to a timeline, from the first time that it is polled.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Enrolment {
    /// A copy that is given to another owner is enrolled anew.
    pub(crate) owner: Owner,
    pub(crate) at: Tick,
}

/// The part that hits, heals and time change.
#[derive(Debug)]
pub(crate) struct State {
    pub(crate) life: Pool,
    /// In the order of the profile's.
    pub(crate) pools: Vec<Pool>,
    /// In the order in which they take damage.
    pub(crate) shields: Vec<Shield>,
    pub(crate) death: Option<Death>,
    /// When each [`Protection`] ends.
    pub(crate) protected_until: [u64; 2],
    /// What rounding has left over of its lifesteal, and of what it reflects.
    pub(crate) carries: [f64; 2],
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Shield {
    pub(crate) id: ShieldId,
    pub(crate) pool: Pool,
    pub(crate) ends_at: Option<u64>,
}

/// How a life ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Death {
    /// Who is credited with it. That owner may have been despawned.
    pub killer: Option<Owner>,
    /// By how much the last hit was more than enough.
    pub overkill: u64,
}

/// What an owner can be safe from for a while.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Protection {
    /// No hit lands.
    Invulnerable,
    /// Hits land, and leave it at least 1 health.
    Undying,
}

/// Health, a named pool or a shield.
#[derive(Clone, Copy)]
pub(crate) enum Slot {
    Life,
    Named(usize),
    Shield(ShieldId),
}

impl Health {
    /// A full health under the default rules, with no profile. Its maximum is held to at least 1.
    pub fn new(max: u64) -> Self {
        HealthRules::default().plain_health(max)
    }

    /// The name of its profile, if it has one.
    pub fn profile(&self) -> Option<&str> {
        self.profile.name.as_deref()
    }

    pub(crate) fn of(profile: Arc<Profile>) -> Self {
        let (state, stats, team) = (State::new(&profile), profile.stats, profile.team.clone());
        let wake = Countdown::Never;
        Self { profile, state, stats, team, first_age: 0, enrolment: None, sequence: None, wake }
    }

    #[inline]
    pub(crate) fn age(&self, now: Tick) -> u64 {
        let enrolled_for = self.enrolment.map_or(0, |it| now.0.saturating_sub(it.at.0));
        self.first_age.saturating_add(enrolled_for)
    }
}

/// `clone_from` keeps the memory that it has, which makes a checkpoint cheap.
impl Clone for Health {
    fn clone(&self) -> Self {
        Self {
            profile: self.profile.clone(),
            state: self.state.clone(),
            team: self.team.clone(),
            ..*self
        }
    }

    fn clone_from(&mut self, source: &Self) {
        let Self { profile, state, stats, team, first_age, enrolment, sequence, wake } = source;
        if !Arc::ptr_eq(&self.profile, profile) || self.team != *team {
            (self.profile, self.team) = (profile.clone(), team.clone());
        }
        self.state.clone_from(state);
        (self.stats, self.first_age, self.enrolment) = (*stats, *first_age, *enrolment);
        (self.sequence, self.wake) = (*sequence, *wake);
    }
}

impl fmt::Debug for Health {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { profile, state, stats, team, first_age, enrolment, .. } = self;
        f.debug_tuple("Health")
            .field(&(&profile.name, state, stats, team, first_age, enrolment))
            .finish()
    }
}

impl State {
    pub(crate) fn new(profile: &Profile) -> Self {
        Self {
            life: Pool::new(&profile.life, 0),
            pools: profile.pools.iter().map(|rule| Pool::new(rule, 0)).collect(),
            shields: profile.own_shields(0).collect(),
            death: None,
            protected_until: [0; 2],
            carries: [0.0; 2],
        }
    }

    /// Health, the named pools and the shields.
    pub(crate) fn all<'a>(
        &self,
        profile: &'a Profile,
    ) -> impl Iterator<Item = (&'a PoolRule, &Pool)> {
        let shields = self.shields.iter().map(|it| (&profile.combat.shield(it.id).pool, &it.pool));
        [(&profile.life, &self.life)]
            .into_iter()
            .chain(profile.pools.iter().zip(&self.pools))
            .chain(shields)
    }

    #[inline(always)]
    pub(crate) fn try_for_each<'a, E>(
        &mut self,
        profile: &'a Profile,
        mut change: impl FnMut(&'a PoolRule, &mut Pool) -> Result<(), E>,
    ) -> Result<(), E> {
        change(&profile.life, &mut self.life)?;
        for (rule, pool) in profile.pools.iter().zip(&mut self.pools) {
            change(rule, pool)?;
        }
        for shield in &mut self.shields {
            change(&profile.combat.shield(shield.id).pool, &mut shield.pool)?;
        }
        Ok(())
    }

    #[inline]
    pub(crate) fn is_protected(&self, protection: Protection, now: u64) -> bool {
        self.protected_until[protection as usize] > now
    }

    /// Never shortens it.
    #[inline]
    pub(crate) fn protect(&mut self, protection: Protection, ticks: u64, now: u64) {
        let until = &mut self.protected_until[protection as usize];
        *until = now.saturating_add(ticks).max(*until);
    }

    /// None, for a shield that it does not have.
    pub(crate) fn pool(&mut self, slot: Slot) -> Option<&mut Pool> {
        match slot {
            Slot::Life => Some(&mut self.life),
            Slot::Named(index) => Some(&mut self.pools[index]),
            Slot::Shield(id) => self.place_of(id).ok().map(|place| &mut self.shields[place].pool),
        }
    }

    /// Where the shield is, or where it would go.
    pub(crate) fn place_of(&self, id: ShieldId) -> Result<usize, usize> {
        self.shields.binary_search_by_key(&id, |shield| shield.id)
    }
}

impl State {
    /// Whether they differ at most in when pools were last settled into which nothing flows.
    #[inline]
    pub(crate) fn is_like(&self, other: &Self) -> bool {
        let is_still = |it: &Pool| it.rate == 0 || (it.rate > 0 && it.current == it.max);
        let pool = |it: &Pool| Pool { since: if is_still(it) { 0 } else { it.since }, ..*it };
        let shield = |it: &Shield| (it.id, pool(&it.pool), it.ends_at);
        let rest = |it: &Self| (it.death, it.protected_until, it.carries);
        pool(&self.life) == pool(&other.life)
            && self.shields.iter().map(shield).eq(other.shields.iter().map(shield))
            && self.pools.iter().map(pool).eq(other.pools.iter().map(pool))
            && rest(self) == rest(other)
    }
}

/// `clone_from` keeps the memory of its lists, so that a draft allocates nothing.
impl Clone for State {
    fn clone(&self) -> Self {
        Self { pools: self.pools.clone(), shields: self.shields.clone(), ..*self }
    }

    #[inline(always)]
    fn clone_from(&mut self, source: &Self) {
        let Self { life, pools, shields, death, protected_until, carries } = source;
        self.carries = *carries;
        (self.life, self.death, self.protected_until) = (*life, *death, *protected_until);
        copy(&mut self.pools, pools);
        copy(&mut self.shields, shields);
    }
}

/// For lists this short, it is quicker than a call to `memcpy`.
#[inline(always)]
fn copy<T: Copy>(to: &mut Vec<T>, from: &[T]) {
    to.clear();
    for &item in from {
        to.push(item);
    }
}

impl Shield {
    /// The moment at which it is gone, unless something changes it.
    #[inline]
    pub(crate) fn end(&self, rule: &PoolRule) -> Option<u64> {
        let decayed = match rule.kind {
            Kind::Passing if self.pool.current == 0 => Some(0),
            Kind::Passing if self.pool.rate < 0 => self.pool.moved_by(rule, self.pool.current),
            _ => None,
        };
        decayed.map_or(self.ends_at, |it| Some(self.ends_at.map_or(it, |end| end.min(it))))
    }
}

impl Profile {
    /// The shields that a life starts with.
    pub(crate) fn own_shields(&self, now: u64) -> impl Iterator<Item = Shield> {
        self.shields.iter().map(move |&id| {
            let rule = self.combat.shield(id);
            let ends_at = rule.duration.map(|ticks| now.saturating_add(ticks));
            Shield { id, pool: Pool::new(&rule.pool, now), ends_at }
        })
    }

    pub(crate) fn slot(&self, name: &str) -> Result<Slot, HealthError> {
        let named = self.pools.iter().map(|rule| &*rule.name);
        let found = (name == HEALTH).then_some(Slot::Life);
        let found = found.or_else(|| named.clone().position(|it| it == name).map(Slot::Named));
        found.or_else(|| self.combat.shield_named(name).map(Slot::Shield)).ok_or_else(|| {
            HealthError::Unknown(Unknown::new(
                "pool",
                name,
                named.chain([HEALTH]).chain(self.combat.shield_names()),
            ))
        })
    }

    /// The same, if `stat` is one that it has.
    pub(crate) fn slot_of(&self, name: &str, stat: Stat) -> Result<Slot, HealthError> {
        match self.slot(name)? {
            slot if stat.is_of_a_pool() || matches!(slot, Slot::Life) => Ok(slot),
            _ => Err(HealthError::NoSuchStat { stat, of: format!("`{name}`") }),
        }
    }

    pub(crate) fn rule(&self, slot: Slot) -> &PoolRule {
        match slot {
            Slot::Life => &self.life,
            Slot::Named(index) => &self.pools[index],
            Slot::Shield(id) => &self.combat.shield(id).pool,
        }
    }
}
