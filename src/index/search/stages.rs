//! Asking one grid about a whole block.
//!
//! Asked about one circle at a time, a grid spends its time on mispredicted branches: is the cell empty, how long is
//! its list, is this a hit? So a block goes through one stage at a time, and no stage branches on a circle:
//!
//! 1. Find each centre's subcell, and keep the circles whose subcell is marked.
//! 2. Copy the list of each one's cell, as a whole vector whatever its length.
//! 3. Hand the pairs to the query's collector.
//!
//! A circle somewhat past the reach takes a square of cells in place of the first stage. Any other is left for the
//! tree.

use super::nearby::{Square, WIDEST_SQUARE};
use super::{BroadPhaseView, Collector, Search};
use crate::geometry::{Aabb, Vec2};
use crate::index::grid::{Grid, Lattice, READ_AHEAD, Span};
use crate::lanes::{Indices, Ints, Lanes, MAX_WIDTH, inlined, set_bits};
use crate::pipeline::{BLOCK, Boxes, Candidates, RowSet};

/// Nearly all lists are at most this long, and are copied with no loop.
const SHORT_LIST: usize = 4;
/// How many cells have their short lists copied together.
const CELLS_AT_ONCE: usize = 8;

/// Marks a list whose items are the numbers of subcells.
pub(super) enum Subcell {}

/// One grid at work on one block.
pub(super) struct Stages<'a> {
    pub view: &'a BroadPhaseView<'a>,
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
            self.find_cells_around::<L>(boxes, &past_reach);
        }
    }

    /// Lists the boxes within the reach whose centre's subcell is marked. Returns those that are past the reach.
    fn find_marked_subcells<L: Lanes>(&mut self, boxes: Boxes<'_>) -> RowSet {
        let view = self.view;
        let grid = self.grid;
        let subcells = &mut self.lists.subcells;
        L::enter(inlined!(move || {
            let boxes = boxes.trimmed();
            let mut rows_past_reach = RowSet::default();
            let locator = grid.locator();
            let reach = L::splat(view.reach(grid));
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

    /// Copies the lists of the boxes in some `rows`, which are past the reach.
    fn find_cells_around<L: Lanes>(&mut self, boxes: Boxes<'_>, rows: &RowSet) {
        L::enter(inlined!(|| {
            // If they are most of the block, packing them would cost more than it saves.
            let is_dense = rows.len() > boxes.len() / 2;
            let mut unpacked = (0..boxes.len()).step_by(L::WIDTH);
            let mut to_pack = rows.iter();
            loop {
                let (numbers, lanes, (center, half)) = if is_dense {
                    let Some(at) = unpacked.next() else { break };
                    (L::Ints::ramp(at), rows.lanes::<L>(at), boxes.load::<L>(at))
                } else {
                    let Some(first) = to_pack.next() else { break };
                    let mut numbers = [first as u32; MAX_WIDTH];
                    let mut count = 1;
                    for (number, row) in numbers[1..L::WIDTH].iter_mut().zip(&mut to_pack) {
                        *number = row as u32;
                        count += 1;
                    }
                    let numbers = L::Ints::load(&numbers);
                    (numbers, L::first_lanes(count), boxes.gather::<L>(numbers))
                };
                // A broad-phase layer of tiny colliders has a tiny reach, so many boxes get here that are nowhere near
                // it.
                if let near @ 1.. = lanes & L::bits(self.view.is_within(&Aabb::around_box(center, half))) {
                    self.list_cells_around(numbers, near, (center, half));
                }
            }
        }));
        self.drop_unmarked_cells_and_copy::<L>();
    }

    /// Lists the cells that some `lanes` of boxes cover. The high 16 bits of each listed row say which subcells of the
    /// cell the box covers. A box that is wider than [`WIDEST_SQUARE`] goes to the tree.
    #[inline(always)]
    fn list_cells_around<L: Lanes>(&mut self, rows: L::Ints, lanes: u32, (center, half): (Vec2<L>, Vec2<L>)) {
        const { assert!(WIDEST_SQUARE.pow(2) as usize * L::WIDTH <= BLOCK) };
        let grid = self.grid;
        let one = L::Ints::splat(1);
        let whole = L::Ints::splat(u32::MAX);
        let Square { first, last, is_small } = self.view.square(grid, center, half);
        let ([left, bottom], [right, top]) = (Lattice::cell(first), Lattice::cell(last));
        let small = L::bits(is_small);
        set_bits(lanes & !small).for_each(|lane| self.for_tree.insert_lanes(rows.spill()[lane] as usize, 1));

        if self.lists.subcells.spare() < WIDEST_SQUARE.pow(2) as usize * L::WIDTH {
            self.drop_unmarked_cells_and_copy::<L>();
        }
        let [from_left, from_bottom, to_right, to_top] = Lattice::bits_at_sides::<L>(first, last);
        let mut row = bottom;
        let mut from_below = from_bottom;
        while let in_row @ 1.. = lanes & small & !L::bits(L::ints_lt(top, row)) {
            let of_row = from_below & L::select_ints(L::ints_lt(row, top), whole, to_top);
            let mut column = left;
            let mut from_before = from_left;
            while let in_cell @ 1.. = in_row & !L::bits(L::ints_lt(right, column)) {
                let bits = of_row & from_before & L::select_ints(L::ints_lt(column, right), whole, to_right);
                self.lists.subcells.push_lanes(in_cell, bits << 16 | rows, grid.locator().first_subcell(column, row));
                column = column + one;
                from_before = whole;
            }
            row = row + one;
            from_below = whole;
        }
    }

    /// [`copy_lists`](Self::copy_lists) for the cells that [`list_cells_around`](Self::list_cells_around) has listed.
    fn drop_unmarked_cells_and_copy<L: Lanes>(&mut self) {
        let grid = self.grid;
        let cells = &mut self.lists.subcells;
        L::enter(inlined!(|| {
            cells.retain::<L>(inlined!(|group| L::bits(grid.has_marks::<L>(group.items, group.rows.vector() >> 16))));
            cells.rows[..cells.len].iter_mut().for_each(|row| *row &= 0xFFFF);
        }));
        self.copy_lists::<L>();
    }

    /// Turns the listed subcells into candidates.
    fn copy_lists<L: Lanes>(&mut self) {
        let Self { grid, lists: Search { subcells, candidates }, for_tree, sink, .. } = self;
        L::Narrow::enter(inlined!(|| {
            // Fetched in a loop of their own, the spans of a large level miss the cache together rather than in turn.
            // They overwrite the subcells, and the list then counts as empty.
            subcells.replace_items::<L::Narrow>(inlined!(|subcells| grid.cells(subcells)));
            subcells.replace_items::<L::Narrow>(inlined!(|cells| cells.gather(&grid.lists.spans)));
            let count = core::mem::take(&mut subcells.len);
            let pool = &grid.lists.pool[..];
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
                    if candidates.spare() < span.len() + READ_AHEAD {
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

/// Copies the lists of several cells with no branch between them, if all are short and the candidates have the
/// capacity.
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
