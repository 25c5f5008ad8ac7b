//! Evaluates the dirty nodes that a read needs.

use std::cell::Cell;

use super::Cache;
use super::page::Page;
use super::plan::Recipe;
use crate::evaluation::Evaluation;
use crate::fault::{Fault, Log, Observer};
use crate::formula::{Line, Scope};
use crate::node::{Group, NodeId};
use crate::rules::Term;
use crate::scratch;

thread_local! {
    static GOALS: Cell<Vec<NodeId>> = const { Cell::new(Vec::new()) };
    static TERMS: Cell<Vec<Term>> = const { Cell::new(Vec::new()) };
}

impl Cache {
    #[inline]
    pub(crate) fn read(&self, node: NodeId) -> f64 {
        match self.page(node.page()) {
            Some(page) if page.values.dirty() & node.bit() == 0 => page.values.get(node),
            Some(_) => self.read_dirty(node),
            None => self.prototype.value(node),
        }
    }

    /// Not generic, so that a game's crate compiles one call here and not the evaluator.
    #[inline(never)]
    fn read_dirty(&self, node: NodeId) -> f64 {
        self.read_with(node, &mut Log)
    }

    #[inline]
    pub(super) fn read_with(&self, node: NodeId, observer: &mut impl Observer) -> f64 {
        if let Some(blocked) = self.sweep(node, observer) {
            self.refresh_far(node, blocked, observer);
        }
        self.node(node)
    }

    /// The base of any attribute.
    pub(crate) fn base(&self, node: NodeId) -> f64 {
        if self.is_derived(node) {
            self.read(node);
        }
        self.base_with(node, &mut Log)
    }

    pub(crate) fn faults(&self, node: NodeId) -> Vec<Fault> {
        let mut faults = Vec::new();
        self.read(node);
        self.evaluate(node, &mut faults);
        faults
    }

    /// Goes on with `goal`, whose sweep stopped at `blocked`. The stack is explicit, because a
    /// chain of far edges can be as long as the rules.
    #[inline(never)]
    fn refresh_far(&self, goal: NodeId, blocked: NodeId, observer: &mut impl Observer) {
        scratch::with(&GOALS, |goals| {
            goals.push(goal);
            let mut blocked = Some(blocked);
            loop {
                match blocked {
                    Some(node) => self.far_inputs(node).for_each(|Group { page, mask }| {
                        goals.extend(Group { page, mask: mask & self.dirty(page) }.nodes());
                    }),
                    None => _ = goals.pop(),
                }
                let Some(&goal) = goals.last() else { break };
                blocked = self.sweep(goal, observer);
            }
        });
    }

    /// Evaluates, in order, the dirty nodes of one page that `goal` needs. It stops at one that has
    /// a dirty far input, and gives that node.
    #[inline(always)]
    fn sweep(&self, goal: NodeId, observer: &mut impl Observer) -> Option<NodeId> {
        let index = goal.page();
        let page = self.page(index)?;
        let recipes = &self.block(index).recipes;
        let dirty = page.values.dirty();
        let mut done = 0;
        let mut blocked = None;
        for node in (Group { page: index, mask: dirty & recipes[goal.offset()].upstream }).nodes() {
            if page.waits & node.bit() != 0 && self.is_blocked(node, dirty & !done) {
                blocked = Some(node);
                break;
            }
            page.values.set(node, self.compute(node, page, &recipes[node.offset()], observer));
            done |= node.bit();
        }
        page.values.publish(dirty, done, page.exports);
        blocked
    }

    #[inline(never)]
    fn is_blocked(&self, node: NodeId, dirty_beside: u64) -> bool {
        self.far_inputs(node).any(|Group { page, mask }| {
            mask & if page == node.page() { dirty_beside } else { self.dirty(page) } != 0
        })
    }

    #[inline]
    fn far_inputs(&self, node: NodeId) -> impl Iterator<Item = Group> {
        self.recipe(node)
            .far_inputs
            .iter()
            .copied()
            .chain(self.attached_inputs(node).map(Group::from))
    }

