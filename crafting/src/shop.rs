//! One operation at a queue: moving goods, keeping the right jobs running, and telling of it.

use attributes_owner_chain::plumbing::Countdown;
use attributes_owner_chain::{
    Chain, ChainError, Commands, Due, HostMut, Owner, Phase, System, Tick,
};

use crate::goods::set_aside;
use crate::goods::{Amounts, add};
use crate::state::{Job, Unit};
use crate::store::Store;
use crate::{Crafting, CraftingChange, CraftingError, CraftingEvent, Goods, JobId, Refusal};

pub(crate) const WORK: Phase = Phase(80);

/// Lets time pass for jobs, when it is given to [`advance`](attributes_owner_chain::advance).
#[derive(Clone, Copy, Debug, Default)]
pub struct CraftingSystem;

impl System for CraftingSystem {
    fn phases(&self) -> &[Phase] {
        &[WORK]
    }

    fn run(&mut self, host: &mut dyn HostMut, due: Due) -> Result<(), ChainError> {
        match Shop::open(host, due.owner, |shop| {
            Ok(shop.finish_a_unit(Countdown::Running(due.timer))?)
        }) {
            Err(CraftingError::Chain(error)) if error.is_hidden() => Err(error),
            _ => Ok(()),
        }
    }
}

pub(crate) struct Shop<'a> {
    pub(crate) host: &'a mut dyn HostMut,
    /// The owner of the queue.
    pub(crate) place: Owner,
    now: Tick,
    /// False only where it is known that the same jobs are to run as before.
    may_reorder: bool,
    events: Vec<CraftingEvent>,
}

