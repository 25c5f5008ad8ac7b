//! From a formula's tree to its program: what each name and call means where it stands.

use std::sync::Arc;

use attributes_document::{Problem, Problems, Suggestion, Text, decimal_comma_help};

use super::math::{Binary, Unary};
use super::program::{Program, Step, Variable};
use super::reduce::{Reducer, Reduction};
use super::syntax::{Infix, Syntax, Word};
use super::table::{Lookup, Table};
use super::tags::TagId;
use super::{Names, Place};
use crate::Round;
use crate::node::NodeId;

#[derive(Clone, Copy)]
enum Function {
    Unary(Unary),
    /// The operator, applied to all the arguments from left to right.
    Fold(Binary),
    Clamp,
    If,
    BaseOf,
    Position,
    Reduce(Reducer),
}

/// Each function, the least and the most arguments that it takes, and how it is written.
const FUNCTIONS: [(&str, Function, usize, usize, &str); 19] = [
    ("min", Function::Fold(Binary::Min), 1, usize::MAX, "a, b, ..."),
    ("max", Function::Fold(Binary::Max), 1, usize::MAX, "a, b, ..."),
    ("mod", Function::Fold(Binary::Modulo), 2, 2, "a, b"),
    ("clamp", Function::Clamp, 3, 3, "x, low, high"),
    ("abs", Function::Unary(Unary::Abs), 1, 1, "x"),
    ("sqrt", Function::Unary(Unary::Sqrt), 1, 1, "x"),
    ("exp", Function::Unary(Unary::Exp), 1, 1, "x"),
    ("ln", Function::Unary(Unary::Ln), 1, 1, "x"),
    ("floor", Function::Unary(Unary::Round(Round::Down)), 1, 1, "x"),
    ("ceil", Function::Unary(Unary::Round(Round::Up)), 1, 1, "x"),
    ("round", Function::Unary(Unary::Round(Round::Nearest)), 1, 1, "x"),
    ("if", Function::If, 3, 3, "test, yes, no"),
    ("base_of", Function::BaseOf, 1, 1, "attribute"),
    ("position", Function::Position, 2, 2, "table, x"),
    ("sum", Function::Reduce(Reducer::Sum), 1, 1, "tag"),
    ("count", Function::Reduce(Reducer::Count), 1, 1, "tag"),
    ("product", Function::Reduce(Reducer::Product), 1, 1, "tag"),
    ("highest", Function::Reduce(Reducer::Highest), 1, 2, "tag, otherwise"),
    ("lowest", Function::Reduce(Reducer::Lowest), 1, 2, "tag, otherwise"),
];

/// Goes on past a problem, with NaN in place of the bad part, to find the others too.
pub(super) struct Resolver<'a, 'p> {
    pub(super) formula: &'a Text,
    pub(super) names: Names<'a>,
    pub(super) place: Place<'p>,
    pub(super) problems: &'a mut Problems,
    /// Every node mentioned so far, on whichever branch.
    pub(super) inputs: Vec<NodeId>,
    /// Inside a reducer's first argument, the tags named so far.
    pub(super) term_tags: Option<Vec<Word<'a>>>,
}

