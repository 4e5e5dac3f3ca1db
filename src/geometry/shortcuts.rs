//! Cheaper answers about a cast and an obstacle, for the passes that keep a circle in its lane.
//!
//! Each rests on the first step of the full formula: the time at which the centre enters the box that is grown by the
//! radius. No touch comes before that, and one on a face comes just then.

use super::approach::Entry;
use super::cast_pair::UNDERFLOW;
use super::{CastPair, Disc, Hit, TimeOfImpact, Vec2};
use crate::lanes::Lanes;

/// A circle that is so much larger misses a corner only if the real one does, however both round.
const INFLATION: f32 = 1.0 + 64.0 * f32::EPSILON;
/// A centre that reaches the plane of a face this many radii past its end clears the corner by an eighth of the radius,
/// times the sine of its path. If it heads for the plane faster than so many times the noise, that is ten times the
/// rounding.
const PASSING_RADII: f32 = 1.125;
const PASSING_NOISES: f32 = 64.0;

impl<L: Lanes> CastPair<'_, L> {
    /// The [time of impact](Self::time_of_impact) where that is simple, with the same bits but no point.
    ///
    /// The hit is `found` only if it is on a face. In the other lanes its order is a lower bound: infinite for a miss,
    /// and negative where the particle needs more than an impact.
    #[cfg_attr(optimised, inline(always))]
    pub fn face_impact(&self, rests: bool) -> Hit<L> {
        let Self { skin, radius, ref approach, obstacle, .. } = *self;
        let impact_radius = skin.impact_radius(radius);
        let gap = approach.gap();
        let is_resting = Disc::spans(skin.outer_radius(radius), gap.dot(gap)) & L::everywhere(rests);
        let has_lost_skin = Disc::spans(skin.push_radius(radius), gap.dot(gap));
        let needs_more = has_lost_skin | (is_resting & gap.x.smaller(gap.y).positive()) | obstacle.spins();

        let Entry { time, by_x } = approach.entry(impact_radius);
        let (normal, speed) = approach.face(by_x);
        let arrives = time.positive();
        let is_closing = speed.gt(self.noise());
        let time = L::select(is_resting & is_closing, L::zero(), time);
        let (is_level, is_past) = approach.is_level_or_past_face(by_x, time, impact_radius.times(PASSING_RADII));
        let passes_by = is_past & speed.gt(self.noise().times(PASSING_NOISES));
        let may_hit = time.le(approach.duration) & approach.has_not_left(impact_radius) & !passes_by;
        let mut found = may_hit & arrives & is_level & !needs_more;
        if let Some(one_way) = &self.one_way {
            found = found
                & (!obstacle.is_one_way() | (one_way.is_sharp & normal.dot(one_way.outward).positive() & is_closing));
        }

        let order = L::select(needs_more, L::splat(-1.0), L::select(may_hit, time, L::splat(f32::INFINITY)));
        let normal = self.part.world_vector(normal);
        let hit = Hit { found, time: order, order, normal, speed, skin, ..Hit::nothing() };
        Hit { found: found & !self.stubs(&hit), ..hit }
    }

    /// The point of a [face impact](Self::face_impact) at this `time`.
    #[inline(always)]
    pub fn point_on_face(&self, time: L) -> Vec2<L> {
        let (normal, _) = self.approach.face(self.approach.entry(self.skin.impact_radius(self.radius)).by_x);
        self.hit(&TimeOfImpact { found: L::everywhere(true), on_corner: L::everywhere(false), time, normal }).point
    }

    /// A test that is true wherever there is an impact. Unlike [`is_near`](Self::is_near) it is false for a particle
    /// that slides along a face, whose speed toward that is only rounding.
    #[cfg_attr(optimised, inline(always))]
    pub fn may_hit(&self) -> L::Mask {
        let radius = self.radius + L::splat(UNDERFLOW);
        let (ahead, behind) = (self.skin.outer_radius(radius), self.skin.impact_radius(radius));
        self.approach.may_touch_faster_than(self.noise(), ahead, behind) | self.obstacle.spins()
    }

    /// Whether the particle has left the obstacle behind at some `time`, with all its skin.
    #[inline(always)]
    pub fn has_passed(&self, time: L) -> L::Mask {
        self.approach.is_past(self.skin.outer_radius(self.radius), time)
    }

    /// A time that the hit of a [sweep](Self::sweep) does not come before, if none comes before the time `from`. It is
    /// infinite if there is surely no hit.
    #[cfg_attr(optimised, inline(always))]
    pub fn earliest_touch(&self, from: L) -> L {
        let radius = self.sweep_radius().times(INFLATION) + L::splat(UNDERFLOW);
        let time = self.approach.entry(radius).time.larger(from);
        let time = L::select(self.approach.is_past(radius, time), L::splat(f32::INFINITY), time);
        L::select(self.obstacle.spins(), from, time)
    }
}
