//! The chain in any shape, and time in any steps.

use std::any::{Any, TypeId};

use attributes_owner_chain::plumbing::SavedTimeline;
use attributes_owner_chain::*;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

struct Mark;

impl Seam for Mark {}

/// A game's own host, whose parents may loop or be missing.
struct Tangle(Vec<u64>);

impl Host for Tangle {
    fn record(&self, owner: Owner) -> Option<Record<'_>> {
        let parent = *self.0.get(owner.to_bits() as usize)?;
        Some(Record::new(Some(Owner::from_bits(parent)), None))
    }

    fn state_by_type(&self, _: Owner, _: TypeId) -> Result<Option<&dyn Any>, Hidden> {
        Ok(None)
    }

    fn registry(&self) -> &Registry {
        Registry::EMPTY
    }
}

/// Runs again after `period`, `repeats` more times, and then cancels the task that it names.
/// A system that runs a closure.
struct Run<F>(F);

impl<F: FnMut(&mut Timeline, Due)> System for Run<F> {
    fn phases(&self) -> &[Phase] {
        &[Phase(0), Phase(1), Phase(128), Phase(129), Phase(130)]
    }

    fn run(&mut self, host: &mut dyn HostMut, due: Due) -> Result<(), ChainError> {
        host.timeline_mut().map(|timeline| self.0(timeline, due))
    }
}

fn pass(
    timeline: &mut Timeline,
    ticks: u64,
    run: impl FnMut(&mut Timeline, Due),
) -> Result<(), ChainError> {
    let mut host = PlainHost::new();
    std::mem::swap(host.timeline_mut()?, timeline);
    let result = advance(&mut host, ticks, &mut [&mut Run(run)]);
    std::mem::swap(host.timeline_mut()?, timeline);
    result
}

