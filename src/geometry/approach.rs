//! The first touch of a moving circle and a rectangle, in closed form.
//!
//! The centre is a ray, and the rectangle grown by the radius is a box with round corners. Mirror each axis so that the
//! ray runs toward +x and +y, and find when it enters the grown box. If it is then level with a face, that is the
//! impact. Otherwise it is in the square of a corner, and it meets that corner's circle or nothing.
//!
//! Three choices keep rounding from opening holes:
//! - A ray that is level with a face to within the rounding of its own travel counts as level with it. So of two tiles
//!   that share an edge, or only a corner, one always takes the hit.
//! - A ray in the square of the *leading* corner cannot miss, so it is never tested for a miss.
//! - The corner is solved from the ray's sideways offset. The usual quadratic subtracts two squares of the whole
//!   distance, and loses a small circle that comes from far away.

use super::{Disc, OrientedBox, Separation, Vec2, tilt};
use crate::lanes::{Lanes, inlined};

/// A bound on the relative rounding error of a distance travelled, which is a speed times a quotient.
const TRAVEL_ERROR: f32 = 4.0 * f32::EPSILON;
/// This share of it is certain, also after the rounding of the formula for a corner.
const SURELY_TRAVELLED: f32 = 1.0 - 16.0 * TRAVEL_ERROR;

/// The largest speed along a normal that rounding alone can cause. `speeds` is the sum of the max norms of the
/// velocities that it was computed from.
#[inline(always)]
pub(crate) fn rounding_speed<L: Lanes>(speeds: L) -> L {
    speeds.times(4.0 * f32::EPSILON)
}

/// The time at which a `gap` has shrunk to `radius`. A centre that rests at exactly that distance gives 0 / 0, which is
/// taken to mean that the gap was always closed.
#[inline(always)]
fn time_to_close<L: Lanes>(gap: L, radius: L, speed: L) -> L {
    ((gap - radius) / speed).larger(L::splat(f32::NEG_INFINITY))
}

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
        L::short(inlined!(|| {
            let mirrored = velocity.negative();
            Self {
                sign: velocity.sign(),
                speed: velocity.abs(),
                near: L::select(mirrored, start - max, min - start),
                far: L::select(mirrored, start - min, max - start),
            }
        }))
    }

    #[inline(always)]
    fn comes_within(self, noise: L, ahead: L, behind: L, duration: L) -> L::Mask {
        L::short(inlined!(|| {
            (self.near - L::select(self.speed.gt(noise), ahead, behind)).le(self.speed * duration)
                & (-self.far).le(behind)
        }))
    }

    /// Whether the centre stays at least `clearance` off the rectangle's extent, moving no faster than `noise`.
    #[inline(always)]
    fn runs_beside(self, clearance: L, noise: L, duration: L) -> L::Mask {
        self.speed.le(noise) & (self.near - self.speed * duration).larger(-self.far).ge(clearance)
    }

    /// Whether the centre is within `radius` of the rectangle's extent, or heads for it faster than `noise`.
    #[inline(always)]
    fn is_within_or_closing(self, radius: L, noise: L) -> L::Mask {
        (-self.far).le(radius) & (self.near.le(radius) | self.speed.gt(noise))
    }

    /// Whether the centre is off the rectangle's extent at `time`, and whether it is past it. On the axis by which it
    /// is `entering`, it has not reached the extent yet, whatever rounding says.
    #[inline(always)]
    fn outside_and_past(self, time: L, entering: L::Mask) -> (L::Mask, L::Mask) {
        L::short(inlined!(|| {
            let travelled = self.speed * time;
            let past = !entering & travelled.times(1.0 - TRAVEL_ERROR).gt(self.far);
            (entering | past | travelled.times(1.0 + TRAVEL_ERROR).lt(self.near), past)
        }))
    }
}

