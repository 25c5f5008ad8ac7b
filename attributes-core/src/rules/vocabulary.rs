//! What formulas and modifiers can name, and validating those that name it.

use std::sync::Arc;

use attributes_document::{Problem, Problems, Span, Suggestion, Text};

use super::RulesId;
use super::attribute::{Attribute, AttributeRule, NameHash};
use super::link::{Link, LinkId};
use super::model::Model;
use super::models::Models;
use super::modifier::{LabelTest, Modifier};
use super::term::Tag;
use crate::catalog::Catalog;
use crate::definition::LabelsDef;
use crate::formula::{Formula, Names, Place, Table, TagId, Tags, flaw_in_name};
use crate::node::NodeId;
use crate::{AttributeDef, ModifierDef, NameKind};

#[derive(Clone)]
pub(crate) struct Vocabulary {
    /// The names of the attributes, in the order of their nodes.
    pub(crate) names: Catalog<()>,
    /// In the same order.
    pub(crate) attributes: Vec<Arc<AttributeRule>>,
    pub(super) tables: Catalog<Arc<Table>>,
    pub(super) models: Arc<Models>,
    pub(crate) tags: Arc<Tags>,
    pub(super) labels: Catalog<Arc<str>>,
    pub(crate) links: Catalog<Link>,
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

    pub(super) fn modifier(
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
        let labels = self.label_test(&modifier.labels, problems);
        let target = NodeId::of_attribute(self.names.resolve(name, problems)?);
        if self.rule(target).through.is_some() {
            let problem = Problem::new(
                name.span(),
                format!("`{name}` is another owner's, and cannot be modified"),
            );
            problems.push(
                problem.help("attach the modifier to that owner, or let it read through a link"),
            );
        }

        let written = modifier.tag.as_ref();
        let tag = written.map_or("flat", Text::as_str);
        let tag = self.tag(&self.rule(target).model, tag).unwrap_or_else(|| {
            problems.push(self.unread_tag(target, tag, written.unwrap_or(name).span()));
            self.rule(target).model.tag(TagId::UNREAD)
        });
        Some(Modifier {
            target,
            model: self.rule(target).model.clone(),
            tag,
            value,
            when,
            labels,
            first_param: 0,
            written_in: None,
            description: modifier.notes.description.as_deref().map(Arc::from),
        })
    }

    fn label_test(&self, labels: &LabelsDef, problems: &mut Problems) -> Option<Arc<LabelTest>> {
        let [all, any, none] = [&labels.all, &labels.any, &labels.none].map(|labels| {
            for label in labels.iter().filter(|label| self.labels.index_of(label).is_none()) {
                let nearest = Suggestion::nearest(label, self.labels.names().take(1_000));
                let help = nearest.map_or("list it in `labels`".into(), |it| it.to_string());
                problems.push(
                    Problem::new(label.span(), format!("unknown label `{label}`")).help(help),
                );
            }
            <Box<[_]>>::from_iter(labels.iter().map(|label| label.as_str().into()))
        });
        (all.len() + any.len() + none.len() > 0).then(|| Arc::new(LabelTest { all, any, none }))
    }

    /// The tag `name`, if a modifier under `model` may have it.
    #[inline]
    pub(crate) fn tag(&self, model: &Model, name: &str) -> Option<Tag> {
        // Providers come here at each read, nearly always with this one.
        model.flat.filter(|_| name == "flat").or_else(|| self.any_tag(model, name))
    }

    fn any_tag(&self, model: &Model, name: &str) -> Option<Tag> {
        match self.tags.id(name) {
            Some(id) if model.tags.contains(&id) || self.tags.is_listed(name) => {
                Some(model.tag(id))
            }
            id => model.is_off.then(|| model.tag(id.unwrap_or(TagId::UNREAD))),
        }
    }

    pub(crate) fn unread_tag(&self, target: NodeId, name: &str, span: Option<&Span>) -> Problem {
        let AttributeRule { name: attribute, model, .. } = &**self.rule(target);
        let message = format!(
            "the tag `{name}` is not read by `{}`, the stacking model of `{attribute}`",
            model.name
        );
        let known = model.tags.iter().map(|&id| self.tags.name(id));
        let nearest = Suggestion::nearest(name, known.chain(self.tags.listed()));
        Problem::new(span, message)
            .help(nearest.map_or("list it in `tags` to allow it".into(), |it| it.to_string()))
    }

    /// Adds the rule of the next attribute, whose handles are to have the id `rules`.
    pub(super) fn add_attribute(
        &mut self,
        rules: RulesId,
        name: &Text,
        definition: &AttributeDef,
        problems: &mut Problems,
    ) {
        let [min, max] =
            [("min", &definition.min), ("max", &definition.max)].map(|(key, bound)| {
                let subject = format_args!("the {key} of `{name}`");
                Some(Formula::compile(
                    bound.as_ref()?,
                    subject,
                    self.names(),
                    Place::Plain,
                    problems,
                ))
            });
        if let (Some(min), Some(max)) = (&min, &max)
            && let (Some(low), Some(high)) = (min.as_number(), max.as_number())
            && low > high
        {
            let message = format!("the min of `{name}`, {low}, is above its max, {high}");
            problems.push(Problem::new(min.span.as_ref(), message));
        }
        let link = name.split_once('.').and_then(|(link, _)| self.links.index_of(link));
        self.attributes.push(Arc::new(AttributeRule {
            handle: Attribute {
                rules,
                node: NodeId::of_attribute(self.attributes.len()),
                name: NameHash::of(name),
            },
            name: name.as_str().into(),
            model: self.models.find(definition.stacking.as_ref(), problems).clone(),
            round: definition.round,
            min,
            max,
            on_change: definition.on_change.as_deref().map(Box::from),
            visibility: definition.visibility,
            through: link.map(LinkId),
            logged: Default::default(),
        }));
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
            problems.push(Problem::twice(format_args!("the {kind} `{name}`"), name, first));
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
