//! The values that users hold: single shapes, columns of them, and the records that calls write.

mod circle;
mod circles;
mod collider;
mod hit_mask;
mod particles;
mod records;
mod rect;
mod rects;
mod response;
mod rotated_rect;
mod shape;
mod table;

pub use circle::Circle;
pub use circles::{CircleSlices, Circles};
pub use collider::Collider;
pub use hit_mask::HitMask;
pub use particles::{Particle, Particles};
pub use records::{Contact, Impact, MAX_ROWS, Pair};
pub use rect::Rect;
pub use rects::{Rects, RotatedRects};
pub use response::Response;
pub use rotated_rect::RotatedRect;
pub use shape::{AnyRect, Shape};

pub(crate) use circles::Radii;

/// Whether a reach, a time step or a coefficient is usable: finite, and not negative.
pub(crate) fn is_amount(value: f32) -> bool {
    (0.0..=f32::MAX).contains(&value)
}
