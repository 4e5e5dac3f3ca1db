//! One moving circle against one obstacle: the time of impact in a sweep, and in a step.

use super::conservative_advancement::ConservativeAdvancement;
use super::one_way::OneWay;
use super::target::Target;
use super::triangle::{Radii, Ray};
use super::{
    Approach, Cast, Disc, Hit, Material, Obstacle, OrientedBox, Separation, Skin, TimeOfImpact, Vec2, rounding_speed,
};
use crate::lanes::{Lanes, inlined, unlikely};

/// The sine of the smallest angle to a surface that clearly is not rounding error in a path that runs along it.
const MIN_ANGLE: f32 = 1.0 / 1024.0;
/// Two lengths that differ by more than this have different squares, even where those are subnormal.
pub(crate) const UNDERFLOW: f32 = 1e-22;
/// The skin of a face that slants down into a polygon may stick out for several units from the corner.
const TRIANGLE_STUB_UNITS: f32 = 6.0;

/// A cast and an obstacle a lane, seen from the obstacle.
#[derive(Clone, Copy)]
pub(crate) struct CastPair<'a, L: Lanes> {
    cast: &'a Cast<L>,
    pub(super) obstacle: &'a Obstacle<'a, L>,
    /// These four are those of the [`Target`].
    pub(super) part: OrientedBox<L>,
    pub(super) one_way: Option<OneWay<L>>,
    core: OrientedBox<L>,
    pub(super) radius: L,
    pub(super) approach: Approach<L>,
    /// A little more than the rounding of the centre in the obstacle's frame.
    pub skin: Skin<L>,
}

impl<'a, L: Lanes> CastPair<'a, L> {
    /// For a step, or a part of one, that ends at the time `end`.
    #[inline(always)]
    pub fn in_step(cast: &'a Cast<L>, obstacle: &'a Obstacle<'a, L>, end: f32) -> Self {
        Self::new(cast, obstacle, cast.skin, Skin::look_ahead(cast.time_left(end)), true)
    }

    /// For a sweep of `dt`. It keeps no clearance, and uses the skin only to tell what rounding could have caused.
    #[inline(always)]
    pub fn in_sweep(cast: &'a Cast<L>, obstacle: &'a Obstacle<'a, L>, dt: f32) -> Self {
        Self::new(cast, obstacle, Skin::at(cast.disc.center.max_norm() + cast.disc.radius), L::splat(dt), false)
    }

    #[cfg_attr(optimised, inline(always))]
    fn new(cast: &'a Cast<L>, obstacle: &'a Obstacle<'a, L>, skin: Skin<L>, duration: L, keeps_clear: bool) -> Self {
        let (center, velocity) = match obstacle.velocity {
            Some(obstacle_velocity) => {
                (cast.disc.center - obstacle_velocity * cast.elapsed, relative(cast.velocity, obstacle_velocity))
            }
            None => (cast.disc.center, cast.velocity),
        };
        let radius = obstacle.grown(cast.disc.radius);
        let mut skin = skin.against(&obstacle.core, center, cast.step_length);
        if keeps_clear {
            skin = skin.doubled_for_points(radius, &obstacle.core, center, cast.step_length);
            if let Some(obstacle_velocity) = obstacle.velocity {
                // A mover's position is rounded at the end of the step, when it may be much further from the origin.
                skin = skin.at_least((obstacle_velocity.max_norm() * (cast.elapsed + duration)).times(2.0));
            }
        }
        if let Some(rounding) = obstacle.rounding {
            skin = skin.at_least(rounding + rounding);
        }
        if let Some(spin) = obstacle.spin {
            // Rotating about the pivot, and adding the pivot back, each add a rounding error.
            let magnitude = (spin.pivot.max_norm() + (center - spin.pivot).taxicab_norm()).times(2.0);
            skin = skin.at_least(L::select(spin.turns(), magnitude, L::zero()));
        }
        let mut part = obstacle.core;
        if let Some(triangles) = obstacle.triangles {
            unlikely();
            skin = obstacle.at_least_triangles(skin);
            let radii = if keeps_clear {
                Radii { skin, touch: skin.impact_radius(radius), push: skin.push_radius(radius) }
            } else {
                let crack = crack(&obstacle.core, skin);
                Radii { skin: crack, touch: crack.0.larger(radius), push: L::splat(f32::INFINITY) }
            };
            part.replace_with(triangles.face_ahead(obstacle, Ray { start: center, velocity, duration }, radii));
        }
        let Target { part, one_way, core, radius } = Target::new(obstacle, part, radius, skin);
        let approach = Approach::new(center, velocity, duration, &core);
        Self { cast, obstacle, part, one_way, core, radius, approach, skin }
    }

