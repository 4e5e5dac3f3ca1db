//! An endless plane of cells, in memory only where something is.
//!
//! The plane is cut into square *pages*. A directory says where each page's cells are, and names the void page, which
//! is number 0 and never changes, for all that have none. So a level has no border: it may be sparse, grow in any
//! direction, or drift for ever, and a page that loses its last user is used again.
//!
//! The directory wraps around, and stores no keys. Its rows start a golden section apart, which keeps the pages of a
//! compact level from each other. Pages far apart may share a slot, and then share their cells.
//!
//! A compact level may have a *block* of pages that lie row by row in memory, and stay for good. There a cell is found
//! with no look at the directory.

use alloc::vec::Vec;
use core::num::Wrapping;

use crate::lanes::{Indices, Ints, Lanes};
use crate::memory;

/// A page or a list could not be added, for lack of budget or of memory.
#[derive(Debug)]
pub(super) struct Full;

impl From<crate::Error> for Full {
    fn from(_: crate::Error) -> Self {
        Self
    }
}

/// Pages of `2^SIDE_BITS` cells each way. The cells themselves are the caller's.
#[derive(Clone)]
pub(super) struct Pages<const SIDE_BITS: usize> {
    /// For each slot, the number of its page's first cell. The length is a power of two.
    directory: Vec<u32>,
    /// The step in slots from one row of pages to the next.
    stride: u32,
    /// For each page, how many times it has been claimed. For a spare one, the next spare or 0.
    users: Vec<u32>,
    spare: u32,
    in_use: usize,
    block: Block,
}

/// The cells of the pages from number 1 on.
#[derive(Clone, Copy, Default)]
struct Block {
    first: [u32; 2],
    /// In pages.
    size: [u32; 2],
}

/// What a loop needs to find cells, small enough for it to keep in registers.
#[derive(Clone, Copy)]
pub(super) struct Directory<'a, const SIDE_BITS: usize> {
    slots: &'a [u32],
    stride: u32,
    block: Block,
}

/// A cell before its page has been looked up.
#[derive(Clone, Copy)]
pub(super) struct Address<I> {
    pub slot: I,
    pub within_page: I,
}

impl<const SIDE_BITS: usize> Directory<'_, SIDE_BITS> {
    #[inline(always)]
    pub fn slots(self) -> usize {
        self.slots.len()
    }

    #[inline(always)]
    pub fn address<I: Ints>(self, column: I, row: I) -> Address<I> {
        let (last_slot, last_line) = (I::splat(self.slots.len() as u32 - 1), I::splat((1 << SIDE_BITS) - 1));
        Address {
            slot: ((column >> SIDE_BITS) + (row >> SIDE_BITS) * I::splat(self.stride)) & last_slot,
            within_page: (row & last_line) << SIDE_BITS | column & last_line,
        }
    }

    #[inline(always)]
    pub fn cell<I: Ints>(self, address: Address<I>) -> I {
        self.first_cell(address.slot) + address.within_page
    }

    /// Of the page that a slot names.
    #[inline(always)]
    pub fn first_cell<I: Ints>(self, slot: impl Indices<I>) -> I {
        slot.gather(self.slots)
    }

    /// The number of the cell in a column and a row, which is quickest if all are in the block.
    #[inline(always)]
    pub fn find<L: Lanes>(self, [column, row]: [L::Ints; 2]) -> L::Ints {
        let (Block { first, size: [width, height] }, address) = (self.block, self.address(column, row));
        // A line before the first wraps around, and is then far past the last.
        let across = (column + L::Ints::splat(first[0].wrapping_neg())) >> SIDE_BITS;
        let up = (row + L::Ints::splat(first[1].wrapping_neg())) >> SIDE_BITS;
        if L::any(!(L::ints_lt(across, L::Ints::splat(width)) & L::ints_lt(up, L::Ints::splat(height)))) {
            return self.cell(address);
        }
        (up * L::Ints::splat(width) + across + L::Ints::splat(1)) << (2 * SIDE_BITS) | address.within_page
    }
}

impl<const SIDE_BITS: usize> Pages<SIDE_BITS> {
    pub const SIDE: u32 = 1 << SIDE_BITS;
    pub const CELLS: usize = 1 << (2 * SIDE_BITS);
    /// With fewer slots for each page than this, even a compact level has pages that share one.
    const LEAST_SLOTS_PER_PAGE: usize = 3;
    /// Keeps the number of any bit of any cell within a `u32`.
    const MOST_CELLS: usize = 1 << 28;

    pub fn with_slots(slots: usize) -> Result<Self, Full> {
        let slots = slots.clamp(64, 1 << 26).next_power_of_two();
        let stride = (slots as f64 * 0.618_033_988_75) as u32 | 1;
        let (directory, users) = (memory::repeated(0, slots)?, memory::repeated(0, 1)?);
        Ok(Self { directory, stride, users, spare: 0, in_use: 0, block: Block::default() })
    }

