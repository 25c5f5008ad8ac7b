//! Finding what serves an owner.

use std::any::{Any, TypeId, type_name};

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
    #[inline(always)]
    pub(crate) fn nearest(
        host: &'a (impl Host + ?Sized),
        owner: Owner,
    ) -> Result<(Owner, Self), Error> {
        Self::nearest_noting(host, owner, |_| ())
    }

    /// The same, showing `note` each record on the way.
    #[inline(always)]
    fn nearest_noting(
        host: &'a (impl Host + ?Sized),
        owner: Owner,
        mut note: impl FnMut(Record<'a>),
    ) -> Result<(Owner, Self), Error> {
        let found = host.first_up_from(owner, |holder, record| {
            note(record);
            if record.hooks.has::<dyn AttributeSource>()
                && let Some((hook, source)) = record.hooks.implementing().next()
            {
                return Some((holder, Some(Self::Own(hook, source))));
            }
            match host.state_by_type(holder, TypeId::of::<HostedSet>()) {
                Ok(Some(set)) => {
                    Some((holder, set.downcast_ref().map(|HostedSet(it)| Self::Set(it))))
                }
                Ok(None) if !record.is_hidden && !has_bare_set(host, holder) => None,
                _ => Some((holder, None)),
            }
        });
        match found {
            Some((holder, Some(source))) => Ok((holder, source)),
            other => Err(why_none(host, owner, other.map(|(stopped, _)| stopped))),
        }
    }

    #[inline]
    pub(crate) fn set(self) -> Option<&'a AttributeSet> {
        if let Self::Set(set) = self { Some(set) } else { None }
    }

    #[inline]
    pub(crate) fn rules(self) -> &'a Rules {
        match self {
            Self::Set(set) => set.rules(),
            Self::Own(_, source) => source.rules(),
        }
    }
}

/// A host takes state of any type, so this mistake compiles. It must not pass for having no set.
#[inline]
fn has_bare_set(host: &(impl Host + ?Sized), owner: Owner) -> bool {
    matches!(host.state_by_type(owner, TypeId::of::<AttributeSet>()), Ok(Some(_)))
}

/// Why `owner` has no source. The way up may have `stopped` at an owner whose set is unusable.
#[cold]
fn why_none(host: &(impl Host + ?Sized), owner: Owner, stopped: Option<Owner>) -> Error {
    match stopped {
        Some(at) if host.record(at).is_some_and(|it| it.is_hidden) => {
            ChainError::HiddenOwner(at).into()
        }
        Some(at) if has_bare_set(host, at) => Error::NotHosted(at),
        Some(_) => ChainError::Hidden(type_name::<HostedSet>()).into(),
        None if host.record(owner).is_none() => ChainError::NoOwner(owner).into(),
        None => Error::NoSource(owner),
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
        let mut may_have_hooks = true;
        let (owner, source) = Source::nearest_noting(host, owner, |record| {
            may_have_hooks =
                record.may_have_hooks_above || record.hooks.has::<dyn ModifierProvider>();
        })?;
        let provides = |_, record: Record<'_>| {
            (record.is_hidden || record.hooks.has::<dyn ModifierProvider>()).then_some(())
        };
        let has_providers = may_have_hooks && host.first_up_from(owner, provides).is_some();
        let cached = match source {
            Source::Set(set) if !has_providers => set.cached,
            _ => RulesId::NONE,
        };
        Ok(Self { cached, source, owner, host: erased, labels: Labels::NONE })
    }
}

/// The owner of a set that is in no host.
pub(crate) const NOBODY: Owner = Owner::NOBODY;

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
