//! Reading health in a host.

use attributes_owner_chain::plumbing::{Poll, Timed};
use attributes_owner_chain::{AsHost, Owner, Tick};

use crate::draft::{Draft, Plan};
use crate::hit::{attacker_factor, exchange};
use crate::party::Party;
use crate::pool::{Pool, PoolRule, from_millionths};
use crate::state::{Shield, Slot};
use crate::{
    Death, Gauge, Heal, HealReceipt, Health, HealthError, HealthSnapshot, Hit, HitReceipt,
    PoolStat, Protection, Stat,
};

/// Reads health in any [`Host`](attributes_owner_chain::Host).
pub trait ReadHealth: AsHost {
    /// The health of `owner` itself, as it is now.
    ///
    /// # Errors
    ///
    /// [`HealthError::NoHealth`], and [`HealthError::Chain`] for an owner that is despawned.
    fn health(&self, owner: Owner) -> Result<Vitals<'_>, HealthError> {
        let host = self.as_host();
        let (party, health) = Party::with_health(host, owner)?;
        let poll = Poll::around(host, owner);
        let tick = match poll {
            Some(poll) => poll.now(),
            None => host.timeline()?.now(),
        };
        let life = health.state.life.gauge();
        let vitals = Vitals { party, health, tick, now: health.age(tick), poll, life };
        Ok(Vitals { life: vitals.gauge(&health.profile.life, health.state.life)?, ..vitals })
    }

    /// The receipt that [`hit`](crate::WriteHealth::hit) would give now, crit and all. It changes
    /// nothing, not even the dice.
    ///
    /// # Errors
    ///
    /// As that.
    fn preview_hit(&self, victim: Owner, hit: &Hit<'_>) -> Result<HitReceipt, HealthError> {
        let mut receipt = HitReceipt::default();
        Plan::preview(|plan| exchange(self.as_host(), victim, hit, plan, &mut receipt))?;
        Ok(receipt)
    }

    /// The receipt that [`heal`](crate::WriteHealth::heal) would give now.
    ///
    /// # Errors
    ///
    /// As that.
    fn preview_heal(&self, owner: Owner, heal: &Heal) -> Result<HealReceipt, HealthError> {
        Plan::preview(|plan| {
            let (mut draft, events) = Draft::open(self.as_host(), owner, plan)?;
            draft.heal(heal, events)
        })
    }

    /// What the modifiers of the hit's attacker multiply it by just now, or 0 if they cancel it.
    /// Keep it in [`Hit::attacker_factor`] for an arrow or a poison that outlives the moment.
    ///
    /// # Errors
    ///
    /// [`HealthError::Chain`] if the host hides something that it needs.
    fn attacker_factor(&self, victim: Owner, hit: &Hit<'_>) -> Result<f64, HealthError> {
        let attacker =
            hit.attacker.map(|it| Party::find(self.as_host(), it)).transpose()?.flatten();
        Ok(attacker
            .map(|it| attacker_factor(&it, victim, hit))
            .transpose()?
            .map_or(1.0, |it| it.value))
    }
}

impl<H: AsHost + ?Sized> ReadHealth for H {}

/// An owner's health at the present tick, with the maxima that its hooks give just now.
#[derive(Clone, Copy)]
pub struct Vitals<'a> {
    party: Party<'a>,
    health: &'a Health,
    tick: Tick,
    /// The age of the health.
    now: u64,
    /// The poll of the hook that is reading, which must be told when what it reads will change.
    poll: Option<&'a Poll>,
    life: Gauge,
}

impl<'a> Vitals<'a> {
    /// Its health, which is 0 only if it is dead.
    pub fn current(&self) -> u64 {
        self.life().current
    }

    /// Its maximum health, which is at least 1.
    pub fn max(&self) -> u64 {
        self.life.max
    }

    /// The one as a share of the other.
    pub fn ratio(&self) -> f64 {
        self.life().ratio()
    }

    /// Whether it lives.
    pub fn is_alive(&self) -> bool {
        self.death().is_none()
    }

    /// How it died, if it is dead.
    pub fn death(&self) -> Option<Death> {
        self.health.state.death
    }

