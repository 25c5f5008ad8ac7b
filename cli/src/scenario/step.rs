//! The schema of a scenario's steps.

use attributes_document::{Fields, FromNode, Node, Problems, Span, Text, Value};
use game_attributes::{Owner, parse_number};

use super::stage::Stage;
use super::write::Write;
use super::{clients, crafting, expect, health, owners, saves, statuses, time, write};

pub(super) struct Step {
    pub(super) span: Span,
    pub(super) owner: Option<Text>,
    /// The step must fail with a message that contains this.
    pub(super) refused: Option<Text>,
    pub(super) action: Action,
}

pub(super) enum Action {
    /// A preview can take these too.
    Write(Write),
    Run(Box<Run>),
}

pub(super) type Done = Result<(), Problems>;
type Run = dyn Fn(&mut Stage, &Step) -> Done;

/// A step's name, and how its keys are read.
pub(super) type Kind = (&'static str, fn(&mut Fields<'_>) -> Option<Action>);

/// The action of a step that is about the whole stage.
pub(super) fn on_stage(run: impl Fn(&mut Stage, &Step) -> Done + 'static) -> Option<Action> {
    Some(Action::Run(Box::new(run)))
}

/// The action of a step that is about its owner.
pub(super) fn on_owner(run: impl Fn(&mut Stage, Owner, &Span) -> Done + 'static) -> Option<Action> {
    on_stage(move |stage, step| run(stage, stage.cast.subject_of(step)?, &step.span))
}

impl FromNode for Step {
    fn from_node(step: &Node, problems: &mut Problems) -> Option<Self> {
        let kinds = [
            owners::STEPS,
            write::STEPS,
            expect::STEPS,
            time::STEPS,
            health::STEPS,
            statuses::STEPS,
            crafting::STEPS,
            saves::STEPS,
            clients::STEPS,
        ]
        .concat();
        step.fields(problems, |it| {
            let name = step.require("do", it.node("do"), it.problems);
            let Some(read) = name.and_then(|name| name.word("step", &kinds, it.problems)) else {
                step.entries(it.problems);
                it.skip_the_rest();
                return None;
            };
            let (owner, refused) = (it.get("owner"), it.get("refused"));
            Some(Self { span: step.span().clone(), owner, refused, action: read(it)? })
        })
    }
}

/// A number as the rules would read it. A bare `nan` or `inf` passes, so that a step can show that
/// it is refused.
#[derive(Clone, Copy)]
pub(super) struct Number(pub(super) f64);

pub(super) type Numbers = Vec<(Text, Number)>;

impl FromNode for Number {
    fn from_node(node: &Node, problems: &mut Problems) -> Option<Self> {
        let Value::String(text) = node.value() else {
            return f64::from_node(node, problems).map(Self);
        };
        let number = parse_number(Text::new(text, Some(node.span().clone())));
        number.map(Self).map_err(|found| problems.append(found)).ok()
    }
}

impl From<Number> for f64 {
    fn from(number: Number) -> Self {
        number.0
    }
}

/// Reads a required list of tables.
pub(super) fn each<T>(
    it: &mut Fields<'_>,
    key: &'static str,
    read: impl Fn(&mut Fields<'_>) -> Option<T>,
) -> Vec<T> {
    let tables: Vec<Node> = it.require(key).unwrap_or_default();
    tables.iter().filter_map(|table| table.fields(it.problems, &read)).collect()
}

pub(super) fn read_tolerance(node: Option<&Node>, problems: &mut Problems) -> Option<f64> {
    let Number(tolerance) = Number::from_node(node?, problems)?;
    if !(0.0..f64::INFINITY).contains(&tolerance) {
        problems.push(node?.problem("a tolerance is a finite number, 0 or more"));
    }
    Some(tolerance)
}
