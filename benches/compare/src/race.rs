//! Timing entrants against each other, and printing the result.

use std::hint::black_box;
use std::ops::Range;
use std::time::{Duration, Instant};

/// The best time of each entrant, in nanoseconds an item. They take turns, so a machine that speeds up or slows down
/// does so for all, and each finds the caches as the others left them.
pub fn race(items: usize, entrants: &mut [&mut dyn FnMut()]) -> Vec<f64> {
    let (calls, deadline) = (100_000_usize.div_ceil(items), Instant::now() + Duration::from_secs(5));
    let mut best = vec![f64::INFINITY; entrants.len()];
    for _ in (0..1000).take_while(|&turn| turn < 6 || Instant::now() < deadline) {
        for (entrant, best) in entrants.iter_mut().zip(&mut best) {
            let start = Instant::now();
            (0..calls).for_each(|_| black_box(&mut **entrant)());
            *best = best.min(start.elapsed().as_nanos() as f64 / (calls * items) as f64);
        }
    }
    best
}

pub struct Row {
    pub scene: String,
    /// By entrant, the first of which is this crate. `None` where one cannot do the job.
    pub times: Vec<(&'static str, Option<f64>)>,
}

/// A Markdown table, printed as it grows.
pub struct Table {
    entrants: &'static [&'static str],
    rows: Vec<Row>,
}

impl Table {
    pub fn new(job: &str, entrants: &'static [&'static str]) -> Self {
        println!("| {job} | {} | gain |\n| --- |{}", entrants.join(" | "), " ---: |".repeat(entrants.len() + 1));
        Self { entrants, rows: Vec::new() }
    }

    /// The gain is over the fastest of the `rivals`.
    pub fn add(&mut self, scene: &str, times: Vec<Option<f64>>, rivals: Range<usize>) {
        let gain =
            times[rivals].iter().flatten().copied().reduce(f64::min).zip(times[0]).map(|(best, ours)| best / ours);
        let cells: Vec<_> = times.iter().copied().map(rounded).collect();
        println!("| {scene} | {} | {}x |", cells.join(" | "), rounded(gain));
        self.rows.push(Row { scene: scene.to_owned(), times: self.entrants.iter().copied().zip(times).collect() });
    }

    pub fn finish(self) -> Vec<Row> {
        println!();
        self.rows
    }
}

/// At least two significant digits.
pub fn rounded(value: Option<f64>) -> String {
    value.map_or("-".into(), |value| format!("{value:.*}", usize::from(value < 9.95) + usize::from(value < 0.995)))
}
