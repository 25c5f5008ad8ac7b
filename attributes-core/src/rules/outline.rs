//! All that rules define, as names and as text, for those who compare two sets of rules.

use attributes_document::NameKind;

use super::contents::{Contents, Inner};
use super::{Layer, Modifier, Rules, Vocabulary, archetype};
use crate::formula::Formula;

impl Rules {
    /// The names of one kind that they define. For a kind that is not theirs, there are none.
    pub fn names(&self, kind: NameKind) -> Vec<&str> {
        let Vocabulary { tables, models, tags, labels, links, .. } = &self.0.vocabulary;
        match kind {
            NameKind::Attribute => self.attributes().map(|(name, _)| name).collect(),
            NameKind::Archetype => self.archetypes().collect(),
            NameKind::Bundle => self.bundles().collect(),
            NameKind::Model => models.names().collect(),
            NameKind::Table => tables.names().collect(),
            NameKind::Tag => tags.names().collect(),
            NameKind::Label => labels.names().collect(),
            NameKind::Link => links.names().collect(),
            _ => Vec::new(),
        }
    }

    /// Lines that two sets of rules share only if they do the same, to take a fingerprint of. The
    /// order of definitions, their files and their notes leave no trace in them. Each starts with
    /// a kind and a name.
    #[doc(hidden)]
    pub fn outline(&self) -> Vec<String> {
        let words = &self.0.vocabulary;
        let mut lines = vec![format!("version {}", self.version())];
        for rule in &words.attributes {
            let bounds = [&rule.min, &rule.max].map(|it| it.as_ref().map(spell));
            let rest = (bounds, rule.round, &rule.on_change, rule.visibility);
            lines.push(format!("attribute {} {} {rest:?}", rule.name, spell(&rule.model.formula)));
        }
        for Layer { name, parent, bases, modifiers, .. } in
            archetype::layers(&self.0.root, &self.0.archetypes)
        {
            let of = |otherwise: &str| {
                name.as_ref().map_or(otherwise.into(), |it| format!("archetype {it:?}"))
            };
            let base =
                |(&it, base)| format!("{} {} = {}", of("attribute"), words.spell(it), spell(base));
            lines.extend(bases.iter().map(base));
            lines.extend(
                modifiers
                    .iter()
                    .map(|it| format!("{} {}", of("modifier"), words.outline_modifier(it))),
            );
            lines.extend(
                parent
                    .iter()
                    .map(|it| format!("{} extends {:?}", of(""), it.name.as_deref().unwrap_or(""))),
            );
        }
        let bundles = self.bundles().zip(self.0.bundles.items());
        lines.extend(bundles.map(|(name, it)| {
            format!("bundle {name:?} {}", words.outline_bundle(&it.0.rule.contents))
        }));
        let tables = words.tables.names().zip(words.tables.items());
        lines.extend(tables.map(|(name, table)| format!("table {name} {table:?}")));
        let links = words.links.names().zip(words.links.items());
        lines.extend(links.map(|(name, link)| format!("link {name} {:?}", link.inverse)));
        lines.extend(words.labels.names().map(|name| format!("label {name:?}")));
        lines.extend(words.tags.listed().map(|name| format!("tag {name:?}")));
        lines.extend(
            words.models.formulas().map(|(name, it)| format!("model {name:?} {}", spell(it))),
        );
        lines.sort_unstable();
        lines
    }
}

impl Vocabulary {
    fn outline_modifier(&self, it: &Modifier) -> String {
        let labels = it.labels.as_ref().map(|it| [&it.all, &it.any, &it.none]);
        let rest =
            (self.tags.name(it.tag.id()), it.when.as_ref().map(spell), labels, it.first_param);
        format!("{} {} {rest:?}", self.spell(it.target), spell(&it.value))
    }

    fn outline_bundle(
        &self,
        Contents { params, inner, modifiers, requirements }: &Contents,
    ) -> String {
        let inner = inner.iter().map(|it| match it {
            Inner::Default(value) => format!("{value:?}"),
            Inner::Passed(it) => spell(&it.formula),
            Inner::Captured(node, _, it) => format!("{} {}", self.spell(*node), spell(&it.formula)),
        });
        let required =
            requirements.iter().map(|(node, it)| (self.spell(*node), spell(&it.formula)));
        let params = Vec::from_iter(params.names().zip(params.items()));
        let modifiers = Vec::from_iter(modifiers.iter().map(|it| self.outline_modifier(it)));
        format!("{:?}", (params, Vec::from_iter(inner), modifiers, Vec::from_iter(required)))
    }
}

fn spell(formula: &Formula) -> String {
    match formula.as_number() {
        Some(number) => format!("{number:?}"),
        // A file may break a long formula with either kind of line ending.
        None => {
            formula.text.iter().flat_map(|it| it.split_whitespace()).collect::<Vec<_>>().join(" ")
        }
    }
}
