//! Taking samples, and the figure that stands for them.

use std::hint::black_box;
use std::time::{Duration, Instant};

const SAMPLES: usize = 9;
const SAMPLE_TIME: Duration = Duration::from_millis(30);

/// Takes one sample each time that it is called.
pub type Sampler = Box<dyn FnMut() -> f64>;

/// The median sample of each. They take turns, so a slow spell of the machine falls on all.
pub fn medians(mut samplers: Vec<(&'static str, Sampler)>) -> Vec<(&'static str, f64)> {
    let mut samples = vec![Vec::new(); samplers.len()];
    for _ in 0..SAMPLES {
        samplers.iter_mut().zip(&mut samples).for_each(|((_, sample), all)| all.push(sample()));
    }
    samples.iter_mut().for_each(|all| all.sort_by(f64::total_cmp));
    samplers.iter().zip(samples).map(|((name, _), all)| (*name, all[SAMPLES / 2])).collect()
}

/// Samples the nanoseconds of one operation, where `run(n)` does it `n` times.
pub fn per_operation(mut run: impl FnMut(usize) + 'static) -> Sampler {
    let mut count = 1;
    while elapsed(|| run(count)) < SAMPLE_TIME {
        count *= 2;
    }
    Box::new(move || {
        // The contender before this one has had the processor's caches to itself.
        run(count);
        elapsed(|| run(count)).as_nanos() as f64 / count as f64
    })
}

/// Samples `operation`, and fails if it still allocates once it is warm.
pub fn without_allocation<T>(mut operation: impl FnMut() -> T + 'static) -> Sampler {
    let mut run = move |count| (0..count).for_each(|_| _ = black_box(operation()));
    run(100);
    assert_eq!(allocation_counter::measure(|| run(100)).count_total, 0, "it allocates");
    per_operation(run)
}

pub fn elapsed(work: impl FnOnce()) -> Duration {
    let start = Instant::now();
    work();
    start.elapsed()
}

/// The heap bytes that `work` leaves allocated.
pub fn bytes_kept(work: impl FnOnce()) -> f64 {
    allocation_counter::measure(work).bytes_current as f64
}
