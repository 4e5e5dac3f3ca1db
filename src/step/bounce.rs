//! How an impact changes a flight. These are plain functions of lanes, which every path of the step calls.
//!
//! A bounce too slow to keep the particle off the surface for a step is a *rest*. The surface then takes the part of
//! gravity that presses on it for the time left, and friction acts with that force.

use super::Rules;
use super::arrival::Arrival;
use super::flight::Flight;
use crate::geometry::{Hit, Material, Side, Skin, Surface, Vec2};
use crate::lanes::Lanes;

/// Under gravity, an impact slower than this share of a step's pull is only rounding, and counts as no bounce.
const MIN_IMPACT: f32 = 1.0 / 1024.0;
/// An impact is also only rounding if it is slower than a fall through this many units of skin.
const SKIN_FALL_UNITS: f32 = 4.0;
/// An impact only glances if its impulse is at most this share of the speed along the surface. It then turns the path
/// by 14 degrees or less, as a joint of a circle of 26 segments does.
const MAX_GLANCING_IMPULSE: f32 = 0.25;

/// The outcome of an impact.
#[derive(Clone, Copy)]
pub(super) struct Bounce<L: Lanes> {
    pub flight: Flight<L>,
    pub contact: LastContact<L>,
    /// The hit as it is reported. It is `found` only in the lanes that report it.
    pub impact: Hit<L>,
    /// Where it uses up a bounce: it is reported, does more than glance, and is not on the surface that the step began
    /// on.
    pub counts: L::Mask,
    /// Where the particle has not moved since the flight before began.
    pub at_once: L::Mask,
}

/// What a particle remembers of its last impact.
#[derive(Clone, Copy)]
pub(super) struct LastContact<L: Lanes> {
    pub surface: Surface<L>,
    /// Where it did not bounce off.
    pub no_rebound: L::Mask,
    /// Where it lies in this collider, or has been pressed against this one by such a collider.
    pub is_sunk: L::Mask,
    /// The velocity that it had if it began the step on this surface, and else that of the surface.
    pub arriving: Vec2<L>,
    /// The time of the impact, as it is reported.
    pub time: L,
}

impl<L: Lanes> Flight<L> {
    /// The flight after a `hit` on a surface that moves at `surface_velocity`. `is_first` says that `self` is the
    /// step's first flight.
    #[cfg_attr(optimised, inline(always))]
    pub fn bounce(
        &self,
        hit: &Hit<L>,
        surface_velocity: Vec2<L>,
        material: Material<L>,
        rules: &Rules<L>,
        is_first: bool,
    ) -> Bounce<L> {
        // A particle that halts will not slide, so it need not stop short to keep its skin.
        let flown = L::select(material.halts, Skin::surely_before(hit.time), self.cast.time_until(hit));
        let there = self.cast.advanced(flown, rules.dt);
        let surface = Surface { normal: hit.normal, velocity: surface_velocity };
        let side = &Side { surface, material };
        let arrival = self.arrival(hit, side, flown, rules, is_first);
        let speed = arrival.speed;

        let mut reportable = speed.ge(L::splat(rules.rest_speed));
        let mut rebound = L::select(reportable, material.rebound(speed), L::zero());
        let mut rests = L::everywhere(false);
        if rules.falls {
            let pressing = (-rules.pull.dot(hit.normal)).larger(arrival.pressing).larger(L::zero());
            // Far from the origin, a fall through the skin alone is faster than gravity is in a short step.
            let is_rounding = speed.le(rules.pull.max_norm().times(MIN_IMPACT))
                | (speed * speed).lt(-surface.local(rules.gravity).y * hit.skin.units(2.0 * SKIN_FALL_UNITS));
            rests = rules.falling(is_rounding | (rebound + rebound).le(pressing));
            reportable = reportable & !(rests & (is_rounding | speed.le(pressing)));
            rebound = L::select(rests, L::zero(), rebound);
        }

        let leaving = side.world_velocity(material.bounce(arrival.sliding_here, speed, rebound));
        let mut flight = Self { cast: there, ..*self }.at(leaving);
        if rules.falls {
            let pull = surface.local(rules.gravity) * (there.time_left(rules.dt) * arrival.share);
            let travel = material.travel(material.bounce(arrival.sliding, speed, rebound), pull, rests);
            let chord = Vec2::new(arrival.chord_for(travel.mean.x), (travel.mean.y * arrival.share).larger(L::zero()));
            flight.cast.velocity = rules.if_falling(side.world_velocity(chord), leaving);
            flight.end_velocity = rules.if_falling(side.world_velocity(travel.end), leaving);
        }

        let is_over = hit.found
            & (material.halts | !(flight.cast.velocity.has_finite_norm() & flight.end_velocity.has_finite_norm()));
        if L::any(is_over) {
            // A velocity that would overflow is left as it was.
            let kept = Vec2::select(material.halts, Vec2::zero(), self.stopped().end_velocity);
            flight = Self::select(is_over, &flight.at(kept).stopped(), &flight);
        }

        let at_once = !flown.positive();
        let no_rebound = !rebound.positive();
        let starts_on = at_once & L::everywhere(is_first);
        let arriving = Vec2::select(starts_on, self.start_velocity, surface_velocity);
        let glances = (speed + rebound).le(surface.sliding_speed(self.cast.velocity).abs().times(MAX_GLANCING_IMPULSE));
        let time = (self.cast.elapsed + hit.time).smaller(L::splat(rules.dt));
        Bounce {
            flight,
            contact: LastContact { surface, no_rebound, is_sunk: L::everywhere(false), arriving, time },
            impact: Hit { found: hit.found & (reportable | material.halts), time, speed, ..*hit },
            counts: reportable & !glances & !starts_on,
            at_once,
        }
    }

