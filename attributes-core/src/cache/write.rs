//! Changes what a set holds, and marks all that depends on it as dirty.

use std::cell::Cell;
use std::sync::Arc;

use super::page::Page;
use super::plan::{Plan, Recipe};
use super::wiring::{Live, LiveId, Reader, Wiring};
use super::{Cache, Prototype, TERMS};
use crate::formula::Line;
use crate::node::{Group, NodeId};
use crate::rules::{Run, Term};
use crate::{Bundle, scratch};

thread_local!(static SPREADING: Cell<Vec<Group>> = const { Cell::new(Vec::new()) });

impl Cache {
    /// Stores the base of an attribute that is not derived.
    #[inline]
    pub(crate) fn set_base(&mut self, node: NodeId, base: f64) {
        let block = &self.prototype.plan[node.page()];
        let is_base_wired = block.wired_bases & node.bit() != 0;
        let page = own(&mut self.pages, &self.prototype, node.page());
        page.slots.written |= node.bit();
        match page.slots.get_mut(node) {
            Some(slot) => slot.base = base,
            None => open_slot(page, node, base, &block.recipes[node.offset()]),
        }
        let exported = page.soil(block.downstream_of(node.into()));
        self.spread(exported);
        if is_base_wired {
            self.invalidate(node.base().into());
        }
    }

    /// Counts a base as set, to what it is already.
    pub(crate) fn pin_base(&mut self, node: NodeId) {
        self.own(node.page()).slots.written |= node.bit();
    }

    /// Undoes the first setting of a base.
    pub(crate) fn unset_base(&mut self, node: NodeId) {
        self.set_base(node, self.prototype.default_base(node));
        self.own(node.page()).slots.written &= !node.bit();
    }

    /// Adds the modifiers of `bundle`, whose inputs must all be wired.
    #[inline]
    pub(crate) fn attach(&mut self, bundle: &Bundle, attachment: u32) {
        for constants in &bundle.0.constants {
            let block = &self.prototype.plan[constants.targets.page];
            let page = own(&mut self.pages, &self.prototype, constants.targets.page);
            page.slots.reserve(constants.runs.len(), constants.count);
            for &Run { target, ref terms, ref line_alone } in &constants.runs {
                let recipe = &block.recipes[target.offset()];
                if page.slots.get(target).is_some() {
                    terms.iter().for_each(|&term| page.slots.add(target, term));
                } else {
                    page.slots.open(target, self.prototype.default_base(target), line_alone, terms);
                    if !recipe.has_modifiers() {
                        continue;
                    }
                }
                redraw_line(page, target, recipe);
            }
            let exported = page.soil(block.downstream_of(constants.targets));
            self.spread(exported);
        }
        if !bundle.0.live.is_empty() {
            self.add_live(bundle, attachment);
        }
    }

    #[inline]
    pub(crate) fn detach(&mut self, bundle: &Bundle, attachment: u32) {
        for constants in &bundle.0.constants {
            let block = &self.prototype.plan[constants.targets.page];
            let page = own(&mut self.pages, &self.prototype, constants.targets.page);
            for Run { target, terms, .. } in &constants.runs {
                terms.iter().for_each(|&term| page.slots.remove(*target, term));
                redraw_line(page, *target, &block.recipes[target.offset()]);
            }
            let exported = page.soil(block.downstream_of(constants.targets));
            self.spread(exported);
        }
        if !bundle.0.live.is_empty() {
            self.remove_live(bundle, attachment);
        }
    }

    #[inline(never)]
    fn add_live(&mut self, bundle: &Bundle, attachment: u32) {
        for (index, modifier) in bundle.0.live() {
            let id = LiveId::new(attachment, index, modifier);
            self.change_wiring(id.target, |it| it.add_live(Live { id, bundle: bundle.clone() }));
            for input in modifier.inputs() {
                self.change_wiring(input, |it| it.add_reader(Reader { input, modifier: id }));
            }
            self.live_changed(id.target);
        }
    }

    #[inline(never)]
    fn remove_live(&mut self, bundle: &Bundle, attachment: u32) {
        for (index, modifier) in bundle.0.live() {
            let id = LiveId::new(attachment, index, modifier);
            self.change_wiring(id.target, |it| it.remove_live(id));
            for input in modifier.inputs() {
                self.change_wiring(input, |it| it.remove_reader(Reader { input, modifier: id }));
            }
            self.live_changed(id.target);
        }
    }

    fn change_wiring(&mut self, node: NodeId, change: impl FnOnce(&mut Wiring)) {
        let page = own(&mut self.pages, &self.prototype, node.page());
        page.change_wiring(node, &self.prototype.plan[node.page()], change);
    }

    fn live_changed(&mut self, target: NodeId) {
        let recipe = &self.prototype.plan[target.page()].recipes[target.offset()];
        let page = own(&mut self.pages, &self.prototype, target.page());
        if page.slots.get(target).is_none() {
            open_slot(page, target, self.prototype.default_base(target), recipe);
        }
        redraw_line(page, target, recipe);
        self.invalidate(target.into());
    }

    /// Whether formulas can read `node`.
    #[inline]
    pub(crate) fn is_wired(&self, node: NodeId) -> bool {
        self.block(node.page()).wired & node.bit() != 0
    }

