//! How a point becomes a cell, and a box around that cell four bytes.
//!
//! A cell is 32 *ticks* wide. Its size is a power of two, so the change to ticks is exact. Each side of a box is stored
//! as its *reach*: how many ticks it is from the opposite side of the cell. A reach has seven bits, so one addition can
//! compare all four sides, each carrying into the top bit of its byte.

use core::num::Wrapping;

use super::CellPages;
use crate::geometry::{Aabb, Vec2};
use crate::index::margins::{PATH_SLACK, rounded_bits};
use crate::index::search::MovingDisc;
use crate::lanes::{Ints, Lanes, ROUNDER, ROUNDER_RANGE};

const TICK_BITS: usize = 5;
const TICKS: u32 = 1 << TICK_BITS;
const TICKS_PER_CELL: f32 = TICKS as f32;
/// The reach of a side that lies in the middle of its cell.
const MIDDLE: f32 = TICKS_PER_CELL / 2.0;
const MAX_REACH: u32 = 127;
/// In ticks, more than the width of any box that is within the range.
const SPAN: f32 = 2.0 * MAX_REACH as f32;

/// How many cells from its middle a side of a box can be.
pub(super) const FURTHEST_SIDE: f32 = MAX_REACH as f32 / TICKS_PER_CELL - 0.5;
/// The same with a tick to spare, which covers rounding.
pub(super) const RANGE: f32 = FURTHEST_SIDE + 1.0 / TICKS_PER_CELL;

/// In ticks, more than the rounding of any length within the range.
const SLACK: f32 = 1.0 / 64.0;
/// In ticks, how far ahead a hop looks. A window may end a whole tick short of the edge of a cell.
const LEAD: f32 = 2.0;
/// Colliders are clamped to so many cells from zero. Out there the margin of a circle is wider than any box.
const MAX_CELL: f32 = ROUNDER_RANGE / 2.0;
/// The number of the column and of the row at zero. It is a multiple of the period of any directory.
const ORIGIN: u32 = MAX_SLOTS as u32 * CellPages::SIDE;
pub(super) const MAX_SLOTS: usize = 1 << 22;
/// The last column or row of a page.
const LAST_LINE: u32 = CellPages::SIDE - 1;
/// The least and the greatest size of a cell. Between them no square of a length underflows or overflows.
const MIN_CELL_SIZE: f32 = 1e-12;
const MAX_CELL_SIZE: f32 = 1e15;

/// The size of the cells.
#[derive(Clone, Copy)]
pub(super) struct Ticks {
    per_unit: f32,
    size: f32,
}

/// The nearest ticks to a point a lane.
#[derive(Clone, Copy)]
pub(super) struct Located<L: Lanes> {
    x: L::Ints,
    y: L::Ints,
}

/// A range of cells, as the first of its ticks along each axis and how many more there are.
#[derive(Clone, Copy)]
pub(super) struct TickRange {
    first: [u32; 2],
    more: [u32; 2],
    /// The largest coordinate of any of its ticks.
    magnitude: f32,
}

/// The bytes `[min_x, min_y, max_x, max_y]`, each of them [`MAX_REACH`] less the reach of that side.
pub(in crate::index) struct PackedBox;

impl PackedBox {
    pub const WHOLE_RANGE: u32 = 0;
    pub const NOTHING: u32 = MAX_REACH * 0x0101_0101;
    /// In place of a probe's reaches, this is in no box.
    pub const TOO_LARGE: u32 = 0x8080_8080;

    /// For a box whose edges are in cells from the middle of its own, rounded inward.
    #[inline(always)]
    pub fn of_empty_box<L: Lanes>(bounds: &Aabb<L>) -> L::Ints {
        Self::pack(bounds, MIDDLE)
    }

    /// The same, but further in by the rounding of the paths that are tested against it.
    #[inline(always)]
    pub fn of_window<L: Lanes>(bounds: &Aabb<L>) -> L::Ints {
        Self::pack(bounds, MIDDLE - SLACK)
    }

    #[inline(always)]
    fn pack<L: Lanes>(bounds: &Aabb<L>, middle: f32) -> L::Ints {
        let low = Vec2::splat([middle; 2]) - bounds.min * L::splat(TICKS_PER_CELL);
        let high = Vec2::splat([middle; 2]) + bounds.max * L::splat(TICKS_PER_CELL);
        // A box that misses its own cell has a negative reach, and is of no use.
        let meets_cell = Vec2::zero().le(low) & Vec2::zero().le(high);
        let most = Vec2::splat([MAX_REACH as f32; 2]);
        let (low, high) = (low.smaller(most), high.smaller(most));
        let reaches = L::select_ints(meets_cell, bytes([low.x, low.y, high.x, high.y]), L::Ints::splat(0));
        L::Ints::splat(Self::NOTHING) - reaches
    }

    /// The top bit of each byte in which some `reaches` go beyond a `packed` box.
    #[inline(always)]
    pub fn overhangs<I: Ints>(packed: I, reaches: I) -> I {
        (packed + reaches) & I::splat(Self::TOO_LARGE)
    }
}