    /// The same with a block of all the pages from the cell `first` to the cell `last`. That fails if they are more than
    /// `most`, or if two would share a slot.
    pub fn with_block(slots: usize, first: [u32; 2], last: [u32; 2], most: usize) -> Result<Self, Full> {
        let (mut pages, first) = (Self::with_slots(slots)?, first.map(|first| first & !(Self::SIDE - 1)));
        let size @ [width, height] = [0, 1].map(|axis| (last[axis] - first[axis]) / Self::SIDE + 1);
        for (across, up) in (0..height).flat_map(|up| (0..width).map(move |across| (across, up))) {
            let cell = pages.claim(first[0] + across * Self::SIDE, first[1] + up * Self::SIDE, most)?;
            if pages.users[cell / Self::CELLS] > 1 {
                return Err(Full);
            }
        }
        Ok(Self { block: Block { first, size }, ..pages })
    }

    /// How many claims the page of a cell has, beside that of the block.
    #[inline]
    pub fn users_of(&self, cell: usize) -> u32 {
        let (page, [width, height]) = (cell / Self::CELLS, self.block.size);
        self.users[page] - u32::from(page <= (width * height) as usize)
    }

    #[inline]
    pub fn in_use(&self) -> usize {
        self.in_use
    }

    /// The number of cells that the caller must have, those of void and spare pages included.
    pub fn cells(&self) -> usize {
        self.users.len() * Self::CELLS
    }

    #[inline(always)]
    pub fn directory(&self) -> Directory<'_, SIDE_BITS> {
        Directory { slots: &self.directory, stride: self.stride, block: self.block }
    }

    /// The number of the cell in a column and a row.
    #[inline(always)]
    pub fn cell<I: Ints>(&self, column: I, row: I) -> I {
        self.directory().cell(self.directory().address(column, row))
    }

    /// The same for a cell whose page is to stay until it is released. If there is no page yet, one is added unless
    /// `most` are in use.
    #[inline(always)]
    pub fn claim(&mut self, column: u32, row: u32, most: usize) -> Result<usize, Full> {
        let [slot, within_page] = self.address(column, row);
        let first = self.first_cell_or_new(slot, most)? as usize;
        self.users[first / Self::CELLS] += 1;
        Ok(first + within_page)
    }

    /// A number for a cell that takes no look at the directory: how many cells all slots have before it.
    #[inline(always)]
    pub fn place(&self, column: u32, row: u32) -> usize {
        let [slot, within_page] = self.address(column, row);
        slot * Self::CELLS + within_page
    }

    /// The first claims of all, on some [places](Self::place). Turns those into the numbers of their cells, and returns how
    /// many times each cell is among them.
    pub fn claim_all(&mut self, places: &mut [u32], most: usize) -> Result<Vec<u32>, Full> {
        for place in &mut *places {
            *place = self.first_cell_or_new(*place as usize / Self::CELLS, most)? + *place % Self::CELLS as u32;
        }
        let mut counts = memory::repeated(0, self.cells())?;
        places.iter().for_each(|&cell| counts[cell as usize] += 1);
        self.users.iter_mut().zip(counts.chunks(Self::CELLS)).for_each(|(users, counts)| *users = counts.iter().sum());
        Ok(counts)
    }

    #[inline(always)]
    fn first_cell_or_new(&mut self, slot: usize, most: usize) -> Result<u32, Full> {
        if self.directory[slot] == 0 {
            self.directory[slot] = self.add_page(most)? * Self::CELLS as u32;
        }
        Ok(self.directory[slot])
    }

    /// Undoes one claim. If that was the page's last, returns the number of its first cell.
    pub fn release(&mut self, column: u32, row: u32) -> Option<usize> {
        let [slot, _] = self.address(column, row);
        let page = self.directory[slot] as usize / Self::CELLS;
        debug_assert!(page > 0, "a page was released that nothing had claimed");
        self.users[page] -= 1;
        (self.users[page] == 0).then(|| {
            (self.directory[slot], self.users[page]) = (0, self.spare);
            (self.spare, self.in_use) = (page as u32, self.in_use - 1);
            page * Self::CELLS
        })
    }

    #[cold]
    fn add_page(&mut self, most: usize) -> Result<u32, Full> {
        let room = most.min(self.directory.len() / Self::LEAST_SLOTS_PER_PAGE).min(Self::MOST_CELLS / Self::CELLS - 1);
        if self.in_use >= room {
            return Err(Full);
        }
        if self.spare == 0 {
            memory::reserve_tightly(&mut self.users, 1)?;
            self.spare = self.users.len() as u32;
            self.users.push(0);
        }
        let page = self.spare;
        (self.spare, self.in_use) = (core::mem::take(&mut self.users[page as usize]), self.in_use + 1);
        Ok(page)
    }

    #[inline(always)]
    fn address(&self, column: u32, row: u32) -> [usize; 2] {
        let Address { slot, within_page } = self.directory().address(Wrapping(column), Wrapping(row));
        [slot.0 as usize, within_page.0 as usize]
    }

    /// The number of claims that have not been released.
    #[cfg(test)]
    pub fn claims(&self) -> usize {
        let pages = self.directory.iter().filter(|&&first| first != 0);
        assert_eq!(pages.clone().count(), self.in_use);
        pages.map(|&first| self.users_of(first as usize) as usize).sum()
    }
}
