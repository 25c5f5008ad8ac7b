//! The formula language: text becomes tokens, a tree, and then a [`Program`].

mod chain;
mod line;
mod math;
mod mentions;
mod program;
mod quotient;
mod reduce;
mod resolve;
mod simplify;
mod syntax;
mod table;
mod tags;
mod token;

use std::sync::Arc;

use attributes_document::{Problem, Problems, Span, Text};

pub(crate) use chain::Chain;
pub(crate) use line::{Line, LineFormula, Operand, ShortLine};
pub(crate) use math::Binary;
pub use mentions::patch_formula;
pub(crate) use program::{Program, Scope, Variable};
pub(crate) use quotient::Quotient;
pub(crate) use reduce::Reduction;
pub(crate) use table::Table;
pub(crate) use tags::{TagId, TagReader, Tags};
pub(crate) use token::{flaw_in_name, words};

use crate::NameKind;
use crate::catalog::Catalog;
use crate::definition::{FormulaDef, Written};
use crate::node::NodeId;

/// What any formula of the rules can mention.
#[derive(Clone, Copy)]
pub(crate) struct Names<'a> {
    pub(crate) attributes: &'a Catalog<()>,
    pub(crate) tables: &'a Catalog<Arc<Table>>,
}

/// Where a formula stands, which decides what else it can mention.
pub(crate) enum Place<'a> {
    Plain,
    /// In a bundle with these parameters.
    Bundle(&'a Catalog<f64>),
    Model(TagReader<'a>),
}

#[derive(Clone, Debug)]
pub(crate) struct Formula {
    pub(crate) program: Program,
    /// Every node that it mentions, once, whichever branch is taken.
    pub(crate) inputs: Box<[NodeId]>,
    pub(crate) span: Option<Span>,
    /// As it was written, unless that was as a number.
    pub(crate) text: Option<Arc<str>>,
}

impl Formula {
    /// Compiles `definition`, whose problems are told as those of `subject`. If it has any, the
    /// result serves only to look for more.
    pub(crate) fn compile(
        definition: &FormulaDef,
        subject: Subject<'_>,
        names: Names<'_>,
        place: Place<'_>,
        problems: &mut Problems,
    ) -> Self {
        let known_problems = problems.len();
        let (program, mut inputs) = match &definition.0 {
            Written::Number(number, _) => (Program::number(*number), Vec::new()),
            Written::Formula(formula) => match syntax::parse(formula) {
                Ok(syntax) => {
                    let (inputs, term_tags) = (Vec::new(), None);
                    let mut resolver =
                        resolve::Resolver { formula, names, place, problems, inputs, term_tags };
                    (resolver.program(&syntax), resolver.inputs)
                }
                Err(problem) => {
                    problems.push(problem);
                    (Program::number(f64::NAN), Vec::new())
                }
            },
        };
        inputs.sort_unstable();
        inputs.dedup();
        let text = Some(definition.text()).filter(|text| !text.is_empty()).map(Arc::from);
        let formula =
            Self { program, inputs: inputs.into(), span: definition.span().cloned(), text };
        if problems.len() > known_problems {
            problems.locate_since(known_problems, || format!("in {subject}"));
        } else if let Some(number) = formula.as_number().filter(|number| !number.is_finite()) {
            let message = format!("{subject} is {number}, which is not a finite number");
            problems.push(Problem::new(definition.span(), message));
        }
        formula
    }

    /// What stands in for it once its result has been put in the parameter with this index.
    pub(crate) fn captured_in(&self, param: usize) -> Self {
        let program = program::Step::Variable(Variable::Parameter(param)).into();
        Self { program, inputs: Box::default(), ..self.clone() }
    }

    /// The number that it is, if it names no attribute and no variable.
    pub(crate) fn as_number(&self) -> Option<f64> {
        self.program.as_number().filter(|_| self.inputs.is_empty()).map(|number| number + 0.0)
    }
}

/// The number that `definition` is, where only a number will do. It is 0 if there is a problem.
pub(crate) fn constant(
    definition: &FormulaDef,
    subject: Subject<'_>,
    problems: &mut Problems,
) -> f64 {
    if let Written::Number(number, _) = definition.0
        && number.is_finite()
    {
        return number + 0.0;
    }
    let (attributes, tables) = (&Catalog::new(NameKind::Attribute), &Catalog::new(NameKind::Table));
    let mut flaws = Problems::default();
    let formula = Formula::compile(
        definition,
        subject,
        Names { attributes, tables },
        Place::Plain,
        &mut flaws,
    );
    match formula.as_number() {
        Some(number) if flaws.is_empty() => return number,
        _ if definition.text().contains(char::is_alphabetic) => {
            let message = format!("{subject} must be a finite number, not `{}`", definition.text());
            problems.push(Problem::new(definition.span(), message));
        }
        _ => problems.append(flaws),
    }
    0.0
}

/// Reads a number as the rules would: `12`, `-0.5`, `35%`, or a formula that names nothing.
///
/// ```
/// assert_eq!(attributes_core::parse_number("35%")?, 0.35);
/// # Ok::<(), attributes_core::Problems>(())
/// ```
///
/// # Errors
///
/// If it is anything else, or is not finite.
pub fn parse_number(text: impl Into<Text>) -> Result<f64, Problems> {
    let mut problems = Problems::default();
    let number = constant(&text.into().into(), format_args!("the value"), &mut problems);
    problems.or(number)
}

/// What a formula is, for messages: "the base of `luck`".
pub(crate) type Subject<'a> = std::fmt::Arguments<'a>;
