//! Building the grids of a broad-phase layer, and noticing when edits call for new ones.
//!
//! The first grid suits the typical collider, and nearly always takes them all. Colliders that are far larger get a
//! coarser grid. If there are few of them, they stay loose, in no grid.
//!
//! Edits alone never call for new grids, because a grid has no border and reuses its memory. But a level may grow out
//! of its budget or change its scale. So once the arrivals number half of the members, a *review* compares a small
//! sample with what the grids were built for.

use alloc::vec::Vec;

use super::{BroadPhaseLayer, LayerKey, MAX_LOOSE, Shared, entry};
use crate::geometry::Aabb;
use crate::index::cells::CellTable;
use crate::index::grid::{Grid, Lattice, Layout};
use crate::index::margins::VAST;
use crate::index::plan;
use crate::index::store::Store;
use crate::index::tree::Draft;
use crate::lanes::inlined;
use crate::{Error, memory};

const MAX_GRIDS: usize = 3;
/// Up to this many colliders get no grid, because they are faster to test one by one than to look up.
const MAX_WITHOUT_GRID: usize = MAX_LOOSE / 2;
/// Up to this many get no cell table, because any window would name them all.
const MAX_WITHOUT_TABLE: usize = 2;
/// A review allows this many more nodes and misfits, so that a small layer is not rebuilt for a small change.
const REVIEW_SLACK: usize = MAX_LOOSE / 2;
/// How many members a review looks at.
const REVIEW_SAMPLES: usize = 48;
/// The factor by which cells are enlarged when a grid is over its budget.
const CELL_GROWTH: f32 = 1.25;
/// The scale, the motion margin or the tree's looseness has to change by this factor before a rebuild pays.
const REBUILD_FACTOR: f32 = 1.6;

/// What a broad-phase layer was like at its last rebuild, and what has happened since.
#[derive(Clone, Default)]
pub(super) struct RebuildState {
    scale: Scale,
    /// The motion margin that the fat AABBs are made with.
    pub motion_margin: f32,
    looseness: f32,
    /// The number of members that were not in the first grid, plus the number of its cells that were crowded.
    misfits: usize,
    /// How many proxies were inserted or moved since the last review.
    pub arrivals: usize,
    /// How many members there were at the last review.
    reviewed_len: usize,
    /// Whether the grids were dropped, so that the end of the edit must rebuild them.
    pub is_due: bool,
    /// Whether the game seems to move these fixed colliders itself, in every frame. A cell table would not repay its
    /// baking.
    drifts: bool,
}

/// The measures by which a review tells that a level has changed its scale. Neither depends on the order of the tree,
/// which edits spoil.
#[derive(Clone, Copy, Default)]
struct Scale {
    /// The half perimeter of a typical member's footprint.
    size: f32,
    /// The square root of the number of colliders for each page of the first grid.
    linear_density: f32,
}

impl BroadPhaseLayer {
    /// Allocates the tree of a new broad-phase layer of `count` members.
    pub fn draft(count: usize, members: impl Iterator<Item = u32>, store: &Store) -> Result<Draft, Error> {
        Draft::new(count, members.map(|id| (id, store.bounds(id).center())))
    }

    /// A broad-phase layer that has only its tree. [`rebuild`](Self::rebuild) adds the grids.
    pub fn from_draft(key: LayerKey, draft: Draft, shared: &mut Shared<'_>) -> Self {
        let mut layer = Self::new(key);
        draft.ids().for_each(|id| layer.count_in(id, shared.store));
        layer.build_tree(draft, shared);
        layer.incomplete = true;
        layer
    }

    /// Updates every proxy from the store, and drops the grids. Any number of members may have changed, in anything but
    /// their layer key.
    pub fn refresh_all_proxies(&mut self, shared: &mut Shared<'_>) {
        self.give_up_grids();
        let motion_margin = self.key.moving.then_some(self.rebuild_state.motion_margin);
        self.tree.overwrite_all(|id| entry(id, shared.store, motion_margin));
        if self.tree.looseness() > self.rebuild_state.looseness * REBUILD_FACTOR {
            self.rebuild_tree(shared);
        }
    }

