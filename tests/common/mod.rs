//! What the tests and the benchmarks share.

// Each test uses its own part.
#![allow(dead_code)]

pub mod arena;
pub mod brute_force;
pub mod crowds;
pub mod designs;
pub mod emitter;
pub mod frames;
pub mod model;
pub mod options;
pub mod oracle;
pub mod polygons;
pub mod random;
pub mod scenes;
pub mod swarm;

use circle_rect::{Circle, Collider, Rect, RectIndex, RotatedRect, Shape};

pub fn index(items: impl IntoIterator<Item: Into<Collider>>) -> RectIndex {
    RectIndex::new(items).unwrap()
}

/// Tiles of 16 units, from the origin toward +x and -y.
pub fn ground(columns: u16, rows: u16) -> impl Iterator<Item = Rect> + Clone {
    let tile = move |column, row| Rect::from_xywh(f32::from(column) * 16.0, f32::from(row) * -16.0, 16.0, -16.0);
    (0..rows).flat_map(move |row| (0..columns).map(move |column| tile(column, row)))
}

pub fn turned([x, y]: [f32; 2], angle: f32) -> [f32; 2] {
    let (sin, cos) = libm::sincosf(angle);
    [x * cos - y * sin, x * sin + y * cos]
}

pub fn plus(a: [f32; 2], b: [f32; 2]) -> [f32; 2] {
    [a[0] + b[0], a[1] + b[1]]
}

pub fn circle(x: f32, y: f32, radius: f32) -> Circle {
    Circle::new([x, y], radius)
}

pub fn edges(min_x: f32, min_y: f32, max_x: f32, max_y: f32) -> Rect {
    Rect::from_corners([min_x, min_y], [max_x, max_y])
}

/// For comparing to the bit, where `==` would take -0 for 0 and refuse NaN.
pub fn bits<T: bytemuck::Pod>(values: &[T]) -> &[u32] {
    bytemuck::cast_slice(values)
}

#[track_caller]
pub fn assert_near<const N: usize>(found: [f32; N], expected: [f32; N], tolerance: f32) {
    let near = found.iter().zip(expected).all(|(found, expected)| (found - expected).abs() <= tolerance);
    assert!(near, "{found:?} is not within {tolerance} of {expected:?}");
}

pub fn shifted(shape: Shape, by: [f32; 2]) -> Shape {
    let shift = |point| plus(point, by);
    match shape {
        Shape::Aligned(rect) => Rect::from_corners(shift(rect.min()), shift(rect.max())).into(),
        Shape::Rotated(rect) => RotatedRect::from_axis(shift(rect.center()), rect.half(), rect.axis()).into(),
    }
}
