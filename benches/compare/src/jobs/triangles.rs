//! Steps among triangles, beside the same surfaces as segments and beside parry2d's triangles.

use std::hint::black_box;

use circle_rect::batch_sweep;

use super::frames::ours;
use super::{PARTICLES, parry_casters};
use crate::common::frames::{Frame, Phase};
use crate::common::scenes::DT;
use crate::race::{entrant, fastest, race_frames, race_steps};
use crate::rivals::{Level, assert_same_impacts};
use crate::table::Table;
use crate::triangles::{levels, with_and_without};

pub fn against_segments() -> Table {
    let mut table = Table::new(&["a step over slopes", "segments", "triangles", "cost"]);
    for (name, scene, segments) in levels(PARTICLES) {
        for phase in Phase::ALL {
            let [with, without] = &with_and_without(&scene, &segments, phase);
            let entrants = [without, with].map(|frame| (&frame.swarm, ours(frame, PARTICLES)));
            table.add(&format!("{name}, {}", phase.name()), &race_frames(entrants.into()), 1..);
        }
    }
    table
}

pub fn against_parry() -> Table {
    let mut table = Table::new(&["our step, its first impact on triangles", "circle-rect", "parry2d", "gain"]);
    for (name, mut scene, _) in levels(PARTICLES) {
        // parry2d has no one-way shapes.
        scene.colliders.retain(|collider| collider.one_way().is_none());
        let level = Level::new(&scene.colliders);
        for phase in [Phase::Flying, Phase::Fast, Phase::Falling] {
            let (frame, label) = (Frame::new(&scene, phase), format!("{name}, {}", phase.name()));
            let mut casters = parry_casters(&level, &frame.swarm);
            let mut answers = vec![Vec::new(); casters.len() + 1];
            batch_sweep(&frame.swarm.circles(), frame.swarm.velocity(), DT, &frame.level, &mut answers[0]).unwrap();
            casters.iter_mut().zip(&mut answers[1..]).for_each(|(cast, impacts)| cast(impacts));
            // A particle that slides is within parry2d's tolerance of its slope, and so has an impact at once.
            if phase != Phase::Falling {
                assert_same_impacts(&label, DT, &answers);
            }

            let ways = casters.len();
            let theirs = casters
                .into_iter()
                .zip(answers)
                .map(|(mut cast, mut impacts)| entrant(move |_| cast(black_box(&mut impacts))));
            let times = race_steps(&frame.swarm, [ours(&frame, PARTICLES)].into_iter().chain(theirs).collect());
            table.add(&label, &fastest(&times, [1, ways]), 1..);
        }
    }
    table
}
