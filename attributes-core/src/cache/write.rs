//! Changes what a set holds, and marks all that depends on it as dirty.

use std::cell::Cell;
use std::sync::Arc;

use super::page::{Live, Page, Reader, Slot};
use super::{Cache, Prototype};
use crate::formula::Line;
use crate::node::{Group, NodeId};
use crate::{Bundle, scratch};

thread_local! {
    static SPREADING: Cell<Vec<Group>> = const { Cell::new(Vec::new()) };
}

impl Cache {
    /// Stores the base of an attribute that is not derived.
    #[inline]
    pub(crate) fn set_base(&mut self, node: NodeId, base: f64) {
        match self.pages[node.page()].as_mut().and_then(|page| page.slot_mut(node)) {
            Some(slot) => slot.base = base,
            None => self.update_slots(node.into(), |slot| slot.base = base),
        }
        self.invalidate(node.into());
        if self.is_wired(node.base()) {
            self.invalidate(node.base().into());
        }
    }

    /// Adds the modifiers of `bundle`, whose inputs must all be wired.
    #[inline]
    pub(crate) fn attach(&mut self, bundle: &Bundle, attachment: u32) {
        for constants in &bundle.0.constants {
            self.own(constants.targets.page).add_constants(&constants.terms, attachment);
            self.modifiers_changed(constants.targets);
        }
        for (index, modifier) in bundle.0.live() {
            let target = modifier.target;
            self.own(target.page()).add_live(Live {
                target,
                attachment,
                bundle: bundle.clone(),
                index,
            });
            for input in modifier.inputs() {
                self.own(input.page()).add_reader(Reader { input, target, attachment });
            }
            self.modifiers_changed(target.into());
        }
    }

    #[inline]
    pub(crate) fn detach(&mut self, bundle: &Bundle, attachment: u32) {
        for constants in &bundle.0.constants {
            self.own(constants.targets.page).remove_constants(attachment);
            self.modifiers_changed(constants.targets);
        }
        if bundle.0.live.is_empty() {
            return;
        }
        for &index in &bundle.0.rule.wired_pages {
            if let Some(page) = &mut self.pages[index] {
                page.remove_wiring(attachment, &self.prototype.plan[index]);
            }
        }
        bundle.0.live().for_each(|(_, modifier)| self.modifiers_changed(modifier.target.into()));
    }

    /// Whether formulas can read `node`.
    #[inline]
    pub(crate) fn is_wired(&self, node: NodeId) -> bool {
        self.block(node.page()).wired & node.bit() != 0
    }

    pub(super) fn wired(&self, page: usize) -> Group {
        Group { page, mask: self.block(page).wired }
    }

    /// Moves to a prototype of the same archetype that has more nodes wired.
    pub(crate) fn widen(&mut self, prototype: Arc<Prototype>) {
        for (page, block) in self.pages.iter_mut().zip(prototype.plan.iter()) {
            page.iter_mut().for_each(|page| page.rewire(block));
        }
        self.prototype = prototype;
        self.invalidate_all();
    }

    pub(super) fn invalidate_all(&mut self) {
        for page in 0..self.pages.len() {
            self.soil(self.wired(page));
        }
    }

    #[inline]
    fn modifiers_changed(&mut self, targets: Group) {
        self.update_slots(targets, |slot| slot.set_line(Line::UNKNOWN));
        self.invalidate(targets);
    }

    #[inline]
    fn update_slots(&mut self, nodes: Group, change: impl Fn(&mut Slot)) {
        let prototype = &*self.prototype;
        let recipes = &prototype.plan[nodes.page].recipes;
        let make =
            |node| Slot::new(prototype.default_base(node), recipes[NodeId::offset(node)].line);
        own(&mut self.pages, prototype, nodes.page).update_slots(nodes, make, change);
    }

    /// Marks `nodes` dirty, and everything that depends on them.
    #[inline]
    pub(super) fn invalidate(&mut self, nodes: Group) {
        let exported = self.soil(self.downstream(nodes));
        if exported.mask != 0 {
            self.spread(exported);
        }
    }

    #[inline]
    fn downstream(&self, nodes: Group) -> Group {
        let recipes = &self.block(nodes.page).recipes;
        let mask = nodes.nodes().fold(0, |mask, node| mask | recipes[node.offset()].downstream);
        Group { mask, ..nodes }
    }

    /// Marks `nodes` dirty, and gives the exported ones among them that were clean.
    #[inline]
    fn soil(&mut self, nodes: Group) -> Group {
        if nodes.mask == 0 {
            return nodes;
        }
        let page = self.own(nodes.page);
        Group { mask: page.values.soil(nodes.mask) & page.exports, ..nodes }
    }

    /// Marks everything dirty that reads `exported` over a far edge, directly or not.
    #[inline(never)]
    fn spread(&mut self, exported: Group) {
        let (pages, prototype) = (&mut self.pages, &*self.prototype);
        scratch::with(&SPREADING, |pending| {
            let mut exported = exported;
            loop {
                let recipes = &prototype.plan[exported.page].recipes;
                for node in exported.nodes() {
                    pending.extend(recipes[node.offset()].far_readers.iter().copied());
                }
                pending.extend(own(pages, prototype, exported.page).readers(exported.mask).map(
                    |it| Group {
                        page: it.page(),
                        mask: prototype.plan[it.page()].recipes[it.offset()].downstream,
                    },
                ));
                exported.mask = 0;
                while exported.mask == 0 {
                    let Some(readers) = pending.pop() else { return };
                    let page = own(pages, prototype, readers.page);
                    exported =
                        Group { mask: page.values.soil(readers.mask) & page.exports, ..readers };
                }
            }
        });
    }

    /// Makes the readers of each dirty exported node dirty.
    pub(super) fn restore_invariant(&mut self) {
        for index in 0..self.pages.len() {
            let mask = self.page(index).map_or(0, |page| page.values.dirty() & page.exports);
            if mask != 0 {
                self.spread(Group { page: index, mask });
            }
        }
    }

    #[inline]
    fn own(&mut self, index: usize) -> &mut Page {
        own(&mut self.pages, &self.prototype, index)
    }
}

/// The set's own copy of a page, which it makes now if it has none.
#[inline]
fn own<'a>(
    pages: &'a mut [Option<Box<Page>>],
    prototype: &Prototype,
    index: usize,
) -> &'a mut Page {
    pages[index].get_or_insert_with(|| Page::new(&prototype.values[index], &prototype.plan[index]))
}
