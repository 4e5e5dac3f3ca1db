//! Colliders that turn, and moving a level with `advance`.

mod common;

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use circle_rect::*;
use common::oracle::{Point, Polygon, along, dot, length, minus, wide};
use common::random::Random;
use common::scenes::DT;
use common::swarm::{Swarm, after, spark};
use common::{assert_near, edges, index, plus, turned};

#[test]
fn a_flipper_strikes_with_the_speed_that_it_has_at_the_contact() {
    for (rate, arm) in [(2.0, 3.0), (20.0, 3.0), (20.0, 1.0)] {
        let flipper = index([Collider::capsule([0.0; 2], [4.0, 0.0], 0.1).with_spin(rate, [0.0; 2])]);
        let [_, _, vx, vy] = after(1, spark([arm, 0.301], [0.0; 2], 0.2), &flipper, Response::new(0.5, 0.0));
        assert_near([vx / rate, vy / rate], [0.0, 1.5 * arm], 0.01);
    }
}

fn turned_wide([x, y]: Point, angle: f64) -> Point {
    let (sin, cos) = angle.sin_cos();
    [x * cos - y * sin, x * sin + y * cos]
}

/// The oracle takes many small steps, and measures the gap in the collider's frame.
#[test]
fn sweeps_agree_with_the_oracle_at_up_to_half_a_turn() {
    const STEPS: u16 = 2000;
    let (random, mut impacts, mut hits) = (&mut Random::new(79), Vec::new(), 0);
    for _ in 0..2500 {
        let (shape, rounding, radius) = (random.shape(10.0), random.pick(&[0.0, 1.0]), random.range(0.1, 2.0));
        let (rate, pivot, carried) = (random.range(-PI, PI), random.point(-8.0, 8.0), random.point(-5.0, 5.0));
        let (start, velocity) = (random.point(-25.0, 25.0), random.point(-20.0, 20.0));
        let (polygon, way) = (Polygon::new(shape), minus(wide(velocity), wide(carried)));
        let arm = |time: f64| minus(along(wide(start), way, time), wide(pivot));
        let local = |time: f64| along(wide(pivot), turned_wide(arm(time), -f64::from(rate) * time), 1.0);
        let gap = |time: f64| polygon.distance(local(time)) - f64::from(rounding + radius);
        // A chase stops within a unit of skin, which here is at most two epsilons of 250.
        let slack = 2.0 * 2.0 * f64::from(f32::EPSILON) * 250.0;
        if gap(0.0) <= slack {
            continue;
        }
        let collider = Collider::new(shape).with_rounding(rounding).with_spin(rate, pivot).with_velocity(carried);
        batch_sweep(&Circle::new(start, radius), [&[velocity[0]], &[velocity[1]]], 1.0, &collider, &mut impacts)
            .unwrap();
        let end = impacts.first().map_or(1.0, |impact| f64::from(impact.time));
        assert!(
            (0..=STEPS).all(|step| gap(end * f64::from(step) / f64::from(STEPS)) > -slack),
            "{collider:?} was passed"
        );
        if let Some(impact) = impacts.first() {
            let normal = turned_wide(polygon.normal(local(end)), f64::from(rate) * end);
            let surface = turned_wide(arm(end), f64::from(FRAC_PI_2)).map(|part| part * f64::from(rate));
            let tilt = slack / f64::from(radius);
            assert!(gap(end) <= slack && length(minus(wide(impact.normal), normal)) <= tilt);
            assert!(
                (f64::from(impact.speed) - dot(minus(surface, way), normal)).abs()
                    <= tilt * (length(surface) + length(way))
            );
            hits += 1;
        }
    }
    assert!(hits > 200);
}

#[test]
fn a_turning_drum_keeps_its_load() {
    let random = &mut Random::new(80);
    for round in 0..18 {
        let (sides, hub, rate) =
            (3 + random.below(9), [[0.0; 2], [700.0, -2000.0]][round % 2], random.pick(&[0.5, 3.0, -12.0]));
        let corner = |at: usize| plus(hub, turned([70.0, 0.0], TAU * (at % sides) as f32 / sides as f32));
        let rounding = random.pick(&[0.0, 0.5]);
        let mut drum =
            index((0..sides).map(|at| Collider::capsule(corner(at), corner(at + 1), rounding).with_spin(rate, hub)));
        let ball = |_| spark(plus(hub, random.point(-20.0, 20.0)), random.vector(200.0), random.range(0.2, 2.0));
        let (mut load, response) =
            (Swarm::from_iter((0..48).map(ball)), Response::new([0.0, 0.3, 0.9][round % 3], random.pick(&[0.0, 0.4])));
        for frame in 0..240 {
            load.run(1, &mut drum, response.with_gravity([0.0, -900.0]));
            for (_, wall) in drum.iter() {
                let outward = minus(wide(wall.bounds().center()), wide(hub));
                let is_inside = |at| dot(minus(wide(at), wide(hub)), outward) < dot(outward, outward);
                assert!(load.sparks().all(|ball| is_inside(ball.position)), "round {round}, frame {frame}");
            }
        }
    }
}

#[test]
fn a_smooth_ball_slides_on_along_a_turning_plank_far_from_the_origin() {
    let speed_after = |x: f32, rate: usize| {
        let mut plank = index([Collider::new(edges(x - 200.0, -4.0, x + 200.0, 0.0)).with_spin(-0.2, [x, 0.0])]);
        let mut ball = Swarm::from_iter([spark([x + 10.0, 2.0], [150.0, 0.0], 2.0)]);
        ball.run_at(rate, rate / 2, &mut plank, Response::default().with_gravity([0.0, -900.0]));
        ball.vx[0]
    };
    // Along the plank, gravity adds 900 * 0.1 t² and the turning 1, which makes 173.5. The ball is then 89 from the pivot, at
    // an angle of 0.1, so the speed along x is 173.5 cos(0.1) - 0.2 * 89 sin(0.1). Each step keeps its first slope, which at
    // 60 Hz loses 0.75.
    for (x, rate) in [(0.0, 60), (5000.0, 60), (5000.0, 240), (20_000.0, 240)] {
        assert_near([speed_after(x, rate)], [170.85], 1.0);
    }
}

