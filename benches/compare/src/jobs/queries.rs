//! Questions about a level that stands still.

use circle_rect::*;

use super::{CASTERS, PARTICLES, casters, tile_level};
use crate::common::index;
use crate::common::scenes::{DT, Kind, MAX_RADIUS, STEP_REACH, Scene};
use crate::common::swarm::Swarm;
use crate::race::{Entrant, entrant, fastest, race};
use crate::rivals::grid::{CELL_SIZES, Grid};
use crate::rivals::packed::{NODE_SIZES, Packed, WidePacked};
use crate::rivals::parry::{BOX_WAYS, BUILDS, Parry};
use crate::rivals::rstar::RStar;
use crate::rivals::tile_loop::TileMap;
use crate::rivals::{self, BroadPhase, Level, assert_same_impacts, box2d};
use crate::table::Table;

fn scene(kind: Kind, rects: usize) -> Scene {
    Scene::new(kind, rects, PARTICLES, 1)
}

pub fn pairs() -> Table {
    fn with<'a>(mut broad_phase: impl BroadPhase + 'a, level: &'a Level, swarm: &'a Swarm) -> Entrant<'a, Vec<Pair>> {
        entrant(move |out| level.pairs(&mut broad_phase, swarm, out))
    }
    let mut table = Table::new(&[
        "all touching pairs",
        "circle-rect",
        "scalar grid",
        "parry2d",
        "Box2D",
        "rstar",
        "packed_spatial_index",
        "gain",
    ]);
    let with_radius = |radius: f32| {
        let mut scene = scene(Kind::Scatter, 1000);
        scene.swarm.radius.fill(radius);
        scene
    };
    for (name, scene, suits_a_grid) in [
        ("16 boxes", scene(Kind::Scatter, 16), true),
        ("1,000 boxes", scene(Kind::Scatter, 1000), true),
        ("100,000 boxes", scene(Kind::Scatter, 100_000), true),
        ("10,000 tiles", scene(Kind::Tiles, 10_000), true),
        ("1,000 rotated", scene(Kind::Rotated, 1000), true),
        ("1,000 of mixed sizes", scene(Kind::MixedSizes, 1000), true),
        ("1,000 long planks", scene(Kind::Planks, 1000), true),
        ("1,000 over a vast floor", scene(Kind::VastFloor, 1000), false),
        ("10,000 in far clumps", scene(Kind::Clumps, 10_000), false),
        ("10,000 small and vast boxes", scene(Kind::TwoScales, 10_000), false),
        ("1,000 boxes, circles as large", with_radius(4.5), false),
        ("1,000 boxes, circles 8 times as large", with_radius(36.0), false),
        ("1,000 boxes, one circle over and over", Scene::new(Kind::Scatter, 1000, 1, 1), true),
    ] {
        let (level, index, swarm) = (&Level::new(&scene.colliders), index(&scene.colliders), &scene.swarm);
        let cell_sizes = if suits_a_grid { &CELL_SIZES[..] } else { &[] };
        let mut entrants = vec![entrant(|out| batch_pairs(&swarm.circles(), &index, out).unwrap())];
        entrants.extend(cell_sizes.iter().map(|&size| with(Grid::new(level, size, MAX_RADIUS), level, swarm)));
        entrants.extend(Parry::for_box_queries(level).map(|tree| with(tree, level, swarm)));
        entrants.extend([with(box2d::Tree::new(level), level, swarm), with(RStar::new(level), level, swarm)]);
        entrants.extend(NODE_SIZES.map(|size| with(Packed::new(level, size), level, swarm)));
        let (times, mut answers) = race(swarm.len(), entrants);
        answers[1..].iter_mut().for_each(|pairs| pairs.sort_unstable());
        assert!(answers.iter().all(|pairs| *pairs == answers[0]), "{name}: the pairs differ");
        table.add(name, &fastest(&times, [1, cell_sizes.len(), BOX_WAYS, 1, 1, NODE_SIZES.len()]), 2..);
    }
    table
}

pub fn first_impacts() -> Table {
    let mut table = Table::new(&["first impacts", "circle-rect", "scalar grid", "parry2d", "Box2D", "gain"]);
    for (name, scene, suits_a_grid) in [
        ("1,000 boxes", scene(Kind::Scatter, 1000), true),
        ("10,000 tiles", tile_level(), true),
        ("every particle lands", scene(Kind::Landing, 64), true),
        ("1,000 boxes, 20 times as fast", scene(Kind::Scatter, 1000).hastened(20.0), false),
        ("1,000 round pegs", scene(Kind::Scatter, 1000).into_pegs(), false),
    ] {
        let Scene { colliders, swarm, .. } = &scene.in_flight();
        let (level, index, cell_sizes) =
            (&Level::new(colliders), index(colliders), if suits_a_grid { &CELL_SIZES[..] } else { &[] });
        let mut entrants =
            vec![entrant(|out| batch_sweep(&swarm.circles(), swarm.velocity(), DT, &index, out).unwrap())];
        let grids = cell_sizes.iter().map(|&size| Grid::new(level, size, STEP_REACH));
        entrants.extend(grids.map(|grid| entrant(move |out| grid.sweep(level, swarm, DT, out))));
        entrants.extend(casters(level, swarm));
        let (times, answers) = race(swarm.len(), entrants);
        assert_same_impacts(name, DT, &answers);
        table.add(name, &fastest(&times, [1, cell_sizes.len(), CASTERS[0], CASTERS[1]]), 2..);
    }
    table
}

