//! Reading a table key by key, into definitions that code can write too.

use crate::{Node, Notes, Problems, Text, Value, decimal_comma_help};

/// What a value of a file can be read as.
pub trait FromNode: Sized {
    /// Reads it, or adds a problem and gives nothing.
    fn from_node(node: &Node, problems: &mut Problems) -> Option<Self>;
}

/// A table that is being read. See [`Node::fields`].
pub struct Fields<'a> {
    table: &'a Node,
    asked: Vec<&'static str>,
    skips_the_rest: bool,
    /// Where its problems go.
    pub problems: &'a mut Problems,
}

impl Node {
    /// Reads a table. A key that `read` does not ask for is a problem, but for `description` and
    /// `meta`.
    pub fn fields<T>(&self, problems: &mut Problems, read: impl FnOnce(&mut Fields<'_>) -> T) -> T {
        let mut fields = Fields { table: self, asked: Vec::new(), skips_the_rest: false, problems };
        let result = read(&mut fields);
        if !fields.skips_the_rest {
            self.definition_with([], &fields.asked, fields.problems);
        }
        result
    }
}

impl<'a> Fields<'a> {
    /// The table itself.
    pub fn table(&self) -> &'a Node {
        self.table
    }

    /// The entry `key`, unread.
    pub fn node(&mut self, key: &'static str) -> Option<&'a Node> {
        if !self.asked.contains(&key) {
            self.asked.push(key);
        }
        self.table.get(key)
    }

    /// Reads the entry `key`, if there is one.
    pub fn get<T: FromNode>(&mut self, key: &'static str) -> Option<T> {
        T::from_node(self.node(key)?, self.problems)
    }

    /// Reads the entry `key`, or gives `default`.
    pub fn or<T: FromNode>(&mut self, key: &'static str, default: T) -> T {
        self.get(key).unwrap_or(default)
    }

    /// Reads the entry `key`, which must be there.
    pub fn require<T: FromNode>(&mut self, key: &'static str) -> Option<T> {
        self.table.require(key, self.table.get(key), self.problems);
        self.get(key)
    }

    /// Reads the entry `key` as one of `words`. See [`Node::word`].
    pub fn word<T: Copy>(&mut self, key: &'static str, words: &[(&str, T)]) -> Option<T> {
        self.node(key)?.word(&key.replace('_', " "), words, self.problems)
    }

    /// The same, for an entry that must be there.
    pub fn require_word<T: Copy>(&mut self, key: &'static str, words: &[(&str, T)]) -> Option<T> {
        self.table.require(key, self.table.get(key), self.problems);
        self.word(key, words)
    }

    /// Leaves the keys that have not been asked for unjudged.
    pub fn skip_the_rest(&mut self) {
        self.skips_the_rest = true;
    }

    /// Its `description` and `meta`.
    pub fn notes(&self) -> Notes {
        let description =
            self.table.get("description").and_then(|it| it.text(&mut Problems::default()));
        let meta = self.table.get("meta").map(|meta| Box::new(meta.clone()));
        Notes { description: description.map(|it| it.to_string()), meta }
    }
}

impl FromNode for Node {
    fn from_node(node: &Node, _: &mut Problems) -> Option<Self> {
        Some(node.clone())
    }
}

impl FromNode for bool {
    fn from_node(node: &Node, problems: &mut Problems) -> Option<Self> {
        node.flag(problems)
    }
}

impl FromNode for Text {
    fn from_node(node: &Node, problems: &mut Problems) -> Option<Self> {
        node.text(problems)
    }
}

/// Also from a string such as `"12"` or `"35%"`. A bare `nan` or `inf` passes.
impl FromNode for f64 {
    fn from_node(node: &Node, problems: &mut Problems) -> Option<Self> {
        let (number, help) = match &node.value {
            Value::Integer(number) => (Some(*number as f64), None),
            Value::Float(number) => (Some(*number), None),
            Value::String(text) => {
                // Moving the point in the text is exact, and dividing by 100 is not.
                let number = match text.trim().strip_suffix('%') {
                    Some(percent) => format!("{}e-2", percent.trim_end()).parse().ok(),
                    None => text.trim().parse().ok(),
                };
                let formula = text.contains(char::is_alphabetic).then_some("no formula can stand here, but an adapter can make a number follow an attribute");
                (number.filter(|it: &f64| it.is_finite()), formula.or(decimal_comma_help(text)))
            }
            _ => (None, None),
        };
        if number.is_none() {
            let mut problem = node.expected("a number, such as 12 or \"35%\"");
            problem.help = help.map(String::from);
            problems.push(problem);
        }
        number
    }
}

macro_rules! whole_number {
    ($($whole:ty),+) => {$(
        /// Also from `5.0` or `"5"`.
        impl FromNode for $whole {
            fn from_node(node: &Node, problems: &mut Problems) -> Option<Self> {
                let whole = match node.value {
                    Value::Integer(number) => Some(number.into()),
                    _ => Some(f64::from_node(node, problems)?)
                        .filter(|number| number.fract() == 0.0)
                        .map(|number| number as i128),
                };
                let whole = whole.and_then(|whole: i128| Self::try_from(whole).ok());
                if whole.is_none() {
                    let (least, bits) = (if Self::MIN == 0 { ", 0 or more," } else { "" }, Self::BITS);
                    problems.push(node.problem(format!("expected a whole number{least} that fits in {bits} bits")));
                }
                whole
            }
        }
    )+};
}

whole_number!(u64, u32, i32);

/// From a list.
impl<T: FromNode> FromNode for Vec<T> {
    fn from_node(node: &Node, problems: &mut Problems) -> Option<Self> {
        Some(node.items(problems).iter().filter_map(|item| T::from_node(item, problems)).collect())
    }
}

/// From a table whose keys are the author's own names.
impl<T: FromNode> FromNode for Vec<(Text, T)> {
    fn from_node(node: &Node, problems: &mut Problems) -> Option<Self> {
        let entries = node.entries(problems).iter();
        Some(
            entries
                .filter_map(|(key, it)| Some((key.clone(), T::from_node(it, problems)?)))
                .collect(),
        )
    }
}
