//! What a node is made of. The cache evaluates from these, and so does a pass in scratch space.

use super::page::Page;
use super::plan::{Recipe, Shortcut};
use super::slots::Slot;
use super::{Cache, Prototype};
use crate::evaluation::Evaluation;
use crate::fault::Observer;
use crate::formula::Scope;
use crate::node::NodeId;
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

    /// What its modifiers make of `base`. It is not finite if it takes the model itself to tell.
    #[inline(always)]
    pub(crate) fn stack_quickly(&self, base: f64, attributes: &impl Scope) -> f64 {
        let (blend, attached) = match (&self.recipe.blend, self.own) {
            (None, None) => return self.recipe.line.apply(base),
            (None, Some((page, slot))) => return page.slots.apply_line(slot, base),
            (Some(blend), None) => (blend, &[][..]),
            (Some(blend), Some((page, _))) => match page.slots.ordered_terms(self.node) {
                Some(terms) if !page.has_live(self.node) => (blend, terms),
                _ => return f64::NAN,
            },
        };
        blend.apply(base, attached, attributes).unwrap_or(f64::NAN)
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
        let Some((page, _)) = self.own else { return };
        page.slots.gather(self.node, terms);
        for live in page.live(self.node) {
            evaluation.modifier(live.modifier(), &live.bundle.0.params, terms);
        }
    }

    /// Its value by its shortcut, if that holds.
    #[inline(always)]
    pub(crate) fn shortcut(&self, value_of: impl Fn(NodeId) -> f64) -> Option<f64> {
        self.shortcut.take(self.own.map(|(page, slot)| (&page.slots, slot)), value_of)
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
        page.live_inputs(self.node).fold(self.recipe.near_inputs, |mask, input| mask | input.bit())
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
}
