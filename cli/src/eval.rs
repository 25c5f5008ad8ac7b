//! `attributes eval`

use std::path::PathBuf;

use annotate_snippets::Level;
use anstream::{eprint, println};
use attributes_document::readable;
use game_attributes::{AttributeSet, Error, GameRules, Problem, Rules, parse_number};
use serde::{Serialize, Serializer};

use crate::report::render_one;
use crate::{Outcome, check};

#[derive(clap::Args)]
pub(crate) struct Eval {
    /// The rules, in TOML or JSON
    rules: PathBuf,
    /// Start from this archetype
    #[arg(long, value_name = "NAME")]
    archetype: Option<String>,
    /// Set a base
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment)]
    set: Vec<Assignment>,
    /// Attach one more copy of a bundle
    #[arg(long, value_name = "BUNDLE[:PARAM=VALUE,...]", value_parser = attach)]
    attach: Vec<(String, Vec<Assignment>)>,
    /// Print one JSON object from name to exact value
    #[arg(long)]
    json: bool,
}

type Assignment = (String, f64);

fn assignment(argument: &str) -> Result<Assignment, String> {
    let (name, value) = argument.split_once('=').ok_or("expected NAME=VALUE")?;
    Ok((name.trim().into(), parse_number(value).map_err(|problems| problems.to_string())?))
}

fn attach(argument: &str) -> Result<(String, Vec<Assignment>), String> {
    match argument.rsplit_once(':').filter(|(_, params)| params.contains('=')) {
        Some((name, params)) => {
            Ok((name.into(), params.split(',').map(assignment).collect::<Result<_, _>>()?))
        }
        None => Ok((argument.into(), Vec::new())),
    }
}

impl Eval {
    pub(crate) fn run(&self) -> Outcome {
        let Some(GameRules { attributes: rules, .. }) = check::load(&self.rules) else {
            return Outcome::Failure;
        };
        let set = match self.build(&rules) {
            Ok(set) => set,
            Err(error) => {
                eprint!("{}", render_one(&Level::ERROR, &Problem::new(None, error.to_string())));
                return Outcome::WrongCall;
            }
        };
        for fault in rules.attributes().flat_map(|(_, it)| set.faults(it).unwrap_or_default()) {
            eprint!("{}", render_one(&Level::WARNING, &fault.into()));
        }
        if self.json {
            let json = serde_json::to_string_pretty(&Values(&set));
            println!("{}", json.expect("names are strings and values are finite"));
        } else {
            let width =
                set.values().map(|(name, _)| name.chars().count()).max().unwrap_or(0).min(60);
            set.values().for_each(|(name, value)| println!("{name:width$}  {}", readable(value)));
        }
        Outcome::Success
    }

    fn build(&self, rules: &Rules) -> Result<AttributeSet, Error> {
        let mut set = match &self.archetype {
            Some(archetype) => AttributeSet::with_archetype(rules, archetype)?,
            None => AttributeSet::new(rules),
        };
        for (name, base) in &self.set {
            set.set_base(name, *base)?;
        }
        for (name, params) in &self.attach {
            set.attach(
                params
                    .iter()
                    .try_fold(rules.bundle(name)?, |it, (name, value)| it.with(name, *value))?,
            )?;
        }
        Ok(set)
    }
}

/// Serializes in the order of definition.
struct Values<'a>(&'a AttributeSet);

impl Serialize for Values<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.values())
    }
}
