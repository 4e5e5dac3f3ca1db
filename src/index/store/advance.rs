//! Moving colliders by their velocity and spin.

use super::{Features, Field, Record, Residue, Store};
use crate::geometry::Aabb;
use crate::index::margins::VAST;
use crate::lanes::Quad;
use crate::shapes::{Core, Rect, RotatedRect, Shape};

impl Store {
    /// A cheap test that all the colliders within these bounds, with this top speed and these features, can advance.
    pub fn all_can_advance(bounds: Aabb, top_speed: f32, features: Features, dt: f32) -> bool {
        !features.has(Features::HAS_PIVOT) && bounds.edges().iter().all(|edge| edge.abs() + top_speed * dt < VAST)
    }

    /// Whether every finite coordinate of a collider is still finite after `dt`.
    pub fn can_advance(&self, id: u32, dt: f32) -> bool {
        let [pivot_x, pivot_y, ..] = self.quad(Field::Pivot, id);
        let around = self.bounds(id).union(&Aabb::at_point([pivot_x, pivot_y].into()));
        if Self::all_can_advance(around, self.motion(id).speed, Features::NONE, dt) {
            return true;
        }
        let record = self.record(id);
        let (before, after) = (record.quads, record.advanced(dt.into()).quads);
        let stays = |(before, after): (&f32, &f32)| after.is_finite() || after == before;
        let moved = [Field::Edges, Field::Frame, Field::Pivot].map(|field| field as usize);
        moved.iter().all(|&field| before[field].iter().zip(&after[field]).all(stays))
    }

    /// Moves one collider by `dt`. Returns whether that made an axis-aligned collider a rotated one.
    #[inline]
    pub fn advance(&mut self, id: u32, dt: f32) -> bool {
        let features = self.features(id);
        if features.has(Features::ROTATED | Features::HAS_PIVOT) {
            self.write(id, &self.record(id).advanced(dt.into()));
            return self.features(id) != features;
        }
        // Any other has only its edges to move, and its bounds with them.
        let exact = joined(self.quad(Field::Edges, id), self.quad(Field::Residue, id));
        let (edges, residue) = split(shifted(exact, exact_displacement(self.motion(id).velocity, dt.into())));
        let [rounding, ..] = self.quad(Field::Outline, id);
        self.columns[Field::Edges as usize][id as usize] = edges;
        self.columns[Field::Residue as usize][id as usize] = residue;
        if let Some(bounds) = self.columns[Field::Bounds as usize].get_mut(id as usize) {
            *bounds = if rounding == 0.0 { edges } else { Aabb::from_edges(edges).padded(rounding).edges() };
        }
        false
    }
}

impl Record {
    pub(super) fn advanced(&self, dt: f64) -> Self {
        let mut collider = self.collider();
        let before = self.residue();
        let mut after = Residue::default();
        let displacement = exact_displacement(collider.velocity, dt);
        let (rate, pivot) = collider.spin.unwrap_or_default();
        let pivot = joined(pivot, before.pivot);
        let rotation = (rate != 0.0 && dt > 0.0).then(|| ExactRotation::new(f64::from(rate) * dt));

        match (&mut collider.core, rotation) {
            (Core::Rect(Shape::Aligned(rect)), None) => {
                let edges;
                (edges, after.shape) = split(shifted(joined(rect.edges(), before.shape), displacement));
                *rect = Rect::from_edges(edges);
            }
            (Core::Rect(shape), _) => {
                let (rect, mut pose) = exact_pose(*shape, before.shape);
                if let Some(rotation) = rotation {
                    pose = rotation.of_pose(pose, pivot);
                }
                let [x, y, cos, sin];
                ([x, y, cos, sin], after.shape) =
                    split([pose[0] + displacement[0], pose[1] + displacement[1], pose[2], pose[3]]);
                *shape = RotatedRect::from_fields([x, y, rect.half()[0], rect.half()[1], cos, sin]).into();
            }
            // Each corner moves by itself, so triangles that move alike go on sharing it to the bit.
            (Core::Triangle(corners), _) => {
                for (at, corner) in corners.iter_mut().enumerate() {
                    let exact = joined(*corner, before.corners[at]);
                    let turned = rotation.map_or(exact, |rotation| rotation.of_point(exact, pivot));
                    (*corner, after.corners[at]) = split(shifted(turned, displacement));
                }
            }
        }
        if let Some((_, moved)) = &mut collider.spin {
            (*moved, after.pivot) = split(shifted(pivot, displacement));
        }
        let mut record = Self::new(&collider);
        record.set_residue(after);
        record
    }
}

/// Exact for a `dt` that is an `f32`, as `f64` has enough bits for the product of two `f32`s.
#[inline]
fn exact_displacement(velocity: [f32; 2], dt: f64) -> [f64; 2] {
    velocity.map(|speed| f64::from(speed) * dt)
}

/// Adds a displacement to coordinates that alternate between x and y.
#[inline]
fn shifted<const N: usize>(coordinates: [f64; N], displacement: [f64; 2]) -> [f64; N] {
    core::array::from_fn(|at| coordinates[at] + displacement[at % 2])
}

#[inline]
pub(super) fn joined<const N: usize>(rounded: [f32; N], residue: [f32; N]) -> [f64; N] {
    core::array::from_fn(|at| f64::from(rounded[at]) + f64::from(residue[at]))
}

/// The nearest `f32`s and their residues. An infinity has none.
#[inline]
fn split<const N: usize>(exact: [f64; N]) -> ([f32; N], [f32; N]) {
    let rounded = exact.map(|value| value as f32);
    let residue = |at: usize| if rounded[at].is_finite() { (exact[at] - f64::from(rounded[at])) as f32 } else { 0.0 };
    (rounded, core::array::from_fn(residue))
}

/// A shape as a rotated rectangle, and its `[x, y, cos, sin]` before rounding.
fn exact_pose(shape: Shape, residue: Quad) -> (RotatedRect, [f64; 4]) {
    match shape {
        Shape::Aligned(rect) => {
            let [min_x, min_y, max_x, max_y] = joined(rect.edges(), residue);
            (rect.rotated(0.0), [(min_x + max_x) / 2.0, (min_y + max_y) / 2.0, 1.0, 0.0])
        }
        Shape::Rotated(rect) => {
            let [x, y, _, _, cos, sin] = rect.fields();
            (rect, joined([x, y, cos, sin], residue))
        }
    }
}

#[derive(Clone, Copy)]
struct ExactRotation {
    sin: f64,
    cos: f64,
}

impl ExactRotation {
    fn new(angle: f64) -> Self {
        let (sin, cos) = libm::sincos(angle);
        Self { sin, cos }
    }

    fn of_vector(self, [x, y]: [f64; 2]) -> [f64; 2] {
        [x * self.cos - y * self.sin, x * self.sin + y * self.cos]
    }

    fn of_point(self, [x, y]: [f64; 2], pivot: [f64; 2]) -> [f64; 2] {
        shifted(pivot, self.of_vector([x - pivot[0], y - pivot[1]]))
    }

    fn of_pose(self, [x, y, axis_x, axis_y]: [f64; 4], pivot: [f64; 2]) -> [f64; 4] {
        let [x, y] = self.of_point([x, y], pivot);
        let [axis_x, axis_y] = self.of_vector([axis_x, axis_y]);
        // An axis that starts an ulp off unit length could round to two, and `from_axis` would then change it.
        let length = libm::sqrt(axis_x * axis_x + axis_y * axis_y);
        [x, y, axis_x / length, axis_y / length]
    }
}
