//! The options that say which owner a command is about.

use std::path::PathBuf;

use annotate_snippets::Level;
use attributes_workbench::{Attach, Loadout, Visit, new_owner, open_save};
use game_attributes::{
    Chain, Failure, GameRules, HostedSet, Owner, PlainHost, ReadAttributes, Reader, Save,
    parse_number,
};

use crate::report::say;
use crate::{Outcome, check};

/// Owners that an error lists.
const MAX_LISTED: usize = 20;

#[derive(clap::Args)]
pub(crate) struct Subject {
    /// The rules, in TOML or JSON
    rules: PathBuf,
    /// Start from this archetype
    #[arg(long, value_name = "NAME", conflicts_with = "save")]
    archetype: Vec<String>,
    /// Start from an owner of this save
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Its id, if the save has several
    #[arg(long, value_name = "ID", requires = "save", value_parser = id)]
    owner: Vec<u64>,
    /// Set a base
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment)]
    set: Vec<(String, f64)>,
    /// Attach one more copy of a bundle
    #[arg(long, value_name = "BUNDLE[:PARAM=VALUE,...]", value_parser = attach)]
    attach: Vec<Attach>,
    /// Have reads carry a label
    #[arg(long, value_name = "NAME")]
    label: Vec<String>,
}

pub(crate) fn number(argument: &str) -> Result<f64, String> {
    parse_number(argument).map_err(|problems| problems.to_string())
}

fn id(argument: &str) -> Result<u64, std::num::ParseIntError> {
    argument.trim_start_matches('#').parse()
}

fn assignment(argument: &str) -> Result<(String, f64), String> {
    let (name, value) = argument.split_once('=').ok_or("expected NAME=VALUE")?;
    Ok((name.trim().into(), number(value)?))
}

fn attach(argument: &str) -> Result<Attach, String> {
    let (bundle, params) =
        argument.rsplit_once(':').filter(|it| it.1.contains('=')).unwrap_or((argument, ""));
    let params = params.split(',').filter(|_| !params.is_empty()).map(assignment);
    Ok(Attach { bundle: bundle.into(), params: params.collect::<Result<_, _>>()? })
}

impl Subject {
    /// Hands `read` the one owner that the options name, and reports whatever goes wrong.
    pub(crate) fn one(&self, mut read: impl FnMut(Reader<'_>) -> Result<(), Failure>) -> Outcome {
        if self.archetype.len() + self.owner.len() > 1 {
            say(&Level::ERROR, "only `sweep` takes several archetypes or owners");
            return Outcome::WrongCall;
        }
        self.all(|owners| owners(&mut |_, owner| read(owner)))
    }

    /// The same, where `work` gets a way to visit each that they name.
    pub(crate) fn all(
        &self,
        work: impl FnOnce(&dyn Fn(&mut Visit<'_>) -> Result<(), Failure>) -> Result<(), Failure>,
    ) -> Outcome {
        let Some(rules) = check::load(&self.rules) else { return Outcome::Failure };
        let saved = match self
            .save
            .as_ref()
            .map(|path| open_save(&rules, &Save::read(path)?))
            .transpose()
        {
            Ok(saved) => saved,
            Err(error) => return (say(&Level::ERROR, error), Outcome::Failure).1,
        };
        saved.iter().flat_map(|it| &it.1).for_each(|warning| say(&Level::WARNING, warning));
        let (bases, attach, labels) =
            (self.set.iter().cloned().collect(), self.attach.clone(), self.label.clone());
        let loadout = Loadout { bases, attach, labels, ..Loadout::default() };
        let done = work(&|visit| {
            let mut read = |name: &str, host: &PlainHost, owner| {
                loadout.on(host.attributes(owner)?, |it| visit(name, it))
            };
            match &saved {
                Some((host, _)) => self.owners_of(host).and_then(|all| {
                    all.into_iter().try_for_each(|it| read(&it.to_string(), host, it))
                }),
                None => self.each_archetype(&rules, read),
            }
        });
        done.map_or_else(
            |error| (say(&Level::ERROR, error), Outcome::WrongCall).1,
            |()| Outcome::Success,
        )
    }

    fn each_archetype(
        &self,
        rules: &GameRules,
        mut read: impl FnMut(&str, &PlainHost, Owner) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        let mut names = self
            .archetype
            .iter()
            .map(|it| Some(it.as_str()))
            .chain(self.archetype.is_empty().then_some(None));
        names.try_for_each(|name| {
            let (host, owner) = new_owner(rules, name)?;
            read(name.unwrap_or("no archetype"), &host, owner)
        })
    }

    fn owners_of(&self, host: &PlainHost) -> Result<Vec<Owner>, Failure> {
        let sets = host.owners().filter_map(|it| Some((it, host.state::<HostedSet>(it).ok()??)));
        let (all, asked) = (
            Vec::from_iter(sets),
            Vec::from_iter(self.owner.iter().copied().map(Owner::from_bits)),
        );
        match all[..] {
            [(only, _)] if asked.is_empty() => Ok(vec![only]),
            _ if !asked.is_empty() && asked.iter().all(|&it| host.attributes(it).is_ok()) => {
                Ok(asked)
            }
            _ => {
                let named = all.iter().map(|(id, set)| {
                    format!("{} ({})", id.to_bits(), set.archetype().unwrap_or("no archetype"))
                });
                let listed = Vec::from_iter(
                    named.take(MAX_LISTED).chain((all.len() > MAX_LISTED).then(|| "...".into())),
                );
                Err(format!(
                    "give --owner one of the save's {} owners that have attributes: {}",
                    all.len(),
                    listed.join(", ")
                )
                .into())
            }
        }
    }
}
