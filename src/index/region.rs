//! Where a rectangle can be hit from, rounded outward.
//!
//! The index must propose every pair that a kernel would accept, and kernels round. All the margins for that are here.

use crate::geometry::Vec2;
use crate::lanes::{Lanes, Quad};
use crate::shapes::{Collider, RotatedRect, Shape};

/// Covers errors in proportion to a length: a radius, a path, the size of a rotated rectangle.
const LENGTH_SLACK: f32 = 64.0 * f32::EPSILON;
/// Covers errors in proportion to a coordinate.
const POSITION_SLACK: f32 = 4.0 * f32::EPSILON;
/// A shorter gap has a square that underflows, and may count as touching.
const SHORTEST: f32 = 2e-19;
/// A longer radius has a square that overflows, and may count as touching anything.
const LONGEST: f32 = 1e19;

/// A length, made generous enough for errors in proportion to `scale`.
#[inline(always)]
pub(super) fn generous<L: Lanes>(length: L, scale: L) -> L {
    let slack = scale * L::splat(LENGTH_SLACK) + L::splat(SHORTEST);
    L::select(length.gt(L::splat(LONGEST)), L::splat(f32::INFINITY), length + slack)
}

/// The half sizes of a box, made [`generous`].
#[inline(always)]
pub(super) fn generous_box<L: Lanes>(half: Vec2<L>) -> Vec2<L> {
    let size = half.x.larger(half.y);
    Vec2::new(generous(half.x, size), generous(half.y, size))
}

/// Whether a box may meet the bounds of a [`Region`]. It never does if either has a NaN size.
#[inline(always)]
pub(super) fn box_meets<L: Lanes>(center: Vec2<L>, half: Vec2<L>, [min_x, min_y, max_x, max_y]: [L; 4]) -> L::Mask {
    let half = generous_box(half);
    // A box that has overflowed has NaN edges, and may meet anything.
    let (low, high) = (center - half, center + half);
    let apart = low.x.gt(max_x) | low.y.gt(max_y) | high.x.lt(min_x) | high.y.lt(min_y);
    !apart & half.y.gt(L::splat(0.0)) & min_x.le(max_x)
}

/// What the rectangles in the grids are grown by.
#[derive(Clone, Copy, Default)]
pub(super) struct Margins {
    /// The largest half size of a box that needs only the cell of its centre.
    pub reach: f32,
    /// On top of that for a collider with a velocity: how far along an axis it may move in a step and still be found.
    pub leeway: f32,
}

impl Margins {
    /// The region that a collider has in a grid.
    #[inline]
    pub fn region(self, collider: &Collider) -> Region {
        Region::new(&collider.shape(), if collider.moves() { self.reach + self.leeway } else { self.reach })
    }
}

/// The centres from which a box with half sizes up to some reach can meet a rectangle.
#[derive(Clone, Copy)]
pub(crate) struct Region {
    /// `[min_x, min_y, max_x, max_y]`
    pub bounds: Quad,
    /// For a rotated rectangle, a closer fit than the bounds: the fields of a larger one.
    slanted: Option<[f32; 6]>,
}

impl Region {
    #[inline]
    pub fn new(shape: &Shape, reach: f32) -> Self {
        let reach = generous(reach, reach * 2.0);
        match shape {
            Shape::Aligned(rect) => Self { bounds: grown(rect.edges(), reach), slanted: None },
            Shape::Rotated(rect) => {
                let [x, y, half_x, half_y, cos, sin] = rect.fields();
                let [half_x, half_y] = [half_x, half_y].map(|half| generous(half, half_x + half_y).min(f32::MAX));
                let edges = RotatedRect::from_fields([x, y, half_x, half_y, cos, sin]).bounds().edges();
                let margin = (reach + x.abs().max(y.abs()) * POSITION_SLACK) * (cos.abs() + sin.abs());
                Self { bounds: grown(edges, reach), slanted: Some([x, y, half_x + margin, half_y + margin, cos, sin]) }
            }
        }
    }

