//! Dividing a batch by radius, so that a few giants do not make the cells of all the others large.
//!
//! The choice changes how long a search takes, and never what it finds.

use alloc::vec::Vec;

use crate::lanes::{Kernel, Lanes, inlined};
use crate::shapes::Radii;
use crate::{Backend, CircleSlices, Error, memory};

/// Radii within this ratio of each other are one class with no further look.
const NARROW_RATIO: f32 = 3.0;
/// The top bits of a radius are its bin in the histogram, which makes two bins to an octave.
const BIN_SHIFT: u32 = f32::MANTISSA_DIGITS - 2;
const BINS: usize = 1 << (31 - BIN_SHIFT);
/// What it costs to look up a circle in a further class, and to have that class at all. The unit is the cost of a circle
/// among others of its own size.
const LOOKUP_COST: f32 = 6.0;
const CLASS_COST: f32 = 256.0;

/// The circles whose radius is at most `max_radius`, and that are in no class before.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct SizeClass {
    pub max_radius: f32,
    /// No fewer than there are. Invalid circles may have been counted.
    pub count: u32,
}

/// Replaces `classes` with those of some `circles`, smallest first.
pub(super) fn find(backend: Backend, circles: &CircleSlices<'_>, classes: &mut Vec<SizeClass>) -> Result<(), Error> {
    classes.clear();
    let max_radius = match circles.radii {
        Radii::Uniform(radius) => radius,
        Radii::Each(radii) => {
            let [min_radius, max_radius] = backend.dispatch(RadiusRange(radii));
            if max_radius > min_radius * NARROW_RATIO && radii.len() as f32 > CLASS_COST.min(64.0) {
                return join_bins(histogram(radii, &mut [SizeClass::default(); _]), classes);
            }
            max_radius
        }
    };
    memory::reserve(classes, 1).map(|()| classes.push(SizeClass { max_radius, count: circles.len() as u32 }))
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
        // Such floats are in the order of their bits, which compare faster.
        let bits = radius.abs().to_bits();
        let bin = &mut bins[(bits >> BIN_SHIFT) as usize];
        *bin = SizeClass { max_radius: f32::from_bits(bits.max(bin.max_radius.to_bits())), count: bin.count + 1 };
    }
    let mut used = 0;
    for at in 0..BINS {
        bins[used] = bins[at];
        used += usize::from(bins[at].count > 0);
    }
    &bins[..used]
}

/// Joins runs of `bins` into the classes that cost least in all, by dynamic programming.
///
/// The cost is that of circles that are packed as tightly as they can be without touching. Then a circle shares a cell
/// that is `k` times too wide with `k²` others, if there are so many.
fn join_bins(bins: &[SizeClass], classes: &mut Vec<SizeClass>) -> Result<(), Error> {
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
        let (mut members, mut within) = (0.0, CLASS_COST);
        for (first, bin) in bins[..=last].iter().enumerate().rev() {
            let count = bin.count as f32;
            members += count;
            within += count * crowding(count, bin.max_radius, top.max_radius);
            // Either each smaller circle looks up this class, or each member looks up the cells that it covers.
            let smaller = total - members;
            let covered = members * crowding(smaller, bins[first.saturating_sub(1)].max_radius, top.max_radius);
            let cost = cheapest[first].0 + within + LOOKUP_COST * smaller.min(covered);
            if cost < cheapest[last + 1].0 {
                cheapest[last + 1] = (cost, first);
            }
        }
    }

    memory::reserve(classes, bins.len())?;
    let mut end = bins.len();
    while end > 0 {
        let first = cheapest[end].1;
        let count = bins[first..end].iter().map(|bin| bin.count).sum();
        classes.push(SizeClass { max_radius: bins[end - 1].max_radius, count });
        end = first;
    }
    classes.reverse();
    Ok(())
}
