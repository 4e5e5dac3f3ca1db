//! How a box becomes a bucket and four bytes.
//!
//! A cell is 64 *ticks* wide, and its *window* is the 2 x 2 cells that start there. Ticks never fall as coordinates rise,
//! so boxes that meet also meet in ticks, and all that follows is exact.
//!
//! The buckets lie row by row in a table that wraps around. So a level may drift for ever, and at worst a box seems to be
//! near colliders that are far away.

use core::num::Wrapping;
use core::ops::Range;

use crate::geometry::{Disc, Vec2};
use crate::index::margins::{Extent, ROUNDER, ROUNDER_RANGE, Region};
use crate::lanes::{Ints, Lanes, Quad};

const TICK_BITS: usize = 6;
const TICKS: u32 = 1 << TICK_BITS;
/// The last tick of a window. It leaves the top bit of a byte free.
pub(super) const LAST_TICK: u32 = 2 * TICKS - 1;
/// The top bit of each byte.
pub(super) const MISSES: u32 = 0x8080_8080;

/// Colliders are clamped to so many ticks from zero. Only boxes well within that are answered for.
const FURTHEST: f32 = ROUNDER_RANGE - 1.0;

/// A box a lane, as its bucket sees it.
#[derive(Clone, Copy)]
pub(crate) struct Probe<I, Bucket = I> {
    pub bucket: Bucket,
    /// The bytes `[LAST_TICK - max_x, LAST_TICK - max_y, min_x, min_y]`. Added to an outline, they carry into the top bit
    /// of a byte where that side lies between the two. A box that the bucket cannot answer for has [`MISSES`].
    pub edges: I,
}

impl<I: Ints, Bucket: Copy> Probe<I, Bucket> {
    /// Where the bucket cannot answer, because the box is too large or too far out.
    #[inline(always)]
    pub fn is_void<L: Lanes<Ints = I>>(self) -> L::Mask {
        L::has_any(self.edges, MISSES)
    }
}

/// What a loop needs to make probes, small enough for it to keep in registers.
#[derive(Clone, Copy)]
pub(crate) struct Prober {
    ticks_per_unit: f32,
    /// The step in buckets from one row of cells to the next.
    stride: u32,
    /// One less than a power of two.
    last_bucket: u32,
}

impl Prober {
    /// For cells of `size`, in the smallest table that holds some `bounds` with no overlap, if that has at `most` buckets.
    pub(super) fn around(size: f32, bounds: Quad, most: usize) -> Option<Self> {
        let prober = Self::square(size, 1);
        let [width, height] = prober.cells_along(bounds);
        let len = (width * height).next_power_of_two();
        // What the rounding up has added is shared between the axes, for the level to grow into.
        let stride = (len * width / height).isqrt();
        (len <= most as u64).then_some(Self { stride: stride as u32, last_bucket: (len - 1) as u32, ..prober })
    }

    /// The same in a square table of at `most` buckets.
    pub(super) fn square(size: f32, most: usize) -> Self {
        let len: u32 = 1 << most.max(1).ilog2();
        Self { ticks_per_unit: TICKS as f32 / size, stride: len.isqrt(), last_bucket: len - 1 }
    }

    pub(super) fn buckets(self) -> usize {
        self.last_bucket as usize + 1
    }

    /// How far from its centre a circle can reach, in a step that stays in a window.
    #[inline(always)]
    pub fn furthest(self) -> f32 {
        // Two more ticks are for the rounding.
        (LAST_TICK + 2) as f32 / self.ticks_per_unit
    }

    /// The largest half size of a box that stays in its window wherever it is, less a tick for the rounding.
    #[inline(always)]
    pub fn surest_half(self) -> f32 {
        (TICKS / 2 - 1) as f32 / self.ticks_per_unit
    }

    /// For the whole step of a circle that goes to `end`.
    #[inline(always)]
    pub fn of_way<L: Lanes>(self, circle: Disc<L>, end: Vec2<L>) -> Probe<L::Ints> {
        self.of_extent(&Extent::of_short_way(circle, end, self.furthest()), end)
    }

