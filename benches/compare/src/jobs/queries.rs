//! Questions about a level that stands still.

use circle_rect::*;

use super::{PARTICLES, avx2, box2d_casters, caster, designed, parry_casters};
use crate::answers::{assert_same_distances, assert_same_impacts, assert_same_pairs};
use crate::common::designs::Design;
use crate::common::index;
use crate::common::scenes::{DT, Kind, MAX_RADIUS, STEP_REACH, Scene};
use crate::common::swarm::Swarm;
use crate::race::{Entrant, Team, alone, entrant, race};
use crate::rivals::grid::{CELL_SIZES, Grid};
use crate::rivals::packed::{self, NODE_SIZES, Packed, WidePacked};
use crate::rivals::parry::{BUILDS, Parry};
use crate::rivals::rstar::{RStar, each_node_size};
use crate::rivals::tile_loop::TileMap;
use crate::rivals::voxels::TileVoxels;
use crate::rivals::{BroadPhase, Join, Level, box2d};
use crate::table::Table;

fn scene(kind: Kind, rects: usize) -> Scene {
    Scene::new(kind, rects, PARTICLES, 1)
}

/// A query for each circle.
fn one_by_one<'a>(mut rival: impl BroadPhase + 'a, level: &'a Level, swarm: &'a Swarm) -> Entrant<'a, Vec<Pair>> {
    entrant(move |out| level.pairs(&mut rival, swarm, out))
}

/// parry2d's ways to make those.
pub fn parry_one_by_one<'a>(level: &'a Level, swarm: &'a Swarm) -> Team<'a, Vec<Pair>> {
    let trees = Parry::for_box_queries(level).map(|tree| one_by_one(tree, level, swarm));
    trees.chain(TileVoxels::new(level).map(|tiles| one_by_one(tiles, level, swarm))).collect()
}

fn joined<'a>(rival: impl Join + 'a, level: &'a Level, swarm: &'a Swarm) -> Entrant<'a, Vec<Pair>> {
    entrant(move |out| level.joined_pairs(&rival, swarm, out))
}

/// The gain is over the libraries.
pub fn pairs() -> Table {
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
    let mut large_circles = scene(Kind::Scatter, 1000);
    large_circles.swarm.radius.fill(36.0);
    for (name, scene, suits_a_grid) in [
        ("16 boxes", scene(Kind::Scatter, 16), true),
        ("1,000 boxes", scene(Kind::Scatter, 1000), true),
        ("100,000 boxes", scene(Kind::Scatter, 100_000), true),
        ("10,000 tiles", scene(Kind::Tiles, 10_000), true),
        ("1,000 long planks", scene(Kind::Planks, 1000), true),
        ("10,000 small and vast boxes", scene(Kind::TwoScales, 10_000), false),
        ("1,000 boxes, circles 8 times as large", large_circles, false),
    ] {
        let (level, index, swarm) = (&Level::new(&scene.colliders), index(&scene.colliders), &scene.swarm);
        let cell_sizes = CELL_SIZES.into_iter().filter(|_| suits_a_grid);
        let grids = cell_sizes.map(|size| one_by_one(Grid::new(level, size, MAX_RADIUS), level, swarm));

        let mut parry = parry_one_by_one(level, swarm);
        parry.extend(BUILDS.map(|build| joined(Parry::new(level, build), level, swarm)));

        let mut rstar = each_node_size!(level, |tree| one_by_one(tree, level, swarm));
        rstar.push(joined(<RStar>::new(level), level, swarm));

        let mut packed = Team::from(NODE_SIZES.map(|size| one_by_one(Packed::new(level, size), level, swarm)));
        packed.extend(packed::JOIN_SIZES.map(|size| joined(WidePacked::new(level, size), level, swarm)));
        packed.extend(packed::JOIN_SIZES.map(|size| joined(packed::PlainPacked::new(level, size), level, swarm)));

        let (backend, box2d) = (avx2(), vec![one_by_one(box2d::Tree::new(level), level, swarm)]);
        let ours = alone(|out| backend.pairs(&swarm.circles(), &index, out).unwrap());
        let (times, answers) = race(swarm.len(), [ours, grids.collect(), parry, box2d, rstar, packed]);
        assert_same_pairs(name, answers);
        table.add(name, &times, 2..);
    }
    table
}

fn our_sweep<'a>(swarm: &'a Swarm, dt: f32, index: &'a RectIndex) -> Team<'a, Vec<Impact>> {
    let backend = avx2();
    alone(move |out| backend.sweep(&swarm.circles(), swarm.velocity(), dt, index, out).unwrap())
}

