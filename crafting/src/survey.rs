//! A crafter at a place: all that checks of its orders share, found once.

use std::any::Any;
use std::cell::Cell;

use attributes_owner_chain::{Chain, ChainError, Found, Host, Owner, Round, Site};
use smallvec::SmallVec;

use crate::{CraftValidator, Crafting, CraftingError, CraftingLevelSource, CraftingStats};

pub(crate) struct Survey<'a> {
    pub(crate) host: &'a dyn Host,
    pub(crate) crafter: Owner,
    pub(crate) station: Option<Owner>,
    pub(crate) crafting: &'a Crafting,
    /// That of the owner of the queue.
    pub(crate) place: &'a Crafting,
    pub(crate) inventory: Option<&'a dyn Any>,
    /// An order that costs nothing does not need the host to show a wallet.
    pub(crate) wallet: Result<Option<&'a dyn Any>, ChainError>,
    pub(crate) stats: SmallVec<Found<'a, dyn CraftingStats>, 4>,
    pub(crate) validators: SmallVec<Found<'a, dyn CraftValidator>, 2>,
    /// What each pool has, and each level, once asked. They are empty if there is only one order.
    stocks: Vec<Cell<Option<u64>>>,
    levels: Vec<Cell<Option<Option<u64>>>>,
}

pub(crate) fn level(
    host: &dyn Host,
    crafter: Owner,
    discipline: &str,
) -> Result<Option<u64>, ChainError> {
    for found in host.hooks_up_from::<dyn CraftingLevelSource>(crafter) {
        let Found { holder, hook, code } = found?;
        if let Some(level) =
            hook.answer(|| code.level(Site { host, owner: holder }, crafter, discipline))?
        {
            return Ok(Some(Round::Down.count(level)));
        }
    }
    Ok(None)
}

impl<'a> Survey<'a> {
    pub(crate) fn new(
        host: &'a dyn Host,
        crafter: Owner,
        station: Option<Owner>,
    ) -> Result<Self, CraftingError> {
        let (crafting, place) = (Crafting::of(host, crafter)?, station.unwrap_or(crafter));
        let [inventory, wallet] =
            crafting.stores.map(|it| Ok(it.find(host, crafter)?.map(|it| it.1)));
        let everywhere = host.registry().subscribers().implementing::<dyn CraftValidator>();
        let everywhere = everywhere.map(|(hook, code)| Ok(Found { holder: crafter, hook, code }));
        let is_apart = host.lineage(crafter).all(|(it, _)| it != place);
        let validators = everywhere
            .chain(host.hooks_up_from(crafter))
            .chain(host.hooks_on(place).filter(|_| is_apart));
        Ok(Self {
            host,
            crafter,
            station,
            crafting,
            place: Crafting::of(host, place)?,
            inventory: inventory?,
            wallet,
            stats: host.hooks_up_from(crafter).collect::<Result<_, _>>()?,
            validators: validators.collect::<Result<_, _>>()?,
            stocks: Vec::new(),
            levels: Vec::new(),
        })
    }

    /// This survey, asking the inventory and the sources of levels each question once.
    pub(crate) fn remembering(self) -> Self {
        let rules = &self.crafting.rules;
        let (stocks, levels) = (
            vec![Cell::new(None); rules.pool_count()],
            vec![Cell::new(None); rules.discipline_count()],
        );
        Self { stocks, levels, ..self }
    }

    /// How many the inventory has of all the items of a pool.
    #[inline]
    pub(crate) fn stock(&self, pool: usize) -> u64 {
        let known = self.stocks.get(pool);
        known.and_then(Cell::get).unwrap_or_else(|| {
            let items = self.crafting.rules.pool(pool).iter();
            let stock = items.fold(0u64, |all, &item| {
                all.saturating_add(self.count(self.crafting.rules.item_name(item)))
            });
            known.inspect(|it| it.set(Some(stock)));
            stock
        })
    }

    pub(crate) fn count(&self, item: &str) -> u64 {
        self.inventory.map_or(0, |it| (self.crafting.stores[0].count)(it, item))
    }

    #[inline]
    pub(crate) fn balance(&self, currency: &str) -> u64 {
        let wallet = self.wallet.as_ref().ok().copied().flatten();
        wallet.map_or(0, |it| (self.crafting.stores[1].count)(it, currency))
    }

    #[inline]
    pub(crate) fn level(
        &self,
        (place, discipline): (usize, &str),
    ) -> Result<Option<u64>, ChainError> {
        let known = self.levels.get(place);
        match known.and_then(Cell::get) {
            Some(level) => Ok(level),
            None => level(self.host, self.crafter, discipline)
                .inspect(|&it| _ = known.map(|known| known.set(Some(it)))),
        }
    }
}
