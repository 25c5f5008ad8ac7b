//! What is legal in rules and is probably not meant.

use std::collections::{BTreeMap, BTreeSet};

use attributes_document::{Problem, Problems, decimal_comma_help};

use super::archetype::{Layer, layers};
use super::modifier::Modifier;
use super::{Compiled, Rules};
use crate::graph;
use crate::node::NodeId;

/// Searching for cycles stops after following about this many edges.
const MAX_WORK: usize = 5_000_000;

impl Rules {
    /// What is legal here and is probably not meant: bundles that can have no effect, those that would
    /// close a cycle, alone or together, modifiers of attributes whose stacking model is `none`, and decimal commas that
    /// pass for two arguments.
    pub fn warnings(&self) -> Problems {
        let mut warnings = Problems::default();
        self.0.warn_of_ignored(&mut warnings);
        self.warn_of_idle_bundles(&mut warnings);
        self.0.warn_of_commas(&mut warnings);
        self.0.warn_of_cycles(&mut warnings);
        warnings
    }
}

impl Compiled {
    fn layers(&self) -> impl Iterator<Item = &Layer> {
        layers(&self.root, &self.archetypes)
    }

    /// Each modifier of a bundle, with that bundle's index.
    fn bundled(&self) -> impl Iterator<Item = (usize, &Modifier)> {
        let bundles = self.bundles.items().enumerate();
        bundles
            .flat_map(|(index, it)| it.0.rule.contents.modifiers.iter().map(move |it| (index, it)))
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
        let mut work = 0;
        for layer in self.layers().filter(has_level_edge) {
            for (&node, edges) in &level {
                for &(input, bundle, modifier) in edges {
                    if work > MAX_WORK {
                        let message =
                            "these rules are too large to search for all the cycles of bundles";
                        return warnings.push(Problem::new(None, message));
                    }
                    let mut way_back = |may_help: &dyn Fn(usize) -> bool| {
                        work += 10;
                        graph::shortest_path(input, node, |at| {
                            let fixed = layer.inputs(at, &self.vocabulary).map(|it| (it, None));
                            let added =
                                level.get(&at).into_iter().flatten().map(|it| (it.0, Some(it.1)));
                            let mut edges = Vec::from_iter(fixed.chain(added));
                            work += edges.len();
                            edges.retain(|&(it, giver)| {
                                self.ranks.are_level(at, it) && giver.is_none_or(may_help)
                            });
                            edges.into_iter()
                        })
                    };
                    let alone = way_back(&|giver| giver == bundle);
                    let Some(way_back) = alone.or_else(|| way_back(&|_| true)) else { continue };
                    let givers = way_back.iter().filter_map(|&(_, giver)| giver);
                    let bundles = BTreeSet::from_iter(givers.chain([bundle]));
                    if reported.insert(bundles.clone()) {
                        let mut ring = vec![input];
                        ring.extend(way_back.iter().map(|&(node, _)| node));
                        ring.rotate_right(1);
                        let message = self.describe_cycle(&bundles, layer, &ring);
                        let mut warning = Problem::new(modifier.value.span.as_ref(), message);
                        warning.help = self.vocabulary.cycle_help(&ring);
                        warnings.push(warning);
                    }
                }
            }
        }
    }

    fn describe_cycle(&self, bundles: &BTreeSet<usize>, layer: &Layer, ring: &[NodeId]) -> String {
        const SHOWN: usize = 5;
        let names =
            bundles.iter().take(SHOWN).map(|&index| format!("`{}`", self.bundles.name(index)));
        let others = (bundles.len() > SHOWN).then(|| format!("{} more", bundles.len() - SHOWN));
        let names = Vec::from_iter(names.chain(others)).join(" and ");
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
