//! The few colliders whose bounds each moving circle of a block comes near.

use core::cell::Cell;
use core::marker::PhantomData;
use core::num::Wrapping;

use crate::geometry::Vec2;
use crate::index::{Collector, Extent, Features, Path, Scene, Search, Skip};
use crate::lanes::{Ints, Lanes, MAX_WIDTH, Quad, inlined};
use crate::pipeline::{Boxes, Candidates, RowList, STRIP};

/// The most that are noted for a circle: a quad's worth.
pub(crate) const MOST_NEAR: usize = 4;
/// The count of a circle for which the table is of no use.
const TOO_MANY: u32 = MOST_NEAR as u32 + 1;

#[repr(C, align(64))]
pub(crate) struct NearTable {
    /// The boxes around the circles' ways, as the columns `[x, y, half_x, half_y]` and as quads of the same.
    columns: [[f32; STRIP]; 4],
    quads: [Quad; STRIP],
    ids: [[u32; MOST_NEAR]; STRIP],
    counts: [u32; STRIP],
    search: Search,
}

impl NearTable {
    #[inline]
    pub const fn new() -> Self {
        Self { columns: [[0.0; _]; 4], quads: [[0.0; 4]; _], ids: [[0; _]; _], counts: [0; _], search: Search::new() }
    }

    /// Sets the boxes of the rows from `at` on.
    #[inline(always)]
    pub fn set_boxes<L: Lanes>(&mut self, at: usize, (center, half): (Vec2<L>, Vec2<L>)) {
        let fields = [center.x, center.y, half.x, half.y];
        for (column, field) in self.columns.iter_mut().zip(fields) {
            field.store(&mut column[at..]);
        }
        L::store_quads(fields, &mut self.quads[at..]);
        L::Ints::splat(0).store(&mut self.counts[at..]);
    }

    /// Finds the colliders near the first `rows` boxes. A row has too many if one of them has an `unwanted` feature, or if
    /// it is large and only a tree could tell.
    pub fn fill<L: Lanes>(&mut self, scene: &Scene<'_>, rows: usize, skip: Skip, unwanted: Features) {
        let Self { columns, quads, ids, counts, search } = self;
        let [x, y, half_x, half_y] = columns.each_ref().map(|column| &column[..rows]);
        let counts = Cell::from_mut(&mut counts[..]).as_slice_of_cells();
        let mut noting = Noting { scene, unwanted, quads, ids, counts, lanes: PhantomData::<L> };
        search.run_without::<L>(skip, scene, Boxes { center: [x, y], half: [half_x, half_y] }, &mut noting);
    }

    /// Where the rows from `at` on have nothing near.
    #[inline(always)]
    pub fn is_empty<L: Lanes>(&self, at: usize) -> L::Mask {
        L::ints_lt(L::Ints::load(&self.counts[at..]), L::Ints::splat(1))
    }
}

/// The colliders near each of a list of circles.
pub(crate) struct NearLists {
    ids: [[u32; MOST_NEAR]; RowList::CAPACITY + MAX_WIDTH],
    counts: [u32; RowList::CAPACITY + MAX_WIDTH],
    len: usize,
}

