//! The names in the text of a formula, which need not be valid under any rules.

use std::ops::Range;

use attributes_document::{Fate, NameKind, Patch};

use super::resolve::is_reducer;
use super::token::{Token, is_reserved, tokens};

/// Shows `patch` each name in a formula, and gives the formula with the new names, if there are any.
/// All else keeps its spelling. Also says whether every name is still there.
///
/// A parameter looks like an attribute, and is shown as one. In a formula that `is_a_model`, reducers
/// name tags.
#[doc(hidden)]
pub fn patch_formula(
    formula: &str,
    is_a_model: bool,
    patch: &mut dyn Patch,
) -> (Option<String>, bool) {
    let (mut renamed, mut copied, mut is_whole) = (String::new(), 0, true);
    for (kind, bytes) in mentions(formula, is_a_model) {
        match patch.name(kind.named(&formula[bytes.clone()])) {
            Fate::Kept => {}
            Fate::Removed => is_whole = false,
            Fate::Renamed(name) => {
                renamed.extend([&formula[copied..bytes.start], &name]);
                copied = bytes.end;
            }
        }
    }
    ((copied > 0).then(|| renamed + &formula[copied..]), is_whole)
}

/// What the words of an argument are.
#[derive(Clone, Copy, PartialEq)]
enum Argument {
    Plain,
    Table,
    Term,
}

fn mentions(formula: &str, is_a_model: bool) -> Vec<(NameKind, Range<usize>)> {
    let tokens = Vec::from_iter(tokens(formula));
    // One for each open bracket.
    let (mut open, mut found) = (Vec::new(), Vec::new());
    for (index, (token, bytes)) in tokens.iter().enumerate() {
        let at = |index: usize| tokens.get(index).map(|it| it.0);
        match (*token, at(index + 1)) {
            (Token::Symbol("["), _) => open.push(Argument::Plain),
            (Token::Symbol("("), _) => open.push(match at(index.wrapping_sub(1)) {
                Some(Token::Word(word)) if word.eq_ignore_ascii_case("position") => Argument::Table,
                Some(Token::Word(word)) if is_a_model && is_reducer(word) => Argument::Term,
                _ => Argument::Plain,
            }),
            (Token::Symbol(")" | "]"), _) => _ = open.pop(),
            (Token::Symbol(","), _) => {
                open.last_mut().into_iter().for_each(|it| *it = Argument::Plain)
            }
            (Token::Word(word), next) if is_reserved(word) || next == Some(Token::Symbol("(")) => {}
            (Token::Word(word), next) => {
                let is_table =
                    next == Some(Token::Symbol("[")) || open.last() == Some(&Argument::Table);
                match word.find('.') {
                    _ if is_table => found.push((NameKind::Table, bytes.clone())),
                    _ if open.contains(&Argument::Term) => {
                        let is_tag = !word.eq_ignore_ascii_case("rank");
                        found.extend(is_tag.then(|| (NameKind::Tag, bytes.clone())));
                    }
                    None => found.push((NameKind::Attribute, bytes.clone())),
                    Some(dot) => found.extend([
                        (NameKind::Link, bytes.start..bytes.start + dot),
                        (NameKind::Attribute, bytes.start + dot + 1..bytes.end),
                    ]),
                }
            }
            _ => {}
        }
    }
    found
}
