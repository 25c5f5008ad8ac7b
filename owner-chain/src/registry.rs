//! Brings code back from its key.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use crate::hook::Logged;
use crate::{ChainError, Failure, Hook, Hooks, SavedHook, Seam};

/// A game's code by key. Rules and saves hold keys, and find their code here.
#[derive(Clone, Default)]
pub struct Registry {
    entries: BTreeMap<String, Entry>,
    subscribers: Hooks,
}

#[derive(Clone)]
enum Entry {
    Ready(Hook),
    /// All that it makes log as one, or each rollback would log a failure again.
    Configured(Arc<Maker>, Arc<Logged>),
}

type Maker = dyn Fn(&str) -> Result<Hook, Failure> + Send + Sync;

impl Registry {
    /// For where there is no keyed code.
    pub const EMPTY: &'static Self = &Self::new();

    /// A registry with nothing in it.
    pub const fn new() -> Self {
        Self { entries: BTreeMap::new(), subscribers: Hooks::new() }
    }

    /// Registers code that needs no configuration, in place of any with its key.
    pub fn add(&mut self, hook: Hook) {
        self.entries.insert(hook.key().into(), Entry::Ready(hook));
    }

    /// Registers how to make code from a configuration, in place of any with this key. Get its
    /// hooks from [`make`](Self::make), so that they carry their configuration into a save.
    pub fn add_configured<S: Seam + ?Sized>(
        &mut self,
        key: impl Into<String>,
        make: impl Fn(&str) -> Result<Box<S>, Failure> + Send + Sync + 'static,
    ) {
        let maker = move |config: &str| Ok(Hook::new("", make(config)?));
        self.entries.insert(key.into(), Entry::Configured(Arc::new(maker), Arc::default()));
    }

    /// The hook with this key, if it needs no configuration.
    pub fn get(&self, key: &str) -> Option<&Hook> {
        let Entry::Ready(hook) = self.entries.get(key)? else { return None };
        Some(hook)
    }

    /// Whether it has code with this key.
    pub fn has(&self, key: &str) -> bool {
        self.entries.contains_key(key)
    }

    /// Forgets any code with this key.
    pub fn remove(&mut self, key: &str) {
        self.entries.remove(key);
    }

    /// Makes the hook with this key from a configuration.
    ///
    /// # Errors
    ///
    /// As [`restore`](Self::restore).
    pub fn make(&self, key: &str, config: &str) -> Result<Hook, ChainError> {
        let (key, config) = (key.into(), config.into());
        self.restore(&SavedHook { key, config, is_enabled: true, carried: None })
    }

    /// Brings a saved hook back.
    ///
    /// # Errors
    ///
    /// [`ChainError::NotRegistered`] for an unknown key, and [`ChainError::BadConfig`].
    pub fn restore(&self, saved: &SavedHook) -> Result<Hook, ChainError> {
        let SavedHook { key, config, is_enabled, carried } = saved;
        let hook = match (carried, self.entries.get(key)) {
            (Some(hook), _) => Ok(hook.clone()),
            (_, None) => return Err(ChainError::NotRegistered(key.clone())),
            (_, Some(Entry::Ready(hook))) if config.is_empty() => Ok(hook.clone()),
            (_, Some(Entry::Ready(_))) => Err("it takes none".into()),
            (_, Some(Entry::Configured(make, logged))) => {
                make(config).map(|it| it.made_as(saved, logged))
            }
        };
        let bad =
            |cause: Failure| ChainError::BadConfig { key: key.clone(), cause: cause.to_string() };
        hook.map(|hook| hook.switched(*is_enabled)).map_err(bad)
    }

    /// The hooks that hear the events of every owner, in the order added.
    pub fn subscribers(&self) -> &Hooks {
        &self.subscribers
    }

    /// Those hooks, to subscribe or unsubscribe one.
    pub fn subscribers_mut(&mut self) -> &mut Hooks {
        &mut self.subscribers
    }
}

impl fmt::Debug for Registry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut registry = f.debug_struct("Registry");
        registry
            .field("keys", &self.entries.keys())
            .field("subscribers", &self.subscribers)
            .finish()
    }
}
