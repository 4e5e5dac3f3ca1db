//! A small bitmap of the positions from which a box can meet some colliders during one call.
//!
//! It wraps around, so it serves a level of any size. A point's cell never falls as its coordinate rises, so a point
//! within some bounds is in a cell that they have marked, however the cells round.

use crate::geometry::{Aabb, Vec2};
use crate::index::margins::rounded_bits;
use crate::lanes::{Indices, Ints, Lanes, ROUNDER_RANGE};

/// The cells along each side. A row is four words.
pub(super) const SIDE: usize = 128;
const WORDS: usize = SIDE * SIDE / 32;

pub(super) struct OccupancyBitmap {
    bitmap: [u32; WORDS],
    cells_per_unit: f32,
    /// What marked bounds are grown by. A box with a half size up to this needs only the bit of its centre.
    reach: f32,
}

impl OccupancyBitmap {
    /// `None` unless the number of cells in a unit of length is a normal, positive float.
    #[inline]
    pub fn new(cell_size: f32, reach: f32) -> Option<Self> {
        let cells_per_unit = cell_size.recip();
        (cells_per_unit.is_normal() && cells_per_unit > 0.0).then_some(Self { bitmap: [0; _], cells_per_unit, reach })
    }

    pub fn mark(&mut self, bounds: Aabb) {
        let [left, bottom, right, top] = bounds.padded(self.reach).edges().map(|edge| self.cell(edge).0);
        let [across, up] = [right.wrapping_sub(left), top.wrapping_sub(bottom)].map(|more| more.min(SIDE as u32 - 1));
        let columns = (u128::MAX >> (SIDE as u32 - 1 - across)).rotate_left(left);
        for row in bottom..=bottom + up {
            let words = &mut self.bitmap.as_chunks_mut::<4>().0[row as usize % SIDE];
            *words = [0, 1, 2, 3].map(|word| words[word] | (columns >> (32 * word)) as u32);
        }
    }

    /// Where a box with the larger half size `size` is too large for the bit of its centre to tell anything.
    #[inline(always)]
    pub fn is_too_large<L: Lanes>(&self, size: L) -> L::Mask {
        !size.le(L::splat(self.reach))
    }

    #[inline(always)]
    pub fn bit_index<L: Lanes>(&self, point: Vec2<L>) -> L::Ints {
        let wrap = L::Ints::splat(SIDE as u32 - 1);
        ((self.cell(point.y) & wrap) << SIDE.ilog2() as usize) | (self.cell(point.x) & wrap)
    }

    #[inline(always)]
    pub fn is_marked<L: Lanes>(&self, bit_indices: impl Indices<L::Ints>) -> L::Mask {
        L::look_up(&self.bitmap, bit_indices)
    }

    #[inline(always)]
    fn cell<L: Lanes>(&self, coordinate: L) -> L::Ints {
        rounded_bits(coordinate.times(self.cells_per_unit), ROUNDER_RANGE)
    }
}
