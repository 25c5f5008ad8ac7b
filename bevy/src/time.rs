//! Ticks from `FixedUpdate`.

use std::time::Duration;

use bevy_ecs::prelude::*;
use bevy_time::{Fixed, Time};
use game_attributes::{Advance, Timeline};

use crate::WorldOwners;

/// The clock, the tasks that wait on it, and the dice. Replace the dice to seed a game.
#[derive(Resource, Debug, Default)]
pub struct Clock(pub Timeline);

/// What the durations in the rules count. Insert this resource to change it.
#[derive(Resource, Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ticks {
    /// Each tick is this long in `Time<Fixed>`, and so stops while the game is paused. The default is a
    /// millisecond.
    Every(Duration),
    /// Each run of `FixedUpdate` is one.
    PerStep,
    /// None pass until the game calls `advance`, as for turns.
    Manual,
}

impl Default for Ticks {
    fn default() -> Self {
        Self::Every(Duration::from_millis(1))
    }
}

pub(crate) fn advance(world: &mut World, mut logged: Local<String>) {
    let ticks = match (*world.resource::<Ticks>(), world.get_resource::<Time<Fixed>>()) {
        (Ticks::Every(length), Some(time)) => {
            // Counting from the start loses no fraction of a tick.
            let count = |time: Duration| time.as_nanos() / length.as_nanos().max(1);
            let ticks = count(time.elapsed()) - count(time.elapsed().saturating_sub(time.delta()));
            u64::try_from(ticks).unwrap_or(u64::MAX)
        }
        (Ticks::PerStep, _) => 1,
        _ => return,
    };
    let error = world.with_owners(|host| host.advance(ticks)).err();
    if let Some(error) = error.map(|it| it.to_string()).filter(|it| *it != *logged) {
        tracing::error!("as time passed: {error}");
        *logged = error;
    }
}
