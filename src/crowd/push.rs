//! How a particle's contacts change its velocity in a substep.
//!
//! Springs that are stiff enough to bear a pile would blow up particles that are born in overlap, and throw back a pile
//! that lands. So no push takes a velocity out of its *limits*, which on each axis are the range of the velocities that
//! the particle touches. They are widened only within a gentle speed, so no chain of pushes can build up a greater one.
//!
//! What a push has in *excess* of the limits still moves the particle in this substep, or presses it on a wall. Then it
//! is taken back, and leaves no velocity behind.

use core::convert::identity;

use super::contacts::Contacts;
use crate::geometry::{Aabb, Vec2};
use crate::lanes::{Lanes, inlined};

/// A particle gains the velocity that would take it through this share of each overlap in a substep. The tightest
/// packing of equal circles has a mode six times as stiff as one contact. With the forecast that grows without bound
/// from a third on.
const STIFFNESS: f32 = 0.3;
/// More contacts than that packing has share the stiffness of so many.
const FULL_CONTACTS: f32 = 6.0;
/// A particle that touches another is slowed by this share of its gravity, while it is slower than a fall through half
/// its radius. Springs alone would never let a pile rest. The drag acts on each axis, so that it also holds a particle
/// along a floor that bears it.
const DRAG: f32 = 0.1;
/// One that has stopped is held against this many times as much. Else it would tremble at the very edge of what the
/// drag holds, too slowly for its position to change.
const GRIP: f32 = 1.5;

/// The gentle speed is so many radii in a unit of time, or in a step if that is slower.
const GENTLE_RADII_PER_TIME: f32 = 15.0;
const GENTLE_RADII_PER_STEP: f32 = 0.25;
/// It is reached at no more than this acceleration, in radii. Else one very short step would make a resting pile jump.
const GENTLE_ACCELERATION: f32 = 4000.0;
/// The most excess, in radii a substep. That lets a wall feel the weight of a pile three times as deep as the substeps
/// are meant for.
const MAX_EXCESS: f32 = 0.125;
/// The step rounds the excess by a few epsilons. In a very short substep that would be a great speed.
const EXCESS_SLACK: f32 = 1.0 + 16.0 * f32::EPSILON;

/// The times of a substep.
#[derive(Clone, Copy)]
pub(super) struct Pace {
    duration: f32,
    /// In radii.
    gentle_speed: f32,
}

impl Pace {
    /// For a substep of some `duration`, in a step of `dt`.
    pub fn new(duration: f32, dt: f32) -> Self {
        Self { duration, gentle_speed: GENTLE_RADII_PER_TIME.min(GENTLE_RADII_PER_STEP / dt) }
    }
}

/// What the contacts do to a particle a lane.
pub(super) struct Push<L> {
    /// The particle's own, but zero on an axis where the drag holds it. An acceleration would leave a trace of it.
    pub velocity: Vec2<L>,
    /// With gravity, and with the excess.
    pub acceleration: Vec2<L>,
    pub limits: Aabb<L>,
    pub excess: Vec2<L>,
}

impl<L: Lanes> Push<L> {
    #[inline(always)]
    pub fn new(contacts: &Contacts<L>, velocity: Vec2<L>, gravity: Vec2<L>, pace: Pace) -> Self {
        let &Contacts { disc, overlap, deepest, count, least_radius, velocities } = contacts;
        let per_time = 1.0 / pace.duration;
        let stiffness = L::splat(STIFFNESS * FULL_CONTACTS) / count.larger(L::splat(FULL_CONTACTS));
        let falling = velocity + gravity * L::splat(pace.duration);
        let pushed = falling + overlap * stiffness.times(per_time);

        let weight = gravity.length();
        let is_slow = velocity.dot(velocity).lt(weight * disc.radius);
        let drag = L::select(is_slow, weight.times(DRAG * pace.duration), L::zero());
        let wanted = pushed - clamped(pushed, &Aabb { min: Vec2::both(-drag), max: Vec2::both(drag) });

        // The limits are widened about their middle, so that two particles that meet keep their momentum.
        let middle = velocities.min * L::splat(0.5) + velocities.max * L::splat(0.5);
        let gentle = (Vec2::both(least_radius.times(pace.gentle_speed)) - middle.abs())
            .smaller(Vec2::both(least_radius.times(GENTLE_ACCELERATION * pace.duration)));
        let limits = Aabb {
            min: velocities.min.smaller(middle - gentle).smaller(falling),
            max: velocities.max.larger(middle + gentle).larger(falling),
        };
        let allowed = clamped(wanted, &limits);
        let mut excess = wanted - allowed;
        // A speck leaves a giant at a pace that suits the giant.
        let most = disc.radius.larger(deepest.times(0.5)).times(MAX_EXCESS * per_time);
        let is_too_much = excess.max_norm().gt(most) & count.positive();
        if L::any(is_too_much) {
            excess = Vec2::select(is_too_much, excess * (most / excess.max_norm()), excess);
        }
        let acceleration = (allowed + excess - velocity) * L::splat(per_time);

        let is_pushed = count.positive() & acceleration.has_finite_norm();
        let is_held = identity(inlined!(|speed: L, pushed: L| {
            is_pushed & pushed.abs().lt(L::select(speed.abs().positive(), drag, drag.times(GRIP)))
        }));
        let [held_x, held_y] = [is_held(velocity.x, pushed.x), is_held(velocity.y, pushed.y)];
        let unless_held = identity(inlined!(|Vec2 { x, y }| {
            Vec2::new(L::select(held_x, L::zero(), x), L::select(held_y, L::zero(), y))
        }));
        Self {
            velocity: unless_held(velocity),
            acceleration: unless_held(Vec2::select(is_pushed, acceleration, gravity)),
            limits,
            excess: unless_held(Vec2::select(is_pushed, excess, Vec2::zero())),
        }
    }
}

/// The `velocity` with which a particle has ended the substep, less what the level has left of its `excess`. A wall
/// that has pushed it past its limits has done so against the excess, and that stays.
#[inline(always)]
pub(super) fn without_excess<L: Lanes>(velocity: Vec2<L>, limits: &Aabb<L>, excess: Vec2<L>) -> Vec2<L> {
    let allowed = clamped(velocity, limits);
    let beyond = velocity - allowed;
    let from_excess = beyond.dot(excess).times(EXCESS_SLACK) / beyond.dot(beyond);
    allowed + beyond * (L::splat(1.0) - from_excess).within(L::zero(), L::splat(1.0))
}

#[inline(always)]
fn clamped<L: Lanes>(velocity: Vec2<L>, limits: &Aabb<L>) -> Vec2<L> {
    velocity.larger(limits.min).smaller(limits.max)
}
