//! The neighbours that are in no cell table: movers, oversized colliders, and all those of a layer that has none.

use super::{MAX_NAMES, Neighbours, Segment};
use crate::geometry::Aabb;
use crate::index::Features;
use crate::index::cells::Name;
use crate::index::grid::Grid;
use crate::index::margins::padded;
use crate::index::search::Scene;
use crate::index::search::scene::{BroadPhaseView, Unbaked};
use crate::lanes::{Ints, Lanes, inlined};

/// A little less than the whole width of a box of the reach, which leaves room for rounding.
const LIMIT_IN_REACHES: f32 = 1.95;

/// A bounce off a slope may take a centre further along an axis than its first displacement would. One that goes more
/// than so many times as far leaves its window.
const BOUNCE_REACH: f32 = 1.25;

/// What is asked of the colliders that are in no table.
struct Query<'a, L: Lanes> {
    segment: &'a Segment<L>,
    /// The box around the segment, with its margin.
    path: Aabb<L>,
    lanes: L::Mask,
}

impl<L: Lanes> Neighbours<L> {
    /// Adds the colliders that are in no table, or all of them if `ignores_tables`. In a function of its own, it takes
    /// no registers from the levels that have none.
    #[inline(always)]
    pub(super) fn add_unbaked(&mut self, scene: &Scene<'_>, segment: &Segment<L>, ignores_tables: bool) {
        L::enter(inlined!(move || {
            for name in &mut self.names[..self.len] {
                *name = Name::select(scene.colliders.visible::<L>(name.ids()), *name, Name::nothing());
            }
            let path = segment.bounds();
            if let Some(map) = scene.mover_map {
                let mut area = path;
                if segment.may_bounce {
                    // The answer must hold for any path in the window.
                    let reach = segment.displacement.max_norm().times(BOUNCE_REACH) + segment.margin.times(2.0);
                    let start = Aabb::of_points(segment.start, segment.start);
                    self.window = self.window.intersection(&start.grown(reach));
                    area = start.grown(padded(reach, reach));
                }
                let mut movers = L::select_ints(self.known, map.near(&area), L::Ints::splat(0));
                while L::any(!L::is_zero(movers)) {
                    let lanes = !L::is_zero(movers);
                    self.push(map.take_first::<L>(&mut movers), lanes);
                }
            }
            for view in scene.unmapped_views() {
                let Some(unbaked) = (if ignores_tables { Some(view.without_table()) } else { view.unbaked() }) else {
                    continue;
                };
                let near = self.known & path.intersection(&self.window).meets(&Aabb::splat(view.bounds));
                if L::any(near) {
                    self.add_view(scene, view, &unbaked, &Query { segment, path, lanes: near });
                }
            }
        }));
    }

    #[inline(always)]
    fn add_view(&mut self, scene: &Scene<'_>, view: &BroadPhaseView<'_>, unbaked: &Unbaked<'_>, query: &Query<'_, L>) {
        for grid in unbaked.grids {
            self.add_grid(scene, view, grid, query);
        }
        let bounds = query.path.intersection(&self.window);
        if unbaked.needs_tree {
            self.known = self.known & !(query.lanes & view.is_unsure(scene, &bounds));
        }
        if L::any(query.lanes & !Aabb::splat(unbaked.interior).contains(&bounds)) {
            for &id in unbaked.loose {
                self.push(L::Ints::splat(id), query.lanes & scene.colliders.one_may_meet(id, &bounds, view.dt));
            }
        }
    }

    /// A grid answers for a box of its reach. So the window shrinks to as much of a longer path as fits in one.
    #[inline(always)]
    fn add_grid(&mut self, scene: &Scene<'_>, view: &BroadPhaseView<'_>, grid: &Grid, query: &Query<'_, L>) {
        let Segment { start, margin, .. } = *query.segment;
        let mut bounds = query.path.intersection(&self.window);
        let (mut center, size) = bounds.center_and_half_size();
        let is_too_long = query.lanes & !size.le(L::splat(view.reach(grid)));
        if L::any(is_too_long) {
            let limit = Aabb::of_points(start, start).grown(L::splat(view.reach(grid) * LIMIT_IN_REACHES) - margin);
            self.window = Aabb::select(is_too_long, &self.window.intersection(&limit), &self.window);
            bounds = query.path.intersection(&self.window);
            let size;
            (center, size) = bounds.center_and_half_size();
            self.known = self.known & (!query.lanes | size.le(L::splat(view.reach(grid))));
        }
        let subcells = grid.locator().subcell(center);
        let marked = query.lanes & self.known & grid.is_marked::<L>(subcells);
        if !L::any(marked) {
            return;
        }
        let is_listed = grid.visit_lists::<L>(
            subcells,
            marked,
            inlined!(|ids, listed| {
                let mut is_near = listed & scene.colliders.may_meet(ids, &bounds, view.dt);
                // The slivers of a polygon lie within each other's bounds.
                if scene.fixed_features.has(Features::TRIANGLE) && L::any(is_near) {
                    is_near = is_near & !scene.colliders.misses_rotated(ids, &bounds);
                }
                self.push(ids, is_near);
            }),
        );
        self.known = self.known & (is_listed | !marked);
    }

    /// Gives the colliders in some `lanes` the lowest name after those of the tables that each lane has free.
    #[inline(always)]
    fn push(&mut self, ids: L::Ints, mut lanes: L::Mask) {
        for index in self.baked..MAX_NAMES {
            if !L::any(lanes) {
                return;
            }
            let old = if index < self.len { self.names[index] } else { Name::nothing() };
            self.names[index] = Name::select(old.is_present(), old, Name::of_colliders(ids, lanes));
            self.len = self.len.max(index + 1);
            lanes = lanes & old.is_present();
        }
        self.known = self.known & !lanes;
    }
}
