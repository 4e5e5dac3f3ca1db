//! Making a family's grids and chart, and noticing when edits have made others better.
//!
//! The first grid suits the typical collider, and nearly always takes them all. Those that are far larger get a grid
//! that suits them, or if they are few, none.
//!
//! Edits alone never call for new grids, which have no border and reuse their memory. But a level may grow out of its
//! budget or change its scale. So once half as many colliders have arrived as there were, a small sample is compared
//! with what the grids were made for.

use alloc::vec::Vec;

use super::{Chart, Family, Kin, MOST_LOOSE, Shared, entry};
use crate::index::buckets::Buckets;
use crate::index::grid::{Grid, Lattice, Layout};
use crate::index::margins::{NOWHERE, VAST, center_of};
use crate::index::plan;
use crate::index::rooms::{Rooms, TileSample};
use crate::index::store::Store;
use crate::index::tree::Draft;
use crate::lanes::inlined;
use crate::{Error, memory};

const MOST_GRIDS: usize = 3;
/// A chart's reach is less than this, so that no speed which keeps a particle within it is near overflow.
const FURTHEST_CHARTED: f32 = 1e21;
/// So few colliders are faster to test one by one than to look up.
const FEW: usize = MOST_LOOSE / 2;
/// How many members a review looks at.
const SAMPLES: usize = 48;
/// What cells are enlarged by when a grid is over its budget.
const CELL_GROWTH: f32 = 1.25;
/// A plan, or a tree's looseness, has to change by this factor before it pays to start again.
const DRIFT: f32 = 1.6;

/// What a family was like at its last fit, and what has happened since.
#[derive(Clone, Default)]
pub(super) struct Fitted {
    len: usize,
    /// See [`Family::scale`].
    scale: [f32; 2],
    /// What the berths are made with.
    pub leeway: f32,
    looseness: f32,
    /// The members that were not in the first grid, and the cells that were crowded.
    misfits: usize,
    /// How many colliders were filed since the last review, and how many there were then.
    pub arrivals: usize,
    reviewed_len: usize,
    /// Whether the members lay on a lattice, though its rooms may have been over their budget.
    was_tiled: bool,
    pub is_due: bool,
}

impl Family {
    /// Allocates the tree of a new family of `count` members.
    pub fn draft(count: usize, members: impl Iterator<Item = u32>, store: &Store) -> Result<Draft, Error> {
        Draft::new(count, members.map(|id| (id, center_of(store.bounds(id)))))
    }

    /// A family that has only its tree, until it is [fitted](Self::fit).
    pub fn from_draft(kin: Kin, draft: Draft, shared: &mut Shared<'_>) -> Self {
        let mut family = Self::new(kin);
        draft.ids().for_each(|id| family.count_in(id, shared.store));
        family.plant(draft, shared);
        family.incomplete = true;
        family
    }

    /// Follows the store after any number of members have changed there, in anything but their kin.
    pub fn refile_all(&mut self, shared: &mut Shared<'_>) {
        self.give_up_grids();
        let leeway = self.kin.moving.then_some(self.fitted.leeway);
        self.tree.overwrite_all(|id| entry(id, shared.store, leeway));
        if self.tree.looseness() > self.fitted.looseness * DRIFT {
            self.replant(shared);
        }
    }

    /// Ends an edit. Whatever this lacks the memory for, the family stays right without.
    pub fn tidy(&mut self, shared: &mut Shared<'_>) {
        let arrivals = self.fitted.arrivals;
        if self.len == 0 {
            *self = Self::new(self.kin);
        } else if self.fitted.is_due || (arrivals > self.fitted.reviewed_len / 2 && self.review(shared)) {
            // The plan needs neighbours next to each other. The tree of movers is kept so by its looseness.
            if arrivals > 0 && !self.kin.moving {
                self.replant(shared);
            }
            let _ = self.fit(shared);
        }
        self.note_overall();
    }

    /// Replaces the grids and the chart. After an error there are none.
    pub fn fit(&mut self, shared: &mut Shared<'_>) -> Result<(), Error> {
        // Dropping the old ones first keeps the peak within the bound on memory.
        self.give_up_grids();
        self.fitted = Fitted {
            len: self.len,
            reviewed_len: self.len,
            leeway: self.fitted.leeway,
            looseness: self.fitted.looseness,
            ..Fitted::default()
        };
        let result = self.fit_grids(shared);
        if result.is_err() || self.incomplete {
            (self.grids, self.chart) = (Vec::new(), None);
        }
        (self.fitted.misfits, self.fitted.scale) = (self.misfits(), self.scale(&self.sample(), shared.store));
        self.note_overall();
        result
    }

    fn fit_grids(&mut self, shared: &mut Shared<'_>) -> Result<(), Error> {
        let (mut left, mut taken) = (self.members()?, Vec::new());
        let mut planned = plan::layout(shared.store, &left, self.kin.moving, shared.given_reach);
        let leeway = planned.map_or(0.0, |layout| layout.leeway);
        if self.kin.moving && !is_similar(leeway, self.fitted.leeway) {
            self.tree.overwrite_all(|id| entry(id, shared.store, Some(leeway)));
            (self.fitted.leeway, self.fitted.looseness) = (leeway, self.tree.looseness());
        }

        while let Some(layout) = planned.filter(|_| left.len() > FEW && self.grids.len() < MOST_GRIDS) {
            memory::reserve_tightly(&mut self.grids, 1)?;
            let mut in_grid = Vec::new();
            let grid = self.affordable_grid(Layout { leeway, ..layout }, &mut left, &mut in_grid, shared)?;
            self.grids.push(grid);
            if self.grids.len() == 1 {
                taken = in_grid;
            }
            planned = plan::layout(shared.store, &left, self.kin.moving, shared.given_reach);
        }
        if left.len() > MOST_LOOSE {
            return Ok(());
        }
        self.loose[..left.len()].copy_from_slice(&left);
        (self.loose_len, self.incomplete) = (left.len(), false);
        if let Some(grid) = self.grids.first().filter(|_| !self.kin.moving) {
            let tiling = TileSample::new(shared.store, &taken).tiling();
            self.fitted.was_tiled = tiling.is_some();
            let rooms = |tiling| self.with_first_grid(shared, |source| Rooms::new(tiling, &taken, source).ok());
            let buckets = || Buckets::new(grid, &taken, shared.store).ok().map(Chart::Buckets);
            self.chart = tiling
                .and_then(rooms)
                .map(Chart::Rooms)
                .or_else(buckets)
                .filter(|chart| chart.furthest() < FURTHEST_CHARTED);
        }
        Ok(())
    }

