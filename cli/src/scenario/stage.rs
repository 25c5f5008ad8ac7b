//! Acts a scenario out, in a plain host.

use std::any::Any;
use std::collections::BTreeMap;
use std::fmt::Display;
use std::rc::Rc;

use attributes_document::{Problem, Problems, Span};
use game_attributes::{
    BaseChange, Chain, Crafting, Error, GameRules, Health, Host, HostedSet, Inbox, Owner,
    PlainHost, Purse, ReadAttributes, Saver, SlottedInventory, Statuses, Watcher, WriteAttributes,
};

use super::cast::Cast;
use super::clients::Server;
use super::happening::{self, Happening};
use super::saves::Kept;
use super::step::{Action, Done, Step};

/// How many steps `repeat` and `advance` may make in one scenario.
const MAX_STEPS: u64 = 10_000_000;

pub(super) struct Stage {
    pub(super) rules: Rc<GameRules>,
    pub(super) saver: Saver,
    pub(super) kept: Kept,
    pub(super) server: Option<Server>,
    pub(super) tolerance: f64,
    pub(super) host: PlainHost,
    pub(super) cast: Cast,
    pub(super) watchers: BTreeMap<Owner, Watcher>,
    pub(super) events: Inbox<BaseChange>,
    pub(super) happenings: Inbox<Happening>,
    steps_left: u64,
}

impl Stage {
    pub(super) fn new(rules: Rc<GameRules>, tolerance: f64) -> Self {
        let (mut host, events) = (PlainHost::new(), Inbox::new());
        host.registry_mut().subscribers_mut().add(events.hook("events"));
        let (happenings, (cast, watchers, kept, server)) =
            (happening::subscribe(host.registry_mut()), Default::default());
        Self {
            saver: Saver::new(&rules),
            kept,
            server,
            rules,
            tolerance,
            host,
            cast,
            watchers,
            events,
            happenings,
            steps_left: MAX_STEPS,
        }
    }

    pub(super) fn spend(&mut self, steps: u64, at: &Span) -> Done {
        let refusal = || format!("the scenario makes more steps than the limit of {MAX_STEPS}");
        self.steps_left = self.steps_left.checked_sub(steps).ok_or_else(refusal).at(at)?;
        Ok(())
    }

    pub(super) fn run(&mut self, step: &Step) -> Done {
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
                problem.help = problem.help.map(|help| self.cast.with_names(&help));
                problems.push(problem);
            }
            problems
        })
    }

    fn perform(&mut self, step: &Step) -> Done {
        match &step.action {
            Action::Run(run) => run(self, step),
            Action::Write(write) => {
                let owner = self.cast.subject_of(step)?;
                self.host
                    .write(owner, |batch| write.apply(batch, &self.cast, &step.span))
                    .at(&step.span)
            }
        }
    }

    /// All that a step could change.
    fn state(&self) -> Vec<String> {
        let host = &self.host;
        let of = |owner| {
            let values = host.attributes(owner).and_then(|reader| reader.values());
            let states = (
                host.state::<HostedSet>(owner),
                host.state::<Health>(owner),
                host.state::<Statuses>(owner),
            );
            let stores = (host.state::<SlottedInventory>(owner), host.state::<Purse>(owner));
            let crafting = (host.state::<Crafting>(owner), stores);
            format!("{:?}", (owner, host.record(owner), states, crafting, values))
        };
        host.owners().map(of).chain([format!("{:?}", host.timeline())]).collect()
    }
}

/// What a refusal says, without its places: a file's name must not satisfy `refused`.
fn words_of(refusal: &Problems) -> String {
    let words = refusal.iter().flat_map(|it| [&it.message].into_iter().chain(&it.help).cloned());
    words.collect::<Vec<_>>().join("; ")
}

/// Puts an error of the library at the place in the scenario that caused it.
pub(super) trait At<T> {
    fn at<'a>(self, span: impl Into<Option<&'a Span>>) -> Result<T, Problems>;
}

impl<T, E: Display + Any> At<T> for Result<T, E> {
    fn at<'a>(self, span: impl Into<Option<&'a Span>>) -> Result<T, Problems> {
        self.map_err(|error| match (&error as &dyn Any).downcast_ref() {
            Some(Error::Invalid(problems)) => problems.clone(),
            _ => Problem::new(span.into(), error.to_string()).into(),
        })
    }
}
