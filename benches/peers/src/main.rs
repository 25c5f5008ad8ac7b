//! game-attributes side by side with a hand-written struct and other crates, in one process.

mod agreement;
mod contenders;
mod crafting;
mod hits;
mod hosts;
mod plugin;
mod rows;
mod saves;
mod scale;
mod season6;
mod sheet;
mod stat_query;
mod statuses;
mod timing;
mod wide;

use std::path::PathBuf;

use clap::Parser;
use serde_json::{Map, Value};

use contenders::{BevyGauge, GameStat, Hand, Ours};
use rows::Row;

/// Times each row for each contender. Figures are nanoseconds, or bytes in the row `bytes`.
#[derive(Parser)]
struct Cli {
    /// Print one JSON object, by row and then by contender
    #[arg(long)]
    json: bool,
    /// Run only this row
    #[arg(long)]
    row: Vec<Row>,
    /// Time reads through a host, with providers and other extra inputs
    #[arg(long, group = "other", conflicts_with = "row")]
    hosts: bool,
    /// Time hits and heals, and health as time passes
    #[arg(long, group = "other", conflicts_with = "row")]
    hits: bool,
    /// Time a frame of running statuses
    #[arg(long, group = "other", conflicts_with = "row")]
    statuses: bool,
    /// Time checks, crafts and queues
    #[arg(long, group = "other", conflicts_with = "row")]
    crafting: bool,
    /// Time checkpoints, saves, reloads and deltas
    #[arg(long, group = "other", conflicts_with = "row")]
    saves: bool,
    /// Time the two frame rows through the systems of a Bevy app
    #[arg(long, group = "other", conflicts_with = "row")]
    bevy: bool,
    /// Time jobs at a size and at ten times that, and a million owners on two threads
    #[arg(long, group = "other", conflicts_with = "row")]
    scale: bool,
    /// Time every feature alone, in the plain host and in Bevy, on small rules and large
    #[arg(long, group = "other", conflicts_with = "row")]
    wide: bool,
    /// Time this build of the command line, and its workbench, on small rules and large
    #[arg(long, value_name = "PROGRAM", group = "other", conflicts_with = "row")]
    tools: Option<PathBuf>,
    /// Time game-attributes alone on the Season 6 rules in this folder
    #[arg(long, value_name = "FOLDER", group = "other", conflicts_with = "row")]
    season6: Option<PathBuf>,
}

/// By row, the figure of each contender, with the one that ratios are to first.
type Table = Vec<(String, Vec<(&'static str, f64)>)>;

fn main() {
    let cli = Cli::parse();
    let table = match &cli.season6 {
        Some(folder) => season6::measure(folder),
        None if let Some(program) = &cli.tools => wide::tools::measure(program),
        None if cli.hits => hits::measure(),
        None if cli.statuses => statuses::measure(),
        None if cli.crafting => crafting::measure(),
        None if cli.saves => saves::measure(),
        None if cli.bevy => plugin::measure(),
        None if cli.scale => scale::measure(),
        None if cli.wide => wide::measure(),
        None if cli.hosts => hosts::measure(),
        None => side_by_side(if cli.row.is_empty() {
            clap::ValueEnum::value_variants()
        } else {
            &cli.row
        }),
    };
    if cli.json { print_json(table) } else { print_text(&table) }
}

fn side_by_side(rows: &[Row]) -> Table {
    agreement::check::<Hand>();
    agreement::check::<BevyGauge>();
    agreement::check::<GameStat>();
    let measure = |row: &Row| {
        let entries = [
            row.entry::<Ours>(),
            row.entry::<Hand>(),
            row.entry::<BevyGauge>(),
            row.entry::<GameStat>(),
        ];
        (row.name(), timing::medians(entries.into_iter().flatten().collect()))
    };
    rows.iter().map(measure).collect()
}

fn print_json(table: Table) {
    let rows = table.into_iter().map(|(row, figures)| {
        let rounded = figures
            .into_iter()
            .map(|(name, it)| (name.into(), ((it * 100.0).round() / 100.0).into()));
        (row, Value::Object(rounded.collect()))
    });
    println!("{}", Value::Object(Map::from_iter(rows)));
}

fn print_text(table: &Table) {
    for (row, figures) in table {
        print!("{row:22}");
        for (name, figure) in figures {
            let ratio = figure / figures[0].1;
            let ratio =
                if *name == figures[0].0 { String::new() } else { format!("({ratio:.2}x)") };
            print!("  {name} {figure:>11.1} {ratio:9}");
        }
        println!();
    }
}
