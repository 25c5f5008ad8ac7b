//! The rules files behind the page: following them on disk, and editing them.

use std::path::{Path, PathBuf};

use attributes_document::{Editor, Node, Renaming, Value};
use game_attributes::{Failure, GameRules, Problems, RulesCopy, read_file};
use serde::Deserialize;
use serde_json::json;

/// A definition with more values than this shows the first.
const MAX_FIELDS: usize = 1_000;

/// The sections whose entries are tables of definitions.
const NESTED: [&str; 4] =
    ["health.profiles", "health.shields", "crafting.items", "crafting.stations"];

pub(crate) struct Source {
    pub(crate) path: PathBuf,
    /// Each file that the last load asked for, and what it found.
    found: Vec<(PathBuf, Option<Vec<u8>>)>,
    /// The files of the last good rules.
    copy: RulesCopy,
    /// What is wrong with them on disk.
    pub(crate) problems: Problems,
}

/// A definition, by its path or by a place in it.
#[derive(Deserialize)]
#[serde(untagged)]
pub(crate) enum Locator {
    Path { file: PathBuf, path: Vec<String> },
    Place { file: PathBuf, line: usize, column: usize },
}

impl Source {
    pub(crate) fn open(path: &Path) -> Result<(Self, GameRules), Problems> {
        let mut found = Vec::new();
        let (copy, rules) = load(path, &mut found)?;
        Ok((Self { path: path.into(), found, copy, problems: Problems::default() }, rules))
    }

    /// The new rules, if a file has changed and they are valid.
    pub(crate) fn follow(&mut self) -> Option<GameRules> {
        if self.found.iter().all(|(path, bytes)| read_file(path).ok() == *bytes) {
            return None;
        }
        self.found.clear();
        let loaded = load(&self.path, &mut self.found).map_err(|problems| self.problems = problems);
        let rules;
        ((self.copy, rules), self.problems) = (loaded.ok()?, Problems::default());
        Some(rules)
    }

    /// The file and path of every definition.
    pub(crate) fn definitions(&self) -> impl Iterator<Item = serde_json::Value> {
        self.copy.files().iter().flat_map(|file| {
            let mut found = Vec::new();
            walk(file.root(), &mut Vec::new(), &mut |path, node| {
                let is_one = !path.is_empty()
                    && (path.len() == definition_length(path) || node.children().is_empty());
                let is_wanted = is_one && !["include", "migrations"].contains(&&*path[0]);
                found.extend(
                    is_wanted.then(
                        || json!({ "file": file.path().display().to_string(), "path": path }),
                    ),
                );
                !is_one
            });
            found
        })
    }

    /// Each value of a definition, with its path and its text.
    pub(crate) fn definition(&self, locator: &Locator) -> Result<serde_json::Value, Failure> {
        let (file, chosen) = match locator {
            Locator::Path { file, path } => (self.file(file)?, path.clone()),
            Locator::Place { file, line, column } => {
                let (file, mut chosen) = (self.file(file)?, None);
                walk(file.root(), &mut Vec::new(), &mut |path, node| {
                    if node.span().line() == *line
                        && node.span().column() == *column
                        && !path.is_empty()
                    {
                        chosen = Some(path.to_vec());
                    }
                    true
                });
                (file, chosen.ok_or("the file has changed since these rules were loaded")?)
            }
        };
        let (own, mut fields) =
            (&chosen[..definition_length(&chosen).min(chosen.len())], Vec::new());
        walk(
            file.root().at(own).ok_or("there is no such definition")?,
            &mut own.to_vec(),
            &mut |path, node| {
                let is_shown = fields.len() < MAX_FIELDS || path == chosen;
                let field = |text| json!({ "path": path, "text": text, "line": node.span().line(), "is_chosen": path == chosen });
                fields.extend(text_of(node).filter(|_| is_shown).map(field));
                true
            },
        );
        Ok(json!({ "file": file.path().display().to_string(), "path": own, "fields": fields }))
    }

