//! A set's own copy of 64 nodes.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::plan::Block;
use crate::Bundle;
use crate::formula::Line;
use crate::node::{Group, NodeId, PAGE};
use crate::rules::{Modifier, Term};

#[derive(Clone)]
pub(super) struct Page {
    pub(super) values: Values,
    /// The block's masks, and what the wiring adds to them.
    pub(super) waits: u64,
    pub(super) exports: u64,
    /// By offset, an index into `slots`. It is out of range for a node that has none.
    slot_of: [u8; PAGE],
    slots: Vec<Slot>,
    /// The attached modifiers whose value cannot change: by offset, then by value.
    constants: Vec<Term>,
    wiring: Option<Box<Wiring>>,
}

/// What reads change.
pub(super) struct Values {
    dirty: AtomicU64,
    values: [AtomicF64; PAGE],
}

/// What a set knows of an attribute whose base it has set, or that has had a modifier attached.
#[derive(Clone)]
pub(super) struct Slot {
    pub(super) base: f64,
    /// Filled in by the first read after a change. Any part that another thread has yet to store is
    /// still NaN, so a torn line gives NaN and is never used.
    line: [AtomicF64; 5],
}

/// The far edges of attached modifiers. Most pages have none.
#[derive(Clone, Default)]
struct Wiring {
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
    pub(super) fn new(values: &[f64; PAGE], block: &Block) -> Box<Self> {
        Box::new(Self {
            values: Values { dirty: 0.into(), values: values.map(AtomicF64::new) },
            waits: block.waits,
            exports: block.exports,
            slot_of: [u8::MAX; PAGE],
            slots: Vec::new(),
            constants: Vec::new(),
            wiring: None,
        })
    }

    #[inline]
    pub(super) fn slot(&self, node: NodeId) -> Option<&Slot> {
        self.slots.get(usize::from(self.slot_of[node.offset()]))
    }

    #[inline]
    pub(super) fn slot_mut(&mut self, node: NodeId) -> Option<&mut Slot> {
        self.slots.get_mut(usize::from(self.slot_of[node.offset()]))
    }

    /// Changes the slot of each of `nodes`. One that has none gets it from `make` first.
    #[inline]
    pub(super) fn update_slots(
        &mut self,
        nodes: Group,
        make: impl Fn(NodeId) -> Slot,
        change: impl Fn(&mut Slot),
    ) {
        for node in nodes.nodes() {
            if self.slot(node).is_none() {
                if self.slots.len() == self.slots.capacity() {
                    let lacking = nodes.nodes().filter(|&node| self.slot(node).is_none()).count();
                    self.slots.reserve_exact(lacking);
                }
                self.slot_of[node.offset()] = self.slots.len() as u8;
                self.slots.push(make(node));
            }
            self.slot_mut(node).into_iter().for_each(&change);
        }
    }

    #[inline]
    pub(super) fn constants(&self, node: NodeId) -> &[Term] {
        let offset = node.offset() as u8;
        let rest = &self.constants[self.constants.partition_point(|term| term.offset < offset)..];
        &rest[..rest.iter().take_while(|term| term.offset == offset).count()]
    }

    /// Merges in `terms`, which are in the same order as the page's.
    #[inline]
    pub(super) fn add_constants(&mut self, terms: &[Term], attachment: u32) {
        let mut unmerged = self.constants.len();
        self.constants.extend(terms.iter().map(|&term| Term { attachment, ..term }));
        if unmerged == 0 {
            return;
        }
        for (before, &term) in terms.iter().enumerate().rev() {
            let is_before = |old: &Term| (old.offset, old.value) <= (term.offset, term.value);
            while unmerged > 0 && !is_before(&self.constants[unmerged - 1]) {
                self.constants[unmerged + before] = self.constants[unmerged - 1];
                unmerged -= 1;
            }
            self.constants[unmerged + before] = Term { attachment, ..term };
        }
    }

    #[inline]
    pub(super) fn remove_constants(&mut self, attachment: u32) {
        self.constants.retain(|term| term.attachment != attachment);
    }

    #[inline]
    pub(super) fn live(&self, node: NodeId) -> impl Iterator<Item = &Live> {
        let all = self.wiring.as_ref().map_or(&[][..], |wiring| &wiring.live);
        all.iter().filter(move |live| live.target == node)
    }

    /// The targets of the attached modifiers that read a node in `mask`.
    #[inline]
    pub(super) fn readers(&self, mask: u64) -> impl Iterator<Item = NodeId> {
        let all = self.wiring.as_ref().map_or(&[][..], |wiring| &wiring.readers);
        all.iter().filter(move |reader| reader.input.bit() & mask != 0).map(|reader| reader.target)
    }

    pub(super) fn add_live(&mut self, live: Live) {
        self.waits |= live.target.bit();
        self.wiring.get_or_insert_default().live.push(live);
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
        if let Some(wiring) = &self.wiring {
            wiring.live.iter().for_each(|live| self.waits |= live.target.bit());
            wiring.readers.iter().for_each(|reader| self.exports |= reader.input.bit());
        }
    }
}

impl Values {
    #[inline]
    pub(super) fn dirty(&self) -> u64 {
        self.dirty.load(Acquire)
    }

    /// Marks the nodes in `mask` dirty, and gives those that were not.
    #[inline]
    pub(super) fn soil(&mut self, mask: u64) -> u64 {
        let dirty = self.dirty.get_mut();
        let newly = mask & !*dirty;
        *dirty |= mask;
        newly
    }

    /// Marks the nodes in `done` clean, of those that this thread saw `dirty`.
    ///
    /// A plain store is much the faster, but may make a node dirty again that another thread has
    /// cleaned. That costs one more evaluation, and is harmless unless the node is exported.
    #[inline]
    pub(super) fn publish(&self, dirty: u64, done: u64, exports: u64) {
        if dirty & !done & exports == 0 {
            self.dirty.store(dirty & !done, Release);
        } else if done != 0 {
            self.dirty.fetch_and(!done, Release);
        }
    }

    #[inline]
    pub(super) fn get(&self, node: NodeId) -> f64 {
        self.values[node.offset()].get()
    }

    #[inline]
    pub(super) fn set(&self, node: NodeId, value: f64) {
        self.values[node.offset()].set(value);
    }
}

impl Clone for Values {
    fn clone(&self) -> Self {
        // The mask first: what it calls clean has been stored.
        let dirty = self.dirty().into();
        Self { dirty, values: self.values.clone() }
    }
}

impl Slot {
    #[inline]
    pub(super) fn new(base: f64, line: Line) -> Self {
        Self { base, line: line.0.map(AtomicF64::new) }
    }

    #[inline]
    pub(super) fn line(&self) -> Line {
        Line(self.line.each_ref().map(AtomicF64::get))
    }

    #[inline]
    pub(super) fn set_line(&self, line: Line) {
        self.line.iter().zip(line.0).for_each(|(stored, number)| stored.set(number));
    }
}

impl Live {
    #[inline]
    pub(super) fn modifier(&self) -> &Modifier {
        &self.bundle.0.rule.modifiers[self.index as usize]
    }
}

struct AtomicF64(AtomicU64);

impl AtomicF64 {
    #[inline]
    fn new(value: f64) -> Self {
        Self(value.to_bits().into())
    }

    #[inline]
    fn get(&self) -> f64 {
        f64::from_bits(self.0.load(Relaxed))
    }

    #[inline]
    fn set(&self, value: f64) {
        self.0.store(value.to_bits(), Relaxed);
    }
}

impl Clone for AtomicF64 {
    #[inline]
    fn clone(&self) -> Self {
        Self::new(self.get())
    }
}
