//! Times circle-rect against what its users would otherwise pick, checks that the answers agree, prints the tables of
//! docs/performance.md and draws docs/comparison.svg.

mod chart;
#[path = "../../../tests/common/mod.rs"]
mod common;
mod grid;
mod peers;
#[path = "../../support/plain.rs"]
mod plain;
mod race;

use std::error::Error;
use std::hint::black_box;
use std::path::Path;

use bevy_shape::{Aabb2d, BoundingCircle, IntersectsVolume};
use circle_rect::*;
use common::scenes::{DT, Kind, MAX_RADIUS, STEP_REACH, Scene};
use common::swarm::{Spark, Swarm};
use grid::Grid;
use peers::{Level, Packed, Parry, RStar};
use race::{Row, Table, race};

const PARTICLES: usize = 1 << 18;
/// The scalar grid is timed at each of these, and its best counts.
const CELL_SIZES: [f32; 3] = [4.0, 8.0, 16.0];

fn main() -> Result<(), Box<dyn Error>> {
    println!("Nanoseconds a circle, on one thread, with the {} backend.\n", Backend::detect().name());
    rows();
    let pairs = pairs();
    sweeps();
    builds();
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs/comparison.svg");
    chart::draw(&path, &pairs)?;
    println!("The chart is in {}.", path.canonicalize()?.display());
    Ok(())
}

fn rows() {
    let mut table =
        Table::new("row by row", &["circle-rect", "auto-vectorised", "bevy_shape", "early-out", "read-only"]);
    for len in [8, 64, 1 << 14, 1 << 22] {
        let (circles, rects) = plain::rows(len);
        let bounding = |(circle, rect): (Circle, Rect)| {
            (
                BoundingCircle::new(circle.center().into(), circle.radius()),
                Aabb2d { min: rect.min().into(), max: rect.max().into() },
            )
        };
        let (volumes, structs) =
            (Vec::from_iter(circles.iter().zip(rects.iter()).map(bounding)), plain::textbook_rows(&circles, &rects));
        let (mut hits, [mut auto, mut bevy, mut textbook]) = (HitMask::new(), [(); 3].map(|()| vec![false; len]));
        let times = race(
            len,
            &mut [
                &mut || batch_intersect(&circles, &rects, &mut hits).unwrap(),
                &mut || plain::auto_vectorised(&circles, &rects, &mut auto),
                &mut || bevy.iter_mut().zip(&volumes).for_each(|(hit, (circle, rect))| *hit = rect.intersects(circle)),
                &mut || plain::early_out(&structs, &mut textbook),
                &mut || _ = black_box(plain::read_only(&circles, &rects)),
            ],
        );
        for theirs in [auto, bevy, textbook] {
            plain::assert_agree((0..len).map(|row| hits.get(row)), &theirs);
        }
        table.add(&format!("{len} rows"), times.into_iter().map(Some).collect(), 1..4);
    }
    table.finish();
}

fn pairs() -> Vec<Row> {
    let mut table =
        Table::new("all touching pairs", &["circle-rect", "scalar grid", "parry2d", "rstar", "packed_spatial_index"]);
    let scene = |kind, rects| Scene::new(kind, rects, PARTICLES, 1);
    let past_reach = |times: f32| {
        let mut scene = scene(Kind::Scatter, 1000);
        scene.swarm.radius.fill(times * MAX_RADIUS);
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
        ("1,000 boxes, circles of 4 times the reach", past_reach(4.0), false),
        ("1,000 boxes, circles of 16 times the reach", past_reach(16.0), false),
        ("1,000 boxes, one circle a call", Scene::new(Kind::Scatter, 1000, 1, 1), true),
    ] {
        let (level, index, swarm) = (Level::new(&scene.colliders), scene.index(MAX_RADIUS), &scene.swarm);
        let (parry, rstar, packed) = (Parry::new(&level), RStar::new(&level), Packed::new(&level));
        let grids =
            Vec::from_iter(CELL_SIZES.iter().filter(|_| suits_a_grid).map(|&cell| Grid::new(&level, cell, MAX_RADIUS)));
        let (mut ours, mut theirs, mut from_grids) = (Vec::new(), [const { Vec::new() }; 3], [const { Vec::new() }; 3]);
        let [a, b, c] = &mut theirs;
        let mut on_grids =
            Vec::from_iter(grids.iter().zip(&mut from_grids).map(|(grid, out)| || level.pairs(grid, swarm, out)));
        let mut others: [&mut dyn FnMut(); _] = [
            &mut || batch_pairs(&swarm.circles(), &index, &mut ours).unwrap(),
            &mut || level.pairs(&parry, swarm, a),
            &mut || level.pairs(&rstar, swarm, b),
            &mut || level.pairs(&packed, swarm, c),
        ];
        let all = others.iter_mut().map(|run| &mut **run as _).chain(on_grids.iter_mut().map(|run| run as _));
        let times = race(swarm.len(), &mut Vec::from_iter(all));
        for theirs in theirs.iter_mut().chain(&mut from_grids[..grids.len()]) {
            theirs.sort_unstable();
            assert!(*theirs == ours, "{name}: the pairs differ");
        }
        let grid = times[4..].iter().copied().reduce(f64::min);
        table.add(name, vec![Some(times[0]), grid, Some(times[1]), Some(times[2]), Some(times[3])], 2..5);
    }
    table.finish()
}

