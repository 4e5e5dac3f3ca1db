//! An axis-aligned bounding box a lane.

use super::Vec2;
use crate::lanes::{Lanes, Quad, inlined};

/// A closed box. One with a NaN edge meets nothing and contains nothing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Aabb<L = f32> {
    pub min: Vec2<L>,
    pub max: Vec2<L>,
}

impl<L: Lanes> Aabb<L> {
    /// From `[min_x, min_y, max_x, max_y]`, which is how a column stores it.
    #[inline(always)]
    pub fn from_edges([min_x, min_y, max_x, max_y]: [L; 4]) -> Self {
        Self { min: Vec2::new(min_x, min_y), max: Vec2::new(max_x, max_y) }
    }

    #[inline(always)]
    pub fn splat(bounds: Aabb) -> Self {
        L::short(inlined!(|| Self { min: Vec2::splat(bounds.min.into()), max: Vec2::splat(bounds.max.into()) }))
    }

    /// The smallest box that holds two points.
    #[inline(always)]
    pub fn of_points(a: Vec2<L>, b: Vec2<L>) -> Self {
        Self { min: a.smaller(b), max: a.larger(b) }
    }

    #[inline(always)]
    pub fn edges(&self) -> [L; 4] {
        [self.min.x, self.min.y, self.max.x, self.max.y]
    }

    /// The width and the height.
    #[inline(always)]
    pub fn size(&self) -> Vec2<L> {
        self.max - self.min
    }

    /// Moves each edge outward, with no allowance for rounding.
    #[inline(always)]
    pub fn grown(&self, by: L) -> Self {
        L::short(inlined!(|| Self { min: self.min - Vec2::both(by), max: self.max + Vec2::both(by) }))
    }

    /// The bounds of both. A NaN in `other` is passed over.
    #[inline(always)]
    pub fn union(&self, other: &Self) -> Self {
        Self { min: other.min.smaller(self.min), max: other.max.larger(self.max) }
    }

    /// What is in both. A NaN in `other` is passed over.
    #[inline(always)]
    pub fn intersection(&self, other: &Self) -> Self {
        L::short(inlined!(|| Self { min: other.min.larger(self.min), max: other.max.smaller(self.max) }))
    }

    #[inline(always)]
    pub fn select(mask: L::Mask, yes: &Self, no: &Self) -> Self {
        L::short(inlined!(|| {
            Self { min: Vec2::select(mask, yes.min, no.min), max: Vec2::select(mask, yes.max, no.max) }
        }))
    }

    #[inline(always)]
    pub fn meets(&self, other: &Self) -> L::Mask {
        L::short(inlined!(|| self.min.le(other.max) & other.min.le(self.max)))
    }

    #[inline(always)]
    pub fn contains(&self, inner: &Self) -> L::Mask {
        L::short(inlined!(|| self.min.le(inner.min) & inner.max.le(self.max)))
    }
}

impl Aabb {
    /// The bounds of nothing, from which a fold with [`union`](Self::union) starts.
    pub const EMPTY: Self = Self::from_quad([f32::INFINITY, f32::INFINITY, f32::NEG_INFINITY, f32::NEG_INFINITY]);
    pub const EVERYWHERE: Self = Self::from_quad([f32::NEG_INFINITY, f32::NEG_INFINITY, f32::INFINITY, f32::INFINITY]);

    /// [`from_edges`](Self::from_edges) for constants.
    pub const fn from_quad([min_x, min_y, max_x, max_y]: Quad) -> Self {
        Self { min: Vec2 { x: min_x, y: min_y }, max: Vec2 { x: max_x, y: max_y } }
    }
}

impl Default for Aabb {
    fn default() -> Self {
        Self::EMPTY
    }
}
