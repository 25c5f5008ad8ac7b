//! The fingerprint of rules.

use attributes_core::{OTHERS_OF_ARCHETYPE, SECTIONS_OF_SYSTEMS};
use attributes_document::{Node, Value};

use super::Digest;
use crate::GameRules;

impl GameRules {
    /// Tells these rules from any that work otherwise, for peers to compare before they play. It is the
    /// same whichever features are on, and comments, layout, descriptions and migrations leave it alone.
    ///
    /// It is worked out at each call.
    pub fn fingerprint(&self) -> Digest {
        Digest::of(&(self.attributes.outline(), self.sections))
    }
}

/// The digest of what files say to systems other than attributes.
pub(crate) fn sections(documents: &[Node]) -> Digest {
    let mut lines = Vec::new();
    for file in documents {
        let archetypes = file.get("archetypes").map_or_default(Node::children);
        let of_archetypes = archetypes
            .iter()
            .flat_map(|(name, _)| OTHERS_OF_ARCHETYPE.map(|key| vec!["archetypes", name, key]));
        for path in SECTIONS_OF_SYSTEMS.map(|key| vec![key]).into_iter().chain(of_archetypes) {
            file.at(&path)
                .into_iter()
                .for_each(|node| outline(format!("{path:?}"), node, &mut lines));
        }
    }
    lines.sort_unstable();
    Digest::of(&lines)
}

/// Adds a line for each value in `node`.
fn outline(path: String, node: &Node, lines: &mut Vec<String>) {
    // Where these are defined decides which is used first.
    let is_ordered =
        ["/\"items\"", "/\"shields\"", "/\"pools\""].iter().any(|it| path.ends_with(it));
    // A definition may itself be named as a note is.
    let is_a_note = |(key, it): &(String, &Node)| match it.value() {
        Value::String(_) => key == "description",
        _ => false,
    };
    let mut children = node.children();
    children.retain(|it| !is_a_note(it));
    lines.push(match node.value() {
        Value::Null => return,
        Value::Integer(number) => format!("{path} {number}"),
        Value::Float(number) => format!("{path} {number}"),
        Value::Bool(flag) => format!("{path} {flag}"),
        Value::String(text) | Value::Date(text) => {
            format!("{path} {:?}", Vec::from_iter(text.lines()))
        }
        _ if is_ordered => format!("{path} {:?}", Vec::from_iter(children.iter().map(|it| &it.0))),
        Value::List(_) | Value::Table(_) => path.clone(),
    });
    children.into_iter().for_each(|(key, child)| outline(format!("{path}/{key:?}"), child, lines));
}