    /// Follows a bulk edit of fixed colliders, in which so many have `drifted`: moved, but by less than their size.
    pub fn refresh_fixed(&mut self, drifted: usize, shared: &mut Shared<'_>) {
        // Tiles keep their table, as they are far slower without one.
        let has_runs = self.table.as_ref().is_some_and(|table| table.has_runs);
        self.rebuild_state.drifts = drifted > self.len / 2 && !has_runs;
        self.refresh_all_proxies(shared);
        self.maintain(shared);
        self.rebuild_state.drifts = false;
    }

    /// Ends an edit, with a rebuild if one is due. If memory is lacking for that, the layer is slower but still right.
    pub fn maintain(&mut self, shared: &mut Shared<'_>) {
        let arrivals = self.rebuild_state.arrivals;
        if self.len == 0 {
            *self = Self::new(self.key);
        } else if self.rebuild_state.is_due || (arrivals > self.rebuild_state.reviewed_len / 2 && self.review(shared)) {
            // The plan needs the tree to list neighbours next to each other, and arrivals spoil that order. A tree of
            // movers needs nothing here, as it is rebuilt whenever it gets too loose.
            if arrivals > 0 && !self.key.moving {
                self.rebuild_tree(shared);
            }
            let _ = self.rebuild(shared);
        }
        self.update_bounds_and_speed();
    }

    /// Replaces the grids. After an error there are none.
    pub fn rebuild(&mut self, shared: &mut Shared<'_>) -> Result<(), Error> {
        // Dropping the old ones first keeps the peak within the bound on memory.
        self.give_up_grids();
        self.rebuild_state = RebuildState {
            reviewed_len: self.len,
            motion_margin: self.rebuild_state.motion_margin,
            looseness: self.rebuild_state.looseness,
            drifts: self.rebuild_state.drifts,
            ..RebuildState::default()
        };
        let result = self.build_grids(shared);
        if result.is_err() || self.incomplete {
            self.grids = Vec::new();
        }
        self.rebuild_state.misfits = self.misfits();
        self.rebuild_state.scale = self.scale(&self.sample(), shared.store);
        self.update_bounds_and_speed();
        result
    }

    fn build_grids(&mut self, shared: &mut Shared<'_>) -> Result<(), Error> {
        let mut pending = self.members()?;
        let mut planned = plan::layout(shared.store, &pending, self.key.moving, shared.given_reach);
        let motion_margin = planned.map_or(0.0, |layout| layout.motion_margin);
        if self.key.moving && !is_similar(motion_margin, self.rebuild_state.motion_margin) {
            self.tree.overwrite_all(|id| entry(id, shared.store, Some(motion_margin)));
            self.rebuild_state.motion_margin = motion_margin;
            self.rebuild_state.looseness = self.tree.looseness();
        }

        if let Some(layout) =
            planned.filter(|_| !self.key.moving && !self.rebuild_state.drifts && self.len > MAX_WITHOUT_TABLE)
        {
            self.table = CellTable::new(&pending, &layout, &mut shared.source(&self.tree)).ok();
        }
        while let Some(layout) = planned.filter(|_| pending.len() > MAX_WITHOUT_GRID && self.grids.len() < MAX_GRIDS) {
            memory::reserve_tightly(&mut self.grids, 1)?;
            let mut in_grid = Vec::new();
            let grid = self.affordable_grid(Layout { motion_margin, ..layout }, &mut pending, &mut in_grid, shared)?;
            self.grids.push(grid);
            planned = plan::layout(shared.store, &pending, self.key.moving, shared.given_reach);
        }
        if pending.len() > MAX_LOOSE {
            return Ok(());
        }
        self.loose[..pending.len()].copy_from_slice(&pending);
        self.loose_len = pending.len();
        self.incomplete = false;
        Ok(())
    }

