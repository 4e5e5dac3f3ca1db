//! A particle with no room: between pegs, under a press, between two movers, and in the joint of a moving chain.

mod common;

use circle_rect::*;
use common::arena::{POSES, Pose};
use common::random::Random;
use common::scenes::DT;
use common::swarm::{Swarm, spark};
use common::{assert_near, edges, index};

#[test]
fn between_pegs_exactly_its_width_apart_a_ball_falls_or_rests_in_silence() {
    let random = &mut Random::new(420);
    for (pose, restitution) in POSES.into_iter().flat_map(|pose| [0.0, 0.5, 0.9].map(|restitution| (pose, restitution)))
    {
        let mut pegs = index([-8.0, 8.0].map(|x| Collider::circle(pose.point([x, 0.0]), 4.0)));
        let mut balls: Swarm = (0..40).map(|_| pose.spark(([random.range(-3.0, 3.0), 20.0, 0.0, 0.0], 4.0))).collect();
        balls.run(600, &mut pegs, pose.falling(restitution, 0.0));
        assert_eq!(balls.run(5, &mut pegs, pose.falling(restitution, 0.0)), 0, "{pose:?}");
        assert!((0..40).map(|row| pose.undo(balls.state(row))).all(|[_, y, vx, vy]| y < -50.0 || [vx, vy] == [0.0; 2]));
    }
}

#[test]
fn no_point_gets_between_pegs_that_touch() {
    for pose in POSES {
        let pegs = [-4.0, 4.0].map(|x| Collider::circle(pose.point([x, 0.0]), 4.0));
        let [x, y, ..] = pose.play(([0.0, 9.0, 0.0, 0.0], 0.0), [120, 60], &pegs, pose.falling(0.0, 0.0));
        assert!(x.abs() < 0.01 && (0.0..0.5).contains(&y), "{pose:?}: {x}, {y}");
    }
}

#[test]
fn an_elastic_ball_goes_along_a_corridor_that_gives_it_no_room_to_bounce() {
    for pose in POSES {
        let corridor = [pose.block(edges(-9.0, -9.0, 99.0, 0.0)), pose.block(edges(-9.0, 2.0, 99.0, 9.0))];
        let end = pose.play(([0.0, 1.0, 60.0, 90.0], 1.0), [60, 60], &corridor, Response::new(1.0, 0.0));
        assert_near(end, [60.0, 1.0, 60.0, 0.0], 0.02);
    }
}

#[test]
fn a_press_that_friction_locks_passes_over_a_ball_and_reports_it_once() {
    for (pose, restitution) in POSES.into_iter().flat_map(|pose| [(pose, 0.0), (pose, 0.3)]) {
        let round = Collider::circle(pose.point([0.1, 25.0]), 20.0);
        let slanted = RotatedRect::new(pose.point([0.0, 15.0]), [20.0, 10.0], pose.0 + 0.2).into();
        for press in [round, slanted] {
            let press = press.with_velocity(pose.vector([0.0, -20.0]));
            let mut level = index([pose.block(edges(-400.0, -9.0, 400.0, 0.0)), press]);
            let mut ball = Swarm::from_iter([pose.spark(([0.0, 1.0, 0.0, 0.0], 1.0))]);
            assert!(ball.run(15, &mut level, pose.falling(restitution, 1.0)) > 0);
            assert_eq!(ball.run(50, &mut level, pose.falling(restitution, 1.0)), 0);
            assert_near(pose.undo(ball.state(0)), [0.0, 1.0, 0.0, 0.0], 0.05);
        }
    }
}

#[test]
fn a_smooth_ball_gets_out_from_under_a_press_and_a_rough_one_goes_before_a_blade() {
    for pose in POSES {
        let floor = pose.block(edges(-9e3, -9.0, 9e3, 0.0));
        let press = Collider::circle(pose.point([5.0, 25.0]), 20.0).with_velocity(pose.vector([0.0, -20.0]));
        assert!(pose.play(([0.0, 1.0, 0.0, 0.0], 1.0), [60, 60], &[floor, press], pose.falling(0.0, 0.0))[0] < -16.0);

        let blade = pose.capsule([-3.0, 0.0], [2.0, 10.0], 0.0).with_velocity(pose.vector([30.0, 0.0]));
        let [x, y, ..] = pose.play(([0.0, 1.0, 0.0, 0.0], 1.0), [60, 60], &[floor, blade], pose.falling(0.0, 3.0));
        // The ball touches the floor and the blade where it is the golden ratio from their corner.
        assert_near([x, y], [27.0 + 1.618, 1.0], 0.05);
    }
}

#[test]
fn of_two_movers_the_slower_along_the_normal_keeps_the_ball() {
    for pose in POSES {
        for ([vx, vy], thickness) in [([1.0, 0.0], 2.0), ([40.0, 0.0], 0.0), ([0.0, 7.0], 0.0), ([3.0, -7.0], 2.0)] {
            let floor = pose.block(edges(-99.0, -thickness, 99.0, 0.0)).with_velocity(pose.vector([vx, vy]));
            let press = pose.block(edges(-200.0, 5.0, 200.0, 15.0)).with_velocity(pose.vector([0.0, -20.0]));
            for level in [[floor, press], [press, floor]] {
                let [_, y, ..] = pose.play(([0.0, 1.01, vx, vy], 1.0), [120, 60], &level, pose.falling(0.3, 0.3));
                assert_near([y], [1.0 + 2.0 * vy], 0.02);
            }
        }
    }
}

