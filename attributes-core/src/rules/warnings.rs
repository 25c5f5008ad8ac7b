//! What is legal in rules and is probably not meant.

use std::collections::{BTreeMap, BTreeSet};

use attributes_document::{Problem, Problems};

use super::archetype::Layer;
use super::modifier::Modifier;
use super::{Compiled, Rules};
use crate::formula::decimal_comma_help;
use crate::graph;
use crate::node::NodeId;

/// Searching for cycles stops after following this many edges.
const MAX_EDGES: usize = 5_000_000;

impl Rules {
    /// What is legal here and is probably not meant: bundles that would close a cycle, alone or
    /// together, modifiers of attributes whose stacking model is `none`, and decimal commas that
    /// pass for two arguments.
    pub fn warnings(&self) -> Problems {
        let mut warnings = Problems::default();
        self.0.warn_of_ignored(&mut warnings);
        self.0.warn_of_commas(&mut warnings);
        self.0.warn_of_cycles(&mut warnings);
        warnings
    }
}

impl Compiled {
    fn layers(&self) -> impl Iterator<Item = &Layer> {
        std::iter::once(&self.root).chain(self.archetypes.items()).map(|layer| &**layer)
    }

    /// Each modifier of a bundle, with that bundle's index.
    fn bundled(&self) -> impl Iterator<Item = (usize, &Modifier)> {
        let bundles = self.bundles.items().enumerate();
        bundles.flat_map(|(index, it)| it.0.rule.modifiers.iter().map(move |it| (index, it)))
    }

    fn modifiers(&self) -> impl Iterator<Item = &Modifier> {
        let fixed = self.layers().flat_map(|layer| &layer.modifiers);
        fixed.chain(self.bundled().map(|(_, modifier)| modifier))
    }

    /// `max(level * 0,5, 1)` is a valid formula, though nobody multiplies by 0 on purpose.
    fn warn_of_commas(&self, warnings: &mut Problems) {
        let bases = self.layers().flat_map(|layer| layer.bases.values());
        let bounds = self.vocabulary.attributes.iter().flat_map(|it| it.min.iter().chain(&it.max));
        let formulas = bases.chain(bounds).chain(self.modifiers().flat_map(Modifier::formulas));
        for span in formulas.filter_map(|formula| formula.span.as_ref()) {
            let factors = span.as_str().split('*').skip(1).map(str::trim_start);
            let mut zeros = factors.filter_map(|it| it.get(..3).filter(|it| it.starts_with("0,")));
            if let Some(help) = zeros.find_map(decimal_comma_help) {
                let message = "this multiplies by 0, and the comma starts another argument";
                warnings.push(Problem::new(Some(span), message).help(help));
            }
        }
    }

    fn warn_of_ignored(&self, warnings: &mut Problems) {
        let mut seen = BTreeSet::new();
        for modifier in self.modifiers() {
            let rule = self.vocabulary.rule(modifier.target);
            if rule.model.is_off && seen.insert(modifier.target) {
                let name = &rule.name;
                let message =
                    format!("modifiers of `{name}` are ignored: its stacking model is `none`");
                warnings.push(Problem::new(modifier.value.span.as_ref(), message));
            }
        }
    }

    fn warn_of_cycles(&self, warnings: &mut Problems) {
        // For each node, the inputs that bundles can give it and that could lead back to it.
        let mut level: BTreeMap<NodeId, Vec<(NodeId, usize, &Modifier)>> = BTreeMap::new();
        for (bundle, modifier) in self.bundled() {
            for (node, input) in modifier.edges().filter(|&(a, b)| self.ranks.are_level(a, b)) {
                level.entry(node).or_default().push((input, bundle, modifier));
            }
        }
        let has_level_edge = |layer: &&Layer| {
            layer.parent.is_none() || layer.own_edges().any(|(a, b)| self.ranks.are_level(a, b))
        };
        let mut reported = BTreeSet::new();
        let mut followed = 0;
        for layer in self.layers().filter(has_level_edge) {
            for (&node, &(input, bundle, modifier)) in
                level.iter().flat_map(|(node, edges)| edges.iter().map(move |edge| (node, edge)))
            {
                if followed > MAX_EDGES {
                    let message = "too many bundles could form cycles to list them all";
                    return warnings.push(Problem::new(None, message));
                }
                let way_back = graph::shortest_path(input, node, |at| {
                    let fixed = layer.inputs(at, &self.vocabulary).map(|input| (input, None));
                    let added = level.get(&at).into_iter().flatten();
                    let mut edges: Vec<_> =
                        fixed.chain(added.map(|it| (it.0, Some(it.1)))).collect();
                    followed += edges.len();
                    edges.retain(|&(input, _)| self.ranks.are_level(at, input));
                    // The same edge from the bundle in hand needs no second bundle.
                    edges.sort_by_key(|&(_, giver)| giver.is_some_and(|giver| giver != bundle));
                    edges.into_iter()
                });
                let Some(way_back) = way_back else { continue };
                let bundles: BTreeSet<usize> =
                    way_back.iter().filter_map(|&(_, giver)| giver).chain([bundle]).collect();
                let mut ring =
                    Vec::from_iter([input].into_iter().chain(way_back.iter().map(|it| it.0)));
                ring.rotate_right(1);
                let message = self.describe_cycle(&bundles, layer, &ring);
                if reported.insert(bundles) {
                    warnings.push(Problem::new(modifier.value.span.as_ref(), message));
                }
            }
        }
    }

    fn describe_cycle(&self, bundles: &BTreeSet<usize>, layer: &Layer, ring: &[NodeId]) -> String {
        let names = bundles.iter().map(|&index| format!("`{}`", self.bundles.name(index)));
        let names = names.collect::<Vec<_>>().join(" and ");
        let owner = layer.name.as_ref().map(|name| format!(" to the archetype `{name}`"));
        let (owner, cycle) = (owner.unwrap_or_default(), self.vocabulary.cycle(ring));
        match bundles.len() {
            1 => {
                format!("the bundle {names} cannot be attached{owner}: it closes the cycle {cycle}")
            }
            _ => format!(
                "the bundles {names} cannot be attached{owner} together: they form the cycle {cycle}"
            ),
        }
    }
}
