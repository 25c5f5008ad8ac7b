//! The system parameters that are hosts.

use std::any::{Any, TypeId};

use attributes_core::HostedSet;
use attributes_owner_chain::{Hidden, Host, HostMut, Owner, Record, Registry};
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_ecs::query::{Allow, QueryEntityError, QueryFilter};
use bevy_ecs::system::SystemParam;

use crate::{Attributes, Declared, HookRegistry, OwnerHooks, ToOwner, entity_of};

/// A [`Host`] for a system that only reads. Such systems run in parallel.
///
/// `D` lists the game's components that providers may read: see [`Declared`].
///
/// An entity with `Disabled` is an inactive owner, and still serves its descendants. If the game has
/// a disabling component of its own, pass `Allow<It>` as `F`. Without that, a read that reaches such
/// an entity fails.
#[derive(SystemParam)]
pub struct Owners<'w, 's, D: Declared = (), F: QueryFilter + 'static = ()> {
    sets: Query<'w, 's, &'static Attributes, Seen<F>>,
    rest: Rest<'w, 's, D, F>,
}

/// A [`HostMut`] for a system that writes. It is a [`Host`] too, since Bevy does not let one system
/// have both this and [`Owners`].
#[derive(SystemParam)]
pub struct OwnersMut<'w, 's, D: Declared = (), F: QueryFilter + 'static = ()> {
    sets: Query<'w, 's, &'static mut Attributes, Seen<F>>,
    rest: Rest<'w, 's, D, F>,
}

type Seen<F> = (Allow<Disabled>, F);
type RecordData = (Option<&'static ChildOf>, Option<&'static OwnerHooks>, Has<Disabled>);

/// All that both only read.
#[derive(SystemParam)]
struct Rest<'w, 's, D: Declared, F: QueryFilter + 'static> {
    records: Query<'w, 's, RecordData, Seen<F>>,
    declared: Query<'w, 's, <D as Declared>::Data, Seen<F>>,
    registry: Option<Res<'w, HookRegistry>>,
}

impl<D: Declared, F: QueryFilter> Rest<'_, '_, D, F> {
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

    #[inline]
    fn state<'a>(
        &'a self,
        owner: Owner,
        kind: TypeId,
        set: impl FnOnce(Entity) -> Option<&'a Attributes>,
    ) -> Result<Option<&'a dyn Any>, Hidden> {
        let entity = entity_of(owner);
        let state = match kind {
            _ if kind == TypeId::of::<HostedSet>() => {
                entity.and_then(set).map(|it| &it.0 as &dyn Any)
            }
            _ if D::has(kind) => entity.and_then(|it| D::find(self.declared.get(it).ok()?, kind)),
            _ => return Err(Hidden),
        };
        if state.is_none() && self.record(owner).is_some_and(|it| it.is_hidden) {
            Err(Hidden)
        } else {
            Ok(state)
        }
    }
}

macro_rules! host {
    ($($param:ident),+) => {$(
        impl<D: Declared, F: QueryFilter> Host for $param<'_, '_, D, F> {
            #[inline]
            fn record(&self, owner: Owner) -> Option<Record<'_>> {
                self.rest.record(owner)
            }

            #[inline]
            fn state_by_type(&self, owner: Owner, kind: TypeId) -> Result<Option<&dyn Any>, Hidden> {
                self.rest.state(owner, kind, |entity| self.sets.get(entity).ok())
            }

            fn registry(&self) -> &Registry {
                self.rest.registry.as_ref().map_or(Registry::EMPTY, |registry| &registry.0)
            }
        }
    )+};
}

host!(Owners, OwnersMut);

impl<D: Declared, F: QueryFilter> HostMut for OwnersMut<'_, '_, D, F> {
    fn view(&self, read: &mut dyn FnMut(&dyn Host)) {
        read(self);
    }

    fn state_by_type_mut(&mut self, owner: Owner, kind: TypeId) -> Option<&mut dyn Any> {
        let entity = entity_of(owner).filter(|_| kind == TypeId::of::<HostedSet>())?;
        Some(&mut self.sets.get_mut(entity).ok()?.into_inner().0)
    }
}
