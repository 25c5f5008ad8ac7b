//! `attributes`: tests, checks and evaluates a game's rules.

mod check;
mod diff;
mod eval;
mod explain;
mod graph;
mod init;
mod migrate;
mod report;
mod scenario;
mod schema;
mod serve;
mod subject;
mod sweep;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

/// Tests, checks and explains a game's attribute rules.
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
        /// Print the errors and warnings as one JSON object
        #[arg(long)]
        json: bool,
    },
    /// Print the value of every attribute
    Eval(eval::Eval),
    /// Show why an attribute has its value
    Explain(explain::Explain),
    /// Print which attributes read which, in the language of Graphviz
    Graph(graph::Graph),
    /// Show values as one base varies, as a table, CSV or a plot
    Sweep(sweep::Sweep),
    /// Serve the workbench, a page that explains, plots and edits the rules
    Serve(serve::Serve),
    /// Bring an edited copy of the rules up to a newer version
    Migrate(migrate::Migrate),
    /// Show what a patch does to each archetype, and whether old saves still load
    Diff(diff::Diff),
    /// Print a JSON Schema of rules files, for editors
    Schema,
    /// Start a game: its rules, scenarios and schema
    Init {
        /// Where to put them
        #[arg(default_value = ".")]
        folder: PathBuf,
    },
    /// Print the completions of a shell
    Completions { shell: clap_complete::Shell },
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
        Command::Check { rules, json } => check::check(&rules, json),
        Command::Eval(eval) => eval.run(),
        Command::Migrate(migrate) => migrate.run(),
        Command::Diff(diff) => diff.run(),
        Command::Explain(explain) => explain.run(),
        Command::Graph(graph) => graph.run(),
        Command::Sweep(sweep) => sweep.run(),
        Command::Serve(serve) => serve.run(),
        Command::Init { folder } => init::init(&folder),
        Command::Schema => {
            report::print_json(&schema::schema());
            Outcome::Success
        }
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "attributes", &mut script);
            anstream::print!("{}", String::from_utf8_lossy(&script));
            Outcome::Success
        }
    };
    ExitCode::from(outcome as u8)
}
