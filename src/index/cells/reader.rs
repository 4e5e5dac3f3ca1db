//! Looking up a cell for each lane.

use super::ticks::{CellRange, Located, TickRange, Ticks};
use super::{CellPages, CellTable, Name, PAGE_SIDE_BITS, WindowWords};
use crate::geometry::{Aabb, Vec2};
use crate::index::pages::{Address, Directory};
use crate::index::search::MovingDisc;
use crate::lanes::{Indices, Ints, Lanes, inlined, vectors};

const PAGE_BITS: usize = 2 * PAGE_SIDE_BITS;

/// What a loop needs to look up cells, small enough for it to keep in registers.
#[derive(Clone, Copy)]
pub(in crate::index) struct Reader<'a> {
    ticks: Ticks,
    directory: Directory<'a, PAGE_SIDE_BITS>,
    block: Option<Block>,
    empty_boxes: &'a [[u32; 2]],
    windows: &'a [WindowWords],
}

/// Where the cells of a block are. Its pages follow each other column by column.
#[derive(Clone, Copy)]
pub(super) struct Block {
    pub cells: CellRange,
    ticks: TickRange,
    /// How many cells a column of pages has.
    stride: u32,
}

impl Block {
    pub fn new(cells: CellRange) -> Self {
        Self { cells, ticks: cells.ticks(), stride: cells.rows() as u32 * CellPages::SIDE }
    }
}

/// A box a lane, made ready for a test against the empty boxes of the cell of its centre.
#[derive(Clone, Copy)]
pub(in crate::index) struct Probe<L: Lanes> {
    /// The position of that cell.
    pub position: L::Ints,
    pub reaches: L::Ints,
    /// False where the box is too large for any cell, or too far out.
    pub is_in_range: L::Mask,
}

/// The window of a cell a lane, and the colliders in it.
#[derive(Clone, Copy)]
pub(in crate::index) struct Window<L: Lanes> {
    pub bounds: Aabb<L>,
    pub names: [Name<L>; 2],
}

impl CellTable {
    #[inline(always)]
    pub(in crate::index) fn reader(&self) -> Reader<'_> {
        let (empty_boxes, windows) = (&self.empty_boxes[..], &self.windows[..]);
        Reader { ticks: self.ticks, directory: self.pages.directory(), block: self.block, empty_boxes, windows }
    }
}

impl Reader<'_> {
    #[inline(always)]
    pub fn probe<L: Lanes>(self, step: &MovingDisc<L>) -> Probe<L> {
        #[allow(clippy::manual_map, reason = "`map` stays a call in a build that is optimised for size")]
        let block = if let Some(block) = self.block { Some(block.ticks) } else { None };
        let (middle, reaches, is_in_range) = self.ticks.reaches(step, block);
        Probe { position: self.position(&middle), reaches, is_in_range }
    }

    /// The index of the cell of a point.
    #[inline(always)]
    fn index<L: Lanes>(self, point: &Located<L>) -> L::Ints {
        let position = self.position(point);
        if self.is_block() { position } else { self.through_directory(position) }
    }

    /// The same in a block. In any other table it has the number of a slot of the directory in place of that of a page.
    #[inline(always)]
    fn position<L: Lanes>(self, point: &Located<L>) -> L::Ints {
        let Some(Block { ticks, stride, .. }) = self.block else {
            let (column, row) = point.cell();
            let Address { slot, within_page } = self.directory.address(column, row);
            return slot << PAGE_BITS | within_page;
        };
        let (column, row) = point.within(ticks).cell();
        // The sum has the whole column, so the step to the next pages is shorter by their width. The first page is the
        // void one.
        let pages = (column >> PAGE_SIDE_BITS) * L::Ints::splat(stride - CellPages::SIDE);
        pages + ((row << PAGE_SIDE_BITS) + column + L::Ints::splat(CellPages::CELLS as u32))
    }

    #[inline(always)]
    pub fn is_block(self) -> bool {
        self.block.is_some()
    }

    /// The same reader, given whether it [is a block](Self::is_block) in a form that the compiler knows.
    #[inline(always)]
    pub fn as_block_if(self, is_block: bool) -> Self {
        Self { block: if is_block { self.block } else { None }, ..self }
    }

    /// The index of the cell at a position, in a table that is no block.
    #[inline(always)]
    pub fn through_directory<I: Ints>(self, position: I) -> I {
        self.directory
            .cell(Address { slot: position >> PAGE_BITS, within_page: position & I::splat((1 << PAGE_BITS) - 1) })
    }

    /// The two empty boxes of the cells at some `indices`.
    #[inline(always)]
    pub fn empty_boxes<L: Lanes>(self, indices: impl Indices<L::Ints>) -> [L::Ints; 2] {
        let [best, other] = L::gather_pairs(bytemuck::cast_slice(self.empty_boxes), indices);
        [best.to_bits(), other.to_bits()]
    }

    /// The window of each point's cell. It counts only if it holds that point. One that is on the edge of its last
    /// window has a `heading`, and takes the cell that it is about to enter.
    #[inline(always)]
    pub fn windows<L: Lanes>(self, point: Vec2<L>, heading: Option<Vec2<L>>) -> Window<L> {
        let located: Located<L> = self.ticks.locate(point, heading);
        let (column, row) = located.cell();
        let index = self.index(&located);
        let [packed, first, second, key] = L::gather_quads(bytemuck::cast_slice(self.windows), index);
        let is_own = L::is_zero(key.to_bits() - page_key(column, row));
        let [first, second] = vectors(inlined!(|name| L::select(is_own, [first, second][name], L::zero())));
        Window {
            bounds: self.ticks.unpack(packed.to_bits(), &located),
            names: [Name::from_bits(first.to_bits()), Name::from_bits(second.to_bits())],
        }
    }
}

/// A number for the page of a cell, which shows when a lookup has found the cell of another. Its names must then be
/// ignored, because a run seems endless.
///
/// Two pages within the range of the table have the same key only if they are at least eight pages apart along *both*
/// axes. No run is as wide as that.
#[inline(always)]
pub(super) fn page_key<I: Ints>(column: I, row: I) -> I {
    let (column, row) = (column >> PAGE_SIDE_BITS, row >> PAGE_SIDE_BITS);
    column + row + (row << 20)
}
