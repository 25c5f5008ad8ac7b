//! A queue's state by name, for saves.

use std::sync::Arc;

use attributes_document::{NameKind, Patch};
use attributes_owner_chain::plumbing::{Countdown, SavedCountdown, Timed, Wait};
use attributes_owner_chain::{ChainError, HostMut, Owner, Tick};
use serde::{Deserialize, Serialize};

use crate::goods::patch_amounts;
use crate::goods::set_aside;
use crate::rules::MAX_AMOUNT;
use crate::shop::{Shop, WORK};
use crate::state::{Held, Job};
use crate::{Crafting, CraftingError, CraftingRules, Goods, MAX_BATCH};

/// A queue and what waits at it, by name, from [`Workload::snapshot`](crate::Workload::snapshot). Its
/// times count from the moment at which it was taken, so it can be restored on any timeline.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CraftingSnapshot {
    station: Option<Arc<str>>,
    /// Each with the time until its next unit.
    jobs: Vec<(Job, Option<SavedCountdown>)>,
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

    /// Shows `patch` its station, and each recipe, item and currency that it names, and does what that
    /// says. The number of an item or a currency is its `count`.
    ///
    /// A job that cannot go on ends, and what it holds waits for its crafter. That is one whose recipe or
    /// every output is removed, or whose goods no longer divide evenly among its units.
    pub fn patch(&mut self, patch: &mut dyn Patch) {
        patch.optional(NameKind::Station, &mut self.station);
        let is_gone = |(job, _): &mut (Job, _)| job.patched(patch).map(|it| *job = it).is_none();
        for (job, _) in self.jobs.extract_if(.., is_gone) {
            let refund = if job.is_sound() { job.holdings() } else { Goods::default() };
            set_aside(&mut self.waiting, job.crafter, &refund);
        }
        for (_, Goods { items, money }) in &mut self.waiting {
            patch_amounts(NameKind::Item.named(""), items, patch);
            patch_amounts(NameKind::Currency.named("").loose(true), money, patch);
        }
        self.waiting.retain(|(_, goods)| !goods.is_empty());
    }

    /// Follows a patch that has a new owner start as `new` where it started as `old`: in its station.
    #[doc(hidden)]
    pub fn rebase(&mut self, old: &Self, new: &Self) {
        if self.station == old.station {
            self.station.clone_from(&new.station);
        }
    }

    pub(crate) fn restore(&self, shop: &mut Shop<'_>) -> Result<(), CraftingError> {
        let Crafting { rules, stores, .. } = shop.state()?;
        let (mut restored, mut waits) =
            (Crafting { stores: *stores, ..Crafting::restore(rules, self)? }, Vec::new());
        for index in (0..shop.state()?.jobs.len()).rev() {
            shop.remove(index)?;
        }
        let timeline = shop.host.timeline_mut()?;
        restored.waits(shop.place, timeline.now(), &mut waits);
        timeline.resume(waits);
        *shop.state()? = restored;
        Ok(Crafting::settle(shop.host, shop.place)?)
    }
}

impl Crafting {
    /// The queue that a snapshot was taken of, with the stores of [`new`](Self::new). Its jobs do not run
    /// until they are [resumed](Timed), which [`restore_crafting`](crate::WriteCrafting::restore_crafting)
    /// sees to.
    ///
    /// # Errors
    ///
    /// [`CraftingError::Unknown`] for a name that `rules` lack, and [`CraftingError::Mismatch`].
    pub fn restore(rules: &CraftingRules, saved: &CraftingSnapshot) -> Result<Self, CraftingError> {
        let CraftingSnapshot { station, jobs, waiting } = saved;
        for (Job { held, unit, .. }, _) in jobs {
            let held = held.iter().flat_map(|it| &it.items).map(|(item, _)| item);
            held.chain(unit.outputs.iter().map(|it| &it.item))
                .try_for_each(|it| rules.item(it).map(drop))?;
        }
        waiting
            .iter()
            .flat_map(|(_, it)| it.items.keys())
            .try_for_each(|it| rules.item(it).map(drop))?;
        if !jobs.iter().all(|(job, _)| job.is_sound()) {
            return Err(CraftingError::Mismatch("a job's numbers do not add up"));
        }
        let jobs = jobs.iter().map(|(job, countdown)| (job.clone(), Countdown::from(*countdown)));
        let crafting = Self { jobs: jobs.collect(), waiting: waiting.clone(), ..Self::new(rules) };
        station.iter().try_fold(crafting, |it, kind| it.station(kind))
    }
}

