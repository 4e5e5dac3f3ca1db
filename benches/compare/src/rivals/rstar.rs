//! rstar's tree, loaded in bulk.

use std::ops::ControlFlow;

use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, DefaultParams, RStarInsertionStrategy, RTree, RTreeParams};

use super::{Bounds, BroadPhase, Join, Level, around};

pub struct RStar<P: RTreeParams = DefaultParams>(RTree<GeomWithData<Rectangle<[f32; 2]>, u32>, P>);

/// Nodes of at most so many children. By default they have 6.
pub struct Nodes<const MAX: usize>;

impl<const MAX: usize> RTreeParams for Nodes<MAX> {
    const MIN_SIZE: usize = MAX / 2;
    const MAX_SIZE: usize = MAX;
    const REINSERTION_COUNT: usize = 1;
    type DefaultInsertionStrategy = RStarInsertionStrategy;
}

/// A list of what an expression gives for a `tree` of each node size, which is a part of its type.
macro_rules! each_node_size {
    ($level:expr, |$tree:ident| $each:expr) => {
        each_node_size!($level, |$tree| $each, 4, 6, 8, 12, 16, 32)
    };
    ($level:expr, |$tree:ident| $each:expr, $($max:literal),*) => {
        vec![$({
            let $tree = $crate::rivals::rstar::RStar::<$crate::rivals::rstar::Nodes<$max>>::new($level);
            $each
        }),*]
    };
}
pub(crate) use each_node_size;

fn envelope([min_x, min_y, max_x, max_y]: Bounds) -> AABB<[f32; 2]> {
    AABB::from_corners([min_x, min_y], [max_x, max_y])
}

impl<P: RTreeParams> RStar<P> {
    pub fn new(level: &Level) -> Self {
        Self::of(level.bounds.iter().copied())
    }

    fn of(boxes: impl Iterator<Item = Bounds>) -> Self {
        let items = boxes.zip(0..).map(|(bounds, id)| GeomWithData::new(envelope(bounds).into(), id));
        Self(RTree::bulk_load_with_params(items.collect()))
    }

    #[inline(always)]
    pub fn distance(&self, point: [f32; 2]) -> f32 {
        self.0.nearest_neighbor_with_distance_2(point).map_or(f32::INFINITY, |(_, squared)| squared.sqrt())
    }
}

impl<P: RTreeParams> BroadPhase for RStar<P> {
    #[inline]
    fn near(&mut self, circle: [f32; 3], mut found: impl FnMut(u32)) {
        _ = self.0.locate_in_envelope_intersecting_int(envelope(around(circle)), |item| {
            found(item.data);
            ControlFlow::<()>::Continue(())
        });
    }
}

/// The other tree of a join must have the default nodes.
impl Join for RStar {
    fn join(&self, circles: impl ExactSizeIterator<Item = Bounds>, mut found: impl FnMut(u32, u32)) {
        let circles = Self::of(circles);
        self.0
            .intersection_candidates_with_other_tree(&circles.0)
            .for_each(|(rect, circle)| found(circle.data, rect.data));
    }
}
