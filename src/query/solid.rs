//! The union of a level's fixed colliders, and the shortest way out of it. It takes one circle at a time, as few are
//! ever inside.
//!
//! The way out ends on some collider's face, at a point that no other covers. So each face that is near enough is
//! followed both ways from the point opposite the centre, jumping over the colliders that cover it. Faces are moved out
//! by a few units of skin first, which closes the cracks between tiles.

use crate::geometry::{Cast, CastPair, Disc, Obstacle, OrientedBox, Skin, Vec2};
use crate::index::Scene;
use crate::lanes::Lanes;

/// How many units of skin a face is moved out. What comes within half of that covers it.
const OFFSET_UNITS: f32 = 8.0;
/// The most colliders whose faces are followed. Each face costs a query, so in a heap the time would grow as the
/// square. The nearer ones are taken then, and the way out may be longer than the shortest.
const MAX_NEIGHBOURS: usize = 256;

/// The size of the [`Sealed`] cache, which is enough for the tiles of a screen.
const SEALED_SLOTS: usize = 1024;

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

/// Remembers for some colliders whether they are sealed in. A call's buried particles tend to share them.
///
/// A slot holds twice a collider's id, plus 1 if it is sealed. The id chooses the slot, as neighbours mostly have near
/// ids.
pub(crate) struct Sealed([u32; SEALED_SLOTS]);

impl Sealed {
    pub const fn new() -> Self {
        Self([u32::MAX; _])
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Solid<'a> {
    pub scene: &'a Scene<'a>,
    /// Whether one-way colliders are a part of it.
    pub with_one_way: bool,
}

/// Where a way out may lead.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Route {
    /// To any distance, and through anything.
    Any,
    /// Only as far as the faces of the centre's own collider lead, and not from one side of a collider to the other.
    Near,
}

/// A search for the point nearest to `center` that is `clearance` clear of the union.
struct Escape<'a> {
    solid: Solid<'a>,
    center: Vec2<f32>,
    clearance: f32,
    offset: f32,
    route: Route,
    best: Option<Exit>,
}

impl Solid<'_> {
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
        !obstacle.moves() && (self.with_one_way || !obstacle.is_one_way()) && obstacle.core.has_boundary()
    }

    /// Whether no point just outside a collider is outside the union.
    pub fn is_sealed(self, id: u32, known: &mut Sealed) -> bool {
        let slot = &mut known.0[id as usize % SEALED_SLOTS];
        if *slot / 2 == id {
            return *slot % 2 == 1;
        }
        let obstacle = self.scene.colliders.obstacle(id);
        let OrientedBox { min, max, .. } = obstacle.core;
        let size = min.max_norm().larger(max.max_norm()) + obstacle.grown(0.0);
        let mut escape = Escape::new(self, obstacle.core.world_point(min), 0.0, size, Route::Any);
        let sealed = size.is_finite() && (0..4).all(|side| !escape.follow_face(id, &obstacle, side));
        *slot = id * 2 + u32::from(sealed);
        sealed
    }

    /// The nearest point that is `clearance` clear of the union, for a `center` in the collider `id`.
    pub fn exit(self, center: Vec2<f32>, clearance: f32, id: u32, route: Route) -> Option<Exit> {
        let own = self.scene.colliders.obstacle(id);
        let nearest = own.proximity(Disc { center, radius: clearance });
        let mut escape =
            Escape::new(self, center, clearance, nearest.depth + own.core.offset_from_frame(center), route);
        // No way out of the union is shorter than that out of one collider.
        escape.follow(center + nearest.normal * (nearest.depth + escape.offset), nearest.normal, None, (id, 0));
        if escape.best.is_some() {
            return escape.best;
        }
        (0..4).for_each(|side| _ = escape.follow_face(id, &own, side));
        if escape.best.is_none() && route == Route::Any {
            let normal = nearest.normal;
            for (line_number, direction) in (0..).zip([normal, -normal, normal.perp(), -normal.perp()]) {
                escape.follow(center, Vec2::zero(), Some((direction, f32::INFINITY)), (id, line_number));
            }
        }

        let mut radius = escape.best?.order.squared_distance.sqrt();
        let count = |radius| {
            let mut count = 0;
            self.each_touching(Disc { center, radius }, |_, _| count += 1);
            count
        };
        while radius > escape.offset && radius.is_finite() && count(radius) > MAX_NEIGHBOURS {
            radius /= 2.0;
        }
        if radius > escape.offset && radius.is_finite() {
            self.each_touching(Disc { center, radius }, |other, obstacle| {
                (0..4).for_each(|side| _ = escape.follow_face(other, obstacle, side))
            });
        }
        escape.best
    }
}

impl<'a> Escape<'a> {
    /// `size` bounds the lengths that go into the points of the search.
    fn new(solid: Solid<'a>, center: Vec2<f32>, clearance: f32, size: f32, route: Route) -> Self {
        let offset = Skin::at(center.max_norm() + size).units(OFFSET_UNITS);
        Self { solid, center, clearance, offset, route, best: None }
    }

