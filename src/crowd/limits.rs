//! The velocities that a push may leave a particle with.
//!
//! Springs that are stiff enough to bear a pile would blow up particles that are born in overlap, and throw back a pile
//! that lands. So no push makes a particle faster than all that it touches, nor slower along its way, nor turns it
//! further aside. These limits are widened only within a gentle speed, so no chain of pushes can build up a greater
//! one. They are along and across the particle's own way, so they turn with the scene.
//!
//! What a push has in *excess* of the limits still moves the particle in this substep, or presses it on a wall. Then it
//! is taken back, and leaves no velocity behind.

use crate::geometry::{Aabb, Vec2};
use crate::lanes::Lanes;

/// The step rounds an excess by a few epsilons. In a very short substep that would be a great speed.
const EXCESS_SLACK: f32 = 1.0 + 16.0 * f32::EPSILON;

/// The range of some velocities, as a particle a lane sees them.
#[derive(Clone, Copy)]
pub(super) struct Limits<L> {
    /// The unit vector of the particle's way.
    pub heading: Vec2<L>,
    /// Along and across that.
    pub range: Aabb<L>,
    pub top_speed_squared: L,
}

impl<L: Lanes> Limits<L> {
    /// Those of a particle's own `velocity` alone.
    #[inline(always)]
    pub fn of(velocity: Vec2<L>) -> Self {
        let squared = velocity.dot(velocity);
        let has_heading = squared.ge(L::splat(f32::MIN_POSITIVE)) & squared.finite();
        let heading = Vec2::select(has_heading, velocity * (L::splat(1.0) / squared.sqrt()), Vec2::splat([1.0, 0.0]));
        let local = local(heading, velocity);
        Self { heading, range: Aabb { min: local, max: local }, top_speed_squared: squared }
    }

    /// With another `velocity`, unless that is NaN.
    #[inline(always)]
    pub fn including(self, velocity: Vec2<L>) -> Self {
        let local = local(self.heading, velocity);
        Self {
            heading: self.heading,
            range: Aabb { min: local.smaller(self.range.min), max: local.larger(self.range.max) },
            top_speed_squared: velocity.dot(velocity).larger(self.top_speed_squared),
        }
    }

    /// With a `share` of the range. Where that is slow, it is widened by at most `most`, as far as it stays within a
    /// `gentle` speed. Both are about its middle, so that two particles that meet head-on keep their momentum.
    #[inline(always)]
    pub fn for_push(self, share: L, gentle: L, most: L) -> Self {
        // Adding zero turns -0 into 0, as the order in which velocities were included could decide between those.
        let middle = (self.range.min + self.range.max) * L::splat(0.5) + Vec2::zero();
        let speed = middle.length();
        let widening = (gentle - speed).smaller(most).larger(L::zero());
        let half = ((self.range.max - middle) * share).larger(Vec2::both(widening));
        let gentle_speed = (speed + widening).smaller(gentle);
        Self {
            heading: self.heading,
            range: Aabb { min: middle - half, max: middle + half },
            top_speed_squared: self.top_speed_squared.larger(gentle_speed * gentle_speed),
        }
    }

    /// A velocity within the limits that is near to one that is `wanted`, and the same bits if that is within them.
    #[inline(always)]
    pub fn allow(&self, wanted: Vec2<L>) -> Vec2<L> {
        let local = local(self.heading, wanted);
        let turned = self.moved(wanted, local, self.clamp(local));
        no_faster(turned, self.top_speed_squared)
    }

    /// The `velocity` with which a particle has ended the substep, less what the level has left of its `excess`. A wall
    /// that has pushed it past the limits has done so against the excess, and that stays.
    #[inline(always)]
    pub fn without_excess(&self, velocity: Vec2<L>, excess: Vec2<L>) -> Vec2<L> {
        let slack = Vec2::both(excess.taxicab_norm().times(EXCESS_SLACK - 1.0));
        let before = local(self.heading, velocity);
        let with_none = before - local(self.heading, excess);
        let after =
            self.clamp(before).larger(before.smaller(with_none - slack)).smaller(before.larger(with_none + slack));

        let from_excess = L::select(velocity.dot(excess).positive(), excess.length().times(EXCESS_SLACK), L::zero());
        let from_level = (velocity.length() - from_excess).larger(L::zero());
        no_faster(self.moved(velocity, before, after), self.top_speed_squared.larger(from_level * from_level))
    }

    #[inline(always)]
    pub fn fields(&self) -> [L; 7] {
        let Self { heading, range: Aabb { min, max }, top_speed_squared } = *self;
        [heading.x, heading.y, min.x, min.y, max.x, max.y, top_speed_squared]
    }

    #[inline(always)]
    pub fn from_fields([x, y, edges @ .., top_speed_squared]: [L; 7]) -> Self {
        Self { heading: Vec2::new(x, y), range: Aabb::from_edges(edges), top_speed_squared }
    }

    /// For a velocity along and across the heading.
    #[inline(always)]
    fn clamp(&self, local: Vec2<L>) -> Vec2<L> {
        local.within(self.range.min, self.range.max)
    }

    /// A `velocity` whose parts along and across the heading have gone from `before` to `after`.
    #[inline(always)]
    fn moved(&self, velocity: Vec2<L>, before: Vec2<L>, after: Vec2<L>) -> Vec2<L> {
        Vec2::select((after - before).nonzero(), self.heading * after.x + self.heading.perp() * after.y, velocity)
    }
}

/// The parts of a vector along and across a `heading`.
#[inline(always)]
fn local<L: Lanes>(heading: Vec2<L>, vector: Vec2<L>) -> Vec2<L> {
    Vec2::new(vector.dot(heading), vector.dot(heading.perp()))
}

#[inline(always)]
fn no_faster<L: Lanes>(velocity: Vec2<L>, top_speed_squared: L) -> Vec2<L> {
    let squared = velocity.dot(velocity);
    let is_faster = squared.gt(top_speed_squared);
    if L::any(is_faster) {
        Vec2::select(is_faster, velocity * (top_speed_squared / squared).sqrt(), velocity)
    } else {
        velocity
    }
}
