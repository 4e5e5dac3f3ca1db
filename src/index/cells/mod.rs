//! The cell table, which tells a moving circle in one lookup what it can hit.
//!
//! The plane is cut into square cells, and each cell holds facts about the fixed colliders around it:
//! - Its two *empty boxes* have no collider in them. The cull frees a circle whose whole step stays inside either. One
//!   box could not cover both sides of a corner or of a thin wall.
//! - Its *window* is a larger box, with nothing in it but two *named* colliders. A circle that stays inside needs to be
//!   tested against those alone.
//!
//! All reach at most [`RANGE`](ticks::RANGE) cells from the middle of the cell, so an edit [bakes](bake) only the cells
//! near it. Tiles that abut are joined into [`runs`], which take one name between them.
//!
//! The cells lie in [`Pages`], and only pages near a collider exist. A lookup anywhere else may find the cells of some
//! other page. That does no harm, because any box is empty there, and a key shows that the names are not its own.
//! A compact level has all the pages of its bounds, in a *block* where a cell is found with no look at the directory.

mod bake;
mod cell_size;
mod cut;
mod names;
mod reader;
mod runs;
mod ticks;
#[cfg(test)]
mod validate;

use alloc::vec::Vec;
use core::num::Wrapping;
use core::ops::RangeInclusive;

use super::grid::Layout;
use super::pages::{Full, Pages};
use super::plan::TABLE_BUDGET;
use super::store::Store;
use super::tree::Tree;
use crate::geometry::{Aabb, Vec2};
use crate::memory;
use crate::pipeline::work::{self, Work};
use reader::Block;
use ticks::{CellRange, Ticks};

pub(crate) use names::{Name, Tile};
pub(super) use runs::Links;
pub(super) use ticks::PackedBox;

const PAGE_SIDE_BITS: usize = 4;
type CellPages = Pages<PAGE_SIDE_BITS>;

/// A cell's packed window, its two names, and the key of its page.
type WindowWords = [u32; 4];

const PAGE_BYTES: usize = CellPages::CELLS * (size_of::<[u32; 2]>() + size_of::<WindowWords>());
/// Two pages that share a slot of the directory know nothing, and slots are cheap beside pages.
const SLOTS_PER_PAGE: usize = 64;
/// A collider that is near more pages than this is *oversized*, and stays out of the cells. That bounds the cost of an
/// edit.
const MAX_PAGES_PER_COLLIDER: u64 = 64;
/// Circles near the oversized colliders are tested against each, so a level with more of them has no table.
pub(super) const MAX_OVERSIZED: usize = 64;

/// Baking a collider that is in no run takes five times as long as the rest of a build. So a level that has more of
/// those than this has a table only if it is mostly tiles.
const MAX_LONE_COLLIDERS: usize = 6000;

#[derive(Clone)]
pub(crate) struct CellTable {
    ticks: Ticks,
    pages: CellPages,
    /// For each page, the cells that it stands for, or `None` if several parts of the plane have claimed it.
    owners: Vec<Option<CellRange>>,
    /// The cells of the pages from number 1 on, column by column, for as long as there are no others.
    block: Option<Block>,
    empty_boxes: Vec<[u32; 2]>,
    windows: Vec<WindowWords>,
    pub(super) oversized: Vec<u32>,
    /// A box that no oversized collider reaches into, as large as can be around the point `middle` of the level.
    pub(super) interior: Aabb,
    middle: Vec2<f32>,
    /// Whether any two tiles have been joined.
    pub(super) has_runs: bool,
    /// The cells near the last collider that was removed. Their boxes still avoid it, until the next edit bakes them.
    stale: Option<CellRange>,
}

/// The colliders that a table is made of.
pub(super) struct Source<'a> {
    pub store: &'a Store,
    pub tree: &'a Tree,
    pub links: &'a mut Links,
}

impl CellTable {
    /// A table of all the `members` of a tree, for which a grid has this `layout`. It fails if that takes too much
    /// memory or time.
    pub(super) fn new(members: &[u32], layout: &Layout, source: &mut Source<'_>) -> Result<Self, Full> {
        let store = source.store;
        let mut sizes = cell_size::choices(members, layout, store, source.tree);
        let mut table = sizes.find_map(|size| Self::unbaked(size, members, store).ok()).ok_or(Full)?;
        table.has_runs = source.links.join_all(members, store, &table.tile_lengths())?;
        // A pile of spare colliders is too dense to be baked, and so costs nothing.
        let is_lone = |pair: &&[u32]| source.links.is_alone(pair[1]) && store.bounds(pair[0]) != store.bounds(pair[1]);
        if members.windows(2).filter(is_lone).count() > MAX_LONE_COLLIDERS.max(members.len() / 4) {
            return Err(Full);
        }
        work::count(Work::Baked, members.len());
        table.grow_to_pages()?;
        for page in 1..table.owners.len() {
            table.bake_page(page, source);
        }
        Ok(table)
    }

