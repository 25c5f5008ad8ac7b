//! The numbers that games tune for each character.

use std::fmt;
use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use crate::HEALTH;
use crate::pool::MAX_AMOUNT;

/// A number that a profile gives, [`set_stat`](crate::WriteHealth::set_stat) changes, and a
/// [`HealthStats`](crate::HealthStats) hook can answer for. Each is held to its range.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Stat {
    /// The victim's. From 0.
    Armor,
    /// The share of what it is dealt that the victim deals back. From 0.
    Reflect,
    /// How much armour the attacker ignores. From 0.
    FlatPenetration,
    /// The share of armour that the attacker ignores, before the flat amount. From 0 to 1.
    PercentPenetration,
    /// The attacker's. From 0 to 1.
    CritChance,
    /// What the attacker's crit multiplies by. From 1, and 2 by default.
    CritMultiplier,
    /// The share of what it deals that heals the attacker. From 0.
    Lifesteal,
    /// The attacker kills a victim whom it leaves at or below this share of its maximum. From 0 to 1.
    Execute,
    /// The maximum of a pool or shield, rounded down. From 0, and for health from 1.
    Max,
    /// What a pool or shield gains in each of its periods. It is from 0 for health and for a shield that
    /// recharges, up to 0 for any other shield, and of either sign for a named pool.
    Regeneration,
}

/// A [`Stat`], and the pool or shield that it is of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PoolStat<'a> {
    /// Its name. For all stats but `Max` and `Regeneration`, it is [`HEALTH`].
    pub pool: &'a str,
    /// The stat.
    pub stat: Stat,
}

/// How many stats are those of a hit, and not of a pool.
pub(crate) const COMBAT_STATS: usize = 8;

/// A number for each of them, by [`Stat::index`].
pub(crate) type CombatStats = [f64; COMBAT_STATS];

pub(crate) const DEFAULTS: CombatStats = {
    let mut defaults = [0.0; COMBAT_STATS];
    defaults[Stat::CritMultiplier as usize] = 2.0;
    defaults
};

impl Stat {
    /// Each, by the word that a rules file has for it.
    pub const WORDS: [(&'static str, Self); 10] = [
        ("armor", Self::Armor),
        ("reflect", Self::Reflect),
        ("flat_penetration", Self::FlatPenetration),
        ("percent_penetration", Self::PercentPenetration),
        ("crit_chance", Self::CritChance),
        ("crit_multiplier", Self::CritMultiplier),
        ("lifesteal", Self::Lifesteal),
        ("execute", Self::Execute),
        ("max", Self::Max),
        ("regeneration", Self::Regeneration),
    ];

    /// This stat of a named pool or shield.
    pub fn of(self, pool: &str) -> PoolStat<'_> {
        PoolStat { pool, stat: self }
    }

    /// Whether each pool and shield has its own.
    pub fn is_of_a_pool(self) -> bool {
        self.index().is_none()
    }

    #[inline]
    pub(crate) fn index(self) -> Option<usize> {
        Some(self as usize).filter(|&index| index < COMBAT_STATS)
    }

    pub(crate) fn word(self) -> &'static str {
        Self::WORDS[self as usize].0
    }

    /// What it is held to. Only the regeneration of a named pool or a shield can be less.
    #[inline]
    pub fn range(self) -> RangeInclusive<f64> {
        match self {
            Self::PercentPenetration | Self::CritChance | Self::Execute => 0.0..=1.0,
            Self::CritMultiplier => 1.0..=MAX_AMOUNT,
            _ => 0.0..=MAX_AMOUNT,
        }
    }

    #[inline]
    pub(crate) fn hold(self, value: f64) -> f64 {
        value.clamp(*self.range().start(), *self.range().end()) + 0.0
    }
}

impl From<Stat> for PoolStat<'_> {
    #[inline]
    fn from(stat: Stat) -> Self {
        stat.of(HEALTH)
    }
}

impl fmt::Display for Stat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.word())
    }
}
