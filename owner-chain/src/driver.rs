//! Runs what is due, in one order however the time is cut into steps.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use serde::{Deserialize, Serialize};

use crate::{ChainError, Owner};

/// How many times in a row a task may schedule another for the tick that is running.
const MAX_GENERATIONS: u16 = 1_000;
/// How many tasks may be scheduled in that way in one tick, since each may schedule several.
const MAX_OFFSPRING: u32 = 1_000_000;

/// A moment, counted in whatever the game passes in: milliseconds, frames or turns.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct Tick(pub u64);

/// Orders the tasks of one tick: the lower runs first.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct Phase(pub u8);

/// A scheduled task, to cancel it by. Timers sort in the order in which their tasks run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Timer {
    at: Tick,
    phase: Phase,
    /// Counts every task ever scheduled. An owner's id would not do, since loading changes it.
    sequence: u64,
    slot: u32,
}

impl Timer {
    /// When its task is due.
    pub fn due_at(self) -> Tick {
        self.at
    }
}

/// A task whose time has come.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Due<T> {
    /// What it was scheduled as.
    pub timer: Timer,
    /// Whose it is. That owner may have been despawned since.
    pub owner: Owner,
    /// What is to be done.
    pub task: T,
    /// How many tasks of its own tick led to it.
    generation: u16,
}

/// The clock, and the tasks of all owners and systems that wait on it. They run by tick, then by
/// phase, then in the order scheduled, so one step of 5,000 is the same as 5,000 steps of 1. A step
/// costs by what is due, and not by what is waiting.
///
/// ```
/// use attributes_owner_chain::{Driver, Owner, Phase};
///
/// let mut driver = Driver::new();
/// driver.schedule(1_000, Phase(0), Owner::from_bits(7), "poison")?;
///
/// let mut ticks = Vec::new();
/// driver.advance(3_500, |driver, due| {
///     ticks.push(driver.now().0);
///     driver.schedule(1_000, Phase(0), due.owner, due.task).unwrap();
/// })?;
/// assert_eq!(ticks, [1_000, 2_000, 3_000]);
/// # Ok::<(), attributes_owner_chain::ChainError>(())
/// ```
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Driver<T> {
    now: Tick,
    next_sequence: u64,
    /// It may still hold timers that were cancelled.
    queue: BinaryHeap<Reverse<Timer>>,
    slots: Vec<Option<Due<T>>>,
    vacant: Vec<u32>,
    /// The generation of a task that is scheduled for the present tick.
    #[serde(skip)]
    generation: u16,
    /// How many tasks the tasks of the present tick have scheduled for it.
    #[serde(skip)]
    offspring: u32,
}

impl<T> Default for Driver<T> {
    fn default() -> Self {
        let (queue, slots, vacant) = Default::default();
        Self { now: Tick(0), next_sequence: 0, queue, slots, vacant, generation: 0, offspring: 0 }
    }
}

impl<T> Driver<T> {
    /// A driver at tick 0, with nothing to do.
    pub fn new() -> Self {
        Self::default()
    }

    /// The present tick. While a task runs, it is the tick that the task was due at.
    pub fn now(&self) -> Tick {
        self.now
    }

    /// Schedules `task` for `delay` ticks from now.
    ///
    /// # Errors
    ///
    /// [`ChainError::Runaway`] if tasks have scheduled each other with no delay 1,000 times in a
    /// row, or a million times in one tick. Also [`ChainError::EndOfTime`].
    pub fn schedule(
        &mut self,
        delay: u64,
        phase: Phase,
        owner: Owner,
        task: T,
    ) -> Result<Timer, ChainError> {
        let generation = if delay == 0 { self.generation } else { 0 };
        if generation > MAX_GENERATIONS || (generation > 0 && self.offspring == MAX_OFFSPRING) {
            return Err(ChainError::Runaway);
        }
        self.offspring += u32::from(generation > 0);
        let at = self.after(delay)?;
        let is_vacant = |slot: &u32| matches!(self.slots.get(*slot as usize), Some(None));
        let slot = self.vacant.pop().filter(is_vacant).unwrap_or_else(|| {
            self.slots.push(None);
            self.slots.len() as u32 - 1
        });
        let timer = Timer { at, phase, sequence: self.next_sequence, slot };
        self.next_sequence = self.next_sequence.wrapping_add(1);
        self.slots[slot as usize] = Some(Due { timer, owner, task, generation });
        self.queue.push(Reverse(timer));
        Ok(timer)
    }

    /// Takes a task back, unless it has run or been cancelled.
    pub fn cancel(&mut self, timer: Timer) -> Option<T> {
        let task = self.take(timer)?.task;
        if self.queue.len() / 2 > self.slots.len() {
            let is_waiting = |timer: Timer, slot: &Option<Due<T>>| {
                slot.as_ref().is_some_and(|it| it.timer == timer)
            };
            self.queue.retain(|&Reverse(it)| {
                self.slots.get(it.slot as usize).is_some_and(|slot| is_waiting(it, slot))
            });
        }
        Some(task)
    }

    /// Lets `ticks` pass, and hands `run` each task that is due on the way or at the end. `run` may
    /// schedule and cancel.
    ///
    /// # Errors
    ///
    /// [`ChainError::EndOfTime`], before anything has run.
    pub fn advance(
        &mut self,
        ticks: u64,
        mut run: impl FnMut(&mut Self, Due<T>),
    ) -> Result<(), ChainError> {
        let end = self.after(ticks)?;
        while let Some(&Reverse(timer)) = self.queue.peek().filter(|next| next.0.at <= end) {
            self.queue.pop();
            if let Some(due) = self.take(timer) {
                if timer.at != self.now {
                    self.offspring = 0;
                }
                (self.now, self.generation) = (timer.at, due.generation.saturating_add(1));
                run(self, due);
            }
        }
        (self.now, self.generation, self.offspring) = (end.max(self.now), 0, 0);
        Ok(())
    }

    /// Gives each waiting task the owner that `remap` makes of its own, as after a load. The order
    /// of tasks stays.
    pub fn remap(&mut self, mut remap: impl FnMut(Owner) -> Owner) {
        self.slots.iter_mut().flatten().for_each(|due| due.owner = remap(due.owner));
    }

    fn after(&self, ticks: u64) -> Result<Tick, ChainError> {
        self.now.0.checked_add(ticks).map(Tick).ok_or(ChainError::EndOfTime)
    }

    fn take(&mut self, timer: Timer) -> Option<Due<T>> {
        let due = self.slots.get_mut(timer.slot as usize)?.take_if(|due| due.timer == timer)?;
        self.vacant.push(timer.slot);
        Some(due)
    }
}
