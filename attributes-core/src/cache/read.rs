//! Evaluates the dirty nodes that a read needs.

use std::cell::Cell;

use super::page::Page;
use super::plan::Block;
use super::{Cache, TERMS};
use crate::evaluation::Evaluation;
use crate::fault::{Fault, Log, Observer};
use crate::formula::Scope;
use crate::node::{Group, NodeId};
use crate::rules::Term;
use crate::scratch;

/// How many far edges a read follows by recursion, before it turns to a stack of its own.
const MAX_DEPTH: usize = 16;

thread_local! {
    static GOALS: Cell<Vec<Group>> = const { Cell::new(Vec::new()) };
}

/// A pass over one page, in order, that brings the nodes in `needed` up to date.
struct Sweep<'a> {
    index: usize,
    page: &'a Page,
    needed: u64,
    /// The page's mask when the sweep last looked.
    dirty: u64,
    /// The nodes that it has yet to evaluate.
    left: u64,
}

/// These dirty nodes are needed, and lie too deep to reach by recursion.
struct TooDeep(Group);

impl Cache {
    /// The cache may hold -0, which no formula can tell from 0. A game could, so it never gets one.
    #[inline]
    pub(crate) fn read(&self, node: NodeId) -> f64 {
        0.0 + match self.page(node.page()) {
            Some(page) if page.values.dirty() & node.bit() == 0 => page.values.get(node),
            Some(page) => self.read_dirty(node, page),
            None => self.prototype.value(node),
        }
    }

    /// What the base formula of `node` gives.
    pub(crate) fn derived_base(&self, node: NodeId) -> f64 {
        self.read(node);
        let parts = self.parts(node);
        parts.base(&mut Evaluation::new(parts.rule, self, &mut Log)) + 0.0
    }

    /// The faults of `node` itself.
    pub(crate) fn faults(&self, node: NodeId) -> Vec<Fault> {
        let mut faults = Vec::new();
        self.read(node);
        self.compute(node, &mut faults);
        faults
    }

    /// Not generic, so that a game's crate compiles one call here and not the evaluator.
    #[inline(never)]
    fn read_dirty(&self, node: NodeId, page: &Page) -> f64 {
        self.refresh(node.into(), page, &mut Log);
        page.values.get(node)
    }

    #[inline(always)]
    pub(super) fn refresh(&self, goals: Group, page: &Page, observer: &mut impl Observer) {
        if let Err(TooDeep(deeper)) = self.sweep(goals, page, 0, observer) {
            self.refresh_deep([goals, deeper], observer);
        }
    }

    /// A chain of far edges can be as long as the rules.
    #[cold]
    fn refresh_deep(&self, goals: [Group; 2], observer: &mut impl Observer) {
        scratch::with(&GOALS, |stack| {
            stack.extend(goals);
            while let Some(&goals) = stack.last() {
                match self.sweep_far(goals, 0, observer) {
                    Ok(()) => _ = stack.pop(),
                    Err(TooDeep(deeper)) => stack.push(deeper),
                }
            }
        });
    }

    #[inline(never)]
    fn sweep_far(
        &self,
        goals: Group,
        depth: usize,
        observer: &mut impl Observer,
    ) -> Result<(), TooDeep> {
        match self.page(goals.page) {
            Some(_) if depth == MAX_DEPTH => Err(TooDeep(goals)),
            Some(page) => self.sweep(goals, page, depth, observer),
            None => Ok(()),
        }
    }

    #[inline(always)]
    fn sweep(
        &self,
        goals: Group,
        page: &Page,
        depth: usize,
        observer: &mut impl Observer,
    ) -> Result<(), TooDeep> {
        let block = self.block(goals.page);
        let (needed, dirty) = (goals.closure(&block.upstream), page.values.dirty());
        let left = take_shortcuts(dirty & needed, page, block);
        let sweep = Sweep { index: goals.page, page, needed, dirty, left };
        if left == 0 {
            sweep.publish();
            return Ok(());
        }
        self.finish(sweep, depth, observer)
    }

