//! Acts a scenario out, in a plain host.

use std::collections::BTreeMap;

use attributes_document::{Problem, Problems, Span, Text};
use game_attributes::{
    AttributeSet, Chain, ChangeHandler, Error, Host, HostedSet, ModifierProvider, Owner, PlainHost,
    ReadAttributes, Rules, Snapshot, Watcher, WriteAttributes,
};

use super::hooks::{Events, Provider};
use super::step::{Action, Step};

pub(super) struct Stage {
    rules: Rules,
    pub(super) tolerance: f64,
    pub(super) host: PlainHost,
    pub(super) cast: Cast,
    pub(super) watchers: BTreeMap<Owner, Watcher>,
    pub(super) events: Events,
}

/// What a scenario has given names to.
#[derive(Default)]
pub(super) struct Cast {
    owners: BTreeMap<String, Owner>,
    last: Option<Owner>,
    pub(super) snapshots: BTreeMap<String, Snapshot>,
}

impl Stage {
    pub(super) fn new(rules: Rules, tolerance: f64) -> Self {
        let (mut host, events) = (PlainHost::new(), Events::default());
        host.registry_mut().subscribers_mut().add(events.clone().into_hook("events"));
        Self { rules, tolerance, host, cast: Cast::default(), watchers: BTreeMap::new(), events }
    }

    pub(super) fn run(&mut self, step: &Step) -> Result<(), Problems> {
        let Some(wanted) = &step.refused else { return self.act(step) };
        let before = self.state();
        let failure = match self.act(step).map_err(|refusal| words_of(&refusal)) {
            Ok(()) => format!("the step succeeded, expected it to be refused with `{wanted}`"),
            Err(words) if !words.contains(wanted.as_str()) => {
                format!("the refusal does not mention `{wanted}`: {words}")
            }
            Err(_) if self.state() != before => "the refused step changed something".into(),
            Err(_) => return Ok(()),
        };
        Err(Problem::new(wanted.span(), failure).into())
    }

    fn act(&mut self, step: &Step) -> Result<(), Problems> {
        self.perform(step).map_err(|found| {
            let mut problems = Problems::default();
            for mut problem in found.iter().cloned() {
                problem.message = self.cast.with_names(&problem.message);
                problems.push(problem);
            }
            problems
        })
    }

    fn perform(&mut self, step: &Step) -> Result<(), Problems> {
        let (at, owner) = (Some(&step.span), self.cast.subject_of(step));
        let find =
            |name: &Option<Text>| name.as_ref().map(|name| self.cast.owner(name)).transpose();
        match &step.action {
            Action::Spawn { archetype, parent, has_attributes } => {
                let set = match archetype {
                    Some(name) => AttributeSet::with_archetype(&self.rules, name).at(name.span())?,
                    None => AttributeSet::new(&self.rules),
                };
                self.spawn(step, find(parent)?, has_attributes.then_some(set))
            }
            Action::Despawn => self.host.despawn(owner?).at(at),
            Action::Reparent(parent) => self.host.set_parent(owner?, find(parent)?).at(at),
            Action::Activate(is_active) => self.host.set_active(owner?, *is_active).at(at),
            Action::Provide { key, modifiers } => {
                for (name, ..) in modifiers {
                    self.rules.attribute(name).at(name.span())?;
                }
                let provider = Provider(modifiers.clone()).into_hook(key.as_str());
                self.host.hooks_mut(owner?).map(|hooks| hooks.add(provider)).at(at)
            }
            Action::Enable { key, is_enabled } => self
                .host
                .hooks_mut(owner?)
                .and_then(|hooks| hooks.set_enabled(key, *is_enabled))
                .at(key.span()),
            Action::Snapshot(name) => {
                let snapshot =
                    self.host.attributes(owner?).and_then(|reader| reader.snapshot()).at(at)?;
                self.cast.snapshots.insert(name.to_string(), snapshot);
                Ok(())
            }
            Action::Watch(names) => {
                let (owner, names) = (owner?, names.iter().map(Text::as_str));
                let watcher =
                    self.host.attributes(owner).and_then(|it| Watcher::new(it, names)).at(at)?;
                self.watchers.insert(owner, watcher);
                Ok(())
            }
            Action::Write(write) => {
                self.host.write(owner?, |batch| write.apply(batch, &self.cast, &step.span)).at(at)
            }
            Action::Check(check) => check.run(self, owner?, &step.span),
        }
    }

