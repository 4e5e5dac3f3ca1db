//! Rotation about a pivot. The sine and cosine are polynomials of exact operations, so their bits are the same
//! everywhere.

use core::f32::consts::{PI, TAU};

use super::Vec2;
use crate::lanes::Lanes;

/// Radians for each unit of time, about a pivot that is given for time 0.
#[derive(Clone, Copy)]
pub(crate) struct Spin<L> {
    pub rate: L,
    pub pivot: Vec2<L>,
}

impl<L: Lanes> Spin<L> {
    #[inline(always)]
    pub fn turns(self) -> L::Mask {
        self.rate.abs().positive()
    }
}

/// A rotation. It keeps `cos - 1` rather than the cosine, so that a small one moves a point accurately.
#[derive(Clone, Copy)]
pub(crate) struct Rotation<L> {
    sin: L,
    cos_less_one: L,
}

/// Adding this to a float rounds it to a whole number, because the sum has no bits left for a fraction.
const ROUNDER: f32 = (3 << 22) as f32;
/// A full turn is `TAU_HIGH + TAU_LOW`. The high part has so few bits that its multiples are exact.
const TAU_HIGH: f32 = 6.281_25;
const TAU_LOW: f32 = 0.001_935_307_2;
/// From each term of a Taylor series to the next, the factorial grows by these. Seven terms are right to a fifth of an
/// ulp up to a quarter turn.
const SINE_STEPS: [f32; 6] = [2.0 * 3.0, 4.0 * 5.0, 6.0 * 7.0, 8.0 * 9.0, 10.0 * 11.0, 12.0 * 13.0];
const COSINE_STEPS: [f32; 6] = [1.0 * 2.0, 3.0 * 4.0, 5.0 * 6.0, 7.0 * 8.0, 9.0 * 10.0, 11.0 * 12.0];

impl<L: Lanes> Rotation<L> {
    /// Any angle gives a true rotation, also one too large to mean anything.
    #[cfg_attr(optimised, inline(always))]
    pub fn by(angle: L) -> Self {
        let turns = (angle.times(1.0 / TAU) + L::splat(ROUNDER)) - L::splat(ROUNDER);
        let reduced = (angle - turns.times(TAU_HIGH)) - turns.times(TAU_LOW);
        let half = reduced.within(L::splat(-PI), L::splat(PI)).times(0.5);
        let (sin, cos) = (half * series(half * half, SINE_STEPS), series(half * half, COSINE_STEPS));
        Self { sin: (sin * cos).times(2.0), cos_less_one: (sin * sin).times(-2.0) }
    }

    #[inline(always)]
    pub fn cos(self) -> L {
        self.cos_less_one + L::splat(1.0)
    }

    #[inline(always)]
    pub fn reversed(self) -> Self {
        Self { sin: -self.sin, ..self }
    }

    /// How far the rotation moves the end of `arm`.
    #[inline(always)]
    pub fn displacement(self, arm: Vec2<L>) -> Vec2<L> {
        arm * self.cos_less_one + arm.perp() * self.sin
    }

    #[inline(always)]
    pub fn apply(self, vector: Vec2<L>) -> Vec2<L> {
        vector + self.displacement(vector)
    }
}

/// `1 - square / steps[0] * (1 - square / steps[1] * (...))`
#[inline(always)]
fn series<L: Lanes>(square: L, steps: [f32; 6]) -> L {
    let mut sum = L::splat(1.0);
    for step in steps.into_iter().rev() {
        sum = L::splat(1.0) - square.times(1.0 / step) * sum;
    }
    sum
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The half angle's sine is right to an epsilon, and twice its square to five. Reducing the angle adds one, and one
    /// for each turn that is taken off.
    #[test]
    fn a_rotation_agrees_with_f64() {
        for angle in (-4000..4000).map(|step| step as f32 * 0.005) {
            let rotation = Rotation::by(angle);
            let (sin, cos) = libm::sincos(angle.into());
            let error = (f64::from(rotation.sin) - sin).abs().max((f64::from(rotation.cos()) - cos).abs());
            assert!(error <= f64::from(f32::EPSILON * (6.0 + angle.abs() / TAU)), "{angle}: {error}");
        }
        assert!([f32::MAX, f32::INFINITY, f32::NAN].iter().all(|&angle| Rotation::by(angle).cos().abs() <= 1.001));
    }
}
