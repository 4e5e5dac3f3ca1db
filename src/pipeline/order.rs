//! Putting one block's records in order, each once.
//!
//! One grid gives them in order. Several grids, several cells or the tree do not, and a comparison sort would then cost
//! more than the search. A block has few circles, so the records get a counting sort by circle instead, which leaves
//! only the rare circle whose own records are out of order.

use alloc::vec::Vec;

use super::{BLOCK, CountingSort};
use crate::{Contact, Impact, Pair};

/// Up to this many records, a comparison sort is faster than a counting sort.
const MAX_COMPARISON_SORT: usize = 16;

/// A record about one circle and one rectangle.
pub(crate) trait Keyed: Copy {
    type Key: Copy + Ord;

    fn circle(&self) -> u32;

    /// The order of the output. Records with equal keys are repeats.
    fn key(&self) -> Self::Key;
}

impl Keyed for Pair {
    type Key = u64;

    #[inline]
    fn circle(&self) -> u32 {
        self.circle
    }

    #[inline]
    fn key(&self) -> u64 {
        u64::from(self.circle) << 32 | u64::from(self.rect)
    }
}

impl Keyed for Contact {
    type Key = u64;

    #[inline]
    fn circle(&self) -> u32 {
        self.circle
    }

    #[inline]
    fn key(&self) -> u64 {
        Pair { circle: self.circle, rect: self.rect }.key()
    }
}

impl Keyed for Impact {
    type Key = [u32; 3];

    #[inline]
    fn circle(&self) -> u32 {
        self.circle
    }

    /// Times are never negative, so their bits are in their order.
    #[inline]
    fn key(&self) -> [u32; 3] {
        [self.circle, self.time.to_bits(), self.rect]
    }
}

/// Sorts the records from `start` on, which are those of one block, and drops repeats. Never allocates.
pub(crate) fn put_in_order<R: Keyed>(out: &mut Vec<R>, start: usize) {
    if out[start..].is_sorted_by(|a, b| a.key() < b.key()) {
        return;
    }
    let len = out.len() - start;
    let has_several_circles = || out[start..].iter().any(|record| record.circle() != out[start].circle());
    let has_space = len <= out.capacity() - out.len() && u32::try_from(len).is_ok();
    if len > MAX_COMPARISON_SORT && has_several_circles() && has_space {
        out.extend_from_within(start..);
        let (records, copy) = out[start..].split_at_mut(len);
        sort_by_counting(copy, records);
    } else {
        out[start..].sort_unstable_by_key(R::key);
    }
    let kept = drop_repeats(&mut out[start..start + len]);
    out.truncate(start + kept);
}

/// Fills `sorted` with the `records` in order.
#[inline(never)]
fn sort_by_counting<R: Keyed>(records: &[R], sorted: &mut [R]) {
    // A block lies between two multiples of its size, so the remainder is the row within the block.
    let row = |record: &R| record.circle() % BLOCK as u32;
    let mut starts = [0; BLOCK + 1];
    let mut sort = CountingSort::new(&mut starts, records.iter().map(row), 0);
    sort.place(records.len(), |at| row(&records[at]), |at| records[at], sorted);

    let mut checked = 0;
    while let Some(descent) = sorted[checked..].windows(2).find(|two| two[0].key() > two[1].key()) {
        let row = row(&descent[0]) as usize;
        checked = starts[row + 1] as usize;
        sorted[starts[row] as usize..checked].sort_unstable_by_key(R::key);
    }
}

/// Moves the first of each run of equal keys to the front, with no branch, and returns how many those are.
fn drop_repeats<R: Keyed>(sorted: &mut [R]) -> usize {
    let mut kept = 0;
    let mut last = None;
    for at in 0..sorted.len() {
        let record = sorted[at];
        sorted[kept] = record;
        kept += usize::from(Some(record.key()) != last);
        last = Some(record.key());
    }
    kept
}
