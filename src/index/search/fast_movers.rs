//! Where the fast colliders go during one call.
//!
//! The index never knows `dt`, so its grids allow a mover only some leeway. For those that go further, a call marks the
//! ground that they cover in a small bitmap, and only the circles on marked ground look for them in the tree. So one
//! fast paddle does not widen every query.

use super::Scene;
use crate::geometry::Vec2;
use crate::index::margins::{NOWHERE, Region, tamed, union};
use crate::lanes::{Ints, Lanes, Quad};

/// The cells along each side. A row is four words.
const SIDE: usize = 128;
/// Marking a collider costs about what a circle's walk of the tree does, so a call with fewer circles does without.
const FEWEST_ROWS: usize = 32;

pub(super) struct FastMovers {
    bitmap: [u32; SIDE * SIDE / 32],
    /// The corner of the first cell. Those at the border stand for all that is beyond it.
    corner: [f32; 2],
    cells_per_unit: [f32; 2],
    /// What the ground is grown by: the largest half size of a box that needs only the cell of its centre.
    reach: f32,
}

impl FastMovers {
    #[inline(never)]
    pub fn new(&Scene { parts, ref table, dt, .. }: &Scene<'_>, rows: usize) -> Option<Self> {
        let parts = parts.iter().filter_map(|part| Some((part.tree?, part.too_fast?, part.grids.first()?)));
        if rows < FEWEST_ROWS.max(parts.clone().map(|(_, _, grid)| grid.len / 8).sum()) {
            return None;
        }
        let reach = parts.clone().map(|(_, _, grid)| grid.layout.reach).fold(0.0, f32::max);
        let each_ground = |visit: &mut dyn FnMut(Quad)| {
            for (tree, too_fast, _) in parts.clone() {
                tree.visit(
                    |entry| entry.speed > too_fast,
                    |entry| visit(Region::around(table.ground(entry.child, Some(dt)), reach).bounds),
                );
            }
        };
        let mut all = NOWHERE;
        each_ground(&mut |ground| all = union(all, tamed(ground)));

        // A cell to spare at each border keeps the circles that are outside it all on clear ground.
        let cell_size = [0, 1].map(|axis| (all[axis + 2] - all[axis]) / (SIDE - 3) as f32);
        let (corner, cells_per_unit) =
            ([0, 1].map(|axis| all[axis] - cell_size[axis] * 1.5), cell_size.map(f32::recip));
        if !cells_per_unit.iter().all(|&cells| cells.is_normal() && cells > 0.0) {
            return None;
        }
        let mut map = Self { bitmap: [0; _], corner, cells_per_unit, reach };
        each_ground(&mut |[min_x, min_y, max_x, max_y]| {
            let ([left, bottom], [right, top]) =
                (map.cell::<f32>([min_x, min_y].into()), map.cell::<f32>([max_x, max_y].into()));
            let columns = (u128::MAX << left.0) & (u128::MAX >> (SIDE as u32 - 1 - right.0));
            for row in &mut map.bitmap.as_chunks_mut::<4>().0[bottom.0 as usize..=top.0 as usize] {
                *row = [0, 1, 2, 3].map(|word| row[word] | (columns >> (32 * word)) as u32);
            }
        });
        Some(map)
    }

    /// Whether the map can tell anything about a box with the larger half size `size`.
    pub fn serves(&self, size: f32) -> bool {
        size <= self.reach
    }

    /// Where a box with the larger half size `size` may meet a fast collider.
    #[inline(always)]
    pub fn may_meet<L: Lanes>(&self, center: Vec2<L>, size: L) -> L::Mask {
        let [column, row] = self.cell(center);
        L::look_up(&self.bitmap, row * L::Ints::splat(SIDE as u32) + column) | size.gt(L::splat(self.reach))
    }

    #[inline(always)]
    fn cell<L: Lanes>(&self, point: Vec2<L>) -> [L::Ints; 2] {
        let (offset, last) = (point - Vec2::splat(self.corner), L::splat((SIDE - 1) as f32));
        let [x, y] = [offset.x.times(self.cells_per_unit[0]), offset.y.times(self.cells_per_unit[1])];
        [x.within(L::zero(), last).truncate(), y.within(L::zero(), last).truncate()]
    }
}
