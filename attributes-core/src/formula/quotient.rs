//! The commonest kind of conversion, in a form that runs with no call and no jump table.

use super::math::Binary;
use super::program::{Program, Step};

/// One line in `value` over another, and then a third line: `1 + value / 100`, `100 / (100 + value)`.
/// A line is a scale and an offset.
#[derive(Clone, Debug)]
pub(crate) struct Quotient([[f64; 2]; 3]);

impl Quotient {
    /// It gives the bits of the program, for a finite `value`.
    #[inline]
    pub(crate) fn apply(&self, value: f64) -> f64 {
        let ([above, below, after], line) =
            (self.0, |[scale, offset]: [f64; 2], x: f64| x * scale + offset);
        line(after, line(above, value) / (line(below, value) + 0.0))
    }
}

impl Program {
    /// This formula of one node as a quotient, if it is one.
    pub(crate) fn as_quotient(&self) -> Option<Quotient> {
        let line = |steps: &[Step]| match *steps {
            [Step::Node { scale, offset, .. }] => Some([scale, offset]),
            [Step::Number(number)] => Some([0.0, number]),
            _ => None,
        };
        let (steps, after) = match self.steps[..] {
            [ref steps @ .., Step::Scale { scale, offset }] => (steps, [scale, offset]),
            ref steps => (steps, [1.0, 0.0]),
        };
        let below = match steps.get(1..)? {
            [Step::WithNumber(Binary::Divide, number)] => [0.0, *number],
            [Step::With(Binary::Divide, below)] => line(&below.steps)?,
            _ => return None,
        };
        Some(Quotient([line(&steps[..1])?, below, after]))
    }
}
