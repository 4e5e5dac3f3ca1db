//! The colliders that a particle is too close to, and which of them pushes first.

use crate::geometry::{Cast, CastPair, Obstacle, Skin, Surface, Vec2};
use crate::index::Scene;
use crate::step::Rules;
use crate::step::first_impact::{SqueezeKey, Touch};

/// A particle still fits a gap between two walls that is this many units too narrow. That is three units of skin for
/// each wall, and as many again for where it entered and for the rounding of the gap.
pub(super) const SNUG_UNITS: f32 = 16.0;

/// A collider that a particle is too close to.
pub(super) struct Overlap {
    pub touch: Touch,
    pub obstacle: Obstacle<f32>,
    /// Negative if more than the skin is lost.
    pub gap: f32,
    pub skin: Skin<f32>,
}

impl Overlap {
    /// How far the particle is from where a push leaves it.
    pub fn depth(&self) -> f32 {
        self.skin.rest_radius(0.0) - self.gap
    }

    pub fn straight_out(&self) -> Vec2<f32> {
        self.touch.side.surface.normal * self.depth()
    }

    /// Whether the overlap is so shallow that the particle counts as fitting where it is.
    pub fn is_snug(&self) -> bool {
        self.depth() <= self.skin.units(SNUG_UNITS)
    }

    /// Whether the centre is in a mover.
    pub fn is_deep_in_mover(&self, radius: f32) -> bool {
        self.touch.moves && self.gap + radius < 0.0 && !self.is_snug()
    }

    /// Whether it is a part of the solid that the fixed colliders make up.
    pub fn is_solid(&self) -> bool {
        !self.touch.moves && !self.obstacle.is_one_way()
    }
}

/// The overlap with the collider that would win a squeeze, and among fixed ones the deepest.
pub(super) fn first_overlap(
    scene: &Scene<'_>,
    rules: &Rules<f32>,
    cast: &Cast<f32>,
    passing: &[u32],
) -> Option<Overlap> {
    let order = |overlap: &Overlap| {
        let SqueezeKey { moves, is_passing, normal_speed, .. } = overlap.touch.squeeze_key(rules);
        (moves, is_passing, normal_speed, !overlap.is_solid(), -overlap.depth(), overlap.touch.id)
    };
    let mut first = None;
    let (center, half) = cast.swept_box(0.0);
    scene.visit_near(center, half, &mut |id| {
        let obstacle = scene.colliders.obstacle(id);
        let pair @ CastPair { skin, .. } = CastPair::in_step(cast, &obstacle, scene.dt);
        if pair.needs_push() && !passing.contains(&id) {
            let (normal, gap) = pair.way_out();
            let surface = Surface { normal, velocity: obstacle.velocity_at(cast.disc.center, 0.0) };
            let overlap = Overlap { touch: Touch::new(scene, rules, cast, id, surface), obstacle, gap, skin };
            if overlap.depth() > 0.0 && first.as_ref().is_none_or(|first| order(&overlap) < order(first)) {
                first = Some(overlap);
            }
        }
    });
    first
}
