//! What a node is made of. The cache evaluates from these, and so does a pass in scratch space.

use super::page::Page;
use super::plan::{Recipe, Shortcut};
use super::slots::Slot;
use super::{Cache, Prototype};
use crate::evaluation::Evaluation;
use crate::fault::Observer;
use crate::formula::{Line, Scope};
use crate::node::{Group, NodeId};
use crate::rules::{AttributeRule, Term};

/// One node of one set, looked up once.
pub(crate) struct Parts<'a> {
    pub(crate) node: NodeId,
    pub(crate) rule: &'a AttributeRule,
    recipe: &'a Recipe,
    shortcut: &'a Shortcut,
    /// What the set has changed of it.
    own: Option<(&'a Page, &'a Slot)>,
    prototype: &'a Prototype,
}

impl Parts<'_> {
    #[inline(always)]
    pub(crate) fn base(&self, evaluation: &mut Evaluation<'_, impl Scope, impl Observer>) -> f64 {
        match (&self.recipe.base, self.own) {
            (Some(formula), _) => evaluation.base(formula),
            (None, Some((_, slot))) => slot.base,
            (None, None) => self.prototype.default_base(self.node),
        }
    }

    /// What its modifiers do to its base, if that is a line.
    #[inline(always)]
    pub(crate) fn line(&self) -> &Line {
        self.own.map_or(&self.recipe.line, |(_, slot)| &slot.line)
    }

    /// Adds the terms of all its modifiers that are present.
    #[inline(always)]
    pub(crate) fn gather(
        &self,
        evaluation: &mut Evaluation<'_, impl Scope, impl Observer>,
        terms: &mut Vec<Term>,
    ) {
        terms.extend_from_slice(&self.recipe.constants);
        for modifier in &self.recipe.live {
            evaluation.modifier(modifier, &[], terms);
        }
        let Some((page, slot)) = self.own else { return };
        terms.extend_from_slice(page.slots.terms(slot));
        if page.has_live(self.node) {
            for live in page.live(self.node) {
                evaluation.modifier(live.modifier(), &live.bundle.0.params, terms);
            }
        }
    }

    /// Its value by its shortcut, if that holds.
    #[inline(always)]
    pub(crate) fn shortcut(&self, value_of: impl Fn(NodeId) -> f64) -> Option<f64> {
        self.shortcut.take(self.own.map(|(_, slot)| slot), value_of)
    }

    /// What it reads, for a node that reads nothing on another page.
    #[inline(always)]
    pub(crate) fn inputs_on_page(&self) -> u64 {
        match self.own {
            Some((page, _)) if page.has_live(self.node) => self.with_attached_inputs(page),
            _ => self.recipe.near_inputs,
        }
    }

    #[inline(never)]
    fn with_attached_inputs(&self, page: &Page) -> u64 {
        let attached = page.live(self.node).flat_map(|live| live.modifier().inputs());
        attached.fold(self.recipe.near_inputs, |mask, input| mask | input.bit())
    }
}

impl Cache {
    /// For the node of a base, they are those of its attribute.
    #[inline(always)]
    pub(crate) fn parts(&self, node: NodeId) -> Parts<'_> {
        let (block, page) = (self.block(node.value().page()), self.page(node.value().page()));
        let (recipe, shortcut) = (&block.recipes[node.offset()], &block.shortcuts[node.offset()]);
        let own = page.and_then(|page| Some((page, page.slots.get(node)?)));
        Parts { node, rule: &recipe.rule, recipe, shortcut, own, prototype: &self.prototype }
    }

    #[inline]
    pub(crate) fn rule(&self, node: NodeId) -> &AttributeRule {
        &self.recipe(node.value()).rule
    }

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
        if self.page(node.page()).is_some_and(|page| page.has_live(node)) {
            self.attached_inputs(node).for_each(|input| visit(input.into()));
        }
    }

    /// The nodes that attached modifiers make `node` read.
    pub(crate) fn attached_inputs(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        let live = self.page(node.page()).into_iter().flat_map(move |page| page.live(node));
        live.flat_map(|live| live.modifier().inputs())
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
                super::write::far_readers(page, &self.prototype, Group { mask, ..nodes }, pending);
            }
            next = pending.pop();
        }
    }
}