    #[inline(always)]
    fn arrival(&self, hit: &Hit<L>, side: &Side<L>, flown: L, rules: &Rules<L>, is_first: bool) -> Arrival<L> {
        if is_first && !rules.falls {
            return Arrival::straight(self, hit, side);
        }
        let curved = if is_first {
            Arrival::on_parabola(self, hit, side, flown, rules)
        } else {
            Arrival::on_chord(self, hit, side, flown, rules)
        };
        let Some(weightless) = rules.weightless else { return curved };
        // With no gravity, only a flight that follows a spinning surface has more than one velocity.
        let follows =
            (self.end_velocity - self.start_velocity).nonzero() | (self.cast.velocity - self.start_velocity).nonzero();
        curved.or_straight(weightless & !follows, &Arrival::straight(self, hit, side))
    }
}

impl<L: Lanes> Bounce<L> {
    /// In some `lanes`, cancels the bounce: a fixed surface holds the particle at a `support`, where `flight` starts.
    #[inline(always)]
    pub fn hold(&mut self, lanes: L::Mask, flight: &Flight<L>, support: &Hit<L>) {
        self.replace(lanes, &flight.at(Vec2::zero()), Surface { normal: support.normal, velocity: Vec2::zero() });
        self.impact.normal = Vec2::select(lanes, support.normal, self.impact.normal);
        self.impact.point = Vec2::select(lanes, support.point, self.impact.point);
    }

    /// In some `lanes`, replaces the bounce with a contact on `surface` that takes no time and is not reported.
    #[inline(always)]
    fn replace(&mut self, lanes: L::Mask, flight: &Flight<L>, surface: Surface<L>) {
        let LastContact { surface: hit, no_rebound, is_sunk, arriving, time } = self.contact;
        self.flight = Flight::select(lanes, flight, &self.flight);
        self.contact = LastContact {
            surface: Surface {
                normal: Vec2::select(lanes, surface.normal, hit.normal),
                velocity: Vec2::select(lanes, surface.velocity, hit.velocity),
            },
            no_rebound: no_rebound | lanes,
            is_sunk: is_sunk & !lanes,
            arriving: Vec2::select(lanes, surface.velocity, arriving),
            time: L::select(lanes, L::zero(), time),
        };
        self.impact.found = self.impact.found & !lanes;
        self.counts = self.counts & !lanes;
        self.at_once = self.at_once | lanes;
    }

    /// In some `lanes`, replaces this with no contact at all, after which the particle goes on with `flight`.
    #[inline(always)]
    pub fn skip(&mut self, lanes: L::Mask, flight: &Flight<L>) {
        let nowhere = Surface { normal: Vec2::zero(), velocity: Vec2::zero() };
        self.replace(lanes, flight, nowhere);
        self.contact.no_rebound = self.contact.no_rebound & !lanes;
    }

    /// Takes account of the impact before this one. Returns where the particle may be caught between the two surfaces:
    /// it has bounced off neither, or has had no space to move between them.
    #[cfg_attr(optimised, inline(always))]
    pub fn follows(&mut self, last: &LastContact<L>) -> L::Mask {
        // A particle stops short of each impact, so the next may seem to come before it.
        self.contact.time = self.contact.time.larger(last.time);
        self.impact.time = self.contact.time;
        self.flight.cast.disc.radius.ge(L::zero())
            & ((last.no_rebound & self.contact.no_rebound) | self.has_no_clearance(last))
    }

    /// Where the particle has come from the `last` surface to this one without moving, and is sent back.
    #[inline(always)]
    pub fn has_no_clearance(&self, last: &LastContact<L>) -> L::Mask {
        self.at_once & last.surface.is_approached_at(self.flight.start_velocity)
    }
}
