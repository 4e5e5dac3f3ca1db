//! Testing each circle against its runs, a vector of slots at a time.
//!
//! A loop over each run would mispredict its end. So the first vector of every run is tested, then the second of those
//! that have one, and so on. The hits are written in a loop of their own, as most runs of a sparse batch have none.

use super::found::{Found, Overflow};
use super::runs::{Column, MAX_RUNS, Runs};
use super::spatial_hash::SpatialHash;
use crate::geometry::Disc;
use crate::lanes::{Ints, Lanes, inlined, trimmed, vector_at, vector_at_mut};
use crate::pipeline::work::{self, Work};

/// With no more runs than this, a round of one vector each would be mostly overhead.
const FEW_RUNS: usize = 8;

/// The memory of the tests.
pub(super) struct NarrowPhase {
    /// Those that wait to be tested.
    pub runs: Runs,
    /// For each of them, the lanes of its first vector that touch.
    hits: Column,
    hit_runs: Runs,
}

/// The hashes that have the circles and their runs, which may be the same.
#[derive(Clone, Copy)]
pub(super) struct Sides<'a> {
    pub circles: &'a SpatialHash,
    pub target: &'a SpatialHash,
    /// Whether a pair names the circle of the target first.
    pub is_reversed: bool,
}

impl NarrowPhase {
    pub fn new() -> Self {
        Self { runs: Runs::new(), hits: [0; _], hit_runs: Runs::new() }
    }

    /// Adds the pairs of all the runs to `found`.
    #[inline(never)]
    pub fn test_runs<L: Lanes>(&mut self, sides: Sides<'_>, found: &mut Found) -> Result<(), Overflow> {
        while self.runs.len > FEW_RUNS {
            self.test_first_vectors::<L>(sides, found)?;
        }
        // The last few may be long. Their vectors become runs of their own.
        let mut last = [const { (0, 0..0) }; FEW_RUNS];
        last.iter_mut().zip(self.runs.iter()).for_each(|(last, run)| *last = run);
        self.runs.len = 0;
        for (circle, slots) in last {
            for from in slots.clone().step_by(L::WIDTH) {
                if self.runs.len == MAX_RUNS {
                    self.test_first_vectors::<L>(sides, found)?;
                }
                let ([circles, starts, lens], at) = (&mut self.runs.columns, self.runs.len);
                (circles[at], starts[at], lens[at]) =
                    (circle as u32, from as u32, (slots.end - from).min(L::WIDTH) as u32);
                self.runs.len += 1;
            }
        }
        if self.runs.len > 0 { self.test_first_vectors::<L>(sides, found) } else { Ok(()) }
    }

    #[inline(never)]
    fn test_first_vectors<L: Lanes>(&mut self, sides: Sides<'_>, found: &mut Found) -> Result<(), Overflow> {
        find_hits::<L>(sides, &self.runs, &mut self.hits);
        self.runs.advance::<L>(&self.hits, &mut self.hit_runs);
        found.reserve(self.hit_runs.len * L::WIDTH)?;
        write_pairs::<L>(sides, &self.hit_runs, found);
        Ok(())
    }
}

#[inline(always)]
fn find_hits<L: Lanes>(Sides { circles, target, .. }: Sides<'_>, runs: &Runs, hits: &mut Column) {
    L::enter(inlined!(move || {
        let [x, y, radius] = trimmed(&circles.columns(), circles.labels.len());
        let [other_x, other_y, other_radius] = trimmed(&target.columns(), target.labels.len());
        for (hits, (circle, slots)) in hits.iter_mut().zip(runs.iter()) {
            work::count(Work::Candidate, slots.len().min(L::WIDTH));
            let disc = Disc::new(L::splat(x[circle]), L::splat(y[circle]), L::splat(radius[circle]));
            let other = Disc::new(
                L::load(vector_at::<L, _>(other_x, slots.start)),
                L::load(vector_at::<L, _>(other_y, slots.start)),
                L::load(vector_at::<L, _>(other_radius, slots.start)),
            );
            *hits = L::bits(disc.meets(other)) & L::first_lanes(slots.end - slots.start);
        }
    }));
}

/// There is space in `found` for a vector of pairs for each of the `hit_runs`.
#[inline(always)]
fn write_pairs<L: Lanes>(Sides { circles, target, is_reversed }: Sides<'_>, hit_runs: &Runs, found: &mut Found) {
    L::enter(inlined!(move || {
        let (labels, other_labels) = (&circles.labels[..], &target.labels[..]);
        let [first, second] = &mut found.columns;
        let (first, second) = (&mut first[..second.len()], &mut second[..]);
        let (own, others) = if is_reversed { (second, first) } else { (first, second) };
        let mut len = found.len;
        let [circles, starts, hits] = &hit_runs.columns;
        for ((&circle, &from), &hits) in circles[..hit_runs.len].iter().zip(starts).zip(hits) {
            let partners = L::Ints::load(vector_at::<L, _>(other_labels, from as usize));
            L::Ints::splat(labels[circle as usize]).store(vector_at_mut::<L, _>(own, len));
            partners.compress_store(hits, vector_at_mut::<L, _>(others, len));
            len += hits.count_ones() as usize;
        }
        found.len = len;
    }));
}
