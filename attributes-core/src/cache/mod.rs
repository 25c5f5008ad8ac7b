//! The values of one set, and keeping them right at the least cost.
//!
//! A write only marks what depends on it as dirty. A read evaluates the dirty nodes that it needs,
//! and no others. Nodes lie in pages of 64, mostly after their inputs, so within a page both steps
//! are mask arithmetic: the [`Plan`](plan::Plan) has, for each node, the mask of all that are
//! downstream of it and of all that are upstream.
//!
//! Any other edge is *far*: it crosses pages, runs backwards, or belongs to something attached.
//! Its input is marked in the page's `exports` and its reader in `waits`, and only those nodes take
//! the slower walk. That keeps the masks linear in the size of the rules. The invariant is:
//!
//! > While an exported node is dirty, so is everything that reads it.
//!
//! So a write stops at a node that is dirty already.
//!
//! A set starts with no page of its own, and reads its archetype's [`Prototype`]. It copies a page
//! when something on it first changes.
//!
//! Reads take `&self` and may run on many threads. No write can run meanwhile, so two threads that
//! evaluate one node store the same bits, and need no lock.

mod edges;
mod page;
mod parts;
mod plan;
mod prototype;
mod read;
mod slots;
mod spill;
mod values;
mod wiring;
mod write;

use std::cell::Cell;
use std::sync::Arc;

use page::Page;
pub(crate) use parts::Parts;
use plan::{Block, Recipe};
pub(crate) use prototype::{Prototype, Reach};

use crate::node::{Group, NodeId};
use crate::rules::Term;

thread_local!(static TERMS: Cell<Vec<Term>> = const { Cell::new(Vec::new()) });

pub(crate) struct Cache {
    prototype: Arc<Prototype>,
    pages: Box<[Option<Box<Page>>]>,
}

impl Cache {
    pub(crate) fn new(prototype: Arc<Prototype>) -> Self {
        let pages = prototype.plan.iter().map(|_| None).collect();
        let mut cache = Self { prototype, pages };
        for index in 0..cache.prototype.troubled.len() {
            cache.invalidate(cache.prototype.troubled[index].into());
        }
        cache
    }

    pub(crate) fn reach(&self) -> Reach {
        self.prototype.reach
    }

    #[inline]
    pub(crate) fn is_derived(&self, node: NodeId) -> bool {
        self.block(node.page()).derived & node.bit() != 0
    }

    /// The base of an attribute that is not derived.
    #[inline]
    pub(crate) fn stored_base(&self, node: NodeId) -> f64 {
        let slot = self.page(node.value().page()).and_then(|page| page.slots.get(node));
        slot.map_or_else(|| self.prototype.default_base(node), |slot| slot.base)
    }

    /// Whether the base of `node` has been set, and so no longer follows the rules.
    #[inline]
    pub(crate) fn is_written(&self, node: NodeId) -> bool {
        self.page(node.page()).is_some_and(|page| page.slots.written & node.bit() != 0)
    }

    /// Each such node, and its base.
    pub(crate) fn own_bases(&self) -> impl Iterator<Item = (NodeId, f64)> {
        let mask = |page| self.page(page).map_or(0, |it| it.slots.written);
        let nodes =
            (0..self.pages.len()).flat_map(move |page| Group { page, mask: mask(page) }.nodes());
        nodes.map(|node| (node, self.stored_base(node)))
    }

    #[inline]
    fn page(&self, index: usize) -> Option<&Page> {
        self.pages[index].as_deref()
    }

    #[inline]
    fn block(&self, page: usize) -> &Block {
        &self.prototype.plan[page]
    }

    #[inline]
    fn recipe(&self, node: NodeId) -> &Recipe {
        &self.block(node.page()).recipes[node.offset()]
    }
}

impl Clone for Cache {
    fn clone(&self) -> Self {
        let mut clone = Self { prototype: self.prototype.clone(), pages: self.pages.clone() };
        // A read on another thread may have cleaned a node and its reader between two pages.
        clone.restore_invariant();
        clone
    }

    #[inline]
    fn clone_from(&mut self, Self { prototype, pages }: &Self) {
        if !Arc::ptr_eq(&self.prototype, prototype) {
            self.prototype = prototype.clone();
        }
        self.pages.clone_from(pages);
        self.restore_invariant();
    }
}
