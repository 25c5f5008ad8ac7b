//! The steps that compare what is with what should be.

use std::collections::HashSet;

use attributes_document::{Node, Problem, Problems, Span, Text, Value};
use game_attributes::{Error, Owner, ReadAttributes, Reader, ValueChange};

use super::stage::{At, Stage};
use super::step::{Action, Fields, Numbers, Step, number, read_tolerance};
use super::write::{BundleStep, Write};

pub(super) enum Check {
    Values(Values),
    Preview {
        writes: Vec<(Write, Span)>,
        of: Option<Text>,
        changes: Changes,
    },
    Poll(Changes),
    /// The owner, attribute, and base before and after of each.
    Events(Vec<(Option<Text>, Text, [f64; 2])>),
    Requires {
        bundle: BundleStep,
        unmet: Numbers,
    },
    Explain {
        attribute: Text,
        labels: Vec<Text>,
        contains: Vec<Text>,
    },
}

pub(super) struct Values {
    values: Numbers,
    /// The value of every attribute that `values` does not list.
    others: Option<(f64, Span)>,
    missing: Vec<Text>,
    faults: Vec<Text>,
    labels: Vec<Text>,
    tolerance: Option<f64>,
}

/// By attribute, its value before and after. `None` is a miss.
type Changes = Vec<(Text, [Option<f64>; 2])>;

pub(super) fn values(it: &mut Fields<'_>) -> Option<Check> {
    it.allow(["values", "others", "missing", "faults", "labels", "tolerance"]);
    if ["others", "missing", "faults"].iter().all(|key| it.step.get(key).is_none()) {
        it.has("values");
    }
    Some(Check::Values(Values {
        values: it.numbers("values"),
        others: it
            .step
            .get("others")
            .and_then(|node| Some((number(node, it.problems)?, node.span().clone()))),
        missing: it.texts("missing"),
        faults: it.texts("faults"),
        labels: it.texts("labels"),
        tolerance: read_tolerance(it.step.get("tolerance"), it.problems),
    }))
}

pub(super) fn preview(it: &mut Fields<'_>) -> Option<Check> {
    it.allow(["steps", "of", "changes"]);
    let writes = it.list("steps", |node, problems| match Step::read(node, problems)? {
        Step { action: Action::Write(write), owner: None, refused: None, span } => {
            Some((write, span))
        }
        _ => {
            problems
                .push(node.problem("a preview takes only steps that write to its own owner's set"));
            None
        }
    });
    Some(Check::Preview { writes, of: it.text("of"), changes: changes(it) })
}

pub(super) fn poll(it: &mut Fields<'_>) -> Option<Check> {
    it.allow(["changes"]);
    Some(Check::Poll(changes(it)))
}

fn changes(it: &mut Fields<'_>) -> Changes {
    let side = |node: &Node, problems: &mut Problems| match node.value() {
        Value::String(word) if word.eq_ignore_ascii_case("missing") => None,
        _ => number(node, problems),
    };
    it.has("changes");
    it.table("changes", |node, problems| match node.value() {
        Value::List(pair) if let [before, after] = &pair[..] => {
            Some([before, after].map(|it| side(it, problems)))
        }
        _ => {
            problems.push(node.problem("a change is a list of two values, as in [10, 12]"));
            None
        }
    })
}

pub(super) fn events(it: &mut Fields<'_>) -> Option<Check> {
    it.allow(["changes"]);
    Some(Check::Events(it.each("changes", ["owner", "attribute", "before", "after"], |it| {
        let [before, after] = ["before", "after"].map(|key| it.required_number(key));
        Some((it.text("owner"), it.required_text("attribute")?, [before?, after?]))
    })))
}

pub(super) fn requires(it: &mut Fields<'_>) -> Option<Check> {
    it.has("unmet");
    Some(Check::Requires { unmet: it.numbers("unmet"), bundle: BundleStep::read(it, "unmet")? })
}

pub(super) fn explain(it: &mut Fields<'_>) -> Option<Check> {
    it.allow(["attribute", "labels", "contains"]);
    let (labels, contains) = (it.texts("labels"), it.list("contains", Node::text));
    Some(Check::Explain { attribute: it.required_text("attribute")?, labels, contains })
}

