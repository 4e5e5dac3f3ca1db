//! Where a particle cannot sleep through one call: near a mover, or near an edit that was made since the last call.

use super::Scene;
use super::occupancy_bitmap::{OccupancyBitmap, SIDE};
use crate::geometry::{Aabb, Disc, Vec2};
use crate::index::margins::{PATH_SLACK, padded};
use crate::lanes::{Ints, Lanes, Listed};

pub(crate) struct WakeMap {
    /// The bounds of all those places, grown by the reach.
    all: Aabb,
    /// With none, a particle within the bounds wakes its whole word of rows.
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

    /// A bit for each of the centres `[x, y]` that one of the places may be within reach of. They are at most 64, and
    /// fill whole vectors.
    #[inline(always)]
    pub fn wakes<L: Lanes>(&self, [x, y]: [&[f32]; 2]) -> u64 {
        let vectors = (0..x.len()).step_by(L::WIDTH);
        // Few centres are within the bounds of a single edit, and with movers all over the level the first one is.
        let mut is_any_within = false;
        for at in vectors.clone() {
            let center = Vec2::new(L::load(&x[at..]), L::load(&y[at..]));
            is_any_within = L::any(Aabb::splat(self.all).contains(&Aabb { min: center, max: center }));
            if is_any_within {
                break;
            }
        }
        let (Some(bitmap), true) = (&self.bitmap, is_any_within) else {
            return if is_any_within { u64::MAX } else { 0 };
        };

        // A lookup is faster from a list than from a vector.
        let mut bit_indices = [0; 64];
        for at in vectors.clone() {
            bitmap.bit_index(Vec2::new(L::load(&x[at..]), L::load(&y[at..]))).store(&mut bit_indices[at..]);
        }
        let mut rows = 0;
        for at in vectors {
            rows |= u64::from(L::bits(bitmap.is_marked::<L>(Listed::new(&bit_indices[at..])))) << at;
        }
        rows
    }
}
