//! Moving a particle out of what it overlaps, before its step.
//!
//! A centre that is inside fixed colliders first leaves their union, as one in a moving polygon leaves that. Then each
//! pass finds the overlap that matters most, and pushes the particle out along its normal. The push is swept, so it
//! cannot put the particle through a wall that would win a squeeze. If such a wall blocks it, the next push slides
//! along that wall.

mod energy;
mod overlap;
mod polygons;
mod slide;
mod sweep;
mod thin_walls;

use super::Rules;
use super::first_impact::{Touch, impact_one};
use super::flight::Flight;
use super::particles::State;
use crate::geometry::{Cast, CastPair, Disc, Obstacle, Skin, Vec2};
use crate::index::Scene;
use crate::lanes::Lanes;
use crate::memory::ShortList;
use crate::query::{Route, Sealed, Solid};
use energy::{after_climbing, first_push};
use overlap::{Overlap, first_overlap};
use polygons::{leave_polygon, moving_triangle_around};
use slide::{has_come_far, slide};
use sweep::{along, is_run_over, sweep, sweep_push};
use thin_walls::off_thin_walls;

/// The most pushes in a step. A wedge takes five. The next step resolves any overlap that is left.
const PASSES: usize = 8;

/// The flight of a whole step from where the pushes leave a particle. One that is too deep in the walls to leave stays.
pub(super) fn push_out(scene: &Scene<'_>, rules: &Rules<f32>, flight: Flight<f32>, sealed: &mut Sealed) -> Flight<f32> {
    let mut disc = Disc { center: off_thin_walls(scene, rules, &flight), ..flight.cast.disc };
    let cast_from = |disc: Disc<f32>| Cast {
        disc,
        skin: Skin::of_particle(disc.center, disc.radius, flight.cast.step_length),
        ..flight.cast
    };
    let mut wall = None::<Touch>;
    // The colliders that no push can free the particle from, and that pass over it.
    let mut passing = ShortList::<u32, PASSES>::default();
    let mut passing_polygon = None::<Obstacle<f32>>;
    let mut only_skin = true;
    let mut normal = Vec2::zero();
    for pass in 0..PASSES {
        let is_passing = |id, obstacle: &Obstacle<f32>| {
            passing.contains(&id) || passing_polygon.is_some_and(|polygon| polygon.moves_like(obstacle))
        };
        let Some(overlap) = first_overlap(scene, rules, &cast_from(disc), &is_passing) else { break };
        normal = overlap.touch.side.surface.normal;
        only_skin &= overlap.gap > 0.0 && !overlap.touch.moves;
        if pass == 0 && overlap.is_in_solid(disc.radius) {
            let Some(center) = escape(Solid::walls(scene), disc, &overlap, sealed) else {
                return flight.at(Vec2::zero()).stopped();
            };
            disc.center = center;
            continue;
        }
        let cast = cast_from(disc);
        if let Some(id) = moving_triangle_around(scene, &overlap, &cast) {
            let polygon = overlap.obstacle;
            match leave_polygon(scene, rules, overlap, &cast, id, sealed) {
                Some(center) => disc.center = center,
                None => passing_polygon = Some(polygon),
            }
            wall = None;
            continue;
        }
        let displacement = match wall {
            _ if is_run_over(scene, rules, &overlap, &cast) => None,
            None => Some(first_push(&overlap, flight.start_velocity, rules.gravity)),
            Some(wall) if wall.side.surface.normal.dot(normal) >= 0.0 => Some(overlap.straight_out()),
            Some(_) if overlap.touch.moves && has_come_far(flight.cast.disc, disc.center, overlap.skin) => None,
            Some(wall) => slide(&overlap, &wall, &cast),
        };
        match displacement.filter(|by| by.nonzero() && by.has_finite_norm()).map(|by| along(&cast, by)) {
            Some(push) => (disc.center, wall) = sweep_push(scene, rules, &overlap, &push),
            None if overlap.is_solid() => {
                // A ball that fits a corridor exactly has no space for its skin, and would catch on every seam. So it
                // has a smaller radius for this step.
                if overlap.is_snug() {
                    disc.radius = (disc.radius - overlap.depth()).larger(0.0);
                }
                break;
            }
            None => {
                passing.push(overlap.touch.id);
                wall = None;
            }
        }
    }
    let work = -rules.gravity.dot(disc.center - flight.cast.disc.center);
    let velocity = if only_skin && work > 0.0 {
        after_climbing(flight.start_velocity, normal, work)
    } else {
        flight.start_velocity
    };
    Flight::start(State { disc, velocity }, rules)
}

/// Restores the skin of a particle that rounding has brought too close to the fixed collider `id` during a step.
/// Returns the flight from its new position.
pub(super) fn mend_skin(scene: &Scene<'_>, flight: Flight<f32>, id: u32) -> Flight<f32> {
    let cast = flight.cast;
    let obstacle = scene.colliders.obstacle(id);
    let pair = CastPair::in_step(&cast, &obstacle, scene.dt);
    let (normal, gap) = pair.way_out();
    let push = Cast { elapsed: 0.0, ..along(&cast, normal * (pair.skin.rest_radius(0.0) - gap)) };
    let impact = |_, other: &Obstacle<f32>| if other.moves() { None } else { impact_one(&push, other, 1.0, false) };
    let (center, _) = sweep(scene, &push, &impact);
    Flight { cast: Cast { disc: Disc { center, ..cast.disc }, ..cast }, ..flight }
}

/// Where a centre inside the fixed colliders goes, unless all that have it are sealed in.
fn escape(solid: Solid<'_>, disc: Disc<f32>, deepest: &Overlap, sealed: &mut Sealed) -> Option<Vec2<f32>> {
    let mut start = Some(deepest.touch.id).filter(|&id| !solid.is_sealed(id, sealed));
    if start.is_none() {
        solid.each_touching(Disc { radius: deepest.skin.0, ..disc }, |id, _| {
            if start.is_none_or(|lowest| id < lowest) && !solid.is_sealed(id, sealed) {
                start = Some(id);
            }
        });
    }
    nearest_exit(solid, disc, start?, sealed)
}

/// For a centre in the collider `id`: the nearest position where its circle fits, or else the nearest where the centre
/// alone does.
fn nearest_exit(solid: Solid<'_>, disc: Disc<f32>, id: u32, sealed: &mut Sealed) -> Option<Vec2<f32>> {
    let mut exit = |clearance| solid.exit(disc.center, clearance, id, Route::Near, sealed);
    exit(disc.radius).or_else(|| exit(0.0)).map(|exit| exit.position)
}
