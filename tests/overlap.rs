//! The overlap test: known answers in every lane, and agreement with two independent oracles.

mod common;

use circle_rect::*;
use common::oracle::{Polygon, along, error_bound, wide};
use common::random::Random;
use common::{assert_near, circle, edges};

const INF: f32 = f32::INFINITY;

/// Puts the case in every lane and in the remainder, among rows with the opposite answer.
#[track_caller]
fn check(case: Circle, rect: Rect, expected: bool) {
    assert_eq!(case.intersects(&rect), expected);
    let (filler, unit) = (circle(if expected { 99.0 } else { 0.5 }, 0.5, 1.0), edges(0.0, 0.0, 1.0, 1.0));
    let mut hits = HitMask::new();
    for backend in Backend::available() {
        for at in 0..19 {
            let circles: Circles = (0..19).map(|row| if row == at { case } else { filler }).collect();
            let rects: Rects = (0..19).map(|row| if row == at { rect } else { unit }).collect();
            backend.intersect(&circles, &rects, &mut hits).unwrap();
            assert_eq!(hits, (0..19).map(|row| (row == at) == expected).collect());
            backend.intersect(&circles, &rect, &mut hits).unwrap();
            assert_eq!(hits.get(at), expected);
            backend.intersect(&case, &rects, &mut hits).unwrap();
            assert_eq!(hits.get(at), expected);
        }
    }
}

#[test]
fn fractional_and_negative_sizes() {
    check(circle(2.75, 3.625, 0.125), edges(2.625, 3.5, 2.875, 3.75), true);
    check(circle(2.0, 3.0, 0.125), edges(2.625, 3.5, 2.875, 3.75), false);
    check(circle(6.0, 5.0, 0.5), Rect::from_xywh(8.0, 6.0, -4.0, -2.0), true);
    assert_eq!(Rect::from_center_half([1.0, 2.0], [-3.0, 4.0]), edges(4.0, -2.0, -2.0, 6.0));
    assert_eq!(RotatedRect::new([1.0, 2.0], [-3.0, 4.0], 0.5), RotatedRect::new([1.0, 2.0], [3.0, -4.0], 0.5));
}

#[test]
fn xywh_starts_at_a_corner() {
    check(circle(17.0, 23.0, 0.5), Rect::from_xywh(10.0, 20.0, 8.0, 4.0), true);
    check(circle(7.0, 19.0, 0.5), Rect::from_xywh(10.0, 20.0, 8.0, 4.0), false);
}

#[test]
fn touching_is_a_hit_and_corners_are_round() {
    let block = edges(0.0, 0.0, 4.0, 2.0);
    check(circle(7.0, 6.0, 4.5), block, false);
    check(circle(7.0, 6.0, 5.0), block, true);
    check(circle(7.0, 6.0, 5_f32.next_down()), block, false);
    check(circle(4.0, 1.0, 0.0), block, true);
    check(circle(4_f32.next_up(), 1.0, 0.0), block, false);
}

#[test]
fn either_shape_may_contain_the_other() {
    check(circle(50.0, 9.0, 2.0), Rect::from_center_half([32.0, 16.0], [32.0, 16.0]), true);
    check(circle(0.0, 0.0, 9.0), edges(1.0, 1.0, 2.0, 2.0), true);
}

#[test]
fn flat_vast_and_endless_rectangles() {
    check(circle(40.0, 3.0, 1.0), edges(2.0, 3.0, 6.0, 3.0), false);
    check(circle(4.0, 4.0, 1.0), edges(2.0, 3.0, 6.0, 3.0), true);
    for floor in [edges(-1e9, -1e9, 1e9, 0.0), edges(-INF, -INF, INF, 0.0)] {
        check(circle(3.0, 0.25, 0.5), floor, true);
        check(circle(3.0, 0.75, 0.5), floor, false);
    }
    assert!(!circle(0.0, 0.0, 1.0).intersects(&edges(-INF, -1.0, 1.0, 1.0).rotated(0.0)));
}

