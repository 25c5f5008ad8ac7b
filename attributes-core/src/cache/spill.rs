//! The terms that the slots of a page have no room for.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use crate::node::NodeId;
use crate::rules::{Tag, Term};

/// For each node, how many copies it has of each term.
#[derive(Clone, Default)]
pub(super) struct Spill(BTreeMap<NodeId, BTreeMap<Key, usize>>);

type Key = (u64, Tag);

impl Spill {
    #[cold]
    pub(super) fn has(&self, node: NodeId) -> bool {
        self.0.contains_key(&node)
    }

    pub(super) fn add(&mut self, node: NodeId, term: Term) {
        *self.0.entry(node).or_default().entry(key(term)).or_default() += 1;
    }

    /// Whether it had the term.
    #[cold]
    pub(super) fn remove(&mut self, node: NodeId, term: Term) -> bool {
        let Some(terms) = self.0.get_mut(&node) else { return false };
        match terms.entry(key(term)) {
            Entry::Vacant(_) => return false,
            Entry::Occupied(copies) if *copies.get() == 1 => _ = copies.remove(),
            Entry::Occupied(mut copies) => *copies.get_mut() -= 1,
        }
        if terms.is_empty() {
            self.0.remove(&node);
        }
        true
    }

    #[cold]
    pub(super) fn take_any(&mut self, node: NodeId) -> Option<Term> {
        let term = term(*self.0.get(&node)?.first_key_value()?.0);
        self.remove(node, term).then_some(term)
    }

    #[cold]
    pub(super) fn gather(&self, node: NodeId, terms: &mut Vec<Term>) {
        for (&key, &copies) in self.0.get(&node).into_iter().flatten() {
            terms.extend(std::iter::repeat_n(term(key), copies));
        }
    }
}

fn key(Term { value, tag }: Term) -> Key {
    (value.to_bits(), tag)
}

fn term((bits, tag): Key) -> Term {
    Term::new(tag, f64::from_bits(bits))
}
