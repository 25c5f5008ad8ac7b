//! A pool's maximum and regeneration, armour, crit, lifesteal and the like follow attributes.
//!
//! - **Placement:** on the owner itself. One for a victim's or a pool's stat is refused on an owner
//!   with no health. One for an attacker's stat is placed as an attacker's modifier is. The
//!   attributes may be on any ancestor.
//! - **Range:** the answer is **held to that stat's range**, as [`Stat`] lists them. Of several, the
//!   last attached that answers counts. With no answer, or one that is not finite, the owner's own
//!   number counts.
//!
//! ```
//! use attributes_adapter_kit::*;
//! use attributes_health::*;
//! use attributes_health_stats::HealthStatAdapter;
//!
//! let rules = Rules::from_toml("attributes.vigor = 12")?;
//! let mapping = Mapping::new(&rules, "vigor", "value * 10", Miss::Error)?;
//!
//! let mut host = PlainHost::new();
//! let hero = host.spawn_with(HostedSet::from(AttributeSet::new(&rules)));
//! host.insert(hero, Health::new(1))?;
//! host.attach(hero, HealthStatAdapter::new(Stat::Max, mapping).into_hook("vigor"))?;
//! assert_eq!(host.health(hero)?.current(), 120);
//! # Ok::<(), Failure>(())
//! ```

use attributes_adapter_kit::{Answer, Fields, Hook, Mapping, Problem, Rules, Site, Text};
use attributes_health::{HEALTH, Health, HealthRules, HealthStats, PoolStat, Stat};

/// [`HealthStats`] that answer for one stat with an attribute of the owner.
#[derive(Clone, Debug)]
pub struct HealthStatAdapter {
    stat: Stat,
    pool: String,
    mapping: Mapping,
}

impl HealthStatAdapter {
    /// An adapter for a stat, such as `Stat::Armor` or `Stat::Max.of("mana")`.
    pub fn new<'a>(stat: impl Into<PoolStat<'a>>, mapping: Mapping) -> Self {
        let PoolStat { pool, stat } = stat.into();
        Self { stat, pool: pool.into(), mapping }
    }

    /// Reads it from a rules file: the keys of a [`Mapping`], `stat` and `pool`.
    #[doc(hidden)]
    pub fn read(rules: &Rules, health: &HealthRules, adapter: &mut Fields<'_>) -> Option<Self> {
        let mapping = Mapping::read(rules, adapter);
        let stat = adapter.require_word("stat", &Stat::WORDS);
        let pool: Text = adapter.or("pool", HEALTH.into());
        health.check_pool(&pool, adapter.problems);
        if let Some(stat) = stat.filter(|it| !it.is_of_a_pool() && pool.as_str() != HEALTH) {
            adapter
                .problems
                .push(Problem::new(pool.span(), format!("`{stat}` is no stat of a pool")));
        }
        Some(Self::new(stat?.of(&pool), mapping?))
    }
}

impl HealthStats for HealthStatAdapter {
    fn stat(&self, owner: Site<'_>, PoolStat { pool, stat }: PoolStat<'_>) -> Answer {
        if stat == self.stat && pool == self.pool { self.mapping.answer(owner) } else { Ok(None) }
    }

    fn into_hook(self, key: impl Into<String>) -> Hook {
        let needs_health =
            self.stat.is_of_a_pool() || matches!(self.stat, Stat::Armor | Stat::Reflect);
        let placement = if needs_health { Health::BESIDE } else { Health::ON_AN_ATTACKER };
        Hook::new::<dyn HealthStats>(key, Box::new(self)).placed(placement)
    }
}
