//! The circles that touch each other, from nothing in each call.
//!
//! The plain method is a cell list: sort the circles into cells one diameter wide, and test each against the cells
//! around it. This one differs in three ways. The circles are split into [size classes](size_classes), each with cells
//! of its own, so that a giant costs only its own pairs. The cells are [hashed](buckets), so that nothing depstarts on
//! the bounds of the batch. And the [narrow] phase tests a vector of neighbours at once. The pairs are then put in
//! [order].

mod buckets;
mod found;
mod narrow;
mod order;
mod runs;
mod scan;
mod search;
mod size_classes;
mod spatial_hash;

use alloc::vec::Vec;
use core::fmt;
use core::ops::Deref;

use crate::{Backend, CircleSlices, Error};
pub(super) use found::{Found, Overflow};
use order::{LowerFirst, put_in_order};
pub(super) use search::PairSearch;
pub(super) use spatial_hash::{SpatialHash, gather_column};

/// The counting sort of the pairs counts in `u32`.
const MAX_PAIRS: usize = u32::MAX as usize;
/// Testing every circle of a batch against this many others takes less time than sorting it.
const MAX_UNSORTED_PARTNERS: usize = 32;

/// The output of [`batch_self_pairs`](crate::batch_self_pairs) and [`batch_cross_pairs`](crate::batch_cross_pairs),
/// which derefs to a slice of `[a, b]` rows.
///
/// It also keeps the memory that those calls work in. Reuse it, and they allocate only when there are more circles or
/// more pairs than ever before.
#[derive(Default)]
pub struct CirclePairs {
    pairs: Vec<[u32; 2]>,
    hashes: [SpatialHash; 2],
    found: Vec<Found>,
    starts: Vec<u32>,
}

impl CirclePairs {
    /// An empty list. It allocates in its first call.
    pub fn new() -> Self {
        Self::default()
    }

    /// Replaces the pairs with those within the `first` batch, or between it and a `second`.
    pub(crate) fn find(
        &mut self,
        backend: Backend,
        first: &CircleSlices<'_>,
        second: Option<&CircleSlices<'_>>,
    ) -> Result<(), Error> {
        self.search(backend, first, second).inspect_err(|_| self.pairs.clear())
    }

    fn search(
        &mut self,
        backend: Backend,
        first: &CircleSlices<'_>,
        second: Option<&CircleSlices<'_>>,
    ) -> Result<(), Error> {
        let Self { pairs, hashes: [first_hash, second_hash], found, starts } = self;
        let few_against_many = second.is_some_and(|second| first.len().min(second.len()) <= MAX_UNSORTED_PARTNERS);
        let build = if few_against_many { SpatialHash::build_unsorted } else { SpatialHash::build };
        build(first_hash, backend, first)?;
        second.map(|second| build(second_hash, backend, second)).transpose()?;
        let search = PairSearch { first: first_hash, second: second.map(|_| &*second_hash) };
        let found = search.run(backend, MAX_PAIRS, found).map_err(|_| Error::OutOfMemory)?;
        if second.is_none() {
            found.iter_mut().for_each(|found| backend.dispatch(LowerFirst(found)));
        }
        put_in_order(backend, found, [first.len(), second.unwrap_or(first).len()], starts, pairs)
    }
}

impl Deref for CirclePairs {
    type Target = [[u32; 2]];

    #[inline]
    fn deref(&self) -> &Self::Target {
        &self.pairs
    }
}

impl<'a> IntoIterator for &'a CirclePairs {
    type Item = &'a [u32; 2];
    type IntoIter = core::slice::Iter<'a, [u32; 2]>;

    fn into_iter(self) -> Self::IntoIter {
        self.pairs.iter()
    }
}

/// A clone has the pairs, and none of the memory to work in.
impl Clone for CirclePairs {
    fn clone(&self) -> Self {
        Self { pairs: self.pairs.clone(), ..Self::default() }
    }
}

impl PartialEq for CirclePairs {
    fn eq(&self, other: &Self) -> bool {
        self.pairs == other.pairs
    }
}

impl Eq for CirclePairs {}

impl fmt::Debug for CirclePairs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.pairs.fmt(f)
    }
}
