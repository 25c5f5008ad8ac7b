//! A local page that answers "why is this number 137?". `attributes serve` shows it for a rules file,
//! and a running game can embed it to look at its live owners: see [`Workbench`].
//!
//! The page and the command line share [`Loadout`], [`Sweep`], [`Graph`] and [`explanation_json`]. Every
//! number in them comes from the engine.

mod api;
mod graph;
mod json;
mod loadout;
mod plot;
mod server;
mod sheet;
mod source;
mod sweep;
mod workbench;

pub use graph::Graph;
pub use json::{explanation_json, problem_json};
pub use loadout::{Attach, Loadout, new_owner, open_save};
pub use sweep::{Axis, Sweep, Visit};
pub use workbench::Workbench;

#[cfg(doctest)]
#[doc = include_str!("../../docs/workbench.md")]
mod manual {}
