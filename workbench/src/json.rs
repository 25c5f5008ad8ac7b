//! Explanations and problems as JSON.

use game_attributes::{Contribution, Explained, Explanation, Part, Problem, Span, Verdict};
use serde_json::{Value, json};

/// A list with an object for each attribute that went into a value, that value's first. Their `inputs`
/// are places in the list.
pub fn explanation_json(explanation: &Explanation) -> Value {
    explanation.all().iter().map(explained).collect()
}

fn explained(it: &Explained) -> Value {
    json!({
        "attribute": it.attribute,
        // As text, since many readers of JSON round a large number.
        "owner": it.owner.map(|owner| owner.to_bits().to_string()),
        "value": it.value,
        "base": it.base,
        "is_set": it.is_set,
        "formula": it.formula,
        "place": it.span.as_ref().map(place),
        "modifiers": Value::from_iter(it.modifiers.iter().map(contribution)),
        "model": it.model,
        "stacked": it.stacked,
        "rounded": it.round.map(|round| round.apply(it.stacked)),
        "bound": it.bound.map(|(part, value)| json!({
            "side": if part == Part::Min { "min" } else { "max" },
            "value": value,
            "place": it.bound_span.as_ref().map(place),
        })),
        "faults": Value::from_iter(it.faults.iter().map(ToString::to_string)),
        "inputs": it.inputs,
        "is_cut": it.is_cut,
    })
}

fn contribution(it: &Contribution) -> Value {
    json!({
        "from": it.origin.to_string(),
        "tag": it.tag,
        "value": it.value,
        "formula": it.formula,
        "condition": it.condition,
        "description": it.description,
        "counted": it.verdict == Verdict::Counted,
        "why_not": it.why_not(),
        "place": it.span.as_ref().map(place),
    })
}

/// Its `message`, `help` and `place`, and as `excerpt` its text with what is before and after on that line.
pub fn problem_json(problem: &Problem) -> Value {
    const AROUND: usize = 80;
    let excerpt = problem.span.as_ref().map(|span| {
        let (line, marked) = span.in_line();
        let [start, end] = [marked.start.saturating_sub(AROUND), marked.end + AROUND]
            .map(|it| line.floor_char_boundary(it));
        [&line[start..marked.start], &line[marked.clone()], &line[marked.end..end]]
    });
    json!({ "message": problem.message, "help": problem.help, "place": problem.span.as_ref().map(place), "excerpt": excerpt })
}

fn place(span: &Span) -> Value {
    json!({ "file": span.path().display().to_string(), "line": span.line(), "column": span.column() })
}
