//! Which attributes read which.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use attributes_document::readable;
use game_attributes::{Error, Reader};
use serde::Serialize;

/// The attributes of one owner, and which of them the formulas of each mention.
#[derive(Clone, Debug, Serialize)]
pub struct Graph {
    /// The one that it has been cut down to the surroundings of.
    centre: Option<String>,
    nodes: Vec<Node>,
    /// Each input, and an attribute that reads it.
    edges: Vec<(String, String)>,
}

#[derive(Clone, Debug, Serialize)]
struct Node {
    name: String,
    value: f64,
    is_derived: bool,
}

impl Graph {
    /// That of an owner as it is, with what is attached. What providers and combiners read is not in it.
    ///
    /// # Errors
    ///
    /// If the owner has no set, or a read could not be right.
    pub fn of(owner: Reader<'_>) -> Result<Self, Error> {
        let (edges, mut values) = (owner.dependencies()?, owner.values()?);
        let linked = BTreeSet::from_iter(
            edges.iter().flat_map(|it| [it.0, it.1]).filter(|it| it.contains('.')),
        );
        values.extend(linked.into_iter().filter_map(|name| Some((name, owner.get(name).ok()?))));
        let node = |(name, value): (&str, f64)| {
            Ok(Node { name: name.into(), value, is_derived: owner.is_derived(name)? })
        };
        let nodes = values.into_iter().map(node).collect::<Result<_, Error>>()?;
        Ok(Self {
            centre: None,
            nodes,
            edges: edges.into_iter().map(|it| (it.0.into(), it.1.into())).collect(),
        })
    }

    /// The part of it that `attribute` reads or is read by, in at most `depth` steps.
    #[must_use]
    pub fn around(mut self, attribute: &str, depth: usize) -> Self {
        let kept = BTreeSet::from_iter(
            [true, false]
                .into_iter()
                .flat_map(|up| self.reach(attribute, up, depth))
                .map(String::from),
        );
        self.nodes.retain(|it| kept.contains(&it.name));
        self.edges.retain(|it| kept.contains(&it.0) && kept.contains(&it.1));
        Self { centre: Some(attribute.into()), ..self }
    }

    /// The names of its nodes.
    pub fn attributes(&self) -> impl Iterator<Item = &str> {
        self.nodes.iter().map(|it| &*it.name)
    }

    /// `attribute`, and then its inputs or else its readers, the nearest first.
    pub(crate) fn reach<'a>(
        &'a self,
        attribute: &'a str,
        is_upstream: bool,
        depth: usize,
    ) -> Vec<&'a str> {
        let mut next = BTreeMap::<&str, Vec<&str>>::new();
        for (input, reader) in &self.edges {
            let (from, to) = if is_upstream { (reader, input) } else { (input, reader) };
            next.entry(from).or_default().push(to);
        }
        let (mut found, mut seen, mut first) = (vec![attribute], BTreeSet::from([attribute]), 0);
        for _ in (0..depth).take(self.nodes.len()) {
            let ring = found[std::mem::replace(&mut first, found.len())..]
                .iter()
                .flat_map(|it| next.get(it))
                .flatten();
            let ring = Vec::from_iter(ring.copied().filter(|it| seen.insert(it)));
            found.extend(ring);
        }
        found
    }

    /// In the language of Graphviz. Arrows go from an input to its reader, and stored bases are boxes.
    pub fn to_dot(&self) -> String {
        // The name of an attribute has nothing in it that a quoted string would take for more than text.
        let mut dot = String::from(
            "digraph attributes {\n  rankdir = LR\n  node [fontname = \"Helvetica\"]\n",
        );
        for Node { name, value, is_derived } in &self.nodes {
            let shape = if *is_derived { "ellipse" } else { "box" };
            let style = if self.centre.as_ref() == Some(name) {
                ", style = filled, fillcolor = gold"
            } else {
                ""
            };
            _ = writeln!(
                dot,
                "  \"{name}\" [label = \"{name}\\n{}\", shape = {shape}{style}]",
                readable(*value)
            );
        }
        self.edges
            .iter()
            .for_each(|(input, reader)| _ = writeln!(dot, "  \"{input}\" -> \"{reader}\""));
        dot + "}\n"
    }
}
