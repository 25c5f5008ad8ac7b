//! The system parameters that are hosts.

use std::any::{Any, TypeId};

use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_ecs::query::{Allow, QueryData, QueryEntityError, QueryFilter};
use bevy_ecs::system::{Deferred, SystemParam};
use game_attributes::{
    ChainError, Hidden, Hooks, Host, HostMut, Owner, Record, Registry, Timeline,
};

use crate::components::with_stored_types;
use crate::events::Delivery;
use crate::{Clock, Declared, HookRegistry, OwnerHooks, Stored, ToOwner, entity_of};

type Seen<F> = (Allow<Disabled>, F);
type RecordData = (Option<&'static ChildOf>, Option<&'static OwnerHooks>, Has<Disabled>);
type Writes<D> = <D as Declared>::Data;
type Reads<D> = <Writes<D> as QueryData>::ReadOnly;

// Each type has a query of its own, so that a lookup pays for one column and a poll visits only its owners.
macro_rules! parameters {
    ($($(#[$feature:meta])? $query:ident: $state:ty,)+) => {
        /// A [`Host`] for a system that only reads. Such systems run in parallel.
        ///
        /// `D` lists the game's components that hooks may read: see [`Declared`].
        ///
        /// An entity with `Disabled` is an inactive owner, and still serves its descendants. If the game has
        /// a disabling component of its own, pass `Allow<It>` as `F`. Without that, a read that reaches such
        /// an entity fails.
        #[derive(SystemParam)]
        pub struct Owners<'w, 's, D: Declared = (), F: QueryFilter + 'static = ()> {
            $($(#[$feature])? $query: Query<'w, 's, (Entity, &'static Stored<$state>), Seen<F>>,)+
            declared: Query<'w, 's, (Entity, Reads<D>), Seen<F>>,
            clock: Option<Res<'w, Clock>>,
            rest: Rest<'w, 's, F>,
        }

        /// A [`HostMut`] for a system that writes. It is a [`Host`] too, since Bevy does not let one system
        /// have both this and [`Owners`].
        ///
        /// Writes take effect at once. Their [events](crate::Happened) are sent when the system's commands are
        /// applied.
        #[derive(SystemParam)]
        pub struct OwnersMut<'w, 's, D: Declared = (), F: QueryFilter + 'static = ()> {
            $($(#[$feature])? $query: Query<'w, 's, (Entity, &'static mut Stored<$state>), Seen<F>>,)+
            declared: Query<'w, 's, (Entity, Writes<D>), Seen<F>>,
            clock: Option<ResMut<'w, Clock>>,
            rest: Rest<'w, 's, F>,
            _delivery: Deferred<'s, Delivery>,
        }

        parameters!(@host Owners $($(#[$feature])? $query: $state,)+);
        parameters!(@host OwnersMut $($(#[$feature])? $query: $state,)+);

        impl<D: Declared, F: QueryFilter> OwnersMut<'_, '_, D, F> {
            #[inline]
            fn borrow(&mut self, owner: Owner, kind: TypeId) -> Option<Mut<'_, dyn Any>> {
                let entity = entity_of(owner)?;
                $($(#[$feature])? if kind == TypeId::of::<$state>() {
                    let (_, stored) = self.$query.get_mut(entity).ok()?;
                    return Some(stored.map_unchanged(|it| &mut it.0 as &mut dyn Any));
                })+
                D::find_mut(self.declared.get_mut(entity).ok()?.1, kind)
            }
        }
    };
    (@host $parameter:ident $($(#[$feature:meta])? $query:ident: $state:ty,)+) => {
        impl<D: Declared, F: QueryFilter> Host for $parameter<'_, '_, D, F> {
            #[inline]
            fn record(&self, owner: Owner) -> Option<Record<'_>> {
                self.rest.record(owner)
            }

            #[inline]
            fn state_by_type(&self, owner: Owner, kind: TypeId) -> Result<Option<&dyn Any>, Hidden> {
                $($(#[$feature])? if kind == TypeId::of::<$state>() {
                    return found(owner, |it| Ok(Some(&self.$query.get(it)?.1.0)))
                        .or_else(|()| self.rest.lack(owner));
                })+
                if !D::has(kind) {
                    return Err(Hidden);
                }
                found(owner, |it| Ok(D::find(self.declared.get(it)?.1, kind)))
                    .or_else(|()| self.rest.lack(owner))
            }

            fn registry(&self) -> &Registry {
                self.rest.registry.as_ref().map_or(Registry::EMPTY, |registry| &registry.0)
            }

            #[inline]
            fn timeline(&self) -> Result<&Timeline, ChainError> {
                self.clock.as_ref().map(|it| &it.0).ok_or(ChainError::NoTimeline)
            }

            fn each_owner_with(&self, kind: TypeId, visit: &mut dyn FnMut(Owner)) -> Result<(), Hidden> {
                $($(#[$feature])? if kind == TypeId::of::<$state>() {
                    self.$query.iter().for_each(|it| visit(it.0.owner()));
                    return Ok(());
                })+
                if kind == TypeId::of::<Hooks>() {
                    let holders = self.rest.hooks.iter().filter(|it| !it.1.0.as_slice().is_empty());
                    holders.for_each(|it| visit(it.0.owner()));
                } else if D::has(kind) {
                    let holders = self.declared.iter().filter_map(|it| D::find(it.1, kind).and(Some(it.0)));
                    holders.for_each(|it| visit(it.owner()));
                } else {
                    return Err(Hidden);
                }
                Ok(())
            }
        }
    };
}

with_stored_types!(parameters);

/// Fails if the query has no such entity.
#[inline]
fn found<'a>(
    owner: Owner,
    get: impl FnOnce(Entity) -> Result<Option<&'a dyn Any>, QueryEntityError>,
) -> Result<Option<&'a dyn Any>, ()> {
    get(entity_of(owner).ok_or(())?).map_err(drop)
}

/// All that both only read.
#[derive(SystemParam)]
struct Rest<'w, 's, F: QueryFilter + 'static> {
    records: Query<'w, 's, RecordData, Seen<F>>,
    hooks: Query<'w, 's, (Entity, &'static OwnerHooks), Seen<F>>,
    registry: Option<Res<'w, HookRegistry>>,
}

impl<F: QueryFilter> Rest<'_, '_, F> {
    #[inline]
    fn record(&self, owner: Owner) -> Option<Record<'_>> {
        match self.records.get(entity_of(owner)?) {
            Ok((parent, hooks, is_disabled)) => {
                let record =
                    Record::new(parent.map(|it| it.parent().owner()), hooks.map(|it| &it.0));
                Some(record.active(!is_disabled))
            }
            Err(QueryEntityError::QueryDoesNotMatch(..)) => Some(Record::HIDDEN),
            Err(_) => None,
        }
    }

    /// What it means that a query has not found `owner`.
    fn lack(&self, owner: Owner) -> Result<Option<&dyn Any>, Hidden> {
        if self.record(owner).is_some_and(|it| it.is_hidden) { Err(Hidden) } else { Ok(None) }
    }
}

impl<D: Declared, F: QueryFilter> OwnersMut<'_, '_, D, F> {
    /// An owner's state of the type `T`, such as its `SlottedInventory`, to change.
    pub fn state_mut<T: Any>(&mut self, owner: Owner) -> Option<&mut T> {
        <dyn HostMut>::state_mut(self, owner)
    }
}

impl<D: Declared, F: QueryFilter> HostMut for OwnersMut<'_, '_, D, F> {
    #[inline]
    fn view(&self, read: &mut dyn FnMut(&dyn Host)) {
        read(self);
    }

    #[inline]
    fn state_by_type_mut(&mut self, owner: Owner, kind: TypeId) -> Option<&mut dyn Any> {
        self.borrow(owner, kind).map(Mut::into_inner)
    }

    #[inline]
    fn state_by_type_quietly(&mut self, owner: Owner, kind: TypeId) -> Option<&mut dyn Any> {
        // `into_inner` stamps it with the present tick, so it is told that the present is its last change.
        // That would set a column's summary tick back, so no component that is borrowed quietly may have one.
        let mut state = self.borrow(owner, kind)?;
        state.set_ticks(state.last_changed(), state.last_changed());
        Some(state.into_inner())
    }

    #[inline]
    fn note_change(&mut self, owner: Owner, kind: TypeId) {
        self.state_by_type_mut(owner, kind);
    }

    #[inline]
    fn timeline_mut(&mut self) -> Result<&mut Timeline, ChainError> {
        self.clock.as_mut().map(|it| &mut it.0).ok_or(ChainError::NoTimeline)
    }
}