    /// A table that has claimed its pages, and has no cells yet.
    fn unbaked(cell_size: f32, members: &[u32], store: &Store) -> Result<Self, Full> {
        let max_pages = TABLE_BUDGET.first_bytes(members.len()) / PAGE_BYTES;
        let mut table = Self {
            ticks: Ticks::new(cell_size).ok_or(Full)?,
            pages: CellPages::with_slots((max_pages * SLOTS_PER_PAGE).min(ticks::MAX_SLOTS))?,
            owners: Vec::new(),
            block: None,
            empty_boxes: Vec::new(),
            windows: Vec::new(),
            oversized: Vec::new(),
            interior: Aabb::EVERYWHERE,
            middle: store.bounds(members[members.len() / 2]).center(),
            has_runs: false,
            stale: None,
        };
        let near = members.iter().filter_map(|&id| table.cells_near(store.bounds(id)));
        if let Some(all) = near.reduce(CellRange::union).filter(|all| all.page_count() <= max_pages as u64) {
            table.claim_block(all.whole_pages(), max_pages)?;
        }
        members.iter().try_for_each(|&id| table.claim(id, store, max_pages, |_, _| Ok(())))?;
        table.find_interior(store);
        Ok(table)
    }

    /// Takes in a collider that the `source`, which has `len` of them, now has. After an error the table is of no use.
    pub(super) fn insert(&mut self, id: u32, len: usize, source: &mut Source<'_>) -> Result<(), Full> {
        let store = source.store;
        source.links.reset(id);
        if let Some(cells) = self.cells_near(store.bounds(id)) {
            self.has_runs |= source.links.join(id, store, source.tree, &self.tile_lengths())?;
            let max_pages = TABLE_BUDGET.bytes(len) / PAGE_BYTES;
            self.claim(id, store, max_pages, |table, page| {
                table.grow_to_pages().map(|()| table.bake_page(page, source))
            })?;
            // A collider that has only moved is baked once.
            let stale = self.stale.take();
            let joined = stale.map(|stale| stale.union(cells)).filter(|both| both.len() <= 2 * cells.len());
            if let (Some(stale), None) = (stale, joined) {
                self.bake_cells(stale, source);
            }
            self.bake_cells(joined.unwrap_or(cells), source);
            return Ok(());
        }
        self.add_oversized(id)?;
        self.find_interior(store);
        Ok(())
    }

    /// Lets go of a collider that the store still has, and the tree no longer does.
    pub(super) fn remove(&mut self, id: u32, source: &mut Source<'_>) {
        let was_linked = source.links.part(id);
        let Some(cells) = self.cells_near(source.store.bounds(id)) else {
            self.oversized.retain(|&other| other != id);
            return self.find_interior(source.store);
        };
        if was_linked {
            self.bake_cells(cells, source);
        } else {
            self.erase_name(id, cells);
            if let Some(stale) = self.stale.replace(cells) {
                self.bake_cells(stale, source);
            }
        }
        self.release(cells);
    }

    fn erase_name(&mut self, id: u32, cells: CellRange) {
        for patch in cells.pages().map(|page| cells.intersection(page)) {
            for first in (self.index_of(patch)..).step_by(CellPages::SIDE as usize).take(patch.rows()) {
                let names = self.windows[first..][..patch.columns()].iter_mut().flat_map(|words| &mut words[1..3]);
                names.filter(|name| Name::<f32>::from_bits(Wrapping(**name)).ids().0 == id).for_each(|name| *name = 0);
            }
        }
    }

    /// The cells whose boxes could reach some bounds, or `None` if those are oversized.
    #[inline]
    fn cells_near(&self, bounds: Aabb) -> Option<CellRange> {
        Some(self.ticks.cells_near(bounds)).filter(|cells| cells.page_count() <= MAX_PAGES_PER_COLLIDER)
    }

    /// Claims the pages near a collider, and calls `changed` with each that is new or has become shared.
    #[inline]
    fn claim(
        &mut self,
        id: u32,
        store: &Store,
        max_pages: usize,
        mut changed: impl FnMut(&mut Self, usize) -> Result<(), Full>,
    ) -> Result<(), Full> {
        let Some(cells) = self.cells_near(store.bounds(id)) else { return self.add_oversized(id) };
        if let Some(block) = self.block.take_if(|block| block.cells.union(cells) != block.cells) {
            self.release(block.cells);
        }
        for cells in cells.pages() {
            if let Some(page) = self.claim_page(cells, max_pages)? {
                changed(self, page)?;
            }
        }
        Ok(())
    }

