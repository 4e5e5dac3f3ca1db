//! A list of colliders for each cell, and a bit for each subcell that says whether any comes near it.
//!
//! Colliders are grown by the reach before they go in, so a box no larger than that needs only the cell of its centre.
//! Most are dismissed by the bitmap, which is small enough to stay in cache.

mod lattice;
mod lists;

use alloc::vec::Vec;
use core::num::Wrapping;

use super::footprint::Footprint;
use super::pages::{Address, Directory, Full, Pages};
use crate::geometry::{Aabb, Vec2};
use crate::lanes::{Indices, Ints, Lanes};
use crate::memory;
use crate::pipeline::work::{self, Work};

use lists::POOL_LIMIT;

pub(super) use lattice::Lattice;
pub(super) use lists::{Lists, READ_AHEAD, Span};

/// The most cells that a collider may cover. A larger one goes to a coarser grid, which bounds the cost of an edit.
const MAX_CELLS: f32 = 1024.0;

/// A longer list would hold up the other lanes of a vector. A cell in a mass of tiles has up to nine.
const LONGEST_VISIT: u32 = 12;

/// About how many cells a collider covers.
const USUAL_CELLS: usize = 8;

const PAGE_SIDE_BITS: usize = 3;
type GridPages = Pages<PAGE_SIDE_BITS>;

/// The memory that a cell takes: a span, and 16 bits of the bitmap for each of the slots that its page has.
pub(super) const CELL_BYTES: usize = size_of::<u32>() + size_of::<u16>();
const PAGE_BYTES: usize = GridPages::CELLS * CELL_BYTES;
/// The directory's slots for each page that a new grid may have, which lets it grow by a third.
const SLOTS_PER_PAGE: usize = 4;
/// A subcell's number is its slot, then its cell within the page, then its index in that cell.
const CELL_BITS: usize = 4;
const PAGE_BITS: usize = CELL_BITS + GridPages::CELLS.ilog2() as usize;
/// Keeps the number of any subcell, and of the one after the last, within a `u32`.
const MAX_SLOTS: usize = 1 << (31 - PAGE_BITS);

/// What a grid is made for.
#[derive(Clone, Copy)]
pub(super) struct Layout {
    pub lattice: Lattice,
    /// The usual distance from a collider to the next.
    pub spacing: f32,
    /// The shorter side of a usual collider.
    pub thickness: f32,
    /// The largest half size of a box that needs only the cell of its centre.
    pub reach: f32,
    /// How far along an axis a collider may move during a step and still be found.
    pub motion_margin: f32,
}

impl Layout {
    /// What colliders are grown by.
    #[inline]
    pub fn margin(&self) -> f32 {
        self.reach + self.motion_margin
    }

    /// Whether a footprint is small enough for the grid.
    #[inline]
    pub fn takes(&self, footprint: &Footprint) -> bool {
        footprint.size().cells(self.lattice.cells_per_unit()) <= MAX_CELLS
    }
}

#[derive(Clone)]
pub(super) struct Grid {
    pub layout: Layout,
    pages: GridPages,
    /// A set bit for each subcell that a listed collider covers, and perhaps some that a removed one did. It has bits
    /// for every slot, so that dismissing a circle takes no look at the directory.
    bitmap: Vec<u32>,
    pub lists: Lists,
    /// How many colliders the grid holds.
    pub len: usize,
}

