//! Migrations: what a patch does to saves, and to an edited copy of the rules.
//!
//! `step` reads a step, and makes it the [`Patch`](attributes_core::Patch) that a save is shown to. `copy`
//! applies the same step to rules files, in which `schema` finds each name.

mod copy;
mod formula;
mod places;
mod rewrite;
mod same;
mod schema;
mod step;

use std::path::Path;

use attributes_core::{
    Fate, Files, Name, NameKind, Node, Problem, Problems, Rules, Text, read_file,
};
use attributes_document::{Fields, Value};

pub use copy::RulesCopy;
pub(crate) use formula::Formula;
pub(crate) use step::{Change, Step};

/// A game's migrations, in the order of their versions.
#[derive(Clone, Debug, Default)]
pub struct Migrations(Vec<Migration>);

/// What takes saves and rules of any earlier version to one version of a game's content.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Migration {
    /// The version that it leads to.
    pub version: u32,
    /// When it was written, as `2027-01-31`.
    pub date: String,
    /// What it is for.
    pub description: String,
    pub(crate) steps: Vec<Step>,
    /// As it is written, to pass on to a copy of the rules.
    node: Node,
}

impl Migrations {
    /// Loads the migrations of a TOML or JSON file and of those that it includes, whatever version
    /// they state. [`GameRules`](crate::GameRules) loads its own.
    ///
    /// # Errors
    ///
    /// Every problem that they have.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Problems> {
        Self::from_files(Files::load(path))
    }

    /// Reads them from files from anywhere.
    ///
    /// # Errors
    ///
    /// As [`load`](Self::load).
    pub fn from_files(files: Files) -> Result<Self, Problems> {
        files.read(Self::read)
    }

    /// Those that something of `version` has not had yet.
    pub fn since(&self, version: u32) -> impl Iterator<Item = &Migration> {
        self.0.iter().filter(move |it| it.version > version)
    }

    /// What a name of `version` has become, and what it is within, unless it has been removed.
    pub fn follow(&self, version: u32, name: Name<'_>) -> Option<(String, Option<String>)> {
        let (mut text, mut within) = (name.text.to_owned(), name.within.map(String::from));
        let (also, outer) = match name.kind {
            NameKind::Base => (Some(NameKind::Attribute), NameKind::Archetype),
            NameKind::Pool => (None, NameKind::Profile),
            _ => (None, NameKind::Bundle),
        };
        for step in self.since(version).flat_map(|it| &it.steps) {
            let Step::Change(change) = step else { continue };
            match within.as_deref().map(|it| change.fate(outer.named(it))) {
                Some(Fate::Renamed(new)) => within = Some(new),
                Some(Fate::Removed) => return None,
                _ => {}
            }
            for kind in also.into_iter().chain([name.kind]) {
                match change.fate(kind.named(&text).within(within.as_deref())) {
                    Fate::Kept => {}
                    Fate::Renamed(new) => text = new,
                    Fate::Removed => return None,
                }
            }
        }
        Some((text, within))
    }

    pub(crate) fn read(files: &Files, problems: &mut Problems) -> Self {
        let documents = files.documents().map_or(&[][..], |it| it.0);
        let lists = documents.iter().filter_map(|file| file.get("migrations"));
        let nodes = Vec::from_iter(lists.flat_map(|list| list.items(problems)));
        let read = |node: &&Node| node.fields(problems, Migration::read);
        let mut all = Vec::from_iter(nodes.iter().filter_map(read));
        all.sort_by_key(|it| it.version);
        for pair in all.windows(2).filter(|pair| pair[0].version == pair[1].version) {
            let [first, again] =
                [0, 1].map(|it| Text::new("", Some(pair[it].at("version").clone())));
            problems.push(Problem::twice(
                format_args!("the migration to version {}", pair[0].version),
                &again,
                &first,
            ));
        }
        let states_a_version = documents.iter().any(|file| file.get("version").is_some());
        if let Some(first) = all.iter().find(|it| it.version <= 1 && !states_a_version) {
            let message =
                "rules are of version 1 from the start, so no save would have this migration";
            let help = "lead it to version 2, and give the rules `version = 2`";
            problems.push(Problem::new(Some(first.at("version")), message).help(help));
        }
        Self(all)
    }

    /// Rules that lag behind their own migrations would load saves that have had too few.
    pub(crate) fn check_version(&self, version: u32, problems: &mut Problems) {
        if let Some(last) = self.since(version).last() {
            let message = format!(
                "this migration leads to version {}, and the rules are of version {version}",
                last.version
            );
            let help = format!(
                "if the rules have its changes, give them `version = {}`; if not, run `attributes migrate`",
                last.version
            );
            problems.push(Problem::new(Some(last.at("version")), message).help(help));
        }
    }
}

impl Migration {
    fn read(it: &mut Fields<'_>) -> Option<Self> {
        // Its own, since those of the rules will change and it must not.
        let tables = it.get("tables").map(|tables| ("tables".into(), tables));
        let tables =
            Files::default().document(Value::Table(Vec::from_iter(tables)).into(), read_file);
        let rules = &Rules::from_files(tables)
            .map_err(|found| (it.problems.append(found), it.skip_the_rest()))
            .ok()?;
        let (version, description) = (it.require("version"), it.require::<Text>("description"));
        let date = it.require("date").and_then(|node| date(&node, it.problems));
        let steps: Vec<Node> = it.require("steps").unwrap_or_default();
        let steps =
            steps.iter().filter_map(|step| step.fields(it.problems, |it| Step::read(it, rules)));
        let (steps, node) = (steps.collect(), it.table().clone());
        Some(Self {
            version: version?,
            date: date?,
            description: description?.to_string(),
            steps,
            node,
        })
    }

    pub(crate) fn has_the_steps_of(&self, other: &Self) -> bool {
        let is_alike = |key| same::is_same(self.node.get(key), other.node.get(key));
        self.version == other.version && is_alike("steps") && is_alike("tables")
    }

    fn at(&self, key: &str) -> &attributes_core::Span {
        self.node.get(key).unwrap_or(&self.node).span()
    }
}

/// Reads a TOML date, or a string that is written as one.
fn date(node: &Node, problems: &mut Problems) -> Option<String> {
    let (Value::Date(text) | Value::String(text)) = node.value() else {
        problems.push(node.expected("a date, such as 2027-01-31"));
        return None;
    };
    let parsed = Node::parse("date.toml", format!("date = {text}").as_bytes()).ok();
    let is_a_date = parsed
        .as_ref()
        .and_then(|it| it.get("date"))
        .is_some_and(|it| matches!(it.value(), Value::Date(_)));
    if !is_a_date || text.get(4..5) != Some("-") {
        problems.push(node.problem("a date is year, month and day, as in 2027-01-31"));
    }
    Some(text.clone())
}
