//! Where the fast colliders go during one call.
//!
//! The index never knows `dt`, so its grids allow a mover only some leeway. For those that go further, a call marks the
//! ground that they cover, and only the circles on marked ground look for them in the tree. So one fast paddle does not
//! widen every query.

use super::Scene;
use super::ground_map::{GroundMap, SIDE};
use crate::geometry::Vec2;
use crate::index::margins::{NOWHERE, tamed, union};
use crate::lanes::{Lanes, Quad};

/// Marking a collider costs about what a circle's walk of the tree does, so a call with fewer circles does without.
const FEWEST_ROWS: usize = 32;

pub(super) struct FastMovers(GroundMap);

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
                tree.visit(|entry| entry.speed > too_fast, |entry| visit(table.ground(entry.child, Some(dt))));
            }
        };
        let mut all = NOWHERE;
        each_ground(&mut |ground| all = union(all, tamed(ground)));

        // The cells are large enough for the map to span all the grounds, and for a single one to leave most of it clear.
        let side = (all[2] - all[0]).max(all[3] - all[1]);
        let mut map = GroundMap::new((side / SIDE as f32).max(reach), reach)?;
        each_ground(&mut |ground| map.mark(ground));
        Some(Self(map))
    }

    /// Whether the map can tell anything about a box with the larger half size `size`.
    pub fn serves(&self, size: f32) -> bool {
        size <= self.0.reach
    }

    /// Where a box with the larger half size `size` may meet a fast collider.
    #[inline(always)]
    pub fn may_meet<L: Lanes>(&self, center: Vec2<L>, size: L) -> L::Mask {
        self.0.is_marked::<L>(self.0.place(center)) | self.0.is_too_large(size)
    }
}
