//! Sweeping a push, and which colliders give way to it.

use super::overlap::{Overlap, SNUG_UNITS};
use crate::geometry::{Cast, CastPair, Hit, Obstacle, Surface, Vec2, Wedge};
use crate::index::Scene;
use crate::lanes::Lanes;
use crate::step::Rules;
use crate::step::first_impact::{ImpactTest, Touch, first_impact, impact_one};

/// A push by some `displacement`, as a cast that takes a time of 1.
pub(super) fn along(cast: &Cast<f32>, displacement: Vec2<f32>) -> Cast<f32> {
    Cast { velocity: displacement, step_length: cast.step_length.larger(displacement.max_norm()), ..*cast }
}

/// Where a `push` ends, and the first collider that it hits, if any.
pub(super) fn sweep(
    scene: &Scene<'_>,
    push: &Cast<f32>,
    impact: ImpactTest<'_>,
) -> (Vec2<f32>, Option<(u32, Hit<f32>)>) {
    let first = first_impact(scene, push, 1.0, impact);
    (push.after(first.map_or(1.0, |(_, hit)| push.time_until(&hit))), first)
}

/// Where a `push` out of an overlap ends, and the wall that stops it, if any does.
pub(super) fn sweep_push(
    scene: &Scene<'_>,
    rules: &Rules<f32>,
    overlap: &Overlap,
    push: &Cast<f32>,
) -> (Vec2<f32>, Option<Touch>) {
    let touch = |id, other: &Obstacle<f32>, normal| {
        Touch::new(scene, rules, push, id, Surface { normal, velocity: other.velocity_at(push.disc.center, 0.0) })
    };
    let impact = |id, other: &Obstacle<f32>| {
        let is_own = id == overlap.touch.id || (overlap.is_in_polygon && other.moves_like(&overlap.obstacle));
        let hit = impact_one(push, &other.frozen(), 1.0, false).filter(|_| !is_own)?;
        let gives_way = if other.moves() {
            let other = touch(id, other, hit.normal);
            let closes_in = other.side.surface.is_approached_at(overlap.touch.side.surface.velocity);
            let (_, squeezes) = Wedge { first: overlap.touch.side, second: other.side }.shared_velocity();
            let loses = overlap.touch.squeeze_key(rules) < other.squeeze_key(rules);
            !overlap.touch.moves || (loses && (squeezes || (closes_in && other.is_passing)))
        } else {
            // A ledge that the particle has sunk into must not keep it in a solid wall.
            overlap.is_solid() && other.is_one_way() && CastPair::in_step(push, other, 0.0).overlaps()
        };
        (!gives_way).then_some(hit)
    };
    let (end, first) = sweep(scene, push, &impact);
    (end, first.map(|(id, hit)| touch(id, &scene.colliders.obstacle(id), hit.normal)))
}

/// Whether a mover has the centre, and still presses it against a wall that wins. The particle then waits until the
/// mover has passed, and does not jump out of its far side.
pub(super) fn is_run_over(scene: &Scene<'_>, rules: &Rules<f32>, overlap: &Overlap, cast: &Cast<f32>) -> bool {
    let surface_velocity = overlap.touch.side.surface.velocity;
    overlap.is_deep_in_mover(cast.disc.radius) && surface_velocity.nonzero() && surface_velocity.has_finite_norm() && {
        let probe = along(cast, surface_velocity.direction().0 * overlap.skin.units(SNUG_UNITS));
        sweep_push(scene, rules, overlap, &probe).1.is_some_and(|wall| {
            // The other walls of a cart do not close in.
            wall.side.surface.is_approached_at(surface_velocity)
        })
    }
}
