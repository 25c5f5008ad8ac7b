//! `attributes serve`

use std::path::PathBuf;

use annotate_snippets::Level;
use anstream::println;
use attributes_workbench::Workbench;
use game_attributes::Save;

use crate::Outcome;
use crate::check::report;
use crate::report::say;

#[derive(clap::Args)]
pub(crate) struct Serve {
    /// The rules, in TOML or JSON
    rules: PathBuf,
    /// The port on this machine. 0 is any that is free
    #[arg(long, value_name = "N", default_value_t = 7137)]
    port: u16,
    /// Show the owners of this save too
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
}

impl Serve {
    pub(crate) fn run(&self) -> Outcome {
        let Ok(mut workbench) = Workbench::open(&self.rules).inspect_err(report) else {
            return Outcome::Failure;
        };
        let shown = self.save.iter().try_for_each(|path| workbench.show(Save::read(path)?));
        let refusal = |why| {
            format!("cannot listen on the port {}: {why}; choose another with --port", self.port)
        };
        match shown
            .map_err(|it| it.to_string())
            .and_then(|()| workbench.listen(self.port).map_err(refusal))
        {
            Ok(address) => {
                println!("The workbench is at http://{address}/ until Ctrl-C.");
                workbench.run();
            }
            Err(error) => say(&Level::ERROR, error),
        }
        Outcome::Failure
    }
}
