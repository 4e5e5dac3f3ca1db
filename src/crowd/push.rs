//! The acceleration of each particle in a substep: its gravity, the push of its neighbours, and a drag.
//!
//! Every particle reads the same forecasts, as in Jacobi's method, and sums its pushes as integers. So neither the order
//! of the slots nor that of a list can change a bit.

use alloc::vec::Vec;

use super::forecast::Forecast;
use super::neighbours::Neighbours;
use super::slots::{Slots, load, own_values};
use crate::geometry::Vec2;
use crate::lanes::{Indices, Ints, Kernel, Lanes, Listed, Quad, inlined, vector_at, vector_at_mut};
use crate::pipeline::Schedule;
use crate::pipeline::work::{self, Work};
use crate::step::Settings;
use crate::{Backend, Error, memory};

/// A particle gains the velocity that would take it through this share of each overlap in a substep. The tightest packing
/// of equal circles has a mode six times as stiff as one contact. With the forecast that grows without bound from a third
/// on.
const STIFFNESS: f32 = 0.3;
/// More contacts than that packing has share the stiffness of so many.
const FULL_CONTACTS: f32 = 6.0;
/// A particle that touches another is slowed by this share of its gravity. Springs alone would never let a pile rest.
const DRAG: f32 = 0.1;

/// No push makes a particle faster than the fastest that it touches, or overlapping spawns would explode. It may always
/// reach so many radii in a unit of time, or in a step if that is slower.
const GENTLE_RADII_PER_TIME: f32 = 15.0;
const GENTLE_RADII_PER_STEP: f32 = 0.25;
/// The push on a particle that a wall holds back never becomes a speed, and the wall must feel all of it. So a push may go
/// over the limit by this many radii a substep. What the level leaves of that excess is taken back afterwards.
const MAX_EXCESS: f32 = 0.125;

/// Overlaps are summed in this many units to the *scale* of a particle, which is usually its radius.
const UNITS_PER_SCALE: f32 = (1 << 20) as f32;
/// The overlaps of a particle are at most this many scales in all, which keeps their sum within an `i32`.
const MAX_SCALES: f32 = 1024.0;

/// A value for each slot.
#[derive(Default)]
pub(super) struct Pushes {
    /// `[ax, ay]`, with gravity.
    pub acceleration: [Vec<f32>; 2],
    /// The speed limit, and by how much the acceleration alone would take the particle over that.
    limit: Vec<f32>,
    excess: Vec<f32>,
}

impl Pushes {
    /// For one substep, which has these `settings`, of a step of `dt`.
    pub fn compute(
        &mut self,
        backend: Backend,
        slots: &mut Slots,
        surroundings: Surroundings<'_>,
        settings: &Settings<'_>,
        dt: f32,
    ) -> Result<(), Error> {
        let len = slots.padded_len();
        let ([ax, ay], [_, _, vx, vy]) = (&mut self.acceleration, &mut slots.motion);
        let mut columns = [ax, ay, &mut self.limit, &mut self.excess, vx, vy];
        columns.iter_mut().try_for_each(|column| memory::resize(column, len))?;
        let settings = &Settings { own: own_values(&slots.own), ..*settings };
        let gentle_speed = GENTLE_RADII_PER_TIME.min(GENTLE_RADII_PER_STEP / dt);
        let rows = &slots.rows;

        let schedule = Schedule::new(backend, len, Schedule::SEARCH_PART);
        let mut columns = columns.map(|column| &mut column[..]);
        let parts = (0..len).step_by(schedule.part).map(move |first| {
            let columns = columns.each_mut().map(|column| memory::split_off_front(column, schedule.part));
            Push { surroundings, rows, settings, gentle_speed, first, columns }
        });
        schedule.for_each(parts, |part| backend.dispatch(part));
        Ok(())
    }

    /// Slows the particles that have ended the substep over their limits, by no more than the push can have added.
    pub fn take_back_excess(&self, slots: &mut Slots) {
        let [_, _, vx, vy] = &mut slots.motion;
        for (slot, &excess) in self.excess.iter().enumerate().filter(|(_, excess)| **excess > 0.0) {
            let velocity = Vec2::new(vx[slot], vy[slot]);
            let speed = velocity.length();
            let share = self.limit[slot].larger(speed - excess) / speed;
            if share < 1.0 {
                [vx[slot], vy[slot]] = (velocity * share).into();
            }
        }
    }
}

/// What all the particles read.
#[derive(Clone, Copy)]
pub(super) struct Surroundings<'a> {
    pub neighbours: &'a Neighbours,
    /// One for each slot, and an absent one after the last.
    pub forecasts: &'a [Quad],
}

