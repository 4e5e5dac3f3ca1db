//! Dividing a batch by radius, so that a few giants do not make the cells of all the others large.
//!
//! The choice changes how long a search takes, and never what it finds.

use alloc::vec::Vec;

use super::buckets::BAND_STEP;
use crate::geometry::Vec2;
use crate::lanes::{Kernel, Lanes, inlined};
use crate::shapes::Radii;
use crate::{Backend, CircleSlices, Error, memory};

/// Radii within this ratio of each other are one class with no further look, and so are this few.
const NARROW_RATIO: f32 = 3.0;
const FEW_CIRCLES: usize = 64;
/// The top bits of a length are its bin in a histogram, which makes two bins to an octave.
const BIN_SHIFT: u32 = f32::MANTISSA_DIGITS - 2;
const BINS: usize = 1 << (31 - BIN_SHIFT);

/// The unit of cost is what a circle takes among others of its size that are packed as tightly as they can be. This is
/// what it costs to look up a circle in a further class, and to have that class at all.
const LOOKUP_COST: f32 = 6.0;
const CLASS_COST: f32 = 256.0;
/// In that packing, each circle adds this many pairs that are within a diameter along both axes.
const CLOSE_PAIRS_PER_COST: f32 = 2.3;
/// At a lower cost for each circle, a sample would take longer than it could gain.
const MIN_COST_TO_SAMPLE: f32 = 4.0;

/// The circles whose radius is at most `max_radius`, and that are in no class before.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct SizeClass {
    pub max_radius: f32,
    /// No fewer than there are. Invalid circles may have been counted.
    pub count: u32,
}

/// Replaces `classes` with those of some `circles`, smallest first. The `scratch` columns are as long as the batch.
pub(super) fn find(
    backend: Backend,
    circles: &CircleSlices<'_>,
    scratch: &mut [Vec<f32>; 3],
    classes: &mut Vec<SizeClass>,
) -> Result<(), Error> {
    let [min_radius, max_radius] = match circles.radii {
        Radii::Uniform(radius) => [radius; 2],
        Radii::Each(radii) => backend.dispatch(RadiusRange(radii)),
    };
    let is_mixed = max_radius > min_radius * NARROW_RATIO && circles.len() > FEW_CIRCLES;
    let (Radii::Each(radii), true) = (circles.radii, is_mixed) else {
        classes.clear();
        return memory::reserve(classes, 1)
            .map(|()| classes.push(SizeClass { max_radius, count: circles.len() as u32 }));
    };
    let bins = &mut [SizeClass::default(); _];
    let bins = histogram(radii, bins);
    if join_bins(bins, &[f32::INFINITY; _], classes)? > MIN_COST_TO_SAMPLE * radii.len() as f32 {
        join_bins(bins, &costs_of_one_class(circles, scratch), classes)?;
    }
    Ok(())
}

fn bin_of(length: f32) -> usize {
    (length.abs().to_bits() >> BIN_SHIFT) as usize
}

/// The least and the greatest of the valid radii.
struct RadiusRange<'a>(&'a [f32]);

impl Kernel for RadiusRange<'_> {
    type Output = [f32; 2];

    fn run<L: Lanes>(self) -> [f32; 2] {
        let [least, greatest] = L::enter(inlined!(|| {
            let (mut least, mut greatest) = (L::splat(f32::INFINITY), L::zero());
            for at in (0..self.0.len()).step_by(L::WIDTH) {
                let [radius] = L::load_columns([self.0], at);
                least = L::select(radius.negative(), L::splat(f32::NAN), radius).smaller(least);
                greatest = radius.larger(greatest);
            }
            [least.spill(), greatest.spill()]
        }));
        [least.into_iter().take(L::WIDTH).fold(f32::INFINITY, f32::min), greatest.into_iter().fold(0.0, f32::max)]
    }
}

