//! A particle's way from one impact to the next, and what an impact makes of it. These are plain functions of lanes,
//! which every path of the step calls.
//!
//! Under gravity a flight is a piece of a parabola. It is swept as the chord, which ends in the same place, and an impact
//! takes the velocity that the particle has on the parabola at that time. The chord runs below the parabola, so that
//! never gains energy.
//!
//! A bounce too slow to keep the particle up for a step is a *rest*. The surface then takes the part of gravity that
//! presses on it for the time left, and friction acts with that force.

use super::particles::{Motion, State};
use crate::Response;
use crate::geometry::{Cast, Disc, Hit, Material, Obstacle, Skin, Surface, Turn, Vec2, Wedge};
use crate::lanes::Lanes;

/// Under gravity, an impact slower than this share of a step's pull is only rounding, and counts as no bounce.
const LEAST_IMPACT: f32 = 1.0 / 1024.0;
/// The shortest time step and the strongest pull at which a flight that stays within a chart's reach cannot have
/// overflowed. The sieves do not look for that.
const ORDINARY: [f32; 2] = [1e-15, 1e30];
/// A spinning surface is followed for as long as it turns by less than 60 degrees. Beyond that, lifting a particle along
/// today's normal no longer keeps it clear.
const LEAST_FOLLOWED_COSINE: f32 = 0.5;

/// What is the same for every particle of a call.
#[derive(Clone, Copy)]
pub(crate) struct Rules {
    pub dt: f32,
    pub response: Response,
    /// Whether there is any gravity. An `Option` here would hold garbage if not, which the compiler multiplies ahead of the
    /// test, and a subnormal product stalls the processor.
    pub falls: bool,
    /// Whether any path but the general one may be used.
    pub fast_paths: bool,
}

impl Rules {
    #[inline]
    pub fn new(dt: f32, response: Response) -> Self {
        let pull = Vec2::from(response.gravity()).max_norm();
        let fast_paths = dt > ORDINARY[0] && pull * dt < ORDINARY[1];
        Self { dt, response, falls: pull > 0.0, fast_paths }
    }

    #[inline(always)]
    fn gravity(&self) -> Option<[f32; 2]> {
        self.falls.then_some(self.response.gravity())
    }

    /// The most impacts that a particle has.
    #[inline(always)]
    pub(super) fn rounds(&self) -> usize {
        self.response.max_bounces().into()
    }

    /// Whether a particle that lies on a surface and presses on it stays where it is.
    #[inline(always)]
    pub(super) fn rests(&self) -> bool {
        !self.response.stops()
    }

    /// That of a collider with none of its own.
    #[inline(always)]
    pub(super) fn material<L: Lanes>(&self) -> Material<L> {
        let (restitution, friction) = (L::splat(self.response.restitution()), L::splat(self.response.friction()));
        Material { restitution, friction, belt_speed: None, halts: L::everywhere(self.response.stops()) }
    }
}

/// A particle a lane, from an impact to the end of the step.
#[derive(Clone, Copy)]
pub(super) struct Flight<L> {
    /// Along the chord. A lane that it has taken out stays where it is.
    pub cast: Cast<L>,
    /// The particle's own velocity at the start, and at the end of the step.
    pub launch: Vec2<L>,
    pub landing: Vec2<L>,
}

/// What an impact has made of a flight.
#[derive(Clone, Copy)]
pub(super) struct Bounce<L: Lanes> {
    pub flight: Flight<L>,
    pub contact: Contact<L>,
    /// The hit as it is reported, and where it is.
    pub impact: Hit<L>,
}

/// What a particle remembers of its last impact.
#[derive(Clone, Copy)]
pub(super) struct Contact<L: Lanes> {
    pub surface: Surface<L>,
    /// Where it did not bounce off.
    pub clung: L::Mask,
    /// The velocity of the chord that it came on.
    pub arriving: Vec2<L>,
    /// As reported.
    pub time: L,
}

impl<L: Lanes> Flight<L> {
    /// The flight of a whole step. An invalid particle is taken out, and keeps its velocity.
    #[cfg_attr(optimised, inline(always))]
    pub fn start(state: State<L>, rules: &Rules) -> Self {
        let flight = Self::unchecked(state, rules);
        let valid = state.disc.can_move(state.velocity);
        if !rules.falls {
            return Self { cast: flight.cast.only(valid), ..flight };
        }
        let valid = valid & flight.landing.turnable();
        Self { cast: flight.cast.only(valid), landing: Vec2::select(valid, flight.landing, state.velocity), ..flight }
    }

