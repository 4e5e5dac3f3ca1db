//! Cost follows what is near a particle and visible to it, whatever else a level holds and whatever its history.

use super::common::random::Random;
use super::common::scenes::{DT, Kind, Scene};
use super::common::swarm::Swarm;
use super::common::{edges, index, shifted};
use crate::pipeline::work::{self, Work};
use crate::{Collider, Rect, RectIndex, Response, batch_nearest, batch_sweep};

const SIZES: [usize; 2] = [500, 5000];
const PARTICLES: usize = 4000;
const WALLS: u32 = 1;

fn scene(kind: Kind, size: usize) -> Scene {
    let mut scene = Scene::new(kind, size, PARTICLES, 400).in_flight().hastened(2.0);
    scene.colliders.iter_mut().for_each(|wall| *wall = wall.with_layers(WALLS));
    scene
}

/// The work of a step, a sweep and a search for the nearest wall.
fn costs(swarm: &Swarm, level: &RectIndex) -> [usize; 3] {
    let walls = &level.on_layers(WALLS);
    let jobs: [&dyn Fn(); 3] = [
        &|| _ = swarm.clone().step(DT, walls, Response::new(1.0, 0.0)),
        &|| batch_sweep(&swarm.circles(), swarm.velocity(), DT, walls, &mut Vec::new()).unwrap(),
        &|| batch_nearest(&swarm.circles(), 20.0, walls, &mut Vec::new()).unwrap(),
    ];
    jobs.map(work::measure).map(|count| {
        swarm.len() + count[Work::Candidate] + count[Work::Node] + count[Work::Thorough] + count[Work::General]
    })
}

/// At least 0.6 times the speed. The search for the nearest walks the tree, which edits leave looser, and keeps half.
#[track_caller]
fn assert_no_cliff(found: [usize; 3], plain: [usize; 3], label: &str) {
    let speeds = [0, 1, 2].map(|job| plain[job] as f32 / found[job] as f32);
    assert!(speeds[0] >= 0.6 && speeds[1] >= 0.6 && speeds[2] >= 0.5, "{label}: {speeds:?}");
}

fn each_scene(mut check: impl FnMut(&Scene, [usize; 3], &str)) {
    for (kind, size) in [Kind::Scatter, Kind::Tiles].into_iter().flat_map(|kind| SIZES.map(|size| (kind, size))) {
        let scene = scene(kind, size);
        check(&scene, costs(&scene.swarm, &index(&scene.colliders)), &format!("{size} of {kind:?}"));
    }
}

#[test]
fn zones_on_a_hidden_layer_cost_nothing() {
    each_scene(|Scene { colliders, swarm, side }, plain, label| {
        let random = &mut Random::new(401);
        let zone = |_| Collider::new(Rect::from_center_half(random.point(0.0, *side), [20.0; 2])).with_layers(2);
        let level = index(colliders.iter().copied().chain((0..colliders.len() * 4).map(zone)));
        assert_eq!(costs(swarm, &level), plain, "{label}");
    });
}

#[test]
fn spare_colliders_parked_off_the_level() {
    each_scene(|Scene { colliders, swarm, .. }, plain, label| {
        for spare in [edges(-9e3, -9e3, -9e3, -9e3), edges(-9e3, -9e3, -8990.0, -8990.0), edges(1e30, 1e30, 1e30, 1e30)]
        {
            for layers in [WALLS, u32::MAX] {
                let spares = vec![Collider::new(spare).with_layers(layers); colliders.len() * 2];
                let label = &format!("{label}, {spare:?} on {layers}");
                assert_no_cliff(costs(swarm, &index(colliders.iter().chain(&spares))), plain, label);
            }
        }
    });
}

#[test]
fn particles_parked_far_away() {
    each_scene(|scene, plain, label| {
        for far in [f32::MAX, -1e9, f32::NAN] {
            let mut swarm = scene.swarm.clone();
            (0..swarm.len()).step_by(10).for_each(|row| (swarm.x[row], swarm.y[row]) = (far, far));
            assert_no_cliff(costs(&swarm, &index(&scene.colliders)), plain, label);
        }
    });
}

/// The same collider `chunks` along x, on the same lattice.
fn moved(collider: &Collider, chunks: usize, side: f32) -> Collider {
    Collider::new(shifted(collider.shape(), [chunks as f32 * (side / 16.0).ceil() * 16.0, 0.0])).with_layers(WALLS)
}

