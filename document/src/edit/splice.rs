//! Which bytes to change, so that an entry comes or goes as a person would have it.

use std::ops::Range;

use super::Editor;
use super::layout::{Entry, Layout};
use super::spell::Syntax;
use crate::{Node, Value};

/// Some bytes of a file, and what takes their place.
pub(super) type Splice = (Range<usize>, String);

impl Editor {
    /// Writes `value` at a path that has nothing yet, after its nearest kin.
    pub(super) fn insertion(&self, path: &[String], value: &Node) -> Vec<Splice> {
        let layout = self.layout();
        let shared = |it: &Entry| it.path.iter().zip(path).take_while(|(a, b)| a == b).count();
        let around =
            layout.entries.iter().filter(|it| it.value.is_some() && shared(it) == it.path.len());
        if let Some(around) = around.max_by_key(|it| it.path.len()) {
            let pair = self.syntax.pair(&path[around.path.len()..], value);
            return match around.value.clone().filter(|it| &self.text()[it.clone()] == "null") {
                Some(null) => vec![(null, format!("{{ {pair} }}"))],
                None => self.between_brackets(&layout, around, pair),
            };
        }
        let known = layout.entries.iter().map(shared).max().unwrap_or(0);
        let lines = layout.entries.iter().filter(|it| !it.is_inline && shared(it) == known);
        let (line, parent) =
            (|depth| self.syntax.pair(&path[depth..], value), &path[..path.len() - 1]);
        // A line can only be added under a header that its path starts with.
        match lines.clone().rfind(|it| it.depth <= known) {
            Some(last) if known > 0 || parent.is_empty() => self
                .after_the_line_of(last, format!("{}{}", self.indent_of(last), line(last.depth))),
            None if parent.is_empty() => vec![(0..0, line(0) + "\n")],
            _ => {
                let section = match value.value {
                    Value::Table(_) => section("[", path, value),
                    _ => format!("[{}]\n{}", self.syntax.dotted(parent), line(parent.len())),
                };
                self.after_the_section_of(lines.rev().find(|_| known > 0), section)
            }
        }
    }

    /// Writes one more item of a list.
    pub(super) fn appending(&self, path: &[String], item: &Node) -> Vec<Splice> {
        let layout = self.layout();
        match layout.entries.iter().rfind(|it| it.path.starts_with(path)) {
            Some(list) if list.path == path => {
                self.between_brackets(&layout, list, self.syntax.value(item))
            }
            last => self.after_the_section_of(last, section("[[", path, item)),
        }
    }

    /// Takes out the lines that are at `path` or below it, or else the last such entry between brackets.
    pub(super) fn removal(&self, path: &[String]) -> Option<Vec<Splice>> {
        let layout = self.layout();
        let within = layout.entries.iter().filter(|it| it.path.starts_with(path));
        let last = within.clone().next_back()?;
        let gone = within.filter(|&it| !it.is_inline || std::ptr::eq(it, last));
        Some(gone.flat_map(|it| self.removal_of(&layout, it)).collect())
    }

    /// An entry goes with its comma, or with its line if nothing else is on that.
    fn removal_of(&self, layout: &Layout, gone: &Entry) -> Vec<Splice> {
        let text = self.text();
        let (mut range, mut splices) = (gone.whole.clone(), Vec::new());
        let comma = |after: &Entry| self.comma_after(after).filter(|_| gone.is_inline);
        let earlier =
            siblings(layout, &gone.path[..gone.depth]).rfind(|it| it.whole.end < range.start);
        match (comma(gone), earlier.and_then(comma)) {
            (Some(at), _) if text[range.end..at].trim().is_empty() => range.end = at + 1,
            (None, Some(at)) if text[at + 1..range.start].trim_matches(' ').is_empty() => {
                range.start = at
            }
            (Some(at), _) | (None, Some(at)) => splices.push((at..at + 1, String::new())),
            (None, None) => {}
        }
        let (start, end) = (self.line_start(range.start), self.line_end(range.end));
        if text[start..range.start].trim().is_empty() && text[range.end..end].trim().is_empty() {
            range = start..text[end..].find('\n').map_or(text.len(), |at| end + at + 1);
        } else if !text[range.start..].starts_with(',') {
            range.end = text.len() - text[range.end..].trim_start_matches(' ').len();
        }
        splices.push((range, String::new()));
        splices
    }

