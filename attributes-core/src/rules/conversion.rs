//! Formulas of numbers that are passed in, for code outside the rules.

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
        let Function(program) = self.function(["value"], formula)?;
        Ok(Conversion { quotient: program.as_quotient(), program })
    }

    /// The same, for a formula of any `variables`.
    ///
    /// # Errors
    ///
    /// Every problem that it has.
    pub fn function<'a>(
        &self,
        variables: impl IntoIterator<Item = &'a str>,
        formula: impl Into<FormulaDef>,
    ) -> Result<Function, Problems> {
        let (mut attributes, mut problems) =
            (Catalog::new(NameKind::Attribute), Problems::default());
        variables.into_iter().for_each(|name| _ = attributes.add(name, ()));
        let names = Names { attributes: &attributes, ..self.0.vocabulary.names() };
        let subject = format_args!("the conversion");
        let formula =
            Formula::compile(&formula.into(), subject, names, Place::Plain, &mut problems);
        problems.or(Function(formula.program))
    }
}

/// A formula of some variables, from [`Rules::function`].
#[derive(Clone, Debug)]
pub struct Function(Program);

impl Function {
    /// What it gives for a value of each variable, in their order. That may be infinite or NaN.
    pub fn apply(&self, values: &[f64]) -> f64 {
        self.0.run(&Values(values))
    }
}

impl Conversion {
    /// What it gives for `value`. That may be infinite or NaN.
    #[inline]
    pub fn apply(&self, value: f64) -> f64 {
        match self.quotient.as_ref().filter(|_| value.is_finite()) {
            Some(quotient) => quotient.apply(value),
            None => self.program.run(&Values(&[value])),
        }
    }
}

struct Values<'a>(&'a [f64]);

impl Scope for Values<'_> {
    #[inline]
    fn node(&self, node: NodeId) -> f64 {
        self.0.get(node.attribute()).copied().unwrap_or(f64::NAN)
    }
}
