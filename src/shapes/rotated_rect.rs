//! The rectangle at an angle.

use super::{Rect, Shape};

/// A solid rectangle turned about its centre. Angles are in radians, and a positive one turns +x toward +y.
///
/// A negative half size gives the same rectangle. If any input is NaN or infinite then every field is NaN, and the
/// rectangle hits nothing.
///
/// ```
/// use circle_rect as cr;
///
/// let ramp = cr::RotatedRect::new([0.0, 0.0], [5.0, 0.5], 45_f32.to_radians());
/// assert!(cr::Circle::new([3.0, 3.0], 0.1).intersects(&ramp));
/// assert!(!cr::Circle::new([3.0, -3.0], 0.1).intersects(&ramp));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RotatedRect {
    center: [f32; 2],
    half: [f32; 2],
    axis: [f32; 2],
}

impl RotatedRect {
    /// The rectangle that reaches `half` to each side of `center`, and is then turned by `angle`.
    pub fn new(center: [f32; 2], half: [f32; 2], angle: f32) -> Self {
        // The standard library's sine and cosine differ between platforms.
        let (sin, cos) = libm::sincosf(angle);
        Self::from_unit_axis(center, half, [cos, sin])
    }

    /// The same from the direction `[cos, sin]` of the rectangle's own x axis, which may have any length. A zero axis
    /// gives a rectangle that hits nothing.
    pub fn from_axis(center: [f32; 2], half: [f32; 2], axis: [f32; 2]) -> Self {
        let [x, y] = axis.map(f64::from);
        let length = libm::sqrt(x * x + y * y);
        // Normalising an axis that is already as close as rounding allows could change its last bit.
        let unit = (length - 1.0).abs() <= f64::from(f32::EPSILON);
        Self::from_unit_axis(center, half, if unit { axis } else { [(x / length) as f32, (y / length) as f32] })
    }

    fn from_unit_axis(center: [f32; 2], half: [f32; 2], axis: [f32; 2]) -> Self {
        let rect = Self { center, half: half.map(f32::abs), axis };
        if rect.fields().iter().all(|field| field.is_finite()) { rect } else { Self::from_fields([f32::NAN; 6]) }
    }

    /// The centre.
    #[inline]
    pub const fn center(&self) -> [f32; 2] {
        self.center
    }

    /// Half the width and half the height, along the rectangle's own axes.
    #[inline]
    pub const fn half(&self) -> [f32; 2] {
        self.half
    }

    /// The cosine and sine of the angle.
    #[inline]
    pub const fn axis(&self) -> [f32; 2] {
        self.axis
    }

    /// The smallest axis-aligned rectangle around this one, up to rounding.
    #[inline]
    pub fn bounds(&self) -> Rect {
        let [half_x, half_y] = self.half;
        let [cos, sin] = self.axis.map(f32::abs);
        Rect::from_center_half(self.center, [half_x * cos + half_y * sin, half_x * sin + half_y * cos])
    }

    /// The point of the rectangle that is nearest to `point`: that point itself if it is inside, and NaN if either has
    /// a NaN.
    #[inline]
    pub fn closest_point(&self, point: [f32; 2]) -> [f32; 2] {
        Shape::from(*self).closest_point(point)
    }

    /// For fields that came from [`fields`](Self::fields).
    #[inline]
    pub(crate) const fn from_fields([x, y, half_x, half_y, cos, sin]: [f32; 6]) -> Self {
        Self { center: [x, y], half: [half_x, half_y], axis: [cos, sin] }
    }

    #[inline]
    pub(crate) const fn fields(&self) -> [f32; 6] {
        [self.center[0], self.center[1], self.half[0], self.half[1], self.axis[0], self.axis[1]]
    }
}

impl Default for RotatedRect {
    /// A point at the origin, not turned.
    fn default() -> Self {
        Rect::default().rotated(0.0)
    }
}
