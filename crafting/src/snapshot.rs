//! A queue's state by name, for saves.

use attributes_owner_chain::{Countdown, Owner, Tick};
use serde::{Deserialize, Serialize};

use crate::rules::MAX_AMOUNT;
use crate::shop::{Shop, WORK};
use crate::state::Job;
use crate::{Crafting, CraftingError, CraftingRules, Goods, MAX_BATCH};

/// A queue and what waits at it, by name, from [`Workload::snapshot`](crate::Workload::snapshot). Its
/// times count from the moment at which it was taken, so it can be restored on any timeline.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CraftingSnapshot {
    /// Each with the ticks that its next unit needs.
    jobs: Vec<(Job, u64)>,
    /// The places of those that run, in the order of their tasks.
    running: Vec<usize>,
    waiting: Vec<(Owner, Goods)>,
}

impl CraftingSnapshot {
    /// Gives each crafter the id that `remap` makes of its own. One that has none counts as despawned.
    pub fn remap(&mut self, mut remap: impl FnMut(Owner) -> Option<Owner>) {
        let crafters = self.jobs.iter_mut().map(|(job, _)| &mut job.crafter);
        for crafter in crafters.chain(self.waiting.iter_mut().map(|(crafter, _)| crafter)) {
            *crafter = remap(*crafter).unwrap_or(Owner::NOBODY);
        }
    }

    pub(crate) fn of(Crafting { jobs, waiting, .. }: &Crafting, now: Tick) -> Self {
        let timer = |index: &usize| {
            if let Countdown::Running(it) = jobs[*index].1 { Some(it) } else { None }
        };
        let mut running = Vec::from_iter((0..jobs.len()).filter(|it| timer(it).is_some()));
        running.sort_by_key(timer);
        let jobs = jobs
            .iter()
            .map(|(job, countdown)| (job.clone(), countdown.left(now).unwrap_or(u64::MAX)));
        Self { jobs: jobs.collect(), running, waiting: waiting.clone() }
    }

    pub(crate) fn restore(&self, shop: &mut Shop<'_>) -> Result<(), CraftingError> {
        let rules = shop.state()?.rules.clone();
        self.jobs.iter().try_for_each(|(job, _)| job.check(&rules))?;
        self.waiting
            .iter()
            .flat_map(|(_, it)| it.items.keys())
            .try_for_each(|item| rules.item(item).map(drop))?;
        for index in (0..shop.state()?.jobs.len()).rev() {
            shop.remove(index)?;
        }
        let mut jobs = Vec::from_iter(
            self.jobs.iter().map(|(job, left)| (job.clone(), Countdown::Paused(*left))),
        );
        let timeline = shop.host.timeline_mut()?;
        jobs.iter().for_each(|(job, _)| timeline.skip_sequence_to(job.id.0));
        for &index in &self.running {
            if let Some((job, countdown)) = jobs.get_mut(index) {
                countdown.resume(timeline, WORK, shop.place, job.id.0);
            }
        }
        let state = shop.state()?;
        (state.jobs, state.waiting) = (jobs, self.waiting.clone());
        Ok(())
    }
}

impl Job {
    /// Whether it is one that an order could have made.
    fn check(&self, rules: &CraftingRules) -> Result<(), CraftingError> {
        let held = self.held.iter().flat_map(|it| &it.items).map(|(item, _)| item);
        held.chain(self.unit.outputs.iter().map(|it| &it.item))
            .try_for_each(|item| rules.item(item).map(drop))?;
        let is_sound = (1..=self.count).contains(&self.left)
            && self.count <= MAX_BATCH
            && self.id.0 < u64::MAX / 2
            && self.unit.time > 0
            && self.unit.cost.values().all(|&cost| cost <= MAX_AMOUNT)
            && self.unit.outputs.iter().all(|it| (0.0..=MAX_AMOUNT as f64).contains(&it.count))
            && self.held.iter().all(|held| {
                let total: u128 = held.items.iter().map(|it| u128::from(it.1)).sum();
                held.per_unit <= MAX_AMOUNT && total == u128::from(held.per_unit * self.left)
            });
        if is_sound {
            Ok(())
        } else {
            Err(CraftingError::Mismatch("a job's numbers do not add up"))
        }
    }
}