impl Ticks {
    /// For cells of a `size` that is a power of two, if that is of use.
    pub fn new(size: f32) -> Option<Self> {
        let ticks = Self { per_unit: TICKS_PER_CELL / size, size: size / TICKS_PER_CELL };
        (MIN_CELL_SIZE..=MAX_CELL_SIZE).contains(&size).then_some(ticks)
    }

    #[inline(always)]
    pub fn cell_size(self) -> f32 {
        self.size * TICKS_PER_CELL
    }

    /// With a `heading`, the point is first moved a little that way along each axis.
    #[inline(always)]
    pub fn locate<L: Lanes>(self, point: Vec2<L>, heading: Option<Vec2<L>>) -> Located<L> {
        let ticks = point * L::splat(self.per_unit);
        let Some(heading) = heading else { return Located::at(ticks) };
        Located::at(ticks + Vec2::new(heading.x.sign(), heading.y.sign()) * L::splat(LEAD))
    }

    /// The middle of the box around a step, the reaches of that box there, and where those are within the range.
    ///
    /// The margin grows with the distance from the origin. Given the `block` that has all the cells, it is the same for
    /// every step. One that starts further out gets the reaches of any box, and meets nothing whichever they are.
    #[inline(always)]
    pub fn reaches<L: Lanes>(self, step: &MovingDisc<L>, block: Option<TickRange>) -> (Located<L>, L::Ints, L::Mask) {
        // The chains of dependent operations are what this costs, so everything is taken into ticks at the start.
        let per_unit = L::splat(self.per_unit);
        let start = step.circle.center * per_unit;
        let halfway = step.velocity * L::splat(step.duration * 0.5 * self.per_unit);
        let from_origin = if let Some(block) = block { L::splat(block.magnitude + SPAN) } else { start.max_norm() };
        // Half a tick more makes each edge round outward.
        let mut slack = L::splat(0.5 + SLACK + step.error * self.per_unit) + from_origin.times(PATH_SLACK);
        if let Some(furthest) = L::MAX_ROUNDED {
            slack = L::select(from_origin.le(L::splat(furthest - SPAN)), slack, L::splat(f32::INFINITY));
        }
        let margin = step.circle.radius * per_unit + slack;
        let (center, half) = (start + halfway, halfway.abs() + Vec2::both(margin));
        let (min, middle, max) = (Located::at(center - half), Located::at(center), Located::at(center + half));
        // The sums wrap around, which does no harm where every reach fits its byte.
        let corner = middle.corner().packed();
        let reaches = (corner + L::Ints::splat(TICKS * 0x0101) - min.packed()) + ((max.packed() - corner) << 16);
        (middle, reaches, half.x.larger(half.y).le(L::splat((MAX_REACH - TICKS - 1) as f32)))
    }

    /// A packed box of a `located` point's cell, in the world.
    #[inline(always)]
    pub fn unpack<L: Lanes>(self, packed: L::Ints, located: &Located<L>) -> Aabb<L> {
        let splat = L::Ints::splat;
        let Located { x, y } = located.corner();
        let (low, high, byte) = (splat(TICKS.wrapping_sub(MAX_REACH)), splat(MAX_REACH), splat(0xFF));
        let min = Vec2::new(L::from_ints(x + low + (packed & byte)), L::from_ints(y + low + (packed >> 8 & byte)));
        let max = Vec2::new(L::from_ints(x + high - (packed >> 16 & byte)), L::from_ints(y + high - (packed >> 24)));
        Aabb { min: min * L::splat(self.size), max: max * L::splat(self.size) }
    }

    /// The cells whose middles are within [`RANGE`] of some bounds.
    #[inline]
    pub fn cells_near(self, bounds: Aabb) -> CellRange {
        let cells_per_unit = self.per_unit / TICKS_PER_CELL;
        let line = |edge: f32, outward: f32| {
            let cells = (edge * cells_per_unit).within(-MAX_CELL, MAX_CELL) + outward * (RANGE - 0.5) - 0.5;
            rounded_bits(cells, ROUNDER_RANGE).0 - ROUNDER.to_bits().wrapping_sub(ORIGIN)
        };
        let cell = |corner: Vec2<f32>, outward| Cell { column: line(corner.x, outward), row: line(corner.y, outward) };
        CellRange { first: cell(bounds.min, -1.0), last: cell(bounds.max, 1.0) }
    }
}

impl<L: Lanes> Located<L> {
    #[inline(always)]
    fn at(ticks: Vec2<L>) -> Self {
        Self { x: ticks.x.round(), y: ticks.y.round() }
    }

    /// The same counted from the start of a `range`. A point outside it is moved to its far edge, where the cells are
    /// too far from the colliders to hold it up.
    #[inline(always)]
    pub fn within(&self, TickRange { first, more, .. }: TickRange) -> Self {
        let splat = L::Ints::splat;
        Self {
            x: (self.x - splat(first[0])).lesser(splat(more[0])),
            y: (self.y - splat(first[1])).lesser(splat(more[1])),
        }
    }

