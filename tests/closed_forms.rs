//! Slides, bounces and loops agree with their closed forms, in any pose and at 30, 60 and 240 frames a second.

mod common;

use std::f32::consts::TAU;

use circle_rect::*;
use common::arena::{GRAVITY as G, POSES, Pose};
use common::swarm::Swarm;
use common::{assert_near, edges, index, turned};

fn poses_and_rates() -> impl Iterator<Item = (Pose, usize)> {
    POSES.into_iter().flat_map(|pose| [30, 60, 240].map(|rate| (pose, rate)))
}

/// What rounding can add up to. Each frame rounds the place by up to half a unit of skin, and the skin itself is four.
fn slack(pose: Pose, frames: usize) -> f32 {
    pose.skin(400.0) * (4.0 + frames as f32 / 2.0)
}

fn floor(pose: Pose) -> [Collider; 1] {
    [pose.block(edges(-400.0, -10.0, 400.0, 0.0))]
}

/// It rises by 3 in 5.
fn slope(pose: Pose) -> [Collider; 1] {
    [pose.capsule([-400.0, -300.0], [400.0, 300.0], 0.0)]
}

/// A ball of radius 5 that has gone some way up the slope, at some speed.
fn on_slope(way: f32, speed: f32) -> [f32; 4] {
    [0.8 * way - 3.0, 0.6 * way + 4.0, 0.8 * speed, 0.6 * speed]
}

#[test]
fn a_ball_that_turns_back_in_mid_step_slides_down() {
    for (pose, rate) in poses_and_rates() {
        for (speed, friction) in [(4.5, 0.0_f32), (1.1, 0.0), (90.0, 0.0), (4.5, 0.25), (90.0, 0.25), (5.0, 1.0)] {
            let [braking, falling] = [0.6 + 0.8 * friction, (0.6 - 0.8 * friction).max(0.0)].map(|share| share * G);
            let (top, time) = (speed * speed / (2.0 * braking), 1.0 - speed / braking);
            let end = pose.play((on_slope(0.0, speed), 5.0), [rate, rate], &slope(pose), pose.falling(0.0, friction));
            assert_near(end, on_slope(top - falling * time * time / 2.0, -falling * time), slack(pose, rate));
        }
    }
}

#[test]
fn friction_stops_a_ball_at_the_right_place() {
    for (pose, rate) in poses_and_rates() {
        for speed in [3.0, -40.0, 200.0] {
            let end = pose.play(([0.0, 1.0, speed, 0.0], 1.0), [rate / 2, rate], &floor(pose), pose.falling(0.0, 0.5));
            assert_near(
                end,
                [speed * speed.abs() / G, 1.0, 0.0, 0.0],
                slack(pose, (speed.abs() / 450.0 * rate as f32) as usize),
            );
        }
    }
}

#[test]
fn a_bouncing_ball_follows_its_parabolas() {
    for (pose, rate) in poses_and_rates() {
        for (restitution, friction) in [(1.0, 0.0), (0.7, 0.0), (0.7, 0.02)] {
            let (mut time, mut speed) = (0.8 - (2.0 * 30.0 / G).sqrt(), (2.0 * 30.0 * G).sqrt());
            let (mut x, mut vx) = (50.0 * (0.8 - time), 50.0);
            loop {
                (vx, speed) = (vx - friction * (1.0 + restitution) * speed, restitution * speed);
                let flight = time.min(2.0 * speed / G);
                x += vx * flight;
                if flight == time {
                    break;
                }
                time -= flight;
            }
            let frames = rate * 4 / 5;
            let end = pose.play(
                ([0.0, 31.0, 50.0, 0.0], 1.0),
                [frames, rate],
                &floor(pose),
                pose.falling(restitution, friction),
            );
            assert_near([end[0], end[1]], [x, 1.0 + speed * time - G * time * time / 2.0], slack(pose, frames));
            // A bounce that is early by a length changes the speed by gravity times that, over the speed.
            assert_near([end[2], end[3]], [vx, speed - G * time], slack(pose, frames) * G / speed);
        }
    }
}

