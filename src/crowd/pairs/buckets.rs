//! The hash function of a size class, which takes a point of the plane to a bucket.
//!
//! The plane is cut into *bands* along x, each a little higher than the largest diameter. The bands are then wound
//! around a ring of buckets, and each starts a golden angle on from the one below. So the points along a band are in
//! consecutive buckets, each as wide as the band is high, and a search reads one run of them for each band. The golden
//! angle keeps any few bands well apart, so the circles fill the ring evenly, whatever their bounds. A distant stray is
//! just one more circle in some bucket.
//!
//! A *hash* is a place on the ring, which is 2^32 long. Its top bits are the bucket.

use crate::geometry::{Disc, UNDERFLOW};
use crate::lanes::{Ints, Lanes};

/// The ring's length over the golden ratio: how far the hash of a point is from that of the point one band above.
pub(super) const BAND_STEP: u32 = 0x9E37_79B9;
/// Any `n` bands in a row, up to [`MAX_BANDS`], start at least the ring's length over `BAND_SPREAD * n` apart.
const BAND_SPREAD: u64 = 3;
const MAX_BANDS: u32 = 1 << 14;

/// Coordinates are rounded to *ticks*, of which a band has this many.
const TICKS_PER_BAND: u32 = 8;
/// A band is this many times the largest reach. Scaling each of two coordinates errs by up to a quarter of a tick, so
/// the reach may take only seven and a half.
const BAND_PER_REACH: f32 = 8.0 / 7.49;
/// With fewer buckets, a circle could find another both in its own band and in the next, or be found by it in turn.
const MIN_BUCKETS: u32 = 64;
/// With more, a tick would be less than a step of the hash.
const MAX_BUCKETS: u32 = 1 << 26;

/// Circles that are further apart than this along an axis have a squared distance that overflows, and do not touch.
const MAX_REACH: f32 = 2e19;

#[derive(Clone, Copy, Debug)]
pub(super) struct Buckets {
    max_radius: f32,
    /// A power of two whose ulp is a tick.
    rounder: f32,
    /// What takes the height of a band to [`TICKS_PER_BAND`] ticks. It is at most 1, so nothing overflows.
    y_scale: f32,
    /// How far the hash moves for a tick along x. It is odd, so that whole numbers and lattices do not share buckets.
    tick_step: u32,
    /// From a hash to its bucket.
    shift: usize,
}

/// The part of the plane in which a circle a lane can touch those of a class.
#[derive(Clone, Copy)]
pub(super) struct Span<L: Lanes> {
    /// The hash at its left side, in its lowest band.
    pub start: L::Ints,
    /// How many ticks its right side is further on, and how many bands its highest one is.
    pub ticks: L::Ints,
    pub bands: L::Ints,
}

impl Buckets {
    /// For a `count` of circles of at most `max_radius`.
    pub fn new(max_radius: f32, count: u32) -> Self {
        let buckets = count.clamp(MIN_BUCKETS, MAX_BUCKETS).next_power_of_two();
        let band_tick = reach(max_radius, max_radius) * (BAND_PER_REACH / TICKS_PER_BAND as f32);
        let tick = f32::from_bits(band_tick.to_bits() & f32::INFINITY.to_bits());
        let y_scale = tick / band_tick;
        let shift = (u32::BITS - buckets.ilog2()) as usize;
        let tick_step = ((1_u32 << shift) as f32 * y_scale / TICKS_PER_BAND as f32) as u32 | 1;
        Self { max_radius, rounder: tick / f32::EPSILON, y_scale, tick_step, shift }
    }

    pub fn len(&self) -> usize {
        1 << (u32::BITS as usize - self.shift)
    }

    /// Roughly how many bands a circle of some `radius` searches.
    pub fn bands_within_reach(&self, radius: f32) -> f32 {
        1.0 + 2.0 * reach(radius, self.max_radius) / reach(self.max_radius, self.max_radius)
    }

    #[inline(always)]
    pub fn of_hash<I: Ints>(&self, hash: I) -> I {
        hash >> self.shift
    }

    #[inline(always)]
    pub fn hash<L: Lanes>(&self, x: L, y: L) -> L::Ints {
        self.along(self.band(y) * L::Ints::splat(BAND_STEP), self.ticks(x))
    }

