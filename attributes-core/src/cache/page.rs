//! A set's own copy of 64 nodes.

use super::plan::Block;
use super::slots::Slots;
use super::values::Values;
use crate::Bundle;
use crate::node::{Group, NodeId, PAGE};
use crate::rules::Modifier;

pub(super) struct Page {
    pub(super) values: Values,
    /// The block's masks, and what the wiring adds to them.
    pub(super) waits: u64,
    pub(super) exports: u64,
    pub(super) slots: Slots,
    wiring: Option<Box<Wiring>>,
}

/// The far edges of attached modifiers. Most pages have none.
#[derive(Default)]
struct Wiring {
    /// The nodes that `live` has modifiers of.
    targets: u64,
    live: Vec<Live>,
    readers: Vec<Reader>,
}

/// An attached modifier, of a node on this page, that is run at each evaluation.
#[derive(Clone)]
pub(super) struct Live {
    pub(super) target: NodeId,
    pub(super) attachment: u32,
    pub(super) bundle: Bundle,
    pub(super) index: u32,
}

/// An attached modifier of `target` that reads `input`, a node on this page.
#[derive(Clone)]
pub(super) struct Reader {
    pub(super) input: NodeId,
    pub(super) target: NodeId,
    pub(super) attachment: u32,
}

impl Page {
    #[inline(never)]
    pub(super) fn new(values: &[f64; PAGE], block: &Block) -> Box<Self> {
        let (values, slots) = (Values::new(values), Slots::new());
        Box::new(Self { values, waits: block.waits, exports: block.exports, slots, wiring: None })
    }

    #[inline]
    pub(super) fn live(&self, node: NodeId) -> impl Iterator<Item = &Live> {
        let wiring = self.wiring.as_ref().filter(|_| self.has_live(node));
        let all = wiring.map_or(&[][..], |wiring| &wiring.live);
        all.iter().filter(move |live| live.target == node)
    }

    /// The nodes that attached modifiers make `node` read.
    #[inline]
    pub(super) fn live_inputs(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        self.live(node).flat_map(|live| live.modifier().inputs())
    }

    #[inline]
    pub(super) fn has_live(&self, node: NodeId) -> bool {
        self.wiring.as_ref().is_some_and(|wiring| wiring.targets & node.bit() != 0)
    }

    /// The nodes that have an attached modifier with labels.
    pub(super) fn labelled(&self) -> u64 {
        let live = self.wiring.iter().flat_map(|wiring| &wiring.live);
        live.filter(|it| it.modifier().labels.is_some()).fold(0, |mask, it| mask | it.target.bit())
    }

    /// Marks `nodes` dirty, and gives the exported ones among them that were clean.
    #[inline]
    pub(super) fn soil(&mut self, nodes: Group) -> Group {
        Group { mask: self.values.soil(nodes.mask) & self.exports, ..nodes }
    }

    /// The targets of the attached modifiers that read a node in `mask`.
    #[inline]
    pub(super) fn readers(&self, mask: u64) -> impl Iterator<Item = NodeId> {
        let all = self.wiring.as_ref().map_or(&[][..], |wiring| &wiring.readers);
        all.iter().filter(move |reader| reader.input.bit() & mask != 0).map(|reader| reader.target)
    }

    pub(super) fn add_live(&mut self, live: Live) {
        self.waits |= live.waits();
        let wiring = self.wiring.get_or_insert_default();
        wiring.targets |= live.target.bit();
        wiring.live.push(live);
    }

    pub(super) fn add_reader(&mut self, reader: Reader) {
        self.exports |= reader.input.bit();
        self.wiring.get_or_insert_default().readers.push(reader);
    }

    pub(super) fn remove_wiring(&mut self, attachment: u32, block: &Block) {
        if let Some(wiring) = &mut self.wiring {
            wiring.live.retain(|live| live.attachment != attachment);
            wiring.readers.retain(|reader| reader.attachment != attachment);
            self.rewire(block);
        }
    }

    /// Works `waits` and `exports` out afresh.
    pub(super) fn rewire(&mut self, block: &Block) {
        (self.waits, self.exports) = (block.waits, block.exports);
        if let Some(wiring) = &mut self.wiring {
            wiring.targets = wiring.live.iter().fold(0, |mask, live| mask | live.target.bit());
            wiring.live.iter().for_each(|live| self.waits |= live.waits());
            wiring.readers.iter().for_each(|reader| self.exports |= reader.input.bit());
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

impl Clone for Wiring {
    fn clone(&self) -> Self {
        Self { live: self.live.clone(), readers: self.readers.clone(), ..*self }
    }

    fn clone_from(&mut self, Self { targets, live, readers }: &Self) {
        self.targets = *targets;
        self.live.clone_from(live);
        self.readers.clone_from(readers);
    }
}

impl Live {
    /// Its target's bit, if it reads any attribute.
    fn waits(&self) -> u64 {
        self.modifier().inputs().next().map_or(0, |_| self.target.bit())
    }

    #[inline]
    pub(super) fn modifier(&self) -> &Modifier {
        &self.bundle.0.rule.contents.modifiers[self.index as usize]
    }
}