/// The gain is over the libraries.
pub fn first_impacts() -> Table {
    let mut table = Table::new(&["first impacts", "circle-rect", "scalar grid", "parry2d", "Box2D", "gain"]);
    for (name, scene, suits_a_grid) in [
        ("1,000 boxes", scene(Kind::Scatter, 1000), true),
        ("1,000 boxes, 20 times as fast", scene(Kind::Scatter, 1000).hastened(20.0), false),
        ("10,000 tiles", designed(Design::Tiles), true),
        ("a floor that every particle hits", scene(Kind::Landing, 64), true),
    ] {
        let Scene { colliders, swarm, .. } = &scene.in_flight();
        let (level, index) = (&Level::new(colliders), &index(colliders));
        let grids = CELL_SIZES.into_iter().filter(|_| suits_a_grid).map(|size| Grid::new(level, size, STEP_REACH));
        let grids = grids.map(|grid| entrant(move |out| grid.sweep(level, swarm, DT, out))).collect();
        let teams = [our_sweep(swarm, DT, index), grids, parry_casters(level, swarm), box2d_casters(level, swarm)];
        let (times, answers) = race(swarm.len(), teams);
        assert_same_impacts(name, swarm, DT, index, &answers);
        table.add(name, &times, 2..);
    }
    table
}

/// Rays of up to 600 units along each axis.
pub fn rays() -> Table {
    let mut table =
        Table::new(&["long rays", "circle-rect", "tile walk", "parry2d", "Box2D", "packed_spatial_index", "gain"]);
    for (name, scene) in [("10,000 tiles", designed(Design::Tiles)), ("1,000 boxes", scene(Kind::Scatter, 1000))] {
        let Scene { colliders, mut swarm, .. } = scene.in_flight().hastened(10.0);
        swarm.radius.fill(0.0);
        let (level, index, swarm) = (&Level::new(&colliders), &index(&colliders), &swarm);
        let map = Some(TileMap::new(&colliders)).filter(|map| !map.solid.is_empty());
        let walk = Team::from_iter(map.map(|map| caster(swarm, 1.0, move |ray| Some((0, map.ray(ray)?)))));

        let trees = BUILDS.map(|build| Parry::new(level, build));
        let mut parry = Team::from(trees.map(|tree| caster(swarm, 1.0, move |ray| tree.ray(level, ray))));
        parry.extend(TileVoxels::new(level).map(|tiles| caster(swarm, 1.0, move |ray| tiles.ray(ray))));

        let (tree, bodies) = (box2d::Tree::new(level), Vec::from_iter(colliders.iter().map(box2d::Body::new)));
        let box2d = vec![caster(swarm, 1.0, move |ray| tree.ray(&bodies, ray))];
        let trees = NODE_SIZES.map(|size| WidePacked::new(level, size));
        let packed = trees.map(|mut tree| caster(swarm, 1.0, move |ray| tree.ray(ray))).into();
        let (times, answers) = race(swarm.len(), [our_sweep(swarm, 1.0, index), walk, parry, box2d, packed]);
        assert_same_impacts(name, swarm, 1.0, index, &answers);
        table.add(name, &times, 1..);
    }
    table
}

pub fn nearest() -> Table {
    fn with<'a>(swarm: &'a Swarm, mut distance: impl FnMut([f32; 2]) -> f32 + 'a) -> Entrant<'a, Vec<f32>> {
        entrant(move |out: &mut Vec<f32>| {
            out.clear();
            out.extend(swarm.sparks().map(|spark| distance(spark.position)));
        })
    }
    let mut table =
        Table::new(&["the nearest collider", "circle-rect", "parry2d", "rstar", "packed_spatial_index", "gain"]);
    let boxes = scene(Kind::Scatter, 2000).in_flight();
    for (name, scene) in [("2,000 boxes", boxes), ("10,000 tiles", designed(Design::Tiles))] {
        let (level, index, swarm) = (&Level::new(&scene.colliders), index(&scene.colliders), &scene.swarm);
        let (points, backend, mut contacts) = (CircleSlices::uniform(&swarm.x, &swarm.y, 0.0).unwrap(), avx2(), vec![]);
        let ours = alone(|out: &mut Vec<f32>| {
            backend.nearest(&points, f32::INFINITY, &index, &mut contacts).unwrap();
            out.clear();
            out.extend(contacts.iter().map(|contact| -contact.depth));
        });
        let trees = BUILDS.map(|build| Parry::new(level, build));
        let mut parry = Team::from(trees.map(|tree| with(swarm, move |point| tree.distance(level, point))));
        parry.extend(TileVoxels::new(level).map(|tiles| with(swarm, move |point| tiles.distance(point))));
        let rstar = each_node_size!(level, |tree| with(swarm, move |point| tree.distance(point)));
        let trees = NODE_SIZES.map(|size| WidePacked::new(level, size));
        let packed = trees.map(|mut tree| with(swarm, move |point| tree.distance(level, point))).into();
        let (times, answers) = race(swarm.len(), [ours, parry, rstar, packed]);
        assert_same_distances(name, &answers);
        table.add(name, &times, 1..);
    }
    table
}