    /// Adds the last entry of a table or list that is written with brackets.
    fn between_brackets(&self, layout: &Layout, around: &Entry, new: String) -> Vec<Splice> {
        let inside = around.value.clone().map_or(0..0, |it| it.start + 1..it.end - 1);
        let Some(last) =
            siblings(layout, &around.path).rfind(|it| inside.contains(&it.whole.start))
        else {
            let is_a_table = self.text()[..inside.start].ends_with('{');
            return vec![(
                inside.start..inside.start,
                if is_a_table { format!(" {new} ") } else { new },
            )];
        };
        let end = last.whole.end;
        if self.line_end(end) > inside.end || self.text()[end..self.line_end(end)].contains("/*") {
            return vec![(end..end, format!(", {new}"))];
        }
        let indent = self.indent_of(last);
        let line = format!("{indent}{}", new.replace('\n', &format!("\n{indent}")));
        match self.comma_after(last) {
            Some(at) if at < self.line_end(end) => self.after_the_line_of(last, line + ","),
            _ => [vec![(end..end, ",".into())], self.after_the_line_of(last, line)].concat(),
        }
    }

    fn after_the_line_of(&self, entry: &Entry, line: String) -> Vec<Splice> {
        let end = self.line_end(entry.whole.end);
        vec![(end..end, format!("\n{line}"))]
    }

    /// With no entry, it goes to the end of the file.
    fn after_the_section_of(&self, last: Option<&Entry>, section: String) -> Vec<Splice> {
        let (text, end) = (self.text(), self.text().len());
        match last {
            Some(last) => self.after_the_line_of(last, format!("\n{section}")),
            None if text.is_empty() || text.ends_with('\n') => {
                vec![(end..end, format!("\n{section}\n"))]
            }
            None => vec![(end..end, format!("\n\n{section}\n"))],
        }
    }

    /// Where the comma is that follows an entry, past any comments.
    fn comma_after(&self, entry: &Entry) -> Option<usize> {
        let mut rest = self.text()[entry.whole.end..].trim_start();
        while rest.starts_with(['#', '/']) {
            rest =
                rest.split_once(if rest.starts_with("/*") { "*/" } else { "\n" })?.1.trim_start();
        }
        rest.starts_with(',').then(|| self.text().len() - rest.len())
    }

    fn indent_of(&self, entry: &Entry) -> &str {
        let line = &self.text()[self.line_start(entry.whole.start)..];
        &line[..line.len() - line.trim_start().len()]
    }

    fn line_start(&self, at: usize) -> usize {
        self.text()[..at].rfind('\n').map_or(0, |it| it + 1)
    }

    fn line_end(&self, at: usize) -> usize {
        self.text()[at..].find(['\r', '\n']).map_or(self.text().len(), |it| at + it)
    }
}

/// The entries that stand directly between the brackets of `path`.
fn siblings<'a>(layout: &'a Layout, path: &[String]) -> impl DoubleEndedIterator<Item = &'a Entry> {
    let is_below = move |it: &Entry| it.path.len() > path.len() && it.path.starts_with(path);
    layout.entries.iter().filter(move |it| it.is_inline && it.depth == path.len() && is_below(it))
}

/// A TOML header, and the entries of `table` under it.
fn section(open: &str, path: &[String], table: &Node) -> String {
    let header = format!("{open}{}{}", Syntax::Toml.dotted(path), open.replace('[', "]"));
    [vec![header], Syntax::Toml.pairs(table)].concat().join("\n")
}