impl<'a> Resolver<'a, '_> {
    pub(super) fn program(&mut self, syntax: &Syntax<'a>) -> Program {
        let program = match syntax {
            Syntax::Number(number) => Some(Program::number(*number)),
            Syntax::Name(word) => self.name(word),
            Syntax::Call(word, arguments) => self.call(word, arguments),
            Syntax::Index(word, index) => {
                let index = self.program(index);
                self.table(word).map(|table| index.look_up(Lookup::At, table))
            }
            Syntax::Not(operand) => Some(self.program(operand).unary(Unary::Not)),
            Syntax::Negative(operand) => Some(self.program(operand).times(-1.0)),
            Syntax::Run(first, rest) => {
                let first = self.program(first);
                Some(rest.iter().fold(first, |left, (operator, right)| {
                    let right = self.program(right);
                    match *operator {
                        Infix::Binary(operator) => left.binary(operator, right),
                        Infix::And => left.branch(right.unary(Unary::Truth), Program::number(0.0)),
                        Infix::Or => left.branch(Program::number(1.0), right.unary(Unary::Truth)),
                    }
                }))
            }
        };
        program.unwrap_or_else(|| Program::number(f64::NAN))
    }

    fn name(&mut self, word: &Word<'a>) -> Option<Program> {
        let variable = |variable| Some(Step::Variable(variable).into());
        if word.text.eq_ignore_ascii_case("base") {
            return match self.place {
                Place::Model(_) => variable(Variable::Base),
                _ => self.refuse(
                    word,
                    "has a meaning only in a stacking model; write `base_of(attribute)`",
                ),
            };
        }
        if let Some(tags) = &mut self.term_tags {
            if word.text.eq_ignore_ascii_case("rank") {
                return variable(Variable::Rank);
            }
            tags.push(word.clone());
            return variable(Variable::Modifier);
        }
        if let Place::Bundle(parameters) = self.place
            && let Some(index) = parameters.index_of(word.text)
        {
            return variable(Variable::Parameter(index));
        }
        let node = self.attribute(word)?;
        self.inputs.push(node);
        Some(Program::node(node))
    }

    fn attribute(&mut self, word: &Word<'a>) -> Option<NodeId> {
        let Names { attributes, tables } = self.names;
        if let Some(index) = attributes.index_of(word.text) {
            return Some(NodeId::of_attribute(index));
        }
        if tables.index_of(word.text).is_some() {
            return self.refuse(word, &format!("is a table; write `{}[x]`", word.text));
        }
        let name = self.text(word);
        match self.place {
            _ if ["true", "false"].iter().any(|it| it.eq_ignore_ascii_case(&name)) => {
                return self.refuse(word, "is no attribute; write 1 for true and 0 for false");
            }
            _ if name.starts_with(|first: char| first.is_ascii_digit()) => {
                let why = "is neither an attribute nor a number; a number has only digits, and `*` multiplies";
                return self.refuse(word, why);
            }
            _ if let Some((link, attribute)) = name.split_once('.') => {
                let known = attributes.names().filter(|name| name.contains('.'));
                let nearest =
                    Suggestion::nearest(&name, known.take(1_000)).map(|it| format!("{it} ("));
                let help = format!("give `{attribute}` a value in `unbound` of `[links.{link}]`");
                let help = nearest.map_or(help.clone(), |nearest| format!("{nearest}or {help})"));
                let message = format!("no link lets formulas read `{name}`");
                self.problems.push(Problem::new(name.span(), message).help(help));
            }
            Place::Model(ref tags) if tags.is_declared(word.text) => {
                return self.refuse(
                    word,
                    &format!("is a tag; read it through a reducer, as in `sum({name})`"),
                );
            }
            Place::Bundle(parameters) if parameters.len() > 0 => {
                let known = attributes.names().chain(parameters.names());
                self.problems.unknown("attribute or parameter", &name, known);
            }
            _ => self.problems.unknown("attribute", &name, attributes.names()),
        }
        None
    }

    fn table(&mut self, word: &Word<'a>) -> Option<Arc<Table>> {
        let tables = self.names.tables;
        let index = tables.index_of(word.text);
        let index = index.or_else(|| tables.resolve(&self.text(word), self.problems))?;
        Some(tables[index].clone())
    }

    fn call(&mut self, word: &Word<'a>, arguments: &[Syntax<'a>]) -> Option<Program> {
        let known = FUNCTIONS.iter().find(|(name, ..)| name.eq_ignore_ascii_case(word.text));
        let Some(&(name, function, least, most, usage)) = known else {
            self.unknown_function(word);
            // In a model, the names inside may be tags, which would pass for unknown attributes.
            if !matches!(self.place, Place::Model(_)) {
                arguments.iter().for_each(|argument| drop(self.program(argument)));
            }
            return None;
        };
        if !(least..=most).contains(&arguments.len()) {
            let message =
                format!("wrong number of arguments: `{name}` is written `{name}({usage})`");
            let mut problem = Problem::new(self.text(word).span(), message);
            problem.help = problem
                .span
                .as_ref()
                .and_then(|_| decimal_comma_help(self.formula))
                .map(String::from);
            self.problems.push(problem);
            return None;
        }
        let mut argument = |index: usize| self.program(&arguments[index]);
        match function {
            Function::Unary(function) => Some(argument(0).unary(function)),
            Function::Fold(operator) => (0..arguments.len())
                .map(argument)
                .reduce(|left, right| left.binary(operator, right)),
            Function::Clamp => {
                Some(argument(0).binary(Binary::Max, argument(1)).binary(Binary::Min, argument(2)))
            }
            Function::If => Some(argument(0).branch(argument(1), argument(2))),
            Function::BaseOf => self.base_of(word, &arguments[0]),
            Function::Position => self.position(word, &arguments[0], &arguments[1]),
            Function::Reduce(reducer) => self.reduction(word, reducer, arguments),
        }
    }

    fn unknown_function(&mut self, word: &Word<'a>) {
        let instead = match word.text {
            table if self.names.tables.index_of(table).is_some() => format!("{table}[x]"),
            "pow" | "power" => "a ^ b".into(),
            _ => {
                return self.problems.unknown(
                    "function",
                    &self.text(word),
                    FUNCTIONS.iter().map(|it| it.0),
                );
            }
        };
        self.refuse::<()>(word, &format!("is an unknown function; write `{instead}`"));
    }

    fn base_of(&mut self, call: &Word<'a>, argument: &Syntax<'a>) -> Option<Program> {
        if self.term_tags.is_some() {
            return self
                .refuse(call, "names an attribute, which a reducer's first argument cannot");
        }
        let Syntax::Name(name) = argument else {
            return self.refuse(call, "takes the name of an attribute");
        };
        if name.text.contains('.') {
            return self.refuse(name, "is read through a link, which gives values and not bases");
        }
        let node = self.attribute(name)?.base();
        self.inputs.push(node);
        Some(Program::node(node))
    }

    fn position(&mut self, call: &Word<'a>, table: &Syntax<'a>, x: &Syntax<'a>) -> Option<Program> {
        let x = self.program(x);
        let Syntax::Name(name) = table else {
            return self.refuse(call, "takes the name of a table first");
        };
        let table = self.table(name)?;
        if !table.is_rising_list() {
            return self.refuse(name, "is not a rising list of numbers, which `position` needs");
        }
        Some(x.look_up(Lookup::Position, table))
    }

    fn reduction(
        &mut self,
        call: &Word<'a>,
        reducer: Reducer,
        arguments: &[Syntax<'a>],
    ) -> Option<Program> {
        if !matches!(self.place, Place::Model(_)) {
            return self.refuse(call, "is a reducer, which only a stacking model can use");
        }
        if self.term_tags.is_some() {
            return self.refuse(call, "cannot stand in the first argument of another reducer");
        }
        self.term_tags = Some(Vec::new());
        let known_problems = self.problems.len();
        let term = self.program(&arguments[0]);
        let named = self.term_tags.take().filter(|_| self.problems.len() == known_problems);
        let otherwise = match arguments.get(1) {
            Some(otherwise) => self.program(otherwise),
            None => Program::number(f64::from(reducer == Reducer::Product)),
        };
        let tag = self.only_tag(call, &named?)?;
        let term = (!matches!(arguments[0], Syntax::Name(_))).then_some(term);
        Some(Step::Reduce(Box::new(Reduction { reducer, tag, term, otherwise })).into())
    }

    fn only_tag(&mut self, call: &Word<'a>, named: &[Word<'a>]) -> Option<TagId> {
        let Place::Model(tags) = &mut self.place else { return None };
        let is_attribute = |word: &&Word<'_>| {
            self.names.attributes.index_of(word.text).is_some() && !tags.is_declared(word.text)
        };
        if let Some(word) = named.iter().find(is_attribute) {
            let why = "is an attribute, which a reducer's first argument cannot name; \
                       use it outside the reducer, or list it in `tags` if it is the tag";
            return self.refuse(word, why);
        }
        let Some(first) = named.first() else {
            return self.refuse(call, "must name exactly one tag in its first argument");
        };
        if let Some(second) = named.iter().find(|word| word.text != first.text) {
            let why =
                format!("is a second tag beside `{}`; a reducer names exactly one", first.text);
            return self.refuse(second, &why);
        }
        let tag = tags.read(first.text);
        tag.or_else(|| self.refuse(first, "is one tag more than the limit of 65,535"))
    }

    fn text(&self, word: &Word<'_>) -> Text {
        // Finding a place costs the length of the formula.
        let span = (!self.problems.is_full()).then(|| self.formula.span_of(word.bytes.clone()));
        Text::new(word.text, span.flatten())
    }

    fn refuse<T>(&mut self, word: &Word<'_>, why: &str) -> Option<T> {
        let problem = Problem::new(self.text(word).span(), format!("`{}` {why}", word.text));
        self.problems.push(problem);
        None
    }
}

pub(super) fn is_reducer(word: &str) -> bool {
    FUNCTIONS
        .iter()
        .any(|it| matches!(it.1, Function::Reduce(_)) && it.0.eq_ignore_ascii_case(word))
}
