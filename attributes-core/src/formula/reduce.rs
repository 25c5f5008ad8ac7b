//! The reducers through which a stacking model reads modifiers.

use super::math::Binary;
use super::program::{Program, Scope, Variable};
use super::tags::TagId;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Reducer {
    Sum,
    Count,
    Product,
    Highest,
    Lowest,
}

/// One call of a reducer.
#[derive(Clone, Debug)]
pub(crate) struct Reduction {
    pub(super) reducer: Reducer,
    pub(crate) tag: TagId,
    /// The first argument, unless that is the bare tag.
    pub(super) term: Option<Program>,
    /// The result when there is no modifier.
    pub(super) otherwise: Program,
}

impl Reduction {
    /// Reduces the `values` of the modifiers with its tag, which come in ascending order.
    #[inline(always)]
    pub(crate) fn run(&self, values: impl Iterator<Item = f64> + Clone, model: &impl Scope) -> f64 {
        match (self.reducer, &self.term) {
            // The commonest two, which need no call.
            (Reducer::Sum, None) => values.fold(0.0, |sum, value| sum + value),
            (Reducer::Product, None) => values.fold(1.0, |product, value| product * value),
            _ => self.run_any(values, model),
        }
    }

    #[inline(never)]
    fn run_any(&self, values: impl Iterator<Item = f64> + Clone, model: &impl Scope) -> f64 {
        let result = self.reducer.fold(self.terms(values, model));
        result.unwrap_or_else(|| self.otherwise.run(model))
    }

    /// What it does with two values, if it takes them as they are.
    pub(crate) fn operator(&self) -> Option<Binary> {
        (self.term.is_none() && self.reducer != Reducer::Count).then(|| self.reducer.operator())
    }

    /// For a reducer that takes one of `values` and drops the rest, the index of that one.
    pub(crate) fn winner(
        &self,
        values: impl Iterator<Item = f64> + Clone,
        model: &impl Scope,
    ) -> Option<usize> {
        let picks = matches!(self.reducer, Reducer::Highest | Reducer::Lowest);
        let result = self.reducer.fold(self.terms(values.clone(), model)).filter(|_| picks)?;
        self.terms(values, model).position(|term| term == result)
    }

    /// What the first argument gives for each of `values`.
    fn terms(
        &self,
        values: impl Iterator<Item = f64> + Clone,
        model: &impl Scope,
    ) -> impl Iterator<Item = f64> {
        let (count, base) = (values.clone().count(), model.variable(Variable::Base));
        values.enumerate().map(move |(index, value)| {
            // The largest in size are at the two ends.
            let rank = if value < 0.0 { index } else { count - 1 - index };
            self.term
                .as_ref()
                .map_or(value, |term| term.run_steps(&OneModifier { base, value, rank }))
        })
    }
}

impl Reducer {
    fn operator(self) -> Binary {
        match self {
            Self::Sum | Self::Count => Binary::Add,
            Self::Product => Binary::Multiply,
            Self::Highest => Binary::Max,
            Self::Lowest => Binary::Min,
        }
    }

    fn fold(self, terms: impl Iterator<Item = f64>) -> Option<f64> {
        let terms = terms.map(|it| if self == Self::Count && !it.is_nan() { 1.0 } else { it });
        terms.reduce(|a, b| self.operator().apply(a, b))
    }
}

/// What a reducer's first argument sees of one modifier.
struct OneModifier {
    base: f64,
    value: f64,
    rank: usize,
}

impl Scope for OneModifier {
    fn variable(&self, variable: Variable) -> f64 {
        match variable {
            Variable::Base => self.base,
            Variable::Modifier => self.value,
            Variable::Rank => self.rank as f64,
            Variable::Parameter(_) => f64::NAN,
        }
    }
}
