//! A particle that is born on a wall of no thickness.
//!
//! Such a wall has no inside, and only rounding says which side the centre is on. So the particle leaves on the side
//! that it heads for.

use super::sweep::sweep;
use crate::geometry::{Cast, CastPair, Disc, Obstacle, Separation, Skin, Vec2, rounding_speed};
use crate::index::Scene;
use crate::lanes::Lanes;
use crate::step::Rules;
use crate::step::first_impact::impact_one;
use crate::step::flight::Flight;

/// How many units of skin the centre is set off the wall. That is beyond where it would count as born there.
const OFF_WALL_UNITS: f32 = 6.0;
/// It also goes so many units along its heading. At a joint that puts it on the right side of the other wall too.
const AHEAD_UNITS: f32 = 24.0;

/// Where the centre of a particle goes before it is pushed out. That is where it is, unless it was born on a thin wall.
pub(super) fn off_thin_walls(scene: &Scene<'_>, rules: &Rules<f32>, flight: &Flight<f32>) -> Vec2<f32> {
    let Flight { cast, start_velocity, .. } = *flight;
    let center = cast.disc.center;
    let mut lowest = None::<(u32, Skin<f32>)>;
    let (middle, half) = cast.swept_box(0.0);
    scene.visit_near(middle, half, &mut |id| {
        let obstacle = scene.colliders.obstacle(id);
        if let Some(skin) = born_on(&cast, &obstacle)
            && is_thin(&obstacle, skin)
            && lowest.is_none_or(|(lowest, _)| id < lowest)
        {
            lowest = Some((id, skin));
        }
    });
    let Some((id, skin)) = lowest else { return center };

    let wall = scene.colliders.obstacle(id);
    let size = wall.core.max - wall.core.min;
    let across = if size.x < size.y { Vec2::new(1.0, 0.0) } else { Vec2::new(0.0, 1.0) };
    let normal = wall.core.world_vector(across);
    let local = wall.core.local_point(center);
    let offset = (local - wall.core.clamp(local)).dot(across);

    // A particle that heads for neither side is set on top. If the wall has no top, it stays on the side that it is on.
    let surface_velocity = wall.velocity_at(center, 0.0);
    let heading = start_velocity - surface_velocity;
    let crosses = heading.dot(normal).abs() > rounding_speed(start_velocity.max_norm() + surface_velocity.max_norm());
    let sides = [if crosses { heading.dot(normal) } else { 0.0 }, -normal.dot(rules.gravity), offset];
    let side = sides.into_iter().find(|side| side.abs() > 0.0).unwrap_or(1.0).sign();
    let ahead = if crosses { heading.direction().0 * skin.units(AHEAD_UNITS) } else { Vec2::zero() };

    let displacement = normal * (side * skin.units(OFF_WALL_UNITS) - offset) + ahead;
    let point = Cast { disc: Disc { center, radius: 0.0 }, velocity: displacement, ..cast };
    let impact = |_, other: &Obstacle<f32>| {
        impact_one(&point, &other.frozen(), 1.0, false).filter(|_| born_on(&cast, other).is_none())
    };
    sweep(scene, &point, &impact).0
}

/// The skin of a particle whose centre is on an obstacle or in it.
fn born_on(cast: &Cast<f32>, obstacle: &Obstacle<f32>) -> Option<Skin<f32>> {
    // The end time of 0 leaves a mover's displacement out of the skin, as that may be longer than in the last step.
    let CastPair { skin, .. } = CastPair::in_step(cast, obstacle, 0.0);
    let Separation { distance, .. } = obstacle.separation(cast.disc.center);
    (distance <= skin.birth_distance(cast.disc.radius, &obstacle.core)).then_some(skin)
}

fn is_thin(obstacle: &Obstacle<f32>, skin: Skin<f32>) -> bool {
    let size = obstacle.core.max - obstacle.core.min;
    !obstacle.is_one_way() && size.x.smaller(size.y) + obstacle.grown(0.0) * 2.0 <= skin.0
}
