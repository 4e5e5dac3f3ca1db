//! Asking one grid about a whole block.
//!
//! Asked about one circle at a time, a grid spends its time on mispredicted branches: is the cell empty, how long is
//! its list, is this a hit? So a block goes through one stage at a time, and no stage branches on a circle:
//!
//! 1. Find each centre's subcell, and keep the circles whose subcell is marked.
//! 2. Copy the list of each one's cell, as a whole vector whatever its length.
//! 3. Hand the pairs to the query's collector.
//!
//! A circle somewhat past the reach takes a square of cells in place of the first stage. Any other is left for the tree.

use super::{Collector, Part, Search};
use crate::geometry::Vec2;
use crate::index::Extent;
use crate::index::grid::{Grid, READ_AHEAD, Span};
use crate::index::margins::generous_box;
use crate::lanes::{Ints, Lanes, MAX_WIDTH, inlined, set_bits};
use crate::pipeline::{BLOCK, Boxes, Candidates, RowSet};

/// Lists up to this long, which is nearly all, are copied with no loop, for this many cells in a row.
const SHORT_LIST: usize = 4;
const CELLS_AT_ONCE: usize = 8;

/// A box that covers more cells than this along an axis is cheaper to answer from the tree.
const WIDEST_SQUARE: u32 = 4;

/// Marks a list whose items are the numbers of subcells.
pub(super) enum Subcell {}

/// One grid at work on one block.
pub(super) struct Stages<'a> {
    pub part: &'a Part<'a>,
    pub grid: &'a Grid,
    pub lists: &'a mut Search,
    pub for_tree: &'a mut RowSet,
    pub sink: &'a mut dyn Collector,
}

