//! Sweeps: known answers, and agreement with an oracle that bisects on the distance.

mod common;

use circle_rect::*;
use common::oracle::{Polygon, along, dot, length, minus, wide};
use common::random::Random;
use common::{assert_near, circle, edges, index, plus, turned};

const BLOCK: Rect = Rect::from_xywh(0.0, 0.0, 4.0, 2.0);
const FLOOR: Rect = Rect::from_xywh(0.0, -2.0, 16.0, 2.0);

/// `expected` is the time and the normal, within a step of 1.
#[track_caller]
fn check(case: Circle, velocity: [f32; 2], rect: Rect, expected: Option<(f32, [f32; 2])>) {
    let impact = case.sweep(velocity, 1.0, &rect);
    assert_eq!(impact.is_some(), expected.is_some());
    if let Some((impact, (time, [x, y]))) = impact.zip(expected) {
        assert_near([impact.time, impact.normal[0], impact.normal[1]], [time, x, y], 1e-6);
    }
    let (circles, [vx, vy], mut impacts) =
        (Circles::from_iter([case; 11]), velocity.map(|speed| [speed; 11]), Vec::new());
    for backend in Backend::available() {
        backend.sweep(&circles, [&vx, &vy], 1.0, &RectIndex::new([rect]).unwrap(), &mut impacts).unwrap();
        assert!(impacts.iter().copied().eq((0..11).filter_map(|circle| Some(Impact { circle, ..impact? }))));
    }
}

#[test]
fn faces() {
    check(circle(0.0, 0.0, 0.25), [16.0, 0.0], edges(5.0, -4.0, 5.125, 4.0), Some((19.0 / 64.0, [-1.0, 0.0])));
    check(circle(2.0, 1.0, 0.0), [0.0, -4.0], FLOOR, Some((0.25, [0.0, 1.0])));
    check(circle(2.0, 4.5, 0.5), [0.0, -4.0], FLOOR, Some((1.0, [0.0, 1.0])));
    check(circle(2.0, 4.6, 0.5), [0.0, -4.0], FLOOR, None);
    check(circle(2.0, 3.0, 0.5), [0.0, 0.0], FLOOR, None);
    check(
        circle(2.0, 3.0, 1.0),
        [7.0, -4.0],
        Rect::from_corners([f32::NEG_INFINITY; 2], [f32::INFINITY, 0.0]),
        Some((0.5, [0.0, 1.0])),
    );
}

#[test]
fn corners_are_round() {
    check(circle(7.0, 14.0, 5.0), [0.0, -16.0], BLOCK, Some((0.5, [0.6, 0.8])));
    check(circle(3.0, 4.75, 1.0), [4.0, -4.0], BLOCK, None);
    check(circle(-4.0, 3.0, 1.0), [8.0, 0.0], BLOCK, Some((0.5, [0.0, 1.0])));
    check(circle(4.9, 2.9, 1.0), [1.0, 1.0], BLOCK, None);
}

#[test]
fn starting_in_contact_is_an_impact_only_when_moving_inward() {
    check(circle(2.0, 0.5, 0.5), [4.0, 0.0], FLOOR, None);
    check(circle(2.0, 0.5, 0.5), [0.0, 4.0], FLOOR, None);
    check(circle(2.0, 0.5, 0.5), [0.0, -4.0], FLOOR, Some((0.0, [0.0, 1.0])));
    check(circle(2.0, -0.5, 0.5), [0.0, -4.0], FLOOR, Some((0.0, [0.0, 1.0])));
    check(circle(2.0, 0.5, 0.5), [0.0, -4.0], Rect::from_center_half([0.0; 2], [f32::INFINITY; 2]), None);
}

#[test]
fn invalid_motion_hits_nothing() {
    let ball = circle(2.0, 1.0, 0.5);
    for bad in [f32::NAN, f32::NEG_INFINITY] {
        check(ball, [0.0, bad], FLOOR, None);
        assert_eq!(ball.sweep([0.0, -1.0], bad, &FLOOR), None);
    }
    check(circle(2.0, 1.0, -0.5), [0.0, -4.0], FLOOR, None);
}

