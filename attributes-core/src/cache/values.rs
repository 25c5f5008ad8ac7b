//! The part of a page that reads change.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use crate::node::{NodeId, PAGE};

/// The cached value of each node, and which of them are out of date.
#[repr(C)] // The mask stays beside the first values, in one cache line.
pub(super) struct Values {
    dirty: AtomicU64,
    bits: [AtomicU64; PAGE],
}

impl Values {
    #[inline]
    pub(super) fn new(values: &[f64; PAGE]) -> Self {
        Self { dirty: 0.into(), bits: values.map(|value| value.to_bits().into()) }
    }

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
        f64::from_bits(self.bits[node.offset()].load(Relaxed))
    }

    #[inline]
    pub(super) fn set(&self, node: NodeId, value: f64) {
        self.bits[node.offset()].store(value.to_bits(), Relaxed);
    }
}

impl Clone for Values {
    fn clone(&self) -> Self {
        // The mask first: what it calls clean has been stored.
        let dirty = self.dirty().into();
        Self { dirty, bits: self.bits.each_ref().map(|bits| bits.load(Relaxed).into()) }
    }

    #[inline]
    fn clone_from(&mut self, source: &Self) {
        *self.dirty.get_mut() = source.dirty();
        self.bits
            .iter_mut()
            .zip(&source.bits)
            .for_each(|(own, it)| *own.get_mut() = it.load(Relaxed));
    }
}
