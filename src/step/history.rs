//! What the general path keeps of each flight from round to round.

use super::bounce::Contact;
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
    /// `[launch, landing]`
    velocities: [Quad; CASTS],
    /// Of the last impact: the collider, `[normal, velocity]` of its surface, and `[arriving, time, grip]`, which is 1 if the
    /// particle clung, and 2 if it is also sunk.
    pub last_ids: [u32; CASTS],
    surfaces: [Quad; CASTS],
    arrivals: [Quad; CASTS],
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

    /// The velocities `[launch, landing]`.
    #[inline(always)]
    pub fn velocities<L: Lanes>(&self, slots: impl Indices<L::Ints>) -> [Vec2<L>; 2] {
        let [launch_x, launch_y, landing_x, landing_y] = L::gather_quads(&self.velocities, slots);
        [Vec2::new(launch_x, launch_y), Vec2::new(landing_x, landing_y)]
    }

    #[inline(always)]
    pub fn flight<L: Lanes>(&self, casts: &Casts, slots: impl Indices<L::Ints>) -> Flight<L> {
        let [launch, landing] = self.velocities(slots);
        Flight { cast: casts.gather(slots), launch, landing }
    }

    /// Makes `flight` that of the slots from `at` on.
    #[inline(always)]
    pub fn set_flight<L: Lanes>(&mut self, at: usize, Flight { cast, launch, landing }: &Flight<L>, casts: &mut Casts) {
        casts.set(at, cast);
        L::store_quads([launch.x, launch.y, landing.x, landing.y], &mut self.velocities[at..]);
    }

    #[inline(always)]
    pub fn contact<L: Lanes>(&self, slots: impl Indices<L::Ints>) -> Contact<L> {
        let [normal_x, normal_y, vx, vy] = L::gather_quads(&self.surfaces, slots);
        let [arriving_x, arriving_y, time, grip] = L::gather_quads(&self.arrivals, slots);
        let surface = Surface { normal: Vec2::new(normal_x, normal_y), velocity: Vec2::new(vx, vy) };
        let arriving = Vec2::new(arriving_x, arriving_y);
        Contact { surface, clung: grip.positive(), is_sunk: grip.gt(L::splat(1.0)), arriving, time }
    }

    #[inline(always)]
    pub fn set_contact<L: Lanes>(
        &mut self,
        at: usize,
        ids: L::Ints,
        &Contact { surface, clung, is_sunk, arriving, time }: &Contact<L>,
    ) {
        ids.store(&mut self.last_ids[at..]);
        L::store_quads(
            [surface.normal.x, surface.normal.y, surface.velocity.x, surface.velocity.y],
            &mut self.surfaces[at..],
        );
        let grip = L::select(is_sunk, L::splat(2.0), L::select(clung, L::splat(1.0), L::zero()));
        L::store_quads([arriving.x, arriving.y, time, grip], &mut self.arrivals[at..]);
    }
}
