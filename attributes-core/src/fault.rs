//! A formula that came out infinite or NaN at a read, and telling the game of it.

use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering};

use attributes_document::{Problem, Span};

use crate::formula::Formula;
use crate::rules::AttributeRule;

/// A formula whose result is not finite. The read goes on without it, and is right again as soon
/// as the formula is.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Fault {
    /// The name of the attribute that the formula belongs to.
    pub attribute: String,
    /// Which of its formulas it is.
    pub part: Part,
    /// What the formula gave: an infinity or NaN.
    pub result: f64,
    /// Where the formula is written, if in a file.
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
}

impl Fault {
    fn new(rule: &AttributeRule, part: Part, formula: &Formula, result: f64) -> Self {
        Self { attribute: rule.name.to_string(), part, result, span: formula.span.clone() }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Problem::from(self.clone()).fmt(f)
    }
}

impl From<Fault> for Problem {
    fn from(fault: Fault) -> Self {
        let (part, remedy) = match fault.part {
            Part::Base => ("the base", "it counts as 0"),
            Part::Modifier => ("a modifier", "it is left out"),
            Part::Model => ("the stacking model", "the base is served"),
            Part::Min => ("the min", "it is no bound"),
            Part::Max => ("the max", "it is no bound"),
        };
        let Fault { attribute, result, span, .. } = fault;
        Self::new(span.as_ref(), format!("{part} of `{attribute}` gives {result}, so {remedy}"))
    }
}

/// Hears what goes wrong in an evaluation.
pub(crate) trait Observer {
    fn fault(&mut self, rule: &AttributeRule, part: Part, formula: &Formula, result: f64);

    /// The attribute has modifiers, and its model is `none`.
    fn ignored(&mut self, _: &AttributeRule) {}
}

impl Observer for Vec<Fault> {
    fn fault(&mut self, rule: &AttributeRule, part: Part, formula: &Formula, result: f64) {
        self.push(Fault::new(rule, part, formula, result));
    }
}

/// The observer of ordinary reads. It tells `tracing` of each kind of trouble once for each
/// attribute of the rules, however many sets have it.
pub(crate) struct Log;

impl Observer for Log {
    #[cold]
    fn fault(&mut self, rule: &AttributeRule, part: Part, formula: &Formula, result: f64) {
        if is_first(&rule.logged.faults[part as usize]) {
            tracing::warn!(attribute = &*rule.name, "{}", Fault::new(rule, part, formula, result));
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
    faults: [AtomicBool; Part::Max as usize + 1],
    ignored: AtomicBool,
}

fn is_first(logged: &AtomicBool) -> bool {
    !logged.load(Ordering::Relaxed) && !logged.swap(true, Ordering::Relaxed)
}