#[test]
fn a_chunk_streamed_in_beside_the_level() {
    each_scene(|Scene { colliders, swarm, side }, _, label| {
        let mut level = index((1..9).flat_map(|chunk| colliders.iter().map(move |wall| moved(wall, chunk, *side))));
        colliders.iter().for_each(|wall| _ = level.insert(wall).unwrap());
        assert_no_cliff(costs(swarm, &level), costs(swarm, &index(level.iter().map(|(_, wall)| wall))), label);
    });
}

#[test]
fn a_world_that_streams_for_ever_keeps_its_speed_with_no_new_grids() {
    each_scene(|Scene { colliders, swarm, side }, _, label| {
        // It comes toward the origin, where the particles are.
        let chunks = 100_000 / colliders.len();
        let chunk = |number| colliders.iter().map(move |wall| moved(wall, number, *side));
        let mut level = index((chunks..chunks + 3).rev().flat_map(chunk));
        let mut ids = std::collections::VecDeque::from_iter(0..level.len() as u32);
        let streaming = work::measure(|| {
            for number in (0..chunks).rev() {
                ids.drain(..colliders.len()).for_each(|id| _ = level.remove(id).unwrap());
                ids.extend(chunk(number).map(|wall| level.insert(wall).unwrap()));
            }
        });
        assert!(streaming[Work::Regridded] <= 2 * level.len(), "{label}: {}", streaming[Work::Regridded]);
        assert_no_cliff(costs(swarm, &level), costs(swarm, &index(level.iter().map(|(_, wall)| wall))), label);
    });
}

#[test]
fn no_edit_while_digging_builds_anything_anew() {
    each_scene(|Scene { colliders, swarm, .. }, plain, label| {
        let mut level = index(colliders);
        for id in (0..3 * colliders.len()).map(|edit| (edit * 7919 % colliders.len()) as u32) {
            let edit = work::measure(|| _ = level.remove(id).and_then(|wall| level.insert(wall)).unwrap());
            assert_eq!([edit[Work::Regridded], edit[Work::Baked]], [0; 2], "{label}");
            assert!(edit[Work::Node] < 500, "{label}: {}", edit[Work::Node]);
        }
        assert_no_cliff(costs(swarm, &level), plain, label);
    });
}

#[test]
fn a_horde_that_has_wandered_is_as_fast_as_a_fresh_one() {
    for size in SIZES {
        let Scene { colliders, swarm, .. } = scene(Kind::Scatter, size).with_movers(size, 60.0);
        let mut level = index(colliders);
        let wandering = work::measure(|| (0..120).for_each(|_| level.advance(DT).unwrap()));
        assert!(wandering[Work::Regridded] <= 50 * size, "{}", wandering[Work::Regridded]);
        assert_no_cliff(costs(&swarm, &level), costs(&swarm, &index(level.iter().map(|(_, enemy)| enemy))), "a horde");
    }
}

#[test]
fn one_fast_mover_slows_only_the_particles_near_it() {
    each_scene(|Scene { colliders, swarm, .. }, plain, label| {
        let paddle = Collider::new(edges(40.0, 40.0, 44.0, 60.0)).with_layers(WALLS);
        for mover in [paddle.with_velocity([3000.0, 0.0]), paddle.with_spin(40.0, [42.0, 40.0])] {
            assert_no_cliff(costs(swarm, &index(colliders.iter().chain([&mover]))), plain, label);
        }
    });
}

#[test]
fn a_square_level_that_becomes_a_corridor() {
    let Scene { colliders, swarm, side } = scene(Kind::Scatter, 1000);
    let (mut level, height) = (index(&colliders), side / 5.0);
    for (id, wall) in (0..).zip(&colliders) {
        let band = (wall.shape().bounds().center()[1] / height).floor();
        level.set_shape(id, shifted(wall.shape(), [band * side, -band * height])).unwrap();
    }
    assert_no_cliff(costs(&swarm, &level), costs(&swarm, &index(level.iter().map(|(_, wall)| wall))), "a corridor");
}

#[test]
fn a_level_that_is_built_one_collider_at_a_time() {
    each_scene(|Scene { colliders, swarm, .. }, plain, label| {
        let mut level = RectIndex::default();
        let building = work::measure(|| colliders.iter().for_each(|wall| _ = level.insert(wall).unwrap()));
        assert!(building[Work::Baked] <= 4 * level.len(), "{label}: {}", building[Work::Baked]);
        assert_no_cliff(costs(swarm, &level), plain, label);
    });
}
