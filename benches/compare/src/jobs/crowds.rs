//! Circles against each other: all their pairs, and a pile.

use std::time::Instant;

use circle_rect::{CirclePairs, Crowd};

use super::avx2;
use crate::common::crowds::{EQUAL, RADIUS, SCATTERS, Vessel, overlaps, scatter};
use crate::common::scenes::DT;
use crate::race::{alone, entrant, race};
use crate::rivals::box2d_world::World;
use crate::rivals::broccoli::Broccoli;
use crate::rivals::cell_list::{CellList, PairOrder};
use crate::rivals::gauss_seidel::GaussSeidel;
use crate::table::Table;

/// The widths of the cell list's cells, in diameters.
const CELL_SIZES: [f32; 3] = [1.0, 1.5, 2.0];

/// The fastest settings that were found to hold the pile with a mean overlap of about 2% of the radius.
const OUR_SUBSTEPS: u8 = 12;
const LOOP_SUBSTEPS_AND_ITERATIONS: [usize; 2] = [5, 2];
const BOX2D_SUBSTEPS: i32 = 11;
/// The pile has landed and settled in the first of so many frames.
const FRAMES: usize = 300;

pub fn pairs() -> Table {
    let mut table = Table::new(&["pairs within a batch", "circle-rect", "cell list", "broccoli", "gain"]);
    for (count, size) in [(100_000, "100,000"), (1_000_000, "a million")] {
        for (name, cover, radii) in SCATTERS.into_iter().filter(|(name, ..)| name.ends_with("mixed")) {
            let (swarm, backend, mut pairs) = (&scatter(count, cover, radii, 1), avx2(), CirclePairs::new());
            let ours = alone(|_: &mut Vec<_>| backend.self_pairs(&swarm.circles(), &mut pairs).unwrap());
            let cell_lists = CELL_SIZES.map(|diameters| {
                let (mut cells, mut order) = (CellList::default(), PairOrder::default());
                entrant(move |out| {
                    cells.fill(swarm, diameters);
                    cells.pairs(out);
                    order.sort(out, count);
                })
            });
            let broccoli = [true, false].map(|keeps_balls| {
                let (mut tree, mut order) = (Broccoli::default(), PairOrder::default());
                entrant(move |out| {
                    tree.pairs(swarm, keeps_balls, out);
                    order.sort(out, count);
                })
            });
            let (times, answers) = race(count, [ours, cell_lists.into(), broccoli.into()]);
            assert!(answers[1..].iter().all(|theirs| theirs[..] == pairs[..]), "{name}");
            table.add(&format!("{size}, {}", name.trim_end_matches(", mixed")), &times, 1..);
        }
    }
    table
}

/// The mean times of whole runs, and then how good each pile is.
pub fn pile() -> [Table; 2] {
    let start = Vessel::pile([200, 50], EQUAL, 1);
    let size @ [width, _] = start.outline[2];
    let mut piles = [(); 4].map(|()| start.clone());
    let (crowd, mut usual) = (&mut Crowd::new(OUR_SUBSTEPS), GaussSeidel::new(width, LOOP_SUBSTEPS_AND_ITERATIONS));
    let mut worlds = [false, true].map(|sleeps| World::new(&start.swarm, size, BOX2D_SUBSTEPS, sleeps));

    let mut times =
        Table::new(&["a frame of a pile", "circle-rect", "Gauss-Seidel", "Box2D", "Box2D with sleep", "gain"]);
    let mut before = piles.clone();
    for phase in ["landing and settling", "at rest"] {
        let mut seconds = [0.0; 4];
        for _ in 0..FRAMES {
            before.clone_from(&piles);
            for (place, pile) in piles.iter_mut().enumerate() {
                let start = Instant::now();
                match place {
                    0 => pile.play(1, crowd, avx2()),
                    1 => usual.step(&mut pile.swarm),
                    _ => worlds[place - 2].step(),
                }
                seconds[place] += start.elapsed().as_secs_f64();
            }
            worlds.iter().zip(&mut piles[2..]).for_each(|(world, pile)| world.read_positions(&mut pile.swarm));
        }
        times.add(phase, &seconds.map(|seconds| seconds * 1e9 / (FRAMES * start.swarm.len()) as f64), 1..);
    }

    let mut quality =
        Table::new(&["the pile after ten seconds", "circle-rect", "Gauss-Seidel", "Box2D", "Box2D with sleep"]);
    assert!(piles.iter().all(|pile| pile.leaks(0.0) == 0));
    let depths = piles.each_ref().map(|pile| overlaps(&pile.swarm).map(|share| 100.0 * f64::from(share)));
    quality.add_figures("mean overlap, in % of the radius", &depths.map(|[_, mean]| mean));
    quality.add_figures("worst overlap", &depths.map(|[worst, _]| worst));
    let speeds = piles.iter().zip(&before).map(|(pile, before)| {
        let moves = pile.swarm.sparks().zip(before.swarm.sparks()).map(|(now, before)| {
            f64::from((now.position[0] - before.position[0]).hypot(now.position[1] - before.position[1]) / RADIUS / DT)
        });
        100.0 * moves.sum::<f64>() / pile.swarm.len() as f64
    });
    quality.add_figures("mean speed, in % of the radius a second", &Vec::from_iter(speeds));
    [times, quality]
}