impl Grid {
    /// A grid of those `ids` that are small enough, which replace the contents of `taken`. All are within `bounds`. Its
    /// pages take at most `bytes`, and so do its lists.
    pub fn new(
        layout: Layout,
        bytes: usize,
        bounds: Aabb,
        ids: &[u32],
        footprint_of: impl Fn(u32) -> Footprint,
        taken: &mut Vec<u32>,
    ) -> Result<Self, Full> {
        work::count(Work::Regridded, ids.len());
        let pages_along = |length: f32| {
            (length + 2.0 * layout.margin()) * layout.lattice.cells_per_unit() / GridPages::SIDE as f32 + 2.0
        };
        let most_pages =
            (pages_along(bounds.size().x) * pages_along(bounds.size().y)).smaller((bytes / PAGE_BYTES) as f32);
        let mut pages = GridPages::with_slots((most_pages as usize * SLOTS_PER_PAGE).min(MAX_SLOTS))?;
        let mut bitmap = memory::repeated(0, pages.directory().slots() * GridPages::CELLS / 2 + 1)?;

        // There is an entry for each cell that a collider covers. Finding, counting and listing them are faster apart.
        let mut entries = Vec::new();
        let mut offsets = Vec::new();
        memory::reserve_total(&mut entries, ids.len() * USUAL_CELLS)?;
        memory::reserve_total(&mut offsets, ids.len() + 1)?;
        offsets.push(0);
        taken.clear();
        for &id in ids {
            let footprint = footprint_of(id);
            if !layout.takes(&footprint) {
                continue;
            }
            if entries.len() > (bytes / size_of::<u32>()).min(POOL_LIMIT) {
                return Err(Full);
            }
            layout.lattice.cover(&footprint, |column, row, bits| {
                let position = pages.position(column, row);
                set_bits_of_cell(&mut bitmap, position, bits);
                memory::reserve(&mut entries, 1).map(|()| entries.push(position as u32))
            })?;
            taken.push(id);
            offsets.push(entries.len() as u32);
        }
        let counts = pages.claim_all(&mut entries, bytes / PAGE_BYTES)?;
        let lists = Lists::new(counts, taken, &offsets, &entries)?;
        Ok(Self { layout, pages, bitmap, lists, len: taken.len() })
    }

    /// The pages and the lists may each grow to `bytes`. After an error the grid is of no further use.
    pub fn insert(&mut self, id: u32, footprint: &Footprint, bytes: usize) -> Result<(), Full> {
        self.len += 1;
        self.layout.lattice.cover(footprint, |column, row, bits| {
            let cell = self.pages.claim(column, row, bytes / PAGE_BYTES)?;
            memory::grow_to(&mut self.lists.spans, self.pages.cells(), 0)?;
            set_bits_of_cell(&mut self.bitmap, self.pages.position(column, row), bits);
            self.lists.rewrite(cell, id, true, bytes / size_of::<u32>())
        })
    }

    /// Undoes [`insert`](Self::insert), given the footprint that `id` went in with. The budget and the errors are the
    /// same.
    pub fn remove(&mut self, id: u32, footprint: &Footprint, bytes: usize) -> Result<(), Full> {
        self.len -= 1;
        self.layout.lattice.cover(footprint, |column, row, _| {
            let cell = self.pages.cell(Wrapping(column), Wrapping(row)).0 as usize;
            self.lists.rewrite(cell, id, false, bytes / size_of::<u32>())?;
            let position = self.pages.position(column, row);
            if Span(self.lists.spans[cell]).len() == 0 {
                self.bitmap[position / 2] &= !(0xFFFF << (position % 2 * 16));
            }
            // A page with no users may still have cells that are marked as crowded, so it is cleared before it is
            // reused.
            if let Some(first) = self.pages.release(column, row) {
                self.lists.spans[first..][..GridPages::CELLS].fill(0);
                self.bitmap[(position - position % GridPages::CELLS) / 2..][..GridPages::CELLS / 2].fill(0);
            }
            Ok(())
        })
    }

