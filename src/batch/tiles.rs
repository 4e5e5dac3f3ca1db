//! Cutting a batch into tiles.

use core::ops::Range;

use crate::index::TILE;
use crate::shapes::Radii;

/// Runs of `size` rows, the last perhaps shorter.
#[inline]
pub(super) fn runs(rows: Range<usize>, size: usize) -> impl Iterator<Item = Range<usize>> + Send {
    let end = rows.end;
    rows.step_by(size).map(move |first| first..first + size.min(end - first))
}

/// Gives a tile's radii as a column even if they are uniform, so that the loops need no second form.
pub(super) struct RadiusColumn([f32; TILE]);

impl RadiusColumn {
    pub const fn new() -> Self {
        Self([0.0; TILE])
    }

    #[inline]
    pub fn of<'a>(&'a mut self, radii: Radii<'a>, rows: usize) -> &'a [f32] {
        match radii {
            Radii::Each(column) => column,
            Radii::Uniform(radius) => {
                if self.0[0].to_bits() != radius.to_bits() {
                    self.0.fill(radius);
                }
                &self.0[..rows]
            }
        }
    }
}