impl Stages<'_> {
    /// Leaves the last candidates for the caller to offer, so that those of several grids can share vectors.
    pub fn run<L: Lanes>(mut self, boxes: Boxes<'_>) {
        let past_reach = self.find_marked_subcells::<L>(boxes);
        self.copy_lists::<L>();
        if !past_reach.is_empty() {
            self.find_cells_around::<L>(boxes, past_reach);
        }
    }

    /// Lists the boxes within the reach whose centre's subcell is marked. Returns those that are past the reach.
    fn find_marked_subcells<L: Lanes>(&mut self, boxes: Boxes<'_>) -> RowSet {
        let (part, grid, subcells) = (self.part, self.grid, &mut self.lists.subcells);
        L::enter(inlined!(move || {
            let (boxes, mut rows_past_reach) = (boxes.trimmed(), RowSet::default());
            let (locator, reach) = (grid.locator(), L::splat(part.reach(grid)));
            subcells.fill::<L>(
                boxes.len(),
                inlined!(|at| {
                    let (center, half) = boxes.load::<L>(at);
                    let size = half.x.larger(half.y);
                    rows_past_reach.insert_lanes(at, L::bits(size.gt(reach)));
                    L::select_ints(size.le(reach), locator.subcell(center), L::Ints::splat(locator.no_subcell()))
                }),
            );
            subcells.retain::<L>(inlined!(|group| L::bits(grid.is_marked::<L>(group.items))));
            rows_past_reach
        }))
    }

    /// Copies the lists of the boxes in some `rows`, which are past the reach. The colliders are grown by the reach already,
    /// so each box is shrunk by it. One that is still wider than [`WIDEST_SQUARE`] goes to the tree.
    fn find_cells_around<L: Lanes>(&mut self, boxes: Boxes<'_>, mut rows: RowSet) {
        const { assert!(WIDEST_SQUARE.pow(2) as usize * L::WIDTH <= BLOCK) };
        L::enter(inlined!(|| {
            let (part, grid) = (self.part, self.grid);
            // A family of tiny colliders has a tiny reach, and may be nowhere near. That is cheaper to see before packing.
            if rows.len() > boxes.len() / 2 {
                rows = RowSet::of::<L>(
                    boxes,
                    inlined!(|center, half| part.is_past_reach(grid, half.x.larger(half.y))
                        & part.is_within(&Extent::of_box(center, half))),
                );
            }
            let mut rows_left = rows.iter();
            while let Some(first) = rows_left.next() {
                let (mut numbers, mut count) = ([first as u32; MAX_WIDTH], 1);
                for (number, row) in numbers[1..L::WIDTH].iter_mut().zip(&mut rows_left) {
                    (*number, count) = (row as u32, count + 1);
                }
                let rows = L::Ints::load(&numbers);
                let (center, half) = boxes.gather::<L>(rows);
                let near = L::bits(part.is_within(&Extent::of_box(center, half))) & L::first_lanes(count);
                let excess = (generous_box(half) - Vec2::both(L::splat(part.reach(grid)))).larger(Vec2::zero());
                let (low, high, one) = (center - excess, center + excess, L::Ints::splat(1));
                let ([left, bottom], [right, top]) =
                    (grid.layout.lattice.subcell(low), grid.layout.lattice.subcell(high));
                let ([left, bottom], [right, top]) = ([left >> 2, bottom >> 2], [(right >> 2) + one, (top >> 2) + one]);
                let too_wide = L::Ints::splat(WIDEST_SQUARE + 1);
                let small = L::bits(
                    low.finite()
                        & high.finite()
                        & L::ints_lt(right, left + too_wide)
                        & L::ints_lt(top, bottom + too_wide),
                );
                set_bits(near & !small).for_each(|lane| self.for_tree.insert_lanes(numbers[lane] as usize, 1));

                if self.lists.subcells.room() < WIDEST_SQUARE.pow(2) as usize * L::WIDTH {
                    self.drop_empty_cells_and_copy::<L>();
                }
                let (cells, mut row) = (&mut self.lists.subcells, bottom);
                while let in_row @ 1.. = near & small & L::bits(L::ints_lt(row, top)) {
                    let mut column = left;
                    while let in_cell @ 1.. = in_row & L::bits(L::ints_lt(column, right)) {
                        cells.push_lanes(in_cell, rows, grid.locator().first_subcell(column, row));
                        column = column + one;
                    }
                    row = row + one;
                }
            }
        }));
        self.drop_empty_cells_and_copy::<L>();
    }

    /// [`copy_lists`](Self::copy_lists) for cells that have not passed the bitmap.
    fn drop_empty_cells_and_copy<L: Lanes>(&mut self) {
        let (grid, cells) = (self.grid, &mut self.lists.subcells);
        L::enter(inlined!(|| {
            cells.retain::<L>(inlined!(|group| L::bits(L::ints_lt(
                L::Ints::splat(0),
                grid.spans(group.items).lengths()
            ))));
        }));
        self.copy_lists::<L>();
    }

    /// Turns the listed subcells into candidates.
    fn copy_lists<L: Lanes>(&mut self) {
        let Self { grid, lists: Search { subcells, candidates }, for_tree, sink, .. } = self;
        L::Narrow::enter(inlined!(|| {
            // Fetched in a loop of their own, the spans of a large level miss the cache together rather than in turn.
            // They take the places of the subcells, and the list then counts as empty.
            subcells.replace_items::<L::Narrow>(inlined!(|subcells| grid.cells(subcells)));
            subcells.replace_items::<L::Narrow>(inlined!(|cells| cells.gather(&grid.lists.spans)));
            let (count, pool) = (core::mem::take(&mut subcells.len), &grid.lists.pool[..]);
            let spans = &subcells.items[..count];
            for (rows, spans) in subcells.rows[..count].chunks(CELLS_AT_ONCE).zip(spans.chunks(CELLS_AT_ONCE)) {
                if copy_short_lists(rows, spans, pool, candidates) {
                    continue;
                }
                for (&row, span) in rows.iter().zip(spans.iter().copied().map(Span)) {
                    if span.is_crowded() {
                        for_tree.insert_lanes(row as usize, 1);
                        continue;
                    }
                    if candidates.room() < span.len() + READ_AHEAD {
                        sink.offer(candidates);
                    }
                    let end = candidates.len;
                    for at in (0..span.len()).step_by(READ_AHEAD) {
                        candidates.put_list::<READ_AHEAD>(end + at, row, &pool[span.start() + at..]);
                    }
                    candidates.len = end + span.len();
                }
            }
        }));
    }
}

/// Copies the lists of several cells with no branch between them, if all are short and there is room.
#[inline(always)]
fn copy_short_lists(rows: &[u32], spans: &[u32], pool: &[u32], candidates: &mut Candidates) -> bool {
    let (Some(rows), Some(spans)) = (rows.first_chunk::<CELLS_AT_ONCE>(), spans.first_chunk::<CELLS_AT_ONCE>()) else {
        return false;
    };
    // `all` would branch on each span, where this is one vector comparison.
    let all_short = spans.iter().fold(true, |all, &span| all & (Span(span).len() <= SHORT_LIST));
    let mut end = candidates.len;
    if !all_short || end > BLOCK - CELLS_AT_ONCE * SHORT_LIST {
        return false;
    }
    for (&row, &span) in rows.iter().zip(spans) {
        let start = Span(span).start();
        candidates.put_list::<SHORT_LIST>(end, row, &pool[start..start + SHORT_LIST]);
        end += Span(span).len();
    }
    candidates.len = end;
    true
}