/// The slots from the `first` on.
struct Push<'a> {
    surroundings: Surroundings<'a>,
    rows: &'a [u32],
    settings: &'a Settings<'a>,
    /// In radii.
    gentle_speed: f32,
    first: usize,
    /// `[ax, ay, limit, excess, vx, vy]` of these slots alone.
    columns: [&'a mut [f32]; 6],
}

impl Kernel for Push<'_> {
    type Output = ();

    fn run<L: Lanes>(self) {
        let Self { surroundings, rows, settings, gentle_speed, first, columns: [ax, ay, limits, excesses, vx, vy] } =
            self;
        L::enter(inlined!(move || {
            let settings = &{ *settings };
            let (duration, per_time) = (L::splat(settings.dt), L::splat(1.0 / settings.dt));
            for at in (0..ax.len()).step_by(L::WIDTH) {
                let quads = vector_at::<L, _>(surroundings.forecasts, first + at);
                let own = Forecast::from_fields(L::from_quads(inlined!(|lane| &quads[lane])));
                let contacts = Contacts::<L>::of(&own, first + at, surroundings, rows);
                let (velocity, gravity) = (Vec2::new(load(vx, at), load(vy, at)), settings.gravity::<L>(first + at));

                let stiffness = L::splat(STIFFNESS * FULL_CONTACTS) / contacts.count.larger(L::splat(FULL_CONTACTS));
                let pushed = velocity + gravity * duration + contacts.overlap * (stiffness * per_time);
                let speed = pushed.length();
                let limit = contacts.top_speed_squared.sqrt().larger(own.disc.radius.times(gentle_speed));
                let slowed = speed - gravity.length() * duration.times(DRAG);
                let end_speed = slowed.smaller(limit + own.disc.radius.times(MAX_EXCESS) * per_time);
                let acceleration = (pushed * (end_speed / speed) - velocity) * per_time;

                // An acceleration would leave a particle that stops with a trace of its velocity.
                let stops = contacts.count.positive() & slowed.le(L::zero());
                let is_pushed = contacts.count.positive() & !stops & acceleration.has_finite_norm();
                let acceleration = Vec2::select(is_pushed, acceleration, Vec2::select(stops, Vec2::zero(), gravity));
                acceleration.x.store(vector_at_mut::<L, _>(ax, at));
                acceleration.y.store(vector_at_mut::<L, _>(ay, at));
                limit.store(vector_at_mut::<L, _>(limits, at));
                L::select(is_pushed, end_speed - limit, L::zero()).store(vector_at_mut::<L, _>(excesses, at));
                L::zero().store_where(stops, vector_at_mut::<L, _>(vx, at));
                L::zero().store_where(stops, vector_at_mut::<L, _>(vy, at));
            }
        }));
    }
}

/// All that a particle a lane overlaps.
struct Contacts<L> {
    /// The sum of the ways out of each.
    overlap: Vec2<L>,
    count: L,
    /// Of those, and of the particle itself.
    top_speed_squared: L,
}

impl<L: Lanes> Contacts<L> {
    /// For the vector of slots from `at` on.
    #[inline(always)]
    fn of(
        own: &Forecast<L>,
        at: usize,
        Surroundings { neighbours, forecasts }: Surroundings<'_>,
        rows: &[u32],
    ) -> Self {
        let lists = neighbours.of::<L>(at);
        let mut scale = own.disc.radius.larger(L::splat(UNITS_PER_SCALE * f32::MIN_POSITIVE));
        // A second turn is needed only by a speck that is deep in a giant, or by a particle with hundreds of contacts.
        loop {
            work::count(Work::Neighbour, lists.len());
            let units = L::splat(UNITS_PER_SCALE) / scale;
            let (mut sum_x, mut sum_y) = (L::Ints::splat(0), L::Ints::splat(0));
            let (mut count, mut deepest, mut top_speed_squared) = (L::zero(), L::zero(), own.speed_squared);
            for slots in lists.chunks_exact(L::WIDTH).map(Listed::new) {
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
                let way_out = offset * (depth / distance * units);
                sum_x = sum_x + way_out.x.truncate();
                sum_y = sum_y + way_out.y.truncate();
                count = count + L::select(touches, L::splat(1.0), L::zero());
                deepest = deepest.larger(depth);
                top_speed_squared = L::select(touches, other.speed_squared, L::zero()).larger(top_speed_squared);
            }
            let needed = deepest.times(1.0 / MAX_SCALES) * count;
            if !L::any(needed.gt(scale)) {
                let overlap = Vec2::new(L::from_ints(sum_x), L::from_ints(sum_y)) * scale.times(1.0 / UNITS_PER_SCALE);
                return Self { overlap, count, top_speed_squared };
            }
            scale = scale.larger(needed);
        }
    }
}

/// The square of a shorter distance has lost too many bits to give a direction.
const MIN_DISTANCE: f32 = 1e-19;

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
