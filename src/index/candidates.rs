//! The list that passes pairs from one stage to the next.

use super::TILE;
use crate::lanes::{Ints, Lanes, MAX_WIDTH};

/// Up to a tile of pairs: a row of the tile, and a cell at first or a rectangle's id later.
///
/// A stage writes a whole vector and then counts only the lanes that it keeps, so it never branches on the data. The
/// places past the tile's size are for the lanes that spill over.
pub(crate) struct Candidates {
    pub rows: [u32; TILE + MAX_WIDTH],
    pub ids: [u32; TILE + MAX_WIDTH],
    pub len: usize,
}

/// One vector's worth of [`Candidates`].
#[derive(Clone, Copy)]
pub(crate) struct Group<'a> {
    pub rows: &'a [u32],
    pub ids: &'a [u32],
    /// How many lanes hold a pair. The others repeat the last one.
    pub len: usize,
}

impl Group<'_> {
    /// A bit for each lane that holds a pair.
    #[inline(always)]
    pub fn live(&self) -> u32 {
        (1 << self.len) - 1
    }
}

impl Candidates {
    pub const fn new() -> Self {
        Self { rows: [0; _], ids: [0; _], len: 0 }
    }

    /// How many more pairs fit.
    #[inline(always)]
    pub fn room(&self) -> usize {
        TILE - self.len
    }

    #[inline(always)]
    pub fn push(&mut self, row: usize, id: u32) {
        self.appender().push_if(true, row, id);
    }

    #[inline(always)]
    pub fn appender(&mut self) -> Appender<'_> {
        Appender { len: self.len, list: self }
    }

    /// Empties the list, and yields the pairs that it held.
    #[inline(always)]
    pub fn take(&mut self) -> impl Iterator<Item = (u32, u32)> {
        let len = core::mem::take(&mut self.len);
        self.rows[..len].iter().zip(&self.ids[..len]).map(|(&row, &id)| (row, id))
    }

    /// The same a vector at a time.
    #[inline(always)]
    pub fn drain<L: Lanes>(&mut self) -> impl Iterator<Item = Group<'_>> {
        let len = core::mem::take(&mut self.len);
        if let Some(last) = len.checked_sub(1) {
            let (row, id) = (self.rows[last], self.ids[last]);
            self.rows[len..][..L::WIDTH].fill(row);
            self.ids[len..][..L::WIDTH].fill(id);
        }
        let end = len.next_multiple_of(L::WIDTH);
        let groups = self.rows[..end].chunks_exact(L::WIDTH).zip(self.ids[..end].chunks_exact(L::WIDTH));
        groups.enumerate().map(move |(at, (rows, ids))| Group { rows, ids, len: (len - at * L::WIDTH).min(L::WIDTH) })
    }
}

/// Adds to a list with the length in a register, and stores that when dropped.
pub(crate) struct Appender<'a> {
    list: &'a mut Candidates,
    len: usize,
}

impl Appender<'_> {
    #[inline(always)]
    pub fn push_if(&mut self, keep: bool, row: usize, id: u32) {
        (self.list.rows[self.len], self.list.ids[self.len]) = (row as u32, id);
        self.len += usize::from(keep);
    }

    /// Adds the lanes whose bit is set in `keep`.
    #[inline(always)]
    pub fn push_lanes<I: Ints>(&mut self, keep: u32, rows: I, ids: I) {
        assert!(self.len <= TILE);
        rows.pack(keep).store(&mut self.list.rows[self.len..]);
        ids.pack(keep).store(&mut self.list.ids[self.len..]);
        self.len += keep.count_ones() as usize;
    }

    /// Adds the pairs of `group` whose bit is set in `keep`.
    #[inline(always)]
    pub fn push_group<L: Lanes>(&mut self, keep: u32, group: Group<'_>) {
        self.push_lanes(keep & group.live(), L::Ints::load(group.rows), L::Ints::load(group.ids));
    }
}

impl Drop for Appender<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        self.list.len = self.len;
    }
}
