//! The branchless abs / clamp / distance-squared test.
//!
//! Clamp the centre to the rectangle, take the gap along each axis, and compare the squared distance with the squared
//! radius. In a rotated rectangle's frame the edges are `±half`, where the gap `|p - clamp(p)|` is the textbook
//! `max(|p| - half, 0)` to the bit.
//!
//! Bad input needs no test of its own. A NaN centre reaches the comparison through the subtraction, and a NaN
//! rectangle through its upper edges, which `clamp` takes last. An infinite centre gives an infinite or NaN gap.
//! Squaring the radius as `r * |r|` keeps a negative one negative.

use super::{OrientedBox, Vec2};
use crate::lanes::{Lanes, inlined};

/// A circle a lane.
#[derive(Clone, Copy)]
pub(crate) struct Disc<L> {
    pub center: Vec2<L>,
    pub radius: L,
}

impl<L: Lanes> Disc<L> {
    #[inline(always)]
    pub fn new(x: L, y: L, radius: L) -> Self {
        Self { center: Vec2::new(x, y), radius }
    }

    #[inline(always)]
    pub fn touches(self, core: &OrientedBox<L>) -> L::Mask {
        Self { center: core.local_point(self.center), ..self }.touches_locally(core)
    }

    /// For a circle that is already in the rectangle's frame.
    #[inline(always)]
    pub fn touches_locally(self, core: &OrientedBox<L>) -> L::Mask {
        L::short(inlined!(|| {
            let gap = (self.center - core.clamp(self.center)).abs();
            Self::spans(self.radius, gap.dot(gap))
        }))
    }

    /// Whether two valid circles touch. That is the test of one, grown by the other's radius, against the other's
    /// centre.
    #[inline(always)]
    pub fn meets(self, other: Self) -> L::Mask {
        let gap = self.center - other.center;
        Self::spans(self.radius + other.radius, gap.dot(gap))
    }

    /// Whether `radius` spans a distance, given its square. None spans one whose square is infinite.
    #[inline(always)]
    pub fn spans(radius: L, squared: L) -> L::Mask {
        squared.le(L::splat(f32::MAX).smaller(radius * radius.abs()))
    }

    /// Whether this is a circle at all: a finite centre, and a radius that is neither negative nor NaN.
    #[inline(always)]
    pub fn valid(self) -> L::Mask {
        L::short(inlined!(|| self.center.finite() & self.radius.ge(L::zero())))
    }

    /// Whether this is a circle, and `velocity` a velocity.
    #[inline(always)]
    pub fn can_move(self, velocity: Vec2<L>) -> L::Mask {
        L::short(inlined!(|| self.valid() & velocity.has_finite_norm()))
    }
}