fn sweeps() {
    let mut table = Table::new("first impacts", &["circle-rect", "its whole step", "scalar grid", "parry2d"]);
    for (name, kind, rects, haste) in [
        ("1,000 boxes", Kind::Scatter, 1000, 1.0),
        ("10,000 tiles", Kind::Tiles, 10_000, 1.0),
        ("every particle lands", Kind::Landing, 64, 1.0),
        ("1,000 boxes, 20 times as fast as the reach allows", Kind::Scatter, 1000, 20.0),
    ] {
        let scene = Scene::new(kind, rects, PARTICLES, 1).in_flight();
        let hasten = |spark: Spark| Spark { velocity: spark.velocity.map(|speed| speed * haste), ..spark };
        let (level, index, swarm) = (
            Level::new(&scene.colliders),
            scene.index(STEP_REACH),
            &Swarm::from_iter(scene.swarm.sparks().map(hasten)),
        );
        let (parry, grids) = (Parry::new(&level), CELL_SIZES.map(|cell| Grid::new(&level, cell, STEP_REACH)));
        let (mut moved, mut spare) = (swarm.clone(), swarm.clone());
        let [mut ours, mut bounces, mut by_parry, mut fine, mut middling, mut coarse] = [const { Vec::new() }; 6];
        let times = race(
            swarm.len(),
            &mut [
                &mut || batch_sweep(&swarm.circles(), swarm.velocity(), DT, &index, &mut ours).unwrap(),
                &mut || {
                    moved.reset_to(swarm);
                    batch_step(&mut moved.particles(), DT, &index, Response::new(0.5, 0.1), &mut bounces).unwrap();
                },
                &mut || spare.reset_to(swarm),
                &mut || parry.sweep(&level, swarm, DT, &mut by_parry),
                &mut || grids[0].sweep(&level, swarm, DT, &mut fine),
                &mut || grids[1].sweep(&level, swarm, DT, &mut middling),
                &mut || grids[2].sweep(&level, swarm, DT, &mut coarse),
            ],
        );
        // A flat grid misses impacts once particles outrun its reach.
        let grid = (haste == 1.0).then(|| times[4..].iter().copied().fold(f64::MAX, f64::min));
        for theirs in [by_parry, fine, middling, coarse].iter().take(if grid.is_some() { 4 } else { 1 }) {
            assert_same_impacts(name, &ours, theirs);
        }
        table.add(name, vec![Some(times[0]), Some(times[1] - times[2]), grid, Some(times[3])], 3..4);
    }
    table.finish();
}

/// parry2d iterates to a tolerance, so a few grazes and a few hundredths of the step may differ.
fn assert_same_impacts(name: &str, ours: &[Impact], theirs: &[Impact]) {
    let matching = |our: &&Impact| {
        theirs
            .binary_search_by_key(&our.circle, |their| their.circle)
            .is_ok_and(|at| (theirs[at].time - our.time).abs() < DT / 50.0)
    };
    let (same, most) = (ours.iter().filter(matching).count(), ours.len().max(theirs.len()));
    assert!(same * 100 >= most * 98, "{name}: only {same} of {most} impacts agree");
}

fn builds() {
    let mut table = Table::new("build, a rectangle", &["circle-rect", "parry2d", "rstar", "packed_spatial_index"]);
    for (name, kind, rects) in [
        ("1,000 boxes", Kind::Scatter, 1000),
        ("100,000 boxes", Kind::Scatter, 100_000),
        ("10,000 tiles", Kind::Tiles, 10_000),
        ("10,000 rotated", Kind::Rotated, 10_000),
        ("1,000 long planks", Kind::Planks, 1000),
    ] {
        let scene = Scene::new(kind, rects, 0, 1);
        let level = Level::new(&scene.colliders);
        let times = race(
            scene.colliders.len(),
            &mut [
                &mut || drop(black_box(scene.index(MAX_RADIUS))),
                &mut || drop(black_box(Parry::new(&level))),
                &mut || drop(black_box(RStar::new(&level))),
                &mut || drop(black_box(Packed::new(&level))),
            ],
        );
        table.add(name, times.into_iter().map(Some).collect(), 1..4);
    }
    table.finish();
}
