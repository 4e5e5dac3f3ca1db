//! The list that passes pairs from one stage of a search to the next.

use core::marker::PhantomData;

use super::BLOCK;
use crate::lanes::{Indices, Ints, Lanes, Listed, MAX_WIDTH, first_vector, first_vector_mut};

/// Up to a block of pairs: a row of the block, and a number of the kind that `Item` names.
///
/// A stage writes a whole vector and then counts only the lanes that it keeps, so it never branches on the data. The
/// slots past the block's size are for the lanes that spill over.
///
/// Deciding and packing are separate loops. Two short chains of dependent instructions overlap far better from one
/// vector to the next than one long chain does.
#[repr(C, align(64))]
pub(crate) struct PairList<Item> {
    pub rows: [u32; BLOCK + MAX_WIDTH],
    pub items: [u32; BLOCK + MAX_WIDTH],
    pub len: usize,
    kind: PhantomData<Item>,
}

/// Marks a list whose items are the ids of colliders.
pub(crate) enum ColliderId {}

/// Pairs of a circle and a collider that may meet.
pub(crate) type Candidates = PairList<ColliderId>;

/// One vector's worth of a [`PairList`].
#[derive(Clone, Copy)]
pub(crate) struct Group<'a, I> {
    /// The position of the first lane in the list.
    pub at: usize,
    pub rows: Listed<'a, I>,
    pub items: Listed<'a, I>,
}

/// How many vectors are decided on before they are packed.
const VECTORS_AT_ONCE: usize = BLOCK / 8;

impl<Item> PairList<Item> {
    #[inline]
    pub const fn new() -> Self {
        Self { rows: [0; _], items: [0; _], len: 0, kind: PhantomData }
    }

    /// How many more pairs fit.
    #[inline(always)]
    pub fn spare(&self) -> usize {
        BLOCK - self.len
    }

    #[inline(always)]
    pub fn push(&mut self, row: usize, item: u32) {
        (self.rows[self.len], self.items[self.len]) = (row as u32, item);
        self.len += 1;
    }

    /// Adds the lanes whose bit is set in `keep`.
    #[inline(always)]
    pub fn push_lanes<I: Ints>(&mut self, keep: u32, rows: I, items: I) {
        self.len = self.put_lanes(self.len, keep, rows, items);
    }

    /// The same from the index `at` on, for a loop that keeps the length in a register. Returns the new length.
    #[inline(always)]
    pub fn put_lanes<I: Ints>(&mut self, at: usize, keep: u32, rows: I, items: I) -> usize {
        assert!(at <= BLOCK, "a full list");
        rows.compress_store(keep, tail_mut(&mut self.rows, at));
        items.compress_store(keep, tail_mut(&mut self.items, at));
        at + keep.count_ones() as usize
    }

    /// Pairs `row` with each of the first `N` items, in the slots from `at` on. The caller counts them.
    #[inline(always)]
    pub fn put_list<const N: usize>(&mut self, at: usize, row: u32, items: &[u32]) {
        *first_vector_mut(tail_mut(&mut self.rows, at)) = [row; N];
        *first_vector_mut(tail_mut(&mut self.items, at)) = *first_vector::<_, N>(items);
    }

    /// Replaces the contents with the first `rows` rows. `items` gives those of the vector that starts at a row.
    #[inline(always)]
    pub fn fill<L: Lanes>(&mut self, rows: usize, mut items: impl FnMut(usize) -> L::Ints) {
        assert!(rows <= BLOCK, "more rows than a block has");
        for at in (0..rows.div_ceil(L::WIDTH)).map(|vector| vector * L::WIDTH) {
            L::Ints::ramp(at).store(tail_mut(&mut self.rows, at));
            items(at).store(tail_mut(&mut self.items, at));
        }
        self.len = rows;
    }

    /// Keeps the pairs for which `test` sets the bit of their lane.
    #[inline(always)]
    pub fn retain<L: Lanes>(&mut self, mut test: impl FnMut(Group<'_, L::Ints>) -> u32) {
        let vectors = self.pad::<L>();
        let mut keep = [0_u16; VECTORS_AT_ONCE];
        let mut len = 0;
        for first in (0..vectors).step_by(VECTORS_AT_ONCE) {
            let keep = &mut keep[..VECTORS_AT_ONCE.min(vectors - first)];
            for (vector, keep) in (first..).zip(&mut *keep) {
                *keep = test(self.group::<L>(vector)) as u16;
            }
            let last = keep.len() - 1;
            keep[last] &= L::first_lanes(self.len - (first + last) * L::WIDTH) as u16;
            for (vector, &keep) in (first..).zip(&*keep) {
                let Group { rows, items, .. } = self.group::<L>(vector);
                len = self.put_lanes(len, keep.into(), rows.vector(), items.vector());
            }
        }
        self.len = len;
    }

    /// Replaces each vector of items.
    #[inline(always)]
    pub fn replace_items<L: Lanes>(&mut self, replacement: impl Fn(Listed<'_, L::Ints>) -> L::Ints) {
        for vector in 0..self.pad::<L>() {
            let Group { at, items, .. } = self.group::<L>(vector);
            replacement(items).store(tail_mut(&mut self.items, at));
        }
    }

    /// Calls `visit` with each vector of pairs, and how many of its lanes count. The others repeat the last pair.
    #[inline(always)]
    pub fn for_each<L: Lanes>(&mut self, mut visit: impl FnMut(Group<'_, L::Ints>, usize)) {
        for vector in 0..self.pad::<L>() {
            visit(self.group::<L>(vector), L::WIDTH.min(self.len - vector * L::WIDTH));
        }
    }

    /// Empties the list, and yields the pairs that it held.
    #[inline(always)]
    pub fn take(&mut self) -> impl ExactSizeIterator<Item = (u32, u32)> {
        let len = core::mem::take(&mut self.len);
        self.rows[..len].iter().zip(&self.items[..len]).map(|(&row, &item)| (row, item))
    }

    /// Fills the last vector with copies of the last pair, and returns the number of vectors.
    #[inline(always)]
    fn pad<L: Lanes>(&mut self) -> usize {
        let len = self.len;
        assert!(len <= BLOCK, "a list past its capacity");
        if let Some(last) = len.checked_sub(1) {
            L::Ints::splat(self.rows[last]).store(tail_mut(&mut self.rows, len));
            L::Ints::splat(self.items[last]).store(tail_mut(&mut self.items, len));
        }
        len.div_ceil(L::WIDTH)
    }

    #[inline(always)]
    fn group<L: Lanes>(&self, vector: usize) -> Group<'_, L::Ints> {
        let at = vector * L::WIDTH;
        Group { at, rows: Listed::new(tail(&self.rows, at)), items: Listed::new(tail(&self.items, at)) }
    }
}

/// A column from `at` on. Indexing the array itself takes another call in a build that is optimised for size.
#[inline(always)]
fn tail(column: &[u32], at: usize) -> &[u32] {
    &column[at..]
}

#[inline(always)]
fn tail_mut(column: &mut [u32], at: usize) -> &mut [u32] {
    &mut column[at..]
}
