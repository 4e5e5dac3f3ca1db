//! Restoring a particle's skin without adding energy.

use super::overlap::Overlap;
use crate::geometry::Vec2;
use crate::lanes::Lanes;

/// The sine of the gentlest slope that a particle is pushed off horizontally. That push is 32 times as long as the skin
/// is thick.
const GENTLEST_SLOPE: f32 = 1.0 / 32.0;

/// The displacement out of an overlap, if no wall blocks it.
///
/// A particle that is too slow to [pay](after_climbing) for the height of its skin is pushed off a slope horizontally.
/// Else it would be lifted from one side of a groove, slide into the skin of the other, and so on for ever.
pub(super) fn first_push(overlap: &Overlap, velocity: Vec2<f32>, gravity: Vec2<f32>) -> Vec2<f32> {
    let straight = overlap.straight_out();
    let level = gravity.perp().direction().0;
    let slope = overlap.touch.side.surface.normal.dot(level);
    let is_too_slow = velocity.dot(velocity) < -2.0 * gravity.dot(straight);
    if is_too_slow && overlap.is_solid() && overlap.gap > 0.0 && slope.abs() >= GENTLEST_SLOPE {
        return level * (overlap.depth() / slope);
    }
    straight
}

/// Takes the `work` of lifting a particle out of its kinetic energy, as far as its speed along the `normal` allows, and
/// returns the new velocity. Otherwise restoring the skin would feed a small bounce for ever.
pub(super) fn after_climbing(velocity: Vec2<f32>, normal: Vec2<f32>, work: f32) -> Vec2<f32> {
    let speed = velocity.dot(normal);
    let slower = (speed * speed - 2.0 * work).larger(0.0).sqrt().smaller(speed.abs());
    Some(velocity + normal * (slower * speed.sign() - speed)).filter(|paid| paid.has_finite_norm()).unwrap_or(velocity)
}
