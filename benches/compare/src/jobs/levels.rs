//! Building a level, and following one that moves.

use std::hint::black_box;

use circle_rect::*;

use super::avx2;
use crate::answers::assert_same_impacts;
use crate::common::scenes::{DT, Kind, Scene};
use crate::common::{index, shifted};
use crate::race::{alone, entrant, race};
use crate::rivals::packed::{NODE_SIZES, Packed};
use crate::rivals::parry::{BUILDS, Body, BoxSearch, Parry};
use crate::rivals::rstar::{Nodes, RStar};
use crate::rivals::{Level, box2d, first_impacts};
use crate::table::Table;

/// Each frame gives every enemy a new place, and finds the first that each bullet hits.
pub fn horde() -> Table {
    let mut table = Table::new(&["a horde's frame, for each bullet", "circle-rect", "parry2d", "gain"]);
    for (name, enemies, bullets) in
        [("20,000 bullets, 2,000 enemies", 2000, 20_000), ("2,000 bullets, 2,000 enemies", 2000, 2000)]
    {
        let Scene { colliders, swarm, .. } =
            &Scene::new(Kind::Scatter, enemies, bullets, 1).in_flight().hastened(10.0).with_movers(enemies, 60.0);
        // A second of their way, there and back, so that they keep moving however long the race is.
        let at = |frame: u8| {
            let moved =
                |enemy: &Collider| shifted(enemy.shape(), enemy.velocity().map(|speed| speed * DT * f32::from(frame)));
            Vec::from_iter(colliders.iter().map(|enemy| Collider::new(moved(enemy)).with_velocity(enemy.velocity())))
        };
        let frames = &Vec::from_iter((1..=30).chain((0..30).rev()).map(at));
        let (mut level, backend) = (index(colliders), avx2());
        let ours = alone(move |out| {
            for enemies in frames {
                level.set_many((0..).zip(enemies)).unwrap();
                backend.sweep(&swarm.circles(), swarm.velocity(), DT, &level, out).unwrap();
            }
        });
        let parry = Vec::from_iter(Parry::for_box_queries(&Level::new(colliders)).map(|mut tree| {
            let mut bodies = Vec::from_iter(colliders.iter().map(Body::new));
            entrant(move |out| {
                for enemies in frames {
                    tree.follow(enemies, &mut bodies, DT);
                    first_impacts(swarm, DT, out, |spark| tree.cast_in_box(&bodies, spark, DT));
                }
            })
        }));
        let (times, answers) = race(swarm.len() * frames.len(), [ours, parry]);
        assert_same_impacts(name, swarm, DT, &index(frames.last().unwrap()), &answers);
        table.add(name, &times, 1..);
    }
    table
}

pub fn builds() -> Table {
    let mut table = Table::new(&[
        "building an index, for each rectangle",
        "circle-rect",
        "parry2d",
        "Box2D",
        "rstar",
        "packed_spatial_index",
        "gain",
    ]);
    for (name, kind, rects) in [
        ("1,000 boxes", Kind::Scatter, 1000),
        ("100,000 boxes", Kind::Scatter, 100_000),
        ("10,000 tiles", Kind::Tiles, 10_000),
    ] {
        let level = &Level::new(&Scene::new(kind, rects, 0, 1).colliders);
        let teams = [
            alone(|(): &mut ()| drop(black_box(index(&level.colliders)))),
            BUILDS.map(|build| entrant(move |()| drop(black_box(Parry::new(level, build))))).into(),
            alone(|()| drop(black_box(box2d::Tree::new(level)))),
            vec![
                entrant(|()| drop(black_box(<RStar>::new(level)))),
                entrant(|()| drop(black_box(RStar::<Nodes<32>>::new(level)))),
            ],
            NODE_SIZES.map(|size| entrant(move |()| drop(black_box(Packed::new(level, size))))).into(),
        ];
        table.add(name, &race(level.bounds.len(), teams).0, 1..);
    }
    table
}