/// When each task ran. Between steps the timeline is saved, and loaded with other owner ids.
fn history(tasks: &[(u64, u8, u64, u8, usize)], steps: &[u64]) -> Vec<(u64, u8, usize)> {
    let (mut timeline, mut timers, mut history) = (Timeline::default(), Vec::new(), Vec::new());
    let mut repeats = Vec::from_iter(tasks.iter().map(|task| task.3));
    for (id, &(delay, phase, ..)) in (0..).zip(tasks) {
        timers
            .push(timeline.schedule(delay, Phase(128 + phase), Owner::from_bits(id), id).unwrap());
    }
    for &step in steps {
        let run = |timeline: &mut Timeline, Due { owner, task, .. }| {
            let (id, (_, phase, period, _, cancels)) = (task as usize, tasks[task as usize]);
            history.push((timeline.now().0, phase, id));
            if repeats[id] > 0 {
                repeats[id] -= 1;
                timers[id] = timeline.schedule(period, Phase(128 + phase), owner, task).unwrap();
            } else {
                timeline.cancel(timers[cancels % timers.len()]);
            }
        };
        pass(&mut timeline, step, run).unwrap();
        let text = serde_json::to_string(&(timeline.save(|_| true).unwrap(), timers)).unwrap();
        let mut saved: SavedTimeline;
        (saved, timers) = serde_json::from_str(&text).unwrap();
        saved.remap(|owner| Some(Owner::from_bits(1_000 - owner.to_bits())));
        timeline = saved.clock();
        timeline.resume_with(&saved, Vec::new());
    }
    history
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(137), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_lineage_gives_each_owner_once_whatever_the_host_reports(length in 1..40u64, last_parent in 0..45u64, start in 0..40u64) {
        let host = Tangle((1..length).chain([last_parent]).collect());
        let mut wanted = Vec::new();
        let mut next = start;
        while next < length && !wanted.contains(&next) {
            wanted.push(next);
            next = host.0[next as usize];
        }
        let got = Vec::from_iter(host.lineage(Owner::from_bits(start)).map(|(it, _)| it.to_bits()));
        prop_assert_eq!(&got, &wanted);
        for id in 0..45 {
            let found = host.first_up_from(Owner::from_bits(start), |it, _| (it.to_bits() == id).then_some(()));
            prop_assert_eq!(found.is_some(), wanted.contains(&id));
        }
    }

    #[test]
    fn the_plain_host_is_a_forest_after_any_steps(steps in vec((0..5u8, 0..12usize, 0..12usize), 0..80)) {
        let (mut host, mut owners, mut parents) = (PlainHost::new(), Vec::new(), Vec::new());
        // By index into `owners`: `None` once despawned, and otherwise its parent.
        let above = |parents: &[Option<Option<usize>>], from: usize| {
            Vec::from_iter(std::iter::successors(parents[from].map(|_| from), |&it| parents[it]?))
        };
        for (kind, a, b) in [(0, 0, 0)].into_iter().chain(steps) {
            let (a, b) = (a % owners.len().max(1), b % owners.len().max(1));
            match kind {
                0 => (owners.push(host.spawn()), parents.push(Some(None))).0,
                1 => {
                    prop_assert_eq!(host.despawn(owners[a]).is_ok(), parents[a].is_some());
                    parents = (0..owners.len()).map(|it| parents[it].filter(|_| !above(&parents, it).contains(&a))).collect();
                }
                2 => host.hooks_mut(owners[a]).into_iter().for_each(|it| it.add(Hook::new("h", Box::new(Mark)))),
                _ => {
                    let is_allowed = parents[a].and(parents[b]).is_some() && !above(&parents, b).contains(&a);
                    prop_assert_eq!(host.set_parent(owners[a], owners[b]).is_ok(), is_allowed);
                    parents[a] = if is_allowed { Some(Some(b)) } else { parents[a] };
                }
            }
            for (index, &owner) in owners.iter().enumerate() {
                let wanted = above(&parents, index).into_iter().map(|it| owners[it]);
                prop_assert!(host.lineage(owner).map(|(it, _)| it).eq(wanted));
                let has_hooks_above = host.lineage(owner).skip(1).any(|(_, it)| !it.hooks.as_slice().is_empty());
                prop_assert!(host.record(owner).is_none_or(|it| it.may_have_hooks_above == has_hooks_above));
            }
        }
    }

    #[test]
    fn any_split_of_time_runs_the_same_tasks_in_the_same_order(
        tasks in vec((0..30u64, 0..3u8, 0..9u64, 0..5u8, 0..9usize), 1..9),
        steps in vec(0..12u64, 1..12),
    ) {
        let total = steps.iter().sum();
        let whole = history(&tasks, &[total]);
        prop_assert!(whole.is_sorted_by_key(|&(tick, phase, _)| (tick, phase)));
        prop_assert_eq!(&history(&tasks, &steps), &whole);
        prop_assert_eq!(&history(&tasks, &[vec![1; total as usize], vec![0]].concat()), &whole);
    }
}

#[test]
fn tasks_of_one_tick_and_phase_run_in_the_order_scheduled_and_not_by_owner() {
    let (mut timeline, mut order) = (Timeline::default(), String::new());
    for (delay, phase, owner, task) in
        [(6, 0, 0, 'e'), (5, 1, 9, 'b'), (5, 1, 1, 'c'), (5, 1, 5, 'd'), (5, 0, 7, 'a')]
    {
        timeline.schedule(delay, Phase(phase), Owner::from_bits(owner), task as u64).unwrap();
    }
    pass(&mut timeline, 6, |_, due| order.push(due.task as u8 as char)).unwrap();
    assert_eq!(order, "abcde");
}

#[test]
fn a_task_that_keeps_rescheduling_itself_for_now_is_stopped_and_time_has_an_end() {
    let (mut timeline, mut refusals) = (Timeline::default(), Vec::new());
    timeline.schedule(1, Phase(0), Owner::from_bits(0), 0).unwrap();
    pass(&mut timeline, 5, |timeline, due| {
        refusals.extend(timeline.schedule(0, Phase(0), due.owner, 0).err())
    })
    .unwrap();
    assert_eq!(refusals, [ChainError::Runaway]);
    assert_eq!(pass(&mut timeline, u64::MAX, |_, _| ()), Err(ChainError::EndOfTime));
    assert_eq!(timeline.now(), Tick(5));
}

