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

    #[inline]
    pub(crate) fn near_inputs(&self) -> u64 {
        self.recipe.near_inputs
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

    /// `node` and all that it needs, if none of those has a far input.
    #[inline]
    pub(crate) fn upstream_on_one_page(&self, node: NodeId) -> Option<u64> {
        let block = self.block(node.page());
        let waits = self.page(node.page()).map_or(block.waits, |page| page.waits);
        Some(block.upstream[node.offset()]).filter(|upstream| upstream & waits == 0)
    }

    /// `nodes` and all on their page that need them, through edges that are not far.
    #[inline]
    pub(crate) fn downstream(&self, nodes: Group) -> Group {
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
