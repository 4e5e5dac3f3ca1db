//! The clearance that keeps a stepped particle off the walls.
//!
//! A position is rounded each time it is stored. A particle left exactly touching would be inside half of the time,
//! where it catches on the next tile's corner or, if it is a point, ends up behind a thin wall. So a particle has four
//! radii, each one *unit* larger than the last, a unit being a little more than the rounding of its position:
//!
//! | radius | meaning |
//! | --- | --- |
//! | `r + 1` | a path that comes this close has an impact |
//! | `r + 2` | a particle that starts a step this close is pushed out |
//! | `r + 3` | where an impact or a push leaves it |
//! | `r + 4` | a particle that starts this close and presses inward has an impact at once, so it rests and never sinks |
//!
//! After an impact the particle is moved back along its own path, which is known to be clear, and never along the
//! normal, which in a wedge leads through the other wall.

use super::{Approach, Disc, OrientedBox, Separation, TimeOfImpact, Vec2};
use crate::lanes::{Lanes, inlined};

/// A bound on the relative rounding error of a computed time.
const TIME_ERROR: f32 = 4.0 * f32::EPSILON;
/// A unit as a share of a coordinate: two to four ulps.
const UNIT_SHARE: f32 = 2.0 * f32::EPSILON;
/// The unit at the origin. Any positive number would do that stays normal when it is scaled by a few epsilons.
const SMALLEST_UNIT: f32 = 1e-25;
/// The longest step length that counts toward a skin, in radii. It keeps the skin below a ten-thousandth of the radius.
const MAX_STEP_LENGTH_RADII: f32 = 64.0;
/// How many units a circle may be too wide for a gap and still pass: its own rest clearance on both sides, and two for
/// the rounding of the gap.
const SQUEEZE_UNITS: f32 = 8.0;

/// A circle with a radius of fewer units is a *point*: only its skin keeps its centre off a wall.
const POINT_UNITS: f32 = 32.0;

/// Within this many units of a seam between tiles, the corner of the next tile may tie with the face that is hit.
const SEAM_UNITS: f32 = 5.0;
/// A bound on the rounding of a point on a path, as a share of the displacement to it.
const DISPLACEMENT_ERROR: f32 = 16.0 * f32::EPSILON;

/// One unit of clearance.
#[derive(Clone, Copy)]
pub(crate) struct Skin<L>(pub L);

impl<L: Lanes> Skin<L> {
    /// The unit for coordinates of some magnitude, which may have overflowed.
    #[inline(always)]
    pub fn at(magnitude: L) -> Self {
        L::short(inlined!(|| {
            Self(magnitude.times(UNIT_SHARE).within(L::splat(SMALLEST_UNIT), L::splat(f32::MAX * UNIT_SHARE)))
        }))
    }

    /// The unit that a particle starts a step with. Including its `step_length` keeps the unit from growing between
    /// bounces, unless the step length is so long that it would give a skin out of all proportion.
    #[inline(always)]
    pub fn of_particle(center: Vec2<L>, radius: L, step_length: L) -> Self {
        L::short(inlined!(|| {
            Self::at(center.max_norm() + radius + step_length.smaller(radius.times(MAX_STEP_LENGTH_RADII)))
        }))
    }

    #[inline(always)]
    pub fn at_least(self, magnitude: L) -> Self {
        L::short(inlined!(|| Self(self.0.larger(Self::at(magnitude).0))))
    }

    #[inline(always)]
    pub fn units(self, count: f32) -> L {
        self.0.times(count)
    }

    /// The unit against one rectangle. A change of frame adds rounding error, in proportion to the distance from the
    /// frame's origin and to the distance travelled along a slope.
    #[inline(always)]
    pub fn against(self, core: &OrientedBox<L>, center: Vec2<L>, step_length: L) -> Self {
        L::short(inlined!(|| {
            if core.frame.is_none() {
                return self;
            }
            let slide = L::select(core.is_rotated(), step_length.smaller(core.max.x + core.max.y), L::zero());
            self.at_least(core.offset_from_frame(center).larger(slide))
        }))
    }

    #[inline(always)]
    pub fn is_point(self, radius: L) -> L::Mask {
        radius.lt(self.units(POINT_UNITS))
    }