    /// Follows one of a collider's four faces both ways. Returns whether there is a way out so far.
    fn follow_face(&mut self, id: u32, obstacle: &Obstacle<f32>, side: u8) -> bool {
        let OrientedBox { min, max, .. } = self.grown(obstacle);
        let local = obstacle.core.local_point(self.center).larger(min).smaller(max);
        // The sides are numbered in the order in which a contact breaks ties between faces.
        let (start, normal) = match side {
            0 => (Vec2::new(local.x, max.y), Vec2::new(0.0, 1.0)),
            1 => (Vec2::new(local.x, min.y), Vec2::new(0.0, -1.0)),
            2 => (Vec2::new(max.x, local.y), Vec2::new(1.0, 0.0)),
            _ => (Vec2::new(min.x, local.y), Vec2::new(-1.0, 0.0)),
        };
        let core = &obstacle.core;
        let (ahead, behind) = (max - start, start - min);
        let (along, lengths) = if side < 2 {
            (Vec2::new(1.0, 0.0), [ahead.x, behind.x])
        } else {
            (Vec2::new(0.0, 1.0), [ahead.y, behind.y])
        };
        for (line_number, (along, length)) in (side * 2..).zip([along, -along].into_iter().zip(lengths)) {
            self.follow(
                core.world_point(start),
                core.world_vector(normal),
                Some((core.world_vector(along), length)),
                (id, line_number),
            );
        }
        self.best.is_some()
    }

    /// Goes from `start`, which is off a face with this `normal`, along a direction for at most a length, and keeps the
    /// first point that is clear if it is the best so far.
    fn follow(
        &mut self,
        start: Vec2<f32>,
        normal: Vec2<f32>,
        line: Option<(Vec2<f32>, f32)>,
        (id, line_number): (u32, u8),
    ) {
        let (direction, length) = line.unwrap_or((Vec2::zero(), 0.0));
        let mut gone = 0.0;
        let mut last_cover = id;
        while gone <= length {
            let position = start + direction * gone;
            let order =
                ExitOrder { squared_distance: (position - self.center).dot(position - self.center), id, line_number };
            if !position.finite() || self.best.is_some_and(|best| best.order < order) {
                return;
            }
            let mut jump: Option<(f32, u32)> = None;
            self.solid.each_touching(
                Disc { center: position, radius: self.clearance + self.offset / 2.0 },
                |cover, obstacle| {
                    let through = (self.length_through(obstacle, position, direction), cover);
                    jump = Some(jump.filter(|&longest| longest > through).unwrap_or(through));
                },
            );
            let Some((through, cover)) = jump else {
                if self.route == Route::Near && self.is_across_a_wall(position) {
                    return;
                }
                let skin = (normal + if gone > 0.0 { direction } else { Vec2::zero() }) * self.offset;
                let (id, normal) = if normal.nonzero() { (id, normal) } else { (last_cover, direction) };
                self.best = Some(Exit { position, displacement: position - self.center - skin, id, normal, order });
                return;
            };
            // Far from the start the offset would be lost in rounding, so the distance also grows by a few ulps.
            gone = (gone + through.larger(self.offset / 4.0)).larger(gone * (1.0 + 4.0 * f32::EPSILON));
            last_cover = cover;
        }
    }

    /// Whether the path to a `position` leads through a collider that has the centre on or beyond one face, and the
    /// position beyond the opposite one. A particle under a press that has stopped must not come out below the floor.
    fn is_across_a_wall(&self, position: Vec2<f32>) -> bool {
        let path = Cast::bare(Disc { center: self.center, radius: self.offset / 4.0 }, position - self.center);
        let (middle, half) = path.swept_box(1.0);
        let mut is_across = false;
        self.solid.scene.visit_near(middle, half, &mut |id| {
            let obstacle = self.solid.scene.colliders.obstacle(id);
            let core @ OrientedBox { min, max, .. } = obstacle.core;
            let (from, to) = (core.local_point(self.center), core.local_point(position));
            let crosses = |from: f32, to: f32, min: f32, max: f32| {
                let slack = ((max - min) / 2.0).smaller(self.offset);
                (from > max - slack && to < min) || (from < min + slack && to > max)
            };
            is_across |= self.solid.includes(&obstacle)
                && (crosses(from.x, to.x, min.x, max.x) || crosses(from.y, to.y, min.y, max.y))
                && CastPair::in_sweep(&path, &Obstacle::plain(core), 1.0).sweep().found;
        });
        is_across
    }

    /// How far it is from a point in a collider along a direction to the outside.
    fn length_through(&self, obstacle: &Obstacle<f32>, point: Vec2<f32>, direction: Vec2<f32>) -> f32 {
        let OrientedBox { min, max, .. } = self.grown(obstacle);
        let core = &obstacle.core;
        let (point, direction) = (core.local_point(point), core.local_vector(direction));
        let to_side = |at: f32, heading: f32, min: f32, max: f32| {
            (if heading < 0.0 { at - min } else { max - at } / heading.abs()).smaller(f32::INFINITY)
        };
        to_side(point.x, direction.x, min.x, max.x).smaller(to_side(point.y, direction.y, min.y, max.y))
    }

    /// A collider's core with its faces moved out, and sharp corners.
    fn grown(&self, obstacle: &Obstacle<f32>) -> OrientedBox<f32> {
        let by = Vec2::both(obstacle.grown(self.clearance) + self.offset);
        OrientedBox { min: obstacle.core.min - by, max: obstacle.core.max + by, ..obstacle.core }
    }
}