impl Shop<'_> {
    pub(crate) fn open<T>(
        host: &mut dyn HostMut,
        place: Owner,
        operation: impl FnOnce(&mut Shop<'_>) -> Result<T, CraftingError>,
    ) -> Result<T, CraftingError> {
        let now = host.read(|host| Crafting::of(host, place).and(Ok(host.timeline()?.now())))?;
        host.quietly::<Crafting>(place)?;
        let mut shop = Shop { host, place, now, may_reorder: true, events: Vec::new() };
        let result = operation(&mut shop);
        if shop.may_reorder {
            shop.arm()?;
        }
        Commands::publish(shop.host, shop.events.into_iter().map(|event| (event.owner, event)));
        result
    }

    pub(crate) fn state(&mut self) -> Result<&mut Crafting, ChainError> {
        self.host.writable(self.place)
    }

    /// The same, where nothing changes, or only what follows from another change.
    pub(crate) fn quietly(&mut self) -> Result<&mut Crafting, ChainError> {
        self.host.quietly(self.place)
    }

    pub(crate) fn index_of(&mut self, id: JobId) -> Result<usize, CraftingError> {
        let index = self.quietly()?.jobs.iter().position(|(job, _)| job.id == id);
        index.ok_or(CraftingError::NoJob(self.place, id))
    }

    /// Takes a job out of the queue and off the timeline.
    pub(crate) fn remove(&mut self, index: usize) -> Result<(), ChainError> {
        let (_, mut countdown) = self.state()?.jobs.remove(index);
        countdown.pause(self.host.timeline_mut()?);
        Ok(())
    }

    /// Has the first jobs that are not paused run, and the others keep their progress.
    fn arm(&mut self) -> Result<(), ChainError> {
        let state = self.quietly()?;
        let (mut room, mut jobs) = (state.limits().parallel, std::mem::take(&mut state.jobs));
        let result = self.host.timeline_mut().map(|timeline| {
            for (job, countdown) in &mut jobs {
                if job.is_paused || room == 0 {
                    countdown.pause(timeline);
                } else {
                    countdown.resume(timeline, WORK, self.place, job.id.0);
                    room -= 1;
                }
            }
        });
        self.quietly()?.jobs = jobs;
        result
    }

    fn finish_a_unit(&mut self, timer: Countdown) -> Result<(), ChainError> {
        let jobs = &mut self.state()?.jobs;
        let Some(index) = jobs.iter().position(|it| it.1 == timer) else { return Ok(()) };
        let (job, _) = &mut jobs[index];
        let (used, Job { id, crafter, left, .. }, unit) = (job.release(1), &*job, job.unit.clone());
        let (task, id, crafter, is_last) = (id.0, Some(*id), *crafter, *left == 0);
        if is_last {
            self.remove(index)?;
        } else {
            let mut countdown = Countdown::Paused(unit.time);
            countdown.resume(self.host.timeline_mut()?, WORK, self.place, task);
            (self.state()?.jobs[index].1, self.may_reorder) = (countdown, false);
        }
        let made = self.make(crafter, id, &unit, 1, used);
        let result = made.and_then(|(made, _)| self.deliver(crafter, id, made));
        if is_last {
            self.tell(crafter, id, CraftingChange::Finished);
        }
        result
    }

    /// All that `count` units make, and the part of it that came by chance.
    pub(crate) fn make(
        &mut self,
        crafter: Owner,
        job: Option<JobId>,
        unit: &Unit,
        count: u64,
        used: Goods,
    ) -> Result<(Goods, Goods), ChainError> {
        let items = |items| Goods { items, money: Amounts::new() };
        let (mut made, lucky) = (
            items(unit.sure(count)),
            items(unit.lucky(count, &mut self.host.timeline_mut()?.dice)),
        );
        made.append(&lucky);
        let (recipe, discipline, xp) =
            (unit.recipe.clone(), unit.discipline.clone(), unit.xp * count as f64);
        let change = CraftingChange::Made {
            recipe,
            count,
            discipline,
            level: unit.level,
            xp,
            used,
            made: made.clone(),
        };
        self.tell(crafter, job, change);
        Ok((made, lucky))
    }

    /// Takes what a job holds from its crafter, and gives what it is sure to make at once: all or none.
    /// Says what it took.
    pub(crate) fn charge(&mut self, job: &Job) -> Result<Goods, CraftingError> {
        let stores = self.host.read(|host| Crafting::of(host, job.crafter).map(|it| it.stores))?;
        let (takes, puts, mut copies) =
            (job.holdings(), [job.sure_at_once(), Amounts::new()], Vec::new());
        let all = stores
            .iter()
            .zip(takes.kinds())
            .zip(&puts)
            .filter(|((_, takes), puts)| !(takes.is_empty() && puts.is_empty()));
        let result = all.into_iter().try_for_each(|((store, takes), puts)| {
            let state = store
                .find_mut(self.host, job.crafter)?
                .ok_or(CraftingError::Refused(vec![Refusal::NoInventory]))?;
            copies.push((store, (store.copy)(state)));
            let refusals = store.exchange(state, takes, puts);
            refusals.is_empty().ok_or(CraftingError::Refused(refusals))
        });
        // The last first, since both may be one state.
        for (store, copy) in copies.into_iter().rev().filter(|_| result.is_err()) {
            if let Some(state) = store.find_mut(self.host, job.crafter)? {
                (store.put_back)(state, copy);
            }
        }
        result.map(|()| takes)
    }

    /// Gives goods to a crafter. What does not get there waits, even if the host fails.
    pub(crate) fn deliver(
        &mut self,
        crafter: Owner,
        job: Option<JobId>,
        mut goods: Goods,
    ) -> Result<(), ChainError> {
        let result = self.hand_over(crafter, &mut goods).map(drop);
        if !goods.is_empty() {
            set_aside(&mut self.state()?.waiting, crafter, &goods);
            self.tell(crafter, job, CraftingChange::Stored { goods });
        }
        result
    }

    /// Fails if the host hides a store of the crafter's that some of `goods` belong in.
    pub(crate) fn reach(&mut self, crafter: Owner, goods: &Goods) -> Result<(), ChainError> {
        let stores = self.stores_of(crafter)?;
        let mut needed = stores.iter().flatten().zip(goods.kinds()).filter(|it| !it.1.is_empty());
        needed.try_for_each(|(store, _)| store.find_mut(self.host, crafter).map(drop))
    }

    fn stores_of(&self, crafter: Owner) -> Result<Option<[Store; 2]>, ChainError> {
        self.host.read(|host| Ok(host.state::<Crafting>(crafter)?.map(|it| it.stores)))
    }

    /// Moves what fits of `goods` to a crafter, and gives that.
    pub(crate) fn hand_over(
        &mut self,
        crafter: Owner,
        goods: &mut Goods,
    ) -> Result<Goods, ChainError> {
        let stores = self.stores_of(crafter)?;
        let mut moved = Goods::default();
        for ((store, amounts), moved) in
            stores.iter().flatten().zip(goods.kinds_mut()).zip(moved.kinds_mut())
        {
            if !amounts.is_empty()
                && let Some(state) = store.find_mut(self.host, crafter)?
            {
                amounts.retain(|name, count| {
                    let left = store.overflow(state, name, *count);
                    add(moved, name, *count - left);
                    *count = left;
                    left > 0
                });
            }
        }
        Ok(moved)
    }

    pub(crate) fn tell(&mut self, crafter: Owner, job: Option<JobId>, change: CraftingChange) {
        self.events.push(CraftingEvent {
            owner: crafter,
            at: self.now,
            place: self.place,
            job,
            change,
        });
    }
}
