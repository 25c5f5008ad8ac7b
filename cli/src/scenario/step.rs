//! The schema of a scenario's steps.

use attributes_document::{Node, Problems, Span, Text, Value};
use game_attributes::parse_number;

use super::expect::{self, Check};
use super::write::{self, Write};

pub(super) struct Step {
    pub(super) span: Span,
    pub(super) owner: Option<Text>,
    /// The step must fail with a message that contains this.
    pub(super) refused: Option<Text>,
    pub(super) action: Action,
}

pub(super) enum Action {
    Spawn {
        archetype: Option<Text>,
        parent: Option<Text>,
        has_attributes: bool,
    },
    Despawn,
    Reparent(Option<Text>),
    Activate(bool),
    /// Attaches a provider that gives each `(attribute, tag, value)`.
    Provide {
        key: Text,
        modifiers: Vec<(Text, Text, f64)>,
    },
    Enable {
        key: Text,
        is_enabled: bool,
    },
    Snapshot(Text),
    Watch(Vec<Text>),
    Write(Write),
    Check(Check),
}

pub(super) type Numbers = Vec<(Text, f64)>;

/// The keys that every step may have.
pub(super) const COMMON: [&str; 3] = ["do", "owner", "refused"];

/// One step as it is being read.
pub(super) struct Fields<'a> {
    pub(super) step: &'a Node,
    pub(super) problems: &'a mut Problems,
}

