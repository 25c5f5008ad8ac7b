//! The questions that the page asks. `page/types.d.ts` has the shapes of the answers.

use std::any::TypeId;
use std::path::PathBuf;

use game_attributes::{Chain, Failure, Host, HostedSet, NameKind, Owner, ReadAttributes, Reader};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::sheet::{detail, sheet};
use crate::source::Locator;
use crate::{Axis, Loadout, Sweep, Visit, Workbench, new_owner, problem_json};

/// The list of owners has this many of a host's.
const MAX_OWNERS: usize = 2_000;
const POINTS: u32 = 200;

#[derive(Deserialize)]
#[serde(tag = "ask", rename_all = "snake_case")]
pub(crate) enum Question {
    Status,
    Catalog,
    Sheet {
        subject: Subject,
    },
    Detail {
        subject: Subject,
        attribute: String,
    },
    Plot {
        subjects: Vec<(String, Subject)>,
        attribute: String,
        base: String,
        from: Option<f64>,
        to: Option<f64>,
    },
    Definition {
        at: Locator,
    },
    Edit {
        file: PathBuf,
        path: Vec<String>,
        /// The path and text of each value of its definition, as the page shows them.
        shown: Vec<(Vec<String>, String)>,
        text: String,
    },
}

#[derive(Deserialize)]
pub(crate) struct Subject {
    owner: Who,
    #[serde(flatten)]
    loadout: Loadout,
}

/// Ids are text, since JavaScript rounds a large number.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Who {
    Archetype(Option<String>),
    Saved(String),
    Live(String),
}

impl Workbench {
    pub(crate) fn reply(&mut self, question: Question, live: &dyn Host) -> Result<Value, Failure> {
        match question {
            Question::Status => {
                self.follow();
                Ok(self.status(live))
            }
            Question::Catalog => Ok(self.catalog()),
            Question::Sheet { subject } => {
                self.read(&subject.owner, live, |it| Ok(sheet(it, &subject.loadout)?))
            }
            Question::Detail { subject, attribute } => self.read(&subject.owner, live, |it| {
                Ok(subject.loadout.on(it, |it| detail(it, &attribute))?)
            }),
            Question::Plot { subjects, attribute, base, from, to } => {
                let owners = |visit: &mut Visit<'_>| {
                    subjects.iter().try_for_each(|(name, Subject { owner, loadout })| {
                        self.read(owner, live, |it| loadout.on(it, |it| visit(name, it)))
                    })
                };
                subjects.first().ok_or("there is nothing to plot")?;
                let sweep =
                    Sweep::new(owners, &[attribute], &base, Axis { from, to, step: None }, POINTS)?;
                Ok(json!({
                    "svg": sweep.to_svg(),
                    "from": sweep.at.first(),
                    "to": sweep.at.last(),
                    "warnings": Value::from_iter(sweep.warnings()),
                }))
            }
            Question::Definition { at } => self.source.as_ref().ok_or(NO_FILES)?.definition(&at),
            Question::Edit { file, path, shown, text } => {
                self.follow();
                self.source.as_mut().ok_or(NO_FILES)?.edit(&file, &path, &shown, &text)?;
                self.follow();
                Ok(self.status(live))
            }
        }
    }

    fn read<T>(
        &self,
        who: &Who,
        live: &dyn Host,
        read: impl FnOnce(Reader<'_>) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        match who {
            Who::Archetype(name) => {
                let (host, owner) = new_owner(self.rules(), name.as_deref())?;
                read(host.attributes(owner)?)
            }
            Who::Saved(id) => {
                let opened = self.save.as_ref().ok_or("no save is open")?.1.as_ref();
                read(
                    opened
                        .map_err(ToString::to_string)?
                        .0
                        .attributes(Owner::from_bits(id.parse()?))?,
                )
            }
            Who::Live(id) => read(live.attributes(Owner::from_bits(id.parse()?))?),
        }
    }

    pub(crate) fn status(&self, live: &dyn Host) -> Value {
        let (saved, warnings) = match self.save.as_ref().map(|it| &it.1) {
            None => Default::default(),
            Some(Ok((host, warnings))) => (owners(host), warnings.clone()),
            Some(Err(error)) => {
                (Vec::new(), vec![format!("the save does not load under these rules: {error}")])
            }
        };
        json!({
            "revision": self.revision,
            "file": self.source.as_ref().map(|it| it.path.display().to_string()),
            "problems": Value::from_iter(self.source.iter().flat_map(|it| it.problems.iter()).map(problem_json)),
            "warnings": warnings,
            "archetypes": Value::from_iter(self.rules().attributes.archetypes()),
            "saved": saved,
            "live": owners(live),
        })
    }

    fn catalog(&self) -> Value {
        let rules = &self.rules().attributes;
        let bundle = |name| {
            json!([
                name,
                rules.notes_of(NameKind::Bundle, name).and_then(|it| it.description.as_ref())
            ])
        };
        json!({
            "bundles": Value::from_iter(rules.bundles().map(bundle)),
            "labels": rules.names(NameKind::Label),
            "definitions": Value::from_iter(self.source.iter().flat_map(|it| it.definitions())),
        })
    }
}

const NO_FILES: &str = "these rules are not from a file";

/// The id and the archetype of those that have a set.
fn owners(host: &dyn Host) -> Vec<Value> {
    let mut all = Vec::new();
    _ = host.each_owner_with(TypeId::of::<HostedSet>(), &mut |owner| all.push(owner));
    all.sort_unstable();
    let archetype = |owner| host.state::<HostedSet>(owner).ok()??.archetype();
    all.into_iter()
        .take(MAX_OWNERS)
        .map(|it| json!([it.to_bits().to_string(), archetype(it)]))
        .collect()
}