/// The path of a centre past a rectangle, in the rectangle's frame.
#[derive(Clone, Copy)]
pub(crate) struct Approach<L> {
    pub start: Vec2<L>,
    pub velocity: Vec2<L>,
    pub duration: L,
    x: Track<L>,
    y: Track<L>,
}

/// A first touch, in the rectangle's frame. The other fields mean nothing where `found` is false.
#[derive(Clone, Copy)]
pub(crate) struct TimeOfImpact<L: Lanes> {
    pub found: L::Mask,
    pub on_corner: L::Mask,
    pub time: L,
    pub normal: Vec2<L>,
}

impl<L: Lanes> TimeOfImpact<L> {
    /// Unlike `on_corner`, this is also true for a circle that starts in contact with a corner.
    #[inline(always)]
    pub(super) fn is_at_corner(&self) -> L::Mask {
        self.on_corner | tilt(self.normal).positive()
    }
}

/// The centre entering the rectangle that is grown by a radius, with sharp corners.
#[derive(Clone, Copy)]
pub(super) struct Entry<L: Lanes> {
    /// Zero if it starts inside.
    pub time: L,
    /// Whether it enters through a face at a constant x.
    pub by_x: L::Mask,
}

impl<L: Lanes> Approach<L> {
    #[inline(always)]
    pub fn new(center: Vec2<L>, velocity: Vec2<L>, duration: L, core: &OrientedBox<L>) -> Self {
        let start = core.local_point(center);
        let velocity = core.local_vector(velocity);
        let x = Track::new(start.x, velocity.x, core.min.x, core.max.x);
        let y = Track::new(start.y, velocity.y, core.min.y, core.max.y);
        Self { start, velocity, duration, x, y }
    }

    #[inline(always)]
    pub(super) fn entry(&self, radius: L) -> Entry<L> {
        L::short(inlined!(|| {
            let x = time_to_close(self.x.near, radius, self.x.speed);
            let y = time_to_close(self.y.near, radius, self.y.speed);
            Entry { time: x.larger(y).larger(L::zero()), by_x: x.gt(y) }
        }))
    }

    /// The normal of the face that the centre heads for on one axis, and its speed toward that.
    #[inline(always)]
    pub(super) fn face(&self, by_x: L::Mask) -> (Vec2<L>, L) {
        L::short(inlined!(|| {
            let normal = Vec2::new(L::select(by_x, -self.x.sign, L::zero()), L::select(by_x, L::zero(), -self.y.sign));
            (normal, L::select(by_x, self.x.speed, self.y.speed))
        }))
    }

    /// Whether at some `time` the centre is between the ends of that face, and whether it is surely more than `margin`
    /// past it.
    #[inline(always)]
    pub(super) fn is_level_or_past_face(&self, by_x: L::Mask, time: L, margin: L) -> (L::Mask, L::Mask) {
        L::short(inlined!(|| {
            let travelled = L::select(by_x, self.y.speed, self.x.speed) * time;
            let (near, far) = (L::select(by_x, self.y.near, self.x.near), L::select(by_x, self.y.far, self.x.far));
            (near.le(travelled) & travelled.le(far), (travelled.times(SURELY_TRAVELLED) - far).gt(margin))
        }))
    }

    /// How far the start is off the rectangle's extent on each axis.
    #[inline(always)]
    pub(super) fn gap(&self) -> Vec2<L> {
        L::short(inlined!(|| {
            Vec2::new(self.x.near.larger(-self.x.far), self.y.near.larger(-self.y.far)).larger(Vec2::zero())
        }))
    }

    /// Whether on neither axis the centre starts more than `radius` past the rectangle.
    #[inline(always)]
    pub(super) fn has_not_left(&self, radius: L) -> L::Mask {
        (-self.x.far).le(radius) & (-self.y.far).le(radius)
    }

    /// Whether on some axis it is surely more than `radius` past the rectangle at some `time`.
    #[inline(always)]
    pub(super) fn is_past(&self, radius: L, time: L) -> L::Mask {
        L::short(inlined!(|| {
            let time = time.times(SURELY_TRAVELLED);
            (self.x.speed * time - self.x.far).gt(radius) | (self.y.speed * time - self.y.far).gt(radius)
        }))
    }

