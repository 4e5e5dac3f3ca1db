//! A triangle, which the formulas meet one *face* at a time.
//!
//! A face is a segment, and so a rectangle with no height in a frame of its own. The triangle is convex, so one face
//! answers any question: that which a point is furthest beyond. For a moving centre, that point is where its path
//! enters the triangle that is grown with sharp corners. If it is then level with no face it is near a corner, where it
//! meets that corner's circle or nothing, and both faces there have this circle.
//!
//! Three choices keep rounding from opening holes:
//! - The point is taken a little further in than a touch, so the face beside it is surely touched by then.
//! - The two shorter faces may be almost in line, and their heights then differ only by rounding. So the bisector of the
//!   corner between them decides.
//! - Both of those have their origin in that corner, where they meet exactly.
//!
//! [`glancing`] corrects the choice for a path that passes near a corner.

mod blocking;
mod glancing;
mod single;

use super::{Disc, Frame, Obstacle, OrientedBox, Vec2};
use crate::lanes::{Lanes, Quad, inlined, unrolled};
use blocking::Passing;

pub(super) use glancing::Radii;

/// A bound on the rounding of a point's height over a face, as a share of its distance from that face's origin. The
/// offset, the normal and their product each round by half an epsilon.
const HEIGHT_ERROR: f32 = 1.5 * f32::EPSILON;
/// A point that is some depth behind its face gets a box that reaches so many times as far, down and past both ends.
/// That face is then the nearest of the box.
const BOX_IN_DEPTHS: f32 = 3.0;

/// A triangle a lane.
#[derive(Clone, Copy)]
pub(crate) struct Triangle<L> {
    /// They turn from +x toward +y, and the longest face leads from the first to the second.
    pub corners: [Vec2<L>; 3],
    /// The outward normal of the face from each corner to the next.
    pub normals: [Vec2<L>; 3],
}

/// Where to fetch a [`Triangle`] a lane. Few obstacles are triangles, so the others do not carry the space for one.
#[derive(Clone, Copy)]
pub(crate) struct Triangles<'a, L: Lanes> {
    pub table: &'a [Quad],
    /// The first of the three [quads](Triangle::quads) of each. The other lanes have any row that can be read.
    pub rows: L::Ints,
    /// Those that are triangles.
    pub lanes: L::Mask,
}

/// A straight path of a centre a lane.
#[derive(Clone, Copy)]
pub(super) struct Ray<L> {
    pub start: Vec2<L>,
    pub velocity: Vec2<L>,
    pub duration: L,
}