    /// A cheap test that is true wherever a step has anything to find.
    #[cfg_attr(optimised, inline(always))]
    pub fn is_near(&self) -> L::Mask {
        let radius = self.radius + L::splat(UNDERFLOW);
        self.approach.may_touch(self.skin.outer_radius(radius), self.skin.push_radius(radius)) | self.obstacle.spins()
    }

    /// Whether the particle starts within two units of the obstacle.
    #[inline(always)]
    pub fn has_lost_skin(&self) -> L::Mask {
        self.starts_within(self.skin.push_radius(self.radius))
    }

    /// At time 0: where the particle overlaps an obstacle that halts it on the spot. If the response `stops` particles,
    /// every obstacle halts them.
    #[inline(always)]
    pub fn is_trapped(&self, stops: bool) -> L::Mask {
        if !stops && self.obstacle.absorbs.is_none() {
            return L::everywhere(false);
        }
        let halts = L::everywhere(stops) | self.obstacle.absorbs.unwrap_or(L::everywhere(false));
        halts & !self.obstacle.is_one_way() & self.starts_within(self.radius)
    }

    /// Whether the particle starts inside the obstacle, or touches it.
    #[inline(always)]
    pub fn overlaps(&self) -> L::Mask {
        let overlaps = self.starts_within(self.radius);
        let spins = self.obstacle.spins();
        if !L::any(spins) {
            return overlaps;
        }
        // The approach takes no account of how far a spinner has rotated.
        let rotated = self.obstacle.touches(self.obstacle.seen_at_start(self.cast.disc, self.cast.elapsed));
        (spins & rotated) | (!spins & overlaps)
    }

    /// At time 0: where the particle has lost its skin, and must be pushed out. The whole plane has no way out.
    #[cfg_attr(optimised, inline(always))]
    pub fn needs_push(&self) -> L::Mask {
        let close = self.has_lost_skin();
        if !L::any(close) {
            return close;
        }
        let close = close & self.core.has_boundary();
        let Some(one_way) = &self.one_way else { return close };
        let start = self.approach.start;
        // Beyond the end of a face a particle would be lifted, and then not be blocked.
        let is_over_face = one_way.past_end(&self.core, start).le(self.skin.units(0.5));
        close & is_over_face & self.blocks(start, Separation::of(start, &self.core).normal)
    }

    /// At time 0: the direction of the push in the world, and the gap along it, which is negative in an overlap.
    #[cfg_attr(optimised, inline(always))]
    pub fn way_out(&self) -> (Vec2<L>, L) {
        let Separation { mut normal, mut distance } = Separation::of(self.approach.start, &self.core);
        if let Some(one_way) = &self.one_way {
            normal = one_way.normal(normal);
            let height = (self.approach.start - self.core.boundary_point(normal, self.approach.start)).dot(normal);
            distance = L::select(one_way.is_sharp, height, distance);
        }
        (self.core.world_vector(normal), distance - self.radius)
    }

    /// At time 0: the closest point, which is found where the obstacle is fixed, and holds a particle with no velocity
    /// against `gravity`. That is so within the skin, and within the friction cone of that point.
    #[cfg_attr(optimised, inline(always))]
    pub fn holds(&self, material: &Material<L>, gravity: Vec2<L>) -> Hit<L> {
        let Separation { distance, normal } = Separation::of(self.approach.start, &self.core);
        let normal = self.one_way.as_ref().map_or(normal, inlined!(|one_way| one_way.normal(normal)));
        // A centre within a unit may be on the wrong side, and is left to the push.
        let is_outside = distance.ge(self.radius) & distance.gt(self.skin.0);
        let in_skin = is_outside & self.starts_within(self.skin.outer_radius(self.radius)) & self.is_near();
        let world = self.core.world_vector(normal);
        let bears = !self.obstacle.moves() & self.blocks(self.approach.start, normal) & material.holds(world, gravity);
        let point = self.obstacle.surface_point(&self.part, normal, self.approach.start);
        Hit { found: in_skin & bears, normal: world, point, skin: self.skin, ..Hit::nothing() }
    }

