//! A copy of a game's rules that somebody has edited, and bringing it up to date.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;
use std::{fmt, io};

use attributes_core::{Files, Node, Problem, Problems, read_file};
use attributes_document::{Editor, FromNode, Value};
use attributes_owner_chain::Failure;

use super::rewrite::{Refusal, Rewrite};
use super::same::is_same;
use super::step::Verb;
use super::{Migration, Migrations, Step};
use crate::GameRules;

type Code = dyn Fn(&mut [Editor]) -> Result<(), Failure> + Send + Sync;

/// The files of a game's rules as a server's owner has edited them, to migrate. Their edits, comments and
/// layout stay, and nothing is written until [`write`](Self::write).
#[derive(Clone)]
pub struct RulesCopy {
    /// Each as it was read. The first includes the others.
    originals: Vec<Editor>,
    files: Vec<Editor>,
    code: BTreeMap<String, Arc<Code>>,
    keeps_edits: bool,
}

impl RulesCopy {
    /// Reads a TOML or JSON file from disk, with the files that it includes.
    ///
    /// # Errors
    ///
    /// If one cannot be read or parsed.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Problems> {
        Self::read(path, read_file)
    }

    /// The same, where `read` fetches the bytes of each.
    ///
    /// # Errors
    ///
    /// As [`load`](Self::load).
    pub fn read(
        path: impl AsRef<Path>,
        mut read: impl FnMut(&Path) -> io::Result<Vec<u8>>,
    ) -> Result<Self, Problems> {
        let mut files = Vec::new();
        let keep =
            |path: &Path| read(path).inspect(|bytes| files.extend(Editor::parse(path, bytes)));
        Files::default().file(path, keep).read(|_, _| ())?;
        Ok(Self { originals: files.clone(), files, code: BTreeMap::new(), keeps_edits: false })
    }

    /// This copy, with the code of the step `{ do = "code", rules = key }`. It is given every file.
    #[must_use]
    pub fn migration(
        mut self,
        key: impl Into<String>,
        code: impl Fn(&mut [Editor]) -> Result<(), Failure> + Send + Sync + 'static,
    ) -> Self {
        self.code.insert(key.into(), Arc::new(code));
        self
    }

    /// This copy, where an edit that clashes with a step is to stay, and that step to be passed over.
    #[must_use]
    pub fn keeping_edits(self) -> Self {
        Self { keeps_edits: true, ..self }
    }

    /// The version that its files state.
    pub fn version(&self) -> u32 {
        let stated = self.files.iter().filter_map(|file| file.root().get("version"));
        stated.filter_map(|it| u32::from_node(it, &mut Problems::default())).min().unwrap_or(1)
    }

    /// Runs the migrations that it has not had, all or none. It gains those migrations too, for its
    /// saves. Gives the clashes that were [passed over](Self::keeping_edits).
    ///
    /// # Errors
    ///
    /// Every clash with an edit, or else every problem that the rules would have afterwards.
    pub fn migrate(&mut self, migrations: &Migrations) -> Result<Problems, Problems> {
        let (mut files, mut clashes) = (self.files.clone(), Problems::default());
        for migration in migrations.since(self.version()) {
            let mut kept = Vec::new();
            for (place, step) in migration.steps.iter().enumerate() {
                match self.take_step(step, &mut files) {
                    Ok(()) => {}
                    Err(Refusal::Clash(clash)) => {
                        clashes.push(clash);
                        kept.extend(matches!(step, Step::Change(it) if matches!(it.verb, Verb::Remove { .. })).then_some(place));
                    }
                    Err(Refusal::Problems(problems)) => {
                        clashes.append(problems);
                        return Err(clashes);
                    }
                }
            }
            record(migration, &kept, &mut files)?;
        }
        if !self.keeps_edits && !clashes.is_empty() {
            return Err(clashes);
        }
        load(&files)?;
        self.files = files;
        Ok(clashes)
    }

    fn take_step(&self, step: &Step, files: &mut Vec<Editor>) -> Result<(), Refusal> {
        let mut changed = files.clone();
        match step {
            Step::Change(change) => Rewrite { change, files: &mut changed }.run()?,
            Step::Code { rules: None, .. } => {}
            Step::Code { rules: Some(key), .. } => {
                let lacking =
                    || "only the game has it, so the game must migrate these rules".into();
                let done = self
                    .code
                    .get(key.as_str())
                    .ok_or_else(lacking)
                    .and_then(|code| code(&mut changed));
                done.map_err(|why| {
                    Problems::from(Problem::new(
                        key.span(),
                        format!("the code `{key}` did not run: {why}"),
                    ))
                })?;
            }
        }
        *files = changed;
        Ok(())
    }

    /// Its files as they are now.
    pub fn files(&self) -> &[Editor] {
        &self.files
    }

    /// Changes one of them, if the rules are valid afterwards.
    ///
    /// # Errors
    ///
    /// The error of `edit`, every problem that the rules would have, or that it has no such file.
    pub fn edit(
        &mut self,
        path: &Path,
        edit: impl FnOnce(&mut Editor) -> Result<(), Problems>,
    ) -> Result<(), Problems> {
        let mut files = self.files.clone();
        let lacking =
            || Problem::new(None, format!("`{}` is no file of these rules", path.display()));
        edit(files.iter_mut().find(|it| it.path() == path).ok_or_else(lacking)?)?;
        load(&files).map(|_| self.files = files)
    }

    /// The rules that its files now hold.
    ///
    /// # Errors
    ///
    /// Every problem that they have.
    pub fn rules(&self) -> Result<GameRules, Problems> {
        load(&self.files)
    }

    /// Each file that has changed: as it was read, and as it is now.
    pub fn changes(&self) -> impl Iterator<Item = (&Editor, &Editor)> {
        self.originals.iter().zip(&self.files).filter(|(old, new)| old.text() != new.text())
    }

    /// Writes those files. All are written out before any takes the place of the old one.
    ///
    /// # Errors
    ///
    /// If one cannot be written, or has changed on disk since it was read.
    #[cfg(not(target_family = "wasm"))]
    pub fn write(&mut self) -> io::Result<()> {
        let stage = |(old, new): (&Editor, &Editor)| {
            let staged = match Editor::parse(old.path(), &read_file(old.path())?) {
                Ok(found) if found.text() == old.text() => {
                    crate::save::disk::stage(new.path(), &new.to_bytes())
                }
                _ => Err(io::Error::other("it has changed since it was read")),
            };
            staged.map_err(|why| {
                io::Error::new(
                    why.kind(),
                    format!("cannot write `{}`: {why}", old.path().display()),
                )
            })
        };
        let staged = self.changes().map(stage).collect::<io::Result<Vec<_>>>()?;
        staged.into_iter().rev().try_for_each(|file| file.commit())?;
        self.originals.clone_from(&self.files);
        Ok(())
    }
}

