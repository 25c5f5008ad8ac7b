//! The grammar of formulas: from tokens to a tree whose names mean nothing yet.

use std::ops::Range;

use attributes_document::{Problem, Text, decimal_comma_help};

use super::math::Binary;
use super::token::{Token, is_reserved, tokens};

/// How deep brackets, calls and prefix operators may nest. Everything that recurses over a formula
/// relies on this for its stack.
const MAX_NESTING: usize = 100;

pub(super) enum Syntax<'a> {
    Number(f64),
    Name(Word<'a>),
    Call(Word<'a>, Vec<Syntax<'a>>),
    Index(Word<'a>, Box<Syntax<'a>>),
    Not(Box<Syntax<'a>>),
    Negative(Box<Syntax<'a>>),
    /// Operators that apply from left to right. It is flat, so its length costs no stack.
    Run(Box<Syntax<'a>>, Vec<(Infix, Syntax<'a>)>),
}

/// A name, and its bytes in the formula.
#[derive(Clone)]
pub(super) struct Word<'a> {
    pub(super) text: &'a str,
    pub(super) bytes: Range<usize>,
}

#[derive(Clone, Copy)]
pub(super) enum Infix {
    Or,
    And,
    Binary(Binary),
}

/// How tightly an operator binds.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Level {
    Or,
    And,
    Not,
    Comparison,
    Sum,
    Product,
    Sign,
    Power,
}

pub(super) fn parse(formula: &Text) -> Result<Syntax<'_>, Problem> {
    let mut parser = Parser { formula, tokens: tokens(formula).collect(), next: 0, nesting: 0 };
    let syntax = parser.expression(Level::Or)?;
    match parser.peek() {
        Token::End => Ok(syntax),
        _ => Err(parser.expected("an operator")),
    }
}

struct Parser<'a> {
    formula: &'a Text,
    tokens: Vec<(Token<'a>, Range<usize>)>,
    next: usize,
    nesting: usize,
}

impl<'a> Parser<'a> {
    /// Parses a whole operand, or one in brackets, one level further in.
    fn nested(&mut self, loosest: Level) -> Result<Syntax<'a>, Problem> {
        if self.nesting == MAX_NESTING {
            let limit = format!("this formula nests deeper than the limit of {MAX_NESTING}");
            return Err(self.problem(limit).help("make a part of it an attribute of its own"));
        }
        self.nesting += 1;
        let syntax = self.expression(loosest);
        self.nesting -= 1;
        syntax
    }

    /// Parses as far as operators bind at least as tightly as `loosest`.
    fn expression(&mut self, loosest: Level) -> Result<Syntax<'a>, Problem> {
        let first = self.operand(loosest)?;
        let mut rest = Vec::new();
        let mut previous = None;
        while let Some((operator, level, right)) = infix(self.peek()).filter(|op| op.1 >= loosest) {
            if level == Level::Comparison && previous == Some(level) {
                let problem = self.problem("comparisons cannot be chained");
                return Err(problem.help("join them with `and`, as in `1 < x and x < 5`"));
            }
            previous = Some(level);
            self.next += 1;
            let nests = level == Level::Power;
            rest.push((operator, if nests { self.nested(right) } else { self.expression(right) }?));
        }
        Ok(if rest.is_empty() { first } else { Syntax::Run(first.into(), rest) })
    }

    fn operand(&mut self, loosest: Level) -> Result<Syntax<'a>, Problem> {
        match self.peek() {
            Token::Number(number) if !number.is_finite() => {
                Err(self.problem("this number is too large: it is not finite"))
            }
            Token::Number(number) => {
                self.next += 1;
                Ok(Syntax::Number(number))
            }
            Token::Word(word) if word.eq_ignore_ascii_case("not") && loosest <= Level::Not => {
                self.next += 1;
                Ok(Syntax::Not(self.nested(Level::Not)?.into()))
            }
            Token::Word(word) if word.eq_ignore_ascii_case("base") || !is_reserved(word) => {
                self.named(word)
            }
            _ if self.take("-") => Ok(Syntax::Negative(self.nested(Level::Sign)?.into())),
            _ if self.take("+") => self.nested(Level::Sign),
            _ if self.take("(") => self.enclosed(")"),
            _ => Err(self.expected("a number or a name")),
        }
    }

    fn named(&mut self, text: &'a str) -> Result<Syntax<'a>, Problem> {
        let word = Word { text, bytes: self.bytes() };
        self.next += 1;
        if self.take("[") {
            return Ok(Syntax::Index(word, self.enclosed("]")?.into()));
        }
        if !self.take("(") {
            return Ok(Syntax::Name(word));
        }
        let mut arguments = Vec::new();
        while !self.take(")") {
            if !arguments.is_empty() && !self.take(",") {
                return Err(self.expected("an operator, `,` or `)`"));
            }
            arguments.push(self.nested(Level::Or)?);
        }
        Ok(Syntax::Call(word, arguments))
    }

    fn enclosed(&mut self, close: &str) -> Result<Syntax<'a>, Problem> {
        let inner = self.nested(Level::Or)?;
        if self.take(close) {
            Ok(inner)
        } else {
            Err(self.expected(&format!("an operator or `{close}`")))
        }
    }

    fn peek(&self) -> Token<'a> {
        self.tokens.get(self.next).map_or(Token::End, |(token, _)| *token)
    }

    fn take(&mut self, symbol: &str) -> bool {
        let is_next = self.peek() == Token::Symbol(symbol);
        self.next += usize::from(is_next);
        is_next
    }

    fn bytes(&self) -> Range<usize> {
        let end = self.formula.len();
        self.tokens.get(self.next).map_or(end..end, |(_, bytes)| bytes.clone())
    }

    fn problem(&self, message: impl Into<String>) -> Problem {
        Problem::new(self.formula.span_of(self.bytes()).as_ref(), message)
    }

    fn expected(&self, wanted: &str) -> Problem {
        let written = &self.formula[self.bytes()];
        let found = match self.peek() {
            Token::End => "the end of the formula".into(),
            Token::Symbol(",") => "a comma".into(),
            Token::Symbol(_) if !written.is_ascii() => {
                format!("`{written}` ({})", written.escape_unicode())
            }
            _ => format!("`{written}`"),
        };
        let previous = self.next.checked_sub(1).map(|at| &self.formula[self.tokens[at].1.clone()]);
        let help = match written {
            "," => decimal_comma_help(self.formula),
            _ if previous.is_some_and(|it| it.ends_with('%')) => advice("%"),
            _ => advice(&written.to_ascii_lowercase()),
        };
        let mut problem = self.problem(format!("expected {wanted}, found {found}"));
        problem.help = help.map(String::from);
        problem
    }
}

