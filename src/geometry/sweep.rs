//! The first touch of a moving circle and a rectangle, in closed form.
//!
//! The centre is a ray, and the rectangle grown by the radius is a box with round corners. Mirror each axis so that the
//! ray runs toward +x and +y, and find when it enters the grown box. If it is then level with a face, that is the
//! impact. Otherwise it is in the square of a corner, and it meets that corner's circle or nothing.
//!
//! Three choices keep rounding from opening holes:
//! - "Level with a face" compares the distance travelled with the distance to an edge. Two tiles that share an edge
//!   compare the same two numbers, so one of them always takes the hit.
//! - A ray in the square of the *leading* corner cannot miss, so it is never tested for a miss.
//! - The corner is solved from the ray's sideways offset. The usual quadratic subtracts two squares of the whole
//!   distance, and loses a small circle that comes from far away.

use super::{Body, Disc, Separation, Vec2};
use crate::lanes::Lanes;

/// One axis of an [`Approach`], mirrored so that the motion is not negative.
#[derive(Clone, Copy)]
struct Track<L> {
    /// -1 where mirrored, else 1.
    sign: L,
    speed: L,
    /// From the start to the edge that is reached first.
    near: L,
    far: L,
}

impl<L: Lanes> Track<L> {
    #[inline(always)]
    fn new(start: L, velocity: L, min: L, max: L) -> Self {
        let mirrored = velocity.lt(L::splat(0.0));
        Self {
            sign: velocity.sign(),
            speed: velocity.abs(),
            near: L::select(mirrored, start - max, min - start),
            far: L::select(mirrored, start - min, max - start),
        }
    }

    #[inline(always)]
    fn comes_within(self, ahead: L, behind: L, duration: L) -> L::Mask {
        (self.near - ahead).le(self.speed * duration) & (-self.far).le(behind)
    }

    /// When the grown slab is entered. Resting on its very edge is 0 / 0, and counts as inside all along.
    #[inline(always)]
    fn entry(self, radius: L) -> L {
        ((self.near - radius) / self.speed).larger(L::splat(f32::NEG_INFINITY))
    }

    /// Whether the centre is off the rectangle's extent at `time`, and whether it is past it. On the axis that it is
    /// `entering` by it is short of it by definition, whatever rounding says.
    #[inline(always)]
    fn outside_and_past(self, time: L, entering: L::Mask) -> (L::Mask, L::Mask) {
        let travelled = self.speed * time;
        let past = !entering & travelled.gt(self.far);
        (entering | past | travelled.lt(self.near), past)
    }
}

/// A centre on its way past a rectangle, in the rectangle's frame.
#[derive(Clone, Copy)]
pub(crate) struct Approach<L> {
    pub start: Vec2<L>,
    pub velocity: Vec2<L>,
    duration: L,
    x: Track<L>,
    y: Track<L>,
}

/// A first touch, in the rectangle's frame. The other fields mean nothing where `found` is false.
#[derive(Clone, Copy)]
pub(crate) struct Touch<L: Lanes> {
    pub found: L::Mask,
    pub on_corner: L::Mask,
    pub time: L,
    pub normal: Vec2<L>,
}

impl<L: Lanes> Approach<L> {
    #[inline(always)]
    pub fn new(center: Vec2<L>, velocity: Vec2<L>, duration: L, body: &Body<L>) -> Self {
        let (start, velocity) = (body.local_point(center), body.local_vector(velocity));
        let x = Track::new(start.x, velocity.x, body.min.x, body.max.x);
        let y = Track::new(start.y, velocity.y, body.min.y, body.max.y);
        Self { start, velocity, duration, x, y }
    }

    /// Whether the box around the path, grown by one radius `ahead` and another `behind`, meets the rectangle. It is
    /// cheap, and true wherever there is a touch.
    #[inline(always)]
    pub fn may_touch(&self, ahead: L, behind: L) -> L::Mask {
        let duration = (self.duration * L::splat(1.0 + 4.0 * f32::EPSILON)).smaller(L::splat(f32::MAX));
        self.x.comes_within(ahead, behind, duration) & self.y.comes_within(ahead, behind, duration)
    }

