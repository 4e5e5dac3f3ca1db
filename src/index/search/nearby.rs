//! Whether a box comes near the colliders of a scene, and which of its views can tell.

use core::num::Wrapping;

use super::Scene;
use super::scene::BroadPhaseView;
use crate::geometry::{Aabb, Vec2};
use crate::index::Features;
use crate::index::grid::{Grid, Lattice};
use crate::index::margins::padded_half;
use crate::lanes::{Ints, Lanes, Quad, inlined};
use crate::pipeline::Candidates;

/// A box that covers more cells than this along an axis is cheaper to answer from the tree.
pub(super) const WIDEST_SQUARE: u32 = 4;

/// The subcells whose lists have all that a box a lane may meet.
pub(super) struct Square<L: Lanes> {
    pub first: [L::Ints; 2],
    pub last: [L::Ints; 2],
    /// Where it is finite, and within [`WIDEST_SQUARE`].
    pub is_small: L::Mask,
}

impl Scene<'_> {
    /// Keeps the candidates that are visible and whose bounds meet the `extents` of their row. A collider that is
    /// rotated and fixed must also meet them with its own shape.
    #[inline(never)]
    pub fn keep_near<L: Lanes>(&self, candidates: &mut Candidates, extents: &[Quad]) {
        L::enter(inlined!(|| {
            let colliders = self.colliders;
            let dt = self.has_movers().then_some(self.dt);
            candidates.retain::<L>(inlined!(|group| L::bits(colliders.may_meet(
                group.items,
                &Aabb::from_edges(L::gather_quads(extents, group.rows)),
                dt
            ))));
            if self.fixed_features.has(Features::ROTATED) {
                candidates.retain::<L>(inlined!(|group| L::bits(
                    !colliders.misses_rotated(group.items, &Aabb::from_edges(L::gather_quads(extents, group.rows)))
                )));
            }
        }));
    }

    /// Calls `visit` with every visible collider that may meet one box, once.
    pub fn visit_near(&self, center: Vec2<f32>, half: Vec2<f32>, visit: &mut dyn FnMut(u32)) {
        let bounds = Aabb::around_box(center, half);
        let size = half.x.larger(half.y);
        for view in self.views.iter().filter(|view| view.is_within(&bounds)) {
            let mut last = None;
            let mut if_near = |id| {
                // Pages that share their cells can put a collider into a list twice.
                if last.replace(id) != Some(id) && self.colliders.may_meet(Wrapping(id), &bounds, view.dt) {
                    visit(id);
                }
            };
            let list = |grid| list_at(grid, center).filter(|_| !view.is_past_reach(grid, size));
            match view.tree {
                Some(tree) if view.is_unsure(self, &bounds) || view.grids.iter().any(|grid| list(grid).is_none()) => {
                    tree.visit_near(&bounds, view.dt.unwrap_or(0.0), &mut if_near);
                }
                _ => view.grids.iter().filter_map(list).flatten().chain(view.loose).for_each(|&id| if_near(id)),
            }
        }
    }
}

#[inline]
pub(super) fn list_at(grid: &Grid, point: Vec2<f32>) -> Option<&[u32]> {
    grid.list(grid.locator().subcell(point))
}

impl BroadPhaseView<'_> {
    #[inline(always)]
    pub fn is_within<L: Lanes>(&self, bounds: &Aabb<L>) -> L::Mask {
        bounds.meets(&Aabb::splat(self.bounds))
    }

    /// Where some `bounds` may meet a collider that the grids do not have there.
    #[inline(always)]
    pub fn is_unsure<L: Lanes>(&self, scene: &Scene<'_>, bounds: &Aabb<L>) -> L::Mask {
        match (self.too_fast, scene.mover_map, scene.fast_movers) {
            (Some(_), Some(map), _) => !L::is_zero(map.near(bounds)),
            (Some(_), _, Some(bitmap)) => bitmap.may_meet(bounds),
            (too_fast, ..) => L::everywhere(self.incomplete || too_fast.is_some()),
        }
    }

    #[inline(always)]
    pub fn is_past_reach<L: Lanes>(&self, grid: &Grid, size: L) -> L::Mask {
        size.gt(L::splat(self.reach(grid)))
    }

    /// The colliders are grown by the reach already, so the box is shrunk by it.
    #[inline(always)]
    pub fn square<L: Lanes>(&self, grid: &Grid, center: Vec2<L>, half: Vec2<L>) -> Square<L> {
        let excess = (padded_half(half) - Vec2::both(L::splat(self.reach(grid)))).larger(Vec2::zero());
        let (low, high) = (center - excess, center + excess);
        let (first, last) = (grid.layout.lattice.subcell(low), grid.layout.lattice.subcell(high));
        let ([left, bottom], [right, top]) = (Lattice::cell(first), Lattice::cell(last));
        let widest = L::Ints::splat(WIDEST_SQUARE);
        let is_narrow = L::ints_lt(right, left + widest) & L::ints_lt(top, bottom + widest);
        Square { first, last, is_small: low.finite() & high.finite() & is_narrow }
    }

    /// The part of a grid's reach that is left for the boxes, once the extra margin is taken from it.
    #[inline(always)]
    pub fn reach(&self, grid: &Grid) -> f32 {
        grid.layout.reach - self.extra_margin
    }
}
