//! From a tile of circles to candidate pairs.
//!
//! Asked about one circle at a time, a grid spends its time on mispredicted branches: is the cell empty, how long is
//! its list, is this a hit? So a tile goes through one stage at a time, and no stage branches on a circle:
//!
//! 1. Find each centre's bit in the bitmap, and keep the circles whose bit is set.
//! 2. Copy the list of each one's cell, as a whole vector whatever its length.
//! 3. Hand the pairs to the caller's kernel.
//!
//! A circle somewhat past the reach looks at the few cells around it. Anything else asks the tree. A pair may be
//! proposed twice, and pairs are in order only if one grid's first stage found them all.

use super::grid::{Grid, Span};
use super::lattice::Lattice;
use super::region::{box_meets, generous_box};
use super::tree::Wanted;
use super::{Candidates, RectIndex, Region, Traffic};
use crate::geometry::Vec2;
use crate::lanes::{Ints, Lanes, MAX_WIDTH, set_bits, vectors};

/// The rows that go through the stages together: enough to hide each loop's exit, few enough to stay in the fastest
/// cache.
pub(crate) const TILE: usize = 512;

/// Lists up to this long, which is nearly all, are copied with no loop.
const SHORT_LIST: usize = 4;

/// A box that covers more cells than this along an axis is cheaper to answer from the tree.
const WIDEST_BLOCK: u32 = 3;

/// A box around each row of a tile. One with a NaN size meets nothing.
#[derive(Clone, Copy)]
pub(crate) struct Boxes<'a> {
    pub center: [&'a [f32]; 2],
    pub half: [&'a [f32]; 2],
}

impl Boxes<'_> {
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.center[0].len()
    }

    /// The same, in a form from which the compiler can see that the columns are equally long.
    #[inline(always)]
    pub fn trimmed(self) -> Self {
        let len = self.len();
        Self { center: [self.center[0], &self.center[1][..len]], half: [&self.half[0][..len], &self.half[1][..len]] }
    }

    /// The centres and half sizes from `at` on.
    #[inline(always)]
    pub fn load<L: Lanes>(&self, at: usize) -> (Vec2<L>, Vec2<L>) {
        let [x, y, half_x, half_y] = L::load_columns([self.center[0], self.center[1], self.half[0], self.half[1]], at);
        (Vec2::new(x, y), Vec2::new(half_x, half_y))
    }

    /// Lists the boxes within the `reach` whose centre's bit is set in `bitmap`, each with the position of that bit.
    /// Returns whether any box is past the reach.
    pub(super) fn select_marked<L: Lanes>(
        self,
        lattice: Lattice,
        bitmap: &[u32],
        reach: f32,
        list: &mut Candidates,
    ) -> bool {
        L::enter(
            #[inline(always)]
            move || {
                let (boxes, reach, mut largest) = (self.trimmed(), L::splat(reach), L::splat(0.0));
                list.select_twice::<L>(
                    boxes.len(),
                    #[inline(always)]
                    |at| {
                        let (center, half) = boxes.load::<L>(at);
                        let size = half.x.larger(half.y);
                        largest = size.larger(largest);
                        (lattice.bit(center), L::bits(size.le(reach)))
                    },
                    #[inline(always)]
                    |bits| L::look_up(bitmap, bits),
                );
                L::any(largest.gt(reach))
            },
        )
    }
}

/// The ground that a circle covers, which for a fast one is far less than its box.
#[derive(Clone, Copy)]
pub(crate) struct Path {
    pub start: [f32; 2],
    pub velocity: [f32; 2],
    pub radius: f32,
    pub duration: f32,
}

/// For how long the colliders move, and where that takes the fast ones of a level.
#[derive(Clone, Copy, Default)]
pub(crate) struct Drift<'a> {
    pub dt: f32,
    pub traffic: Option<&'a Traffic>,
}

/// The kernel that decides on candidates.
pub(crate) trait Refine {
    /// Decides on some pairs, and empties the list.
    fn decide(&mut self, candidates: &mut Candidates);

    /// The same for a list that may be empty.
    fn refine(&mut self, candidates: &mut Candidates) {
        if candidates.len > 0 {
            self.decide(candidates);
        }
    }

