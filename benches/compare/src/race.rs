//! Timing entrants against each other.

use std::hint::black_box;
use std::time::{Duration, Instant};

use crate::common::swarm::Swarm;

/// One way to do a job, which leaves its answer in `T`.
pub type Entrant<'a, T> = Box<dyn FnMut(&mut T) + 'a>;

pub fn entrant<'a, T>(job: impl FnMut(&mut T) + 'a) -> Entrant<'a, T> {
    Box::new(job)
}

/// The best time of each entrant in nanoseconds an item, and its answer. They take turns, so a machine that speeds up
/// or slows down does so for all, and each finds the caches as the others left them.
pub fn race<T: Default>(items: usize, entrants: Vec<Entrant<'_, T>>) -> (Vec<f64>, Vec<T>) {
    let calls = 100_000_usize.div_ceil(items);
    let (times, answers) = run(calls, T::default, |_, _| {}, entrants);
    (times.iter().map(|time| time / items as f64).collect(), answers)
}

/// The same for jobs that each change a copy of `start`. Making that is off the clock.
pub fn race_from<T: Clone>(start: &T, items: usize, entrants: Vec<Entrant<'_, T>>) -> (Vec<f64>, Vec<T>) {
    let (times, answers) = run(1, || start.clone(), |_, copy| copy.clone_from(start), entrants);
    (times.iter().map(|time| time / items as f64).collect(), answers)
}

/// The same for steps, each of which starts from `start`. Putting it back is off the clock.
pub fn race_steps(start: &Swarm, entrants: Vec<Entrant<'_, Swarm>>) -> Vec<f64> {
    race_frames(entrants.into_iter().map(|entrant| (start, entrant)).collect())
}

/// The same with a start for each entrant.
pub fn race_frames(entrants: Vec<(&Swarm, Entrant<'_, Swarm>)>) -> Vec<f64> {
    let (starts, entrants): (Vec<_>, Vec<_>) = entrants.into_iter().unzip();
    let reset = |place: usize, swarm: &mut Swarm| match swarm.len() {
        0 => swarm.clone_from(starts[place]),
        _ => swarm.reset_to(starts[place]),
    };
    run(1, Swarm::default, reset, entrants)
        .0
        .iter()
        .zip(&starts)
        .map(|(time, start)| time / start.len() as f64)
        .collect()
}

/// The best time of each entrant in nanoseconds a call, and its answer.
fn run<T>(
    calls: usize,
    new: impl Fn() -> T,
    reset: impl Fn(usize, &mut T),
    mut entrants: Vec<Entrant<'_, T>>,
) -> (Vec<f64>, Vec<T>) {
    let deadline = Instant::now() + Duration::from_secs(2);
    let (mut best, mut answers): (Vec<_>, Vec<_>) = entrants.iter().map(|_| (f64::INFINITY, new())).unzip();
    for _ in (0..1000).take_while(|&turn| turn < 6 || Instant::now() < deadline) {
        for (place, (entrant, answer)) in entrants.iter_mut().zip(&mut answers).enumerate() {
            reset(place, answer);
            let start = Instant::now();
            (0..calls).for_each(|_| black_box(&mut *entrant)(answer));
            best[place] = best[place].min(start.elapsed().as_nanos() as f64 / calls as f64);
        }
    }
    (best, answers)
}

/// The best of each group of times, given their sizes: a rival that can be called in several ways counts with its
/// fastest.
pub fn fastest<const N: usize>(times: &[f64], ways: [usize; N]) -> [f64; N] {
    assert_eq!(times.len(), ways.iter().sum());
    let mut times = times.iter().copied();
    ways.map(|ways| times.by_ref().take(ways).fold(f64::NAN, f64::min))
}
