//! One-way colliders: the centre decides.

mod common;

use circle_rect::*;
use common::arena::{POSES, Pose};
use common::oracle::{Polygon, wide};
use common::random::Random;
use common::scenes::DT;
use common::swarm::{Swarm, after, spark};
use common::{assert_near, edges, index, plus, turned};

const UP: [f32; 2] = [0.0, 1.0];
const SLIDING: Response = Response::new(0.0, 0.0).with_gravity([0.0, -900.0]);

/// A ledge of 640 units whose top is at y = 0, in so many pieces. It is a box, a segment or a capsule.
fn ledge(pose: Pose, pieces: u16, kind: usize) -> Vec<Collider> {
    let edge = |piece: u16| 640.0 / f32::from(pieces) * f32::from(piece) - 320.0;
    let piece = |[left, right]: [f32; 2]| match kind {
        0 => pose.block(edges(left, -4.0, right, 0.0)),
        1 => pose.capsule([left, 0.0], [right, 0.0], 0.0),
        _ => pose.capsule([left, -2.0], [right, -2.0], 2.0),
    };
    (0..pieces).map(|at| piece([edge(at), edge(at + 1)]).with_one_way(pose.vector(UP))).collect()
}

fn poses_and_kinds() -> impl Iterator<Item = (Pose, usize)> {
    POSES.into_iter().flat_map(|pose| (0..3).map(move |kind| (pose, kind)))
}

#[test]
fn a_ledge_blocks_from_one_side_only() {
    let ledge = Collider::new(edges(-50.0, 10.0, 50.0, 14.0)).with_one_way([0.0, 1.0]);
    let (level, void) = (index([ledge]), RectIndex::default());
    assert_near(after(90, spark([0.0; 2], [0.0, 300.0], 1.0), &level, SLIDING), [0.0, 15.0, 0.0, 0.0], 1e-3);
    let (peaks_inside, from_the_side) = (spark([0.0; 2], [0.0, 150.0], 1.0), spark([-60.0, 12.0], [90.0, 0.0], 1.0));
    for (ball, response) in [(peaks_inside, SLIDING), (from_the_side, Response::STOP)] {
        assert_eq!(after(40, ball, &level, response), after(40, ball, &void, response));
    }
    let mut pairs = Vec::new();
    batch_pairs(&Circle::new([0.0, 9.5], 1.0), &level, &mut pairs).unwrap();
    assert_eq!(pairs.len(), 1);
}

#[test]
fn a_one_way_lift_keeps_its_riders() {
    let random = &mut Random::new(78);
    for round in 0..30 {
        let (origin, angle) = ([[0.0; 2], [0.0, 1000.0], [-5000.0, 300.0]][round % 3], random.pick(&[0.0, 0.0, 0.3]));
        let deck = Rect::from_center_half(origin, [50.0, random.pick(&[0.0, 2.0])]);
        let (up, velocity) = (turned([0.0, 1.0], angle), turned([0.0, random.range(-50.0, 300.0)], angle));
        let lift = if angle == 0.0 { Collider::new(deck) } else { deck.rotated(angle).into() };
        let mut level = index([lift.with_one_way(up).with_velocity(velocity)]);
        let rider = |_| {
            spark(
                plus(origin, turned([random.range(-40.0, 40.0), 5.0], angle)),
                [0.0; 2],
                random.pick(&[0.0, 0.1, 2.0]),
            )
        };
        let mut riders: Swarm = (0..40).map(rider).collect();
        riders.run(600, &mut level, Response::new(0.2, 0.5).with_gravity(up.map(|part| part * -900.0)));
        let deck = Polygon::new(level.get(0).unwrap().shape());
        for rider in riders.sparks() {
            assert!(
                (deck.distance(wide(rider.position)) - f64::from(rider.radius)).abs() < 0.02,
                "round {round}: {rider:?}"
            );
            assert_near(rider.velocity, velocity, 1e-2);
        }
    }
}

#[test]
fn a_ball_rises_past_a_seam() {
    for (pose, kind) in poses_and_kinds() {
        let end = pose.play(([10.0, 1.0, 300.0, 60.0], 4.0), [1, 60], &ledge(pose, 40, kind), Response::new(0.5, 0.0));
        assert_near(end, [15.0, 2.0, 300.0, 60.0], 1e-3);
    }
}

#[test]
fn jumps_end_on_a_row_of_pieces_as_on_one_plank() {
    let random = &mut Random::new(410);
    for ((pose, kind), rate) in poses_and_kinds().zip([30, 60, 60, 240].into_iter().cycle()) {
        let jump = |_| {
            let start = [random.range(0.0, 16.0), -30.0, 120.0, (1800.0 * random.range(25.0, 45.0)).sqrt()];
            pose.spark((start, random.pick(&[0.0, 0.5, 6.0])))
        };
        let start: Swarm = (0..200).map(jump).collect();
        let [on_pieces, on_plank] = [40, 1].map(|pieces| {
            let mut swarm = start.clone();
            swarm.run_at(rate, rate, &mut index(ledge(pose, pieces, kind)), pose.falling(0.0, 0.3));
            swarm
        });
        let landed = (0..200).filter(|&row| pose.undo(on_plank.state(row))[1] > -0.1).count();
        assert!((100..200).contains(&landed), "{landed}");
        // A hidden corner changes the speed by tens, and the skin by hundredths.
        (0..200).for_each(|row| assert_near(on_pieces.state(row), on_plank.state(row), 0.2));
    }
}

