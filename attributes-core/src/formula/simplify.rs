//! What is left of a stacking model once it is known which tags have modifiers.

use super::math::Binary;
use super::program::{Program, Scope, Step, Variable};
use super::reduce::{Reducer, Reduction};
use super::tags::TagId;

/// `(base + a + b) * c * d + e`: what most models come to when the modifiers are given. It keeps
/// the model's own operations in their order, so it gives the same bits.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Line(pub(crate) [f64; 5]);

impl Line {
    pub(crate) const IDENTITY: Self = Self([0.0, 0.0, 1.0, 1.0, 0.0]);
    /// Gives NaN for any base, which sends its user to the model itself.
    pub(crate) const UNKNOWN: Self = Self([f64::NAN; 5]);
    const OPERATORS: [Binary; 5] =
        [Binary::Add, Binary::Add, Binary::Multiply, Binary::Multiply, Binary::Add];

    #[inline(always)]
    pub(crate) fn apply(self, base: f64) -> f64 {
        let [a, b, c, d, e] = self.0;
        // Most lines are short, and each operation spared is one that the next node need not await.
        let is_short = b.to_bits() | (d.to_bits() ^ 1f64.to_bits()) | e.to_bits() == 0;
        if is_short { (base + a) * c } else { (base + a + b) * c * d + e }
    }
}

/// How to get each number of a [`Line`] from the modifiers.
#[derive(Debug)]
pub(crate) struct LineFormula {
    /// The numbers that no modifier changes.
    fixed: Line,
    operands: Vec<Operand>,
    /// The first place that no operation has taken or passed.
    free: usize,
}

/// The number at `place` is `reduction * scale + offset`.
#[derive(Debug)]
struct Operand {
    place: usize,
    reduction: Reduction,
    scale: f64,
    offset: f64,
}

impl LineFormula {
    /// Writes in place, since copying numbers that were just stored one by one stalls a processor.
    #[inline(always)]
    pub(crate) fn run(&self, modifiers: &impl Scope, line: &mut Line) {
        *line = self.fixed;
        for Operand { place, reduction, scale, offset } in &self.operands {
            line.0[*place] = modifiers.reduce(reduction) * scale + offset;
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