    /// The hash that is some `ticks` to the right of another.
    #[inline(always)]
    pub fn along<I: Ints>(&self, hash: I, ticks: I) -> I {
        hash + ticks * I::splat(self.tick_step)
    }

    /// No tick or band ever falls as a coordinate rises, however that rounds, so the sides need no margin of their own.
    #[inline(always)]
    pub fn span<L: Lanes>(&self, Disc { center, radius }: Disc<L>) -> Span<L> {
        let reach = reach(radius, self.max_radius);
        Span {
            start: self.hash(center.x - reach, center.y - reach),
            ticks: self.ticks(center.x + reach) - self.ticks(center.x - reach),
            bands: self.band(center.y + reach) - self.band(center.y - reach),
        }
    }

    /// The hashes at the left side of the span of a member of the class, at its centre and at the right side, all in
    /// its own band. Any member that it touches is at most one band away.
    #[inline(always)]
    pub fn across<L: Lanes>(&self, Disc { center, radius }: Disc<L>) -> [L::Ints; 3] {
        let reach = reach(radius, self.max_radius);
        [self.hash(center.x - reach, center.y), self.hash(center.x, center.y), self.hash(center.x + reach, center.y)]
    }

    /// Whether so many `bands` in a row, each so many `ticks` wide, have no bucket in common.
    pub fn keeps_apart(&self, bands: u32, ticks: u32) -> bool {
        let width = u64::from(ticks) * u64::from(self.tick_step) + (1 << self.shift);
        bands <= MAX_BANDS && width <= (1 << u32::BITS) / (BAND_SPREAD * u64::from(bands))
    }

    #[inline(always)]
    fn band<L: Lanes>(&self, y: L) -> L::Ints {
        // With the top bit flipped, signed numbers are in the order of the unsigned ones.
        (self.ticks(y.times(self.y_scale)) + L::Ints::splat(1 << 31)) >> TICKS_PER_BAND.ilog2() as usize
    }

    /// A coordinate in whole ticks, in two's complement. Far from the origin a tick grows with the ulp, so that every
    /// float has a number, and no two distant ones have the same.
    #[inline(always)]
    fn ticks<L: Lanes>(&self, coordinate: L) -> L::Ints {
        let rounder = L::splat(self.rounder);
        let magnitude = (coordinate.abs() + rounder).to_bits() - rounder.to_bits();
        L::select_ints(coordinate.negative(), L::Ints::splat(0) - magnitude, magnitude)
    }
}

/// How far apart along an axis two circles can be, and count as touching. The test rounds each side by under two
/// epsilons.
#[inline(always)]
fn reach<L: Lanes>(radius: L, other_radius: f32) -> L {
    let sum = radius + L::splat(other_radius);
    (sum.times(1.0 + 8.0 * f32::EPSILON) + L::splat(UNDERFLOW)).smaller(L::splat(MAX_REACH))
}

#[cfg(test)]
mod tests {
    use rand::rngs::Xoshiro256PlusPlus;
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn bands_start_as_far_apart_as_is_relied_on() {
        for apart in 1..MAX_BANDS {
            let gap = apart.wrapping_mul(BAND_STEP).cast_signed().unsigned_abs();
            assert!(u64::from(gap) * BAND_SPREAD * u64::from(apart + 1) > 1 << 32, "{apart}");
        }
    }

    /// The rounding changes at each power of two, so the coordinates are near those.
    #[test]
    fn members_that_touch_are_at_most_one_band_apart() {
        let rng = &mut Xoshiro256PlusPlus::seed_from_u64(1);
        for _ in 0..400_000 {
            let radius = 2_f32.powf(rng.random_range(-70.0..70.0));
            let buckets = Buckets::new(radius, 0);
            let reach = reach(radius, radius);
            let power = buckets.rounder * 2_f32.powi(rng.random_range(-24..4)) / buckets.y_scale;
            let low = power * [-1.0, 1.0][rng.random_range(0..2)] + reach * rng.random_range(-2.0..1.0);
            let mut high = low + reach;
            if f64::from(high) - f64::from(low) > f64::from(reach) {
                high = high.next_down();
            }
            assert!((buckets.band(high) - buckets.band(low)).0 <= 1, "{radius} at {low}");
        }
    }
}
