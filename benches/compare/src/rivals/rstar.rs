//! rstar's tree, loaded in bulk.

use std::ops::ControlFlow;

use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree};

use super::{Bounds, BroadPhase, Level, around};

pub struct RStar(RTree<GeomWithData<Rectangle<[f32; 2]>, u32>>);

fn envelope([min_x, min_y, max_x, max_y]: Bounds) -> AABB<[f32; 2]> {
    AABB::from_corners([min_x, min_y], [max_x, max_y])
}

impl RStar {
    pub fn new(level: &Level) -> Self {
        let items = level.bounds.iter().zip(0..).map(|(&bounds, id)| GeomWithData::new(envelope(bounds).into(), id));
        Self(RTree::bulk_load(items.collect()))
    }

    #[inline(always)]
    pub fn nearest(&self, point: [f32; 2]) -> Option<u32> {
        Some(self.0.nearest_neighbor(point)?.data)
    }
}

impl BroadPhase for RStar {
    #[inline]
    fn near(&mut self, circle: [f32; 3], mut found: impl FnMut(u32)) {
        _ = self.0.locate_in_envelope_intersecting_int(envelope(around(circle)), |item| {
            found(item.data);
            ControlFlow::<()>::Continue(())
        });
    }
}
