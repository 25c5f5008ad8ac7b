//! The one check of an order: for a list of recipes, for a preview and for the real thing.

use std::cell::LazyCell;
use std::sync::Arc;

use attributes_owner_chain::{ChainError, Found, Product, Round, Site};
use smallvec::SmallVec;

use crate::rules::{MAX_AMOUNT, Recipe};
use crate::state::{Job, Output, Unit, sure_count};
use crate::supply::Supply;
use crate::survey::Survey;
use crate::{CraftingStat, JobId, Order, Refusal, Request};

/// A recipe, with the stats of its crafter.
pub(crate) struct Quote<'a, 'host> {
    survey: &'a Survey<'host>,
    recipe: &'a Recipe,
    time: u64,
    cost_factor: f64,
    yield_factor: f64,
}

/// Takes a reason, which is put into words only if it is wanted.
type Refuse<'a> = &'a mut dyn FnMut(&dyn Fn() -> Refusal);

#[inline]
fn scale(amount: u64, factor: f64) -> u64 {
    // In a large amount, the error of the product alone is more than rounding forgives.
    let forgiven = || amount as f64 * factor * (1.0 - 2.0 * f64::EPSILON);
    if factor == 1.0 { amount } else { Round::Up.count(forgiven()) }
}

impl<'a, 'host> Quote<'a, 'host> {
    #[inline(always)]
    pub(crate) fn new(
        survey: &'a Survey<'host>,
        recipe: &'a Recipe,
        count: u64,
    ) -> Result<Self, ChainError> {
        let mut quote =
            Self { survey, recipe, time: recipe.def.time, cost_factor: 1.0, yield_factor: 1.0 };
        if !survey.stats.is_empty() {
            let request = quote.request(count);
            let factor = |stat| {
                let answers = survey.stats.iter().map(|it| {
                    it.hook.answer(|| {
                        it.code.factor(Site { host: survey.host, owner: it.holder }, stat, &request)
                    })
                });
                Product::of(answers, 0.0..=f64::MAX).map(|it| it.value)
            };
            if quote.time > 0 {
                quote.time = scale(quote.time, factor(CraftingStat::Time)?);
            }
            if !recipe.def.cost.is_empty() {
                quote.cost_factor = factor(CraftingStat::Cost)?;
            }
            quote.yield_factor = factor(CraftingStat::Yield)?;
        }
        Ok(quote)
    }

    /// The job that an order of `count` would be, and every reason why it cannot.
    pub(crate) fn judge(&self, count: u64) -> Result<(Job, Vec<Refusal>), ChainError> {
        let (mut refusals, most) = (Vec::new(), self.survey.place.limits().batch);
        self.conditions(&mut |it| refusals.push(it()))?;
        let (count, is_allowed) = (count.clamp(1, most), (1..=most).contains(&count));
        let (held, lacking) = Supply::new(self.survey, &self.recipe.needs).gather(count);
        if !is_allowed {
            refusals.push(Refusal::Batch { most });
        } else if lacking.is_empty() {
            let takes = held.iter().flat_map(|it| &it.items).map(|(item, count)| (&**item, *count));
            let lack = self.lack_of_room(count, &SmallVec::<_, 8>::from_iter(takes));
            refusals.extend(lack.map(|(item, count)| Refusal::NoRoom { item: item.into(), count }));
        } else if self.survey.inventory.is_some() {
            refusals.extend(lacking);
        }
        if is_allowed && matches!(self.survey.wallet, Ok(Some(_))) {
            let costs =
                self.costs().map(|(name, cost)| (name, cost * count, self.survey.balance(name)));
            let lacking = costs.filter(|(_, needed, has)| has < needed);
            refusals.extend(lacking.map(|(name, needed, has)| Refusal::Money {
                currency: name.into(),
                needed,
                has,
            }));
        }
        self.validate(count, &mut |it| refusals.push(it()))?;
        let (crafter, unit) = (self.survey.crafter, self.unit());
        Ok((
            Job { id: JobId(0), crafter, unit, count, left: count, held, is_paused: false },
            refusals,
        ))
    }

    /// A count that [`judge`](Self::judge) accepts where it does not accept one more, or 0. It is known
    /// to accept `accepted`, unless that is 0.
    #[inline(always)]
    pub(crate) fn most(&self, accepted: u64) -> Result<u64, ChainError> {
        let mut most = self.survey.place.limits().batch;
        for bound in &self.recipe.bounds {
            let Some(spare) =
                self.survey.stock(bound.pool).checked_sub(bound.fixed + bound.per_unit)
            else {
                return Ok(0);
            };
            most = spare
                .checked_div(bound.per_unit)
                .map_or(most, |more| most.min(more.saturating_add(1)));
        }
        self.conditions(&mut |_| most = 0)?;
        most = self
            .costs()
            .fold(most, |most, (name, cost)| most.min(self.survey.balance(name) / cost));

        // Room is no matter of more or less, since a larger batch may free a slot. So all that can be
        // paid for is tried first.
        let (mut low, mut count) = (accepted, most);
        let supply = LazyCell::new(|| Supply::new(self.survey, &self.recipe.needs));
        while low < most {
            let mut works = self.lack_of_room(count, &[]).is_none()
                || self.lack_of_room(count, &supply.takes(count)).is_none();
            self.validate(count, &mut |_| works = false)?;
            if works {
                low = count
            } else {
                most = count - 1
            }
            count = (low + most).div_ceil(2);
        }
        Ok(low)
    }

