//! The axis-aligned rectangle.

use super::{RotatedRect, Shape};
use crate::lanes::Quad;

/// A solid axis-aligned rectangle, stored as its edges.
///
/// It may have no width or height, and its edges may be infinite. Swapped corners or a negative size give the same
/// rectangle. If any input is NaN then every edge is, and the rectangle hits nothing.
///
/// ```
/// use circle_rect as cr;
///
/// let door = cr::Rect::from_xywh(8.0, 6.0, -4.0, -2.0);
/// assert_eq!(door, cr::Rect::from_center_half([6.0, 5.0], [2.0, 1.0]));
/// assert_eq!(door.closest_point([0.0, 5.5]), [4.0, 5.5]);
///
/// let ground = cr::Rect::from_corners([f32::NEG_INFINITY; 2], [f32::INFINITY, 0.0]);
/// assert!(cr::Circle::new([1e9, 0.5], 0.5).intersects(&ground));
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rect {
    min: [f32; 2],
    max: [f32; 2],
}

impl Rect {
    /// The rectangle with these two opposite corners, in either order.
    #[inline]
    pub const fn from_corners([ax, ay]: [f32; 2], [bx, by]: [f32; 2]) -> Self {
        if ax.is_nan() | ay.is_nan() | bx.is_nan() | by.is_nan() {
            return Self::from_edges([f32::NAN; 4]);
        }
        // Not `min` and `max`, whose choice between the two zeros depends on the platform.
        let (min_x, max_x) = if bx < ax { (bx, ax) } else { (ax, bx) };
        let (min_y, max_y) = if by < ay { (by, ay) } else { (ay, by) };
        Self::from_edges([min_x, min_y, max_x, max_y])
    }

    /// The rectangle with one *corner* at `(x, y)` and the opposite one at `(x + width, y + height)`.
    #[inline]
    pub const fn from_xywh(x: f32, y: f32, width: f32, height: f32) -> Self {
        Self::from_corners([x, y], [x + width, y + height])
    }

    /// The rectangle that reaches `half` to each side of `center`.
    #[inline]
    pub const fn from_center_half(center: [f32; 2], half: [f32; 2]) -> Self {
        let [x, y] = center;
        let [half_x, half_y] = half;
        Self::from_corners([x - half_x, y - half_y], [x + half_x, y + half_y])
    }

    /// The corner with the lowest coordinates.
    #[inline]
    pub const fn min(&self) -> [f32; 2] {
        self.min
    }

    /// The corner with the highest coordinates.
    #[inline]
    pub const fn max(&self) -> [f32; 2] {
        self.max
    }

    /// The centre, rounded. It is not finite if an edge is not.
    #[inline]
    pub const fn center(&self) -> [f32; 2] {
        [self.min[0].midpoint(self.max[0]), self.min[1].midpoint(self.max[1])]
    }

    /// Half the width and half the height.
    #[inline]
    pub const fn half(&self) -> [f32; 2] {
        [self.max[0].midpoint(-self.min[0]), self.max[1].midpoint(-self.min[1])]
    }

    /// This rectangle turned about its centre by `angle` radians, from +x toward +y. If an edge is infinite, the result
    /// hits nothing.
    pub fn rotated(&self, angle: f32) -> RotatedRect {
        RotatedRect::new(self.center(), self.half(), angle)
    }

    /// The point of the rectangle that is nearest to `point`: that point itself if it is inside, and NaN if either has
    /// a NaN.
    #[inline]
    pub fn closest_point(&self, point: [f32; 2]) -> [f32; 2] {
        Shape::from(*self).closest_point(point)
    }

    /// The smallest rectangle that holds three points.
    #[inline]
    pub(crate) const fn around([a, b, c]: [[f32; 2]; 3]) -> Self {
        let Self { min, max } = Self::from_corners(a, b);
        Self::from_corners(Self::from_corners(min, c).min, Self::from_corners(max, c).max)
    }

    /// For edges that came from [`edges`](Self::edges).
    #[inline]
    pub(crate) const fn from_edges([min_x, min_y, max_x, max_y]: Quad) -> Self {
        Self { min: [min_x, min_y], max: [max_x, max_y] }
    }

    #[inline]
    pub(crate) const fn edges(&self) -> Quad {
        [self.min[0], self.min[1], self.max[0], self.max[1]]
    }
}
