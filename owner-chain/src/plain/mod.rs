//! The host for a game with no ECS.

mod checkpoint;
mod column;
mod ids;

use std::any::{Any, TypeId};
use std::fmt;

pub use checkpoint::Checkpoint;
use column::{Column, States};

use crate::{
    Chain, ChainError, Hidden, Hook, Hooks, Host, HostMut, Owner, Record, Registry, Timeline,
};

/// Owners, their parents, their hooks and their state, for a game that has no ECS.
#[derive(Clone, Default)]
pub struct PlainHost {
    slots: Vec<Slot>,
    vacant: Vec<u32>,
    columns: Vec<(TypeId, Box<dyn Column>)>,
    registry: Registry,
    timeline: Timeline,
}

struct Slot {
    /// The last to have had this slot.
    owner: Owner,
    entry: Option<Entry>,
}

#[derive(Clone, Default)]
struct Entry {
    parent: Option<Owner>,
    /// Its index among its parent's children.
    place: usize,
    children: Vec<Owner>,
    is_inactive: bool,
    hooks: Hooks,
    /// Whether its hooks have ever been lent out, and whether those of an ancestor have.
    may_have_hooks: bool,
    may_have_hooks_above: bool,
}

impl PlainHost {
    /// A host with no owners.
    pub fn new() -> Self {
        Self::default()
    }

    /// Makes an active owner that has nothing.
    pub fn spawn(&mut self) -> Owner {
        let owner = self.upcoming_ids().next().unwrap_or(Owner::NOBODY);
        let slot = Slot { owner, entry: Some(Entry::default()) };
        match self.vacant.pop() {
            Some(index) => self.slots[index as usize] = slot,
            None => self.slots.push(slot),
        }
        owner
    }

    /// Makes an owner that has `state`.
    pub fn spawn_with<T: Any + Clone + Send + Sync>(&mut self, state: T) -> Owner {
        let owner = self.spawn();
        _ = self.insert(owner, state);
        owner
    }

    /// Removes an owner and all its descendants. Their ids never stand for anything again.
    ///
    /// # Errors
    ///
    /// [`ChainError::NoOwner`].
    pub fn despawn(&mut self, owner: Owner) -> Result<(), ChainError> {
        self.set_parent(owner, None)?;
        for owner in self.family(owner) {
            self.slots[owner.slot()].entry = None;
            self.columns.iter_mut().for_each(|(_, column)| column.discard(owner));
            self.vacant.extend(owner.successor().map(|it| it.slot() as u32));
        }
        Ok(())
    }

    /// An owner and all its descendants, in the order of their ids. None, if it is despawned.
    pub fn family(&self, owner: Owner) -> Vec<Owner> {
        let (mut family, mut next) = (Vec::from_iter(self.entry(owner).map(|_| owner)), 0);
        while let Some(entry) = family.get(next).and_then(|&owner| self.entry(owner)) {
            family.extend(&entry.children);
            next += 1;
        }
        // The order of children depends on their history, which a save does not keep.
        family.sort_unstable();
        family
    }

    /// Each type of state that any owner has had, with its name.
    #[doc(hidden)]
    pub fn state_types(&self) -> impl Iterator<Item = (TypeId, &'static str)> {
        self.columns.iter().map(|(kind, column)| (*kind, column.type_name()))
    }

    /// Every owner.
    pub fn owners(&self) -> impl Iterator<Item = Owner> {
        self.slots.iter().filter(|slot| slot.entry.is_some()).map(|slot| slot.owner)
    }

    /// Gives `child` a parent, or `None`.
    ///
    /// # Errors
    ///
    /// [`ChainError::NoOwner`] and [`ChainError::Loop`].
    pub fn set_parent(
        &mut self,
        child: Owner,
        parent: impl Into<Option<Owner>>,
    ) -> Result<(), ChainError> {
        let parent = parent.into();
        let entry = self.entry_mut(child)?;
        let (old, place, is_leaf) = (entry.parent, entry.place, entry.children.is_empty());
        match parent {
            // Only a descendant could close a loop, so a leaf needs no walk up the chain.
            Some(parent) if is_leaf && parent != child => _ = self.entry_mut(parent)?,
            Some(parent) => self.check_parent(child, parent)?,
            None => {}
        }
        if let Some(old) = old {
            let siblings = &mut self.entry_mut(old)?.children;
            siblings.swap_remove(place);
            if let Some(&moved) = siblings.get(place) {
                self.entry_mut(moved)?.place = place;
            }
        }
        if let Some(parent) = parent {
            let siblings = &mut self.entry_mut(parent)?.children;
            siblings.push(child);
            self.entry_mut(child)?.place = siblings.len() - 1;
        }
        self.entry_mut(child)?.parent = parent;
        self.pass_hooks_down(vec![child]);
        Ok(())
    }

    /// Sets an owner's own flag. See [`Chain::is_active`].
    ///
    /// # Errors
    ///
    /// [`ChainError::NoOwner`].
    pub fn set_active(&mut self, owner: Owner, is_active: bool) -> Result<(), ChainError> {
        self.entry_mut(owner).map(|entry| entry.is_inactive = !is_active)
    }

    /// Attaches a hook to an owner, unless it could never be called there.
    ///
    /// # Errors
    ///
    /// [`ChainError::NoOwner`] and [`ChainError::Misplaced`].
    pub fn attach(&mut self, owner: Owner, hook: Hook) -> Result<(), ChainError> {
        self.entry_mut(owner)?;
        self.check_placement(owner, &hook)?;
        self.hooks_mut(owner).map(|hooks| hooks.add(hook))
    }

