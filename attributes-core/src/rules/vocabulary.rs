//! What formulas and modifiers can name, and validating those that name it.

use std::sync::Arc;

use attributes_document::{Problem, Problems, Suggestion, Text};

use super::attribute::AttributeRule;
use super::bundle::Contents;
use super::model::Tag;
use super::modifier::Modifier;
use crate::catalog::Catalog;
use crate::formula::{self, Formula, Names, Place, Table, TagId, Tags, flaw_in_name};
use crate::node::NodeId;
use crate::{BundleDef, ModifierDef, NameKind};

pub(crate) struct Vocabulary {
    /// The names of the attributes, in the order of their nodes.
    pub(crate) names: Catalog<()>,
    /// In the same order.
    pub(crate) attributes: Box<[Arc<AttributeRule>]>,
    pub(super) tables: Catalog<Arc<Table>>,
    pub(super) tags: Tags,
}

impl Vocabulary {
    pub(super) fn names(&self) -> Names<'_> {
        Names { attributes: &self.names, tables: &self.tables }
    }

    /// The value of every attribute.
    pub(crate) fn nodes(&self) -> impl Iterator<Item = NodeId> + use<> {
        (0..self.attributes.len()).map(NodeId::of_attribute)
    }

    pub(crate) fn rule(&self, node: NodeId) -> &Arc<AttributeRule> {
        &self.attributes[node.attribute()]
    }

    /// The node as a formula writes it.
    pub(crate) fn spell(&self, node: NodeId) -> String {
        let name = &self.rule(node).name;
        if node.is_base() { format!("base_of({name})") } else { name.to_string() }
    }

    pub(super) fn bundle(
        &self,
        bundle: &BundleDef,
        name: Option<&str>,
        problems: &mut Problems,
    ) -> Contents {
        let known_problems = problems.len();
        let mut params = Catalog::new(NameKind::Parameter);
        for (name, default) in distinct(NameKind::Parameter, &bundle.params, problems) {
            check_name(NameKind::Parameter, name, problems);
            if self.names.index_of(name).is_some() {
                let message = format!("the parameter `{name}` has the name of an attribute");
                problems.push(Problem::new(name.span(), message));
            }
            let subject = format_args!("the parameter `{name}`");
            params.add(name, formula::constant(default, subject, problems));
        }
        let modifiers = self.modifiers(&bundle.modifiers, &params, problems).into();
        if let Some(name) = name {
            problems.locate_since(known_problems, || format!("in the bundle `{name}`"));
        }
        Contents { params, modifiers }
    }

    pub(super) fn modifiers(
        &self,
        modifiers: &[ModifierDef],
        params: &Catalog<f64>,
        problems: &mut Problems,
    ) -> Vec<Modifier> {
        modifiers.iter().filter_map(|modifier| self.modifier(modifier, params, problems)).collect()
    }

    fn modifier(
        &self,
        modifier: &ModifierDef,
        params: &Catalog<f64>,
        problems: &mut Problems,
    ) -> Option<Modifier> {
        let name = &modifier.attribute;
        let mut compile = |part, formula| {
            let subject = format_args!("the {part} of a modifier of `{name}`");
            Formula::compile(formula, subject, self.names(), Place::Bundle(params), problems)
        };
        let value = compile("value", &modifier.value);
        let when = modifier.when.as_ref().map(|when| compile("condition", when));
        let target = NodeId::of_attribute(self.names.resolve(name, problems)?);

        let written = modifier.tag.as_ref();
        let tag = self.tag(target, written.map_or("flat", Text::as_str));
        let tag = tag.unwrap_or_else(|mut problem| {
            problem.span = written.unwrap_or(name).span().cloned();
            problems.push(problem);
            self.rule(target).model.tag(TagId::UNREAD)
        });
        Some(Modifier { target, model: self.rule(target).model.clone(), tag, value, when })
    }

    /// The tag `name`, if a modifier of `target` may have it.
    fn tag(&self, target: NodeId, name: &str) -> Result<Tag, Problem> {
        let AttributeRule { name: attribute, model, .. } = &**self.rule(target);
        match self.tags.id(name) {
            Some(id) if model.tags.contains(&id) || self.tags.is_listed(name) => Ok(model.tag(id)),
            id if model.is_off => Ok(model.tag(id.unwrap_or(TagId::UNREAD))),
            _ => {
                let message = format!(
                    "the tag `{name}` is not read by `{}`, the stacking model of `{attribute}`",
                    model.name
                );
                let known = model.tags.iter().map(|&id| self.tags.name(id));
                let nearest = Suggestion::nearest(name, known.chain(self.tags.listed()));
                let help =
                    nearest.map_or("list it in `tags` to allow it".into(), |it| it.to_string());
                Err(Problem::new(None, message).help(help))
            }
        }
    }
}

/// The first definition of each name. Any other is a problem.
pub(super) fn distinct<'a, T>(
    kind: NameKind,
    definitions: &'a [(Text, T)],
    problems: &mut Problems,
) -> Vec<&'a (Text, T)> {
    let mut seen = foldhash::HashMap::default();
    let is_first = |(name, _): &&'a (Text, T)| {
        let first: &Text = seen.entry(name.as_str()).or_insert(name);
        let is_first = std::ptr::eq(first, name);
        if !is_first {
            let mut problem =
                Problem::new(name.span(), format!("the {kind} `{name}` is defined twice"));
            problem.help = first.span().map(|span| format!("it is also defined at {span}"));
            problems.push(problem);
        }
        is_first
    };
    definitions.iter().filter(is_first).collect()
}

/// Adds a problem if no formula could mention `name`.
pub(super) fn check_name(kind: NameKind, name: &Text, problems: &mut Problems) {
    if let Some(flaw) = flaw_in_name(name) {
        let message = format!("`{name}` cannot be the name of this {kind}: {flaw}");
        problems.push(Problem::new(name.span(), message));
    }
}
