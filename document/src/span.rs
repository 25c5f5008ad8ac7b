//! Places in files, and text that remembers its place.

use std::fmt;
use std::ops::{Deref, Range};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Deserializer, Serialize, Serializer};

struct Source {
    path: PathBuf,
    text: String,
    line_starts: OnceLock<Vec<usize>>,
}

/// A stretch of a file. Displays as `file:line:column`.
#[derive(Clone)]
pub struct Span {
    source: Arc<Source>,
    range: Range<usize>,
}

impl Span {
    pub(crate) fn whole(path: &Path, text: String) -> Self {
        let range = 0..text.len();
        let source = Arc::new(Source { path: path.into(), text, line_starts: OnceLock::new() });
        Self { source, range }
    }

    /// The bytes `range` of this span, widened to whole characters.
    pub(crate) fn slice(&self, range: Range<usize>) -> Self {
        let text = &self.source.text;
        let start = text.floor_char_boundary(self.range.start + range.start);
        let end = text.ceil_char_boundary(self.range.start + range.end).max(start);
        Self { source: self.source.clone(), range: start..end }
    }

    /// The text as the file has it.
    pub fn as_str(&self) -> &str {
        &self.source.text[self.range.clone()]
    }

    pub(crate) fn range(&self) -> Range<usize> {
        self.range.clone()
    }

    /// The text of its whole file.
    pub(crate) fn file(&self) -> &str {
        &self.source.text
    }

    pub(crate) fn start(&self) -> usize {
        self.range.start
    }

    /// The file, as it was named when it was loaded.
    pub fn path(&self) -> &Path {
        &self.source.path
    }

    /// The file that `relative` names when it is written here. Both `/` and `\` separate its parts,
    /// so a path typed on Windows works everywhere.
    pub fn beside(&self, relative: &str) -> PathBuf {
        self.path().parent().unwrap_or(Path::new("")).join(relative.replace('\\', "/"))
    }

    /// The line on which it starts, from 1.
    pub fn line(&self) -> usize {
        self.line_starts().partition_point(|&start| start <= self.range.start)
    }

    /// The character of that line at which it starts, from 1.
    pub fn column(&self) -> usize {
        let (line, range) = self.in_line();
        line[..range.start].chars().count() + 1
    }

    /// The text of the line on which it starts, and the bytes of that line that it covers.
    pub fn in_line(&self) -> (&str, Range<usize>) {
        let start = self.line_starts()[self.line() - 1];
        let line = self.source.text[start..].lines().next().unwrap_or_default();
        let within = |offset: usize| (offset - start).min(line.len());
        (line, within(self.range.start)..within(self.range.end))
    }

    fn line_starts(&self) -> &[usize] {
        self.source.line_starts.get_or_init(|| {
            let later = self.source.text.match_indices('\n').map(|(at, _)| at + 1);
            std::iter::once(0).chain(later).collect()
        })
    }
}

impl fmt::Display for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.path().display(), self.line(), self.column())
    }
}

impl fmt::Debug for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// A string, with its place if it came from a file.
#[derive(Clone, Debug, Default)]
pub struct Text {
    value: String,
    span: Option<Span>,
}

impl Text {
    /// Text that was written at `span`.
    pub fn new(value: impl Into<String>, span: Option<Span>) -> Self {
        Self { value: value.into(), span }
    }

    /// The string itself.
    pub fn as_str(&self) -> &str {
        &self.value
    }

    /// Where it was written, quotes included.
    pub fn span(&self) -> Option<&Span> {
        self.span.as_ref()
    }

    /// Where the bytes `range` of the string were written.
    ///
    /// Escapes make a string differ from its spelling in the file, so the part is looked for
    /// there. A part that is itself escaped gets the place of the whole string.
    pub fn span_of(&self, range: Range<usize>) -> Option<Span> {
        let span = self.span.as_ref()?;
        let written = span.as_str();
        let start = written.find(&self.value).map(|at| at + range.start).or_else(|| {
            let part = self.value.get(range.clone()).filter(|part| !part.is_empty())?;
            let earlier = self.value[..range.start].matches(part).count();
            Some(written.match_indices(part).nth(earlier)?.0)
        });
        Some(start.map_or_else(|| span.clone(), |at| span.slice(at..at + range.len())))
    }
}

/// By the string alone, wherever it was written.
impl Ord for Text {
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        self.value.cmp(&other.value)
    }
}

impl PartialOrd for Text {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Text {
    fn eq(&self, other: &Self) -> bool {
        self.value == other.value
    }
}

impl Eq for Text {}

impl Deref for Text {
    type Target = str;

    fn deref(&self) -> &str {
        &self.value
    }
}

impl fmt::Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.value.fmt(f)
    }
}

impl From<&str> for Text {
    fn from(value: &str) -> Self {
        Self::new(value, None)
    }
}

impl From<&String> for Text {
    fn from(value: &String) -> Self {
        Self::new(value, None)
    }
}

impl From<String> for Text {
    fn from(value: String) -> Self {
        Self::new(value, None)
    }
}

/// As the bare string.
impl Serialize for Text {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.value.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Text {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer).map(Self::from)
    }
}
