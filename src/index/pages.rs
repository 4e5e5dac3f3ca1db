//! An endless plane of cells, in memory only where something is.
//!
//! The plane is cut into square *pages*. A directory says where the cells of each page are. A page with nothing in it
//! points to the void page, which is number 0 and never changes. So a level has no border: it may be sparse, grow in
//! any direction, or drift for ever. A page that loses its last user is used again.
//!
//! The directory wraps around, and stores no keys. Each row of pages starts 0.618 of the directory after the last. That
//! golden section keeps the pages of a compact level in different slots. Pages far apart may share a slot, and then
//! share their cells.

use alloc::vec::Vec;
use core::num::Wrapping;

use crate::lanes::{Indices, Ints};
use crate::memory;

/// A page or a list could not be added, for lack of budget or of memory.
#[derive(Clone, Copy, Debug)]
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
}

/// What a loop needs to find cells, small enough for it to keep in registers.
#[derive(Clone, Copy)]
pub(super) struct Directory<'a, const SIDE_BITS: usize> {
    slots: &'a [u32],
    stride: u32,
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
        let last_slot = I::splat(self.slots.len() as u32 - 1);
        let last_line = I::splat((1 << SIDE_BITS) - 1);
        Address {
            slot: ((column >> SIDE_BITS) + (row >> SIDE_BITS) * I::splat(self.stride)) & last_slot,
            within_page: (row & last_line) << SIDE_BITS | column & last_line,
        }
    }

    #[inline(always)]
    pub fn cell<I: Ints>(self, address: Address<I>) -> I {
        self.first_cell(address.slot) + address.within_page
    }

    /// The number of the first cell of the page that a slot names.
    #[inline(always)]
    pub fn first_cell<I: Ints>(self, slot: impl Indices<I>) -> I {
        slot.gather(self.slots)
    }
}

impl<const SIDE_BITS: usize> Pages<SIDE_BITS> {
    pub const SIDE: u32 = 1 << SIDE_BITS;
    pub const CELLS: usize = 1 << (2 * SIDE_BITS);
    /// With fewer slots for each page than this, even a compact level has pages that share one.
    const MIN_SLOTS_PER_PAGE: usize = 3;
    /// Keeps the number of any bit of any cell within a `u32`.
    const MAX_CELLS: usize = 1 << 28;

    pub fn with_slots(slots: usize) -> Result<Self, Full> {
        let slots = slots.clamp(64, 1 << 26).next_power_of_two();
        let stride = (slots as f64 * 0.618_033_988_75) as u32 | 1;
        let directory = memory::repeated(0, slots)?;
        let users = memory::repeated(0, 1)?;
        Ok(Self { directory, stride, users, spare: 0, in_use: 0 })
    }

    /// How many claims a page has.
    #[inline]
    pub fn users(&self, page: usize) -> u32 {
        self.users[page]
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
        Directory { slots: &self.directory, stride: self.stride }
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

    /// A cell's position among the cells of all slots, used or not. Unlike its number, this takes no look at the
    /// directory.
    #[inline(always)]
    pub fn position(&self, column: u32, row: u32) -> usize {
        let [slot, within_page] = self.address(column, row);
        slot * Self::CELLS + within_page
    }

    /// Makes the first claims of a new directory, one for each of some [positions](Self::position). Replaces each
    /// position with the number of its cell, and returns how many times each cell occurs.
    pub fn claim_all(&mut self, positions: &mut [u32], most: usize) -> Result<Vec<u32>, Full> {
        for position in &mut *positions {
            *position =
                self.first_cell_or_new(*position as usize / Self::CELLS, most)? + *position % Self::CELLS as u32;
        }
        let mut counts = memory::repeated(0, self.cells())?;
        positions.iter().for_each(|&cell| counts[cell as usize] += 1);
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
            self.directory[slot] = 0;
            self.users[page] = self.spare;
            self.spare = page as u32;
            self.in_use -= 1;
            page * Self::CELLS
        })
    }

    #[cold]
    fn add_page(&mut self, most: usize) -> Result<u32, Full> {
        let capacity = most.min(self.directory.len() / Self::MIN_SLOTS_PER_PAGE).min(Self::MAX_CELLS / Self::CELLS - 1);
        if self.in_use >= capacity {
            return Err(Full);
        }
        if self.spare == 0 {
            memory::reserve_tightly(&mut self.users, 1)?;
            self.spare = self.users.len() as u32;
            self.users.push(0);
        }
        let page = self.spare;
        self.spare = core::mem::take(&mut self.users[page as usize]);
        self.in_use += 1;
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
        pages.map(|&first| self.users[first as usize / Self::CELLS] as usize).sum()
    }
}
