//! Acts a scenario out.

use std::collections::BTreeMap;

use attributes_document::{Problem, Problems, Span, Text};
use game_attributes::{AttributeSet, Batch, Bundle, BundleDef, Error, Rules};

use super::step::{Action, Numbers, Source, Step};

/// The owners of one scenario.
pub(super) struct Stage {
    rules: Rules,
    tolerance: f64,
    owners: Vec<AttributeSet>,
    names: BTreeMap<String, usize>,
}

impl Stage {
    pub(super) fn new(rules: Rules, tolerance: f64) -> Self {
        Self { rules, tolerance, owners: Vec::new(), names: BTreeMap::new() }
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
        let tolerance = self.tolerance;
        match &step.action {
            Action::Spawn { archetype } => self.spawn(step.owner.as_ref(), archetype.as_ref()),
            Action::Set(values) => {
                write(self.owner(step)?, values, |it, name, x| it.set_base(name, x))
            }
            Action::Adjust(values) => {
                write(self.owner(step)?, values, |it, name, x| it.adjust_base(name, x))
            }
            Action::Attach { key, bundle, params } => {
                let bundle = self.bundle(bundle, params, &step.span)?;
                let set = self.owner(step)?;
                match key.as_deref().or(bundle.name()) {
                    Some(key) => set.attach_as(key, &bundle),
                    None => set.attach(&bundle),
                }
                .map(drop)
                .at(&step.span)
            }
            Action::Detach { key } => self.owner(step)?.detach_key(key).map(drop).at(key),
            Action::Expect(expectation) => expectation.check(self.owner(step)?, tolerance),
        }
    }

    fn spawn(&mut self, name: Option<&Text>, archetype: Option<&Text>) -> Result<(), Problems> {
        let set = match archetype {
            Some(archetype) => {
                AttributeSet::with_archetype(&self.rules, archetype).at(archetype)?
            }
            None => AttributeSet::new(&self.rules),
        };
        if let Some(name) = name {
            if self.names.contains_key(name.as_str()) {
                return Err(Problem::new(
                    name.span(),
                    format!("the owner `{name}` is spawned already"),
                )
                .into());
            }
            self.names.insert(name.to_string(), self.owners.len());
        }
        self.owners.push(set);
        Ok(())
    }

    fn owner(&mut self, step: &Step) -> Result<&mut AttributeSet, Problems> {
        let Some(name) = &step.owner else {
            let problem = || Problem::new(Some(&step.span), "there is no owner yet");
            return self
                .owners
                .last_mut()
                .ok_or_else(|| problem().help("start with a `spawn` step").into());
        };
        let index = self.names.get(name.as_str()).ok_or_else(|| {
            let mut problems = Problems::default();
            problems.unknown("owner", name, self.names.keys().map(String::as_str));
            problems
        })?;
        Ok(&mut self.owners[*index])
    }

    fn bundle(&self, source: &Source, params: &Numbers, span: &Span) -> Result<Bundle, Problems> {
        match source {
            Source::Named(name) => {
                let bundle = self.rules.bundle(name).at(name)?;
                params
                    .iter()
                    .try_fold(bundle, |bundle, (name, value)| bundle.with(name, *value).at(name))
            }
            Source::Inline(modifiers) => {
                let bundle = modifiers.iter().cloned().fold(BundleDef::new(), BundleDef::modifier);
                let bundle =
                    params.iter().fold(bundle, |it, (name, value)| it.param(name.clone(), *value));
                Bundle::new(&self.rules, bundle).at(span)
            }
        }
    }

    /// All that a step could change.
    fn state(&self) -> impl PartialEq + use<> {
        let of = |set: &AttributeSet| {
            let numbers =
                self.rules.attributes().map(|(_, it)| [set.base(it).ok(), set.get(it).ok()]);
            (
                Vec::from_iter(numbers),
                Vec::from_iter(set.attachments().map(|(attachment, ..)| attachment)),
            )
        };
        Vec::from_iter(self.owners.iter().map(of))
    }
}

/// Writes all of `values` or none.
fn write(
    set: &mut AttributeSet,
    values: &Numbers,
    write_one: fn(&mut Batch<'_>, &str, f64) -> Result<(), Error>,
) -> Result<(), Problems> {
    let mut place = None;
    let written = set.batch(|batch| {
        values.iter().try_for_each(|(name, x)| {
            place = name.span();
            write_one(batch, name, *x)
        })
    });
    written.map_err(|error| located(error, place))
}

/// What a refusal says, without its places: a file's name must not satisfy `refused`.
fn words_of(refusal: &Problems) -> String {
    let words = refusal.iter().flat_map(|it| [&it.message].into_iter().chain(&it.help).cloned());
    words.collect::<Vec<_>>().join("; ")
}

/// Puts an error of the library at the place in the scenario that caused it.
pub(super) trait At<T, P> {
    fn at(self, place: &P) -> Result<T, Problems>;
}

impl<T> At<T, Span> for Result<T, Error> {
    fn at(self, span: &Span) -> Result<T, Problems> {
        self.map_err(|error| located(error, Some(span)))
    }
}

impl<T> At<T, Text> for Result<T, Error> {
    fn at(self, text: &Text) -> Result<T, Problems> {
        self.map_err(|error| located(error, text.span()))
    }
}

fn located(error: Error, span: Option<&Span>) -> Problems {
    match error {
        Error::Invalid(problems) => problems,
        _ => Problem::new(span, error.to_string()).into(),
    }
}
