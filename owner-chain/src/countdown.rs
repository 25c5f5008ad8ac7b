//! A wait that can be paused, and saved apart from its timeline.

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
}

impl Countdown {
    /// The ticks that are left, if it will ever end.
    #[inline]
    pub fn left(self, now: Tick) -> Option<u64> {
        match self {
            Self::Never => None,
            Self::Running(timer) => Some(timer.due_at().0.saturating_sub(now.0)),
            Self::Paused(ticks) => Some(ticks),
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
        if let Self::Paused(ticks) = *self {
            *self = timeline.schedule(ticks, phase, owner, task).map_or(Self::Never, Self::Running);
        }
    }

    /// Pauses it with another time left.
    pub fn set(&mut self, timeline: &mut Timeline, ticks: Option<u64>) {
        self.pause(timeline);
        *self = ticks.map_or(Self::Never, Self::Paused);
    }
}