    /// A circle that starts in contact touches at time 0 if it moves inward, and in the lanes that are `trapped`
    /// however it moves. Without `corners`, the lanes that are `on_corner` are left unsolved.
    #[inline(always)]
    pub fn first_touch(&self, radius: L, trapped: L::Mask, corners: bool, body: &Body<L>) -> Touch<L> {
        let zero = L::splat(0.0);
        let mut touch = self.arrival(radius, corners);
        let in_contact = Disc { center: self.start, radius }.touches_locally(body);
        if L::any(in_contact) {
            let separation = Separation::of(self.start, body);
            let inward = separation.normal.dot(self.velocity).lt(zero) & separation.has_exit();
            touch.found = (touch.found & !in_contact) | (in_contact & (inward | trapped));
            touch.on_corner = touch.on_corner & !in_contact;
            touch.time = L::select(in_contact, zero, touch.time);
            touch.normal = Vec2::select(in_contact, separation.normal, touch.normal);
        }
        Touch { found: touch.found & self.may_touch(radius, radius) & touch.time.le(self.duration), ..touch }
    }

    /// The normal and the point of a touch, both in the world, and the speed of approach.
    #[inline(always)]
    pub fn impact(&self, touch: &Touch<L>, body: &Body<L>) -> (Vec2<L>, Vec2<L>, L) {
        let point = body.boundary_point(touch.normal, self.start + self.velocity * touch.time);
        let speed = (-touch.normal.dot(self.velocity)).larger(L::splat(0.0));
        (body.world_vector(touch.normal), body.world_point(point), speed)
    }

    /// The time and local normal at which a circle that starts clear arrives, however late.
    #[inline(always)]
    fn arrival(&self, radius: L, corners: bool) -> Touch<L> {
        let (x, y, zero, one) = (self.x, self.y, L::splat(0.0), L::splat(1.0));
        let (entry_x, entry_y) = (x.entry(radius), y.entry(radius));
        let by_x = entry_x.gt(entry_y);
        let mut time = entry_x.larger(entry_y).larger(zero);
        let (outside_x, past_x) = x.outside_and_past(time, by_x & time.gt(zero));
        let (outside_y, past_y) = y.outside_and_past(time, !by_x & time.gt(zero));
        let on_corner = outside_x & outside_y;

        let (x_face, y_face) = (Vec2::new(-one, zero), Vec2::new(zero, -one));
        let mut normal = Vec2::select(by_x, x_face, y_face);
        let mut found = !on_corner;
        if corners && L::any(on_corner) {
            let corner = Vec2::new(L::select(past_x, x.far, x.near), L::select(past_y, y.far, y.near));
            let (ahead, pace) = Vec2::new(x.speed, y.speed).direction();
            let (along, aside) = (corner.dot(ahead), corner.dot(ahead.perp()));
            let sin = (aside * (one / radius)).within(-one, one);
            let cos = ((one - sin) * (one + sin)).sqrt();
            let round = -(ahead * cos + ahead.perp() * sin);
            let reached = (along - radius * cos) * pace;

            // If rounding turns the leading corner's normal out of its quadrant, the face next to it is hit.
            let leading = !(past_x | past_y);
            let round = Vec2::select(leading & round.x.gt(zero), y_face, round);
            let round = Vec2::select(leading & round.y.gt(zero), x_face, round);

            found = found | (along.gt(zero) & (leading | aside.abs().le(radius)));
            time = L::select(on_corner, reached.larger(time), time);
            normal = Vec2::select(on_corner, round, normal);
        }
        let normal = Vec2::new(normal.x * x.sign, normal.y * y.sign);
        Touch { found, on_corner, time, normal }
    }
}
