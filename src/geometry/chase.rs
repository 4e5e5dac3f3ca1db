//! The first touch of a moving circle and a spinning obstacle, by conservative advancement.
//!
//! Measure the gap, advance by a time in which it certainly cannot close, and repeat. Three bounds give such a time,
//! and the longest is taken:
//!
//! - The distance to a convex shape is never below its tangent. So in the obstacle's frame the gap shrinks by at most
//!   `closing * t + acceleration * t² / 2`, the acceleration being Coriolis's plus the centrifugal one. This converges
//!   on a hit as fast as Newton's method does.
//! - No point of the core moves faster than the rate times its longest arm. This serves a wheel, whose core is still.
//! - No point of it leaves the square around its longest arm. This serves a blade that turns very fast.

use super::one_way::OneWay;
use super::{Cast, Hit, Obstacle, OrientedBox, Separation, Skin, Turn, Vec2, rounding_speed};
use crate::lanes::{Lanes, inlined};

/// A hit takes about 5 advances, and a slide at the width of the skin about 40. The limit ends the chase of an obstacle
/// that turns many times in a step, and a circle in its square then has its hit where it has got to.
const MOST_ADVANCES: usize = 256;

pub(super) struct Chase<L: Lanes> {
    pub cast: Cast<L>,
    pub obstacle: Obstacle<L>,
    pub one_way: Option<OneWay<L>>,
    /// As a [`Meeting`](super::Meeting) has them.
    pub core: OrientedBox<L>,
    pub radius: L,
    pub skin: Skin<L>,
    pub duration: L,
}

impl<L: Lanes> Chase<L> {
    /// The hit at which the gap is at most a unit more than `clearance`, or that at time 0 in the `trapped` lanes.
    #[inline(always)]
    pub fn run(&self, trapped: L::Mask, clearance: L) -> Hit<L> {
        // A function of its own, so that the many callers that meet no spin stay small.
        L::enter(inlined!(|| self.advance(trapped, clearance)))
    }

    #[inline(always)]
    fn advance(&self, trapped: L::Mask, clearance: L) -> Hit<L> {
        let Self { cast, obstacle, one_way, ref core, radius, skin, duration } = *self;
        let (Some(spin), Some(carried)) = (obstacle.spin, obstacle.velocity) else {
            return Hit::nothing();
        };
        let (start, velocity) = (cast.disc.center - carried * cast.elapsed - spin.pivot, cast.velocity - carried);
        let (rate, speed) = (spin.rate.abs(), velocity.taxicab_norm());
        let acceleration = rate * (speed + speed + rate * (start.taxicab_norm() + speed * duration));
        let hub = core.local_point(spin.pivot);
        let longest_arm = (core.min - hub).abs().larger((core.max - hub).abs());
        let (core_speed, square) =
            (rate * longest_arm.taxicab_norm(), longest_arm.dot(longest_arm).sqrt() + radius + clearance);
        // A bounce takes the surface's velocity at a point in the world, which is right only to within the skin.
        let noise = rounding_speed(speed + carried.taxicab_norm() + rate * start.taxicab_norm()) + rate * skin.0;

        let (mut time, mut found) = (L::zero(), L::everywhere(false));
        let (mut chasing, mut advances) = (spin.turns() & radius.ge(L::zero()), 0);
        loop {
            let (arm, turn) = (start + velocity * time, Turn::by(spin.rate * (cast.elapsed + time)));
            let local = core.local_point(turn.reversed().apply(arm) + spin.pivot);
            let separation = Separation::of(local, core);
            let (normal, gap) = (turn.apply(core.world_vector(separation.normal)), separation.distance - radius);
            let relative = velocity - arm.perp() * spin.rate;
            let closing = -relative.dot(normal);
            let (mut blocks, mut local_normal, mut hit_normal) = (L::everywhere(true), separation.normal, normal);
            if let Some(one_way) = &one_way {
                let local_velocity = core.local_vector(turn.reversed().apply(relative));
                blocks = one_way.blocks(core, local, local_velocity, separation.normal, noise);
                let is_in_face = one_way.has_face() & gap.le(L::zero());
                local_normal = Vec2::select(is_in_face, one_way.outward, one_way.normal(separation.normal));
                hit_normal = turn.apply(core.world_vector(local_normal));
            }
            let approach = -relative.dot(hit_normal);

            // A place that has overflowed is no place to hit anything.
            (chasing, advances) = (chasing & local.finite(), advances + 1);
            let off_square = arm.max_norm() - square;
            let gives_up = L::everywhere(advances == MOST_ADVANCES) & blocks & off_square.le(L::zero());
            let arrived = (gap.le(clearance + skin.0) & approach.gt(noise) & blocks) | trapped;
            found = found | (chasing & (arrived | gives_up));
            chasing = chasing & !found & L::everywhere(advances < MOST_ADVANCES);

            // Through a one-way obstacle, the gap must not change its sign and back again within one advance.
            let (room, closing_bound) = (gap - clearance, L::select(blocks, closing, closing.abs()));
            let room = L::select(blocks, room, room.abs()).larger(skin.units(0.5));
            let root = (closing_bound * closing_bound + (acceleration * room).times(2.0)).sqrt();
            let curved = L::select(
                closing_bound.positive(),
                room.times(2.0) / (root + closing_bound),
                (root - closing_bound) / acceleration,
            );
            let straight = room / ((-velocity.dot(normal)).larger(L::select(blocks, L::zero(), speed)) + core_speed);
            let next = time + ((off_square - skin.0) / velocity.max_norm()).larger(curved.larger(straight));
            chasing = chasing & next.le(duration);

            if !L::any(chasing) {
                let on_arm = turn.apply(obstacle.surface_point(local_normal, local) - spin.pivot);
                let point = on_arm + spin.pivot + carried * (cast.elapsed + time);
                let (speed, stands_clear) = (approach.larger(L::zero()), L::everywhere(true));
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
            time = L::select(chasing, next, time);
        }
    }
}
