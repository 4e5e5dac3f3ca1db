//! The rows of a batch that no pass has finished yet.

use super::STRIP;
use crate::lanes::{Ints, Lanes, MAX_WIDTH, inlined};

/// Ascending rows. Each pass drops those that it can answer for, and leaves the rest to a slower one. The few that a
/// strip leaves wait for those of later strips, so that the slow passes run on full vectors too.
pub(crate) struct RowList<'a> {
    /// It has space for a vector after the last row.
    rows: &'a mut [u32],
    len: usize,
}

impl<'a> RowList<'a> {
    /// The most rows that wait for one pass.
    pub const BACKLOG: usize = 7 * MAX_WIDTH;
    /// The same for the quick pass of a step. It has most of the rows, and so much code that it pushes the cull's out
    /// of the processor's caches.
    pub const QUICK_BACKLOG: usize = 31 * MAX_WIDTH;
    /// Those of three passes may be waiting when a strip is added, and then the rows that fill no vector.
    pub(super) const CAPACITY: usize = 2 * Self::BACKLOG + Self::QUICK_BACKLOG + STRIP + MAX_WIDTH;

    /// The space comes from the [`Scratch`](super::Scratch).
    #[inline]
    pub fn new(rows: &'a mut [u32]) -> Self {
        Self { rows, len: 0 }
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len
    }

    /// Empties the list, and returns what it held.
    #[inline]
    pub fn take(&mut self) -> &[u32] {
        let rows = &self.rows[..core::mem::take(&mut self.len)];
        debug_assert!(rows.is_sorted_by(|a, b| a < b), "rows out of order");
        rows
    }

    /// Adds the lanes whose bit is set in `keep`.
    #[inline(always)]
    pub fn push_lanes<I: Ints>(&mut self, keep: u32, rows: I) {
        rows.compress_store(keep, &mut self.rows[self.len..]);
        self.len += keep.count_ones() as usize;
    }

    /// The same for many vectors.
    #[inline(always)]
    pub fn extend<I: Ints>(&mut self, vectors: impl Iterator<Item = (u32, I)>) {
        // A local copy stays in registers.
        let mut list = RowList { rows: self.rows, len: self.len };
        for (keep, rows) in vectors {
            list.push_lanes(keep, rows);
        }
        self.len = list.len;
    }

    /// The same for the vectors that follow each other from the row `first` on, with one of the `sets` of lanes each.
    #[inline(always)]
    pub fn extend_from<L: Lanes>(&mut self, first: usize, sets: impl Iterator<Item = u32>) {
        L::enter(inlined!(move || {
            let mut list = RowList { rows: self.rows, len: self.len };
            let mut rows = L::Ints::ramp(first);
            for keep in sets {
                list.push_lanes(keep, rows);
                rows = rows + L::Ints::splat(L::WIDTH as u32);
            }
            self.len = list.len;
        }));
    }

    /// Adds some ascending `rows`, each in its place.
    pub fn merge(&mut self, rows: &[u32]) {
        let mut earlier = self.len;
        self.len += rows.len();
        for (before, &row) in rows.iter().enumerate().rev() {
            let index = self.rows[..earlier].partition_point(|&other| other < row);
            self.rows.copy_within(index..earlier, index + before + 1);
            self.rows[index + before] = row;
            earlier = index;
        }
    }

    /// Follows the rows with a vector of copies of the last.
    #[inline(always)]
    fn pad<L: Lanes>(&mut self) {
        L::Ints::splat(self.rows[self.len.saturating_sub(1)]).store(&mut self.rows[self.len..]);
    }

    /// Goes back to the index `from`, for a pass that reads the rows [`ahead`](Self::ahead) and pushes those that it
    /// keeps. Returns where they end.
    #[inline(always)]
    pub fn rewind<L: Lanes>(&mut self, from: usize) -> usize {
        self.pad::<L>();
        core::mem::replace(&mut self.len, from)
    }

    /// The rows from the index `at` on, past the end too.
    #[inline(always)]
    pub fn ahead(&self, at: usize) -> &[u32] {
        &self.rows[at..]
    }

    /// Offers each vector of the rows from the index `from` on to `pass`, with a bit for each lane that counts, and
    /// drops those whose bit it sets. The other lanes repeat the last row.
    #[inline(always)]
    pub fn drop_finished<L: Lanes>(&mut self, from: usize, mut pass: impl FnMut(L::Ints, u32) -> u32) {
        let end = self.rewind::<L>(from);
        for at in (from..end).step_by(L::WIDTH) {
            let rows = L::Ints::load(&self.rows[at..]);
            let present = L::first_lanes(end - at);
            let keep = !pass(rows, present) & present;
            self.push_lanes(keep, rows);
        }
    }
}

/// The first of a vector of ascending `rows`, if they follow each other. Only the last row of a list may repeat.
#[inline(always)]
pub(crate) fn consecutive_from<L: Lanes>(rows: &[u32]) -> Option<usize> {
    let (first, last) = (rows[0] as usize, rows[L::WIDTH - 1] as usize);
    let repeats = L::WIDTH > 1 && rows[L::WIDTH.saturating_sub(2)] as usize == last;
    (last - first == L::WIDTH - 1 && !repeats).then_some(first)
}
