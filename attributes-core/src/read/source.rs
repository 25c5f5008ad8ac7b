//! Finding what serves an owner.

use std::any::{Any, TypeId};

use attributes_owner_chain::{Chain, ChainError, Hidden, Hook, Host, Owner, Record, Registry};

use super::Reader;
use crate::rules::RulesId;
use crate::{AttributeSet, AttributeSource, Error, HostedSet, Labels, ModifierProvider, Rules};

#[derive(Clone, Copy)]
pub(crate) enum Source<'a> {
    Set(&'a AttributeSet),
    /// A game's own.
    Own(&'a Hook, &'a dyn AttributeSource),
}

impl<'a> Source<'a> {
    /// The source on `owner` or on its nearest ancestor that has one, and which owner that is.
    #[inline]
    pub(crate) fn nearest(
        host: &'a (impl Host + ?Sized),
        owner: Owner,
    ) -> Result<(Owner, Self), Error> {
        Self::first_in(host, owner, &mut host.lineage(owner))
            .map(|(holder, _, source)| (holder, source))
    }

    #[inline(always)]
    fn first_in(
        host: &'a (impl Host + ?Sized),
        owner: Owner,
        lineage: &mut impl Iterator<Item = (Owner, Record<'a>)>,
    ) -> Result<(Owner, Record<'a>, Self), Error> {
        for (holder, record) in lineage {
            if record.is_hidden {
                return Err(ChainError::HiddenOwner(holder).into());
            }
            if let Some((hook, source)) = record.hooks.implementing().next() {
                return Ok((holder, record, Self::Own(hook, source)));
            }
            if let Some(HostedSet(set)) = host.state(holder)? {
                return Ok((holder, record, Self::Set(set)));
            }
        }
        Err(host
            .record(owner)
            .map_or(ChainError::NoOwner(owner).into(), |_| Error::NoSource(owner)))
    }

    #[inline]
    pub(crate) fn rules(self) -> &'a Rules {
        match self {
            Self::Set(set) => set.rules(),
            Self::Own(_, source) => source.rules(),
        }
    }
}

impl<'a> Reader<'a> {
    /// `host` and `erased` are the same. The first may be of a known type, which is much the faster.
    #[inline(always)]
    pub(crate) fn find(
        host: &'a (impl Host + ?Sized),
        erased: &'a dyn Host,
        owner: Owner,
    ) -> Result<Self, Error> {
        let provides = |it: Record<'_>| {
            it.is_hidden || it.hooks.implementing::<dyn ModifierProvider>().next().is_some()
        };
        let mut lineage = host.lineage(owner);
        let (owner, record, source) = Source::first_in(host, owner, &mut lineage)?;
        let cached = match source {
            Source::Set(set) if !provides(record) && !lineage.any(|(_, it)| provides(it)) => {
                set.cached
            }
            _ => RulesId::NONE,
        };
        Ok(Self { cached, source, owner, host: erased, labels: Labels::NONE })
    }
}

/// The owner of a set that is in no host.
pub(crate) const NOBODY: Owner = Owner::from_bits(u64::MAX);

/// The host of such a set.
pub(crate) const NOWHERE: &dyn Host = &Nowhere;

struct Nowhere;

impl Host for Nowhere {
    fn record(&self, _: Owner) -> Option<Record<'_>> {
        None
    }

    fn state_by_type(&self, _: Owner, _: TypeId) -> Result<Option<&dyn Any>, Hidden> {
        Ok(None)
    }

    fn registry(&self) -> &Registry {
        Registry::EMPTY
    }
}
