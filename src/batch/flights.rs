//! A tile of moving circles, laid out for the search and for gathering.

use super::findings::Finding;
use crate::geometry::{Disc, Skin, Vec2};
use crate::index::{Boxes, Path, TILE};
use crate::lanes::{Ints, Lanes, MAX_WIDTH, Quad};

/// A circle a lane, on a straight stretch of its way.
#[derive(Clone, Copy)]
pub(super) struct Flight<L> {
    /// With a NaN radius in the lanes that take no part.
    pub disc: Disc<L>,
    pub velocity: Vec2<L>,
    /// The time at which the stretch starts.
    pub elapsed: L,
    pub skin: Skin<L>,
    /// How far the circle would go in the whole step.
    pub stride: L,
}

impl<L: Lanes> Flight<L> {
    /// The first stretch of a step of `dt`, from the columns `[x, y, vx, vy, radius]`.
    #[inline(always)]
    pub fn starting([x, y, vx, vy, radius]: [L; 5], dt: f32) -> Self {
        let (disc, velocity) = (Disc::new(x, y, radius), Vec2::new(vx, vy));
        let stride = velocity.magnitude() * L::splat(dt);
        let skin = Skin::of_particle(disc.center, radius, stride);
        Self { disc, velocity, elapsed: L::splat(0.0), skin, stride }.only(disc.can_move(velocity))
    }

    /// The flight as a sweep has it: from time 0, and with no skin.
    #[inline(always)]
    pub fn bare(self) -> Self {
        let zero = L::splat(0.0);
        Self { elapsed: zero, skin: Skin(zero), stride: zero, ..self }
    }

    /// Takes the other lanes out.
    #[inline(always)]
    pub fn only(mut self, lanes: L::Mask) -> Self {
        self.disc.radius = L::select(lanes, self.disc.radius, L::splat(f32::NAN));
        self
    }

    /// How long the flight goes on before it stops for an impact, with its skin intact.
    #[inline(always)]
    pub fn time_until(&self, impact: &Finding<L>) -> L {
        let arrival = impact.skin.at_least((self.disc.center + self.velocity * impact.time).magnitude());
        impact.skin.stop_time(arrival, impact.time, impact.speed)
    }

    /// Where the circle is after flying for `time`. One that takes no part, or would overflow, stays where it is.
    #[inline(always)]
    pub fn after(&self, time: L) -> Vec2<L> {
        let moved = Disc { center: self.disc.center + self.velocity * time, ..self.disc };
        Vec2::select(moved.valid(), moved.center, self.disc.center)
    }
}

#[repr(C, align(32))]
pub(super) struct Flights {
    /// `[x, y, vx, vy]`
    motion: [Quad; TILE],
    /// `[radius, elapsed, skin, stride]`
    extras: [Quad; TILE],
    /// The columns `[x, y, half_x, half_y]` of the boxes around the stretches.
    boxes: [[f32; TILE]; 4],
    pub len: usize,
    /// The time at which every stretch ends.
    pub end: f32,
}

impl Flights {
    pub const fn new() -> Self {
        Self { motion: [[0.0; 4]; TILE], extras: [[0.0; 4]; TILE], boxes: [[0.0; TILE]; 4], len: 0, end: 0.0 }
    }

    /// Writes one vector of flights from `at` on. [`end`](Self::end) must be set.
    #[inline(always)]
    pub fn set<L: Lanes>(&mut self, at: usize, flight: Flight<L>) {
        let Flight { disc: Disc { center, radius }, velocity, elapsed, skin, stride } = flight;
        let at = at.min(TILE - L::WIDTH);
        L::store_quads([center.x, center.y, velocity.x, velocity.y], &mut self.motion[at..]);
        L::store_quads([radius, elapsed, skin.0, stride], &mut self.extras[at..]);

        let halfway = velocity * ((L::splat(self.end) - elapsed) * L::splat(0.5));
        let (middle, half) = (center + halfway, halfway.abs() + Vec2::both(skin.outer_radius(radius)));
        for (column, values) in self.boxes.iter_mut().zip([middle.x, middle.y, half.x, half.y]) {
            values.store(&mut column[at..]);
        }
    }

    #[inline(always)]
    pub fn gather<L: Lanes>(&self, slots: &[u32]) -> Flight<L> {
        let [x, y, vx, vy] = L::gather_from_tile(&self.motion, slots);
        let [radius, elapsed, skin, stride] = L::gather_from_tile(&self.extras, slots);
        Flight { disc: Disc::new(x, y, radius), velocity: Vec2::new(vx, vy), elapsed, skin: Skin(skin), stride }
    }

    /// The flights from slot `at` on.
    #[inline(always)]
    pub fn load<L: Lanes>(&self, at: usize) -> Flight<L> {
        let mut slots = [0; MAX_WIDTH];
        L::Ints::ramp(at).store(&mut slots);
        self.gather(&slots)
    }

    pub fn boxes(&self) -> Boxes<'_> {
        let [x, y, half_x, half_y] = self.boxes.each_ref().map(|column| &column[..self.len]);
        Boxes { center: [x, y], half: [half_x, half_y] }
    }

    /// The path of one flight, for at most `duration`.
    pub fn path(&self, slot: usize, duration: f32) -> Option<Path> {
        let Flight { disc, velocity, elapsed, skin, .. } = self.gather::<f32>(&[slot as u32]);
        disc.valid().then(|| Path {
            start: disc.center.into(),
            velocity: velocity.into(),
            radius: skin.outer_radius(disc.radius),
            duration: duration.min(self.end - elapsed),
        })
    }
}