#[test]
fn tasks_that_each_schedule_two_for_now_are_stopped() {
    let (mut timeline, mut runs) = (Timeline::default(), 0);
    timeline.schedule(1, Phase(0), Owner::from_bits(0), 0).unwrap();
    let fork = |timeline: &mut Timeline, due: Due| {
        runs += 1;
        (0..2).for_each(|_| _ = timeline.schedule(0, Phase(0), due.owner, 0));
    };
    pass(&mut timeline, 1, fork).unwrap();
    assert_eq!(runs, 1_000_001);
}

#[test]
fn cancelled_tasks_do_not_pile_up() {
    let mut timeline = Timeline::default();
    for _ in 0..10_000 {
        let timer = timeline.schedule(1 << 40, Phase(0), Owner::from_bits(0), 7).unwrap();
        assert_eq!([(); 2].map(|()| timeline.cancel(timer)), [true, false]);
    }
    assert!(format!("{timeline:?}").len() < 3_000);
}

#[test]
fn time_does_not_pass_without_a_system_or_from_inside_itself() {
    struct Nested(Vec<ChainError>);
    impl System for Nested {
        fn phases(&self) -> &[Phase] {
            &[Phase(9)]
        }

        fn run(&mut self, host: &mut dyn HostMut, _: Due) -> Result<(), ChainError> {
            self.0.extend(advance(host, 1, &mut [&mut Self(Vec::new())]).err());
            Ok(())
        }
    }
    let (mut host, mut nested) = (PlainHost::new(), Nested(Vec::new()));
    host.timeline_mut().unwrap().schedule(1, Phase(9), Owner::from_bits(0), 0).unwrap();
    assert_eq!(advance(&mut host, 5, &mut []), Err(ChainError::NoSystem(Phase(9))));
    advance(&mut host, 5, &mut [&mut nested]).unwrap();
    assert_eq!((nested.0, host.timeline().unwrap().now()), (vec![ChainError::Advancing], Tick(6)));
}

#[test]
fn dice_give_the_same_rolls_everywhere_and_about_their_chance() {
    let mut dice = Dice::new(42);
    let rolls = String::from_iter((0..16).map(|_| if dice.roll(0.5) { '1' } else { '0' }));
    assert_eq!(rolls, "1101111101100011");
    assert!((2_400..2_600).contains(&(0..10_000).filter(|_| dice.roll(0.25)).count()));
    let before = dice;
    assert_eq!([0.0, f64::NAN, 1.0].map(|chance| dice.roll(chance)), [false, false, true]);
    assert_eq!(dice, before);
}

#[test]
fn a_task_for_now_in_an_earlier_phase_comes_before_those_that_wait() {
    let (mut timeline, mut order) = (Timeline::default(), Vec::new());
    (0..3).for_each(|task| _ = timeline.schedule(1, Phase(1), Owner::from_bits(0), task));
    let run = |timeline: &mut Timeline, due: Due| {
        order.push(due.task);
        (due.task == 0).then(|| timeline.schedule(0, Phase(0), due.owner, 9));
    };
    pass(&mut timeline, 1, run).unwrap();
    assert_eq!(order, [0, 9, 1, 2]);
}

#[test]
fn a_product_is_marked_as_clamped_only_past_the_largest_number() {
    let of = |answers: [f64; 2]| {
        let it = Product::of(answers.into_iter().map(|it| Ok(Some(it))), 0.0..=f64::MAX).unwrap();
        (it.value, it.is_clamped)
    };
    assert_eq!(of([2.0, 3.0]), (6.0, false));
    assert_eq!(of([1.0, f64::MAX]), (f64::MAX, false));
    assert_eq!(of([2.0, f64::MAX]), (f64::MAX, true));
}