type ReadAction = fn(&mut Fields<'_>) -> Option<Action>;

const ACTIONS: [(&str, ReadAction); 21] = [
    ("spawn", spawn),
    ("despawn", |it| it.allow([]).then_some(Action::Despawn)),
    ("reparent", |it| it.allow(["parent"]).then(|| Action::Reparent(it.text("parent")))),
    ("activate", |it| it.allow(["active"]).then(|| Action::Activate(it.flag("active")))),
    ("provide", provide),
    ("enable", enable),
    ("snapshot", |it| {
        it.allow(["name"]).then(|| Action::Snapshot(it.text("name").unwrap_or_default()))
    }),
    ("watch", |it| {
        (it.allow(["attributes"]) & it.has("attributes"))
            .then(|| Action::Watch(it.texts("attributes")))
    }),
    ("set", |it| write::values(it).map(Write::Set).map(Action::Write)),
    ("adjust", |it| write::values(it).map(Write::Adjust).map(Action::Write)),
    ("attach", |it| write::attach(it).map(Action::Write)),
    ("detach", |it| write::detach(it).map(Action::Write)),
    ("link", |it| write::link(it).map(Action::Write)),
    ("define", |it| write::define(it).map(Action::Write)),
    ("restore", |it| write::restore(it).map(Action::Write)),
    ("expect", |it| expect::values(it).map(Action::Check)),
    ("preview", |it| expect::preview(it).map(Action::Check)),
    ("poll", |it| expect::poll(it).map(Action::Check)),
    ("events", |it| expect::events(it).map(Action::Check)),
    ("requires", |it| expect::requires(it).map(Action::Check)),
    ("explain", |it| expect::explain(it).map(Action::Check)),
];

impl Step {
    pub(super) fn read(step: &Node, problems: &mut Problems) -> Option<Self> {
        step.entries(problems);
        let read =
            step.require("do", step.get("do"), problems)?.word("step", &ACTIONS, problems)?;
        let fields = &mut Fields { step, problems };
        let (owner, refused) = (fields.text("owner"), fields.text("refused"));
        Some(Self { span: step.span().clone(), owner, refused, action: read(fields)? })
    }
}

fn spawn(it: &mut Fields<'_>) -> Option<Action> {
    it.allow(["archetype", "parent", "attributes"]);
    let (archetype, has_attributes) = (it.text("archetype"), it.flag("attributes"));
    if archetype.is_some() && !has_attributes {
        it.problems.push(it.step.problem("an owner with no attributes has no archetype"));
    }
    Some(Action::Spawn { archetype, parent: it.text("parent"), has_attributes })
}

fn provide(it: &mut Fields<'_>) -> Option<Action> {
    it.allow(["key", "modifiers"]);
    let modifiers = it.each("modifiers", ["attribute", "tag", "value"], |it| {
        Some((
            it.required_text("attribute")?,
            it.text("tag").unwrap_or("flat".into()),
            it.required_number("value")?,
        ))
    });
    Some(Action::Provide { key: it.required_text("key")?, modifiers })
}

fn enable(it: &mut Fields<'_>) -> Option<Action> {
    it.allow(["key", "enabled"]);
    Some(Action::Enable { key: it.required_text("key")?, is_enabled: it.flag("enabled") })
}

/// Each reader notes a problem, and gives nothing, if its key has the wrong shape.
impl Fields<'_> {
    /// Whether the step has no key but `keys` and the common ones.
    pub(super) fn allow<const N: usize>(&mut self, keys: [&str; N]) -> bool {
        let known_problems = self.problems.len();
        self.step.definition_with(keys, &COMMON, self.problems);
        self.problems.len() == known_problems
    }

    /// Whether the step has `key`, which it must.
    pub(super) fn has(&mut self, key: &str) -> bool {
        self.step.require(key, self.step.get(key), self.problems).is_some()
    }

    pub(super) fn text(&mut self, key: &str) -> Option<Text> {
        self.step.get(key)?.text(self.problems)
    }

    pub(super) fn required_text(&mut self, key: &str) -> Option<Text> {
        self.has(key).then(|| self.text(key))?
    }

    pub(super) fn texts(&mut self, key: &str) -> Vec<Text> {
        self.step.get(key).map(|list| list.texts(self.problems)).unwrap_or_default()
    }

    /// True if it is left out.
    fn flag(&mut self, key: &str) -> bool {
        self.step.get(key).and_then(|node| node.flag(self.problems)).unwrap_or(true)
    }

    pub(super) fn required_number(&mut self, key: &str) -> Option<f64> {
        number(self.step.require(key, self.step.get(key), self.problems)?, self.problems)
    }

    pub(super) fn numbers(&mut self, key: &str) -> Numbers {
        self.table(key, number)
    }

    pub(super) fn table<T>(
        &mut self,
        key: &str,
        read: impl Fn(&Node, &mut Problems) -> Option<T>,
    ) -> Vec<(Text, T)> {
        let entries =
            self.step.get(key).map(|table| table.entries(self.problems)).unwrap_or_default();
        entries
            .iter()
            .filter_map(|(name, node)| Some((name.clone(), read(node, self.problems)?)))
            .collect()
    }

    /// Reads a required list of tables that may have `keys`.
    pub(super) fn each<T, const N: usize>(
        &mut self,
        key: &str,
        keys: [&str; N],
        read: impl Fn(&mut Fields<'_>) -> Option<T>,
    ) -> Vec<T> {
        let read = |step: &Node, problems: &mut Problems| {
            step.definition(keys, problems);
            read(&mut Fields { step, problems })
        };
        self.list(key, read)
    }

    /// Reads a required list.
    pub(super) fn list<T>(
        &mut self,
        key: &str,
        read: impl Fn(&Node, &mut Problems) -> Option<T>,
    ) -> Vec<T> {
        let list = self.step.require(key, self.step.get(key), self.problems);
        let items = list.map(|list| list.items(self.problems)).unwrap_or_default();
        items.iter().filter_map(|item| read(item, self.problems)).collect()
    }
}

/// A bare `nan` or `inf` passes, so that a step can show that it is refused.
pub(super) fn number(node: &Node, problems: &mut Problems) -> Option<f64> {
    let number = match node.value() {
        Value::Integer(number) => Ok(*number as f64),
        Value::Float(number) => Ok(*number),
        Value::String(text) => parse_number(Text::new(text, Some(node.span().clone()))),
        _ => Err(node.expected("a number").into()),
    };
    number.map_err(|found| problems.append(found)).ok()
}

pub(super) fn read_tolerance(node: Option<&Node>, problems: &mut Problems) -> Option<f64> {
    let tolerance = number(node?, problems)?;
    if !(0.0..f64::INFINITY).contains(&tolerance) {
        problems.push(node?.problem("a tolerance is a finite number, 0 or more"));
    }
    Some(tolerance)
}