    /// A grid with the finest cells that its budget allows. Moves the members that it takes from `pending` to `taken`.
    fn affordable_grid(
        &self,
        mut layout: Layout,
        pending: &mut Vec<u32>,
        taken: &mut Vec<u32>,
        shared: &Shared<'_>,
    ) -> Result<Grid, Error> {
        memory::reserve_total(taken, pending.len())?;
        let mut cell_size = 1.0 / layout.lattice.cells_per_unit();
        let margin = layout.margin();
        let bytes = plan::GRID_BUDGET.first_bytes(pending.len());
        loop {
            let bounds = self.tree.overall().bounds;
            let built =
                Grid::new(layout, bytes, bounds, pending, inlined!(|id| self.footprint(id, margin, shared)), taken);
            if let Ok(grid) = built {
                let mut in_grid = taken.iter().peekable();
                pending.retain(|id| in_grid.next_if_eq(&id).is_none());
                return Ok(grid);
            }
            // By now one cell would hold any level, so the failure is a lack of memory and not of budget.
            if cell_size > VAST {
                return Err(Error::OutOfMemory);
            }
            cell_size *= CELL_GROWTH;
            layout.lattice = Lattice::new(cell_size);
        }
    }

    /// Whether the layer has changed enough to need new grids. Also rebuilds a tree that removals have left sparse, or
    /// that movers have left loose.
    fn review(&mut self, shared: &mut Shared<'_>) -> bool {
        self.rebuild_state.arrivals = 0;
        self.rebuild_state.reviewed_len = self.len;
        if self.tree.nodes() > self.len / 2 + REVIEW_SLACK
            || (self.key.moving && self.tree.looseness() > self.rebuild_state.looseness * REBUILD_FACTOR)
        {
            // A new tree has new fat AABBs, so it needs new grids too.
            return self.rebuild_tree(shared);
        }
        let RebuildState { scale: old, misfits, .. } = &self.rebuild_state;
        let new = self.scale(&self.sample(), shared.store);
        let same_scale = is_similar(old.size, new.size) && is_similar(old.linear_density, new.linear_density);
        let has_misfits = self.misfits() > 2 * misfits + self.len / 16 + REVIEW_SLACK;
        !same_scale || has_misfits || self.incomplete
    }

    /// Builds the tree anew and drops the grids, if there is the memory for it. Returns whether there was.
    fn rebuild_tree(&mut self, shared: &mut Shared<'_>) -> bool {
        let Ok(draft) = Self::draft(self.len, self.tree.entries().map(|entry| entry.child), shared.store) else {
            return false;
        };
        self.give_up_grids();
        self.build_tree(draft, shared);
        true
    }

    fn build_tree(&mut self, draft: Draft, shared: &mut Shared<'_>) {
        self.tree = draft.build(&|id| self.entry(id, shared.store), shared.leaves);
        self.rebuild_state.looseness = self.tree.looseness();
        self.update_bounds_and_speed();
    }

    /// The ids of the members, with neighbours next to each other.
    fn members(&self) -> Result<Vec<u32>, Error> {
        let mut members = Vec::new();
        memory::reserve_total(&mut members, self.len)?;
        self.tree.visit(|_| true, |entry| members.push(entry.child));
        Ok(members)
    }

    fn sample(&self) -> memory::ShortList<u32, REVIEW_SAMPLES> {
        let mut sample = memory::ShortList::default();
        self.tree.sample(REVIEW_SAMPLES).for_each(|id| sample.push(id));
        sample
    }

    /// Measures the scale from a `sample` of the members. It is zero if there is no grid.
    fn scale(&self, sample: &[u32], store: &Store) -> Scale {
        let Some(grid) = self.grids.first() else { return Scale::default() };
        // The bits of a float grow as its logarithm does, so this is nearly the geometric mean.
        let bits =
            sample.iter().map(|&id| u64::from(store.footprint(id, grid.layout.reach).size().half_perimeter.to_bits()));
        let size = f32::from_bits((bits.sum::<u64>() / sample.len().max(1) as u64) as u32);
        Scale { size, linear_density: libm::sqrtf(grid.density()) }
    }

    fn misfits(&self) -> usize {
        self.grids.first().map_or(self.len, |grid| self.len - grid.len + grid.crowded_cells())
    }

    fn update_bounds_and_speed(&mut self) {
        let overall = self.tree.overall();
        self.bounds = if self.len == 0 { Aabb::EMPTY } else { overall.bounds };
        self.top_speed = if self.len == 0 { 0.0 } else { overall.speed };
    }
}

fn is_similar(a: f32, b: f32) -> bool {
    a <= b * REBUILD_FACTOR && b <= a * REBUILD_FACTOR
}
