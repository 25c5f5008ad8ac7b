//! Operations as entity commands.

use bevy_ecs::error::warn;
use bevy_ecs::prelude::*;
use game_attributes::{Batch, Error, Hook, Owner, WriteAttributes};

use crate::{LentOwners, OwnerHooks, ToOwner, WorldOwners};

/// Operates on an entity when commands are applied, as on one that has only just been spawned.
///
/// A refusal, or an entity that is gone by then, is logged as a warning. To act on a refusal, use
/// [`OwnersMut`](crate::OwnersMut).
pub trait OwnerCommands {
    /// Asks for any operation, such as `|host, me| host.hit(me, &Hit::new(5))`.
    fn operate<T, E: Into<BevyError>>(
        &mut self,
        operation: impl FnOnce(&mut LentOwners<'_>, Owner) -> Result<T, E> + Send + 'static,
    ) -> &mut Self;

    /// Adds a hook to those that it has. To insert [`OwnerHooks`] would replace them, adapters and all.
    fn add_hook(&mut self, hook: Hook) -> &mut Self;

    /// Asks for writes to its attributes, all or none.
    fn write_attributes<T>(
        &mut self,
        writes: impl FnOnce(&mut Batch<'_>) -> Result<T, Error> + Send + 'static,
    ) -> &mut Self {
        self.operate(|host, owner| host.write(owner, writes))
    }
}

impl OwnerCommands for EntityCommands<'_> {
    fn add_hook(&mut self, hook: Hook) -> &mut Self {
        let command = |mut entity: EntityWorldMut<'_>| {
            entity.entry::<OwnerHooks>().or_default().get_mut().0.add(hook);
        };
        self.queue_handled(command, warn)
    }

    fn operate<T, E: Into<BevyError>>(
        &mut self,
        operation: impl FnOnce(&mut LentOwners<'_>, Owner) -> Result<T, E> + Send + 'static,
    ) -> &mut Self {
        let command = |entity: EntityWorldMut<'_>| -> Result {
            let owner = entity.id().owner();
            let result = entity.into_world_mut().with_owners(|host| operation(host, owner));
            result.map(drop).map_err(Into::into)
        };
        self.queue_handled(command, warn)
    }
}