    /// The lowest corner of the cell.
    #[inline(always)]
    fn corner(&self) -> Self {
        Self { x: self.x & L::Ints::splat(!(TICKS - 1)), y: self.y & L::Ints::splat(!(TICKS - 1)) }
    }

    /// With x in the first byte and y in the second, before either is cut to its byte.
    #[inline(always)]
    fn packed(&self) -> L::Ints {
        self.x + (self.y << 8)
    }

    /// The column and the row of the cell. They wrap around below zero, which a directory does too.
    #[inline(always)]
    pub fn cell(&self) -> (L::Ints, L::Ints) {
        (self.x >> TICK_BITS, self.y >> TICK_BITS)
    }
}

#[inline(always)]
fn bytes<L: Lanes>([a, b, c, d]: [L; 4]) -> L::Ints {
    a.truncate() | b.truncate() << 8 | c.truncate() << 16 | d.truncate() << 24
}

/// A cell. Its lines count from [`ORIGIN`], so that they do not wrap around.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Cell {
    pub column: u32,
    pub row: u32,
}

impl Cell {
    /// Its column and row as those of a [`Located`] point.
    #[inline]
    pub fn wrapped(self) -> [Wrapping<u32>; 2] {
        [self.column, self.row].map(|line| Wrapping(line.wrapping_sub(ORIGIN)) << TICK_BITS >> TICK_BITS)
    }

    /// In cells from zero.
    #[inline]
    pub fn middle(self) -> Vec2<f32> {
        let middle = |line: u32| line.wrapping_sub(ORIGIN).cast_signed() as f32 + 0.5;
        Vec2::new(middle(self.column), middle(self.row))
    }
}

/// The columns and rows from those of the first cell to those of the last.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct CellRange {
    pub first: Cell,
    pub last: Cell,
}

impl CellRange {
    #[inline]
    pub fn columns(self) -> usize {
        (self.last.column - self.first.column) as usize + 1
    }

    #[inline]
    pub fn rows(self) -> usize {
        (self.last.row - self.first.row) as usize + 1
    }

    #[inline]
    pub fn len(self) -> u64 {
        self.columns() as u64 * self.rows() as u64
    }

    #[inline]
    pub fn ticks(self) -> TickRange {
        let first = self.first.wrapped().map(|line| line.0 << TICK_BITS);
        let more = [self.columns(), self.rows()].map(|lines| lines as u32 * TICKS - 1);
        let ends = [first[0], first[1], first[0].wrapping_add(more[0]), first[1].wrapping_add(more[1])];
        let magnitude = ends.into_iter().fold(0, |most, end| end.cast_signed().unsigned_abs().max(most));
        TickRange { first, more, magnitude: magnitude as f32 }
    }

    #[inline]
    pub fn intersection(self, other: Self) -> Self {
        Self {
            first: Cell { column: self.first.column.max(other.first.column), row: self.first.row.max(other.first.row) },
            last: Cell { column: self.last.column.min(other.last.column), row: self.last.row.min(other.last.row) },
        }
    }

    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self {
            first: Cell { column: self.first.column.min(other.first.column), row: self.first.row.min(other.first.row) },
            last: Cell { column: self.last.column.max(other.last.column), row: self.last.row.max(other.last.row) },
        }
    }

    /// All the cells of the pages that these are in.
    #[inline]
    pub fn whole_pages(self) -> Self {
        Self {
            first: Cell { column: self.first.column & !LAST_LINE, row: self.first.row & !LAST_LINE },
            last: Cell { column: self.last.column | LAST_LINE, row: self.last.row | LAST_LINE },
        }
    }

    /// Cuts the longer side in two.
    pub fn halves(self) -> [Self; 2] {
        let (mut low, mut high) = (self, self);
        if self.columns() > self.rows() {
            low.last.column = self.first.column.midpoint(self.last.column);
            high.first.column = low.last.column + 1;
        } else {
            low.last.row = self.first.row.midpoint(self.last.row);
            high.first.row = low.last.row + 1;
        }
        [low, high]
    }

    #[inline]
    pub fn page_count(self) -> u64 {
        let pages = |first: u32, last: u32| u64::from(last / CellPages::SIDE - first / CellPages::SIDE + 1);
        pages(self.first.column, self.last.column) * pages(self.first.row, self.last.row)
    }

    /// The same, page by page, and one column of those after another.
    #[inline]
    pub fn pages(self) -> impl Iterator<Item = Self> {
        let mut next = self.whole_pages().first;
        core::iter::from_fn(move || {
            let first = Some(next).filter(|next| next.column <= self.last.column)?;
            let last = Cell { column: first.column + LAST_LINE, row: first.row + LAST_LINE };
            next = if last.row < self.last.row {
                Cell { row: last.row + 1, ..first }
            } else {
                Cell { column: last.column + 1, row: self.first.row & !LAST_LINE }
            };
            Some(Self { first, last })
        })
    }
}
