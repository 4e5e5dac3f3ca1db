//! What a sieve knows of the colliders that are not on the scene's chart, which are all if it has none.

use core::cell::Cell;
use core::marker::PhantomData;

use crate::geometry::{Disc, Vec2};
use crate::index::{Collector, Extent, MOST_NEAR, NearLists, Path, Scene, Search, Skip, TOO_MANY, Uncharted};
use crate::lanes::{Ints, Lanes, Quad, inlined};
use crate::pipeline::{Boxes, Candidates, STRIP};

pub(crate) enum Others<'a> {
    Few(&'a Uncharted),
    Many(&'a mut NearTable),
}

impl Others<'_> {
    /// Calls `work` with them. A table is made in place and lent, because one that is moved takes its room on the stack twice.
    #[inline(always)]
    pub fn with<R>(uncharted: &Uncharted, work: impl FnOnce(Others<'_>) -> R) -> R {
        let mut table;
        work(if uncharted.are_few {
            Others::Few(uncharted)
        } else {
            table = NearTable::new();
            Others::Many(&mut table)
        })
    }

    /// Where the circles from the place `at` of a strip on, which go to `end`, come near none.
    #[inline(always)]
    pub fn are_far<L: Lanes>(&self, at: usize, circle: Disc<L>, end: Vec2<L>) -> L::Mask {
        match self {
            Self::Few(uncharted) => uncharted.misses_way(circle, end),
            Self::Many(table) => L::is_zero(L::Ints::load(&table.counts[at..])),
        }
    }
}

/// Those that each circle of a strip comes near.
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
    const fn new() -> Self {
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

    /// Adds the lists of some `rows` to others.
    #[inline]
    pub fn copy_lists(&self, rows: impl Iterator<Item = usize>, to: &mut NearLists) {
        rows.for_each(|row| to.push(self.ids[row], self.counts[row]));
    }

    /// Searches for the first `rows` boxes. One that is large, and that only a tree could answer for, has too many.
    pub fn fill<L: Lanes>(&mut self, scene: &Scene<'_>, rows: usize) {
        let Self { columns, quads, ids, counts, search } = self;
        let [x, y, half_x, half_y] = columns.each_ref().map(|column| &column[..rows]);
        let counts = Cell::from_mut(&mut counts[..]).as_slice_of_cells();
        let mut noting = Noting { scene, quads, ids, counts, lanes: PhantomData::<L> };
        search.run_without::<L>(Skip::Charted, scene, Boxes { center: [x, y], half: [half_x, half_y] }, &mut noting);
    }
}

struct Noting<'a, L> {
    scene: &'a Scene<'a>,
    quads: &'a [Quad; STRIP],
    ids: &'a mut [[u32; MOST_NEAR]; STRIP],
    counts: &'a [Cell<u32>],
    lanes: PhantomData<L>,
}

impl<L: Lanes> Collector for Noting<'_, L> {
    fn collect(&mut self, candidates: &mut Candidates) {
        let quads = self.quads;
        self.scene.keep_near::<L>(
            candidates,
            inlined!(|rows| {
                let [x, y, half_x, half_y] = L::gather_quads(quads, rows);
                Extent::of_box(Vec2::new(x, y), Vec2::new(half_x, half_y))
            }),
        );
        let (counts, ids) = (&self.counts[..STRIP], &mut *self.ids);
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
