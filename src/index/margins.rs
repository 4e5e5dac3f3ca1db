//! Where a rectangle can be hit from, rounded outward.
//!
//! The index must propose every pair that a kernel would accept, and kernels round. All the margins for that are here.

use crate::geometry::{Disc, Frame, OrientedBox, Vec2};
use crate::lanes::{Lanes, Quad, inlined};
use crate::shapes::RotatedRect;

/// Covers errors in proportion to a length: a radius, a path, the size of a rotated rectangle.
const LENGTH_SLACK: f32 = 64.0 * f32::EPSILON;
/// Covers errors in proportion to a coordinate.
const POSITION_SLACK: f32 = 4.0 * f32::EPSILON;
/// A shorter gap has a square that underflows, and may count as touching.
const SHORTEST: f32 = 2e-19;
/// The largest magnitude that the index computes sizes and centres with: sums of a few dozen do not overflow.
pub(super) const VAST: f32 = 1e37;

/// Adding this rounds to a whole number, and leaves that in the low bits, for values within the range.
pub(super) const ROUNDER: f32 = (3 << 22) as f32;
pub(super) const ROUNDER_RANGE: f32 = (1 << 22) as f32;

/// The nearest whole number in the low bits, for a value clamped to `furthest`, which is at most [`ROUNDER_RANGE`].
#[inline(always)]
pub(super) fn rounded_bits<L: Lanes>(value: L, furthest: f32) -> L::Ints {
    (value.within(L::splat(-furthest), L::splat(furthest)) + L::splat(ROUNDER)).to_bits()
}

/// A length, made generous enough for errors in proportion to `scale`.
#[inline(always)]
pub(super) fn generous<L: Lanes>(length: L, scale: L) -> L {
    length + (scale.times(LENGTH_SLACK) + L::splat(SHORTEST))
}

/// The half sizes of a box, made [`generous`].
#[inline(always)]
pub(super) fn generous_box<L: Lanes>(half: Vec2<L>) -> Vec2<L> {
    let size = half.x.larger(half.y);
    Vec2::new(generous(half.x, size), generous(half.y, size))
}

/// The edges of a box, rounded outward.
#[derive(Clone, Copy)]
pub(crate) struct Extent<L> {
    pub min: Vec2<L>,
    pub max: Vec2<L>,
}

impl<L: Lanes> Extent<L> {
    /// A box with a NaN size meets nothing, and one that has overflowed meets everything.
    #[inline(always)]
    pub fn of_box(center: Vec2<L>, half: Vec2<L>) -> Self {
        L::short(inlined!(|| {
            let half = generous_box(half) + center.abs() * L::splat(POSITION_SLACK);
            let far = Vec2::both(L::select(half.y.positive(), L::splat(f32::INFINITY), L::splat(f32::NAN)));
            Self { min: (center - half).larger(-far), max: (center + half).smaller(far) }
        }))
    }

    /// Around a circle's whole step to `end`, with its skin.
    #[inline(always)]
    pub fn of_way(circle: Disc<L>, end: Vec2<L>) -> Self {
        let scale = circle.center.max_norm() + end.max_norm() + circle.radius;
        Self::of_way_with(circle, end, generous(L::zero(), scale + scale))
    }

    /// A closer fit, if the box is no wider than `range`.
    #[inline(always)]
    pub fn of_short_way(circle: Disc<L>, end: Vec2<L>, range: f32) -> Self {
        // The position's own slack, twice that for the skin, and once more for the rounding here.
        let slack = end.taxicab_norm().times(4.0 * POSITION_SLACK) + L::splat(generous(0.0, 2.0 * range));
        Self::of_way_with(circle, end, slack)
    }

    #[inline(always)]
    fn of_way_with(Disc { center, radius }: Disc<L>, end: Vec2<L>, slack: L) -> Self {
        let margin = Vec2::both(radius + slack);
        Self { min: center.smaller(end) - margin, max: center.larger(end) + margin }
    }

    #[inline(always)]
    pub fn meets(&self, [min_x, min_y, max_x, max_y]: [L; 4]) -> L::Mask {
        L::short(inlined!(|| { self.min.le(Vec2::new(max_x, max_y)) & Vec2::new(min_x, min_y).le(self.max) }))
    }

    /// Where one of its own axes separates a turned rectangle, grown by its `rounding`, from the box.
    #[inline(always)]
    pub fn misses_turned(&self, core: &OrientedBox<L>, rounding: L) -> L::Mask {
        let Some(Frame { origin, axis }) = core.frame else { return L::everywhere(false) };
        let (center, half) = ((self.min + self.max) * L::splat(0.5), (self.max - self.min) * L::splat(0.5));
        let size = core.max.taxicab_norm() + half.taxicab_norm() + rounding;
        let margin =
            generous(rounding, size + size) + (center.max_norm() + origin.max_norm()).times(4.0 * POSITION_SLACK);
        let spread = Vec2::new(half.dot(axis.abs()), half.dot(axis.perp().abs()));
        let gap = core.local_point(center).abs() - core.max - spread;
        core.is_turned() & (gap.x.gt(margin) | gap.y.gt(margin))
    }

