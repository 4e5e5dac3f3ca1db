//! The libraries. Each finds the rectangles near a circle in its fastest way, and all share one exact test.

use std::ops::ControlFlow;

use circle_rect::{Circle, Collider, Impact, Pair, Shape};
use packed_spatial_index::{Box2D, Index2DBuilder, SimdIndex2DF32};
use parry2d::bounding_volume::Aabb;
use parry2d::math::{Pose, Vector};
use parry2d::partitioning::{Bvh, BvhBuildStrategy};
use parry2d::query::{ShapeCastOptions, cast_shapes};
use parry2d::shape::{Ball, Cuboid};
use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree};

use crate::common::swarm::Swarm;
use crate::plain::touches;

/// `[min_x, min_y, max_x, max_y]`
pub type Bounds = [f32; 4];

pub struct Level {
    pub bounds: Vec<Bounds>,
    /// Empty if nothing is rotated, and the bounds are the shapes.
    rotated: Vec<Shape>,
}

pub trait BroadPhase {
    /// Calls `found` with each rectangle that may meet the box around a circle.
    fn near(&self, circle: [f32; 3], spare: &mut Vec<usize>, found: impl FnMut(u32));
}

impl Level {
    pub fn new(colliders: &[Collider]) -> Self {
        let shapes = colliders.iter().map(Collider::shape);
        let any_rotated = shapes.clone().any(|shape| matches!(shape, Shape::Rotated(_)));
        let bounds = shapes.clone().map(|shape| bytemuck::cast([shape.bounds().min(), shape.bounds().max()]));
        Self { bounds: bounds.collect(), rotated: shapes.filter(|_| any_rotated).collect() }
    }

    /// The pairs of each circle come in no particular order: sorting them is left off the clock.
    pub fn pairs(&self, broad_phase: &impl BroadPhase, swarm: &Swarm, out: &mut Vec<Pair>) {
        out.clear();
        let mut spare = Vec::new();
        for (circle, ((&x, &y), &radius)) in (0..).zip(swarm.x.iter().zip(&swarm.y).zip(&swarm.radius)) {
            broad_phase.near([x, y, radius], &mut spare, |rect| {
                let hit = match self.rotated.get(rect as usize) {
                    Some(shape) => Circle::new([x, y], radius).intersects(shape),
                    None => touches([x, y, radius], self.bounds[rect as usize]),
                };
                if hit {
                    out.push(Pair { circle, rect });
                }
            });
        }
    }
}

fn around([x, y, radius]: [f32; 3]) -> Bounds {
    [x - radius, y - radius, x + radius, y + radius]
}

fn aabb([min_x, min_y, max_x, max_y]: Bounds) -> Aabb {
    Aabb::new([min_x, min_y].into(), [max_x, max_y].into())
}

pub struct Parry(Bvh);

impl Parry {
    pub fn new(level: &Level) -> Self {
        Self(Bvh::from_iter(BvhBuildStrategy::Binned, level.bounds.iter().copied().map(aabb).enumerate()))
    }

    /// The tree, and `cast_shapes` on what it finds. For levels with nothing rotated.
    pub fn sweep(&self, level: &Level, swarm: &Swarm, dt: f32, out: &mut Vec<Impact>) {
        out.clear();
        for (circle, spark) in (0..).zip(swarm.sparks()) {
            let (start, travel) = (Vector::from(spark.position), Vector::from(spark.velocity) * dt);
            let path = Aabb::new(start.min(start + travel) - spark.radius, start.max(start + travel) + spark.radius);
            let cast = |rect: u32| {
                let (bounds, options) =
                    (aabb(level.bounds[rect as usize]), ShapeCastOptions::with_max_time_of_impact(1.0));
                let (ball, wall) = (Ball::new(spark.radius), Cuboid::new(bounds.half_extents()));
                let [from, at] = [start, bounds.center()].map(Pose::from_translation);
                let hit = cast_shapes(&from, travel, &ball, &at, Vector::ZERO, &wall, options).ok()??;
                Some(Impact {
                    circle,
                    rect,
                    normal: hit.normal2.into(),
                    time: hit.time_of_impact * dt,
                    ..Impact::default()
                })
            };
            out.extend(self.0.intersect_aabb(&path).filter_map(cast).min_by(|a, b| a.time.total_cmp(&b.time)));
        }
    }
}

impl BroadPhase for Parry {
    #[inline]
    fn near(&self, circle: [f32; 3], _: &mut Vec<usize>, found: impl FnMut(u32)) {
        self.0.intersect_aabb(&aabb(around(circle))).for_each(found);
    }
}

pub struct RStar(RTree<GeomWithData<Rectangle<[f32; 2]>, u32>>);

fn envelope([min_x, min_y, max_x, max_y]: Bounds) -> AABB<[f32; 2]> {
    AABB::from_corners([min_x, min_y], [max_x, max_y])
}

impl RStar {
    pub fn new(level: &Level) -> Self {
        let items = level.bounds.iter().zip(0..).map(|(&bounds, id)| GeomWithData::new(envelope(bounds).into(), id));
        Self(RTree::bulk_load(items.collect()))
    }
}

impl BroadPhase for RStar {
    #[inline]
    fn near(&self, circle: [f32; 3], _: &mut Vec<usize>, mut found: impl FnMut(u32)) {
        _ = self.0.locate_in_envelope_intersecting_int(envelope(around(circle)), |item| {
            found(item.data);
            ControlFlow::<()>::Continue(())
        });
    }
}

pub struct Packed(SimdIndex2DF32);

fn box_2d(bounds: Bounds) -> Box2D {
    let [min_x, min_y, max_x, max_y] = bounds.map(f64::from);
    Box2D::new(min_x, min_y, max_x, max_y)
}

impl Packed {
    pub fn new(level: &Level) -> Self {
        let mut builder = Index2DBuilder::new(level.bounds.len());
        for &bounds in &level.bounds {
            builder.add(box_2d(bounds));
        }
        Self(builder.finish_simd_f32().expect("the scenes have finite bounds"))
    }
}

impl BroadPhase for Packed {
    #[inline]
    fn near(&self, circle: [f32; 3], spare: &mut Vec<usize>, found: impl FnMut(u32)) {
        self.0.search_into(box_2d(around(circle)), spare);
        spare.iter().map(|&id| id as u32).for_each(found);
    }
}
