//! A point or vector a lane.

use core::ops::{Add, Index, Mul, Neg, Sub};

use crate::lanes::{Lanes, inlined};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Vec2<L> {
    pub x: L,
    pub y: L,
}

impl<L: Lanes> Vec2<L> {
    #[inline(always)]
    pub fn new(x: L, y: L) -> Self {
        Self { x, y }
    }

    #[inline(always)]
    pub fn both(value: L) -> Self {
        Self::new(value, value)
    }

    #[inline(always)]
    pub fn splat([x, y]: [f32; 2]) -> Self {
        Self::new(L::splat(x), L::splat(y))
    }

    #[inline(always)]
    pub fn zero() -> Self {
        Self::splat([0.0; 2])
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> L {
        L::short(inlined!(|| self.x * other.x + self.y * other.y))
    }

    /// Rotated by a quarter turn, from +x toward +y.
    #[inline(always)]
    pub fn perp(self) -> Self {
        Self::new(-self.y, self.x)
    }

    #[inline(always)]
    pub fn abs(self) -> Self {
        L::short(inlined!(|| Self::new(self.x.abs(), self.y.abs())))
    }

    /// The larger coordinate's magnitude: a length that cannot overflow.
    #[inline(always)]
    pub fn max_norm(self) -> L {
        L::short(inlined!(|| self.x.abs().larger(self.y.abs())))
    }

    /// The sum of the coordinates' magnitudes, which is never less than the length.
    #[inline(always)]
    pub fn taxicab_norm(self) -> L {
        self.x.abs() + self.y.abs()
    }

    #[inline(always)]
    pub fn larger(self, other: Self) -> Self {
        L::short(inlined!(|| Self::new(self.x.larger(other.x), self.y.larger(other.y))))
    }

    #[inline(always)]
    pub fn smaller(self, other: Self) -> Self {
        L::short(inlined!(|| Self::new(self.x.smaller(other.x), self.y.smaller(other.y))))
    }

    /// The nearest point of the box between two corners.
    #[inline(always)]
    pub fn within(self, low: Self, high: Self) -> Self {
        L::short(inlined!(|| Self::new(self.x.within(low.x, high.x), self.y.within(low.y, high.y))))
    }

    /// Where neither coordinate is greater than the other's, or NaN.
    #[inline(always)]
    pub fn le(self, other: Self) -> L::Mask {
        L::short(inlined!(|| self.x.le(other.x) & self.y.le(other.y)))
    }

    /// Right only where its square neither overflows nor underflows.
    #[inline(always)]
    pub fn length(self) -> L {
        self.dot(self).sqrt()
    }

    /// The unit vector, and one over the length. Scaling first keeps the square in range.
    #[inline(always)]
    pub fn direction(self) -> (Self, L) {
        L::short(inlined!(|| {
            let scale = L::splat(1.0) / self.max_norm().larger(L::splat(f32::MIN_POSITIVE));
            let scaled = self * scale;
            let per_length = L::splat(1.0) / scaled.dot(scaled).sqrt();
            (scaled * per_length, scale * per_length)
        }))
    }

    #[inline(always)]
    pub fn over(self, divisor: L) -> Self {
        Self::new(self.x / divisor, self.y / divisor)
    }

    /// Whether the vector is finite, and small enough that rotating it cannot overflow.
    #[inline(always)]
    pub fn has_finite_norm(self) -> L::Mask {
        L::short(inlined!(|| self.taxicab_norm().le(L::splat(f32::MAX))))
    }

    #[inline(always)]
    pub fn finite(self) -> L::Mask {
        L::short(inlined!(|| self.x.finite() & self.y.finite()))
    }

    /// False if a coordinate is NaN.
    #[inline(always)]
    pub fn is_zero(self) -> L::Mask {
        self.taxicab_norm().le(L::zero())
    }

    #[inline(always)]
    pub fn nonzero(self) -> L::Mask {
        L::short(inlined!(|| self.max_norm().positive()))
    }

    #[inline(always)]
    pub fn select(mask: L::Mask, yes: Self, no: Self) -> Self {
        L::short(inlined!(|| Self::new(L::select(mask, yes.x, no.x), L::select(mask, yes.y, no.y))))
    }
}

impl<L: Lanes> Add for Vec2<L> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        L::short(inlined!(|| Self::new(self.x + other.x, self.y + other.y)))
    }
}

impl<L: Lanes> Sub for Vec2<L> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        L::short(inlined!(|| Self::new(self.x - other.x, self.y - other.y)))
    }
}

impl<L: Lanes> Mul<L> for Vec2<L> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: L) -> Self {
        L::short(inlined!(|| Self::new(self.x * factor, self.y * factor)))
    }
}

impl<L: Lanes> Neg for Vec2<L> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self::new(-self.x, -self.y)
    }
}

impl From<[f32; 2]> for Vec2<f32> {
    #[inline]
    fn from([x, y]: [f32; 2]) -> Self {
        Self { x, y }
    }
}

impl From<Vec2<f32>> for [f32; 2] {
    #[inline]
    fn from(vector: Vec2<f32>) -> Self {
        [vector.x, vector.y]
    }
}

/// By axis: 0 is x, and 1 is y.
impl Index<usize> for Vec2<f32> {
    type Output = f32;

    #[inline]
    fn index(&self, axis: usize) -> &f32 {
        [&self.x, &self.y][axis]
    }
}
