//! An [`OwnersMut`](crate::OwnersMut) with what it declares forgotten.

use std::any::{Any, TypeId};

use game_attributes::{ChainError, Hidden, Host, HostMut, Owner, Record, Registry, Timeline};

pub(crate) trait ReadWrite: Host + HostMut {}

impl<H: Host + HostMut> ReadWrite for H {}

/// The owners of a world, as [`with_owners`](crate::WorldOwners::with_owners) and commands lend them. It has every
/// read and operation of [`OwnersMut`](crate::OwnersMut).
pub struct LentOwners<'a>(pub(crate) &'a mut dyn ReadWrite);

impl LentOwners<'_> {
    /// An owner's state of the type `T`, to change.
    pub fn state_mut<T: Any>(&mut self, owner: Owner) -> Option<&mut T> {
        <dyn HostMut>::state_mut(self.0, owner)
    }
}

impl Host for LentOwners<'_> {
    fn record(&self, owner: Owner) -> Option<Record<'_>> {
        self.0.record(owner)
    }

    fn state_by_type(&self, owner: Owner, kind: TypeId) -> Result<Option<&dyn Any>, Hidden> {
        self.0.state_by_type(owner, kind)
    }

    fn registry(&self) -> &Registry {
        self.0.registry()
    }

    fn timeline(&self) -> Result<&Timeline, ChainError> {
        self.0.timeline()
    }

    fn each_owner_with(&self, kind: TypeId, visit: &mut dyn FnMut(Owner)) -> Result<(), Hidden> {
        self.0.each_owner_with(kind, visit)
    }
}

impl HostMut for LentOwners<'_> {
    fn view(&self, read: &mut dyn FnMut(&dyn Host)) {
        self.0.view(read);
    }

    fn state_by_type_mut(&mut self, owner: Owner, kind: TypeId) -> Option<&mut dyn Any> {
        self.0.state_by_type_mut(owner, kind)
    }

    fn state_by_type_quietly(&mut self, owner: Owner, kind: TypeId) -> Option<&mut dyn Any> {
        self.0.state_by_type_quietly(owner, kind)
    }

    fn note_change(&mut self, owner: Owner, kind: TypeId) {
        self.0.note_change(owner, kind);
    }

    fn timeline_mut(&mut self) -> Result<&mut Timeline, ChainError> {
        self.0.timeline_mut()
    }
}