impl<L: Lanes> Triangles<'_, L> {
    #[inline(always)]
    pub fn fetch(&self) -> Triangle<L> {
        let [ax, ay, ab_x, ab_y] = L::gather_quads(self.table, self.rows);
        let [bx, by, bc_x, bc_y] = L::gather_quads(&self.table[1..], self.rows);
        let [cx, cy, ca_x, ca_y] = L::gather_quads(&self.table[2..], self.rows);
        Triangle {
            corners: [Vec2::new(ax, ay), Vec2::new(bx, by), Vec2::new(cx, cy)],
            normals: [Vec2::new(ab_x, ab_y), Vec2::new(bc_x, bc_y), Vec2::new(ca_x, ca_y)],
        }
    }

    /// The face that is nearest to a `point`. The lanes that are no triangles keep their `core`.
    #[inline(always)]
    pub(super) fn face_near(self, core: OrientedBox<L>, point: Vec2<L>) -> OrientedBox<L> {
        // Each search is a function of its own, so that the many callers that meet no triangle stay small.
        L::enter(inlined!(move || {
            let triangle = self.fetch();
            let mut face = triangle.nearest_to(point);
            // Rounding could put a point outside both of two triangles that share a face.
            let local = face.local_point(point);
            let is_on_face = local.y.positive() & local.y.le(local.x.abs().times(HEIGHT_ERROR));
            face.max.y = L::select(is_on_face, local.y, face.max.y);
            OrientedBox::select(self.lanes, &face, &core)
        }))
    }

    /// The face that a centre on a `ray` touches first. If there is none, the answer is not met either. Of an
    /// `obstacle` that is one-way, only the faces that can block count.
    #[inline(always)]
    pub(super) fn face_ahead(self, obstacle: &Obstacle<'_, L>, ray: Ray<L>, radii: Radii<L>) -> OrientedBox<L> {
        let mut core = obstacle.core;
        let lanes = self.lanes & (obstacle.is_one_way() | !needs_only_longest_face(&core, &ray, &radii));
        // The longest face is the side of the core at its greatest x.
        core.min.x = L::select(self.lanes, core.max.x, core.min.x);
        if !L::any(lanes) {
            return core;
        }
        let (triangles, Obstacle { one_way, rounding, .. }) = (Self { lanes, ..self }, *obstacle);
        L::enter(inlined!(move || {
            let triangle = triangles.fetch();
            let (entered, time) = triangle.entered_by(&ray, radii.probe(), None);
            let face = triangle.first_met(&ray, radii, &entered, time);
            OrientedBox::select(
                lanes,
                &triangle.or_blocking(face, &ray, radii.probe(), triangles.directions(one_way), rounding),
                &core,
            )
        }))
    }

    /// The face that a `point` is nearest to. Of an `obstacle` that is one-way, only the faces that can block count.
    #[inline(always)]
    pub(super) fn face_beside(self, obstacle: &Obstacle<'_, L>, point: Vec2<L>) -> OrientedBox<L> {
        let triangle = self.fetch();
        let face = triangle.nearest_to(point);
        let here = Ray { start: point, velocity: Vec2::zero(), duration: L::zero() };
        let part = triangle.or_blocking(face, &here, L::zero(), self.directions(obstacle.one_way), obstacle.rounding);
        OrientedBox::select(self.lanes, &part, &obstacle.core)
    }

    /// The `one_way` directions of the triangles alone, so that a ledge in another lane causes no work.
    #[inline(always)]
    fn directions(self, one_way: Option<Vec2<L>>) -> Vec2<L> {
        Vec2::select(self.lanes, one_way.unwrap_or(Vec2::zero()), Vec2::zero())
    }
}

/// Where no face but the longest can be the first that a `ray` touches. A slope tile shows no other.
/// The [rectangle](Triangle::bounding_box) `around` it has that face already, so nothing need be fetched.
///
/// Both angles beside that face are acute, so it is the nearest to any point in front of its line. A particle that
/// starts at one of those corners may be sliding over a joint, which only the whole triangle can tell.
#[inline(always)]
fn needs_only_longest_face<L: Lanes>(around: &OrientedBox<L>, ray: &Ray<L>, radii: &Radii<L>) -> L::Mask {
    let outer = radii.skin.outer_radius(radii.touch);
    let (start, velocity) = (around.local_point(ray.start), around.local_vector(ray.velocity));
    let (height, half_length) = (start.x - around.max.x, around.max.y);
    let time_in_front = L::select(height.positive(), height / (L::zero() - velocity.x).larger(L::zero()), L::zero());
    let [crossing, end] = [start.y + velocity.y * time_in_front, start.y + velocity.y * ray.duration];
    let stays_in_front = time_in_front.gt(ray.duration);
    let touches_in_front = height.positive() & crossing.abs().le(half_length + radii.probe());
    let passes_an_end = crossing.smaller(end).larger(-crossing.larger(end)).gt(half_length + outer);
    let has_longest_at_max_x = around.max.x.lt(half_length);
    let from_end = Vec2::new(height, start.y.abs() - half_length);
    let starts_at_corner = from_end.y.positive() & Disc::spans(outer, from_end.dot(from_end));
    has_longest_at_max_x & (stays_in_front | touches_in_front | passes_an_end) & !starts_at_corner
}

