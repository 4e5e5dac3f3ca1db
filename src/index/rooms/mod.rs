//! The free space of a tiled level.
//!
//! The cells are the level's own tiles. An open cell names a *room*: a box around it that no collider reaches into. A
//! path inside it is free, at any radius and speed. A cell that one tile has to itself names a *wall*: a part of that
//! tile which no other collider shares. A path that leaves its room through a wall's face has its first impact there.
//!
//! Rooms and walls are facts in world coordinates, and the lanes check them against the circle. The cell is only a hint
//! at which fact to try, so a lattice that fits badly costs time and never an answer. The one exception is a page that
//! nothing has claimed, which says that nothing is within [`RANGE`] cells of any point that leads to it.

mod survey;
mod tiling;
mod walk;

use alloc::vec::Vec;

use super::margins::{EVERYWHERE, NOWHERE};
use super::pages::{Full, Pages};
use super::plan;
use super::store::{Features, Store};
use crate::geometry::Vec2;
use crate::lanes::{Indices, Ints, Lanes, Quad, inlined};
use crate::memory;
use crate::pipeline::STRIP;
use survey::{Patch, Source};

pub(super) use survey::Source as Colliders;
pub(super) use tiling::Tiling;
pub(crate) use walk::{Beyond, Clearance, Leg, Room, Wall};

/// How many cells a room reaches beyond its own, each way. An edit surveys the cells within twice that.
const RANGE: u32 = 4;

type RoomPages = Pages<4>;

const PAGE_BYTES: usize = RoomPages::CELLS * (size_of::<Quad>() + size_of::<u32>());
/// A page that shares its slot is lost to the fast path, and slots are cheap beside pages.
const SLOTS_PER_PAGE: usize = 16;

/// The bit for the side at `min_x`, which those for `min_y`, `max_x` and `max_y` follow. Ids are below it.
const FLOOR: u32 = 1 << 28;
/// Such a wall may fall short of the cell's ends by this share of it.
const FLOOR_SHORTFALL: f32 = 1.0 / 1024.0;

#[derive(Clone)]
pub(crate) struct Rooms {
    tiling: Tiling,
    pitch: [f32; 2],
    pages: RoomPages,
    /// For each cell, a room as `[min_x, min_y, max_x, max_y]`, a wall as `[max_x, max_y, min_x, min_y]`, or
    /// [`NOWHERE`]. Read as the other kind, either has nothing inside it.
    boxes: Vec<Quad>,
    /// For a cell with a wall, the id of its collider. For one with a room, the [`FLOOR`] bits of the sides at which a wall
    /// runs along the whole cell, and the id of a collider that has the material of all those.
    owners: Vec<u32>,
}

/// The edges of some of the colliders that could be tiles, and how many colliders were looked at.
pub(super) struct TileSample {
    boxes: [Quad; tiling::SAMPLES],
    len: usize,
    count: usize,
}

impl TileSample {
    pub fn new(store: &Store, ids: &[u32]) -> Self {
        let (mut sample, mut last) = (Self { boxes: [NOWHERE; _], len: 0, count: 0 }, NOWHERE);
        for &id in ids.iter().step_by(ids.len().div_ceil(tiling::SAMPLES) | 1).take(tiling::SAMPLES) {
            let edges @ [min_x, min_y, max_x, max_y] = store.bounds(id);
            // Spare colliders that are parked in one pile count once.
            let counts = min_x < max_x && min_y < max_y && edges != core::mem::replace(&mut last, edges);
            sample.boxes[sample.len] = edges;
            sample.len += usize::from(counts && is_plain(store.features(id)));
            sample.count += usize::from(counts);
        }
        sample
    }

    pub fn tiling(&self) -> Option<Tiling> {
        Tiling::find(&self.boxes[..self.len], self.count.max(1))
    }

    /// Whether a lattice that was found earlier still serves. A third will do, so that chance does not tip it.
    pub fn lies_on(&self, tiling: &Tiling) -> bool {
        self.boxes[..self.len].iter().filter(|edges| tiling.holds(edges)).count() * 3 >= self.count
    }
}

/// Whether a collider's faces are its bounds, and always block.
fn is_plain(features: Features) -> bool {
    !features.has(Features::ROTATED | Features::ROUNDED | Features::ONE_WAY)
}

impl Rooms {
    pub(super) fn new(tiling: Tiling, ids: &[u32], source: &Source<'_>) -> Result<Self, Full> {
        let (most, mut added) = (plan::CHART_BUDGET.first_bytes(ids.len()) / PAGE_BYTES, Vec::new());
        let [min_x, min_y, max_x, max_y] = source.tree.overall().bounds;
        let [first, last] =
            [[min_x, min_y], [max_x, max_y]].map(|corner| tiling.cell::<f32>(corner.into()).map(|line| line.0));
        // The margin takes in the pages that the colliders at the rim claim.
        let (first, last) = (first.map(|first| first - RANGE - 2), last.map(|last| last + RANGE + 2));
        let slots = most * SLOTS_PER_PAGE;
        let pages = RoomPages::with_block(slots, first, last, most).or_else(|Full| RoomPages::with_slots(slots))?;
        let mut rooms = Self { tiling, pitch: tiling.pitch(), pages, boxes: Vec::new(), owners: Vec::new() };
        memory::reserve_tightly(&mut added, most)?;
        for &id in ids {
            rooms.claim(rooms.cells_of(&rooms.footprint(source.store, id)), most, |_, page| {
                added.push(page);
                Ok(())
            })?;
        }
        rooms.cover_pages()?;
        added.into_iter().for_each(|page| rooms.survey(page, source));
        Ok(rooms)
    }

