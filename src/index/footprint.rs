//! The area from which a collider can be hit. A grid lists the collider in every cell that this area covers.

use super::margins::{POSITION_SLACK, padded};
use crate::geometry::{Aabb, Frame, OrientedBox, Vec2};
use crate::lanes::Lanes;
use crate::shapes::RotatedRect;

/// The centres from which a box with half sizes up to some reach can meet a rectangle.
#[derive(Clone, Copy)]
pub(crate) struct Footprint {
    pub bounds: Aabb,
    /// For a rotated rectangle, the same rectangle grown by the reach. It fits more closely than the bounds do.
    pub rotated: Option<RotatedFootprint>,
}

#[derive(Clone, Copy)]
pub(crate) struct RotatedFootprint {
    pub center: Vec2<f32>,
    /// The half sizes along the rectangle's own axes.
    pub half: Vec2<f32>,
    /// The cosine and the sine of its angle.
    pub axis: Vec2<f32>,
}

impl Footprint {
    #[inline(always)]
    pub fn new(core: &OrientedBox<f32>, reach: f32) -> Self {
        let OrientedBox { min, max, frame } = *core;
        match frame {
            Some(frame) => Self::of_rotated(frame, max, reach),
            None => Self::around(Aabb { min, max }, reach),
        }
    }

    #[inline]
    fn of_rotated(Frame { origin: center, axis }: Frame<f32>, max: Vec2<f32>, reach: f32) -> Self {
        let [half_x, half_y] = [max.x, max.y].map(|half| padded(half, max.x + max.y).smaller(f32::MAX));
        let edges = RotatedRect::from_fields([center.x, center.y, half_x, half_y, axis.x, axis.y]).bounds().edges();
        let reach = with_skin(reach, center);
        let margin = padded(reach, reach * 2.0) * axis.taxicab_norm();
        Self {
            bounds: Aabb::from_edges(edges).padded(reach),
            rotated: Some(RotatedFootprint { center, half: Vec2::new(half_x + margin, half_y + margin), axis }),
        }
    }

    /// The bounds of the footprint of a triangle, whose `corners` have these bounds and which has this `core` around
    /// it. Its margins are those of that rectangle.
    pub fn bounds_of_triangle(core: &OrientedBox<f32>, corners: Aabb, reach: f32) -> Aabb {
        corners.padded(with_skin(padded(reach, core.max.x + core.max.y), corners.min.abs().larger(corners.max.abs())))
    }

    /// The footprint of an axis-aligned box.
    #[inline]
    pub fn around(bounds: Aabb, reach: f32) -> Self {
        Self { bounds: bounds.padded(reach), rotated: None }
    }

    #[inline]
    pub fn size(&self) -> Size {
        let of_bounds = self.bounds.size();
        let own = self.rotated.map_or(of_bounds, |rotated| rotated.half * 2.0);
        Size { width: own.x, height: own.y, half_perimeter: of_bounds.x + of_bounds.y }
    }

    /// For a rotated footprint, a function from two heights to its least and greatest x between them.
    #[inline]
    pub fn spans(&self) -> Option<impl Fn([f64; 2]) -> [f32; 2]> {
        let RotatedFootprint { center, half, axis } = self.rotated?;
        let [x, y] = [center.x, center.y].map(f64::from);
        let [half_x, half_y] = [half.x, half.y].map(f64::from);
        let [cos, sin] = [axis.x, axis.y].map(f64::from);
        // The footprint is where two strips cross, each of them `|a dx + b dy| <= half`.
        let strips = [(cos, sin, half_x), (-sin, cos, half_y)].map(|(a, b, half)| (b / a, half / a.abs()));
        Some(move |heights: [f64; 2]| {
            strips.iter().fold([self.bounds.min.x, self.bounds.max.x], |[left, right], (slope, width)| {
                let [first, second] = heights.map(|height| x - (height - y) * slope);
                let [least, most] = if first < second { [first, second] } else { [second, first] };
                // A horizontal strip gives an infinity or a NaN, and leaves the bounds as they are.
                [((least - width) as f32).larger(left), ((most + width) as f32).smaller(right)]
            })
        })
    }
}

/// A reach that covers the skin of a rotated rectangle. That grows with the distance of its `center` from the origin,
/// on both axes, and is doubled for a point.
#[inline]
fn with_skin(reach: f32, center: Vec2<f32>) -> f32 {
    reach + center.max_norm() * (3.0 * POSITION_SLACK)
}

/// The measures of a [`Footprint`] that decide how many cells it covers.
#[derive(Clone, Copy, Default)]
pub(crate) struct Size {
    /// The width and the height are along the footprint's own axes.
    pub width: f32,
    pub height: f32,
    /// The width plus the height of its axis-aligned bounds. It is infinite for an endless footprint.
    pub half_perimeter: f32,
}

impl Size {
    /// About how many square cells the footprint covers, given how many of them make a unit of length.
    #[inline]
    pub fn cells(self, per_unit: f32) -> f32 {
        (self.width * per_unit) * (self.height * per_unit) + self.half_perimeter * per_unit + 1.0
    }
}
