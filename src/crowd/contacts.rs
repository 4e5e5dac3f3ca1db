//! What each particle overlaps, in sum.
//!
//! Every particle reads the same forecasts, as in Jacobi's method, and sums its overlaps as integers. So neither the
//! order of the slots nor that of a list can change a bit.

use core::convert::identity;

use super::forecast::Forecast;
use super::limits::Limits;
use super::neighbours::NeighbourLists;
use crate::geometry::{Disc, Vec2};
use crate::lanes::{Indices, Ints, Lanes, Listed, Quad, inlined, vector_at};
use crate::pipeline::work::{self, Work};
use crate::shapes::Radii;

/// Overlaps are summed in this many units to the *scale* of a particle, which is usually its radius.
const UNITS_PER_SCALE: f32 = (1 << 20) as f32;
/// The overlaps of a particle are at most this many scales in all, which keeps their sum within an `i32`.
const MAX_SCALES: f32 = 1024.0;

/// What all the particles read. Each column has a value for each slot.
#[derive(Clone, Copy)]
pub(super) struct Surroundings<'a> {
    pub neighbours: &'a NeighbourLists,
    pub forecasts: &'a [Quad],
    pub radii: Radii<'a>,
    pub rows: &'a [u32],
}

/// All that a particle a lane overlaps.
pub(super) struct Contacts<L> {
    /// Where the particle itself is heading. The radius is negative if it takes no part.
    pub disc: Disc<L>,
    /// The sum of the ways out of each, and the longest of those.
    pub overlap: Vec2<L>,
    pub deepest: L,
    pub count: L,
    /// The least of their radii, and the range of their velocities. Both include the particle's own.
    pub least_radius: L,
    pub velocities: Limits<L>,
}

impl<L: Lanes> Contacts<L> {
    /// For the vector of slots from `at` on.
    #[inline(always)]
    pub fn of(at: usize, surroundings: Surroundings<'_>) -> Self {
        let quads = vector_at::<L, _>(surroundings.forecasts, at);
        let own = Forecast::from_fields(L::from_quads(inlined!(|lane| &quads[lane])));
        let radius = L::select(own.takes_part(), surroundings.radii.load(at), L::splat(f32::NEG_INFINITY));
        let disc = Disc { center: own.center, radius };
        let mut scale = radius.larger(L::splat(UNITS_PER_SCALE * f32::MIN_POSITIVE));
        // A second turn is needed only by a speck that is deep in a giant, or by a particle with hundreds of contacts.
        loop {
            let contacts = Self::summed(at, disc, own.velocity, scale, surroundings);
            let needed = contacts.deepest.times(1.0 / MAX_SCALES) * contacts.count;
            if !L::any(needed.gt(scale)) {
                return contacts;
            }
            scale = scale.larger(needed);
        }
    }

    /// The overlap is right only where the `scale` is large enough.
    #[inline(always)]
    fn summed(at: usize, disc: Disc<L>, velocity: Vec2<L>, scale: L, surroundings: Surroundings<'_>) -> Self {
        let Surroundings { neighbours, forecasts, radii, rows } = surroundings;
        let lists = neighbours.of_vector(at / L::WIDTH);
        work::count(Work::Neighbour, lists.len());
        let units = L::splat(UNITS_PER_SCALE) / scale;
        let (mut sum_x, mut sum_y, mut count) = (L::Ints::splat(0), L::Ints::splat(0), L::Ints::splat(0));
        let (mut deepest, mut least_radius) = (L::zero(), disc.radius);
        let mut velocities = Limits::of(velocity);
        for slots in lists.chunks_exact(L::WIDTH) {
            let slots = Listed::new(slots);
            let (other, other_radius) = (Forecast::from_fields(L::gather_quads(forecasts, slots)), radii.gather(slots));
            let mut way = disc.center - other.center;
            let (squared, apart) = (way.dot(way), disc.radius + other_radius);
            let mut length = squared.sqrt();
            let depth = (apart - length).larger(L::zero());
            let coincides = squared.lt(L::splat(f32::MIN_POSITIVE));
            if L::any(coincides) {
                way = Vec2::select(coincides, way_apart::<L>(L::Ints::load(&rows[at..]), slots.gather(rows)), way);
                length = way.length();
            }
            let way_out = way * (depth * units / length);
            sum_x = sum_x + way_out.x.truncate();
            sum_y = sum_y + way_out.y.truncate();
            deepest = deepest.larger(depth);

            // The rest need not wait for the root. All ones are -1 as an integer, and make any float a NaN, which
            // neither a minimum nor a maximum takes.
            let misses = L::select_ints(squared.lt(apart * apart.abs()), L::Ints::splat(0), L::Ints::splat(u32::MAX));
            let if_touching = identity(inlined!(|value: L| L::from_bits(value.to_bits() | misses)));
            count = count + misses;
            velocities = velocities.including(Vec2::new(if_touching(other.velocity.x), other.velocity.y));
            if let Radii::Each(_) = radii {
                least_radius = if_touching(other_radius).smaller(least_radius);
            }
        }
        Self {
            disc,
            overlap: Vec2::new(L::from_ints(sum_x), L::from_ints(sum_y)) * scale.times(1.0 / UNITS_PER_SCALE),
            deepest,
            count: L::from_ints(count + L::Ints::splat((lists.len() / L::WIDTH) as u32)),
            // Adding zero turns -0 into 0, as the order of the list could decide between those.
            least_radius: least_radius + L::zero(),
            velocities,
        }
    }
}

/// The way from the particles of some `other` rows to those of the `own` ones, where their centres coincide. Each row
/// has a point of its own for that.
#[inline(always)]
fn way_apart<L: Lanes>(own: L::Ints, others: L::Ints) -> Vec2<L> {
    let way = point_of_row::<L>(own) - point_of_row(others);
    // The slot that fills up the lists finds itself in its own.
    Vec2::select(way.nonzero(), way, Vec2::both(L::splat(1.0)))
}

/// A different point for each row. Any run of rows fills a square evenly, as in the R2 sequence.
#[inline(always)]
fn point_of_row<L: Lanes>(rows: L::Ints) -> Vec2<L> {
    /// 2^32 over the plastic number, and over its square.
    const STEPS: [u32; 2] = [0xC13F_A9A9, 0x91E1_0DA5];
    Vec2::new(L::from_ints(rows * L::Ints::splat(STEPS[0])), L::from_ints(rows * L::Ints::splat(STEPS[1])))
}
