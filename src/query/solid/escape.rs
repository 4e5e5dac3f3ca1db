//! One search for a way out, which follows lines until it finds a point that nothing covers.

use super::{MAX_NEIGHBOURS, Sealed, Solid};
use crate::geometry::{Disc, Obstacle, OrientedBox, Proximity, Skin, Vec2};
use crate::lanes::Lanes;
use crate::memory::ShortList;

/// How many units of skin a face is moved out. What comes within half of that covers it.
const OFFSET_UNITS: f32 = 8.0;

/// A point outside the union.
#[derive(Clone, Copy)]
pub(crate) struct Exit {
    /// Clear of every collider by the clearance that was asked for, and by its skin.
    pub position: Vec2<f32>,
    /// From the centre to that point, without the skin.
    pub displacement: Vec2<f32>,
    /// The collider that it is beside, and the normal there.
    pub id: u32,
    pub normal: Vec2<f32>,
    order: ExitOrder,
}

/// The exit with the lowest order is taken. The fields are compared in turn, so the last two only break ties.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
struct ExitOrder {
    squared_distance: f32,
    id: u32,
    /// Which of the lines that are followed from the collider `id` led here.
    line_number: u8,
}

/// Where a way out may lead.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Route {
    /// To any distance, and through anything.
    Any,
    /// Only as far as the faces of the centre's own collider or polygon lead, and not from one side of another collider
    /// to the other.
    Near,
}

/// A search for the point nearest to `center` that is `clearance` clear of the union.
pub(super) struct Escape<'a> {
    pub solid: Solid<'a>,
    /// The collider that has the centre.
    pub own_id: u32,
    pub own: Obstacle<'a, f32>,
    pub center: Vec2<f32>,
    clearance: f32,
    /// How far a face is moved out, unless it is that of a larger triangle.
    pub offset: f32,
    route: Route,
    pub best: Option<Exit>,
}

/// A line to follow, for at most a `length`.
#[derive(Clone, Copy)]
struct Line {
    start: Vec2<f32>,
    direction: Vec2<f32>,
    length: f32,
    /// That of the face which the line is `offset` off, or zero for a ray from the centre.
    normal: Vec2<f32>,
    offset: f32,
    id: u32,
    number: u8,
}

/// Is told of each triangle of the centre's polygon that covers a line.
type OnCover<'a> = &'a mut dyn FnMut(u32);

impl<'a> Escape<'a> {
    /// `size` bounds the lengths that go into the points of the search.
    pub fn new(solid: Solid<'a>, own_id: u32, center: Vec2<f32>, clearance: f32, size: f32, route: Route) -> Self {
        let own = solid.scene.colliders.obstacle(own_id);
        let offset = Skin::at(center.max_norm() + size).units(OFFSET_UNITS);
        let mut escape = Self { solid, own_id, own, center, clearance, offset, route, best: None };
        escape.offset = escape.offset_from(&own);
        escape
    }

    /// The length of the shortest way out so far.
    pub fn distance(&self) -> Option<f32> {
        self.best.map(|best| best.order.squared_distance.sqrt())
    }

    /// Tries the `nearest` way out of the centre's own collider, and returns whether that is open.
    pub fn go_straight_out(&mut self, &Proximity { normal, depth, .. }: &Proximity<f32>) -> bool {
        let (offset, id) = (self.offset, self.own_id);
        let start = self.center + normal * (depth + offset);
        self.follow(Line { start, direction: Vec2::zero(), length: 0.0, normal, offset, id, number: 0 }, &mut |_| {});
        self.best.is_some()
    }

    /// Goes from the centre along a `normal`, against it, and to both sides.
    pub fn cast_rays(&mut self, normal: Vec2<f32>) {
        let Self { center: start, offset, own_id: id, .. } = *self;
        for (number, direction) in (0..).zip([normal, -normal, normal.perp(), -normal.perp()]) {
            let ray = Line { start, direction, length: f32::INFINITY, normal: Vec2::zero(), offset, id, number };
            self.follow(ray, &mut |_| {});
        }
    }

    /// Follows each face of a collider that may be open.
    pub fn follow_faces(&mut self, id: u32, obstacle: &Obstacle<f32>, known: &mut Sealed) {
        let inner = if obstacle.is_triangle() { known.inner_faces(id, || self.solid.inner_faces(obstacle)) } else { 0 };
        for face in faces(obstacle).filter(|face| inner >> face & 1 == 0) {
            self.follow_face(id, obstacle, face, &mut |_| {});
        }
    }

    /// Follows the faces of the centre's own collider, and on through its polygon, until one is open. Returns whether
    /// it is certain that none is.
    pub fn finds_no_open_face(&mut self) -> bool {
        let mut found = ShortList::<u32, MAX_NEIGHBOURS>::default();
        found.push(self.own_id);
        let mut next = 0;
        while let Some(&id) = found.get(next) {
            let obstacle = self.solid.scene.colliders.obstacle(id);
            for face in faces(&obstacle) {
                self.follow_face(id, &obstacle, face, &mut |cover| {
                    if found.len() < MAX_NEIGHBOURS && !found.contains(&cover) {
                        found.push(cover);
                    }
                });
                if self.best.is_some() {
                    return false;
                }
            }
            next += 1;
        }
        found.len() < MAX_NEIGHBOURS
    }

    /// Whether a collider may be a part of the polygon that has the centre.
    pub fn is_in_polygon(&self, obstacle: &Obstacle<f32>) -> bool {
        self.own.is_triangle() && obstacle.is_triangle() && obstacle.moves_like(&self.own)
    }