    /// The same as [`meets`](Self::meets) for bounds that move at up to `speed` along each axis for `dt`.
    #[inline(always)]
    pub fn meets_moving(&self, bounds: [L; 4], speed: L, dt: f32) -> L::Mask {
        let way = Vec2::both(drift(speed, dt));
        // Where infinities cancel, the NaN gives way to the whole axis.
        let far = Vec2::splat([f32::INFINITY; 2]);
        let reach = Self { min: (self.min - way).larger(-far), max: (self.max + way).smaller(far) };
        reach.meets(bounds) & self.min.le(self.max)
    }
}

/// How far along an axis something may get in `dt` at `speed`, with the skin that its way gives it.
#[inline(always)]
pub(super) fn drift<L: Lanes>(speed: L, dt: f32) -> L {
    speed.times(generous(dt, dt).smaller(f32::MAX))
}

/// The bounds of all that some bounds cover in `dt`. A spinner may go any way at its top `speed`.
#[inline(always)]
pub(super) fn swept<L: Lanes>([min_x, min_y, max_x, max_y]: [L; 4], [vx, vy, rate, speed]: [L; 4], dt: f32) -> [L; 4] {
    let (way, furthest) = (Vec2::new(vx, vy) * L::splat(dt), drift(speed, dt));
    let margin = Vec2::both(L::select(rate.abs().positive(), furthest, generous(L::zero(), furthest)));
    // Where infinities cancel, the NaN gives way to the whole axis.
    let far = Vec2::splat([f32::INFINITY; 2]);
    let min = (Vec2::new(min_x, min_y) + (way.smaller(Vec2::zero()) - margin)).larger(-far);
    let max = (Vec2::new(max_x, max_y) + (way.larger(Vec2::zero()) + margin)).smaller(far);
    [min.x, min.y, max.x, max.y]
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
    pub fn new(core: &OrientedBox<f32>, reach: f32) -> Self {
        let OrientedBox { min, max, frame } = *core;
        let Some(Frame { origin: Vec2 { x, y }, axis: Vec2 { x: cos, y: sin } }) = frame else {
            return Self::around([min.x, min.y, max.x, max.y], reach);
        };
        let [half_x, half_y] = [max.x, max.y].map(|half| generous(half, max.x + max.y).smaller(f32::MAX));
        let edges = RotatedRect::from_fields([x, y, half_x, half_y, cos, sin]).bounds().edges();
        // The skin of a rotated rectangle also counts the distance of its centre from the origin, on both axes, and is
        // doubled for a point.
        let reach = reach + x.abs().larger(y.abs()) * (3.0 * POSITION_SLACK);
        let margin = generous(reach, reach * 2.0) * (cos.abs() + sin.abs());
        Self { slanted: Some([x, y, half_x + margin, half_y + margin, cos, sin]), ..Self::around(edges, reach) }
    }

    #[inline]
    pub fn around(bounds: Quad, reach: f32) -> Self {
        Self { bounds: grown(bounds, generous(reach, reach * 2.0)), slanted: None }
    }

    /// What a spinner needs on top for its skin, given the magnitude of its pivot and its longest arm.
    pub fn spin_margin(pivot: f32, arm: f32) -> f32 {
        generous(0.0, pivot) + generous(0.0, arm)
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

pub(super) const EVERYWHERE: Quad = [f32::NEG_INFINITY, f32::NEG_INFINITY, f32::INFINITY, f32::INFINITY];

/// The bounds of both. A NaN in `other` is passed over.
#[inline]
pub(super) fn union(all: Quad, other: Quad) -> Quad {
    [other[0].smaller(all[0]), other[1].smaller(all[1]), other[2].larger(all[2]), other[3].larger(all[3])]
}

/// Whether `inner` lies within `outer`.
#[inline]
pub(super) fn contains(outer: Quad, inner: Quad) -> bool {
    (outer[0] <= inner[0]) & (outer[1] <= inner[1]) & (inner[2] <= outer[2]) & (inner[3] <= outer[3])
}

/// Bounds that can be added and subtracted without overflow.
#[inline]
pub(super) fn tamed(bounds: Quad) -> Quad {
    bounds.map(|edge| edge.within(-VAST, VAST))
}

/// Finite even for endless bounds.
#[inline]
pub(super) fn center_of(bounds: Quad) -> [f32; 2] {
    let [min_x, min_y, max_x, max_y] = tamed(bounds);
    [(min_x + max_x) * 0.5, (min_y + max_y) * 0.5]
}

/// The width and height of the bounds of some points.
#[inline]
pub(super) fn spread(points: impl Iterator<Item = [f32; 2]>) -> [f32; 2] {
    let [min_x, min_y, max_x, max_y] = points.fold(NOWHERE, |all, [x, y]| union(all, [x, y, x, y]));
    [max_x - min_x, max_y - min_y]
}
