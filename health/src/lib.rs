//! Health, shields and pools, with a full damage and healing pipeline. It needs no attributes.
//!
//! Give an owner a [`Health`]. Then [`WriteHealth`] hits and heals it, and [`ReadHealth`] reads it,
//! in any host. Time passes for it when [`HealthSystem`] is among those given to [`advance`].
//!
//! ```
//! use attributes_health::*;
//!
//! let rules = HealthRules::from_toml(r#"
//!     [health.profiles.troll]
//!     max = 100
//!     armor = 100
//!     regeneration = { amount = 7, per = 1000 }
//! "#)?;
//! let mut host = PlainHost::new();
//! let troll = host.spawn_with(rules.health("troll")?);
//!
//! assert_eq!(host.hit(troll, &Hit::new(60))?.lost, 30);
//! advance(&mut host, 2_000, &mut [&mut HealthSystem::default()])?;
//! assert_eq!(host.health(troll)?.current(), 84);
//! # Ok::<(), Failure>(())
//! ```
//!
//! A game's code takes part through [`AttackerDamageModifier`], [`DamageAffinity`],
//! [`HealingModifier`], [`HealthStats`] and [`DamageRule`], and hears of [`HealthEvent`]s.

mod draft;
mod error;
mod event;
mod heal;
mod hit;
mod party;
mod pool;
mod read;
mod rules;
mod seams;
mod snapshot;
mod stat;
mod state;
mod system;
mod write;

#[doc(no_inline)]
pub use attributes_document::{Files, Problems, Text, Unknown};
#[doc(no_inline)]
pub use attributes_owner_chain::*;

pub use error::HealthError;
pub use event::{HealthChange, HealthEvent, LifeEvent};
pub use heal::{Heal, HealReceipt};
pub use hit::{Blow, Crit, DamageRule, Hit, HitOutcome, HitReceipt, HitStep, Impact, Stage};
pub use pool::{Gauge, MAX_POINTS};
pub use read::{ReadHealth, Vitals};
pub use rules::{
    ArmorDef, ArmorModel, HealthDef, HealthRules, MaxChange, PoolDef, ProfileDef, RateDef,
    ShieldDef,
};
pub use seams::{AttackerDamageModifier, DamageAffinity, HealingModifier, HealthStats};
pub use snapshot::HealthSnapshot;
pub use stat::{PoolStat, Stat};
pub use state::{Death, Health, Protection};
pub use system::HealthSystem;
pub use write::WriteHealth;

/// The name of health itself, wherever a pool is named.
pub const HEALTH: &str = "health";
