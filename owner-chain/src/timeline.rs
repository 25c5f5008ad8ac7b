//! The clock, the tasks that wait on it, and the dice.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use oorandom::Rand32;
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

/// Orders the tasks of one tick, the lower first, and tells which [`System`](crate::System) runs
/// each. Those from 128 up are left to games.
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

    /// The phase of its task.
    pub fn phase(self) -> Phase {
        self.phase
    }
}

/// A task whose time has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Due {
    /// What it was scheduled as.
    pub timer: Timer,
    /// Whose it is. That owner may have been despawned since.
    pub owner: Owner,
    /// What is to be done, in its system's own terms.
    pub task: u64,
    /// How many tasks of its own tick led to it.
    generation: u16,
}

/// A seeded source of chance, which gives the same rolls on every platform. A copy gives the rolls
/// that the original will.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Dice(u64, u64);

impl Dice {
    /// The dice with this seed.
    pub fn new(seed: u64) -> Self {
        let (state, stream) = Rand32::new(seed).state();
        Self(state, stream)
    }

    /// Whether something with this chance happens. A certainty either way uses up no roll.
    #[inline]
    pub fn roll(&mut self, chance: f64) -> bool {
        chance >= 1.0 || (chance > 0.0 && f64::from(self.bits()) < chance * (1u64 << 32) as f64)
    }

    fn bits(&mut self) -> u32 {
        let mut generator = Rand32::from_state((self.0, self.1));
        let bits = generator.rand_u32();
        (self.0, self.1) = generator.state();
        bits
    }
}

/// The dice with the seed 0.
impl Default for Dice {
    fn default() -> Self {
        Self::new(0)
    }
}

/// What a host keeps for all its owners together: the clock, the tasks that wait on it, and the
/// dice. [`advance`](crate::advance) moves it on.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Timeline {
    /// Where all chance comes from. Replace them to seed a game.
    pub dice: Dice,
    now: Tick,
    next_sequence: u64,
    /// It may still hold timers that were cancelled.
    queue: BinaryHeap<Reverse<Timer>>,
    slots: Vec<Option<Due>>,
    vacant: Vec<u32>,
    /// Every phase that a task has ever had.
    pub(crate) phases: Vec<Phase>,
    #[serde(skip)]
    pub(crate) is_advancing: bool,
    /// The generation of a task that is scheduled for the present tick.
    #[serde(skip)]
    generation: u16,
    /// How many tasks the tasks of the present tick have scheduled for it.
    #[serde(skip)]
    offspring: u32,
}

impl Timeline {
    /// The present tick. While a task runs, it is the tick that the task was due at.
    #[inline]
    pub fn now(&self) -> Tick {
        self.now
    }

    /// A number higher than any that it has given before, to order things by when their owners' ids
    /// must not.
    pub fn next_sequence(&mut self) -> u64 {
        self.next_sequence = self.next_sequence.wrapping_add(1);
        self.next_sequence
    }

    /// Schedules `task` for `delay` ticks from now. The system that has `phase` will run it.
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
        task: u64,
    ) -> Result<Timer, ChainError> {
        let generation = if delay == 0 { self.generation } else { 0 };
        if generation > MAX_GENERATIONS || (generation > 0 && self.offspring == MAX_OFFSPRING) {
            return Err(ChainError::Runaway);
        }
        self.offspring += u32::from(generation > 0);
        let at = self.after(delay)?;
        if !self.phases.contains(&phase) {
            self.phases.push(phase);
        }
        let is_vacant = |slot: &u32| matches!(self.slots.get(*slot as usize), Some(None));
        let slot = self.vacant.pop().filter(is_vacant).unwrap_or_else(|| {
            self.slots.push(None);
            self.slots.len() as u32 - 1
        });
        let timer = Timer { at, phase, sequence: self.next_sequence(), slot };
        self.slots[slot as usize] = Some(Due { timer, owner, task, generation });
        self.queue.push(Reverse(timer));
        Ok(timer)
    }

    /// Takes a task back, unless it has run or been cancelled.
    pub fn cancel(&mut self, timer: Timer) -> Option<Due> {
        let due = self.take(timer)?;
        if self.queue.len() / 2 > self.slots.len() {
            let is_waiting =
                |timer: Timer, slot: &Option<Due>| slot.is_some_and(|it| it.timer == timer);
            self.queue.retain(|&Reverse(it)| {
                self.slots.get(it.slot as usize).is_some_and(|slot| is_waiting(it, slot))
            });
        }
        Some(due)
    }

    /// Gives each waiting task the owner that `remap` makes of its own, as after a load. The order
    /// of tasks stays.
    pub fn remap(&mut self, mut remap: impl FnMut(Owner) -> Owner) {
        self.slots.iter_mut().flatten().for_each(|due| due.owner = remap(due.owner));
    }

    pub(crate) fn after(&self, ticks: u64) -> Result<Tick, ChainError> {
        self.now.0.checked_add(ticks).map(Tick).ok_or(ChainError::EndOfTime)
    }

    /// The next task of the present tick.
    pub(crate) fn take_due(&mut self) -> Option<Due> {
        while let Some(&Reverse(timer)) = self.queue.peek().filter(|next| next.0.at <= self.now) {
            self.queue.pop();
            if let Some(due) = self.take(timer) {
                self.generation = due.generation.saturating_add(1);
                return Some(due);
            }
        }
        None
    }

    /// Moves on to the next tick that has a task, or to `end`. False if there is nothing left to do.
    pub(crate) fn step_towards(&mut self, end: Tick) -> bool {
        let next = self.queue.peek().map(|next| next.0.at).filter(|&at| at <= end);
        if next.is_none_or(|at| at > self.now) {
            (self.now, self.generation, self.offspring) = (next.unwrap_or(end), 0, 0);
        }
        next.is_some()
    }

    fn take(&mut self, timer: Timer) -> Option<Due> {
        let due = self.slots.get_mut(timer.slot as usize)?.take_if(|due| due.timer == timer)?;
        self.vacant.push(timer.slot);
        Some(due)
    }
}
