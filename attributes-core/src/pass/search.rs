//! The general form of a pass: a search through formulas and links, in any number of sets.
//!
//! It keeps a stack of its own, however far they lead. Only a game's code reads by calling back, and
//! that is limited in depth.
//!
//! Links and code can close a cycle that no validation saw. The search is Tarjan's, so it finds all
//! the nodes that reach each other, and they are the same wherever the read began. Until all are
//! found, each gives its stored base, or 0 if it is derived, to whoever asks. Then each is settled
//! at its base.

use attributes_owner_chain::Found;

use super::Pass;
use super::account::Witness;
use super::evaluate::Holder;
use super::memo::{Asking, Frame, Key, Memo};
use super::provide::Asker;
use crate::cache::Parts;
use crate::evaluation::Evaluation;
use crate::fault::Log;
use crate::formula::Scope;
use crate::node::NodeId;
use crate::read::Source;
use crate::rules::{LinkId, Term};

/// One set, as the search sees it.
#[derive(Clone, Copy)]
pub(crate) struct Within<'a> {
    pub(super) holder: Holder<'a>,
    pub(super) subject: u32,
}

impl Pass<'_> {
    /// Evaluates `goal`, after every volatile node that it needs.
    fn search(&self, start: Within<'_>, goal: NodeId) {
        let mut within = start;
        let mut memo = self.memo.borrow_mut();
        let floor = memo.frames.len();
        memo.frames.push(Frame::Enter(start.key(goal)));
        while memo.frames.len() > floor
            && let Some(frame) = memo.frames.pop()
        {
            let key = match frame {
                Frame::Enter(key) if memo.visit_of(key).is_some() => continue,
                Frame::Enter(key) => key,
                Frame::Leave(visit) => memo.visits[visit as usize].key,
            };
            if key.subject != within.subject {
                within = self.subject(key.subject, &memo);
            }
            if let Frame::Leave(visit) = frame {
                within.note_open_inputs(visit, &mut memo);
                let outer = memo.evaluating.replace(visit);
                drop(memo);
                let value = within.evaluate(key.node, visit);
                memo = self.memo.borrow_mut();
                memo.evaluating = outer;
                if memo.close(visit, value) {
                    drop(memo);
                    self.settle_cycle(visit);
                    memo = self.memo.borrow_mut();
                }
            } else {
                within.enter(key.node, &mut memo);
                if let Some(link) = within.holder.set.cache.rule(key.node).through {
                    drop(memo);
                    let target = within.link_target(link, key.node);
                    memo = self.memo.borrow_mut();
                    let target = target.filter(|&key| memo.is_volatile(key));
                    memo.frames.extend(target.map(Frame::Enter));
                }
            }
        }
    }
}

impl Within<'_> {
    #[inline]
    pub(super) fn key(&self, node: NodeId) -> Key {
        Key { subject: self.subject, node }
    }

    /// Opens `node`, and puts its volatile inputs on the stack above it.
    #[inline]
    fn enter(&self, node: NodeId, memo: &mut Memo) {
        let cache = &self.holder.set.cache;
        let stored = if cache.is_derived(node.value()) { 0.0 } else { cache.stored_base(node) };
        memo.open(self.key(node), stored, self.holder.pass.detail);
        cache.for_each_input(node, |inputs| memo.push_unvisited(self.subject, inputs));
    }

    /// An input lies on a cycle with its reader whether or not the branch that reads it is taken.
    #[inline]
    fn note_open_inputs(&self, visit: u32, memo: &mut Memo) {
        if memo.has_cycle {
            self.holder.set.cache.for_each_input(memo.visits[visit as usize].key.node, |inputs| {
                for input in inputs.nodes() {
                    memo.visit_of(self.key(input)).inspect(|&input| memo.reach(visit, input));
                }
            });
        }
    }

    /// The node of another set that `node` reads through `link`, if there is one.
    fn link_target(&self, link: LinkId, node: NodeId) -> Option<Key> {
        let Holder { pass, set, .. } = self.holder;
        let (owner, Source::Set(far)) = pass.source_of(self.holder.far_end(link)?.ok()?).ok()?
        else {
            return None;
        };
        let attribute = far.rules().find_attribute(set.cache.rule(node).far_name())?;
        Some(pass.within(owner, far).key(attribute.node))
    }

    fn evaluate(&self, node: NodeId, visit: u32) -> f64 {
        let (pass, mut memo) = (self.holder.pass, self.holder.pass.memo.borrow_mut());
        let is_asked = memo.marks[memo.page_of(self.key(node))].asked & node.bit() != 0;
        let (mut terms, mut witness) =
            (memo.spare_terms.pop().unwrap_or_default(), Witness::new(pass.detail));
        drop(memo);
        let parts = self.holder.set.cache.parts(node);
        if is_asked {
            self.ask_providers(&parts, &mut terms, &mut witness);
        }
        let stages = self.holder.evaluate(&parts, self, &mut terms, &mut witness);
        pass.memo.borrow_mut().spare_terms.push(terms);
        self.holder.write_down(visit, &stages, witness);
        stages.value
    }

    fn ask_providers(&self, parts: &Parts<'_>, terms: &mut Vec<Term>, witness: &mut Witness) {
        let Some(mut asker) = Asker::new(&self.holder, parts, terms, witness) else { return };
        let Pass { host, memo, .. } = self.holder.pass;
        let (askings, mut last) =
            (memo.borrow().subjects[self.subject as usize].askings.clone(), None);
        for index in askings {
            let Asking { holder, hook, node: wanted } = memo.borrow().askings[index];
            // A provider that names an attribute twice is still asked once.
            if wanted.is_none_or(|it| it == parts.node)
                && last.replace((holder, hook)) != Some((holder, hook))
                && let Some(hook) = host.record(holder).and_then(|it| it.hooks.as_slice().get(hook))
                && let Some(code) = hook.code()
            {
                asker.ask(&Found { holder, hook, code });
            }
        }
    }

    /// The base of any attribute.
    #[inline(never)]
    pub(crate) fn base(&self, node: NodeId) -> f64 {
        let parts = self.holder.set.cache.parts(node);
        parts.base(&mut Evaluation::new(parts.rule, self, &mut Log)) + 0.0
    }

    #[inline(never)]
    fn first_read(&self, node: NodeId) -> f64 {
        self.holder.pass.search(*self, node);
        self.node(node)
    }
}

impl Scope for Within<'_> {
    #[inline]
    fn node(&self, node: NodeId) -> f64 {
        // Only a formula that is run once, such as a requirement, can name a base that is not wired.
        if node.is_base() && !self.holder.set.cache.is_wired(node) {
            return self.base(node);
        }
        let mut memo = self.holder.pass.memo.borrow_mut();
        if !memo.is_volatile(self.key(node)) {
            drop(memo);
            return self.holder.set.cache.read(node);
        }
        if let Some(visit) = memo.visit_of(self.key(node)) {
            return memo.read(visit);
        }
        drop(memo);
        self.first_read(node)
    }

    fn has_label(&self, label: &str) -> bool {
        self.holder.pass.labels.contains(label)
    }
}