#[test]
fn bouncing_between_walls_does_not_change_a_fall() {
    for (pose, rate) in poses_and_rates() {
        let shaft = [-11.0, 11.0].map(|x| pose.capsule([x, -400.0], [x, 400.0], 0.0));
        let [_, y, _, vy] =
            pose.play(([0.0, 0.0, 310.0, 100.0], 1.0), [rate / 2, rate], &shaft, pose.falling(1.0, 0.0));
        assert_near([y, vy], [50.0 - G / 8.0, 100.0 - G / 2.0], slack(pose, rate / 2));
    }
}

#[test]
fn an_elastic_ball_keeps_its_energy_in_a_box() {
    let height = |[_, y, vx, vy]: [f32; 4]| y + (vx * vx + vy * vy) / (2.0 * G);
    for (pose, rate) in poses_and_rates() {
        let corners = [[-20.0, 0.0], [20.0, 0.0], [20.0, 12.0], [-20.0, 12.0], [-20.0, 0.0]];
        for start in [[0.0, 9.0, 0.0, 0.0], [0.0, 4.5, 70.0, -60.0], [3.0, 5.0, 400.0, 300.0]] {
            let end = pose.play((start, 1.0), [10 * rate, rate], &pose.chain(&corners, 0.0), pose.falling(1.0, 0.0));
            // The roundings of so many frames add up as a random walk does.
            assert_near([height(end)], [height(start)], slack(pose, 4 * (10 * rate).isqrt()));
        }
    }
}

#[test]
fn a_ball_goes_round_a_loop_at_its_speed() {
    for (pose, rate) in poses_and_rates() {
        for links in [32_u16, 256] {
            let ring = Vec::from_iter(
                (0..=links).map(|at| turned([100.0, 0.0], TAU * f32::from(at % links) / f32::from(links))),
            );
            let mut ball = Swarm::from_iter([pose.spark(([0.0, -98.4, 1500.0, 0.0], 1.0))]);
            ball.run_at(rate, rate / 10, &mut index(pose.chain(&ring, 0.0)), Response::default().with_max_bounces(2));
            let [x, y, ..] = pose.undo(ball.state(0));
            // Each joint leaves the cosine of its turn of the speed, so that falls off as an exponential of the way.
            let turn = TAU / f32::from(links);
            let loss = -turn.cos().ln() / (99.0 * turn);
            assert_near([99.0 * x.atan2(-y)], [(loss * 150.0).ln_1p() / loss], 150.0 * (1.0 - turn.cos()) + 1.0);
        }
    }
}

#[test]
fn a_slow_belt_hands_its_load_to_a_rising_one() {
    for (pose, rate) in poses_and_rates() {
        for speed in [5.0, 0.8] {
            let belts = [pose.block(edges(-99.0, -9.0, 0.0, 0.0)), pose.capsule([0.0; 2], [400.0, 300.0], 0.0)];
            let belts = belts.map(|belt| belt.with_surface_speed(speed));
            let [_, _, vx, vy] =
                pose.play(([-1.0, 1.0, 0.0, 0.0], 1.0), [3 * rate, rate], &belts, pose.falling(0.3, 1.0));
            assert_near([vx, vy], [0.8 * speed, 0.6 * speed], 0.01);
        }
    }
}

#[test]
fn a_ball_that_slides_up_into_a_wall_loses_no_time() {
    for (pose, rate) in poses_and_rates() {
        // The wall stands square on the slope, and stops the ball after 10 units.
        let level = [slope(pose)[0], pose.capsule([12.0, 9.0], [6.0, 17.0], 0.0)];
        let time = 0.5 - (200.0 - (200.0_f32.powi(2) - 20.0 * 0.6 * G).sqrt()) / (0.6 * G);
        let end = pose.play((on_slope(0.0, 200.0), 5.0), [rate / 2, rate], &level, pose.falling(0.0, 0.0));
        // A second contact has the time of the chord, which is at most a dt² / 8 of way from the true place.
        let late = 0.6 * G / (8.0 * (rate * rate) as f32) / 170.0;
        assert_near(end, on_slope(10.0 - 0.3 * G * time * time, -0.6 * G * time), 0.6 * G * late + slack(pose, rate));
    }
}

#[test]
fn one_bounce_is_enough_to_slide() {
    let home = POSES[0];
    let [x, ..] =
        home.play(([0.0, 1.0, 60.0, 0.0], 1.0), [60, 60], &floor(home), home.falling(0.5, 0.0).with_max_bounces(1));
    assert_near([x], [60.0], slack(home, 60));
}
