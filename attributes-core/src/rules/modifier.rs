//! A modifier that has passed validation.

use std::sync::Arc;

use super::model::{Model, Tag, Term};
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
}

/// What a modifier comes to.
pub(crate) enum Outcome<'a> {
    Present(Term),
    /// Its condition is false.
    Absent,
    /// This formula of it gave this number, which is not finite.
    Faulty(&'a Formula, f64),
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
        let scope = WithParams { params, attributes };
        if let Some(when) = &self.when {
            match when.program.run(&scope) {
                0.0 => return Outcome::Absent,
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

    /// What it comes to for good, unless it is live: it reads attributes, or has a fault to report.
    pub(crate) fn settle(&self, params: &[f64]) -> Settled {
        match self.inputs().next().is_none().then(|| self.run(params, &())) {
            Some(Outcome::Present(term)) => Settled::Constant(term),
            Some(Outcome::Absent) => Settled::Absent,
            Some(Outcome::Faulty(..)) | None => Settled::Live,
        }
    }
}

pub(crate) enum Settled {
    Constant(Term),
    Absent,
    Live,
}

struct WithParams<'a, S> {
    params: &'a [f64],
    attributes: &'a S,
}

impl<S: Scope> Scope for WithParams<'_, S> {
    #[inline(always)]
    fn node(&self, node: NodeId) -> f64 {
        self.attributes.node(node)
    }

    fn variable(&self, variable: Variable) -> f64 {
        let Variable::Parameter(index) = variable else { return f64::NAN };
        self.params[index]
    }
}
