//! What rounding to `f32` has cut from the position of a collider that has advanced.
//!
//! Each advance starts from the position and its residue together. Without that the errors would add up: a slow lift
//! far from the origin would never move, a blade would wander from its pivot, and the joints of a cart would open.

use super::{Features, Field, Record, Store, TriangleRecord};
use crate::lanes::Quad;

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Residue {
    /// Of the edges of an axis-aligned shape, or of `[x, y, cos, sin]` of a rotated one.
    pub shape: Quad,
    /// Of the corners of a triangle.
    pub corners: [[f32; 2]; 3],
    pub pivot: [f32; 2],
}

#[cfg(feature = "serde")]
impl Residue {
    /// Whether `advance` could have left this beside the collider.
    pub fn is_rounding_of(&self, collider: &crate::Collider) -> bool {
        use crate::Shape;
        use crate::shapes::Core;

        let (shape, corners) = match collider.core {
            Core::Rect(Shape::Aligned(rect)) => {
                let [min_x, min_y, max_x, max_y] = super::advance::joined(rect.edges(), self.shape);
                if min_x > max_x || min_y > max_y {
                    return false;
                }
                (Some(rect.edges()), None)
            }
            Core::Rect(Shape::Rotated(rect)) => {
                let [x, y, _, _, cos, sin] = rect.fields();
                (Some([x, y, cos, sin]), None)
            }
            Core::Triangle(corners) => (None, Some(corners)),
        };
        are_rounding(&self.shape, shape.as_ref().map(Quad::as_slice))
            && are_rounding(self.corners.as_flattened(), corners.as_ref().map(|corners| corners.as_flattened()))
            && are_rounding(&self.pivot, collider.spin.as_ref().map(|(_, pivot)| &pivot[..]))
    }
}

/// Whether some `residues` are within the rounding of their `values`. They must be zero if there are none.
#[cfg(feature = "serde")]
fn are_rounding(residues: &[f32], values: Option<&[f32]>) -> bool {
    let Some(values) = values else { return residues.iter().all(|&residue| residue == 0.0) };
    let is_small = |(value, residue): (&f32, &f32)| {
        residue.is_finite() && residue.abs() <= value.abs() * f32::EPSILON + f32::MIN_POSITIVE
    };
    values.iter().zip(residues).all(is_small)
}

impl Residue {
    #[inline(always)]
    fn of(quad: impl Fn(Field) -> Quad, triangle: Option<&TriangleRecord>) -> Self {
        let [_, _, pivot @ ..] = quad(Field::Pivot);
        let corners = triangle.map_or_else(Default::default, |triangle| triangle.residue);
        Self { shape: quad(Field::Residue), corners, pivot }
    }
}

impl Record {
    #[inline]
    pub(super) fn residue(&self) -> Residue {
        Residue::of(|field| self.quads[field as usize], self.triangle.as_ref())
    }

    #[inline(always)]
    pub(super) fn set_residue(&mut self, residue: Residue) {
        self.quads[Field::Residue as usize] = residue.shape;
        self.quads[Field::Pivot as usize][2..].copy_from_slice(&residue.pivot);
        if let Some(triangle) = &mut self.triangle {
            triangle.residue = residue.corners;
        }
    }
}

impl Store {
    #[inline]
    pub fn residue(&self, id: u32) -> Residue {
        Residue::of(|field| self.quad(field, id), self.triangle(id))
    }

    #[cfg(feature = "serde")]
    pub fn set_residue(&mut self, id: u32, residue: Residue) -> Result<(), crate::Error> {
        // A lift that has stopped has a residue too, and may be in a level where nothing moves.
        self.prepare(Features::MOVES, 0)?;
        let mut record = self.record(id);
        record.set_residue(residue);
        self.write(id, &record);
        Ok(())
    }

    /// [`write`](Self::write), but a shape or a pivot that stays where it is keeps its residue. So a game may steer a
    /// collider by its velocity in every frame.
    #[inline(always)]
    pub(in crate::index) fn replace(&mut self, id: u32, record: &mut Record) {
        if self.prepared.has(Features::MOVES) {
            self.keep_residue(id, record);
        }
        self.write(id, record);
    }

    #[inline(always)]
    fn keep_residue(&self, id: u32, record: &mut Record) {
        let stays = |field: Field, len: usize| self.quad(field, id)[..len] == record.quads[field as usize][..len];
        let has_same = |features: Features| self.features(id).0 & features.0 == record.features.0 & features.0;
        let mut residue = Residue::of(|field| self.quad(field, id), None);
        if !(stays(Field::Edges, 4) && stays(Field::Frame, 4) && has_same(Features::ROTATED | Features::TRIANGLE)) {
            residue.shape = [0.0; 4];
        }
        if !(stays(Field::Pivot, 2) && has_same(Features::HAS_PIVOT)) {
            residue.pivot = [0.0; 2];
        }
        if let Some(new) = &record.triangle
            && let Some(old) = self.triangle(id).filter(|old| old.corners() == new.corners())
        {
            residue.corners = old.residue;
        }
        record.set_residue(residue);
    }
}
