//! A particle's path from one impact to the next. Under gravity that is a piece of a parabola. It is swept as the
//! chord, which ends in the same place.

use super::Rules;
use super::particles::{Motion, State};
use crate::geometry::{Cast, Disc, Hit, Material, Obstacle, Rotation, Side, Skin, Surface, Vec2};
use crate::lanes::{Lanes, inlined};

/// A spinning surface is followed for as long as it turns by less than 60 degrees. Beyond that, lifting a particle
/// along the normal of the impact no longer keeps it clear.
const MIN_FOLLOWED_COSINE: f32 = 0.5;

/// A particle a lane, from an impact to the end of the step.
#[derive(Clone, Copy)]
pub(super) struct Flight<L> {
    /// The cast along the chord. A particle whose lane it has disabled stays where it is.
    pub cast: Cast<L>,
    /// The particle's own velocity at the start, and at the end of the step.
    pub start_velocity: Vec2<L>,
    pub end_velocity: Vec2<L>,
}

impl<L: Lanes> Flight<L> {
    /// The flight of a whole step. The lane of an invalid particle is disabled, and it keeps its velocity.
    #[cfg_attr(optimised, inline(always))]
    pub fn start(state: State<L>, rules: &Rules<L>) -> Self {
        let flight = Self::unchecked(state, rules);
        let valid = state.disc.can_move(state.velocity);
        if !rules.falls {
            return Self { cast: flight.cast.only(valid), ..flight };
        }
        let valid = valid & flight.end_velocity.has_finite_norm();
        Self {
            cast: flight.cast.only(valid),
            end_velocity: Vec2::select(valid, flight.end_velocity, state.velocity),
            ..flight
        }
    }

    #[inline(always)]
    pub fn unchecked(State { disc, velocity }: State<L>, rules: &Rules<L>) -> Self {
        if !rules.falls {
            return Self {
                cast: Cast::skinned(disc, velocity, rules.dt),
                start_velocity: velocity,
                end_velocity: velocity,
            };
        }
        let end_velocity = velocity + rules.pull;
        Self {
            cast: Cast::skinned(disc, rules.if_falling(mean(velocity, end_velocity), velocity), rules.dt),
            start_velocity: velocity,
            end_velocity: rules.if_falling(end_velocity, velocity),
        }
    }

    /// Where the flight of a whole step ends if it meets nothing, which may have overflowed.
    #[inline(always)]
    pub fn unchecked_end(&self, dt: f32) -> Vec2<L> {
        self.cast.disc.center + self.cast.velocity * L::splat(dt)
    }

    /// Where the flight of a whole step to an [unchecked](Self::unchecked_end) `end` is surely that of a valid
    /// particle, and nothing in it has overflowed.
    #[inline(always)]
    pub fn stays_finite(&self, end: Vec2<L>) -> L::Mask {
        // Zero times a coordinate is NaN unless that is finite, so one comparison tests all four values.
        let speed = self.start_velocity.taxicab_norm() + end.dot(Vec2::zero());
        speed.le(L::splat(f32::MAX / 2.0)) & self.is_valid()
    }

    /// Where the flight ends if it meets nothing.
    #[inline(always)]
    pub fn end(&self, dt: f32) -> Motion<L> {
        Motion { position: self.cast.after(self.cast.time_left(dt)), velocity: self.end_velocity }
    }

    /// For the flight of a whole step: where the particle is valid. Any other ends its flight where it starts.
    #[inline(always)]
    pub fn is_valid(&self) -> L::Mask {
        self.cast.disc.radius.ge(L::zero())
    }

    /// Where the flight can still meet anything.
    #[inline(always)]
    pub fn goes_on(&self, among_movers: bool) -> L::Mask {
        self.cast.disc.radius.ge(L::zero()) & (self.cast.velocity.nonzero() | L::everywhere(among_movers))
    }

    /// The same flight at one `velocity`.
    #[inline(always)]
    pub fn at(self, velocity: Vec2<L>) -> Self {
        Self { cast: Cast { velocity, ..self.cast }, start_velocity: velocity, end_velocity: velocity }
    }

