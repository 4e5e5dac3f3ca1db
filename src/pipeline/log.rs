//! Putting impacts or impulses in order: by circle, then as they happen.
//!
//! The first pass over each block finds most records, in order. The later passes and their rounds each find an
//! ascending run of the rest. Those runs are merged among themselves, and then with the early records once.

use alloc::vec::Vec;

use crate::geometry::Hit;
use crate::lanes::{Ints, Lanes, Quad, set_bits};
use crate::{Error, Impact, Impulse, memory};

/// A long list is out of the cache, and written in bursts. So its memory is fetched this many records ahead.
const FETCH_AHEAD: usize = 48;

/// The id of a circle, that of a collider, and six floats.
pub(crate) trait Record: Copy {
    /// If the record were cast as a whole, its two halves would be joined on the stack, which stalls the processor.
    fn from_halves(head: Quad, tail: Quad) -> Self;

    fn circle(&self) -> u32;
}

impl Record for Impact {
    #[inline(always)]
    fn from_halves([circle, rect, normal @ ..]: Quad, [point @ .., time, speed]: Quad) -> Self {
        Self { circle: circle.to_bits(), rect: rect.to_bits(), normal, point, time, speed }
    }

    #[inline(always)]
    fn circle(&self) -> u32 {
        self.circle
    }
}

impl Record for Impulse {
    #[inline(always)]
    fn from_halves([circle, rect, normal @ ..]: Quad, [x, y, impulse @ ..]: Quad) -> Self {
        Self { circle: circle.to_bits(), rect: rect.to_bits(), normal, point: [x, y], impulse }
    }

    #[inline(always)]
    fn circle(&self) -> u32 {
        self.circle
    }
}

pub(crate) struct Log<'a, R = Impact> {
    /// `None` if the caller wants no records, or once the list could not grow.
    out: Option<&'a mut Vec<R>>,
    has_failed: bool,
    /// The id in the call of the circle in row 0.
    first_circle: u32,
    /// Three indices into `out`: the first record since rows were last skipped, the first late one, and the first of
    /// the last run.
    start: usize,
    late_start: usize,
    run_start: usize,
}

impl Log<'_> {
    /// Adds the hits of some `lanes` to the current run.
    #[inline(always)]
    pub fn record<L: Lanes>(&mut self, lanes: u32, rows: L::Ints, ids: L::Ints, hit: &Hit<L>) {
        let Hit { normal, point, time, speed, .. } = *hit;
        self.record_fields(lanes, rows, ids, [normal.x, normal.y, point.x, point.y, time, speed]);
    }
}

impl<'a, R: Record> Log<'a, R> {
    /// Appends to `out` the records of circles whose ids count from `first_circle`.
    #[inline]
    pub fn new(out: Option<&'a mut Vec<R>>, first_circle: usize) -> Self {
        let start = out.as_ref().map_or(0, |out| out.len());
        let first_circle = first_circle as u32;
        Self { out, has_failed: false, first_circle, start, late_start: start, run_start: start }
    }

    /// Makes rows count from `rows` circles further on.
    #[inline]
    pub fn skip_rows(&mut self, rows: usize) {
        self.first_circle = self.first_circle.wrapping_add(rows as u32);
        self.start = self.len();
    }

    #[inline(always)]
    pub fn is_wanted(&self) -> bool {
        self.out.is_some()
    }

    /// Adds the records of some `lanes` to the current run.
    #[inline(always)]
    pub fn record_fields<L: Lanes>(&mut self, lanes: u32, rows: L::Ints, ids: L::Ints, [a, b, tails @ ..]: [L; 6]) {
        if lanes == 0 || !self.try_reserve(lanes.count_ones() as usize) {
            return;
        }
        let circles = L::from_bits(rows + L::Ints::splat(self.first_circle));
        let heads = L::spill_quads([circles, L::from_bits(ids), a, b]);
        let tails = L::spill_quads(tails);
        let Some(out) = &mut self.out else { return };
        for lane in (0..L::WIDTH).step_by(64 / size_of::<R>()) {
            L::prefetch(out.as_ptr_range().end.wrapping_add(FETCH_AHEAD + lane));
        }
        // A range has a known length, so the list is checked for capacity only once.
        let mut remaining = set_bits(lanes);
        out.extend((0..lanes.count_ones()).map(|_| {
            let lane = remaining.next().unwrap_or(0) % heads.len();
            R::from_halves(heads[lane], tails[lane])
        }));
    }

    /// The row of each record since rows were last skipped.
    pub fn rows(&self) -> impl Iterator<Item = usize> {
        let records = self.out.as_ref().map_or(&[][..], |out| &out[self.start..]);
        records.iter().map(|record| (record.circle() - self.first_circle) as usize)
    }

    /// The last record of a `row` in the late runs that have ended.
    pub fn last_late(&mut self, row: u32) -> Option<&mut R> {
        let circle = self.first_circle + row;
        let late = &mut self.out.as_mut()?[self.late_start..self.run_start];
        let end = late.partition_point(|record| record.circle() <= circle);
        late[..end].last_mut().filter(|record| record.circle() == circle)
    }

    /// Drops the late records that are not to be kept.
    #[inline]
    pub fn retain_late(&mut self, keep: impl Fn(&R) -> bool) {
        if let Some(out) = &mut self.out {
            out.extract_if(self.late_start.., |record| !keep(record)).for_each(drop);
        }
    }

    #[inline(always)]
    fn len(&self) -> usize {
        self.out.as_ref().map_or(0, |out| out.len())
    }

    /// Says that the runs from now on go back to earlier circles.
    #[inline]
    pub fn start_late(&mut self) {
        self.late_start = self.len();
        self.run_start = self.len();
    }

    /// Ends an ascending run of late records.
    #[inline]
    pub fn end_run(&mut self) {
        self.merge_since(self.late_start, self.run_start);
        self.run_start = self.len();
    }

    /// Merges the late records with all that came before.
    #[inline]
    pub fn end_late(&mut self) {
        self.merge_since(self.start, self.late_start);
    }

    /// Merges the two ascending runs that start at `first` and at `second`. Of one circle's records, those of the
    /// second go last.
    #[inline]
    fn merge_since(&mut self, first: usize, second: usize) {
        let Some(out) = &self.out else { return };
        if first < second && second < out.len() && out[second].circle() < out[second - 1].circle() {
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
        for (before, &record) in later.iter().enumerate().rev() {
            // Galloping back from the end, the search stays in the lines that are about to be moved.
            let mut reach = 1;
            while reach < earlier && all[earlier - reach].circle() > record.circle() {
                reach *= 4;
            }
            let from = earlier.saturating_sub(reach);
            let index = from + all[from..earlier].partition_point(|other| other.circle() <= record.circle());
            all.copy_within(index..earlier, index + before + 1);
            all[index + before] = record;
            earlier = index;
        }
        out.truncate(len);
    }

    #[inline]
    pub fn finish(self) -> Result<(), Error> {
        if self.has_failed { Err(Error::OutOfMemory) } else { Ok(()) }
    }

    #[inline(always)]
    fn try_reserve(&mut self, more: usize) -> bool {
        if let Some(Err(_)) = self.out.as_mut().map(|out| memory::reserve(out, more)) {
            self.out = None;
            self.has_failed = true;
        }
        self.out.is_some()
    }
}
