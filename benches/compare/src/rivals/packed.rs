//! packed_spatial_index, with its SIMD search over `f32` boxes and workspaces that are kept.

use packed_spatial_index::{
    Box2D, Index2DBuilder, NeighborWorkspace, Point2D, Ray2D, SearchWorkspace, SimdIndex2D, SimdIndex2DF32,
};

use super::{Bounds, BroadPhase, Level, around};
use crate::common::swarm::Spark;

/// The default is rarely the fastest.
pub const NODE_SIZES: [usize; 5] = [8, 16, 32, 64, 128];

pub struct Packed(SimdIndex2DF32, SearchWorkspace);

/// The index that can also cast rays, which keeps `f64` boxes.
pub struct WidePacked(SimdIndex2D, NeighborWorkspace);

fn box_2d(bounds: Bounds) -> Box2D {
    let [min_x, min_y, max_x, max_y] = bounds.map(f64::from);
    Box2D::new(min_x, min_y, max_x, max_y)
}

fn point_2d([x, y]: [f32; 2]) -> Point2D {
    Point2D::new(x.into(), y.into())
}

fn builder(level: &Level, node_size: usize) -> Index2DBuilder {
    let mut builder = Index2DBuilder::new(level.bounds.len()).node_size(node_size);
    level.bounds.iter().for_each(|&bounds| builder.add(box_2d(bounds)));
    builder
}

impl Packed {
    pub fn new(level: &Level, node_size: usize) -> Self {
        Self(
            builder(level, node_size).finish_simd_f32().expect("the scenes have finite bounds"),
            SearchWorkspace::default(),
        )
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
        Self(builder(level, node_size).finish_simd().expect("the scenes have finite bounds"), NeighborWorkspace::new())
    }

    #[inline(always)]
    pub fn ray(&mut self, Spark { position, velocity: [vx, vy], .. }: Spark) -> Option<(u32, f32)> {
        let (id, time) =
            self.0.raycast_closest_with(Ray2D::new(point_2d(position), vx.into(), vy.into(), 1.0), &mut self.1)?;
        Some((id as u32, time as f32))
    }

    #[inline(always)]
    pub fn nearest(&mut self, point: [f32; 2]) -> Option<u32> {
        Some(*self.0.neighbors_with(point_2d(point), 1, f64::INFINITY, &mut self.1).first()? as u32)
    }
}
