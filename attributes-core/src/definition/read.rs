//! The schema of a rules file.

use attributes_document::{Fields, FromNode, Node, Notes, Problems, Text, Value};

use super::{
    ArchetypeDef, AttributeDef, BundleDef, FormulaDef, IncludeDef, LabelsDef, LinkDef, ModelDef,
    ModifierDef, Rows, RulesBuilder, TableDef, Visibility, Written,
};
use crate::Round;

/// The sections of other systems, which are left to them. They all bear on play.
#[doc(hidden)]
pub const SECTIONS_OF_SYSTEMS: [&str; 6] =
    ["health", "statuses", "recipes", "crafting", "adapters", "netcode"];
/// What an archetype says to them.
#[doc(hidden)]
pub const OTHERS_OF_ARCHETYPE: [&str; 5] =
    ["health", "immune_to", "inventory", "station", "adapters"];
/// What is left to others too, and bears on no play.
const OTHER_KEYS: [&str; 2] = ["migrations", "$schema"];

impl RulesBuilder {
    /// Adds the definitions of one file.
    pub(super) fn read(&mut self, file: &Node) {
        let problems = &mut self.problems;
        #[rustfmt::skip]
        let keys = [
            "version", "stacking", "include", "tags", "labels", "modifiers",
            "models", "attributes", "tables", "archetypes", "bundles", "links",
        ];
        let (notes, [version, stacking, _, tags, labels, modifiers, sections @ ..]) =
            file.definition_with(keys, &[&SECTIONS_OF_SYSTEMS[..], &OTHER_KEYS].concat(), problems);
        let [models, attributes, tables, archetypes, bundles, links] = sections;

        self.notes.description = self.notes.description.take().or(notes.description);
        self.notes.meta = self.notes.meta.take().or(notes.meta);
        if let Some(node) = version {
            match *node.value() {
                Value::Integer(number) if let Ok(version) = number.try_into() => {
                    self.version.state("version", version, Some(node.span()), problems);
                }
                _ => problems.push(node.problem("`version` must be a whole number, 0 or more")),
            }
        }
        if let Some(model) = stacking.and_then(|node| node.text(problems)) {
            self.stacking.state("stacking", model.to_string(), model.span(), problems);
        }
        self.tags.extend(texts(tags, problems));
        self.labels.extend(texts(labels, problems));
        self.links.extend(named(links, LinkDef::read, problems));
        self.modifiers.extend(read_modifiers(modifiers, problems));
        self.models.extend(named(models, ModelDef::read, problems));
        self.attributes.extend(named(attributes, AttributeDef::read, problems));
        self.tables.extend(named(tables, TableDef::read, problems));
        self.archetypes.extend(named(archetypes, ArchetypeDef::read, problems));
        self.bundles.extend(named(bundles, BundleDef::read, problems));
    }
}

fn texts(list: Option<&Node>, problems: &mut Problems) -> Vec<Text> {
    list.map_or_default(|list| list.texts(problems))
}

/// Reads each entry of a table. One with problems stays, so that its name is still known.
fn named<T>(
    table: Option<&Node>,
    read: fn(&Node, &mut Problems) -> T,
    problems: &mut Problems,
) -> Vec<(Text, T)> {
    let entries = table.map_or_default(|table| table.entries(problems));
    entries.iter().map(|(name, node)| (name.clone(), read(node, problems))).collect()
}

fn read_modifiers(list: Option<&Node>, problems: &mut Problems) -> Vec<ModifierDef> {
    list.and_then(|list| Vec::from_node(list, problems)).unwrap_or_default()
}

/// Reads a definition that is either the value of `key` alone, or a table with `key` and notes.
fn with_notes<'a>(node: &'a Node, key: &str, problems: &mut Problems) -> (Notes, Option<&'a Node>) {
    if !matches!(node.value(), Value::Table(_)) {
        return (Notes::default(), Some(node));
    }
    let (notes, [value]) = node.definition([key], problems);
    (notes, node.require(key, value, problems))
}

impl FromNode for FormulaDef {
    fn from_node(node: &Node, problems: &mut Problems) -> Option<Self> {
        Some(Self::read(node, problems))
    }
}

impl FormulaDef {
    fn read(node: &Node, problems: &mut Problems) -> Self {
        let span = Some(node.span().clone());
        match node.value() {
            Value::Integer(number) => Self(Written::Number(*number as f64, span)),
            Value::Float(number) => Self(Written::Number(*number, span)),
            Value::String(formula) => Text::new(formula, span).into(),
            other => {
                let mut problem = node.expected("a number or a formula");
                problem.help = match other {
                    Value::Bool(_) => Some("write 1 for true and 0 for false".into()),
                    Value::List(_) => {
                        Some("in TOML, top-level keys come before the first [section]".into())
                    }
                    _ => None,
                };
                problems.push(problem);
                0.into()
            }
        }
    }
}

impl FromNode for AttributeDef {
    fn from_node(node: &Node, problems: &mut Problems) -> Option<Self> {
        Some(Self::read(node, problems))
    }
}