    #[inline(always)]
    pub fn locator(&self) -> Locator<'_> {
        Locator { lattice: self.layout.lattice, directory: self.pages.directory() }
    }

    /// Whether any collider comes within the reach of a subcell.
    #[inline(always)]
    pub fn is_marked<L: Lanes>(&self, subcells: impl Indices<L::Ints>) -> L::Mask {
        L::look_up(&self.bitmap, subcells)
    }

    /// The same for any of some `bits` of a cell, given the number of its first subcell.
    #[inline(always)]
    pub fn has_marks<L: Lanes>(&self, first_subcells: impl Indices<L::Ints>, bits: L::Ints) -> L::Mask {
        let two_cells = (first_subcells >> 5).gather(&self.bitmap);
        let marks = L::select_ints(L::has_any(first_subcells.vector(), 1 << CELL_BITS), two_cells >> 16, two_cells);
        L::ints_lt(L::Ints::splat(0), marks & bits)
    }

    /// Where the list of each subcell's cell is.
    #[inline(always)]
    pub fn spans<I: Ints>(&self, subcells: impl Indices<I>) -> Span<I> {
        Span(self.cells(subcells).gather(&self.lists.spans))
    }

    /// The list of one subcell's cell. `None` if that is crowded.
    #[inline(always)]
    pub fn list(&self, subcell: Wrapping<u32>) -> Option<&[u32]> {
        self.lists.get(self.cells(subcell).0 as usize)
    }

    /// Calls `visit` with the first collider in the list of each subcell, then with the second, and so on, and with the
    /// lanes that have one. Only some `lanes` count. Returns where the list was short enough to be visited.
    #[inline(always)]
    pub fn visit_lists<L: Lanes>(
        &self,
        subcells: L::Ints,
        lanes: L::Mask,
        mut visit: impl FnMut(L::Ints, L::Mask),
    ) -> L::Mask {
        let (spans, zero) = (self.spans(subcells), L::Ints::splat(0));
        let is_short = L::ints_lt(spans.lengths(), L::Ints::splat(LONGEST_VISIT + 1));
        let lengths = L::select_ints(lanes & is_short, spans.lengths(), zero);
        for index in 0..LONGEST_VISIT {
            let listed = L::ints_lt(L::Ints::splat(index), lengths);
            if !L::any(listed) {
                break;
            }
            let positions = L::select_ints(listed, spans.starts() + L::Ints::splat(index), zero);
            visit(L::select_ints(listed, positions.gather(&self.lists.pool), zero), listed);
        }
        is_short
    }

    /// The number of each subcell's cell.
    #[inline(always)]
    pub fn cells<I: Ints>(&self, subcells: impl Indices<I>) -> I {
        let within_page = subcells.vector() >> CELL_BITS & I::splat(GridPages::CELLS as u32 - 1);
        self.pages.directory().first_cell(subcells >> PAGE_BITS) + within_page
    }

    /// How many colliders there are for each page.
    pub fn density(&self) -> f32 {
        self.len as f32 / self.pages.in_use().max(1) as f32
    }

    /// How many cells have given up their lists.
    pub fn crowded_cells(&self) -> usize {
        self.lists.spans.iter().filter(|&&span| Span(span).is_crowded()).count()
    }

    /// Panics unless the grid holds exactly these colliders.
    #[cfg(test)]
    pub fn validate(&self, colliders: &[(u32, Footprint)]) {
        let mut claims = 0;
        let mut listed = 0;
        for (id, footprint) in colliders {
            let _ = self.layout.lattice.cover(footprint, |column, row, bits| {
                let cell = self.pages.cell(Wrapping(column), Wrapping(row)).0 as usize;
                let position = self.pages.position(column, row);
                assert_eq!((self.bitmap[position / 2] >> (position % 2 * 16)) as u16 & bits, bits);
                assert!(self.lists.get(cell).is_none_or(|list| list.is_sorted() && list.contains(id)));
                claims += 1;
                listed += usize::from(self.lists.get(cell).is_some());
                Ok::<(), Full>(())
            });
        }
        let in_lists: usize = (0..self.pages.cells()).filter_map(|cell| self.lists.get(cell)).map(<[u32]>::len).sum();
        assert_eq!((self.len, self.pages.claims(), in_lists), (colliders.len(), claims, listed));
    }
}

/// What a loop needs to number subcells, small enough for it to keep in registers.
#[derive(Clone, Copy)]
pub(super) struct Locator<'a> {
    lattice: Lattice,
    directory: Directory<'a, PAGE_SIDE_BITS>,
}

impl Locator<'_> {
    /// The number of the first subcell of a cell.
    #[inline(always)]
    pub fn first_subcell<I: Ints>(self, column: I, row: I) -> I {
        let Address { slot, within_page } = self.directory.address(column, row);
        slot << PAGE_BITS | within_page << CELL_BITS
    }

    /// The number of a point's subcell.
    #[inline(always)]
    pub fn subcell<L: Lanes>(self, point: Vec2<L>) -> L::Ints {
        let subcell = self.lattice.subcell(point);
        let [column, row] = Lattice::cell(subcell);
        self.first_subcell(column, row) | Lattice::bit_in_cell(subcell)
    }

    /// The number after the last subcell's, which is never marked and has no cell.
    #[inline(always)]
    pub fn no_subcell(self) -> u32 {
        (self.directory.slots() << PAGE_BITS) as u32
    }
}

/// A cell has 16 bits, in a bitmap that the lanes read as `u32`s.
#[inline(always)]
fn set_bits_of_cell(bitmap: &mut [u32], position: usize, bits: u16) {
    bitmap[position / 2] |= u32::from(bits) << (position % 2 * 16);
}
