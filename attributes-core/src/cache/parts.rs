//! What a node is made of. The cache evaluates from these, and so does a pass in scratch space.

use super::Cache;
use super::page::Page;
use crate::evaluation::Evaluation;
use crate::fault::Observer;
use crate::formula::{Line, Scope};
use crate::node::{Group, NodeId};
use crate::rules::{AttributeRule, Term};

impl Cache {
    #[inline]
    pub(crate) fn rule(&self, node: NodeId) -> &AttributeRule {
        &self.recipe(node.value()).rule
    }

    #[inline(always)]
    pub(crate) fn base(
        &self,
        node: NodeId,
        evaluation: &mut Evaluation<'_, impl Scope, impl Observer>,
    ) -> f64 {
        match &self.recipe(node.value()).base {
            Some(formula) => evaluation.base(formula),
            None => self.stored_base(node),
        }
    }

    /// What the modifiers of `node` do to its base, if that is a line.
    #[inline(always)]
    pub(crate) fn line(&self, node: NodeId) -> Line {
        let slot = self.page(node.page()).and_then(|page| page.slots.get(node));
        slot.map_or_else(|| self.recipe(node).line, |slot| slot.line)
    }

    /// Adds the terms of all the modifiers of `node` that are present.
    #[inline(always)]
    pub(crate) fn gather(
        &self,
        node: NodeId,
        evaluation: &mut Evaluation<'_, impl Scope, impl Observer>,
        terms: &mut Vec<Term>,
    ) {
        let recipe = self.recipe(node);
        terms.extend(recipe.constants.iter().copied());
        for modifier in &recipe.live {
            evaluation.modifier(modifier, &[], terms);
        }
        if let Some(page) = self.page(node.page())
            && let Some(slot) = page.slots.get(node)
        {
            terms.extend(page.slots.terms(slot).iter().copied());
            for live in page.live(node) {
                evaluation.modifier(live.modifier(), &live.bundle.0.params, terms);
            }
        }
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
        let mut next = Some(self.block(nodes.page).downstream_of(nodes));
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