    /// The particle stays where this flight starts, and keeps the velocity that it has there, unless that has
    /// overflowed.
    #[inline(always)]
    pub fn stopped(self) -> Self {
        let end_velocity = Vec2::select(self.start_velocity.has_finite_norm(), self.start_velocity, self.end_velocity);
        Self { cast: self.cast.only(L::everywhere(false)), end_velocity, ..self }
    }

    #[cfg_attr(optimised, inline(always))]
    pub fn select(mask: L::Mask, yes: &Self, no: &Self) -> Self {
        L::short(inlined!(|| {
            let disc = Disc {
                center: Vec2::select(mask, yes.cast.disc.center, no.cast.disc.center),
                radius: L::select(mask, yes.cast.disc.radius, no.cast.disc.radius),
            };
            let elapsed = L::select(mask, yes.cast.elapsed, no.cast.elapsed);
            let skin = L::select(mask, yes.cast.skin.0, no.cast.skin.0);
            let cast = Cast {
                disc,
                velocity: Vec2::select(mask, yes.cast.velocity, no.cast.velocity),
                elapsed,
                skin: Skin(skin),
                ..no.cast
            };
            Self {
                cast,
                start_velocity: Vec2::select(mask, yes.start_velocity, no.start_velocity),
                end_velocity: Vec2::select(mask, yes.end_velocity, no.end_velocity),
            }
        }))
    }

    /// The flight from where this one starts, for a particle that has a `velocity` along one `side`, and rests on it.
    #[cfg_attr(optimised, inline(always))]
    pub fn resting_on(self, side: &Side<L>, velocity: Vec2<L>, rules: &Rules<L>) -> Self {
        let start = Vec2::new(side.slip(velocity), L::zero());
        let pull = side.surface.local(rules.gravity) * self.cast.time_left(rules.dt);
        let travel = side.material.travel(start, pull, L::everywhere(true));
        Self {
            cast: Cast { velocity: side.world_velocity(travel.mean), ..self.cast },
            start_velocity: side.world_velocity(start),
            end_velocity: side.world_velocity(travel.end),
        }
    }

    /// A straight flight would cut into a surface that turns toward it, and have a string of tiny impacts. So it is
    /// aimed at where that surface ends the step, and takes the push and the friction of the whole path there.
    #[cfg_attr(optimised, inline(always))]
    pub fn following(self, obstacle: &Obstacle<L>, hit: &Hit<L>, material: Material<L>, dt: f32) -> Self {
        let Some(spin) = obstacle.spin else { return self };
        let Cast { disc: Disc { center, .. }, velocity: chord, elapsed, .. } = self.cast;
        let dt = L::splat(dt);
        let time_left = dt - elapsed;
        let rotation = Rotation::by(spin.rate * (dt - elapsed));
        let displacement = obstacle.displacement(center, elapsed, time_left);
        let normal = rotation.apply(hit.normal);
        let deficit = (displacement - chord * time_left).dot(normal);
        // Two more units keep the end of the flight from counting as a new impact.
        let chord = chord + hit.normal * ((deficit + hit.skin.units(2.0)) / (rotation.cos() * time_left));

        let touched = center + chord * time_left + rotation.apply(hit.point - center);
        let surface = Surface { normal, velocity: obstacle.velocity_at(touched, dt) };
        let closing = surface.closing_speed(self.end_velocity);
        let pushed = Side { surface, material }.stop_closing(self.end_velocity);
        let followed = Self {
            cast: Cast { velocity: chord, ..self.cast },
            end_velocity: Vec2::select(closing.positive(), pushed, self.end_velocity),
            ..self
        };
        let is_short =
            (spin.rate * time_left).abs().lt(L::splat(2.0)) & rotation.cos().gt(L::splat(MIN_FOLLOWED_COSINE));
        let flies = self.cast.disc.valid() & chord.has_finite_norm() & followed.end_velocity.has_finite_norm();
        Self::select(spin.turns() & deficit.gt(hit.skin.units(0.5)) & is_short & flies, &followed, &self)
    }
}

#[inline(always)]
fn mean<L: Lanes>(a: Vec2<L>, b: Vec2<L>) -> Vec2<L> {
    a * L::splat(0.5) + b * L::splat(0.5)
}