    /// The part of a row's path that can still change its answer. `None` if the row is invalid or settled.
    fn path(&self, row: usize) -> Option<Path>;
}

/// A set of the rows of a tile.
#[derive(Default)]
pub(super) struct RowSet([u64; TILE / 64]);

impl RowSet {
    /// Adds `at + i` for each bit `i` of `lanes`. `at` is a multiple of the number of lanes.
    #[inline(always)]
    pub fn insert_lanes(&mut self, at: usize, lanes: u32) {
        self.0[at % TILE / 64] |= u64::from(lanes) << (at % 64);
    }

    pub fn insert_first(&mut self, rows: usize) {
        (0..rows).for_each(|row| self.insert_lanes(row, 1));
    }

    pub fn iter(&self) -> impl Iterator<Item = usize> {
        self.0.iter().enumerate().flat_map(|(at, &word)| set_bits(word).map(move |bit| at * 64 + bit))
    }
}

/// The lists between the stages, kept from tile to tile.
pub(crate) struct Search {
    /// The cells of a grid, or the nodes of the tree, that are still to be looked at.
    pub(super) pending: Candidates,
    pub candidates: Candidates,
}

impl Search {
    pub const fn new() -> Self {
        Self { pending: Candidates::new(), candidates: Candidates::new() }
    }

    /// Gives `sink` these pairs of a row and an id.
    pub fn propose(&mut self, pairs: impl Iterator<Item = (usize, usize)>, sink: &mut dyn Refine) {
        for (row, id) in pairs {
            if self.candidates.room() == 0 {
                sink.refine(&mut self.candidates);
            }
            self.candidates.push(row, id as u32);
        }
        sink.refine(&mut self.candidates);
    }

    /// Gives `sink` the boxes that meet the bounds of `region`, each paired with the id 0.
    pub fn around<L: Lanes>(&mut self, region: &Region, boxes: Boxes<'_>, sink: &mut dyn Refine) {
        L::enter(
            #[inline(always)]
            || {
                let (boxes, bounds) = (
                    boxes.trimmed(),
                    vectors(
                        #[inline(always)]
                        |edge| L::splat(region.bounds[edge]),
                    ),
                );
                self.candidates.select::<L>(
                    boxes.len(),
                    #[inline(always)]
                    |at| {
                        let (center, half) = boxes.load::<L>(at);
                        (L::Ints::splat(0), L::bits(box_meets(center, half, bounds)))
                    },
                );
            },
        );
        sink.refine(&mut self.candidates);
    }

    /// Gives `sink` every pair of a box and a rectangle of `index` that meet, and some that do not.
    pub fn through<L: Lanes>(&mut self, index: &RectIndex, drift: Drift<'_>, boxes: Boxes<'_>, sink: &mut dyn Refine) {
        let mut for_tree = RowSet::default();
        if index.grids.is_empty() {
            for_tree.insert_first(boxes.len());
        }
        for grid in index.grids.iter().filter(|grid| grid.len > 0) {
            let any_past_reach =
                boxes.select_marked::<L>(grid.lattice, &grid.bitmap, index.margins.reach, &mut self.pending);
            let mut stages = Stages { grid, reach: index.margins.reach, lists: self, for_tree: &mut for_tree, sink };
            if any_past_reach {
                stages.find_cells_around::<L>(boxes);
            }
            stages.copy_lists::<L>(any_past_reach);
        }
        sink.refine(&mut self.candidates);
        self.walk::<L>(index, &for_tree, Wanted { drift: drift.dt, faster_than: -1.0 }, sink);

        let Some(traffic) = drift.traffic else { return };
        let rows = traffic.rows_near::<L>(boxes, &mut self.pending);
        if traffic.lists_all() {
            traffic.propose::<L>(&rows, boxes, &mut self.candidates, sink);
            sink.refine(&mut self.candidates);
        } else {
            self.walk::<L>(index, &rows, Wanted { drift: drift.dt, faster_than: traffic.crawl }, sink);
        }
    }

    fn walk<L: Lanes>(&mut self, index: &RectIndex, rows: &RowSet, wanted: Wanted, sink: &mut dyn Refine) {
        if rows.iter().next().is_some() {
            index.tree.propose::<L>(rows.iter(), wanted, self, sink);
            sink.refine(&mut self.candidates);
        }
    }
}

