//! The tree, and reading it against a schema.
//!
//! A reader that meets the wrong shape adds a problem and gives nothing, so that its caller goes
//! on and finds the other problems too.

use crate::{Problem, Problems, Span, Suggestion, Text};

/// A value of a file, and its place.
#[derive(Clone, Debug)]
pub struct Node {
    pub(crate) value: Value,
    pub(crate) span: Span,
}

/// A value that is in no file.
impl From<Value> for Node {
    fn from(value: Value) -> Self {
        Self { value, span: Span::whole("".as_ref(), String::new()) }
    }
}

/// What a TOML or JSON file can hold.
#[derive(Clone, Debug)]
pub enum Value {
    /// JSON's `null`.
    Null,
    /// `true` or `false`.
    Bool(bool),
    /// A whole number.
    Integer(i64),
    /// Any other number. It may be infinite or NaN.
    Float(f64),
    /// A string.
    String(String),
    /// A TOML date or time, as written.
    Date(String),
    /// An array.
    List(Vec<Node>),
    /// A table or an object, in the order written.
    Table(Vec<(Text, Node)>),
}

/// What any definition may carry for the game's own use.
#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
pub struct Notes {
    /// Its `description`.
    pub description: Option<String>,
    /// Its `meta` table. [`Node::deserialize`] turns it into a type of the game's.
    #[serde(skip)]
    pub meta: Option<Box<Node>>,
}

/// By the description alone, which is what a save keeps.
impl Ord for Notes {
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        self.description.cmp(&other.description)
    }
}

impl PartialOrd for Notes {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Notes {
    fn eq(&self, other: &Self) -> bool {
        self.description == other.description
    }
}

impl Eq for Notes {}

impl Node {
    /// What it holds.
    pub fn value(&self) -> &Value {
        &self.value
    }

    /// Where it was written.
    pub fn span(&self) -> &Span {
        &self.span
    }

    /// The entry `key`, if this is a table that has it. A `null` is the same as a key left out.
    pub fn get(&self, key: &str) -> Option<&Node> {
        let Value::Table(entries) = &self.value else { return None };
        entries.iter().find(|(name, _)| name.as_str() == key)?.1.unless_null()
    }

    /// What is at the end of `path`, whose parts are keys, or in a list numbers from 0.
    pub fn at(&self, path: &[impl AsRef<str>]) -> Option<&Node> {
        path.iter().try_fold(self, |node, key| match &node.value {
            Value::List(items) => items.get(key.as_ref().parse::<usize>().ok()?),
            _ => node.get(key.as_ref()),
        })
    }

    /// Each entry of a table or item of a list, under its part of a path.
    pub fn children(&self) -> Vec<(String, &Node)> {
        match &self.value {
            Value::List(items) => {
                items.iter().enumerate().map(|(at, it)| (at.to_string(), it)).collect()
            }
            Value::Table(entries) => {
                entries.iter().map(|(key, it)| (key.to_string(), it)).collect()
            }
            _ => Vec::new(),
        }
    }

    fn unless_null(&self) -> Option<&Node> {
        (!matches!(self.value, Value::Null)).then_some(self)
    }

    /// A problem at this value.
    pub fn problem(&self, message: impl Into<String>) -> Problem {
        Problem::new(Some(&self.span), message)
    }

    /// The problem that this is not what was `wanted`.
    pub fn expected(&self, wanted: &str) -> Problem {
        let found = match self.value {
            Value::Null => "null",
            Value::Bool(_) => "a boolean",
            Value::Integer(_) | Value::Float(_) => "a number",
            Value::String(_) => "a string",
            Value::Date(_) => "a date",
            Value::List(_) => "a list",
            Value::Table(_) => "a table",
        };
        self.problem(format!("expected {wanted}, found {found}"))
    }

    /// Reads a string.
    pub fn text(&self, problems: &mut Problems) -> Option<Text> {
        if let Value::String(text) = &self.value {
            return Some(Text::new(text, Some(self.span.clone())));
        }
        problems.push(self.expected("a string"));
        None
    }

    /// Reads `true` or `false`.
    pub fn flag(&self, problems: &mut Problems) -> Option<bool> {
        if let Value::Bool(flag) = self.value {
            return Some(flag);
        }
        problems.push(self.expected("`true` or `false`"));
        None
    }

    /// Reads a list of strings.
    pub fn texts(&self, problems: &mut Problems) -> Vec<Text> {
        self.items(problems).iter().filter_map(|item| item.text(problems)).collect()
    }

    /// Reads one of the format's own words, in any letter case, as what `words` pairs it with.
    pub fn word<T: Copy>(
        &self,
        kind: &str,
        words: &[(&str, T)],
        problems: &mut Problems,
    ) -> Option<T> {
        let text = self.text(problems)?;
        let found = words.iter().find(|(word, _)| word.eq_ignore_ascii_case(&text));
        if found.is_none() {
            problems.unknown(kind, &text, words.iter().map(|&(word, _)| word));
        }
        found.map(|&(_, meaning)| meaning)
    }

    /// Reads a list.
    pub fn items(&self, problems: &mut Problems) -> &[Node] {
        if let Value::List(items) = &self.value {
            return items;
        }
        problems.push(self.expected("a list"));
        &[]
    }

    /// Reads a table whose keys are the author's own names.
    pub fn entries(&self, problems: &mut Problems) -> &[(Text, Node)] {
        if let Value::Table(entries) = &self.value {
            return entries;
        }
        problems.push(self.expected("a table"));
        &[]
    }

    /// Reads a table that may have `keys`, a `description` and a `meta` table, and nothing else.
    /// A `null` is the same as a key left out.
    pub fn definition<const N: usize>(
        &self,
        keys: [&str; N],
        problems: &mut Problems,
    ) -> (Notes, [Option<&Node>; N]) {
        self.definition_with(keys, &[], problems)
    }

    /// As [`definition`](Self::definition), where the keys `others` are another reader's.
    pub fn definition_with<const N: usize>(
        &self,
        keys: [&str; N],
        others: &[&str],
        problems: &mut Problems,
    ) -> (Notes, [Option<&Node>; N]) {
        let mut notes = Notes::default();
        let mut found = [None; N];
        for (key, node) in self.entries(problems) {
            let given = node.unless_null();
            if let Some(index) = keys.iter().position(|known| *known == key.as_str()) {
                found[index] = given;
            } else if key.as_str() == "description" {
                notes.description = given.and_then(|n| n.text(problems)).map(|t| t.to_string());
            } else if key.as_str() == "meta" {
                notes.meta = given.map(|meta| {
                    meta.entries(problems);
                    Box::new(meta.clone())
                });
            } else if !others.contains(&key.as_str()) {
                let known = keys.iter().chain(others).chain(&["description", "meta"]);
                let help = match Suggestion::nearest(key, known.clone().copied()) {
                    Some(nearest) if nearest.is_close() => nearest.to_string(),
                    _ => format!(
                        "the keys here are `{}`",
                        Vec::from_iter(known.copied()).join("`, `")
                    ),
                };
                problems.push(Problem::new(key.span(), format!("unknown key `{key}`")).help(help));
            }
        }
        (notes, found)
    }

    /// Passes on `found`, this table's entry `key`, and adds a problem if it is missing.
    pub fn require<'a>(
        &self,
        key: &str,
        found: Option<&'a Node>,
        problems: &mut Problems,
    ) -> Option<&'a Node> {
        if found.is_none() && matches!(self.value, Value::Table(_)) {
            problems.push(self.problem(format!("missing key `{key}`")));
        }
        found
    }
}
