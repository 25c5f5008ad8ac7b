//! Stable hashes, and the fingerprint of rules.

use std::fmt;

use attributes_document::{Node, Value};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::GameRules;

/// A hash that is the same in every run and on every platform. It finds accidents, and is no defence
/// against forgery. Displays as 16 hexadecimal digits.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Digest(u64);

impl Digest {
    /// Its bits.
    pub fn to_bits(self) -> u64 {
        self.0
    }

    pub(crate) fn of_bytes(bytes: &[u8]) -> Self {
        Self(twox_hash::XxHash3_64::oneshot(bytes))
    }

    pub(crate) fn of(value: &impl Serialize) -> Self {
        Self::of_bytes(&super::file::encode(value, Vec::new()))
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

impl fmt::Debug for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// In text as its digits, since many readers of JSON round a number this large.
impl Serialize for Digest {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        if to.is_human_readable() {
            to.collect_str(self)
        } else {
            self.0.to_le_bytes().serialize(to)
        }
    }
}

impl<'de> Deserialize<'de> for Digest {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let bits = match from.is_human_readable() {
            true => u64::from_str_radix(&String::deserialize(from)?, 16)
                .map_err(serde::de::Error::custom),
            false => Deserialize::deserialize(from).map(u64::from_le_bytes),
        };
        bits.map(Self)
    }
}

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
    const SECTIONS: [&str; 6] =
        ["health", "statuses", "recipes", "crafting", "adapters", "netcode"];
    const OF_ARCHETYPES: [&str; 5] = ["health", "immune_to", "inventory", "station", "adapters"];
    let mut lines = Vec::new();
    for file in documents {
        let archetypes = file.get("archetypes").map(Node::children).unwrap_or_default();
        let of_archetypes = archetypes
            .iter()
            .flat_map(|(name, _)| OF_ARCHETYPES.map(|key| vec!["archetypes", name, key]));
        for path in SECTIONS.map(|key| vec![key]).into_iter().chain(of_archetypes) {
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
