//! Changing a file so that every byte which need not change stays: comments, layout and encoding.

mod layout;
mod spell;
mod splice;

use std::path::Path;

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};

use crate::{Node, Problem, Problems, Value};
use layout::Layout;
use spell::Syntax;

/// A TOML or JSON file that is being changed. A path in it is as for [`Node::at`].
///
/// ```
/// use attributes_document::{Editor, Value};
///
/// let mut file = Editor::parse("a.toml", b"[sword]\nedge = 3 # Sharp.\n")?;
/// file.set(&["sword", "edge"], &Value::Integer(4).into())?;
/// file.set(&["sword", "weight"], &Value::Float(1.5).into())?;
/// assert_eq!(file.text(), "[sword]\nedge = 4 # Sharp.\nweight = 1.5\n");
/// # Ok::<(), attributes_document::Problems>(())
/// ```
#[derive(Clone, Debug)]
pub struct Editor {
    root: Node,
    syntax: Syntax,
    /// That which its byte-order mark names, if it has one.
    encoding: Option<&'static Encoding>,
}

/// New text for a key or for a string, each with its path.
#[derive(Clone, Debug, Default)]
pub struct Renaming {
    /// For the last key of each path, wherever that is written.
    pub keys: Vec<(Vec<String>, String)>,
    /// For the string at each path.
    pub strings: Vec<(Vec<String>, String)>,
}

impl Editor {
    /// Parses a file's bytes.
    ///
    /// # Errors
    ///
    /// As [`Node::parse`].
    pub fn parse(path: impl AsRef<Path>, bytes: &[u8]) -> Result<Self, Problems> {
        let is_json = path.as_ref().extension().is_some_and(|it| it.eq_ignore_ascii_case("json"));
        Ok(Self {
            root: Node::parse(path, bytes)?,
            syntax: if is_json { Syntax::Json } else { Syntax::Toml },
            encoding: Encoding::for_bom(bytes).map(|(encoding, _)| encoding),
        })
    }

    /// The file, as it was named.
    pub fn path(&self) -> &Path {
        self.root.span.path()
    }

    /// Its tree as it is now.
    pub fn root(&self) -> &Node {
        &self.root
    }

    /// Its text as it is now.
    pub fn text(&self) -> &str {
        self.root.span.file()
    }

    /// That text, in the encoding that the file had.
    pub fn to_bytes(&self) -> Vec<u8> {
        let text = format!("{}{}", self.encoding.map_or("", |_| "\u{feff}"), self.text());
        match self.encoding {
            Some(it) if it == UTF_16LE => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            Some(it) if it == UTF_16BE => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            _ => text.into_bytes(),
        }
    }

    /// Puts `value` at `path`, in place of what is there. Tables on the way are made as needed.
    ///
    /// # Errors
    ///
    /// If the file cannot hold it there. As with every change, it then stays as it was.
    pub fn set(&mut self, path: &[impl AsRef<str>], value: &Node) -> Result<(), Problems> {
        let (path, layout) = (owned(path), self.layout());
        let mut above = (0..path.len()).filter_map(|end| self.root.at(&path[..end]));
        if let Some(leaf) = above.find(|it| !matches!(it.value, Value::Table(_) | Value::List(_))) {
            return Err(leaf.expected("a table").into());
        }
        if let Some(old) =
            layout.entries.iter().find(|it| it.path == path).and_then(|it| it.value.clone())
        {
            return self.splice(vec![(old, self.syntax.value(value))]);
        }
        let mut edited = self.clone();
        match (self.root.at(&path), &value.value) {
            // A section keeps its place, which matters in a list of them.
            (Some(old @ Node { value: Value::Table(_), .. }), Value::Table(_)) => {
                let below = |key| [&path[..], &[key]].concat();
                old.children().into_iter().try_for_each(|(key, _)| edited.remove(&below(key)))?;
                value
                    .children()
                    .into_iter()
                    .try_for_each(|(key, it)| edited.set(&below(key), it))?;
            }
            _ => {
                edited.cut(&path)?;
                edited.splice(edited.insertion(&path, value))?;
            }
        }
        *self = edited;
        Ok(())
    }

