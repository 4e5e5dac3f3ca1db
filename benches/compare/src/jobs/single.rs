//! Queries that a game makes for one circle at a time.

use circle_rect::*;

use super::queries::parry_one_by_one;
use super::{PARTICLES, avx2, designed, parry_casters};
use crate::answers::{assert_same_impacts, assert_same_pairs};
use crate::common::designs::Design;
use crate::common::index;
use crate::common::scenes::{DT, Kind, Scene};
use crate::common::swarm::{Spark, Swarm};
use crate::race::{Team, alone, race};
use crate::rivals::Level;
use crate::table::Table;

pub fn one_circle_a_call() -> Table {
    let mut table = Table::new(&["one circle a call", "circle-rect", "parry2d", "gain"]);
    let boxes = |count| Scene::new(Kind::Scatter, count, PARTICLES, 1);
    for (name, scene) in
        [("16 boxes", boxes(16)), ("1,000 boxes", boxes(1000)), ("10,000 tiles", designed(Design::Tiles))]
    {
        table.add(&format!("pairs, {name}"), &pairs(name, &scene), 1..);
        table.add(&format!("first impact, {name}"), &first_impacts(name, &scene.in_flight()), 1..);
    }
    table
}

fn pairs(name: &str, Scene { colliders, swarm, .. }: &Scene) -> [f64; 2] {
    let (level, index, backend) = (&Level::new(colliders), &index(colliders), avx2());
    let call = move |spark: Spark, out: &mut _| backend.pairs(&spark.circle(), index, out).unwrap();
    let parry = parry_one_by_one(level, swarm);
    let (times, answers) = race(swarm.len(), [each(swarm, call, |circle, pair| Pair { circle, ..pair }), parry]);
    assert_same_pairs(name, answers);
    times
}

fn first_impacts(name: &str, Scene { colliders, swarm, .. }: &Scene) -> [f64; 2] {
    let (level, index, backend) = (&Level::new(colliders), &index(colliders), avx2());
    let call = move |spark: Spark, out: &mut _| {
        let [vx, vy] = spark.velocity;
        backend.sweep(&spark.circle(), [&[vx], &[vy]], DT, index, out).unwrap();
    };
    let ours = each(swarm, call, |circle, impact| Impact { circle, ..impact });
    let (times, answers) = race(swarm.len(), [ours, parry_casters(level, swarm)]);
    assert_same_impacts(name, swarm, DT, index, &answers);
    times
}

/// Makes one `call` for each circle, and lists its records with the circle's row in the swarm.
fn each<'a, R: Copy + 'a>(
    swarm: &'a Swarm,
    call: impl Fn(Spark, &mut Vec<R>) + 'a,
    with_row: impl Fn(u32, R) -> R + 'a,
) -> Team<'a, Vec<R>> {
    let mut records = Vec::new();
    alone(move |out: &mut Vec<R>| {
        out.clear();
        for (row, spark) in (0..).zip(swarm.sparks()) {
            call(spark, &mut records);
            out.extend(records.iter().map(|&record| with_row(row, record)));
        }
    })
}
