//! The list that passes pairs from one stage to the next.

use super::TILE;
use crate::lanes::{Ints, Lanes, MAX_WIDTH};

/// Up to a tile of pairs: a row of the tile, and a cell at first or a rectangle's id later.
///
/// A stage writes a whole vector and then counts only the lanes that it keeps, so it never branches on the data. The
/// places past the tile's size are for the lanes that spill over.
///
/// Deciding and packing are separate loops. Two short chains of dependent instructions overlap far better from one
/// vector to the next than one long chain does.
#[repr(C, align(32))]
pub(crate) struct Candidates {
    pub rows: [u32; TILE + MAX_WIDTH],
    pub ids: [u32; TILE + MAX_WIDTH],
    /// For each vector, a bit for each lane to keep.
    keep: [u8; TILE],
    pub len: usize,
}

/// One vector's worth of [`Candidates`].
#[derive(Clone, Copy)]
pub(crate) struct Group<'a> {
    /// The position of the first lane in the list.
    pub at: usize,
    pub rows: &'a [u32],
    pub ids: &'a [u32],
}

impl Candidates {
    pub const fn new() -> Self {
        Self { rows: [0; _], ids: [0; _], len: 0, keep: [0; _] }
    }

    /// How many more pairs fit.
    #[inline(always)]
    pub fn room(&self) -> usize {
        TILE - self.len
    }

    #[inline(always)]
    pub fn push(&mut self, row: usize, id: u32) {
        (self.rows[self.len], self.ids[self.len]) = (row as u32, id);
        self.len += 1;
    }

    /// Adds the lanes whose bit is set in `keep`.
    #[inline(always)]
    pub fn push_lanes<I: Ints>(&mut self, keep: u32, rows: I, ids: I) {
        let (order, count) = I::kept_lanes(keep);
        self.put(self.len, rows.permute(order), ids.permute(order));
        self.len += count;
    }

    /// Pairs `row` with each of the first `N` ids, in the places from `at` on. The caller counts them.
    #[inline(always)]
    pub fn put_list<const N: usize>(&mut self, at: usize, row: u32, ids: &[u32]) {
        self.rows[at..at + N].fill(row);
        self.ids[at..at + N].copy_from_slice(&ids[..N]);
    }

    /// Replaces the contents with some of the first `rows` rows. `choose` gives the ids of the vector that starts at a
    /// row, and a bit for each lane to keep.
    #[inline(always)]
    pub fn select<L: Lanes>(&mut self, rows: usize, choose: impl FnMut(usize) -> (L::Ints, u32)) {
        self.select_twice::<L>(rows, choose, |_| u32::MAX);
    }

    /// The same with a second test, for one that reads the ids from memory.
    #[inline(always)]
    pub fn select_twice<L: Lanes>(
        &mut self,
        rows: usize,
        mut choose: impl FnMut(usize) -> (L::Ints, u32),
        confirm: impl Fn(&[u32]) -> u32,
    ) {
        let vectors = rows.min(TILE).div_ceil(L::WIDTH);
        for vector in 0..vectors {
            let (ids, keep) = choose(vector * L::WIDTH);
            ids.store(&mut self.ids[vector * L::WIDTH..]);
            self.keep[vector] = keep as u8;
        }
        for vector in 0..vectors {
            self.keep[vector] &= confirm(self.group::<L>(vector).ids) as u8;
        }
        self.pack::<L>(
            vectors,
            #[inline(always)]
            |_, at, order| L::Ints::splat(at as u32) + order,
        );
    }

    /// Keeps the pairs for which `test` sets the bit of their lane.
    #[inline(always)]
    pub fn retain<L: Lanes>(&mut self, mut test: impl FnMut(Group<'_>) -> u32) {
        let vectors = self.pad::<L>();
        for vector in 0..vectors {
            self.keep[vector] = test(self.group::<L>(vector)) as u8;
        }
        if !self.len.is_multiple_of(L::WIDTH) {
            self.keep[vectors - 1] &= (1 << (self.len % L::WIDTH)) - 1;
        }
        self.pack::<L>(
            vectors,
            #[inline(always)]
            |list, at, order| L::Ints::load(&list.rows[at..]).permute(order),
        );
    }

    /// The pairs a vector at a time. Lanes past the end repeat the last pair.
    #[inline(always)]
    pub fn groups<L: Lanes>(&mut self) -> impl Iterator<Item = Group<'_>> {
        let (vectors, list) = (self.pad::<L>(), &*self);
        (0..vectors).map(
            #[inline(always)]
            move |vector| list.group::<L>(vector),
        )
    }

    /// Empties the list, and yields the pairs that it held.
    #[inline(always)]
    pub fn take(&mut self) -> impl ExactSizeIterator<Item = (u32, u32)> {
        let len = core::mem::take(&mut self.len);
        self.rows[..len].iter().zip(&self.ids[..len]).map(|(&row, &id)| (row, id))
    }

    /// Fills the last vector with copies of the last pair, and returns the number of vectors.
    #[inline(always)]
    fn pad<L: Lanes>(&mut self) -> usize {
        let len = self.len.min(TILE);
        if let Some(last) = len.checked_sub(1) {
            L::Ints::splat(self.rows[last]).store(&mut self.rows[len..]);
            L::Ints::splat(self.ids[last]).store(&mut self.ids[len..]);
        }
        len.div_ceil(L::WIDTH)
    }

    #[inline(always)]
    fn group<L: Lanes>(&self, vector: usize) -> Group<'_> {
        let at = vector * L::WIDTH;
        Group { at, rows: &self.rows[at..][..L::WIDTH], ids: &self.ids[at..][..L::WIDTH] }
    }

    /// Moves the lanes to keep to the front. `rows` gives the rows of some lanes of the vector at a position.
    #[inline(always)]
    fn pack<L: Lanes>(&mut self, vectors: usize, rows: impl Fn(&Self, usize, L::Ints) -> L::Ints) {
        let mut len = 0;
        for vector in 0..vectors {
            let (at, (order, count)) = (vector * L::WIDTH, L::Ints::kept_lanes(self.keep[vector].into()));
            self.put(len, rows(self, at, order), L::Ints::load(&self.ids[at..]).permute(order));
            len += count;
        }
        self.len = len;
    }

    #[inline(always)]
    fn put<I: Ints>(&mut self, at: usize, rows: I, ids: I) {
        assert!(at <= TILE);
        rows.store(&mut self.rows[at..]);
        ids.store(&mut self.ids[at..]);
    }
}
