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

impl Level {
    pub fn new(colliders: &[Collider]) -> Self {
        let shapes = colliders.iter().map(Collider::shape);
        let any_rotated = shapes.clone().any(|shape| matches!(shape, Shape::Rotated(_)));
        let (bounds, rotated) = (colliders.iter().map(bounds_of).collect(), shapes.filter(|_| any_rotated).collect());
        Self { colliders: colliders.to_vec(), bounds, rotated }
    }

    /// All share this exact test. The pairs of each circle come in no particular order: sorting them is off the clock.
    pub fn pairs(&self, broad_phase: &mut impl BroadPhase, swarm: &Swarm, out: &mut Vec<Pair>) {
        out.clear();
        for (circle, ((&x, &y), &radius)) in (0..).zip(swarm.x.iter().zip(&swarm.y).zip(&swarm.radius)) {
            broad_phase.near([x, y, radius], |rect| {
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

/// The libraries iterate to a tolerance, and Box2D lets a circle sink by 0.005. For a slow particle at a shallow angle
/// that is some hundredths of its step, or a miss, so up to a tenth of the impacts may differ.
#[track_caller]
pub fn assert_same_impacts(scene: &str, dt: f32, answers: &[Vec<Impact>]) {
    let ours = &answers[0];
    for (entrant, theirs) in answers.iter().enumerate() {
        let matching = |our: &&Impact| {
            let found = theirs.binary_search_by_key(&our.circle, |their| their.circle);
            found.is_ok_and(|at| (theirs[at].time - our.time).abs() < dt / 50.0)
        };
        let (same, most) = (ours.iter().filter(matching).count(), ours.len().max(theirs.len()));
        assert!(same * 10 >= most * 9, "{scene}: only {same} of {most} impacts agree with entrant {entrant}");
    }
}
