//! How a particle's contacts change its velocity in a substep.

use core::convert::identity;

use super::contacts::Contacts;
use super::limits::Limits;
use crate::geometry::Vec2;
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
/// An overlap of so many radii is deeper than those of a pile. Its push is limited to this share of the range. With all
/// of it, a particle may take the least of one neighbour along its way and the most of another across, and a jet that
/// is born in overlap would fan out without end.
const DEEP: f32 = 0.4;
const DEEP_SHARE: f32 = 0.25;
/// The most [excess](super::limits), in radii a substep. That lets a wall feel the weight of a pile three times as deep
/// as the substeps are meant for.
const MAX_EXCESS: f32 = 0.125;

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
    pub limits: Limits<L>,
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
        let wanted = pushed - pushed.larger(Vec2::both(-drag)).smaller(Vec2::both(drag));

        let widening = least_radius.times(GENTLE_ACCELERATION * pace.duration);
        let share = L::select(deepest.gt(least_radius.times(DEEP)), L::splat(DEEP_SHARE), L::splat(1.0));
        let limits = velocities.for_push(share, least_radius.times(pace.gentle_speed), widening).including(falling);
        let allowed = limits.allow(wanted);
        let mut excess = wanted - allowed;
        // A speck leaves a giant at a pace that suits the giant.
        let most = disc.radius.larger(deepest.times(0.5)).times(MAX_EXCESS * per_time);
        let is_too_much = excess.dot(excess).gt(most * most) & count.positive();
        if L::any(is_too_much) {
            excess = Vec2::select(is_too_much, excess * (most / excess.length()), excess);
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
