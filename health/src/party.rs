//! Finding an owner in a host, and asking its hooks for its stats.

use std::any::{Any, TypeId};
use std::cell::Cell;

use attributes_owner_chain::{
    Chain, ChainError, Hidden, Hooks, Host, Owner, Record, Registry, Site, Tick, Timeline,
};

use crate::pool::{Pool, PoolRule};
use crate::stat::DEFAULTS;
use crate::{Health, HealthError, HealthStats, PoolStat, Stat};

/// An owner that takes part in something. An attacker need not have a health.
#[derive(Clone, Copy)]
pub(crate) struct Party<'a> {
    pub(crate) site: Site<'a>,
    pub(crate) hooks: &'a Hooks,
    pub(crate) health: Option<&'a Health>,
    /// Whether any hook answers for its stats.
    pub(crate) follows: bool,
}

impl<'a> Party<'a> {
    /// None, if it is despawned.
    #[inline(always)]
    pub(crate) fn find(host: &'a dyn Host, owner: Owner) -> Result<Option<Self>, ChainError> {
        let Some(record) = host.record(owner) else { return Ok(None) };
        if record.is_hidden {
            return Err(ChainError::HiddenOwner(owner));
        }
        let follows = record.hooks.has::<dyn HealthStats>();
        Ok(Some(Self {
            site: Site { host, owner },
            hooks: record.hooks,
            health: host.state(owner)?,
            follows,
        }))
    }

    #[inline(always)]
    pub(crate) fn with_health(
        host: &'a dyn Host,
        owner: Owner,
    ) -> Result<(Self, &'a Health), HealthError> {
        let Some(party) = Self::find(host, owner)? else {
            return Err(ChainError::NoOwner(owner).into());
        };
        let Some(health) = party.health else { return Err(HealthError::NoHealth(owner)) };
        Ok((party, health))
    }

    /// A stat of combat, not yet held to its range.
    #[inline(always)]
    pub(crate) fn stat(&self, stat: Stat) -> Result<f64, ChainError> {
        let own = match self.health {
            Some(health) => health.stats[stat as usize],
            None => DEFAULTS[stat as usize],
        };
        Ok(if self.follows { self.ask(self.site, stat.into())?.unwrap_or(own) } else { own })
    }

    /// The maximum that a pool should have now.
    #[inline(always)]
    pub(crate) fn max(&self, poll: &Poll, rule: &PoolRule, pool: &Pool) -> Result<u64, ChainError> {
        let answer = if self.follows { self.poll(poll, Stat::Max.of(&rule.name))? } else { None };
        Ok(answer.map_or(pool.own_max, |max| rule.hold_max(max)))
    }

    /// The rate that it should have while its owner lives.
    #[inline]
    pub(crate) fn rate(
        &self,
        poll: &Poll,
        rule: &PoolRule,
        pool: &Pool,
    ) -> Result<i64, ChainError> {
        let stat = Stat::Regeneration.of(&rule.name);
        let answer = if self.follows { self.poll(poll, stat)? } else { None };
        Ok(answer.map_or(pool.own_rate, |amount| rule.hold_rate(amount)))
    }

    fn poll(&self, poll: &Poll, stat: PoolStat<'_>) -> Result<Option<f64>, ChainError> {
        self.ask(Site { host: &Spy { site: self.site, poll }, ..self.site }, stat)
    }

    fn ask(&self, site: Site<'_>, stat: PoolStat<'_>) -> Result<Option<f64>, ChainError> {
        for hook in self.hooks.as_slice().iter().rev() {
            if let Some(code) = hook.code::<dyn HealthStats>()
                && let Some(answer) = hook.answer(|| code.stat(site, stat))?
            {
                return Ok(Some(answer));
            }
        }
        Ok(None)
    }
}

/// What the hooks of one owner have read while they were asked for maxima and rates.
///
/// Those are stored, and hooks give no notice. But a hook depends on the host alone, so what it has
/// read tells when it must be asked again.
pub(crate) struct Poll {
    pub(crate) now: Tick,
    /// Whether they read the state of another owner.
    pub(crate) is_far: Cell<bool>,
    /// When time alone changes something that they read.
    pub(crate) until: Cell<Option<Tick>>,
}

impl Poll {
    #[inline]
    pub(crate) fn new(now: Tick) -> Self {
        Self { now, is_far: Cell::new(false), until: Cell::new(None) }
    }

    /// The poll that `host` is lent by, if it is. A read inside one takes maxima as they are
    /// stored, or it would ask the hook that is asking.
    pub(crate) fn around(host: &dyn Host, owner: Owner) -> Option<&Self> {
        host.state_by_type(owner, TypeId::of::<Self>()).ok()??.downcast_ref()
    }

    pub(crate) fn again_in(&self, ticks: u64) {
        let at = self.now.0.checked_add(ticks).map(Tick);
        self.until.set(at.into_iter().chain(self.until.get()).min());
    }
}

/// The host that hooks get during a poll.
struct Spy<'a> {
    site: Site<'a>,
    poll: &'a Poll,
}

impl Host for Spy<'_> {
    fn record(&self, owner: Owner) -> Option<Record<'_>> {
        self.site.host.record(owner)
    }

    fn state_by_type(&self, owner: Owner, kind: TypeId) -> Result<Option<&dyn Any>, Hidden> {
        if kind == TypeId::of::<Poll>() {
            return Ok(Some(self.poll));
        }
        self.poll.is_far.update(|is_far| is_far || owner != self.site.owner);
        self.site.host.state_by_type(owner, kind)
    }

    fn registry(&self) -> &Registry {
        self.site.host.registry()
    }

    fn timeline(&self) -> Result<&Timeline, ChainError> {
        self.poll.again_in(1);
        self.site.host.timeline()
    }

    fn each_owner_with(&self, kind: TypeId, visit: &mut dyn FnMut(Owner)) -> Result<(), Hidden> {
        self.site.host.each_owner_with(kind, visit)
    }
}
