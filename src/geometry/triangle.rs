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

use super::one_way::can_block;
use super::{Frame, Obstacle, OrientedBox, Vec2};
use crate::lanes::{Lanes, Quad, inlined, unrolled};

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
        // This and the next are functions of their own, so that the many callers that meet no triangle stay small.
        L::enter(inlined!(move || {
            let triangle = self.fetch();
            let face = triangle.nearest_face(triangle.heights(point), point - triangle.corners[2], None);
            OrientedBox::select(self.lanes, &face, &core)
        }))
    }

    /// The face that a centre on a `ray` comes within `radius` of first. If it does not, it is any that is not met.
    #[inline(always)]
    pub(super) fn face_ahead(self, obstacle: &Obstacle<'_, L>, ray: Ray<L>, radius: L) -> OrientedBox<L> {
        let mut core = obstacle.core;
        let lanes = self.lanes & (obstacle.is_one_way() | !needs_only_longest_face(&core, &ray, radius));
        core.min.x = L::select(self.lanes, core.max.x, core.min.x);
        if !L::any(lanes) {
            return core;
        }
        Self { lanes, ..self }.face_entered(&Obstacle { core, ..*obstacle }, ray, radius)
    }

    /// The face that is nearest to where a `ray` comes within `radius` of the lines of all. Of an `obstacle` that is
    /// one-way, only the faces that can block count.
    #[inline(always)]
    pub(super) fn face_entered(self, obstacle: &Obstacle<'_, L>, ray: Ray<L>, radius: L) -> OrientedBox<L> {
        let Obstacle { core, one_way, rounding, .. } = *obstacle;
        L::enter(inlined!(move || {
            let triangle = self.fetch();
            let face = match one_way {
                Some(direction) if L::any(self.lanes & direction.nonzero()) => {
                    triangle.blocking_part(&ray, radius, direction, rounding.unwrap_or(L::zero()).positive())
                }
                _ => triangle.entered_by(&ray, radius, None).0,
            };
            OrientedBox::select(self.lanes, &face, &core)
        }))
    }
}

/// Where no face but the longest can be the first that a `ray` comes within `radius` of. A slope tile shows no other.
/// The [rectangle](Triangle::bounding_box) `around` it has that face already, so nothing need be fetched.
///
/// Both angles beside that face are acute, so it is the nearest to any point in front of its line.
#[inline(always)]
fn needs_only_longest_face<L: Lanes>(around: &OrientedBox<L>, ray: &Ray<L>, radius: L) -> L::Mask {
    let (start, velocity) = (around.local_point(ray.start), around.local_vector(ray.velocity));
    let (height, half_length) = (start.x - around.max.x, around.max.y);
    let time_in_front = L::select(height.positive(), height / (L::zero() - velocity.x).larger(L::zero()), L::zero());
    let [crossing, end] = [start.y + velocity.y * time_in_front, start.y + velocity.y * ray.duration];
    let stays_in_front = time_in_front.gt(ray.duration);
    let crosses_face = height.positive() & crossing.abs().le(half_length);
    let passes_an_end = crossing.smaller(end).larger(-crossing.larger(end)).gt(half_length + radius);
    let has_longest_at_max_x = around.max.x.lt(half_length);
    has_longest_at_max_x & (stays_in_front | crosses_face | passes_an_end)
}

/// The faces of one-way triangles that let everything pass.
#[derive(Clone, Copy)]
struct Passing<L: Lanes> {
    is_one_way: L::Mask,
    faces: [L::Mask; 3],
}

impl<L: Lanes> Triangle<L> {
    /// How far a point is beyond the line of each face.
    #[inline(always)]
    fn heights(&self, point: Vec2<L>) -> [L; 3] {
        let ([a, _, c], [ab, bc, ca]) = (self.corners, self.normals);
        [(point - a).dot(ab), (point - c).dot(bc), (point - c).dot(ca)]
    }