impl Check {
    pub(super) fn run(&self, stage: &mut Stage, owner: Owner, span: &Span) -> Result<(), Problems> {
        let (at, tolerance) = (Some(span), stage.tolerance);
        let reader = stage.host.attributes(owner).at(at);
        match self {
            Self::Values(values) => {
                let labels = reader
                    .clone()?
                    .rules()
                    .labels(values.labels.iter().map(Text::as_str))
                    .at(at)?;
                values.check(reader?.labelled(&labels), tolerance)
            }
            Self::Preview { writes, of, changes } => {
                let preview = reader?.preview(|batch| {
                    writes.iter().try_for_each(|(it, span)| it.apply(batch, &stage.cast, span))
                });
                let of = of.as_ref().map_or(Ok(owner), |of| stage.cast.owner(of))?;
                compare(changes, &preview.and_then(|it| it.changes_of(of)).at(at)?, tolerance, span)
            }
            Self::Poll(changes) => {
                let watcher = stage.watchers.get_mut(&owner);
                let watcher = watcher
                    .ok_or_else(|| Problem::new(at, "no `watch` step has named this owner"))?;
                compare(changes, &watcher.poll(reader.ok()).at(at)?, tolerance, span)
            }
            Self::Events(wanted) => {
                let mut want = Vec::new();
                for (of, name, bases) in wanted {
                    let of = of.as_ref().map_or(Ok(owner), |of| stage.cast.owner(of))?;
                    want.push((format!("{name} of {}", stage.cast.name(of)), bases.map(Some)));
                }
                let got = stage.events.take().into_iter().map(|it| {
                    (
                        format!("{} of {}", it.name, stage.cast.name(it.owner)),
                        [it.before, it.after].map(Some),
                    )
                });
                same("the events", &want, &Vec::from_iter(got), tolerance, span)
            }
            Self::Requires { bundle, unmet } => {
                let got = reader.clone()?.unmet(bundle.make(reader?.rules())?).at(at)?;
                let got =
                    Vec::from_iter(got.into_iter().map(|it| (it.attribute, [Some(it.needed)])));
                same(
                    "the unmet requirements",
                    &by_name(unmet.iter().map(|(name, it)| (name.as_str(), [Some(*it)]))),
                    &got,
                    tolerance,
                    span,
                )
            }
            Self::Explain { attribute, labels, contains } => {
                let labels =
                    reader.clone()?.rules().labels(labels.iter().map(Text::as_str)).at(at)?;
                let tree =
                    reader?.labelled(&labels).explain(attribute.as_str()).at(attribute.span())?;
                let tree = stage.cast.with_names(&tree.to_string());
                let Some(lacking) = contains.iter().find(|it| !tree.contains(it.as_str())) else {
                    return Ok(());
                };
                let problem = Problem::new(lacking.span(), "the explanation does not contain this");
                Err(problem
                    .help(format!(
                        "it is: {}",
                        Vec::from_iter(tree.lines().map(str::trim)).join(" / ")
                    ))
                    .into())
            }
        }
    }
}

impl Values {
    /// Gives every way in which the owner differs from it.
    fn check(&self, reader: Reader<'_>, tolerance: f64) -> Result<(), Problems> {
        let tolerance = self.tolerance.unwrap_or(tolerance);
        let listed: HashSet<&str> = self.values.iter().map(|(name, _)| name.as_str()).collect();
        let others = self.others.iter().flat_map(|(want, span)| {
            let names = reader.rules().attributes().map(|(name, _)| name);
            names.filter(|name| !listed.contains(name)).map(move |name| (name, *want, Some(span)))
        });
        let values = self.values.iter().map(|(name, want)| (name.as_str(), *want, name.span()));

        let mut problems = Problems::default();
        let mut fail = |span, message| problems.push(Problem::new(span, message));
        for (name, want, span) in values.chain(others) {
            match reader.get(name) {
                Ok(got) if is_close(got, want, tolerance) => {}
                Ok(got) => fail(span, format!("`{name}` is {got}, expected {want}")),
                Err(error) => fail(span, error.to_string()),
            }
            if !self.faults.iter().any(|faulty| faulty.as_str() == name) {
                let faults = reader.faults(name).unwrap_or_default();
                faults.iter().for_each(|fault| fail(span, format!("unexpected fault: {fault}")));
            }
        }
        for name in &self.faults {
            match reader.faults(name.as_str()) {
                Ok(faults) if faults.is_empty() => {
                    fail(name.span(), format!("`{name}` has no fault, expected one"))
                }
                Ok(_) => {}
                Err(error) => fail(name.span(), error.to_string()),
            }
        }
        for name in &self.missing {
            if !matches!(reader.get(name.as_str()), Err(Error::Unknown { .. })) {
                fail(name.span(), format!("`{name}` is there, expected a miss"));
            }
        }
        problems.or(())
    }
}

type Rows<const N: usize> = Vec<(String, [Option<f64>; N])>;

fn by_name<'a, const N: usize>(rows: impl Iterator<Item = (&'a str, [Option<f64>; N])>) -> Rows<N> {
    let mut rows = Vec::from_iter(rows.map(|(name, values)| (name.to_owned(), values)));
    rows.sort_by(|a, b| a.0.cmp(&b.0));
    rows
}

fn compare(
    want: &Changes,
    got: &[ValueChange],
    tolerance: f64,
    span: &Span,
) -> Result<(), Problems> {
    let want = by_name(want.iter().map(|(name, values)| (name.as_str(), *values)));
    let got = by_name(got.iter().map(|it| (&*it.attribute, [it.before, it.after])));
    same("the changes", &want, &got, tolerance, span)
}

fn same<const N: usize>(
    what: &str,
    want: &Rows<N>,
    got: &Rows<N>,
    tolerance: f64,
    span: &Span,
) -> Result<(), Problems> {
    let agree = |(got, want): (&Option<f64>, &Option<f64>)| match (*got, *want) {
        (Some(got), Some(want)) => is_close(got, want, tolerance),
        (got, want) => got == want,
    };
    if want.len() == got.len()
        && got
            .iter()
            .zip(want)
            .all(|(got, want)| got.0 == want.0 && got.1.iter().zip(&want.1).all(agree))
    {
        return Ok(());
    }
    let [want, got] = [want, got].map(|rows| {
        let show = |value: Option<f64>| value.map_or("missing".into(), |value| value.to_string());
        let rows =
            rows.iter().map(|(name, values)| format!("{name}: {}", values.map(show).join(" to ")));
        Vec::from_iter(rows).join(", ")
    });
    Err(Problem::new(Some(span), format!("{what} are [{got}], expected [{want}]")).into())
}

fn is_close(got: f64, want: f64, tolerance: f64) -> bool {
    want.is_finite() && (got - want).abs() <= tolerance * want.abs().max(1.0)
}
