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

use super::{Approach, Body, Disc, Separation, Touch, Vec2};
use crate::lanes::Lanes;

/// One unit of clearance.
#[derive(Clone, Copy)]
pub(crate) struct Skin<L>(pub L);

impl<L: Lanes> Skin<L> {
    /// A computed time is relatively wrong by less than this.
    const TIME_ERROR: f32 = 4.0 * f32::EPSILON;

    /// The unit for coordinates of some magnitude: two to four ulps, and never zero.
    #[inline(always)]
    pub fn at(magnitude: L) -> Self {
        Self((magnitude * L::splat(2.0 * f32::EPSILON)).larger(L::splat(1e-25)))
    }

    /// The unit that a particle starts a step with. Counting in its `stride` keeps the unit from growing between
    /// bounces, unless the stride is so long that it would give a skin out of all proportion.
    #[inline(always)]
    pub fn of_particle(center: Vec2<L>, radius: L, stride: L) -> Self {
        Self::at(center.magnitude() + radius + stride.smaller(radius * L::splat(64.0)))
    }

    #[inline(always)]
    pub fn at_least(self, magnitude: L) -> Self {
        Self(self.0.larger(Self::at(magnitude).0))
    }

    /// A change of frame rounds too, by the distance from the frame's origin and by the way travelled along a slope.
    #[inline(always)]
    pub fn against(self, body: &Body<L>, center: Vec2<L>, stride: L) -> Self {
        let Some(frame) = body.frame else { return self };
        let zero = L::splat(0.0);
        let has_own_origin = frame.origin.nonzero();
        let offset = L::select(has_own_origin, (center - frame.origin).magnitude(), zero);
        let slide = L::select(body.is_turned(), stride.smaller(body.max.x + body.max.y), zero);
        self.at_least(offset.larger(slide))
    }

    #[inline(always)]
    pub fn impact_radius(self, radius: L) -> L {
        radius + self.0
    }

    #[inline(always)]
    pub fn push_radius(self, radius: L) -> L {
        radius + self.0 * L::splat(2.0)
    }

    #[inline(always)]
    pub fn rest_radius(self, radius: L) -> L {
        radius + self.0 * L::splat(3.0)
    }

    #[inline(always)]
    pub fn outer_radius(self, radius: L) -> L {
        radius + self.0 * L::splat(4.0)
    }

    /// `touch`, or one at time 0 for a particle that is resting on the rectangle and presses on it faster than
    /// `noise`. A corner counts only if the path leads into it: the next tile's corner is passed over.
    #[inline(always)]
    pub fn pressing(self, touch: Touch<L>, approach: &Approach<L>, body: &Body<L>, radius: L, noise: L) -> Touch<L> {
        let resting = Disc { center: approach.start, radius: self.outer_radius(radius) }.touches_locally(body);
        if !L::any(resting) {
            return touch;
        }
        let (zero, separation) = (L::splat(0.0), Separation::of(approach.start, body));
        let normal = self.bridge(separation.normal, radius, body);
        let (speed, on_corner) = (-normal.dot(approach.velocity), (normal.x * normal.y).abs().gt(zero));
        let (steepness, clearance) =
            (speed / approach.velocity.magnitude(), separation.distance - self.impact_radius(radius));
        let leads_in = (steepness * steepness * separation.distance).ge(clearance * L::splat(2.0));
        let pressing = resting & separation.has_exit() & speed.gt(noise) & (!on_corner | leads_in);
        Touch {
            found: touch.found | pressing,
            on_corner: (pressing & on_corner) | (!pressing & touch.on_corner),
            time: L::select(pressing, zero, touch.time),
            normal: Vec2::select(pressing, normal, touch.normal),
        }
    }

    /// How far to look ahead, so that a flight of `duration` with no impact cannot round into a wall.
    #[inline(always)]
    pub fn look_ahead(duration: L) -> L {
        (duration * L::splat(1.0 + Self::TIME_ERROR)).smaller(L::splat(f32::MAX))
    }

    /// The latest time that is certain to be before a computed one.
    #[inline(always)]
    pub fn surely_before(time: L) -> L {
        time * L::splat(1.0 - Self::TIME_ERROR)
    }

    /// When a particle that reaches the impact radius at `time` was still at the rest radius of the skin that it has
    /// on `arrival`. A move of less than a unit toward the wall is dropped, so that a resting particle keeps its bits.
    #[inline(always)]
    pub fn stop_time(self, arrival: Self, time: L, speed: L) -> L {
        let zero = L::splat(0.0);
        let stop = Self::surely_before(time) - (arrival.rest_radius(zero) - self.0) / speed;
        L::select((stop * speed).gt(arrival.0), stop, zero)
    }

    /// Gives a touch on a corner the normal of a face, where rounding could be all that sets the two apart. It leaves
    /// cracks between tiles, and steps too if they are turned, and neither may deflect a particle.
    #[inline(always)]
    pub fn bridge(self, normal: Vec2<L>, radius: L, body: &Body<L>) -> Vec2<L> {
        let (zero, size) = (L::splat(0.0), normal.abs());
        let tilt = size.x.smaller(size.y);
        // How far the centre is past the face's end, or how far it has sunk below its level.
        let (past, sunk) = (tilt * radius, tilt * tilt * radius * L::splat(0.5));
        let negligible = L::select(body.is_turned(), sunk, past).le(self.0);
        let face = Vec2::select(size.x.gt(size.y), Vec2::new(normal.x.sign(), zero), Vec2::new(zero, normal.y.sign()));
        Vec2::select(negligible, face, normal)
    }

    /// The order of a particle's impacts. A corner yields to a face that is reached within a unit of it, because at a
    /// seam between tiles only rounding puts the corner first.
    #[inline(always)]
    pub fn precedence(self, touch: &Touch<L>, speed: L, radius: L) -> L {
        let delay = self.0.smaller(radius * L::splat(0.5)) / speed;
        let later = (Self::look_ahead(touch.time) + delay).smaller(L::splat(f32::MAX));
        L::select(touch.on_corner, later, touch.time)
    }
}
