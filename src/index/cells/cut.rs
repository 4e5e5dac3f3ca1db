//! Cutting a solid out of a box around a cell, so that the most useful part of the box is left.

use super::ticks::{FURTHEST_SIDE, RANGE};
use crate::geometry::{Aabb, Disc, Frame, Obstacle, OrientedBox, Triangles, Vec2};
use crate::index::margins::{PATH_SLACK, padded};
use crate::lanes::{Ints, Lanes, inlined, splats, vectors};

/// Every circle of a cell needs the part of a box that is this near to its middle, in cells.
const CORE: f32 = 0.75;
/// Only fast ones need the rest, so that counts for this share of its size.
const OUTER_WEIGHT: f32 = 0.1;

/// Particles mostly lie on floors. So in a pit that is one cell wide, the floor counts as nearer than the walls.
const SIDEWAYS_PENALTY: f32 = 1.01;

/// A window that ends just at an open surface of its own cell is of no use to the particles on that. So it counts for
/// this share of its size. The first share is for a wall, and the second for a floor.
const FLUSH_WEIGHTS: [f32; 2] = [0.7, 0.4];

/// Which side of a box a solid cuts off.
#[derive(Clone, Copy)]
pub(super) enum Choice<'a, L: Lanes> {
    /// The one that leaves most.
    Best,
    /// In these lanes the next best.
    RunnerUp(L::Mask),
    /// The best for a window, which should reach past the surfaces that bound this empty box.
    Around(&'a Aabb<L>),
}

/// A solid as a vector of cells sees it. Lengths are in cells, from the middle of each.
pub(super) struct Outline<L> {
    pub bounds: Aabb<L>,
    /// For a solid that does not fill its bounds.
    pub tangent: Option<Tangent<L>>,
}

/// The line that touches a convex solid where that is nearest to the middle of a cell. All of the solid is behind it.
#[derive(Clone, Copy)]
pub(super) struct Tangent<L> {
    /// It points away from the solid.
    normal: Vec2<L>,
    distance: L,
}

/// A solid that is no sharp, axis-aligned box, in every lane.
pub(super) struct Shape<'a, L: Lanes> {
    /// In the world.
    obstacle: Obstacle<'a, L>,
    /// It covers the skin that the solid gives a particle, and the rounding of a distance to it.
    margin: L,
}

impl<'a, L: Lanes> Shape<'a, L> {
    #[inline(always)]
    pub fn new(obstacle: &Obstacle<'a, f32>, bounds: Aabb, cell_size: f32) -> Self {
        let OrientedBox { min, max, frame } = obstacle.core;
        let core = OrientedBox::aligned(splats(Aabb { min, max }.edges()))
            .in_frame(splats(frame.map_or(Frame::IDENTITY, Frame::quad)));
        let size = bounds.half_perimeter() + RANGE * cell_size;
        let margin = padded(0.0, size) + (bounds.center().max_norm() + size) * PATH_SLACK;
        let mut triangles = None;
        if let Some(Triangles { table, rows, lanes }) = obstacle.triangles {
            triangles = Some(Triangles { table, rows: L::Ints::splat(rows.0), lanes: L::everywhere(lanes) });
        }
        Self {
            obstacle: Obstacle { triangles, rounding: Some(L::splat(obstacle.grown(0.0))), ..Obstacle::plain(core) },
            margin: L::splat(margin),
        }
    }
}

impl<L: Lanes> Outline<L> {
    /// The `bounds` and the `middle` are in cells from zero.
    #[inline(always)]
    pub fn new(bounds: &Aabb<L>, shape: Option<&Shape<'_, L>>, middle: Vec2<L>, cell_size: f32) -> Self {
        let bounds = Aabb { min: bounds.min - middle, max: bounds.max - middle };
        let Some(shape) = shape else { return Self { bounds, tangent: None } };
        let center = middle * L::splat(cell_size);
        let proximity = shape.obstacle.proximity(Disc { center, radius: L::zero() });
        let distance = proximity.distance - shape.margin;
        Self {
            bounds,
            tangent: Some(Tangent { normal: proximity.normal, distance: distance.times(cell_size.recip()) }),
        }
    }

    /// About the square of the distance, and zero inside.
    #[inline(always)]
    pub fn squared_gap(&self) -> L {
        let gap = match self.tangent {
            Some(tangent) => Vec2::new(tangent.distance, L::zero()),
            None => self.bounds.min.larger(-self.bounds.max),
        };
        let gap = gap.larger(Vec2::zero());
        gap.x * gap.x.times(SIDEWAYS_PENALTY) + gap.y * gap.y
    }

    /// Where the cells may name the solid. An edit of it surely bakes those.
    #[inline(always)]
    pub fn is_in_range(&self) -> L::Mask {
        self.bounds.min.larger(-self.bounds.max).le(Vec2::splat([FURTHEST_SIDE; 2]))
    }

