//! Asking the implementers of a seam for numbers, by the rules that all seams share.

use std::ops::RangeInclusive;

use smallvec::SmallVec;

use crate::{ChainError, Failure, Hook, Hooks, Host, Owner, Seam};

/// What an implementer of a seam says: a number, or `None` for no opinion. A failure, a panic or a
/// number that is not finite counts as no opinion, and the first is logged.
pub type Answer = Result<Option<f64>, Failure>;

/// Where an implementer of a seam is being asked.
#[derive(Clone, Copy)]
pub struct Site<'a> {
    /// The owners, as they are before the operation.
    pub host: &'a dyn Host,
    /// The owner that the question is about.
    pub owner: Owner,
}

/// The answers of several implementers, multiplied.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Product {
    /// 1 if there was none. It is finite, and the same in whatever order they were attached.
    pub value: f64,
    /// Whether an answer was at or below 0.
    pub has_zero: bool,
    /// Whether an answer was out of range, or the product saturated.
    pub is_clamped: bool,
}

impl Product {
    /// Holds each of the results of [`Hook::answer`] to `range`, and multiplies. The range must not
    /// reach below 0.
    ///
    /// # Errors
    ///
    /// The first among them.
    #[inline(always)]
    pub fn of(
        answers: impl Iterator<Item = Result<Option<f64>, ChainError>>,
        range: RangeInclusive<f64>,
    ) -> Result<Self, ChainError> {
        let mut product = Self { value: 1.0, has_zero: false, is_clamped: false };
        let (mut first, mut others) = (None, None::<SmallVec<f64, 8>>);
        for answer in answers {
            let Some(answer) = answer? else { continue };
            let held = match answer {
                _ if answer <= *range.start() => *range.start(),
                _ if answer > *range.end() => *range.end(),
                _ => answer,
            };
            product.has_zero |= answer <= 0.0;
            product.is_clamped |= held != answer;
            if let Some(earlier) = first.replace(held) {
                others.get_or_insert_default().push(earlier);
            }
        }
        product.value = first.unwrap_or(1.0);
        if let Some(others) = &mut others {
            product.multiply(others);
        }
        Ok(product)
    }

    #[inline(never)]
    fn multiply(&mut self, others: &mut SmallVec<f64, 8>) {
        others.push(self.value);
        others.sort_unstable_by(f64::total_cmp);
        let exact = others.iter().product::<f64>();
        self.is_clamped |= exact > f64::MAX;
        self.value = exact.min(f64::MAX);
    }
}

impl Hook {
    /// Asks its code for a number, which is finite if there is one.
    ///
    /// # Errors
    ///
    /// If the code failed because the host hides something. To skip it then would give a wrong number.
    #[inline(always)]
    pub fn answer(&self, ask: impl FnOnce() -> Answer) -> Result<Option<f64>, ChainError> {
        match self.call(ask) {
            Ok(Some(answer)) if !answer.is_finite() => {
                self.report(&format_args!("it gave {answer}"))
            }
            Ok(answer) => return Ok(answer),
            Err(failure) => ChainError::pass_if_hidden(&*failure)?,
        }
        Ok(None)
    }
}

impl Hooks {
    /// The [`Product::of`] what each implementer of `S` answers.
    ///
    /// # Errors
    ///
    /// As [`Hook::answer`].
    #[inline(always)]
    pub fn product<S: Seam + ?Sized>(
        &self,
        range: RangeInclusive<f64>,
        mut ask: impl FnMut(&S) -> Answer,
    ) -> Result<Product, ChainError> {
        let answers = self.implementing::<S>().map(
            #[inline(always)]
            |(hook, code)| hook.answer(|| ask(code)),
        );
        Product::of(answers, range)
    }
}