/// The operator that `token` is, its level, and the loosest level of its right operand.
fn infix(token: Token<'_>) -> Option<(Infix, Level, Level)> {
    let comparison = |operator| (Infix::Binary(operator), Level::Comparison, Level::Sum);
    let sum = |operator| (Infix::Binary(operator), Level::Sum, Level::Product);
    let product = |operator| (Infix::Binary(operator), Level::Product, Level::Sign);
    Some(match token {
        Token::Word(word) if word.eq_ignore_ascii_case("or") => (Infix::Or, Level::Or, Level::And),
        Token::Word(word) if word.eq_ignore_ascii_case("and") => {
            (Infix::And, Level::And, Level::Not)
        }
        Token::Symbol("<") => comparison(Binary::Less),
        Token::Symbol("<=") => comparison(Binary::AtMost),
        Token::Symbol(">") => comparison(Binary::Greater),
        Token::Symbol(">=") => comparison(Binary::AtLeast),
        Token::Symbol("==") => comparison(Binary::Equal),
        Token::Symbol("!=") => comparison(Binary::Unequal),
        Token::Symbol("+") => sum(Binary::Add),
        Token::Symbol("-") => sum(Binary::Subtract),
        Token::Symbol("*") => product(Binary::Multiply),
        Token::Symbol("/") => product(Binary::Divide),
        Token::Symbol("^") => (Infix::Binary(Binary::Power), Level::Power, Level::Sign),
        _ => return None,
    })
}

/// What to write for something that spreadsheets, other languages or word processors use.
fn advice(written: &str) -> Option<&'static str> {
    Some(match written {
        "%" => "`%` follows a number directly, as in `35%`; for a remainder write `mod(a, b)`",
        "**" => "write `^` for a power",
        "&" => "write `and`",
        "|" => "write `or`",
        "!" => "write `not`",
        "not" => "put brackets around `not` and what it negates",
        "=" => "write `==` to compare; a formula does not start with `=`",
        "=<" | "≤" => "write `<=`",
        "=>" | "≥" => "write `>=`",
        "<>" | "≠" => "write `!=`",
        "?" => "write `if(test, yes, no)`",
        ";" => "separate arguments with `,`",
        "×" | "x" | "∗" | "⋅" | "(" => "write `*` to multiply",
        "÷" | ":" => "write `/` to divide",
        "−" | "–" | "—" => "this is a typographic dash: type `-` for minus",
        _ => return None,
    })
}
