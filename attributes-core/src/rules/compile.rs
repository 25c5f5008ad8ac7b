//! The one validation that all definitions go through.

use std::sync::Arc;

use attributes_document::{Notes, Problem, Problems, Text};
use foldhash::HashMap;

use super::archetype::{self, Layer};
use super::attribute::AttributeRule;
use super::model::{Model, STANDARD, STANDARD_TAGS};
use super::modifier::Modifier;
use super::order::Ranks;
use super::vocabulary::{Vocabulary, check_name, distinct};
use super::{Bundle, Compiled, Rules, RulesId};
use crate::catalog::Catalog;
use crate::definition::{Rows, TableDef};
use crate::formula::{self, Formula, Names, Place, Table, TagReader, Tags};
use crate::node::NodeId;
use crate::{AttributeDef, FormulaDef, NameKind, RulesBuilder, graph};

impl Rules {
    pub(crate) fn compile(mut definitions: RulesBuilder) -> Result<Self, Problems> {
        let mut found = std::mem::take(&mut definitions.problems);
        let problems = &mut found;
        let attributes = distinct(NameKind::Attribute, &definitions.attributes, problems);
        let vocabulary = vocabulary(&definitions, &layout(&definitions, &attributes), problems);

        let bases = attributes.iter().map(|(name, attribute)| (name, &attribute.base));
        let root = Layer::compile(None, None, bases, &definitions.modifiers, &vocabulary, problems);
        let archetypes =
            archetype::compile_all(&definitions.archetypes, &root, &vocabulary, problems);
        let bundles = distinct(NameKind::Bundle, &definitions.bundles, problems).into_iter();
        let bundles = bundles.map(|(name, it)| (name, vocabulary.bundle(it, Some(name), problems)));
        let contents: Vec<_> = bundles.collect();

        let layers = || archetype::layers(&root, &archetypes);
        let modifiers = contents.iter().flat_map(|(_, contents)| &contents.modifiers);
        let edges = || layers().flat_map(Layer::own_edges);
        Ranks::new(&vocabulary, edges()).check_cycles(layers(), &vocabulary, problems);
        found.or(())?;
        let ranks = Ranks::new(&vocabulary, edges().chain(modifiers.flat_map(Modifier::edges)));

        let id = RulesId::next();
        let mut bundles = Catalog::new(NameKind::Bundle);
        for (name, contents) in contents {
            bundles.add(name, Bundle::assemble(id, Some(name.as_str().into()), contents, &ranks));
        }
        let listing = attributes.iter().filter_map(|(name, _)| vocabulary.names.index_of(name));
        Ok(Self(Arc::new(Compiled {
            id,
            version: definitions.version.0.as_ref().map_or(1, |(version, _)| *version),
            listing: listing.map(NodeId::of_attribute).collect(),
            notes: notes(&definitions),
            own_notes: definitions.notes.clone(),
            vocabulary,
            root,
            archetypes,
            bundles,
            ranks,
        })))
    }
}

/// The attributes, each after those that its formulas seem to mention. Any order gives the same
/// values; this one makes most reads a single pass over one page.
fn layout<'a>(
    definitions: &RulesBuilder,
    attributes: &[&'a (Text, AttributeDef)],
) -> Vec<&'a (Text, AttributeDef)> {
    let indices: HashMap<&str, usize> =
        attributes.iter().enumerate().map(|(index, (name, _))| (name.as_str(), index)).collect();
    let mut inputs = vec![Vec::new(); attributes.len()];
    let mut note = |attribute: &str, formula: &FormulaDef| {
        if let Some(&index) = indices.get(attribute) {
            let mentioned = formula::words(formula.text()).filter_map(|word| indices.get(word));
            inputs[index].extend(mentioned);
        }
    };
    for (name, AttributeDef { base, min, max, .. }) in attributes {
        [base].into_iter().chain(min).chain(max).for_each(|formula| note(name, formula));
    }
    let archetypes = || definitions.archetypes.iter().map(|(_, archetype)| archetype);
    archetypes().flat_map(|it| &it.bases).for_each(|(name, base)| note(name, base));
    let of_bundles = definitions.bundles.iter().flat_map(|(_, bundle)| &bundle.modifiers);
    let of_archetypes = archetypes().flat_map(|archetype| &archetype.modifiers);
    for modifier in definitions.modifiers.iter().chain(of_archetypes).chain(of_bundles) {
        modifier.formulas().for_each(|formula| note(&modifier.attribute, formula));
    }
    graph::inputs_first(&inputs).into_iter().map(|index| attributes[index]).collect()
}

fn vocabulary(
    definitions: &RulesBuilder,
    attributes: &[&(Text, AttributeDef)],
    problems: &mut Problems,
) -> Vocabulary {
    let mut names = Catalog::new(NameKind::Attribute);
    for (name, _) in attributes {
        check_name(NameKind::Attribute, name, problems);
        names.add(name, ());
    }
    let mut tables = Catalog::new(NameKind::Table);
    for (name, definition) in distinct(NameKind::Table, &definitions.tables, problems) {
        check_name(NameKind::Table, name, problems);
        tables.add(name, Arc::new(table(name, definition, problems)));
    }
    let known = Names { attributes: &names, tables: &tables };
    let mut tags = Tags::new(definitions.tags.iter().map(Text::as_str), STANDARD_TAGS);
    let models = Models::compile(definitions, known, &mut tags, problems);
    let default = definitions.stacking.0.as_ref().map(|(name, at)| Text::new(name, at.clone()));
    let default = default.as_ref().map_or(&models.standard, |name| models.find(name, problems));
    let rules = attributes.iter().enumerate().map(|(index, (name, definition))| {
        let model =
            definition.stacking.as_ref().map_or(default, |name| models.find(name, problems));
        Arc::new(attribute(
            NodeId::of_attribute(index),
            name,
            definition,
            model.clone(),
            known,
            problems,
        ))
    });
    Vocabulary { attributes: rules.collect(), names, tables, tags }
}

