//! A block of circles as the index sees it: a box a row.

use super::BLOCK;
use crate::geometry::Vec2;
use crate::lanes::{Lanes, set_bits};

/// A box around each row of a block. One with a NaN size meets nothing.
#[derive(Clone, Copy)]
pub(crate) struct Boxes<'a> {
    pub center: [&'a [f32]; 2],
    pub half: [&'a [f32]; 2],
}

impl Boxes<'_> {
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.center[0].len()
    }

    /// The same, in a form from which the compiler can see that the columns are equally long.
    #[inline(always)]
    pub fn trimmed(self) -> Self {
        let len = self.len();
        Self { center: [self.center[0], &self.center[1][..len]], half: [&self.half[0][..len], &self.half[1][..len]] }
    }

    /// The centres and half sizes from `at` on.
    #[inline(always)]
    pub fn load<L: Lanes>(&self, at: usize) -> (Vec2<L>, Vec2<L>) {
        let [x, y, half_x, half_y] = L::load_columns([self.center[0], self.center[1], self.half[0], self.half[1]], at);
        (Vec2::new(x, y), Vec2::new(half_x, half_y))
    }

    #[inline(always)]
    pub fn gather<L: Lanes>(&self, rows: L::Ints) -> (Vec2<L>, Vec2<L>) {
        let [x, y, half_x, half_y] =
            L::gather_columns([self.center[0], self.center[1], self.half[0], self.half[1]], rows);
        (Vec2::new(x, y), Vec2::new(half_x, half_y))
    }
}

/// A set of the rows of a block.
#[derive(Clone, Copy, Default)]
pub(crate) struct RowSet([u64; BLOCK / 64]);

impl RowSet {
    pub fn first(rows: usize) -> Self {
        Self(core::array::from_fn(|word| !u64::MAX.unbounded_shl(rows.saturating_sub(word * 64) as u32)))
    }

    /// Adds `at + i` for each bit `i` of `lanes`. `at` is a multiple of the number of lanes.
    #[inline(always)]
    pub fn insert_lanes(&mut self, at: usize, lanes: u32) {
        self.0[at / 64] |= u64::from(lanes) << (at % 64);
    }

    /// Replaces the 64 rows from `at` on, which is a multiple of that.
    #[inline(always)]
    pub fn set_word(&mut self, at: usize, rows: u64) {
        self.0[at / 64] = rows;
    }

    /// A bit for each member of the vector that starts at the row `at`.
    #[inline(always)]
    pub fn lanes<L: Lanes>(&self, at: usize) -> u32 {
        (self.0[at / 64] >> (at % 64)) as u32 & L::first_lanes(L::WIDTH)
    }

    /// The rows of some `boxes` that pass a test.
    #[inline(always)]
    pub fn of<L: Lanes>(boxes: Boxes<'_>, test: impl Fn(Vec2<L>, Vec2<L>) -> L::Mask) -> Self {
        let mut rows = Self::default();
        for at in (0..boxes.len()).step_by(L::WIDTH) {
            let (center, half) = boxes.load::<L>(at);
            rows.insert_lanes(at, L::bits(test(center, half)) & L::first_lanes(boxes.len() - at));
        }
        rows
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    pub fn is_empty(&self) -> bool {
        self.0.iter().fold(0, |any, word| any | word) == 0
    }

    pub fn iter(&self) -> impl Iterator<Item = usize> {
        self.0.iter().enumerate().flat_map(|(at, &word)| set_bits(word).map(move |bit| at * 64 + bit))
    }
}
