//! The first hit of one particle, for the parts of the general path that take one at a time.

use core::num::Wrapping;

use super::Rules;
use crate::geometry::{Cast, Disc, Hit, Meeting, Obstacle, Side, Surface};
use crate::index::Scene;

/// The share of its radius by which a mover overlaps a particle that it is passing over.
const PASSING_DEPTH: f32 = 0.25;

/// A collider that a particle touches.
#[derive(Clone, Copy)]
pub(super) struct Touch {
    pub id: u32,
    pub moves: bool,
    /// Whether it is a mover that is well into the particle. Its normal then turns as it passes, and says nothing of who won.
    pub is_passing: bool,
    pub side: Side<f32>,
}

impl Touch {
    /// For a particle at the start of a `cast`.
    pub fn new(scene: &Scene<'_>, rules: &Rules, cast: &Cast<f32>, id: u32, surface: Surface<f32>) -> Self {
        let obstacle = scene.table.obstacle(id);
        let material = scene.table.materials(Wrapping(id), rules.material());
        let inner = Disc { radius: cast.disc.radius * (1.0 - PASSING_DEPTH), ..cast.disc };
        let is_passing = obstacle.moves() && obstacle.touches(obstacle.seen_at_start(inner, cast.elapsed));
        Self { id, moves: obstacle.moves(), is_passing, side: Side { surface, material } }
    }

    /// Of two colliders that squeeze a particle, the one with the lower key keeps it. That is the fixed one, or the one that
    /// has not lost already, or the one that is slower along its normal, or the one that bears the particle.
    pub fn squeeze_key(&self, rules: &Rules) -> (bool, bool, f32, f32, u32) {
        let Surface { normal, velocity } = self.side.surface;
        (self.moves, self.is_passing, velocity.dot(normal).abs(), normal.dot(rules.gravity()), self.id)
    }
}

/// The hit on the collider with an id, if it has one that counts.
pub(super) type Strike<'a> = &'a dyn Fn(u32, &Obstacle<f32>) -> Option<Hit<f32>>;

/// The first of the hits that `strike` finds on the colliders near a cast's way until the time `end`.
#[inline(never)]
pub(super) fn first_strike(
    scene: &Scene<'_>,
    cast: &Cast<f32>,
    end: f32,
    strike: Strike<'_>,
) -> Option<(u32, Hit<f32>)> {
    let mut first = None::<(u32, Hit<f32>)>;
    let (center, half) = cast.swept_box(end);
    scene.visit_near(center, half, &mut |id| {
        if let Some(hit) = strike(id, &scene.table.obstacle(id))
            && first.is_none_or(|(first_id, first)| (hit.order, id) < (first.order, first_id))
        {
            first = Some((id, hit));
        }
    });
    first
}

/// The hit of a step that ends at the time `end`, on one obstacle. A particle that `rests` has one on what it presses against.
#[inline(never)]
pub(super) fn strike_one(cast: &Cast<f32>, obstacle: &Obstacle<f32>, end: f32, rests: bool) -> Option<Hit<f32>> {
    Some(Meeting::in_step(cast, obstacle, end).strike(rests, false)).filter(|hit| hit.found)
}
