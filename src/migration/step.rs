//! One step of a migration, and what it does to the names and numbers of a save.

use std::collections::BTreeMap;
use std::sync::Arc;

use attributes_core::{
    Fate, Name, NameKind, Node, Patch, Problem, Problems, Rules, Span, Text, parse_number,
};
use attributes_document::{Fields, FromNode, Value};

use super::Formula;
use super::formula::FormulaOrNumber;
#[cfg(feature = "status-modifiers")]
use crate::StatusModifierAdapter as Adapter;

#[derive(Clone, Debug)]
pub(crate) enum Step {
    Change(Box<Change>),
    /// The keys of a game's code.
    Code {
        saves: Option<Text>,
        rules: Option<Text>,
    },
}

#[derive(Clone, Debug)]
pub(crate) struct Change {
    pub(super) verb: Verb,
    pub(crate) subject: Subject,
    /// What the rules had as they were shipped, which tells an edited copy from one that is not.
    pub(super) was: Option<Node>,
    pub(super) span: Span,
}

#[derive(Clone, Debug)]
pub(super) enum Verb {
    Add { definition: Option<Node>, base: Option<Formula> },
    Rename(Text),
    Remove { instead: Option<Text> },
    Transform { key: Vec<String>, formula: Formula },
    Change { key: Vec<String>, to: Option<Node> },
}

#[derive(Clone, Debug)]
pub(crate) struct Subject {
    /// None, for the top level of the rules.
    pub(super) kind: Option<NameKind>,
    pub(crate) name: Text,
    pub(super) within: Option<(NameKind, Text)>,
    pub(super) tag: Option<Text>,
}

/// The key that names each kind of subject, and the keys of what that can be within. Where a step has
/// several, the first is its subject.
#[rustfmt::skip]
const SUBJECTS: [(&str, NameKind, &[&str]); 22] = {
    use NameKind::*;
    [
        ("modifier", Modifier, &["bundle", "archetype", "status"]), ("param", Parameter, &["bundle"]),
        ("pool", Pool, &["profile"]), ("base", Base, &["archetype"]), ("attribute", Attribute, &[]),
        ("bundle", Bundle, &[]), ("archetype", Archetype, &[]), ("link", Link, &[]), ("table", Table, &[]),
        ("model", Model, &[]), ("label", Label, &[]), ("tag", Tag, &[]), ("shield", Pool, &[]),
        ("profile", Profile, &[]), ("status", Status, &[]), ("recipe", Recipe, &[]), ("item", Item, &[]),
        ("currency", Currency, &[]), ("station", Station, &[]), ("adapter", Hook, &[]), ("hook", Hook, &[]),
        ("state", State, &[]),
    ]
};

#[derive(Clone, Copy, PartialEq)]
enum Word {
    Add,
    Rename,
    Remove,
    Transform,
    Change,
    Code,
}

impl Step {
    pub(super) fn read(it: &mut Fields<'_>, rules: &Rules) -> Option<Self> {
        #[rustfmt::skip]
        let words = [
            ("add", Word::Add), ("rename", Word::Rename), ("remove", Word::Remove),
            ("transform", Word::Transform), ("change", Word::Change), ("code", Word::Code),
        ];
        let Some(word) = it.require_word("do", &words) else {
            it.skip_the_rest();
            return None;
        };
        if word == Word::Code {
            let (saves, rules) = (it.get("saves"), it.get("rules"));
            let has_one = saves.is_some() || rules.is_some();
            return refuse_unless(has_one, "`code` needs the key `saves` or `rules`", it)
                .and(Some(Self::Code { saves, rules }));
        }
        let subject = Subject::read(it);
        let verb = Verb::read(word, subject.kind, it, rules);
        let was = if matches!(word, Word::Add | Word::Rename) { None } else { it.get("was") };
        let keys = SUBJECTS.map(|it| it.0).join("`, `");
        refuse_unless(
            subject.kind.is_some() || word == Word::Change,
            &format!("a step names one of `{keys}`"),
            it,
        )?;
        refuse_unless(
            subject.kind != Some(NameKind::Base) || word == Word::Remove,
            "a `base` can only be removed: name the `attribute`",
            it,
        )?;
        refuse_unless(
            subject.kind != Some(NameKind::Parameter) || subject.within.is_some(),
            "a `param` needs its `bundle`",
            it,
        )?;
        Some(Self::Change(
            Change { verb: verb?, subject, was, span: it.table().span().clone() }.into(),
        ))
    }
}