    /// The same as [`entered_by`](Self::entered_by) for triangles that may be one-way. Such a face does not block all
    /// around its ends, so it matters which is taken at the *ridge* between two.
    #[inline(always)]
    fn blocking_part(&self, ray: &Ray<L>, radius: L, direction: Vec2<L>, is_rounded: L::Mask) -> OrientedBox<L> {
        let passing @ Passing { faces: [passes_ab, passes_bc, passes_ca], .. } = self.passing(direction);
        let (entered, time) = self.entered_by(ray, radius, Some(passing));
        let [a, b, c] = self.corners;
        let ridge = Vec2::select(passes_ab, c, Vec2::select(passes_bc, a, b));
        let has_ridge =
            (passes_ab | passes_bc | passes_ca) & !(passes_ab & (passes_bc | passes_ca)) & !(passes_bc & passes_ca);
        let past_ridge = entered.local_point(ray.start + ray.velocity * time).x - entered.local_point(ridge).x;
        let from_middle = entered.local_point(ridge).x - (entered.min.x + entered.max.x).times(0.5);
        let is_at_ridge = has_ridge & (past_ridge * from_middle.sign()).positive();

        // A rounded ridge blocks as a disc does. At a sharp one, the face that the centre itself would cross must.
        let disc = face(ridge, ridge, self.normals[0], L::zero());
        let crossed = self.entered_by(ray, L::zero(), Some(passing)).0;
        OrientedBox::select(is_at_ridge, &OrientedBox::select(is_rounded, &disc, &crossed), &entered)
    }

