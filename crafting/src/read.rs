//! Checking orders and reading queues in a host.

use attributes_owner_chain::plumbing::{Countdown, Timed};
use attributes_owner_chain::{AsHost, Owner, Tick};
use serde::Serialize;

use crate::check::Quote;
use crate::survey::{Survey, level};
use crate::{CraftCheck, Crafting, CraftingError, CraftingSnapshot, Goods, JobId, Order};

/// Reads crafting in any [`Host`](attributes_owner_chain::Host).
pub trait ReadCrafting: AsHost {
    /// What [`craft`](crate::WriteCrafting::craft) would make of an order now. It changes nothing.
    ///
    /// # Errors
    ///
    /// [`CraftingError::Unknown`], and those of [`workload`](Self::workload) for the crafter and the station.
    fn check_craft(&self, crafter: Owner, order: &Order<'_>) -> Result<CraftCheck, CraftingError> {
        let survey = Survey::new(self.as_host(), crafter, order.station)?;
        let quote =
            Quote::new(&survey, survey.crafting.rules.find_recipe(order.recipe)?, order.count)?;
        let (job, refusals) = quote.judge(order.count)?;
        let most = quote.most(if refusals.is_empty() { order.count } else { 0 })?;
        Ok(CraftCheck { refusals, most, takes: job.holdings(), time: job.unit.time })
    }

    /// Every recipe in the order of names, with the [`most`](CraftCheck::most) that the crafter could
    /// order of it. It is much quicker than a check of each, since it words no reasons.
    ///
    /// # Errors
    ///
    /// Those of [`workload`](Self::workload) for the crafter and the station.
    fn craftable(
        &self,
        crafter: Owner,
        station: impl Into<Option<Owner>>,
    ) -> Result<Vec<(&str, u64)>, CraftingError> {
        craftable(Survey::new(self.as_host(), crafter, station.into())?.remembering())
    }

    /// The level of a crafter in a discipline, if any source gives one.
    ///
    /// # Errors
    ///
    /// [`CraftingError::Chain`] if the host hides something that it needs.
    fn crafting_level(
        &self,
        crafter: Owner,
        discipline: &str,
    ) -> Result<Option<u64>, CraftingError> {
        Ok(level(self.as_host(), crafter, discipline)?)
    }

    /// The queue of a station or a crafter, and what waits there.
    ///
    /// # Errors
    ///
    /// [`CraftingError::NoCrafting`], and [`CraftingError::Chain`] for an owner that is despawned.
    fn workload(&self, place: Owner) -> Result<Workload<'_>, CraftingError> {
        let host = self.as_host();
        Ok(Workload { crafting: Crafting::of(host, place)?, now: host.timeline()?.now() })
    }
}

impl<H: AsHost + ?Sized> ReadCrafting for H {}

fn craftable(survey: Survey<'_>) -> Result<Vec<(&str, u64)>, CraftingError> {
    let recipes = survey.crafting.rules.all_recipes();
    let mut all = Vec::with_capacity(recipes.len());
    for recipe in recipes {
        all.push((&*recipe.name, Quote::new(&survey, recipe, 1)?.most(0)?));
    }
    Ok(all)
}

/// The queue of a station or a crafter, and what waits there to be collected.
#[derive(Clone, Copy, Debug)]
pub struct Workload<'a> {
    crafting: &'a Crafting,
    now: Tick,
}

/// A job in a queue.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct JobStatus<'a> {
    /// What to pause, move or cancel it by.
    pub id: JobId,
    /// Who ordered it.
    pub crafter: Owner,
    /// The recipe's name.
    pub recipe: &'a str,
    /// How many units were ordered.
    pub count: u64,
    /// How many of them have been made.
    pub done: u64,
    /// The ticks of each unit.
    pub time: u64,
    /// The ticks of work that the next unit still needs.
    pub next_in: u64,
    /// Whether it is being worked on. If not, it is paused or waits its turn.
    pub is_running: bool,
    /// Whether it is paused.
    pub is_paused: bool,
    /// What it holds, which a cancel would return.
    pub holds: Goods,
}

impl<'a> Workload<'a> {
    /// Its kind of station, if it is one.
    pub fn station(self) -> Option<&'a str> {
        self.crafting.station.as_deref()
    }

    /// Its jobs, in order.
    pub fn jobs(self) -> impl ExactSizeIterator<Item = JobStatus<'a>> {
        self.crafting.jobs.iter().map(move |(job, countdown)| JobStatus {
            id: job.id,
            crafter: job.crafter,
            recipe: &job.unit.recipe,
            count: job.count,
            done: job.count - job.left,
            time: job.unit.time,
            next_in: countdown.left(self.now).unwrap_or(u64::MAX),
            is_running: matches!(countdown, Countdown::Running(_)),
            is_paused: job.is_paused,
            holds: job.holdings(),
        })
    }

    /// What waits to be collected, and for whom.
    pub fn waiting(self) -> impl ExactSizeIterator<Item = (Owner, &'a Goods)> {
        self.crafting.waiting.iter().map(|(crafter, goods)| (*crafter, goods))
    }

    /// Its state by name, for serde.
    pub fn snapshot(self) -> CraftingSnapshot {
        self.crafting.snapshot(Owner::NOBODY, self.now)
    }
}
