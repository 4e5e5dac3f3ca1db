//! The pairs that one part of a search has found, in no useful order.
//!
//! A million circles on one spot have more pairs than any memory holds. Yet most systems would let a list grow until
//! they end the process. So a list grows freely only while it is short. Past that the search just counts, and runs
//! again once the memory for all of it has been granted.

use alloc::vec::Vec;

use crate::{Error, memory};

/// A pair takes eight bytes here, and as many in the output.
const BYTES_PER_PAIR: usize = 16;

#[derive(Default)]
pub(in crate::crowd) struct Found {
    /// The labels of the two circles of each pair. Only the first `len` count.
    pub(super) columns: [Vec<u32>; 2],
    pub(super) len: usize,
    /// How many more were only counted.
    dropped: usize,
    /// Up to how many pairs the columns may grow during the search.
    allowance: usize,
    /// At how many the search gives up.
    limit: usize,
}

/// Why a search has ended early.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::crowd) enum Overflow {
    /// There are more pairs than its limit.
    Limit,
    Memory,
}

impl From<Error> for Overflow {
    fn from(_: Error) -> Self {
        Self::Memory
    }
}

impl Found {
    pub fn columns(&self) -> [&[u32]; 2] {
        self.columns.each_ref().map(|column| &column[..self.len])
    }

    pub(super) fn count(&self) -> usize {
        self.dropped + self.len
    }

    pub(super) fn is_complete(&self) -> bool {
        self.dropped == 0
    }

    /// Empties it for a search.
    pub(super) fn start(&mut self, allowance: usize, limit: usize) {
        (self.len, self.dropped, self.allowance, self.limit) = (0, 0, allowance, limit);
    }

    /// Makes space for `more` pairs after the last.
    #[inline(always)]
    pub(super) fn reserve(&mut self, more: usize) -> Result<(), Overflow> {
        if self.len + more <= self.columns[1].len() { Ok(()) } else { self.grow_or_drop(more) }
    }

    #[cold]
    fn grow_or_drop(&mut self, more: usize) -> Result<(), Overflow> {
        if self.count() > self.limit {
            return Err(Overflow::Limit);
        }
        if self.len > self.allowance {
            let before = self.dropped;
            self.dropped += core::mem::take(&mut self.len);
            if self.dropped.leading_zeros() < before.leading_zeros() {
                check_memory_for(self.dropped)?;
            }
        }
        let len = self.len + more;
        Ok(self.columns.iter_mut().try_for_each(|column| memory::grow_to(column, len + len / 4, 0))?)
    }
}

/// Asks for all the memory that so many `pairs` take at once, and touches none of it.
pub(super) fn check_memory_for(pairs: usize) -> Result<(), Error> {
    let mut memory = Vec::<[u8; BYTES_PER_PAIR]>::new();
    memory::reserve_total(&mut memory, pairs)?;
    // The compiler would else assume that an allocation which is never used succeeds.
    core::hint::black_box(&mut memory);
    Ok(())
}
