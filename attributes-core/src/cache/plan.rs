//! How each node of an archetype is computed, and which depend on which.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::slots::{Slot, Slots};
use super::{Prototype, Reach};
use crate::formula::{Chain, Formula, Line};
use crate::node::{Group, NodeId, PAGE};
use crate::rules::{AttributeRule, Blend, Compiled, Layer, Model, Modifier, Settled, Term};

/// One block for each page. An archetype shares those that it leaves as its parent has them.
pub(super) type Plan = Arc<[Arc<Block>]>;

pub(super) struct Block {
    /// For each node, itself and all on its page that it needs, through edges that are not far.
    pub(super) upstream: [u64; PAGE],
    /// For each node, itself and all on its page that need it, likewise.
    pub(super) downstream: [u64; PAGE],
    pub(super) shortcuts: [Shortcut; PAGE],
    /// By offset, as far as the last node that is wired.
    pub(super) recipes: Box<[Recipe]>,
    /// The nodes that are kept up to date: all values, and the bases that are read.
    pub(super) wired: u64,
    /// The values whose base is wired.
    pub(super) wired_bases: u64,
    /// The nodes whose base is a formula.
    pub(super) derived: u64,
    /// The nodes that the archetype gives a modifier with labels.
    pub(super) labelled: u64,
    /// The nodes that have far inputs.
    pub(super) waits: u64,
    /// The nodes that have far readers.
    pub(super) exports: u64,
}

/// The quick way to a value: a chain over its own page, and then a line. The result stands only if
/// it is within `low..=high`, so one test covers bounds, faults and lines that are unknown.
pub(super) struct Shortcut {
    /// None, if the base is stored.
    pub(super) base: Option<Chain>,
    /// For a node with no slot, unless it would change nothing.
    pub(super) line: Option<Line>,
    pub(super) low: f64,
    pub(super) high: f64,
}

/// The full way to a value.
pub(super) struct Recipe {
    /// Its base formula, unless its base is stored.
    pub(super) base: Option<Formula>,
    /// What the archetype's modifiers do to the base, if that is a line.
    pub(super) line: Line,
    pub(super) model: Arc<Model>,
    pub(super) rule: Arc<AttributeRule>,
    /// The archetype's modifiers whose value cannot change, and those whose value can.
    pub(super) constants: Box<[Term]>,
    pub(super) live: Box<[Modifier]>,
    pub(super) blend: Option<Box<Blend>>,
    pub(super) near_inputs: u64,
    pub(super) far_inputs: Box<[Group]>,
    /// What is downstream of its far readers, on their own pages.
    pub(super) far_readers: Box<[Group]>,
}

pub(super) fn build(layer: &Layer, rules: &Compiled, reach: Reach) -> Plan {
    // The parent of a layer of run-time attributes lacks them, so it has nothing to share.
    let Some(parent) = layer.parent.as_ref().filter(|_| rules.defined.is_empty()) else {
        return blocks(layer, rules, reach).into_iter().map(Arc::new).collect();
    };
    let inherited = &Prototype::of(parent, rules, reach).plan;
    let reshaped = layer.reshaped_pages(parent, &rules.vocabulary);
    if reshaped.is_empty() {
        return inherited.clone();
    }
    let blocks = blocks(layer, rules, reach).into_iter().zip(inherited.iter()).enumerate();
    let share = |(page, (block, old)): (usize, (Block, &Arc<Block>))| {
        let is_reshaped =
            block.wired != 0 && reshaped.contains(&NodeId::at(page, 0).value().page());
        let same_readers =
            block.recipes.iter().zip(&old.recipes).all(|(a, b)| a.far_readers == b.far_readers);
        if is_reshaped || !same_readers { Arc::new(block) } else { old.clone() }
    };
    blocks.map(share).collect()
}

fn blocks(layer: &Layer, rules: &Compiled, reach: Reach) -> Vec<Block> {
    let attributes = rules.vocabulary.attributes.len();
    let mut wired = vec![0; NodeId::pages_for(attributes)];
    for value in rules.vocabulary.nodes() {
        wired[value.page()] |= value.bit();
        if reach == Reach::EveryBase || rules.ranks.is_base_read(value) {
            wired[value.base().page()] |= value.bit();
        }
    }
    let mut far_readers = BTreeMap::<NodeId, Vec<NodeId>>::new();
    let blocks = wired.iter().enumerate().map(|(page, &mask)| {
        let wired_bases = wired[NodeId::at(page, 0).base().page()];
        Block::new(Group { page, mask }, wired_bases, layer, rules)
    });
    let mut blocks = Vec::from_iter(blocks);
    for (page, block) in blocks.iter().enumerate() {
        for reader in (Group { page, mask: block.waits }).nodes() {
            let inputs = block.recipes[reader.offset()].far_inputs.iter().flat_map(|it| it.nodes());
            inputs.for_each(|input| far_readers.entry(input).or_default().push(reader));
        }
    }
    for (node, readers) in far_readers {
        let readers = readers.into_iter().map(|it| blocks[it.page()].downstream_of(it.into()));
        blocks[node.page()].recipes[node.offset()].far_readers = Group::merge(readers);
        blocks[node.page()].exports |= node.bit();
    }
    blocks
}

