//! Succeeds if the long run has its digest. On this target a program cannot print.

#[path = "../game/fight.rs"]
mod fight;

use std::process::ExitCode;

fn main() -> ExitCode {
    if fight::long_run() == fight::DIGEST { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
