//! `attributes graph`

use anstream::print;

use crate::Outcome;
use crate::eval::warn_of_faults;
use crate::report::print_json;
use crate::subject::Subject;

#[derive(clap::Args)]
pub(crate) struct Graph {
    #[command(flatten)]
    subject: Subject,
    /// Show only what this attribute reads, and what reads it
    attribute: Option<String>,
    /// How many steps from that attribute to go [default: all]
    #[arg(long, value_name = "N", requires = "attribute")]
    depth: Option<usize>,
    /// Print the nodes and edges as JSON
    #[arg(long)]
    json: bool,
}

impl Graph {
    pub(crate) fn run(&self) -> Outcome {
        self.subject.one(|owner| {
            let mut graph = attributes_workbench::Graph::of(owner)?;
            if let Some(attribute) = &self.attribute {
                owner.rules().attribute(attribute)?;
                graph = graph.around(attribute, self.depth.unwrap_or(usize::MAX));
            }
            warn_of_faults(owner, graph.attributes());
            if self.json {
                print_json(&graph)
            } else {
                print!("{}", graph.to_dot())
            }
            Ok(())
        })
    }
}
