//! What a client knows of one owner, and how that changes.

use std::sync::Arc;

use attributes_owner_chain::Tick;
use serde::{Deserialize, Serialize};

/// What a client has been told of an owner, besides its [attributes](super::Replica::get).
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Seen {
    /// By their places among those that are listed.
    pub(super) attributes: Table<u32, f64>,
    /// Those that were defined at run time.
    pub(super) defined: Table<Arc<str>, f64>,
    /// Health and shields.
    pub(super) health: Table<Arc<str>, SeenPool>,
    pub(super) pools: Table<Arc<str>, SeenPool>,
    /// By id.
    pub(super) statuses: Table<u64, SeenStatus>,
    /// By place in the queue.
    pub(super) jobs: Table<u32, SeenJob>,
    pub(super) items: Table<Arc<str>, u64>,
    pub(super) money: Table<Arc<str>, u64>,
}

/// Health, a shield or a named pool.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SeenPool {
    /// From 0 to `max`. Health is 0 only for the dead.
    pub current: u64,
    /// The most that it can hold.
    pub max: u64,
}

/// A status.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SeenStatus {
    /// Its name.
    pub name: Arc<str>,
    /// The stacks that count.
    pub stacks: u32,
    /// The magnitude of one stack.
    pub magnitude: f64,
    /// Whether it is suspended.
    pub is_suspended: bool,
    /// When it ends.
    pub ends: Until,
}

/// A job.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SeenJob {
    /// The name of its recipe.
    pub recipe: Arc<str>,
    /// How many units were ordered.
    pub count: u64,
    /// How many of them have been made.
    pub done: u64,
    /// The ticks of each unit.
    pub time: u64,
    /// When the next is made.
    pub next: Until,
}

/// When something happens, in a form that time alone does not change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Until {
    /// It does not.
    Never,
    /// At this tick of the server.
    At(Tick),
    /// This many ticks after it is resumed.
    Paused(u64),
}

impl Seen {
    /// Its health, which is named `health`, or a shield or a named pool.
    pub fn pool(&self, name: &str) -> Option<SeenPool> {
        self.pools().find(|it| it.0 == name).map(|it| it.1)
    }

    /// All of those.
    pub fn pools(&self) -> impl Iterator<Item = (&str, SeenPool)> {
        self.health.0.iter().chain(&self.pools.0).map(|(name, pool)| (&**name, *pool))
    }

    /// Its statuses, the oldest first.
    pub fn statuses(&self) -> impl Iterator<Item = &SeenStatus> {
        self.statuses.0.iter().map(|it| &it.1)
    }

    /// The jobs in its queue, in order.
    pub fn jobs(&self) -> impl Iterator<Item = &SeenJob> {
        self.jobs.0.iter().map(|it| &it.1)
    }

    /// How many it has of each item.
    pub fn items(&self) -> impl Iterator<Item = (&str, u64)> {
        self.items.0.iter().map(|(name, count)| (&**name, *count))
    }

    /// How much it has of each currency.
    pub fn money(&self) -> impl Iterator<Item = (&str, u64)> {
        self.money.0.iter().map(|(name, amount)| (&**name, *amount))
    }
}

/// Entries in the order of their keys.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Table<K, V>(pub(super) Vec<(K, V)>);

/// Each key that has changed, in order, with its new value unless it is gone.
type Entries<K, V> = Vec<(K, Option<V>)>;

impl<K, V> Default for Table<K, V> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<K: Ord + Clone, V: PartialEq + Clone> Table<K, V> {
    #[cfg(any(feature = "health", feature = "status-effects", feature = "crafting"))]
    pub(super) fn fill(&mut self, entries: impl IntoIterator<Item = (K, V)>) {
        self.0.clear();
        self.0.extend(entries);
        self.0.sort_by(|a, b| a.0.cmp(&b.0));
    }

    pub(super) fn get(&self, key: &K) -> Option<&V> {
        Some(&self.0[self.0.binary_search_by(|it| it.0.cmp(key)).ok()?].1)
    }

    fn changes_since(&self, old: &Self) -> Entries<K, V> {
        let (mut old, mut changes) = (old.0.iter().peekable(), Vec::new());
        for (key, value) in &self.0 {
            changes.extend(
                std::iter::from_fn(|| old.next_if(|it| it.0 < *key)).map(|it| (it.0.clone(), None)),
            );
            if old.next_if(|it| it.0 == *key).is_none_or(|it| it.1 != *value) {
                changes.push((key.clone(), Some(value.clone())));
            }
        }
        changes.extend(old.map(|it| (it.0.clone(), None)));
        changes
    }

    fn apply(&mut self, changes: Entries<K, V>) {
        for (key, value) in changes {
            match (self.0.binary_search_by(|it| it.0.cmp(&key)), value) {
                (Ok(place), Some(value)) => self.0[place].1 = value,
                (Ok(place), None) => _ = self.0.remove(place),
                (Err(place), Some(value)) => self.0.insert(place, (key, value)),
                (Err(_), None) => {}
            }
        }
    }
}

/// The parts that have changed.
pub(super) type Changes = Vec<Part>;

macro_rules! parts {
    ($($part:ident: $field:ident, $key:ty, $value:ty;)+) => {
        #[derive(Serialize, Deserialize)]
        pub(super) enum Part {
            $($part(Entries<$key, $value>),)+
        }

        impl Seen {
            pub(super) fn changes_since(&self, old: &Self) -> Changes {
                let mut parts = Vec::new();
                $(parts.extend(Some(self.$field.changes_since(&old.$field)).filter(|it| !it.is_empty()).map(Part::$part));)+
                parts
            }

            pub(super) fn apply(&mut self, changes: Changes) {
                changes.into_iter().for_each(|part| match part {
                    $(Part::$part(entries) => self.$field.apply(entries),)+
                });
            }
        }

        impl Part {
            fn is_in_order(&self) -> bool {
                match self {
                    $(Self::$part(entries) => entries.is_sorted_by(|a, b| a.0 < b.0),)+
                }
            }
        }
    };
}

parts! {
    Attributes: attributes, u32, f64;
    Defined: defined, Arc<str>, f64;
    Health: health, Arc<str>, SeenPool;
    Pools: pools, Arc<str>, SeenPool;
    Statuses: statuses, u64, SeenStatus;
    Jobs: jobs, u32, SeenJob;
    Items: items, Arc<str>, u64;
    Money: money, Arc<str>, u64;
}

impl Part {
    /// Whether a publisher that lists so many attributes could have made it.
    pub(super) fn is_sound(&self, listed: usize) -> bool {
        let is_finite = |value: Option<f64>| value.is_none_or(f64::is_finite);
        self.is_in_order()
            && match self {
                Self::Attributes(all) => {
                    all.iter().all(|it| (it.0 as usize) < listed && is_finite(it.1))
                }
                Self::Defined(all) => all.iter().all(|it| is_finite(it.1)),
                Self::Health(all) | Self::Pools(all) => {
                    all.iter().flat_map(|it| it.1).all(|it| it.current <= it.max)
                }
                Self::Statuses(all) => {
                    all.iter().flat_map(|it| &it.1).all(|it| it.magnitude.is_finite())
                }
                Self::Jobs(_) | Self::Items(_) | Self::Money(_) => true,
            }
    }
}
