//! A modifier that has passed validation.

use std::sync::Arc;

use super::model::Model;
use super::term::{Tag, Term};
use crate::formula::{Formula, Scope, Variable};
use crate::node::NodeId;

#[derive(Clone)]
pub(crate) struct Modifier {
    pub(crate) target: NodeId,
    /// That of its target.
    pub(crate) model: Arc<Model>,
    pub(crate) tag: Tag,
    pub(crate) value: Formula,
    pub(crate) when: Option<Formula>,
    pub(crate) labels: Option<Arc<LabelTest>>,
    /// Where its parameters start among those of its bundle. An included bundle's come later.
    pub(crate) first_param: usize,
    /// The bundle of the rules in which it is written.
    pub(crate) written_in: Option<Arc<str>>,
    pub(crate) description: Option<Arc<str>>,
}

/// The labels that a read must carry, or lack, for a modifier to count.
pub(crate) struct LabelTest {
    pub(super) all: Box<[Box<str>]>,
    pub(super) any: Box<[Box<str>]>,
    pub(super) none: Box<[Box<str>]>,
}

/// What a modifier comes to.
#[derive(Clone, Copy)]
pub(crate) enum Outcome<'a> {
    Present(Term),
    ConditionFalse,
    LabelsUnmet,
    /// Its attribute's model is `none`, so it was not run.
    Ignored,
    /// This formula of it gave this number, which is not finite.
    Faulty(&'a Formula, f64),
}

impl LabelTest {
    fn passes(&self, read: &impl Scope) -> bool {
        let has = |label: &str| read.has_label(label);
        self.all.iter().all(|label| has(label))
            && (self.any.is_empty() || self.any.iter().any(|label| has(label)))
            && !self.none.iter().any(|label| has(label))
    }
}

impl Modifier {
    pub(crate) fn formulas(&self) -> impl Iterator<Item = &Formula> {
        std::iter::once(&self.value).chain(&self.when)
    }

    pub(crate) fn inputs(&self) -> impl Iterator<Item = NodeId> {
        self.formulas().flat_map(|formula| formula.inputs.iter().copied())
    }

    /// Its target, with each node that it makes the target read.
    pub(super) fn edges(&self) -> impl Iterator<Item = (NodeId, NodeId)> {
        self.inputs().map(|input| (self.target, input))
    }

    #[inline(always)]
    pub(crate) fn run(&self, params: &[f64], attributes: &impl Scope) -> Outcome<'_> {
        if self.labels.as_ref().is_some_and(|labels| !labels.passes(attributes)) {
            return Outcome::LabelsUnmet;
        }
        let scope = WithParams { params, first: self.first_param, attributes };
        if let Some(when) = &self.when {
            match when.program.run(&scope) {
                0.0 => return Outcome::ConditionFalse,
                test if !test.is_finite() => return Outcome::Faulty(when, test),
                _ => {}
            }
        }
        let value = self.value.program.run(&scope);
        if value.is_finite() {
            Outcome::Present(Term::new(self.tag, value))
        } else {
            Outcome::Faulty(&self.value, value)
        }
    }

    /// What it comes to for good, unless it is live: it reads attributes or labels, or has a fault to report.
    pub(crate) fn settle(&self, params: &[f64]) -> Settled {
        let is_fixed = self.inputs().next().is_none() && self.labels.is_none();
        match is_fixed.then(|| self.run(params, &())) {
            Some(Outcome::Present(term)) => Settled::Constant(term),
            Some(Outcome::ConditionFalse) => Settled::Absent,
            _ => Settled::Live,
        }
    }
}

pub(crate) enum Settled {
    Constant(Term),
    Absent,
    Live,
}

/// What a formula of a bundle sees.
pub(super) struct WithParams<'a, S> {
    pub(super) params: &'a [f64],
    pub(super) first: usize,
    pub(super) attributes: &'a S,
}

impl<S: Scope> Scope for WithParams<'_, S> {
    #[inline(always)]
    fn node(&self, node: NodeId) -> f64 {
        self.attributes.node(node)
    }

    fn variable(&self, variable: Variable) -> f64 {
        let Variable::Parameter(index) = variable else { return f64::NAN };
        self.params[self.first + index]
    }
}