    /// What is left of a box in some `lanes`. The solid may touch its edge. The `choice` says which cut is made.
    #[inline(always)]
    pub fn cut_from(&self, whole: &Aabb<L>, lanes: L::Mask, choice: Choice<'_, L>) -> Aabb<L> {
        let Aabb { min, max } = self.bounds;
        let mut intrudes = lanes & min.x.lt(whole.max.x) & min.y.lt(whole.max.y);
        intrudes = intrudes & whole.min.x.lt(max.x) & whole.min.y.lt(max.y);
        if let Some(tangent) = self.tangent {
            intrudes = intrudes & !tangent.clears(whole);
        }
        if !L::any(intrudes) {
            return *whole;
        }
        let (low, high) = (weight(-whole.min), weight(whole.max));
        let across = Vec2::new(low.y + high.y, low.x + high.x);
        let (above, below) = (weight(-max) + high, low + weight(min));
        let mut worths = [above.x * across.x, above.y * across.y, below.x * across.x, below.y * across.y];
        let (old, new) = (whole.edges(), [max.x, max.y, min.x, min.y]);
        if let Choice::Around(empty_box) = choice {
            let surfaces = empty_box.edges();
            let is_diagonal = min.x.larger(-max.x).smaller(min.y.larger(-max.y)).ge(L::zero());
            worths = vectors(inlined!(|side| {
                let is_flush = is_diagonal & new[side].equals(surfaces[side]) & new[side].abs().le(L::splat(CORE));
                L::select(is_flush, worths[side].times(FLUSH_WEIGHTS[side % 2]), worths[side])
            }));
        }
        let (mut sides, best_worth) = best_of(worths);

        let mut slanted = (L::everywhere(false), *whole);
        if let Some(tangent) = self.tangent {
            let cut = tangent.cut_from(whole);
            let size = weight(-cut.min) + weight(cut.max);
            slanted = (size.x.positive() & (size.x * size.y).gt(best_worth), cut);
        }
        if let Choice::RunnerUp(runner_up) = choice {
            let is_taken = runner_up & !slanted.0;
            worths = vectors(inlined!(|side| L::select(is_taken & sides[side], L::splat(f32::MIN), worths[side])));
            sides = best_of(worths).0;
            slanted.0 = slanted.0 & !runner_up;
        }
        let cut = Aabb::from_edges(vectors(inlined!(|side| L::select(intrudes & sides[side], new[side], old[side]))));
        if self.tangent.is_some() { Aabb::select(intrudes & slanted.0, &slanted.1, &cut) } else { cut }
    }
}

/// For each side of a box, where the cut that moves it is worth most, and that worth. Every lane has just one.
#[inline(always)]
fn best_of<L: Lanes>([left, bottom, right, top]: [L; 4]) -> ([L::Mask; 4], L) {
    let (by_x, by_y) = (left.larger(right), bottom.larger(top));
    let (is_x, is_left, is_bottom) = (by_x.gt(by_y), left.gt(right), bottom.gt(top));
    ([is_x & is_left, !is_x & is_bottom, is_x & !is_left, !is_x & !is_bottom], by_x.larger(by_y))
}

impl<L: Lanes> Tangent<L> {
    /// How far a box reaches toward the line, along each axis.
    #[inline(always)]
    fn reach(&self, bounds: &Aabb<L>) -> Vec2<L> {
        Vec2::new(
            L::select(self.normal.x.negative(), bounds.max.x, -bounds.min.x),
            L::select(self.normal.y.negative(), bounds.max.y, -bounds.min.y),
        )
    }

    #[inline(always)]
    fn clears(&self, bounds: &Aabb<L>) -> L::Mask {
        self.reach(bounds).dot(self.normal.abs()).le(self.distance)
    }

    /// Draws in the corner of a box that crosses the line. Its two sides get equal reaches, unless one has less
    /// already.
    #[inline(always)]
    fn cut_from(&self, whole: &Aabb<L>) -> Aabb<L> {
        let (reach, slope) = (self.reach(whole), self.normal.abs());
        let equal = self.distance / (slope.x + slope.y);
        let leftover =
            Vec2::new((self.distance - slope.y * reach.y) / slope.x, (self.distance - slope.x * reach.x) / slope.y);
        let reach = leftover.larger(Vec2::both(equal)).smaller(reach);
        let (faces_right, faces_up) = (self.normal.x.negative(), self.normal.y.negative());
        Aabb::from_edges([
            L::select(faces_right, whole.min.x, -reach.x),
            L::select(faces_up, whole.min.y, -reach.y),
            L::select(faces_right, reach.x, whole.max.x),
            L::select(faces_up, reach.y, whole.max.y),
        ])
    }
}

/// What is left of the plane by a box that is straight beside, above or below the middle of a cell. Any other leaves it
/// all.
#[inline(always)]
pub(super) fn straight_cuts<L: Lanes>(Aabb { min, max }: &Aabb<L>) -> Aabb<L> {
    let (spans_x, spans_y) = (min.x.negative() & max.x.positive(), min.y.negative() & max.y.positive());
    let infinity = L::splat(f32::INFINITY);
    Aabb::from_edges([
        L::select(spans_y & max.x.negative(), max.x, -infinity),
        L::select(spans_x & max.y.negative(), max.y, -infinity),
        L::select(spans_y & min.x.positive(), min.x, infinity),
        L::select(spans_x & min.y.positive(), min.y, infinity),
    ])
}

/// What it is worth that a box reaches so far from the middle of its cell, along each axis.
#[inline(always)]
fn weight<L: Lanes>(reach: Vec2<L>) -> Vec2<L> {
    reach.smaller(reach * L::splat(OUTER_WEIGHT) + Vec2::splat([CORE * (1.0 - OUTER_WEIGHT); 2]))
}
