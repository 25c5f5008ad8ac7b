//! Comparing a receipt, an event or the like with the part of it that a step spells out.

use attributes_document::{FromNode, Node, Problems, Value as Want};
use game_attributes::Owner;
use serde_json::Value;

use super::stage::Stage;
use super::step::{Done, Number};

/// The keys whose values are owners.
const OWNERS: &[&str] =
    &["owner", "attacker", "healer", "killer", "source", "crafter", "place", "on", "belongs_on"];

impl Stage {
    /// A table need list only some keys, and a list must be whole. `false` stands for nothing.
    pub(super) fn compare(&self, what: &str, want: &Node, mut got: Value) -> Done {
        let mut problems = Problems::default();
        self.name_owners(&mut got);
        self.differences(what, want, &got, &mut problems);
        problems.or(())
    }

    fn name_owners(&self, value: &mut Value) {
        match value {
            Value::Array(items) => items.iter_mut().for_each(|it| self.name_owners(it)),
            Value::Object(entries) => {
                for (key, value) in entries {
                    match value.as_u64().filter(|_| OWNERS.contains(&key.as_str())) {
                        Some(id) => *value = self.cast.name(Owner::from_bits(id)).into(),
                        None => self.name_owners(value),
                    }
                }
            }
            _ => {}
        }
    }

    fn differences(&self, what: &str, want: &Node, got: &Value, problems: &mut Problems) {
        let is_same = match (want.value(), got) {
            (Want::Table(wanted), Value::Object(got)) => {
                for (key, want) in wanted {
                    match got.get(key.as_str()) {
                        Some(got) => self.differences(&format!("`{key}`"), want, got, problems),
                        None if got.is_empty() => {
                            problems.push(want.problem(format!("{what} is empty")))
                        }
                        None => problems.unknown("key", key, got.keys().map(String::as_str)),
                    }
                }
                true
            }
            (Want::List(wanted), Value::Array(got)) if wanted.len() == got.len() => {
                wanted
                    .iter()
                    .zip(got)
                    .for_each(|(want, got)| self.differences(what, want, got, problems));
                true
            }
            (Want::Bool(want), Value::Bool(got)) => want == got,
            (Want::Bool(false) | Want::Null, Value::Null) => true,
            (Want::String(want), Value::String(got)) => want == got,
            (Want::Integer(want), Value::Number(got)) if !got.is_f64() => {
                got.as_i64() == Some(*want)
            }
            (_, Value::Number(got)) => (got.as_f64().zip(Number::from_node(want, problems)))
                .is_none_or(|(got, Number(want))| is_close(got, want, self.tolerance)),
            _ => false,
        };
        if !is_same {
            let want_text = Vec::from_iter(want.span().as_str().split_whitespace()).join(" ");
            let verb = if got.is_array() { "are" } else { "is" };
            problems.push(want.problem(format!("{what} {verb} {got}, expected {want_text}")));
        }
    }
}

pub(super) fn is_close(got: f64, want: f64, tolerance: f64) -> bool {
    want.is_finite() && (got - want).abs() <= tolerance * want.abs().max(1.0)
}
