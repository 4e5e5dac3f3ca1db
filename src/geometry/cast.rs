//! A moving circle on a straight stretch of its way, and its hit.

use super::{Disc, Skin, Vec2};
use crate::lanes::Lanes;

/// A circle a lane, on a straight stretch of its way.
#[derive(Clone, Copy)]
pub(crate) struct Cast<L> {
    /// With a NaN radius in the lanes that take no part.
    pub disc: Disc<L>,
    pub velocity: Vec2<L>,
    /// The time at which the stretch starts.
    pub elapsed: L,
    /// Zero in a sweep.
    pub skin: Skin<L>,
    /// How far the circle would go in the whole step. Zero in a sweep.
    pub stride: L,
}

impl<L: Lanes> Cast<L> {
    /// A sweep from time 0.
    #[inline(always)]
    pub fn bare(disc: Disc<L>, velocity: Vec2<L>) -> Self {
        Self { disc, velocity, elapsed: L::zero(), skin: Skin(L::zero()), stride: L::zero() }
    }

    /// The first stretch of a step of `dt`.
    #[inline(always)]
    pub fn skinned(disc: Disc<L>, velocity: Vec2<L>, dt: f32) -> Self {
        let stride = velocity.max_norm().times(dt);
        Self { skin: Skin::of_particle(disc.center, disc.radius, stride), stride, ..Self::bare(disc, velocity) }
    }

    /// Takes the other lanes out.
    #[inline(always)]
    pub fn only(mut self, lanes: L::Mask) -> Self {
        self.disc.radius = L::select(lanes, self.disc.radius, L::splat(f32::NAN));
        self
    }

    /// Takes out the lanes that are not a circle with a velocity.
    #[inline(always)]
    pub fn checked(self) -> Self {
        self.only(self.disc.can_move(self.velocity))
    }

    /// The centre and the half sizes of the box around the stretch until the time `end`, with the whole skin.
    #[inline(always)]
    pub fn swept_box(&self, end: f32) -> (Vec2<L>, Vec2<L>) {
        self.box_until(self.time_left(end))
    }

    /// A box around that one for a whole step of `dt`, which costs less.
    #[inline(always)]
    pub fn rough_box(&self, dt: f32) -> (Vec2<L>, Vec2<L>) {
        let (Disc { center, radius }, halfway) = (self.disc, self.velocity * L::splat(dt * 0.5));
        (center + halfway, halfway.abs() + Vec2::both(Skin::beyond_outer_radius(center, radius)))
    }

    /// The [swept box](Self::swept_box) of the first `duration` of the stretch.
    #[inline(always)]
    pub fn box_until(&self, duration: L) -> (Vec2<L>, Vec2<L>) {
        let halfway = self.halfway(duration);
        (self.disc.center + halfway, halfway.abs() + Vec2::both(self.skin.outer_radius(self.disc.radius)))
    }

    /// Half the way that the circle goes in `duration`.
    #[inline(always)]
    pub fn halfway(&self, duration: L) -> Vec2<L> {
        self.velocity * duration.times(0.5)
    }

    /// The time from the start of the stretch to the time `end`.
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
        let (center, elapsed) = (self.after(time), (self.elapsed + time).smaller(L::splat(dt)));
        Self { disc: Disc { center, ..self.disc }, elapsed, skin: self.skin.at_least(center.max_norm()), ..*self }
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
    /// Since the start of the stretch.
    pub time: L,
    /// Of a cast's hits the one with the lowest order counts. It is never less than the time, unless that is zero.
    pub order: L,
    pub normal: Vec2<L>,
    pub point: Vec2<L>,
    /// Of approach, along the normal.
    pub speed: L,
    pub skin: Skin<L>,
    /// Whether the skin is still intact at `time`, so that the circle need not stop earlier.
    pub stands_clear: L::Mask,
}

impl<L: Lanes> Hit<L> {
    #[inline(always)]
    pub fn nothing() -> Self {
        let (zero, nowhere, no) = (L::zero(), Vec2::zero(), L::everywhere(false));
        let (time, order, speed, skin) = (zero, zero, zero, Skin(zero));
        Self { found: no, time, order, normal: nowhere, point: nowhere, speed, skin, stands_clear: no }
    }

    #[inline(always)]
    pub fn select(mask: L::Mask, yes: &Self, no: &Self) -> Self {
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
    }
}
