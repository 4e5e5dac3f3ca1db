//! Working out the rooms and walls of a patch of cells.
//!
//! Each collider near the patch is given the cells that it covers. An open cell grows a block of open cells, a side at a
//! time. The block's sides then become coordinates: its right side is the leftmost edge of all the colliders that start
//! in later columns, and so on. A collider that covers none of the block's cells starts after it or ends before it on
//! some axis, so it is outside the room, however roughly the cells were given out. And where tiles line up, the side is
//! their face to the bit.

use core::num::Wrapping;

use super::{FLOOR, FLOOR_SHORTFALL, RANGE, RoomPages, Rooms, Tiling, is_plain};
use crate::index::margins::NOWHERE;
use crate::index::store::Store;
use crate::index::tree::Tree;
use crate::lanes::{Lanes, Quad};

/// A collider covers the cells that it reaches further into than this share of one.
const OVERHANG: f32 = 1.0 / 32.0;
/// Rooms end this share of a cell short of their range, which is more than the overhang and its rounding. So whatever
/// reaches into a room covers a cell within its range.
const SHORTFALL: f32 = 1.0 / 8.0;
/// Beyond this many cells from zero, that rounding is too coarse, and no cell has a room.
const FURTHEST: u32 = 1 << 17;
/// A collider that is no wall is padded by this share of a cell and of its coordinates. That is more than its skin, so
/// the exact rules for the faces of walls are safe for it too.
const PADDING: [f32; 2] = [1.0 / 64.0, 16.0 * f32::EPSILON];

/// The most cells along a side of a patch, and of the window that reaches [`RANGE`] beyond it.
const PATCH: usize = RoomPages::SIDE as usize;
const WINDOW: usize = PATCH + 2 * RANGE as usize;

/// The colliders that the rooms are about.
pub(in crate::index) struct Source<'a> {
    pub store: &'a Store,
    pub tree: &'a Tree,
    /// Which of the tree's colliders count, if not all.
    pub counts: Option<&'a dyn Fn(u32) -> bool>,
}

/// A collider as the rooms see it.
pub(super) struct Footprint {
    pub bounds: Quad,
    is_wall: bool,
}

/// The columns and rows from the first to the last.
#[derive(Clone, Copy)]
pub(super) struct Patch {
    pub first: [u32; 2],
    last: [u32; 2],
}

impl Patch {
    #[inline]
    pub fn grown(self, by: u32) -> Self {
        Self { first: self.first.map(|first| first - by), last: self.last.map(|last| last + by) }
    }

    #[inline]
    pub fn page_count(self) -> u64 {
        let pages = |axis: usize| u64::from(self.last[axis] / RoomPages::SIDE - self.first[axis] / RoomPages::SIDE + 1);
        pages(0) * pages(1)
    }

    /// The whole pages that these cells are in.
    #[inline]
    pub fn pages(self) -> impl Iterator<Item = Self> {
        Self {
            first: self.first.map(|first| first & !(RoomPages::SIDE - 1)),
            last: self.last.map(|last| last | (RoomPages::SIDE - 1)),
        }
        .patches()
    }

    #[inline]
    fn patches(self) -> impl Iterator<Item = Self> {
        let mut next = self.first;
        core::iter::from_fn(move || {
            let first = Some(next).filter(|next| next[1] <= self.last[1])?;
            let last = [0, 1].map(|axis| (first[axis] + PATCH as u32 - 1).min(self.last[axis]));
            next = if last[0] < self.last[0] { [last[0] + 1, first[1]] } else { [self.first[0], last[1] + 1] };
            Some(Self { first, last })
        })
    }
}

/// What is in the cells around a patch. Columns and rows count from its corner.
struct Window {
    /// For each row a bit for each covered column, and for each column a bit for each covered row.
    rows: [u32; WINDOW],
    columns: [u32; WINDOW],
    /// For each row, the cells that cannot be walls: more than one collider covers them, or one that is no wall.
    mixed: [u32; WINDOW],
    /// For each cell, the last collider to cover it.
    covering: [[u32; WINDOW]; WINDOW],
    /// For each axis and line, the highest edge of what ends before the line, and the lowest of what starts after it.
    behind: [[f32; WINDOW + 1]; 2],
    ahead: [[f32; WINDOW + 1]; 2],
}

impl Rooms {
    #[inline]
    pub(super) fn footprint(&self, store: &Store, id: u32) -> Footprint {
        let bounds @ [min_x, min_y, max_x, max_y] = store.bounds(id);
        // A thinner one could lie on the border between two rooms, and be in neither.
        let is_thick = (max_x - min_x >= self.pitch[0] * SHORTFALL) & (max_y - min_y >= self.pitch[1] * SHORTFALL);
        let is_wall = is_thick & is_plain(store.features(id));
        Footprint { bounds: if is_wall { bounds } else { self.padded(bounds) }, is_wall }
    }

