//! The first touch of a moving circle and a spinning obstacle, by conservative advancement.
//!
//! Measure the gap, advance by a time in which it certainly cannot close, and repeat. Three bounds give such a time,
//! and the longest is taken:
//!
//! - The distance to a convex shape is never below its tangent. So in the obstacle's frame the gap shrinks by at most
//!   `closing * t + acceleration * t² / 2`, the acceleration being Coriolis's plus the centrifugal one. This converges
//!   on a hit as fast as Newton's method does.
//! - No point of the core moves faster than the rate times its longest arm. This is the best bound for a wheel, whose
//!   core is still.
//! - No point of it leaves the square around its longest arm. This is the best bound for a blade that turns very fast.

use super::target::Target;
use super::{Cast, Hit, Obstacle, OrientedBox, Rotation, Separation, Skin, Vec2, rounding_speed};
use crate::lanes::{Lanes, inlined};

/// A hit takes about 5 advances, and a slide at the width of the skin about 40. The limit ends the search against an
/// obstacle that turns many times in a step. A circle that is then inside the square around the longest arm has its hit
/// at the position that it has reached.
const MAX_ADVANCES: usize = 256;

pub(super) struct ConservativeAdvancement<'a, L: Lanes> {
    pub cast: Cast<L>,
    pub obstacle: Obstacle<'a, L>,
    /// This field and those below are copied from the [`CastPair`](super::CastPair).
    pub target: Target<L>,
    pub skin: Skin<L>,
    pub duration: L,
}

impl<L: Lanes> ConservativeAdvancement<'_, L> {
    /// Finds the hit at which the gap is at most a unit of skin more than `clearance`. The `trapped` lanes hit at time
    /// 0.
    #[inline(always)]
    pub fn run(&self, trapped: L::Mask, clearance: L) -> Hit<L> {
        // This is compiled as a separate function, so that the many callers that meet no spin stay small.
        L::enter(inlined!(|| self.advance(trapped, clearance)))
    }

    #[inline(always)]
    fn advance(&self, trapped: L::Mask, clearance: L) -> Hit<L> {
        let Self { cast, obstacle, mut target, skin, duration } = *self;
        let (Some(spin), Some(obstacle_velocity)) = (obstacle.spin, obstacle.velocity) else {
            return Hit::nothing();
        };
        let start = cast.disc.center - obstacle_velocity * cast.elapsed - spin.pivot;
        let velocity = cast.velocity - obstacle_velocity;
        let rate = spin.rate.abs();
        let speed = velocity.taxicab_norm();
        let acceleration = rate * (speed + speed + rate * (start.taxicab_norm() + speed * duration));
        let grown_radius = obstacle.grown(cast.disc.radius);
        let mut bounds = target.core;
        if let Some(triangles) = obstacle.triangles {
            // Any face may be met, and one that is one-way has been raised.
            bounds = OrientedBox::select(triangles.lanes, &obstacle.core.grown(grown_radius - target.radius), &bounds);
        }
        let hub = bounds.local_point(spin.pivot);
        let longest_arm = (bounds.min - hub).abs().larger((bounds.max - hub).abs());
        let core_speed = rate * longest_arm.taxicab_norm();
        let square = longest_arm.dot(longest_arm).sqrt() + target.radius + clearance;
        // A bounce takes the surface's velocity at a point in the world, which is right only to within the skin.
        let noise =
            rounding_speed(speed + obstacle_velocity.taxicab_norm() + rate * start.taxicab_norm()) + rate * skin.0;

        let mut time = L::zero();
        let mut found = L::everywhere(false);
        let mut advancing = spin.turns() & target.radius.ge(L::zero());
        let mut advances = 0;
        loop {
            let arm = start + velocity * time;
            let rotation = Rotation::by(spin.rate * (cast.elapsed + time));
            let seen = rotation.reversed().apply(arm) + spin.pivot;
            if let Some(triangles) = obstacle.triangles {
                target = Target::new(&obstacle, triangles.face_beside(&obstacle, seen), grown_radius, skin);
            }
            let Target { ref part, one_way, ref core, radius } = target;
            let local = core.local_point(seen);
            let separation = Separation::of(local, core);
            let normal = rotation.apply(core.world_vector(separation.normal));
            let gap = separation.distance - radius;
            let relative = velocity - arm.perp() * spin.rate;
            let closing = -relative.dot(normal);
            let mut blocks = L::everywhere(true);
            let mut local_normal = separation.normal;
            let mut hit_normal = normal;
            if let Some(one_way) = &one_way {
                let local_velocity = core.local_vector(rotation.reversed().apply(relative));
                blocks = one_way.blocks(core, local, local_velocity, separation.normal, noise);
                let is_in_face = one_way.has_face() & gap.le(L::zero());
                local_normal = Vec2::select(is_in_face, one_way.outward, one_way.normal(separation.normal));
                hit_normal = rotation.apply(core.world_vector(local_normal));
            }
            let approach = -relative.dot(hit_normal);

            // A position that has overflowed cannot hit anything.
            advancing = advancing & local.finite();
            advances += 1;
            let off_square = arm.max_norm() - square;
            let gives_up = L::everywhere(advances == MAX_ADVANCES) & blocks & off_square.le(L::zero());
            let arrived = (gap.le(clearance + skin.0) & approach.gt(noise) & blocks) | trapped;
            found = found | (advancing & (arrived | gives_up));
            advancing = advancing & !found & L::everywhere(advances < MAX_ADVANCES);

            // Through a one-way obstacle, the gap must not change its sign and back again within one advance.
            let spare = gap - clearance;
            let closing_bound = L::select(blocks, closing, closing.abs());
            let spare = L::select(blocks, spare, spare.abs()).larger(skin.units(0.5));
            let root = (closing_bound * closing_bound + (acceleration * spare).times(2.0)).sqrt();
            let curved = L::select(
                closing_bound.positive(),
                spare.times(2.0) / (root + closing_bound),
                (root - closing_bound) / acceleration,
            );
            let straight = spare / ((-velocity.dot(normal)).larger(L::select(blocks, L::zero(), speed)) + core_speed);
            let mut safe = curved.larger(straight);
            if let (Some(triangles), Some(one_way)) = (obstacle.triangles, &one_way) {
                // Beyond the end of a sharp face the next one may be nearer, but it starts no nearer than this one
                // ends.
                let to_corner = Separation::of(local, part).distance.larger(skin.units(0.5)) / (speed + core_speed);
                safe = L::select(
                    triangles.lanes & one_way.past_end(core, local).positive(),
                    to_corner.smaller(safe),
                    safe,
                );
            }
            let next = time + ((off_square - skin.0) / velocity.max_norm()).larger(safe);
            advancing = advancing & next.le(duration);

            if !L::any(advancing) {
                let on_arm = rotation.apply(obstacle.surface_point(part, local_normal, local) - spin.pivot);
                let point = on_arm + spin.pivot + obstacle_velocity * (cast.elapsed + time);
                let speed = approach.larger(L::zero());
                let stands_clear = L::everywhere(true);
                return Hit {
                    found: found & point.finite(),
                    time,
                    order: time,
                    normal: hit_normal,
                    point,
                    speed,
                    skin,
                    stands_clear,
                };
            }
            time = L::select(advancing, next, time);
        }
    }
}
