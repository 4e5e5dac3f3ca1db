//! Finding the circles that touch.
//!
//! Each circle looks up a *run* of slots for each band within its reach, and is tested against a vector of them at a
//! time. Few runs are longer than a vector. So the runs of many circles are listed first, and then tested with no branch.

use core::ops::Range;

use super::buckets::{BAND_STEP, Buckets};
use super::found::{Found, Overflow};
use super::spatial_hash::{Class, SpatialHash};
use crate::geometry::Disc;
use crate::lanes::{Indices, Ints, Lanes, MAX_WIDTH, inlined, set_bits, trimmed, vector_at, vector_at_mut};
use crate::pipeline::work::{self, Work};
use crate::pipeline::{STRIP, runs};

/// A long run is tested in pieces of this many slots, so that it reserves no memory for pairs that it does not have.
const PIECE: usize = 4096;
/// A circle has one run in a band, or two where that passes the end of the ring.
const MAX_RUNS: usize = 2 * STRIP;

/// The slots `from..to` of each run, and the slot of the `circle` to test them against.
pub(super) struct Runs {
    circle: [u32; MAX_RUNS + MAX_WIDTH],
    from: [u32; MAX_RUNS + MAX_WIDTH],
    to: [u32; MAX_RUNS + MAX_WIDTH],
    len: usize,
}

/// A search by some circles of one hash for those of a `class` of a `target`, which may be the same hash.
pub(super) struct Scan<'a> {
    pub circles: &'a SpatialHash,
    pub target: &'a SpatialHash,
    pub class: &'a Class,
    /// Whether a pair names the circle of the target first.
    pub is_reversed: bool,
    pub runs: &'a mut Runs,
    pub found: &'a mut Found,
}

