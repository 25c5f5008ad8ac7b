//! What is left of a stacking model once it is known which tags have no modifier.

use super::math::Binary;
use super::program::{Program, Scope, Step, Variable};
use super::tags::TagId;

/// `(base + a + b) * c * d + e`: what most models come to when the modifiers are given. It keeps
/// the model's own operations in their order, so it gives the same bits.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Line(pub(crate) [f64; 5]);

impl Line {
    pub(crate) const IDENTITY: Self = Self([0.0, 0.0, 1.0, 1.0, 0.0]);
    /// Gives NaN for any base, which sends its user to the model itself.
    pub(crate) const UNKNOWN: Self = Self([f64::NAN; 5]);
    const OPERATORS: [Binary; 5] =
        [Binary::Add, Binary::Add, Binary::Multiply, Binary::Multiply, Binary::Add];

    #[inline]
    pub(crate) fn apply(self, base: f64) -> f64 {
        let [a, b, c, d, e] = self.0;
        (base + a + b) * c * d + e
    }
}

/// How to get each number of a [`Line`] from the modifiers.
#[derive(Debug, Default)]
pub(crate) struct LineFormula(Vec<(usize, Program)>);

impl LineFormula {
    #[inline]
    pub(crate) fn run(&self, modifiers: &impl Scope) -> Line {
        let mut line = Line::IDENTITY;
        for (place, operand) in &self.0 {
            line.0[*place] = operand.run(modifiers) + 0.0;
        }
        line
    }

    /// Adds an operation after those that it has, if a line has room for that.
    fn push(&mut self, operator: Binary, operand: Program) -> Option<()> {
        let free = self.0.last().map_or(0, |(place, _)| place + 1);
        let place = (free..Line::OPERATORS.len()).find(|&at| Line::OPERATORS[at] == operator)?;
        if operand.as_number() != Some(Line::IDENTITY.0[place]) {
            self.0.push((place, operand));
        }
        Some(())
    }
}

impl Program {
    /// This model for when no modifier has a tag that `is_absent`.
    pub(crate) fn without(&self, is_absent: &impl Fn(TagId) -> bool) -> Self {
        self.steps.iter().fold(Self::number(0.0), |left, step| match step {
            Step::Reduce(reduction) if is_absent(reduction.tag) => {
                reduction.otherwise.without(is_absent)
            }
            Step::Node { .. } | Step::Number(_) | Step::Variable(_) | Step::Reduce(_) => {
                step.clone().into()
            }
            Step::With(operator, right) => left.binary(*operator, right.without(is_absent)),
            Step::Branch(arms) => {
                left.branch(arms[0].without(is_absent), arms[1].without(is_absent))
            }
            _ => left.then(step.clone()),
        })
    }

    /// This model as a line, if it is one.
    pub(crate) fn as_line(&self) -> Option<LineFormula> {
        let [Step::Variable(Variable::Base), rest @ ..] = &self.steps[..] else { return None };
        let mut line = LineFormula::default();
        for step in rest {
            match *step {
                Step::Scale { scale, offset } => {
                    if scale != 1.0 {
                        line.push(Binary::Multiply, Self::number(scale))?;
                    }
                    line.push(Binary::Add, Self::number(offset))?;
                }
                Step::With(operator, ref right) if right.reads_only_modifiers() => match operator {
                    Binary::Subtract => line.push(Binary::Add, right.clone().times(-1.0))?,
                    _ => line.push(operator, Self::clone(right))?,
                },
                _ => return None,
            }
        }
        Some(line)
    }

    fn reads_only_modifiers(&self) -> bool {
        self.steps.iter().all(|step| match step {
            Step::Node { .. } | Step::AddNode { .. } | Step::MultiplyByNode(_) => false,
            Step::Variable(variable) => *variable != Variable::Base,
            Step::Reduce(reduction) => {
                reduction.term.iter().chain([&reduction.otherwise]).all(Self::reads_only_modifiers)
            }
            Step::With(_, right) => right.reads_only_modifiers(),
            Step::Branch(arms) => arms.iter().all(Self::reads_only_modifiers),
            _ => true,
        })
    }
}
