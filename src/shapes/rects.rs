//! Rectangles in columns, for row-by-row calls.
//!
//! The columns are read-only, because the kernels rely on what the constructors of single rectangles ensure.

use super::shape_columns::{ShapeColumns, vec_like};
use super::{Rect, RotatedRect};

/// Axis-aligned rectangles, stored a column an edge. As a target, rectangle *i* meets circle *i* and no other: for a
/// whole level, use a [`RectIndex`](crate::RectIndex).
///
/// ```
/// use circle_rect as cr;
///
/// let slots: cr::Rects = (0..4).map(|i| cr::Rect::from_xywh(i as f32 * 10.0, 0.0, 8.0, 8.0)).collect();
/// let mut under_cursor = Vec::new();
/// cr::batch_intersect(&cr::Circle::new([19.0, 4.0], 1.0), &slots, &mut under_cursor)?;
/// assert_eq!(under_cursor, [false, true, true, false]);
/// # Ok::<(), cr::Error>(())
/// ```
#[derive(Clone, PartialEq)]
pub struct Rects(ShapeColumns<4>);

vec_like!(Rects of Rect, Rect::edges, Rect::from_edges);

impl Rects {
    /// The columns `[min_x, min_y, max_x, max_y]`.
    #[inline(always)]
    pub fn columns(&self) -> [&[f32]; 4] {
        self.0.columns()
    }
}

/// Rotated rectangles, stored a column a field. As a target it works like [`Rects`].
#[derive(Clone, PartialEq)]
pub struct RotatedRects(ShapeColumns<6>);

vec_like!(RotatedRects of RotatedRect, RotatedRect::fields, RotatedRect::from_fields);

impl RotatedRects {
    /// The columns `[center_x, center_y, half_x, half_y, cos, sin]`.
    #[inline(always)]
    pub fn columns(&self) -> [&[f32]; 6] {
        self.0.columns()
    }
}
