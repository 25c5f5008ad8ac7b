//! The words, numbers and symbols of a formula.

use std::ops::Range;

use winnow::ascii::{digit0, digit1};
use winnow::combinator::{alt, not, opt, preceded, terminated};
use winnow::error::EmptyError;
use winnow::token::{any, one_of, take_while};
use winnow::{LocatingSlice, Parser};

/// The words that no definition may take as its name, in any letter case.
const RESERVED: [&str; 4] = ["base", "and", "or", "not"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Token<'a> {
    Number(f64),
    Word(&'a str),
    /// An operator, a bracket, or any character that has no place in a formula.
    Symbol(&'a str),
    End,
}

type Input<'a> = LocatingSlice<&'a str>;

/// The tokens of `text`, each with its bytes.
pub(super) fn tokens(text: &str) -> impl Iterator<Item = (Token<'_>, Range<usize>)> {
    let mut input = LocatingSlice::new(text);
    std::iter::from_fn(move || {
        // A dot joins a link and an attribute into one word.
        let name = || take_while(1.., is_name_character);
        let word = (name(), opt(('.', name()))).take().map(Token::Word);
        let pair = alt(("<=", ">=", "==", "!=", "=<", "=>", "<>", "**"));
        let symbol = alt((pair, any.take())).map(Token::Symbol);
        let token = alt((number.map(Token::Number), word, symbol)).with_span();
        preceded(take_while(0.., char::is_whitespace), token).parse_next(&mut input).ok()
    })
}

fn number(input: &mut Input<'_>) -> Result<f64, EmptyError> {
    let digits = alt(((digit1, opt(('.', digit0))).void(), ('.', digit1).void())).take();
    let exponent = preceded(one_of(['e', 'E']), (opt(one_of(['+', '-'])), digit1).take());
    // Digits that run on into letters are a name, such as `2h_damage`.
    let whole = terminated((digits, opt(exponent)), not(one_of(is_name_character)));
    (whole, opt('%'))
        .verify_map(|((digits, exponent), percent): ((&str, Option<&str>), Option<char>)| {
            // Moving the point is exact, where dividing by 100 would round a second time.
            let exponent: i64 = exponent.map_or(Ok(0), str::parse).ok()?;
            let exponent = exponent.saturating_sub(if percent.is_some() { 2 } else { 0 });
            format!("{digits}e{exponent}").parse().ok()
        })
        .parse_next(input)
}

fn is_name_character(character: char) -> bool {
    unicode_ident::is_xid_continue(character)
}

/// The words in `text`, whether or not it is a valid formula.
pub(crate) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|it| it != '.' && !is_name_character(it)).filter(|word| !word.is_empty())
}

/// Why a formula could not mention `name`, if it could not.
pub(crate) fn flaw_in_name(name: &str) -> Option<&'static str> {
    match tokens(name).next() {
        _ if is_reserved(name) => Some("it is a reserved word"),
        Some((Token::Word(word), _)) if word == name && !name.contains('.') => None,
        Some((Token::Number(_), bytes)) if bytes.len() == name.len() => Some("it is a number"),
        _ => Some("a name has only letters, digits and `_`"),
    }
}

pub(super) fn is_reserved(word: &str) -> bool {
    RESERVED.iter().any(|reserved| reserved.eq_ignore_ascii_case(word))
}