    /// Follows one `face` of a collider both ways.
    fn follow_face(&mut self, id: u32, obstacle: &Obstacle<f32>, face: u8, on_cover: OnCover<'_>) {
        let (core, side) =
            obstacle.triangle().map_or((obstacle.core, face), |triangle| (triangle.face(face.into()), 0));
        let offset = self.offset_from(obstacle);
        let OrientedBox { min, max, .. } = core.grown(obstacle.grown(self.clearance) + offset);
        let local = core.local_point(self.center).larger(min).smaller(max);
        // The sides are numbered in the order in which a contact breaks ties between faces.
        let (start, normal) = match side {
            0 => (Vec2::new(local.x, max.y), Vec2::new(0.0, 1.0)),
            1 => (Vec2::new(local.x, min.y), Vec2::new(0.0, -1.0)),
            2 => (Vec2::new(max.x, local.y), Vec2::new(1.0, 0.0)),
            _ => (Vec2::new(min.x, local.y), Vec2::new(-1.0, 0.0)),
        };
        let (ahead, behind) = (max - start, start - min);
        let (along, lengths) = if side < 2 {
            (Vec2::new(1.0, 0.0), [ahead.x, behind.x])
        } else {
            (Vec2::new(0.0, 1.0), [ahead.y, behind.y])
        };
        let (start, normal) = (core.world_point(start), core.world_vector(normal));
        for (number, (along, length)) in (face * 2..).zip([along, -along].into_iter().zip(lengths)) {
            let direction = core.world_vector(along);
            self.follow(Line { start, direction, length, normal, offset, id, number }, on_cover);
        }
    }

    /// Keeps the first point of a line that is clear, if it is the best so far.
    fn follow(&mut self, line: Line, on_cover: OnCover<'_>) {
        let Line { start, direction, length, normal, offset, id, number: line_number } = line;
        let stays_in_polygon = self.route == Route::Near && !normal.nonzero();
        let mut gone = 0.0;
        let mut last_cover = id;
        // How far the last jump has gone past its cover.
        let mut overshoot = 0.0;
        while gone <= length {
            let position = start + direction * gone;
            let order =
                ExitOrder { squared_distance: (position - self.center).dot(position - self.center), id, line_number };
            if !position.finite() || self.best.is_some_and(|best| best.order < order) {
                return;
            }
            let mut jump: Option<(f32, u32)> = None;
            let mut is_in_polygon = false;
            let disc = Disc { center: position, radius: self.clearance + offset / 2.0 };
            self.solid.each_touching(disc, |cover, obstacle| {
                let through = (self.length_through(obstacle, position, direction), cover);
                jump = Some(jump.filter(|&longest| longest > through).unwrap_or(through));
                is_in_polygon |= self.is_in_polygon(obstacle);
            });
            let Some((through, cover)) = jump else {
                let skin = (normal + direction * (overshoot / offset)) * offset;
                let (id, normal) = if normal.nonzero() { (id, normal) } else { (last_cover, direction) };
                if self.route == Route::Any || !self.is_across_a_wall(position, id) {
                    let displacement = position - self.center - skin;
                    self.best = Some(Exit { position, displacement, id, normal, order });
                }
                return;
            };
            if stays_in_polygon && !is_in_polygon {
                return;
            }
            let obstacle = self.solid.scene.colliders.obstacle(cover);
            if self.is_in_polygon(&obstacle) {
                on_cover(cover);
            }
            // Far from the start the offset would be lost in rounding, so the distance also grows by a few ulps.
            gone = (gone + through.larger(offset / 4.0)).larger(gone * (1.0 + 4.0 * f32::EPSILON));
            overshoot = self.offset_from(&obstacle);
            last_cover = cover;
        }
    }

    /// How far it is from a point in a collider along a direction to the outside, with the faces moved out and sharp
    /// corners.
    fn length_through(&self, obstacle: &Obstacle<f32>, point: Vec2<f32>, direction: Vec2<f32>) -> f32 {
        let by = obstacle.grown(self.clearance) + self.offset_from(obstacle);
        let to_side = |at: f32, heading: f32, min: f32, max: f32| {
            (if heading < 0.0 { at - min } else { max - at } / heading.abs()).smaller(f32::INFINITY)
        };
        let core @ OrientedBox { min, max, .. } = obstacle.core.grown(by);
        let (at, heading) = (core.local_point(point), core.local_vector(direction));
        let through_core = to_side(at.x, heading.x, min.x, max.x).smaller(to_side(at.y, heading.y, min.y, max.y));
        // The rectangle around a triangle cuts off its sharp corners, which would reach far.
        let Some(triangle) = obstacle.triangle() else { return through_core };
        (0..3).map(|face| triangle.face(face)).fold(through_core, |shortest, face| {
            to_side(face.local_point(point).y, face.local_vector(direction).y, f32::NEG_INFINITY, by).smaller(shortest)
        })
    }

    /// How far the faces of a collider are moved out. The cracks beside a triangle grow with its size.
    fn offset_from(&self, obstacle: &Obstacle<f32>) -> f32 {
        if !obstacle.is_triangle() {
            return self.offset;
        }
        obstacle.at_least_triangles(Skin(0.0)).units(OFFSET_UNITS).larger(self.offset)
    }
}

fn faces(obstacle: &Obstacle<f32>) -> core::ops::Range<u8> {
    if obstacle.is_triangle() { 0..3 } else { 0..4 }
}
