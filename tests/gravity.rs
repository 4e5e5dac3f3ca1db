//! Gravity inside the step.

mod common;

use circle_rect::*;
use common::arena::POSES;
use common::swarm::{Swarm, after, spark};
use common::{assert_near, edges, ground, index, turned};

const G: f32 = 600.0;

fn falling(restitution: f32, friction: f32) -> Response {
    Response::new(restitution, friction).with_gravity([0.0, -G])
}

fn floor() -> RectIndex {
    index([edges(-1e3, -16.0, 1e3, 0.0)])
}

fn drops() -> Swarm {
    (0..100).map(|i| spark([32.0, 6.0 + 2.0 * i as f32], [0.0; 2], 1.0)).collect()
}

#[test]
fn free_flight_follows_the_parabola() {
    let ball = spark([0.0, 100.0], [10.0, 0.0], 1.0);
    assert_near(after(30, ball, &floor(), falling(0.5, 0.0)), [5.0, 25.0, 10.0, -300.0], 1e-3);
    assert_near(after(30, ball, &floor(), Response::STOP.with_gravity([0.0, -G])), [5.0, 25.0, 10.0, -300.0], 1e-3);
}

#[test]
fn balls_come_to_rest_in_silence_with_no_rest_speed() {
    for (restitution, mut level) in
        [(0.0, floor()), (0.4, index(ground(8, 2))), (0.8, floor()), (0.95, index(ground(8, 2)))]
    {
        let mut balls = drops();
        balls.run(3600, &mut level, falling(restitution, 0.3));
        let settled = balls.motion_bits();
        assert_eq!(balls.run(60, &mut level, falling(restitution, 0.3)), 0);
        assert!(balls.motion_bits() == settled);
        assert!(balls.sparks().all(|ball| ball.velocity == [0.0; 2] && (ball.position[1] - 1.0).abs() < 1e-3));
    }
}

#[test]
fn elastic_balls_keep_their_energy_and_never_gain_any() {
    let (mut balls, height) =
        (drops(), |ball: common::swarm::Spark| ball.position[1] - 1.0 + ball.velocity[1].powi(2) / (2.0 * G));
    balls.run(3600, &mut floor(), falling(1.0, 0.0));
    // Each of 3,600 steps may round the place and the speed by an epsilon.
    let slack = 2.0 * 3600.0 * f32::EPSILON;
    balls
        .sparks()
        .zip(drops().sparks())
        .for_each(|(now, start)| assert_near([height(now) / height(start)], [1.0], slack));
}

#[test]
fn the_skin_keeps_no_ball_bouncing_far_from_the_origin() {
    for (x, restitution, rate) in [(1000.0, 0.95, 144), (-8000.0, 0.98, 240), (300.0, 0.9, 30)] {
        let rubber = Response::new(restitution, 0.3).with_gravity([0.0, -9.8]);
        let floor = [edges(x - 10.0, -1.0, x + 10.0, 0.0).into()];
        let [.., vy] = POSES[0].play(([x, 1.0, 0.0, 0.0], 0.05), [60 * rate, rate], &floor, rubber);
        assert_eq!(vy, 0.0, "at {x}");
    }
}

#[test]
fn a_particle_that_is_held_keeps_its_bits() {
    let groove = POSES[0].chain(&[[-9.0, 9.0], [0.0; 2], [9.0, 9.0]], 0.0);
    let beds = [index(ground(8, 1).map(|tile| common::shifted(tile.into(), [-40.0, 0.0]))), floor(), index(groove)];
    for (mut level, rows) in beds.into_iter().flat_map(|bed| [(bed.clone(), 1), (bed, 2000)]) {
        let [_, y, ..] = after(300, spark([0.0, 2.0], [0.0; 2], 0.5), &level, falling(0.4, 0.3));
        let mut still: Swarm = (0..rows).map(|_| spark([-0.0, y], [0.0; 2], 0.5)).collect();
        let before = still.motion_bits();
        assert_eq!(still.run(3, &mut level, falling(0.4, 0.3)), 0);
        assert!(still.motion_bits() == before);
    }
    assert_eq!(after(3, spark([5.0, 1.0], [0.0; 2], 1.0), &floor(), falling(0.4, 0.0)), [5.0, 1.0, 0.0, 0.0]);
}

#[test]
fn friction_holds_a_ball_on_a_slope_up_to_its_angle() {
    for angle in [-0.9_f32, -0.2, 0.05, 0.5] {
        let (slope, ball) =
            (index([RotatedRect::new([0.0; 2], [1e3, 1.0], angle)]), spark(turned([0.0, 2.01], angle), [0.0; 2], 1.0));
        let [x, y, vx, vy] = after(600, ball, &slope, falling(0.4, angle.tan().abs() * 1.1));
        assert_near([x, y], turned([0.0, 2.0], angle), 0.1);
        assert_eq!([vx, vy], [0.0; 2]);
        for share in [0.0, 0.5] {
            // It has fallen for a moment with no friction, and has that impulse to come.
            let [_, _, vx, vy] = after(60, ball, &slope, falling(0.4, angle.tan().abs() * share));
            assert_near([vx, vy], turned([-G * angle.sin() * (1.0 - share), 0.0], angle), 0.5);
        }
    }
}

#[test]
fn a_slide_stops_where_friction_says() {
    let [x, y, vx, vy] = after(120, spark([8.0, 1.0], [150.0, 0.0], 1.0), &index(ground(20, 1)), falling(0.5, 0.25));
    assert_near([x, y, vx, vy], [8.0 + 150.0 * 150.0 / (2.0 * 0.25 * G), 1.0, 0.0, 0.0], 0.02);
}