    #[inline(always)]
    pub fn unchecked(State { disc, velocity }: State<L>, rules: &Rules) -> Self {
        let Some(gravity) = rules.gravity() else {
            return Self { cast: Cast::skinned(disc, velocity, rules.dt), launch: velocity, landing: velocity };
        };
        let landing = velocity + Vec2::splat([gravity[0] * rules.dt, gravity[1] * rules.dt]);
        Self { cast: Cast::skinned(disc, mean(velocity, landing), rules.dt), launch: velocity, landing }
    }

    /// Where the flight of a whole step ends if it meets nothing, which may have overflowed.
    #[inline(always)]
    pub fn unchecked_end(&self, dt: f32) -> Vec2<L> {
        self.cast.disc.center + self.cast.velocity * L::splat(dt)
    }

    /// Where such a flight is that of a valid particle, and nothing in it has overflowed.
    #[inline(always)]
    pub fn is_sound(&self, end: Vec2<L>) -> L::Mask {
        Disc { center: end, ..self.cast.disc }.can_move(self.launch) & self.landing.turnable()
    }

    /// Where the flight ends if it meets nothing.
    #[inline(always)]
    pub fn end(&self, dt: f32) -> Motion<L> {
        Motion { position: self.cast.after(self.cast.time_left(dt)), velocity: self.landing }
    }

    /// Where the flight can still meet anything.
    #[inline(always)]
    pub fn goes_on(&self, among_movers: bool) -> L::Mask {
        self.cast.disc.radius.ge(L::zero()) & (self.cast.velocity.nonzero() | L::everywhere(among_movers))
    }

    /// The same flight at one `velocity`.
    #[inline(always)]
    pub fn at(self, velocity: Vec2<L>) -> Self {
        Self { cast: Cast { velocity, ..self.cast }, launch: velocity, landing: velocity }
    }

    /// The particle stays where this flight starts, and keeps the velocity that it has there.
    #[inline(always)]
    pub fn grounded(self) -> Self {
        Self { cast: self.cast.only(L::everywhere(false)), landing: self.launch, ..self }
    }

    #[cfg_attr(optimised, inline(always))]
    pub fn select(mask: L::Mask, yes: &Self, no: &Self) -> Self {
        let disc = Disc {
            center: Vec2::select(mask, yes.cast.disc.center, no.cast.disc.center),
            radius: L::select(mask, yes.cast.disc.radius, no.cast.disc.radius),
        };
        let (elapsed, skin) =
            (L::select(mask, yes.cast.elapsed, no.cast.elapsed), L::select(mask, yes.cast.skin.0, no.cast.skin.0));
        let cast = Cast {
            disc,
            velocity: Vec2::select(mask, yes.cast.velocity, no.cast.velocity),
            elapsed,
            skin: Skin(skin),
            ..no.cast
        };
        Self {
            cast,
            launch: Vec2::select(mask, yes.launch, no.launch),
            landing: Vec2::select(mask, yes.landing, no.landing),
        }
    }

    /// The flight after a `hit` on a surface that moves at `carried`. `curved` says whether this one's velocity may vary.
    #[cfg_attr(optimised, inline(always))]
    pub fn bounce(
        &self,
        hit: &Hit<L>,
        carried: Vec2<L>,
        material: Material<L>,
        rules: &Rules,
        curved: bool,
    ) -> Bounce<L> {
        // One that halts needs no room to slide on.
        let flown = L::select(material.halts, Skin::surely_before(hit.time), self.cast.time_until(hit));
        self.bounce_after(flown, hit, carried, material, rules, curved)
    }