    /// The hit of a sweep. A graze is reported with speed 0.
    #[cfg_attr(optimised, inline(always))]
    pub fn sweep(&self) -> Hit<L> {
        L::long(inlined!(|| {
            let core = &self.core;
            let radius = self.sweep_radius();
            let mut toi = self.approach.time_of_impact(radius, L::everywhere(false), core);
            let slips = self.slip(&mut toi);
            let mut hit = self.hit(&self.on_blocking_side(toi, radius));
            let grazes = slips | (self.obstacle.core.is_rotated() & hit.speed.le(self.noise()));
            hit.speed = L::select(grazes, L::zero(), hit.speed);
            self.or_spinning(hit, L::everywhere(false), L::zero())
        }))
    }

    /// The radius at which a sweep touches. Rotated rectangles meet only to within rounding, and a point must not find
    /// the crack between two.
    #[inline(always)]
    pub(super) fn sweep_radius(&self) -> L {
        let core = &self.obstacle.core;
        if core.frame.is_none() {
            return self.radius;
        }
        L::select(core.is_rotated(), crack(core, self.skin).0.larger(self.radius), self.radius)
    }

    /// The hit of a step: see [`Skin`]. A graze is not a hit, as it would only use up a bounce. A particle that `rests`
    /// hits what it presses against at time 0. One that is `trapped` also hits at time 0, and that hit is ordered
    /// before all others.
    #[cfg_attr(optimised, inline(always))]
    pub fn time_of_impact(&self, rests: bool, trapped: L::Mask) -> Hit<L> {
        L::long(inlined!(|| {
            let Self { skin, radius, approach, ref core, .. } = *self;
            let mut toi = approach.time_of_impact(skin.impact_radius(radius), trapped, core);
            if rests {
                toi = skin.pressing(toi, &approach, core, radius, self.noise());
            }
            let at_corner = L::any(toi.found & toi.is_at_corner());
            if at_corner {
                toi.found = toi.found & (trapped | !self.slip(&mut { toi }));
                toi.normal = skin.bridge(toi.normal, radius, &self.obstacle.core);
            }
            toi = self.on_blocking_side(toi, skin.impact_radius(radius));
            let mut hit = self.hit(&toi);
            if at_corner {
                hit.order = skin.precedence(&toi, hit.speed, radius);
            }
            if let Some(one_way) = &self.one_way {
                // A particle that runs along a face enters the obstacle through its end with no hit, so that it passes
                // from piece to piece even if it has sunk in. The angles of the pieces differ by rounding, which must
                // not put an arc in its path.
                let along_arc = approach.velocity.max_norm().times(MIN_ANGLE);
                let least = L::select(toi.normal.dot(one_way.outward.perp()).abs().positive(), along_arc, self.noise());
                hit.found = hit.found & (!one_way.has_face() | one_way.inward_speed(approach.velocity).gt(least));
            }
            hit = self.or_spinning(hit, trapped, skin.rest_radius(L::zero()));
            let order = L::select(trapped, L::splat(f32::NEG_INFINITY), hit.order);
            Hit { found: hit.found & (hit.speed.positive() | trapped), order, ..hit }
        }))
    }

    /// Where a point particle has its `hit` within its skin of a corner, on a rectangle that has a frame of its own.
    #[inline(always)]
    pub fn stubs(&self, hit: &Hit<L>) -> L::Mask {
        let is_point = hit.found & self.obstacle.core.has_own_frame() & self.skin.is_point(self.radius);
        if self.core.frame.is_none() || !L::any(is_point) {
            return is_point;
        }
        let touching = self.approach.start + self.approach.velocity * hit.time;
        let from_edges = (touching - self.core.min).smaller(self.core.max - touching);
        let mut margin = self.skin.0;
        if let Some(triangles) = self.obstacle.triangles {
            margin = L::select(triangles.lanes, self.skin.units(TRIANGLE_STUB_UNITS), margin);
        }
        is_point & from_edges.le(Vec2::both(margin)) & !self.obstacle.spins()
    }

    /// Gives the touches that only slip past a corner the normal of the face, and returns where those are.
    #[inline(always)]
    fn slip(&self, toi: &mut TimeOfImpact<L>) -> L::Mask {
        if !L::any(toi.is_at_corner()) {
            return L::everywhere(false);
        }
        let (slips, face) = self.skin.slips(toi, &self.approach, self.radius, self.noise());
        // A point would slip into the rounding itself, and so between two pegs that touch.
        let slips = slips & !self.skin.is_point(self.cast.disc.radius);
        toi.normal = Vec2::select(slips, face, toi.normal);
        slips
    }

