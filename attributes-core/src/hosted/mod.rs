//! Sets that belong to the owners of a host.

mod events;

use attributes_owner_chain::{AsHostMut, Hook, Host, Owner, SavedHook};

pub use events::BaseChange;

use crate::{Attachment, AttributeSet, Batch, Bundle, Error, Reader, Rules, Snapshot};

/// An [`AttributeSet`] that has been handed to a host, as the state of an owner.
///
/// It has no getter and no setter, since one would skip providers and links, and the other events.
/// Use [`ReadAttributes`] and [`WriteAttributes`] on the host.
pub struct HostedSet(pub(crate) AttributeSet);

impl Clone for HostedSet {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }

    #[inline]
    fn clone_from(&mut self, source: &Self) {
        self.0.clone_from(&source.0);
    }
}

impl From<AttributeSet> for HostedSet {
    fn from(set: AttributeSet) -> Self {
        Self(set)
    }
}

impl HostedSet {
    /// The rules that it follows.
    pub fn rules(&self) -> &Rules {
        self.0.rules()
    }

    /// The name of its archetype, if it has one.
    pub fn archetype(&self) -> Option<&str> {
        self.0.archetype()
    }

    /// As [`AttributeSet::attachments`].
    pub fn attachments(&self) -> impl Iterator<Item = (Attachment, Option<&str>, &Bundle)> {
        self.0.attachments()
    }

    /// Each link that is bound, and the owner that it leads to. That one may have been despawned.
    pub fn links(&self) -> impl Iterator<Item = (&str, Owner)> {
        self.0.links()
    }

    /// As [`AttributeSet::snapshot`].
    pub fn snapshot(&self) -> Snapshot {
        self.0.snapshot()
    }

    /// The same, where `save` says what to keep of each combiner.
    #[doc(hidden)]
    pub fn snapshot_with(&self, save: impl Fn(&Hook) -> SavedHook) -> Snapshot {
        self.0.snapshot_with(save)
    }

    /// The bundle under `key`.
    pub fn attached(&self, key: &str) -> Option<&Bundle> {
        self.0.attached(key)
    }
}

impl std::fmt::Debug for HostedSet {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.snapshot().fmt(f)
    }
}

/// Reads attributes in any [`Host`].
pub trait ReadAttributes {
    /// The attributes that serve `owner`: its own set or source, or else its nearest ancestor's.
    ///
    /// # Errors
    ///
    /// [`Error::NoSource`], and [`Error::Chain`] for an owner that is despawned.
    fn attributes(&self, owner: Owner) -> Result<Reader<'_>, Error>;
}

impl<H: Host> ReadAttributes for H {
    #[inline(always)]
    fn attributes(&self, owner: Owner) -> Result<Reader<'_>, Error> {
        Reader::find(self, self, owner)
    }
}

impl ReadAttributes for dyn Host + '_ {
    #[inline]
    fn attributes(&self, owner: Owner) -> Result<Reader<'_>, Error> {
        Reader::find(self, self, owner)
    }
}

/// Writes attributes in any [`HostMut`](attributes_owner_chain::HostMut).
pub trait WriteAttributes: AsHostMut {
    /// Makes `writes` on the set that serves `owner`, all or none. Then handlers hear of each base
    /// that has changed, and their commands are carried out.
    ///
    /// # Errors
    ///
    /// The error of `writes`, [`Error::NotASet`], and those of [`ReadAttributes::attributes`].
    fn write<T>(
        &mut self,
        owner: Owner,
        writes: impl FnOnce(&mut Batch<'_>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        events::write(self.as_host_mut(), owner, writes)
    }
}

impl<H: AsHostMut + ?Sized> WriteAttributes for H {}
