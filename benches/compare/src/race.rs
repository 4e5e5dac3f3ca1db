//! Timing entrants against each other.
//!
//! They take turns, so a machine that speeds up or slows down does so for all. A turn has at least two runs, so that no
//! figure depends on what the others have left in the caches. The best run counts.

use std::hint::black_box;
use std::time::{Duration, Instant};

use crate::common::swarm::Swarm;

const RACE: Duration = Duration::from_secs(3);
/// A long run is seldom spared by a busy machine, so a race of those needs more of them.
const LONG_RACE: Duration = Duration::from_secs(12);
const TURN: Duration = Duration::from_millis(15);
const MIN_TURNS: usize = 3;

/// One way to do a job, which leaves its answer in `T`.
pub type Entrant<'a, T> = Box<dyn FnMut(&mut T) + 'a>;
/// All the ways of one library. It counts with the fastest, and has a time of NaN if it has none.
pub type Team<'a, T> = Vec<Entrant<'a, T>>;

pub fn entrant<'a, T>(job: impl FnMut(&mut T) + 'a) -> Entrant<'a, T> {
    Box::new(job)
}

/// A team of one.
pub fn alone<'a, T>(job: impl FnMut(&mut T) + 'a) -> Team<'a, T> {
    vec![entrant(job)]
}

/// The time of each team in nanoseconds an item, and the answer of each entrant.
pub fn race<T: Default, const N: usize>(items: usize, teams: [Team<'_, T>; N]) -> ([f64; N], Vec<T>) {
    let (times, answers) = run(RACE, 50_000_usize.div_ceil(items), |_| T::default(), |_, _| {}, teams);
    (times.map(|time| time / items as f64), answers)
}

/// The same for long jobs that each change a copy of `start`. Making that is off the clock.
pub fn race_from<T: Clone, const N: usize>(start: &T, items: usize, teams: [Team<'_, T>; N]) -> ([f64; N], Vec<T>) {
    let (times, answers) = run(LONG_RACE, 1, |_| start.clone(), |_, copy| copy.clone_from(start), teams);
    (times.map(|time| time / items as f64), answers)
}

/// The same for steps, where each team has its own start.
pub fn race_steps<const N: usize>(starts: [&Swarm; N], teams: [Team<'_, Swarm>; N]) -> ([f64; N], Vec<Swarm>) {
    let (times, answers) = run(RACE, 1, |team| starts[team].clone(), |team, swarm| swarm.reset_to(starts[team]), teams);
    (std::array::from_fn(|team| times[team] / starts[team].len() as f64), answers)
}

/// The times are in nanoseconds a call, and a run is so many `calls`.
fn run<T, const N: usize>(
    duration: Duration,
    calls: usize,
    new: impl Fn(usize) -> T,
    reset: impl Fn(usize, &mut T),
    teams: [Team<'_, T>; N],
) -> ([f64; N], Vec<T>) {
    let numbered = teams.into_iter().enumerate().flat_map(|(team, all)| all.into_iter().map(move |one| (team, one)));
    let mut entrants = Vec::from_iter(numbered.map(|(team, entrant)| (team, entrant, new(team))));
    let (mut best, began) = ([f64::NAN; N], Instant::now());
    for _ in (0..).take_while(|&turn| turn < MIN_TURNS || began.elapsed() < duration) {
        for (team, entrant, answer) in &mut entrants {
            let turn = Instant::now();
            for _ in (0..).take_while(|&run| run < 2 || turn.elapsed() < TURN) {
                reset(*team, answer);
                let start = Instant::now();
                (0..calls).for_each(|_| black_box(&mut *entrant)(answer));
                best[*team] = best[*team].min(start.elapsed().as_nanos() as f64 / calls as f64);
            }
        }
    }
    (best, entrants.into_iter().map(|(_, _, answer)| answer).collect())
}
