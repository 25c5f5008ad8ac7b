//! `attributes sweep`

use annotate_snippets::Level;
use anstream::{print, println};
use attributes_document::readable;
use attributes_workbench::Axis;

use crate::Outcome;
use crate::report::{print_json, say};
use crate::subject::{Subject, number};

#[derive(clap::Args)]
#[command(
    allow_negative_numbers = true,
    after_help = "Repeat --archetype or --owner to have several side by side."
)]
pub(crate) struct Sweep {
    #[command(flatten)]
    subject: Subject,
    /// The attributes to show
    #[arg(required = true, value_name = "ATTRIBUTE")]
    attributes: Vec<String>,
    /// The attribute whose base varies
    #[arg(long, value_name = "NAME")]
    vary: String,
    /// Its first value [default: its min, or 0]
    #[arg(long, value_parser = number)]
    from: Option<f64>,
    /// Its last value [default: its max, or well above its base]
    #[arg(long, value_parser = number)]
    to: Option<f64>,
    /// The distance between its values [default: a round number]
    #[arg(long, value_parser = number)]
    step: Option<f64>,
    /// Print CSV
    #[arg(long, group = "format")]
    csv: bool,
    /// Print an SVG plot
    #[arg(long, group = "format")]
    svg: bool,
    /// Print one JSON object
    #[arg(long, group = "format")]
    json: bool,
}

impl Sweep {
    pub(crate) fn run(&self) -> Outcome {
        let axis = Axis { from: self.from, to: self.to, step: self.step };
        let points = if self.svg { 200 } else { 20 };
        self.subject.all(|owners| {
            let sweep = attributes_workbench::Sweep::new(
                owners,
                &self.attributes,
                &self.vary,
                axis,
                points,
            )?;
            sweep.warnings().for_each(|it| say(&Level::WARNING, it));
            match self {
                Self { csv: true, .. } => print!("{}", sweep.to_csv()),
                Self { svg: true, .. } => print!("{}", sweep.to_svg()),
                Self { json: true, .. } => print_json(&sweep),
                _ => print_table(&sweep.rows(readable)),
            }
            Ok(())
        })
    }
}

fn print_table(rows: &[Vec<String>]) {
    let width = |column: usize| {
        rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0).min(200)
    };
    let widths = Vec::from_iter((0..rows[0].len()).map(width));
    for row in rows {
        println!(
            "{}",
            Vec::from_iter(row.iter().zip(&widths).map(|(cell, width)| format!("{cell:>width$}")))
                .join("  ")
        );
    }
}
