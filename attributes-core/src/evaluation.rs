//! What an attribute's value is: its base and its modifiers through its model, then its bounds.

use crate::fault::{Observer, Part};
use crate::formula::{Formula, Scope};
use crate::rules::{AttributeRule, Modifier, Outcome, Term};

/// The steps to one attribute's value. Each gives a finite number, and reports what kept it from
/// giving the one that was written.
pub(crate) struct Evaluation<'a, S, O> {
    pub(crate) rule: &'a AttributeRule,
    /// Has the current value of everything that the attribute's formulas mention.
    pub(crate) scope: &'a S,
    pub(crate) observer: &'a mut O,
}

impl<S: Scope, O: Observer> Evaluation<'_, S, O> {
    pub(crate) fn base(&mut self, formula: &Formula) -> f64 {
        self.run(Part::Base, formula).unwrap_or(0.0)
    }

    /// Adds the term of `modifier` to `terms`, if it is present.
    #[inline(always)]
    pub(crate) fn modifier(&mut self, modifier: &Modifier, params: &[f64], terms: &mut Vec<Term>) {
        if self.rule.model.is_off {
            return self.observer.ignored(self.rule);
        }
        match modifier.run(params, self.scope) {
            Outcome::Present(term) => terms.push(term),
            Outcome::Absent => {}
            Outcome::Faulty(formula, result) => {
                self.observer.fault(self.rule, Part::Modifier, formula, result);
            }
        }
    }

    /// Runs the model over `terms`, which are in order.
    #[inline(always)]
    pub(crate) fn stack(&mut self, base: f64, terms: &[Term]) -> f64 {
        let model = &self.rule.model;
        if model.is_off && !terms.is_empty() {
            self.observer.ignored(self.rule);
        }
        let result = model.run(base, terms, self.scope);
        self.judge(Part::Model, &model.formula, result).unwrap_or(base)
    }

    pub(crate) fn bound(&mut self, value: f64) -> f64 {
        let AttributeRule { round, min, max, .. } = self.rule;
        let value = round.map_or(value, |round| round.apply(value));
        let min = min.as_ref().and_then(|min| self.run(Part::Min, min));
        let max = max.as_ref().and_then(|max| self.run(Part::Max, max));
        let value = min.map_or(value, |min| value.max(min));
        max.map_or(value, |max| value.min(max))
    }

    #[inline]
    fn run(&mut self, part: Part, formula: &Formula) -> Option<f64> {
        self.judge(part, formula, formula.program.run(self.scope))
    }

    #[inline]
    fn judge(&mut self, part: Part, formula: &Formula, result: f64) -> Option<f64> {
        if !result.is_finite() {
            self.observer.fault(self.rule, part, formula, result);
            return None;
        }
        Some(result)
    }
}