    /// Writes `text` in the place of a value, if the rules are valid with that and all of its definition is as it
    /// was `shown`. The value alone would not tell: a line added to a list moves another into its place.
    pub(crate) fn edit(
        &mut self,
        file: &Path,
        path: &[String],
        shown: &[(Vec<String>, String)],
        text: &str,
    ) -> Result<(), Failure> {
        if !self.problems.is_empty() {
            return Err("the files on disk have problems: fix those first".into());
        }
        let root = self.file(file)?.root();
        let is_as_shown =
            shown.iter().all(|(path, text)| root.at(path).and_then(text_of).as_ref() == Some(text));
        let (own, mut count) = (&path[..definition_length(path).min(path.len())], 0);
        root.at(own).into_iter().for_each(|it| {
            walk(it, &mut Vec::new(), &mut |_, node| {
                (count += usize::from(text_of(node).is_some()), true).1
            });
        });
        let is_whole = count.min(MAX_FIELDS) == shown.len().min(MAX_FIELDS);
        let old = root
            .at(path)
            .filter(|_| is_as_shown && is_whole && shown.iter().any(|it| it.0 == path));
        let old = old.ok_or("this definition has been changed on disk meanwhile")?;
        // The game alone knows what its `meta` must be, so text there stays text.
        let is_a_string = matches!(old.value(), Value::String(_));
        let typed =
            Node::parse("typed.toml", format!("it = {text}").as_bytes()).ok().filter(|_| {
                !text.contains(['#', '\n']) && !path.iter().any(|it| it == "meta" && is_a_string)
            });
        let plain = typed.as_ref().and_then(|it| it.get("it")).filter(|it| {
            matches!(it.value(), Value::Integer(_) | Value::Float(_) | Value::Bool(_))
        });
        let mut copy = self.copy.clone();
        // Where only text will do, such as a description, a number is text.
        if plain.is_none_or(|plain| copy.edit(file, |file| file.set(path, plain)).is_err()) {
            copy = self.copy.clone();
            copy.edit(file, |file| match old.value() {
                Value::String(_) => file.rename(&Renaming {
                    keys: Vec::new(),
                    strings: vec![(path.to_vec(), text.into())],
                }),
                _ => file.set(path, &Value::String(text.trim().into()).into()),
            })?;
        }
        Ok(copy.write()?)
    }

    fn file(&self, path: &Path) -> Result<&Editor, Failure> {
        Ok(self
            .copy
            .files()
            .iter()
            .find(|it| it.path() == path)
            .ok_or("that is no file of these rules")?)
    }
}

fn load(
    path: &Path,
    found: &mut Vec<(PathBuf, Option<Vec<u8>>)>,
) -> Result<(RulesCopy, GameRules), Problems> {
    let copy = RulesCopy::read(path, |path| {
        let bytes = read_file(path);
        found.push((path.into(), bytes.as_ref().ok().cloned()));
        bytes
    })?;
    copy.rules().map(|rules| (copy, rules))
}

/// How much of a path is that of its definition.
fn definition_length(path: &[String]) -> usize {
    if path.get(..2).is_some_and(|it| NESTED.contains(&&*it.join("."))) { 3 } else { 2 }
}

/// Goes below each node for which `visit` says so.
fn walk(node: &Node, path: &mut Vec<String>, visit: &mut impl FnMut(&[String], &Node) -> bool) {
    for (key, child) in if visit(path, node) { node.children() } else { Vec::new() } {
        path.push(key);
        walk(child, path, visit);
        path.pop();
    }
}

fn text_of(node: &Node) -> Option<String> {
    match node.value() {
        Value::String(text) => Some(text.replace("\r\n", "\n")),
        Value::Integer(_) | Value::Float(_) | Value::Bool(_) => Some(node.span().as_str().into()),
        _ => None,
    }
}
