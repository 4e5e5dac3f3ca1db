//! Asking one grid about a whole tile.
//!
//! Asked about one circle at a time, a grid spends its time on mispredicted branches: is the cell empty, how long is
//! its list, is this a hit? So a tile goes through one stage at a time, and no stage branches on a circle:
//!
//! 1. Find each centre's bit in the bitmap, and keep the circles whose bit is set.
//! 2. Copy the list of each one's cell, as a whole vector whatever its length.
//! 3. Hand the pairs to the caller's kernel.
//!
//! A circle somewhat past the reach takes a block of cells in place of the first stage. Any other is left for the tree.

use super::grid::{Grid, Span};
use super::region::generous_box;
use super::tile::RowSet;
use super::{Boxes, Candidates, Refine, Search, TILE};
use crate::geometry::Vec2;
use crate::lanes::{Ints, Lanes, MAX_WIDTH};

/// Lists up to this long, which is nearly all, are copied with no loop.
const SHORT_LIST: usize = 4;

/// A box that covers more cells than this along an axis is cheaper to answer from the tree.
const WIDEST_BLOCK: u32 = 3;

/// One grid at work on one tile.
pub(super) struct Stages<'a> {
    pub grid: &'a Grid,
    pub reach: f32,
    pub lists: &'a mut Search,
    pub for_tree: &'a mut RowSet,
    pub sink: &'a mut dyn Refine,
}

impl Stages<'_> {
    /// Leaves the last candidates for the caller to refine, so that those of several grids can share vectors.
    pub fn run<L: Lanes>(mut self, boxes: Boxes<'_>) {
        let Grid { lattice, bitmap, .. } = self.grid;
        let any_past_reach = boxes.select_marked::<L>(*lattice, bitmap, self.reach, &mut self.lists.pending);
        if any_past_reach {
            self.find_cells_around::<L>(boxes);
        }
        self.copy_lists::<L>(any_past_reach);
    }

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
                            cells.push_lanes(in_cell, L::Ints::ramp(at), lattice.first_bit(column, row));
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
                let count = core::mem::take(&mut cells.len);
                for (rows, spans) in cells.rows[..count].chunks(MAX_WIDTH).zip(cells.ids[..count].chunks(MAX_WIDTH)) {
                    if copy_short_lists(rows, spans, pool, candidates) {
                        continue;
                    }
                    for (&row, &span) in rows.iter().zip(spans) {
                        let (start, len) = (Span(span).start(), Span(span).len());
                        if len == Span::CROWDED {
                            for_tree.insert_lanes(row as usize, 1);
                            continue;
                        }
                        if candidates.room() < len + MAX_WIDTH {
                            sink.refine(candidates);
                        }
                        let end = candidates.len;
                        for at in (0..len).step_by(MAX_WIDTH) {
                            candidates.put_list::<MAX_WIDTH>(end + at, row, &pool[start + at..]);
                        }
                        candidates.len = end + len;
                    }
                }
            },
        );
    }
}

/// Copies the lists of a whole vector of cells with no branch between them, if all are short and there is room.
#[inline(always)]
fn copy_short_lists(rows: &[u32], spans: &[u32], pool: &[u32], candidates: &mut Candidates) -> bool {
    let (Some(rows), Some(spans)) = (rows.first_chunk::<MAX_WIDTH>(), spans.first_chunk::<MAX_WIDTH>()) else {
        return false;
    };
    // `all` would branch on each span, where this is one vector comparison.
    let all_short = spans.iter().fold(true, |all, &span| all & (Span(span).len() <= SHORT_LIST));
    let mut end = candidates.len;
    if !all_short || end > TILE - MAX_WIDTH * SHORT_LIST {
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
