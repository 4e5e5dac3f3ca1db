//! How a point becomes a cell.
//!
//! The plane is cut into square cells of 4 x 4 *subcells*. Nothing here has to be accurate, only *monotonic*: if a
//! point is inside some bounds then its subcell is between those of their corners, because the same arithmetic maps all
//! three. Points too far out are clamped.

use core::num::Wrapping;

use crate::geometry::Vec2;
use crate::index::footprint::Footprint;
use crate::index::margins::VAST;
use crate::lanes::{Ints, Lanes};

/// Subcells count from minus this to plus this, so that their differences fit an `i32`.
const MAX_SUBCELL: u32 = 1 << 29;
/// Keeps the number of subcells in a unit of length finite.
const SMALLEST_CELL: f32 = 1e-30;

/// Masks of the 16 subcells of a cell, by axis and then by line of subcells. `FROM` has the subcells from that line on,
/// and `UP_TO` those up to and including it.
const FROM: [[u32; 4]; 2] = [[0xFFFF, 0xFFF0, 0xFF00, 0xF000], [0xFFFF, 0xEEEE, 0xCCCC, 0x8888]];
const UP_TO: [[u32; 4]; 2] = [[0x000F, 0x00FF, 0x0FFF, 0xFFFF], [0x1111, 0x3333, 0x7777, 0xFFFF]];

#[derive(Clone, Copy)]
pub(in crate::index) struct Lattice {
    subcells_per_unit: f32,
}

impl Lattice {
    pub fn new(cell_size: f32) -> Self {
        Self { subcells_per_unit: 4.0 / cell_size.within(SMALLEST_CELL, VAST) }
    }

    pub fn cells_per_unit(self) -> f32 {
        self.subcells_per_unit / 4.0
    }

    /// The column and the row of a point's subcell.
    #[inline(always)]
    pub fn subcell<L: Lanes>(self, point: Vec2<L>) -> [L::Ints; 2] {
        [self.line(point.x), self.line(point.y)]
    }

    /// The column and the row of a subcell's cell.
    #[inline(always)]
    pub fn cell<I: Ints>([column, row]: [I; 2]) -> [I; 2] {
        [column >> 2, row >> 2]
    }

    /// The index of a subcell's bit among the 16 of its cell.
    #[inline(always)]
    pub fn bit_in_cell<I: Ints>([column, row]: [I; 2]) -> I {
        (column & I::splat(3)) << 2 | row & I::splat(3)
    }

    /// For a box from the subcell `first` to the subcell `last`, four masks: the subcells that it covers in a cell that
    /// its left, bottom, right or top side runs through.
    #[inline(always)]
    pub fn bits_at_sides<L: Lanes>(first: [L::Ints; 2], last: [L::Ints; 2]) -> [L::Ints; 4] {
        [
            by_line::<L>(first[0], FROM[0]),
            by_line::<L>(first[1], FROM[1]),
            by_line::<L>(last[0], UP_TO[0]),
            by_line::<L>(last[1], UP_TO[1]),
        ]
    }

    /// Calls `visit` with the column and the row of each cell that a footprint meets, and the bits of that cell that it
    /// covers. A rotated footprint is followed row by row, so a long plank does not fill its bounds.
    #[inline(always)]
    pub fn cover<E>(
        self,
        footprint: &Footprint,
        mut visit: impl FnMut(u32, u32, u16) -> Result<(), E>,
    ) -> Result<(), E> {
        let [Wrapping(left), Wrapping(first)] = self.subcell(footprint.bounds.min);
        let [Wrapping(right), Wrapping(last)] = self.subcell(footprint.bounds.max);
        let spans = footprint.spans();
        let height = |subcells: f64| subcells / f64::from(self.subcells_per_unit);
        // The first and the last line of subcells that count in a column or row of cells.
        let inside = |[first, last]: [u32; 2], at: u32| [first.max(at * 4), last.min(at * 4 + 3)];
        let bits = |axis: usize, [low, high]: [u32; 2]| FROM[axis][low as usize % 4] & UP_TO[axis][high as usize % 4];
        for row in first / 4..last / 4 + 1 {
            let up @ [low, high] = inside([first, last], row);
            let across = spans.as_ref().map_or([left, right], |span| {
                // The outermost rows reach as far as the footprint does.
                let bottom = if low == first { footprint.bounds.min.y.into() } else { height(heights(low)[0]) };
                let top = if high == last { footprint.bounds.max.y.into() } else { height(heights(high)[1]) };
                span([bottom, top]).map(|x| self.line(x).0)
            });
            for column in across[0] / 4..across[1] / 4 + 1 {
                visit(column, row, (bits(0, inside(across, column)) & bits(1, up)) as u16)?;
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn line<L: Lanes>(self, coordinate: L) -> L::Ints {
        let furthest = L::splat(MAX_SUBCELL as f32);
        coordinate.times(self.subcells_per_unit).within(-furthest, furthest).truncate() + L::Ints::splat(MAX_SUBCELL)
    }
}

/// Picks one of four values by the position of a line of subcells within its cell.
#[inline(always)]
fn by_line<L: Lanes>(line: L::Ints, [a, b, c, d]: [u32; 4]) -> L::Ints {
    let is_odd = L::has_any(line, 1);
    let splat = L::Ints::splat;
    let (low, high) = (L::select_ints(is_odd, splat(b), splat(a)), L::select_ints(is_odd, splat(d), splat(c)));
    L::select_ints(L::has_any(line, 2), high, low)
}

/// Bounds, in subcells, on the heights that fall in a row of them. Truncation makes the row at zero twice as high.
#[inline]
fn heights(row: u32) -> [f64; 2] {
    let row = f64::from(row) - f64::from(MAX_SUBCELL);
    let rounding = (row.abs() + 1.0) * f64::from(f32::EPSILON);
    let (bottom, top) = (if row > 0.0 { row } else { row - 1.0 }, if row < 0.0 { row } else { row + 1.0 });
    [bottom - rounding, top + rounding]
}
