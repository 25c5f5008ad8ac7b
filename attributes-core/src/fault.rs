//! What went wrong in a read, and telling the game of it.

use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering};

use attributes_document::{Problem, Span};

use crate::Cycle;
use crate::rules::AttributeRule;

/// A part of an attribute that gave no usable number. The read goes on without it, and is right
/// again as soon as that part is.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Fault {
    /// The name of the attribute.
    pub attribute: String,
    /// Which part of it went wrong.
    pub part: Part,
    /// How.
    pub cause: Cause,
    /// Where that part is written, if in a file.
    pub span: Option<Span>,
}

/// A part of an attribute that can fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Part {
    /// Its base formula, which then counts as 0.
    Base,
    /// The value or the condition of a modifier, which is then absent.
    Modifier,
    /// Its stacking model, which then serves the base.
    Model,
    /// Its `min`, which is then no bound.
    Min,
    /// Its `max`, which is then no bound.
    Max,
    /// A provider, or one modifier that a provider gave, which is then absent.
    Provider,
    /// Its combiner from code, which then serves the base.
    Combiner,
    /// The owner that a link leads to. The link then gives its unbound value.
    Link,
    /// What it reads, which leads back to it. It then serves its base.
    Inputs,
}

/// How a part went wrong.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Cause {
    /// It gave this infinity or NaN.
    NotFinite(f64),
    /// Code failed, or another owner gave no value. This says which, and why.
    Failed(String),
    /// The attribute is on this cycle, or on one that meets it.
    Cycle(Cycle),
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Problem::from(self.clone()).fmt(f)
    }
}

impl From<Fault> for Problem {
    fn from(Fault { attribute, part, cause, span }: Fault) -> Self {
        let (part, remedy) = match part {
            Part::Base => ("the base", "it counts as 0"),
            Part::Modifier => ("a modifier", "it is left out"),
            Part::Model => ("the stacking model", "the base is served"),
            Part::Min => ("the min", "it is no bound"),
            Part::Max => ("the max", "it is no bound"),
            Part::Provider => ("a provider", "that is left out"),
            Part::Combiner => ("the combiner", "the base is served"),
            Part::Link => ("the link", "it counts as unbound"),
            Part::Inputs if attribute.contains('.') => ("the inputs", "it counts as unbound"),
            Part::Inputs => ("the inputs", "the base is served"),
        };
        let cause = match cause {
            Cause::NotFinite(result) => format!("gives {result}"),
            Cause::Failed(why) => format!("fails ({why})"),
            Cause::Cycle(cycle) => format!("form the cycle {cycle}"),
        };
        Self::new(span.as_ref(), format!("{part} of `{attribute}` {cause}, so {remedy}"))
    }
}

impl AttributeRule {
    pub(crate) fn fault(&self, part: Part, cause: Cause, span: Option<&Span>) -> Fault {
        Fault { attribute: self.name.to_string(), part, cause, span: span.cloned() }
    }
}

/// Hears what happens in an evaluation.
pub(crate) trait Observer {
    /// `describe` allocates, so it is called only by whoever needs the details.
    fn fault(&mut self, rule: &AttributeRule, part: Part, describe: impl FnOnce() -> Fault);

    /// The attribute has modifiers or providers, and its model is `none`.
    fn ignored(&mut self, _: &AttributeRule) {}

    /// The value was moved to this bound.
    fn bounded(&mut self, _: Part, _: f64) {}
}

impl Observer for Vec<Fault> {
    fn fault(&mut self, _: &AttributeRule, _: Part, describe: impl FnOnce() -> Fault) {
        self.push(describe());
    }
}

/// The observer of ordinary reads. It tells `tracing` of each kind of trouble once for each
/// attribute of the rules, however many sets have it.
pub(crate) struct Log;

impl Observer for Log {
    #[cold]
    fn fault(&mut self, rule: &AttributeRule, part: Part, describe: impl FnOnce() -> Fault) {
        // A hook reports for itself, once for all attributes.
        let is_of_a_hook = matches!(part, Part::Provider | Part::Combiner);
        if !is_of_a_hook && is_first(&rule.logged.faults[part as usize]) {
            tracing::warn!(attribute = &*rule.name, "{}", describe());
        }
    }

    #[cold]
    fn ignored(&mut self, rule: &AttributeRule) {
        if is_first(&rule.logged.ignored) {
            let attribute = &*rule.name;
            tracing::warn!(
                attribute,
                "modifiers of `{attribute}` are ignored: its stacking model is `none`"
            );
        }
    }
}

/// What has been logged of one attribute.
#[derive(Default)]
pub(crate) struct LoggedOnce {
    faults: [AtomicBool; Part::Inputs as usize + 1],
    ignored: AtomicBool,
    pub(crate) missing_handler: AtomicBool,
}

pub(crate) fn is_first(logged: &AtomicBool) -> bool {
    !logged.load(Ordering::Relaxed) && !logged.swap(true, Ordering::Relaxed)
}
