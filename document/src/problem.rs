//! What is wrong with a file, gathered so that it is all reported at once.

use std::fmt;

use crate::{Span, Suggestion, Text};

/// Problems past this many are only counted.
const MAX_LISTED: usize = 1000;

/// Unknown names get no more suggestions once this many known names have been tried.
const MAX_COMPARISONS: usize = 1_000_000;

/// One thing that is wrong, and where.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Problem {
    /// What is wrong.
    pub message: String,
    /// Where, if it came from a file.
    pub span: Option<Span>,
    /// What to do about it.
    pub help: Option<String>,
}

impl Problem {
    /// A problem at `span`.
    pub fn new(span: Option<&Span>, message: impl Into<String>) -> Self {
        Self { message: message.into(), span: span.cloned(), help: None }
    }

    /// The problem that `what` is defined under the name `again`, and already under `first`.
    pub fn twice(what: impl fmt::Display, again: &Text, first: &Text) -> Self {
        let help = first.span().map(|span| format!("it is also defined at {span}"));
        Self { help, ..Self::new(again.span(), format!("{what} is defined twice")) }
    }

    /// Adds what to do about it.
    #[must_use]
    pub fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(span) = &self.span {
            write!(f, "{span}: ")?;
        }
        f.write_str(&self.message)?;
        self.help.iter().try_for_each(|help| write!(f, "; {help}"))
    }
}

/// Everything that was found wrong. Displays one problem on each line.
#[derive(Clone, Default)]
pub struct Problems {
    listed: Vec<Problem>,
    unlisted: usize,
    comparisons: usize,
}

impl Problems {
    /// Adds a problem.
    pub fn push(&mut self, problem: Problem) {
        if !self.is_full() {
            self.listed.push(problem);
        } else {
            self.unlisted += 1;
        }
    }

    /// Adds all of `other`.
    pub fn append(&mut self, other: Problems) {
        self.unlisted += other.unlisted;
        other.listed.into_iter().for_each(|problem| self.push(problem));
    }

    /// Adds that `name` is no known `kind` of thing, with the nearest that is.
    pub fn unknown<'a>(
        &mut self,
        kind: &str,
        name: &Text,
        known: impl IntoIterator<Item = &'a str>,
    ) {
        let mut problem = Problem::new(name.span(), format!("unknown {kind} `{name}`"));
        if self.comparisons < MAX_COMPARISONS {
            let known = known.into_iter().inspect(|_| self.comparisons += 1);
            problem.help = Suggestion::nearest(name, known).map(|nearest| nearest.to_string());
        }
        self.push(problem);
    }

    /// Ends the message of each problem after the first `count` with `context`, if it has no place
    /// in a file to tell where it is.
    pub fn locate_since(&mut self, count: usize, context: impl Fn() -> String) {
        for problem in self.listed.iter_mut().skip(count).filter(|problem| problem.span.is_none()) {
            problem.message = format!("{}, {}", problem.message, context());
        }
    }

    /// How many there are.
    pub fn len(&self) -> usize {
        self.listed.len() + self.unlisted
    }

    /// Whether any more are only counted, so that their places need not be worked out.
    pub fn is_full(&self) -> bool {
        self.listed.len() == MAX_LISTED
    }

    /// Whether there is none.
    pub fn is_empty(&self) -> bool {
        self.listed.is_empty()
    }

    /// The problems by file and place: all of them, or the first thousand that were found.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &Problem> {
        let mut sorted: Vec<&Problem> = self.listed.iter().collect();
        sorted.sort_by_key(|problem| problem.span.as_ref().map(|span| (span.path(), span.start())));
        sorted.into_iter()
    }

    /// `value`, if there is no problem.
    ///
    /// # Errors
    ///
    /// These problems, if there is any.
    pub fn or<T>(self, value: T) -> Result<T, Problems> {
        if self.is_empty() { Ok(value) } else { Err(self) }
    }
}

impl From<Problem> for Problems {
    fn from(problem: Problem) -> Self {
        Self { listed: vec![problem], ..Self::default() }
    }
}

impl fmt::Display for Problems {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines: Vec<String> = self.iter().map(Problem::to_string).collect();
        f.write_str(&lines.join("\n"))?;
        if self.unlisted > 0 {
            write!(f, "\nand {} more", self.unlisted)?;
        }
        Ok(())
    }
}

/// As `Display`, since this is what `unwrap` and a failing `main` print.
impl fmt::Debug for Problems {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Problems {}
