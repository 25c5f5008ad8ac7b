//! Keys and values as TOML or JSON writes them.

use crate::{Node, Value};

/// A list that would be longer than this gets a line for each item.
const WIDTH: usize = 80;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Syntax {
    Toml,
    Json,
}

impl Syntax {
    pub(super) fn key(self, key: &str) -> String {
        let is_bare = |it: char| it.is_ascii_alphanumeric() || it == '_' || it == '-';
        match self {
            Self::Toml if !key.is_empty() && key.chars().all(is_bare) => key.into(),
            _ => string(key),
        }
    }

    /// The entry that puts `value` at the end of `keys`, of which there is at least one.
    pub(super) fn pair(self, keys: &[String], value: &Node) -> String {
        match (self, keys) {
            (Self::Json, [key, rest @ ..]) if !rest.is_empty() => {
                format!("{}: {{ {} }}", self.key(key), self.pair(rest, value))
            }
            (Self::Json, _) => format!("{}: {}", self.dotted(keys), self.value(value)),
            (Self::Toml, _) => format!("{} = {}", self.dotted(keys), self.value(value)),
        }
    }

    pub(super) fn dotted(self, keys: &[String]) -> String {
        keys.iter().map(|key| self.key(key)).collect::<Vec<_>>().join(".")
    }

    /// The entries of a table.
    pub(super) fn pairs(self, table: &Node) -> Vec<String> {
        let given = table.children().into_iter().filter(|(_, it)| !matches!(it.value, Value::Null));
        given.map(|(key, value)| self.pair(&[key], value)).collect()
    }

    pub(super) fn value(self, node: &Node) -> String {
        match &node.value {
            Value::Null => "null".into(),
            Value::Bool(flag) => flag.to_string(),
            Value::Integer(number) => number.to_string(),
            Value::Float(number) => format!("{number:?}"),
            Value::Date(date) if self == Self::Toml => date.clone(),
            Value::String(text) | Value::Date(text) => string(text),
            Value::List(items) => {
                let items = Vec::from_iter(items.iter().map(|item| self.value(item)));
                match items.iter().map(|it| it.len() + 2).sum::<usize>() {
                    ..=WIDTH => format!("[{}]", items.join(", ")),
                    _ => format!("[\n  {}\n]", items.join(",\n").replace('\n', "\n  ")),
                }
            }
            Value::Table(_) => match self.pairs(node).join(", ") {
                pairs if pairs.is_empty() => "{}".into(),
                pairs => format!("{{ {pairs} }}"),
            },
        }
    }
}

/// Both formats read this alike.
pub(super) fn string(text: &str) -> String {
    let escape = |it: char| match it {
        '"' | '\\' => format!("\\{it}"),
        '\n' => "\\n".into(),
        _ if it.is_control() => format!("\\u{:04x}", u32::from(it)),
        _ => it.into(),
    };
    format!("\"{}\"", String::from_iter(text.chars().map(escape)))
}
