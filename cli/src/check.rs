//! `attributes check`

use std::path::Path;

use annotate_snippets::Level;
use anstream::{eprint, eprintln, println};
use attributes_workbench::problem_json;
use game_attributes::{GameRules, Problems};

use crate::Outcome;
use crate::report::{count, print_json, render};

pub(crate) fn check(path: &Path, json: bool) -> Outcome {
    if json {
        return check_as_json(path);
    }
    let Some(game) = load(path) else { return Outcome::Failure };
    let (rules, warnings) = (&game.attributes, game.warnings());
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

fn check_as_json(path: &Path) -> Outcome {
    let list = |all: &Problems| Vec::from_iter(all.iter().map(problem_json));
    let (errors, warnings, outcome) = match GameRules::load(path) {
        Ok(rules) => (Vec::new(), list(&rules.warnings()), Outcome::Success),
        Err(problems) => (list(&problems), Vec::new(), Outcome::Failure),
    };
    print_json(&serde_json::json!({ "errors": errors, "warnings": warnings }));
    outcome
}

/// Loads rules, or reports all that is wrong with them.
pub(crate) fn load(path: &Path) -> Option<GameRules> {
    GameRules::load(path).inspect_err(report).ok()
}

pub(crate) fn report(problems: &Problems) {
    eprintln!("{}{}", render(&Level::ERROR, problems), count(problems.len(), "problem"));
}