impl<L: Lanes> Triangle<L> {
    /// How far a point is beyond the line of each face.
    #[inline(always)]
    fn heights(&self, point: Vec2<L>) -> [L; 3] {
        L::short(inlined!(|| {
            let ([a, _, c], [ab, bc, ca]) = (self.corners, self.normals);
            [(point - a).dot(ab), (point - c).dot(bc), (point - c).dot(ca)]
        }))
    }

    /// The face beside the point at which a `ray` has come within `radius` of the lines of all, and the time of that.
    #[inline(always)]
    fn entered_by(&self, ray: &Ray<L>, radius: L, passing: Option<Passing<L>>) -> (OrientedBox<L>, L) {
        let mut heights = self.heights(ray.start);
        let [ab, bc, ca] = self.normals;
        let speeds = [-ray.velocity.dot(ab), -ray.velocity.dot(bc), -ray.velocity.dot(ca)];
        let mut time = L::zero();
        unrolled::<3>(inlined!(|face| {
            let mut is_closing = speeds[face].positive();
            if let Some(passing) = passing {
                is_closing = is_closing & !passing[face];
            }
            time = L::select(is_closing, ((heights[face] - radius) / speeds[face]).larger(time), time);
        }));
        let time = time.smaller(ray.duration);
        unrolled::<3>(inlined!(|face| heights[face] = heights[face] - speeds[face] * time));
        (self.nearest_face(heights, ray.start - self.corners[2] + ray.velocity * time, passing), time)
    }

    #[inline(always)]
    fn nearest_to(&self, point: Vec2<L>) -> OrientedBox<L> {
        self.nearest_face(self.heights(point), point - self.corners[2], None)
    }

    /// The face that a point is furthest beyond, given its `heights` and its offset `from_apex`, which is the third
    /// corner. A point inside gets a box that holds it, unless some faces are `passing`.
    #[inline(always)]
    fn nearest_face(&self, heights: [L; 3], from_apex: Vec2<L>, passing: Option<Passing<L>>) -> OrientedBox<L> {
        let [_, bc, ca] = self.normals;
        let mut prefers_ca = from_apex.dot((bc + ca).perp()).positive();
        if let Some([_, passes_bc, passes_ca]) = passing {
            prefers_ca = (prefers_ca | passes_bc) & !passes_ca;
        }
        let shorter = L::select(prefers_ca, heights[2], heights[1]);
        let mut prefers_ab = heights[0].ge(shorter);
        let mut depth = (-L::select(prefers_ab, heights[0], shorter)).larger(L::zero());
        if let Some([passes_ab, passes_bc, passes_ca]) = passing {
            prefers_ab = (prefers_ab | (passes_bc & passes_ca)) & !passes_ab;
            depth = L::zero();
        }
        self.chosen_face(prefers_ab, prefers_ca, depth.times(BOX_IN_DEPTHS))
    }

    /// The first face where `is_ab`, else the third where `is_ca`, and else the second. It reaches some way `behind`.
    #[inline(always)]
    fn chosen_face(&self, is_ab: L::Mask, is_ca: L::Mask, behind: L) -> OrientedBox<L> {
        let ([a, b, c], [ab, bc, ca]) = (self.corners, self.normals);
        let normal = Vec2::select(is_ab, ab, Vec2::select(is_ca, ca, bc));
        face(Vec2::select(is_ab, a, c), Vec2::select(is_ab | !is_ca, b, a), normal, behind)
    }
}

/// The face from `origin` to `end`, with its `normal` as the local +y. It reaches `behind` and past its ends by as
/// much.
#[inline(always)]
fn face<L: Lanes>(origin: Vec2<L>, end: Vec2<L>, normal: Vec2<L>, behind: L) -> OrientedBox<L> {
    let axis = -normal.perp();
    let end = (end - origin).dot(axis);
    OrientedBox {
        min: Vec2::new(end.smaller(L::zero()) - behind, -behind),
        max: Vec2::new(end.larger(L::zero()) + behind, L::zero()),
        frame: Some(Frame { origin, axis }),
    }
}