impl Block {
    /// All of a block but its far readers.
    fn new(wired: Group, wired_bases: u64, layer: &Layer, rules: &Compiled) -> Self {
        let Group { page, mask } = wired;
        let offsets = 0..mask.bit_width() as usize;
        let mut block = Self {
            upstream: [0; PAGE],
            downstream: [0; PAGE],
            shortcuts: std::array::from_fn(|_| Shortcut::none()),
            recipes: offsets.map(|at| Recipe::new(NodeId::at(page, at), layer, rules)).collect(),
            wired: mask,
            wired_bases,
            derived: 0,
            labelled: 0,
            waits: 0,
            exports: 0,
        };
        for node in wired.nodes() {
            let inputs = layer.inputs(node, &rules.vocabulary);
            let (near, far): (Vec<_>, Vec<_>) =
                inputs.partition(|&it| it.page() == page && it < node);
            let mask = near.iter().fold(node.bit(), |all, it| all | block.upstream[it.offset()]);
            block.upstream[node.offset()] = mask;
            Group { page, mask }.nodes().for_each(|it| block.downstream[it.offset()] |= node.bit());

            let recipe = &mut block.recipes[node.offset()];
            recipe.near_inputs = near.iter().fold(0, |mask, input| mask | input.bit());
            if recipe.live.iter().any(|modifier| modifier.labels.is_some()) {
                block.labelled |= node.bit();
            }
            if recipe.base.is_some() {
                block.derived |= node.bit();
            }
            if !far.is_empty() {
                block.waits |= node.bit();
                recipe.far_inputs = Group::merge(far.into_iter().map(Group::from));
            } else if !node.is_base()
                && let Some(shortcut) = Shortcut::new(recipe)
            {
                block.shortcuts[node.offset()] = shortcut;
            }
        }
        block
    }

    #[inline]
    pub(super) fn downstream_of(&self, nodes: Group) -> Group {
        Group { mask: nodes.closure(&self.downstream), ..nodes }
    }
}

impl Shortcut {
    #[inline(always)]
    pub(super) fn take(
        &self,
        own: Option<(&Slots, &Slot)>,
        value_of: impl Fn(NodeId) -> f64,
    ) -> Option<f64> {
        let base = match &self.base {
            Some(chain) => chain.run(value_of),
            None => own?.1.base,
        };
        let value = match (own, &self.line) {
            (Some((slots, slot)), _) => slots.apply_line(slot, base),
            (None, Some(line)) => line.apply(base),
            (None, None) => base,
        };
        (self.low <= value && value <= self.high).then_some(value)
    }

    fn none() -> Self {
        Self { base: None, line: None, low: f64::NAN, high: f64::NAN }
    }

    fn new(Recipe { base, line, rule, .. }: &Recipe) -> Option<Self> {
        let bound =
            |bound: &Option<Formula>, none| bound.as_ref().map_or(Some(none), Formula::as_number);
        let (low, high) = (bound(&rule.min, f64::MIN)?, bound(&rule.max, f64::MAX)?);
        let line = Some(*line).filter(|line| *line != Line::IDENTITY);
        match base {
            _ if rule.round.is_some() => None,
            Some(base) => Some(Self { base: Some(base.program.as_chain()?), line, low, high }),
            None => Some(Self { low, high, ..Self::none() }),
        }
    }
}

impl Recipe {
    #[inline]
    pub(super) fn has_modifiers(&self) -> bool {
        !self.constants.is_empty() || !self.live.is_empty()
    }

    fn new(node: NodeId, layer: &Layer, rules: &Compiled) -> Self {
        let rule = rules.vocabulary.rule(node).clone();
        let (mut constants, mut live) = (Vec::new(), Vec::new());
        for modifier in layer.modifiers(node) {
            match modifier.settle(&[]) {
                Settled::Constant(term) => constants.push(term),
                Settled::Absent => {}
                Settled::Live => live.push(modifier.clone()),
            }
        }
        constants.sort_by(Term::order);
        let line = if live.is_empty() { rule.model.line(&constants) } else { Line::UNKNOWN };
        Self {
            base: Some(layer.base(node))
                .filter(|it| it.as_number().is_none() || rule.through.is_some())
                .cloned(),
            line,
            blend: Blend::new(&rule.model, &constants, &live).map(Box::new),
            model: rule.model.clone(),
            rule,
            constants: constants.into(),
            live: live.into(),
            near_inputs: 0,
            far_inputs: Box::default(),
            far_readers: Box::default(),
        }
    }
}
