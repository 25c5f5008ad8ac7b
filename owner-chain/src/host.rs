//! The small interface through which a game shows its owners.

use std::any::{Any, TypeId};
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{ChainError, Commands, Hooks, Registry, Timeline};

/// Anything that can have state: a character, a sword, a party. It is any 64 bits but all ones.
/// The host picks it, and never gives a despawned owner's to another.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Owner(u64);

impl Owner {
    /// The id that no host gives to an owner.
    pub const NOBODY: Self = Self(u64::MAX);

    /// The owner with this id.
    #[inline]
    pub const fn from_bits(bits: u64) -> Self {
        Self(bits)
    }

    /// Its id.
    #[inline]
    pub const fn to_bits(self) -> u64 {
        self.0
    }
}

impl fmt::Display for Owner {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#{}", self.0)
    }
}

impl fmt::Debug for Owner {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// What a host knows of every owner.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Record<'a> {
    /// The next owner up its chain.
    pub parent: Option<Owner>,
    /// The code that is attached to it.
    pub hooks: &'a Hooks,
    /// Its own flag. See [`Chain::is_active`](crate::Chain::is_active).
    pub is_active: bool,
    /// The owner exists, and this view cannot see the rest. Whatever depends on that must fail.
    pub is_hidden: bool,
    /// False only if the host knows that no ancestor has a hook, which spares the walk up.
    pub may_have_hooks_above: bool,
}

impl<'a> Record<'a> {
    /// That of an owner which exists, and which this view cannot see.
    pub const HIDDEN: Self = Self {
        parent: None,
        hooks: Hooks::NONE,
        is_active: false,
        is_hidden: true,
        may_have_hooks_above: true,
    };

    /// That of an active owner.
    #[inline]
    pub fn new(parent: Option<Owner>, hooks: Option<&'a Hooks>) -> Self {
        let (hooks, may_have_hooks_above) = (hooks.unwrap_or(Hooks::NONE), parent.is_some());
        Self { parent, hooks, is_active: true, is_hidden: false, may_have_hooks_above }
    }

    /// This record with another flag.
    #[inline]
    #[must_use]
    pub fn active(self, is_active: bool) -> Self {
        Self { is_active, ..self }
    }
}

/// A host's answer when it has no access to a type of state. That is never the same as an owner
/// having none.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Hidden;

/// A read-only view of a game's owners. Use it through [`Chain`](crate::Chain).
pub trait Host {
    /// The record of `owner`, unless it is despawned. An inactive owner has one too.
    fn record(&self, owner: Owner) -> Option<Record<'_>>;

    /// The state of `owner` that has the type `kind`, if it has any.
    ///
    /// # Errors
    ///
    /// If this view cannot tell.
    fn state_by_type(&self, owner: Owner, kind: TypeId) -> Result<Option<&dyn Any>, Hidden>;

    /// The game's keyed code.
    fn registry(&self) -> &Registry;

    /// The clock and the dice. Attributes need neither.
    ///
    /// # Errors
    ///
    /// [`ChainError::NoTimeline`].
    fn timeline(&self) -> Result<&Timeline, ChainError> {
        Err(ChainError::NoTimeline)
    }

    /// Hands `visit` each owner that has state of the type `kind`, in any order. For the type
    /// [`Hooks`], those are the owners that have any. Polls and audits need this.
    ///
    /// # Errors
    ///
    /// If this view cannot tell.
    fn each_owner_with(&self, _kind: TypeId, _visit: &mut dyn FnMut(Owner)) -> Result<(), Hidden> {
        Err(Hidden)
    }
}

/// A host that operations can be committed to.
///
/// It lends a [`Host`] rather than being one, because an ECS such as hecs can give plain
/// references only for as long as a view is held.
pub trait HostMut {
    /// Calls `read` once, with a view of the owners as they are now.
    fn view(&self, read: &mut dyn FnMut(&dyn Host));

    /// The state of `owner` that has the type `kind`, if it has any that can be changed.
    fn state_by_type_mut(&mut self, owner: Owner, kind: TypeId) -> Option<&mut dyn Any>;

    /// The same, for a change that may be undone or come to nothing. A host that tracks changes leaves it to
    /// [`note_change`](Self::note_change) to tell of this one.
    #[inline]
    fn state_by_type_quietly(&mut self, owner: Owner, kind: TypeId) -> Option<&mut dyn Any> {
        self.state_by_type_mut(owner, kind)
    }

    /// Is told that state which was lent quietly has changed.
    #[inline]
    fn note_change(&mut self, _owner: Owner, _kind: TypeId) {}

    /// The clock and the dice, to change.
    ///
    /// # Errors
    ///
    /// [`ChainError::NoTimeline`].
    fn timeline_mut(&mut self) -> Result<&mut Timeline, ChainError> {
        Err(ChainError::NoTimeline)
    }

    /// Where commands wait for the end of an operation that is under way. A game's host has none.
    #[doc(hidden)]
    fn pending_commands(&mut self) -> Option<&mut Commands> {
        None
    }
}

/// Any [`Host`], of a known type or not, so that a system can give both its methods.
pub trait AsHost {
    /// This host.
    fn as_host(&self) -> &dyn Host;
}

impl<H: Host> AsHost for H {
    #[inline]
    fn as_host(&self) -> &dyn Host {
        self
    }
}

impl AsHost for dyn Host + '_ {
    #[inline]
    fn as_host(&self) -> &dyn Host {
        self
    }
}

/// The same for any [`HostMut`].
pub trait AsHostMut {
    /// This host.
    fn as_host_mut(&mut self) -> &mut dyn HostMut;
}

impl<H: HostMut> AsHostMut for H {
    #[inline]
    fn as_host_mut(&mut self) -> &mut dyn HostMut {
        self
    }
}

impl AsHostMut for dyn HostMut + '_ {
    #[inline]
    fn as_host_mut(&mut self) -> &mut dyn HostMut {
        self
    }
}

impl dyn HostMut + '_ {
    /// What `read` makes of a view.
    ///
    /// # Panics
    ///
    /// If the host's [`view`](HostMut::view) does not call its argument.
    #[inline]
    pub fn read<R>(&self, read: impl FnOnce(&dyn Host) -> R) -> R {
        let (mut read, mut result) = (Some(read), None);
        self.view(&mut |host| _ = read.take().map(|read| result = Some(read(host))));
        result.expect("`HostMut::view` must call its argument")
    }

    /// The state of `owner` that has the type `T`.
    #[inline]
    pub fn state_mut<T: Any>(&mut self, owner: Owner) -> Option<&mut T> {
        self.state_by_type_mut(owner, TypeId::of::<T>())?.downcast_mut()
    }

    /// The same, for state that a view has shown to be there.
    ///
    /// # Errors
    ///
    /// [`ChainError::Hidden`] if the host does not let it be changed.
    #[inline]
    pub fn writable<T: Any>(&mut self, owner: Owner) -> Result<&mut T, ChainError> {
        self.state_mut(owner).ok_or_else(|| ChainError::Hidden(std::any::type_name::<&mut T>()))
    }

    /// The same, [quietly](HostMut::state_by_type_quietly).
    ///
    /// # Errors
    ///
    /// As `writable`.
    #[inline]
    pub fn quietly<T: Any>(&mut self, owner: Owner) -> Result<&mut T, ChainError> {
        let state = self.state_by_type_quietly(owner, TypeId::of::<T>());
        let state = state.and_then(|it| it.downcast_mut());
        state.ok_or_else(|| ChainError::Hidden(std::any::type_name::<&mut T>()))
    }
}
