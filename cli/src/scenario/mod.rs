//! `attributes test`: scenario files, the unit tests of a game's numbers.

mod cast;
mod clients;
mod compare;
mod crafting;
mod expect;
mod happening;
mod health;
mod owners;
mod saves;
mod stage;
mod statuses;
mod step;
mod time;
mod write;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use annotate_snippets::Level;
use anstream::{print, println};
use attributes_document::{Files, FromNode, Node, Problem, Problems, Value, read_file};
use game_attributes::GameRules;

use crate::Outcome;
use crate::report::render;
use stage::Stage;
use step::{Step, read_tolerance};

const DEFAULT_TOLERANCE: f64 = 1e-9;

pub(crate) fn test(files: &[PathBuf]) -> Outcome {
    let mut run = Run::default();
    files.iter().for_each(|file| run.file(file));
    println!("{} passed, {} failed", run.passed, run.failed);
    if run.failed == 0 { Outcome::Success } else { Outcome::Failure }
}

#[derive(Default)]
struct Run {
    passed: usize,
    failed: usize,
    /// Rules files, which many scenarios may name.
    loaded: BTreeMap<PathBuf, Result<Rc<GameRules>, Problems>>,
}

impl Run {
    /// Runs a file's scenarios. If the file itself is invalid they all fail, and at least one does.
    fn file(&mut self, path: &Path) {
        let file = match Node::load(path, read_file, None) {
            Ok(file) => file,
            Err(problems) => return self.fail(1, &problems),
        };
        let mut problems = Problems::default();
        let (_, [rules, tolerance, scenarios]) =
            file.definition(["rules", "tolerance", "scenarios"], &mut problems);
        let tolerance = read_tolerance(tolerance, &mut problems).unwrap_or(DEFAULT_TOLERANCE);
        let rules = rules.and_then(|rules| self.rules(rules, &mut problems));
        let scenarios = scenarios.map_or_default(|list| list.items(&mut problems));
        if scenarios.is_empty() {
            let problem = Problem::new(None, format!("`{}` has no scenarios", path.display()));
            problems.push(problem.help("if it is a rules file, use `attributes check`"));
        }
        if !problems.is_empty() {
            return self.fail(scenarios.len().max(1), &problems);
        }
        for (index, scenario) in scenarios.iter().enumerate() {
            let Err(problems) = self.scenario(scenario, rules.as_ref(), tolerance) else {
                self.passed += 1;
                continue;
            };
            match scenario.get("name").map(Node::value) {
                Some(Value::String(name)) => {
                    println!("FAILED: {}", name.replace(char::is_control, " "))
                }
                _ => println!("FAILED: scenario {}", index + 1),
            }
            self.fail(1, &problems);
        }
    }

    fn scenario(
        &mut self,
        scenario: &Node,
        rules: Option<&Rc<GameRules>>,
        tolerance: f64,
    ) -> Result<(), Problems> {
        let mut problems = Problems::default();
        let (_, [name, own_rules, own_tolerance, steps]) =
            scenario.definition(["name", "rules", "tolerance", "steps"], &mut problems);
        name.map(|name| name.text(&mut problems));
        let tolerance = read_tolerance(own_tolerance, &mut problems).unwrap_or(tolerance);
        let steps = scenario.require("steps", steps, &mut problems);
        let steps = steps.map_or_default(|list| list.items(&mut problems));
        let steps: Vec<_> =
            steps.iter().filter_map(|step| Step::from_node(step, &mut problems)).collect();
        let rules = match (own_rules, rules) {
            (None, Some(rules)) => Some(rules.clone()),
            _ => scenario
                .require("rules", own_rules, &mut problems)
                .and_then(|it| self.rules(it, &mut problems)),
        };
        let Some(rules) = rules.filter(|_| problems.is_empty()) else { return Err(problems) };
        let mut stage = Stage::new(rules, tolerance);
        steps.iter().try_for_each(|step| stage.run(step))
    }

    fn rules(&mut self, rules: &Node, problems: &mut Problems) -> Option<Rc<GameRules>> {
        let load = || load_rules(rules).map(Rc::new);
        let rules = match rules.value() {
            Value::String(path) => {
                self.loaded.entry(rules.span().beside(path)).or_insert_with(load).clone()
            }
            _ => load(),
        };
        rules.map_err(|found| problems.append(found)).ok()
    }

    fn fail(&mut self, scenarios: usize, problems: &Problems) {
        print!("{}", render(&Level::ERROR, problems));
        self.failed += scenarios;
    }
}

/// Rules as a scenario gives them: by a path, or inline.
fn load_rules(rules: &Node) -> Result<GameRules, Problems> {
    match rules.value() {
        Value::String(path) => GameRules::load(rules.span().beside(path)),
        Value::Table(_) => {
            GameRules::from_files(Files::default().document(rules.clone(), read_file))
        }
        _ => Err(rules.expected("the path of a rules file, or a table of rules").into()),
    }
}
