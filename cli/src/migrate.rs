//! `attributes migrate`

use std::path::PathBuf;

use annotate_snippets::Level;
use anstream::{eprint, eprintln, println};
use game_attributes::{Migrations, Problem, Problems, RulesCopy};
use similar::TextDiff;

use crate::Outcome;
use crate::report::{count, printable, render};

#[derive(clap::Args)]
pub(crate) struct Migrate {
    /// The edited copy of the rules, in TOML or JSON
    rules: PathBuf,
    /// The game's new rules, or any file that has its migrations [default: those of the copy]
    #[arg(long, value_name = "FILE")]
    with: Option<PathBuf>,
    /// Where a step clashes with an edit, keep the edit and pass over the step
    #[arg(long)]
    keep_edits: bool,
    /// Write the changes. Without this, they are only shown
    #[arg(long)]
    write: bool,
}

impl Migrate {
    pub(crate) fn run(&self) -> Outcome {
        let Err(problems) = self.migrate() else { return Outcome::Success };
        eprintln!(
            "{}{}, in the text as far as it was migrated; nothing was written",
            render(&Level::ERROR, &problems),
            count(problems.len(), "problem")
        );
        Outcome::Failure
    }

    fn migrate(&self) -> Result<(), Problems> {
        let migrations = Migrations::load(self.with.as_ref().unwrap_or(&self.rules))?;
        let copy = RulesCopy::load(&self.rules)?;
        let (version, mut copy) =
            (copy.version(), if self.keep_edits { copy.keeping_edits() } else { copy });
        eprint!("{}", render(&Level::WARNING, &copy.migrate(&migrations)?));
        for it in migrations.since(version) {
            println!("version {}, {}: {}", it.version, it.date, printable(&it.description));
        }
        for (old, new) in copy.changes() {
            let (path, diff) =
                (old.path().display().to_string(), TextDiff::from_lines(old.text(), new.text()));
            println!();
            diff.unified_diff()
                .header(&path, &path)
                .to_string()
                .lines()
                .for_each(|line| println!("{}", printable(line)));
        }
        match count(copy.changes().count(), "file") {
            _ if copy.version() == version => {
                println!("no migration leads past version {version}: nothing to do")
            }
            files if !self.write => println!("\n{files} would change; add --write to go ahead"),
            files => {
                copy.write().map_err(|why| Problem::new(None, why.to_string()))?;
                println!("\n{files} written");
            }
        }
        Ok(())
    }
}