impl NearLists {
    #[inline]
    pub const fn new() -> Self {
        Self { ids: [[0; _]; _], counts: [0; _], len: 0 }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub fn clear(&mut self) {
        self.len = 0;
    }

    /// Adds the lists of some `rows` of a table.
    #[inline]
    pub fn extend(&mut self, table: &NearTable, rows: impl ExactSizeIterator<Item = usize>) {
        let places = self.len..self.len + rows.len();
        self.len = places.end;
        for ((ids, count), row) in self.ids[places.clone()].iter_mut().zip(&mut self.counts[places]).zip(rows) {
            (*ids, *count) = (table.ids[row], table.counts[row]);
        }
    }

    /// Adds the lists for the first `count` lanes of some boxes, as [`NearTable::fill`] would make them.
    #[inline(always)]
    pub fn look_up<L: Lanes>(
        &mut self,
        scene: &Scene<'_>,
        boxes: (Vec2<L>, Vec2<L>),
        count: usize,
        unwanted: Features,
    ) {
        let (near, counts) = near_lanes(scene, boxes, L::everywhere(true), unwanted);
        L::store_quads(near, bytemuck::cast_slice_mut(&mut self.ids[self.len..]));
        counts.store(&mut self.counts[self.len..]);
        self.len += count;
    }

    /// The ids in the lists from `at` on, and how many they are. Any others are those of colliders too, or 0. The lanes
    /// past the end repeat the last list.
    #[inline(always)]
    pub fn load<L: Lanes>(&self, at: usize) -> ([L; MOST_NEAR], L::Ints) {
        let (places, last) = (L::Ints::ramp(at), L::Ints::splat(self.len as u32 - 1));
        let is_present = L::ints_lt(places, last);
        let counts =
            L::select_ints(is_present, L::Ints::load(&self.counts[at..]), L::Ints::splat(self.counts[self.len - 1]));
        (L::gather_quads(bytemuck::cast_slice(&self.ids), L::select_ints(is_present, places, last)), counts)
    }
}

/// The ids near the box of each `active` lane, and how many they are. Any others are 0.
#[inline(always)]
pub(crate) fn near_lanes<L: Lanes>(
    scene: &Scene<'_>,
    boxes: (Vec2<L>, Vec2<L>),
    active: L::Mask,
    unwanted: Features,
) -> ([L; MOST_NEAR], L::Ints) {
    let (mut near, mut counts, mut spoilt) = ([L::zero(); MOST_NEAR], L::Ints::splat(0), L::everywhere(false));
    let unsure = scene.for_each_near(
        boxes,
        active,
        Skip::Nothing,
        None,
        inlined!(|ids, met, moves| {
            if moves {
                spoilt = spoilt | (met & scene.table.have::<L>(ids, unwanted));
            }
            let [first, second, third, _] = near;
            for (place, shifted) in near.iter_mut().zip([L::from_bits(ids), first, second, third]) {
                *place = L::select(met, shifted, *place);
            }
            counts = L::select_ints(met, counts + L::Ints::splat(1), counts);
        }),
    );
    (near, L::select_ints(unsure | spoilt, L::Ints::splat(TOO_MANY), counts))
}

struct Noting<'a, L> {
    scene: &'a Scene<'a>,
    unwanted: Features,
    quads: &'a [Quad; STRIP],
    ids: &'a mut [[u32; MOST_NEAR]; STRIP],
    counts: &'a [Cell<u32>],
    lanes: PhantomData<L>,
}

impl<L: Lanes> Collector for Noting<'_, L> {
    fn collect(&mut self, candidates: &mut Candidates) {
        let (scene, quads, counts, ids) = (self.scene, self.quads, &self.counts[..STRIP], &mut *self.ids);
        scene.keep_near::<L>(
            candidates,
            inlined!(|rows| {
                let [x, y, half_x, half_y] = L::gather_quads(quads, rows);
                Extent::of_box(Vec2::new(x, y), Vec2::new(half_x, half_y))
            }),
        );
        if scene.table.has(self.unwanted) {
            let pairs = candidates.rows.iter().zip(&candidates.items[..candidates.len]);
            pairs
                .filter(|&(_, &id)| scene.table.have::<f32>(Wrapping(id), self.unwanted))
                .for_each(|(&row, _)| counts[row as usize].set(TOO_MANY));
        }
        for (row, id) in candidates.take() {
            // A box that is past the reach finds a collider in several cells. One that repeats keeps its place.
            let (count, ids) = (&counts[row as usize], &mut ids[row as usize]);
            let last = count.get().wrapping_sub(1);
            let place = last.wrapping_add(u32::from((count.get() == 0) | (ids[last as usize % MOST_NEAR] != id)));
            ids[place as usize % MOST_NEAR] = id;
            count.set((place + 1).min(TOO_MANY));
        }
    }

    fn path(&self, row: usize) -> Option<Path> {
        let [x, y, half_x, half_y] = self.quads[row];
        if self.scene.is_small(Vec2::new(half_x, half_y)) {
            return Some(Path {
                start: [x, y],
                velocity: [0.0; 2],
                radius: half_x.max(half_y),
                duration: self.scene.dt,
            });
        }
        self.counts[row].set(TOO_MANY);
        None
    }
}
