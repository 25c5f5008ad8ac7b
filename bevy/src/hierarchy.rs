//! Entities as owners.

use std::any::{Any, TypeId};

use bevy_ecs::prelude::*;
use game_attributes::{Chain, ChainError, Hidden, Host, Owner, Record, Registry};

/// Gives an entity's id as an owner.
pub trait ToOwner {
    /// Its id as an owner.
    fn owner(self) -> Owner;
}

impl ToOwner for Entity {
    #[inline]
    fn owner(self) -> Owner {
        Owner::from_bits(self.to_bits())
    }
}

/// The entity that `owner` stands for, if it could be one.
#[inline]
pub fn entity_of(owner: Owner) -> Option<Entity> {
    Entity::try_from_bits(owner.to_bits())
}

/// Inserts `ChildOf`, unless that would make a loop, which Bevy itself allows. Reads end even on a
/// loop, and count each entity of it once.
///
/// # Errors
///
/// [`ChainError::NoOwner`] and [`ChainError::Loop`].
pub fn try_set_parent(world: &mut World, child: Entity, parent: Entity) -> Result<(), ChainError> {
    Parents(world).check_parent(child.owner(), parent.owner())?;
    world.entity_mut(child).insert(ChildOf(parent));
    Ok(())
}

/// A world, as far as parents go.
struct Parents<'w>(&'w World);

impl Host for Parents<'_> {
    fn record(&self, owner: Owner) -> Option<Record<'_>> {
        let entity = self.0.get_entity(entity_of(owner)?).ok()?;
        Some(Record::new(entity.get::<ChildOf>().map(|it| it.parent().owner()), None))
    }

    fn state_by_type(&self, _: Owner, _: TypeId) -> Result<Option<&dyn Any>, Hidden> {
        Err(Hidden)
    }

    fn registry(&self) -> &Registry {
        Registry::EMPTY
    }
}
