//! Moving colliders by their velocity and spin.

use super::{Column, Features, Record, Store};
use crate::index::margins::{Region, VAST, union};
use crate::lanes::Quad;
use crate::shapes::{RotatedRect, Shape};

/// What rounding to `f32` has cut from a spinner's offset from its pivot, and from its axis: `[x, y, cos, sin]`.
///
/// Each advance starts from the two parts together. Without that the errors would add up, a blade would wander from its
/// pivot, and the walls of a drum from each other.
pub(crate) type Residue = Quad;

impl Store {
    pub fn residue(&self, id: u32) -> Residue {
        self.quad(Column::Residue, id)
    }

    /// For a collider that spins.
    #[cfg(feature = "serde")]
    pub fn set_residue(&mut self, id: u32, residue: Residue) {
        self.columns[Column::Residue as usize][id as usize] = residue;
    }

    /// A cheap test that colliders with these features, and with this overall bounds and speed, can all advance.
    pub fn all_can_advance((bounds, speed): (Quad, f32), features: Features, dt: f32) -> bool {
        !features.has(Features::HAS_PIVOT) && bounds.iter().all(|edge| edge.abs() + speed * dt < VAST)
    }

    /// Whether all that is finite of a collider is still so after `dt`.
    pub fn can_advance(&self, id: u32, dt: f32) -> bool {
        let [pivot_x, pivot_y, ..] = self.quad(Column::Pivot, id);
        let around = union(self.bounds(id), [pivot_x, pivot_y, pivot_x, pivot_y]);
        if Self::all_can_advance((around, self.motion(id).1), Features::NONE, dt) {
            return true;
        }
        let (before, after) = (self.record(id).quads, self.advanced(id, dt).quads);
        let stays = |(before, after): (&f32, &f32)| after.is_finite() || after == before;
        let placed = [Column::Edges, Column::Frame, Column::Pivot].map(|column| column as usize);
        placed.iter().all(|&column| before[column].iter().zip(&after[column]).all(stays))
    }

    /// Returns whether that made an axis-aligned collider a rotated one.
    #[inline]
    pub fn advance(&mut self, id: u32, dt: f32) -> bool {
        let features = self.features(id);
        if features.has(Features::ROTATED | Features::HAS_PIVOT) {
            self.write(id, &self.advanced(id, dt));
            return self.features(id) != features;
        }
        // Any other has only its edges to move, and its bounds with them.
        let edges = shifted(self.quad(Column::Edges, id), self.motion(id).0.map(|speed| speed * dt));
        let [rounding, ..] = self.quad(Column::Outline, id);
        self.columns[Column::Edges as usize][id as usize] = edges;
        if let Some(bounds) = self.columns[Column::Bounds as usize].get_mut(id as usize) {
            *bounds = if rounding == 0.0 { edges } else { Region::around(edges, rounding).bounds };
        }
        false
    }

    fn advanced(&self, id: u32, dt: f32) -> Record {
        let (mut collider, mut residue) = (self.collider(id), self.residue(id));
        let way = collider.velocity.map(|speed| speed * dt);
        let moved = |[x, y]: [f32; 2]| [x + way[0], y + way[1]];
        collider.shape = match (collider.turning().filter(|_| dt > 0.0), collider.shape) {
            (None, Shape::Aligned(rect)) => crate::Rect::from_edges(shifted(rect.edges(), way)).into(),
            (None, Shape::Rotated(rect)) => posed(rect, moved(rect.center()), rect.axis()),
            (Some((rate, pivot)), shape) => {
                let rect = match shape {
                    Shape::Aligned(rect) => rect.rotated(0.0),
                    Shape::Rotated(rect) => rect,
                };
                let (sin, cos) = libm::sincos(f64::from(rate) * f64::from(dt));
                let turned = |whole: [f32; 2], from: [f32; 2], part: &[f32]| {
                    let [x, y] = [0, 1].map(|k| f64::from(whole[k]) - f64::from(from[k]) + f64::from(part[k]));
                    [x * cos - y * sin, x * sin + y * cos]
                };
                let ([x, y], [axis_x, axis_y]) =
                    (turned(rect.center(), pivot, &residue[..2]), turned(rect.axis(), [0.0; 2], &residue[2..]));
                // An axis that starts an ulp off unit length could round to two, and `from_axis` would then change it.
                let (length, [pivot_x, pivot_y]) = (libm::sqrt(axis_x * axis_x + axis_y * axis_y), moved(pivot));
                let exact = [f64::from(pivot_x) + x, f64::from(pivot_y) + y, axis_x / length, axis_y / length];
                residue = exact.map(|value| (value - f64::from(value as f32)) as f32);
                let [x, y, cos, sin] = exact.map(|value| value as f32);
                posed(rect, [x, y], [cos, sin])
            }
        };
        collider.spin = collider.spin.map(|(rate, pivot)| (rate, moved(pivot)));
        let mut record = Record::new(&collider);
        record.quads[Column::Residue as usize] = residue;
        record
    }
}

#[inline]
fn shifted([min_x, min_y, max_x, max_y]: Quad, [dx, dy]: [f32; 2]) -> Quad {
    [min_x + dx, min_y + dy, max_x + dx, max_y + dy]
}

fn posed(rect: RotatedRect, [x, y]: [f32; 2], [cos, sin]: [f32; 2]) -> Shape {
    RotatedRect::from_fields([x, y, rect.half()[0], rect.half()[1], cos, sin]).into()
}