    /// A needle that points along the `direction` has no face that can block. It keeps all, and blocks as a segment
    /// does.
    #[inline(always)]
    fn passing(&self, direction: Vec2<L>) -> Passing<L> {
        let is_one_way = direction.nonzero();
        let direction = direction.over(direction.max_norm());
        let [ab, bc, ca] = self.normals;
        let [ab, bc, ca] = [can_block(ab, direction), can_block(bc, direction), can_block(ca, direction)];
        let any = is_one_way & (ab | bc | ca);
        Passing { is_one_way, faces: [any & !ab, any & !bc, any & !ca] }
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
                is_closing = is_closing & !passing.faces[face];
            }
            time = L::select(is_closing, ((heights[face] - radius) / speeds[face]).larger(time), time);
        }));
        let time = time.smaller(ray.duration);
        unrolled::<3>(inlined!(|face| heights[face] = heights[face] - speeds[face] * time));
        (self.nearest_face(heights, ray.start - self.corners[2] + ray.velocity * time, passing), time)
    }

    /// The face that a point is furthest beyond, given its `heights` and its offset `from_apex`, which is the third
    /// corner. A point inside gets a box that holds it, unless the triangle is one-way.
    #[inline(always)]
    fn nearest_face(&self, heights: [L; 3], from_apex: Vec2<L>, passing: Option<Passing<L>>) -> OrientedBox<L> {
        let ([a, b, c], [ab, bc, ca]) = (self.corners, self.normals);
        let mut prefers_ca = from_apex.dot((bc + ca).perp()).positive();
        if let Some(Passing { faces: [_, passes_bc, passes_ca], .. }) = passing {
            prefers_ca = (prefers_ca | passes_bc) & !passes_ca;
        }
        let shorter = L::select(prefers_ca, heights[2], heights[1]);
        let mut prefers_ab = heights[0].ge(shorter);
        if let Some(Passing { faces: [passes_ab, passes_bc, passes_ca], .. }) = passing {
            prefers_ab = (prefers_ab | (passes_bc & passes_ca)) & !passes_ab;
        }
        let mut depth = (-L::select(prefers_ab, heights[0], shorter)).larger(L::zero());
        if let Some(Passing { is_one_way, .. }) = passing {
            depth = L::select(is_one_way, L::zero(), depth);
        }
        face(
            Vec2::select(prefers_ab, a, c),
            Vec2::select(prefers_ab | !prefers_ca, b, a),
            Vec2::select(prefers_ab, ab, Vec2::select(prefers_ca, ca, bc)),
            depth.times(BOX_IN_DEPTHS),
        )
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

impl Triangle<f32> {
    /// From corners in any order. Differences are taken in `f64`, so that even a needle has its true normals.
    pub fn new(corners: [[f32; 2]; 3]) -> Self {
        // The longest face is opposite the widest angle, which tells it apart even where the lengths round alike.
        let cosines = [0, 1, 2].map(|at| {
            let [to_next, to_last] = [1, 2].map(|offset| direction(corners[at], corners[(at + offset) % 3]));
            to_next.zip(to_last).map_or(0.0, |(to_next, to_last)| to_next[0] * to_last[0] + to_next[1] * to_last[1])
        });
        let apex = [1, 0].into_iter().fold(2, |widest, at| if cosines[at] < cosines[widest] { at } else { widest });
        let [mut a, mut b, c] = [1, 2, 0].map(|offset| corners[(apex + offset) % 3]);
        if cross(difference(c, a), difference(c, b)) < 0.0 {
            (a, b) = (b, a);
        }
        // A face with no length takes the normal of the other short one, and a point has those of a level segment.
        let ab = normal_of(a, b).unwrap_or(Vec2::new(0.0, 1.0));
        let normals = [ab, normal_of(b, c).unwrap_or(-ab), normal_of(c, a).unwrap_or(-ab)];
        Self { corners: [a, b, c].map(Vec2::from), normals }
    }

    /// A corner and a normal each.
    pub fn quads(&self) -> [Quad; 3] {
        [0, 1, 2].map(|at| [self.corners[at].x, self.corners[at].y, self.normals[at].x, self.normals[at].y])
    }

    /// The corners that the face with some `number` leads from and to.
    pub fn ends(&self, number: usize) -> [Vec2<f32>; 2] {
        [self.corners[number], self.corners[(number + 1) % 3]]
    }

    pub fn face(&self, number: usize) -> OrientedBox<f32> {
        let [from, to] = self.ends(number);
        let [origin, end] = if number == 1 { [to, from] } else { [from, to] };
        face(origin, end, self.normals[number], 0.0)
    }

    /// The rectangle around the triangle that stands on its longest face, up to rounding.
    ///
    /// A face is never exact, even if it is level. So this rectangle always counts as rotated, which gives the triangle
    /// the wider margins of those: its own x axis is not the world's. That axis is the normal of the longest face,
    /// unless the face is upright.
    pub fn bounding_box(&self) -> OrientedBox<f32> {
        let [a, b, c] = self.corners.map(<[f32; 2]>::from);
        let base = difference(a, b);
        let length = libm::sqrt(base[0] * base[0] + base[1] * base[1]);
        let height = if length > 0.0 { cross(difference(c, a), difference(c, b)) / length } else { 0.0 };
        let normal = self.normals[0];
        let [x, y] =
            [0, 1].map(|axis| (f64::from(a[axis]) + (base[axis] - f64::from(normal[axis]) * height) / 2.0) as f32);
        let [along, across] = [length, height].map(|size| (size as f32 / 2.0).smaller(f32::MAX));
        OrientedBox::rotated(if normal.y == 0.0 {
            [x, y, along, across, normal.y, -normal.x]
        } else {
            [x, y, across, along, normal.x, normal.y]
        })
    }
}

fn difference(from: [f32; 2], to: [f32; 2]) -> [f64; 2] {
    [0, 1].map(|axis| f64::from(to[axis]) - f64::from(from[axis]))
}

fn cross(first: [f64; 2], second: [f64; 2]) -> f64 {
    first[0] * second[1] - first[1] * second[0]
}

/// The unit vector from one point toward another, if they differ.
fn direction(from: [f32; 2], to: [f32; 2]) -> Option<[f64; 2]> {
    let [x, y] = difference(from, to);
    let length = libm::sqrt(x * x + y * y);
    (length > 0.0).then(|| [x / length, y / length])
}

/// The unit vector to the right of that.
fn normal_of(from: [f32; 2], to: [f32; 2]) -> Option<Vec2<f32>> {
    direction(from, to).map(|[x, y]| Vec2::new(y as f32, -x as f32))
}