    /// Adds `item` to the end of the list at `path`, which is made if it is not there.
    ///
    /// # Errors
    ///
    /// As [`set`](Self::set).
    pub fn push(&mut self, path: &[impl AsRef<str>], item: &Node) -> Result<(), Problems> {
        let path = owned(path);
        let is_a_section = self.syntax == Syntax::Toml && path.len() == 1;
        match (self.root.at(&path), &item.value) {
            (Some(Node { value: Value::List(_), .. }), _) => {
                self.splice(self.appending(&path, item))
            }
            (Some(other), _) => Err(other.expected("a list").into()),
            (None, Value::Table(_)) if is_a_section => self.splice(self.appending(&path, item)),
            (None, _) => self.set(&path, &Value::List(vec![item.clone()]).into()),
        }
    }

    /// Removes what is at `path`, if anything is. The comments around it stay.
    ///
    /// # Errors
    ///
    /// As [`set`](Self::set).
    pub fn remove(&mut self, path: &[impl AsRef<str>]) -> Result<(), Problems> {
        let (path, mut edited) = (owned(path), self.clone());
        edited.cut(&path)?;
        // In TOML, a table may have been written only as a part of what is gone.
        let is_lost = |parent: &&[String]| {
            matches!(self.root.at(parent), Some(Node { value: Value::Table(_), .. }))
                && edited.root.at(parent).is_none()
        };
        if let Some(parent) = (2..path.len()).rev().map(|end| &path[..end]).find(is_lost) {
            edited.set(parent, &Value::Table(Vec::new()).into())?;
        }
        *self = edited;
        Ok(())
    }

    /// Changes keys and strings, all at once. A string keeps its kind of quotes if it can.
    ///
    /// # Errors
    ///
    /// If a table would have a key twice.
    pub fn rename(&mut self, Renaming { keys, strings }: &Renaming) -> Result<(), Problems> {
        if keys.is_empty() && strings.is_empty() {
            return Ok(());
        }
        let keys =
            std::collections::HashMap::<_, _>::from_iter(keys.iter().map(|it| (&it.0, &it.1)));
        let written = self.layout().keys.into_iter();
        let keys = written.filter_map(|(path, at)| Some((at, self.syntax.key(keys.get(&path)?))));
        let strings = strings.iter().filter_map(|(path, new)| {
            let Node { value: Value::String(old), span } = self.root.at(path)? else { return None };
            let written = span.as_str().replace("\r\n", "\n");
            let old = &old.replace("\r\n", "\n");
            let fits =
                !new.contains(['"', '\'', '\\']) && (written.contains('\n') || !new.contains('\n'));
            let is_plain = !old.is_empty() && written.contains(old) && fits;
            let new = new.replace("\r\n", "\n");
            Some((
                span.range(),
                if is_plain { written.replacen(old, &new, 1) } else { spell::string(&new) },
            ))
        });
        self.splice(keys.chain(strings).collect())
    }

    fn layout(&self) -> Layout {
        match self.syntax {
            Syntax::Toml => Layout::of_toml(self.text()),
            Syntax::Json => Layout::of_json(&self.root),
        }
    }

    /// Stops as soon as it is gone, since the next item of a list then has its path.
    fn cut(&mut self, path: &[String]) -> Result<(), Problems> {
        if path.is_empty() {
            return Err(Problem::new(Some(&self.root.span), "a path must have a key").into());
        }
        let count = |it: &Self| it.root.at(&path[..path.len() - 1]).map(|it| it.children().len());
        let before = count(self);
        while count(self) == before
            && let Some(splices) = self.removal(path)
        {
            self.splice(splices)?;
        }
        Ok(())
    }

    /// Makes changes that do not overlap, with the file's own line endings.
    fn splice(&mut self, mut splices: Vec<splice::Splice>) -> Result<(), Problems> {
        let (mut text, mut copied) = (String::new(), 0);
        let ending = if self.text().contains("\r\n") { "\r\n" } else { "\n" };
        splices.sort_by_key(|(range, _)| range.start);
        for (range, new) in splices {
            text.extend([&self.text()[copied..range.start], &new.replace('\n', ending)]);
            copied = range.end;
        }
        self.root = Node::parse(self.path(), (text + &self.text()[copied..]).as_bytes())?;
        Ok(())
    }
}

fn owned(path: &[impl AsRef<str>]) -> Vec<String> {
    path.iter().map(|key| key.as_ref().into()).collect()
}
