//! A set's own copy of 64 nodes.

use super::plan::Block;
use super::slots::Slots;
use super::values::Values;
use super::wiring::{Live, Wiring};
use crate::node::{Group, NodeId, PAGE};

pub(super) struct Page {
    pub(super) values: Values,
    /// The block's masks, and what the wiring adds to them.
    pub(super) waits: u64,
    pub(super) exports: u64,
    pub(super) slots: Slots,
    /// Most pages have none.
    wiring: Option<Box<Wiring>>,
}

impl Page {
    #[inline(never)]
    pub(super) fn new(values: &[f64; PAGE], block: &Block) -> Box<Self> {
        let (values, slots) = (Values::new(values), Slots::new());
        Box::new(Self { values, waits: block.waits, exports: block.exports, slots, wiring: None })
    }

    #[inline]
    pub(super) fn live(&self, node: NodeId) -> &[Live] {
        self.wiring().filter(|it| it.has_live(node)).map_or(&[], |it| it.live(node))
    }

    /// The nodes that attached modifiers make `node` read.
    #[inline]
    pub(super) fn live_inputs(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        self.live(node).iter().flat_map(|live| live.modifier().inputs())
    }

    #[inline]
    pub(super) fn has_live(&self, node: NodeId) -> bool {
        self.wiring.as_ref().is_some_and(|wiring| wiring.has_live(node))
    }

    /// The nodes that have an attached modifier with labels.
    pub(super) fn labelled(&self) -> u64 {
        self.wiring.as_ref().map_or(0, |wiring| wiring.labelled())
    }

    /// Marks `nodes` dirty, and gives the exported ones among them that were clean.
    #[inline]
    pub(super) fn soil(&mut self, nodes: Group) -> Group {
        Group { mask: self.values.soil(nodes.mask) & self.exports, ..nodes }
    }

    #[inline]
    pub(super) fn wiring(&self) -> Option<&Wiring> {
        self.wiring.as_deref()
    }

    /// Makes a change to the wiring that concerns the edges of `node` alone.
    pub(super) fn change_wiring(
        &mut self,
        node: NodeId,
        block: &Block,
        change: impl FnOnce(&mut Wiring),
    ) {
        change(self.wiring.get_or_insert_default());
        self.rewire(node.into(), block);
    }

    /// Works out afresh which of `nodes` are in `waits` and `exports`.
    pub(super) fn rewire(&mut self, nodes: Group, block: &Block) {
        self.waits = self.waits & !nodes.mask | block.waits;
        self.exports = self.exports & !nodes.mask | block.exports;
        let Some(wiring) = &self.wiring else { return };
        for node in nodes.nodes() {
            self.waits |= if wiring.waits(node) { node.bit() } else { 0 };
            self.exports |= if wiring.exports(node) { node.bit() } else { 0 };
        }
    }
}

impl Clone for Page {
    fn clone(&self) -> Self {
        let (values, slots) = (self.values.clone(), self.slots.clone());
        Self { values, slots, wiring: self.wiring.clone(), ..*self }
    }

    #[inline]
    fn clone_from(&mut self, Self { values, waits, exports, slots, wiring }: &Self) {
        self.values.clone_from(values);
        (self.waits, self.exports) = (*waits, *exports);
        self.slots.clone_from(slots);
        self.wiring.clone_from(wiring);
    }
}
