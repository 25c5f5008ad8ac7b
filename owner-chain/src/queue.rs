//! The tasks that wait, in the order in which they run.
//!
//! A heap of single tasks spends its time waiting for memory. But tasks that are scheduled close
//! together are often due together. So those of one tick and phase share a *run*, which is read from
//! front to back, and the heap orders runs. A task only ever joins the newest run of its tick and
//! phase, so runs do not interleave.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::{Due, Owner, Phase, Tick, Timer};

const RUN: usize = 16;
/// How many ticks and phases can have a run that is still joined.
const OPEN: usize = 32;

#[derive(Clone, Debug, Default)]
pub(crate) struct Queue {
    /// The first timer of each run. It may still hold those of runs that were cancelled.
    heap: BinaryHeap<Reverse<Timer>>,
    runs: Vec<Run>,
    vacant: Vec<u32>,
    /// By [`open_place`], the newest run of some tick and phase.
    open: [u32; OPEN],
}

#[derive(Clone, Debug)]
struct Run {
    /// None, while it is vacant.
    first: Option<Timer>,
    generation: u16,
    /// The bit of each task that waits.
    waiting: u16,
    length: u8,
    tasks: [Task; RUN],
}

#[derive(Clone, Copy, Debug)]
struct Task {
    sequence: u64,
    owner: Owner,
    task: u64,
}

#[inline]
fn open_place(at: Tick, phase: Phase) -> usize {
    ((at.0 ^ u64::from(phase.0) << 40).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as usize % OPEN
}

impl Queue {
    /// Adds a task whose sequence number is the highest so far, and gives its timer a slot.
    #[inline]
    pub(crate) fn push(&mut self, Due { mut timer, owner, task, generation }: Due) -> Timer {
        let (task, place) =
            (Task { sequence: timer.sequence, owner, task }, open_place(timer.at, timer.phase));
        let index = self.open[place];
        if let Some(run) = self.runs.get_mut(index as usize)
            && run.first.is_some_and(|it| (it.at, it.phase) == (timer.at, timer.phase))
            && run.generation == generation
            && let Some(free) = run.tasks.get_mut(usize::from(run.length))
        {
            (*free, timer.slot) = (task, index * RUN as u32 + u32::from(run.length));
            (run.waiting, run.length) = (run.waiting | 1 << run.length, run.length + 1);
            return timer;
        }
        let is_vacant =
            |index: &u32| self.runs.get(*index as usize).is_some_and(|it| it.first.is_none());
        let index = self.vacant.pop().filter(is_vacant).unwrap_or(self.runs.len() as u32);
        (timer.slot, self.open[place]) = (index * RUN as u32, index);
        let run = Run { first: Some(timer), generation, waiting: 1, length: 1, tasks: [task; RUN] };
        match self.runs.get_mut(index as usize) {
            Some(vacant) => *vacant = run,
            None => self.runs.push(run),
        }
        self.heap.push(Reverse(timer));
        timer
    }

    /// The tasks that run next, in order: some of one tick and phase.
    #[inline]
    pub(crate) fn front(&mut self) -> impl Iterator<Item = Due> {
        while self.heap.peek().is_some_and(|first| !is_live(&self.runs, first.0)) {
            self.heap.pop();
        }
        let run = self.heap.peek().map(|first| (first.0, &self.runs[first.0.slot as usize / RUN]));
        let mut waiting = run.map_or(0, |(_, run)| run.waiting);
        std::iter::from_fn(move || {
            let ((first, run), place) = (run?, waiting.lowest_one()?);
            waiting &= waiting - 1;
            let Task { sequence, owner, task } = run.tasks[place as usize];
            let timer = Timer { sequence, slot: first.slot | place, ..first };
            Some(Due { timer, owner, task, generation: run.generation })
        })
    }

    /// Removes a task, and says whether it was waiting.
    #[inline]
    pub(crate) fn remove(&mut self, timer: Timer) -> bool {
        let (index, place) = (timer.slot as usize / RUN, timer.slot as usize % RUN);
        let is_it = |run: &&mut Run| {
            run.waiting >> place & 1 == 1 && run.tasks[place].sequence == timer.sequence
        };
        let Some(run) = self.runs.get_mut(index).filter(is_it) else { return false };
        run.waiting &= !(1 << place);
        if run.waiting == 0 {
            run.first = None;
            self.vacant.push(index as u32);
            if self.heap.len() / 2 > self.runs.len() {
                self.heap.retain(|first| is_live(&self.runs, first.0));
            }
        }
        true
    }
}

#[inline]
fn is_live(runs: &[Run], first: Timer) -> bool {
    runs.get(first.slot as usize / RUN)
        .is_some_and(|run| run.waiting != 0 && run.first == Some(first))
}
