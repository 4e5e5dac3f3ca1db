//! A list of rectangles for each cell.
//!
//! Rectangles are grown by the reach before they go in, so a circle no larger than that needs only the cell of its
//! centre. Lists are sorted, so its candidates come out in order.

use alloc::vec::Vec;
use core::iter;

use super::Region;
use super::lattice::{Lattice, clear_cell_bits, set_cell_bits};
use crate::lanes::{Ints, MAX_WIDTH};
use crate::{Error, memory};

/// The most cells that a rectangle may cover. A larger one goes to a coarser grid, which bounds the cost of an edit.
pub(super) const MOST_CELLS: f32 = 1024.0;

/// Where a cell's list is in the pool: its start in the high 26 bits, and its length in the low 6.
#[derive(Clone, Copy, Default)]
pub(super) struct Span(pub u32);

impl Span {
    /// The length of a cell that has given up its list, because that grew too long or had no room. The tree answers for
    /// such a cell, so a grid never fails and never outgrows its budget.
    pub const CROWDED: usize = 63;
    const POOL_LIMIT: usize = 1 << 26;

    fn new(start: usize, len: usize) -> Self {
        Self((start << 6 | len) as u32)
    }

    #[inline(always)]
    pub fn start(self) -> usize {
        self.0 as usize >> 6
    }

    #[inline(always)]
    pub fn len(self) -> usize {
        self.0 as usize & Self::CROWDED
    }

    /// A bit for each span whose length is not zero.
    #[inline(always)]
    pub fn occupied<I: Ints>(spans: I) -> u32 {
        I::splat(1).le(spans & I::splat(Self::CROWDED as u32))
    }
}

#[derive(Clone)]
pub(super) struct Grid {
    pub lattice: Lattice,
    /// A set bit for each dot that a listed rectangle covers, and perhaps some that a removed one did.
    pub bitmap: Vec<u32>,
    pub lists: Lists,
    /// How many rectangles the grid holds.
    pub len: usize,
}

impl Grid {
    /// A grid of at most `bytes` bytes.
    pub fn new(lattice: Lattice, bytes: usize, rects: &[(u32, Region)]) -> Result<Self, Error> {
        let cells = lattice.cells() as usize;
        let mut bitmap = memory::collect(lattice.bitmap_words(), iter::repeat(0))?;
        let mut spans = memory::collect(cells, iter::repeat(Span::default()))?;
        for (_, region) in rects {
            lattice.cover(region, |cell, bits| {
                set_cell_bits(&mut bitmap, cell, bits);
                spans[cell].0 += u32::from(spans[cell].len() < Span::CROWDED);
            });
        }
        let limit = (bytes.saturating_sub(cells * Self::CELL_BYTES) / size_of::<u32>()).min(Span::POOL_LIMIT);
        let mut lists = Lists::with_room_for(spans, limit)?;
        for (id, region) in rects {
            lattice.cover(region, |cell, _| lists.append(cell, *id));
        }
        Ok(Self { lattice, bitmap, lists, len: rects.len() })
    }

    /// A span and 16 bits.
    pub const CELL_BYTES: usize = size_of::<Span>() + size_of::<u16>();

    pub fn insert(&mut self, id: u32, region: &Region) {
        self.len += 1;
        self.lattice.cover(region, |cell, bits| {
            set_cell_bits(&mut self.bitmap, cell, bits);
            self.lists.rewrite(cell, id, true);
        });
    }

    /// `region` must be the one that `id` went in with.
    pub fn remove(&mut self, id: u32, region: &Region) {
        self.len -= 1;
        self.lattice.cover(region, |cell, _| {
            self.lists.rewrite(cell, id, false);
            if self.lists.spans[cell].len() == 0 {
                clear_cell_bits(&mut self.bitmap, cell);
            }
        });
    }
}

/// Whether a rectangle is small enough for a grid on this lattice. Only the part inside the lattice counts, so a vast
/// floor under a level fits.
#[inline]
pub(super) fn fits(lattice: &Lattice, region: &Region) -> bool {
    region.size().cells(lattice.cells_per_unit()) <= MOST_CELLS
        || lattice.dots(region.bounds).cells() as f32 <= MOST_CELLS
}

/// The cells' lists, packed into one pool. A list that changes its length moves, and leaves its place to the next list
/// of that length.
#[derive(Clone)]
pub(super) struct Lists {
    pub spans: Vec<Span>,
    /// Ends in [`MAX_WIDTH`] spare places, so that a whole vector can be read from the start of any list.
    pub pool: Vec<u32>,
    limit: usize,
    /// For each length, the first of a chain of vacant places. Each holds the start of the next.
    vacant: [u32; Span::CROWDED],
}

const END_OF_CHAIN: u32 = u32::MAX;

impl Lists {
    /// Empty lists, each with room for the length that its span comes with.
    fn with_room_for(mut spans: Vec<Span>, limit: usize) -> Result<Self, Error> {
        let mut end = 0;
        for span in &mut spans {
            let room = span.len();
            if room < Span::CROWDED && end + room < limit {
                *span = Span::new(end, 0);
                end += room;
            } else {
                *span = Span::new(0, if room == 0 { 0 } else { Span::CROWDED });
            }
        }
        let pool = memory::collect(end + MAX_WIDTH, iter::repeat(0))?;
        Ok(Self { spans, pool, limit, vacant: [END_OF_CHAIN; _] })
    }

    /// Adds an id to a list that has room for it.
    #[inline(always)]
    fn append(&mut self, cell: usize, id: u32) {
        let span = &mut self.spans[cell];
        if span.len() < Span::CROWDED {
            // Carrying the larger id along keeps the list sorted with no branch on the ids.
            let list = span.start()..span.start() + span.len();
            self.pool[list.end] = self.pool[list.clone()]
                .iter_mut()
                .fold(id, |id, listed| core::mem::replace(listed, id.min(*listed)).max(id));
            span.0 += 1;
        }
    }

    /// Adds `id` to a list, or takes it out.
    fn rewrite(&mut self, cell: usize, id: u32, add: bool) {
        let (start, len) = (self.spans[cell].start(), self.spans[cell].len());
        if len == Span::CROWDED {
            return;
        }
        let old = &self.pool[start..start + len];
        let at = old.partition_point(|&other| other < id);
        let new_len = if add { len + 1 } else { len - 1 };
        self.spans[cell] = match self.claim(new_len) {
            Some(new_start) => {
                let (old_rest, new_rest) = (at + usize::from(!add), at + usize::from(add));
                self.pool.copy_within(start..start + at, new_start);
                self.pool.copy_within(start + old_rest..start + len, new_start + new_rest);
                if add {
                    self.pool[new_start + at] = id;
                }
                Span::new(new_start, new_len)
            }
            None => Span::new(0, Span::CROWDED),
        };
        if len > 0 {
            self.pool[start] = core::mem::replace(&mut self.vacant[len], start as u32);
        }
    }

    /// The start of a vacant place for `len` ids.
    fn claim(&mut self, len: usize) -> Option<usize> {
        let reused = *self.vacant.get(len)?;
        if len == 0 {
            return Some(0);
        }
        if reused != END_OF_CHAIN {
            self.vacant[len] = self.pool[reused as usize];
            return Some(reused as usize);
        }
        let start = self.pool.len() - MAX_WIDTH;
        // The eighth is what growing the pool may add.
        (start + start / 8 + len < self.limit).then_some(())?;
        memory::reserve_tightly(&mut self.pool, len).ok()?;
        self.pool.resize(start + len + MAX_WIDTH, 0);
        Some(start)
    }
}
