//! A game's files: one, and all that it includes.

use std::collections::BTreeSet;
use std::io;
use std::path::{Component, Path, PathBuf};

use crate::{Node, Problem, Problems, Span, Text, Value, read_file};

const MAX_DEPTH: usize = 32;

/// Parsed files, each once, with every file that their `include` lists name.
#[derive(Clone, Debug, Default)]
pub struct Files {
    documents: Vec<Node>,
    seen: BTreeSet<PathBuf>,
    problems: Problems,
    /// Whether a file could not be read. Every name that it defines would pass for unknown.
    lacks_one: bool,
}

impl Files {
    /// A TOML or JSON file on disk.
    pub fn load(path: impl AsRef<Path>) -> Self {
        Self::default().file(path, read_file)
    }

    /// TOML text, which cannot include files.
    pub fn from_toml(text: &str) -> Self {
        Self::from_text("<text>.toml", text)
    }

    /// JSON text, which cannot include files.
    pub fn from_json(text: &str) -> Self {
        Self::from_text("<text>.json", text)
    }

    fn from_text(name: &str, text: &str) -> Self {
        let why = "rules given as text have no folder; load them from a file";
        let read =
            |path: &Path| if path == name { Ok(text.into()) } else { Err(io::Error::other(why)) };
        Self::default().file(name, read)
    }

    /// Adds a TOML or JSON file. `read` fetches the bytes of each: pass [`read_file`], or read from
    /// an archive.
    #[must_use]
    pub fn file(
        mut self,
        path: impl AsRef<Path>,
        mut read: impl FnMut(&Path) -> io::Result<Vec<u8>>,
    ) -> Self {
        Walk { files: &mut self, read: &mut read, open: Vec::new() }.file(path.as_ref(), None);
        self
    }

    /// Adds what is already parsed, such as a table inside a file of the game's own. What it
    /// includes is fetched by `read`, relative to that file.
    #[must_use]
    pub fn document(
        mut self,
        document: Node,
        mut read: impl FnMut(&Path) -> io::Result<Vec<u8>>,
    ) -> Self {
        Walk { files: &mut self, read: &mut read, open: Vec::new() }.document(document);
        self
    }

    /// Each file's tree, before those that it includes, and what was wrong with the `include` lists.
    ///
    /// # Errors
    ///
    /// If a file could not be read or parsed.
    pub fn documents(&self) -> Result<(&[Node], Problems), Problems> {
        let problems = self.problems.clone();
        if self.lacks_one { Err(problems) } else { Ok((&self.documents, problems)) }
    }

    /// What `read` makes of them, if neither it nor they have a problem.
    ///
    /// # Errors
    ///
    /// Every such problem.
    pub fn read<T>(&self, read: impl FnOnce(&Self, &mut Problems) -> T) -> Result<T, Problems> {
        let (_, mut problems) = self.documents()?;
        let result = read(self, &mut problems);
        problems.or(result)
    }

    /// The table `name` of all the files, as one. So is each table `nested` in it. Any other key
    /// that two files have is a problem.
    pub fn section(&self, name: &str, nested: &[&str], problems: &mut Problems) -> Option<Node> {
        merge(self.documents.iter().filter_map(|file| file.get(name)).collect(), nested, problems)
    }
}

fn merge(tables: Vec<&Node>, nested: &[&str], problems: &mut Problems) -> Option<Node> {
    let span = tables.first()?.span.clone();
    let mut places = std::collections::HashMap::new();
    let mut entries: Vec<(&Text, Vec<&Node>)> = Vec::new();
    for (key, node) in tables.iter().flat_map(|table| table.entries(problems)).collect::<Vec<_>>() {
        let place = *places.entry(key.as_str()).or_insert(entries.len());
        match entries.get_mut(place) {
            None => entries.push((key, vec![node])),
            Some((_, nodes)) if nested.contains(&key.as_str()) => nodes.push(node),
            Some((first, _)) => problems.push(Problem::twice(format_args!("`{key}`"), key, first)),
        }
    }
    let entries = entries.into_iter().filter_map(|(key, nodes)| match nodes[..] {
        [only] => Some((key.clone(), only.clone())),
        _ => Some((key.clone(), merge(nodes, &[], problems)?)),
    });
    Some(Node { value: Value::Table(entries.collect()), span })
}

struct Walk<'a> {
    files: &'a mut Files,
    read: &'a mut dyn FnMut(&Path) -> io::Result<Vec<u8>>,
    /// The files being read, each included by the one before.
    open: Vec<PathBuf>,
}

impl Walk<'_> {
    fn file(&mut self, path: &Path, named_at: Option<&Span>) {
        let identity = normalize(path);
        if let Some(first) = self.open.iter().position(|open| *open == identity) {
            let ring = self.open[first..].iter().chain([&identity]);
            let ring: Vec<_> = ring.map(|file| file.display().to_string()).collect();
            let message = format!("files include each other in a cycle: {}", ring.join(" -> "));
            return self.files.problems.push(Problem::new(named_at, message));
        }
        if !self.files.seen.insert(identity.clone()) {
            return;
        }
        match self.parse(path, named_at) {
            Ok(document) => {
                self.open.push(identity);
                self.document(document);
                self.open.pop();
            }
            Err(problems) => {
                self.files.lacks_one = true;
                self.files.problems.append(problems);
            }
        }
    }

    fn parse(&mut self, path: &Path, named_at: Option<&Span>) -> Result<Node, Problems> {
        if self.open.len() > MAX_DEPTH {
            let message = format!("includes nest deeper than the limit of {MAX_DEPTH}");
            return Err(Problem::new(named_at, message).into());
        }
        Node::load(path, &mut self.read, named_at)
    }

    fn document(&mut self, document: Node) {
        let includes = document.get("include").map(|list| list.texts(&mut self.files.problems));
        let span = document.span().clone();
        self.files.documents.push(document);
        for include in includes.unwrap_or_default() {
            self.file(&span.beside(&include), include.span());
        }
    }
}

/// One spelling for all the ways to write a path with `.` and `..`.
fn normalize(path: &Path) -> PathBuf {
    let mut parts = Vec::new();
    for part in path.components() {
        match (parts.last(), part) {
            (_, Component::CurDir) => {}
            (Some(Component::Normal(_)), Component::ParentDir) => _ = parts.pop(),
            _ => parts.push(part),
        }
    }
    parts.into_iter().collect()
}
