//! Whole steps, in frames as games have them and with default settings.

use std::hint::black_box;

use circle_rect::*;

use super::{CASTERS, PARTICLES, casters, tile_level};
use crate::common::designs::Design;
use crate::common::frames::{Frame, Phase};
use crate::common::index;
use crate::common::scenes::{DT, Kind, Scene};
use crate::common::swarm::Swarm;
use crate::features::with_and_without;
use crate::race::{Entrant, entrant, fastest, race_frames, race_steps};
use crate::rivals::Level;
use crate::rivals::tile_loop::TileMap;
use crate::table::Table;

/// Our step, in calls of `per_call` particles.
pub fn ours(Frame { level, response, .. }: &Frame, per_call: usize) -> Entrant<'_, Swarm> {
    entrant(move |swarm: &mut Swarm| {
        for mut some in swarm.particles().chunks_mut(per_call) {
            batch_step(&mut some, DT, level, *response, &mut ()).unwrap();
        }
    })
}

fn race_the_tile_loop(frame: &Frame, map: &TileMap, per_call: usize) -> [f64; 2] {
    let with_branches = entrant(|swarm| map.step::<true>(swarm, frame.response));
    let without = entrant(|swarm| map.step::<false>(swarm, frame.response));
    fastest(&race_steps(&frame.swarm, vec![ours(frame, per_call), with_branches, without]), [1, 2])
}

pub fn against_the_tile_loop() -> Table {
    let (mut table, scene) = (Table::new(&["a step among tiles", "circle-rect", "tile loop", "gain"]), tile_level());
    for phase in Phase::ALL {
        table.add(
            &phase.name(),
            &race_the_tile_loop(&Frame::new(&scene, phase), &TileMap::new(&scene.colliders), PARTICLES),
            1..,
        );
    }
    table
}

/// The tile loop knows only of the tiles, and ignores whatever else a level has.
pub fn designs() -> Table {
    let mut table = Table::new(&["a step in a designer's level", "circle-rect", "tile loop", "gain"]);
    let map = TileMap::new(&tile_level().colliders);
    for design in [Design::Merged, Design::TwoLayers, Design::Furnished, Design::Movers] {
        for phase in [Phase::Flying, Phase::Falling, Phase::Settled] {
            let frame = Frame::new(&design.scene(10_000, PARTICLES, 1), phase);
            table.add(
                &format!("{}, {}", design.name(), phase.name()),
                &race_the_tile_loop(&frame, &map, PARTICLES),
                1..,
            );
        }
    }
    table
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
    let scene = tile_level();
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
        let [it_lost, it_sank] = count(&|swarm| map.step::<true>(swarm, response));
        table.add_counts(&phase.name(), &[we_lost, it_lost, we_sank, it_sank]);
    }
    table
}

/// The libraries only find the first impact, which is less than a step.
pub fn against_libraries() -> Table {
    let mut table = Table::new(&["our step, their first impact", "circle-rect", "parry2d", "Box2D", "gain"]);
    let scattered = |kind| Scene::new(kind, 1000, PARTICLES, 1);
    for (name, scene) in [
        ("tiles", tile_level()),
        ("1,000 boxes", scattered(Kind::Scatter).walled()),
        ("1,000 rotated", scattered(Kind::Rotated).walled()),
        ("1,000 round pegs", scattered(Kind::Scatter).into_pegs().walled()),
    ] {
        let (level, scene) = (Level::new(&scene.colliders), scene.in_flight());
        for phase in [Phase::Flying, Phase::Fast, Phase::Falling] {
            let frame = Frame::new(&scene, phase);
            let theirs = casters(&level, &frame.swarm).into_iter().map(|mut cast| {
                let mut impacts = Vec::new();
                entrant(move |_| cast(black_box(&mut impacts)))
            });
            let times = race_steps(&frame.swarm, [ours(&frame, PARTICLES)].into_iter().chain(theirs).collect());
            table.add(&format!("{name}, {}", phase.name()), &fastest(&times, [1, CASTERS[0], CASTERS[1]]), 1..);
        }
    }
    table
}

pub fn small_calls() -> Table {
    let (mut table, scene) =
        (Table::new(&["falling, particles a call", "circle-rect", "tile loop", "gain"]), tile_level());
    let (frame, map) = (Frame::new(&scene, Phase::Falling), TileMap::new(&scene.colliders));
    for per_call in [1, 20, 200, 2000] {
        table.add(&per_call.to_string(), &race_the_tile_loop(&frame, &map, per_call), 1..);
    }
    table
}

pub fn two_threads() -> Table {
    let mut table = Table::new(&["a million particles", "two threads", "one thread", "gain"]);
    let (scene, pool) = (
        Scene::new(Kind::Tiles, 10_000, 1 << 20, 1).in_flight(),
        rayon::ThreadPoolBuilder::new().num_threads(2).build().unwrap(),
    );
    for phase in Phase::ALL {
        let frame @ Frame { level, swarm, response } = &Frame::new(&scene, phase);
        let step = |swarm: &mut Swarm| {
            Backend::detect().parallel().step(&mut swarm.particles(), DT, level, *response, &mut ())
        };
        let times =
            race_steps(swarm, vec![entrant(|swarm| pool.install(|| step(swarm)).unwrap()), ours(frame, swarm.len())]);
        table.add(&phase.name(), &times, 1..);
    }
    table
}

/// The gain is over the scalar path.
pub fn backends() -> Table {
    const HEADER: [&str; 6] = ["a step on each backend", "avx512", "avx2", "wide-sse2", "scalar", "gain"];
    let (mut table, scene) = (Table::new(&HEADER), tile_level());
    let backends =
        Vec::from_iter(HEADER[1..5].iter().map(|&name| Backend::available().find(|backend| backend.name() == name)));
    for phase in Phase::ALL {
        let Frame { level, swarm, response } = &Frame::new(&scene, phase);
        let step = |&backend: &Backend| {
            entrant(move |swarm: &mut Swarm| {
                backend.step(&mut swarm.particles(), DT, level, *response, &mut ()).unwrap()
            })
        };
        let times = race_steps(swarm, backends.iter().flatten().map(step).collect());
        table.add(&phase.name(), &fastest::<4>(&times, std::array::from_fn(|at| backends[at].iter().len())), 3..);
    }
    table
}

/// The gain of the level without a feature is what that feature costs.
pub fn features() -> Table {
    let mut table = Table::new(&["a step and a feature", "without", "with", "cost"]);
    for phase in [Phase::Flying, Phase::Falling, Phase::Settled] {
        for (feature, [with, without]) in &with_and_without(&tile_level(), phase) {
            let times =
                race_frames(vec![(&without.swarm, ours(without, PARTICLES)), (&with.swarm, ours(with, PARTICLES))]);
            table.add(&format!("{}, {feature}", phase.name()), &times, 1..);
        }
    }
    table
}
