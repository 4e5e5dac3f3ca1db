//! The first hit of one particle, for the parts of the general path that take one at a time.

use core::num::Wrapping;

use super::Rules;
use crate::geometry::{Cast, CastPair, Disc, Hit, Obstacle, Side, Surface};
use crate::index::Scene;

/// A mover counts as passing over a particle once it overlaps it by this share of the particle's radius.
const PASSING_DEPTH: f32 = 0.25;

/// A collider that a particle touches.
#[derive(Clone, Copy)]
pub(super) struct Touch {
    pub id: u32,
    pub moves: bool,
    /// Whether it is a mover that is well into the particle. Its normal then turns as it passes, and says nothing of
    /// who won.
    pub is_passing: bool,
    pub side: Side<f32>,
}

/// Of two colliders that squeeze a particle, the one with the lower key keeps it. The fields are compared in order.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) struct SqueezeKey {
    /// A fixed collider wins.
    pub moves: bool,
    /// Then one that has not lost already.
    pub is_passing: bool,
    /// Then the one that is slower along its normal.
    pub normal_speed: f32,
    /// Then the one that bears the particle, whose normal points against gravity.
    normal_gravity: f32,
    id: u32,
}

impl Touch {
    /// For a particle at the start of a `cast`.
    pub fn new(scene: &Scene<'_>, rules: &Rules<f32>, cast: &Cast<f32>, id: u32, surface: Surface<f32>) -> Self {
        let obstacle = scene.colliders.obstacle(id);
        let material = scene.colliders.materials(Wrapping(id), rules.material());
        let inner = Disc { radius: cast.disc.radius * (1.0 - PASSING_DEPTH), ..cast.disc };
        let is_passing = obstacle.moves() && obstacle.touches(obstacle.seen_at_start(inner, cast.elapsed));
        Self { id, moves: obstacle.moves(), is_passing, side: Side { surface, material } }
    }

    pub fn squeeze_key(&self, rules: &Rules<f32>) -> SqueezeKey {
        let Surface { normal, velocity } = self.side.surface;
        SqueezeKey {
            moves: self.moves,
            is_passing: self.is_passing,
            normal_speed: velocity.dot(normal).abs(),
            normal_gravity: normal.dot(rules.gravity),
            id: self.id,
        }
    }
}

/// The hit on the collider with an id, if it has one that counts.
pub(super) type ImpactTest<'a> = &'a dyn Fn(u32, &Obstacle<f32>) -> Option<Hit<f32>>;

/// The first of the hits that `impact` finds on the colliders near a cast's path until the time `end`.
#[inline(never)]
pub(super) fn first_impact(
    scene: &Scene<'_>,
    cast: &Cast<f32>,
    end: f32,
    impact: ImpactTest<'_>,
) -> Option<(u32, Hit<f32>)> {
    let mut first = None::<(u32, Hit<f32>)>;
    let (center, half) = cast.swept_box(end);
    scene.visit_near(center, half, &mut |id| {
        if let Some(hit) = impact(id, &scene.colliders.obstacle(id))
            && first.is_none_or(|(first_id, first)| (hit.order, id) < (first.order, first_id))
        {
            first = Some((id, hit));
        }
    });
    first
}

/// The hit of a step that ends at the time `end`, on one obstacle. A particle that `rests` has one on what it presses
/// against.
#[inline(never)]
pub(super) fn impact_one(cast: &Cast<f32>, obstacle: &Obstacle<f32>, end: f32, rests: bool) -> Option<Hit<f32>> {
    Some(CastPair::in_step(cast, obstacle, end).time_of_impact(rests, false)).filter(|hit| hit.found)
}