    #[inline]
    pub(super) fn cells_of(&self, &Footprint { bounds: [min_x, min_y, max_x, max_y], .. }: &Footprint) -> Patch {
        let [dx, dy] = self.pitch.map(|pitch| pitch * OVERHANG);
        let [low, high] =
            [[min_x + dx, min_y + dy], [max_x - dx, max_y - dy]].map(|corner| self.tiling.cell::<f32>(corner.into()));
        Patch { first: [0, 1].map(|k| low[k].0.min(high[k].0)), last: [0, 1].map(|k| low[k].0.max(high[k].0)) }
    }

    /// Brings up to date every cell whose room or wall a collider in `cells` can reach into.
    pub(super) fn survey_around(&mut self, cells: Patch, source: &Source<'_>) {
        cells.grown(RANGE).patches().for_each(|patch| self.survey(patch, source));
    }

    pub(super) fn survey(&mut self, patch: Patch, source: &Source<'_>) {
        let size = [0, 1].map(|axis| (patch.last[axis] - patch.first[axis]) as usize + 1);
        // For each axis and cell, the least and the greatest coordinate that its room may have.
        let limits: [[[f32; 2]; PATCH]; 2] = [0, 1].map(|axis| {
            let reach = self.pitch[axis] * (RANGE as f32 + 0.5 - SHORTFALL);
            core::array::from_fn(|at| {
                [-reach, reach].map(|reach| self.tiling.middle(patch.first[axis] + at as u32, axis) + reach)
            })
        });
        let around = [limits[0][0][0], limits[1][0][0], limits[0][size[0] - 1][1], limits[1][size[1] - 1][1]];
        let window = &mut Window::new();
        self.fill(window, patch.grown(RANGE), self.padded(around), source);

        let is_near = patch.first.iter().all(|&cell| Tiling::from_zero(cell).unsigned_abs() < FURTHEST);
        for (row, column) in (0..size[1]).flat_map(|row| (0..size[0]).map(move |column| (row, column))) {
            let [x, y] = [column, row].map(|at| at + RANGE as usize);
            let limit = [limits[0][column][0], limits[1][row][0], limits[0][column][1], limits[1][row][1]];
            let first = [patch.first[0] + column as u32, patch.first[1] + row as u32];
            let cell = self.first_cell(Patch { first, last: first });
            debug_assert!(cell >= RoomPages::CELLS, "the void page was surveyed");
            (self.boxes[cell], self.owners[cell]) = if !is_near {
                (NOWHERE, 0)
            } else if window.rows[y] >> x & 1 == 0 {
                let room = intersection(window.room(x, y), limit);
                (room, self.floors(window, [x, y], &room, limit, source.store))
            } else {
                (window.wall(x, y, limit, source.store).unwrap_or(NOWHERE), window.covering[y][x])
            };
        }
    }

    /// The sides of an open cell's `room` that are a wall along the whole cell, with the id for their material.
    #[inline]
    fn floors(&self, window: &Window, [x, y]: [usize; 2], room: &Quad, limit: Quad, store: &Store) -> u32 {
        let (mut sides, mut owner) = (0, None);
        // Particles mostly lie on the sides across y, so those choose the material.
        for (side, [column, row]) in [(1, [x, y - 1]), (3, [x, y + 1]), (0, [x - 1, y]), (2, [x + 1, y])] {
            let Some(wall) =
                (window.rows[row] >> column & 1 == 1).then(|| window.wall(column, row, limit, store)).flatten()
            else {
                continue;
            };
            let (along, id) = (1 - side % 2, window.covering[row][column]);
            let (middle, half) = (limit[along].midpoint(limit[along + 2]), self.pitch[along] * (0.5 - FLOOR_SHORTFALL));
            // A wall's edges are stored with the far ones first, so this is its face toward the room.
            let is_floor = wall[side] == room[side] && wall[along + 2] <= middle - half && middle + half <= wall[along];
            if is_floor && store.have_same_material(*owner.get_or_insert(id), id) {
                sides |= FLOOR << side;
            }
        }
        sides | owner.unwrap_or(0)
    }

    #[inline]
    pub(super) fn first_cell(&self, cells: Patch) -> usize {
        self.pages.cell(Wrapping(cells.first[0]), Wrapping(cells.first[1])).0 as usize
    }

