//! Every operation of crafting in a host.

use attributes_owner_chain::plumbing::Countdown;
use attributes_owner_chain::{AsHostMut, Owner};

use crate::check::Quote;
use crate::shop::Shop;
use crate::survey::Survey;
use crate::{
    Crafted, Crafting, CraftingChange, CraftingError, CraftingSnapshot, Goods, JobId, Order,
    Refusal,
};

/// Crafts in any [`HostMut`](attributes_owner_chain::HostMut). Each operation happens whole or not at
/// all, and then handlers hear of its events.
///
/// A `place` is the owner of a queue: a station, or a crafter. Each operation gives the errors of
/// [`ReadCrafting::workload`](crate::ReadCrafting::workload), and [`CraftingError::NoJob`] for a job
/// that is not there.
#[allow(clippy::missing_errors_doc, reason = "those that all share are listed once, above")]
pub trait WriteCrafting: AsHostMut {
    /// Takes the inputs and the cost of an order, and makes it at once or queues it.
    ///
    /// # Errors
    ///
    /// [`CraftingError::Refused`] with what [`check_craft`](crate::ReadCrafting::check_craft) lists,
    /// and [`CraftingError::Unknown`].
    fn craft(&mut self, crafter: Owner, order: &Order<'_>) -> Result<Crafted, CraftingError> {
        let host = self.as_host_mut();
        let (mut job, refusals) = host.read(|host| {
            let survey = Survey::new(host, crafter, order.station)?;
            let recipe = survey.crafting.rules.find_recipe(order.recipe)?;
            Ok::<_, CraftingError>(Quote::new(&survey, recipe, order.count)?.judge(order.count)?)
        })?;
        if !refusals.is_empty() {
            return Err(CraftingError::Refused(refusals));
        }
        Shop::open(host, order.station.unwrap_or(crafter), |shop| {
            let taken = shop.charge(&job)?;
            if job.unit.time == 0 {
                let (made, lucky) = shop.make(crafter, None, &job.unit, job.count, taken)?;
                shop.deliver(crafter, None, lucky)?;
                return Ok(Crafted::Made(made));
            }
            job.id = JobId(shop.host.timeline_mut()?.next_sequence());
            let (id, countdown) = (job.id, Countdown::Paused(job.unit.time));
            shop.tell(
                crafter,
                Some(id),
                CraftingChange::Queued { recipe: job.unit.recipe.clone(), count: job.count },
            );
            shop.state()?.jobs.push((job, countdown));
            Ok(Crafted::Queued(id))
        })
    }

    /// Pauses a job, which keeps its progress and lets the next run, or with `false` lets it go on.
    fn set_job_paused(
        &mut self,
        place: Owner,
        job: JobId,
        is_paused: bool,
    ) -> Result<(), CraftingError> {
        Shop::open(self.as_host_mut(), place, |shop| {
            let index = shop.index_of(job)?;
            let (it, _) = &shop.quietly()?.jobs[index];
            if let (crafter, true) = (it.crafter, it.is_paused != is_paused) {
                shop.state()?.jobs[index].0.is_paused = is_paused;
                shop.tell(
                    crafter,
                    Some(job),
                    if is_paused { CraftingChange::JobPaused } else { CraftingChange::JobResumed },
                );
            }
            Ok(())
        })
    }

    /// Moves a job to a position from 0, or to the end. One that this stops keeps its progress.
    fn move_job(&mut self, place: Owner, job: JobId, position: usize) -> Result<(), CraftingError> {
        Shop::open(self.as_host_mut(), place, |shop| {
            let index = shop.index_of(job)?;
            let position = position.min(shop.quietly()?.jobs.len() - 1);
            if position != index {
                let jobs = &mut shop.state()?.jobs;
                let moved = jobs.remove(index);
                jobs.insert(position, moved);
            }
            Ok(())
        })
    }

    /// Ends a job. Its crafter gets back exactly what the units that are not made yet hold, the one
    /// in progress included. Gives that, of which any that does not fit waits to be collected.
    fn cancel_job(&mut self, place: Owner, job: JobId) -> Result<Goods, CraftingError> {
        Shop::open(self.as_host_mut(), place, |shop| {
            let index = shop.index_of(job)?;
            let (it, _) = &shop.quietly()?.jobs[index];
            let (crafter, refund) = (it.crafter, it.holdings());
            shop.reach(crafter, &refund)?;
            shop.remove(index)?;
            shop.tell(crafter, Some(job), CraftingChange::Cancelled { refund: refund.clone() });
            shop.deliver(crafter, Some(job), refund.clone())?;
            Ok(refund)
        })
    }

    /// Gives a crafter what fits of that which waits for it at a place, and of that which waits for
    /// crafters who have been despawned. Says what that was.
    ///
    /// # Errors
    ///
    /// [`CraftingError::Refused`] if the crafter has no inventory.
    fn collect_goods(&mut self, crafter: Owner, place: Owner) -> Result<Goods, CraftingError> {
        Shop::open(self.as_host_mut(), place, |shop| {
            let (mut waiting, mut goods) = (shop.quietly()?.waiting.clone(), Goods::default());
            shop.host.read(|host| {
                match Crafting::of(host, crafter)?.stores[0].find(host, crafter)? {
                    Some(_) => Ok(()),
                    None => Err(CraftingError::Refused(vec![Refusal::NoInventory])),
                }
            })?;
            waiting.iter().try_for_each(|(_, its)| shop.reach(crafter, its))?;
            let result = waiting.iter_mut().try_for_each(|(owner, its)| {
                if *owner == crafter || shop.host.read(|host| host.record(*owner).is_none()) {
                    goods.append(&shop.hand_over(crafter, its)?);
                }
                Ok(())
            });
            waiting.retain(|(_, its)| !its.is_empty());
            if !goods.is_empty() {
                shop.state()?.waiting = waiting;
                shop.tell(crafter, None, CraftingChange::Collected { goods: goods.clone() });
            }
            result.map(|()| goods)
        })
    }

    /// Puts a snapshot in the place of a queue and of what waits there, with no event. Restore the
    /// inventories and wallets from the same moment.
    ///
    /// # Errors
    ///
    /// [`CraftingError::Unknown`] and [`CraftingError::Mismatch`].
    fn restore_crafting(
        &mut self,
        place: Owner,
        snapshot: &CraftingSnapshot,
    ) -> Result<(), CraftingError> {
        Shop::open(self.as_host_mut(), place, |shop| snapshot.restore(shop))
    }
}

impl<H: AsHostMut + ?Sized> WriteCrafting for H {}
