//! Finding an owner in a host, and asking its hooks for its stats.

use attributes_owner_chain::plumbing::Poll;
use attributes_owner_chain::{Chain, ChainError, Hooks, Host, Owner, Site};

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
        let Some(hooks) = host.hooks_of(owner)? else { return Ok(None) };
        let follows = hooks.has::<dyn HealthStats>();
        Ok(Some(Self { site: Site { host, owner }, hooks, health: host.state(owner)?, follows }))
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
        match self.follows {
            true => self.poll(poll, rule, Stat::Max, [pool.own_max, pool.max], PoolRule::hold_max),
            false => Ok(pool.own_max),
        }
    }

    /// The rate that it should have while its owner lives.
    #[inline(always)]
    pub(crate) fn rate(
        &self,
        poll: &Poll,
        rule: &PoolRule,
        pool: &Pool,
    ) -> Result<i64, ChainError> {
        match self.follows {
            true => self.poll(
                poll,
                rule,
                Stat::Regeneration,
                [pool.own_rate, pool.rate],
                PoolRule::hold_rate,
            ),
            false => Ok(pool.own_rate),
        }
    }

    fn poll<T>(
        &self,
        poll: &Poll,
        rule: &PoolRule,
        stat: Stat,
        [own, stored]: [T; 2],
        hold: fn(&PoolRule, f64) -> T,
    ) -> Result<T, ChainError> {
        let question = std::ptr::from_ref(rule).addr() + stat as usize;
        match poll.watch_once(self.site, question, |site| self.ask(site, stat.of(&rule.name))) {
            Some(answer) => Ok(answer?.map_or(own, |answer| hold(rule, answer))),
            None => Ok(stored),
        }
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
