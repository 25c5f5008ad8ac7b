//! Stacking models that come to a few additions and multiplications of the base.

use super::math::Binary;
use super::program::{Program, Scope, Step, Variable};
use super::reduce::Reduction;

/// `(base + a + b) * c * d + e`: what most models come to when the modifiers are given. It keeps
/// the model's own operations in their order, so it gives the same bits.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Line([f64; 5]);

impl Line {
    pub(crate) const IDENTITY: Self = Self([0.0, 0.0, 1.0, 1.0, 0.0]);
    /// Gives NaN for any base, which sends its user to the model itself.
    pub(crate) const UNKNOWN: Self = Self([f64::NAN; 5]);
    const OPERATORS: [Binary; 5] =
        [Binary::Add, Binary::Add, Binary::Multiply, Binary::Multiply, Binary::Add];

    #[inline(always)]
    pub(crate) fn apply(self, base: f64) -> f64 {
        let [a, b, c, d, e] = self.0;
        (base + a + b) * c * d + e
    }

    /// The same in two numbers, if the other three do nothing or it is unknown.
    #[inline(always)]
    pub(crate) fn short(&self) -> Option<ShortLine> {
        let [a, b, c, d, e] = self.0;
        (b == 0.0 && d == 1.0 && e == 0.0 || a.is_nan()).then_some(ShortLine([a, c]))
    }
}

/// `(base + a) * c`, which most lines are.
#[derive(Clone, Copy)]
pub(crate) struct ShortLine([f64; 2]);

impl ShortLine {
    pub(crate) const UNKNOWN: Self = Self([f64::NAN; 2]);

    #[inline(always)]
    pub(crate) fn apply(self, base: f64) -> f64 {
        (base + self.0[0]) * self.0[1]
    }
}

/// How to get each number of a [`Line`] from the modifiers.
#[derive(Debug)]
pub(crate) struct LineFormula {
    /// The numbers that no modifier changes.
    pub(crate) fixed: Line,
    pub(crate) operands: Vec<Operand>,
    /// The first place that no operation has taken or passed.
    free: usize,
}

/// The number at `place` is `reduction * scale + offset`.
#[derive(Clone, Debug)]
pub(crate) struct Operand {
    place: usize,
    pub(crate) reduction: Reduction,
    scale: f64,
    offset: f64,
}

impl Operand {
    /// Sets its number of `line` from what its reduction gave.
    #[inline(always)]
    pub(crate) fn put(&self, reduced: f64, line: &mut Line) {
        line.0[self.place] = reduced * self.scale + self.offset;
    }
}

impl LineFormula {
    /// Writes in place, since copying numbers that were just stored one by one stalls a processor.
    #[inline(always)]
    pub(crate) fn run(&self, modifiers: &impl Scope, line: &mut Line) {
        *line = self.fixed;
        for operand in &self.operands {
            operand.put(modifiers.reduce(&operand.reduction), line);
        }
    }

    /// Adds an operation after those that it has, if a line can hold it.
    fn push(&mut self, operator: Binary, operand: &Program) -> Option<()> {
        let place =
            (self.free..Line::OPERATORS.len()).find(|&at| Line::OPERATORS[at] == operator)?;
        let (reduction, scale, offset) = match operand.steps[..] {
            [Step::Number(number)] => {
                self.fixed.0[place] = number;
                self.free = place + 1;
                return Some(());
            }
            [Step::Reduce(ref reduction)] => (reduction, 1.0, 0.0),
            [Step::Reduce(ref reduction), Step::Scale { scale, offset }] => {
                (reduction, scale, offset)
            }
            _ => return None,
        };
        let mut parts = reduction.term.iter().chain([&reduction.otherwise]);
        parts.all(Program::reads_only_modifiers).then(|| {
            let reduction = Reduction::clone(reduction);
            self.operands.push(Operand { place, reduction, scale, offset });
            self.free = place + 1;
        })
    }
}

impl Program {
    /// This model as a line, if it is one.
    pub(crate) fn as_line(&self) -> Option<LineFormula> {
        let [Step::Variable(Variable::Base), rest @ ..] = &self.steps[..] else { return None };
        let mut line = LineFormula { fixed: Line::IDENTITY, operands: Vec::new(), free: 0 };
        for step in rest {
            match *step {
                Step::Scale { scale, offset } => {
                    if scale != 1.0 {
                        line.push(Binary::Multiply, &Self::number(scale))?;
                    }
                    if offset != 0.0 {
                        line.push(Binary::Add, &Self::number(offset))?;
                    }
                }
                Step::With(Binary::Subtract, ref right) => {
                    line.push(Binary::Add, &right.clone().times(-1.0))?;
                }
                Step::With(operator, ref right) => line.push(operator, right)?,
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
