//! A tile of circles as the index sees it: a box a row.

use super::Candidates;
use super::lattice::Lattice;
use crate::geometry::Vec2;
use crate::lanes::{Lanes, set_bits};

/// The rows that go through the stages together: enough to hide each loop's exit, few enough to stay in the fastest
/// cache.
pub(crate) const TILE: usize = 512;

/// A box around each row of a tile. One with a NaN size meets nothing.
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

    /// Lists the boxes within the `reach` whose centre's bit is set in `bitmap`, each with the position of that bit.
    /// Returns whether any box is past the reach.
    pub(super) fn select_marked<L: Lanes>(
        self,
        lattice: Lattice,
        bitmap: &[u32],
        reach: f32,
        list: &mut Candidates,
    ) -> bool {
        L::enter(
            #[inline(always)]
            move || {
                let (boxes, reach, mut largest) = (self.trimmed(), L::splat(reach), L::splat(0.0));
                list.select_twice::<L>(
                    boxes.len(),
                    #[inline(always)]
                    |at| {
                        let (center, half) = boxes.load::<L>(at);
                        let size = half.x.larger(half.y);
                        largest = size.larger(largest);
                        (lattice.bit(center), L::bits(size.le(reach)))
                    },
                    #[inline(always)]
                    |bits| L::look_up(bitmap, bits),
                );
                L::any(largest.gt(reach))
            },
        )
    }
}

/// A set of the rows of a tile.
#[derive(Default)]
pub(super) struct RowSet([u64; TILE / 64]);

impl RowSet {
    /// Adds `at + i` for each bit `i` of `lanes`. `at` is a multiple of the number of lanes.
    #[inline(always)]
    pub fn insert_lanes(&mut self, at: usize, lanes: u32) {
        self.0[at % TILE / 64] |= u64::from(lanes) << (at % 64);
    }

    pub fn insert_first(&mut self, rows: usize) {
        (0..rows).for_each(|row| self.insert_lanes(row, 1));
    }

    pub fn iter(&self) -> impl Iterator<Item = usize> {
        self.0.iter().enumerate().flat_map(|(at, &word)| set_bits(word).map(move |bit| at * 64 + bit))
    }
}
