//! What rounding to `f32` has cut from the position of a collider that has advanced.
//!
//! Each advance starts from the position and its residue together. Without that the errors would add up: a slow lift
//! far from the origin would never move, a blade would wander from its pivot, and the joints of a cart would open.

use super::{Features, Field, Record, Store};
use crate::lanes::Quad;

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Residue {
    /// Of the edges of an axis-aligned shape, or of `[x, y, cos, sin]` of a rotated one.
    pub shape: Quad,
    pub pivot: [f32; 2],
}

#[cfg(feature = "serde")]
impl Residue {
    /// Whether `advance` could have left this beside the collider.
    pub fn is_rounding_of(&self, collider: &crate::Collider) -> bool {
        let shape = match collider.shape() {
            crate::Shape::Aligned(rect) => {
                let [min_x, min_y, max_x, max_y] = super::advance::joined(rect.edges(), self.shape);
                if min_x > max_x || min_y > max_y {
                    return false;
                }
                rect.edges()
            }
            crate::Shape::Rotated(rect) => {
                let [x, y, _, _, cos, sin] = rect.fields();
                [x, y, cos, sin]
            }
        };
        let is_small = |(value, residue): (f32, f32)| {
            residue.is_finite() && residue.abs() <= value.abs() * f32::EPSILON + f32::MIN_POSITIVE
        };
        let fits_pivot = collider
            .spin()
            .map_or(self.pivot == [0.0; 2], |(_, pivot)| pivot.into_iter().zip(self.pivot).all(is_small));
        fits_pivot && shape.into_iter().zip(self.shape).all(is_small)
    }
}

impl Residue {
    #[inline(always)]
    fn of(quad: impl Fn(Field) -> Quad) -> Self {
        let [_, _, pivot @ ..] = quad(Field::Pivot);
        Self { shape: quad(Field::Residue), pivot }
    }
}

impl Record {
    #[inline]
    pub(super) fn residue(&self) -> Residue {
        Residue::of(|field| self.quads[field as usize])
    }

    #[inline]
    pub(super) fn with_residue(mut self, residue: Residue) -> Self {
        self.quads[Field::Residue as usize] = residue.shape;
        self.quads[Field::Pivot as usize][2..].copy_from_slice(&residue.pivot);
        self
    }
}

impl Store {
    #[inline]
    pub fn residue(&self, id: u32) -> Residue {
        Residue::of(|field| self.quad(field, id))
    }

    #[cfg(feature = "serde")]
    pub fn set_residue(&mut self, id: u32, residue: Residue) -> Result<(), crate::Error> {
        // A lift that has stopped has a residue too, and may be in a level where nothing moves.
        self.prepare(Features::MOVES, 0)?;
        self.write(id, &self.record(id).with_residue(residue));
        Ok(())
    }

    /// [`write`](Self::write), but a shape or a pivot that stays where it is keeps its residue. So a game may steer a
    /// collider by its velocity in every frame.
    #[inline(always)]
    pub(in crate::index) fn replace(&mut self, id: u32, record: &Record) {
        if !self.prepared.has(Features::MOVES) {
            return self.write(id, record);
        }
        let stays = |field: Field, len: usize| self.quad(field, id)[..len] == record.quads[field as usize][..len];
        let has_same = |feature| self.features(id).has(feature) == record.features.has(feature);
        let mut residue = self.residue(id);
        if !(stays(Field::Edges, 4) && stays(Field::Frame, 4) && has_same(Features::ROTATED)) {
            residue.shape = [0.0; 4];
        }
        if !(stays(Field::Pivot, 2) && has_same(Features::HAS_PIVOT)) {
            residue.pivot = [0.0; 2];
        }
        self.write(id, &record.with_residue(residue));
    }
}
