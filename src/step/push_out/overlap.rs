//! The colliders that a particle is too close to, and which of them pushes first.

use crate::geometry::{Cast, CastPair, Obstacle, Skin, Surface, Vec2};
use crate::index::Scene;
use crate::step::Rules;
use crate::step::first_impact::{SqueezeKey, Touch};

/// A particle still fits a gap between two walls that is this many units too narrow. That is three units of skin for
/// each wall, and as many again for where it entered and for the rounding of the gap.
pub(super) const SNUG_UNITS: f32 = 16.0;

/// A collider that a particle is too close to.
pub(super) struct Overlap<'a> {
    pub touch: Touch,
    pub obstacle: Obstacle<'a, f32>,
    /// Negative if more than the skin is lost.
    pub gap: f32,
    pub skin: Skin<f32>,
    /// Whether the collider stands for a whole polygon, which moves and has the centre.
    pub is_in_polygon: bool,
}

impl Overlap<'_> {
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
        self.is_in_polygon || (self.touch.moves && self.gap + radius < 0.0 && !self.is_snug())
    }

    /// A centre this near to the collider may be in a crack between that and the next. A point is, only if it was born
    /// there between triangles.
    pub fn crack(&self, radius: f32) -> f32 {
        match self.skin.is_point(radius) {
            false => self.skin.0,
            true if self.obstacle.is_triangle() => self.skin.birth_distance(radius, &self.obstacle.core),
            true => 0.0,
        }
    }

    /// Whether it is a part of the solid that the fixed colliders make up.
    pub fn is_solid(&self) -> bool {
        !self.touch.moves && !self.obstacle.is_one_way()
    }

    /// Whether the centre is in that solid, or in a crack of it.
    pub fn is_in_solid(&self, radius: f32) -> bool {
        self.is_solid() && self.gap + radius <= self.crack(radius)
    }
}

/// The overlap with the collider that would win a squeeze, and among fixed ones the deepest. One that has the
/// centre comes first, as a thick skin can make another seem deeper.
pub(super) fn first_overlap<'a>(
    scene: &Scene<'a>,
    rules: &Rules<f32>,
    cast: &Cast<f32>,
    is_passing: &dyn Fn(u32, &Obstacle<f32>) -> bool,
) -> Option<Overlap<'a>> {
    let order = |overlap: &Overlap| {
        let SqueezeKey { moves, is_passing, normal_speed, .. } = overlap.touch.squeeze_key(rules);
        let is_outside = !overlap.is_in_solid(cast.disc.radius);
        (moves, is_passing, normal_speed, !overlap.is_solid(), is_outside, -overlap.depth(), overlap.touch.id)
    };
    let mut first = None;
    let (center, half) = cast.swept_box(0.0);
    scene.visit_near(center, half, &mut |id| {
        let obstacle = scene.colliders.obstacle(id);
        let pair @ CastPair { skin, .. } = CastPair::in_step(cast, &obstacle, scene.dt);
        if pair.needs_push() && !is_passing(id, &obstacle) {
            let (normal, gap) = pair.way_out();
            let surface = Surface { normal, velocity: obstacle.velocity_at(cast.disc.center, 0.0) };
            let touch = Touch::new(scene, rules, cast, id, surface);
            let overlap = Overlap { touch, obstacle, gap, skin, is_in_polygon: false };
            if overlap.depth() > 0.0 && first.as_ref().is_none_or(|first| order(&overlap) < order(first)) {
                first = Some(overlap);
            }
        }
    });
    first
}
