//! The impulse of a contact, and which collider it came from.
//!
//! A flight ends with the velocity that the particle will have if it meets nothing more. A contact replaces the flight,
//! and its impulse is the difference that this makes at the end. So the impulses of a step add up to all that gravity
//! did not do.
//!
//! A part of that difference may be due to the *last* collider. It is then moved to that one's impulse, which keeps the
//! sum.

use super::Rules;
use super::bounce::LastContact;
use super::flight::Flight;
use crate::geometry::{Hit, Vec2, Wedge};
use crate::lanes::{Lanes, inlined};

/// What a collider a lane has done to a particle.
#[derive(Clone, Copy)]
pub(super) struct Exchange<L: Lanes> {
    pub ids: L::Ints,
    pub normal: Vec2<L>,
    pub point: Vec2<L>,
    pub impulse: Vec2<L>,
}

impl<L: Lanes> Exchange<L> {
    /// For a `hit` that gives a particle the velocity `after` at the end of the step, in place of `before`.
    #[inline(always)]
    pub fn new(ids: L::Ints, hit: &Hit<L>, before: Vec2<L>, after: Vec2<L>) -> Self {
        Self { ids, normal: hit.normal, point: hit.point, impulse: after - before }
    }

    /// Leaves a `part` of the impulse to the last collider.
    #[inline(always)]
    pub fn without(self, part: Vec2<L>) -> Self {
        Self { impulse: self.impulse - part, ..self }
    }
}

impl<L: Lanes> Flight<L> {
    /// The part of the impulse of a contact that is due to the `last` collider, if the `next` flight cuts this one
    /// short.
    ///
    /// A surface that a particle slides on is taken to bear it to the end of the step. It gives back its support for
    /// the time that is left.
    #[inline(always)]
    pub fn lost_support(&self, last: &LastContact<L>, next: &Self, rules: &Rules<L>) -> Vec2<L> {
        let share = (next.cast.time_left(rules.dt) / self.cast.time_left(rules.dt)).within(L::zero(), L::splat(1.0));
        Vec2::select(last.no_rebound, -(self.support(rules) * share), Vec2::zero())
    }

    /// The part of the `impulse` of a contact that is due to the first side of a `wedge`, which has caught a particle
    /// and has given it this flight.
    ///
    /// The blow and the weight after it are shared out separately. So a floor bears a particle that runs into a steep
    /// slope.
    #[inline(always)]
    pub fn wedge_share(&self, wedge: &Wedge<L>, impulse: Vec2<L>, rules: &Rules<L>) -> Vec2<L> {
        let support = self.support(rules);
        L::enter(inlined!(|| {
            let mut share = Vec2::zero();
            for part in [impulse - support, support] {
                share = share + wedge.share_of_first(part, self.cast.velocity);
            }
            share
        }))
    }

    /// All that changes the velocity during this flight, but for gravity.
    #[inline(always)]
    fn support(&self, rules: &Rules<L>) -> Vec2<L> {
        self.end_velocity - self.start_velocity - rules.gravity * self.cast.time_left(rules.dt)
    }
}
