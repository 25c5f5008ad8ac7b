//! The suite that every host passes, on the plain host; and what needs testing on one host only.

#[path = "../common/log.rs"]
mod log;
mod plain;
mod suite;

use game_attributes::{
    AttributeSet, ChainError, Hooks, Host, HostMut, HostedSet, Owner, PlainHost, Registry,
};

#[derive(Clone)]
struct Morale(f64);

/// What the suite asks of a host, beyond the traits.
#[derive(Default)]
struct Game(PlainHost);

impl Game {
    fn spawn(&mut self, set: Option<AttributeSet>) -> Owner {
        match set {
            Some(set) => self.0.spawn_with(HostedSet::from(set)),
            None => self.0.spawn(),
        }
    }

    fn despawn(&mut self, owner: Owner) {
        self.0.despawn(owner).unwrap();
    }

    fn set_parent(&mut self, child: Owner, parent: Owner) -> Result<(), ChainError> {
        self.0.set_parent(child, parent)
    }

    fn deactivate(&mut self, owner: Owner) {
        self.0.set_active(owner, false).unwrap();
    }

    fn set_morale(&mut self, owner: Owner, morale: f64) {
        self.0.insert(owner, Morale(morale)).unwrap();
    }

    fn hooks(&mut self, owner: Owner) -> &mut Hooks {
        self.0.hooks_mut(owner).unwrap()
    }

    fn registry(&mut self) -> &mut Registry {
        self.0.registry_mut()
    }

    fn view<T>(&mut self, read: impl FnOnce(&dyn Host) -> T) -> T {
        read(&self.0)
    }

    fn change<T>(&mut self, write: impl FnOnce(&mut dyn HostMut) -> T) -> T {
        write(&mut self.0)
    }
}
