//! What users would pick instead. Where a rival can be set up or called in several ways, each is an entrant, and its
//! fastest counts.

pub mod box2d;
pub mod box2d_world;
pub mod broccoli;
pub mod cell_list;
pub mod gauss_seidel;
pub mod grid;
pub mod packed;
pub mod parry;
pub mod rstar;
#[path = "../../../support/tile_loop.rs"]
pub mod tile_loop;
mod tile_walk;
pub mod voxels;

use circle_rect::{Circle, Collider, Impact, Pair, Shape};

use crate::common::swarm::{Spark, Swarm};
use crate::plain::touches;

/// `[min_x, min_y, max_x, max_y]`
pub type Bounds = [f32; 4];

pub struct Level {
    pub colliders: Vec<Collider>,
    pub bounds: Vec<Bounds>,
    /// Empty if nothing is rotated, and the bounds are the shapes.
    rotated: Vec<Shape>,
}

pub trait BroadPhase {
    /// Calls `found` with each rectangle that may meet the box around a circle.
    fn near(&mut self, circle: [f32; 3], found: impl FnMut(u32));
}

/// A tree that can be walked together with a second one, of the circles.
pub trait Join {
    /// Builds that from the boxes around the `circles`, and calls `found` with each circle and rectangle that may meet.
    fn join(&self, circles: impl ExactSizeIterator<Item = Bounds>, found: impl FnMut(u32, u32));
}

impl Level {
    pub fn new(colliders: &[Collider]) -> Self {
        let shapes = colliders.iter().map(Collider::shape);
        let any_rotated = shapes.clone().any(|shape| matches!(shape, Shape::Rotated(_)));
        let (bounds, rotated) = (colliders.iter().map(bounds_of).collect(), shapes.filter(|_| any_rotated).collect());
        Self { colliders: colliders.to_vec(), bounds, rotated }
    }

    /// The pairs of each circle come in no particular order.
    pub fn pairs(&self, broad_phase: &mut impl BroadPhase, swarm: &Swarm, out: &mut Vec<Pair>) {
        out.clear();
        for (circle, Spark { position: [x, y], radius, .. }) in (0..).zip(swarm.sparks()) {
            broad_phase.near([x, y, radius], |rect| self.push_if_touching([x, y, radius], Pair { circle, rect }, out));
        }
    }

    /// The same in no order at all.
    pub fn joined_pairs(&self, tree: &impl Join, swarm: &Swarm, out: &mut Vec<Pair>) {
        out.clear();
        let disc = |row: usize| [swarm.x[row], swarm.y[row], swarm.radius[row]];
        tree.join((0..swarm.len()).map(|row| around(disc(row))), |circle, rect| {
            self.push_if_touching(disc(circle as usize), Pair { circle, rect }, out);
        });
    }

    /// All share this exact test.
    #[inline(always)]
    fn push_if_touching(&self, [x, y, radius]: [f32; 3], pair: Pair, out: &mut Vec<Pair>) {
        let hit = match self.rotated.get(pair.rect as usize) {
            Some(shape) => Circle::new([x, y], radius).intersects(shape),
            None => touches([x, y, radius], self.bounds[pair.rect as usize]),
        };
        if hit {
            out.push(pair);
        }
    }
}

pub fn bounds_of(collider: &Collider) -> Bounds {
    bytemuck::cast([collider.bounds().min(), collider.bounds().max()])
}

fn around([x, y, radius]: [f32; 3]) -> Bounds {
    [x - radius, y - radius, x + radius, y + radius]
}

/// Lists each particle's first impact, given its collider and its share of `dt`. That leaves out the rest of a record.
#[inline(always)]
pub fn first_impacts(
    swarm: &Swarm,
    dt: f32,
    out: &mut Vec<Impact>,
    mut first: impl FnMut(Spark) -> Option<(u32, f32)>,
) {
    out.clear();
    for (circle, spark) in (0..).zip(swarm.sparks()) {
        out.extend(first(spark).map(|(rect, share)| Impact { circle, rect, time: share * dt, ..Impact::default() }));
    }
}
