//! How each node of an archetype is computed, and which depend on which.

use std::sync::Arc;

use super::Reach;
use crate::formula::{Formula, Line};
use crate::node::{Group, NodeId, PAGE};
use crate::rules::{AttributeRule, Compiled, Layer, Modifier, Settled, Term};

/// One block for each page.
pub(super) type Plan = Arc<[Block]>;

#[derive(Default)]
pub(super) struct Block {
    /// By offset. Empty for a page of bases that nothing reads.
    pub(super) recipes: Box<[Recipe]>,
    /// The nodes that are kept up to date: all values, and the bases that are read.
    pub(super) wired: u64,
    /// The nodes that have far inputs.
    pub(super) waits: u64,
    /// The nodes that have far readers.
    pub(super) exports: u64,
}

pub(super) struct Recipe {
    /// This node and all on its page that it needs, through edges that are not far.
    pub(super) upstream: u64,
    /// This node and all on its page that need it, likewise.
    pub(super) downstream: u64,
    /// Its base formula, unless its base is stored.
    pub(super) base: Option<Formula>,
    /// What the archetype's modifiers do to the base, if that is a line.
    pub(super) line: Line,
    pub(super) is_bounded: bool,
    pub(super) rule: Arc<AttributeRule>,
    /// The archetype's modifiers whose value cannot change, and those whose value can.
    pub(super) constants: Box<[Term]>,
    pub(super) live: Box<[Modifier]>,
    pub(super) far_inputs: Box<[Group]>,
    /// What is downstream of its far readers, on their own pages.
    pub(super) far_readers: Box<[Group]>,
}

impl Recipe {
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
        Term::sort(&mut constants);
        let line = (live.is_empty() && !node.is_base()).then(|| rule.model.line(&constants));
        Self {
            upstream: node.bit(),
            downstream: node.bit(),
            base: Some(layer.base(node)).filter(|base| base.as_number().is_none()).cloned(),
            line: line.flatten().unwrap_or(Line::UNKNOWN),
            is_bounded: rule.round.is_some() || rule.min.is_some() || rule.max.is_some(),
            rule,
            constants: constants.into(),
            live: live.into(),
            far_inputs: Box::default(),
            far_readers: Box::default(),
        }
    }
}

pub(super) fn build(layer: &Layer, rules: &Compiled, reach: Reach) -> Plan {
    let vocabulary = &rules.vocabulary;
    let pages = NodeId::pages_for(vocabulary.attributes.len());
    let mut blocks: Vec<Block> = (0..pages).map(|_| Block::default()).collect();
    for value in vocabulary.nodes() {
        blocks[value.page()].wired |= value.bit();
        if reach == Reach::EveryBase || rules.ranks.is_base_read(value) {
            blocks[value.base().page()].wired |= value.bit();
        }
    }

    let mut far_readers = vec![Vec::new(); pages * PAGE];
    for (page, block) in blocks.iter_mut().enumerate() {
        let length = PAGE - block.wired.leading_zeros() as usize;
        let recipes = (0..length).map(|offset| Recipe::new(NodeId::at(page, offset), layer, rules));
        block.recipes = recipes.collect();
        let wired = Group { page, mask: block.wired };
        for node in wired.nodes() {
            let (near, far): (Vec<_>, Vec<_>) =
                layer.inputs(node, vocabulary).partition(|&it| it.page() == page && it < node);
            let upstream = near.iter().map(|input| block.recipes[input.offset()].upstream);
            let upstream = Group { page, mask: upstream.fold(node.bit(), |all, mask| all | mask) };
            upstream.nodes().for_each(|it| block.recipes[it.offset()].downstream |= node.bit());
            far.iter().for_each(|input| far_readers[input.index()].push(node));
            block.waits |= if far.is_empty() { 0 } else { node.bit() };
            let recipe = &mut block.recipes[node.offset()];
            recipe.upstream = upstream.mask;
            recipe.far_inputs = Group::merge(far.into_iter().map(Group::from));
        }
    }

    for (index, readers) in far_readers.iter().enumerate().filter(|(_, it)| !it.is_empty()) {
        let downstream = Group::merge(readers.iter().map(|reader| {
            let page = reader.page();
            Group { page, mask: blocks[page].recipes[reader.offset()].downstream }
        }));
        let node = NodeId::at(index / PAGE, index % PAGE);
        blocks[node.page()].exports |= node.bit();
        blocks[node.page()].recipes[node.offset()].far_readers = downstream;
    }
    blocks.into()
}
