//! How far a point is from a rectangle's boundary, and in which direction.

use super::{OrientedBox, Vec2};
use crate::lanes::{Lanes, inlined};

/// The distance and the direction between a point and a rectangle's boundary, in the rectangle's frame.
#[derive(Clone, Copy)]
pub(crate) struct Separation<L> {
    /// Negative inside.
    pub distance: L,
    /// Outward, and of unit length.
    pub normal: Vec2<L>,
}

impl<L: Lanes> Separation<L> {
    /// For a point past both pairs of faces, the nearest feature is a corner. Anywhere else, inside too, it is the face
    /// that the point is furthest beyond. Ties go to y over x, and to the upper edge over the lower.
    #[cfg_attr(optimised, inline(always))]
    pub fn of(local: Vec2<L>, core: &OrientedBox<L>) -> Self {
        L::short(inlined!(|| {
            let (below, above) = (core.min - local, local - core.max);
            let beyond = below.larger(above);
            let (zero, one) = (L::zero(), L::splat(1.0));
            let side = Vec2::new(L::select(below.x.gt(above.x), -one, one), L::select(below.y.gt(above.y), -one, one));
            let face = Self {
                distance: beyond.x.larger(beyond.y),
                normal: Vec2::select(beyond.x.gt(beyond.y), Vec2::new(side.x, zero), Vec2::new(zero, side.y)),
            };

            // A square that has underflowed or overflowed would not give a normal of unit length.
            let squared = beyond.dot(beyond);
            let at_corner = beyond.x.smaller(beyond.y).gt(zero)
                & squared.ge(L::splat(f32::MIN_POSITIVE))
                & squared.le(L::splat(f32::MAX));
            if !L::any(at_corner) {
                return face;
            }
            let distance = L::select(at_corner, squared, one).sqrt();
            let normal = Vec2::new(side.x * beyond.x, side.y * beyond.y).over(distance);
            Self {
                distance: L::select(at_corner, distance, face.distance),
                normal: Vec2::select(at_corner, normal, face.normal),
            }
        }))
    }

    /// False for the whole plane, which has no boundary to leave by.
    #[inline(always)]
    pub fn has_exit(self) -> L::Mask {
        self.distance.finite()
    }
}
