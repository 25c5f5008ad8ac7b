//! Saving what waits on a timeline, and putting it back on one.
//!
//! A system saves its own tasks, as the countdowns of its state. The timeline saves the rest: the
//! game's tasks, and the watches. All go back together, in the order in which they were first
//! scheduled. On a new timeline they get the very numbers that they had, so a game that was saved and
//! loaded cannot be told from one that was not.

use std::any::Any;

use serde::{Deserialize, Serialize};

use crate::plumbing::{Countdown, Watch};
use crate::{ChainError, Dice, HostMut, Owner, Phase, Tick, Timeline, Timer};

/// No game counts this far. A number from outside is held to it, so that none can wrap.
const MAX_SEQUENCE: u64 = 1 << 54;

/// A system's state that has tasks on the timeline, as whoever saves a whole host needs it.
///
/// To load, make the state from its snapshot, [resume](Timeline::resume) the waits of all owners
/// together, hand the state to the host, and [settle](Self::settle) it.
pub trait Timed: Any {
    /// The state by name, for serde.
    type Snapshot;

    /// Its snapshot, with times that count from `now`.
    fn snapshot(&self, owner: Owner, now: Tick) -> Self::Snapshot;

    /// Adds the countdowns of state that has come from a snapshot, and is to be `owner`'s from `now`.
    fn waits<'a>(&'a mut self, owner: Owner, now: Tick, waits: &mut Vec<Wait<'a>>);

    /// Does whatever else such state needs once it is in its host. No event comes of it.
    ///
    /// # Errors
    ///
    /// If the host hides something that it needs.
    fn settle(_host: &mut dyn HostMut, _owner: Owner) -> Result<(), ChainError> {
        Ok(())
    }
}

/// A countdown, and the task that it leads to.
#[derive(Debug)]
pub struct Wait<'a> {
    /// The countdown. Only one that is [loaded](Countdown::Loaded) is resumed.
    pub countdown: &'a mut Countdown,
    /// The phase of its task.
    pub phase: Phase,
    /// Whose it is.
    pub owner: Owner,
    /// The task.
    pub task: u64,
}

/// What a save holds of a [`Timeline`]: the clock, the dice, the game's own tasks, and the watches.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SavedTimeline {
    now: Tick,
    dice: Dice,
    sequence: u64,
    tasks: Vec<SavedTask>,
    watches: Vec<Watch>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct SavedTask {
    timer: Timer,
    owner: Owner,
    task: u64,
}

impl SavedTimeline {
    /// The tick at which it was saved.
    pub fn now(&self) -> Tick {
        self.now
    }

    /// A timeline with its clock and its dice, on which nothing waits yet.
    pub fn clock(&self) -> Timeline {
        Timeline::starting(self.now, self.dice)
    }

    /// Its watches.
    pub fn watches(&self) -> &[Watch] {
        &self.watches
    }

    /// Gives each task and watch the owners that `remap` makes of its own, or [`Owner::NOBODY`].
    pub fn remap(&mut self, mut remap: impl FnMut(Owner) -> Option<Owner>) {
        let watched = self.watches.iter_mut().flat_map(|watch| &mut watch.owners);
        for owner in self.tasks.iter_mut().map(|task| &mut task.owner).chain(watched) {
            *owner = remap(*owner).unwrap_or(Owner::NOBODY);
        }
    }
}

impl Timeline {
    /// What to save of it, for the owners that `is_saved`.
    ///
    /// # Errors
    ///
    /// [`ChainError::Advancing`], since a tick that is under way is in no state that can be saved.
    pub fn save(&self, is_saved: impl Fn(Owner) -> bool) -> Result<SavedTimeline, ChainError> {
        if self.is_advancing {
            return Err(ChainError::Advancing);
        }
        let tasks = self.of_the_game.values().filter(|due| is_saved(due.owner));
        let tasks = tasks.map(|it| SavedTask { timer: it.timer, owner: it.owner, task: it.task });
        let watches = self.watches.iter().filter(|it| it.owners.into_iter().any(&is_saved));
        Ok(SavedTimeline {
            now: self.now(),
            dice: self.dice,
            sequence: self.next_sequence,
            tasks: tasks.collect(),
            watches: watches.copied().collect(),
        })
    }

    /// Puts [`Owner::NOBODY`] in each watch for any owner that `is_replaced` by a load, and drops those that then concern nobody.
    #[doc(hidden)]
    pub fn cut_watches(&mut self, is_replaced: impl Fn(Owner) -> bool) {
        let cut = self.watches.extract_if(.., |it| it.owners.into_iter().any(&is_replaced));
        for mut watch in Vec::from_iter(cut) {
            watch.owners = watch.owners.map(|it| if is_replaced(it) { Owner::NOBODY } else { it });
            self.watches.extend((watch.owners != [Owner::NOBODY; 2]).then_some(watch));
        }
    }

    /// Schedules the tasks of `waits`, in the order that they had when they were saved.
    pub fn resume(&mut self, mut waits: Vec<Wait<'_>>) {
        let order = |wait: &Wait<'_>| match *wait.countdown {
            Countdown::Loaded { order, .. } => Some(order),
            _ => None,
        };
        waits.retain(|wait| order(wait).is_some());
        waits.sort_by_cached_key(order);
        for wait in waits {
            self.skip_sequence_to(order(&wait).unwrap_or(0).saturating_sub(1));
            wait.countdown.resume(self, wait.phase, wait.owner, wait.task);
        }
    }

    /// The same, together with the tasks and watches of `saved`. Gives the timer that each of those
    /// tasks had, and the one that it has now.
    #[doc(hidden)]
    pub fn resume_with(
        &mut self,
        saved: &SavedTimeline,
        waits: Vec<Wait<'_>>,
    ) -> Vec<(Timer, Timer)> {
        let loaded = |&SavedTask { timer, .. }| Countdown::Loaded {
            left: timer.at.0.saturating_sub(saved.now.0),
            order: timer.sequence,
        };
        let mut countdowns = Vec::from_iter(saved.tasks.iter().map(loaded));
        let mut waits = waits;
        waits.extend(countdowns.iter_mut().zip(&saved.tasks).map(|(countdown, it)| Wait {
            countdown,
            phase: it.timer.phase,
            owner: it.owner,
            task: it.task,
        }));
        self.resume(waits);
        self.skip_sequence_to(saved.sequence);
        self.watches.extend(&saved.watches);
        let timers = saved.tasks.iter().zip(countdowns).filter_map(|(task, countdown)| {
            if let Countdown::Running(new) = countdown { Some((task.timer, new)) } else { None }
        });
        timers.collect()
    }

    /// Sees to it that all later sequence numbers are above this one, which a save has brought.
    #[doc(hidden)]
    pub fn skip_sequence_to(&mut self, sequence: u64) {
        self.next_sequence = self.next_sequence.max(sequence.min(MAX_SEQUENCE));
    }
}
