//! Working out the empty boxes, windows and names of a patch of cells.
//!
//! Each box starts as the whole range of its cell, and every *solid* that reaches into it cuts a side off. A solid is a
//! run of tiles or any other collider. The first pass names the two solids that are nearest to each cell, and the
//! second makes the cuts, of which the named solids make none in the window. Both take one solid at a time, against a
//! vector of cells.
//!
//! Any choice of names and of sides gives true facts, so the choices here only decide how useful those are.

use core::cell::Cell;
use core::ops::Range;

use super::cut::{Choice, Outline, Shape, straight_cuts};
use super::reader::page_key;
use super::ticks::{CellRange, PackedBox, RANGE};
use super::{CellPages, CellTable, Name, Source};
use crate::Backend;
use crate::geometry::{Aabb, Vec2};
use crate::index::Features;
use crate::lanes::{Ints, Kernel, Lanes, inlined};
use crate::memory::ShortList;

const SIDE: usize = CellPages::SIDE as usize;
/// The number of a solid fits in the low bits of its distance. A patch that has more is halved.
const MAX_SOLIDS: usize = 128;
/// One of at most so many cells is not halved again, and knows nothing.
const MIN_HALVED_CELLS: u64 = 16;

/// A run of tiles, as far as it is near the patch, or any other collider.
#[derive(Clone, Copy, Default)]
struct Solid {
    bounds: Aabb,
    /// The ids of its first tile and its last.
    first: u32,
    last: u32,
    axis: u8,
}

type Solids = ShortList<Solid, MAX_SOLIDS>;

impl CellTable {
    /// Bakes a `patch` of the cells of one page.
    pub(super) fn bake(&mut self, patch: CellRange, source: &Source<'_>) {
        let mut solids = Solids::default();
        if self.find_solids(patch, source, &mut solids) {
            return Backend::detect().dispatch(Bake { table: self, patch, solids: &solids, source });
        }
        if patch.len() > MIN_HALVED_CELLS {
            return patch.halves().into_iter().for_each(|half| self.bake(half, source));
        }
        self.forget(self.index_of(patch), patch.columns(), patch.rows());
    }

    /// Makes some `columns` and `rows` of a page know nothing, from the cell at the index `first` on.
    pub(super) fn forget(&mut self, first: usize, columns: usize, rows: usize) {
        for first in (first..).step_by(SIDE).take(rows) {
            self.empty_boxes[first..][..columns].fill([PackedBox::NOTHING; 2]);
            self.windows[first..][..columns].fill([PackedBox::NOTHING, 0, 0, 0]);
        }
    }

    /// Lists the solids within the range of a patch, and returns whether they all fit.
    fn find_solids(&self, patch: CellRange, source: &Source<'_>, solids: &mut Solids) -> bool {
        let Source { store, tree, links } = source;
        let in_cells = Aabb { min: patch.first.middle(), max: patch.last.middle() }.grown(RANGE);
        let near = Aabb { min: in_cells.min * self.cell_size(), max: in_cells.max * self.cell_size() };
        let all_fit = Cell::new(true);
        let mut add_run = |first: u32| {
            let mut bounds = store.bounds(first);
            let axis = links.axis_of(first);
            let follows_another = bounds.min[axis] >= near.min[axis] && links.previous_in_run(first, axis).is_some();
            if follows_another || !bounds.meets(&near) || self.oversized.contains(&first) {
                return;
            }
            let mut last = first;
            while let Some(next) = links.next_in_run(last, axis).filter(|_| bounds.max[axis] <= near.max[axis]) {
                last = next;
                bounds.max = store.bounds(next).max;
            }
            if solids.len() == MAX_SOLIDS {
                return all_fit.set(false);
            }
            solids.push(Solid { bounds, first, last, axis: axis as u8 });
        };
        tree.visit(|entry| all_fit.get() & entry.bounds.meets(&near), |entry| add_run(entry.child));
        all_fit.get()
    }
}

struct Bake<'a> {
    table: &'a mut CellTable,
    patch: CellRange,
    solids: &'a [Solid],
    source: &'a Source<'a>,
}

/// A vector of the cells of a row, while they are baked. Lengths are in cells, from the middle of each.
#[derive(Clone, Copy)]
struct Cells<L: Lanes> {
    empty_boxes: [Aabb<L>; 2],
    window: Aabb<L>,
    /// The two nearest solids so far, the nearer first.
    nearest: [Named<L>; 2],
}

#[derive(Clone, Copy)]
struct Named<L: Lanes> {
    /// A measure of the distance, with the number of the solid in its low bits.
    key: L,
    name: Name<L>,
}

impl<L: Lanes> Named<L> {
    #[inline(always)]
    fn select(mask: L::Mask, yes: Self, no: Self) -> Self {
        Self { key: L::select(mask, yes.key, no.key), name: Name::select(mask, yes.name, no.name) }
    }

