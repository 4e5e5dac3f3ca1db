//! Contacts and distances: known answers, and agreement with an independent oracle.

mod common;

use circle_rect::*;
use common::oracle::{Polygon, along, error_bound, length, minus, wide};
use common::random::Random;
use common::{assert_near, circle, edges};

#[track_caller]
fn check(case: Circle, rect: Rect, normal: [f32; 2], point: [f32; 2], depth: f32) {
    let contact = case.contact(&rect).unwrap();
    assert_near(contact.normal, normal, 1e-6);
    assert_eq!((contact.point, contact.depth, case.distance(&rect)), (point, depth, -depth));
    let (circles, mut contacts) = (Circles::from_iter([case; 11]), Vec::new());
    for backend in Backend::available() {
        backend.contacts(&circles, &RectIndex::new([rect]).unwrap(), &mut contacts).unwrap();
        assert!(contacts.iter().copied().eq((0..11).map(|circle| Contact { circle, ..contact })));
    }
}

#[test]
fn centre_outside() {
    check(circle(7.0, 6.0, 5.5), edges(0.0, 0.0, 4.0, 2.0), [0.6, 0.8], [4.0, 2.0], 0.5);
    check(circle(4.0, 3.5, 1.0), edges(2.0, 3.0, 6.0, 3.0), [0.0, 1.0], [4.0, 3.0], 0.5);
    check(circle(3.0, 0.25, 0.5), edges(-1e9, -1e9, 1e9, 0.0), [0.0, 1.0], [3.0, 0.0], 0.25);
    assert_eq!(circle(7.0, 6.0, 4.0).contact(&edges(0.0, 0.0, 4.0, 2.0)), None);
    assert_eq!(circle(7.0, 6.0, 4.0).distance(&edges(0.0, 0.0, 4.0, 2.0)), 1.0);
}

#[test]
fn centre_inside_leaves_by_the_nearest_face() {
    check(circle(7.0, 2.0, 0.5), edges(0.0, 0.0, 8.0, 4.0), [1.0, 0.0], [8.0, 2.0], 1.5);
    check(circle(6.0, 0.5, 0.25), edges(-10.0, -1.0, 10.0, 1.0), [0.0, 1.0], [6.0, 1.0], 0.75);
}

#[test]
fn ties_go_to_y_and_to_the_upper_edge() {
    check(circle(0.0, 1.0, 0.5), edges(0.0, 0.0, 6.0, 2.0), [-1.0, 0.0], [0.0, 1.0], 0.5);
    check(circle(6.0, 2.0, 0.5), edges(0.0, 0.0, 6.0, 2.0), [0.0, 1.0], [6.0, 2.0], 0.5);
    check(circle(1.0, 1.0, 0.5), edges(0.0, 0.0, 2.0, 2.0), [0.0, 1.0], [1.0, 2.0], 1.5);
}

#[test]
fn a_gap_too_small_to_square_still_has_a_unit_normal() {
    check(circle(1e-30, 2e-30, 0.5), edges(-1.0, -1.0, 0.0, 0.0), [0.0, 1.0], [0.0, 0.0], 0.5);
}

#[test]
fn the_whole_plane_has_infinite_depth() {
    let plane = Rect::from_center_half([0.0; 2], [f32::INFINITY; 2]);
    check(circle(3.0, 4.0, 1.0), plane, [0.0, 1.0], [3.0, 4.0], f32::INFINITY);
}

#[test]
fn invalid_shapes_have_no_distance() {
    let rect = edges(0.0, 0.0, 1.0, 1.0);
    for invalid in [circle(f32::NAN, 0.0, 1.0), circle(0.0, f32::INFINITY, 1.0), circle(0.0, 0.0, -1.0)] {
        assert!(invalid.distance(&rect).is_nan() && invalid.contact(&rect).is_none());
    }
    assert!(circle(0.0, 0.0, 1.0).distance(&edges(f32::NAN, 0.0, 1.0, 1.0)).is_nan());
}

#[test]
fn agrees_with_the_oracle() {
    let (mut random, mut inside, mut outside) = (Random::new(2), 0, 0);
    for _ in 0..100_000 {
        let size = random.scale(1e-12, 1e17);
        let (shape, case) = (random.shape(size), Circle::new(random.point(-size, size), random.range(0.0, size)));
        let (polygon, center, radius) = (Polygon::new(shape), wide(case.center()), f64::from(case.radius()));
        let (distance, bound) = (polygon.distance(center), error_bound(case, shape) + 1e-14 * f64::from(size));
        assert!((f64::from(case.distance(&shape)) - (distance - radius)).abs() <= bound, "{case:?} {shape:?}");

        let Some(Contact { normal, point, depth, .. }) = case.contact(&shape) else { continue };
        // A point in the world is rounded to its own coordinates as well.
        let tolerance = 1e-6 * f64::from(size);
        assert!((length(wide(normal)) - 1.0).abs() < 1e-6);
        assert!((f64::from(depth) - (radius - distance)).abs() <= bound);
        assert!(polygon.distance(wide(point)).abs() <= tolerance);
        assert!(length(minus(along(wide(point), wide(normal), distance), center)) <= tolerance);
        assert!((polygon.distance(along(center, wide(normal), depth.into())) - radius).abs() <= tolerance);
        *(if distance < 0.0 { &mut inside } else { &mut outside }) += 1;
    }
    assert!(inside > 5_000 && outside > 5_000);
}
