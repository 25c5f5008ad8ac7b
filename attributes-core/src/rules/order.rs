//! Which attribute comes before which, and the cycles where none does.
//!
//! Every edge that the rules could ever make, in any archetype and with every bundle attached, goes
//! into one graph. A cycle in any real set is a cycle there too, so it lies among nodes of one
//! rank. Most rules have no such nodes, and then neither loading nor attaching searches at all.

use std::collections::BTreeSet;

use attributes_document::{Problem, Problems};

use super::archetype::Layer;
use super::modifier::Modifier;
use super::vocabulary::Vocabulary;
use crate::node::{NodeId, PAGE};
use crate::{Cycle, graph};

/// The search for cycles stops when this many archetypes have one, as each can cost a whole pass.
const MAX_FAULTY_LAYERS: usize = 100;

pub(crate) struct Ranks {
    ranks: Vec<usize>,
    /// For each page of values, those whose base some formula of the rules reads.
    read_bases: Vec<u64>,
}

/// How the edges of a modifier lie against the ranks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Flow {
    /// It reads lower ranks only.
    #[default]
    Forward,
    /// It reads its own rank, so it may close a cycle.
    Lateral,
    /// It reads a higher rank, as only a bundle from outside the rules can. With it attached, any
    /// other bundle may close a cycle.
    Backward,
}

impl Ranks {
    pub(super) fn new(
        vocabulary: &Vocabulary,
        edges: impl Iterator<Item = (NodeId, NodeId)>,
    ) -> Self {
        let pages = NodeId::pages_for(vocabulary.attributes.len());
        let of_rules = vocabulary.nodes().flat_map(|node| {
            let formulas = vocabulary.rule(node).formulas();
            formulas.flat_map(move |formula| formula.inputs.iter().map(move |&input| (node, input)))
        });
        let mut inputs = vec![Vec::new(); pages * PAGE];
        let mut read_bases = vec![0; pages];
        for (node, input) in of_rules.chain(edges) {
            inputs[node.index()].push(input.index());
            if input.is_base() {
                read_bases[input.value().page()] |= input.bit();
            }
        }
        Self { ranks: graph::ranks(&inputs), read_bases }
    }

    /// These ranks with more attributes, each of which may read any before it.
    pub(super) fn with_last(&self, added: impl Iterator<Item = NodeId>) -> Self {
        let (mut ranks, mut read_bases) = (self.ranks.clone(), self.read_bases.clone());
        let top = ranks.iter().max().map_or(0, |it| it + 1);
        for (node, rank) in added.zip((top..).step_by(2)) {
            read_bases.resize(node.base().page() + 1, 0);
            ranks.resize(read_bases.len() * PAGE, 0);
            (ranks[node.base().index()], ranks[node.index()]) = (rank, rank + 1);
        }
        Self { ranks, read_bases }
    }

    pub(crate) fn is_base_read(&self, node: NodeId) -> bool {
        self.read_bases[node.value().page()] & node.bit() != 0
    }

    /// Whether the two could lie on one cycle.
    pub(super) fn are_level(&self, a: NodeId, b: NodeId) -> bool {
        self.ranks[a.index()] == self.ranks[b.index()]
    }

    pub(super) fn flow(&self, modifier: &Modifier) -> Flow {
        let flows = modifier.edges().map(|(node, input)| {
            match self.ranks[input.index()].cmp(&self.ranks[node.index()]) {
                std::cmp::Ordering::Less => Flow::Forward,
                std::cmp::Ordering::Equal => Flow::Lateral,
                std::cmp::Ordering::Greater => Flow::Backward,
            }
        });
        flows.max().unwrap_or_default()
    }

    /// Reports each cycle once, with the first of `layers` that has it.
    pub(super) fn check_cycles<'a>(
        &self,
        layers: impl Iterator<Item = &'a Layer>,
        vocabulary: &Vocabulary,
        problems: &mut Problems,
    ) {
        let mut reported = BTreeSet::new();
        let mut faulty_layers = 0;
        for layer in layers {
            // A cycle that the parent lacks takes an edge of the layer's own.
            let level = layer.own_edges().filter(|&(node, input)| self.are_level(node, input));
            let own = BTreeSet::from_iter(level);
            let mut roots = Vec::from_iter(own.iter().map(|&(node, _)| node));
            if layer.parent.is_none() {
                roots.extend(vocabulary.nodes());
            }
            let inputs =
                |node| layer.inputs(node, vocabulary).filter(move |&it| self.are_level(node, it));
            let rings = graph::cycles(roots, inputs);
            faulty_layers += usize::from(!rings.is_empty());
            if faulty_layers > MAX_FAULTY_LAYERS {
                return;
            }
            for ring in rings {
                if reported.insert(BTreeSet::from_iter(ring.iter().copied())) {
                    problems.push(cycle_problem(ring, layer, &own, vocabulary));
                }
            }
        }
    }
}

fn cycle_problem(
    mut ring: Vec<NodeId>,
    layer: &Layer,
    own: &BTreeSet<(NodeId, NodeId)>,
    vocabulary: &Vocabulary,
) -> Problem {
    // Start at the first formula of the layer's `own`, so that the path reads down the file.
    let span_at = |ring: &[NodeId], at: usize| {
        let next = ring[(at + 1) % ring.len()];
        let mut formulas = layer.formulas(ring[at], vocabulary);
        formulas.find(|formula| formula.inputs.contains(&next))?.span.as_ref()
    };
    let first = (0..ring.len()).min_by_key(|&at| {
        let is_own = own.contains(&(ring[at], ring[(at + 1) % ring.len()]));
        (!is_own, span_at(&ring, at).map(|span| (span.path(), span.line())))
    });
    ring.rotate_left(first.unwrap_or(0));
    let cycle = vocabulary.cycle(&ring);
    let place = layer.name.as_ref().map(|name| format!(" in the archetype `{name}`"));
    let message = format!("attributes form a cycle{}: {cycle}", place.unwrap_or_default());
    let mut problem = Problem::new(span_at(&ring, 0), message);
    problem.help =
        vocabulary.cycle_help(&ring).filter(|_| !layer.base(ring[0]).inputs.contains(&ring[0]));
    problem
}

impl Vocabulary {
    /// Advice for an attribute whose modifier or bound reads the attribute itself.
    pub(super) fn cycle_help(&self, ring: &[NodeId]) -> Option<String> {
        let [node] = ring else { return None };
        Some(format!(
            "read `{}`; a modifier can also take the tag `percent`",
            self.spell(node.base())
        ))
    }

    pub(crate) fn cycle(&self, ring: &[NodeId]) -> Cycle {
        Cycle(ring.iter().map(|&node| self.spell(node)).collect())
    }
}