    /// Its team.
    pub fn team(&self) -> Option<&'a str> {
        self.health.team.as_deref()
    }

    /// For how many more ticks it has a protection.
    pub fn protected_for(&self, protection: Protection) -> u64 {
        let left = self.health.state.protected_until[protection as usize].saturating_sub(self.now);
        self.poll.filter(|_| left > 0).inspect(|poll| poll.again_in(1));
        left
    }

    /// Health, a named pool or a shield. A shield that it does not have is at 0 of 0.
    ///
    /// # Errors
    ///
    /// [`HealthError::Unknown`], and [`HealthError::Chain`] if the host hides what a hook needs.
    pub fn pool(&self, name: &str) -> Result<Gauge, HealthError> {
        let slot = self.health.profile.slot(name)?;
        match (slot, self.stored(slot)) {
            (Slot::Life, _) => Ok(self.life()),
            (_, Some(pool)) => {
                let rule = self.health.profile.rule(slot);
                self.note_next_point(rule, pool);
                self.gauge(rule, pool)
            }
            (_, None) => Ok(Gauge { current: 0, max: 0 }),
        }
    }

    /// The names of its named pools.
    pub fn pools(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.health.profile.pools.iter().map(|rule| &*rule.name)
    }

    /// The names of the shields that it has, in the order in which they take damage.
    pub fn shields(&self) -> impl Iterator<Item = &'a str> {
        self.present_shields().map(|it| &*self.health.profile.combat.shield(it.id).pool.name)
    }

    /// The value of a stat, held to its range.
    ///
    /// # Errors
    ///
    /// [`HealthError::NoSuchStat`], and those of [`pool`](Self::pool).
    pub fn stat<'s>(&self, stat: impl Into<PoolStat<'s>>) -> Result<f64, HealthError> {
        let PoolStat { pool, stat } = stat.into();
        let slot = self.health.profile.slot_of(pool, stat)?;
        let rule = self.health.profile.rule(slot);
        Ok(match stat {
            Stat::Max => self.pool(pool)?.max as f64,
            Stat::Regeneration => match self.stored(slot) {
                Some(pool) => {
                    from_millionths(self.polled(|poll| self.party.rate(poll, rule, &pool))?)
                }
                None => 0.0,
            },
            _ => stat.hold(self.party.stat(stat)?),
        })
    }

    /// Its state by name, for serde.
    pub fn snapshot(&self) -> HealthSnapshot {
        self.health.snapshot(self.party.site.owner, self.tick)
    }

    fn present_shields(&self) -> impl Iterator<Item = &'a Shield> {
        self.health.state.shields.iter().filter(|shield| {
            let rule = &self.health.profile.combat.shield(shield.id).pool;
            shield.end(rule).is_none_or(|end| end > self.now)
        })
    }

    fn stored(&self, slot: Slot) -> Option<Pool> {
        match slot {
            Slot::Life => Some(self.health.state.life),
            Slot::Named(index) => Some(self.health.state.pools[index]),
            Slot::Shield(id) => self.present_shields().find(|it| it.id == id).map(|it| it.pool),
        }
    }

    #[inline]
    fn gauge(&self, rule: &PoolRule, mut pool: Pool) -> Result<Gauge, HealthError> {
        pool.settle(rule, self.now);
        pool.resize(rule, self.polled(|poll| self.party.max(poll, rule, &pool))?);
        Ok(pool.gauge())
    }

    #[inline(always)]
    fn polled<T>(&self, ask: impl FnOnce(&Poll) -> T) -> T {
        match self.poll {
            Some(poll) => ask(poll),
            None => ask(&Poll::new(self.tick)),
        }
    }

    #[inline]
    fn life(&self) -> Gauge {
        self.note_next_point(&self.health.profile.life, self.health.state.life);
        self.life
    }

    #[inline]
    fn note_next_point(&self, rule: &PoolRule, mut pool: Pool) {
        if let Some(poll) = self.poll {
            pool.settle(rule, self.now);
            pool.moved_by(rule, 1).inspect(|next| poll.again_in(next - self.now));
        }
    }
}

impl std::fmt::Debug for Vitals<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}/{} of {}", self.current(), self.max(), self.party.site.owner)
    }
}
