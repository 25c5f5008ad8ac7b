//! What an attribute's value is: its base and its modifiers through its model, then its bounds.

use crate::fault::{Cause, Observer, Part};
use crate::formula::{Formula, Scope};
use crate::rules::{AttributeRule, Modifier, Outcome, Term};

/// The steps to one attribute's value. Each gives a finite number, and reports what kept it from
/// giving the one that was written.
pub(crate) struct Evaluation<'a, S, O> {
    pub(crate) rule: &'a AttributeRule,
    /// Has the current value of everything that the attribute's formulas mention.
    pub(crate) scope: &'a S,
    pub(crate) observer: &'a mut O,
    /// Whether modifiers are ignored: its model is `none`, and no code has taken that one's place.
    pub(crate) is_off: bool,
}

impl<'a, S: Scope, O: Observer> Evaluation<'a, S, O> {
    #[inline(always)]
    pub(crate) fn new(rule: &'a AttributeRule, scope: &'a S, observer: &'a mut O) -> Self {
        Self { rule, scope, observer, is_off: rule.model.is_off }
    }

    #[inline]
    pub(crate) fn base(&mut self, formula: &Formula) -> f64 {
        self.run(Part::Base, formula).unwrap_or(0.0)
    }

    /// Runs `modifier`, and adds its term to `terms` if it is present.
    #[inline(always)]
    pub(crate) fn modifier<'m>(
        &mut self,
        modifier: &'m Modifier,
        params: &[f64],
        terms: &mut Vec<Term>,
    ) -> Outcome<'m> {
        let outcome = if self.is_off { Outcome::Ignored } else { modifier.run(params, self.scope) };
        match outcome {
            Outcome::Present(term) => terms.push(term),
            Outcome::ConditionFalse | Outcome::LabelsUnmet => {}
            Outcome::Ignored => self.observer.ignored(self.rule),
            Outcome::Faulty(formula, result) => _ = self.judge(Part::Modifier, formula, result),
        }
        outcome
    }

    /// Runs the model over `terms`, which are in order.
    #[inline(always)]
    pub(crate) fn stack(&mut self, base: f64, terms: &[Term]) -> f64 {
        if self.is_off && !terms.is_empty() {
            self.observer.ignored(self.rule);
        }
        let model = &self.rule.model;
        self.judge(Part::Model, &model.formula, model.run(base, terms, self.scope)).unwrap_or(base)
    }

    #[inline]
    pub(crate) fn bound(&mut self, value: f64) -> f64 {
        let AttributeRule { round, min, max, .. } = self.rule;
        let mut value = round.map_or(value, |round| round.apply(value));
        for (part, bound) in [(Part::Min, min), (Part::Max, max)] {
            let bound = bound.as_ref().and_then(|bound| self.run(part, bound));
            if let Some(bound) =
                bound.filter(|&it| if part == Part::Min { value < it } else { value > it })
            {
                self.observer.bounded(part, bound);
                value = bound;
            }
        }
        value
    }

    #[inline]
    fn run(&mut self, part: Part, formula: &Formula) -> Option<f64> {
        self.judge(part, formula, formula.program.run(self.scope))
    }

    #[inline]
    fn judge(&mut self, part: Part, formula: &Formula, result: f64) -> Option<f64> {
        if !result.is_finite() {
            let rule = self.rule;
            self.observer.fault(rule, part, || {
                rule.fault(part, Cause::NotFinite(result), formula.span.as_ref())
            });
            return None;
        }
        Some(result)
    }
}
