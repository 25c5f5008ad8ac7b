//! What each operator and function does to its numbers.
//!
//! Two rules hold throughout. Nothing swallows a NaN. And nothing can tell -0 from 0, which leaves
//! the compiler of formulas free to drop or add a `+ 0`.

use crate::Round;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Unary {
    Not,
    /// 1 for anything but 0.
    Truth,
    Abs,
    Sqrt,
    Exp,
    Ln,
    Round(Round),
}

impl Unary {
    pub(super) fn apply(self, x: f64) -> f64 {
        match self {
            Self::Not => Binary::Equal.apply(x, 0.0),
            Self::Truth => Binary::Unequal.apply(x, 0.0),
            Self::Abs => x.abs(),
            Self::Sqrt => libm::sqrt(x),
            Self::Exp => libm::exp(x),
            Self::Ln => libm::log(x),
            Self::Round(round) => round.apply(x),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Binary {
    Add,
    Subtract,
    Multiply,
    Divide,
    Power,
    Modulo,
    Min,
    Max,
    Less,
    AtMost,
    Greater,
    AtLeast,
    Equal,
    Unequal,
}

impl Binary {
    pub(super) fn compares(self) -> bool {
        use Binary::{AtLeast, AtMost, Equal, Greater, Less, Unequal};
        matches!(self, Less | AtMost | Greater | AtLeast | Equal | Unequal)
    }

    #[inline]
    pub(crate) fn apply(self, a: f64, b: f64) -> f64 {
        match self {
            Self::Add => a + b,
            Self::Subtract => a - b,
            Self::Multiply => a * b,
            Self::Divide => a / (b + 0.0),
            _ if a.is_nan() || b.is_nan() => f64::NAN,
            Self::Power => libm::pow(a + 0.0, b),
            Self::Modulo => modulo(a, b),
            Self::Min => a.min(b),
            Self::Max => a.max(b),
            Self::Less => f64::from(a < b),
            Self::AtMost => f64::from(a <= b),
            Self::Greater => f64::from(a > b),
            Self::AtLeast => f64::from(a >= b),
            Self::Equal => f64::from(a == b),
            Self::Unequal => f64::from(a != b),
        }
    }
}

/// The remainder with the sign of `b`. It rounds `a / b` down, so it snaps as `floor` does.
fn modulo(a: f64, b: f64) -> f64 {
    let rest = libm::fmod(a, b);
    let rest = if rest != 0.0 && (rest < 0.0) != (b < 0.0) { rest + b } else { rest };
    if (b - rest).abs() <= Round::SNAP * b.abs().min(1.0) { 0.0 } else { rest }
}
