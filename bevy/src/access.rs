//! A whole `World` as a host, for commands, exclusive systems and loads.

use std::any::TypeId;

use bevy_ecs::component::ComponentId;
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_ecs::query::QueryFilter;
use bevy_ecs::system::SystemState;
use game_attributes::{ChainError, Hooks, HostMut, Owner, Parcel, Populate, Registry};

use crate::components::with_stored_types;
use crate::lent::{LentOwners, ReadWrite};
use crate::{
    Declared, HookRegistry, OwnerHooks, OwnersMut, Stored, ToOwner, entity_of, events,
    try_set_parent,
};

/// Operates on the owners of a `World` outside a system.
pub trait WorldOwners {
    /// What `work` makes of the owners, seeing what the plugin [declares](crate::AttributesPlugin::declare).
    /// Then their events are sent.
    fn with_owners<T>(&mut self, work: impl FnOnce(&mut LentOwners<'_>) -> T) -> T;
}

impl WorldOwners for World {
    fn with_owners<T>(&mut self, work: impl FnOnce(&mut LentOwners<'_>) -> T) -> T {
        let (mut work, mut result) = (Some(work), None);
        Access::lend(self, &mut |host| {
            result = work.take().map(|work| work(&mut LentOwners(host)))
        });
        events::deliver(self);
        result.expect("`lend` calls its argument")
    }
}

/// What the plugin has declared, with the types forgotten.
#[derive(Resource)]
pub(crate) struct Access {
    make: fn(&mut World) -> Box<dyn Lender>,
    kept: Option<Box<dyn Lender>>,
    put: fn(&mut EntityWorldMut<'_>, &mut dyn Parcel),
    discard: fn(&mut EntityWorldMut<'_>, TypeId),
}

impl Access {
    pub(crate) fn new<D: Declared, F: QueryFilter + 'static>() -> Self {
        Self {
            make: |world| Box::new(SystemState::<OwnersMut<D, F>>::new(world)),
            kept: None,
            put: D::put,
            discard: D::discard,
        }
    }

    fn lend(world: &mut World, work: &mut dyn FnMut(&mut dyn ReadWrite)) {
        let Self { make, kept, .. } = Self::of(world);
        let (make, kept) = (*make, kept.take());
        let mut lender = kept.unwrap_or_else(|| make(world));
        lender.lend(world, work);
        Self::of(world).kept = Some(lender);
    }

    fn of(world: &mut World) -> &mut Self {
        world.get_resource_or_insert_with(Self::new::<(), ()>).into_inner()
    }
}

trait Lender: Send + Sync {
    fn lend(&mut self, world: &mut World, work: &mut dyn FnMut(&mut dyn ReadWrite));
}

impl<D: Declared, F: QueryFilter> Lender for SystemState<OwnersMut<'static, 'static, D, F>> {
    fn lend(&mut self, world: &mut World, work: &mut dyn FnMut(&mut dyn ReadWrite)) {
        work(&mut self.get_mut(world).expect("queries and optional resources are always valid"));
    }
}

pub(crate) struct Whole<'w>(pub(crate) &'w mut World);

impl Whole<'_> {
    fn entity(&mut self, owner: Owner) -> Result<EntityWorldMut<'_>, ChainError> {
        let entity = entity_of(owner).and_then(|it| self.0.get_entity_mut(it).ok());
        entity.ok_or(ChainError::NoOwner(owner))
    }
}

macro_rules! stored {
    ($($(#[$feature:meta])? $query:ident: $state:ty,)+) => {
        fn our_components(world: &World) -> impl Iterator<Item = ComponentId> {
            [world.component_id::<OwnerHooks>(), $($(#[$feature])? world.component_id::<Stored<$state>>(),)+]
                .into_iter()
                .flatten()
        }

        fn put(entity: &mut EntityWorldMut<'_>, parcel: &mut dyn Parcel) {
            $($(#[$feature])? parcel.open::<$state>().map(|it| entity.insert(Stored(it)));)+
        }

        fn discard(entity: &mut EntityWorldMut<'_>, kind: TypeId) {
            $($(#[$feature])? (kind == TypeId::of::<$state>()).then(|| entity.remove::<Stored<$state>>());)+
        }
    };
}

with_stored_types!(stored);

impl Populate for Whole<'_> {
    fn lend(&mut self, work: &mut dyn FnMut(&mut dyn HostMut)) {
        Access::lend(self.0, &mut |host| work(host));
    }

    fn all_owners(&mut self) -> Vec<Owner> {
        // A query would pass over those that a component of the game's disables.
        let tables = self
            .0
            .archetypes()
            .iter()
            .filter(|it| our_components(self.0).any(|id| it.contains(id)));
        tables.flat_map(|it| it.entities()).map(|it| it.id().owner()).collect()
    }

    fn registry_mut(&mut self) -> &mut Registry {
        &mut self.0.get_resource_or_init::<HookRegistry>().into_inner().0
    }

    fn hooks_mut(&mut self, owner: Owner) -> Result<&mut Hooks, ChainError> {
        let mut entity = self.entity(owner)?;
        entity.insert_if_new(OwnerHooks::default());
        entity
            .into_mut::<OwnerHooks>()
            .map(|it| &mut it.into_inner().0)
            .ok_or(ChainError::NoOwner(owner))
    }

    fn set_active(&mut self, owner: Owner, is_active: bool) -> Result<(), ChainError> {
        let mut entity = self.entity(owner)?;
        if is_active {
            entity.remove::<Disabled>()
        } else {
            entity.insert_if_new(Disabled)
        };
        Ok(())
    }

    fn set_hooks(&mut self, owner: Owner, hooks: Hooks) -> Result<(), ChainError> {
        let mut entity = self.entity(owner)?;
        match hooks.as_slice() {
            [] => entity.remove::<OwnerHooks>(),
            _ => entity.insert(OwnerHooks(hooks)),
        };
        Ok(())
    }

    fn adopt(&mut self, parent: Option<Owner>, child: Owner) -> Result<(), ChainError> {
        let Some(parent) = parent else {
            return self.entity(child).map(|mut it| _ = it.remove::<ChildOf>());
        };
        let (parent, child) = (self.entity(parent)?.id(), self.entity(child)?.id());
        // To insert it again would move the child to the end of its siblings.
        if self.0.get::<ChildOf>(child).is_some_and(|it| it.parent() == parent) {
            return Ok(());
        }
        try_set_parent(self.0, child, parent)
    }

    fn put(&mut self, owner: Owner, parcel: &mut dyn Parcel) -> Result<(), ChainError> {
        let declared = Access::of(self.0).put;
        self.entity(owner)
            .map(|mut entity| [put, declared].iter().for_each(|put| put(&mut entity, parcel)))
    }

    fn discard(&mut self, owner: Owner, kind: TypeId) {
        let declared = Access::of(self.0).discard;
        if let Ok(mut entity) = self.entity(owner) {
            discard(&mut entity, kind);
            declared(&mut entity, kind);
        }
    }
}
