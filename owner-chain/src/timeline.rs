//! The clock, and the tasks that wait on it.

use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet};
use std::hash::{Hash, Hasher};

use serde::{Deserialize, Serialize};

use crate::plumbing::Watch;
use crate::queue::Queue;
use crate::{ChainError, Dice, Owner};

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

impl Phase {
    #[inline]
    fn is_the_games(self) -> bool {
        self.0 >= 128
    }
}

/// A scheduled task, to cancel it by. Timers sort in the order in which their tasks run.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Timer {
    pub(crate) at: Tick,
    pub(crate) phase: Phase,
    /// Counts every task ever scheduled. An owner's id would not do, since loading changes it.
    pub(crate) sequence: u64,
    /// Where the queue has it, which is no part of what it is.
    #[serde(skip)]
    pub(crate) slot: u32,
}

impl Ord for Timer {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        (self.at, self.phase, self.sequence).cmp(&(other.at, other.phase, other.sequence))
    }
}

impl PartialOrd for Timer {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Timer {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        (self.sequence, self.at, self.phase) == (other.sequence, other.at, other.phase)
    }
}

impl Eq for Timer {}

impl Hash for Timer {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.sequence.hash(state);
    }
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
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Due {
    /// What it was scheduled as.
    pub timer: Timer,
    /// Whose it is. That owner may have been despawned since.
    pub owner: Owner,
    /// What is to be done, in its system's own terms.
    pub task: u64,
    /// How many tasks of its own tick led to it.
    pub(crate) generation: u16,
}

/// What a host keeps for all its owners together: the clock, the tasks that wait on it, and the
/// dice. [`advance`](crate::advance) moves it on.
#[derive(Clone, Debug, Default)]
pub struct Timeline {
    /// Where all chance comes from. Replace them to seed a game.
    pub dice: Dice,
    now: Tick,
    pub(crate) next_sequence: u64,
    queue: Queue,
    /// The game's own tasks, by sequence number. No system saves these, and the game's timers must
    /// still find them after a load.
    pub(crate) of_the_game: BTreeMap<u64, Due>,
    pub(crate) watches: BTreeSet<Watch>,
    pub(crate) is_advancing: bool,
    /// The generation of a task that is scheduled for the present tick.
    generation: u16,
    /// How many tasks the tasks of the present tick have scheduled for it.
    pub(crate) offspring: u32,
}

impl Timeline {
    pub(crate) fn starting(now: Tick, dice: Dice) -> Self {
        Self { now, dice, ..Self::default() }
    }

    /// The present tick. While a task runs, it is the tick that the task was due at.
    #[inline]
    pub fn now(&self) -> Tick {
        self.now
    }

    /// A number higher than any that it has given before, to order things by when their owners' ids
    /// must not.
    #[inline]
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
    #[inline]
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
        let timer = Timer { at, phase, sequence: self.next_sequence(), slot: 0 };
        let due = Due { timer, owner, task, generation };
        let timer = self.queue.push(due);
        if phase.is_the_games() {
            self.of_the_game.insert(timer.sequence, Due { timer, ..due });
        }
        Ok(timer)
    }

    /// Adds a [`Watch`], unless it has just that one.
    #[doc(hidden)]
    pub fn watch(&mut self, phase: Phase, owners: [Owner; 2], task: u64) {
        self.watches.insert(Watch { phase, task, owners });
    }

    /// Removes that watch, if it has it.
    #[doc(hidden)]
    pub fn unwatch(&mut self, phase: Phase, owners: [Owner; 2], task: u64) {
        self.watches.remove(&Watch { phase, task, owners });
    }

    /// Takes a task back, and says whether it was still waiting.
    #[inline]
    pub fn cancel(&mut self, timer: Timer) -> bool {
        if timer.phase.is_the_games() {
            self.cancel_the_games(timer)
        } else {
            self.queue.remove(timer)
        }
    }

    fn cancel_the_games(&mut self, timer: Timer) -> bool {
        self.of_the_game.get(&timer.sequence).is_some_and(|due| due.timer == timer)
            && self
                .of_the_game
                .remove(&timer.sequence)
                .is_some_and(|due| self.queue.remove(due.timer))
    }

    #[inline]
    pub(crate) fn after(&self, ticks: u64) -> Result<Tick, ChainError> {
        match self.now.0.checked_add(ticks) {
            Some(at) => Ok(Tick(at)),
            None => Err(ChainError::EndOfTime),
        }
    }

    /// Some of the tasks of the present tick that run next, all of one phase. They stay where they are.
    #[inline]
    pub(crate) fn due(&mut self) -> impl Iterator<Item = Due> {
        let now = self.now;
        self.queue.front().take_while(move |due| due.timer.at <= now)
    }

    /// Takes one of those, to run it, unless it has been cancelled since.
    #[inline]
    pub(crate) fn start(&mut self, due: &Due) -> bool {
        self.generation = due.generation.saturating_add(1);
        self.cancel(due.timer)
    }

    /// Moves on to the next tick that has a task, or to `end`. False if there is nothing left to do.
    pub(crate) fn step_towards(&mut self, end: Tick) -> bool {
        let next = self.queue.front().next().map(|due| due.timer.at).filter(|&at| at <= end);
        if next.is_none_or(|at| at > self.now) {
            (self.now, self.generation, self.offspring) = (next.unwrap_or(end), 0, 0);
        }
        next.is_some()
    }
}