impl AttributeDef {
    fn read(node: &Node, problems: &mut Problems) -> Self {
        if !matches!(node.value(), Value::Table(_)) {
            return Self::new(FormulaDef::read(node, problems));
        }
        let keys = ["base", "min", "max", "round", "stacking", "on_change", "visibility"];
        let (notes, [base, min, max, round, stacking, on_change, visibility]) =
            node.definition(keys, problems);
        let [base, min, max] =
            [base, min, max].map(|node| node.map(|node| FormulaDef::read(node, problems)));
        Self {
            base: base.unwrap_or(0.into()),
            min,
            max,
            round: round.and_then(|node| node.word("rounding", &Round::WORDS, problems)),
            stacking: stacking.and_then(|node| node.text(problems)),
            on_change: on_change.and_then(|node| node.text(problems)),
            visibility: visibility
                .and_then(|it| it.word("visibility", &Visibility::WORDS, problems)),
            notes,
        }
    }
}

impl FromNode for ModifierDef {
    fn from_node(node: &Node, problems: &mut Problems) -> Option<Self> {
        let (notes, [attribute, value, tag, when, labels, capture]) =
            node.definition(["attribute", "value", "tag", "when", "labels", "capture"], problems);
        let attribute = node.require("attribute", attribute, problems);
        let value = node.require("value", value, problems);
        let [attribute, tag] = [attribute, tag].map(|node| node?.text(problems));
        let [value, when] = [value, when].map(|node| Some(FormulaDef::read(node?, problems)));
        let labels = labels.map_or_default(|node| LabelsDef::read(node, problems));
        let is_captured = capture.and_then(|node| node.flag(problems)).unwrap_or(false);
        let value = value.unwrap_or(0.into());
        Some(Self { attribute: attribute?, value, tag, when, labels, is_captured, notes })
    }
}

impl LabelsDef {
    fn read(node: &Node, problems: &mut Problems) -> Self {
        let lists = match node.value() {
            Value::Table(_) => node.definition(["all", "any", "none"], problems).1,
            _ => [Some(node), None, None],
        };
        let [all, any, none] = lists.map(|list| texts(list, problems));
        Self { all, any, none }
    }
}

impl BundleDef {
    fn read(node: &Node, problems: &mut Problems) -> Self {
        node.fields(problems, Self::from_fields)
    }

    /// Reads a bundle as a rules file writes it, from a table that may have other keys too.
    #[doc(hidden)]
    pub fn from_fields(it: &mut Fields<'_>) -> Self {
        let includes = it.node("include").map_or_default(|list| list.items(it.problems));
        Self {
            params: it.get("params").unwrap_or_default(),
            modifiers: read_modifiers(it.node("modifiers"), it.problems),
            includes: includes
                .iter()
                .filter_map(|one| IncludeDef::read(one, it.problems))
                .collect(),
            requires: it.get("requires").unwrap_or_default(),
            notes: it.notes(),
        }
    }
}

impl IncludeDef {
    fn read(node: &Node, problems: &mut Problems) -> Option<Self> {
        if !matches!(node.value(), Value::Table(_)) {
            return node.text(problems).map(Self::new);
        }
        let (_, [bundle, params]) = node.definition(["bundle", "params"], problems);
        let params = named(params, FormulaDef::read, problems);
        Some(Self { bundle: node.require("bundle", bundle, problems)?.text(problems)?, params })
    }
}

impl LinkDef {
    fn read(node: &Node, problems: &mut Problems) -> Self {
        let (notes, [unbound, inverse]) = node.definition(["unbound", "inverse"], problems);
        let inverse = inverse.and_then(|node| node.text(problems));
        Self { unbound: named(unbound, FormulaDef::read, problems), inverse, notes }
    }
}

impl ArchetypeDef {
    fn read(node: &Node, problems: &mut Problems) -> Self {
        let (notes, [extends, bases, modifiers]) =
            node.definition_with(["extends", "base", "modifiers"], &OTHERS_OF_ARCHETYPE, problems);
        Self {
            extends: extends.and_then(|node| node.text(problems)),
            bases: named(bases, FormulaDef::read, problems),
            modifiers: read_modifiers(modifiers, problems),
            notes,
        }
    }
}

impl ModelDef {
    fn read(node: &Node, problems: &mut Problems) -> Self {
        let (notes, formula) = with_notes(node, "formula", problems);
        Self { formula: formula.map_or(0.into(), |node| FormulaDef::read(node, problems)), notes }
    }
}

impl TableDef {
    fn read(node: &Node, problems: &mut Problems) -> Self {
        let (notes, values) = with_notes(node, "values", problems);
        let rows = match values.map(|node| (node, node.value())) {
            Some((_, Value::List(rows))) => Self::rows(rows, problems),
            other => {
                let wanted = "a list of numbers or of [x, y] points";
                other.into_iter().for_each(|(node, _)| problems.push(node.expected(wanted)));
                Rows::List(vec![0.into()])
            }
        };
        Self { rows, notes }
    }

    fn rows(rows: &[Node], problems: &mut Problems) -> Rows {
        if !matches!(rows.first().map(Node::value), Some(Value::List(_))) {
            return Rows::List(rows.iter().map(|row| FormulaDef::read(row, problems)).collect());
        }
        let point = |row: &Node| match row.value() {
            Value::List(pair) if let [x, y] = &pair[..] => {
                Some([x, y].map(|number| FormulaDef::read(number, problems)))
            }
            _ => {
                problems.push(row.problem("a point is a list of two numbers, as in [1, 100]"));
                None
            }
        };
        Rows::Points(rows.iter().filter_map(point).collect())
    }
}
