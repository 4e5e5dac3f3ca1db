//! What the tests and the benchmarks share.

// Each test uses its own part.
#![allow(dead_code)]

pub mod brute_force;
pub mod oracle;
pub mod random;
pub mod scenes;
pub mod swarm;

use circle_rect::{Circle, Rect, RotatedRect, Shape};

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

pub fn shifted(shape: Shape, [dx, dy]: [f32; 2]) -> Shape {
    let shift = |[x, y]: [f32; 2]| [x + dx, y + dy];
    match shape {
        Shape::Aligned(rect) => Rect::from_corners(shift(rect.min()), shift(rect.max())).into(),
        Shape::Rotated(rect) => RotatedRect::from_axis(shift(rect.center()), rect.half(), rect.axis()).into(),
    }
}
