//! A wait that can be paused, and saved apart from its timeline.

use serde::{Deserialize, Serialize};

use crate::{Owner, Phase, Tick, Timeline, Timer};

/// The time until a task, which can be paused.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Countdown {
    /// The task never comes.
    #[default]
    Never,
    /// It waits on the timeline.
    Running(Timer),
    /// It will come this many ticks after it is resumed.
    Paused(u64),
    /// It was running when it was saved, and is paused until [`Timeline::resume`] has put it back in
    /// its place among the others.
    Loaded {
        /// The ticks that it had left.
        left: u64,
        /// The sequence number of its task.
        order: u64,
    },
}

/// What a save holds of a [`Countdown`] that will end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SavedCountdown {
    /// The ticks that it has left.
    pub left: u64,
    /// None, if it is paused.
    order: Option<u64>,
}

impl Countdown {
    /// The ticks that are left, if it will ever end.
    #[inline]
    pub fn left(self, now: Tick) -> Option<u64> {
        match self {
            Self::Never => None,
            Self::Running(timer) => Some(timer.due_at().0.saturating_sub(now.0)),
            Self::Paused(left) | Self::Loaded { left, .. } => Some(left),
        }
    }

    /// Takes its task off the timeline.
    pub fn pause(&mut self, timeline: &mut Timeline) {
        if let Self::Running(timer) = *self {
            timeline.cancel(timer);
            *self = self.left(timeline.now()).map_or(Self::Never, Self::Paused);
        }
    }

    /// Puts its task on the timeline, if it is paused. One that would come past the last tick never does.
    #[inline]
    pub fn resume(&mut self, timeline: &mut Timeline, phase: Phase, owner: Owner, task: u64) {
        if let Self::Paused(left) | Self::Loaded { left, .. } = *self {
            *self = timeline.schedule(left, phase, owner, task).map_or(Self::Never, Self::Running);
        }
    }

    /// Pauses it with another time left.
    pub fn set(&mut self, timeline: &mut Timeline, ticks: Option<u64>) {
        self.pause(timeline);
        *self = ticks.map_or(Self::Never, Self::Paused);
    }

    /// Has it run anew with `ticks` left, as a task that needs no number.
    pub fn restart(
        &mut self,
        timeline: &mut Timeline,
        ticks: Option<u64>,
        phase: Phase,
        owner: Owner,
    ) {
        self.set(timeline, ticks);
        self.resume(timeline, phase, owner, 0);
    }

    /// What to save of it, if it will ever end.
    pub fn save(self, now: Tick) -> Option<SavedCountdown> {
        let order = match self {
            Self::Running(timer) => Some(timer.sequence),
            Self::Loaded { order, .. } => Some(order),
            Self::Never | Self::Paused(_) => None,
        };
        Some(SavedCountdown { left: self.left(now)?, order })
    }
}

impl From<Option<SavedCountdown>> for Countdown {
    fn from(saved: Option<SavedCountdown>) -> Self {
        match saved {
            None => Self::Never,
            Some(SavedCountdown { left, order: None }) => Self::Paused(left),
            Some(SavedCountdown { left, order: Some(order) }) => Self::Loaded { left, order },
        }
    }
}
