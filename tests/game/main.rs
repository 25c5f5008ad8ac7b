//! The systems together, where a scenario file cannot reach.

mod copies;
mod deltas;
mod fight;
mod health;
#[path = "../common/log.rs"]
mod log;
mod rollback;
mod saves;
mod simulation;
mod statuses;
mod tethers;
mod time;
