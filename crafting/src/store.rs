//! The game's inventory and wallet, and how crafting reaches them in a host.

use std::any::{Any, TypeId, type_name};
use std::fmt;

use attributes_owner_chain::{Chain, ChainError, Host, HostMut, Owner};

use crate::Refusal;
use crate::goods::Amounts;

/// A game's store of items, as the state of a crafter or of an ancestor.
///
/// It must be a plain value, whose clone is a whole copy. An order that fails half-way is undone by putting a clone back.
pub trait Inventory: Any + Clone {
    /// How many it has of an item, without any that it will not give up.
    fn count(&self, item: &str) -> u64;

    /// Adds as many of `count` as it will, and says how many it added, not how many are left over.
    fn insert(&mut self, item: &str, count: u64) -> u64;

    /// Removes all of `count` or none, and says which.
    fn remove(&mut self, item: &str, count: u64) -> bool;

    /// Which of `puts` would be the first not to fit once `takes` are gone, and by how many. An item
    /// may be listed twice. By default it tries that on a clone, and a quicker way speeds up checks.
    fn misfit(&self, takes: &[(&str, u64)], puts: &[(&str, u64)]) -> Option<(usize, u64)> {
        let mut copy = self.clone();
        takes.iter().for_each(|&(item, count)| _ = copy.remove(item, count));
        let left = puts.iter().map(|&(item, count)| count.saturating_sub(copy.insert(item, count)));
        left.enumerate().find(|&(_, left)| left > 0)
    }
}

/// A game's store of money, as the state of a crafter or of an ancestor. It must be a plain value, as
/// an [`Inventory`] must. One type can be both.
pub trait Wallet: Any + Clone {
    /// How much it has of a currency.
    fn balance(&self, currency: &str) -> u64;

    /// Adds as much of `amount` as it will, and says how much that was.
    fn deposit(&mut self, currency: &str, amount: u64) -> u64;

    /// Removes all of `amount` or none, and says which.
    fn withdraw(&mut self, currency: &str, amount: u64) -> bool;
}

/// The operations of an inventory or a wallet, with its type forgotten.
#[derive(Clone, Copy)]
pub(crate) struct Store {
    pub(crate) kind: TypeId,
    pub(crate) name: &'static str,
    pub(crate) count: fn(&dyn Any, &str) -> u64,
    put: fn(&mut dyn Any, &str, u64) -> u64,
    take: fn(&mut dyn Any, &str, u64) -> bool,
    pub(crate) misfit: Misfit,
    pub(crate) copy: fn(&dyn Any) -> Box<dyn Any>,
    pub(crate) put_back: fn(&mut dyn Any, Box<dyn Any>),
}

type Misfit = fn(&dyn Any, &[(&str, u64)], &[(&str, u64)]) -> Option<(usize, u64)>;

macro_rules! store {
    ($name:ident: $trait:ident, $count:ident, $put:ident, $take:ident, $misfit:expr) => {
        pub(crate) fn $name<T: $trait>() -> Self {
            Self {
                kind: TypeId::of::<T>(),
                name: type_name::<T>(),
                count: |it, name| it.downcast_ref().map_or(0, |it| T::$count(it, name)),
                put: |it, name, count| it.downcast_mut().map_or(0, |it| T::$put(it, name, count)),
                take: |it, name, count| {
                    it.downcast_mut().is_some_and(|it| T::$take(it, name, count))
                },
                misfit: $misfit,
                copy: |it| it.downcast_ref::<T>().map_or(Box::new(()), |it| Box::new(it.clone())),
                put_back: |it, copy| {
                    if let (Some(it), Ok(copy)) = (it.downcast_mut::<T>(), copy.downcast()) {
                        *it = *copy;
                    }
                },
            }
        }
    };
}

impl Store {
    store!(inventory: Inventory, count, insert, remove, |it, takes, puts| it.downcast_ref::<T>()?.misfit(takes, puts));
    store!(wallet: Wallet, balance, deposit, withdraw, |_, _, _| None);

    /// The nearest that there is, from `owner` up.
    pub(crate) fn find<'a>(
        &self,
        host: &'a dyn Host,
        owner: Owner,
    ) -> Result<Option<(Owner, &'a dyn Any)>, ChainError> {
        for (holder, _) in host.lineage(owner) {
            if let Some(state) =
                host.state_by_type(holder, self.kind).map_err(|_| ChainError::Hidden(self.name))?
            {
                return Ok(Some((holder, state)));
            }
        }
        Ok(None)
    }

    pub(crate) fn find_mut<'a>(
        &self,
        host: &'a mut dyn HostMut,
        owner: Owner,
    ) -> Result<Option<&'a mut dyn Any>, ChainError> {
        let holder = host.read(|host| self.find(host, owner).map(|it| it.map(|it| it.0)))?;
        holder
            .map(|it| host.state_by_type_mut(it, self.kind).ok_or(ChainError::Hidden(self.name)))
            .transpose()
    }

    /// Takes some things out and then puts others in. With any refusal, it is left half-way.
    pub(crate) fn exchange(
        &self,
        state: &mut dyn Any,
        takes: &Amounts,
        puts: &Amounts,
    ) -> Vec<Refusal> {
        let withheld = takes.iter().filter(|(name, count)| !(self.take)(state, name, **count));
        let mut refusals =
            Vec::from_iter(withheld.map(|(name, _)| Refusal::Withheld { name: name.to_string() }));
        for (item, &count) in puts {
            let count = self.overflow(state, item, count);
            refusals.extend((count > 0).then(|| Refusal::NoRoom { item: item.to_string(), count }));
        }
        refusals
    }

    /// Puts in as many of `count` as fit, and says how many did not.
    pub(crate) fn overflow(&self, state: &mut dyn Any, name: &str, count: u64) -> u64 {
        count.saturating_sub((self.put)(state, name, count))
    }
}

impl fmt::Debug for Store {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}
