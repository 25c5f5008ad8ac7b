//! The quick way through a model, for an attribute that an archetype gives formulas as modifiers.
//!
//! If none of them has a condition, their tags are always present. So the model's line formula can be
//! chosen once, and each of its reducers can run just the formulas of its own tag.

use super::model::Model;
use super::modifier::Modifier;
use super::term::Term;
use crate::formula::{Binary, Line, Operand, Program, Scope, TagId};

/// With more modifiers of one tag than this, the full way takes over.
const MAX_VALUES: usize = 16;

pub(crate) struct Blend {
    /// The numbers of the line that no modifier changes.
    fixed: Line,
    ingredients: Box<[Ingredient]>,
}

/// One number of the line, and the archetype's modifiers that it is made of.
struct Ingredient {
    operand: Operand,
    /// What its reducer does with two values.
    operator: Binary,
    values: Box<[Program]>,
}

impl Blend {
    /// That of an archetype's modifiers of one attribute, if they have one.
    pub(crate) fn new(model: &Model, constants: &[Term], live: &[Modifier]) -> Option<Self> {
        if live.is_empty() || live.iter().any(|it| it.when.is_some() || it.labels.is_some()) {
            return None;
        }
        let constants = constants.iter().map(|term| (term.tag, Program::number(term.value)));
        let formulas = live.iter().map(|it| (it.tag, it.value.program.clone()));
        let all = Vec::from_iter(constants.chain(formulas));
        let formula = model.line_formula(all.iter().map(|&(tag, _)| tag))?;
        let ingredients = formula.operands.iter().map(|operand| {
            let own = all.iter().filter(|(tag, _)| tag.id() == operand.reduction.tag);
            let values = Box::from_iter(own.map(|(_, value)| value.clone()));
            let operator = operand
                .reduction
                .operator()
                .filter(|_| (1..=MAX_VALUES).contains(&values.len()))?;
            Some(Ingredient { operand: operand.clone(), operator, values })
        });
        let blend = Self { fixed: formula.fixed, ingredients: ingredients.collect::<Option<_>>()? };
        // A modifier that no reducer runs could have a fault that nobody saw.
        all.iter().all(|(tag, _)| blend.reads(tag.id())).then_some(blend)
    }

    /// What these modifiers and the `attached` terms make of `base`, unless it takes the full way to tell.
    #[inline(always)]
    pub(crate) fn apply(&self, base: f64, attached: &[Term], scope: &impl Scope) -> Option<f64> {
        if !attached.iter().all(|term| self.reads(term.tag.id())) {
            return None;
        }
        let mut line = self.fixed;
        for ingredient in &self.ingredients {
            let reduced = match &*ingredient.values {
                [only] if attached.is_empty() => only.run(scope),
                _ => ingredient.reduce(attached, scope)?,
            };
            ingredient.operand.put(reduced, &mut line);
        }
        Some(line.apply(base))
    }

    #[inline]
    fn reads(&self, tag: TagId) -> bool {
        self.ingredients.iter().any(|it| it.operand.reduction.tag == tag)
    }
}

impl Ingredient {
    /// Reduces its values in ascending order, as the full way does.
    #[inline(always)]
    fn reduce(&self, attached: &[Term], scope: &impl Scope) -> Option<f64> {
        let (mut sorted, mut count) = ([0.0; MAX_VALUES], 0);
        let mut insert = |value: f64| {
            let mut at = Some(count).filter(|&count| count < MAX_VALUES && value.is_finite())?;
            while at > 0 && value < sorted[at - 1] {
                sorted[at] = sorted[at - 1];
                at -= 1;
            }
            (sorted[at], count) = (value, count + 1);
            Some(())
        };
        for value in &self.values {
            insert(value.run(scope))?;
        }
        for term in attached.iter().filter(|term| term.tag.id() == self.operand.reduction.tag) {
            insert(term.value)?;
        }
        let (&least, others) = sorted[..count].split_first()?;
        Some(others.iter().fold(least, |all, &value| self.operator.apply(all, value)))
    }
}
