//! A small bitmap of the ground from which a box can meet some colliders during one call.
//!
//! It wraps around, so it serves a level of any size. A point's cell never falls as its coordinate rises, so a point
//! within some bounds is in a cell that they have marked, however the cells round.

use crate::geometry::Vec2;
use crate::index::margins::{ROUNDER_RANGE, Region, rounded_bits};
use crate::lanes::{Indices, Ints, Lanes, Quad};

/// The cells along each side. A row is four words.
pub(super) const SIDE: usize = 128;
const WORDS: usize = SIDE * SIDE / 32;

pub(crate) struct GroundMap {
    /// With one more word, for the place that is [always marked](Self::MARKED).
    bitmap: [u32; WORDS + 1],
    cells_per_unit: f32,
    /// What the ground is grown by: the largest half size of a box that needs only the place of its centre.
    pub(super) reach: f32,
}

impl GroundMap {
    pub const MARKED: u32 = (SIDE * SIDE) as u32;

    /// `None` if cells of that size cannot be counted.
    #[inline]
    pub fn new(cell_size: f32, reach: f32) -> Option<Self> {
        let (mut bitmap, cells_per_unit) = ([0; _], cell_size.recip());
        bitmap[WORDS] = 1;
        (cells_per_unit.is_normal() && cells_per_unit > 0.0).then_some(Self { bitmap, cells_per_unit, reach })
    }

    pub fn mark(&mut self, ground: Quad) {
        let [left, bottom, right, top] = Region::around(ground, self.reach).bounds.map(|edge| self.cell(edge).0);
        let [across, up] = [right.wrapping_sub(left), top.wrapping_sub(bottom)].map(|more| more.min(SIDE as u32 - 1));
        let columns = (u128::MAX >> (SIDE as u32 - 1 - across)).rotate_left(left);
        for row in bottom..=bottom + up {
            let words = &mut self.bitmap.as_chunks_mut::<4>().0[row as usize % SIDE];
            *words = [0, 1, 2, 3].map(|word| words[word] | (columns >> (32 * word)) as u32);
        }
    }

    /// Where a box with the larger half size `size` is too large for the place of its centre to tell anything.
    #[inline(always)]
    pub fn is_too_large<L: Lanes>(&self, size: L) -> L::Mask {
        size.gt(L::splat(self.reach))
    }

    #[inline(always)]
    pub fn place<L: Lanes>(&self, point: Vec2<L>) -> L::Ints {
        let wrap = L::Ints::splat(SIDE as u32 - 1);
        ((self.cell(point.y) & wrap) << SIDE.ilog2() as usize) | (self.cell(point.x) & wrap)
    }

    #[inline(always)]
    pub fn is_marked<L: Lanes>(&self, places: impl Indices<L::Ints>) -> L::Mask {
        L::look_up(&self.bitmap, places)
    }

    /// The share of the points that are marked, in a level that covers this `area` and has all of the ground.
    pub fn marked_share(&self, area: f32) -> f32 {
        let marked: u32 = self.bitmap[..WORDS].iter().map(|word| word.count_ones()).sum();
        marked as f32 / (area * self.cells_per_unit * self.cells_per_unit).min((SIDE * SIDE) as f32)
    }

    #[inline(always)]
    fn cell<L: Lanes>(&self, coordinate: L) -> L::Ints {
        rounded_bits(coordinate.times(self.cells_per_unit), ROUNDER_RANGE)
    }
}
