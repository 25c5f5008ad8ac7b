//! What a set has changed about the attributes of one page: bases, and constant modifiers.

use std::ops::Range;

use crate::formula::Line;
use crate::node::{NodeId, PAGE};
use crate::rules::Term;

pub(super) struct Slots {
    /// The nodes whose base has been set. The others follow the rules, through a reload too.
    pub(super) written: u64,
    /// By offset, an index into `slots`. It is out of range for a node that has none.
    indices: [u8; PAGE],
    slots: Vec<Slot>,
    /// The terms of each slot in turn, so that a page takes two allocations and not one a slot.
    /// A slot keeps the room of terms that it has lost.
    terms: Vec<Term>,
}

/// An attribute whose base has been set, or that has had a modifier attached.
#[derive(Clone, Copy)]
pub(super) struct Slot {
    /// Not used if the attribute is derived.
    pub(super) base: f64,
    /// What all its modifiers do to the base, if that is a line.
    pub(super) line: Line,
    start: u32,
    length: u32,
}

impl Slots {
    #[inline]
    pub(super) fn new() -> Self {
        Self { written: 0, indices: [u8::MAX; PAGE], slots: Vec::new(), terms: Vec::new() }
    }

    #[inline]
    pub(super) fn get(&self, node: NodeId) -> Option<&Slot> {
        self.slots.get(self.index(node))
    }

    #[inline]
    pub(super) fn get_mut(&mut self, node: NodeId) -> Option<&mut Slot> {
        let index = self.index(node);
        self.slots.get_mut(index)
    }

    /// The attached terms of `slot`, in order.
    #[inline]
    pub(super) fn terms(&self, slot: &Slot) -> &[Term] {
        &self.terms[slot.range()]
    }

    /// Those of a node that has a slot.
    #[inline]
    pub(super) fn line_and_terms(&mut self, node: NodeId) -> (&mut Line, &[Term]) {
        let index = self.index(node);
        let terms = &self.terms[self.slots[index].range()];
        (&mut self.slots[index].line, terms)
    }

    /// Makes room for a page's first slots and terms at once.
    #[inline]
    pub(super) fn reserve(&mut self, slots: usize, terms: usize) {
        if self.slots.is_empty() {
            (self.slots, self.terms) = (Vec::with_capacity(slots), Vec::with_capacity(terms));
        }
    }

    /// Gives a slot to a node that has none.
    #[inline]
    pub(super) fn open(&mut self, node: NodeId, base: f64, line: Line, terms: &[Term]) {
        self.indices[node.offset()] = self.slots.len() as u8;
        self.slots.reserve_exact(1);
        self.slots.push(Slot {
            base,
            line,
            start: self.terms.len() as u32,
            length: terms.len() as u32,
        });
        self.terms.extend(terms.iter().copied());
    }

    /// Merges `terms`, which are in order, into the slot of `node`.
    #[inline]
    pub(super) fn add(&mut self, node: NodeId, terms: &[Term]) {
        let index = self.index(node);
        let old = self.slots[index].range();
        let room = self.slots.get(index + 1).map_or(self.terms.len(), |next| next.start as usize);
        if old.end + terms.len() > room {
            self.grow(index, room, &terms[room - old.end..]);
        }
        self.slots[index].length += terms.len() as u32;
        let run = &mut self.terms[old.start..old.end + terms.len()];
        let mut unmoved = old.len();
        for (before, term) in terms.iter().enumerate().rev() {
            while unmoved > 0 && term.order(&run[unmoved - 1]).is_lt() {
                run[unmoved + before] = run[unmoved - 1];
                unmoved -= 1;
            }
            run[unmoved + before] = *term;
        }
    }

    /// Makes the room of a slot, which ends at `end`, larger by as many terms as `filler` has.
    #[cold]
    fn grow(&mut self, index: usize, end: usize, filler: &[Term]) {
        self.terms.splice(end..end, filler.iter().copied());
        self.slots[index + 1..].iter_mut().for_each(|later| later.start += filler.len() as u32);
    }

    /// Takes `terms`, which were added, out of the slot of `node`. Equal terms need no telling apart.
    #[inline]
    pub(super) fn remove(&mut self, node: NodeId, terms: &[Term]) {
        let index = self.index(node);
        let run = &mut self.terms[self.slots[index].range()];
        let mut removed = 0;
        for at in 0..run.len() {
            if terms.get(removed) == Some(&run[at]) {
                removed += 1;
            } else {
                run[at - removed] = run[at];
            }
        }
        self.slots[index].length -= removed as u32;
    }

    #[inline]
    fn index(&self, node: NodeId) -> usize {
        self.indices[node.offset()].into()
    }
}

impl Clone for Slots {
    fn clone(&self) -> Self {
        Self { slots: self.slots.clone(), terms: self.terms.clone(), ..*self }
    }

    #[inline]
    fn clone_from(&mut self, Self { written, indices, slots, terms }: &Self) {
        (self.written, self.indices) = (*written, *indices);
        self.slots.clone_from(slots);
        self.terms.clone_from(terms);
    }
}

impl Slot {
    #[inline]
    fn range(&self) -> Range<usize> {
        self.start as usize..self.start as usize + self.length as usize
    }
}
