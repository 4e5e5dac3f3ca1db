//! The grid that an engine programmer would write: flat, packed, and with the rectangles grown by the reach, so that a
//! particle reads one list.

use circle_rect::Impact;

use super::{Bounds, BroadPhase, Level};
use crate::common::swarm::{Spark, Swarm};
use crate::plain::{at_least, at_most};

pub const CELL_SIZES: [f32; 3] = [4.0, 8.0, 16.0];

pub struct Grid {
    cells_per_unit: f32,
    /// The last column and row. The first start at zero, and the border cells reach out for ever.
    last: [u32; 2],
    /// Where each cell's list starts, and then where the last one ends.
    starts: Vec<u32>,
    ids: Vec<u32>,
}

impl Grid {
    pub fn new(level: &Level, cell_size: f32, reach: f32) -> Self {
        let last =
            [2, 3].map(|edge| level.bounds.iter().map(|bounds| (bounds[edge] / cell_size) as u32).max().unwrap_or(0));
        let mut grid = Self { cells_per_unit: cell_size.recip(), last, starts: Vec::new(), ids: Vec::new() };
        let mut entries = Vec::new();
        for (&[min_x, min_y, max_x, max_y], id) in level.bounds.iter().zip(0..) {
            let ([left, bottom], [right, top]) =
                (grid.place(min_x - reach, min_y - reach), grid.place(max_x + reach, max_y + reach));
            entries.extend(
                (bottom..=top)
                    .flat_map(|row| (left..=right).map(move |column| [column, row]))
                    .map(|place| (grid.cell(place), id)),
            );
        }
        entries.sort_unstable();
        grid.starts =
            (0..grid.cell(last) + 2).map(|cell| entries.partition_point(|entry| entry.0 < cell) as u32).collect();
        grid.ids = entries.into_iter().map(|(_, id)| id).collect();
        grid
    }

    #[inline(always)]
    fn place(&self, x: f32, y: f32) -> [u32; 2] {
        [((x * self.cells_per_unit) as u32).min(self.last[0]), ((y * self.cells_per_unit) as u32).min(self.last[1])]
    }

    #[inline(always)]
    fn cell(&self, [column, row]: [u32; 2]) -> usize {
        (row * (self.last[0] + 1) + column) as usize
    }

    #[inline(always)]
    fn list(&self, x: f32, y: f32) -> &[u32] {
        let ends = &self.starts[self.cell(self.place(x, y))..][..2];
        &self.ids[ends[0] as usize..ends[1] as usize]
    }

    /// For particles that start clear, in levels with nothing rotated. It leaves out the point and the speed.
    pub fn sweep(&self, level: &Level, swarm: &Swarm, dt: f32, out: &mut Vec<Impact>) {
        out.clear();
        for (circle, spark) in (0..).zip(swarm.sparks()) {
            let (mut first, mut time, mut normal) = (None, dt, [0.0; 2]);
            for &rect in self.list(spark.position[0], spark.position[1]) {
                if let Some(touch) = first_touch(spark, time, level.bounds[rect as usize]) {
                    (first, (time, normal)) = (Some(rect), touch);
                }
            }
            if let Some(rect) = first {
                out.push(Impact { circle, rect, normal, time, ..Impact::default() });
            }
        }
    }
}

impl BroadPhase for Grid {
    #[inline(always)]
    fn near(&mut self, [x, y, _]: [f32; 3], found: impl FnMut(u32)) {
        self.list(x, y).iter().copied().for_each(found);
    }
}

/// The ray enters the grown rectangle, and then meets a face or perhaps a corner. Most calls take one branch.
#[inline(always)]
fn first_touch(spark: Spark, limit: f32, [min_x, min_y, max_x, max_y]: Bounds) -> Option<(f32, [f32; 2])> {
    let Spark { position: [x, y], velocity: [vx, vy], radius } = spark;
    let slab = |at: f32, pace: f32, min: f32, max: f32| {
        let (to_min, to_max) = ((min - radius - at) * pace, (max + radius - at) * pace);
        (at_most(to_min, to_max), at_least(to_min, to_max))
    };
    let ((time_x, exit_x), (time_y, exit_y)) = (slab(x, vx.recip(), min_x, max_x), slab(y, vy.recip(), min_y, max_y));
    let time = at_least(at_least(time_x, time_y), 0.0);
    if time > at_most(at_most(exit_x, exit_y), limit) {
        return None;
    }
    let (at_x, at_y) = (x + vx * time, y + vy * time);
    let (corner_x, corner_y) = (at_most(at_least(at_x, min_x), max_x), at_most(at_least(at_y, min_y), max_y));
    if corner_x == at_x || corner_y == at_y {
        return Some((time, if time_x > time_y { [-vx.signum(), 0.0] } else { [0.0, -vy.signum()] }));
    }
    let (dx, dy) = (corner_x - x, corner_y - y);
    let (a, half_b, c) = (vx * vx + vy * vy, dx * vx + dy * vy, dx * dx + dy * dy - radius * radius);
    let time = (half_b - (half_b * half_b - a * c).sqrt()) / a;
    (0.0..=limit).contains(&time).then(|| (time, [(vx * time - dx) / radius, (vy * time - dy) / radius]))
}
