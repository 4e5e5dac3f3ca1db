//! The colliders near a box, asked with no lists: each lane looks up its own.

use core::num::Wrapping;

use super::Scene;
use super::scene::Part;
use crate::geometry::Vec2;
use crate::index::Extent;
use crate::index::family::Chart;
use crate::index::grid::Grid;
use crate::lanes::{Ints, Lanes, Listed, inlined};
use crate::pipeline::Candidates;

/// A longer list would hold up the other lanes. A cell in a mass of tiles has up to nine.
const LONGEST_LIST: u32 = 12;

/// Which colliders a look leaves out.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Skip {
    Nothing,
    /// Those on the scene's chart.
    Charted,
}

impl Scene<'_> {
    /// Keeps the candidates whose visible bounds meet the extent of their row.
    #[inline(always)]
    pub fn keep_near<L: Lanes>(&self, candidates: &mut Candidates, extents: impl Fn(Listed<'_, L::Ints>) -> Extent<L>) {
        L::enter(inlined!(|| {
            let (table, dt) = (self.table, self.has_movers().then_some(self.dt));
            candidates.retain::<L>(inlined!(|group| L::bits(table.may_meet(group.items, &extents(group.rows), dt))));
        }));
    }

    /// Where the box of an `active` lane meets the bounds of a collider, or could.
    #[inline(always)]
    pub fn meets_any<L: Lanes>(&self, swept: (Vec2<L>, Vec2<L>), active: L::Mask, skip: Skip) -> L::Mask {
        // A function of its own, so that the levels that never need it keep their loops small.
        L::enter(inlined!(|| {
            let mut near = L::everywhere(false);
            self.for_each_near(swept, active, skip, inlined!(|_, met, _| near = near | met)) | near
        }))
    }

    /// Calls `visit` with ids, where those may meet the box of an `active` lane, and whether they may move. Returns the
    /// lanes for which there could be others.
    #[cfg_attr(optimised, inline(always))]
    pub fn for_each_near<L: Lanes>(
        &self,
        (center, half): (Vec2<L>, Vec2<L>),
        active: L::Mask,
        skip: Skip,
        mut visit: impl FnMut(L::Ints, L::Mask, bool),
    ) -> L::Mask {
        let (extent, size, mut any_unsure) =
            (Extent::of_box(center, half), half.x.larger(half.y), L::everywhere(false));
        for (part, grids) in self.parts_and_grids(skip) {
            let active = active & part.is_within(&extent);
            if !L::any(active) {
                continue;
            }
            let mut unsure = part.is_unsure(self, center, size);
            for grid in grids {
                let mut active = active;
                if let Some(Chart::Buckets(buckets)) = part.chart.filter(|_| core::ptr::eq(grid, &part.grids[0])) {
                    let probe = buckets.prober().of_extent(&extent, center);
                    active = buckets.for_each_near::<L>(probe, active, inlined!(|ids, met| visit(ids, met, false)));
                }
                let is_past_reach = part.is_past_reach(grid, size);
                (unsure, active) = (unsure | (active & is_past_reach), active & !is_past_reach);
                if !L::any(active) {
                    continue;
                }
                let spans = grid.spans(grid.locator().subcell(center));
                let lengths = spans.lengths();
                let is_long = L::ints_lt(L::Ints::splat(LONGEST_LIST), lengths);
                unsure = unsure | (active & is_long);
                let (lengths, mut window) =
                    (L::select_ints(active & !unsure, lengths, L::Ints::splat(0)), [L::zero(); 4]);
                for place in 0.. {
                    let listed = L::ints_lt(L::Ints::splat(place), lengths);
                    if !L::any(listed) {
                        break;
                    }
                    if place % 4 == 0 {
                        window = L::gather_windows(
                            bytemuck::cast_slice(&grid.lists.pool),
                            L::select_ints(listed, spans.starts() + L::Ints::splat(place), L::Ints::splat(0)),
                        );
                    }
                    let ids = L::select_ints(listed, window[0].to_bits(), L::Ints::splat(0));
                    window = [window[1], window[2], window[3], window[0]];
                    visit(ids, listed & self.table.may_meet(ids, &extent, part.dt), part.dt.is_some());
                }
            }
            for &id in part.loose {
                visit(L::Ints::splat(id), active & self.table.one_may_meet(id, &extent, part.dt), part.dt.is_some());
            }
            any_unsure = any_unsure | (unsure & active);
        }
        any_unsure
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
