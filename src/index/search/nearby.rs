//! Whether a box comes near the colliders of a scene, and which of its parts can tell.

use core::num::Wrapping;

use super::Scene;
use super::scene::Part;
use crate::geometry::Vec2;
use crate::index::grid::Grid;
use crate::index::{Extent, Features};
use crate::lanes::{Lanes, Listed, inlined};
use crate::pipeline::Candidates;

/// Which colliders a look leaves out.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Skip {
    Nothing,
    /// Those on the scene's chart.
    Charted,
}

impl Scene<'_> {
    /// Keeps the candidates whose visible bounds meet the extent of their row, and whose own shape does if it is turned and fixed.
    #[inline(always)]
    pub fn keep_near<L: Lanes>(&self, candidates: &mut Candidates, extents: impl Fn(Listed<'_, L::Ints>) -> Extent<L>) {
        L::enter(inlined!(|| {
            let (table, dt) = (self.table, self.has_movers().then_some(self.dt));
            candidates.retain::<L>(inlined!(|group| L::bits(table.may_meet(group.items, &extents(group.rows), dt))));
            if self.fixed_features.has(Features::ROTATED) {
                candidates
                    .retain::<L>(inlined!(|group| L::bits(!table.misses_turned(group.items, &extents(group.rows)))));
            }
        }));
    }

    /// Calls `visit` with every visible collider that may meet one box, once.
    pub fn visit_near(&self, center: Vec2<f32>, half: Vec2<f32>, visit: &mut dyn FnMut(u32)) {
        let (extent, size) = (Extent::of_box(center, half), half.x.larger(half.y));
        for part in self.parts.iter().filter(|part| part.is_within(&extent)) {
            let mut last = None;
            let mut if_near = |id| {
                // Pages that share their cells can put a collider into a list twice.
                if last.replace(id) != Some(id) && self.table.may_meet(Wrapping(id), &extent, part.dt) {
                    visit(id);
                }
            };
            let list = |grid| list_at(grid, center).filter(|_| !part.is_past_reach(grid, size));
            match part.tree {
                Some(tree)
                    if part.is_unsure(self, center, size) || part.grids.iter().any(|grid| list(grid).is_none()) =>
                {
                    tree.visit_near(&extent, part.dt.unwrap_or(0.0), &mut if_near);
                }
                _ => part.grids.iter().filter_map(list).flatten().chain(part.loose).for_each(|&id| if_near(id)),
            }
        }
    }

    #[inline(always)]
    pub(super) fn parts_and_grids(&self, skip: Skip) -> impl Iterator<Item = (&Part<'_>, &[Grid])> {
        let skipped = self.charted_part.filter(|_| skip == Skip::Charted);
        self.parts
            .iter()
            .enumerate()
            .map(move |(place, part)| (part, &part.grids[usize::from(skipped == Some(place))..]))
    }
}

#[inline]
fn list_at(grid: &Grid, point: Vec2<f32>) -> Option<&[u32]> {
    grid.lists.get(grid.cells(grid.locator().subcell(point)).0 as usize)
}

impl Part<'_> {
    #[inline(always)]
    pub fn is_within<L: Lanes>(&self, extent: &Extent<L>) -> L::Mask {
        extent.meets(crate::lanes::splats(self.bounds))
    }

    /// Where a box with the larger half size `size` may meet a collider that the grids do not have there.
    #[inline(always)]
    pub fn is_unsure<L: Lanes>(&self, scene: &Scene<'_>, center: Vec2<L>, size: L) -> L::Mask {
        match (self.too_fast, scene.fast_movers) {
            (Some(_), Some(map)) => map.may_meet(center, size),
            (too_fast, _) => L::everywhere(self.incomplete || too_fast.is_some()),
        }
    }

    #[inline(always)]
    pub fn is_past_reach<L: Lanes>(&self, grid: &Grid, size: L) -> L::Mask {
        size.gt(L::splat(self.reach(grid)))
    }

    /// What is left of a grid's reach for the boxes.
    #[inline(always)]
    pub fn reach(&self, grid: &Grid) -> f32 {
        grid.layout.reach - self.widening
    }
}
