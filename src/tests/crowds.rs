//! The work of finding pairs follows the circles and their pairs, and that of a crowd its contacts.

use super::common::circle;
use super::common::crowds::{EQUAL, MIXED, Vessel};
use super::common::random::Random;
use crate::pipeline::work::{self, Work};
use crate::{Backend, Circle, CirclePairs, Circles, Crowd, batch_cross_pairs, batch_self_pairs};

const COUNT: usize = 40_000;
/// Circles of radius 4 cover a third of such a square.
const SIDE: f32 = 2500.0;

/// A circle for each row, given a place in that square.
type Kind = fn(usize, [f32; 2], &mut Random) -> Circle;

fn batch(kind: Kind, seed: u64) -> Circles {
    let random = &mut Random::new(seed);
    (0..COUNT).map(|row| kind(row, random.point(0.0, SIDE), random)).collect()
}

const KINDS: [(&str, Kind); 14] = [
    ("equal", |_, [x, y], _| circle(x, y, 4.0)),
    ("one giant", |row, [x, y], _| circle(x, y, if row == 77 { 120.0 } else { 4.0 })),
    ("one without end", |row, [x, y], _| circle(x, y, if row == 77 { f32::INFINITY } else { 4.0 })),
    ("many giants", |row, [x, y], _| circle(x, y, if row % 100 == 0 { 40.0 } else { 4.0 })),
    (
        "a cloud of dust",
        |row, [x, y], _| if row % 2 == 0 { circle(x / 400.0, y / 400.0, 0.01) } else { circle(x, y, 4.0) },
    ),
    ("three decades", |_, [x, y], random| circle(x, y, random.scale(0.02, 20.0))),
    ("twenty decades", |_, [x, y], random| circle(x, y, random.scale(2e-19, 20.0))),
    ("strays", |row, [x, y], random| circle(if row % 9 == 0 { random.scale(1e5, 1e38) } else { x }, y, 4.0)),
    ("a far origin", |_, [x, y], _| circle(x + 1e7, y - 1e7, 4.0)),
    ("far clumps", |row, [x, y], _| {
        circle(x / 8.0 + (row % 8 * 65_536) as f32, y / 8.0 + (row / 8 % 8 * 65_536) as f32, 4.0)
    }),
    ("a line along x", |_, [x, _], _| circle(x * 128.0, 0.0, 4.0)),
    ("a line along y", |_, [_, y], _| circle(0.0, y * 128.0, 4.0)),
    ("a wide lattice", |row, _, _| circle((row % 200 * 1024) as f32, (row / 200 * 1024) as f32, 4.0)),
    ("points on whole numbers", |row, _, _| circle((row % 200) as f32, (row / 200) as f32, 0.0)),
];

/// A lookup takes about as long as the test of eight slots. One grid for a giant, or over the bounds of a stray, would
/// test thousands of slots for each circle.
#[test]
fn no_mix_of_sizes_or_places_multiplies_the_work() {
    for (name, kind) in KINDS {
        let (first, second, mut pairs) = (batch(kind, 1), batch(kind, 2), CirclePairs::new());
        let mut check = |job: &dyn Fn(&mut CirclePairs), searches: usize| {
            let count = work::measure(|| job(&mut pairs));
            let cost = count[Work::Candidate] + 8 * count[Work::Lookup];
            assert!(cost <= searches * 60 * COUNT + 8 * pairs.len(), "{name}: {} for each circle", cost / COUNT);
        };
        check(&|pairs| batch_self_pairs(&first, pairs).unwrap(), 1);
        check(&|pairs| batch_cross_pairs(&first, &second, pairs).unwrap(), 2);
    }
}

/// How often in a frame the lists are made, and how many places of them a grain reads in a substep.
fn work_of_a_frame(vessel: &mut Vessel, crowd: &mut Crowd, substeps: usize) -> [f32; 2] {
    let count = work::measure(|| vessel.play(20, crowd, Backend::detect()));
    let rows = (20 * vessel.swarm.len()) as f32;
    [count[Work::Relisted] as f32 / rows, count[Work::Neighbour] as f32 / rows / substeps as f32]
}

#[test]
fn a_pile_keeps_short_lists_makes_them_seldom_and_reads_few_at_rest() {
    for radii in [EQUAL, MIXED] {
        let (mut pile, crowd) = (Vessel::pile([60, 20], radii, 3), &mut Crowd::new(8));
        let [made, length] = work_of_a_frame(&mut pile, crowd, 8);
        assert!(made < 3.0 && length < 10.0, "falling, {radii:?}: {made} and {length}");
        pile.play(240, crowd, Backend::detect());
        let [made, resting] = work_of_a_frame(&mut pile, crowd, 8);
        assert!(made < 0.1 && resting < 2.0, "at rest, {radii:?}: {made} and {resting}");

        // A giant, a distant stray and a few fast grains make them neither much longer nor new in each substep.
        (pile.swarm.radius[0], pile.swarm.x[0], pile.swarm.y[0]) = (40.0, 300.0, 260.0);
        (pile.swarm.x[1], pile.swarm.vx[1]) = (1e7, 600.0);
        (2..9).for_each(|row| (pile.swarm.y[row], pile.swarm.vx[row]) = (380.0, 700.0));
        let [made, longer] = work_of_a_frame(&mut pile, crowd, 8);
        assert!(made < 2.0 && longer < 14.0, "disturbed, {radii:?}: {made} and {longer}");
    }
}
