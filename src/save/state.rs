//! State of the game's own types.

use std::any::{Any, TypeId, type_name};

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{Loaded, Saver};
use crate::Parcel;
#[cfg(feature = "crafting")]
use crate::{Crafting, Inventory, Wallet};

/// State of a game's own type that is saved and hashed with its owner, once a saver has been
/// [told of it](Saver::state). It is kept as JSON, so a field that is added later can have a serde default.
///
/// JSON has no NaN or infinity. Use a `BTreeSet` for a `HashSet`, whose order would reach the hash.
pub trait SavedState: Any + Clone + Send + Sync + Serialize + DeserializeOwned {
    /// What saves know the type by.
    const KEY: &'static str;

    /// Gives each owner and timer that it holds the id that it has after a load. It is not called where
    /// ids stay.
    fn remap(&mut self, _loaded: &Loaded) {}
}

#[cfg(feature = "crafting")]
type AsStore = fn(Crafting) -> Crafting;

/// State that has been read, and is yet to be given to its owner.
pub(super) type Pending = Box<dyn FnOnce(Option<&Loaded>) -> Box<dyn Parcel>>;

/// A type that is saved, with the type forgotten.
#[derive(Clone)]
pub(super) struct Kind {
    pub(super) id: TypeId,
    pub(super) key: &'static str,
    pub(super) write: fn(&dyn Any) -> serde_json::Result<Value>,
    pub(super) read: fn(&Value) -> serde_json::Result<Pending>,
    /// Makes it a crafter's inventory, and its wallet.
    #[cfg(feature = "crafting")]
    pub(super) as_store: [Option<AsStore>; 2],
}

#[derive(Clone, Default)]
pub(super) struct Kinds {
    pub(super) saved: Vec<Kind>,
    pub(super) skipped: Vec<TypeId>,
}

impl Kinds {
    pub(super) fn under(&self, key: &str) -> Option<&Kind> {
        self.saved.iter().find(|kind| kind.key == key)
    }

    fn add<T: SavedState>(&mut self) -> &mut Kind {
        let id = TypeId::of::<T>();
        let is_taken = self.under(T::KEY).is_some_and(|it| it.id != id);
        assert!(!is_taken, "`{}` has the key `{}`, as another type does", type_name::<T>(), T::KEY);
        let place = self.saved.iter().position(|it| it.id == id).unwrap_or(self.saved.len());
        self.saved.extend((place == self.saved.len()).then_some(Kind {
            id,
            key: T::KEY,
            write: |state| {
                let mut value = serde_json::to_value(state.downcast_ref::<T>())?;
                value.sort_all_objects();
                // JSON has no NaN, and a save that would not load must not be made.
                T::deserialize(&value).and(Ok(value))
            },
            read: |value| {
                let mut state = T::deserialize(value)?;
                Ok(Box::new(move |loaded| {
                    loaded.into_iter().for_each(|it| state.remap(it));
                    Box::new(Some(state))
                }))
            },
            #[cfg(feature = "crafting")]
            as_store: [None; 2],
        }));
        &mut self.saved[place]
    }
}

impl Saver {
    /// This saver, keeping each owner's state of the type `T` too.
    ///
    /// # Panics
    ///
    /// If another type has its key.
    #[must_use]
    pub fn state<T: SavedState>(mut self) -> Self {
        self.kinds.add::<T>();
        self
    }

    /// The same, for a type that crafters have as their [inventory](Crafting::inventory).
    #[cfg(feature = "crafting")]
    #[must_use]
    pub fn inventory<T: SavedState + Inventory>(mut self) -> Self {
        self.kinds.add::<T>().as_store[0] = Some(Crafting::inventory::<T>);
        self
    }

    /// The same, for a type that crafters have as their [wallet](Crafting::wallet).
    #[cfg(feature = "crafting")]
    #[must_use]
    pub fn wallet<T: SavedState + Wallet>(mut self) -> Self {
        self.kinds.add::<T>().as_store[1] = Some(Crafting::wallet::<T>);
        self
    }

    /// This saver, leaving state of the type `T` out of saves and hashes, as for a sprite. State of a
    /// type that it has not been told of is an error.
    #[must_use]
    pub fn skip<T: Any>(mut self) -> Self {
        self.kinds.skipped.push(TypeId::of::<T>());
        self
    }
}
