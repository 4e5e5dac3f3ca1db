//! One moving circle against one obstacle: what a sweep makes of the two, and what a step does.

use super::chase::Chase;
use super::{Approach, Disc, Obstacle, Separation, Skin, TimeOfImpact, Vec2, rounding_speed, tilt};
use crate::lanes::{Lanes, inlined};

/// The sine of an angle to a surface that is far more than rounding can make of running along it.
const LEAST_LEAVING: f32 = 1.0 / 1024.0;
/// Two lengths that differ by more than this have different squares, even where those are subnormal.
const UNDERFLOW: f32 = 1e-22;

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

/// A cast and an obstacle a lane, seen from the obstacle.
#[derive(Clone, Copy)]
pub(crate) struct Meeting<'a, L: Lanes> {
    cast: &'a Cast<L>,
    obstacle: &'a Obstacle<L>,
    approach: Approach<L>,
    /// The circle's radius plus the obstacle's rounding.
    radius: L,
    /// A little more than the rounding of the centre in the obstacle's frame.
    pub skin: Skin<L>,
}

impl<'a, L: Lanes> Meeting<'a, L> {
    /// For a step, or a part of one, that ends at the time `end`.
    #[inline(always)]
    pub fn in_step(cast: &'a Cast<L>, obstacle: &'a Obstacle<L>, end: f32) -> Self {
        Self::new(cast, obstacle, cast.skin, Skin::look_ahead(cast.time_left(end)))
    }

    /// For a sweep of `dt`. It keeps no clearance, and uses the skin only to tell what rounding could have caused.
    #[inline(always)]
    pub fn in_sweep(cast: &'a Cast<L>, obstacle: &'a Obstacle<L>, dt: f32) -> Self {
        Self::new(cast, obstacle, Skin::at(cast.disc.center.max_norm() + cast.disc.radius), L::splat(dt))
    }

    #[cfg_attr(optimised, inline(always))]
    fn new(cast: &'a Cast<L>, obstacle: &'a Obstacle<L>, skin: Skin<L>, duration: L) -> Self {
        let (center, velocity) = match obstacle.velocity {
            Some(carried) => (cast.disc.center - carried * cast.elapsed, relative(cast.velocity, carried)),
            None => (cast.disc.center, cast.velocity),
        };
        let mut skin = skin.against(&obstacle.core, center, cast.stride);
        if let Some(rounding) = obstacle.rounding {
            skin = skin.at_least(rounding + rounding);
        }
        if let Some(spin) = obstacle.spin {
            // The turn and the way back from the pivot round once more each.
            let magnitude = (spin.pivot.max_norm() + (center - spin.pivot).taxicab_norm()).times(2.0);
            skin = skin.at_least(L::select(spin.turns(), magnitude, L::zero()));
        }
        let approach = Approach::new(center, velocity, duration, &obstacle.core);
        Self { cast, obstacle, approach, radius: obstacle.grown(cast.disc.radius), skin }
    }

    /// A cheap test that is true wherever a step has anything to find.
    #[cfg_attr(optimised, inline(always))]
    pub fn is_near(&self) -> L::Mask {
        let radius = self.radius + L::splat(UNDERFLOW);
        self.approach.may_touch(self.skin.outer_radius(radius), self.skin.push_radius(radius)) | self.obstacle.spins()
    }

    /// A closer test for a particle that has just bounced: false where it runs along a face, or leaves.
    #[cfg_attr(optimised, inline(always))]
    pub fn may_strike(&self) -> L::Mask {
        let (impact_radius, outer_radius) = (self.skin.impact_radius(self.radius), self.skin.outer_radius(self.radius));
        let may_press =
            self.starts_within(outer_radius) & self.approach.is_within_or_closing(impact_radius, self.noise());
        let may_touch = may_press | self.approach.may_touch(impact_radius, impact_radius);
        (may_touch & !self.is_leaving()) | self.obstacle.spins()
    }

    /// Where the distance clearly grows from the start. It is convex in time, so it then never stops growing. The two units
    /// are for a corner that is taken as a face.
    #[inline(always)]
    fn is_leaving(&self) -> L::Mask {
        let Approach { start, velocity, .. } = self.approach;
        let gap = start - self.obstacle.core.clamp(start);
        let least = velocity.taxicab_norm() * (self.skin.units(2.0) + gap.max_norm().times(LEAST_LEAVING));
        gap.dot(velocity).gt(least.larger(L::splat(f32::MIN_POSITIVE))) & gap.dot(gap).finite()
    }

    /// Whether the particle starts within two units of the obstacle.
    #[inline(always)]
    pub fn has_lost_skin(&self) -> L::Mask {
        self.starts_within(self.skin.push_radius(self.radius))
    }

    /// At time 0: where the particle overlaps an obstacle that halts it on the spot. All do if it `stops`.
    #[inline(always)]
    pub fn is_trapped(&self, stops: bool) -> L::Mask {
        if !stops && self.obstacle.absorbs.is_none() {
            return L::everywhere(false);
        }
        let halts = L::everywhere(stops) | self.obstacle.absorbs.unwrap_or(L::everywhere(false));
        halts & !self.obstacle.is_one_way() & self.starts_within(self.radius)
    }

    /// At time 0: where the particle has lost its skin, and must be pushed out. The whole plane has no way out. A
    /// one-way collider only gives back to a resting particle what rounding has taken.
    #[cfg_attr(optimised, inline(always))]
    pub fn needs_push(&self) -> L::Mask {
        let close = self.has_lost_skin();
        if !L::any(close) {
            return close;
        }
        let core = &self.obstacle.core;
        let Separation { distance, normal } = Separation::of(self.approach.start, core);
        close & core.has_boundary() & self.obstacle.blocks(core.world_vector(normal), self.radius - distance, self.skin)
    }

