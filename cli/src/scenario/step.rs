//! The schema of a scenario's steps.

use attributes_document::{Node, Problems, Span, Text, Value};
use game_attributes::{ModifierDef, parse_number};

use super::expect::Expectation;

pub(super) struct Step {
    pub(super) span: Span,
    pub(super) owner: Option<Text>,
    /// The step must fail with a message that contains this.
    pub(super) refused: Option<Text>,
    pub(super) action: Action,
}

pub(super) enum Action {
    Spawn { archetype: Option<Text> },
    Set(Numbers),
    Adjust(Numbers),
    Attach { key: Option<Text>, bundle: Source, params: Numbers },
    Detach { key: Text },
    Expect(Expectation),
}

pub(super) enum Source {
    Named(Text),
    Inline(Vec<ModifierDef>),
}

pub(super) type Numbers = Vec<(Text, f64)>;

/// The keys that every step may have.
const COMMON: [&str; 3] = ["do", "owner", "refused"];

type ReadAction = fn(&Node, &mut Problems) -> Option<Action>;

const ACTIONS: [(&str, ReadAction); 6] = [
    ("spawn", spawn),
    ("set", |step, problems| values(step, problems).map(Action::Set)),
    ("adjust", |step, problems| values(step, problems).map(Action::Adjust)),
    ("attach", attach),
    ("detach", detach),
    ("expect", expect),
];

impl Step {
    pub(super) fn read(step: &Node, problems: &mut Problems) -> Option<Self> {
        step.entries(problems);
        let [action, owner, refused] = COMMON.map(|key| step.get(key));
        let read = step.require("do", action, problems)?.word("step", &ACTIONS, problems)?;
        let [owner, refused] = [owner, refused].map(|node| node?.text(problems));
        Some(Self { span: step.span().clone(), owner, refused, action: read(step, problems)? })
    }
}

fn keys<'a, const N: usize>(
    step: &'a Node,
    keys: [&str; N],
    problems: &mut Problems,
) -> [Option<&'a Node>; N] {
    step.definition_with(keys, &COMMON, problems).1
}

fn spawn(step: &Node, problems: &mut Problems) -> Option<Action> {
    let [archetype] = keys(step, ["archetype"], problems);
    Some(Action::Spawn { archetype: archetype.and_then(|node| node.text(problems)) })
}

fn values(step: &Node, problems: &mut Problems) -> Option<Numbers> {
    let [values] = keys(step, ["values"], problems);
    Some(numbers(Some(step.require("values", values, problems)?), problems))
}

fn attach(step: &Node, problems: &mut Problems) -> Option<Action> {
    let [key, bundle, modifiers, params] =
        keys(step, ["key", "bundle", "modifiers", "params"], problems);
    let (key, params) = (key.and_then(|key| key.text(problems)), numbers(params, problems));
    let bundle = match (bundle, modifiers) {
        (Some(name), None) => Source::Named(name.text(problems)?),
        (None, Some(list)) => {
            let items = list.items(problems).iter();
            Source::Inline(items.filter_map(|item| ModifierDef::read(item, problems)).collect())
        }
        _ => {
            problems.push(step.problem("an `attach` step takes either `bundle` or `modifiers`"));
            return None;
        }
    };
    Some(Action::Attach { key, bundle, params })
}

fn detach(step: &Node, problems: &mut Problems) -> Option<Action> {
    let [key] = keys(step, ["key"], problems);
    Some(Action::Detach { key: step.require("key", key, problems)?.text(problems)? })
}

fn expect(step: &Node, problems: &mut Problems) -> Option<Action> {
    let [values, others, tolerance, faults] =
        keys(step, ["values", "others", "tolerance", "faults"], problems);
    step.require("values", values.or(others).or(faults), problems);
    Some(Action::Expect(Expectation {
        values: numbers(values, problems),
        others: others.and_then(|node| Some((number(node, problems)?, node.span().clone()))),
        tolerance: read_tolerance(tolerance, problems),
        faults: faults.map(|list| list.texts(problems)).unwrap_or_default(),
    }))
}

fn numbers(table: Option<&Node>, problems: &mut Problems) -> Numbers {
    let entries = table.map(|table| table.entries(problems)).unwrap_or_default().iter();
    entries.filter_map(|(name, node)| Some((name.clone(), number(node, problems)?))).collect()
}

/// A bare `nan` or `inf` passes, so that a step can show that it is refused.
fn number(node: &Node, problems: &mut Problems) -> Option<f64> {
    let number = match node.value() {
        Value::Integer(number) => Ok(*number as f64),
        Value::Float(number) => Ok(*number),
        Value::String(text) => parse_number(Text::new(text, Some(node.span().clone()))),
        _ => Err(node.expected("a number").into()),
    };
    number.map_err(|found| problems.append(found)).ok()
}

pub(super) fn read_tolerance(node: Option<&Node>, problems: &mut Problems) -> Option<f64> {
    let tolerance = number(node?, problems)?;
    if !(0.0..f64::INFINITY).contains(&tolerance) {
        problems.push(node?.problem("a tolerance is a finite number, 0 or more"));
    }
    Some(tolerance)
}
