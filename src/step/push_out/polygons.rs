//! A centre in a polygon that moves. Its triangles would hand the particle to each other, so it leaves them all at
//! once.

use super::overlap::Overlap;
use super::sweep::{along, is_run_over, sweep_push};
use crate::geometry::{Cast, Disc, Obstacle, Vec2};
use crate::index::Scene;
use crate::query::{Sealed, Solid};
use crate::step::Rules;

/// The triangle that has the centre of a `cast`, among those that move like the one of an `overlap`.
pub(super) fn moving_triangle_around(scene: &Scene<'_>, overlap: &Overlap<'_>, cast: &Cast<f32>) -> Option<u32> {
    let is_moving_solid = |obstacle: &Obstacle<f32>| obstacle.is_triangle() && obstacle.moves();
    if !is_moving_solid(&overlap.obstacle) || overlap.obstacle.is_one_way() {
        return None;
    }
    let mut lowest = None;
    let center = Disc { radius: overlap.crack(cast.disc.radius), ..cast.disc };
    Solid { with_mover: Some(&overlap.obstacle), ..Solid::walls(scene) }.each_touching(center, |id, obstacle| {
        if is_moving_solid(obstacle) && lowest.is_none_or(|lowest| id < lowest) {
            lowest = Some(id);
        }
    });
    lowest
}

/// Where a centre in the triangle `id` goes. `None` if the polygon passes over it: that presses it against a wall, or
/// a wall is in the way out.
pub(super) fn leave_polygon(
    scene: &Scene<'_>,
    rules: &Rules<f32>,
    overlap: Overlap<'_>,
    cast: &Cast<f32>,
    id: u32,
    sealed: &mut Sealed,
) -> Option<Vec2<f32>> {
    let overlap = &Overlap { is_in_polygon: true, ..overlap };
    if is_run_over(scene, rules, overlap, cast) {
        return None;
    }
    let solid = Solid { with_mover: Some(&overlap.obstacle), ..Solid::walls(scene) };
    let exit = super::nearest_exit(solid, cast.disc, id, sealed)?;
    // Only the centre must get there. Its circle may brush a wall on the way.
    let center = Cast { disc: Disc { radius: 0.0, ..cast.disc }, ..*cast };
    sweep_push(scene, rules, overlap, &along(&center, exit - cast.disc.center)).1.is_none().then_some(exit)
}