    /// The same for a particle that stops for the hit when it has `flown` so long.
    #[cfg_attr(optimised, inline(always))]
    pub fn bounce_after(
        &self,
        flown: L,
        hit: &Hit<L>,
        carried: Vec2<L>,
        material: Material<L>,
        rules: &Rules,
        curved: bool,
    ) -> Bounce<L> {
        let (Self { cast, .. }, Material { friction, halts, .. }, dt) = (self, material, L::splat(rules.dt));
        let there = cast.advanced(flown, rules.dt);
        let (mut velocity, mut speed) = (cast.velocity, hit.speed);
        if curved {
            velocity = self.launch
                + (self.landing - self.launch) * (flown / (dt - cast.elapsed)).within(L::zero(), L::splat(1.0));
            speed = (speed + (cast.velocity - velocity).dot(hit.normal)).larger(L::zero());
        }

        let surface = Surface { normal: hit.normal, velocity: carried };
        let belt = surface.sliding_at(material.belt_speed);
        let mut felt = speed.ge(L::splat(rules.response.rest_speed()));
        let mut rebound = L::select(felt, material.rebound(speed), L::zero());
        let (launch, landing, chord);
        if let Some(gravity) = rules.gravity() {
            let (left, gravity) = (dt - there.elapsed, Vec2::splat(gravity));
            let pressure = (-gravity.dot(hit.normal)).larger(L::zero());
            let is_rounding = speed.le((gravity.max_norm() * dt).times(LEAST_IMPACT));
            let rests = is_rounding | (rebound + rebound).le(pressure * dt);
            felt = felt & !is_rounding & !(rests & speed.le(pressure * dt));
            rebound = L::select(rests, L::zero(), rebound);
            launch = belt.bounce(velocity, speed, rebound, friction);
            let fallen = launch + gravity * left;
            landing = Vec2::select(
                rests & pressure.positive(),
                belt.bounce(fallen, pressure * left, L::zero(), friction),
                fallen,
            );
            chord = mean(launch, landing);
        } else {
            launch = belt.bounce(velocity, speed, rebound, friction);
            (landing, chord) = (launch, launch);
        }

        let mut flight = Self { cast: Cast { velocity: chord, ..there }, launch, landing };
        let is_over = halts | !if rules.falls { launch.turnable() & landing.turnable() } else { launch.turnable() };
        if L::any(is_over) {
            // A velocity that would overflow is left as it was.
            let kept = Vec2::select(halts, Vec2::zero(), self.launch);
            flight = Self::select(is_over, &flight.at(kept).grounded(), &flight);
        }
        let time = (cast.elapsed + hit.time).smaller(dt);
        let contact = Contact { surface, clung: !rebound.positive(), arriving: cast.velocity, time };
        Bounce { flight, contact, impact: Hit { found: hit.found & (felt | halts), time, speed, ..*hit } }
    }

    /// A straight flight would cut into a surface that turns toward it, and have a string of tiny impacts. So it is aimed
    /// at where that surface ends the step, and takes the push and the friction of the whole way there.
    #[cfg_attr(optimised, inline(always))]
    pub fn following(self, obstacle: &Obstacle<L>, hit: &Hit<L>, material: Material<L>, dt: f32) -> Self {
        let Some(spin) = obstacle.spin else { return self };
        let (Cast { disc: Disc { center, .. }, velocity: chord, elapsed, .. }, dt) = (self.cast, L::splat(dt));
        let (left, turn) = (dt - elapsed, Turn::by(spin.rate * (dt - elapsed)));
        let (way, normal) = (obstacle.displacement(center, elapsed, left), turn.apply(hit.normal));
        let deficit = (way - chord * left).dot(normal);
        // Two more units keep the end of the flight from counting as a new impact.
        let chord = chord + hit.normal * ((deficit + hit.skin.units(2.0)) / (turn.cos() * left));

        let touched = center + chord * left + turn.apply(hit.point - center);
        let surface = Surface { normal, velocity: obstacle.velocity_at(touched, dt) };
        let closing = surface.closing_speed(self.landing);
        let pushed =
            surface.sliding_at(material.belt_speed).bounce(self.landing, closing, L::zero(), material.friction);
        let followed = Self {
            cast: Cast { velocity: chord, ..self.cast },
            landing: Vec2::select(closing.positive(), pushed, self.landing),
            ..self
        };
        let is_short = (spin.rate * left).abs().lt(L::splat(2.0)) & turn.cos().gt(L::splat(LEAST_FOLLOWED_COSINE));
        let flies = self.cast.disc.valid() & chord.turnable() & followed.landing.turnable();
        Self::select(spin.turns() & deficit.gt(hit.skin.units(0.5)) & is_short & flies, &followed, &self)
    }
}

impl<L: Lanes> Bounce<L> {
    /// Takes account of the impact before this one. Returns the two surfaces, and where the particle is caught between
    /// them if it still touches the first.
    #[cfg_attr(optimised, inline(always))]
    pub fn after(&mut self, last: &Contact<L>) -> (Wedge<L>, L::Mask) {
        // A particle stops short of each impact, so the next may seem to come before it.
        self.contact.time = self.contact.time.larger(last.time);
        self.impact.time = self.contact.time;
        let (wedge, Self { flight, contact, .. }) =
            (Wedge { first: last.surface, second: self.contact.surface }, *self);
        let clung_to_both = last.clung & contact.clung & flight.cast.disc.radius.ge(L::zero());
        if !L::any(clung_to_both) {
            return (wedge, clung_to_both);
        }
        (wedge, clung_to_both & wedge.catches(last.arriving, flight.cast.velocity))
    }
}

#[inline(always)]
fn mean<L: Lanes>(a: Vec2<L>, b: Vec2<L>) -> Vec2<L> {
    a * L::splat(0.5) + b * L::splat(0.5)
}
