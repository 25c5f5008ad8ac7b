//! The systems together, where a scenario file cannot reach.

mod health;
#[path = "../common/log.rs"]
mod log;
mod statuses;
mod time;
