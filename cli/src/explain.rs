//! `attributes explain`

use anstream::println;
use attributes_workbench::explanation_json;

use crate::Outcome;
use crate::report::{print_json, printable};
use crate::subject::Subject;

#[derive(clap::Args)]
pub(crate) struct Explain {
    #[command(flatten)]
    subject: Subject,
    /// The attribute to explain
    attribute: String,
    /// How many levels of inputs to spell out
    #[arg(long, value_name = "N", default_value_t = 3)]
    depth: usize,
    /// Print a JSON list, with an object for each attribute
    #[arg(long)]
    json: bool,
}

impl Explain {
    pub(crate) fn run(&self) -> Outcome {
        self.subject.one(|owner| {
            let explanation = owner.explain(&self.attribute)?.to_depth(self.depth);
            if self.json {
                print_json(&explanation_json(&explanation));
                return Ok(());
            }
            format!("{explanation:#}").lines().for_each(|line| println!("{}", printable(line)));
            if explanation.all().iter().any(|it| it.is_cut) {
                println!("\n... is more than --depth {} shows", self.depth);
            }
            Ok(())
        })
    }
}
