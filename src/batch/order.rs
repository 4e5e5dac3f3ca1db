//! Putting one tile's pairs or contacts in order, each once.
//!
//! One grid gives them in order. Several grids, several cells or the tree do not, and a comparison sort would then cost
//! more than the search. A tile has few circles, so the records are dealt out by circle instead, which leaves only the
//! rare circle whose own records are out of order.

use alloc::vec::Vec;

use crate::index::TILE;
use crate::{Contact, Pair};

/// So few records are faster to compare than to deal out.
const FEW: usize = 16;

/// A record about one circle and one rectangle.
pub(super) trait Keyed: Copy {
    fn pair(&self) -> Pair;

    /// The order of the output.
    #[inline]
    fn key(&self) -> u64 {
        let Pair { circle, rect } = self.pair();
        u64::from(circle) << 32 | u64::from(rect)
    }
}

impl Keyed for Pair {
    #[inline]
    fn pair(&self) -> Pair {
        *self
    }
}

impl Keyed for Contact {
    #[inline]
    fn pair(&self) -> Pair {
        Pair { circle: self.circle, rect: self.rect }
    }
}

/// Sorts the records from `start` on, which are those of one tile, and drops repeats. Never allocates.
pub(super) fn put_in_order<R: Keyed>(out: &mut Vec<R>, start: usize) {
    if out[start..].is_sorted_by(|a, b| a.key() < b.key()) {
        return;
    }
    let len = out.len() - start;
    if len > FEW && len <= out.capacity() - out.len() {
        out.extend_from_within(start..);
        let (records, copy) = out[start..].split_at_mut(len);
        deal(copy, records);
    } else {
        out[start..].sort_unstable_by_key(R::key);
    }
    let kept = drop_repeats(&mut out[start..start + len]);
    out.truncate(start + kept);
}

/// Fills `sorted` with the `records` in order.
#[inline(never)]
fn deal<R: Keyed>(records: &[R], sorted: &mut [R]) {
    // A tile starts at a multiple of its size.
    let row = |record: &R| record.pair().circle as usize % TILE;
    let mut starts = [0; TILE + 1];
    records.iter().for_each(|record| starts[row(record)] += 1);
    let mut end = 0;
    for count in &mut starts {
        end += *count;
        *count = end;
    }
    for record in records.iter().rev() {
        starts[row(record)] -= 1;
        sorted[starts[row(record)]] = *record;
    }

    let mut checked = 0;
    while let Some(descent) = sorted[checked..].windows(2).find(|two| two[0].key() > two[1].key()) {
        let row = row(&descent[0]);
        checked = starts[row + 1];
        sorted[starts[row]..checked].sort_unstable_by_key(R::key);
    }
}

/// Moves the first of each run of equal keys to the front, with no branch, and returns how many those are.
fn drop_repeats<R: Keyed>(sorted: &mut [R]) -> usize {
    let (mut kept, mut last) = (0, u64::MAX);
    for at in 0..sorted.len() {
        let record = sorted[at];
        sorted[kept] = record;
        kept += usize::from(record.key() != last);
        last = record.key();
    }
    kept
}
