//! Queries that a game makes for one circle at a time.

use circle_rect::*;

use super::{CASTERS, PARTICLES, casters, tile_level};
use crate::common::index;
use crate::common::scenes::{DT, Kind, Scene};
use crate::common::swarm::{Spark, Swarm};
use crate::race::{Entrant, entrant, fastest, race};
use crate::rivals::parry::{BOX_WAYS, Parry};
use crate::rivals::{Level, assert_same_impacts};
use crate::table::Table;

pub fn one_circle_a_call() -> Table {
    let mut table = Table::new(&["one circle a call", "circle-rect", "parry2d", "gain"]);
    let boxes = |count| Scene::new(Kind::Scatter, count, PARTICLES, 1);
    let mut large_circles = boxes(1000);
    large_circles.swarm.radius.fill(36.0);
    for (name, scene) in [
        ("16 boxes", boxes(16)),
        ("1,000 boxes", boxes(1000)),
        ("10,000 tiles", tile_level()),
        ("1,000 boxes, circles 8 times as large", large_circles),
    ] {
        let [pairs, contacts, parry] = overlaps(name, &scene);
        table.add(&format!("pairs, {name}"), &[pairs, parry], 1..);
        table.add(&format!("contacts, {name}"), &[contacts, parry], 1..);
    }
    for (name, scene) in [
        ("16 boxes", boxes(16)),
        ("1,000 boxes", boxes(1000)),
        ("10,000 tiles", tile_level()),
        ("1,000 boxes, 20 times as fast", boxes(1000).hastened(20.0)),
    ] {
        table.add(&format!("first impact, {name}"), &first_impacts(name, &scene.in_flight()), 1..);
    }
    table
}

/// The times of our pairs, our contacts and parry2d's pairs.
fn overlaps(name: &str, Scene { colliders, swarm, .. }: &Scene) -> [f64; 3] {
    let (level, index) = (&Level::new(colliders), &index(colliders));
    let mut entrants = vec![
        each(
            swarm,
            |spark, out| batch_pairs(&spark.circle(), index, out).unwrap(),
            |circle, pair: Pair| Pair { circle, ..pair },
        ),
        each(
            swarm,
            |spark, out| batch_contacts(&spark.circle(), index, out).unwrap(),
            |circle, Contact { rect, .. }| Pair { circle, rect },
        ),
    ];
    let trees = Parry::for_box_queries(level);
    entrants.extend(trees.map(|mut tree| entrant(move |out| level.pairs(&mut tree, swarm, out))));
    let (times, mut answers) = race(swarm.len(), entrants);
    answers[2..].iter_mut().for_each(|pairs| pairs.sort_unstable());
    assert!(answers.iter().all(|pairs| *pairs == answers[0]), "{name}: the pairs differ");
    fastest(&times, [1, 1, BOX_WAYS])
}

fn first_impacts(name: &str, Scene { colliders, swarm, .. }: &Scene) -> [f64; 2] {
    let (level, index) = (&Level::new(colliders), &index(colliders));
    let sweep = |spark: Spark, out: &mut _| {
        let [vx, vy] = spark.velocity;
        batch_sweep(&spark.circle(), [&[vx], &[vy]], DT, index, out).unwrap();
    };
    let mut entrants = vec![each(swarm, sweep, |circle, impact: Impact| Impact { circle, ..impact })];
    entrants.extend(casters(level, swarm).into_iter().take(CASTERS[0]));
    let (times, answers) = race(swarm.len(), entrants);
    assert_same_impacts(name, DT, &answers);
    fastest(&times, [1, CASTERS[0]])
}

/// Makes one `call` for each circle, and lists its records with the circle's row in the swarm.
fn each<'a, R: Copy + 'a, T>(
    swarm: &'a Swarm,
    call: impl Fn(Spark, &mut Vec<R>) + 'a,
    with_row: impl Fn(u32, R) -> T + 'a,
) -> Entrant<'a, Vec<T>> {
    let mut records = Vec::new();
    entrant(move |out: &mut Vec<T>| {
        out.clear();
        for (row, spark) in (0..).zip(swarm.sparks()) {
            call(spark, &mut records);
            out.extend(records.iter().map(|&record| with_row(row, record)));
        }
    })
}
