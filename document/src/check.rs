//! Validating a definition once, whether it came from a file or from code.

use std::collections::HashMap;
use std::fmt::Display;
use std::ops::RangeInclusive;

use crate::{Node, Problem, Problems, Text};

/// A definition that is being validated. A problem gets its place if there is a file.
pub struct Check<'a> {
    /// The keys that lead to it, each with a dot.
    path: String,
    /// It, or the nearest thing around it that was written.
    node: Option<&'a Node>,
    /// Where its problems go.
    pub problems: &'a mut Problems,
}

impl<'a> Check<'a> {
    /// The check of the section `name`, which was read from `node` or made in code.
    pub fn new(name: &str, node: Option<&'a Node>, problems: &'a mut Problems) -> Self {
        Self { path: format!("{name}."), node, problems }
    }

    /// The check of what is under `key`.
    pub fn at(&mut self, key: &str) -> Check<'_> {
        let node = self.node.map(|node| node.get(key).unwrap_or(node));
        Check { path: format!("{}{key}.", self.path), node, problems: self.problems }
    }

    /// What `check` makes of each definition in it. A name that comes twice is a problem.
    pub fn each<D, T>(
        &mut self,
        definitions: &[(Text, D)],
        mut check: impl FnMut(&Text, &D, Check<'_>) -> T,
    ) -> Vec<T> {
        let Check { path, node, problems } = self;
        let entries = node.iter().flat_map(|node| node.entries(&mut Problems::default()));
        let nodes: HashMap<&str, &Node> = entries.map(|(name, it)| (name.as_str(), it)).collect();
        let mut seen = HashMap::new();
        let check = |(name, definition): &'_ (Text, D)| {
            if let Some(first) = seen.insert(name.to_string(), name.clone()) {
                problems.push(Problem::twice(format_args!("`{path}{name}`"), name, &first));
            }
            let (path, node) = (format!("{path}{name}."), nodes.get(name.as_str()).copied());
            check(name, definition, Check { path, node, problems })
        };
        definitions.iter().map(check).collect()
    }

    /// Adds the problem that `key` is so: `why` goes on from its name.
    pub fn refuse(&mut self, key: &str, why: impl Display) {
        let (message, span) =
            (format!("`{}{key}` {why}", self.path), self.at(key).node.map(Node::span).cloned());
        self.problems.push(Problem::new(span.as_ref(), message));
    }

    /// Passes on the value of `key`, and adds a problem unless it is in `range`.
    pub fn within<T: PartialOrd + Display + Copy>(
        &mut self,
        key: &str,
        value: T,
        range: RangeInclusive<T>,
    ) -> T {
        if range.contains(&value) {
            return value;
        }
        self.refuse(
            key,
            format_args!("is {value}, and must be from {} to {}", range.start(), range.end()),
        );
        *range.start()
    }

    /// Where `name` is among the `known` names of a `kind` of thing. It is a problem if it is not.
    pub fn find<'k>(
        &mut self,
        kind: &str,
        name: &Text,
        known: impl Iterator<Item = &'k str> + Clone,
    ) -> Option<usize> {
        let found = known.clone().position(|it| it == name.as_str());
        if found.is_none() {
            self.unknown(kind, name, known);
        }
        found
    }

    /// Adds the problem that `name` is none of the `known` names of a `kind` of thing.
    pub fn unknown<'k>(&mut self, kind: &str, name: &Text, known: impl Iterator<Item = &'k str>) {
        let count = self.problems.len();
        self.problems.unknown(kind, name, known);
        self.problems.locate_since(count, || format!("in `{}`", self.path.trim_end_matches('.')));
    }
}
