//! Where each key, entry and bracket of a file is written.
//!
//! The tree has one place for each key, but TOML may write a key many times, and scatter a table over
//! the file. So its layout comes from the parser's events.

use std::ops::Range;

use toml_parser::Source;
use toml_parser::parser::{Event, EventKind, parse_document};

use crate::{Node, Value};

pub(super) type Path = Vec<String>;

#[derive(Default)]
pub(super) struct Layout {
    /// Each writing of a key, with the path that ends in it.
    pub(super) keys: Vec<(Path, Range<usize>)>,
    /// In the order in which they end.
    pub(super) entries: Vec<Entry>,
}

/// A header, a key with its value, or an item of a list.
pub(super) struct Entry {
    pub(super) path: Path,
    /// How much of that is the path of the header or brackets that it stands under.
    pub(super) depth: usize,
    pub(super) whole: Range<usize>,
    /// None, for a header.
    pub(super) value: Option<Range<usize>>,
    /// Whether it is between brackets, where commas part entries.
    pub(super) is_inline: bool,
}

impl Layout {
    /// The file itself is its last entry.
    pub(super) fn of_json(root: &Node) -> Self {
        let mut layout = Self::default();
        layout.add_json(Path::new(), root.span.start(), root);
        layout
    }

    fn add_json(&mut self, path: Path, start: usize, node: &Node) {
        for (index, (key, child)) in node.children().into_iter().enumerate() {
            let path = [&path[..], &[key]].concat();
            let key = if let Value::Table(all) = &node.value { all[index].0.span() } else { None };
            self.keys.extend(key.map(|key| (path.clone(), key.range())));
            self.add_json(path, key.unwrap_or(&child.span).start(), child);
        }
        let (depth, value) = (path.len().saturating_sub(1), node.span.range());
        self.entries.push(Entry {
            path,
            depth,
            whole: start..value.end,
            value: Some(value),
            is_inline: true,
        });
    }

    /// `text` has been parsed without a problem.
    pub(super) fn of_toml(text: &str) -> Self {
        let (source, mut events) = (Source::new(text), Vec::<Event>::new());
        parse_document(&source.lex().into_vec(), &mut events, &mut ());
        let mut walk = Walk { source, events: events.into_iter(), layout: Self::default() };
        walk.document();
        walk.layout
    }
}

struct Walk<'a> {
    source: Source<'a>,
    events: std::vec::IntoIter<Event>,
    layout: Layout,
}

impl Walk<'_> {
    fn next(&mut self) -> Option<Event> {
        use EventKind::{Comment, KeySep, Newline, ValueSep, Whitespace};
        self.events
            .find(|it| !matches!(it.kind(), Whitespace | Comment | Newline | KeySep | ValueSep))
    }

    fn document(&mut self) -> Option<()> {
        // Each list of tables, and how many it has so far.
        let (mut table, mut lists) = (Path::new(), std::collections::HashMap::<Path, usize>::new());
        loop {
            let first = self.next()?;
            if first.kind() == EventKind::SimpleKey {
                self.pair(&table, first, false)?;
                continue;
            }
            table.clear();
            let mut event = self.next()?;
            while event.kind() == EventKind::SimpleKey {
                table.extend(lists.get(&table).map(|count| (count - 1).to_string()));
                self.key(&mut table, event)?;
                event = self.next()?;
            }
            if first.kind() == EventKind::ArrayTableOpen {
                let count = lists.entry(table.clone()).or_default();
                table.push(std::mem::replace(count, *count + 1).to_string());
            }
            let (path, whole) = (table.clone(), first.span().start()..event.span().end());
            self.layout.entries.push(Entry {
                path,
                depth: table.len(),
                whole,
                value: None,
                is_inline: false,
            });
        }
    }

    fn key(&mut self, path: &mut Path, event: Event) -> Option<()> {
        let mut key = String::new();
        self.source.get(event)?.decode_key(&mut key, &mut ());
        path.push(key);
        self.layout.keys.push((path.clone(), event.span().start()..event.span().end()));
        Some(())
    }

    fn pair(&mut self, table: &Path, first: Event, is_inline: bool) -> Option<()> {
        let (mut path, mut event) = (table.clone(), first);
        while event.kind() == EventKind::SimpleKey {
            self.key(&mut path, event)?;
            event = self.next()?;
        }
        let opening = self.next()?;
        let value = self.value(&path, opening)?;
        let whole = first.span().start()..value.end;
        self.layout.entries.push(Entry {
            path,
            depth: table.len(),
            whole,
            value: Some(value),
            is_inline,
        });
        Some(())
    }

    fn value(&mut self, path: &Path, first: Event) -> Option<Range<usize>> {
        let mut last = first;
        for index in (0..).take_while(|_| first.kind() != EventKind::Scalar) {
            last = self.next()?;
            match last.kind() {
                EventKind::ArrayClose | EventKind::InlineTableClose => break,
                EventKind::SimpleKey => self.pair(path, last, true)?,
                _ => {
                    let (depth, path) = (path.len(), [&path[..], &[format!("{index}")]].concat());
                    let whole = self.value(&path, last)?;
                    let value = Some(whole.clone());
                    self.layout.entries.push(Entry { path, depth, whole, value, is_inline: true });
                }
            }
        }
        Some(first.span().start()..last.span().end())
    }
}
