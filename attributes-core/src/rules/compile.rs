//! The one validation that all definitions go through.

use std::sync::Arc;

use attributes_document::{Notes, Problem, Problems, Text};
use foldhash::HashMap;

use super::archetype::{self, Layer};
use super::bundle::Source;
use super::contents::pack_all;
use super::extension::Family;
use super::models::Models;
use super::modifier::Modifier;
use super::order::Ranks;
use super::vocabulary::{Vocabulary, check_name, distinct};
use super::{Bundle, Compiled, Rules, RulesId, link};
use crate::catalog::Catalog;
use crate::definition::{Rows, TableDef};
use crate::formula::{self, Names, Table};
use crate::node::NodeId;
use crate::{AttributeDef, FormulaDef, LinkDef, NameKind, RulesBuilder, graph};

impl Rules {
    pub(crate) fn compile(mut definitions: RulesBuilder) -> Result<Self, Problems> {
        let mut found = std::mem::take(&mut definitions.problems);
        let (problems, listed_bundles) = (&mut found, definitions.bundles.len());
        definitions.bundles.append(&mut definitions.unlisted_bundles);
        let own = distinct(NameKind::Attribute, &definitions.attributes, problems);
        own.iter().for_each(|(name, _)| check_name(NameKind::Attribute, name, problems));
        let links = distinct(NameKind::Link, &definitions.links, problems);
        let linked = link::attributes(&links, problems);
        let attributes = layout(&definitions, &Vec::from_iter(own.iter().copied().chain(&linked)));
        let id = RulesId::next();
        let vocabulary = vocabulary(id, &definitions, &attributes, &links, problems);

        let bases = attributes.iter().map(|(name, attribute)| (name, &attribute.base));
        let root = Layer::compile(None, None, bases, &definitions.modifiers, &vocabulary, problems);
        let archetypes =
            archetype::compile_all(&definitions.archetypes, &root, &vocabulary, problems);
        let contents = pack_all(&definitions.bundles, &vocabulary, problems);

        let layers = || archetype::layers(&root, &archetypes);
        let edges = || layers().flat_map(Layer::own_edges);
        Ranks::new(&vocabulary, edges()).check_cycles(layers(), &vocabulary, problems);
        found.or(())?;

        let modifiers = contents.items().flat_map(|contents| &contents.modifiers);
        let ranks = Ranks::new(&vocabulary, edges().chain(modifiers.flat_map(Modifier::edges)));
        let bundles = contents
            .map(|name, it| Bundle::assemble(id, Source::Named(name.clone()), it.clone(), &ranks));
        let listing = own.iter().filter_map(|(name, _)| vocabulary.names.index_of(name));
        Ok(Self(Arc::new(Compiled {
            id,
            version: definitions.version.0.as_ref().map_or(1, |(version, _)| *version),
            listing: listing.map(NodeId::of_attribute).collect(),
            notes: notes(&definitions).into(),
            own_notes: definitions.notes.clone(),
            vocabulary,
            root,
            archetypes: archetypes.into(),
            bundles: bundles.into(),
            listed_bundles,
            ranks,
            defined: Vec::new(),
            family: Family::Authored(Default::default()),
            heritage: Arc::default(),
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
    id: RulesId,
    definitions: &RulesBuilder,
    attributes: &[&(Text, AttributeDef)],
    links: &[&(Text, LinkDef)],
    problems: &mut Problems,
) -> Vocabulary {
    let mut names = Catalog::new(NameKind::Attribute);
    // A name with a dot in it is refused, but may also be that of a link's attribute.
    let is_new = |(name, _): &&&(Text, AttributeDef)| names.len() == names.add(name, ());
    let attributes = Vec::from_iter(attributes.iter().filter(is_new));
    let mut tables = Catalog::new(NameKind::Table);
    for (name, definition) in distinct(NameKind::Table, &definitions.tables, problems) {
        check_name(NameKind::Table, name, problems);
        tables.add(name, Arc::new(table(name, definition, problems)));
    }
    let mut labels = Catalog::new(NameKind::Label);
    definitions.labels.iter().for_each(|label| _ = labels.add(label, label.as_str().into()));
    let (models, tags) =
        Models::compile(definitions, Names { attributes: &names, tables: &tables }, problems);
    let (models, tags, links) =
        (models.into(), tags.into(), link::compile(links, &names, problems));
    let mut vocabulary =
        Vocabulary { names, attributes: Vec::new(), tables, models, tags, labels, links };
    attributes.iter().for_each(|(name, it)| vocabulary.add_attribute(id, name, it, problems));
    vocabulary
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
        (NameKind::Link, of(&definitions.links, |it| &it.notes)),
        (NameKind::Model, of(&definitions.models, |it| &it.notes)),
        (NameKind::Table, of(&definitions.tables, |it| &it.notes)),
    ])
}