    /// The hooks of an owner, to add, remove or switch one.
    ///
    /// # Errors
    ///
    /// [`ChainError::NoOwner`].
    pub fn hooks_mut(&mut self, owner: Owner) -> Result<&mut Hooks, ChainError> {
        let entry = self.entry_mut(owner)?;
        if !std::mem::replace(&mut entry.may_have_hooks, true) {
            let children = entry.children.clone();
            self.pass_hooks_down(children);
        }
        Ok(&mut self.entry_mut(owner)?.hooks)
    }

    /// Gives an owner `state`, in place of any of that type. It may be ours or the game's own.
    ///
    /// # Errors
    ///
    /// [`ChainError::NoOwner`].
    pub fn insert<T: Any + Clone + Send + Sync>(
        &mut self,
        owner: Owner,
        state: T,
    ) -> Result<(), ChainError> {
        self.entry_mut(owner)?;
        if self.states_mut::<T>().is_none() {
            self.columns.push((TypeId::of::<T>(), Box::new(States::<T>::new())));
        }
        self.states_mut().into_iter().zip([state]).for_each(|(all, it)| all.insert(owner, it));
        Ok(())
    }

    /// Takes an owner's state of the type `T` away.
    pub fn remove<T: Any>(&mut self, owner: Owner) -> Option<T> {
        self.states_mut()?.remove(owner)
    }

    /// The same by the id of the type, without giving it back.
    #[doc(hidden)]
    pub fn remove_by_type(&mut self, owner: Owner, kind: TypeId) {
        self.column_mut(kind).into_iter().for_each(|column| column.discard(owner));
    }

    /// An owner's state of the type `T`, to change.
    pub fn state_mut<T: Any>(&mut self, owner: Owner) -> Option<&mut T> {
        <dyn HostMut>::state_mut(self, owner)
    }

    /// The game's keyed code, to add to.
    pub fn registry_mut(&mut self) -> &mut Registry {
        &mut self.registry
    }

    /// Brings `may_have_hooks_above` up to date for `owners`, and below those where it changes.
    fn pass_hooks_down(&mut self, mut owners: Vec<Owner>) {
        while let Some(owner) = owners.pop() {
            let parent = self.entry(owner).and_then(|entry| self.entry(entry.parent?));
            let may = parent.is_some_and(|it| it.may_have_hooks || it.may_have_hooks_above);
            if let Ok(entry) = self.entry_mut(owner)
                && std::mem::replace(&mut entry.may_have_hooks_above, may) != may
            {
                owners.extend(&entry.children);
            }
        }
    }

    #[inline]
    fn entry(&self, owner: Owner) -> Option<&Entry> {
        self.slots.get(owner.slot()).filter(|slot| slot.owner == owner)?.entry.as_ref()
    }

    #[inline]
    fn entry_mut(&mut self, owner: Owner) -> Result<&mut Entry, ChainError> {
        let slot = self.slots.get_mut(owner.slot()).filter(|slot| slot.owner == owner);
        slot.and_then(|slot| slot.entry.as_mut()).ok_or(ChainError::NoOwner(owner))
    }

    #[inline]
    fn column(&self, kind: TypeId) -> Option<&dyn Column> {
        Some(&*self.columns.iter().find(|it| it.0 == kind)?.1)
    }

    #[inline]
    fn column_mut(&mut self, kind: TypeId) -> Option<&mut dyn Column> {
        Some(&mut *self.columns.iter_mut().find(|it| it.0 == kind)?.1)
    }

    fn states_mut<T: Any>(&mut self) -> Option<&mut States<T>> {
        <dyn Any>::downcast_mut(self.column_mut(TypeId::of::<T>())?)
    }
}

impl Host for PlainHost {
    #[inline]
    fn record(&self, owner: Owner) -> Option<Record<'_>> {
        let entry = self.entry(owner)?;
        let record = Record::new(entry.parent, Some(&entry.hooks)).active(!entry.is_inactive);
        Some(Record { may_have_hooks_above: entry.may_have_hooks_above, ..record })
    }

    #[inline]
    fn state_by_type(&self, owner: Owner, kind: TypeId) -> Result<Option<&dyn Any>, Hidden> {
        Ok(self.column(kind).and_then(|column| column.get(owner)))
    }

    fn registry(&self) -> &Registry {
        &self.registry
    }

    #[inline]
    fn timeline(&self) -> Result<&Timeline, ChainError> {
        Ok(&self.timeline)
    }

    fn each_owner_with(&self, kind: TypeId, visit: &mut dyn FnMut(Owner)) -> Result<(), Hidden> {
        if kind == TypeId::of::<Hooks>() {
            let has_hooks =
                |&it: &Owner| self.entry(it).is_some_and(|it| !it.hooks.as_slice().is_empty());
            self.owners().filter(has_hooks).for_each(visit);
        } else if let Some(column) = self.column(kind) {
            column.each_owner(visit);
        }
        Ok(())
    }
}

impl HostMut for PlainHost {
    #[inline]
    fn view(&self, read: &mut dyn FnMut(&dyn Host)) {
        read(self);
    }

    #[inline]
    fn state_by_type_mut(&mut self, owner: Owner, kind: TypeId) -> Option<&mut dyn Any> {
        self.column_mut(kind)?.get_mut(owner)
    }

    #[inline]
    fn timeline_mut(&mut self) -> Result<&mut Timeline, ChainError> {
        Ok(&mut self.timeline)
    }
}

impl fmt::Debug for PlainHost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.owners().filter_map(|it| Some((it, self.record(it)?)))).finish()
    }
}