    /// The region of a rectangle that moves at `velocity` for `duration`.
    pub fn swept(shape: &Shape, reach: f32, velocity: [f32; 2], duration: f32) -> Self {
        let [dx, dy] = velocity.map(|speed| speed * duration);
        let [min_x, min_y, max_x, max_y] = Self::new(shape, reach).bounds;
        let edges = [min_x + dx.min(0.0), min_y + dy.min(0.0), max_x + dx.max(0.0), max_y + dy.max(0.0)];
        Self { bounds: grown(edges, generous(0.0, dx.abs() + dy.abs())), slanted: None }
    }

    /// The region's own width and height, and the width plus the height of its bounds.
    #[inline]
    pub fn size(&self) -> Size {
        let [min_x, min_y, max_x, max_y] = self.bounds;
        let (across, up) = (max_x - min_x, max_y - min_y);
        let [width, height] =
            self.slanted.map_or([across, up], |[_, _, half_x, half_y, ..]| [half_x * 2.0, half_y * 2.0]);
        Size { width, height, rim: across + up }
    }

    /// For a slanted region, a function from two heights to its least and greatest x between them.
    #[inline]
    pub fn spans(&self) -> Option<impl Fn([f64; 2]) -> [f32; 2]> {
        let [x, y, half_x, half_y, cos, sin] = self.slanted?.map(f64::from);
        // The region is where two strips cross, each of them `|a dx + b dy| <= half`.
        let strips = [(cos, sin, half_x), (-sin, cos, half_y)].map(|(a, b, half)| (b / a, half / a.abs()));
        Some(move |heights: [f64; 2]| {
            strips.iter().fold([self.bounds[0], self.bounds[2]], |[left, right], (slope, width)| {
                let [first, second] = heights.map(|height| x - (height - y) * slope);
                let [least, most] = if first < second { [first, second] } else { [second, first] };
                // A level strip gives an infinity or a NaN, and leaves the bounds as they are.
                [((least - width) as f32).larger(left), ((most + width) as f32).smaller(right)]
            })
        })
    }
}

/// The measures of a [`Region`] that decide how many cells it covers.
#[derive(Clone, Copy)]
pub(crate) struct Size {
    pub width: f32,
    pub height: f32,
    pub rim: f32,
}

impl Size {
    /// About how many square cells the region covers, given how many of them make a unit of length.
    #[inline]
    pub fn cells(self, per_unit: f32) -> f32 {
        (self.width * per_unit) * (self.height * per_unit) + self.rim * per_unit + 1.0
    }
}

#[inline]
fn grown([min_x, min_y, max_x, max_y]: Quad, by: f32) -> Quad {
    let outward = |edge: f32| {
        let edge = edge.larger(f32::MIN);
        edge + (by + edge.abs() * POSITION_SLACK)
    };
    [-outward(-min_x), -outward(-min_y), outward(max_x), outward(max_y)]
}

/// The bounds of nothing: the start of a fold with [`union`].
pub(super) const NOWHERE: Quad = [f32::INFINITY, f32::INFINITY, f32::NEG_INFINITY, f32::NEG_INFINITY];

/// The bounds of both. A NaN in `other` is passed over.
#[inline]
pub(super) fn union(all: Quad, other: Quad) -> Quad {
    [other[0].smaller(all[0]), other[1].smaller(all[1]), other[2].larger(all[2]), other[3].larger(all[3])]
}

/// The bounds of the edges that are finite. An axis with none gets `0..=0`.
pub(super) fn finite_hull(bounds: impl Iterator<Item = Quad>) -> Quad {
    let corners = bounds.flat_map(|[min_x, min_y, max_x, max_y]| [[min_x, min_y], [max_x, max_y]]);
    let finite = corners.map(|corner| corner.map(|edge| if edge.is_finite() { edge } else { f32::NAN }));
    finite.fold(NOWHERE, |all, [x, y]| union(all, [x, y, x, y])).map(|edge| if edge.is_finite() { edge } else { 0.0 })
}
