//! What each particle overlaps, in sum.
//!
//! Every particle reads the same forecasts, as in Jacobi's method, and sums its overlaps as integers. So neither the
//! order of the slots nor that of a list can change a bit.

use super::forecast::Forecast;
use super::neighbours::NeighbourLists;
use crate::geometry::Vec2;
use crate::lanes::{Indices, Ints, Lanes, Listed, Quad, inlined, vector_at};
use crate::pipeline::work::{self, Work};

/// Overlaps are summed in this many units to the *scale* of a particle, which is usually its radius.
const UNITS_PER_SCALE: f32 = (1 << 20) as f32;
/// The overlaps of a particle are at most this many scales in all, which keeps their sum within an `i32`.
const MAX_SCALES: f32 = 1024.0;
/// The square of a shorter distance has lost too many bits to give a direction.
const MIN_DISTANCE: f32 = 1e-19;

/// What all the particles read.
#[derive(Clone, Copy)]
pub(super) struct Surroundings<'a> {
    pub neighbours: &'a NeighbourLists,
    /// One for each slot, and an absent one after the last.
    pub forecasts: &'a [Quad],
    /// The row of each slot.
    pub rows: &'a [u32],
}

/// All that a particle a lane overlaps.
pub(super) struct Contacts<L> {
    /// The particle's own.
    pub radius: L,
    /// The sum of the ways out of each.
    pub overlap: Vec2<L>,
    pub count: L,
    /// Of those, and of the particle itself.
    pub top_speed_squared: L,
}

impl<L: Lanes> Contacts<L> {
    /// For the vector of slots from `at` on.
    #[inline(always)]
    pub fn of(at: usize, Surroundings { neighbours, forecasts, rows }: Surroundings<'_>) -> Self {
        let quads = vector_at::<L, _>(forecasts, at);
        let own = Forecast::from_fields(L::from_quads(inlined!(|lane| &quads[lane])));
        let lists = neighbours.of::<L>(at);
        let mut scale = own.disc.radius.larger(L::splat(UNITS_PER_SCALE * f32::MIN_POSITIVE));
        // A second turn is needed only by a speck that is deep in a giant, or by a particle with hundreds of contacts.
        loop {
            work::count(Work::Neighbour, lists.len());
            let units = L::splat(UNITS_PER_SCALE) / scale;
            let (mut sum_x, mut sum_y) = (L::Ints::splat(0), L::Ints::splat(0));
            let (mut count, mut deepest, mut top_speed_squared) = (L::zero(), L::zero(), own.speed_squared);
            for slots in lists.chunks_exact(L::WIDTH) {
                let slots = Listed::new(slots);
                let other = Forecast::from_fields(L::gather_quads(forecasts, slots));
                let mut offset = own.disc.center - other.disc.center;
                let mut distance = offset.length();
                let depth = (own.disc.radius + other.disc.radius - distance).larger(L::zero());
                let touches = depth.positive();
                let coincides = distance.lt(L::splat(MIN_DISTANCE));
                if L::any(coincides) {
                    let apart = L::enter(inlined!(|| way_apart::<L>(L::Ints::load(&rows[at..]), slots.vector(), rows)));
                    offset = Vec2::select(coincides, apart, offset);
                    distance = L::select(coincides, apart.length(), distance);
                }
                let way_out = offset * (depth * units / distance);
                sum_x = sum_x + way_out.x.truncate();
                sum_y = sum_y + way_out.y.truncate();
                count = count + L::select(touches, L::splat(1.0), L::zero());
                deepest = deepest.larger(depth);
                top_speed_squared = L::select(touches, other.speed_squared, L::zero()).larger(top_speed_squared);
            }
            let needed = deepest.times(1.0 / MAX_SCALES) * count;
            if !L::any(needed.gt(scale)) {
                let overlap = Vec2::new(L::from_ints(sum_x), L::from_ints(sum_y)) * scale.times(1.0 / UNITS_PER_SCALE);
                return Self { radius: own.disc.radius, overlap, count, top_speed_squared };
            }
            scale = scale.larger(needed);
        }
    }
}

/// The way from the particles in some `slots` to those of the rows `own`, where their centres coincide. Each row has a
/// point of its own for that.
#[inline(always)]
fn way_apart<L: Lanes>(own: L::Ints, slots: L::Ints, rows: &[u32]) -> Vec2<L> {
    let others = slots.lesser(L::Ints::splat(rows.len() as u32 - 1)).gather(rows);
    let way = point_of_row::<L>(own) - point_of_row(others);
    // Only a list's filler can have the particle's own row, and that overlaps nothing.
    Vec2::select(way.nonzero(), way, Vec2::both(L::splat(1.0)))
}

/// A different point for each row. Any run of rows fills a square evenly, as in the R2 sequence.
#[inline(always)]
fn point_of_row<L: Lanes>(rows: L::Ints) -> Vec2<L> {
    /// 2^32 over the plastic number, and over its square.
    const STEPS: [u32; 2] = [0xC13F_A9A9, 0x91E1_0DA5];
    Vec2::new(L::from_ints(rows * L::Ints::splat(STEPS[0])), L::from_ints(rows * L::Ints::splat(STEPS[1])))
}
