//! The one check of an order, for a preview and for the real thing.

use std::any::Any;
use std::collections::BTreeMap;
use std::sync::Arc;

use attributes_owner_chain::{Chain, ChainError, Found, Host, Owner, Product, Round, Site};

use crate::goods::Amounts;
use crate::matching::share_out;
use crate::rules::MAX_AMOUNT;
use crate::state::{Held, Job, Output, Unit};
use crate::{
    CraftValidator, Crafting, CraftingError, CraftingLevelSource, CraftingStat, CraftingStats,
    Ingredient, JobId, NeedDef, Order, Refusal, Request,
};

/// An order, with all that does not depend on its count worked out.
pub(crate) struct Quote<'a> {
    host: &'a dyn Host,
    request: Request<'a>,
    crafting: &'a Crafting,
    /// The owner of the queue, and its state.
    place: (Owner, &'a Crafting),
    stores: [Option<&'a dyn Any>; 2],
    unit: Unit,
    /// The refusals that hold for any count.
    standing: Vec<Refusal>,
    /// The items that the inventory has and some need can use, and how many of each.
    stock: (Vec<&'a Arc<str>>, Vec<u64>),
    /// Each input and tool, whether it is a tool, and the places of its items in the stock.
    needs: Vec<(&'a NeedDef, bool, Vec<usize>)>,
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

fn unit(host: &dyn Host, request: &Request<'_>, name: &Arc<str>) -> Result<Unit, ChainError> {
    let stats =
        host.hooks_up_from::<dyn CraftingStats>(request.crafter).collect::<Result<Vec<_>, _>>()?;
    let factor = |stat| {
        let answers = stats.iter().map(|it| {
            it.hook.answer(|| it.code.factor(Site { host, owner: it.holder }, stat, request))
        });
        Product::of(answers, 0.0..=f64::MAX).map(|it| it.value)
    };
    let (time, cost, gain) =
        (factor(CraftingStat::Time)?, factor(CraftingStat::Cost)?, factor(CraftingStat::Yield)?);
    let scale = |amount: u64, factor: f64| {
        if factor == 1.0 { amount } else { Round::Up.count(amount as f64 * factor) }
    };
    let recipe = request.recipe;
    let costs = recipe
        .cost
        .iter()
        .map(|(currency, it)| (currency.as_str().into(), scale(*it, cost).min(MAX_AMOUNT)));
    let outputs = recipe.outputs.iter().map(|it| Output {
        item: it.item.as_str().into(),
        count: (it.count as f64 * gain).min(MAX_AMOUNT as f64),
        chance: it.chance,
    });
    Ok(Unit {
        recipe: name.clone(),
        discipline: recipe.discipline.as_deref().map(Arc::from),
        level: recipe.level,
        xp: recipe.xp,
        time: scale(recipe.time, time),
        cost: costs.filter(|it| it.1 > 0).collect(),
        outputs: outputs.collect(),
    })
}

impl<'a> Quote<'a> {
    pub(crate) fn new(
        host: &'a dyn Host,
        crafter: Owner,
        order: &Order<'a>,
    ) -> Result<Self, CraftingError> {
        let (crafting, place) = (Crafting::of(host, crafter)?, order.station.unwrap_or(crafter));
        let (name, recipe) = crafting.rules.find_recipe(order.recipe)?;
        let request = Request { crafter, order: *order, recipe };
        let unit = unit(host, &request, name)?;
        let [inventory, wallet] = &crafting.stores;
        // An order that costs nothing does not need the host to show a wallet.
        let wallet = if unit.cost.is_empty() { None } else { wallet.find(host, crafter)? };
        let stores = [inventory.find(host, crafter)?, wallet].map(|it| it.map(|it| it.1));
        let (place, (standing, stock, needs)) =
            ((place, Crafting::of(host, place)?), Default::default());
        let mut quote =
            Self { host, request, crafting, place, stores, unit, standing, stock, needs };
        quote.take_stock();
        quote.standing = quote.standing_refusals()?;
        Ok(quote)
    }

    fn take_stock(&mut self) {
        let (recipe, mut places) = (self.request.recipe, BTreeMap::new());
        let (inputs, tools) = (recipe.inputs.iter(), recipe.tools.iter());
        for (need, is_tool) in inputs.map(|it| (it, false)).chain(tools.map(|it| (it, true))) {
            let items = self.crafting.rules.items_for(&need.of).iter().filter_map(|item| {
                *places.entry(item).or_insert_with(|| {
                    let count = self.stores[0]
                        .map(|it| (self.crafting.stores[0].count)(it, item))
                        .filter(|&it| it > 0)?;
                    self.stock.0.push(item);
                    self.stock.1.push(count);
                    Some(self.stock.0.len() - 1)
                })
            });
            let items = items.collect();
            self.needs.push((need, is_tool, items));
        }
        // Where not all can be met, it is then the looser need that is told to be short.
        self.needs.sort_by_key(|(need, ..)| matches!(need.of, Ingredient::Label(_)));
    }

    fn standing_refusals(&self) -> Result<Vec<Refusal>, ChainError> {
        let (Request { crafter, recipe, .. }, (_, place), mut all) =
            (self.request, self.place, Vec::new());
        if let Some(needed) =
            recipe.station.as_deref().filter(|&it| place.station.as_deref() != Some(it))
        {
            all.push(Refusal::Station { needed: needed.into() });
        }
        if self.unit.time > 0 && place.jobs.len() >= place.limits().queue as usize {
            all.push(Refusal::QueueFull { most: place.limits().queue });
        }
        if let (Some(discipline), needed @ 1..) = (recipe.discipline.as_deref(), recipe.level) {
            match level(self.host, crafter, discipline)? {
                None => all.push(Refusal::NoLevel { discipline: discipline.into() }),
                Some(has) if has < needed => {
                    all.push(Refusal::Level { discipline: discipline.into(), needed, has })
                }
                Some(_) => {}
            }
        }
        all.extend(self.stores[0].is_none().then_some(Refusal::NoInventory));
        all.extend(
            (self.stores[1].is_none() && !self.unit.cost.is_empty()).then_some(Refusal::NoWallet),
        );
        Ok(all)
    }

    /// The job that the order would be, and every reason why it cannot.
    pub(crate) fn judge(&self) -> Result<(Job, Vec<Refusal>), ChainError> {
        self.judge_for(self.request.order.count)
    }

    fn judge_for(&self, count: u64) -> Result<(Job, Vec<Refusal>), ChainError> {
        let (mut refusals, most) = (self.standing.clone(), self.place.1.limits().batch);
        let is_allowed = (1..=most).contains(&count);
        refusals.extend((!is_allowed).then_some(Refusal::Batch { most }));
        let (job, lacking) = self.gather(count.clamp(1, most));
        if lacking.is_empty() && is_allowed {
            self.rehearse(&job, &mut refusals);
        }
        refusals.extend(lacking);
        self.validate(count, &mut refusals)?;
        Ok((job, refusals))
    }

    /// The job with what there is for it, and what there is too little of.
    fn gather(&self, count: u64) -> (Job, Vec<Refusal>) {
        let wanted = self.needs.iter().map(|(need, is_tool, items)| {
            (need.count * if *is_tool { 1 } else { count }, &items[..])
        });
        let (wanted, mut held, mut lacking) = (Vec::from_iter(wanted), Vec::new(), Vec::new());
        for (((need, is_tool, items), &(needed, _)), given) in
            self.needs.iter().zip(&wanted).zip(share_out(&self.stock.1, &wanted))
        {
            match (given.iter().sum(), is_tool) {
                (has, _) if has == needed || self.stores[0].is_none() => {}
                (has, true) => {
                    lacking.push(Refusal::Tool { tool: need.of.to_string(), needed, has })
                }
                (has, false) => {
                    lacking.push(Refusal::Input { input: need.of.to_string(), needed, has })
                }
            }
            let items = items
                .iter()
                .zip(given)
                .filter(|it| it.1 > 0)
                .map(|(&item, count)| (self.stock.0[item].clone(), count));
            held.extend((!is_tool).then(|| Held { per_unit: need.count, items: items.collect() }));
        }
        for (currency, cost) in &self.unit.cost {
            let (needed, has) = (
                cost * count,
                self.stores[1].map(|it| (self.crafting.stores[1].count)(it, currency)),
            );
            lacking.extend(has.filter(|&has| has < needed).map(|has| Refusal::Money {
                currency: currency.to_string(),
                needed,
                has,
            }));
        }
        let (crafter, unit) = (self.request.crafter, self.unit.clone());
        (Job { id: JobId(0), crafter, unit, count, left: count, held, is_paused: false }, lacking)
    }

    /// Tries on copies what accepting the job would do.
    fn rehearse(&self, job: &Job, refusals: &mut Vec<Refusal>) {
        let (takes, puts) = (job.holdings(), [job.sure_at_once(), Amounts::new()]);
        for (((store, state), takes), puts) in
            self.crafting.stores.iter().zip(self.stores).zip(takes.kinds()).zip(&puts)
        {
            refusals.extend(
                state
                    .into_iter()
                    .flat_map(|it| store.exchange(&mut *(store.copy)(it), takes, puts)),
            );
        }
    }

    fn validate(&self, count: u64, refusals: &mut Vec<Refusal>) -> Result<(), ChainError> {
        let (host, crafter, (place, _)) = (self.host, self.request.crafter, self.place);
        let request = Request { order: self.request.order.times(count), ..self.request };
        let everywhere = host.registry().subscribers().implementing::<dyn CraftValidator>();
        let everywhere = everywhere.map(|(hook, code)| Ok(Found { holder: crafter, hook, code }));
        let is_apart = host.lineage(crafter).all(|(it, _)| it != place);
        for found in everywhere
            .chain(host.hooks_up_from(crafter))
            .chain(host.hooks_on(place).filter(|_| is_apart))
        {
            let Found { holder, hook, code } = found?;
            let reason = hook
                .call(|| code.objection(Site { host, owner: holder }, &request))
                .or_else(|failure| {
                    ChainError::pass_if_hidden(&*failure)
                        .map(|()| Some(format!("`{}` failed: {failure}", hook.key())))
                })?;
            refusals
                .extend(reason.map(|reason| Refusal::Validator { key: hook.key().into(), reason }));
        }
        Ok(())
    }

    /// A count that would be accepted, where one more would not.
    pub(crate) fn most(&self) -> Result<u64, ChainError> {
        let limit = if self.standing.is_empty() { self.place.1.limits().batch } else { 0 };
        // Room is no matter of more or less, since a larger batch may free a slot. So what the
        // inputs allow is tried first.
        let affordable = highest(limit, |count| Ok(self.gather(count).1.is_empty()))?;
        highest(affordable, |count| Ok(self.judge_for(count)?.1.is_empty()))
    }
}

/// `limit` if that `works`, or else a count that does where the next does not, or else 0.
fn highest(limit: u64, works: impl Fn(u64) -> Result<bool, ChainError>) -> Result<u64, ChainError> {
    let (mut low, mut high, mut count) = (0, limit, limit);
    while low < high {
        if works(count)? {
            low = count
        } else {
            high = count - 1
        }
        count = (low + high).div_ceil(2);
    }
    Ok(low)
}