    #[inline(always)]
    fn is(self, number: usize) -> L::Mask {
        let numbers = self.key.to_bits() & L::Ints::splat(MAX_SOLIDS as u32 - 1);
        L::is_zero(numbers - L::Ints::splat(number as u32)) & self.name.is_present()
    }
}

impl Kernel for Bake<'_> {
    type Output = ();

    fn run<L: Lanes>(self) {
        if const { L::Rare::WIDTH == 1 } {
            self.in_lanes::<L::Rare, SIDE>()
        } else if const { L::Rare::WIDTH == 4 } {
            self.in_lanes::<L::Rare, { SIDE / 4 }>()
        } else {
            self.in_lanes::<L::Rare, { SIDE / 8 }>()
        }
    }
}

impl Bake<'_> {
    /// A row of a page is `VECTORS` vectors.
    fn in_lanes<L: Lanes, const VECTORS: usize>(mut self) {
        L::enter(inlined!(|| {
            let whole_range = Aabb::of_points(Vec2::zero(), Vec2::zero()).grown(L::splat(RANGE));
            let unnamed = Named { key: L::splat(f32::INFINITY), name: Name::nothing() };
            let unbaked = Cells { empty_boxes: [whole_range; 2], window: whole_range, nearest: [unnamed; 2] };
            // The compiler takes a second to work out what becomes of so many known values.
            let mut rows = [[core::hint::black_box(unbaked); VECTORS]; SIDE];
            for (number, solid) in self.solids.iter().enumerate() {
                self.offer_name::<L, VECTORS>(number, solid, &mut rows);
            }
            for (number, solid) in self.solids.iter().enumerate() {
                self.cut::<L, VECTORS>(number, solid, &mut rows);
            }
            self.write::<L, VECTORS>(&rows);
        }));
    }

    /// Names a solid in the cells that have no two nearer ones. It also makes the cuts that leave no choice, so that no
    /// later one gives up a side for a solid that is behind this one.
    #[inline(always)]
    fn offer_name<L: Lanes, const VECTORS: usize>(
        &self,
        number: usize,
        solid: &Solid,
        rows: &mut [[Cells<L>; VECTORS]],
    ) {
        let names = self.names_along(solid);
        self.for_each_near(
            solid,
            rows,
            inlined!(|cells, row, column, outline| {
                let bits = if solid.axis == 0 { L::Ints::load(&names[column..]) } else { L::Ints::splat(names[row]) };
                let name = Name::<L>::from_bits(bits);
                let measure =
                    (outline.squared_gap() + L::splat(1.0)).to_bits() & L::Ints::splat(!(MAX_SOLIDS as u32 - 1));
                let offered = Named { key: L::from_bits(measure | L::Ints::splat(number as u32)), name };
                let is_eligible = name.is_present() & outline.is_in_range();
                // If the compiler saw that most lanes keep their values, it would use masked stores, which are slow.
                let Cells { nearest: [first, second], window, .. } = *core::hint::black_box(&*cells);
                let beats_first = is_eligible & offered.key.lt(first.key);
                let beats_second = is_eligible & offered.key.lt(second.key);
                cells.nearest = [
                    Named::select(beats_first, offered, first),
                    Named::select(beats_first, first, Named::select(beats_second, offered, second)),
                ];
                if outline.tangent.is_none() {
                    let kept = straight_cuts(&outline.bounds);
                    cells.empty_boxes[0] = cells.empty_boxes[0].intersection(&kept);
                    cells.window = Aabb::select(name.is_present(), &window, &window.intersection(&kept));
                }
            }),
        );
    }

    /// Cuts a solid out of each empty box, and out of each window that does not name it.
    #[inline(always)]
    fn cut<L: Lanes, const VECTORS: usize>(&self, number: usize, solid: &Solid, rows: &mut [[Cells<L>; VECTORS]]) {
        self.for_each_near(
            solid,
            rows,
            inlined!(|cells, _, _, outline| {
                let [first, second] = cells.nearest;
                let is_named = first.is(number) | second.is(number);
                // The lanes take a named run to be endless, so the window must end where the run does.
                let name = Name::select(first.is(number), first.name, second.name);
                let along_run = name.replace_open_sides(&cells.window, &cells.window.intersection(&outline.bounds));
                let ([best, other], all) = (&cells.empty_boxes, L::everywhere(true));
                cells.window = Aabb::select(
                    is_named,
                    &along_run,
                    &outline.cut_from(&cells.window, !is_named, Choice::Around(best)),
                );
                cells.empty_boxes = [
                    outline.cut_from(best, all, Choice::Best),
                    outline.cut_from(other, all, Choice::RunnerUp(first.is(number))),
                ];
            }),
        );
    }

    /// Calls `visit` with each vector of cells near a solid, its row and first column, and the solid as they see it.
    #[inline(always)]
    fn for_each_near<L: Lanes, const VECTORS: usize>(
        &self,
        solid: &Solid,
        rows: &mut [[Cells<L>; VECTORS]],
        mut visit: impl FnMut(&mut Cells<L>, usize, usize, &Outline<L>),
    ) {
        let (store, cell_size) = (self.source.store, self.table.cell_size());
        let is_box = !store.features(solid.first).has(Features::ROTATED | Features::ROUNDED);
        // A box has no use for this. But the compiler multiplies by it ahead of the test, and the stray bits of a `None`
        // are often subnormal floats, which are slow on Intel's processors.
        let shape = Shape::new(&store.shape(solid.first), solid.bounds, cell_size);
        let bounds = Aabb::splat(Aabb { min: solid.bounds.min.over(cell_size), max: solid.bounds.max.over(cell_size) });
        let first = self.patch.first.middle();
        let (columns, near_rows) = self.lines_near(solid);
        for vector in columns.start / L::WIDTH..columns.end.div_ceil(L::WIDTH) {
            let x = L::splat(first.x) + L::from_ints(L::Ints::ramp(vector * L::WIDTH));
            for (row, cells) in near_rows.clone().zip(rows.iter_mut().skip(near_rows.start)) {
                let middle = Vec2::new(x, L::splat(first.y + row as f32));
                let outline = Outline::new(&bounds, if is_box { None } else { Some(&shape) }, middle, cell_size);
                visit(&mut cells[vector], row, vector * L::WIDTH, &outline);
            }
        }
    }

    /// The columns and the rows of the patch that are within the range of a solid.
    #[inline]
    fn lines_near(&self, solid: &Solid) -> (Range<usize>, Range<usize>) {
        let CellRange { first, last } = self.table.ticks.cells_near(solid.bounds).intersection(self.patch);
        let lines =
            |origin: u32, first: u32, last: u32| (first - origin) as usize..(last + 1).saturating_sub(origin) as usize;
        (lines(self.patch.first.column, first.column, last.column), lines(self.patch.first.row, first.row, last.row))
    }

    /// For each line of cells across a run, the name of the tile that is nearest to it, or nothing if that is hidden.
    #[inline]
    fn names_along(&self, solid: &Solid) -> [u32; SIDE] {
        let Source { store, links, .. } = self.source;
        let axis = usize::from(solid.axis);
        let name = |id| {
            if links.is_hidden(id) { 0 } else { Name::bits_of_tile(id, axis, id != solid.first, id != solid.last) }
        };
        let mut names = [name(solid.first); SIDE];
        let mut id = solid.first;
        let lines = if solid.first == solid.last { 0 } else { [self.patch.columns(), self.patch.rows()][axis] };
        for (line, slot) in names[..lines].iter_mut().enumerate() {
            let middle = (self.patch.first.middle()[axis] + line as f32) * self.table.cell_size();
            while id != solid.last && store.bounds(id).max[axis] < middle {
                id = links.next(id, axis);
            }
            *slot = name(id);
        }
        names
    }

    #[inline(always)]
    fn write<L: Lanes, const VECTORS: usize>(&mut self, rows: &[[Cells<L>; VECTORS]]) {
        let (first, columns) = (self.table.index_of(self.patch), self.patch.columns());
        let [column, row] = self.patch.first.wrapped();
        let key = L::from_bits(L::Ints::splat(page_key(column, row).0));
        for (row, vectors) in rows[..self.patch.rows()].iter().enumerate() {
            let (mut best, mut other, mut windows) = ([0; SIDE], [0; SIDE], [[0.0; 4]; SIDE]);
            for (vector, cells) in vectors[..columns.div_ceil(L::WIDTH)].iter().enumerate() {
                PackedBox::of_empty_box(&cells.empty_boxes[0]).store(&mut best[vector * L::WIDTH..]);
                PackedBox::of_empty_box(&cells.empty_boxes[1]).store(&mut other[vector * L::WIDTH..]);
                let window = L::from_bits(PackedBox::of_window(&cells.window));
                let [first, second] = cells.nearest;
                let words = [window, L::from_bits(first.name.to_bits()), L::from_bits(second.name.to_bits()), key];
                L::store_quads(words, &mut windows[vector * L::WIDTH..]);
            }
            let cells = first + row * SIDE..first + row * SIDE + columns;
            for (pair, (best, other)) in
                self.table.empty_boxes[cells.clone()].iter_mut().zip(best.into_iter().zip(other))
            {
                *pair = [best, other];
            }
            self.table.windows[cells].copy_from_slice(bytemuck::cast_slice(&windows[..columns]));
        }
    }
}
