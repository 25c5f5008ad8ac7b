//! Where a step's subject is written in the files, and what to say when it is not as expected.

use attributes_core::{NameKind, Node, Problem, Text};
use attributes_document::Value;

use super::Change;
use super::rewrite::{Refusal, Rewrite};
use super::schema::{HOMES, MODIFIERS, Path, find};
use super::step::Subject;

/// A file, and a path in it.
pub(super) type Place = (usize, Path);

impl Rewrite<'_> {
    /// Where the files define something that is like the subject, and has this name.
    pub(super) fn definitions(&self, name: &str) -> Vec<Place> {
        let Subject { kind, within, tag, .. } = &self.change.subject;
        let is = |place: &Place, key: &[String], wanted: &str| matches!(self.at(&(place.0, [&place.1, key].concat())).map(Node::value), Some(Value::String(it)) if it == wanted);
        let is_within = |pattern: &str, (_, path): &Place| {
            let scope = pattern.split('.').position(|it| it == "*").map(|at| path[at].as_str());
            within.as_ref().is_none_or(|(_, within)| scope == Some(within))
        };
        let mut found = Vec::new();
        match kind {
            Some(NameKind::Modifier) => {
                for (_, list) in MODIFIERS
                    .iter()
                    .filter(|it| within.as_ref().is_none_or(|within| it.0 == Some(within.0)))
                {
                    found.extend(self.everywhere(&format!("{list}.*")).into_iter().filter(|it| {
                        let is_untagged = self.at(it).is_some_and(|it| it.get("tag").is_none());
                        let has_tag = |tag: &Text| {
                            is(it, &["tag".into()], tag) || (is_untagged && tag.as_str() == "flat")
                        };
                        is_within(list, it)
                            && is(it, &["attribute".into()], name)
                            && tag.iter().all(has_tag)
                    }));
                }
            }
            Some(NameKind::Label) => {
                found.extend(self.everywhere("labels.*").into_iter().filter(|it| is(it, &[], name)))
            }
            Some(NameKind::Tag) => {
                found.extend(self.everywhere("tags.*").into_iter().filter(|it| is(it, &[], name)))
            }
            _ => {
                for (_, home) in HOMES.iter().filter(|it| Some(it.0) == *kind) {
                    let all = self.everywhere(home).into_iter().filter(|it| is_within(home, it));
                    found.extend(
                        all.map(|(file, path)| (file, [path, vec![name.into()]].concat()))
                            .filter(|it| self.at(it).is_some()),
                    );
                }
            }
        }
        found
    }

    /// Where something new belongs that goes under `pattern`, whose `*` is what the subject is within.
    pub(super) fn home(&self, pattern: &str) -> Result<Place, Refusal> {
        let within = self.change.subject.within.as_ref().map_or("", |it| &it.1);
        let path = Vec::from_iter(
            pattern.split('.').map(|key| if key == "*" { within } else { key }.to_owned()),
        );
        let needed = pattern.split('.').position(|it| it == "*").map_or(0, |at| at + 1);
        let has = |length: usize| {
            self.files.iter().position(|it| it.root().at(&path[..length]).is_some())
        };
        let file = (needed..=path.len()).rev().find_map(has);
        Ok((
            file.ok_or_else(|| {
                self.clash(None, &format!("is to go into `{within}`, which is not there"))
            })?,
            path,
        ))
    }

    /// The place of `key` in a definition. An attribute may be written as its base alone.
    pub(super) fn below(&self, definition: &Place, key: &[String]) -> Place {
        let is_bare = !matches!(self.at(definition).map(Node::value), Some(Value::Table(_)));
        (
            definition.0,
            [&definition.1[..], if is_bare && key == ["base"] { &[] } else { key }].concat(),
        )
    }

    pub(super) fn everywhere(&self, pattern: &str) -> Vec<Place> {
        let files = self.files.iter().enumerate();
        files
            .flat_map(|(file, it)| find(it.root(), pattern).into_iter().map(move |it| (file, it.0)))
            .collect()
    }

    pub(super) fn at(&self, (file, path): &Place) -> Option<&Node> {
        self.files[*file].root().at(path)
    }

    pub(super) fn clash(&self, place: Option<&Place>, is_so: &str) -> Refusal {
        Refusal::Clash(self.problem(place, is_so))
    }

    /// The subject is so, at `place` or as near to it as the file has anything.
    pub(super) fn problem(&self, place: Option<&Place>, is_so: &str) -> Problem {
        let Change { subject: Subject { kind, name, .. }, span, .. } = self.change;
        let nearest = place.and_then(|(file, path)| {
            (1..=path.len()).rev().find_map(|end| self.files[*file].root().at(&path[..end]))
        });
        let subject = kind.map_or("this".into(), |kind| format!("the {kind} `{name}`"));
        let problem =
            Problem::new(Some(nearest.map_or(span, Node::span)), format!("{subject} {is_so}"));
        let step = Vec::from_iter(span.as_str().split_whitespace()).join(" ");
        if nearest.is_some() {
            problem.help(format!("the step is {step}, at {span}"))
        } else {
            problem
        }
    }
}
