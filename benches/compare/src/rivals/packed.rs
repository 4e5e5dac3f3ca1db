//! packed_spatial_index, with its SIMD search over `f32` boxes and workspaces that are kept.

use std::ops::ControlFlow;

use packed_spatial_index::{
    Box2D, Index2D, Index2DBuilder, NeighborWorkspace, Point2D, Ray2D, SearchWorkspace, SimdIndex2D, SimdIndex2DF32,
};

use super::{Bounds, BroadPhase, Join, Level, around};
use crate::common::swarm::Spark;

/// The default is rarely the fastest.
pub const NODE_SIZES: [usize; 5] = [8, 16, 32, 64, 128];
/// A join tests all the children of two nodes against each other, so it does best with small ones.
pub const JOIN_SIZES: [usize; 3] = [4, 8, 16];
/// For the tree of the circles, this is the best with any of those.
const CIRCLES_A_NODE: usize = 16;

pub struct Packed(SimdIndex2DF32, SearchWorkspace);

/// The index that can also cast rays and join, which keeps `f64` boxes.
pub struct WidePacked(SimdIndex2D, NeighborWorkspace);

/// The same with no SIMD.
pub struct PlainPacked(Index2D);

fn box_2d(bounds: Bounds) -> Box2D {
    let [min_x, min_y, max_x, max_y] = bounds.map(f64::from);
    Box2D::new(min_x, min_y, max_x, max_y)
}

fn point_2d([x, y]: [f32; 2]) -> Point2D {
    Point2D::new(x.into(), y.into())
}

fn builder(boxes: impl ExactSizeIterator<Item = Bounds>, node_size: usize) -> Index2DBuilder {
    let mut builder = Index2DBuilder::new(boxes.len()).node_size(node_size);
    boxes.for_each(|bounds| builder.add(box_2d(bounds)));
    builder
}

impl Packed {
    pub fn new(level: &Level, node_size: usize) -> Self {
        Self(builder(level.bounds.iter().copied(), node_size).finish_simd_f32().unwrap(), SearchWorkspace::default())
    }
}

impl BroadPhase for Packed {
    #[inline]
    fn near(&mut self, circle: [f32; 3], found: impl FnMut(u32)) {
        self.0.search_with(box_2d(around(circle)), &mut self.1).iter().map(|&id| id as u32).for_each(found);
    }
}

impl WidePacked {
    pub fn new(level: &Level, node_size: usize) -> Self {
        Self(builder(level.bounds.iter().copied(), node_size).finish_simd().unwrap(), NeighborWorkspace::new())
    }

    #[inline(always)]
    pub fn ray(&mut self, Spark { position, velocity: [vx, vy], .. }: Spark) -> Option<(u32, f32)> {
        let (id, time) =
            self.0.raycast_closest_with(Ray2D::new(point_2d(position), vx.into(), vy.into(), 1.0), &mut self.1)?;
        Some((id as u32, time as f32))
    }

    #[inline(always)]
    pub fn distance(&mut self, level: &Level, point: [f32; 2]) -> f32 {
        let id = self.0.neighbors_with(point_2d(point), 1, f64::INFINITY, &mut self.1)[0];
        box_2d(level.bounds[id]).distance_to_box(box_2d([point[0], point[1], point[0], point[1]])) as f32
    }
}

impl PlainPacked {
    pub fn new(level: &Level, node_size: usize) -> Self {
        Self(builder(level.bounds.iter().copied(), node_size).finish().unwrap())
    }
}

impl Join for WidePacked {
    fn join(&self, circles: impl ExactSizeIterator<Item = Bounds>, found: impl FnMut(u32, u32)) {
        _ = builder(circles, CIRCLES_A_NODE).finish_simd().unwrap().join_each(&self.0, visitor(found));
    }
}

impl Join for PlainPacked {
    fn join(&self, circles: impl ExactSizeIterator<Item = Bounds>, found: impl FnMut(u32, u32)) {
        _ = builder(circles, CIRCLES_A_NODE).finish().unwrap().join_each(&self.0, visitor(found));
    }
}

fn visitor(mut found: impl FnMut(u32, u32)) -> impl FnMut(usize, usize) -> ControlFlow<()> {
    move |circle, rect| {
        found(circle as u32, rect as u32);
        ControlFlow::Continue(())
    }
}