    /// What must hold for any count.
    #[inline(always)]
    fn conditions(&self, refuse: Refuse<'_>) -> Result<(), ChainError> {
        let (Survey { place, inventory, wallet, .. }, def) = (self.survey, &self.recipe.def);
        if let Some(needed) =
            def.station.as_deref().filter(|&it| place.station.as_deref() != Some(it))
        {
            refuse(&|| Refusal::Station { needed: needed.into() });
        }
        if self.time > 0 && place.jobs.len() >= place.limits().queue as usize {
            refuse(&|| Refusal::QueueFull { most: place.limits().queue });
        }
        if let (Some((place, name)), needed @ 1..) =
            (self.recipe.discipline.zip(def.discipline.as_deref()), def.level)
        {
            match self.survey.level((place, name))? {
                None => refuse(&|| Refusal::NoLevel { discipline: name.into() }),
                Some(has) if has < needed => {
                    refuse(&|| Refusal::Level { discipline: name.into(), needed, has })
                }
                Some(_) => {}
            }
        }
        if inventory.is_none() {
            refuse(&|| Refusal::NoInventory);
        }
        if self.costs().next().is_some() && wallet.as_ref().map_err(Clone::clone)?.is_none() {
            refuse(&|| Refusal::NoWallet);
        }
        Ok(())
    }

    /// The output of an instant craft that would not fit, and how many of it, once `takes` are gone.
    #[inline(always)]
    fn lack_of_room(&self, count: u64, takes: &[(&str, u64)]) -> Option<(&'a str, u64)> {
        let inventory = self.survey.inventory.filter(|_| self.time == 0)?;
        let mut puts = SmallVec::<_, 4>::new();
        for output in &self.recipe.def.outputs {
            let sure = sure_count(self.yield_of(output.count), output.chance);
            puts.extend((sure > 0).then(|| (output.item.as_str(), sure * count)));
        }
        let (item, count) = (self.survey.crafting.stores[0].misfit)(inventory, takes, &puts)?;
        Some((puts.get(item)?.0, count))
    }

    #[inline(always)]
    fn validate(&self, count: u64, refuse: Refuse<'_>) -> Result<(), ChainError> {
        for &Found { holder, hook, code } in &self.survey.validators {
            let site = Site { host: self.survey.host, owner: holder };
            let reason =
                hook.call(|| code.objection(site, &self.request(count))).or_else(|failure| {
                    ChainError::pass_if_hidden(&*failure)
                        .map(|()| Some(format!("`{}` failed: {failure}", hook.key())))
                })?;
            reason.inspect(|it| {
                refuse(&|| Refusal::Validator { key: hook.key().into(), reason: it.clone() })
            });
        }
        Ok(())
    }

    fn request(&self, count: u64) -> Request<'a> {
        let order = Order::of(&self.recipe.name).times(count).at(self.survey.station);
        Request { crafter: self.survey.crafter, order, recipe: &self.recipe.def }
    }

    /// What a unit costs, in each currency in which that is anything.
    #[inline(always)]
    fn costs(&self) -> impl Iterator<Item = (&'a str, u64)> {
        let costs = self.recipe.def.cost.iter();
        costs
            .map(|(name, cost)| (name.as_str(), scale(*cost, self.cost_factor).min(MAX_AMOUNT)))
            .filter(|it| it.1 > 0)
    }

    #[inline]
    fn yield_of(&self, count: u64) -> f64 {
        (count as f64 * self.yield_factor).min(MAX_AMOUNT as f64)
    }

    fn unit(&self) -> Unit {
        let Recipe { name, def, .. } = self.recipe;
        let outputs = def.outputs.iter().map(|it| Output {
            item: it.item.as_str().into(),
            count: self.yield_of(it.count),
            chance: it.chance,
        });
        Unit {
            recipe: name.clone(),
            discipline: def.discipline.as_deref().map(Arc::from),
            level: def.level,
            xp: def.xp,
            time: self.time,
            cost: self.costs().map(|(name, cost)| (name.into(), cost)).collect(),
            outputs: outputs.collect(),
        }
    }
}