    pub(crate) fn wired(&self, page: usize) -> Group {
        Group { page, mask: self.block(page).wired }
    }

    /// Moves to a prototype that has all the nodes of the present one, and more.
    pub(crate) fn widen(&mut self, prototype: Arc<Prototype>) {
        let mut pages = std::mem::take(&mut self.pages).into_vec();
        pages.resize(prototype.plan.len(), None);
        for (index, (page, block)) in pages.iter_mut().zip(prototype.plan.iter()).enumerate() {
            let all = Group { page: index, mask: u64::MAX };
            page.iter_mut().for_each(|page| page.rewire(all, block));
        }
        let old = std::mem::replace(self, Self { prototype, pages: pages.into() }).prototype;
        for page in 0..self.pages.len() {
            // A base can differ from the prototype's only if its value's page is the set's own.
            let first = NodeId::at(page, 0);
            let wired = |plan: &Plan, page: usize| plan.get(page).map_or(0, |block| block.wired);
            let new_attributes = !wired(&old.plan, first.value().page());
            let suspect =
                if self.page(first.value().page()).is_some() { u64::MAX } else { new_attributes };
            let mask = wired(&self.prototype.plan, page) & !wired(&old.plan, page) & suspect;
            if mask != 0 {
                self.invalidate(Group { page, mask });
            }
        }
    }

    pub(super) fn invalidate_all(&mut self) {
        for index in 0..self.pages.len() {
            let wired = self.wired(index);
            if wired.mask != 0 {
                self.own(index).soil(wired);
            }
        }
    }

    /// Marks `nodes` dirty, and everything that depends on them.
    pub(super) fn invalidate(&mut self, nodes: Group) {
        let downstream = self.block(nodes.page).downstream_of(nodes);
        let exported = self.own(nodes.page).soil(downstream);
        self.spread(exported);
    }

    /// Makes the readers of each dirty exported node dirty.
    pub(super) fn restore_invariant(&mut self) {
        for index in 0..self.pages.len() {
            let mask = self.page(index).map_or(0, |page| page.values.dirty() & page.exports);
            self.spread(Group { page: index, mask });
        }
    }

    /// Marks everything dirty that reads `exported` over a far edge, directly or not.
    #[inline]
    fn spread(&mut self, exported: Group) {
        if exported.mask != 0 {
            spread(&mut self.pages, &self.prototype, exported);
        }
    }

    #[inline]
    fn own(&mut self, index: usize) -> &mut Page {
        own(&mut self.pages, &self.prototype, index)
    }
}

#[inline(never)]
fn spread(pages: &mut [Option<Box<Page>>], prototype: &Prototype, mut exported: Group) {
    scratch::with(&SPREADING, |pending| {
        loop {
            far_readers(pages[exported.page].as_deref(), prototype, exported, pending);
            exported.mask = 0;
            while exported.mask == 0 {
                let Some(readers) = pending.pop() else { return };
                exported = own(pages, prototype, readers.page).soil(readers);
            }
        }
    });
}

/// Adds to `readers` what reads `exported`, which is on `page`, over one far edge, and all that is
/// downstream of those on their own pages.
#[inline]
pub(super) fn far_readers(
    page: Option<&Page>,
    prototype: &Prototype,
    exported: Group,
    readers: &mut Vec<Group>,
) {
    let recipes = &prototype.plan[exported.page].recipes;
    for node in exported.nodes() {
        readers.extend(recipes[node.offset()].far_readers.iter().copied());
    }
    if let Some(wiring) = page.and_then(Page::wiring) {
        readers.extend(
            wiring.readers(exported).map(|it| prototype.plan[it.page()].downstream_of(it.into())),
        );
    }
}

/// The set's own copy of a page, which it makes now if it has none.
#[inline(always)]
fn own<'a>(
    pages: &'a mut [Option<Box<Page>>],
    prototype: &Prototype,
    index: usize,
) -> &'a mut Page {
    match &mut pages[index] {
        Some(page) => page,
        none => none.insert(Page::new(&prototype.values[index], &prototype.plan[index])),
    }
}

#[cold]
fn open_slot(page: &mut Page, node: NodeId, base: f64, recipe: &Recipe) {
    page.slots.open(node, base, &recipe.line, &[]);
}

/// Brings the line of `node`, which has a slot, up to date with its modifiers.
#[inline(always)]
fn redraw_line(page: &mut Page, node: NodeId, recipe: &Recipe) {
    let is_live = !recipe.live.is_empty() || page.has_live(node);
    let line = match page.slots.ordered_terms(node).filter(|_| !is_live) {
        None => return page.slots.set_line(node, &Line::UNKNOWN),
        Some([]) => recipe.line,
        Some(attached) if recipe.constants.is_empty() => recipe.model.line(attached),
        Some(attached) => merged_line(recipe, attached),
    };
    page.slots.set_line(node, &line);
}

#[inline(never)]
fn merged_line(recipe: &Recipe, attached: &[Term]) -> Line {
    scratch::with(&TERMS, |terms| {
        terms.extend(recipe.constants.iter().chain(attached));
        terms.sort_unstable_by(Term::order);
        recipe.model.line(terms)
    })
}