    /// A point keeps twice as far from a rectangle with a frame of its own. The extra distance tells it apart from a
    /// point that was [born](Self::birth_distance) there.
    #[inline(always)]
    pub fn doubled_for_points(self, radius: L, core: &OrientedBox<L>, center: Vec2<L>, step_length: L) -> Self {
        L::short(inlined!(|| {
            if core.frame.is_none() {
                return self;
            }
            let is_point = core.has_own_frame() & self.is_point(radius);
            if !L::any(is_point) {
                return self;
            }
            // This unit may stem from a position far away, which the margins of the rectangle's bounds do not allow for.
            let Self(here) = Self::at(center.max_norm()).against(core, center, step_length);
            Self(L::select(is_point, self.0.larger(here + here), self.0))
        }))
    }

    /// The distance from a rectangle within which a centre must have been born there, since no step brings it so close.
    ///
    /// A step leaves a point a whole unit away, but the next step's unit may be larger. In a frame it at most doubles,
    /// as [`against`](Self::against) counts the step length. With no frame it may grow by any factor, but there a
    /// position on a face is exact.
    #[inline(always)]
    pub fn birth_distance(self, radius: L, core: &OrientedBox<L>) -> L {
        let of_point = L::select(core.has_own_frame(), self.units(0.25), L::zero());
        L::select(self.is_point(radius), of_point, self.outer_radius(L::zero()))
    }

    #[inline(always)]
    pub fn impact_radius(self, radius: L) -> L {
        radius + self.0
    }

    #[inline(always)]
    pub fn push_radius(self, radius: L) -> L {
        radius + self.units(2.0)
    }

    #[inline(always)]
    pub fn rest_radius(self, radius: L) -> L {
        radius + self.units(3.0)
    }

    #[inline(always)]
    pub fn outer_radius(self, radius: L) -> L {
        radius + self.units(4.0)
    }

    /// `toi`, or one at time 0 for a particle that is resting on the rectangle and presses on it faster than `noise`.
    /// A corner counts only if the path leads into it: the next tile's corner is passed over.
    #[cfg_attr(optimised, inline(always))]
    pub fn pressing(
        self,
        toi: TimeOfImpact<L>,
        approach: &Approach<L>,
        core: &OrientedBox<L>,
        radius: L,
        noise: L,
    ) -> TimeOfImpact<L> {
        let resting = Disc { center: approach.start, radius: self.outer_radius(radius) }.touches_locally(core)
            & approach.is_within_or_closing(self.impact_radius(radius), noise);
        if !L::any(resting) {
            return toi;
        }
        let separation @ Separation { distance, .. } = Separation::of(approach.start, core);
        let on_corner = (tilt(separation.normal) * distance).gt(self.0);
        let normal = Vec2::select(on_corner, separation.normal, nearest_face(separation.normal));
        let speed = -normal.dot(approach.velocity);
        let mut pressing = resting & separation.has_exit() & speed.gt(noise);
        if L::any(pressing & on_corner) {
            // A line at the steepness `s` comes nearer to a point at the distance `d` by about `s² d / 2`.
            let steepness = speed / approach.velocity.max_norm();
            let clearance = distance - self.impact_radius(radius);
            pressing = pressing & (!on_corner | (steepness * steepness * distance).ge(clearance.times(2.0)));
        }
        TimeOfImpact {
            found: toi.found | pressing,
            on_corner: (pressing & on_corner) | (!pressing & toi.on_corner),
            time: L::select(pressing, L::zero(), toi.time),
            normal: Vec2::select(pressing, normal, toi.normal),
        }
    }

    /// Where a touch on a corner only *slips* past it, and the normal of the face that it slips along: the path runs
    /// along that face, and would clear it but for a few units. A ball enters a gap of exactly its width like this.
    #[cfg_attr(optimised, inline(always))]
    pub fn slips(self, toi: &TimeOfImpact<L>, approach: &Approach<L>, radius: L, noise: L) -> (L::Mask, Vec2<L>) {
        let (runs_along, face) = approach.runs_along_face(radius - self.units(SQUEEZE_UNITS), noise, toi.normal);
        // A point could slip into the rectangle itself.
        (runs_along & toi.is_at_corner() & !self.is_point(radius), face)
    }

