//! Where the fast colliders go during a call that has no [mover map](super::mover_map).
//!
//! The index never knows `dt`, so its grids allow a mover only a fixed motion margin. For movers that go further, a
//! call marks their swept AABBs in a bitmap. Only the circles on marked cells look for them in the tree. So one fast
//! paddle does not widen every query.

use super::Scene;
use super::occupancy_bitmap::{OccupancyBitmap, SIDE};
use crate::geometry::Aabb;
use crate::lanes::Lanes;

/// A call with fewer circles than this makes no bitmap, because marking a collider costs about as much as a circle's
/// walk of the tree.
const MIN_ROWS: usize = 32;

pub(super) struct FastMovers(OccupancyBitmap);

impl FastMovers {
    #[inline(never)]
    pub fn new(&Scene { views, ref colliders, dt, .. }: &Scene<'_>, rows: usize) -> Option<Self> {
        let views = views.iter().filter_map(|view| Some((view.tree?, view.too_fast?, view.grids.first()?)));
        if rows < MIN_ROWS.max(views.clone().map(|(_, _, grid)| grid.len / 8).sum()) {
            return None;
        }
        let reach = views.clone().map(|(_, _, grid)| grid.layout.reach).fold(0.0, f32::max);
        let each_swept_aabb = |visit: &mut dyn FnMut(Aabb)| {
            for (tree, too_fast, _) in views.clone() {
                tree.visit(|entry| entry.speed > too_fast, |entry| visit(colliders.swept_aabb(entry.child, Some(dt))));
            }
        };
        let mut all = Aabb::EMPTY;
        each_swept_aabb(&mut |swept| all = all.union(&swept.clamped()));

        // The cells are large enough for the bitmap to span all the swept AABBs. They are also at least the reach wide,
        // so that a single mover, grown by the reach, leaves most of the bitmap clear.
        let size = all.size();
        let side = size.x.max(size.y);
        let mut map = OccupancyBitmap::new((side / SIDE as f32).max(reach), reach)?;
        each_swept_aabb(&mut |swept| map.mark(swept));
        Some(Self(map))
    }

    /// Where some `bounds` may meet a fast collider.
    #[inline(always)]
    pub fn may_meet<L: Lanes>(&self, bounds: &Aabb<L>) -> L::Mask {
        let (center, size) = bounds.center_and_half_size();
        self.0.is_marked::<L>(self.0.bit_index(center)) | self.0.is_too_large(size)
    }
}
