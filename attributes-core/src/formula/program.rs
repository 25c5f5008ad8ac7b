//! A formula as a flat list of steps on one accumulator.
//!
//! A program is put together one operation at a time. Each folds constants, and merges into the
//! step before it where that changes no bit of the result, so `strength * 2 + level` takes two
//! steps. A step that multiplies and adds rounds twice, as the formula does.

use std::sync::Arc;

use super::math::{Binary, Unary};
use super::reduce::Reduction;
use super::table::{Lookup, Table};
use crate::node::NodeId;

/// What a program can ask for. Validation keeps a formula from naming what its scope lacks.
pub(crate) trait Scope {
    fn node(&self, _: NodeId) -> f64 {
        f64::NAN
    }

    fn variable(&self, _: Variable) -> f64 {
        f64::NAN
    }

    /// Whether the read carries this label.
    fn has_label(&self, _: &str) -> bool {
        false
    }

    fn reduce(&self, _: &Reduction) -> f64 {
        f64::NAN
    }
}

/// The scope of a formula that names nothing.
impl Scope for () {}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Variable {
    /// In a model, the attribute's base.
    Base,
    /// In a reducer, the value of one modifier.
    Modifier,
    /// In a reducer, that modifier's rank.
    Rank,
    /// In a bundle, its parameter with this index.
    Parameter(usize),
}

/// The first step of a program loads the accumulator, and each later one works on it.
#[derive(Clone, Debug)]
pub(super) enum Step {
    /// Loads `node * scale + offset`.
    Node {
        node: NodeId,
        scale: f64,
        offset: f64,
    },
    Number(f64),
    Variable(Variable),
    Reduce(Box<Reduction>),
    /// Multiplies by `scale`, then adds `offset`.
    Scale {
        scale: f64,
        offset: f64,
    },
    /// Adds `node * scale`.
    AddNode {
        node: NodeId,
        scale: f64,
    },
    MultiplyByNode(NodeId),
    Unary(Unary),
    WithNumber(Binary, f64),
    With(Binary, Box<Program>),
    /// Runs the first program if the accumulator is true, and the second if it is not.
    Branch(Box<[Program; 2]>),
    Lookup(Lookup, Arc<Table>),
}

#[derive(Clone, Debug)]
pub(crate) struct Program {
    pub(super) steps: Vec<Step>,
}

impl From<Step> for Program {
    fn from(load: Step) -> Self {
        Self { steps: vec![load] }
    }
}

impl Program {
    #[inline(always)]
    pub(crate) fn run(&self, scope: &impl Scope) -> f64 {
        // Most modifiers and bounds are one step, which is not worth a call.
        match self.steps[..] {
            [Step::Node { node, scale, offset }] => scope.node(node) * scale + offset,
            [Step::Number(number)] => number,
            _ => self.run_steps(scope),
        }
    }

    #[inline(never)]
    pub(super) fn run_steps(&self, scope: &impl Scope) -> f64 {
        let mut x = 0.0;
        for step in &self.steps {
            x = match *step {
                Step::Node { node, scale, offset } => scope.node(node) * scale + offset,
                Step::Number(number) => number,
                Step::Variable(variable) => scope.variable(variable),
                Step::Reduce(ref reduction) => scope.reduce(reduction),
                Step::Scale { scale, offset } => x * scale + offset,
                Step::AddNode { node, scale } => x + scope.node(node) * scale,
                Step::MultiplyByNode(node) => x * scope.node(node),
                Step::Unary(function) => function.apply(x),
                Step::WithNumber(operator, number) => operator.apply(x, number),
                Step::With(operator, ref right) => operator.apply(x, right.run(scope)),
                Step::Branch(_) if x.is_nan() => x,
                Step::Branch(ref arms) => arms[usize::from(x == 0.0)].run(scope),
                Step::Lookup(lookup, ref table) => table.look_up(lookup, x),
            };
        }
        x
    }

    pub(crate) fn number(number: f64) -> Self {
        Step::Number(number).into()
    }

    pub(super) fn node(node: NodeId) -> Self {
        Step::Node { node, scale: 1.0, offset: 0.0 }.into()
    }

    pub(crate) fn as_number(&self) -> Option<f64> {
        if let [Step::Number(number)] = self.steps[..] { Some(number) } else { None }
    }

    pub(super) fn unary(self, function: Unary) -> Self {
        self.then(Step::Unary(function))
    }

    pub(super) fn look_up(self, lookup: Lookup, table: Arc<Table>) -> Self {
        self.then(Step::Lookup(lookup, table))
    }

    pub(super) fn branch(self, yes: Self, no: Self) -> Self {
        match self.as_number() {
            Some(test) if test.is_nan() => self,
            Some(0.0) => no,
            Some(_) => yes,
            None => self.then(Step::Branch(Box::new([yes, no]))),
        }
    }

    pub(super) fn binary(self, operator: Binary, right: Self) -> Self {
        use Binary::{Add, Multiply, Subtract};
        match (self.as_number(), operator, &right.steps[..]) {
            (_, Add, &[Step::Number(number)]) => self.plus(number),
            (_, Subtract, &[Step::Number(number)]) => self.plus(-number),
            (_, Multiply, &[Step::Number(number)]) => self.times(number),
            (_, _, &[Step::Number(number)]) => self.then(Step::WithNumber(operator, number)),
            (Some(number), Add, _) => right.plus(number),
            (Some(number), Subtract, _) => right.times(-1.0).plus(number),
            (Some(number), Multiply, _) => right.times(number),
            (_, Add, &[Step::Node { node, scale, offset: 0.0 }]) => {
                self.then(Step::AddNode { node, scale })
            }
            (_, Subtract, &[Step::Node { node, scale, offset: 0.0 }]) => {
                self.then(Step::AddNode { node, scale: -scale })
            }
            (_, Multiply, &[Step::Node { node, scale: 1.0, offset: 0.0 }]) => {
                self.then(Step::MultiplyByNode(node))
            }
            _ => self.then(Step::With(operator, Box::new(right))),
        }
    }

    pub(super) fn plus(mut self, number: f64) -> Self {
        match self.steps.last_mut() {
            _ if number == 0.0 => {}
            Some(Step::Node { offset, .. } | Step::Scale { offset, .. }) if *offset == 0.0 => {
                *offset = number;
            }
            _ => return self.then(Step::Scale { scale: 1.0, offset: number }),
        }
        self
    }

    pub(super) fn times(mut self, number: f64) -> Self {
        match self.steps.last_mut() {
            _ if number == 1.0 => {}
            Some(Step::Node { scale, offset: 0.0, .. }) if *scale == 1.0 => *scale = number,
            _ => return self.then(Step::Scale { scale: number, offset: 0.0 }),
        }
        self
    }

    /// Appends `step`, or runs it now if it has all that it needs.
    pub(super) fn then(mut self, step: Step) -> Self {
        let folds = self.as_number().is_some()
            && matches!(
                step,
                Step::Scale { .. } | Step::Unary(_) | Step::WithNumber(..) | Step::Lookup(..)
            );
        self.steps.push(step);
        if folds { Self::number(self.run_steps(&())) } else { self }
    }
}
