//! How a point becomes a cell.
//!
//! The plane is cut into square cells of 4 x 4 *dots*. A cell has a list of rectangles, and a dot one bit that says
//! whether any of them comes near it, so most circles are dismissed by a bitmap that is small enough to stay in cache.
//!
//! Nothing here has to be accurate, only *monotonic*: if a point is inside some bounds then its dot is between the dots
//! of their corners, because the same arithmetic maps all three. Points outside the lattice are clamped to its border.

use core::num::Wrapping;

use super::Region;
use crate::geometry::Vec2;
use crate::lanes::{Ints, Lanes, Quad};

/// Dot coordinates stay within plus or minus this, so that their differences fit an `i32`.
const FURTHEST_DOT: f32 = (1 << 29) as f32;

#[derive(Clone, Copy)]
pub(super) struct Lattice {
    dots_per_unit: f32,
    /// The lowest and highest dot on each axis.
    low: [f32; 2],
    high: [f32; 2],
    /// Added to a dot to make the lowest one zero.
    shift: [u32; 2],
    /// The step in cell numbers from one row to the next.
    stride: u32,
    /// All ones, or the number of cells less one if they wrap around.
    wrap: u32,
    cells: u64,
}

/// A rectangle of dots, with both ends included.
#[derive(Clone, Copy)]
pub(super) struct Dots {
    pub x: [u32; 2],
    pub y: [u32; 2],
}

impl Dots {
    /// How many cells the dots meet.
    #[inline(always)]
    pub fn cells(self) -> u64 {
        let count = |[first, last]: [u32; 2]| u64::from(last / 4 - first / 4 + 1);
        count(self.x) * count(self.y)
    }
}

impl Lattice {
    /// A cell of its own for each part of `hull`, with a border of dots outside it.
    pub fn over(hull: Quad, cell_size: f32) -> Self {
        let dots_per_unit = 4.0 / cell_size.within(1e-30, 1e37);
        let dot =
            |edge: f32, border: f32| (libm::truncf(edge * dots_per_unit) + border).within(-FURTHEST_DOT, FURTHEST_DOT);
        let (low, high) = ([dot(hull[0], -1.0), dot(hull[1], -1.0)], [dot(hull[2], 1.0), dot(hull[3], 1.0)]);
        let [columns, rows] = [0, 1].map(|axis| (high[axis] as i32).abs_diff(low[axis] as i32) / 4 + 1);
        let shift = low.map(|low| (-low as i32).cast_unsigned());
        Self {
            dots_per_unit,
            low,
            high,
            shift,
            stride: columns,
            wrap: u32::MAX,
            cells: u64::from(columns) * u64::from(rows),
        }
    }

    /// About `across` cells along the longer side of `hull`.
    pub fn coarse(hull: Quad, across: f32) -> Self {
        Self::over(hull, (hull[2] / across - hull[0] / across).max(hull[3] / across - hull[1] / across))
    }

    /// Folds the lattice into `cells` cells, a power of two, for a level that is mostly empty space. Rows start a golden
    /// section apart, which spreads any clump evenly. Places that share a cell only get each other's candidates.
    pub fn wrapped(self, cells: u32) -> Self {
        Self { stride: (f64::from(cells) * 0.618_033_988_75) as u32 | 1, wrap: cells - 1, cells: cells.into(), ..self }
    }

    pub fn cells(&self) -> u64 {
        self.cells
    }

    pub fn cells_per_unit(&self) -> f32 {
        self.dots_per_unit / 4.0
    }

    /// The length of a bitmap with a bit for each dot.
    pub fn bitmap_words(&self) -> usize {
        self.cells.div_ceil(2) as usize
    }

    #[inline(always)]
    fn dot<L: Lanes>(&self, coordinate: L, axis: usize) -> L::Ints {
        let dot =
            (coordinate * L::splat(self.dots_per_unit)).within(L::splat(self.low[axis]), L::splat(self.high[axis]));
        dot.truncate() + L::Ints::splat(self.shift[axis])
    }

    /// The column and the row of a point's cell.
    #[inline(always)]
    pub fn column_and_row<L: Lanes>(&self, point: Vec2<L>) -> [L::Ints; 2] {
        [self.dot(point.x, 0) >> 2, self.dot(point.y, 1) >> 2]
    }