#[test]
fn invalid_shapes_hit_nothing() {
    for rect in [edges(0.0, 0.0, 4.0, 2.0), edges(-INF, -INF, INF, INF)] {
        for bad in [f32::NAN, INF, -INF] {
            check(circle(bad, 1.0, 1.0), rect, false);
            check(circle(1.0, bad, 1.0), rect, false);
        }
        check(circle(1.0, 1.0, -1.0), rect, false);
        check(circle(1.0, 1.0, f32::NAN), rect, false);
    }
    for at in 0..5 {
        let [a, b, c, d, angle] = std::array::from_fn(|field| if field == at { f32::NAN } else { field as f32 });
        assert!(!circle(1.0, 1.0, 9.0).intersects(&RotatedRect::new([a, b], [c, d], angle)));
        check(circle(1.0, 1.0, 9.0), edges(a, b, c, d), at == 4);
    }
    assert!(!circle(0.0, 0.0, 9.0).intersects(&RotatedRect::from_axis([0.0; 2], [1.0; 2], [0.0; 2])));
}

#[test]
fn a_positive_angle_turns_x_toward_y() {
    let plank = RotatedRect::new([10.0, 20.0], [5.0, 1.0], 0.6_f32.atan2(0.8));
    let circles = CircleSlices::uniform(&[14.0, 14.0], &[23.0, 17.0], 0.5).unwrap();
    let mut flags = [false; 2];
    batch_intersect(&circles, &plank, &mut flags).unwrap();
    assert_eq!(flags, [true, false]);
    batch_intersect(&circles, &RotatedRects::from_iter([plank; 2]), &mut flags).unwrap();
    assert_eq!(flags, [true, false]);
}

#[test]
fn rotated_bounds_in_every_quadrant_from_an_axis_of_any_length() {
    for [cos, sin] in [[0.8, 0.6], [-0.8, 0.6], [-0.8, -0.6], [0.8, -0.6]] {
        for length in [1.0, 7.0, 1e-30, 1e30] {
            let bounds = RotatedRect::from_axis([1.0, 0.0], [5.0, 1.0], [cos * length, sin * length]).bounds();
            assert_near(bounds.min(), [-3.6, -3.8], 1e-5);
            assert_near(bounds.max(), [5.6, 3.8], 1e-5);
        }
    }
}

#[test]
fn closest_points() {
    let rect = edges(0.0, 0.0, 4.0, 2.0);
    assert_eq!(rect.closest_point([9.0, 1.0]), [4.0, 1.0]);
    assert_eq!(rect.closest_point([-1.0, -1.0]), [0.0, 0.0]);
    assert_eq!(rect.rotated(0.3).closest_point([2.1, 0.9]), [2.1, 0.9]);
    assert_near(rect.rotated(std::f32::consts::FRAC_PI_2).closest_point([2.5, 9.0]), [2.5, 3.0], 1e-5);
    assert!(rect.closest_point([f32::NAN, 1.0])[0].is_nan());
}

#[test]
fn agrees_with_both_oracles_outside_the_error_bound() {
    let (mut random, mut decided) = (Random::new(1), [0; 2]);
    for _ in 0..200_000 {
        let size = random.scale(1e-12, 1e17);
        let (shape, center) = (random.shape(size), random.point(-3.0 * size, 3.0 * size));
        let polygon = Polygon::new(shape);
        // Most radii are within a few error bounds of touching, where a wrong bound would show.
        let touching = polygon.distance(wide(center)).abs() as f32;
        let radius = touching * (1.0 + random.pick(&[1.0, 1e-5, 1e-6]) * random.range(-1.0, 1.0));
        let case = Circle::new(center, radius);
        let [smaller, larger] = along([radius.into(); 2], [-1.0, 1.0], error_bound(case, shape));
        for oracle in [Polygon::separating_axes_touch, Polygon::early_out_touches] {
            let expected = oracle(&polygon, wide(center), larger);
            if smaller >= 0.0 && radius > 1e-18 && expected == oracle(&polygon, wide(center), smaller) {
                assert_eq!(case.intersects(&shape), expected, "{case:?} {shape:?}");
                decided[usize::from(expected)] += 1;
            }
        }
    }
    assert!(decided.iter().all(|&count| count > 100_000), "{decided:?}");
}
