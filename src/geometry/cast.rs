//! A moving circle on a straight segment of its path, and its hit.

use super::{Disc, Skin, Vec2};
use crate::lanes::{Lanes, inlined};

/// A circle a lane, on a straight segment of its path.
#[derive(Clone, Copy)]
pub(crate) struct Cast<L> {
    /// The radius is NaN in the lanes that take no part.
    pub disc: Disc<L>,
    pub velocity: Vec2<L>,
    /// The time at which the segment starts.
    pub elapsed: L,
    /// Zero in a sweep.
    pub skin: Skin<L>,
    /// How far the circle would go in the whole step. Zero in a sweep.
    pub step_length: L,
}

impl<L: Lanes> Cast<L> {
    /// A sweep from time 0.
    #[inline(always)]
    pub fn bare(disc: Disc<L>, velocity: Vec2<L>) -> Self {
        Self { disc, velocity, elapsed: L::zero(), skin: Skin(L::zero()), step_length: L::zero() }
    }

    /// The first segment of a step of `dt`.
    #[inline(always)]
    pub fn skinned(disc: Disc<L>, velocity: Vec2<L>, dt: f32) -> Self {
        L::short(inlined!(|| {
            let step_length = velocity.max_norm().times(dt);
            Self {
                skin: Skin::of_particle(disc.center, disc.radius, step_length),
                step_length,
                ..Self::bare(disc, velocity)
            }
        }))
    }

    /// Keeps some `lanes`, and disables the others by giving them a NaN radius.
    #[inline(always)]
    pub fn only(mut self, lanes: L::Mask) -> Self {
        self.disc.radius = L::select(lanes, self.disc.radius, L::splat(f32::NAN));
        self
    }

    /// Disables the lanes whose circle or velocity is invalid.
    #[inline(always)]
    pub fn checked(self) -> Self {
        self.only(self.disc.can_move(self.velocity))
    }

    /// The centre and the half sizes of the box around the segment until the time `end`, with the whole skin.
    #[inline(always)]
    pub fn swept_box(&self, end: f32) -> (Vec2<L>, Vec2<L>) {
        self.box_until(self.time_left(end))
    }

    /// The [swept box](Self::swept_box) of the first `duration` of the segment.
    #[inline(always)]
    pub fn box_until(&self, duration: L) -> (Vec2<L>, Vec2<L>) {
        let half_displacement = self.half_displacement(duration);
        (
            self.disc.center + half_displacement,
            half_displacement.abs() + Vec2::both(self.skin.outer_radius(self.disc.radius)),
        )
    }

    /// Half of the circle's displacement in `duration`.
    #[inline(always)]
    pub fn half_displacement(&self, duration: L) -> Vec2<L> {
        self.velocity * duration.times(0.5)
    }

    /// The time from the start of the segment to the time `end`.
    #[inline(always)]
    pub fn time_left(&self, end: f32) -> L {
        L::splat(end) - self.elapsed
    }

    /// Where the circle is after flying for `time`. One that takes no part, or would overflow, stays where it is.
    #[inline(always)]
    pub fn after(&self, time: L) -> Vec2<L> {
        let moved = Disc { center: self.disc.center + self.velocity * time, ..self.disc };
        Vec2::select(moved.valid(), moved.center, self.disc.center)
    }

    /// The cast that starts where this one is after `time`, in a step of `dt`.
    #[inline(always)]
    pub fn advanced(&self, time: L, dt: f32) -> Self {
        L::short(inlined!(|| {
            let center = self.after(time);
            let elapsed = (self.elapsed + time).smaller(L::splat(dt));
            Self { disc: Disc { center, ..self.disc }, elapsed, skin: self.skin.at_least(center.max_norm()), ..*self }
        }))
    }

    /// How long the circle flies before it stops for a hit, with its skin intact.
    #[inline(always)]
    pub fn time_until(&self, hit: &Hit<L>) -> L {
        let arrival = hit.skin.at_least((self.disc.center + self.velocity * hit.time).max_norm());
        L::select(hit.stands_clear, hit.time, hit.skin.stop_time(arrival, hit.time, hit.speed))
    }
}

/// A cast reaching an obstacle, in the world. The other fields mean nothing where `found` is false.
#[derive(Clone, Copy)]
pub(crate) struct Hit<L: Lanes> {
    pub found: L::Mask,
    /// The time since the start of the segment.
    pub time: L,
    /// The sort key: of a cast's hits, the one with the lowest order counts. It is never less than the time, unless
    /// that is zero.
    pub order: L,
    pub normal: Vec2<L>,
    pub point: Vec2<L>,
    /// The speed of approach, along the normal.
    pub speed: L,
    pub skin: Skin<L>,
    /// Whether the skin is still intact at `time`, so that the circle need not stop earlier.
    pub stands_clear: L::Mask,
}

impl<L: Lanes> Hit<L> {
    #[inline(always)]
    pub fn nothing() -> Self {
        let zero = L::zero();
        let no = L::everywhere(false);
        Self {
            found: no,
            time: zero,
            order: zero,
            normal: Vec2::zero(),
            point: Vec2::zero(),
            speed: zero,
            skin: Skin(zero),
            stands_clear: no,
        }
    }

    #[inline(always)]
    pub fn select(mask: L::Mask, yes: &Self, no: &Self) -> Self {
        L::short(inlined!(|| {
            Self {
                found: (mask & yes.found) | (!mask & no.found),
                time: L::select(mask, yes.time, no.time),
                order: L::select(mask, yes.order, no.order),
                normal: Vec2::select(mask, yes.normal, no.normal),
                point: Vec2::select(mask, yes.point, no.point),
                speed: L::select(mask, yes.speed, no.speed),
                skin: Skin(L::select(mask, yes.skin.0, no.skin.0)),
                stands_clear: (mask & yes.stands_clear) | (!mask & no.stands_clear),
            }
        }))
    }
}
