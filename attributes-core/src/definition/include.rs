//! Follows `include` from file to file.

use std::io;
use std::path::{Component, Path, PathBuf};

use attributes_document::{Node, Problem, Problems, Span};

use super::RulesBuilder;

const MAX_DEPTH: usize = 32;

impl RulesBuilder {
    /// Adds a TOML or JSON file and those that it includes. `read` fetches each one's bytes: pass
    /// [`read_file`](attributes_document::read_file), or read from an archive.
    pub fn file(
        mut self,
        path: impl AsRef<Path>,
        mut read: impl FnMut(&Path) -> io::Result<Vec<u8>>,
    ) -> Self {
        Walk { rules: &mut self, read: &mut read, open: Vec::new() }.file(path.as_ref(), None);
        self
    }

    /// Adds rules that are already parsed, such as a table inside a file of the game's own. What
    /// they include is fetched by `read`, relative to that file.
    pub fn document(
        mut self,
        document: &Node,
        mut read: impl FnMut(&Path) -> io::Result<Vec<u8>>,
    ) -> Self {
        Walk { rules: &mut self, read: &mut read, open: Vec::new() }.document(document);
        self
    }
}

struct Walk<'a> {
    rules: &'a mut RulesBuilder,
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
            return self.rules.problems.push(Problem::new(named_at, message));
        }
        if !self.rules.files.insert(identity.clone()) {
            return;
        }
        match self.parse(path, named_at) {
            Ok(document) => {
                self.open.push(identity);
                self.document(&document);
                self.open.pop();
            }
            Err(problems) => {
                self.rules.lacks_a_file = true;
                self.rules.problems.append(problems);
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

    fn document(&mut self, document: &Node) {
        for include in self.rules.read(document) {
            self.file(&document.span().beside(&include), include.span());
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
