//! A circle's way through the rooms, to the first wall.
//!
//! Whatever is outside a room is beyond one of its sides. If the circle starts clear of that side and does not head for
//! it, the two never meet. If it does, they cannot meet before the circle reaches the side, and that time is worked out
//! with the very operations that a face's time of impact is. So a wall that *is* that side has the first impact, to the
//! bit, and no other collider needs a look.

use super::{FLOOR, FLOOR_SHORTFALL, Rooms};
use crate::geometry::{Disc, Hit, Skin, Vec2, rounding_speed, time_to_close};
use crate::lanes::{Indices, Ints, Lanes, Quad};

/// How far beyond a side the next cell is looked up, in cells: inside any wall that is thick enough to be one.
const PROBE_DEPTH: f32 = 1.0 / 16.0;
/// Within this many units of skin of a seam, the neighbour's corner may be bridged, and tie with the face.
const SEAM_UNITS: f32 = 5.0;
/// A bound on the rounding of a point on a path, as a share of the way to it.
const WAY_ERROR: f32 = 16.0 * f32::EPSILON;

/// How a circle meets walls.
#[derive(Clone, Copy)]
pub(crate) struct Clearance<L> {
    pub center: Vec2<L>,
    pub velocity: Vec2<L>,
    pub duration: L,
    /// The gap at which it has an impact.
    pub impact_radius: L,
    /// The gap within which it has one at once if it heads inward. `None` if it never rests.
    pub resting_radius: Option<L>,
    /// What it must start clear of: two units beyond its own radius.
    pub push_radius: L,
    pub skin: Skin<L>,
    /// Whether a corner yields to a face that is met at nearly the same time. If not, the two could tie near a seam.
    pub corners_yield: bool,
}

/// What the rooms know of a path. Where it is neither `free` nor `found`, they do not know.
#[derive(Clone, Copy)]
pub(crate) struct Wall<L: Lanes> {
    pub free: L::Mask,
    pub found: L::Mask,
    pub time: L,
    pub normal: Vec2<L>,
    pub point: Vec2<L>,
    pub speed: L,
    /// The cell that names the wall.
    pub cell: L::Ints,
}

impl<L: Lanes> Wall<L> {
    /// Takes on what `later` has found.
    #[inline(always)]
    fn or(&self, later: &Self) -> Self {
        Self {
            free: self.free,
            found: self.found | later.found,
            time: L::select(later.found, later.time, self.time),
            normal: Vec2::select(later.found, later.normal, self.normal),
            point: Vec2::select(later.found, later.point, self.point),
            speed: L::select(later.found, later.speed, self.speed),
            cell: L::select_ints(later.found, later.cell, self.cell),
        }
    }

    /// The impact of a circle with this skin.
    #[inline(always)]
    pub fn hit(&self, skin: Skin<L>) -> Hit<L> {
        let Self { found, time, normal, point, speed, .. } = *self;
        Hit { found, time, order: time, normal, point, speed, skin, stands_clear: L::everywhere(false) }
    }
}

/// A box that nothing reaches into.
#[derive(Clone, Copy)]
pub(crate) struct Room<L> {
    min: Vec2<L>,
    max: Vec2<L>,
}

/// A circle's way through one room, to the side that it reaches first.
#[derive(Clone, Copy)]
pub(crate) struct Leg<L: Lanes> {
    /// Where it reaches none in time, and where it does reach one.
    free: L::Mask,
    ends: L::Mask,
    /// Where it ends at once, because the circle rests on the side.
    pub pressing: L::Mask,
    /// Whether the side is one at a constant x.
    by_x: L::Mask,
    /// When it reaches that side, and when it would reach the other one that it heads for.
    time: L,
    other_time: L,
    /// The side's coordinate, and the centre's along it at that time.
    side: L,
    level: L,
}

/// The cell beyond the side at which a leg ends, and its room or wall.
#[derive(Clone, Copy)]
pub(crate) struct Beyond<L: Lanes> {
    cell: L::Ints,
    edges: [L; 4],
}

/// The cheapest test of a whole step against its room.
#[derive(Clone, Copy)]
pub(crate) struct Sieve<'a, L> {
    boxes: &'a [Quad],
    range: L,
}

