//! The margins that cover rounding errors.
//!
//! The index must propose every pair that a kernel would accept, and kernels round. So the index pads every length and
//! every position by the margins here.

use crate::geometry::{Cast, Vec2};
use crate::lanes::{Lanes, ROUNDER};

/// Covers errors in proportion to a length: a radius, a path, the size of a rotated rectangle.
const LENGTH_SLACK: f32 = 64.0 * f32::EPSILON;
/// Covers errors in proportion to a coordinate.
pub(super) const POSITION_SLACK: f32 = 4.0 * f32::EPSILON;
/// The same for a path: twice that for its skin, and once more for the rounding of its box.
pub(super) const PATH_SLACK: f32 = 4.0 * POSITION_SLACK;
/// The least padding. The square of a shorter gap underflows, so a kernel may count such a gap as touching.
const SHORTEST: f32 = 2e-19;
/// The largest magnitude that the index computes sizes and centres with: sums of a few dozen do not overflow.
pub(super) const VAST: f32 = 1e37;

/// The nearest whole number in the low bits, for a value clamped to `furthest`, which is at most
/// [`ROUNDER_RANGE`](crate::lanes::ROUNDER_RANGE).
#[inline(always)]
pub(super) fn rounded_bits<L: Lanes>(value: L, furthest: f32) -> L::Ints {
    (value.within(L::splat(-furthest), L::splat(furthest)) + L::splat(ROUNDER)).to_bits()
}

/// A length plus a margin for rounding errors in proportion to `scale`.
#[inline(always)]
pub(super) fn padded<L: Lanes>(length: L, scale: L) -> L {
    length + (scale.times(LENGTH_SLACK) + L::splat(SHORTEST))
}

/// The half sizes of a box, each [`padded`] in proportion to the larger one.
#[inline(always)]
pub(super) fn padded_half<L: Lanes>(half: Vec2<L>) -> Vec2<L> {
    let size = half.x.larger(half.y);
    Vec2::new(padded(half.x, size), padded(half.y, size))
}

/// How far inside a window the centre of a cast must stay, if it is at `point` there. The window itself allows for the
/// rounding of lengths within it.
#[inline(always)]
pub(super) fn window_margin<L: Lanes>(cast: &Cast<L>, point: Vec2<L>) -> L {
    let radius = cast.skin.outer_radius(cast.disc.radius);
    padded(radius, radius) + cast.disc.center.max_norm().larger(point.max_norm()).times(PATH_SLACK)
}

/// How far along an axis something may get in `dt` at `speed`. It is padded, because the skin of a mover grows with its
/// displacement.
#[inline(always)]
pub(super) fn drift<L: Lanes>(speed: L, dt: f32) -> L {
    speed.times(padded(dt, dt).smaller(f32::MAX))
}

/// The margin that a spinner needs for its skin, on top of any other, given the magnitude of its pivot and its longest
/// arm.
pub(super) fn spin_margin(pivot: f32, arm: f32) -> f32 {
    padded(0.0, pivot) + padded(0.0, arm)
}
