//! `attributes check`

use std::path::Path;

use annotate_snippets::Level;
use anstream::{eprint, eprintln, println};
use game_attributes::GameRules;

use crate::Outcome;
use crate::report::{count, render};

pub(crate) fn check(path: &Path) -> Outcome {
    let Some(GameRules { attributes: rules, .. }) = load(path) else { return Outcome::Failure };
    let warnings = rules.warnings();
    eprint!("{}", render(&Level::WARNING, &warnings));
    println!(
        "ok: {}, {}, {}{}",
        count(rules.attributes().len(), "attribute"),
        count(rules.archetypes().len(), "archetype"),
        count(rules.bundles().len(), "bundle"),
        if warnings.is_empty() {
            String::new()
        } else {
            format!("; {}", count(warnings.len(), "warning"))
        },
    );
    Outcome::Success
}

/// Loads rules, or reports all that is wrong with them.
pub(crate) fn load(path: &Path) -> Option<GameRules> {
    let report = |problems: &_| {
        eprintln!("{}{}", render(&Level::ERROR, problems), count(problems.len(), "problem"));
    };
    GameRules::load(path).inspect_err(report).ok()
}
