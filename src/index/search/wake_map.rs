//! Where a particle cannot sleep through one call: near a mover, or near an edit that was made since the last call.

use super::Scene;
use super::occupancy_bitmap::{OccupancyBitmap, SIDE};
use crate::geometry::{Aabb, Disc, Vec2};
use crate::index::margins::{PATH_SLACK, padded};
use crate::lanes::Lanes;

pub(crate) struct WakeMap {
    /// The bounds of all those places, grown by the reach.
    all: Aabb,
    /// With none, every particle within the bounds wakes.
    bitmap: Option<OccupancyBitmap>,
}

impl WakeMap {
    /// For so many `rows` with at most some `reach`, after some `edits`. `None` if there are none, and no movers
    /// either.
    pub fn new(scene: &Scene<'_>, edits: impl Iterator<Item = Aabb> + Clone, reach: f32, rows: usize) -> Option<Self> {
        // Marking a mover takes longer than to step a particle that rests.
        if scene.mover_count() > rows {
            return Some(Self { all: Aabb::EVERYWHERE, bitmap: None });
        }
        let places = edits.chain(scene.movers().map(|(_, swept)| swept));
        let mut all = Aabb::EMPTY;
        let mut thickness = 0.0;
        let mut count = 0;
        for place in places.clone() {
            let size = place.clamped().size();
            all = all.union(&place);
            thickness += size.x.smaller(size.y);
            count += 1;
        }
        if count == 0 {
            return None;
        }
        // The bitmap spans all the places, unless its cells would then be far larger than those are. It wraps around in
        // that case, so one distant mover does not blur the others.
        let spanning = all.clamped().size().max_norm() / SIDE as f32;
        let mut bitmap = OccupancyBitmap::new(spanning.smaller(thickness / count as f32 * 2.0).larger(reach), reach);
        if let Some(bitmap) = &mut bitmap {
            places.for_each(|place| bitmap.mark(place));
        }
        Some(Self { all: all.padded(reach), bitmap })
    }

    /// How far along an axis from its centre a collider can matter to a circle that goes at most a `distance`.
    #[inline(always)]
    pub fn reach<L: Lanes>(Disc { center, radius }: Disc<L>, distance: L) -> L {
        let length = radius + distance;
        padded(length, length + length) + center.max_norm().times(2.0 * PATH_SLACK)
    }

    /// A quick test that is true wherever the map [`wakes`](Self::wakes) a particle.
    #[inline(always)]
    pub fn is_within<L: Lanes>(&self, center: Vec2<L>) -> L::Mask {
        Aabb::splat(self.all).contains(&Aabb { min: center, max: center })
    }

    /// Where one of the places may be within reach of a `center`.
    #[inline(always)]
    pub fn wakes<L: Lanes>(&self, center: Vec2<L>) -> L::Mask {
        let Some(bitmap) = &self.bitmap else { return self.is_within(center) };
        bitmap.is_marked::<L>(bitmap.bit_index(center))
    }
}
