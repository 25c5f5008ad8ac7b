//! Recipes and timed jobs that never lose or duplicate an item. It needs no attributes.
//!
//! Give a crafter [`Crafting`] and an [`Inventory`]. Then [`WriteCrafting`] crafts, and
//! [`ReadCrafting`] checks and reads, in any host. Time passes for jobs when [`CraftingSystem`] is
//! among those given to [`advance`].
//!
//! ```
//! use attributes_crafting::*;
//!
//! let rules = CraftingRules::from_toml(r#"
//!     crafting.items = { sand = {}, glass = {} }
//!     recipes.glass = { inputs = [{ item = "sand", count = 2 }], outputs = ["glass"], time = 100 }
//! "#)?;
//! let mut bag = SlottedInventory::new(&rules, 10);
//! bag.insert("sand", 5);
//! let mut host = PlainHost::new();
//! let smith = host.spawn_with(Crafting::new(&rules));
//! host.insert(smith, bag)?;
//!
//! assert_eq!(host.check_craft(smith, &Order::of("glass"))?.most, 2);
//! host.craft(smith, &Order::of("glass").times(2))?;
//! advance(&mut host, 200, &mut [&mut CraftingSystem])?;
//! assert_eq!(host.state::<SlottedInventory>(smith)?.map(|it| it.count("glass")), Some(2));
//! # Ok::<(), Failure>(())
//! ```
//!
//! A game's code takes part through [`CraftingLevelSource`], [`CraftingStats`] and
//! [`CraftValidator`], and hears of [`CraftingEvent`]s.

mod check;
mod error;
mod event;
mod goods;
mod matching;
mod order;
mod read;
mod rules;
mod seams;
mod shop;
mod slotted;
mod snapshot;
mod state;
mod store;
mod supply;
mod survey;
mod write;

#[doc(no_inline)]
pub use attributes_document::{Files, Problems, Text, Unknown};
#[doc(no_inline)]
pub use attributes_owner_chain::*;

pub use error::{CraftingError, Refusal};
pub use event::{CraftingChange, CraftingEvent};
pub use goods::Goods;
pub use order::{CraftCheck, Crafted, MAX_BATCH, Order};
pub use read::{JobStatus, ReadCrafting, Workload};
pub use rules::{
    CraftingDef, CraftingRules, Ingredient, ItemDef, NeedDef, OutputDef, RecipeDef, StationDef,
};
pub use seams::{CraftValidator, CraftingLevelSource, CraftingStat, CraftingStats, Request};
pub use shop::CraftingSystem;
pub use slotted::{InventorySnapshot, Purse, SlottedInventory};
pub use snapshot::CraftingSnapshot;
pub use state::{Crafting, JobId};
pub use store::{Inventory, Wallet};
pub use write::WriteCrafting;