    /// Puts the colliders that reach into `bounds` into a window of `cells`.
    fn fill(&self, window: &mut Window, cells: Patch, bounds: Quad, source: &Source<'_>) {
        let meets = |other: Quad| {
            (other[0] <= bounds[2]) & (other[1] <= bounds[3]) & (bounds[0] <= other[2]) & (bounds[1] <= other[3])
        };
        source.tree.visit(
            |entry| meets(entry.bounds),
            |entry| {
                if source.counts.is_none_or(|counts| counts(entry.child)) {
                    let footprint = self.footprint(source.store, entry.child);
                    let Patch { first, last } = self.cells_of(&footprint);
                    let inside = |corner: [u32; 2]| {
                        [0, 1].map(|k| (corner[k].max(cells.first[k]).min(cells.last[k]) - cells.first[k]) as usize)
                    };
                    window.add(entry.child, &footprint, inside(first), inside(last));
                }
            },
        );
        for (axis, line) in (0..2).flat_map(|axis| (0..WINDOW).map(move |line| (axis, line))) {
            let (behind, ahead) = (&mut window.behind[axis], &mut window.ahead[axis]);
            behind[line + 1] = behind[line + 1].larger(behind[line]);
            ahead[WINDOW - 1 - line] = ahead[WINDOW - 1 - line].smaller(ahead[WINDOW - line]);
        }
    }

    fn padded(&self, bounds: Quad) -> Quad {
        let magnitude = bounds.iter().fold(0.0, |most, edge| edge.abs().larger(most));
        let padding = self.longer_side() * PADDING[0] + magnitude * PADDING[1];
        [bounds[0] - padding, bounds[1] - padding, bounds[2] + padding, bounds[3] + padding]
    }
}

impl Window {
    fn new() -> Self {
        let (behind, ahead) = ([[f32::NEG_INFINITY; _]; 2], [[f32::INFINITY; _]; 2]);
        Self { rows: [0; _], columns: [0; _], mixed: [0; _], covering: [[0; _]; _], behind, ahead }
    }

    #[inline]
    fn add(&mut self, id: u32, footprint: &Footprint, first: [usize; 2], last: [usize; 2]) {
        let mut cover = |column: usize, row: usize| {
            self.mixed[row] |= 1 << column & if footprint.is_wall { self.rows[row] } else { u32::MAX };
            self.rows[row] |= 1 << column;
            self.columns[column] |= 1 << row;
            self.covering[row][column] = id;
        };
        // A tile covers one cell, and is spared the loops.
        if first == last {
            cover(first[0], first[1]);
        } else {
            (first[1]..=last[1]).for_each(|row| (first[0]..=last[0]).for_each(|column| cover(column, row)));
        }
        for axis in 0..2 {
            let (behind, ahead) = (&mut self.behind[axis][last[axis] + 1], &mut self.ahead[axis][first[axis]]);
            (*behind, *ahead) = (footprint.bounds[axis + 2].larger(*behind), footprint.bounds[axis].smaller(*ahead));
        }
    }

    /// The room of an open cell. The sides take turns to grow, so that none is starved by the others.
    #[inline]
    fn room(&self, x: usize, y: usize) -> Quad {
        let [mut left, mut bottom, mut right, mut top] = [x, y, x, y];
        for _ in 0..RANGE {
            let up = run(bottom, top);
            left -= usize::from(self.columns[left - 1] & up == 0);
            right += usize::from(self.columns[right + 1] & up == 0);
            let across = run(left, right);
            bottom -= usize::from(self.rows[bottom - 1] & across == 0);
            top += usize::from(self.rows[top + 1] & across == 0);
        }
        self.between(left, bottom, right, top)
    }

    /// The wall of a covered cell, if it has one and an open neighbour.
    #[inline]
    fn wall(&self, x: usize, y: usize, limit: Quad, store: &Store) -> Option<Quad> {
        let covered = [self.rows[y] >> (x - 1), self.rows[y - 1] >> x, self.rows[y] >> (x + 1), self.rows[y + 1] >> x];
        if (covered.iter().fold(1, |all, bit| all & bit) | self.mixed[y] >> x) & 1 == 1 {
            return None;
        }
        // Toward an open neighbour the wall ends in the collider's own face. Toward any other it ends before the next.
        let (own, unshared) = (store.bounds(self.covering[y][x]), intersection(self.between(x, y, x, y), limit));
        let [min_x, min_y, max_x, max_y] = intersection(
            own,
            core::array::from_fn(|side| if covered[side] & 1 == 1 { unshared[side] } else { own[side] }),
        );
        (min_x < max_x && min_y < max_y).then_some([max_x, max_y, min_x, min_y])
    }

    /// The box between all the colliders that cover none of some cells.
    #[inline]
    fn between(&self, left: usize, bottom: usize, right: usize, top: usize) -> Quad {
        [self.behind[0][left], self.behind[1][bottom], self.ahead[0][right + 1], self.ahead[1][top + 1]]
    }
}

/// The bits from `first` to `last`.
#[inline]
fn run(first: usize, last: usize) -> u32 {
    (2 << last) - (1 << first)
}

#[inline]
fn intersection(a: Quad, b: Quad) -> Quad {
    [a[0].larger(b[0]), a[1].larger(b[1]), a[2].smaller(b[2]), a[3].smaller(b[3])]
}