    /// The position of a point's bit in the bitmap.
    #[inline(always)]
    pub fn bit<L: Lanes>(&self, point: Vec2<L>) -> L::Ints {
        self.bit_of_dot(self.dot(point.x, 0), self.dot(point.y, 1))
    }

    /// The position of a cell's first bit.
    #[inline(always)]
    pub fn first_bit<I: Ints>(&self, column: I, row: I) -> I {
        self.bit_of_dot(column << 2, row << 2)
    }

    /// 16 times the dot's cell, plus 4 times its column there, plus its row.
    #[inline(always)]
    fn bit_of_dot<I: Ints>(&self, x: I, y: I) -> I {
        let row_start = (y >> 2) * I::splat(self.stride << 4);
        (row_start + (x << 2) + (y & I::splat(3))) & I::splat(self.wrap << 4 | 15)
    }

    #[inline(always)]
    pub fn dots(&self, [min_x, min_y, max_x, max_y]: Quad) -> Dots {
        Dots { x: [self.dot(min_x, 0).0, self.dot(max_x, 0).0], y: [self.dot(min_y, 1).0, self.dot(max_y, 1).0] }
    }

    /// Calls `visit` with each cell that `dots` meets, and the bits of that cell that it covers.
    #[inline(always)]
    fn cover_dots(&self, dots: Dots, mut visit: impl FnMut(usize, u16)) {
        // How many dots are left out at each end of a column or row of cells.
        let left_out =
            |[first, last]: [u32; 2], at: u32| (first.saturating_sub(at * 4), (at * 4 + 3).saturating_sub(last));
        for row in dots.y[0] / 4..dots.y[1] / 4 + 1 {
            let (below, above) = left_out(dots.y, row);
            let one_column: u32 = (0xF << below) & (0xF >> above);
            for column in dots.x[0] / 4..dots.x[1] / 4 + 1 {
                let (left, right) = left_out(dots.x, column);
                let columns: u32 = (0x1111 << (left * 4)) & (0x1111 >> (right * 4));
                let cell = self.first_bit(Wrapping(column), Wrapping(row)).0 as usize / 16;
                visit(cell, (one_column * columns) as u16);
            }
        }
    }

    /// The same for a region. A slanted one is followed row by row, so a long plank does not fill its bounds.
    #[inline(always)]
    pub fn cover(&self, region: &Region, mut visit: impl FnMut(usize, u16)) {
        let dots @ Dots { y: [first, last], .. } = self.dots(region.bounds);
        let Some(span) = region.spans() else { return self.cover_dots(dots, visit) };
        let dot_size = 1.0 / f64::from(self.dots_per_unit);
        for row in first / 4..=last / 4 {
            let y = [first.max(row * 4), last.min(row * 4 + 3)];
            // The border rows reach as far as the region does.
            let bottom = if y[0] == first { region.bounds[1].into() } else { self.heights(y[0])[0] * dot_size };
            let top = if y[1] == last { region.bounds[3].into() } else { self.heights(y[1])[1] * dot_size };
            let x = span([bottom, top]).map(|x| self.dot(x, 0).0);
            if x[0] <= x[1] {
                self.cover_dots(Dots { x, y }, &mut visit);
            }
        }
    }

    /// Bounds, in dots, on the heights that fall in a row of dots. Truncation makes the row at zero twice as high.
    #[inline]
    fn heights(&self, dot: u32) -> [f64; 2] {
        let dot = f64::from(dot.wrapping_sub(self.shift[1]).cast_signed());
        let rounding = (dot.abs() + 1.0) * f64::from(f32::EPSILON);
        let (bottom, top) = (if dot > 0.0 { dot } else { dot - 1.0 }, if dot < 0.0 { dot } else { dot + 1.0 });
        [bottom - rounding, top + rounding]
    }
}

/// A cell has 16 bits, in a bitmap that the lanes read as `u32`s.
#[inline(always)]
pub(super) fn set_cell_bits(bitmap: &mut [u32], cell: usize, bits: u16) {
    bitmap[cell / 2] |= u32::from(bits) << (cell % 2 * 16);
}

#[inline(always)]
pub(super) fn clear_cell_bits(bitmap: &mut [u32], cell: usize) {
    bitmap[cell / 2] &= !(0xFFFF << (cell % 2 * 16));
}
