//! The values that users hold: single shapes, columns of them, and the records that calls write.

mod circle;
mod circles;
mod collider;
mod column;
mod hit_mask;
mod outline;
mod particles;
mod records;
mod rect;
mod rects;
mod response;
mod rotated_rect;
mod shape;
mod shape_columns;

pub use circle::Circle;
pub use circles::{CircleSlices, Circles};
pub use collider::Collider;
pub use hit_mask::HitMask;
pub use particles::{InterleavedParticles, Particle, Particles};
pub use records::{Contact, Impact, Impulse, MAX_ROWS, Pair};
pub use rect::Rect;
pub use rects::{Rects, RotatedRects};
pub use response::Response;
pub use rotated_rect::RotatedRect;
pub use shape::{AnyRect, Shape};

pub(crate) use circles::Radii;
pub(crate) use response::is_restitution;
pub(crate) use shape::Core;

use crate::lanes::Lanes;

/// What [`is_finite_and_not_negative`] asks for, in words.
const FINITE_AND_NOT_NEGATIVE: &str = "finite and not negative";

/// The coordinate of a point that is not finite, if either is.
#[inline]
fn coordinate_at_fault([x, y]: [f32; 2]) -> f32 {
    if x.is_finite() { y } else { x }
}

/// Where a reach, a time step or a coefficient is usable: finite, and not negative.
#[inline(always)]
pub(crate) fn is_finite_and_not_negative<L: Lanes>(value: L) -> L::Mask {
    value.ge(L::zero()) & value.le(L::splat(f32::MAX))
}