#[test]
fn a_ball_that_a_ceiling_keeps_sunk_in_a_ledge_passes_its_seams() {
    for (pose, kind) in poses_and_kinds() {
        let level = [ledge(pose, 40, kind), vec![pose.block(edges(-320.0, 3.5, 320.0, 9.0))]].concat();
        for response in [Response::default(), pose.falling(0.5, 0.0)] {
            assert_near(
                pose.play(([-10.0, 1.4, 100.0, 0.0], 2.0), [60, 60], &level, response),
                [90.0, 1.5, 100.0, 0.0],
                0.1,
            );
        }
    }
}

#[test]
fn a_ball_that_has_grown_or_was_born_there_stays_on_top() {
    for (pose, kind) in poses_and_kinds() {
        for (start, radius) in
            [([0.0, 1.0, 0.0, 0.0], 1.001), ([0.0, 0.0, 0.0, 20.0], 0.5), ([0.0, 0.0, 0.0, -50.0], 3.0)]
        {
            let end = pose.play((start, radius), [60, 60], &ledge(pose, 40, kind), pose.falling(0.5, 0.1));
            assert_near(end, [0.0, radius, 0.0, 0.0], 0.01);
        }
    }
}

#[test]
fn a_lift_that_the_game_steers_keeps_its_rider() {
    for pose in POSES {
        let mut rider = Swarm::from_iter([pose.spark(([0.0, 4.0, 0.0, 0.0], 4.0))]);
        for time in (0..600).map(|frame| frame as f32 * DT) {
            let (height, speed) = (40.0 - 40.0 * (2.0 * time).cos(), 80.0 * (2.0 * time).sin());
            let deck = pose.block(edges(-50.0, height - 8.0, 50.0, height)).with_one_way(pose.vector(UP));
            rider.step(DT, &deck.with_velocity(pose.vector([0.0, speed])), pose.falling(0.0, 0.5));
        }
        // The deck's speed is right at the start of a frame, so it ends one up to 160 dt² / 2 astray.
        assert_near([pose.undo(rider.state(0))[1]], [44.0 - 40.0 * 20_f32.cos()], 0.03);
    }
}

#[test]
fn only_the_face_that_points_most_along_the_direction_blocks() {
    let home = POSES[0];
    for (tilt, rounding, side) in [(0.002, 0.0, 1.0), (-0.002, 0.0, 1.0), (0.3, 0.0, -1.0), (0.002, 2.0, 1.0)] {
        let block = Collider::new(edges(-8.0, -8.0, 8.0, 8.0).rotated(tilt)).with_rounding(rounding).with_one_way(UP);
        let end = home.play(([30.0 * side, 0.0, -60.0 * side, 0.0], 4.0), [60, 60], &[block], Response::default());
        assert_near(end, [-30.0 * side, 0.0, -60.0 * side, 0.0], 0.01);
    }
    let beside_the_end = ([321.0, 9.0, 0.0, -60.0], 4.0);
    assert_near(
        home.play(beside_the_end, [30, 60], &ledge(home, 1, 0), Response::default()),
        [321.0, -21.0, 0.0, -60.0],
        0.01,
    );
}

#[test]
fn a_steep_segment_a_plank_at_45_degrees_and_a_disc_block_from_above() {
    let (steep, plank) = (Collider::capsule([-10.0, -20.0], [10.0, 20.0], 0.0), edges(-20.0, -1.0, 20.0, 1.0));
    let planks =
        [1.0, -1.0, 3.0, -3.0].map(|eighths| Collider::new(plank.rotated(eighths * std::f32::consts::FRAC_PI_4)));
    for collider in planks.into_iter().chain([steep, Collider::circle([-3.0, 0.0], 4.0)]) {
        let hits = |from: f32| {
            let (ball, mut impacts) = (Circle::new([0.0, from], 0.5), Vec::new());
            batch_sweep(&ball, [&[0.0], &[-2.0 * from]], 1.0, &collider.with_one_way(UP), &mut impacts).unwrap();
            impacts.len()
        };
        assert_eq!([hits(30.0), hits(-30.0)], [1, 0], "{collider:?}");
    }
}

#[test]
fn nothing_falls_through_the_bends_of_a_one_way_chain() {
    let random = &mut Random::new(411);
    for (pose, rounding) in POSES.into_iter().flat_map(|pose| [(pose, 0.0), (pose, 2.0)]) {
        let hills =
            Vec::from_iter((-20..=20).map(|at| [at as f32 * 10.0, (at * at) as f32 / 3.0 + random.range(0.0, 5.0)]));
        let chain = pose.chain(&hills, rounding).into_iter().map(|link| link.with_one_way(pose.vector(UP)));
        let drop =
            |_| pose.spark(([random.range(-9.0, 9.0).round() * 10.0, 45.0, 0.0, 0.0], random.pick(&[0.0, 0.1, 3.0])));
        let mut rain: Swarm = (0..100).map(drop).collect();
        rain.run(240, &mut index(chain), pose.falling(random.pick(&[0.0, 0.5]), random.pick(&[0.0, 0.2])));
        assert!((0..100).all(|row| pose.undo(rain.state(row))[1] > 0.0), "{pose:?}, {rounding}");
    }
}

#[test]
fn a_one_way_see_saw_keeps_its_load() {
    let see_saw = Collider::new(edges(-90.0, -2.0, 90.0, 0.0)).with_one_way(UP).with_spin(0.3, [0.0; 2]);
    let mut load: Swarm = (-40..40).map(|at| spark([at as f32, 3.0], [0.0; 2], [0.0, 1.0][at as usize % 2])).collect();
    load.run(90, &mut index([see_saw]), Response::new(0.3, 1.0).with_gravity(SLIDING.gravity()));
    load.sparks().for_each(|ball| assert_near([turned(ball.position, -0.45)[1]], [ball.radius], 0.01));
}
