//! Our events, as Bevy's messages and entity events.
//!
//! A handler cannot reach the world, so events wait in one queue, which keeps their order across types,
//! until the commands of the system that made them are applied.

use std::collections::VecDeque;
use std::ops::Deref;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use bevy_app::App;
use bevy_ecs::prelude::*;
use bevy_ecs::system::{SystemBuffer, SystemMeta};
use bevy_ecs::world::DeferredWorld;
use game_attributes::Hook;

use crate::{HookRegistry, entity_of};

/// A `BaseChange`, `HealthEvent`, `LifeEvent`, `StatusEvent` or `CraftingEvent` of an entity. Read it with a
/// `MessageReader`, or observe it, on the entity or for all.
///
/// It suits sounds, numbers on the screen and despawning. What must happen at the very tick of its cause
/// belongs in a [handler](Hook::handler).
#[derive(Message, EntityEvent, Clone, Debug)]
pub struct Happened<E: Send + Sync + 'static> {
    /// Whose it is. That entity may have been despawned since.
    pub entity: Entity,
    /// What happened.
    pub event: E,
}

impl<E: Send + Sync> Deref for Happened<E> {
    type Target = E;

    fn deref(&self) -> &E {
        &self.event
    }
}

macro_rules! events {
    ($($(#[$feature:meta])? $event:ident,)+) => {
        enum Waiting {
            $($(#[$feature])? $event(Happened<game_attributes::$event>),)+
        }

        pub(crate) fn forward(app: &mut App) {
            let outbox = app.world_mut().get_resource_or_init::<Outbox>().clone();
            $($(#[$feature])? {
                let outbox = outbox.clone();
                let hook = Hook::handler(concat!("bevy:", stringify!($event)), move |event: &game_attributes::$event, _, _| {
                    let happened = entity_of(event.owner).map(|entity| Happened { entity, event: event.clone() });
                    outbox.lock().waiting.extend(happened.map(Waiting::$event));
                    Ok(())
                });
                app.add_message::<Happened<game_attributes::$event>>();
                app.world_mut().get_resource_or_init::<HookRegistry>().0.subscribers_mut().add(hook);
            })+
        }

        fn send(world: &mut World, event: Waiting) {
            match event {
                $($(#[$feature])? Waiting::$event(it) => {
                    world.write_message(it.clone());
                    world.trigger(it);
                })+
            }
        }
    };
}

events! {
    BaseChange,
    #[cfg(feature = "health")] HealthEvent,
    #[cfg(feature = "health")] LifeEvent,
    #[cfg(feature = "status-effects")] StatusEvent,
    #[cfg(feature = "crafting")] CraftingEvent,
}

/// One delivery ends after this many events that observers have caused.
const MAX_ANSWERS: usize = 1_000_000;

#[derive(Resource, Clone, Default)]
struct Outbox(Arc<Mutex<Queue>>);

#[derive(Default)]
struct Queue {
    waiting: VecDeque<Waiting>,
    is_delivering: bool,
}

impl Outbox {
    fn lock(&self) -> MutexGuard<'_, Queue> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Sends all that wait. Those that an observer causes go after them, and not in between.
pub(crate) fn deliver(world: &mut World) {
    let Some(outbox) = world.get_resource::<Outbox>().cloned() else { return };
    let allowance = match &mut *outbox.lock() {
        queue if queue.waiting.is_empty() || queue.is_delivering => return,
        queue => (queue.is_delivering = true, queue.waiting.len() + MAX_ANSWERS).1,
    };
    for event in std::iter::from_fn(|| outbox.lock().waiting.pop_front()).take(allowance) {
        send(world, event);
        world.flush();
    }
    let mut queue = outbox.lock();
    if !queue.waiting.is_empty() {
        tracing::error!("observers keep answering each other's events, so the last are dropped");
    }
    queue.waiting.clear();
    queue.is_delivering = false;
}

/// Delivers when the commands of its system are applied.
#[derive(Default)]
pub(crate) struct Delivery;

impl SystemBuffer for Delivery {
    fn apply(&mut self, _: &SystemMeta, world: &mut World) {
        deliver(world);
    }

    fn queue(&mut self, _: &SystemMeta, mut world: DeferredWorld<'_>) {
        world.commands().queue(deliver);
    }
}