impl Timed for Crafting {
    type Snapshot = CraftingSnapshot;

    fn snapshot(&self, _: Owner, now: Tick) -> CraftingSnapshot {
        let jobs = self.jobs.iter().map(|(job, countdown)| (job.clone(), countdown.save(now)));
        let (station, waiting) = (self.station.clone(), self.waiting.clone());
        CraftingSnapshot { station, jobs: jobs.collect(), waiting }
    }

    fn waits<'a>(&'a mut self, owner: Owner, _: Tick, waits: &mut Vec<Wait<'a>>) {
        let jobs = self.jobs.iter_mut();
        waits.extend(jobs.map(|(job, countdown)| Wait {
            countdown,
            phase: WORK,
            owner,
            task: job.id.0,
        }));
    }

    fn settle(host: &mut dyn HostMut, owner: Owner) -> Result<(), ChainError> {
        let Some(last) = host.writable::<Self>(owner)?.jobs.iter().map(|it| it.0.id).max() else {
            return Ok(());
        };
        host.timeline_mut()?.skip_sequence_to(last.0);
        // A patch may have changed how many jobs run at once, which any operation sees to.
        match Shop::open(host, owner, |_| Ok(())) {
            Err(CraftingError::Chain(error)) => Err(error),
            _ => Ok(()),
        }
    }
}

impl Job {
    /// Whether it is one that an order could have made, and a migration left.
    fn is_sound(&self) -> bool {
        (1..=self.count).contains(&self.left)
            && self.count <= MAX_BATCH
            && self.unit.time > 0
            && self.unit.cost.values().all(|&cost| cost <= MAX_AMOUNT)
            && self.unit.outputs.iter().all(|it| (0.0..=MAX_AMOUNT as f64).contains(&it.count))
            && self.held.iter().all(|held| {
                held.per_unit <= MAX_AMOUNT && held.total() <= u128::from(held.per_unit * self.left)
            })
    }

    /// What a patch makes of it, if it can go on.
    fn patched(&self, patch: &mut dyn Patch) -> Option<Self> {
        let (mut job, like, left) = (self.clone(), NameKind::Item.named(""), self.left.max(1));
        let mut can_go_on = patch.keeps(NameKind::Recipe.named(""), &mut job.unit.recipe);
        for held in &mut job.held {
            let before = held.total();
            held.items.retain_mut(|(item, count)| {
                patch.keeps(like, item) && {
                    *count = patch.count(NameKind::Item.named(item), "count", *count);
                    *count > 0
                }
            });
            if held.total() != before {
                can_go_on &= held.total().is_multiple_of(left.into());
                held.per_unit = (held.total() / u128::from(left)).try_into().unwrap_or(u64::MAX);
            }
        }
        job.unit.outputs.retain_mut(|it| patch.keeps(like, &mut it.item));
        for output in &mut job.unit.outputs {
            output.count = patch.number(NameKind::Item.named(&output.item), "count", output.count);
        }
        can_go_on &= !job.unit.outputs.is_empty() || self.unit.outputs.is_empty();

        // A formula applies to all the money that is held, and not to that of each unit.
        job.unit.cost.values_mut().for_each(|cost| *cost = cost.saturating_mul(left));
        patch_amounts(NameKind::Currency.named("").loose(true), &mut job.unit.cost, patch);
        for cost in job.unit.cost.values_mut() {
            can_go_on &= cost.is_multiple_of(left);
            *cost /= left;
        }
        can_go_on.then_some(job)
    }
}

impl Held {
    fn total(&self) -> u128 {
        self.items.iter().map(|it| u128::from(it.1)).sum()
    }
}