fn attribute(
    node: NodeId,
    name: &Text,
    definition: &AttributeDef,
    model: Arc<Model>,
    names: Names<'_>,
    problems: &mut Problems,
) -> AttributeRule {
    let [min, max] = [("min", &definition.min), ("max", &definition.max)].map(|(key, bound)| {
        let subject = format_args!("the {key} of `{name}`");
        Some(Formula::compile(bound.as_ref()?, subject, names, Place::Plain, problems))
    });
    if let (Some(min), Some(max)) = (&min, &max)
        && let (Some(low), Some(high)) = (min.as_number(), max.as_number())
        && low > high
    {
        let message = format!("the min of `{name}`, {low}, is above its max, {high}");
        problems.push(Problem::new(min.span.as_ref(), message));
    }
    let (name, logged) = (name.as_str().into(), Default::default());
    AttributeRule { node, name, model, round: definition.round, min, max, logged }
}

fn table(name: &Text, definition: &TableDef, problems: &mut Problems) -> Table {
    let known_problems = problems.len();
    let mut number = |it| formula::constant(it, format_args!("an entry of `{name}`"), problems);
    match &definition.rows {
        Rows::List(list) if !list.is_empty() => Table::List(list.iter().map(number).collect()),
        Rows::Points(written) if !written.is_empty() => {
            let points: Box<[_]> =
                written.iter().map(|it| it.each_ref().map(&mut number)).collect();
            let falling = points.windows(2).position(|pair| pair[0][0] >= pair[1][0]);
            if let Some(at) = falling.filter(|_| problems.len() == known_problems) {
                let (before, after) = (points[at][0], points[at + 1][0]);
                let message =
                    format!("the points of `{name}` must rise in x: {after} follows {before}");
                problems.push(Problem::new(written[at + 1][0].span(), message));
            }
            Table::Points(points)
        }
        _ => {
            problems.push(Problem::new(name.span(), format!("the table `{name}` is empty")));
            Table::List([0.0].into())
        }
    }
}

struct Models {
    standard: Arc<Model>,
    none: Arc<Model>,
    all: Catalog<Arc<Model>>,
}

impl Models {
    fn compile(
        definitions: &RulesBuilder,
        names: Names<'_>,
        tags: &mut Tags,
        problems: &mut Problems,
    ) -> Self {
        let mut compile = |name: &str, formula: &FormulaDef, problems: &mut Problems| {
            let (mut read, known_problems) = (Vec::new(), problems.len());
            let place = Place::Model(TagReader { tags, read: &mut read });
            let subject = format_args!("the stacking model `{name}`");
            let formula = Formula::compile(formula, subject, names, place, problems);
            // A broken model takes any tag, since nobody knows which it was meant to read.
            let is_off = name == "none" || problems.len() > known_problems;
            Arc::new(Model::new(name, formula, read, is_off))
        };
        let mut all = Catalog::new(NameKind::Model);
        let [standard, none] = [("standard", STANDARD), ("none", "base")].map(|(name, formula)| {
            let model = compile(name, &formula.into(), problems);
            all.add(name, model.clone());
            model
        });
        let mut models = Self { standard, none, all };
        for (name, model) in distinct(NameKind::Model, &definitions.models, problems) {
            if models.built_in(name).is_some() {
                let message =
                    format!("the stacking model `{name}` is built in: choose another name");
                problems.push(Problem::new(name.span(), message));
            }
            models.all.add(name, compile(name, &model.formula, problems));
        }
        models
    }

    fn built_in(&self, name: &str) -> Option<&Arc<Model>> {
        [&self.standard, &self.none].into_iter().find(|model| model.name.eq_ignore_ascii_case(name))
    }

    fn find(&self, name: &Text, problems: &mut Problems) -> &Arc<Model> {
        let defined = || self.all.resolve(name, problems).map(|index| &self.all[index]);
        self.built_in(name).or_else(defined).unwrap_or(&self.none)
    }
}

/// The notes of the definitions that have any.
fn notes(definitions: &RulesBuilder) -> HashMap<NameKind, HashMap<String, Notes>> {
    fn of<T>(list: &[(Text, T)], notes: fn(&T) -> &Notes) -> HashMap<String, Notes> {
        let all = list.iter().map(|(name, definition)| (name, notes(definition)));
        let given = all.filter(|(_, notes)| notes.description.is_some() || notes.meta.is_some());
        given.map(|(name, notes)| (name.to_string(), notes.clone())).collect()
    }
    HashMap::from_iter([
        (NameKind::Attribute, of(&definitions.attributes, |it| &it.notes)),
        (NameKind::Archetype, of(&definitions.archetypes, |it| &it.notes)),
        (NameKind::Bundle, of(&definitions.bundles, |it| &it.notes)),
        (NameKind::Model, of(&definitions.models, |it| &it.notes)),
        (NameKind::Table, of(&definitions.tables, |it| &it.notes)),
    ])
}
