//! `attributes eval`

use annotate_snippets::Level;
use anstream::{eprint, println};
use attributes_document::readable;
use game_attributes::Reader;
use serde::{Serialize, Serializer};

use crate::Outcome;
use crate::report::{print_json, render_one};
use crate::subject::Subject;

#[derive(clap::Args)]
pub(crate) struct Eval {
    #[command(flatten)]
    subject: Subject,
    /// Print one JSON object from name to exact value
    #[arg(long)]
    json: bool,
}

impl Eval {
    pub(crate) fn run(&self) -> Outcome {
        self.subject.one(|owner| {
            let values = owner.values()?;
            warn_of_faults(owner, values.iter().map(|it| it.0));
            let width =
                values.iter().map(|(name, _)| name.chars().count()).max().unwrap_or(0).min(60);
            match self.json {
                true => print_json(&Values(&values)),
                false => values
                    .iter()
                    .for_each(|&(name, it)| println!("{name:width$}  {}", readable(it))),
            }
            Ok(())
        })
    }
}

/// Serializes in the order of definition.
struct Values<'a>(&'a [(&'a str, f64)]);

impl Serialize for Values<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().copied())
    }
}

/// The value that stands in for a formula that has gone wrong looks like any other.
pub(crate) fn warn_of_faults<'a>(owner: Reader<'_>, names: impl Iterator<Item = &'a str>) {
    for fault in names.flat_map(|it| owner.faults(it).unwrap_or_default()) {
        eprint!("{}", render_one(&Level::WARNING, &fault.into()));
    }
}