/// Rays of up to 600 units along each axis.
pub fn rays() -> Table {
    let mut table =
        Table::new(&["long rays", "circle-rect", "tile walk", "parry2d", "Box2D", "packed_spatial_index", "gain"]);
    for (name, scene, is_tiled) in
        [("10,000 tiles", tile_level(), true), ("1,000 boxes", scene(Kind::Scatter, 1000), false)]
    {
        let Scene { colliders, swarm, .. } = &scene.in_flight().hastened(10.0);
        let (level, index, points) =
            (&Level::new(colliders), index(colliders), CircleSlices::uniform(&swarm.x, &swarm.y, 0.0).unwrap());
        let mut entrants = vec![entrant(|out| batch_sweep(&points, swarm.velocity(), 1.0, &index, out).unwrap())];
        let map = is_tiled.then(|| TileMap::new(colliders));
        entrants.extend(
            map.map(|map| entrant(move |out| rivals::first_impacts(swarm, 1.0, out, |ray| Some((0, map.ray(ray)?))))),
        );
        for tree in BUILDS.map(|build| Parry::new(level, build)) {
            entrants.push(entrant(move |out| rivals::first_impacts(swarm, 1.0, out, |ray| tree.ray(level, ray))));
        }
        let (tree, bodies) = (box2d::Tree::new(level), Vec::from_iter(colliders.iter().map(box2d::Body::new)));
        entrants.push(entrant(move |out| rivals::first_impacts(swarm, 1.0, out, |ray| tree.ray(&bodies, ray))));
        for mut tree in NODE_SIZES.map(|size| WidePacked::new(level, size)) {
            entrants.push(entrant(move |out| rivals::first_impacts(swarm, 1.0, out, |ray| tree.ray(ray))));
        }
        let (times, answers) = race(swarm.len(), entrants);
        assert_same_impacts(name, 1.0, &answers);
        table.add(name, &fastest(&times, [1, is_tiled.into(), BUILDS.len(), 1, NODE_SIZES.len()]), 1..);
    }
    table
}

pub fn nearest() -> Table {
    fn with<'a>(swarm: &'a Swarm, mut nearest: impl FnMut([f32; 2]) -> Option<u32> + 'a) -> Entrant<'a, Vec<Contact>> {
        entrant(move |out: &mut Vec<Contact>| {
            out.clear();
            out.extend(
                swarm
                    .sparks()
                    .filter_map(|spark| Some(Contact { rect: nearest(spark.position)?, ..Contact::default() })),
            );
        })
    }
    let mut table =
        Table::new(&["the nearest collider", "circle-rect", "parry2d", "rstar", "packed_spatial_index", "gain"]);
    for (name, scene) in [("2,000 boxes", scene(Kind::Scatter, 2000).in_flight()), ("10,000 tiles", tile_level())] {
        let (level, index, swarm) = (&Level::new(&scene.colliders), index(&scene.colliders), &scene.swarm);
        let (points, rstar) = (CircleSlices::uniform(&swarm.x, &swarm.y, 0.0).unwrap(), RStar::new(level));
        let mut entrants = vec![entrant(|out| batch_nearest(&points, f32::INFINITY, &index, out).unwrap())];
        entrants.extend(
            BUILDS
                .map(|build| Parry::new(level, build))
                .map(|tree| with(swarm, move |point| tree.nearest(level, point))),
        );
        entrants.push(with(swarm, |point| rstar.nearest(point)));
        entrants.extend(
            NODE_SIZES
                .map(|size| WidePacked::new(level, size))
                .map(|mut tree| with(swarm, move |point| tree.nearest(point))),
        );
        let (times, answers) = race(swarm.len(), entrants);
        for theirs in &answers {
            // Of equally near colliders, each picks its own.
            let gap = |(row, contact): (usize, &Contact)| {
                points.get(row).unwrap().distance(&scene.colliders[contact.rect as usize].shape())
            };
            let excess =
                theirs.iter().enumerate().map(gap).zip(&answers[0]).map(|(gap, ours)| (gap + ours.depth).abs());
            assert!(theirs.len() == swarm.len() && excess.fold(0.0, f32::max) < 1e-3, "{name}: the gaps differ");
        }
        table.add(name, &fastest(&times, [1, BUILDS.len(), 1, NODE_SIZES.len()]), 1..);
    }
    table
}
