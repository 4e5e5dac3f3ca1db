//! Moving a particle out of what it overlaps, before its step.
//!
//! A centre that is inside fixed colliders first leaves their union. Then each pass finds the deepest contact, those with
//! fixed colliders first, and pushes the particle out along the normal. The push is swept against the fixed walls, so it
//! cannot put the particle through one. If a wall blocks it, the next push slides along that wall.

use crate::geometry::{Cast, Disc, Hit, Meeting, Proximity, Skin, Vec2};
use crate::index::Scene;
use crate::lanes::Lanes;
use crate::query::{Sealed, Solid};

/// Enough for a wedge, which takes five. What is left over is taken up by the next step.
const PASSES: usize = 8;
/// A particle that lacks at most this many units between two walls fits: three of skin for each wall, and as many again
/// for where it entered and for the rounding of the gap.
const SNUG_UNITS: f32 = 16.0;
/// A centre within a unit of a collider is in a crack, if its radius is at least this many.
const CRACK_RADIUS_UNITS: f32 = 32.0;
/// In a sharp wedge a slide is long, and the face that it counts on may end sooner. So it is limited to this many
/// depths or radii, plus this many units for a point.
const LONGEST_SLIDE: [f32; 2] = [2.0, 64.0];
/// The angle by which a slide is tilted off its wall, or rounding could count it as a move into the wall.
const SLIDE_TILT: f32 = 1e-4;
/// Normals within this sine of opposite leave no way to slide.
const OPPOSED: f32 = 1.0 / 128.0;

pub(super) enum Pushed {
    /// A particle in a gap that it only just fits has a smaller radius for this step.
    To(Disc<f32>),
    /// Too deep in the walls to leave.
    Buried,
}

struct Overlap {
    id: u32,
    fixed: bool,
    /// Its depth counts up to the rest radius.
    proximity: Proximity<f32>,
    skin: Skin<f32>,
}

pub(super) fn push_out(scene: &Scene<'_>, cast: Cast<f32>, sealed: &mut Sealed) -> Pushed {
    let (mut disc, mut wall) = (cast.disc, Vec2::zero());
    let standing = |disc: Disc<f32>| Cast {
        disc,
        velocity: Vec2::zero(),
        skin: Skin::of_particle(disc.center, disc.radius, cast.stride),
        ..cast
    };
    for pass in 0..PASSES {
        let Some(overlap @ Overlap { proximity, skin, .. }) = deepest_overlap(scene, &standing(disc)) else { break };
        let in_crack = proximity.distance <= skin.0 && disc.radius >= skin.units(CRACK_RADIUS_UNITS);
        if pass == 0
            && overlap.fixed
            && (proximity.distance <= 0.0 || in_crack)
            && !scene.table.obstacle(overlap.id).is_one_way()
        {
            let Some(center) = escape(Solid { scene, with_one_way: false }, disc, &overlap, sealed) else {
                return Pushed::Buried;
            };
            disc.center = center;
            continue;
        }
        let push = way_out(&overlap, wall, disc.radius);
        if !(push.nonzero() && push.turnable()) {
            // A ball that fits a corridor exactly has no room for its skin, and would catch on every seam.
            if overlap.fixed && proximity.depth <= skin.units(SNUG_UNITS) {
                disc.radius = (disc.radius - proximity.depth).larger(0.0);
            }
            break;
        }
        let push = Cast { velocity: push, stride: cast.stride.larger(push.max_norm()), ..standing(disc) };
        let blocked = first_strike_if(scene, &push, 1.0, false, false).map(|(_, hit)| hit);
        disc.center = push.after(blocked.map_or(1.0, |hit| push.time_until(&hit)));
        wall = blocked.map_or(Vec2::zero(), |hit| hit.normal);
    }
    Pushed::To(disc)
}

/// The first hit of one particle until the time `end`: with the fixed colliders, and with the moving ones too if asked.
pub(super) fn first_strike(
    scene: &Scene<'_>,
    cast: &Cast<f32>,
    end: f32,
    with_movers: bool,
) -> Option<(u32, Hit<f32>)> {
    first_strike_if(scene, cast, end, with_movers, true)
}

#[inline(never)]
fn first_strike_if(
    scene: &Scene<'_>,
    cast: &Cast<f32>,
    end: f32,
    with_movers: bool,
    rests: bool,
) -> Option<(u32, Hit<f32>)> {
    let (mut first, (center, half)) = (None::<(u32, Hit<f32>)>, cast.swept_box(end));
    scene.visit_near(center, half, &mut |id| {
        let obstacle = scene.table.obstacle(id);
        if with_movers || !obstacle.moves() {
            let hit = Meeting::in_step(cast, &obstacle, end).strike(rests, false);
            if hit.found && first.is_none_or(|(first_id, first)| (hit.order, id) < (first.order, first_id)) {
                first = Some((id, hit));
            }
        }
    });
    first
}

fn deepest_overlap(scene: &Scene<'_>, cast: &Cast<f32>) -> Option<Overlap> {
    let order = |overlap: &Overlap| (!overlap.fixed, -overlap.proximity.depth, overlap.id);
    let (mut deepest, (center, half)) = (None, cast.swept_box(0.0));
    scene.visit_near(center, half, &mut |id| {
        let obstacle = scene.table.obstacle(id);
        let meeting @ Meeting { skin, .. } = Meeting::in_step(cast, &obstacle, 0.0);
        if meeting.needs_push() {
            let proximity = obstacle.proximity(Disc { radius: skin.rest_radius(cast.disc.radius), ..cast.disc });
            let overlap = Overlap { id, fixed: !obstacle.moves(), proximity, skin };
            if proximity.depth > 0.0 && deepest.as_ref().is_none_or(|deepest| order(&overlap) < order(deepest)) {
                deepest = Some(overlap);
            }
        }
    });
    deepest
}

/// Where a centre inside the fixed colliders goes: to the nearest place that its circle fits, or else that it does itself.
fn escape(solid: Solid<'_>, disc: Disc<f32>, deepest: &Overlap, sealed: &mut Sealed) -> Option<Vec2<f32>> {
    let mut start = Some(deepest.id).filter(|&id| !solid.is_sealed(id, sealed));
    if start.is_none() {
        solid.each_touching(Disc { radius: deepest.skin.0, ..disc }, |id, _| {
            if start.is_none_or(|lowest| id < lowest) && !solid.is_sealed(id, sealed) {
                start = Some(id);
            }
        });
    }
    let exit = |clearance| solid.exit(disc.center, clearance, start?, false);
    exit(disc.radius).or_else(|| exit(0.0)).map(|exit| exit.place)
}

/// The move that ends an overlap without going into `wall`, or zero if there is none.
fn way_out(
    &Overlap { proximity: Proximity { normal, depth, .. }, skin, .. }: &Overlap,
    wall: Vec2<f32>,
    radius: f32,
) -> Vec2<f32> {
    if normal.dot(wall) >= 0.0 {
        return normal * depth;
    }
    let gain = normal.dot(wall.perp());
    if gain.abs() < OPPOSED {
        return Vec2::zero();
    }
    let limit = depth.larger(radius) * LONGEST_SLIDE[0] + skin.units(LONGEST_SLIDE[1]);
    let length = (depth / gain).within(-limit, limit);
    wall.perp() * length + wall * (length.abs() * SLIDE_TILT)
}
