//! The lattice that a level's tiles lie on: finding it, and turning points into its cells.

use crate::geometry::Vec2;
use crate::index::margins::{ROUNDER, ROUNDER_RANGE, rounded_bits};
use crate::lanes::{Lanes, Quad};

/// Cells beyond this are clamped, well inside the range in which [`ROUNDER`] works.
const FURTHEST: f32 = ROUNDER_RANGE / 2.0;

/// How many colliders are looked at.
pub(super) const SAMPLES: usize = 48;
/// An edge this close to a line, in cells, lies on it.
const ON_LINE: f64 = 1.0 / 128.0;

#[derive(Clone, Copy)]
pub(in crate::index) struct Tiling([Axis; 2]);

#[derive(Clone, Copy)]
struct Axis {
    /// The middle of the cell that is nearest to zero.
    middle: f32,
    cells_per_unit: f32,
}

impl Tiling {
    /// The coarsest lattice on which at least half of a sample of `count` colliders lie. `boxes` has the edges of those
    /// that could be tiles.
    pub fn find(boxes: &[Quad], count: usize) -> Option<Self> {
        let smallest = |axis| boxes.iter().map(|edges| size(edges, axis)).fold(f64::INFINITY, f64::min);
        let fit = |axis: usize| {
            // Tiles come whole or merged into runs, and may be square although no run is one tile wide.
            let common = boxes.iter().take(6).map(|edges| size(edges, axis));
            let pitches = common.chain([smallest(axis), smallest(1 - axis), smallest(axis) / 2.0]);
            let mut best: Option<(usize, Axis)> = None;
            for pitch in pitches {
                let is_whole =
                    |edges: &&Quad| off_line(size(edges, axis), pitch) < ON_LINE && size(edges, axis) > pitch / 2.0;
                // A finer lattice must be worth its cells.
                let needed = best.map_or(count.div_ceil(2), |(on_it, _)| on_it + count / 8 + 1);
                if boxes.iter().filter(is_whole).count() >= needed {
                    let through =
                        boxes.iter().filter(is_whole).take(3).map(|anchor| Axis::through(anchor, pitch, boxes, axis));
                    let scored =
                        through.map(|found| (boxes.iter().filter(|edges| found.holds(edges, axis)).count(), found));
                    best = scored.filter(|&(on_it, _)| on_it >= needed).max_by_key(|&(on_it, _)| on_it).or(best);
                }
            }
            best.map(|(_, found)| found)
        };
        Some(Self([fit(0)?, fit(1)?]))
    }

    /// Whether a box's edges lie on the lines.
    pub fn holds(&self, edges: &Quad) -> bool {
        self.0[0].holds(edges, 0) && self.0[1].holds(edges, 1)
    }

    /// The width and the height of a cell.
    pub fn pitch(&self) -> [f32; 2] {
        self.0.map(|axis| 1.0 / axis.cells_per_unit)
    }

    /// The column and the row of a point's cell. They never fall as the point's coordinates rise.
    #[inline(always)]
    pub fn cell<L: Lanes>(&self, point: Vec2<L>) -> [L::Ints; 2] {
        [self.0[0].cell(point.x), self.0[1].cell(point.y)]
    }

    /// How far a point is from the middle of its cell, in cells.
    #[inline(always)]
    pub fn off_middle<L: Lanes>(&self, point: Vec2<L>) -> Vec2<L> {
        let cells = Vec2::new(self.0[0].cells(point.x), self.0[1].cells(point.y));
        (cells - ((cells + Vec2::splat([ROUNDER; 2])) - Vec2::splat([ROUNDER; 2]))).abs()
    }

    /// The middle of a column or a row.
    #[inline]
    pub fn middle(&self, cell: u32, axis: usize) -> f32 {
        let Axis { middle, cells_per_unit } = self.0[axis];
        (f64::from(middle) + f64::from(Self::from_zero(cell)) / f64::from(cells_per_unit)) as f32
    }

    /// How many cells a column or a row is from the one at zero.
    #[inline]
    pub fn from_zero(cell: u32) -> i32 {
        cell.wrapping_sub(ROUNDER.to_bits()).cast_signed()
    }
}

impl Axis {
    /// The lattice through a box's lower edge. The `pitch` came from the difference of two rounded edges, so it is
    /// measured again over the whole cells to ever farther boxes.
    fn through(anchor: &Quad, mut pitch: f64, boxes: &[Quad], axis: usize) -> Self {
        let (origin, mut measured_over) = (f64::from(anchor[axis]), 1.0);
        for range in [16.0, 128.0, 1024.0, f64::INFINITY] {
            for distance in boxes.iter().map(|edges| (f64::from(edges[axis]) - origin).abs()) {
                let cells = nearest_whole(distance / pitch);
                if cells > measured_over && cells <= range && off_line(distance, pitch) < ON_LINE {
                    (pitch, measured_over) = (distance / cells, cells);
                }
            }
        }
        let cells_per_unit = (1.0 / pitch) as f32;
        let pitch = 1.0 / f64::from(cells_per_unit);
        Self { middle: (origin + (0.5 - nearest_whole(origin / pitch)) * pitch) as f32, cells_per_unit }
    }

    fn holds(&self, edges: &Quad, axis: usize) -> bool {
        let cells = |edge: f32| (f64::from(edge) - f64::from(self.middle)) * f64::from(self.cells_per_unit) + 0.5;
        [edges[axis], edges[axis + 2]].iter().all(|&edge| off_line(cells(edge), 1.0) < ON_LINE)
    }

    #[inline(always)]
    fn cell<L: Lanes>(&self, coordinate: L) -> L::Ints {
        rounded_bits(self.cells(coordinate), FURTHEST)
    }

    #[inline(always)]
    fn cells<L: Lanes>(&self, coordinate: L) -> L {
        (coordinate - L::splat(self.middle)).times(self.cells_per_unit)
    }
}

fn size(edges: &Quad, axis: usize) -> f64 {
    f64::from(edges[axis + 2]) - f64::from(edges[axis])
}

/// How far a length is from a whole number of cells, in cells. NaN for a pitch of no use.
fn off_line(length: f64, pitch: f64) -> f64 {
    (length / pitch - nearest_whole(length / pitch)).abs()
}

/// `f64::round` needs the standard library, and is a call on plain x86-64.
fn nearest_whole(value: f64) -> f64 {
    const ROUNDER: f64 = (3_u64 << 51) as f64;
    (value + ROUNDER) - ROUNDER
}
