//! The measures and tests of an [`Aabb`] that only the index needs. Those that make a box round its edges outward.

use super::margins::{POSITION_SLACK, VAST, drift, padded, padded_half};
use crate::geometry::{Aabb, Frame, OrientedBox, Vec2};
use crate::lanes::{Lanes, inlined};

impl<L: Lanes> Aabb<L> {
    /// The bounds of a box, rounded outward. A box with a NaN size meets nothing, and one that has overflowed meets
    /// everything.
    #[inline(always)]
    pub fn around_box(center: Vec2<L>, half: Vec2<L>) -> Self {
        L::short(inlined!(|| {
            let half = padded_half(half) + center.abs() * L::splat(POSITION_SLACK);
            let far = Vec2::both(L::select(half.y.positive(), L::splat(f32::INFINITY), L::splat(f32::NAN)));
            Self { min: (center - half).larger(-far), max: (center + half).smaller(far) }
        }))
    }

    /// The centre, and the larger of the half sizes.
    #[inline(always)]
    pub(super) fn center_and_half_size(&self) -> (Vec2<L>, L) {
        let half = self.size() * L::splat(0.5);
        (self.min + half, half.x.larger(half.y))
    }

    /// Where a rotated rectangle, grown by its `rounding`, is apart from this box along one of the rectangle's own
    /// axes.
    #[inline(always)]
    pub(super) fn misses_rotated(&self, core: &OrientedBox<L>, rounding: L) -> L::Mask {
        let Some(Frame { origin, axis }) = core.frame else { return L::everywhere(false) };
        let center = (self.min + self.max) * L::splat(0.5);
        let half = (self.max - self.min) * L::splat(0.5);
        let size = core.max.taxicab_norm() + half.taxicab_norm() + rounding;
        let margin =
            padded(rounding, size + size) + (center.max_norm() + origin.max_norm()).times(4.0 * POSITION_SLACK);
        let spread = Vec2::new(half.dot(axis.abs()), half.dot(axis.perp().abs()));
        let gap = core.local_point(center).abs() - core.max - spread;
        core.is_rotated() & (gap.x.gt(margin) | gap.y.gt(margin))
    }

    /// The same as [`meets`](Self::meets) for an `other` that moves at up to `speed` along each axis for `dt`.
    #[inline(always)]
    pub(super) fn meets_moving(&self, other: &Self, speed: L, dt: f32) -> L::Mask {
        let displacement = Vec2::both(drift(speed, dt));
        // Infinities that cancel give a NaN. Clamping replaces that edge with an infinite one.
        let far = Vec2::splat([f32::INFINITY; 2]);
        let reach = Self { min: (self.min - displacement).larger(-far), max: (self.max + displacement).smaller(far) };
        reach.meets(other) & self.min.le(self.max)
    }

    /// The swept AABB: all that a collider with these bounds covers in `dt`. The motion is a quad of the store's motion
    /// column. A spinner may go in any direction at its top `speed`.
    #[inline(always)]
    pub(super) fn swept(&self, [vx, vy, rate, speed]: [L; 4], dt: f32) -> Self {
        L::short(inlined!(|| {
            let displacement = Vec2::new(vx, vy) * L::splat(dt);
            let furthest = drift(speed, dt);
            let margin = Vec2::both(L::select(rate.abs().positive(), furthest, padded(L::zero(), furthest)));
            // Infinities that cancel give a NaN. Clamping replaces that edge with an infinite one.
            let far = Vec2::splat([f32::INFINITY; 2]);
            let min = (self.min + (displacement.smaller(Vec2::zero()) - margin)).larger(-far);
            let max = (self.max + (displacement.larger(Vec2::zero()) + margin)).smaller(far);
            Self { min, max }
        }))
    }
}

impl Aabb {
    /// The box that holds one point and nothing else.
    #[inline]
    pub(super) fn at_point(point: Vec2<f32>) -> Self {
        Self { min: point, max: point }
    }

    /// Moves each edge outward by `reach`, and by enough more to cover rounding.
    #[inline]
    pub fn padded(&self, reach: f32) -> Self {
        let by = padded(reach, reach * 2.0);
        let outward = |edge: f32| {
            let edge = edge.larger(f32::MIN);
            edge + (by + edge.abs() * POSITION_SLACK)
        };
        Self::from_edges([-outward(-self.min.x), -outward(-self.min.y), outward(self.max.x), outward(self.max.y)])
    }

    /// Limits the edges to [`VAST`], so that they can be added and subtracted without overflow.
    #[inline]
    pub fn clamped(&self) -> Self {
        Self::from_edges(self.edges().map(|edge| edge.within(-VAST, VAST)))
    }

    /// The centre, which is finite even for endless bounds.
    #[inline]
    pub fn center(&self) -> Vec2<f32> {
        let Self { min, max } = self.clamped();
        (min + max) * 0.5
    }

    /// The width plus the height, which is finite even for endless bounds.
    #[inline]
    pub fn half_perimeter(&self) -> f32 {
        let size = self.clamped().size();
        size.x + size.y
    }
}

/// The width and the height of the bounds of some points.
#[inline]
pub(super) fn spread(points: impl Iterator<Item = Vec2<f32>>) -> Vec2<f32> {
    points.fold(Aabb::EMPTY, |all, point| all.union(&Aabb::at_point(point))).size()
}