/// The normal of a round press turns as it passes, until it is the slower along it.
#[test]
fn a_round_press_that_has_lost_never_wins_against_a_moving_floor() {
    for (pose, rise) in POSES.into_iter().flat_map(|pose| [(pose, 2.0), (pose, 8.0), (pose, -3.0)]) {
        let floor = pose.block(edges(-100.0, -2.0, 100.0, 0.0)).with_velocity(pose.vector([0.0, rise]));
        let press = Collider::circle(pose.point([0.0, 32.0]), 20.0).with_velocity(pose.vector([0.0, -10.0]));
        let [x, y, ..] = pose.play(([3.0, 2.01, 0.0, rise], 2.0), [540, 60], &[floor, press], pose.falling(0.0, 1.0));
        assert!(x.abs() < 25.0 && (y - 2.0 - 9.0 * rise).abs() < 0.02, "{pose:?}, {rise}: {x}, {y}");
    }
}

#[test]
fn a_press_that_stops_or_goes_back_leaves_the_ball_above_the_floor() {
    for pose in POSES {
        let presses = [pose.block(edges(-30.0, 12.0, 30.0, 52.0)), Collider::circle(pose.point([0.0, 32.0]), 20.0)];
        // One that all but stops is still a mover, and the ball stays under it.
        for (press, speed) in presses.into_iter().flat_map(|press| [0.0, -1e-6, 10.0].map(|speed| (press, speed))) {
            let floor = pose.block(edges(-100.0, -2.0, 100.0, 0.0));
            let mut level = index([floor, press.with_velocity(pose.vector([0.0, -10.0]))]);
            let mut ball = Swarm::from_iter([pose.spark(([1.0, 2.01, 0.0, 0.0], 2.0))]);
            ball.run(66, &mut level, pose.falling(0.0, 0.5));
            level.set(1, level.get(1).unwrap().with_velocity(pose.vector([0.0, speed]))).unwrap();
            ball.run(60, &mut level, pose.falling(0.0, 0.5));
            let [x, y, ..] = pose.undo(ball.state(0));
            assert!((y - 2.0).abs() < 0.02 && (speed == 0.0 || (x - 1.0).abs() < 0.05), "{pose:?}, {speed}: {x}, {y}");
        }
    }
}

#[test]
fn a_point_rides_a_thin_lift_through_the_origin() {
    let home = POSES[0];
    for (start, speed) in [(-10.0, 10.0), (-3.0, 90.0), (-1.0, 0.75)] {
        let lift = home.capsule([-20.0, start], [20.0, start], 0.0).with_velocity([0.0, speed]);
        let [_, y, ..] = home.play(([0.0, start + 0.01, 0.0, speed], 0.0), [60, 30], &[lift], home.falling(0.0, 0.3));
        assert_near([y], [start + 2.0 * speed], 1e-3);
    }
}

#[test]
fn a_chain_with_some_rounding_stays_tight_from_far_out_to_the_origin() {
    let pose = Pose(0.4, [8000.3, -8000.7]);
    let cart = pose.chain(&[[-30.0, 30.0], [0.0; 2], [30.0, 30.0]], 0.01);
    let mut cart = index(cart.into_iter().map(|wall| wall.with_velocity([-1600.0, 1600.0])));
    let mut load: Swarm =
        (0..30).map(|at| spark(pose.point([0.0, 1.0 + at as f32 / 2.0]), [-1600.0, 1600.0], 0.0)).collect();
    load.run(300, &mut cart, pose.falling(0.0, 0.0));
    load.sparks().for_each(|point| assert_near(point.position, [0.3, -0.7], 0.05));
}

#[test]
fn the_rider_of_a_slow_distant_lift_reports_nothing() {
    let mut lift = index([Collider::new(edges(-100.0, 19_996.0, 100.0, 20_000.0)).with_velocity([0.0, -0.1])]);
    let (mut rider, debris) = (Swarm::from_iter([spark([0.0, 20_001.0], [0.0; 2], 0.5)]), POSES[0].falling(0.3, 0.6));
    rider.run_at(240, 240, &mut lift, debris);
    assert_eq!(rider.run_at(240, 1200, &mut lift, debris), 0);
    assert_near([rider.y[0]], [19_999.9], 0.03);
}

#[test]
fn points_stay_in_the_joint_of_a_moving_chain() {
    let random = &mut Random::new(421);
    for pose in POSES {
        let [vx, vy] = random.point(-40.0, 40.0);
        let cart = pose.chain(&[[-100.0, 100.0], [0.0; 2], [100.0, 100.0]], 0.0);
        let mut cart = index(cart.into_iter().map(|wall| wall.with_velocity(pose.vector([vx, vy]))));
        let mut load: Swarm = (0..30).map(|_| pose.spark(([random.range(-3.0, 3.0), 5.0, vx, vy], 0.0))).collect();
        load.run(3600, &mut cart, pose.falling(0.0, 0.0));
        let joint = [vx, vy].map(|speed| speed * 3600.0 * DT);
        (0..30).map(|row| pose.undo(load.state(row))).for_each(|[x, y, ..]| assert_near([x, y], joint, 0.1));
    }
}