    /// Whether the box around the path, grown by one radius `ahead` and another `behind`, meets the rectangle. It is
    /// cheap, and true wherever there is a touch.
    #[inline(always)]
    pub fn may_touch(&self, ahead: L, behind: L) -> L::Mask {
        self.may_touch_faster_than(L::zero(), ahead, behind)
    }

    /// The same, where a side counts as ahead only if the centre heads for it faster than `noise`.
    #[inline(always)]
    pub(super) fn may_touch_faster_than(&self, noise: L, ahead: L, behind: L) -> L::Mask {
        let duration = self.duration.times(1.0 + TRAVEL_ERROR).smaller(L::splat(f32::MAX));
        self.x.comes_within(noise, ahead, behind, duration) & self.y.comes_within(noise, ahead, behind, duration)
    }

    /// Whether on each axis the centre is within `radius` of the rectangle, or heads for it faster than `noise`.
    #[inline(always)]
    pub fn is_within_or_closing(&self, radius: L, noise: L) -> L::Mask {
        self.x.is_within_or_closing(radius, noise) & self.y.is_within_or_closing(radius, noise)
    }

    /// Whether the path runs along the plane of a face, at least `clearance` off it, and that face's normal.
    #[inline(always)]
    pub fn runs_along_face(&self, clearance: L, noise: L, toward: Vec2<L>) -> (L::Mask, Vec2<L>) {
        let beside_x = self.x.runs_beside(clearance, noise, self.duration);
        let normal =
            Vec2::select(beside_x, Vec2::new(toward.x.sign(), L::zero()), Vec2::new(L::zero(), toward.y.sign()));
        (beside_x | self.y.runs_beside(clearance, noise, self.duration), normal)
    }

    /// A circle that starts in contact touches at time 0 if it moves inward, and in the lanes that are `trapped`
    /// however it moves.
    #[cfg_attr(optimised, inline(always))]
    pub fn time_of_impact(&self, radius: L, trapped: L::Mask, core: &OrientedBox<L>) -> TimeOfImpact<L> {
        let may_touch = self.may_touch(radius, radius);
        let mut toi = self.arrival(radius, may_touch);
        let in_contact = Disc { center: self.start, radius }.touches_locally(core);
        if L::any(in_contact) {
            let separation = Separation::of(self.start, core);
            let inward = separation.normal.dot(self.velocity).negative() & separation.has_exit();
            toi.found = (toi.found & !in_contact) | (in_contact & (inward | trapped));
            toi.on_corner = toi.on_corner & !in_contact;
            toi.time = L::select(in_contact, L::zero(), toi.time);
            toi.normal = Vec2::select(in_contact, separation.normal, toi.normal);
        }
        TimeOfImpact { found: toi.found & may_touch & toi.time.le(self.duration), ..toi }
    }

    /// The time and local normal at which a circle that starts clear arrives, however late. Only the `wanted` lanes
    /// count.
    #[cfg_attr(optimised, inline(always))]
    fn arrival(&self, radius: L, wanted: L::Mask) -> TimeOfImpact<L> {
        let (x, y) = (self.x, self.y);
        let (zero, one) = (L::zero(), L::splat(1.0));
        let Entry { mut time, by_x } = self.entry(radius);
        let (outside_x, past_x) = x.outside_and_past(time, by_x & time.gt(zero));
        let (outside_y, past_y) = y.outside_and_past(time, !by_x & time.gt(zero));
        let on_corner = outside_x & outside_y;

        let (x_face, y_face) = (Vec2::new(-one, zero), Vec2::new(zero, -one));
        let mut normal = Vec2::select(by_x, x_face, y_face);
        let mut found = !on_corner;
        if L::any(on_corner & wanted) {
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
        TimeOfImpact { found, on_corner, time, normal }
    }
}
