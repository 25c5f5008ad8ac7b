//! What a set has changed about the attributes of one page: bases, and constant modifiers.

use std::ops::Range;

use super::spill::Spill;
use crate::formula::{Line, ShortLine};
use crate::node::{NodeId, PAGE};
use crate::rules::Term;

/// A slot keeps this many terms in order. More are spilt, and its line is then not redrawn but unknown,
/// so that attaching or detaching many in a row neither moves nor reduces them all each time.
const MAX_TERMS: usize = 64;

pub(super) struct Slots {
    /// The nodes whose base has been set. The others follow the rules, through a reload too.
    pub(super) written: u64,
    /// By offset, an index into `slots`. It is out of range for a node that has none.
    indices: [u8; PAGE],
    slots: Vec<Slot>,
    /// The terms of each slot in turn, so that a page takes two allocations and not one a slot.
    /// A slot keeps the room of terms that it has lost.
    terms: Vec<Term>,
    /// The lines of the slots that have ever had one too long to hold.
    long_lines: Vec<Line>,
    spill: Option<Box<Spill>>,
}

/// An attribute whose base has been set, or that has had a modifier attached.
#[derive(Clone, Copy)]
pub(super) struct Slot {
    /// Not used if the attribute is derived.
    pub(super) base: f64,
    /// What all its modifiers do to the base, unless `long_line` is in range.
    line: ShortLine,
    long_line: u8,
    start: u16,
    length: u16,
}

impl Slots {
    #[inline]
    pub(super) fn new() -> Self {
        let (slots, terms, long_lines) = Default::default();
        Self { written: 0, indices: [u8::MAX; PAGE], slots, terms, long_lines, spill: None }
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

    /// What the modifiers of `slot` make of `base`, or NaN if they are no line.
    #[inline(always)]
    pub(super) fn apply_line(&self, slot: &Slot, base: f64) -> f64 {
        match self.long_lines.get(usize::from(slot.long_line)) {
            None => slot.line.apply(base),
            Some(line) => line.apply(base),
        }
    }

    /// Sets the line of a node that has a slot.
    #[inline(always)]
    pub(super) fn set_line(&mut self, node: NodeId, line: &Line) {
        let index = self.index(node);
        let slot = &mut self.slots[index];
        match (self.long_lines.get_mut(usize::from(slot.long_line)), line.short()) {
            (Some(long), _) => *long = *line,
            (None, Some(short)) => slot.line = short,
            (None, None) => {
                slot.long_line = self.long_lines.len() as u8;
                self.long_lines.push(*line);
            }
        }
    }

    /// The attached terms of `node`, in order, unless some are spilt.
    #[inline]
    pub(super) fn ordered_terms(&self, node: NodeId) -> Option<&[Term]> {
        let is_spilt = self.spill.as_ref().is_some_and(|spill| spill.has(node));
        (!is_spilt).then(|| self.kept_terms(node))
    }

    /// Adds all the attached terms of `node` to `terms`.
    #[inline]
    pub(super) fn gather(&self, node: NodeId, terms: &mut Vec<Term>) {
        terms.extend_from_slice(self.kept_terms(node));
        if let Some(spill) = &self.spill {
            spill.gather(node, terms);
        }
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
    pub(super) fn open(&mut self, node: NodeId, base: f64, line: &Line, terms: &[Term]) {
        let (kept, spilt) = terms.split_at(terms.len().min(MAX_TERMS));
        let (start, length) = (self.terms.len() as u16, kept.len() as u16);
        self.indices[node.offset()] = self.slots.len() as u8;
        self.slots.reserve_exact(1);
        self.slots.push(Slot { base, line: ShortLine::UNKNOWN, long_line: u8::MAX, start, length });
        self.terms.extend(kept.iter().copied());
        spilt.iter().for_each(|&term| self.spill(node, term));
        self.set_line(node, line);
    }

    /// Adds a term to the slot of `node`.
    #[inline]
    pub(super) fn add(&mut self, node: NodeId, term: Term) {
        let index = self.index(node);
        let Range { start, end } = self.slots[index].range();
        if end - start == MAX_TERMS {
            return self.spill(node, term);
        }
        if end == self.slots.get(index + 1).map_or(self.terms.len(), |next| next.start.into()) {
            self.grow(index, end, term);
        }
        self.slots[index].length += 1;
        let (run, mut at) = (&mut self.terms[start..=end], end - start);
        while at > 0 && term.order(&run[at - 1]).is_lt() {
            run[at] = run[at - 1];
            at -= 1;
        }
        run[at] = term;
    }

    /// Takes a term that was added out of the slot of `node`. Equal terms need no telling apart.
    #[inline]
    pub(super) fn remove(&mut self, node: NodeId, term: Term) {
        if self.spill.as_mut().is_some_and(|spill| spill.remove(node, term)) {
            return;
        }
        let index = self.index(node);
        let slot = &mut self.slots[index];
        let mut run = self.terms[slot.range()].iter_mut().rev();
        let Some(&mut mut carried) = run.next() else { return };
        // From the last to the one that goes, each moves one place down.
        while carried != term
            && let Some(earlier) = run.next()
        {
            std::mem::swap(&mut carried, earlier);
        }
        slot.length -= 1;
        // So that an attribute with few terms left has its line again.
        if let Some(spilt) = self.spill.as_mut().and_then(|spill| spill.take_any(node)) {
            self.add(node, spilt);
        }
    }

    /// Makes the room of a slot, which ends at `end`, larger by one term.
    #[cold]
    fn grow(&mut self, index: usize, end: usize, filler: Term) {
        self.terms.insert(end, filler);
        self.slots[index + 1..].iter_mut().for_each(|later| later.start += 1);
    }

    #[cold]
    fn spill(&mut self, node: NodeId, term: Term) {
        self.spill.get_or_insert_default().add(node, term);
    }

    #[inline]
    fn kept_terms(&self, node: NodeId) -> &[Term] {
        self.get(node).map_or(&[], |slot| &self.terms[slot.range()])
    }

    #[inline]
    fn index(&self, node: NodeId) -> usize {
        self.indices[node.offset()].into()
    }
}

impl Clone for Slots {
    fn clone(&self) -> Self {
        let (slots, terms) = (self.slots.clone(), self.terms.clone());
        let (long_lines, spill) = (self.long_lines.clone(), self.spill.clone());
        Self { slots, terms, long_lines, spill, ..*self }
    }

    #[inline]
    fn clone_from(&mut self, Self { written, indices, slots, terms, long_lines, spill }: &Self) {
        (self.written, self.indices) = (*written, *indices);
        self.slots.clone_from(slots);
        self.terms.clone_from(terms);
        self.long_lines.clone_from(long_lines);
        self.spill.clone_from(spill);
    }
}

impl Slot {
    #[inline]
    fn range(&self) -> Range<usize> {
        let start = usize::from(self.start);
        start..start + usize::from(self.length)
    }
}
