//! What is left of a stacking model once it is known which tags have modifiers.

use super::math::Binary;
use super::program::{Program, Step};
use super::reduce::Reducer;
use super::tags::TagId;

impl Program {
    /// This model for when each tag has modifiers or not as `is_present` says, where that knows.
    pub(crate) fn given(&self, is_present: &impl Fn(TagId) -> Option<bool>) -> Self {
        self.steps.iter().fold(Self::number(0.0), |left, step| match *step {
            Step::Reduce(ref reduction) if is_present(reduction.tag) == Some(false) => {
                reduction.otherwise.given(is_present)
            }
            Step::Node { .. } | Step::Number(_) | Step::Variable(_) | Step::Reduce(_) => {
                step.clone().into()
            }
            // `count(tag) > 0`, and its like, ask only what is known.
            Step::WithNumber(test, 0.0) if test.compares() && left.is_a_count(is_present) => {
                Self::number(test.apply(1.0, 0.0))
            }
            Step::With(operator, ref right) => left.binary(operator, right.given(is_present)),
            Step::Branch(ref arms) => {
                left.branch(arms[0].given(is_present), arms[1].given(is_present))
            }
            _ => left.then(step.clone()),
        })
    }

    /// Whether it adds up counts of tags that are present, and so is above 0.
    fn is_a_count(&self, is_present: &impl Fn(TagId) -> Option<bool>) -> bool {
        self.steps.iter().all(|step| match step {
            Step::Reduce(it) => {
                it.reducer == Reducer::Count
                    && it.term.is_none()
                    && is_present(it.tag) == Some(true)
            }
            Step::With(Binary::Add, right) => right.is_a_count(is_present),
            _ => false,
        })
    }
}
