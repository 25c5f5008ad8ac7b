//! `attributes diff`

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use annotate_snippets::Level;
use anstream::{eprint, println};
use attributes_document::readable;
use game_attributes::{GameRules, HEALTH, Name, NameKind, ReadAttributes, ReadHealth, RulesCopy};
use serde::Serialize;

use crate::report::{print_json, printable, render};
use crate::{Outcome, check};

#[derive(clap::Args)]
pub(crate) struct Diff {
    /// The rules before the patch
    old: PathBuf,
    /// The rules after it
    new: PathBuf,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Report {
    versions: [u32; 2],
    /// Those that the patch changes. An owner of no archetype comes first.
    archetypes: Vec<Archetype>,
    /// Why some saves of the old rules would not load.
    breaks_saves: Vec<String>,
    /// The versions of the migrations that are new or changed, and that old saves count as done.
    missed_migrations: Vec<u32>,
    /// Why the migrations do not turn the old files into the new rules, if they do not.
    copies: Option<String>,
}

#[derive(Serialize)]
struct Archetype {
    /// Before and after. Both are null for an owner of none.
    name: [Option<String>; 2],
    numbers: Vec<Number>,
}

/// Its name and its value, before and after.
#[derive(Serialize)]
struct Number {
    kind: &'static str,
    name: [Option<String>; 2],
    value: [Option<f64>; 2],
}

impl Diff {
    pub(crate) fn run(&self) -> Outcome {
        let [Some(old), Some(new)] = [&self.old, &self.new].map(|path| check::load(path)) else {
            return Outcome::Failure;
        };
        let patch = Patch { old, new };
        let versions = [&patch.old, &patch.new].map(|it| it.attributes.version());
        let mut breaks_saves =
            Vec::from_iter(patch.new.missing_from(&patch.old).iter().map(ToString::to_string));

        if let Err(error) = patch.new.rehearse(&patch.old)
            && breaks_saves.is_empty()
        {
            breaks_saves.push(format!("a new owner of each archetype, since {error}"));
        }
        eprint!("{}", render(&Level::WARNING, &patch.new.patch_warnings(&patch.old)));
        let copies = (versions[0] < versions[1]).then(|| self.flaw_of_a_copy(&patch.new)).flatten();
        let missed_migrations =
            Vec::from_iter(patch.new.missed_migrations(&patch.old).map(|it| it.version));
        let is_safe = breaks_saves.is_empty() && missed_migrations.is_empty();
        let report = Report {
            versions,
            archetypes: patch.archetypes(),
            breaks_saves,
            missed_migrations,
            copies,
        };
        match self.json {
            true => print_json(&report),
            false => report.print(),
        }
        if is_safe { Outcome::Success } else { Outcome::Failure }
    }

    fn flaw_of_a_copy(&self, new: &GameRules) -> Option<String> {
        let migrated = RulesCopy::load(&self.old)
            .and_then(|mut copy| copy.migrate(&new.migrations).and(copy.rules()));
        match migrated {
            Ok(rules) if rules.fingerprint() == new.fingerprint() => None,
            Ok(rules) => {
                let [copy, new] =
                    [&rules, new].map(|it| BTreeSet::from_iter(it.attributes.outline()));
                let subject = |line: &String| {
                    Vec::from_iter(line.split(' ').take(2)).join(" ").replace('"', "")
                };
                let mut subjects =
                    BTreeSet::from_iter(copy.symmetric_difference(&new).map(subject));
                subjects.extend(subjects.is_empty().then(|| "a section of another system".into()));
                Some(format!(
                    "no migration has the changes to: {}",
                    Vec::from_iter(subjects).join(", ")
                ))
            }
            Err(problems) => Some(problems.to_string()),
        }
    }
}

struct Patch {
    old: GameRules,
    new: GameRules,
}

impl Patch {
    fn follow(&self, name: Name<'_>) -> Option<String> {
        self.new.migrations.follow(self.old.attributes.version(), name).map(|it| it.0)
    }

