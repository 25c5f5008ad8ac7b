//! Runs what is due, in one order however the time is cut into steps.
//!
//! A tick goes in two parts. Its tasks run, each followed by the commands that it led to. Then
//! systems poll whatever may have changed with no notice. A step of time starts with a poll too,
//! for what the game has changed since the last. That one finds nothing if the game has done
//! nothing, which is why the length of steps does not matter.

use std::cell::Cell;

use smallvec::SmallVec;

use crate::relay::Relay;
use crate::{ChainError, Due, Host, HostMut, Owner, Phase, Tick, Timeline};

/// Polls of one tick end after this many rounds in which each finds something to change.
const MAX_POLLS: usize = 1_000;

/// Something that acts as time passes.
pub trait System {
    /// The phases of its tasks.
    fn phases(&self) -> &[Phase];

    /// Runs one of its tasks.
    ///
    /// # Errors
    ///
    /// If the host hides something that it needs.
    fn run(&mut self, host: &mut dyn HostMut, due: Due) -> Result<(), ChainError>;

    /// Is shown some tasks that are about to run. With many owners, a task mostly waits for memory.
    /// To read here what each will need lets those waits overlap.
    fn foresee(&self, _host: &dyn Host, _tasks: &[Due]) {}

    /// Brings up to date what it stores of numbers that give no notice. It must write only what
    /// differs, since a write leads to another poll.
    ///
    /// # Errors
    ///
    /// As [`run`](Self::run).
    fn poll(&mut self, _host: &mut dyn HostMut, _changed: Changed<'_>) -> Result<(), ChainError> {
        Ok(())
    }
}

/// What may have changed since a [`System`] last polled.
#[derive(Clone, Copy, Debug)]
pub enum Changed<'a> {
    /// A step of time is starting.
    Anything,
    /// The state of these owners. Some may be listed twice.
    Owners(&'a [Owner]),
}

thread_local!(static LISTS: Cell<[Vec<Owner>; 2]> = const { Cell::new([Vec::new(), Vec::new()]) });

/// Lets `ticks` pass for `systems`. Tasks run by tick, then by phase, then in the order scheduled,
/// so one step of 5,000 is the same as 5,000 steps of 1.
///
/// ```
/// use attributes_owner_chain::*;
///
/// struct Bell(Vec<u64>);
///
/// impl System for Bell {
///     fn phases(&self) -> &[Phase] {
///         &[Phase(128)]
///     }
///
///     fn run(&mut self, host: &mut dyn HostMut, due: Due) -> Result<(), ChainError> {
///         self.0.push(due.timer.due_at().0);
///         host.timeline_mut()?.schedule(1_000, Phase(128), due.owner, due.task).map(drop)
///     }
/// }
///
/// let (mut host, mut bell) = (PlainHost::new(), Bell(Vec::new()));
/// let tower = host.spawn();
/// host.timeline_mut()?.schedule(1_000, Phase(128), tower, 0)?;
/// advance(&mut host, 3_500, &mut [&mut bell])?;
/// assert_eq!(bell.0, [1_000, 2_000, 3_000]);
/// # Ok::<(), ChainError>(())
/// ```
///
/// # Errors
///
/// Before any time has passed: [`ChainError::NoTimeline`], [`ChainError::Advancing`],
/// [`ChainError::EndOfTime`], or the error of the first poll. If a system fails later, all the time
/// still passes, and the first such error is given at the end. At a task that none of `systems` runs,
/// time stops with [`ChainError::NoSystem`], and the task stays.
pub fn advance(
    host: &mut dyn HostMut,
    ticks: u64,
    systems: &mut [&mut dyn System],
) -> Result<(), ChainError> {
    let timeline = host.timeline_mut()?;
    let end = timeline.after(ticks)?;
    if std::mem::replace(&mut timeline.is_advancing, true) {
        return Err(ChainError::Advancing);
    }
    let [written, polled] = LISTS.try_with(Cell::take).unwrap_or_default();
    Driver { host: Relay::noting(host, written), systems, polled, error: None }.run_to(end)
}

struct Driver<'a, 's> {
    host: Relay<'a>,
    systems: &'a mut [&'s mut dyn System],
    polled: Vec<Owner>,
    error: Option<ChainError>,
}

impl Driver<'_, '_> {
    fn run_to(&mut self, end: Tick) -> Result<(), ChainError> {
        self.systems.iter_mut().try_for_each(|it| it.poll(&mut self.host, Changed::Anything))?;
        self.host.carry_out_commands();
        loop {
            self.poll_what_was_written();
            if !self.timeline()?.step_towards(end) {
                return self.error.take().map_or(Ok(()), Err);
            }
            self.run_what_is_due()?;
        }
    }

    fn run_what_is_due(&mut self) -> Result<(), ChainError> {
        let mut next = SmallVec::<Due, 16>::new();
        loop {
            next.clear();
            self.host.timeline_mut()?.due().for_each(|due| next.push(due));
            let Some(phase) = next.first().map(|due| due.timer.phase) else { return Ok(()) };
            let system = self.systems.iter_mut().find(|it| it.phases().contains(&phase));
            let Some(system) = system else { return Err(ChainError::NoSystem(phase)) };
            if next.len() > 1 {
                self.host.view(&mut |host| system.foresee(host, &next));
            }
            let offspring = self.host.timeline_mut()?.offspring;
            for &due in &next {
                let timeline = self.host.timeline_mut()?;
                // A task that has been scheduled for now may have to come first.
                if timeline.offspring != offspring {
                    break;
                }
                if timeline.start(&due)
                    && let Err(error) = system.run(&mut self.host, due)
                {
                    self.error.get_or_insert(error);
                }
                self.host.carry_out_commands();
            }
        }
    }

    fn poll_what_was_written(&mut self) {
        for _ in 0..MAX_POLLS {
            self.host.swap_written(&mut self.polled);
            if self.polled.is_empty() {
                return;
            }
            for system in self.systems.iter_mut() {
                if let Err(error) = system.poll(&mut self.host, Changed::Owners(&self.polled)) {
                    self.error.get_or_insert(error);
                }
            }
            self.host.carry_out_commands();
        }
        self.error.get_or_insert(ChainError::Unsettled(self.polled[0]));
        self.host.swap_written(&mut self.polled);
    }

    fn timeline(&mut self) -> Result<&mut Timeline, ChainError> {
        self.host.timeline_mut()
    }
}

impl Drop for Driver<'_, '_> {
    fn drop(&mut self) {
        self.timeline().into_iter().for_each(|timeline| timeline.is_advancing = false);
        let mut written = Vec::new();
        self.host.swap_written(&mut written);
        written.clear();
        _ = LISTS.try_with(|lists| lists.set([written, std::mem::take(&mut self.polled)]));
    }
}
