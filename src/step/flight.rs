//! A particle's way from one impact to the next. Under gravity that is a piece of a parabola. It is swept as the chord,
//! which ends in the same place.

use super::Rules;
use super::particles::{Motion, State};
use crate::geometry::{Cast, Disc, Hit, Material, Obstacle, Side, Skin, Surface, Turn, Vec2};
use crate::lanes::Lanes;

/// A spinning surface is followed for as long as it turns by less than 60 degrees. Beyond that, lifting a particle along
/// today's normal no longer keeps it clear.
const LEAST_FOLLOWED_COSINE: f32 = 0.5;

/// A particle a lane, from an impact to the end of the step.
#[derive(Clone, Copy)]
pub(super) struct Flight<L> {
    /// Along the chord. A lane that it has taken out stays where it is.
    pub cast: Cast<L>,
    /// The particle's own velocity at the start, and at the end of the step.
    pub launch: Vec2<L>,
    pub landing: Vec2<L>,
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
        if !rules.falls {
            return Self { cast: Cast::skinned(disc, velocity, rules.dt), launch: velocity, landing: velocity };
        }
        let landing = velocity + rules.pull();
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

    /// The particle stays where this flight starts, and keeps the velocity that it has there, unless that has overflowed.
    #[inline(always)]
    pub fn grounded(self) -> Self {
        let landing = Vec2::select(self.launch.turnable(), self.launch, self.landing);
        Self { cast: self.cast.only(L::everywhere(false)), landing, ..self }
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

    /// The flight from where this one starts, for a particle that has a `velocity` along one `side`, and rests on it.
    #[cfg_attr(optimised, inline(always))]
    pub fn resting_on(self, side: &Side<L>, velocity: Vec2<L>, rules: &Rules) -> Self {
        let start = Vec2::new(side.slip(velocity), L::zero());
        let pull = side.surface.local(rules.gravity()) * self.cast.time_left(rules.dt);
        let travel = side.material.travel(start, pull, L::everywhere(true));
        Self {
            cast: Cast { velocity: side.world_velocity(travel.mean), ..self.cast },
            launch: side.world_velocity(start),
            landing: side.world_velocity(travel.end),
        }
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
        let pushed = Side { surface, material }.stop_closing(self.landing);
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

#[inline(always)]
fn mean<L: Lanes>(a: Vec2<L>, b: Vec2<L>) -> Vec2<L> {
    a * L::splat(0.5) + b * L::splat(0.5)
}
