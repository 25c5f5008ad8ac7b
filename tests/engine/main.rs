//! The engine through its public interface. Numbers are tested by the scenario files.

mod arrows;
mod files;
mod invalid;
#[path = "../common/log.rs"]
mod log;
mod logging;
mod scale;
mod sets;
mod verdicts;

use game_attributes::Rules;

fn rules(toml: &str) -> Rules {
    Rules::from_toml(toml).unwrap()
}
