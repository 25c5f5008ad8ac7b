//! Handlers hear of what has happened, and answer with commands.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::relay::Relay;
use crate::{Failure, Hook, Hooks, Host, HostMut, Owner, Seam};

type Handler<E> = dyn Fn(&E, &dyn Host, &mut Commands) -> Result<(), Failure> + Send + Sync;
type Command = dyn FnOnce(&mut dyn HostMut) -> Result<(), Failure>;

impl<E: 'static> Seam for Handler<E> {}

impl Hook {
    /// A hook that hears of events of the type `E`, once their operation has been committed. On an
    /// owner it hears of that owner's, and among a registry's subscribers of everyone's.
    ///
    /// If it fails or panics, its commands are dropped. The first failure is logged.
    pub fn handler<E: 'static>(
        key: impl Into<String>,
        handle: impl Fn(&E, &dyn Host, &mut Commands) -> Result<(), Failure> + Send + Sync + 'static,
    ) -> Self {
        Self::new::<Handler<E>>(key, Box::new(handle))
    }
}

/// What handlers ask to have done. Commands are carried out in order, after every handler has heard
/// of every event of the operation before.
#[derive(Default)]
pub struct Commands(pub(crate) Vec<Box<Command>>);

impl Commands {
    /// Asks for any operation. If it is refused or panics, that is logged.
    pub fn push<T, E: Into<Failure>>(
        &mut self,
        command: impl FnOnce(&mut dyn HostMut) -> Result<T, E> + 'static,
    ) {
        self.0.push(Box::new(|host| command(host).map(drop).map_err(Into::into)));
    }

    /// Whether anything would hear an event of the type `E`, of the owner that has these hooks.
    #[inline(always)]
    #[doc(hidden)]
    pub fn is_heard<E: 'static>(host: &dyn Host, hooks: &Hooks) -> bool {
        hooks.has::<Handler<E>>() || host.registry().subscribers().has::<Handler<E>>()
    }

    /// [Announces](Self::announce) the events of an operation, each of its owner, and then
    /// [carries out](Self::carry_out) the answers.
    #[inline(never)]
    #[doc(hidden)]
    pub fn publish<E: 'static>(host: &mut dyn HostMut, events: impl Iterator<Item = (Owner, E)>) {
        let mut commands = Self::default();
        host.read(|host| events.for_each(|(owner, event)| commands.announce(host, owner, &event)));
        commands.carry_out(host);
    }

    /// Tells an event to the handlers on `owner`, and then to the registry's subscribers.
    #[doc(hidden)]
    pub fn announce<E: 'static>(&mut self, host: &dyn Host, owner: Owner, event: &E) {
        let own = host.record(owner).map_or(&[][..], |record| record.hooks.as_slice());
        for hook in own.iter().chain(host.registry().subscribers().as_slice()) {
            self.tell(host, hook, event);
        }
    }

    /// Tells an event to one hook. False if that is no handler of such events, or is switched off.
    pub fn tell<E: 'static>(&mut self, host: &dyn Host, hook: &Hook, event: &E) -> bool {
        let (Some(handle), earlier) = (hook.code::<Handler<E>>(), self.0.len()) else {
            return false;
        };
        if hook.call(|| handle(event, host, self)).is_err() {
            self.0.truncate(earlier);
        }
        true
    }

    /// Carries them out, and those that they lead to. Inside another operation, they wait for its end.
    #[inline]
    #[doc(hidden)]
    pub fn carry_out(mut self, host: &mut dyn HostMut) {
        if !self.0.is_empty() {
            Self::after(host, |host| host.pending_commands().map(|it| it.0.append(&mut self.0)));
        }
    }

    /// Runs an operation that is made of others, and only then the commands that those lead to.
    #[inline]
    pub fn after<T>(host: &mut dyn HostMut, operation: impl FnOnce(&mut dyn HostMut) -> T) -> T {
        if host.pending_commands().is_some() {
            return operation(host);
        }
        let mut relay = Relay::new(host);
        let result = operation(&mut relay);
        relay.carry_out_commands();
        result
    }
}

/// Keeps events for a game loop to take. Its clones share them.
///
/// It is outside the host, so it suits sounds, numbers on the screen and logs. What must be rolled
/// back with the host belongs in a [handler](Hook::handler).
pub struct Inbox<E>(Arc<Mutex<Vec<E>>>);

impl<E: Clone + Send + 'static> Inbox<E> {
    /// An inbox that hears nothing until its [`hook`](Self::hook) is added somewhere.
    pub fn new() -> Self {
        Self::default()
    }

    /// The handler that fills it.
    pub fn hook(&self, key: impl Into<String>) -> Hook {
        let inbox = self.clone();
        Hook::handler(key, move |event: &E, _, _| {
            inbox.push(event.clone());
            Ok(())
        })
    }

    /// Adds an event, as its hook does.
    pub fn push(&self, event: E) {
        self.events().push(event);
    }

    /// The events since the last call, in order.
    pub fn take(&self) -> Vec<E> {
        std::mem::take(&mut self.events())
    }

    fn events(&self) -> MutexGuard<'_, Vec<E>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<E> Default for Inbox<E> {
    fn default() -> Self {
        Self(Arc::default())
    }
}

impl<E> Clone for Inbox<E> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}
