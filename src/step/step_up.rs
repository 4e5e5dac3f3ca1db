//! A point that runs along a surface, and stubs against the end of the next one.
//!
//! The skin of a long rotated collider is thicker than that of a floor near the origin. A point on that floor is then
//! too low for the joint, and would hit the end of the collider as if it were a wall. So it is lifted by that skin.

use super::first_impact::{first_impact, impact_one};
use crate::geometry::{Cast, Disc, Obstacle, Vec2};
use crate::index::Scene;

/// The least cosine between the lift and the normal that is met after it. A steeper collider is a wall anyway.
const MIN_RAMP_COSINE: f32 = 1.0 / 16.0;

/// Where a cast starts if it is to clear the end of the collider `id`. `None` if a lift does not help, or if the cast
/// runs along no other collider, which is what says which side is up.
#[inline(never)]
pub(super) fn step_up(scene: &Scene<'_>, cast: &Cast<f32>, id: u32) -> Option<Vec2<f32>> {
    let obstacle = scene.colliders.obstacle(id);
    let hit = impact_one(cast, &obstacle, scene.dt, true)?;
    let lift = |up: Vec2<f32>| {
        let lift = Cast { velocity: up * hit.skin.outer_radius(0.0), elapsed: 0.0, ..*cast };
        let impact = |other_id, other: &Obstacle<f32>| {
            let seen = Cast { disc: other.seen_at_start(cast.disc, cast.elapsed), ..lift };
            impact_one(&seen, &other.frozen(), 1.0, true).filter(|_| other_id != id)
        };
        first_impact(scene, &lift, 1.0, &impact).is_none().then(|| (up, lift.after(1.0)))
    };
    let (up, center) = lift(hit.normal.perp()).xor(lift(-hit.normal.perp()))?;
    let next = impact_one(&Cast { disc: Disc { center, ..cast.disc }, ..*cast }, &obstacle, scene.dt, true);
    next.is_none_or(|next| next.normal.dot(up) > MIN_RAMP_COSINE).then_some(center)
}
