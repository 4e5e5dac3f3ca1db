//! What the benchmarks share.

// Each benchmark uses its own part.
#![allow(dead_code)]

#[path = "../../tests/common/mod.rs"]
pub mod common;
pub mod features;
pub mod options;
pub mod plain;
pub mod triangles;

use std::time::{Duration, Instant};

use criterion::measurement::WallTime;
use criterion::{Bencher, BenchmarkGroup, Criterion, SamplingMode, Throughput};

/// A group of entrants that each handle `items` items an iteration.
pub fn group<'a>(criterion: &'a mut Criterion, name: &str, items: usize) -> BenchmarkGroup<'a, WallTime> {
    let mut group = criterion.benchmark_group(name);
    group.throughput(Throughput::Elements(items as u64)).sampling_mode(SamplingMode::Flat).sample_size(10);
    group.warm_up_time(Duration::from_millis(150)).measurement_time(Duration::from_millis(500));
    group
}

/// Times `step` on `state`, which `reset` restores before each run, off the clock.
pub fn from_the_start<S>(
    bencher: &mut Bencher<'_>,
    state: &mut S,
    reset: impl Fn(&mut S),
    mut step: impl FnMut(&mut S),
) {
    bencher.iter_custom(|runs| {
        let timed = |_| {
            reset(state);
            let start = Instant::now();
            step(state);
            start.elapsed()
        };
        (0..runs).map(timed).sum::<Duration>()
    });
}