#[test]
fn a_ball_bounces_off_a_blade_from_where_that_was_when_the_step_began() {
    let blade = Collider::new(edges(0.0, -1.0, 10.0, 1.0)).with_spin(-0.3, [0.0; 2]);
    let level = index([edges(9.2, -9.0, 12.0, 9.0).into(), blade]);
    let impacts = Swarm::from_iter([spark([8.0, 3.0], [2.0, -5.0], 0.2)]).step(1.0, &level, Response::new(1.0, 0.0));
    assert!(impacts.iter().map(|impact| impact.rect).take(2).eq([0, 1]), "{impacts:?}");
}

#[test]
fn a_fan_beats_nothing_through_a_fixed_wall() {
    let (random, mut hits) = (&mut Random::new(81), HitMask::new());
    let room = index([
        edges(-30.0, -30.0, 30.0, -30.0),
        edges(-30.0, 30.0, 30.0, 30.0),
        edges(-30.0, -30.0, -30.0, 30.0),
        edges(30.0, -30.0, 30.0, 30.0),
    ]);
    for round in 0..18 {
        // Some blades stop short of the walls, and some cut through them.
        let (hub, reach, rate) =
            (random.point(-10.0, 10.0), random.pick(&[15.0, 30.0, 60.0]), random.pick(&[2.0, -20.0, 150.0]));
        let mut level = room.clone();
        level
            .insert(Collider::new(Rect::from_center_half(hub, [reach, random.pick(&[0.0, 1.0])])).with_spin(rate, hub))
            .unwrap();
        let ball = |_| spark(random.point(-27.0, 27.0), random.vector(50.0), random.pick(&[0.0, 0.3, 2.0]));
        let (mut balls, mut impacts) = (Swarm::from_iter((0..48).map(ball)), 0);
        for frame in 0..150 {
            impacts += balls.run(1, &mut level, Response::new([0.0, 0.6][round % 2], 0.2).with_gravity([0.0, -300.0]));
            batch_intersect(&balls.circles(), &room, &mut hits).unwrap();
            assert!(
                !hits.any() && balls.x.iter().chain(&balls.y).all(|at| at.abs() < 30.0),
                "round {round}, frame {frame}"
            );
        }
        assert!(impacts > 10);
    }
}

#[test]
fn advance_turns_a_collider_about_a_pivot_that_moves_with_it() {
    let blade =
        Collider::new(edges(10.0, -1.0, 30.0, 1.0)).with_spin(FRAC_PI_2, [10.0, 0.0]).with_velocity([60.0, 0.0]);
    let mut level = index([blade, edges(0.0, 0.0, 1.0, 1.0).into()]);
    (0..60).for_each(|_| level.advance(DT).unwrap());
    let (bounds, (_, pivot)) = (level.get(0).unwrap().bounds(), level.get(0).unwrap().spin().unwrap());
    assert_near(bytemuck::cast([bounds.min(), bounds.max(), pivot]), [69.0, 0.0, 71.0, 20.0, 70.0, 0.0], 1e-4);
    assert_eq!(level.get(1), Some(edges(0.0, 0.0, 1.0, 1.0).into()));
}

#[test]
fn after_an_hour_a_spinner_has_its_size_its_arm_and_its_angle() {
    let (pivot, rate, frames) = ([1000.0, -300.0], 7.3, 60 * 3600);
    let mut level = index([Collider::new(RotatedRect::new([1030.0, -260.0], [20.0, 1.5], 0.0)).with_spin(rate, pivot)]);
    (0..frames).for_each(|_| level.advance(DT).unwrap());
    let Shape::Rotated(blade) = level.get(0).unwrap().shape() else { panic!("it is no longer rotated") };
    let angle = f64::from(rate) * f64::from(DT) * f64::from(frames);
    assert_eq!(blade.half(), [20.0, 1.5]);
    // An ulp of the centre, and of the axis.
    assert!(length(minus(wide(blade.center()), along(wide(pivot), turned_wide([30.0, 40.0], angle), 1.0))) < 1.3e-4);
    assert!(length(minus(wide(blade.axis()), turned_wide([1.0, 0.0], angle))) < 1.2e-7);
}

#[test]
fn impacts_are_the_same_seen_from_a_passing_train() {
    let seen_at = |speed: f32| {
        let bar = Collider::new(edges(-10.0, -1.0, 10.0, 1.0)).with_spin(0.5, [0.0; 2]);
        let level = index([bar, edges(-40.0, 8.0, 40.0, 9.0).into()].map(|wall| wall.with_velocity([speed, 0.0])));
        let mut ball = Swarm::from_iter([spark([5.0, 6.0], [speed, -10.0], 0.5)]);
        let impacts = ball.step(0.8, &level, Response::new(1.0, 0.0));
        assert!(impacts.iter().map(|impact| impact.rect).eq([0, 1]), "{impacts:?}");
        let points = impacts.iter().map(|impact| [impact.point[0] - speed * impact.time, impact.point[1]]);
        Vec::from_iter(points.chain([[ball.vx[0] - speed, ball.vy[0]]]))
    };
    // The skin, which is up to 2e-5 here, is all that differs.
    seen_at(30.0).into_iter().zip(seen_at(0.0)).for_each(|(moving, still)| assert_near(moving, still, 1e-4));
}