    /// A grid with the finest cells that its budget allows. Moves the members that it takes from `left` to `taken`.
    fn affordable_grid(
        &self,
        mut layout: Layout,
        left: &mut Vec<u32>,
        taken: &mut Vec<u32>,
        shared: &Shared<'_>,
    ) -> Result<Grid, Error> {
        memory::reserve_total(taken, left.len())?;
        let (mut cell_size, margin) = (1.0 / layout.lattice.cells_per_unit(), layout.margin());
        let (region, bytes) =
            (inlined!(|id| self.region(id, margin, shared)), plan::GRID_BUDGET.first_bytes(left.len()));
        loop {
            if let Ok(grid) = Grid::new(layout, bytes, self.tree.overall().bounds, left, region, taken) {
                let mut in_grid = taken.iter().peekable();
                left.retain(|id| in_grid.next_if_eq(&id).is_none());
                return Ok(grid);
            }
            // One cell holds any level by now, so it is memory that is lacking.
            if cell_size > VAST {
                return Err(Error::OutOfMemory);
            }
            cell_size *= CELL_GROWTH;
            layout.lattice = Lattice::new(cell_size);
        }
    }

    /// Whether the family has changed enough to be fitted again. Also mends a tree that removals have left sparse.
    fn review(&mut self, shared: &mut Shared<'_>) -> bool {
        (self.fitted.arrivals, self.fitted.reviewed_len) = (0, self.len);
        if self.tree.nodes() > self.len / 2 + FEW
            || (self.kin.moving && self.tree.looseness() > self.fitted.looseness * DRIFT)
        {
            // The berths are new, so the grids are out of date.
            return self.replant(shared);
        }
        let (Fitted { len, scale, misfits, .. }, sample) = (&self.fitted, self.sample());
        let same_scale = scale.iter().zip(self.scale(&sample, shared.store)).all(|(&old, new)| is_similar(old, new));
        let tiles = TileSample::new(shared.store, &sample);
        let same_tiles = match &self.chart {
            Some(Chart::Rooms(rooms)) => tiles.lies_on(rooms.tiling()),
            _ => self.kin.moving || tiles.tiling().is_none() || (self.fitted.was_tiled && self.len < 2 * len),
        };
        let is_outgrown = matches!(&self.chart, Some(Chart::Buckets(buckets)) if buckets.is_outgrown());
        let has_misfits = self.misfits() > 2 * misfits + self.len / 16 + FEW;
        !same_scale || !same_tiles || is_outgrown || has_misfits || self.incomplete
    }

    /// Builds the tree anew and drops the grids, if there is the memory for it.
    fn replant(&mut self, shared: &mut Shared<'_>) -> bool {
        let Ok(draft) = Self::draft(self.len, self.tree.entries().map(|entry| entry.child), shared.store) else {
            return false;
        };
        self.give_up_grids();
        self.plant(draft, shared);
        true
    }

    fn plant(&mut self, draft: Draft, shared: &mut Shared<'_>) {
        self.tree = draft.build(&|id| self.entry(id, shared.store), shared.leaves);
        self.fitted.looseness = self.tree.looseness();
        self.note_overall();
    }

    /// With neighbours next to each other.
    fn members(&self) -> Result<Vec<u32>, Error> {
        let mut members = Vec::new();
        memory::reserve_total(&mut members, self.len)?;
        self.tree.visit(|_| true, |entry| members.push(entry.child));
        Ok(members)
    }

    fn sample(&self) -> memory::ShortList<u32, SAMPLES> {
        let mut sample = memory::ShortList::default();
        self.tree.sample(SAMPLES).for_each(|id| sample.push(id));
        sample
    }

    /// The typical size of the members, and how densely they lie in the first grid. Neither depends on the tree's order,
    /// which edits spoil.
    fn scale(&self, sample: &[u32], store: &Store) -> [f32; 2] {
        let Some(grid) = self.grids.first() else { return [0.0; 2] };
        // The bits of a float grow as its logarithm does, so this is nearly the geometric mean.
        let bits = sample.iter().map(|&id| u64::from(store.region(id, grid.layout.reach).size().rim.to_bits()));
        [f32::from_bits((bits.sum::<u64>() / sample.len().max(1) as u64) as u32), libm::sqrtf(grid.density())]
    }

    fn misfits(&self) -> usize {
        self.grids.first().map_or(self.len, |grid| self.len - grid.len + grid.crowded_cells())
    }

    fn note_overall(&mut self) {
        let overall = self.tree.overall();
        self.overall = if self.len == 0 { (NOWHERE, 0.0) } else { (overall.bounds, overall.speed) };
    }
}

fn is_similar(a: f32, b: f32) -> bool {
    a <= b * DRIFT && b <= a * DRIFT
}
