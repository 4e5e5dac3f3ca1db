//! Putting impacts in order: by circle, then as they happen.
//!
//! The first pass over each block finds most impacts, in order. The later passes and their rounds each find an
//! ascending run of the rest. Those runs are merged among themselves, and then with the early impacts once.

use alloc::vec::Vec;

use crate::geometry::Hit;
use crate::lanes::{Ints, Lanes, set_bits};
use crate::{Error, Impact, memory};

/// A long list is out of the cache, and written in bursts. So its memory is fetched this many impacts ahead.
const FETCH_AHEAD: usize = 48;
const IMPACTS_PER_LINE: usize = 64 / size_of::<Impact>();

pub(crate) struct Log<'a> {
    /// `None` if the caller wants no impacts, or once the list could not grow.
    out: Option<&'a mut Vec<Impact>>,
    result: Result<(), Error>,
    /// The id in the call of the circle in row 0.
    first_circle: u32,
    /// Three indices into `out`: the first impact of this log, the first late one, and the first of the last
    /// run.
    start: usize,
    late_start: usize,
    run_start: usize,
}

impl<'a> Log<'a> {
    /// Appends to `out` the impacts of circles whose ids count from `first_circle`.
    #[inline]
    pub fn new(out: Option<&'a mut Vec<Impact>>, first_circle: usize) -> Self {
        let start = out.as_ref().map_or(0, |out| out.len());
        let first_circle = first_circle as u32;
        Self { out, result: Ok(()), first_circle, start, late_start: start, run_start: start }
    }

    /// Makes rows count from `rows` circles further on.
    pub fn skip_rows(&mut self, rows: usize) {
        self.first_circle = self.first_circle.wrapping_add(rows as u32);
    }

    #[inline(always)]
    pub fn is_wanted(&self) -> bool {
        self.out.is_some()
    }

    /// Adds the hits of some `lanes` to the current run.
    #[inline(always)]
    pub fn record<L: Lanes>(&mut self, lanes: u32, rows: L::Ints, ids: L::Ints, hit: &Hit<L>) {
        if lanes == 0 || !self.try_reserve(lanes.count_ones() as usize) {
            return;
        }
        let circles = L::from_bits(rows + L::Ints::splat(self.first_circle));
        let heads = L::spill_quads([circles, L::from_bits(ids), hit.normal.x, hit.normal.y]);
        let tails = L::spill_quads([hit.point.x, hit.point.y, hit.time, hit.speed]);
        let Some(out) = &mut self.out else { return };
        for lane in (0..L::WIDTH).step_by(IMPACTS_PER_LINE) {
            L::prefetch(out.as_ptr_range().end.wrapping_add(FETCH_AHEAD + lane));
        }
        // A range has a known length, so the list is checked for capacity only once.
        let mut remaining = set_bits(lanes);
        out.extend((0..lanes.count_ones()).map(|_| {
            let lane = remaining.next().unwrap_or(0) % heads.len();
            // If the impact were cast as a whole, its two halves would be joined on the stack, which stalls the
            // processor.
            let [circle, rect, normal @ ..] = heads[lane];
            let [point @ .., time, speed] = tails[lane];
            Impact { circle: circle.to_bits(), rect: rect.to_bits(), normal, point, time, speed }
        }));
    }

    /// The number of impacts so far, to pass to [`merge_since`](Self::merge_since).
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.out.as_ref().map_or(0, |out| out.len())
    }

    /// Says that the runs from now on go back to earlier circles.
    pub fn start_late(&mut self) {
        self.late_start = self.len();
        self.run_start = self.len();
    }

    /// Ends an ascending run of late impacts.
    pub fn end_run(&mut self) {
        self.merge_since(self.late_start, self.run_start);
        self.run_start = self.len();
    }

    /// Merges the late impacts with all that came before.
    pub fn end_late(&mut self) {
        self.merge_since(self.start, self.late_start);
    }

    /// Merges the two ascending runs that start at `first` and at `second`. Of one circle's impacts, those of the
    /// second go last.
    #[inline]
    pub fn merge_since(&mut self, first: usize, second: usize) {
        if first < second && second < self.len() {
            self.merge(first, second);
        }
    }

    fn merge(&mut self, first: usize, second: usize) {
        let len = self.len();
        if !self.try_reserve(len - second) {
            return;
        }
        let Some(out) = &mut self.out else { return };
        out.extend_from_within(second..);
        let (all, later) = out[first..].split_at_mut(len - first);
        let mut earlier = second - first;
        for (before, &impact) in later.iter().enumerate().rev() {
            // Galloping back from the end, the search stays in the lines that are about to be moved.
            let mut reach = 1;
            while reach < earlier && all[earlier - reach].circle > impact.circle {
                reach *= 4;
            }
            let from = earlier.saturating_sub(reach);
            let index = from + all[from..earlier].partition_point(|other| other.circle <= impact.circle);
            all.copy_within(index..earlier, index + before + 1);
            all[index + before] = impact;
            earlier = index;
        }
        out.truncate(len);
    }

    pub fn finish(self) -> Result<(), Error> {
        self.result
    }

    #[inline(always)]
    fn try_reserve(&mut self, more: usize) -> bool {
        if let Some(Err(error)) = self.out.as_mut().map(|out| memory::reserve(out, more)) {
            self.out = None;
            self.result = Err(error);
        }
        self.out.is_some()
    }
}