impl<L: Lanes> Clearance<L> {
    /// Along one axis: the side that the circle heads for, when it has its impact there, and whether it rests on it.
    #[inline(always)]
    fn reaches_side(&self, start: L, velocity: L, [min, max]: [L; 2]) -> (L, L, L::Mask) {
        let (side, speed) = (L::select(velocity.negative(), min, max), velocity.abs());
        let gap = L::select(velocity.negative(), start - min, max - start);
        let time = time_to_close(gap, self.impact_radius, speed);
        let Some(resting_radius) = self.resting_radius else { return (side, time, L::everywhere(false)) };
        let noise = rounding_speed(self.velocity.max_norm() + self.velocity.max_norm());
        let pressing = Disc::spans(resting_radius, gap * gap) & speed.gt(noise);
        (side, L::select(pressing, L::zero(), time), pressing)
    }
}

impl<L: Lanes> Room<L> {
    /// Whether the whole path is free.
    #[inline(always)]
    pub fn holds(&self, circle: &Clearance<L>) -> L::Mask {
        let [(_, time_x, _), (_, time_y, _)] = self.exits(circle);
        self.holds_start(circle) & time_x.smaller(time_y).gt(circle.duration)
    }

    #[inline(always)]
    pub fn holds_start(&self, circle: &Clearance<L>) -> L::Mask {
        // The exact test compares squares, which moves its border by an ulp.
        let gaps = (circle.center - self.min).smaller(self.max - circle.center);
        Vec2::both(circle.push_radius.times(1.0 + 2.0 * f32::EPSILON)).le(gaps)
    }

    /// Whether a circle that ends a `leg` goes on in this room: it meets the last one, and is wide enough. What is behind
    /// this room and beside the last is safe once the circle is wholly inside.
    #[inline(always)]
    fn takes_over(&self, circle: &Clearance<L>, leg: &Leg<L>) -> L::Mask {
        let (min, max, margin) =
            (across(leg.by_x, self.min), across(leg.by_x, self.max), circle.push_radius + leg.slack(circle));
        let (start, heading) = (across(leg.by_x, circle.center).x, across(leg.by_x, circle.velocity).x);
        let back = L::select(heading.negative(), max.x, min.x);
        let inside_at = ((back - start) * heading.sign() + margin) / heading.abs();
        let is_wide = (leg.level - min.y).smaller(max.y - leg.level).gt(margin);
        ((back - leg.side) * heading.sign()).le(L::zero()) & is_wide & inside_at.lt(leg.other_time)
    }

    #[inline(always)]
    fn exits(&self, circle: &Clearance<L>) -> [(L, L, L::Mask); 2] {
        [
            circle.reaches_side(circle.center.x, circle.velocity.x, [self.min.x, self.max.x]),
            circle.reaches_side(circle.center.y, circle.velocity.y, [self.min.y, self.max.y]),
        ]
    }
}

impl<L: Lanes> Leg<L> {
    /// The wall that the leg ends at, if it does.
    #[inline(always)]
    pub fn wall(&self, circle: &Clearance<L>, beyond: &Beyond<L>) -> Wall<L> {
        let Leg { free, by_x, time, side, level, .. } = *self;
        let Beyond { cell, edges: [max_x, max_y, min_x, min_y] } = *beyond;
        // From here on, x is the axis through the side, and y the one along it.
        let (min, max) = (across(by_x, Vec2::new(min_x, min_y)), across(by_x, Vec2::new(max_x, max_y)));
        let (heading, from_ends) = (across(by_x, circle.velocity).x, (level - min.y).smaller(max.y - level));
        let mut found =
            self.ends & L::select(heading.negative(), max.x, min.x).equals(side) & from_ends.gt(self.slack(circle));
        if !circle.corners_yield {
            // A corner that is so far to the side is met `from_ends² / 2r` later, which rounding must not make up.
            let blur = (circle.push_radius + circle.velocity.max_norm() * time).times(4.0 * WAY_ERROR);
            found = found & (from_ends * from_ends).gt(circle.push_radius * blur);
        }
        let (normal, point) =
            (across(by_x, Vec2::new(-heading.sign(), L::zero())), across(by_x, Vec2::new(side, level)));
        Wall { free, found, time, normal, point: point + Vec2::zero(), speed: heading.abs(), cell }
    }