    /// For an extent, given any point `inside` it. If that has a NaN, the probe is void.
    #[inline(always)]
    pub fn of_extent<L: Lanes>(self, Extent { min, max }: &Extent<L>, inside: Vec2<L>) -> Probe<L::Ints> {
        let (left, bottom, splat) = (self.tick(min.x), self.tick(min.y), L::Ints::splat);
        let (in_cell, of_cell) = (splat(TICKS - 1), splat(!(TICKS - 1)));
        let (right, top) = (self.tick(max.x) - (left & of_cell), self.tick(max.y) - (bottom & of_cell));
        let far_edges = splat(LAST_TICK << 8 | LAST_TICK) - (top << 8 | right);
        let edges = far_edges | (left & in_cell) << 16 | (bottom & in_cell) << 24;
        Probe {
            bucket: self.bucket(left >> TICK_BITS, bottom >> TICK_BITS),
            edges: L::select_ints(self.is_near(inside) & !L::has_any(right | top, !LAST_TICK), edges, splat(MISSES)),
        }
    }

    /// Calls `visit` with each bucket whose window a region meets, and the region's *outline* there: the bytes
    /// `[min_x, min_y, LAST_TICK - max_x, LAST_TICK - max_y]`, from the lowest. Returns whether those serve it well. They do not if it runs
    /// aslant through whole windows, or is so far out that no box near it is answered for.
    #[inline(always)]
    pub(super) fn cover(self, region: &Region, mut visit: impl FnMut(usize, u32)) -> bool {
        let [left, bottom, right, top] = self.clamped_ticks(region.bounds);
        // Following the slant of a collider that is smaller than a window would leave out next to nothing.
        let spans = if (right - left).max(top - bottom) > LAST_TICK { region.spans() } else { None };
        let height = |tick: u32| (f64::from(tick) - f64::from(ROUNDER.to_bits())) / f64::from(self.ticks_per_unit);
        let bytes = |[low, high]: [u32; 2], cell: u32| {
            low.saturating_sub(cell * TICKS) | (cell * TICKS + LAST_TICK).saturating_sub(high) << 16
        };
        for row in cells_between([bottom, top]) {
            // A tick more each way is for the rounding.
            let heights = || [row * TICKS - 1, row * TICKS + LAST_TICK + 1].map(height);
            let across = spans.as_ref().map_or([left, right], |spans| self.clamped_ticks(spans(heights())));
            let up = bytes([bottom, top], row) << 8;
            for column in cells_between(across) {
                visit(self.bucket(Wrapping(column), Wrapping(row)).0 as usize, bytes(across, column) | up);
            }
        }
        let is_aslant = spans.is_some() && (right - left).min(top - bottom) > LAST_TICK;
        !is_aslant && self.is_near::<f32>([region.bounds[0], region.bounds[1]].into())
    }

    #[inline(always)]
    fn is_near<L: Lanes>(self, point: Vec2<L>) -> L::Mask {
        point.taxicab_norm().lt(L::splat(FURTHEST * 0.75 / self.ticks_per_unit))
    }

    #[inline(always)]
    fn tick<L: Lanes>(self, coordinate: L) -> L::Ints {
        (coordinate.times(self.ticks_per_unit) + L::splat(ROUNDER)).to_bits()
    }

    #[inline(always)]
    fn clamped_ticks<const N: usize>(self, coordinates: [f32; N]) -> [u32; N] {
        let limit = (FURTHEST / self.ticks_per_unit).smaller(f32::MAX);
        coordinates.map(|coordinate| self.tick(coordinate.within(-limit, limit)).0)
    }

    #[inline(always)]
    fn bucket<I: Ints>(self, column: I, row: I) -> I {
        (column + row * I::splat(self.stride)) & I::splat(self.last_bucket)
    }

    /// How many columns and rows of cells have some bounds in their windows.
    fn cells_along(self, bounds: Quad) -> [u64; 2] {
        let ticks = self.clamped_ticks(bounds);
        [0, 1].map(|axis| cells_between([ticks[axis], ticks[axis + 2]]).len().max(1) as u64)
    }
}

/// The cells whose windows have any of the ticks from the first to the last.
#[inline]
fn cells_between([first, last]: [u32; 2]) -> Range<u32> {
    first / TICKS - 1..last / TICKS + 1
}