    pub(super) fn tiling(&self) -> &Tiling {
        &self.tiling
    }

    /// How many pages are in use.
    #[inline]
    pub(super) fn pages(&self) -> usize {
        self.pages.in_use()
    }

    /// Takes in a collider that `source`, which has `len` of them, now has. After an error the rooms are of no use.
    pub(super) fn insert(&mut self, id: u32, len: usize, source: &Source<'_>) -> Result<(), Full> {
        let cells = self.cells_of(&self.footprint(source.store, id));
        self.claim(cells, plan::CHART_BUDGET.bytes(len) / PAGE_BYTES, |rooms, page| {
            rooms.cover_pages().map(|()| rooms.survey(page, source))
        })?;
        self.survey_around(cells, source);
        Ok(())
    }

    /// Lets go of a collider that the store still has, and `source` no longer lists.
    pub(super) fn remove(&mut self, id: u32, source: &Source<'_>) {
        let cells = self.cells_of(&self.footprint(source.store, id));
        self.survey_around(cells, source);
        for Patch { first: [column, row], .. } in cells.grown(RANGE + 1).pages() {
            self.pages.release(column, row);
        }
    }

    /// Claims the pages within range of some cells, and calls `added` for each that had no user.
    #[inline]
    fn claim(
        &mut self,
        cells: Patch,
        most: usize,
        mut added: impl FnMut(&mut Self, Patch) -> Result<(), Full>,
    ) -> Result<(), Full> {
        // Shared slots use no new pages, so the budget alone would not end the loop for a vast collider.
        let cells = cells.grown(RANGE + 1);
        if cells.page_count() > most as u64 {
            return Err(Full);
        }
        for page @ Patch { first: [column, row], .. } in cells.pages() {
            let cell = self.pages.claim(column, row, most)?;
            if self.pages.users_of(cell) == 1 {
                added(self, page)?;
            }
        }
        Ok(())
    }

    fn cover_pages(&mut self) -> Result<(), Full> {
        memory::grow_to(&mut self.boxes, self.pages.cells(), EVERYWHERE)?;
        Ok(memory::grow_to(&mut self.owners, self.pages.cells(), 0)?)
    }

    /// The number of a point's cell.
    #[inline(always)]
    pub fn cell<L: Lanes>(&self, point: Vec2<L>) -> L::Ints {
        self.pages.directory().find::<L>(self.tiling.cell(point))
    }

    /// [`cell`](Self::cell) for at most a strip of points. In a loop of its own, it holds up no other lookup.
    #[inline(never)]
    pub fn locate<L: Lanes>(&self, [x, y]: [&[f32]; 2], cells: &mut [u32; STRIP]) {
        L::enter(inlined!(move || {
            let (tiling, directory, y) = (self.tiling, self.pages.directory(), &y[..x.len()]);
            for at in (0..x.len().min(STRIP).div_ceil(L::WIDTH)).map(|vector| vector * L::WIDTH) {
                let [x, y] = L::load_columns([x, y], at);
                directory.find::<L>(tiling.cell(Vec2::new(x, y))).store(&mut cells[at..]);
            }
        }));
    }

    /// The ids of the colliders whose walls these cells name. Any other cell gives an id that was once in use.
    #[inline(always)]
    pub fn owners<L: Lanes>(&self, cells: L::Ints) -> L::Ints {
        cells.gather(&self.owners) & L::Ints::splat(FLOOR - 1)
    }

    /// How far from its centre a circle can reach, in a step that stays in the room of its cell.
    #[inline]
    pub fn furthest(&self) -> f32 {
        self.longer_side() * (RANGE + 1) as f32
    }

    /// The longer side of a cell.
    #[inline]
    pub fn longer_side(&self) -> f32 {
        self.pitch[0].larger(self.pitch[1])
    }

    /// How far from a point that leads to the void page nothing can be, along each axis.
    #[inline(always)]
    fn range<L: Lanes>(&self) -> Vec2<L> {
        Vec2::splat([self.pitch[0] * RANGE as f32, self.pitch[1] * RANGE as f32])
    }

    /// Panics unless every room is empty, and every wall is a part of its owner alone.
    #[cfg(test)]
    pub(super) fn validate(&self, ids: &[u32], store: &Store) {
        let overlap = |a: Quad, b: Quad| a[0] < b[2] && a[1] < b[3] && b[0] < a[2] && b[1] < a[3];
        let footprints: Vec<_> = ids.iter().map(|&id| self.footprint(store, id)).collect();
        let mut pages: Vec<_> =
            footprints.iter().flat_map(|print| self.cells_of(print).grown(RANGE + 1).pages()).collect();
        assert_eq!(self.pages.claims(), pages.len());
        pages.sort_by_key(|page| page.first);
        pages.dedup_by_key(|page| page.first);
        for cell in pages.into_iter().flat_map(|page| (0..RoomPages::CELLS).map(move |at| self.first_cell(page) + at)) {
            let room @ [max_x, max_y, min_x, min_y] = self.boxes[cell];
            if room[0] < room[2] {
                assert!(footprints.iter().all(|print| !overlap(room, print.bounds)), "a room with something in it");
            } else if room != NOWHERE {
                assert!(ids.contains(&self.owners[cell]), "a wall of nothing");
                assert!(super::margins::contains(store.bounds(self.owners[cell]), [min_x, min_y, max_x, max_y]));
            }
        }
    }
}
