//! A read with extra inputs: providers, combiners, links or labels.
//!
//! None of those gives notice of a change, so nothing that depends on one can be cached. A pass
//! first marks such nodes as *volatile*, in each set that it meets. It evaluates those that it needs
//! in scratch space, once each, and takes all others from their set's cache. An explanation is a
//! pass in which every node is volatile and is written down.
//!
//! The search follows formulas and links with a stack of its own, however far they lead. Only a
//! game's code reads by calling back, and that is limited in depth.
//!
//! Links and code can close a cycle that no validation saw. The search is Tarjan's, so it finds all
//! the nodes that reach each other, and that set is the same wherever the read began. Until the set
//! is complete its members give their stored base to whoever asks. Then each is settled at its base.

mod account;
mod cycle;
mod evaluate;
mod memo;
mod nesting;
mod subject;

use std::cell::RefCell;

use attributes_owner_chain::{ChainError, Host, Owner};

pub(crate) use account::Detail;
use memo::{Frame, Key, Memo};

use crate::formula::Scope;
use crate::node::NodeId;
use crate::read::Source;
use crate::{AttributeSet, Error, Labels, Query, ToAttribute};

pub(crate) struct Pass<'a> {
    pub(crate) host: &'a dyn Host,
    pub(crate) labels: &'a Labels,
    /// Where the read began.
    owner: Owner,
    source: Source<'a>,
    detail: Detail,
    /// Never borrowed across a call into the game's code, which may read again.
    memo: &'a RefCell<Memo>,
}

/// One set, as a pass sees it.
#[derive(Clone, Copy)]
pub(crate) struct Within<'a> {
    pass: &'a Pass<'a>,
    subject: u32,
    owner: Owner,
    set: &'a AttributeSet,
}

impl<'a> Pass<'a> {
    /// Runs `read` in a new pass that starts at `source`, which is on `owner`.
    #[inline]
    pub(crate) fn run<T>(
        host: &dyn Host,
        labels: &Labels,
        (owner, source): (Owner, Source<'_>),
        detail: Detail,
        read: impl FnOnce(&Pass<'_>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        nesting::deeper(|| {
            Memo::lend(|memo| {
                let result = read(&Pass { host, labels, owner, source, detail, memo });
                memo.borrow_mut().error.take().map_or(result, Err)
            })
        })
    }

    /// Runs a read that a game's code makes from inside this one.
    pub(crate) fn nested<T>(&self, read: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
        nesting::deeper(read)
    }

    /// Makes the whole read fail, since any number that it gave could be wrong.
    #[cold]
    pub(crate) fn fail<T>(&self, error: Error) -> Option<T> {
        self.memo.borrow_mut().error.get_or_insert(error);
        None
    }

    /// An attribute of whatever serves `owner`.
    pub(crate) fn read(&self, owner: Owner, attribute: &dyn ToAttribute) -> Result<f64, Error> {
        let (owner, source) = self.source_of(owner)?;
        self.read_node(owner, source, source.rules().node(attribute)?)
    }

    #[inline]
    pub(crate) fn read_node(
        &self,
        owner: Owner,
        source: Source<'a>,
        node: NodeId,
    ) -> Result<f64, Error> {
        match source {
            Source::Set(set) => Ok(self.within(owner, set).node(node) + 0.0),
            Source::Own(hook, source) => {
                let query = Query { pass: self, rules: source.rules(), node, owner, holder: owner };
                let value = self.nested(|| {
                    Ok(hook.call(|| match source.get(query) {
                        Some(value) if !value.is_finite() => {
                            Err(format!("`{}` is {value}", query.name()).into())
                        }
                        value => Ok(value),
                    }))
                });
                let miss = || Error::Miss {
                    source_key: hook.key().into(),
                    attribute: query.name().into(),
                };
                Ok(value?.ok().flatten().ok_or_else(miss)? + 0.0)
            }
        }
    }

    #[inline]
    fn source_of(&self, owner: Owner) -> Result<(Owner, Source<'a>), Error> {
        if owner == self.owner {
            return Ok((owner, self.source));
        }
        Source::nearest(self.host, owner).inspect_err(|error| {
            if let Error::Chain(ChainError::Hidden(_) | ChainError::HiddenOwner(_)) = error {
                self.fail::<()>(error.clone());
            }
        })
    }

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
                if let Some(link) = within.set.cache.rule(key.node).through {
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
    fn key(&self, node: NodeId) -> Key {
        Key { subject: self.subject, node }
    }

    /// Opens `node`, and puts its volatile inputs on the stack above it.
    #[inline]
    fn enter(&self, node: NodeId, memo: &mut Memo) {
        let cache = &self.set.cache;
        let stored = if cache.is_derived(node.value()) { 0.0 } else { cache.stored_base(node) };
        memo.open(self.key(node), stored, self.pass.detail);
        cache.for_each_input(node, |inputs| memo.push_unvisited(self.subject, inputs));
    }

    /// An input lies on a cycle with its reader whether or not the branch that reads it is taken.
    #[inline]
    fn note_open_inputs(&self, visit: u32, memo: &mut Memo) {
        if memo.has_cycle {
            self.set.cache.for_each_input(memo.visits[visit as usize].key.node, |inputs| {
                for input in inputs.nodes() {
                    memo.visit_of(self.key(input)).inspect(|&input| memo.reach(visit, input));
                }
            });
        }
    }

    #[inline(never)]
    fn first_read(&self, node: NodeId) -> f64 {
        self.pass.search(*self, node);
        self.node(node)
    }
}

impl Scope for Within<'_> {
    #[inline]
    fn node(&self, node: NodeId) -> f64 {
        // Only a formula that is run once, such as a requirement, can name a base that is not wired.
        if node.is_base() && !self.set.cache.is_wired(node) {
            return self.base(node);
        }
        let mut memo = self.pass.memo.borrow_mut();
        if !memo.is_volatile(self.key(node)) {
            drop(memo);
            return self.set.cache.read(node);
        }
        if let Some(visit) = memo.visit_of(self.key(node)) {
            return memo.read(visit);
        }
        drop(memo);
        self.first_read(node)
    }

    fn has_label(&self, label: &str) -> bool {
        self.pass.labels.contains(label)
    }
}
