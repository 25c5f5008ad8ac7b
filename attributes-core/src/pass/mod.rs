//! A read with extra inputs: providers, combiners, links or labels.
//!
//! None of those gives notice of a change, so nothing that depends on one can be cached. A pass
//! marks such nodes as *volatile*, evaluates those that it needs in scratch space, and takes all
//! others from their set's cache. An explanation is a pass in which every node is volatile and is
//! written down.
//!
//! There is one way to [`evaluate`] a node, and two to find which come first: the [`search`], which
//! always works, and the [`sweep`], which is quicker where it does.

mod account;
mod cycle;
mod evaluate;
mod memo;
mod nesting;
mod provide;
mod search;
mod subject;
mod sweep;

use std::cell::RefCell;

use attributes_owner_chain::{ChainError, Host, Owner};

pub(crate) use account::Detail;
use memo::Memo;
use nesting::Level;
pub(crate) use search::Within;

use crate::formula::Scope;
use crate::node::NodeId;
use crate::read::Source;
use crate::seams::Topic;
use crate::{Error, Labels, ToAttribute};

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

impl<'a> Pass<'a> {
    /// Runs `read` in a new pass that starts at `source`, which is on `owner`.
    #[inline(always)]
    pub(crate) fn run<T>(
        host: &dyn Host,
        labels: &Labels,
        (owner, source): (Owner, Source<'_>),
        detail: Detail,
        read: impl FnOnce(&Pass<'_>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let (level, mut memo) = (Level::enter()?, Memo::lend());
        let result = read(&Pass { host, labels, owner, source, detail, memo: &memo });
        if let Some(error) = &memo.get_mut().error {
            return Err(error.clone());
        }
        Memo::give_back(memo);
        level.check()?;
        result
    }

    /// Runs a read that a game's code makes from inside this one.
    pub(crate) fn nested<T>(&self, read: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
        let level = Level::enter()?;
        let result = read();
        level.check().and(result)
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
                let topic =
                    Topic { pass: self, rule: source.rules().0.vocabulary.rule(node), owner };
                let query = topic.query();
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
        Source::nearest(self.host, owner).inspect_err(|error| self.fail_if_hidden(error))
    }

    /// An error that comes of the host not seeing something is no mere failure of one hook or link.
    #[cold]
    fn fail_if_hidden(&self, error: &(dyn std::error::Error + 'static)) {
        if let Err(hidden) = ChainError::pass_if_hidden(error) {
            self.fail::<()>(hidden.into());
        }
    }
}