    /// Goes on with a sweep that has met a node with no shortcut.
    #[inline(never)]
    fn finish(
        &self,
        mut sweep: Sweep<'_>,
        depth: usize,
        observer: &mut impl Observer,
    ) -> Result<(), TooDeep> {
        let (page, block) = (sweep.page, self.block(sweep.index));
        while let Some(node) = (Group { page: sweep.index, mask: sweep.left }).nodes().next() {
            if page.waits & node.bit() != 0 {
                for &inputs in &block.recipes[node.offset()].far_inputs {
                    self.wait_for(inputs, &mut sweep, depth, observer)?;
                }
                for live in page.live(node) {
                    for input in live.modifier().inputs() {
                        self.wait_for(input.into(), &mut sweep, depth, observer)?;
                    }
                }
            }
            page.values.set(node, self.compute(node, observer));
            sweep.left = take_shortcuts(sweep.left & !node.bit(), page, block);
        }
        sweep.publish();
        Ok(())
    }

    #[inline(always)]
    fn wait_for(
        &self,
        inputs: Group,
        sweep: &mut Sweep<'_>,
        depth: usize,
        observer: &mut impl Observer,
    ) -> Result<(), TooDeep> {
        let dirty = match inputs.page == sweep.index {
            true => sweep.dirty & !sweep.done(),
            false => self.page(inputs.page).map_or(0, |page| page.values.dirty()),
        };
        if dirty & inputs.mask != 0 {
            // The inputs may lead back to this page.
            sweep.publish();
            self.sweep_far(Group { mask: dirty & inputs.mask, ..inputs }, depth + 1, observer)?;
            sweep.dirty = sweep.page.values.dirty();
            sweep.left &= sweep.dirty;
        }
        Ok(())
    }

    /// The value of any node whose inputs are clean.
    #[inline(always)]
    fn compute(&self, node: NodeId, observer: &mut impl Observer) -> f64 {
        #[cfg(test)]
        tests::COMPUTED.with_borrow_mut(|computed| computed.push(node));

        let parts = self.parts(node);
        let evaluation = &mut Evaluation::new(parts.rule, self, observer);
        let base = parts.base(evaluation);
        if node.is_base() {
            return base;
        }
        let mut value = parts.stack_quickly(base, self);
        if !value.is_finite() {
            value = scratch::with(&TERMS, |terms| {
                parts.gather(evaluation, terms);
                terms.sort_unstable_by(Term::order);
                evaluation.stack(base, terms)
            });
        }
        if evaluation.rule.is_bounded() { evaluation.bound(value) } else { value }
    }
}

/// Evaluates the nodes in `mask`, in order, for as long as their shortcuts hold, and gives the
/// rest. Most reads spend all their time in this loop.
#[inline(always)]
fn take_shortcuts(mut mask: u64, page: &Page, block: &Block) -> u64 {
    while mask != 0 {
        // Only its offset matters here.
        let node = NodeId::at(0, mask.trailing_zeros() as usize);
        let shortcut = &block.shortcuts[node.offset()];
        let own = page.slots.get(node).map(|slot| (&page.slots, slot));
        let Some(value) = shortcut.take(own, |it| page.values.get(it)) else { break };
        #[cfg(test)]
        tests::COMPUTED
            .with_borrow_mut(|it| it.push(block.recipes[node.offset()].rule.handle.node));
        page.values.set(node, value);
        mask &= mask - 1;
    }
    mask
}

impl Sweep<'_> {
    #[inline]
    fn done(&self) -> u64 {
        self.dirty & self.needed & !self.left
    }

    #[inline]
    fn publish(&self) {
        self.page.values.publish(self.dirty, self.done(), self.page.exports);
    }
}

/// Gives what is cached, clean or not.
impl Scope for Cache {
    #[inline(always)]
    fn node(&self, node: NodeId) -> f64 {
        match self.page(node.page()) {
            Some(page) => page.values.get(node),
            None => self.prototype.value(node),
        }
    }
}

#[cfg(test)]
mod tests;
