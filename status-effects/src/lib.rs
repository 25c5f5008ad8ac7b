//! Timed status effects: stacking, ticks, auras and triggers. It needs neither attributes nor health.
//!
//! Give an owner [`Statuses`]. Then [`WriteStatuses`] applies and removes them, and [`ReadStatuses`]
//! reads them, in any host. Time passes for them when [`StatusSystem`] is among those given to
//! [`advance`].
//!
//! ```
//! use attributes_status_effects::*;
//!
//! let rules = StatusRules::from_toml(r#"
//!     statuses.stun = { duration = 2000, labels = ["control"] }
//! "#)?;
//! let mut host = PlainHost::new();
//! let wolf = host.spawn_with(Statuses::new(&rules));
//!
//! assert_eq!(host.apply_status(wolf, &Application::of("stun"))?, StatusOutcome::Applied);
//! advance(&mut host, 1_999, &mut [&mut StatusSystem::default()])?;
//! assert!(host.statuses(wolf)?.has("control")?);
//! advance(&mut host, 1, &mut [&mut StatusSystem::default()])?;
//! assert!(!host.statuses(wolf)?.has("control")?);
//! # Ok::<(), Failure>(())
//! ```
//!
//! A game's code gives statuses their meaning through [`StatusEffect`], scales them through
//! [`StatusPower`], [`StatusPotency`] and [`StatusResistance`], and hears of [`StatusEvent`]s.

mod application;
mod applying;
mod aura;
mod error;
mod event;
mod follow;
mod operation;
mod read;
mod receiver;
mod rules;
mod seams;
mod snapshot;
mod stacking;
mod state;
mod system;
mod write;

#[doc(no_inline)]
pub use attributes_document::{Files, Problems, Text, Unknown};
#[doc(no_inline)]
pub use attributes_owner_chain::*;

pub use application::{Application, StatusOutcome};
pub use error::StatusError;
pub use event::{Ending, StatusChange, StatusEvent};
pub use read::{ActiveStatus, ActiveStatuses, ReadStatuses, StatusPart};
pub use rules::{
    DiminishingDef, DispelDef, Per, Stacking, StatusDef, StatusFilter, StatusRules, Trigger,
    TriggerDef,
};
pub use seams::{
    Incoming, Standing, StatusEffect, StatusPotency, StatusPower, StatusResistance, StatusTick,
};
pub use snapshot::StatusSnapshot;
pub use state::Statuses;
pub use system::StatusSystem;
pub use write::WriteStatuses;
