//! What outfitting, loading and reloading ask of a host, beyond operations.

use std::any::{Any, TypeId};

use attributes_owner_chain::{ChainError, Hooks, Host, HostMut, Owner, PlainHost, Registry};

/// A host whose owners can be given state. With it, a host of the game's own can be
/// [outfitted](crate::Outfit::give), loaded into and reloaded.
///
/// Each method fails with [`ChainError::NoOwner`] for an owner that is despawned.
#[allow(clippy::missing_errors_doc, reason = "it is said once, above")]
pub trait Populate {
    /// Calls `work` once, with this as a host.
    fn lend(&mut self, work: &mut dyn FnMut(&mut dyn HostMut));

    /// What `work` makes of this as a host.
    ///
    /// # Panics
    ///
    /// If [`lend`](Self::lend) does not call its argument.
    fn with_host<T>(&mut self, work: impl FnOnce(&mut dyn HostMut) -> T) -> T {
        let (mut work, mut result) = (Some(work), None);
        self.lend(&mut |host| result = work.take().map(|work| work(host)));
        result.expect("`Populate::lend` must call its argument once")
    }

    /// Every owner that has hooks or state of ours, even one that the host hides.
    fn all_owners(&mut self) -> Vec<Owner>;

    /// The game's keyed code, to change.
    fn registry_mut(&mut self) -> &mut Registry;

    /// The hooks of an owner, to change.
    fn hooks_mut(&mut self, owner: Owner) -> Result<&mut Hooks, ChainError>;

    /// Gives an owner these hooks, in place of any.
    fn set_hooks(&mut self, owner: Owner, hooks: Hooks) -> Result<(), ChainError>;

    /// Sets an owner's own flag.
    fn set_active(&mut self, owner: Owner, is_active: bool) -> Result<(), ChainError>;

    /// Gives `child` a parent, or none.
    fn adopt(&mut self, parent: Option<Owner>, child: Owner) -> Result<(), ChainError>;

    /// Gives an owner the state in `parcel`, in place of any of its type. It is of a type that the host shows.
    fn put(&mut self, owner: Owner, parcel: &mut dyn Parcel) -> Result<(), ChainError>;

    /// Takes away any state of the type `kind` that an owner has.
    fn discard(&mut self, owner: Owner, kind: TypeId);
}

/// State on its way to an owner, with its type forgotten.
pub trait Parcel: Any {
    #[doc(hidden)]
    fn give(&mut self, host: &mut PlainHost, owner: Owner) -> Result<(), ChainError>;
}

impl<T: Any + Clone + Send + Sync> Parcel for Option<T> {
    fn give(&mut self, host: &mut PlainHost, owner: Owner) -> Result<(), ChainError> {
        self.take().map_or(Ok(()), |state| host.insert(owner, state))
    }
}

impl dyn Parcel {
    /// Takes the state out, if it has the type `T`.
    pub fn open<T: Any>(&mut self) -> Option<T> {
        <dyn Any>::downcast_mut::<Option<T>>(self)?.take()
    }
}

impl Populate for PlainHost {
    fn lend(&mut self, work: &mut dyn FnMut(&mut dyn HostMut)) {
        work(self);
    }

    fn all_owners(&mut self) -> Vec<Owner> {
        self.owners().collect()
    }

    fn registry_mut(&mut self) -> &mut Registry {
        self.registry_mut()
    }

    fn hooks_mut(&mut self, owner: Owner) -> Result<&mut Hooks, ChainError> {
        self.hooks_mut(owner)
    }

    fn set_active(&mut self, owner: Owner, is_active: bool) -> Result<(), ChainError> {
        self.set_active(owner, is_active)
    }

    fn set_hooks(&mut self, owner: Owner, hooks: Hooks) -> Result<(), ChainError> {
        let old = self.record(owner).ok_or(ChainError::NoOwner(owner))?.hooks;
        // To lend out its hooks makes reads below it dearer.
        if !(old.as_slice().is_empty() && hooks.as_slice().is_empty()) {
            *self.hooks_mut(owner)? = hooks;
        }
        Ok(())
    }

    fn adopt(&mut self, parent: Option<Owner>, child: Owner) -> Result<(), ChainError> {
        self.set_parent(child, parent)
    }

    #[inline]
    fn put(&mut self, owner: Owner, parcel: &mut dyn Parcel) -> Result<(), ChainError> {
        parcel.give(self, owner)
    }

    fn discard(&mut self, owner: Owner, kind: TypeId) {
        self.remove_by_type(owner, kind);
    }
}
