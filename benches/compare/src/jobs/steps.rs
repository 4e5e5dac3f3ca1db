//! Single steps with default settings, beside the tile loop and the libraries.

use circle_rect::*;

use super::{PARTICLES, avx2, box2d_casters, designed, our_step, parry_casters};
use crate::answers::assert_same_impacts;
use crate::common::designs::Design;
use crate::common::frames::{Frame, Phase};
use crate::common::index;
use crate::common::scenes::{DT, Kind, Scene};
use crate::common::swarm::Swarm;
use crate::race::{Team, alone, entrant, race_steps};
use crate::rivals::Level;
use crate::rivals::tile_loop::TileMap;
use crate::table::Table;

fn tile_loops(map: &TileMap, response: Response) -> Team<'_, Swarm> {
    vec![
        entrant(move |swarm: &mut Swarm| map.step::<true>(swarm.columns(), DT, response)),
        entrant(move |swarm: &mut Swarm| map.step::<false>(swarm.columns(), DT, response)),
    ]
}

/// Over ten seconds from the start of each scene, or for a falling one until its frame.
pub fn lost_particles() -> Table {
    let mut table = Table::new(&[
        "particles that went wrong",
        "lost by circle-rect",
        "lost by the loop",
        "sunk by circle-rect",
        "sunk by the loop",
    ]);
    let scene = designed(Design::Tiles);
    let (map, level) = (TileMap::new(&scene.colliders), index(&scene.colliders));
    let cave = map.caves();
    for phase in Phase::ALL {
        let (haste, frames, response) = phase.setting();
        let (start, frames) = (scene.clone().hastened(haste).swarm, if phase == Phase::Falling { frames } else { 600 });
        let count = |step: &dyn Fn(&mut Swarm)| {
            let (mut swarm, [mut lost, mut sunk, mut touching]) = (start.clone(), [const { HitMask::new() }; 3]);
            for _ in 0..frames {
                step(&mut swarm);
                lost |= &start
                    .sparks()
                    .zip(swarm.sparks())
                    .map(|(from, to)| cave(from.position) != cave(to.position))
                    .collect();
                batch_intersect(&swarm.circles(), &level, &mut touching).unwrap();
                sunk |= &touching;
            }
            [lost.count(), sunk.count()]
        };
        let [we_lost, we_sank] = count(&|swarm| _ = swarm.step(DT, &level, response));
        let [it_lost, it_sank] = count(&|swarm| map.step::<true>(swarm.columns(), DT, response));
        table.add_counts(&phase.name(), &[we_lost, it_lost, we_sank, it_sank]);
    }
    table
}

/// The libraries only find the first impact, which is less than a step. The gain is over them.
pub fn against_rivals() -> Table {
    let mut table = Table::new(&["a step", "circle-rect", "tile loop", "parry2d", "Box2D", "gain"]);
    let scattered = |kind| Scene::new(kind, 1000, PARTICLES, 1);
    // The libraries have no one-way shapes.
    let mut slopes = designed(Design::SlopeTiles);
    slopes.colliders.retain(|collider| collider.one_way().is_none());
    let moving = &[Phase::Flying, Phase::Fast, Phase::Falling][..];
    for (name, scene, phases) in [
        ("tiles", designed(Design::Tiles), &Phase::ALL[..]),
        ("slope tiles and pegs", slopes, moving),
        ("filled hills", designed(Design::FilledHills), moving),
        ("1,000 rotated boxes", scattered(Kind::Rotated).walled().in_flight(), moving),
        ("1,000 round pegs", scattered(Kind::Scatter).into_pegs().walled().in_flight(), moving),
    ] {
        let scene = Scene { colliders: scene.colliders.iter().flat_map(in_pieces).collect(), ..scene };
        let (level, map) = (Level::new(&scene.colliders), TileMap::new(&scene.colliders));
        for &phase in phases {
            let (frame, label) = (Frame::new(&scene, phase), format!("{name}, {}", phase.name()));
            // A particle with no velocity has nothing to cast.
            let casts = phase != Phase::Settled;
            let libraries = [parry_casters, box2d_casters]
                .map(|casters| if casts { casters(&level, &frame.swarm) } else { Team::new() });
            let mut answers = vec![Vec::new(); libraries.iter().map(Vec::len).sum()];
            let mut lists = answers.iter_mut();
            let [parry, box2d] = libraries.map(|team| {
                Team::from_iter(team.into_iter().zip(&mut lists).map(|(mut cast, out)| entrant(move |_| cast(out))))
            });
            let tile_loops = if map.solid.is_empty() { Team::new() } else { tile_loops(&map, frame.response) };
            let teams = [our_step(Some(avx2()), &frame), tile_loops, parry, box2d];
            let (times, _) = race_steps([&frame.swarm; 4], teams);
            // With no gravity, a step has the same first impacts as a cast.
            if frame.response.gravity() == [0.0; 2] {
                answers.push(frame.swarm.clone().step(DT, &frame.level, frame.response));
            }
            if casts {
                assert_same_impacts(&label, &frame.swarm, DT, &frame.level, &answers);
            }
            table.add(&label, &times, 2..);
        }
    }
    table
}

/// Cuts up a long wall, against which parry2d's casts would be off by a tenth of a unit.
fn in_pieces(collider: &Collider) -> Vec<Collider> {
    const LENGTH: f32 = 50.0;
    let bounds = collider.bounds();
    let Some(axis) = bounds.half().iter().position(|&half| half > 2.0 * LENGTH) else { return vec![*collider] };
    let starts = (0..).map(|piece| bounds.min()[axis] + piece as f32 * LENGTH);
    let piece = |start: f32| {
        let [mut min, mut max] = [bounds.min(), bounds.max()];
        (min[axis], max[axis]) = (start, max[axis].min(start + LENGTH));
        Rect::from_corners(min, max).into()
    };
    starts.take_while(|&start| start < bounds.max()[axis]).map(piece).collect()
}

pub fn small_calls() -> Table {
    let mut table = Table::new(&["particles a call", "time against one call for all"]);
    let frame @ Frame { level, swarm, response } = &Frame::new(&designed(Design::Tiles), Phase::Falling);
    for per_call in [1, 20, 200, 2000] {
        let backend = avx2();
        let in_calls = alone(|swarm: &mut Swarm| {
            for mut some in swarm.particles().chunks_mut(per_call) {
                backend.step(&mut some, DT, level, *response, &mut ()).unwrap();
            }
        });
        let ([whole, cut], ends) = race_steps([swarm; 2], [our_step(Some(backend), frame), in_calls]);
        assert!(ends[0].motion_bits() == ends[1].motion_bits());
        table.add_ratios(&per_call.to_string(), &[cut / whole]);
    }
    table
}
