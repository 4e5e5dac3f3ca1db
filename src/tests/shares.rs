//! The fast paths take nearly every particle. The bounds are up to twice what was counted. With a path lost, every
//! particle that collides would count.

use super::common::designs::Design;
use super::common::frames::{Frame, Phase};
use super::common::scenes::{DT, Kind, Scene};
use super::common::swarm::{Spark, Swarm};
use super::common::{edges, ground, index, plus};
use crate::pipeline::work::{self, Work};
use crate::{Collider, Particle, Response};

/// In each phase of a scene, the share of the particles for which a step does each of some kinds of work.
fn shares<const N: usize>(scene: &Scene, kinds: [Work; N]) -> [[f32; 4]; N] {
    let phases = Phase::ALL.map(|phase| {
        let Frame { level, mut swarm, response } = Frame::new(scene, phase);
        let counts = work::measure(|| _ = swarm.step(DT, &level, response));
        kinds.map(|kind| counts[kind] as f32 / swarm.len() as f32)
    });
    core::array::from_fn(|kind| phases.map(|shares| shares[kind]))
}

#[track_caller]
fn assert_at_most(found: [f32; 4], bounds: [f32; 4], label: &str) {
    assert!(found.iter().zip(bounds).all(|(&found, bound)| found <= bound), "{label}: {found:?}");
}

#[test]
fn few_particles_survive_the_cull_or_reach_the_general_path_in_the_levels_of_designers() {
    for (design, most_survivors, most_general) in [
        (Design::Tiles, [0.08, 0.28, 0.14, 0.01], [0.003, 0.007, 0.003, 0.008]),
        (Design::Merged, [0.08, 0.28, 0.14, 0.014], [0.003, 0.009, 0.003, 0.014]),
        (Design::TwoLayers, [0.08, 0.28, 0.14, 0.007], [0.002, 0.013, 0.002, 0.003]),
        (Design::Furnished, [0.11, 0.33, 0.2, 0.05], [0.006, 0.022, 0.018, 0.05]),
        (Design::SlopeTiles, [0.11, 0.33, 0.2, 0.05], [0.004, 0.015, 0.017, 0.05]),
        (Design::Movers, [0.14, 0.4, 0.24, 0.14], [0.01, 0.04, 0.018, 0.05]),
        (Design::Hills, [0.013, 0.08, 0.16, 0.02], [0.001; 4]),
        (Design::SlopedHills, [0.013, 0.08, 0.16, 0.02], [0.001; 4]),
        (Design::FilledHills, [0.013, 0.08, 0.16, 0.6], [0.002, 0.03, 0.07, 0.6]),
        (Design::FourWalls, [0.002, 0.02, 0.016, 0.001], [0.001; 4]),
    ] {
        let [survivors, general] = shares(&design.scene(2000, 3000, 339), [Work::Survivor, Work::General]);
        assert_at_most(survivors, most_survivors, design.name());
        assert_at_most(general, most_general, design.name());
    }
}

#[test]
fn few_particles_reach_the_general_path_among_unusual_tiles() {
    let tiles = Design::Tiles.scene(2000, 3000, 340);
    for (label, scene, bounds) in [
        ("odd tiles", tiles.clone().stretched([1.37, 0.81], [-703.3, 90.1]), [0.001, 0.005, 0.017, 0.038]),
        // A tile that absorbs holds nothing still, so what it has halted and a game would remove takes the slow way.
        ("surfaces", tiles.clone().with_surfaces(340), [0.016, 0.04, 0.2, 0.3]),
        ("crates", tiles.with_crates(40).in_flight(), [0.005, 0.02, 0.011, 0.024]),
    ] {
        assert_at_most(shares(&scene, [Work::General])[0], bounds, label);
    }
}

#[test]
fn few_particles_reach_the_general_path_among_scattered_colliders() {
    let scattered = |kind| Scene::new(kind, 500, 3000, 341).walled().in_flight();
    for (label, scene, bounds) in [
        ("boxes", scattered(Kind::Scatter), [0.001, 0.007, 0.002, 0.014]),
        ("rotated", scattered(Kind::Rotated), [0.005, 0.014, 0.02, 0.15]),
        (
            "pegs",
            Scene::new(Kind::Scatter, 500, 3000, 341).into_pegs().walled().in_flight(),
            [0.002, 0.012, 0.027, 0.15],
        ),
        ("one spinner", scattered(Kind::Rotated).with_spinners(1, 3.0), [0.006, 0.015, 0.02, 0.15]),
    ] {
        assert_at_most(shares(&scene, [Work::General])[0], bounds, label);
    }
}

/// With no cell table, a third of the flying particles would have a candidate.
#[test]
fn few_particles_need_a_search_among_scattered_colliders() {
    let boxes = Scene::new(Kind::Scatter, 500, 3000, 344).walled().in_flight();
    let (mut spares, mut floored) = (boxes.clone(), boxes.clone());
    spares.colliders.extend([Collider::new(edges(-9e3, -9e3, -9e3, -9e3)); 900]);
    floored.colliders.push(edges(-1e9, -1e9, 1e9, -30.0).into());
    for (label, scene) in [("boxes", boxes), ("spares", spares), ("a vast floor", floored)] {
        assert_at_most(shares(&scene, [Work::Candidate])[0], [0.01, 0.2, 0.03, 0.12], label);
    }
}

