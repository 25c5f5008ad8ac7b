//! The scratch space of a pass. It holds no reference, so a thread can keep it for the next.

use std::cell::RefCell;
use std::ops::Range;

use attributes_owner_chain::Owner;
use foldhash::HashMap;

use super::Detail;
use crate::node::{Group, NodeId, PAGE};
use crate::rules::Term;
use crate::{Error, Explained};

/// A node of one of the sets that the pass has met.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Key {
    pub(super) subject: u32,
    pub(super) node: NodeId,
}

#[derive(Clone, Copy)]
pub(super) enum Frame {
    Enter(Key),
    /// The inputs of this visit are ready.
    Leave(u32),
}

/// A set that the pass has met.
pub(super) struct Subject {
    pub(super) owner: Owner,
    /// Where its pages start in `marks`.
    pub(super) first_page: usize,
    /// Its part of `askings`.
    pub(super) askings: Range<usize>,
}

/// A provider to ask about one node, or about all.
#[derive(Clone, Copy)]
pub(super) struct Asking {
    pub(super) holder: Owner,
    /// Its place among that owner's hooks.
    pub(super) hook: usize,
    pub(super) node: Option<NodeId>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Marks {
    pub(super) volatile: u64,
    /// The nodes that some provider is to be asked about.
    pub(super) asked: u64,
    visited: u64,
}

pub(super) struct Visit {
    pub(super) key: Key,
    /// While it is open, its stored base, or 0 if it is derived.
    pub(super) value: f64,
    pub(super) is_open: bool,
    /// The earliest open visit that it reaches, and the input through which it does.
    pub(super) reaches: Option<(u32, u32)>,
}

#[derive(Default)]
pub(super) struct Memo {
    pub(super) subjects: Vec<Subject>,
    /// Those after the first, which most passes never have.
    pub(super) by_owner: HashMap<Owner, u32>,
    pub(super) askings: Vec<Asking>,
    pub(super) marks: Vec<Marks>,
    /// Beside each of `marks`, the visit of each node that is marked as visited.
    indices: Vec<[u32; PAGE]>,
    pub(super) visits: Vec<Visit>,
    pub(super) frames: Vec<Frame>,
    /// The visits that have no value yet, in the order begun.
    pub(super) open: Vec<u32>,
    pub(super) evaluating: Option<u32>,
    /// Whether any node has mentioned an open one.
    pub(super) has_cycle: bool,
    pub(super) touched: Vec<NodeId>,
    pub(super) pending: Vec<Group>,
    pub(super) spare_terms: Vec<Vec<Term>>,
    pub(super) error: Option<Error>,
    /// Beside each of `visits`, unless the pass is a plain read.
    pub(super) account: Vec<Explained>,
}

thread_local! {
    #[allow(clippy::vec_box, reason = "lending one moves a pointer and not a dozen lists")]
    static SPARE: RefCell<Vec<Box<RefCell<Memo>>>> = const { RefCell::new(Vec::new()) };
}

impl Memo {
    /// An empty one, with room from an earlier pass if one was given back.
    #[inline]
    pub(super) fn lend() -> Box<RefCell<Self>> {
        SPARE.try_with(|spare| spare.borrow_mut().pop()).ok().flatten().unwrap_or_default()
    }

    #[inline]
    pub(super) fn give_back(mut memo: Box<RefCell<Self>>) {
        memo.get_mut().clear();
        _ = SPARE.try_with(|spare| spare.borrow_mut().push(memo));
    }

    #[inline]
    fn clear(&mut self) {
        if self.subjects.is_empty() {
            return;
        }
        self.subjects.clear();
        self.by_owner.clear();
        self.askings.clear();
        self.marks.clear();
        self.visits.clear();
        self.open.clear();
        self.account.clear();
        (self.evaluating, self.has_cycle) = (None, false);
    }

    /// Adds the pages of a set, with nothing marked, and gives where they start.
    #[inline]
    pub(super) fn add_pages(&mut self, count: usize) -> usize {
        let first = self.marks.len();
        self.marks.resize(first + count, Marks::default());
        if self.indices.len() < self.marks.len() {
            self.indices.resize(self.marks.len(), [0; PAGE]);
        }
        first
    }

    #[inline]
    pub(super) fn page_of(&self, Key { subject, node }: Key) -> usize {
        self.subjects[subject as usize].first_page + node.page()
    }

    #[inline]
    pub(super) fn is_volatile(&self, key: Key) -> bool {
        self.marks[self.page_of(key)].volatile & key.node.bit() != 0
    }

    #[inline]
    pub(super) fn visit_of(&self, key: Key) -> Option<u32> {
        let page = self.page_of(key);
        (self.marks[page].visited & key.node.bit() != 0)
            .then(|| self.indices[page][key.node.offset()])
    }

    #[inline]
    pub(super) fn open(&mut self, key: Key, value: f64, detail: Detail) {
        let (page, visit) = (self.page_of(key), self.visits.len() as u32);
        self.marks[page].visited |= key.node.bit();
        self.indices[page][key.node.offset()] = visit;
        self.visits.push(Visit { key, value, is_open: true, reaches: None });
        self.open.push(visit);
        self.frames.push(Frame::Leave(visit));
        if detail != Detail::Value {
            self.account.push(Explained::default());
        }
    }

    #[inline]
    pub(super) fn push_unvisited(&mut self, subject: u32, inputs: Group) {
        let marks = self.marks[self.subjects[subject as usize].first_page + inputs.page];
        for node in (Group { mask: inputs.mask & marks.volatile, ..inputs }).nodes() {
            match self.visit_of(Key { subject, node }) {
                Some(visit) => self.has_cycle |= self.visits[visit as usize].is_open,
                None => self.frames.push(Frame::Enter(Key { subject, node })),
            }
        }
    }

    /// The value of `input`, for the node that is being evaluated.
    #[inline]
    pub(super) fn read(&mut self, input: u32) -> f64 {
        if let Some(reader) = self.evaluating {
            self.reach(reader, input);
            if let Some(explained) = self.account.get_mut(reader as usize) {
                explained.inputs.push(input as usize);
            }
        }
        self.visits[input as usize].value
    }

    /// Notes that `reader` depends on `input`.
    #[inline]
    pub(super) fn reach(&mut self, reader: u32, input: u32) {
        let Visit { is_open: true, reaches, .. } = self.visits[input as usize] else { return };
        let earliest = reaches.map_or(input, |(earliest, _)| earliest.min(input));
        let reaches = &mut self.visits[reader as usize].reaches;
        if reaches.is_none_or(|(known, _)| earliest < known) {
            *reaches = Some((earliest, input));
        }
        self.has_cycle = true;
    }

    /// Gives a visit its value, unless it is on a cycle. Tells whether it completes one: that is,
    /// whether it and all the later open visits reach each other and nothing earlier.
    #[inline]
    pub(super) fn close(&mut self, index: u32, value: f64) -> bool {
        let visit = &mut self.visits[index as usize];
        if visit.reaches.is_none() {
            (visit.value, visit.is_open) = (value, false);
            self.open.pop();
        }
        visit.reaches.is_some_and(|(earliest, _)| earliest == index)
    }
}