fn refuse_unless(holds: bool, message: &str, it: &mut Fields<'_>) -> Option<()> {
    holds.then_some(()).or_else(|| {
        it.problems.push(Problem::new(Some(it.table().span()), message));
        None
    })
}

impl Subject {
    fn read(it: &mut Fields<'_>) -> Self {
        let (table, mut subject) =
            (it.table(), Self { kind: None, name: Text::default(), within: None, tag: None });
        let Some(&(key, kind, scopes)) = SUBJECTS.iter().find(|it| table.get(it.0).is_some())
        else {
            return subject;
        };
        (subject.kind, subject.name) = (Some(kind), it.get(key).unwrap_or_default());
        let mut scopes = SUBJECTS.iter().filter(|it| scopes.contains(&it.0));
        subject.within = scopes.find_map(|&(key, kind, _)| Some((kind, it.get(key)?)));
        subject.tag = if kind == NameKind::Modifier { it.get("tag") } else { None };
        subject
    }

    pub(crate) fn as_name(&self) -> Option<Name<'_>> {
        Some(self.kind?.named(&self.name).within(self.within.as_ref().map(|it| it.1.as_str())))
    }

    pub(super) fn is(&self, name: Name<'_>) -> bool {
        let is_within = |(kind, within): &(NameKind, Text)| {
            // A save tells the modifiers of bundles apart, and no others.
            name.within == Some(within)
                && (name.kind != NameKind::Modifier || *kind == NameKind::Bundle)
        };
        (Some(name.kind), name.text) == (self.kind, &self.name)
            && self.within.iter().all(is_within)
            && self.tag.iter().all(|tag| name.tag == Some(tag))
    }
}

impl Verb {
    fn read(
        word: Word,
        kind: Option<NameKind>,
        it: &mut Fields<'_>,
        rules: &Rules,
    ) -> Option<Self> {
        let is_an_attribute = kind == Some(NameKind::Attribute);
        let formula = |definition, reads_bases, it: &mut Fields<'_>| {
            Formula::compile(definition, reads_bases, rules)
                .map_err(|found| it.problems.append(found))
                .ok()
        };
        let split = |key: &str| {
            Vec::from_iter(key.split('.').filter(|it| !it.is_empty()).map(String::from))
        };
        Some(match word {
            Word::Add => {
                let base = is_an_attribute
                    .then(|| it.get("formula"))
                    .flatten()
                    .and_then(|base| formula(base, true, it));
                Self::Add { definition: it.get("definition"), base }
            }
            Word::Rename => Self::Rename(it.require("to")?),
            Word::Remove => Self::Remove { instead: it.get("instead") },
            Word::Transform => {
                let key: Option<Text> = match kind {
                    Some(NameKind::Attribute) => Some(it.or("key", "base".into())),
                    Some(NameKind::Modifier | NameKind::Parameter) => Some("value".into()),
                    Some(NameKind::Item) => Some(it.or("key", "count".into())),
                    Some(NameKind::Currency) => {
                        let key = it.or("key", Text::from("count"));
                        refuse_unless(&*key == "count", "a `currency` has no key but `count`", it)
                            .and(Some(key))
                    }
                    _ => it.require("key"),
                };
                let reads_bases = is_an_attribute && key.as_deref() == Some("base");
                Self::Transform {
                    formula: formula(it.require("formula")?, reads_bases, it)?,
                    key: split(&key?),
                }
            }
            Word::Change | Word::Code => {
                let key: Option<Text> =
                    if kind.is_some() { it.get("key") } else { it.require("key") };
                Self::Change { key: split(key.as_deref().unwrap_or_default()), to: it.get("to") }
            }
        })
    }
}

impl Change {
    pub(super) fn fate(&self, name: Name<'_>) -> Fate {
        #[cfg(feature = "status-modifiers")]
        if let (Some(NameKind::Status), NameKind::Bundle) = (self.subject.kind, name.kind)
            && name.text == Adapter::bundle_name(&self.subject.name)
        {
            return match self.fate(NameKind::Status.named(&self.subject.name)) {
                Fate::Renamed(new) => Fate::Renamed(Adapter::bundle_name(&new)),
                fate => fate,
            };
        }
        match &self.verb {
            _ if !self.subject.is(name) => Fate::Kept,
            Verb::Rename(new) | Verb::Remove { instead: Some(new) } => {
                Fate::Renamed(new.to_string())
            }
            Verb::Remove { instead: None } => Fate::Removed,
            _ => Fate::Kept,
        }
    }