    fn archetypes(&self) -> Vec<Archetype> {
        let has = |name: &String| self.new.attributes.archetypes().any(|it| it == name);
        let follow = |name: &str| {
            [Some(name.into()), self.follow(NameKind::Archetype.named(name)).filter(has)]
        };
        let mut names = Vec::from_iter(
            [[None, None]].into_iter().chain(self.old.attributes.archetypes().map(follow)),
        );
        let added = self
            .new
            .attributes
            .archetypes()
            .filter(|&name| !names.iter().any(|it| it[1].as_deref() == Some(name)));
        names.extend(Vec::from_iter(added.map(|name| [None, Some(name.into())])));
        let compare = |name: [Option<String>; 2]| match &name {
            [Some(_), None] | [None, Some(_)] => Archetype { name, numbers: Vec::new() },
            [old, new] => Archetype { numbers: self.changes(old.as_deref(), new.as_deref()), name },
        };
        names
            .into_iter()
            .map(compare)
            .filter(|it| it.name[0] != it.name[1] || !it.numbers.is_empty())
            .collect()
    }

    fn changes(&self, old: Option<&str>, new: Option<&str>) -> Vec<Number> {
        let (mut after, mut changes) = (BTreeMap::from_iter(numbers(&self.new, new)), Vec::new());
        for ((kind, name), before) in numbers(&self.old, old) {
            let found =
                self.follow(kind.named(&name)).and_then(|it| after.remove_entry(&(kind, it)));
            let (new_name, after) = found.map(|((_, name), value)| (name, value)).unzip();
            changes.push(Number {
                kind: kind.as_str(),
                name: [Some(name), new_name],
                value: [Some(before), after],
            });
        }
        let added = |((kind, name), it): ((NameKind, _), _)| Number {
            kind: kind.as_str(),
            name: [None, Some(name)],
            value: [None, Some(it)],
        };
        changes.extend(after.into_iter().map(added));
        changes.retain(|it| it.name[0] != it.name[1] || it.value[0] != it.value[1]);
        changes
    }
}

/// The value of each attribute of a new owner, and the maximum of each pool.
fn numbers(rules: &GameRules, archetype: Option<&str>) -> Vec<((NameKind, String), f64)> {
    let Ok((host, owner)) = attributes_workbench::new_owner(rules, archetype) else {
        return Vec::new();
    };
    let values = host.attributes(owner).and_then(|it| it.values()).unwrap_or_default();
    let pools = host.health(owner).ok().into_iter().flat_map(|it| {
        let names = [HEALTH].into_iter().chain(it.pools()).chain(Vec::from_iter(it.shields()));
        names.filter_map(move |name| {
            Some(((NameKind::Pool, name.into()), it.pool(name).ok()?.max as f64))
        })
    });
    values
        .into_iter()
        .map(|(name, it)| ((NameKind::Attribute, name.into()), it))
        .chain(pools)
        .collect()
}

impl Report {
    fn print(&self) {
        println!("version {} -> {}", self.versions[0], self.versions[1]);
        for Archetype { name, numbers } in &self.archetypes {
            println!(
                "\n{}",
                if name == &[None, None] { "no archetype".into() } else { title(name) }
            );
            let names = Vec::from_iter(numbers.iter().map(|it| {
                format!("{}{}", if it.kind == "pool" { "maximum of " } else { "" }, title(&it.name))
            }));
            let width = names.iter().map(|it| it.chars().count()).max().unwrap_or(0).min(60);
            for (name, Number { value: [old, new], .. }) in names.iter().zip(numbers) {
                let values = [*old, new.filter(|_| old != new)].into_iter().flatten().map(readable);
                println!("  {name:width$}  {}", Vec::from_iter(values).join(" -> "));
            }
        }
        if self.archetypes.is_empty() {
            println!("\nno archetype's numbers change");
        }
        if let Some(why) = &self.copies {
            println!(
                "\n`attributes migrate` does not bring a copy of the old rules to the new ones:"
            );
            why.lines().for_each(|line| println!("  {}", printable(line)));
        } else if self.versions[0] < self.versions[1] {
            println!("\n`attributes migrate` brings a copy of the old rules to the new ones");
        }
        for version in &self.missed_migrations {
            let next = u64::from(self.versions[0]) + 1;
            println!("\nold saves would never have the migration to version {version}");
            println!("  put what is new in one to version {next}");
        }
        match self.breaks_saves.is_empty() {
            true => println!("\nold saves load"),
            false => println!("\nfor want of a migration, a save does not load if it holds:"),
        }
        let lines = self.breaks_saves.iter().flat_map(|it| it.lines());
        lines.for_each(|it| println!("  {}", printable(it)));
    }
}

fn title(name: &[Option<String>; 2]) -> String {
    printable(&match name {
        [Some(old), Some(new)] if old != new => format!("{new} (was {old})"),
        [Some(old), None] => format!("{old} (removed)"),
        [None, Some(new)] => format!("{new} (new)"),
        [name, _] => name.clone().unwrap_or_default(),
    })
}