#[test]
fn particles_that_slide_over_the_joints_of_a_chain_stay_in_their_lanes() {
    let bowl = |x: f32| [x, x * x / 1000.0];
    let level = index((-40..40).map(|at| Collider::capsule(bowl(at as f32 * 12.0), bowl((at + 1) as f32 * 12.0), 0.0)));
    let above = |row: usize| plus(bowl(row as f32 * 0.2 - 450.0), [0.0, 2.0]);
    let mut swarm =
        Swarm::from_iter((0..1000).map(|row| Spark { position: above(row), velocity: [0.0; 2], radius: 0.5 }));
    let slippery = Response::new(0.0, 0.0).with_gravity([0.0, -500.0]);
    let counts = work::measure(|| (0..60).for_each(|_| _ = swarm.step(DT, &level, slippery)));
    let [thorough, general] = [Work::Thorough, Work::General].map(|kind| counts[kind]);
    assert!(thorough > 1000 && general < thorough / 6, "{thorough} and {general}");
}

#[test]
fn particles_that_have_left_a_level_do_not_survive_the_cull() {
    let Scene { colliders, swarm, side } = Design::Tiles.scene(2000, 1000, 347);
    let level = index(colliders);
    for [x, y] in [[-2.0, 0.0], [2.0, 0.0], [0.0, -2.0], [0.0, 2.0], [3.0, -5.0]] {
        let mut outside = swarm.clone();
        outside.x.iter_mut().for_each(|at| *at += x * side);
        outside.y.iter_mut().for_each(|at| *at += y * side);
        let counts = work::measure(|| _ = outside.step(DT, &level, Response::new(1.0, 0.0)));
        assert_eq!(counts[Work::Survivor], 0, "{x}, {y}");
    }
}

#[test]
fn particles_within_the_bounds_of_planks_are_sieved_by_their_shape() {
    let [[flying, ..]] = shares(&Scene::new(Kind::Planks, 100, 3000, 341).walled().in_flight(), [Work::General]);
    assert!(flying < 0.03, "{flying}");
}

#[test]
fn few_searches_for_the_nearest_collider_reach_the_tree() {
    let Scene { colliders, swarm, .. } = Scene::new(Kind::Scatter, 2000, 3000, 345);
    let level = index(colliders);
    let nodes = [f32::INFINITY, 5.0].map(|max_gap| {
        work::measure(|| crate::batch_nearest(&swarm.circles(), max_gap, &level, &mut Vec::new()).unwrap())[Work::Node]
    });
    assert!(nodes[0] < swarm.len() * 3 / 2 && nodes[1] == 0, "{nodes:?}");
}

#[test]
fn a_single_circle_looks_at_little_of_a_large_level() {
    let Scene { colliders, swarm, .. } = Scene::new(Kind::Scatter, 5000, 500, 348);
    let level = index(colliders);
    let each = |query: &dyn Fn(Spark)| {
        let counts = work::measure(|| swarm.sparks().for_each(query));
        [Work::Candidate, Work::Node].map(|kind| counts[kind] as f32 / swarm.len() as f32)
    };
    let sweep = |spark: Spark, dt| {
        let [vx, vy] = spark.velocity;
        crate::batch_sweep(&spark.circle(), [&[vx], &[vy]], dt, &level, &mut Vec::new()).unwrap();
    };
    let found = [
        each(&|spark| crate::batch_pairs(&spark.circle(), &level, &mut Vec::new()).unwrap()),
        each(&|spark| sweep(spark, DT)),
        each(&|spark| sweep(spark, 100.0)),
        each(&|spark| crate::batch_nearest(&spark.circle(), f32::INFINITY, &level, &mut Vec::new()).unwrap()),
    ];
    // Candidates and nodes, for each circle.
    let bounds = [[0.2, 0.0], [0.2, 0.0], [2.0, 12.0], [3.0, 12.0]];
    assert!(found.as_flattened().iter().zip(bounds.as_flattened()).all(|(found, bound)| found <= bound), "{found:?}");
}

#[test]
fn few_rays_and_few_buried_particles_reach_the_general_path() {
    let Scene { colliders, swarm, .. } = Scene::new(Kind::Tiles, 2000, 3000, 342).hastened(10.0);
    let (level, points) = (index(colliders), crate::CircleSlices::uniform(&swarm.x, &swarm.y, 0.0).unwrap());
    let rays = work::measure(|| crate::batch_sweep(&points, swarm.velocity(), 1.0, &level, &mut Vec::new()).unwrap());
    assert!(rays[Work::General] < 10, "{}", rays[Work::General]);

    let mut buried = Scene::new(Kind::Scatter, 100, 3000, 343).stretched([1.0; 2], [100.0, -420.0]).swarm;
    let ground = index(ground(40, 40));
    let general = work::measure(|| _ = buried.step(DT, &ground, Phase::Falling.setting().2))[Work::General];
    assert!(general < 30, "{general} particles");
}