/// One grid at work on one tile.
struct Stages<'a> {
    grid: &'a Grid,
    reach: f32,
    lists: &'a mut Search,
    for_tree: &'a mut RowSet,
    sink: &'a mut dyn Refine,
}

impl Stages<'_> {
    /// Lists the cells of the boxes that are past the reach. The rectangles are grown by the reach already, so each box
    /// is shrunk by it. One that is still wider than [`WIDEST_BLOCK`] goes to the tree.
    fn find_cells_around<L: Lanes>(&mut self, boxes: Boxes<'_>) {
        L::enter(
            #[inline(always)]
            || {
                let (boxes, lattice) = (boxes.trimmed(), self.grid.lattice);
                let (reach, zero) = (L::splat(self.reach), L::splat(0.0));
                for at in (0..boxes.len()).step_by(L::WIDTH) {
                    let (center, half) = boxes.load::<L>(at);
                    let past_reach = L::bits(half.x.larger(half.y).gt(reach));
                    if past_reach == 0 {
                        continue;
                    }
                    let excess = generous_box(half) - Vec2::both(reach);
                    let excess = Vec2::new(excess.x.larger(zero), excess.y.larger(zero));
                    let (low, high) = (center - excess, center + excess);
                    let ([left, bottom], [right, top]) = (lattice.column_and_row(low), lattice.column_and_row(high));
                    let widest = L::Ints::splat(WIDEST_BLOCK - 1);
                    let small =
                        L::bits(low.finite() & high.finite()) & right.le(left + widest) & top.le(bottom + widest);
                    self.for_tree.insert_lanes(at, past_reach & !small);

                    if self.lists.pending.room() < WIDEST_BLOCK.pow(2) as usize * L::WIDTH {
                        self.copy_lists::<L>(true);
                    }
                    let (cells, one, mut row) = (&mut self.lists.pending, L::Ints::splat(1), bottom);
                    while let in_row @ 1.. = past_reach & small & row.le(top) {
                        let mut column = left;
                        while let in_cell @ 1.. = in_row & column.le(right) {
                            cells.push_lanes(in_cell, L::Ints::ramp(at), lattice.cell(column, row) << 4);
                            column = column + one;
                        }
                        row = row + one;
                    }
                }
            },
        );
    }

    /// Turns the listed cells into candidates. Those that have not passed the bitmap are `often_empty`.
    fn copy_lists<L: Lanes>(&mut self, often_empty: bool) {
        let Self { grid, lists: Search { pending: cells, candidates }, for_tree, sink, .. } = self;
        L::enter(
            #[inline(always)]
            || {
                let (spans, pool) = (&grid.lists.spans[..], &grid.lists.pool[..]);
                // Fetched in a loop of their own, the spans of a large level miss the cache together rather than in turn.
                cells.ids[..cells.len].iter_mut().for_each(|bit| *bit = spans[*bit as usize / 16].0);
                if often_empty {
                    cells.retain::<L>(
                        #[inline(always)]
                        |group| Span::occupied(L::Ints::load(group.ids)),
                    );
                }
                let mut end = candidates.len;
                for (row, span) in cells.take() {
                    let span = Span(span);
                    let (start, len) = (span.start(), span.len());
                    if len <= SHORT_LIST && end <= TILE - SHORT_LIST {
                        candidates.rows[end..end + SHORT_LIST].fill(row);
                        candidates.ids[end..end + SHORT_LIST].copy_from_slice(&pool[start..start + SHORT_LIST]);
                        end += len;
                    } else if len == Span::CROWDED {
                        for_tree.insert_lanes(row as usize, 1);
                    } else {
                        candidates.len = end;
                        if candidates.room() < len + MAX_WIDTH {
                            sink.refine(candidates);
                        }
                        end = candidates.len;
                        for at in (0..len).step_by(MAX_WIDTH) {
                            candidates.rows[end + at..][..MAX_WIDTH].fill(row);
                            candidates.ids[end + at..][..MAX_WIDTH].copy_from_slice(&pool[start + at..][..MAX_WIDTH]);
                        }
                        end += len;
                    }
                }
                candidates.len = end;
            },
        );
    }
}