#[test]
fn against_a_moving_collider_the_sweep_is_relative() {
    let (lift, mut impacts) = (Collider::new(FLOOR).with_velocity([0.0, 3.0]), Vec::new());
    batch_sweep(&circle(2.0, 2.5, 0.5), [&[0.0], &[-1.0]], 1.0, &lift, &mut impacts).unwrap();
    assert_eq!(impacts, [Impact { circle: 0, rect: 0, normal: [0.0, 1.0], point: [2.0, 1.5], time: 0.5, speed: 4.0 }]);
}

#[test]
fn a_point_aimed_at_a_seam_or_a_corner_never_slips_through() {
    let (random, mut impacts) = (&mut Random::new(30), Vec::new());
    for _ in 0..20_000 {
        let (seam, thickness) = (random.range(-9.0, 9.0), random.pick(&[0.0, 1.0]));
        let tiles =
            Rects::from_iter([edges(seam - 5.0, -thickness, seam, 0.0), edges(seam, -thickness, seam + 5.0, 0.0)]);
        let start = [random.pick(&[seam, seam + 3.3, -700.0]), random.scale(0.1, 1e3)];
        let point = Circle::new(start, random.pick(&[0.0, 1e-9]));
        batch_sweep(&point, [&[seam - start[0]], &[-start[1]]], 2.0, &tiles, &mut impacts).unwrap();
        assert_near([impacts[0].time], [1.0], 1e-5);
    }
}

#[test]
fn agrees_with_the_oracle_also_over_thousands_of_radii() {
    let (random, mut corners, mut misses) = (&mut Random::new(31), 0, 0);
    for _ in 0..12_000 {
        let size = random.scale(1e-9, 1e12);
        let (shape, radius, dt) = (random.shape(size), size * random.scale(0.01, 2.0), random.scale(1e-3, 1e2));
        let range = random.scale(4.0 * size, (5e3 * radius).max(5.0 * size));
        let (start, aim) = (random.vector(range), random.point(-1.5 * size, 1.5 * size));
        let pace = random.range(0.8, 2.0) / dt;
        let velocity = [0, 1].map(|k| (aim[k] - start[k]) * pace);
        let (polygon, from, way, r) = (Polygon::new(shape), wide(start), wide(velocity), f64::from(radius));
        let slack = 4.0 * f64::from(f32::EPSILON * (range + 3.0 * size));
        if polygon.distance(from) <= r + slack {
            continue;
        }
        // The time must lie between those of a slightly larger and a slightly smaller circle.
        let [earliest, latest] = [r + slack, r - slack].map(|radius| polygon.first_touch(from, way, radius, dt.into()));
        let Some(impact) = Circle::new(start, radius).sweep(velocity, dt, &shape) else {
            assert_eq!(latest, None, "{start:?} {velocity:?} {radius} {shape:?}");
            misses += 1;
            continue;
        };
        let (time, normal) = (f64::from(impact.time), wide(impact.normal));
        assert!(earliest.is_some_and(|earliest| earliest <= time) && time <= latest.unwrap_or(dt.into()));
        assert!((length(normal) - 1.0).abs() < 1e-6 && polygon.distance(wide(impact.point)).abs() <= slack);
        assert!(length(minus(along(wide(impact.point), normal, r), along(from, way, time))) <= 2.0 * slack);
        assert!((f64::from(impact.speed) + dot(normal, way)).abs() <= 1e-6 * length(way));
        corners += usize::from(matches!(shape, Shape::Aligned(_)) && normal[0] * normal[1] != 0.0);
    }
    assert!(corners > 500 && misses > 500);
}

#[test]
fn a_ray_down_the_seam_of_two_rotated_tiles_hits_them() {
    let random = &mut Random::new(77);
    for _ in 0..2000 {
        let (origin, angle) = (random.point(-1000.0, 1000.0), random.angle());
        let at = |local| plus(origin, turned(local, angle));
        let tiles = index([-8.0, 8.0].map(|x| RotatedRect::new(at([x, 0.0]), [8.0; 2], angle)));
        let ([vx, vy], mut impacts) = (turned([0.0, -40.0], angle), Vec::new());
        batch_sweep(&Circle::new(at([0.0, 20.0]), 0.0), [&[vx], &[vy]], 1.0, &tiles, &mut impacts).unwrap();
        // Four ulps of 1,000 are the ray's radius, and as many again the rounding of the places: 5e-4 units at speed 40.
        assert!(impacts.len() == 1 && (impacts[0].time - 0.3).abs() < 2e-5, "{origin:?}, {angle}: {impacts:?}");
    }
}
