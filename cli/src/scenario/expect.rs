//! The `expect` step.

use std::collections::HashSet;

use attributes_document::{Problem, Problems, Span, Text};
use game_attributes::AttributeSet;

use super::stage::At;
use super::step::Numbers;

pub(super) struct Expectation {
    pub(super) values: Numbers,
    /// The value of every attribute that `values` does not list.
    pub(super) others: Option<(f64, Span)>,
    pub(super) tolerance: Option<f64>,
    pub(super) faults: Vec<Text>,
}

impl Expectation {
    /// Gives every way in which `set` differs from it.
    pub(super) fn check(&self, set: &AttributeSet, tolerance: f64) -> Result<(), Problems> {
        let tolerance = self.tolerance.unwrap_or(tolerance);
        let listed: HashSet<&str> = self.values.iter().map(|(name, _)| name.as_str()).collect();
        let others = self.others.iter().flat_map(|(want, span)| {
            let names = set.rules().attributes().map(|(name, _)| name);
            names.filter(|name| !listed.contains(name)).map(move |name| (name, *want, Some(span)))
        });
        let values = self.values.iter().map(|(name, want)| (name.as_str(), *want, name.span()));

        let mut problems = Problems::default();
        for (name, want, span) in values.chain(others) {
            let mut fail = |message| problems.push(Problem::new(span, message));
            match set.get(name) {
                Ok(got) if is_close(got, want, tolerance) => {}
                Ok(got) => fail(format!("`{name}` is {got}, expected {want}")),
                Err(error) => fail(error.to_string()),
            }
            if !self.faults.iter().any(|faulty| faulty.as_str() == name) {
                let faults = set.faults(name).unwrap_or_default();
                faults.iter().for_each(|fault| fail(format!("unexpected fault: {fault}")));
            }
        }
        for name in &self.faults {
            match set.faults(name.as_str()).at(name) {
                Ok(faults) if faults.is_empty() => {
                    problems.push(Problem::new(
                        name.span(),
                        format!("`{name}` has no fault, expected one"),
                    ));
                }
                Ok(_) => {}
                Err(unknown) => problems.append(unknown),
            }
        }
        problems.or(())
    }
}

fn is_close(got: f64, want: f64, tolerance: f64) -> bool {
    want.is_finite() && (got - want).abs() <= tolerance * want.abs().max(1.0)
}
