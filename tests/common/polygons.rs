//! Filled outlines, as lists of triangles.

use std::f32::consts::TAU;

use circle_rect::Collider;

use super::random::Random;
use super::{plus, turned};

/// A concave outline around a `middle`, whose corners are between a third of the `radius` and all of it away. Every
/// corner can be seen from that middle.
pub fn star(middle: [f32; 2], radius: f32, corners: usize, random: &mut Random) -> Vec<[f32; 2]> {
    let corner = |number: usize| {
        let angle = TAU * (number as f32 + random.range(0.0, 0.45)) / corners as f32;
        plus(middle, turned([radius * random.range(0.34, 1.0), 0.0], angle))
    };
    (0..corners).map(corner).collect()
}

/// Fills an outline with the triangles from a `hub` to its sides.
pub fn fan(hub: [f32; 2], outline: &[[f32; 2]]) -> Vec<Collider> {
    let next = outline.iter().cycle().skip(1);
    outline.iter().zip(next).map(|(&from, &to)| Collider::triangle([hub, from, to])).collect()
}

/// Fills four corners with two triangles that turn opposite ways.
pub fn quadrangle([a, b, c, d]: [[f32; 2]; 4]) -> [Collider; 2] {
    [[a, b, c], [a, d, c]].map(Collider::triangle)
}

/// The slope tile under a segment.
pub fn slope_tile(a: [f32; 2], b: [f32; 2]) -> Collider {
    let [low, high] = if a[1] < b[1] { [a, b] } else { [b, a] };
    Collider::triangle([a, b, [high[0], low[1]]])
}

/// Three corners around the origin, with coordinates of about `size`. Some are level, some are needles of either kind,
/// and some have no area.
pub fn any_corners(size: f32, random: &mut Random) -> [[f32; 2]; 3] {
    let [a, b, c] = [(); 3].map(|()| random.point(-size, size));
    let (share, width) = (random.pick(&[0.0, 0.01, 0.5, 0.8, 1.0]), size * random.scale(1e-8, 1e-2));
    let between = [0, 1].map(|axis| a[axis] + (b[axis] - a[axis]) * share);
    match random.below(12) {
        0 | 1 => [a, [b[0], a[1]], b],
        2..5 => [a, b, plus(between, random.vector(width))],
        5 => [a, [c[0], a[1]], [b[0], a[1]]],
        6 => [a, random.pick(&[a, b]), a],
        _ => [a, b, c],
    }
}
