//! What health tells of.

use std::sync::Arc;

use attributes_owner_chain::{Owner, Tick};
use serde::{Deserialize, Serialize};

/// Something that has happened to an owner's health. Hear of it with a
/// [handler](attributes_owner_chain::Hook::handler) or an [`Inbox`](attributes_owner_chain::Inbox).
///
/// A hit tells of the victim's shields, the hit, the lifesteal, the reflected hit, and then of
/// deaths, the victim's first. Regeneration, recharge and decay have no event.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct HealthEvent {
    /// Whose health it is.
    pub owner: Owner,
    /// When it happened.
    pub at: Tick,
    /// What happened.
    pub change: HealthChange,
}

/// An owner has died, or has been revived. Handlers hear of it before the operation's
/// [`HealthEvent`]s. To hear of this alone spares the making of an event for every hit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LifeEvent {
    /// Who.
    pub owner: Owner,
    /// Whether it lives now.
    pub is_alive: bool,
}

/// What has happened to a health.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum HealthChange {
    /// A hit landed, perhaps for 0.
    Hit {
        /// Who is credited with it.
        attacker: Option<Owner>,
        /// The hit's own [`cause`](crate::Hit::cause).
        cause: String,
        /// What shields took.
        absorbed: u64,
        /// What health lost.
        lost: u64,
        /// Whether it was a crit.
        is_critical: bool,
    },
    /// A heal landed, perhaps for 0.
    Healed {
        /// Who is credited with it.
        healer: Option<Owner>,
        /// What health gained.
        healed: u64,
        /// What it had no room for.
        overheal: u64,
    },
    /// It died. That happens once in each life.
    Died {
        /// Who is credited with it.
        killer: Option<Owner>,
        /// By how much the hit was more than enough.
        overkill: u64,
    },
    /// It would have died, and that was vetoed.
    Spared {
        /// The key of the [`DamageRule`](crate::DamageRule), or none if it was undying.
        rule: Option<String>,
    },
    /// It lives again.
    Revived {
        /// With how much health.
        health: u64,
    },
    /// It has a shield that it did not have.
    ShieldAdded {
        /// The shield's name.
        shield: Arc<str>,
    },
    /// A hit took the last of a shield.
    ShieldBroken {
        /// The shield's name.
        shield: Arc<str>,
    },
    /// It no longer has a shield: that broke, decayed, ran out, was removed, or its owner died.
    ShieldEnded {
        /// The shield's name.
        shield: Arc<str>,
    },
    /// A cost or an adjustment changed a pool.
    PoolChanged {
        /// The pool's name.
        pool: Arc<str>,
        /// Its value before.
        before: u64,
        /// Its value after.
        after: u64,
    },
    /// The maximum of health, a pool or a shield was found to have changed.
    MaxChanged {
        /// Its name.
        pool: Arc<str>,
        /// The maximum before.
        before: u64,
        /// The maximum after.
        after: u64,
    },
}
