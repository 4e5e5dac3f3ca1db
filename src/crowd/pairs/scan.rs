//! Looking up the [runs](super::runs) that some circles have in a class: one for each band within their reach.

use core::ops::Range;

use super::buckets::{BAND_STEP, Buckets};
use super::found::{Found, Overflow};
use super::narrow::{NarrowPhase, Sides};
use super::runs::{BANDS, CIRCLES, Runs};
use super::spatial_hash::Class;
use crate::lanes::{Indices, Ints, Lanes, inlined};
use crate::pipeline::runs;
use crate::pipeline::work::{self, Work};

/// A search for the circles of one `class` of a target.
pub(super) struct Scan<'a> {
    pub sides: Sides<'a>,
    pub class: &'a Class,
    pub narrow: &'a mut NarrowPhase,
    pub found: &'a mut Found,
}

/// The buckets of a class, and the list that their runs go to.
struct Lookup<'a> {
    buckets: Buckets,
    starts: &'a [u32],
    slots: &'a Range<usize>,
    runs: &'a mut Runs,
    len: usize,
}

impl Scan<'_> {
    /// For some `slots` of the class itself. Each pair is found once, by the circle that is in the lower band, or else
    /// has the earlier slot.
    pub fn within_class<L: Lanes>(&mut self, slots: Range<usize>, buckets: Buckets) -> Result<(), Overflow> {
        let circles = self.sides.circles;
        runs(slots, CIRCLES * BANDS / 2).try_for_each(|strip| {
            self.test::<L>(
                buckets,
                inlined!(|lookup| {
                    for at in strip.clone().step_by(L::WIDTH) {
                        let [left, center, right] = buckets.across(circles.discs_from::<L>(at));
                        let (present, up) = (L::first_lanes(strip.end - at), L::Ints::splat(BAND_STEP));
                        lookup.list::<L>(at, present, [center, right], Some(L::Ints::ramp(at + 1)));
                        lookup.list::<L>(at, present, [left + up, right + up], None);
                    }
                }),
            )
        })
    }

    /// For some `slots` that are not in the class.
    pub fn across_classes<L: Lanes>(&mut self, slots: Range<usize>) -> Result<(), Overflow> {
        let circles = self.sides.circles;
        for strip in runs(slots, CIRCLES) {
            let Some((buckets, bands)) = self.bands_to_search::<L>(strip.clone()) else {
                self.narrow.runs.set_all(strip, &self.class.slots);
                self.narrow.test_runs::<L>(self.sides, self.found)?;
                continue;
            };
            for bands in runs(0..bands as usize, BANDS) {
                self.test::<L>(
                    buckets,
                    inlined!(|lookup| {
                        for at in strip.clone().step_by(L::WIDTH) {
                            let span = buckets.span(circles.discs_from::<L>(at));
                            let right = buckets.along(span.start, span.ticks);
                            for band in bands.start as u32..bands.end as u32 {
                                let is_beyond = L::bits(L::ints_lt(span.bands, L::Ints::splat(band)));
                                let up = L::Ints::splat(band.wrapping_mul(BAND_STEP));
                                let lanes = L::first_lanes(strip.end - at) & !is_beyond;
                                lookup.list::<L>(at, lanes, [span.start + up, right + up], None);
                            }
                        }
                    }),
                )?;
            }
        }
        Ok(())
    }

    /// The most bands that any circle of a `strip` reaches. `None` if it is faster to test the whole class, or if the
    /// bands could share a bucket, and so give a pair twice.
    fn bands_to_search<L: Lanes>(&self, strip: Range<usize>) -> Option<(Buckets, u32)> {
        let buckets = self.class.buckets?;
        let [bands, ticks] = L::enter(inlined!(|| {
            // The least complement is that of the greatest number.
            let all_ones = L::Ints::splat(u32::MAX);
            let (mut bands, mut ticks) = (all_ones, all_ones);
            for at in strip.clone().step_by(L::WIDTH) {
                let span = buckets.span(self.sides.circles.discs_from::<L>(at));
                let is_present = L::mask(L::first_lanes(strip.end - at));
                bands = bands.lesser(L::select_ints(is_present, all_ones - span.bands, all_ones));
                ticks = ticks.lesser(L::select_ints(is_present, all_ones - span.ticks, all_ones));
            }
            [(all_ones - bands).spill(), (all_ones - ticks).spill()]
        }));
        let [bands, ticks] = [bands.into_iter().fold(0, u32::max) + 1, ticks.into_iter().fold(0, u32::max)];
        let is_faster = (bands as usize) < self.class.slots.len() / L::WIDTH;
        (is_faster && buckets.keeps_apart(bands, ticks)).then_some((buckets, bands))
    }

    /// Tests the runs that `list` looks up.
    #[inline(always)]
    fn test<L: Lanes>(&mut self, buckets: Buckets, list: impl FnOnce(&mut Lookup<'_>)) -> Result<(), Overflow> {
        let (starts, slots, runs) = (self.sides.target.starts(self.class), &self.class.slots, &mut self.narrow.runs);
        L::enter(inlined!(move || {
            let mut lookup = Lookup { buckets, starts, slots, runs, len: 0 };
            list(&mut lookup);
            lookup.runs.len = lookup.len;
        }));
        self.narrow.test_runs::<L>(self.sides, self.found)
    }
}

impl Lookup<'_> {
    /// For some `lanes` of the circles from the slot `at` on, lists the runs between two hashes in one band. They start
    /// at the slots `from`, if those are given.
    #[inline(always)]
    fn list<L: Lanes>(&mut self, at: usize, lanes: u32, [left, right]: [L::Ints; 2], from: Option<L::Ints>) {
        work::count(Work::Lookup, lanes.count_ones() as usize);
        let (first, last) = (self.buckets.of_hash(left), self.buckets.of_hash(right));
        let from = if let Some(from) = from { from } else { first.gather(self.starts) };
        let (circle, to) = (L::Ints::ramp(at), last.gather(&self.starts[1..]));
        let wraps = lanes & L::bits(L::ints_lt(last, first));
        if wraps != 0 {
            self.len =
                self.runs.put_wrapped(self.len, wraps, [&circle.spill(), &from.spill(), &to.spill()], self.slots);
        }
        self.len =
            self.runs.put::<L>(self.len, lanes & !wraps & !L::bits(L::is_zero(to - from)), [circle, from, to - from]);
    }
}
