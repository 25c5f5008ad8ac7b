//! What the author may have meant.

use std::fmt;

/// Names are compared on this many characters, as comparing costs the square of their length.
const COMPARED: usize = 64;

/// The known name nearest to an unknown one. Displays as advice to whoever typed it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Suggestion {
    name: String,
    is_close: bool,
}

impl Suggestion {
    /// The nearest of `known`, if there is any. A tie goes to the first in alphabetical order.
    pub fn nearest<'a>(unknown: &str, known: impl IntoIterator<Item = &'a str>) -> Option<Self> {
        let folded = |name: &str| -> String {
            name.chars().take(COMPARED).flat_map(char::to_lowercase).collect()
        };
        let unknown = folded(unknown);
        let (distance, name) = known
            .into_iter()
            .map(|name| (strsim::osa_distance(&unknown, &folded(name)), name))
            .min()?;
        Some(Self { name: name.into(), is_close: distance * 2 <= unknown.chars().count() })
    }

    pub(crate) fn is_close(&self) -> bool {
        self.is_close
    }

    /// The known name.
    pub fn name(&self) -> &str {
        &self.name
    }
}

impl fmt::Display for Suggestion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_close {
            write!(f, "did you mean `{}`?", self.name)
        } else {
            write!(f, "the nearest known one is `{}`", self.name)
        }
    }
}

/// The error of a name that the rules do not define.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Unknown {
    /// What the name was to stand for.
    pub kind: &'static str,
    /// The name as it was given.
    pub name: String,
    /// The known name that is most like it.
    pub nearest: Option<Suggestion>,
}

impl Unknown {
    /// The error that `name` is none of the `known` names of a `kind` of thing.
    #[cold]
    pub fn new<'a>(
        kind: &'static str,
        name: &str,
        known: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        Self { kind, name: name.into(), nearest: Suggestion::nearest(name, known) }
    }
}

impl fmt::Display for Unknown {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "unknown {} `{}`", self.kind, self.name)?;
        self.nearest.iter().try_for_each(|nearest| write!(f, "; {nearest}"))
    }
}

impl std::error::Error for Unknown {}

/// Advice for text that has a comma between two digits.
pub fn decimal_comma_help(text: &str) -> Option<&'static str> {
    let has_one = |bytes: &[u8]| matches!(bytes, [b'0'..=b'9', b',', b'0'..=b'9']);
    let help = "a number takes a decimal point and no comma, as in 1234.5";
    text.as_bytes().windows(3).any(has_one).then_some(help)
}