    /// Keeps those touches on one-way obstacles that block. A particle that moves inward touches the face at once,
    /// whatever else is nearer, if it is sunk in the obstacle or starts within `radius` of a sharp one.
    #[cfg_attr(optimised, inline(always))]
    fn on_blocking_side(&self, toi: TimeOfImpact<L>, radius: L) -> TimeOfImpact<L> {
        let Some(one_way) = &self.one_way else { return toi };
        let Approach { start, velocity, .. } = self.approach;
        let is_in_face = one_way.has_face() & self.starts_within(L::select(one_way.is_sharp, radius, self.radius));
        let at_once = is_in_face & one_way.inward_speed(velocity).gt(self.noise());
        let normal = Vec2::select(at_once, one_way.outward, one_way.normal(toi.normal));
        let time = L::select(at_once, L::zero(), toi.time);
        let found = (toi.found | at_once) & self.blocks(start + velocity * time, normal);
        TimeOfImpact { found, on_corner: toi.on_corner & !(one_way.is_sharp | at_once), time, normal }
    }

    /// Whether the particle is blocked when its centre is at a local point, where the core has this `normal`.
    #[inline(always)]
    fn blocks(&self, center: Vec2<L>, normal: Vec2<L>) -> L::Mask {
        let Some(one_way) = &self.one_way else { return L::everywhere(true) };
        one_way.blocks(&self.core, center, self.approach.velocity, normal, self.noise())
    }

    #[cfg_attr(optimised, inline(always))]
    pub(super) fn hit(&self, &TimeOfImpact { found, time, normal, .. }: &TimeOfImpact<L>) -> Hit<L> {
        let Self { obstacle, approach, skin, .. } = *self;
        let mut point = obstacle.surface_point(&self.part, normal, approach.start + approach.velocity * time);
        if let Some(obstacle_velocity) = obstacle.velocity {
            point = Vec2::select(
                obstacle_velocity.nonzero(),
                point + obstacle_velocity * (self.cast.elapsed + time),
                point,
            );
        }
        let speed = (-normal.dot(approach.velocity)).larger(L::zero());
        let normal = self.part.world_vector(normal);
        Hit { found, time, order: time, normal, point, speed, skin, stands_clear: L::everywhere(false) }
    }

    /// Replaces the hits on spinning obstacles, which have no closed form. They stop at `clearance`.
    #[inline(always)]
    fn or_spinning(&self, hit: Hit<L>, trapped: L::Mask, clearance: L) -> Hit<L> {
        if !L::any(self.obstacle.spins()) {
            return hit;
        }
        let Self { cast, obstacle, part, one_way, core, radius, skin, .. } = *self;
        let advancement = ConservativeAdvancement {
            cast: *cast,
            obstacle: *obstacle,
            target: Target { part, one_way, core, radius },
            skin,
            duration: self.approach.duration,
        };
        Hit::select(obstacle.spins(), &advancement.run(trapped, clearance), &hit)
    }

    #[inline(always)]
    pub(super) fn noise(&self) -> L {
        rounding_speed(self.cast.velocity.max_norm() + self.approach.velocity.max_norm())
    }

    #[inline(always)]
    fn starts_within(&self, radius: L) -> L::Mask {
        Disc { center: self.approach.start, radius }.touches_locally(&self.core)
    }
}

/// How wide rounding may have made the crack between a rotated `core` and the next, and at least a unit of `skin`.
#[inline(always)]
fn crack<L: Lanes>(core: &OrientedBox<L>, skin: Skin<L>) -> Skin<L> {
    let Some(frame) = core.frame else { return skin };
    skin.at_least(frame.origin.max_norm() + core.max.x + core.max.y)
}

/// A velocity relative to that of an obstacle. If that would overflow, it keeps only its direction.
#[inline(always)]
fn relative<L: Lanes>(velocity: Vec2<L>, obstacle_velocity: Vec2<L>) -> Vec2<L> {
    L::short(inlined!(|| {
        let difference = velocity - obstacle_velocity;
        let quarter = L::splat(0.25);
        Vec2::select(difference.has_finite_norm(), difference, velocity * quarter - obstacle_velocity * quarter)
    }))
}