    /// What the way to the side and the skin can blur.
    #[inline(always)]
    fn slack(&self, circle: &Clearance<L>) -> L {
        circle.skin.units(SEAM_UNITS) + (circle.velocity.max_norm() * self.time).times(WAY_ERROR)
    }

    /// The point in the cell beyond the side.
    #[inline(always)]
    fn probe_point(&self, circle: &Clearance<L>, pitch: [f32; 2]) -> Vec2<L> {
        let depth = L::select(self.by_x, L::splat(pitch[0] * PROBE_DEPTH), L::splat(pitch[1] * PROBE_DEPTH));
        let heading = L::select(self.by_x, circle.velocity.x, circle.velocity.y);
        across(self.by_x, Vec2::new(self.side + L::select(heading.negative(), -depth, depth), self.level))
    }
}

impl<L: Lanes> Sieve<'_, L> {
    /// Whether the box around a whole step, of a circle in `cell` that goes to `end`, is in that cell's room. Also
    /// returns the room, which for the void page is not cut to its range.
    #[inline(always)]
    pub fn look(
        &self,
        cell: impl Indices<L::Ints>,
        Disc { center: start, radius }: Disc<L>,
        end: Vec2<L>,
    ) -> (L::Mask, Room<L>) {
        let [min_x, min_y, max_x, max_y] = L::gather_quads(self.boxes, cell);
        // Eight units, as the radius and the stride are within the range: more than any skin, and than its rounding.
        let margin = radius + (start.max_norm() + self.range.times(2.0)).times(WAY_ERROR);
        let room = Room { min: Vec2::new(min_x, min_y), max: Vec2::new(max_x, max_y) };
        let gaps = (start.smaller(end) - room.min).smaller(room.max - start.larger(end));
        let room_to_spare = gaps.smaller(Vec2::both(self.range) - (end - start).abs());
        (Vec2::both(margin).le(room_to_spare) & radius.ge(L::zero()), room)
    }
}

