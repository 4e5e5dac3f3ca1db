//! What the general path keeps of each flight from round to round.

use super::bounce::LastContact;
use super::flight::Flight;
use crate::geometry::{Surface, Vec2};
use crate::lanes::{Indices, Ints, Lanes, Quad};
use crate::query::{CASTS, Casts};

/// What each flight has beside its cast, by slot.
#[repr(C, align(64))]
pub(super) struct History {
    pub rows: [u32; CASTS],
    /// How many bounces the particle has used up.
    pub bounces: [u32; CASTS],
    /// How many contacts in a row have neither moved it nor used up a bounce.
    pub stalls: [u32; CASTS],
    /// `[start_velocity, end_velocity]`
    velocities: [Quad; CASTS],
    /// The collider of the last impact.
    pub last_ids: [u32; CASTS],
    /// `[normal, velocity]` of the surface of that impact.
    surfaces: [Quad; CASTS],
    /// `[arriving, time, grip]` of that impact. The grip is 1 if there was no rebound, and 2 if the particle is also
    /// sunk.
    arrivals: [Quad; CASTS],
}

/// A particle's own velocity at the start of a flight, and at the end of the step.
#[derive(Clone, Copy)]
pub(super) struct Velocities<L> {
    pub start: Vec2<L>,
    pub end: Vec2<L>,
}

impl History {
    #[inline]
    pub const fn new() -> Self {
        Self {
            rows: [0; _],
            bounces: [0; _],
            stalls: [0; _],
            velocities: [[0.0; 4]; _],
            last_ids: [0; _],
            surfaces: [[0.0; 4]; _],
            arrivals: [[0.0; 4]; _],
        }
    }

    #[inline(always)]
    pub fn velocities<L: Lanes>(&self, slots: impl Indices<L::Ints>) -> Velocities<L> {
        let [start_x, start_y, end_x, end_y] = L::gather_quads(&self.velocities, slots);
        Velocities { start: Vec2::new(start_x, start_y), end: Vec2::new(end_x, end_y) }
    }

    #[inline(always)]
    pub fn flight<L: Lanes>(&self, casts: &Casts, slots: impl Indices<L::Ints>) -> Flight<L> {
        let Velocities { start, end } = self.velocities(slots);
        Flight { cast: casts.gather(slots), start_velocity: start, end_velocity: end }
    }

    /// Makes `flight` that of the slots from `at` on.
    #[inline(always)]
    pub fn set_flight<L: Lanes>(
        &mut self,
        at: usize,
        Flight { cast, start_velocity, end_velocity }: &Flight<L>,
        casts: &mut Casts,
    ) {
        casts.set(at, cast);
        L::store_quads(
            [start_velocity.x, start_velocity.y, end_velocity.x, end_velocity.y],
            &mut self.velocities[at..],
        );
    }

    #[inline(always)]
    pub fn contact<L: Lanes>(&self, slots: impl Indices<L::Ints>) -> LastContact<L> {
        let [normal_x, normal_y, vx, vy] = L::gather_quads(&self.surfaces, slots);
        let [arriving_x, arriving_y, time, grip] = L::gather_quads(&self.arrivals, slots);
        let surface = Surface { normal: Vec2::new(normal_x, normal_y), velocity: Vec2::new(vx, vy) };
        let arriving = Vec2::new(arriving_x, arriving_y);
        LastContact { surface, no_rebound: grip.positive(), is_sunk: grip.gt(L::splat(1.0)), arriving, time }
    }

    #[inline(always)]
    pub fn set_contact<L: Lanes>(
        &mut self,
        at: usize,
        ids: L::Ints,
        &LastContact { surface, no_rebound, is_sunk, arriving, time }: &LastContact<L>,
    ) {
        ids.store(&mut self.last_ids[at..]);
        L::store_quads(
            [surface.normal.x, surface.normal.y, surface.velocity.x, surface.velocity.y],
            &mut self.surfaces[at..],
        );
        let grip = L::select(is_sunk, L::splat(2.0), L::select(no_rebound, L::splat(1.0), L::zero()));
        L::store_quads([arriving.x, arriving.y, time, grip], &mut self.arrivals[at..]);
    }
}
