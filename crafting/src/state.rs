//! What a crafter or a station is made of.

use std::any::TypeId;
use std::collections::VecDeque;
use std::sync::Arc;

use attributes_owner_chain::plumbing::Countdown;
use attributes_owner_chain::{Chain, ChainError, Dice, Host, Owner, Round};
use serde::{Deserialize, Serialize};

use crate::goods::{Amounts, add};
use crate::store::Store;
use crate::{
    CraftingError, CraftingRules, Goods, Inventory, Purse, SlottedInventory, StationDef, Wallet,
};

/// What lets an owner craft, and keeps its queue, to hand to a host as its state. A station has one too.
///
/// What its jobs hold, and what waits to be collected, goes with it: cancel and collect before a
/// despawn. To move or copy one that is in use, take a [snapshot](crate::Workload::snapshot).
#[derive(Clone, Debug)]
pub struct Crafting {
    pub(crate) rules: CraftingRules,
    pub(crate) station: Option<Arc<str>>,
    /// Its inventory and its wallet.
    pub(crate) stores: [Store; 2],
    pub(crate) jobs: Vec<(Job, Countdown)>,
    /// By crafter, in the order first stored.
    pub(crate) waiting: Vec<(Owner, Goods)>,
}

/// Tells a job from every other in its queue, through saves too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct JobId(pub(crate) u64);

/// An accepted order. It needs nothing more of its recipe, so no patch changes what it owes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Job {
    pub(crate) id: JobId,
    pub(crate) crafter: Owner,
    pub(crate) unit: Unit,
    pub(crate) count: u64,
    /// How many units are not made yet.
    pub(crate) left: u64,
    pub(crate) held: Vec<Held>,
    pub(crate) is_paused: bool,
}

/// One unit of a recipe, with the crafter's stats.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Unit {
    pub(crate) recipe: Arc<str>,
    pub(crate) discipline: Option<Arc<str>>,
    pub(crate) level: u64,
    pub(crate) xp: f64,
    pub(crate) time: u64,
    pub(crate) cost: Amounts,
    pub(crate) outputs: Vec<Output>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Output {
    pub(crate) item: Arc<str>,
    pub(crate) count: f64,
    pub(crate) chance: f64,
}

/// The items that are held for one input, in the order in which they are used.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Held {
    pub(crate) per_unit: u64,
    pub(crate) items: VecDeque<(Arc<str>, u64)>,
}

impl Crafting {
    /// That of a crafter whose inventory is a [`SlottedInventory`] and whose wallet is a [`Purse`].
    pub fn new(rules: &CraftingRules) -> Self {
        let stores = [Store::inventory::<SlottedInventory>(), Store::wallet::<Purse>()];
        Self { rules: rules.clone(), station: None, stores, jobs: Vec::new(), waiting: Vec::new() }
    }

    /// This as a kind of station. It can still craft for itself, as a factory does.
    ///
    /// # Errors
    ///
    /// [`CraftingError::Unknown`].
    pub fn station(self, kind: &str) -> Result<Self, CraftingError> {
        self.rules.station(kind)?;
        Ok(Self { station: Some(kind.into()), ..self })
    }

    /// This with an inventory of the game's own type.
    #[must_use]
    pub fn inventory<T: Inventory>(self) -> Self {
        Self { stores: [Store::inventory::<T>(), self.stores[1]], ..self }
    }

    /// This with a wallet of the game's own type.
    #[must_use]
    pub fn wallet<T: Wallet>(self) -> Self {
        Self { stores: [self.stores[0], Store::wallet::<T>()], ..self }
    }

    /// The type of its inventory and of its wallet, with their names.
    #[doc(hidden)]
    pub fn store_types(&self) -> [(TypeId, &'static str); 2] {
        self.stores.map(|store| (store.kind, store.name))
    }

    /// This with the inventory and the wallet of `other`.
    #[must_use]
    #[doc(hidden)]
    pub fn stores_of(self, other: &Self) -> Self {
        Self { stores: other.stores, ..self }
    }

    pub(crate) fn of(host: &dyn Host, owner: Owner) -> Result<&Self, CraftingError> {
        host.record(owner).ok_or(ChainError::NoOwner(owner))?;
        host.state(owner)?.ok_or(CraftingError::NoCrafting(owner))
    }

    pub(crate) fn limits(&self) -> &StationDef {
        self.rules.limits(self.station.as_deref())
    }
}

impl Job {
    /// Takes out what `units` of those that are left hold.
    pub(crate) fn release(&mut self, units: u64) -> Goods {
        self.left -= units;
        let mut goods = Goods::default();
        self.unit
            .cost
            .iter()
            .for_each(|(currency, cost)| add(&mut goods.money, currency, cost * units));
        for Held { per_unit, items } in &mut self.held {
            let mut wanted = *per_unit * units;
            while let Some((item, count)) = items.front_mut().filter(|_| wanted > 0) {
                let taken = wanted.min(*count);
                add(&mut goods.items, item, taken);
                (*count, wanted) = (*count - taken, wanted - taken);
                items.pop_front_if(|it| it.1 == 0);
            }
        }
        goods
    }

    /// What must fit for it to be accepted: nothing, unless it is instant.
    pub(crate) fn sure_at_once(&self) -> Amounts {
        self.unit.sure(if self.unit.time == 0 { self.count } else { 0 })
    }

    /// All that it holds.
    pub(crate) fn holdings(&self) -> Goods {
        self.clone().release(self.left)
    }
}

impl Unit {
    /// What `units` make whatever the dice say.
    pub(crate) fn sure(&self, units: u64) -> Amounts {
        let mut items = Amounts::new();
        for output in &self.outputs {
            add(&mut items, &output.item, sure_count(output.count, output.chance) * units);
        }
        items
    }

    /// What they make besides.
    pub(crate) fn lucky(&self, units: u64, dice: &mut Dice) -> Amounts {
        let mut items = Amounts::new();
        for output in &self.outputs {
            let ((whole, fraction), is_sure) = (output.parts(), output.chance >= 1.0);
            let unsure = if is_sure { 0 } else { whole };
            let roll = |_| {
                if dice.roll(output.chance) { unsure + u64::from(dice.roll(fraction)) } else { 0 }
            };
            let rolls = if is_sure && fraction == 0.0 { 0 } else { units };
            add(&mut items, &output.item, (0..rolls).map(roll).sum());
        }
        items
    }
}

/// What one unit makes of an output whatever the dice say. The check and the craft must agree on it.
#[inline]
pub(crate) fn sure_count(count: f64, chance: f64) -> u64 {
    if chance >= 1.0 { Round::Down.count(count) } else { 0 }
}

impl Output {
    /// Its whole count, and the chance of one more.
    fn parts(&self) -> (u64, f64) {
        let whole = Round::Down.count(self.count);
        (whole, if Round::Up.count(self.count) > whole { self.count - whole as f64 } else { 0.0 })
    }
}
