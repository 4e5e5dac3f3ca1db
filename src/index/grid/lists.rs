//! The cells' lists of ids, packed into one pool.

use alloc::vec::Vec;
use core::iter;

use crate::index::pages::Full;
use crate::lanes::Ints;
use crate::memory;

/// Where a cell's list is in the pool: its start in the high 26 bits, and its length in the low 6.
#[derive(Clone, Copy)]
pub(in crate::index) struct Span<I>(pub I);

/// The length of a cell that has given up its list, because that grew too long. The tree answers for such a cell.
const CROWDED: u32 = 63;
/// The pool ends in this many spare slots, so that as many ids can be read from the start of any list.
pub(in crate::index) const READ_AHEAD: usize = 8;
pub(super) const POOL_LIMIT: usize = 1 << 26;
/// If the lists are longer than this on average, as among tiles, it pays to sort the ids before they are listed.
const LONG_LIST: usize = 4;
/// The ids are sorted in runs of this many neighbours, so that the lists of a run fit in the cache.
const SORTED_RUN: usize = 1 << 14;
const END_OF_CHAIN: u32 = u32::MAX;

impl<I: Ints> Span<I> {
    #[inline(always)]
    pub fn starts(self) -> I {
        self.0 >> 6
    }

    #[inline(always)]
    pub fn lengths(self) -> I {
        self.0 & I::splat(CROWDED)
    }
}

impl Span<u32> {
    fn new(start: usize, len: usize) -> Self {
        Self((start << 6 | len) as u32)
    }

    #[inline(always)]
    pub fn start(self) -> usize {
        self.0 as usize >> 6
    }

    #[inline(always)]
    pub fn len(self) -> usize {
        (self.0 & CROWDED) as usize
    }

    #[inline(always)]
    pub fn is_crowded(self) -> bool {
        self.0 & CROWDED == CROWDED
    }
}

/// Each list is sorted. One that changes its length moves, and leaves its old range of the pool to the next list of
/// that length.
#[derive(Clone)]
pub(in crate::index) struct Lists {
    /// A [`Span`] for each cell.
    pub spans: Vec<u32>,
    pub pool: Vec<u32>,
    /// For each length, the first of a chain of vacant ranges. Each holds the start of the next.
    vacant: [u32; CROWDED as usize],
}

impl Lists {
    /// Lists each of the `ids` in its cells. Those of `ids[i]` are `cells[offsets[i]..offsets[i + 1]]`. The `counts`
    /// say how often each cell occurs in `cells`.
    pub fn new(counts: Vec<u32>, ids: &[u32], offsets: &[u32], cells: &[u32]) -> Result<Self, Full> {
        let are_long = cells.len() > counts.iter().filter(|&&count| count > 0).count() * LONG_LIST;
        let mut lists = Self::with_capacities(counts)?;
        let mut order = memory::collect(ids.len(), (0..).zip(ids).map(|(index, &id)| u64::from(id) << 32 | index))?;
        if are_long {
            order.chunks_mut(SORTED_RUN).for_each(<[u64]>::sort_unstable);
        }
        for (id, index) in order.into_iter().map(|key| ((key >> 32) as u32, key as u32 as usize)) {
            cells[offsets[index] as usize..offsets[index + 1] as usize]
                .iter()
                .for_each(|&cell| lists.append(cell as usize, id, are_long));
        }
        Ok(lists)
    }

    /// Empty lists, each with capacity for as many ids as its count says.
    fn with_capacities(mut counts: Vec<u32>) -> Result<Self, Full> {
        let mut end = 0;
        for span in &mut counts {
            let capacity = *span as usize;
            let crowded = *span >= CROWDED;
            *span = if crowded { CROWDED } else { Span::new(end, 0).0 };
            end += if crowded { 0 } else { capacity };
        }
        if end >= POOL_LIMIT {
            return Err(Full);
        }
        // Edits leave vacant ranges. With a third more capacity, no edit has to reallocate the whole pool.
        let pool = memory::collect(end + end / 3 + READ_AHEAD, iter::repeat_n(0, end + READ_AHEAD))?;
        Ok(Self { spans: counts, pool, vacant: [END_OF_CHAIN; _] })
    }

    /// The list of a cell, unless it is crowded.
    #[inline]
    pub fn get(&self, cell: usize) -> Option<&[u32]> {
        let span = Span(self.spans[cell]);
        (!span.is_crowded()).then(|| &self.pool[span.start()..][..span.len()])
    }

    /// Adds an id to a list that has capacity for it. If ids mostly `ascend`, it first tries the end.
    #[inline(always)]
    fn append(&mut self, cell: usize, id: u32, ascend: bool) {
        let span = Span(self.spans[cell]);
        if !span.is_crowded() {
            let (listed, spare) = self.pool[span.start()..].split_at_mut(span.len());
            spare[0] = if ascend && listed.last() < Some(&id) {
                id
            } else {
                // Carrying the larger id along keeps the list sorted with no branch on the ids.
                listed.iter_mut().fold(id, |id, listed| core::mem::replace(listed, id.min(*listed)).max(id))
            };
            self.spans[cell] = span.0 + 1;
        }
    }

    /// Adds `id` to a list, or takes it out. The pool may grow to `most` ids.
    pub fn rewrite(&mut self, cell: usize, id: u32, add: bool, most: usize) -> Result<(), Full> {
        let Some(old) = self.get(cell) else { return Ok(()) };
        let start = Span(self.spans[cell]).start();
        let len = old.len();
        let at = old.partition_point(|&other| other < id);
        debug_assert!(add || old.get(at) == Some(&id), "an id was taken from a list that lacks it");
        let new_len = if add { len + 1 } else { len - 1 };
        let mut new_start = 0;
        if (1..CROWDED as usize).contains(&new_len) {
            new_start = self.claim(new_len, most)?;
            self.pool.copy_within(start..start + at, new_start);
            self.pool.copy_within(start + at + usize::from(!add)..start + len, new_start + at + usize::from(add));
            if add {
                self.pool[new_start + at] = id;
            }
        }
        self.spans[cell] = Span::new(new_start, new_len).0;
        if len > 0 {
            self.pool[start] = core::mem::replace(&mut self.vacant[len], start as u32);
        }
        Ok(())
    }

    /// The start of a vacant range for `len` ids.
    fn claim(&mut self, len: usize, most: usize) -> Result<usize, Full> {
        let reused = self.vacant[len];
        if reused != END_OF_CHAIN {
            self.vacant[len] = self.pool[reused as usize];
            return Ok(reused as usize);
        }
        let start = self.pool.len() - READ_AHEAD;
        if start + len >= most.min(POOL_LIMIT) {
            return Err(Full);
        }
        memory::grow_to(&mut self.pool, start + len + READ_AHEAD, 0)?;
        Ok(start)
    }
}