    fn spawn(
        &mut self,
        step: &Step,
        parent: Option<Owner>,
        set: Option<AttributeSet>,
    ) -> Result<(), Problems> {
        if let Some(name) =
            step.owner.as_ref().filter(|it| self.cast.owners.contains_key(it.as_str()))
        {
            return Err(Problem::new(
                name.span(),
                format!("the owner `{name}` is spawned already"),
            )
            .into());
        }
        let owner = match set {
            Some(set) => self.host.spawn_with(HostedSet::from(set)),
            None => self.host.spawn(),
        };
        self.host
            .set_parent(owner, parent)
            .inspect_err(|_| _ = self.host.despawn(owner))
            .at(Some(&step.span))?;
        self.cast.owners.extend(step.owner.as_ref().map(|name| (name.to_string(), owner)));
        self.cast.last = Some(owner);
        Ok(())
    }

    /// All that a step could change.
    fn state(&self) -> Vec<String> {
        let of = |owner| {
            let values = self.host.attributes(owner).and_then(|reader| reader.values());
            format!(
                "{:?}",
                (owner, self.host.record(owner), self.host.state::<HostedSet>(owner), values)
            )
        };
        self.host.owners().map(of).collect()
    }
}

impl Cast {
    pub(super) fn owner(&self, name: &Text) -> Result<Owner, Problems> {
        self.owners.get(name.as_str()).copied().ok_or_else(|| {
            let mut problems = Problems::default();
            problems.unknown("owner", name, self.owners.keys().map(String::as_str));
            problems
        })
    }

    fn subject_of(&self, step: &Step) -> Result<Owner, Problems> {
        match (&step.owner, self.last) {
            (Some(name), _) if !matches!(step.action, Action::Spawn { .. }) => self.owner(name),
            (_, Some(last)) => Ok(last),
            _ => Err(Problem::new(Some(&step.span), "there is no owner yet")
                .help("start with a `spawn` step")
                .into()),
        }
    }

    pub(super) fn name(&self, owner: Owner) -> String {
        let name = self.owners.iter().find(|(_, it)| **it == owner);
        name.map_or_else(|| owner.to_string(), |(name, _)| name.clone())
    }

    /// `text`, with the name of each owner in place of its id.
    pub(super) fn with_names(&self, text: &str) -> String {
        let mut pieces = text.split('#');
        let first = pieces.next().unwrap_or_default().to_owned();
        pieces.fold(first, |all, piece| {
            let (digits, rest) =
                piece.split_at(piece.bytes().take_while(u8::is_ascii_digit).count());
            all + &digits.parse().map_or(format!("#{digits}"), |id| self.name(Owner::from_bits(id)))
                + rest
        })
    }
}

/// What a refusal says, without its places: a file's name must not satisfy `refused`.
fn words_of(refusal: &Problems) -> String {
    let words = refusal.iter().flat_map(|it| [&it.message].into_iter().chain(&it.help).cloned());
    words.collect::<Vec<_>>().join("; ")
}

/// Puts an error of the library at the place in the scenario that caused it.
pub(super) trait At<T> {
    fn at(self, span: Option<&Span>) -> Result<T, Problems>;
}

impl<T, E: Into<Error>> At<T> for Result<T, E> {
    fn at(self, span: Option<&Span>) -> Result<T, Problems> {
        self.map_err(|error| match error.into() {
            Error::Invalid(problems) => problems,
            error => Problem::new(span, error.to_string()).into(),
        })
    }
}