    /// How near to a seam a hit can be on either tile, for a particle that has come a `displacement` to it.
    #[inline(always)]
    pub fn seam_width(self, displacement: Vec2<L>) -> L {
        self.units(SEAM_UNITS) + displacement.max_norm().times(DISPLACEMENT_ERROR)
    }

    /// Whether the hit of a sweep is far enough from a seam to be on one tile. In a sweep a corner does not yield to a
    /// face. One that is `d` to the side is met about `d² / 2r` later, which rounding must not make up.
    #[inline(always)]
    pub fn is_clear_of_seam(self, from_seam: L, radius: L, displacement: Vec2<L>) -> L::Mask {
        let radius = self.push_radius(radius);
        let blur = (radius + displacement.max_norm()).times(4.0 * DISPLACEMENT_ERROR);
        from_seam.gt(self.seam_width(displacement)) & (from_seam * from_seam).gt(radius * blur)
    }

    /// Whether a particle that lies on a tile is so far from a seam that the corner of the next tile is outside its
    /// skin. A corner that is `d` to the side is about `d² / 2r` further away, and this asks for twice the whole skin.
    #[inline(always)]
    pub fn rests_clear_of_seam(self, from_seam: L, radius: L) -> L::Mask {
        (from_seam * from_seam).gt(self.outer_radius(radius) * self.units(16.0))
    }

    /// How far to look ahead, so that a flight of `duration` with no impact cannot round into a wall.
    #[inline(always)]
    pub fn look_ahead(duration: L) -> L {
        duration.times(1.0 + TIME_ERROR).smaller(L::splat(f32::MAX))
    }

    /// The latest time that is certain to be before a computed one.
    #[inline(always)]
    pub fn surely_before(time: L) -> L {
        time.times(1.0 - TIME_ERROR)
    }

    /// When a particle that reaches the impact radius at `time` was still at the rest radius of the skin that it has
    /// on `arrival`. A move of less than a unit toward the wall is dropped, so that a resting particle keeps its bits.
    #[inline(always)]
    pub fn stop_time(self, arrival: Self, time: L, speed: L) -> L {
        L::short(inlined!(|| {
            let zero = L::zero();
            let stop = Self::surely_before(time) - (arrival.rest_radius(zero) - self.0) / speed;
            L::select((stop * speed).gt(arrival.0), stop, zero)
        }))
    }

    /// Gives a touch on a corner the normal of a face, where rounding could be all that sets the two apart. Rounding
    /// leaves cracks between tiles, and small steps too if they are rotated, and neither may deflect a particle.
    #[inline(always)]
    pub fn bridge(self, normal: Vec2<L>, radius: L, core: &OrientedBox<L>) -> Vec2<L> {
        L::short(inlined!(|| {
            let tilt = tilt(normal);
            // How far the centre is past the face's end, or how far it has sunk below its level.
            let past = tilt * radius;
            let sunk = (tilt * tilt * radius).times(0.5);
            Vec2::select(L::select(core.is_rotated(), sunk, past).le(self.0), nearest_face(normal), normal)
        }))
    }

    /// The order of a particle's impacts. A corner yields to a face that is reached within a unit of it, because at a
    /// seam between tiles only rounding puts the corner first. The delay is at most half the radius, so that the centre
    /// cannot reach the corner meanwhile.
    #[inline(always)]
    pub fn precedence(self, toi: &TimeOfImpact<L>, speed: L, radius: L) -> L {
        L::short(inlined!(|| {
            let delay = self.0.smaller(radius.times(0.5)) / speed;
            L::select(toi.on_corner, (Self::look_ahead(toi.time) + delay).smaller(L::splat(f32::MAX)), toi.time)
        }))
    }
}

/// The sine of the angle between a local normal and that of the nearest face.
#[inline(always)]
pub(crate) fn tilt<L: Lanes>(normal: Vec2<L>) -> L {
    normal.x.abs().smaller(normal.y.abs())
}

#[inline(always)]
fn nearest_face<L: Lanes>(normal: Vec2<L>) -> Vec2<L> {
    let (x_face, y_face) = (Vec2::new(normal.x.sign(), L::zero()), Vec2::new(L::zero(), normal.y.sign()));
    Vec2::select(normal.x.abs().gt(normal.y.abs()), x_face, y_face)
}
