//! A formula of one number, for code outside the rules.

use attributes_document::Problems;

use super::Rules;
use crate::catalog::Catalog;
use crate::formula::{Formula, Names, Place, Program, Quotient, Scope};
use crate::node::NodeId;
use crate::{FormulaDef, NameKind};

/// A formula of `value`, such as `100 / (100 + value)`.
///
/// ```
/// let rules = attributes_core::Rules::from_toml("tables.bonus = [1, 1.5, 3]")?;
/// assert_eq!(rules.conversion("bonus[value] * 2")?.apply(1.0), 3.0);
/// # Ok::<(), attributes_core::Problems>(())
/// ```
#[derive(Clone, Debug)]
pub struct Conversion {
    program: Program,
    quotient: Option<Quotient>,
}

impl Rules {
    /// Compiles a formula that may name `value` and the tables of these rules, and nothing else.
    ///
    /// # Errors
    ///
    /// Every problem that it has.
    pub fn conversion(&self, formula: impl Into<FormulaDef>) -> Result<Conversion, Problems> {
        let (mut attributes, mut problems) =
            (Catalog::new(NameKind::Attribute), Problems::default());
        attributes.add("value", ());
        let names = Names { attributes: &attributes, ..self.0.vocabulary.names() };
        let subject = format_args!("the conversion");
        let formula =
            Formula::compile(&formula.into(), subject, names, Place::Plain, &mut problems);
        problems
            .or(Conversion { quotient: formula.program.as_quotient(), program: formula.program })
    }
}

impl Conversion {
    /// What it gives for `value`. That may be infinite or NaN.
    #[inline]
    pub fn apply(&self, value: f64) -> f64 {
        match self.quotient.as_ref().filter(|_| value.is_finite()) {
            Some(quotient) => quotient.apply(value),
            None => self.program.run(&Value(value)),
        }
    }
}

struct Value(f64);

impl Scope for Value {
    #[inline]
    fn node(&self, _: NodeId) -> f64 {
        self.0
    }
}