    /// The hit of a sweep. That of a graze has speed 0.
    #[cfg_attr(optimised, inline(always))]
    pub fn sweep(&self) -> Hit<L> {
        L::long(inlined!(|| {
            let (core, mut radius) = (&self.obstacle.core, self.radius);
            if let Some(frame) = core.frame {
                // Turned rectangles meet only to within rounding, and a point must not find the crack.
                let crack = self.skin.at_least(frame.origin.max_norm() + core.max.x + core.max.y).0;
                radius = L::select(core.is_turned(), crack.larger(radius), radius);
            }
            let mut toi = self.approach.time_of_impact(radius, L::everywhere(false), core);
            let slips = self.slip(&mut toi);
            let mut hit = self.hit(&toi);
            let grazes = slips | (core.is_turned() & hit.speed.le(self.noise()));
            hit.speed = L::select(grazes, L::zero(), hit.speed);
            self.or_chase(hit, L::everywhere(false), L::zero())
        }))
    }

    /// The hit of a step: see [`Skin`]. A graze is none, as it would only use up a bounce. A particle that `rests` has
    /// a hit at once on what it presses against, and so has one that is `trapped`, which comes first.
    #[cfg_attr(optimised, inline(always))]
    pub fn strike(&self, rests: bool, trapped: L::Mask) -> Hit<L> {
        L::long(inlined!(|| {
            let Self { skin, radius, approach, obstacle: Obstacle { core, .. }, .. } = *self;
            let mut toi = approach.time_of_impact(skin.impact_radius(radius), trapped, core);
            if rests {
                toi = skin.pressing(toi, &approach, core, radius, self.noise());
            }
            let at_corner = L::any(toi.found & (toi.on_corner | tilt(toi.normal).positive()));
            if at_corner {
                toi.found = toi.found & (trapped | !self.slip(&mut { toi }));
                toi.normal = skin.bridge(toi.normal, radius, core);
            }
            let mut hit = self.hit(&toi);
            if at_corner {
                hit.order = skin.precedence(&toi, hit.speed, radius);
            }
            hit = self.or_chase(hit, trapped, skin.rest_radius(L::zero()));
            let order = L::select(trapped, L::splat(f32::NEG_INFINITY), hit.order);
            Hit { found: hit.found & (hit.speed.positive() | trapped), order, ..hit }
        }))
    }

    /// The part of [`strike`](Self::strike) that finds a particle resting on a face with its skin intact, and pressing on it.
    #[cfg_attr(optimised, inline(always))]
    pub fn rest(&self) -> Hit<L> {
        let no = L::everywhere(false);
        let none = TimeOfImpact { found: no, on_corner: no, time: L::zero(), normal: Vec2::zero() };
        let toi = self.skin.pressing(none, &self.approach, &self.obstacle.core, self.radius, self.noise());
        self.hit(&TimeOfImpact { found: toi.found & !toi.on_corner & !self.has_lost_skin(), time: L::zero(), ..toi })
    }

    /// Gives the touches that only slip past a corner the normal of the face, and returns where those are.
    #[inline(always)]
    fn slip(&self, toi: &mut TimeOfImpact<L>) -> L::Mask {
        let (slips, face) = self.skin.slips(toi, &self.approach, self.radius, self.noise());
        toi.normal = Vec2::select(slips, face, toi.normal);
        slips
    }

    #[cfg_attr(optimised, inline(always))]
    fn hit(&self, &TimeOfImpact { mut found, time, normal, .. }: &TimeOfImpact<L>) -> Hit<L> {
        let Self { obstacle, approach, skin, .. } = *self;
        let mut point = obstacle.surface_point(normal, approach.start + approach.velocity * time);
        if let Some(carried) = obstacle.velocity {
            point = Vec2::select(carried.nonzero(), point + carried * (self.cast.elapsed + time), point);
        }
        let speed = (-normal.dot(approach.velocity)).larger(L::zero());
        let normal = obstacle.core.world_vector(normal);
        if obstacle.one_way.is_some() {
            found = found
                & obstacle.blocks(normal, self.radius - Separation::of(approach.start, &obstacle.core).distance, skin);
        }
        Hit { found, time, order: time, normal, point, speed, skin, stands_clear: L::everywhere(false) }
    }

    /// Replaces the hits on spinning obstacles, which have no closed form. They stop at `clearance`.
    #[inline(always)]
    fn or_chase(&self, hit: Hit<L>, trapped: L::Mask, clearance: L) -> Hit<L> {
        if !L::any(self.obstacle.spins()) {
            return hit;
        }
        let Self { cast, obstacle, radius, skin, .. } = *self;
        let chase = Chase { cast: *cast, obstacle: *obstacle, radius, skin, duration: self.approach.duration };
        Hit::select(obstacle.spins(), &chase.run(trapped, clearance), &hit)
    }

    #[inline(always)]
    fn noise(&self) -> L {
        rounding_speed(self.cast.velocity.max_norm() + self.approach.velocity.max_norm())
    }

    #[inline(always)]
    fn starts_within(&self, radius: L) -> L::Mask {
        Disc { center: self.approach.start, radius }.touches_locally(&self.obstacle.core)
    }
}

/// One velocity as seen from another. If that would overflow, it keeps only its direction.
#[inline(always)]
fn relative<L: Lanes>(velocity: Vec2<L>, carried: Vec2<L>) -> Vec2<L> {
    let (difference, quarter) = (velocity - carried, L::splat(0.25));
    Vec2::select(difference.turnable(), difference, velocity * quarter - carried * quarter)
}