impl Scan<'_> {
    /// For some `slots` of the class itself. Each pair is found once, by the circle that is in the lower band, or else has
    /// the earlier slot.
    pub fn within_class<L: Lanes>(&mut self, slots: Range<usize>, buckets: &Buckets) -> Result<(), Overflow> {
        for strip in runs(slots, STRIP) {
            for is_own_band in [true, false] {
                self.list::<L>(
                    strip.clone(),
                    buckets,
                    inlined!(|disc| {
                        let [left, center, right] = buckets.across::<L>(disc);
                        let up = L::Ints::splat(BAND_STEP);
                        if is_own_band { [center, right] } else { [left + up, right + up] }
                    }),
                    is_own_band,
                );
                self.test_runs::<L>()?;
            }
        }
        Ok(())
    }

    /// For some `slots` that are not in the class.
    pub fn across_classes<L: Lanes>(&mut self, slots: Range<usize>) -> Result<(), Overflow> {
        for strip in runs(slots, STRIP) {
            let Some((buckets, bands)) = self.bands_to_search::<L>(strip.clone()) else {
                strip.into_iter().try_for_each(|circle| self.test_run::<L>(circle, self.class.slots.clone()))?;
                continue;
            };
            for band in 0..bands {
                self.list::<L>(
                    strip.clone(),
                    &buckets,
                    inlined!(|disc| {
                        let span = buckets.span::<L>(disc);
                        let left = span.start + L::Ints::splat(band.wrapping_mul(BAND_STEP));
                        [left, buckets.along(left, span.ticks)]
                    }),
                    false,
                );
                self.test_runs::<L>()?;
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
                let span = buckets.span(disc_at::<L>(self.circles, at));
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

    /// Lists the runs of a `strip` in one band, between the two `hashes` of each circle. In its `own_band` a run starts
    /// right after the circle.
    #[inline(always)]
    fn list<L: Lanes>(
        &mut self,
        strip: Range<usize>,
        buckets: &Buckets,
        hashes: impl Fn(Disc<L>) -> [L::Ints; 2],
        own_band: bool,
    ) {
        let (circles, starts, runs) = (self.circles, self.target.starts(self.class), &mut *self.runs);
        L::enter(inlined!(move || {
            let one = L::Ints::splat(1);
            let mut len = 0;
            for at in strip.clone().step_by(L::WIDTH) {
                let [left, right] = hashes(disc_at(circles, at));
                let (first, last) = (buckets.of_hash(left), buckets.of_hash(right));
                let circle = L::Ints::ramp(at);
                let from = if own_band { circle + one } else { first.gather(starts) };
                let to = last.gather(&starts[1..]);
                let present = L::first_lanes(strip.end - at);
                let wraps = L::bits(L::ints_lt(last, first)) & present;
                if wraps != 0 {
                    len = runs.put_wrapped(len, wraps, [&circle.spill(), &from.spill(), &to.spill()], starts);
                }
                let lanes = present & !wraps & !L::bits(L::is_zero(to - from));
                len = runs.put::<L>(len, lanes, [circle, from, to]);
            }
            runs.len = len;
        }));
    }

    #[inline(never)]
    fn test_runs<L: Lanes>(&mut self) -> Result<(), Overflow> {
        // Most of the runs that are longer than one vector end in the second or third.
        for _ in 0..3 {
            if self.runs.len == 0 {
                return Ok(());
            }
            self.found.reserve(self.runs.len * L::WIDTH)?;
            let Runs { circle, from, to, len } = &*self.runs;
            let listed = circle[..*len].iter().zip(&from[..*len]).zip(&to[..*len]);
            let vectors =
                listed.map(inlined!(|((&circle, &from), &to)| [circle as usize, from as usize, (to - from) as usize]));
            test_vectors::<L>([self.circles, self.target], vectors, self.is_reversed, self.found);
            self.runs.drop_first_vectors::<L>();
        }
        (0..self.runs.len).try_for_each(|run| {
            self.test_run::<L>(self.runs.circle[run] as usize, self.runs.from[run] as usize..self.runs.to[run] as usize)
        })
    }

    #[inline(never)]
    fn test_run<L: Lanes>(&mut self, circle: usize, slots: Range<usize>) -> Result<(), Overflow> {
        runs(slots, PIECE).try_for_each(|piece| {
            self.found.reserve(piece.len() + L::WIDTH)?;
            let vectors = piece.clone().step_by(L::WIDTH).map(inlined!(|from| [circle, from, piece.end - from]));
            test_vectors::<L>([self.circles, self.target], vectors, self.is_reversed, self.found);
            Ok(())
        })
    }
}

/// Each of the `vectors` is the slot of a circle, the first slot of the target to test it against, and how many of those
/// count. There is space for every lane of each in `found`.
#[inline(always)]
fn test_vectors<L: Lanes>(
    [circles, target]: [&SpatialHash; 2],
    vectors: impl Iterator<Item = [usize; 3]>,
    is_reversed: bool,
    found: &mut Found,
) {
    L::enter(inlined!(move || {
        let (labels, other_labels) = (&circles.labels[..], &target.labels[..]);
        let [x, y, radius] = trimmed(&columns_of(circles), labels.len());
        let [other_x, other_y, other_radius] = trimmed(&columns_of(target), other_labels.len());
        let [first, second] = &mut found.columns;
        let (first, second) = (&mut first[..second.len()], &mut second[..]);
        let (own, others) = if is_reversed { (second, first) } else { (first, second) };
        let mut len = found.len;
        for [circle, from, count] in vectors {
            work::count(Work::Candidate, count.min(L::WIDTH));
            let disc = Disc::new(L::splat(x[circle]), L::splat(y[circle]), L::splat(radius[circle]));
            let other = Disc::new(
                L::load(vector_at::<L, _>(other_x, from)),
                L::load(vector_at::<L, _>(other_y, from)),
                L::load(vector_at::<L, _>(other_radius, from)),
            );
            let hits = L::bits(disc.meets(other)) & L::first_lanes(count);
            L::Ints::splat(labels[circle]).store(vector_at_mut::<L, _>(own, len));
            L::Ints::load(vector_at::<L, _>(other_labels, from))
                .compress_store(hits, vector_at_mut::<L, _>(others, len));
            len += hits.count_ones() as usize;
        }
        found.len = len;
    }));
}

#[inline(always)]
fn columns_of(SpatialHash { discs: [x, y, radius], .. }: &SpatialHash) -> [&[f32]; 3] {
    [x, y, radius]
}

#[inline(always)]
fn disc_at<L: Lanes>(circles: &SpatialHash, slot: usize) -> Disc<L> {
    let [x, y, radius] = columns_of(circles);
    Disc::new(L::load(&x[slot..]), L::load(&y[slot..]), L::load(&radius[slot..]))
}

impl Runs {
    pub fn new() -> Self {
        Self { circle: [0; _], from: [0; _], to: [0; _], len: 0 }
    }

    /// Writes the runs in some `lanes` from the index `at` on, and returns the index after them.
    #[inline(always)]
    fn put<L: Lanes>(&mut self, at: usize, lanes: u32, [circle, from, to]: [L::Ints; 3]) -> usize {
        circle.compress_store(lanes, vector_at_mut::<L, _>(&mut self.circle, at));
        from.compress_store(lanes, vector_at_mut::<L, _>(&mut self.from, at));
        to.compress_store(lanes, vector_at_mut::<L, _>(&mut self.to, at));
        at + lanes.count_ones() as usize
    }

    /// The same for runs that pass the end of a ring with these `starts`. Each becomes two.
    #[cold]
    fn put_wrapped(&mut self, mut at: usize, lanes: u32, [circle, from, to]: [&[u32]; 3], starts: &[u32]) -> usize {
        for lane in set_bits(lanes) {
            for slots in [[from[lane], starts[starts.len() - 1]], [starts[0], to[lane]]] {
                self.circle[at] = circle[lane];
                [self.from[at], self.to[at]] = slots;
                at += 1;
            }
        }
        at
    }

    /// Leaves what is left of each run after its first vector.
    fn drop_first_vectors<L: Lanes>(&mut self) {
        L::enter(inlined!(|| {
            let width = L::Ints::splat(L::WIDTH as u32);
            let mut len = 0;
            for at in (0..self.len).step_by(L::WIDTH) {
                let (from, to) = (L::Ints::load(&self.from[at..]), L::Ints::load(&self.to[at..]));
                let is_done = L::is_zero((to - from).lesser(width) - (to - from));
                let lanes = L::first_lanes(self.len - at) & !L::bits(is_done);
                len = self.put::<L>(len, lanes, [L::Ints::load(&self.circle[at..]), from + width, to]);
            }
            self.len = len;
        }));
    }
}
