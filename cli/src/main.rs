//! `attributes`: tests, checks and evaluates a game's rules.

mod check;
mod diff;
mod eval;
mod migrate;
mod report;
mod scenario;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Tests, checks and evaluates a game's attribute rules.
#[derive(Parser)]
#[command(name = "attributes", version)]
#[command(after_help = "Exit status: 0 for success, 1 for a failed test or an invalid file, \
                        2 for a wrong call.")]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run scenario files
    Test {
        /// Scenario files, in TOML or JSON
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
    },
    /// Report every problem in a rules file
    Check {
        /// The rules, in TOML or JSON
        rules: PathBuf,
    },
    /// Print the value of every attribute
    Eval(eval::Eval),
    /// Bring an edited copy of the rules up to a newer version
    Migrate(migrate::Migrate),
    /// Show what a patch does to each archetype, and whether old saves still load
    Diff(diff::Diff),
}

/// How a command ends. The number is its exit status.
enum Outcome {
    Success = 0,
    Failure = 1,
    WrongCall = 2,
}

fn main() -> ExitCode {
    let outcome = match Cli::parse().command {
        Command::Test { files } => scenario::test(&files),
        Command::Check { rules } => check::check(&rules),
        Command::Eval(eval) => eval.run(),
        Command::Migrate(migrate) => migrate.run(),
        Command::Diff(diff) => diff.run(),
    };
    ExitCode::from(outcome as u8)
}