impl Rooms {
    #[inline(always)]
    pub fn sieve<L: Lanes>(&self) -> Sieve<'_, L> {
        Sieve { boxes: &self.boxes, range: L::splat(self.pitch[0].smaller(self.pitch[1]) * super::RANGE as f32) }
    }

    /// The room that a point's cell names.
    #[inline(always)]
    pub fn room_of<L: Lanes>(&self, point: Vec2<L>) -> Room<L> {
        self.room_in(self.cell(point), point)
    }

    /// The same for a point whose `cell` is known.
    #[inline(always)]
    pub fn room_in<L: Lanes>(&self, cell: impl Indices<L::Ints>, point: Vec2<L>) -> Room<L> {
        self.within_range(L::gather_quads(&self.boxes, cell), point)
    }

    /// The hits of the circles in `cell` that rest on one side of its `room`, where a wall runs along the whole cell. That
    /// takes no look at the wall. The hits have no point, and the ids are those of colliders with the right material.
    #[inline(always)]
    pub fn resting<L: Lanes>(
        &self,
        circle: &Clearance<L>,
        room: &Room<L>,
        cell: impl Indices<L::Ints>,
    ) -> (Hit<L>, L::Ints) {
        let ([(_, _, by_x), (_, _, by_y)], floors) = (room.exits(circle), cell.gather(&self.owners));
        let (heading, zero) = (across(by_x, circle.velocity).x, L::Ints::splat(0));
        // Shifted so that the bit for the side is the top one.
        let floors_ahead = L::select_ints(by_x, floors << 1, floors);
        let is_floor = L::ints_lt(L::select_ints(heading.negative(), floors_ahead << 2, floors_ahead), zero);
        // Four more units are for the rounding of the cell's middle, here and in the survey.
        let slack = circle.skin.units(SEAM_UNITS + 4.0).times(1.0 / self.pitch[0].smaller(self.pitch[1]));
        let is_inside =
            (across(by_x, self.tiling.off_middle(circle.center)).y + slack).lt(L::splat(0.5 - 2.0 * FLOOR_SHORTFALL));
        let found = room.holds_start(circle) & (by_x | by_y) & !(by_x & by_y) & is_floor & is_inside;
        let normal = across(by_x, Vec2::new(-heading.sign(), L::zero()));
        (
            Hit { found, normal, speed: heading.abs(), skin: circle.skin, ..Hit::nothing() },
            floors & L::Ints::splat(FLOOR - 1),
        )
    }

    /// The way of the `active` circles through a room that holds them.
    #[cfg_attr(optimised, inline(always))]
    pub fn leg<L: Lanes>(&self, circle: &Clearance<L>, room: &Room<L>, active: L::Mask) -> Leg<L> {
        let [(side_x, time_x, pressing_x), (side_y, time_y, pressing_y)] = room.exits(circle);
        let (by_x, time, other_time) = (time_x.lt(time_y), time_x.smaller(time_y), time_x.larger(time_y));
        let reached = circle.center + circle.velocity * time;
        Leg {
            free: active & time.gt(circle.duration),
            ends: active & time.le(circle.duration) & time.lt(other_time),
            pressing: pressing_x | pressing_y,
            by_x,
            time,
            other_time,
            side: L::select(by_x, side_x, side_y),
            level: L::select(by_x, reached.y, reached.x),
        }
    }

    /// The cell beyond the side at which a leg ends.
    #[inline(always)]
    pub fn cell_beyond<L: Lanes>(&self, circle: &Clearance<L>, leg: &Leg<L>) -> L::Ints {
        self.cell(leg.probe_point(circle, self.pitch))
    }

    #[inline(always)]
    pub fn beyond<L: Lanes>(&self, cell: impl Indices<L::Ints>) -> Beyond<L> {
        Beyond { cell: cell.vector(), edges: L::gather_quads(&self.boxes, cell) }
    }

    /// Follows the `active` circles from their `room` through at most `hops` more.
    #[cfg_attr(optimised, inline(always))]
    pub fn first_wall<L: Lanes>(
        &self,
        circle: &Clearance<L>,
        mut room: Room<L>,
        active: L::Mask,
        hops: usize,
    ) -> Wall<L> {
        let (no, zero) = (L::everywhere(false), Vec2::zero());
        let mut first = Wall {
            free: no,
            found: no,
            time: L::zero(),
            normal: zero,
            point: zero,
            speed: L::zero(),
            cell: L::Ints::splat(0),
        };
        let (mut walking, mut circle, mut entered) =
            (active & room.holds_start(circle), *circle, L::splat(f32::NEG_INFINITY));
        for _ in 0..=hops {
            let mut leg = self.leg(&circle, &room, walking);
            let goes_on = leg.time.gt(entered);
            (first.free, leg.ends) = (first.free | (leg.free & goes_on), leg.ends & goes_on);
            if !L::any(leg.ends) {
                break;
            }
            let beyond = self.beyond(self.cell_beyond(&circle, &leg));
            let wall = leg.wall(&circle, &beyond);
            first = first.or(&wall);
            walking = leg.ends & !wall.found & !leg.pressing;
            if !L::any(walking) {
                break;
            }
            room = self.within_range(beyond.edges, leg.probe_point(&circle, self.pitch));
            walking = walking & room.takes_over(&circle, &leg);
            // Nothing that the circle rests on can be outside the first room without having stopped it there.
            (circle.resting_radius, entered) = (None, leg.time);
        }
        first
    }

    #[inline(always)]
    fn within_range<L: Lanes>(&self, [min_x, min_y, max_x, max_y]: [L; 4], point: Vec2<L>) -> Room<L> {
        let (low, high) = (point - self.range(), point + self.range());
        Room { min: low.larger(Vec2::new(min_x, min_y)), max: high.smaller(Vec2::new(max_x, max_y)) }
    }
}

/// Swaps the coordinates in the lanes that are not `by_x`.
#[inline(always)]
fn across<L: Lanes>(by_x: L::Mask, vector: Vec2<L>) -> Vec2<L> {
    Vec2::select(by_x, vector, Vec2::new(vector.y, vector.x))
}
