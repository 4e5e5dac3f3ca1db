//! A particle that touches two surfaces and bounces off neither.
//!
//! Of all velocities, only one slides along both: that of the point where the two planes cross. Between fixed walls it
//! is zero. If the planes close in, and are parallel or locked by friction, there is none, and that is a *squeeze*.

use super::{Side, Vec2, rounding_speed};
use crate::lanes::Lanes;

/// Normals whose sine differs by less than this count as parallel. Rounding alone sets those of one surface a few
/// epsilons apart, and those of neighbouring corners some hundreds.
const PARALLEL: f32 = 1e-3;
/// Friction locks only a wedge that would shoot its particle out this many times as fast as its sides meet. In a
/// blunter wedge the particle just goes with the side that pushes it, as it does in front of a blade.
const MIN_SHOOTING_GAIN: f32 = 1.5;
/// Two sides share an impulse only if the sine between their pushes is at least this. Else their shares would be far
/// larger than the impulse, and would cancel to little but rounding error.
const MIN_SHARING_SINE: f32 = 1.0 / 64.0;

/// The surface that a particle slid along, and the one that it then met.
#[derive(Clone, Copy)]
pub(crate) struct Wedge<L: Lanes> {
    pub first: Side<L>,
    pub second: Side<L>,
}

impl<L: Lanes> Wedge<L> {
    /// Whether a particle that reached the first side with the velocity `arriving`, and leaves the second with the
    /// velocity `leaving`, is caught.
    ///
    /// That is so if it is sent back into the first. It is also so in a shallow groove, if meeting the second alone
    /// would have sent it into the first: without that rule a particle at the bottom would be handed from side to side
    /// for ever.
    #[inline(always)]
    pub fn catches(&self, arriving: Vec2<L>, leaving: Vec2<L>) -> L::Mask {
        let first = self.first.surface;
        let distinct = !self.is_parallel();
        let off_second = self.second.stop_closing(arriving);
        let in_groove =
            distinct & first.closing_speed(arriving).positive() & first.closing_speed(off_second).positive();
        in_groove | ((distinct | self.is_acute()) & first.closing_speed(leaving).positive())
    }

    /// The velocity that slides along both sides, and the lanes that are squeezed, in which there is none.
    #[inline(always)]
    pub fn shared_velocity(&self) -> (Vec2<L>, L::Mask) {
        let (first, second) = (self.first.surface, self.second.surface);
        let parallel = self.is_parallel();
        let along_first = L::select(parallel, L::zero(), second.closing_speed(first.velocity) / self.sine());
        let shared = first.velocity + first.normal.perp() * along_first;

        let closes = second.is_approached_at(first.velocity) & self.is_acute();
        let scaled_relative = (second.velocity - first.velocity) * L::splat(MIN_SHOOTING_GAIN);
        let shoots = (along_first * along_first).gt(scaled_relative.dot(scaled_relative));
        (shared, (closes & (parallel | (shoots & self.can_lock(shared)))) | !shared.has_finite_norm())
    }

    /// The part of an `impulse` that the first side gives to a particle that they catch, and leave with a `velocity`.
    ///
    /// Each side pushes along its normal, and drags if the particle slips on it. Where the drag would lock the two, it
    /// is left out. If they are parallel, or if one would have to pull, the one that pushes more nearly that way
    /// takes all.
    #[cfg_attr(optimised, inline(always))]
    pub fn share_of_first(&self, impulse: Vec2<L>, velocity: Vec2<L>) -> Vec2<L> {
        let normals = [self.first.surface.normal, self.second.surface.normal];
        let pushes = [push_direction(&self.first, velocity), push_direction(&self.second, velocity)];
        let is_open = (pushes[0].perp().dot(pushes[1]) * self.sine().sign()).ge(L::splat(MIN_SHARING_SINE));
        let first = Vec2::select(is_open, pushes[0], normals[0]);
        let second = Vec2::select(is_open, pushes[1], normals[1]);

        let sine = first.perp().dot(second);
        let (of_first, of_second) = (impulse.perp().dot(second) / sine, first.perp().dot(impulse) / sine);
        let shares = sine.abs().ge(L::splat(MIN_SHARING_SINE)) & of_first.positive() & of_second.positive();
        let takes_all = impulse.dot(first - second).positive();
        Vec2::select(shares, first * of_first, Vec2::select(takes_all, impulse, Vec2::zero()))
    }

    /// Whether the sides part, so that their `shared` velocity would draw a particle in faster than its own `velocity`.
    #[inline(always)]
    pub fn opens_faster_than(&self, velocity: Vec2<L>, shared: Vec2<L>) -> L::Mask {
        let (first, second) = (self.first.surface, self.second.surface);
        let own = (velocity - first.velocity).taxicab_norm() + (second.velocity - first.velocity).taxicab_norm();
        second.closing_speed(first.velocity).negative()
            & (shared - first.velocity).max_norm().gt(own.times(MIN_SHOOTING_GAIN))
    }

    /// Whether the sides are parallel and face each other.
    #[inline(always)]
    pub fn is_corridor(&self) -> L::Mask {
        self.is_parallel() & self.is_acute()
    }

    #[inline(always)]
    fn is_acute(&self) -> L::Mask {
        self.first.surface.normal.dot(self.second.surface.normal).negative()
    }

    #[inline(always)]
    pub fn is_parallel(&self) -> L::Mask {
        self.sine().abs().le(L::splat(PARALLEL))
    }

    /// Whether the angle between the sides is at most the sum of their angles of friction, for a particle that leaves
    /// at the `shared` velocity. A belt that runs outward faster than that helps it out instead.
    #[inline(always)]
    fn can_lock(&self, shared: Vec2<L>) -> L::Mask {
        let outward = self.sine().sign();
        let first = friction_against(&self.first, shared, outward);
        let second = friction_against(&self.second, shared, -outward);
        let cosine = -self.first.surface.normal.dot(self.second.surface.normal);
        (first + second).positive()
            & (self.sine().abs() * (L::splat(1.0) - first * second)).le(cosine * (first + second))
    }

    #[inline(always)]
    fn sine(&self) -> L {
        self.first.surface.normal.perp().dot(self.second.surface.normal)
    }
}

/// A side's coefficient of friction, negative if it drags a particle at `velocity` toward the `sign` of its x axis.
#[inline(always)]
fn friction_against<L: Lanes>(side: &Side<L>, velocity: Vec2<L>, sign: L) -> L {
    side.material.friction * (side.slip(velocity) * sign).sign()
}

/// The unit vector along which a side pushes a particle that has a `velocity`.
#[inline(always)]
fn push_direction<L: Lanes>(side: &Side<L>, velocity: Vec2<L>) -> Vec2<L> {
    let surface = side.surface;
    let slips = side.slip(velocity).abs().gt(rounding_speed(velocity.max_norm() + surface.velocity.max_norm()));
    let drag = L::select(slips, friction_against(side, velocity, L::splat(1.0)), L::zero());
    (surface.normal - surface.normal.perp() * drag).direction().0
}
