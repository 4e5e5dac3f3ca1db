//! The rows of a batch that no pass has finished yet.

use core::ops::Range;

use super::STRIP;
use crate::lanes::{Ints, Lanes, MAX_WIDTH};

/// Ascending rows. Each pass drops those that it can answer for, and leaves the rest to a slower one. The few that a
/// strip leaves wait for those of later strips, so that the slow passes run on full vectors too.
pub(crate) struct RowList {
    rows: [u32; Self::CAPACITY + MAX_WIDTH],
    len: usize,
}

impl RowList {
    /// The most rows that wait for more. Those of two passes may be waiting when a strip is added. With eight
    /// vectors the list would pass 2 KiB, where `memset` changes to a method that takes a small call 10 ns longer.
    pub const BACKLOG: usize = 7 * MAX_WIDTH;
    pub const CAPACITY: usize = 2 * Self::BACKLOG + STRIP;

    #[inline]
    pub const fn new() -> Self {
        Self { rows: [0; _], len: 0 }
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    pub fn rows(&self) -> &[u32] {
        &self.rows[..self.len]
    }

    /// Empties the list, and returns what it held.
    #[inline]
    pub fn take(&mut self) -> &[u32] {
        let rows = &self.rows[..core::mem::take(&mut self.len)];
        debug_assert!(rows.is_sorted_by(|a, b| a < b), "rows out of order");
        rows
    }

    #[inline(always)]
    pub fn push_all(&mut self, rows: Range<usize>) {
        self.rows[self.len..][..rows.len()].iter_mut().zip(rows.clone()).for_each(|(place, row)| *place = row as u32);
        self.len += rows.len();
    }

    /// Adds the lanes whose bit is set in `keep`.
    #[inline(always)]
    pub fn push_lanes<I: Ints>(&mut self, keep: u32, rows: I) {
        rows.store_kept(keep, &mut self.rows[self.len..]);
        self.len += keep.count_ones() as usize;
    }

    /// The same for many vectors.
    #[inline(always)]
    pub fn extend<I: Ints>(&mut self, vectors: impl Iterator<Item = (u32, I)>) {
        let mut len = self.len;
        for (keep, rows) in vectors {
            rows.store_kept(keep, &mut self.rows[len..]);
            len += keep.count_ones() as usize;
        }
        self.len = len;
    }

    /// Follows the rows with a vector of copies of the last.
    #[inline(always)]
    pub fn pad<L: Lanes>(&mut self) {
        L::Ints::splat(self.rows[self.len.saturating_sub(1)]).store(&mut self.rows[self.len..]);
    }

    /// Goes back to the place `from`, for a pass that reads the rows [`ahead`](Self::ahead) and pushes those that it keeps.
    /// Returns where they end.
    #[inline(always)]
    pub fn rewind<L: Lanes>(&mut self, from: usize) -> usize {
        self.pad::<L>();
        core::mem::replace(&mut self.len, from)
    }

    /// The rows from the place `at` on, past the end too.
    #[inline(always)]
    pub fn ahead(&self, at: usize) -> &[u32] {
        &self.rows[at..]
    }

    /// Offers each vector of rows to `pass`, with a bit for each lane that counts, and drops those whose bit it sets. The
    /// other lanes repeat the last row.
    #[inline(always)]
    pub fn drop_finished<L: Lanes>(&mut self, pass: impl FnMut(L::Ints, u32) -> u32) {
        self.drop_finished_from::<L>(0, pass);
    }

    /// The same for the rows from the place `from` on.
    #[inline(always)]
    pub fn drop_finished_from<L: Lanes>(&mut self, from: usize, mut pass: impl FnMut(L::Ints, u32) -> u32) {
        let end = self.rewind::<L>(from);
        for at in (from..end).step_by(L::WIDTH) {
            let (rows, present) = (L::Ints::load(&self.rows[at..]), L::first_lanes(end - at));
            let keep = !pass(rows, present) & present;
            self.push_lanes(keep, rows);
        }
    }
}
