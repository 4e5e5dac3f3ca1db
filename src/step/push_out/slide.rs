//! The push along a wall that has blocked the straight one.

use super::overlap::{Overlap, SNUG_UNITS};
use super::sweep::along;
use crate::geometry::{Cast, Disc, Skin, Surface, Vec2, Wedge, tilt};
use crate::lanes::Lanes;
use crate::step::first_impact::{Touch, impact_one};

/// In a sharp wedge a slide is long, and the face that it counts on may end sooner. So it is limited to this many
/// times the larger of the overlap's depth and the particle's radius.
const MAX_SLIDE_SIZES: f32 = 2.0;
/// The units of skin that are added to that limit, so that a point can slide too.
const MAX_SLIDE_UNITS: f32 = 64.0;
/// The angle by which a slide is tilted off its wall, or rounding could count it as a move into the wall.
const SLIDE_TILT: f32 = 1e-4;
/// Normals within this sine of opposite leave no direction to slide in.
const OPPOSED: f32 = 1.0 / 128.0;

/// The displacement along a wall that ends an overlap, unless the two hold the particle fast.
pub(super) fn slide(overlap: &Overlap, wall: &Touch, cast: &Cast<f32>) -> Option<Vec2<f32>> {
    let off_wall = wall.side.surface.normal;
    let depth = overlap.depth();
    let gain = overlap.touch.side.surface.normal.dot(off_wall.perp());
    let (_, squeezed) = Wedge { first: wall.side, second: overlap.touch.side }.shared_velocity();
    // A ledge, or a mover that has the centre, puts a particle straight out or not at all. A slide would be a long
    // jump.
    let is_deep = (overlap.obstacle.is_one_way() && !overlap.is_snug()) || overlap.is_deep_in_mover(cast.disc.radius);
    // A mover that is moving away frees the particle by itself.
    let Surface { normal, velocity } = overlap.touch.side.surface;
    let recedes =
        !overlap.is_snug() && Surface { normal: -normal, velocity }.is_approached_at(wall.side.surface.velocity);
    if squeezed || is_deep || recedes || gain.abs() < OPPOSED || is_slipping_past(overlap, gain, cast.disc) {
        return None;
    }
    let limit = longest_slide(depth.larger(cast.disc.radius), overlap.skin);
    let length = (depth / gain).within(-limit, limit);
    let displacement = off_wall.perp() * length + off_wall * (length.abs() * SLIDE_TILT);

    // A round collider ends sooner than its tangent, so the particle comes back until it meets that.
    let back =
        Cast { disc: Disc { center: cast.disc.center + displacement, ..cast.disc }, ..along(cast, -displacement) };
    let too_far = impact_one(&back, &overlap.obstacle.frozen(), 1.0, false).map_or(0.0, |hit| back.time_until(&hit));
    Some(displacement * (1.0 - too_far))
}

/// Whether the pushes have taken a particle further than a slide. It would be seen to jump if a mover slid it on in
/// this step.
pub(super) fn has_come_far(start: Disc<f32>, center: Vec2<f32>, skin: Skin<f32>) -> bool {
    (center - start.center).max_norm() >= longest_slide(start.radius, skin)
}

fn longest_slide(size: f32, skin: Skin<f32>) -> f32 {
    size * MAX_SLIDE_SIZES + skin.units(MAX_SLIDE_UNITS)
}

/// Whether a particle is moving past a corner, through a gap that it only just fits. A slide would throw it back.
///
/// Each normal is off the narrowest line by half of the `gain`, so the gap narrows by another `radius * (gain / 2)² /
/// 2`.
fn is_slipping_past(overlap: &Overlap, gain: f32, Disc { center, radius }: Disc<f32>) -> bool {
    let is_at_corner = tilt(overlap.obstacle.separation(center).normal) > 0.0;
    let narrowing = overlap.obstacle.grown(radius) * gain * gain / 8.0;
    is_at_corner && overlap.is_snug() && narrowing <= overlap.skin.units(SNUG_UNITS) && !overlap.skin.is_point(radius)
}