    /// The name that it brings into being, if any.
    pub(crate) fn makes(&self) -> Option<&str> {
        match &self.verb {
            Verb::Add { .. } => Some(&self.subject.name),
            Verb::Rename(new) => Some(new),
            _ => None,
        }
    }

    /// Whether it gives a save new numbers for this name.
    pub(crate) fn sets(&self, kind: NameKind, name: &str) -> bool {
        let has_a_formula =
            matches!(self.verb, Verb::Transform { .. } | Verb::Add { base: Some(_), .. });
        has_a_formula && self.subject.is(kind.named(name))
    }

    /// The formula, if what it does to a save is to give an attribute a base.
    pub(crate) fn base_formula(&self) -> Option<&Formula> {
        match &self.verb {
            Verb::Add { base, .. } => base.as_ref(),
            Verb::Transform { key, formula } if key == &["base"] => {
                (self.subject.kind == Some(NameKind::Attribute)).then_some(formula)
            }
            _ => None,
        }
    }

    /// Changes the bases that a new owner of an archetype had, as it changes those in the rules. Later
    /// steps read them where an owner has set none.
    pub(crate) fn reseed(&self, archetype: Option<&str>, bases: &mut BTreeMap<Arc<str>, f64>) {
        let base = |node: &Option<Node>| match node
            .as_ref()
            .map(|it| (it.get("base").unwrap_or(it), it.value()))
        {
            Some((_, Value::Table(entries)))
                if entries.iter().all(|it| it.0.as_str() != "base") =>
            {
                Some(0.0)
            }
            Some((base, _)) => f64::from_node(base, &mut Problems::default())
                .or_else(|| parse_number(base.text(&mut Problems::default())?).ok()),
            None => None,
        };
        let Subject { kind, name, .. } = &self.subject;
        let (attribute, new): (&str, _) = match (kind, &self.verb) {
            (Some(NameKind::Attribute), Verb::Add { definition, .. })
                if !bases.contains_key(name.as_str()) =>
            {
                (name, definition)
            }
            // An archetype with another base has one of its own.
            (Some(NameKind::Attribute), Verb::Change { key, to })
                if (key.is_empty() || key == &["base"])
                    && bases.get(name.as_str()) == Some(&base(&self.was).unwrap_or(0.0)) =>
            {
                (name, to)
            }
            (Some(NameKind::Archetype), Verb::Change { key, to })
                if archetype == Some(name) && key.len() == 2 && key[0] == "base" =>
            {
                (&key[1], to)
            }
            _ => return,
        };
        bases.extend(base(new).map(|it| (attribute.into(), it)));
    }

    pub(crate) fn patch(&self) -> Patcher<'_> {
        Patcher { change: self, failure: None }
    }
}

/// Carries a step out on whatever is shown to it.
pub(crate) struct Patcher<'a> {
    change: &'a Change,
    pub(crate) failure: Option<String>,
}

impl<'a> Patcher<'a> {
    fn formula_for(&self, of: Name<'_>, wanted: &str) -> Option<&'a Formula> {
        let Verb::Transform { key, formula } = &self.change.verb else { return None };
        (key == &[wanted] && self.change.subject.is(of)).then_some(formula)
    }
}

impl Patch for Patcher<'_> {
    fn name(&mut self, name: Name<'_>) -> Fate {
        self.change.fate(name)
    }

    fn number(&mut self, of: Name<'_>, key: &str, value: f64) -> f64 {
        let Some(formula) = self.formula_for(of, key) else { return value };
        let result = formula.apply(&[value]).and_then(|new| match key {
            "count" | "current" | "duration" if new < 0.0 => {
                Err(format!("the {key} of `{}` would be {new}", of.text))
            }
            _ => Ok(new),
        });
        result.map_err(|failure| self.failure = Some(failure)).unwrap_or(value)
    }

    fn formula(&mut self, of: Name<'_>, old: &str) -> Option<String> {
        let new = self.formula_for(of, "value")?.rewrite(old);
        Some(match new.map_err(|failure| self.failure = Some(failure)).ok()? {
            FormulaOrNumber::Formula(formula) => formula,
            FormulaOrNumber::Number(number) => format!("{number:?}"),
        })
    }

    fn collide(&mut self, Name { kind, text, .. }: Name<'_>) {
        // What is removed gives way to what stands in for it.
        let Change { verb: Verb::Rename(_), subject: Subject { name: old, .. }, .. } = self.change
        else {
            return;
        };
        self.failure =
            Some(format!("it has both the {kind} `{old}` and `{text}`: remove one first"));
    }
}
