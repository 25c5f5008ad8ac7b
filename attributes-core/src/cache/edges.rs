//! Which nodes of a set depend on which, for those who evaluate outside the cache.

use super::Cache;
use super::page::Page;
use super::write::far_readers;
use crate::node::{Group, NodeId};

impl Cache {
    /// `goal` and all that it needs, if the only far edges among those are of attached modifiers
    /// and stay on the page.
    #[inline]
    pub(crate) fn upstream_on_one_page(&self, goal: NodeId) -> Option<u64> {
        let (page, block) = (goal.page(), self.block(goal.page()));
        let (mut needed, mut unseen) = (block.upstream[goal.offset()], self.waits(page));
        while let Some(node) = (Group { page, mask: needed & unseen }).nodes().next() {
            for input in self.attached_inputs(node) {
                needed |= block.upstream[(input.page() == page).then_some(input)?.offset()];
            }
            unseen &= !node.bit();
        }
        (needed & block.waits == 0).then_some(needed)
    }

    /// Of the nodes that [`upstream_on_one_page`](Self::upstream_on_one_page) gave as `needed`, those
    /// that depend on `sources`, if each of them comes after those of them that it reads.
    #[inline]
    pub(crate) fn downstream_in_order(&self, sources: Group, needed: u64) -> Option<u64> {
        let waiting = Group { mask: needed & self.waits(sources.page), ..sources };
        let (mut reached, mut before) = (self.downstream(sources).mask & needed, 0);
        while waiting.mask != 0 && reached != before {
            before = reached;
            for node in waiting.nodes() {
                let inputs = self.parts(node).inputs_on_page() & reached;
                if inputs > node.bit() {
                    return None;
                } else if inputs != 0 {
                    reached |= self.downstream(node.into()).mask & needed;
                }
            }
        }
        Some(reached)
    }

    #[inline]
    fn waits(&self, page: usize) -> u64 {
        self.page(page).map_or(self.block(page).waits, |page| page.waits)
    }

    #[inline]
    fn downstream(&self, nodes: Group) -> Group {
        self.block(nodes.page).downstream_of(nodes)
    }

    /// Hands `visit` everything that the formulas of `node` mention.
    #[inline]
    pub(crate) fn for_each_input(&self, node: NodeId, mut visit: impl FnMut(Group)) {
        let recipe = self.recipe(node);
        visit(Group { page: node.page(), mask: recipe.near_inputs });
        recipe.far_inputs.iter().for_each(|&inputs| visit(inputs));
        self.attached_inputs(node).for_each(|input| visit(input.into()));
    }

    /// The nodes that attached modifiers make `node` read.
    pub(crate) fn attached_inputs(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        self.page(node.page()).into_iter().flat_map(move |page| page.live_inputs(node))
    }

    pub(crate) fn page_count(&self) -> usize {
        self.pages.len()
    }

    /// The nodes of a page that have a modifier with labels.
    pub(crate) fn labelled(&self, page: usize) -> Group {
        Group { page, mask: self.block(page).labelled | self.page(page).map_or(0, Page::labelled) }
    }

    /// Hands `mark` the nodes that depend on `nodes`, and those too. It gives back the ones that are
    /// new to it. `pending` is empty before and after.
    #[inline]
    pub(crate) fn trace(
        &self,
        nodes: Group,
        pending: &mut Vec<Group>,
        mut mark: impl FnMut(Group) -> u64,
    ) {
        let mut next = Some(self.downstream(nodes));
        while let Some(nodes) = next {
            let page = self.page(nodes.page);
            let mask =
                mark(nodes) & page.map_or(self.block(nodes.page).exports, |page| page.exports);
            if mask != 0 {
                far_readers(page, &self.prototype, Group { mask, ..nodes }, pending);
            }
            next = pending.pop();
        }
    }
}
