#![doc = include_str!("../README.md")]

mod adapters;
mod archetype;
#[cfg(feature = "saves")]
mod migration;
#[cfg(feature = "netcode")]
mod netcode;
mod populate;
mod rules;
#[cfg(feature = "saves")]
mod save;
#[cfg(feature = "status-effects")]
mod statuses;
mod time;
mod warnings;

pub use archetype::Outfit;
#[cfg(feature = "saves")]
pub use migration::{Migration, Migrations, RulesCopy};
#[cfg(feature = "netcode")]
pub use netcode::{
    Access, DeltaError, Feed, Publisher, Replica, Seen, SeenJob, SeenPool, SeenStatus, Until,
};
pub use populate::{Parcel, Populate};
pub use rules::GameRules;
#[cfg(feature = "saves")]
pub use save::{Digest, Loaded, Missing, Save, SaveError, SavedOwner, SavedState, Saver, Scope};
pub use time::Advance;

pub use attributes_core::*;
pub use attributes_document::Unknown;
#[cfg(feature = "saves")]
pub use attributes_document::{Editor, Renaming, Value as NodeValue};
pub use attributes_owner_chain::*;

#[cfg(feature = "adapter-kit")]
pub use attributes_adapter_kit::{Mapping, Miss};
#[cfg(feature = "affinity")]
pub use attributes_affinity::*;
#[cfg(feature = "attacker-damage")]
pub use attributes_attacker_damage::*;
#[cfg(feature = "crafting")]
pub use attributes_crafting::*;
#[cfg(feature = "crafting-level")]
pub use attributes_crafting_level::*;
#[cfg(feature = "crafting-stats")]
pub use attributes_crafting_stats::*;
#[cfg(feature = "healing")]
pub use attributes_healing::*;
#[cfg(feature = "health")]
pub use attributes_health::*;
#[cfg(feature = "health-stats")]
pub use attributes_health_stats::*;
#[cfg(feature = "pool-attributes")]
pub use attributes_pool_attributes::*;
#[cfg(feature = "potency")]
pub use attributes_potency::*;
#[cfg(feature = "resistance")]
pub use attributes_resistance::*;
#[cfg(feature = "status-effects")]
pub use attributes_status_effects::*;
#[cfg(feature = "status-health")]
pub use attributes_status_health::*;
#[cfg(feature = "status-modifiers")]
pub use attributes_status_modifiers::*;

/// The examples of the manual run as tests.
#[cfg(all(doctest, feature = "full"))]
mod manual {
    #[doc = include_str!("../docs/getting-started.md")]
    mod getting_started {}
    #[doc = include_str!("../docs/guide.md")]
    mod guide {}
    #[doc = include_str!("../docs/owners.md")]
    mod owners {}
    #[doc = include_str!("../docs/health.md")]
    mod health {}
    #[doc = include_str!("../docs/statuses.md")]
    mod statuses {}
    #[doc = include_str!("../docs/crafting.md")]
    mod crafting {}
    #[doc = include_str!("../docs/adapters.md")]
    mod adapters {}
    #[doc = include_str!("../docs/saves.md")]
    mod saves {}
    #[doc = include_str!("../docs/migrations.md")]
    mod migrations {}
    #[doc = include_str!("../docs/multiplayer.md")]
    mod multiplayer {}
    #[doc = include_str!("../docs/your-own-seam.md")]
    mod your_own_seam {}
}
