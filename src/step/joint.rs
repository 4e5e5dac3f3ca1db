//! A point that hits a joint between triangles.
//!
//! The skin of a face that lies inside a polygon sticks out where that face ends at the surface. Its normal may point
//! anywhere, as triangles have any angles. So the point bounces off the face that is nearest from a little way off.

use super::first_impact::impact_one;
use crate::geometry::{Cast, Disc, Hit, Separation, Vec2, rounding_speed, tilt};
use crate::index::Scene;
use crate::lanes::Lanes;

/// From so many units back along the path, skins no longer decide what is nearest.
const STAND_OFF_UNITS: f32 = 64.0;
/// The colliders within so many units of the centre, as it hits, make up the joint.
const JOINT_UNITS: f32 = 8.0;

/// The hit of a cast near a corner of the collider `id`, with the normal of the open face there. `None` if that collider
/// is no solid triangle, or the cast does not head for such a face.
#[inline(never)]
pub(super) fn hit_on_open_face(scene: &Scene<'_>, cast: &Cast<f32>, id: u32) -> Option<Hit<f32>> {
    let own = Some(scene.colliders.obstacle(id)).filter(|own| own.is_triangle() && !own.is_one_way())?;
    let hit = impact_one(cast, &own, scene.dt, true)?;
    let velocity = cast.velocity - own.velocity_at(hit.point, 0.0);
    let start = own.seen_at_start(cast.disc, cast.elapsed).center;
    let joint = Disc { center: start + velocity * hit.time, radius: cast.disc.radius + hit.skin.units(JOINT_UNITS) };
    let stand_off = start + velocity * (hit.time - hit.skin.units(STAND_OFF_UNITS) / velocity.max_norm()).larger(0.0);

    let mut nearest = None::<(f32, u32)>;
    scene.visit_near(joint.center, Vec2::both(joint.radius), &mut |id| {
        let other = scene.colliders.obstacle(id);
        if other.moves_like(&own) && !other.is_one_way() && other.touches(joint) {
            let order = (other.precedence(stand_off, hit.skin.0), id);
            if nearest.is_none_or(|least| order < least) {
                nearest = Some(order);
            }
        }
    });
    let part = scene.colliders.obstacle(nearest?.1).part_near(stand_off);
    let local_normal = Separation::of(part.local_point(stand_off), &part).normal;
    let normal = part.world_vector(local_normal);
    let speed = -normal.dot(velocity);
    let heads_for_face =
        tilt(local_normal) == 0.0 && speed > rounding_speed(cast.velocity.max_norm() + velocity.max_norm());
    heads_for_face.then_some(Hit { normal, speed, ..hit })
}