    /// The nodes that attached modifiers make `node` read.
    #[inline]
    pub(crate) fn attached_inputs(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        let live = self.page(node.page()).into_iter().flat_map(move |page| page.live(node));
        live.flat_map(|live| live.modifier().inputs())
    }

    #[inline]
    fn dirty(&self, page: usize) -> u64 {
        self.page(page).map_or(0, |page| page.values.dirty())
    }

    /// The value of a node whose inputs are clean: by its line if it has one, and if nothing on the
    /// way is infinite or NaN.
    #[inline(always)]
    fn compute(
        &self,
        node: NodeId,
        page: &Page,
        recipe: &Recipe,
        observer: &mut impl Observer,
    ) -> f64 {
        #[cfg(test)]
        tests::COMPUTED.with_borrow_mut(|computed| computed.push(node));

        let slot = page.slot(node);
        let base = match (&recipe.base, slot) {
            (Some(formula), _) => {
                formula.program.run(&OnPage { index: node.page(), page, cache: self })
            }
            (None, Some(slot)) => slot.base,
            (None, None) => self.prototype.default_base(node),
        };
        let mut value = slot.map_or(recipe.line, |slot| slot.line()).apply(base);
        if !value.is_finite() {
            value = self.redraw_line(node, page, recipe).map_or(value, |line| line.apply(base));
            if !value.is_finite() {
                return self.evaluate(node, observer);
            }
        }
        if recipe.is_bounded {
            return Evaluation { rule: &recipe.rule, scope: self, observer }.bound(value);
        }
        value
    }

    /// Finds and keeps the line of a node whose attached modifiers have changed.
    #[inline(never)]
    fn redraw_line(&self, node: NodeId, page: &Page, recipe: &Recipe) -> Option<Line> {
        let slot = page.slot(node)?;
        if !recipe.live.is_empty() || page.live(node).next().is_some() {
            return None;
        }
        let attached = page.constants(node);
        let line = if recipe.constants.is_empty() {
            recipe.rule.model.line(attached)
        } else {
            scratch::with(&TERMS, |terms| {
                terms.extend(recipe.constants.iter().chain(attached));
                Term::sort(terms);
                recipe.rule.model.line(terms)
            })
        };
        line.inspect(|&line| slot.set_line(line))
    }

    /// The value of a node whose inputs are clean, with no shortcut.
    #[inline(never)]
    fn evaluate(&self, node: NodeId, observer: &mut impl Observer) -> f64 {
        let base = self.base_with(node, observer);
        if node.is_base() {
            return base;
        }
        let recipe = self.recipe(node);
        let mut evaluation = Evaluation { rule: &recipe.rule, scope: self, observer };
        let value = scratch::with(&TERMS, |terms| {
            terms.extend_from_slice(&recipe.constants);
            for modifier in &recipe.live {
                terms.extend(evaluation.modifier(modifier, &[]));
            }
            if let Some(page) = self.page(node.page()).filter(|page| page.slot(node).is_some()) {
                terms.extend_from_slice(page.constants(node));
                for live in page.live(node) {
                    terms.extend(evaluation.modifier(live.modifier(), &live.bundle.0.params));
                }
            }
            evaluation.stack(base, terms)
        });
        if recipe.is_bounded { evaluation.bound(value) } else { value }
    }

    #[inline]
    fn base_with(&self, node: NodeId, observer: &mut impl Observer) -> f64 {
        let Recipe { base, rule, .. } = self.recipe(node);
        match base {
            Some(formula) => Evaluation { rule, scope: self, observer }.base(formula),
            None => self.stored_base(node),
        }
    }
}

/// Gives what is cached, clean or not.
impl Scope for Cache {
    #[inline]
    fn node(&self, node: NodeId) -> f64 {
        self.page(node.page())
            .map_or_else(|| self.prototype.value(node), |page| page.values.get(node))
    }
}

/// The cache, as seen from the page that is being swept.
struct OnPage<'a> {
    index: usize,
    page: &'a Page,
    cache: &'a Cache,
}

impl Scope for OnPage<'_> {
    #[inline]
    fn node(&self, node: NodeId) -> f64 {
        if node.page() == self.index { self.page.values.get(node) } else { self.cache.node(node) }
    }
}

#[cfg(test)]
mod tests;