/// The bins that have any of the `radii`, smallest first.
fn histogram<'a>(radii: &[f32], bins: &'a mut [SizeClass; BINS]) -> &'a [SizeClass] {
    for radius in radii.iter().filter(|&&radius| radius >= 0.0) {
        let bin = &mut bins[bin_of(*radius)];
        // Such floats are in the order of their bits, which compare faster.
        let max_radius = f32::from_bits(radius.abs().to_bits().max(bin.max_radius.to_bits()));
        *bin = SizeClass { max_radius, count: bin.count + 1 };
    }
    let mut used = 0;
    for at in 0..BINS {
        bins[used] = bins[at];
        used += usize::from(bins[at].count > 0);
    }
    &bins[..used]
}

/// For the bin of each radius, about what all the `circles` would cost in the cells of that radius. It is estimated
/// from the pairs of a sample, which are twice as many as the circles.
fn costs_of_one_class(circles: &CircleSlices<'_>, [x, y, rows]: &mut [Vec<f32>; 3]) -> [f32; BINS] {
    // Rows that are near each other are often near in space too. So the sample has no pattern, and may have such rows.
    let samples = 2 * circles.len().isqrt();
    for at in 0..samples {
        let scrambled = (at as u32).wrapping_pow(3).wrapping_mul(BAND_STEP);
        let row = ((u64::from(scrambled) * circles.len() as u64) >> u32::BITS) as usize;
        [x[at], y[at], rows[at]] = [circles.x[row], circles.y[row], f32::from_bits(row as u32)];
    }
    let mut pairs = [0_u32; BINS];
    for at in 0..samples {
        for other in (0..at).filter(|&other| rows[other].to_bits() != rows[at].to_bits()) {
            pairs[bin_of(Vec2::new(x[at] - x[other], y[at] - y[other]).max_norm() / 2.0)] += 1;
        }
    }
    let mut closer = 0.0;
    pairs.map(|pairs| {
        closer += pairs as f32;
        closer * circles.len() as f32 / 4.0 / CLOSE_PAIRS_PER_COST
    })
}

/// Replaces `classes` with the runs of `bins` that cost least in all, by dynamic programming, and returns that cost. No
/// class costs more than the `ceiling` of its largest radius.
///
/// The cost is that of circles that are packed as tightly as they can be. Then a circle shares a cell that is `k` times
/// too wide with `k²` others, if there are so many.
fn join_bins(bins: &[SizeClass], ceiling: &[f32; BINS], classes: &mut Vec<SizeClass>) -> Result<f32, Error> {
    let crowding = |count: f32, radius: f32, cell_radius: f32| {
        let ratio = cell_radius / radius;
        count.min(ratio * ratio)
    };
    // For the bins before each index, the least cost, and the bin at which the last class of that solution starts.
    let mut cheapest = [(0.0, 0); BINS + 1];
    let mut total = 0.0;
    for (last, top) in bins.iter().enumerate() {
        total += top.count as f32;
        cheapest[last + 1] = (f32::INFINITY, last);
        let (mut members, mut within) = (0.0, 0.0);
        for (first, bin) in bins[..=last].iter().enumerate().rev() {
            let count = bin.count as f32;
            members += count;
            within += count * crowding(count, bin.max_radius, top.max_radius);
            // Either each smaller circle looks up this class, or each member looks up the cells that it covers.
            let smaller = total - members;
            let covered = members * crowding(smaller, bins[first.saturating_sub(1)].max_radius, top.max_radius);
            let cost = cheapest[first].0
                + CLASS_COST
                + within.min(members + ceiling[bin_of(top.max_radius)])
                + LOOKUP_COST * smaller.min(covered);
            if cost < cheapest[last + 1].0 {
                cheapest[last + 1] = (cost, first);
            }
        }
    }

    classes.clear();
    memory::reserve(classes, bins.len())?;
    let mut end = bins.len();
    while end > 0 {
        let first = cheapest[end].1;
        let count = bins[first..end].iter().map(|bin| bin.count).sum();
        classes.push(SizeClass { max_radius: bins[end - 1].max_radius, count });
        end = first;
    }
    classes.reverse();
    Ok(cheapest[bins.len()].0)
}
