//! The union of a level's fixed colliders, and the shortest way out of it. It takes one circle at a time, as few are
//! ever inside.
//!
//! The way out ends on some collider's face, at a point that no other covers. So each face that is near enough is
//! followed both ways from the point opposite the centre, jumping over the colliders that cover it. Faces are moved out
//! by a few units of skin first, which closes the cracks between tiles.
//!
//! A *polygon* is triangles that cover each other's faces and move alike. It counts as one collider, so a way out may
//! cross any number of them. A polygon that moves has a union too, with all else that moves as it does.

mod escape;
mod sealed;
mod walls;

use crate::geometry::{Disc, Obstacle, OrientedBox, Vec2};
use crate::index::Scene;
use crate::lanes::Lanes;
use escape::Escape;

pub(crate) use escape::{Exit, Route};
pub(crate) use sealed::Sealed;

/// The most colliders whose faces are followed. Each face costs a query, so in a heap the time would grow as the
/// square. The nearer ones are taken then, and the way out may be longer than the shortest.
const MAX_NEIGHBOURS: usize = 256;

#[derive(Clone, Copy)]
pub(crate) struct Solid<'a> {
    pub scene: &'a Scene<'a>,
    /// Whether one-way colliders are a part of it.
    pub with_one_way: bool,
    /// The colliders that move like this one are a part of it too.
    pub with_mover: Option<&'a Obstacle<'a, f32>>,
}

impl<'a> Solid<'a> {
    /// The fixed colliders that block from every side.
    pub fn walls(scene: &'a Scene<'a>) -> Self {
        Self { scene, with_one_way: false, with_mover: None }
    }

    /// Calls `visit` with each collider of the union that a circle touches.
    pub fn each_touching(self, disc: Disc<f32>, mut visit: impl FnMut(u32, &Obstacle<f32>)) {
        self.scene.visit_near(disc.center, Vec2::both(disc.radius), &mut |id| {
            let obstacle = self.scene.colliders.obstacle(id);
            if self.includes(&obstacle) && obstacle.touches(disc) {
                visit(id, &obstacle);
            }
        });
    }

    pub fn includes(self, obstacle: &Obstacle<f32>) -> bool {
        (!obstacle.moves() || self.with_mover.is_some_and(|mover| mover.moves_like(obstacle)))
            && (self.with_one_way || !obstacle.is_one_way())
            && obstacle.core.has_boundary()
    }

    /// Whether no point just outside a collider, or the polygon that it is a part of, is outside the union.
    pub fn is_sealed(self, id: u32, known: &mut Sealed) -> bool {
        known.is_sealed(id, || {
            let obstacle = self.scene.colliders.obstacle(id);
            let OrientedBox { min, max, .. } = obstacle.core;
            let size = min.max_norm().larger(max.max_norm()) + obstacle.grown(0.0);
            let mut escape = Escape::new(self, id, obstacle.core.world_point(min), 0.0, size, Route::Any);
            size.is_finite() && escape.finds_no_open_face()
        })
    }

    /// The nearest point that is `clearance` clear of the union, for a `center` in the collider `id`.
    pub fn exit(self, center: Vec2<f32>, clearance: f32, id: u32, route: Route, known: &mut Sealed) -> Option<Exit> {
        let own = self.scene.colliders.obstacle(id);
        let nearest = own.proximity(Disc { center, radius: clearance });
        let size = nearest.depth + own.core.offset_from_frame(center);
        let mut escape = Escape::new(self, id, center, clearance, size, route);
        // No way out of the union is shorter than that out of one collider.
        if escape.go_straight_out(&nearest) {
            return escape.best;
        }
        escape.follow_faces(id, &own, known);
        // The open face of a sliver may be far away, and a ray finds a nearer one across the next slivers.
        if own.is_triangle() || (escape.best.is_none() && route == Route::Any) {
            escape.cast_rays(nearest.normal);
        }
        if own.is_triangle() && escape.best.is_none() {
            escape.finds_no_open_face();
        }

        let mut radius = escape.distance()?;
        let count = |radius| {
            let mut count = 0;
            self.each_touching(Disc { center, radius }, |_, _| count += 1);
            count
        };
        let is_worth_searching = |radius: f32| radius > escape.offset && radius.is_finite();
        while is_worth_searching(radius) && count(radius) > MAX_NEIGHBOURS {
            radius /= 2.0;
        }
        if is_worth_searching(radius) {
            self.each_touching(Disc { center, radius }, |other, obstacle| escape.follow_faces(other, obstacle, known));
        }
        escape.best
    }

    /// A bit for each face of a triangle that the next triangle of its polygon has too. No way out ends on those.
    fn inner_faces(self, obstacle: &Obstacle<f32>) -> u8 {
        let Some(triangle) = obstacle.triangle() else { return 0 };
        let mut faces = 0;
        self.scene.visit_near(triangle.corners[2], Vec2::zero(), &mut |id| faces |= self.shared_faces(obstacle, id));
        self.scene.visit_near(triangle.corners[0], Vec2::zero(), &mut |id| faces |= self.shared_faces(obstacle, id));
        faces
    }

    fn shared_faces(self, obstacle: &Obstacle<f32>, other_id: u32) -> u8 {
        let other = self.scene.colliders.obstacle(other_id);
        let covers = self.includes(&other) && other.moves_like(obstacle) && other.grown(0.0) >= obstacle.grown(0.0);
        let (Some(own), Some(other), true) = (obstacle.triangle(), other.triangle(), covers) else { return 0 };
        // Both turn the same way, so they go along a face between them in opposite directions. One with no area goes
        // along its own faces in both.
        let is_shared = |[from, to]: [Vec2<f32>; 2]| (0..3).any(|face| other.ends(face) == [to, from]);
        let is_same = other.corners.iter().all(|corner| own.corners.contains(corner));
        (0..3).filter(|&face| !is_same && is_shared(own.ends(face))).fold(0, |faces, face| faces | 1 << face)
    }
}
