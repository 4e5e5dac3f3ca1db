//! parry2d's tree and its casts.

use circle_rect::{Collider, Shape};
use parry2d::bounding_volume::{Aabb, BoundingVolume};
use parry2d::math::{Pose, Vector};
use parry2d::partitioning::{Bvh, BvhBuildStrategy, BvhWorkspace};
use parry2d::query::{PointQuery, Ray, RayCast, ShapeCastOptions, cast_shapes};
use parry2d::shape::{Ball, Cuboid, Triangle};

use super::{Bounds, BroadPhase, Join, Level, around, bounds_of};
use crate::common::swarm::Spark;

/// Its docs advise `Ploc` for scenes that stand still.
pub const BUILDS: [BvhBuildStrategy; 2] = [BvhBuildStrategy::Binned, BvhBuildStrategy::Ploc];

/// Its ways to find the leaves that meet a box. Which is faster depends on what the compiler inlines. Its `traverse` is
/// slower than either.
#[derive(Clone, Copy)]
enum BoxQuery {
    IntersectAabb,
    Leaves,
}

const BOX_QUERIES: [BoxQuery; 2] = [BoxQuery::IntersectAabb, BoxQuery::Leaves];

pub struct Parry {
    tree: Bvh,
    build: BvhBuildStrategy,
    workspace: BvhWorkspace,
    box_query: BoxQuery,
}

/// A collider as parry2d has it.
pub struct Body {
    pose: Pose,
    velocity: Vector,
    shape: Box<dyn parry2d::shape::Shape>,
}

impl Body {
    pub fn new(collider: &Collider) -> Self {
        let (half, [cos, sin]) = match collider.shape() {
            Shape::Aligned(rect) => (rect.half(), [1.0, 0.0]),
            Shape::Rotated(rect) => (rect.half(), rect.axis()),
        };
        let center = Vector::from(collider.bounds().center());
        let shape: Box<dyn parry2d::shape::Shape> = if let Some(corners) = collider.corners() {
            let [a, b, c] = corners.map(|corner| Vector::from(corner) - center);
            Box::new(Triangle::new(a, b, c))
        } else if collider.rounding() > 0.0 {
            Box::new(Ball::new(collider.rounding()))
        } else {
            Box::new(Cuboid::new(half.into()))
        };
        Self { pose: Pose::new(center, sin.atan2(cos)), velocity: collider.velocity().into(), shape }
    }

    #[inline(always)]
    fn cast(&self, spark: Spark, dt: f32, until: f32) -> Option<f32> {
        let (from, options) =
            (Pose::from_translation(spark.position.into()), ShapeCastOptions::with_max_time_of_impact(until));
        let (ball, travel) = (Ball::new(spark.radius), Vector::from(spark.velocity) * dt);
        let hit = cast_shapes(&from, travel, &ball, &self.pose, self.velocity * dt, &*self.shape, options).ok()??;
        Some(hit.time_of_impact)
    }
}

/// What parry2d can search with a box: its tree, and its voxels.
pub trait BoxSearch {
    fn each_in_box(&self, bounds: Aabb, found: impl FnMut(u32));

    /// Casts against all that meets the box around the path.
    #[inline(always)]
    fn cast_in_box(&self, bodies: &[Body], spark: Spark, dt: f32) -> Option<(u32, f32)> {
        let (start, travel) = (Vector::from(spark.position), Vector::from(spark.velocity) * dt);
        let swept = Aabb::new(start.min(start + travel) - spark.radius, start.max(start + travel) + spark.radius);
        let mut first = None;
        self.each_in_box(swept, |id| {
            if let Some(time) = bodies[id as usize].cast(spark, dt, 1.0)
                && first.is_none_or(|(_, earliest)| time < earliest)
            {
                first = Some((id, time));
            }
        });
        first
    }
}

impl<T: BoxSearch> BroadPhase for T {
    #[inline]
    fn near(&mut self, circle: [f32; 3], found: impl FnMut(u32)) {
        self.each_in_box(aabb(around(circle)), found);
    }
}

fn aabb([min_x, min_y, max_x, max_y]: Bounds) -> Aabb {
    Aabb::new([min_x, min_y].into(), [max_x, max_y].into())
}

impl Parry {
    pub fn new(level: &Level, build: BvhBuildStrategy) -> Self {
        Self {
            tree: Bvh::from_iter(build, level.bounds.iter().copied().map(aabb).enumerate()),
            build,
            workspace: BvhWorkspace::default(),
            box_query: BoxQuery::IntersectAabb,
        }
    }

    /// A tree for each build and each way to query a box.
    pub fn for_box_queries(level: &Level) -> impl Iterator<Item = Self> {
        BUILDS.into_iter().flat_map(|build| BOX_QUERIES.map(|box_query| Self { box_query, ..Self::new(level, build) }))
    }

    /// Gives each leaf the swept bounds of its collider for `dt`, as a physics engine's broad phase does.
    pub fn follow(&mut self, colliders: &[Collider], bodies: &mut [Body], dt: f32) {
        for ((id, collider), body) in (0..).zip(colliders).zip(bodies) {
            let (now, way) = (aabb(bounds_of(collider)), body.velocity * dt);
            body.pose.translation = now.center();
            self.tree.insert_or_update_partially(
                Aabb::new(now.mins.min(now.mins + way), now.maxs.max(now.maxs + way)),
                id,
                0.0,
            );
        }
        self.tree.refit(&mut self.workspace);
    }

    /// Its own pruning cast, as it does it for a compound shape.
    #[inline(always)]
    pub fn cast_best_first(&self, bodies: &[Body], spark: Spark, dt: f32) -> Option<(u32, f32)> {
        let ray = Ray::new(spark.position.into(), Vector::from(spark.velocity) * dt);
        self.tree.find_best(
            1.0,
            |node, best| {
                Aabb::new(node.mins() - spark.radius, node.maxs() + spark.radius)
                    .cast_local_ray(&ray, best, true)
                    .unwrap_or(f32::MAX)
            },
            |id, best| bodies[id as usize].cast(spark, dt, best),
        )
    }

    /// For levels of axis-aligned boxes, as is [`distance`](Self::distance).
    #[inline(always)]
    pub fn ray(&self, level: &Level, spark: Spark) -> Option<(u32, f32)> {
        let ray = Ray::new(spark.position.into(), spark.velocity.into());
        self.tree.cast_ray(&ray, 1.0, |id, best| aabb(level.bounds[id as usize]).cast_local_ray(&ray, best, true))
    }

    #[inline(always)]
    pub fn distance(&self, level: &Level, point: [f32; 2]) -> f32 {
        let project = |id: u32, _| Some(aabb(level.bounds[id as usize]).project_local_point(point.into(), true));
        self.tree.project_point(point.into(), f32::MAX, project).map_or(f32::INFINITY, |(_, (distance, _))| distance)
    }
}

impl BoxSearch for Parry {
    #[inline(always)]
    fn each_in_box(&self, bounds: Aabb, found: impl FnMut(u32)) {
        match self.box_query {
            BoxQuery::IntersectAabb => self.tree.intersect_aabb(&bounds).for_each(found),
            BoxQuery::Leaves => self.tree.leaves(|node| node.aabb().intersects(&bounds)).for_each(found),
        }
    }
}

impl Join for Parry {
    fn join(&self, circles: impl ExactSizeIterator<Item = Bounds>, mut found: impl FnMut(u32, u32)) {
        let circles = Bvh::from_iter(self.build, circles.map(aabb).enumerate());
        circles.leaf_pairs(&self.tree, |a, b| a.intersects(b)).for_each(|(circle, rect)| found(circle, rect));
    }
}
