//! A particle with no room: between pegs, under a press, between two movers, and in the joint of a moving chain.

mod common;

use circle_rect::*;
use common::arena::POSES;
use common::random::Random;
use common::scenes::DT;
use common::swarm::Swarm;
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
