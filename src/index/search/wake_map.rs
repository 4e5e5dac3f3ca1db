//! Where a particle cannot sleep through one call: near a mover, or near an edit that was made since the last call.

use super::Scene;
use super::occupancy_bitmap::{OccupancyBitmap, SIDE};
use crate::geometry::{Aabb, Disc, Vec2};
use crate::index::margins::{PATH_SLACK, padded};
use crate::lanes::Lanes;

pub(crate) struct WakeMap {
    /// The bounds of all those places.
    all: Aabb,
    /// With none, every particle within the bounds wakes.
    bitmap: Option<OccupancyBitmap>,
}

impl WakeMap {
    /// For a call of so many `rows`, after some `edits`. `None` if there are none, and no movers either.
    ///
    /// The bitmap answers for particles with at most the `usual_reach`.
    pub fn new(
        scene: &Scene<'_>,
        edits: impl Iterator<Item = Aabb> + Clone,
        rows: usize,
        usual_reach: impl FnOnce() -> f32,
    ) -> Option<Self> {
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
        let reach = usual_reach();
        let spanning = all.clamped().size().max_norm() / SIDE as f32;
        let mut bitmap = OccupancyBitmap::new(spanning.smaller(thickness / count as f32 * 2.0).larger(reach), reach);
        if let Some(bitmap) = &mut bitmap {
            places.for_each(|place| bitmap.mark(place));
        }
        Some(Self { all, bitmap })
    }

    /// How far along an axis from its centre a collider can matter to a circle that goes at most a `distance`.
    #[inline(always)]
    pub fn reach<L: Lanes>(Disc { center, radius }: Disc<L>, distance: L) -> L {
        let length = radius + distance;
        padded(length, length + length) + center.max_norm().times(2.0 * PATH_SLACK)
    }

    /// Where one of the places may be within `reach` of a `center`.
    #[inline(always)]
    pub fn may_meet<L: Lanes>(&self, center: Vec2<L>, reach: L) -> L::Mask {
        let is_within = !Aabb { min: center, max: center }.grown(reach).misses(self.all);
        let (Some(bitmap), true) = (&self.bitmap, L::any(is_within)) else { return is_within };
        is_within & (bitmap.is_marked::<L>(bitmap.bit_index(center)) | bitmap.is_too_large(reach))
    }
}