    /// Claims the page of some `cells`, and returns its number if it is new or has become shared.
    #[inline]
    fn claim_page(&mut self, cells: CellRange, max_pages: usize) -> Result<Option<usize>, Full> {
        let page = self.pages.claim(cells.first.column, cells.first.row, max_pages)? / CellPages::CELLS;
        memory::grow_to(&mut self.owners, page + 1, None)?;
        let is_new = self.pages.users(page) == 1;
        let has_changed = is_new || self.owners[page].is_some_and(|owner| owner != cells);
        if has_changed {
            self.owners[page] = is_new.then_some(cells);
        }
        Ok(has_changed.then_some(page))
    }

    /// Makes the first claims of all, on every page of a `block`. A slot that two of them share leaves the table with
    /// none.
    fn claim_block(&mut self, block: CellRange, max_pages: usize) -> Result<(), Full> {
        block.pages().try_for_each(|cells| self.claim_page(cells, max_pages).map(drop))?;
        if self.pages.in_use() as u64 == block.page_count() {
            self.block = Some(Block::new(block))
        } else {
            self.release(block)
        }
        Ok(())
    }

    fn release(&mut self, cells: CellRange) {
        for page in cells.pages() {
            self.pages.release(page.first.column, page.first.row);
        }
    }

    fn add_oversized(&mut self, id: u32) -> Result<(), Full> {
        if self.oversized.len() == MAX_OVERSIZED {
            return Err(Full);
        }
        memory::reserve_tightly(&mut self.oversized, 1)?;
        self.oversized.push(id);
        Ok(())
    }

    /// Cuts each oversized collider off the plane, along the edge of its bounds that is furthest from the middle.
    fn find_interior(&mut self, store: &Store) {
        self.interior = self.oversized.iter().fold(Aabb::EVERYWHERE, |interior, &id| {
            let bounds = store.bounds(id);
            let gaps = [self.middle - bounds.max, bounds.min - self.middle];
            let gaps = [gaps[0].x, gaps[0].y, gaps[1].x, gaps[1].y];
            let side = (0..4).max_by(|&a, &b| gaps[a].total_cmp(&gaps[b])).unwrap_or(0);
            let mut edges = Aabb::EVERYWHERE.edges();
            edges[side] = bounds.edges()[side ^ 2];
            interior.intersection(&Aabb::from_edges(edges))
        });
    }

    /// Gives cells to the pages that have none yet. The void page keeps these first values, which say that nothing is
    /// near.
    fn grow_to_pages(&mut self) -> Result<(), Full> {
        memory::grow_to(&mut self.empty_boxes, self.pages.cells(), [PackedBox::WHOLE_RANGE; 2])?;
        Ok(memory::grow_to(&mut self.windows, self.pages.cells(), [PackedBox::WHOLE_RANGE, 0, 0, 0])?)
    }

    fn bake_page(&mut self, page: usize, source: &Source<'_>) {
        match self.owners[page] {
            Some(cells) => self.bake(cells, source),
            None => self.forget(page * CellPages::CELLS, CellPages::SIDE as usize, CellPages::SIDE as usize),
        }
    }

    /// Bakes those of some cells that have a page to themselves.
    fn bake_cells(&mut self, cells: CellRange, source: &Source<'_>) {
        for page in cells.pages() {
            if self.owners[self.index_of(page) / CellPages::CELLS] == Some(page) {
                self.bake(cells.intersection(page), source);
            }
        }
    }

    /// Where the first of some cells is in the table.
    #[inline]
    fn index_of(&self, cells: CellRange) -> usize {
        self.pages.cell(Wrapping(cells.first.column), Wrapping(cells.first.row)).0 as usize
    }

    #[inline(always)]
    pub(super) fn cell_size(&self) -> f32 {
        self.ticks.cell_size()
    }

    /// A tile that is shorter than this along an axis joins no run along it.
    #[inline(always)]
    pub(super) fn shortest_tile(&self) -> f32 {
        self.cell_size() * runs::SHORTEST_TILE_IN_CELLS
    }

    fn tile_lengths(&self) -> RangeInclusive<f32> {
        self.shortest_tile()..=self.cell_size() * runs::LONGEST_TILE_IN_CELLS
    }
}
