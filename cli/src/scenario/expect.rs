//! The steps that compare what is with what should be.

use std::collections::HashSet;

use attributes_document::{Fields, FromNode, Node, Problem, Problems, Span, Text, Value};
use game_attributes::{Error, Owner, ReadAttributes, Reader, ValueChange};

use super::compare::is_close;
use super::stage::{At, Stage};
use super::step::{Action, Kind, Number, Numbers, Step, each, on_owner, read_tolerance};
use super::write::{BundleStep, Write};

/// So many wrong values of one step are explained, so deep.
const MAX_TREES: usize = 3;
const TREE_DEPTH: usize = 3;

enum Check {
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

struct Values {
    values: Numbers,
    /// The value of every attribute that `values` does not list.
    others: Option<(Number, Span)>,
    missing: Vec<Text>,
    faults: Vec<Text>,
    labels: Vec<Text>,
    tolerance: Option<f64>,
}

/// By attribute, its value before and after. `None` is a miss.
type Changes = Vec<(Text, [Option<f64>; 2])>;

pub(super) const STEPS: &[Kind] = &[
    ("expect", |it| values(it).into_action()),
    ("preview", |it| preview(it).into_action()),
    ("poll", |it| Check::Poll(changes(it)).into_action()),
    ("events", |it| events(it).into_action()),
    ("requires", |it| {
        let unmet = it.require("unmet").unwrap_or_default();
        Check::Requires { unmet, bundle: BundleStep::read(it)? }.into_action()
    }),
    ("explain", |it| {
        let (labels, contains) =
            (it.or("labels", Vec::new()), it.require("contains").unwrap_or_default());
        Check::Explain { attribute: it.require("attribute")?, labels, contains }.into_action()
    }),
];

fn values(it: &mut Fields<'_>) -> Check {
    let needs_values = ["others", "missing", "faults"].iter().all(|key| it.node(key).is_none());
    let [missing, faults, labels] =
        ["missing", "faults", "labels"].map(|key| it.or(key, Vec::new()));
    Check::Values(Values {
        values: if needs_values { it.require("values") } else { it.get("values") }
            .unwrap_or_default(),
        others: it.get("others").zip(it.node("others").map(|node| node.span().clone())),
        missing,
        faults,
        labels,
        tolerance: read_tolerance(it.node("tolerance"), it.problems),
    })
}

fn preview(it: &mut Fields<'_>) -> Check {
    let steps: Vec<Step> = it.require("steps").unwrap_or_default();
    let writes = steps.into_iter().filter_map(|step| match step {
        Step { action: Action::Write(write), owner: None, refused: None, span } => {
            Some((write, span))
        }
        Step { span, .. } => {
            let message = "a preview takes only steps that write to its own owner's set";
            it.problems.push(Problem::new(Some(&span), message));
            None
        }
    });
    Check::Preview { writes: writes.collect(), of: it.get("of"), changes: changes(it) }
}

fn changes(it: &mut Fields<'_>) -> Changes {
    let side = |node: &Node, problems: &mut Problems| match node.value() {
        Value::String(word) if word.eq_ignore_ascii_case("missing") => None,
        _ => Number::from_node(node, problems).map(f64::from),
    };
    let changes: Vec<(Text, Node)> = it.require("changes").unwrap_or_default();
    let changes = changes.into_iter().filter_map(|(name, node)| match node.value() {
        Value::List(pair) if let [before, after] = &pair[..] => {
            Some((name, [before, after].map(|node| side(node, it.problems))))
        }
        _ => {
            it.problems.push(node.problem("a change is a list of two values, as in [10, 12]"));
            None
        }
    });
    changes.collect()
}

fn events(it: &mut Fields<'_>) -> Check {
    Check::Events(each(it, "changes", |it| {
        let [before, after] = ["before", "after"].map(|key| it.require::<Number>(key));
        Some((it.get("owner"), it.require("attribute")?, [before?.0, after?.0]))
    }))
}

impl Check {
    fn into_action(self) -> Option<Action> {
        on_owner(move |stage, owner, span| self.run(stage, owner, span))
    }

    fn run(&self, stage: &mut Stage, owner: Owner, span: &Span) -> Result<(), Problems> {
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
                    &by_name(unmet.iter().map(|(name, it)| (name.as_str(), [Some(it.0)]))),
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
            names.filter(|name| !listed.contains(name)).map(move |name| (name, want.0, Some(span)))
        });
        let values = self.values.iter().map(|(name, want)| (name.as_str(), want.0, name.span()));

        let mut problems = Problems::default();
        let mut wrong = Vec::new();
        let mut fail = |span, message| problems.push(Problem::new(span, message));
        for (name, want, span) in values.chain(others) {
            match reader.get(name) {
                Ok(got) if is_close(got, want, tolerance) => {}
                Ok(got) => wrong.push((
                    name,
                    Problem::new(span, format!("`{name}` is {got}, expected {want}")),
                )),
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
        for (count, (name, mut problem)) in wrong.into_iter().enumerate() {
            let tree = (count < MAX_TREES).then(|| reader.explain(name).ok()).flatten();
            problem.help = tree.map(|it| format!("{:#}", it.to_depth(TREE_DEPTH)));
            problems.push(problem);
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
