//! Toppling the towers that walls make.
//!
//! A wall lines up equal particles exactly. When the pile beside them has run off, they are left as a chain that no
//! push has any reason to bend. So a particle that stands in a chain beside a wall is pushed away from that.

use super::contacts::Contacts;
use crate::geometry::{Disc, Proximity, Vec2};
use crate::index::Scene;
use crate::lanes::{Lanes, MAX_WIDTH, set_bits};

/// The push is that of a chain that is bent by this angle. It overcomes the drag under the weight of one particle.
const BEND: f32 = 0.1;
/// It lasts until the particle is so many radii from the wall, where the chain is truly bent by as much.
const GAP: f32 = 0.2;

/// What to add to the overlaps of some `contacts`, of particles that have this `velocity`, if there is anything.
#[inline(always)]
pub(super) fn toppling<L: Lanes>(scene: &Scene<'_>, contacts: &Contacts<L>, velocity: Vec2<L>) -> Option<Vec2<L>> {
    let Contacts { disc, overlap, deepest, count, .. } = *contacts;
    let is_in_chain = count.equals(L::splat(2.0)) & overlap.max_norm().lt(deepest.times(0.5));
    if !L::any(is_in_chain) {
        return None;
    }
    let stands = is_in_chain & velocity.is_zero();
    let [x, y] =
        away_from_walls(scene, L::bits(stands), [&disc.center.x.spill(), &disc.center.y.spill(), &disc.radius.spill()]);
    Some(Vec2::new(L::load(&x), L::load(&y)) * deepest.times(BEND))
}

/// For some `lanes`, the normal of the nearest fixed wall within the gap. Zero if there is none, or if another faces
/// it, as in a narrow tube.
#[inline(never)]
fn away_from_walls(scene: &Scene<'_>, lanes: u32, [x, y, radius]: [&[f32]; 3]) -> [[f32; MAX_WIDTH]; 2] {
    let mut normals = [[0.0; MAX_WIDTH]; 2];
    for lane in set_bits(lanes) {
        let disc = Disc::new(x[lane], y[lane], radius[lane] * (1.0 + GAP));
        let (mut nearest, mut normal) = ((0.0, u32::MAX), Vec2::zero());
        each_wall(scene, disc, &mut |id, wall| {
            if (-wall.depth, id) < nearest {
                (nearest, normal) = ((-wall.depth, id), wall.normal);
            }
        });
        let mut is_free = true;
        if normal.nonzero() {
            each_wall(scene, disc, &mut |_, wall| is_free &= wall.normal.dot(normal) > -0.5);
        }
        if is_free {
            [normals[0][lane], normals[1][lane]] = normal.into();
        }
    }
    normals
}

/// Calls `visit` with each fixed and solid collider that a `disc` overlaps.
fn each_wall(scene: &Scene<'_>, disc: Disc<f32>, visit: &mut dyn FnMut(u32, Proximity<f32>)) {
    scene.visit_near(disc.center, Vec2::both(disc.radius), &mut |id| {
        let wall = scene.colliders.obstacle(id);
        let proximity = wall.proximity(disc);
        if proximity.depth > 0.0 && !wall.moves() && !wall.is_one_way() {
            visit(id, proximity);
        }
    });
}