/// Gives files the version of a migration, and the migration itself unless they have it. What the steps
/// at the places `kept` would have removed has stayed, so their saves must not lose it.
fn record(migration: &Migration, kept: &[usize], files: &mut [Editor]) -> Result<(), Problems> {
    let version = Node::from(Value::Integer(migration.version.into()));
    let states_it = |file: &Editor| file.root().get("version").is_some();
    let none_does = !files.iter().any(states_it);
    for (_, file) in
        (0..).zip(&mut *files).filter(|(place, it)| states_it(it) || (none_does && *place == 0))
    {
        file.set(&["version"], &version)?;
    }
    let find = |file: &Editor| {
        let versions = super::schema::find(file.root(), "migrations.*.version");
        Some(versions.into_iter().find(|it| is_same(Some(it.1), Some(&version)))?.0[1].clone())
    };
    if !files.iter().any(|it| find(it).is_some()) {
        let home = files.iter().position(|it| it.root().get("migrations").is_some()).unwrap_or(0);
        files[home].push(&["migrations"], &migration.node)?;
    }
    for (own, file) in files.iter_mut().filter_map(|it| Some((find(it)?, it))) {
        kept.iter()
            .rev()
            .try_for_each(|it| file.remove(&["migrations", &own, "steps", &it.to_string()]))?;
    }
    Ok(())
}

fn load(files: &[Editor]) -> Result<GameRules, Problems> {
    let read = |path: &Path| match files.iter().find(|it| it.path() == path) {
        Some(file) => Ok(file.text().into()),
        None => read_file(path),
    };
    GameRules::from_files(
        files.iter().take(1).fold(Files::default(), |all, it| all.file(it.path(), read)),
    )
}

impl fmt::Debug for RulesCopy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.files.iter().map(Editor::path)).finish()
    }
}
