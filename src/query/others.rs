//! What a sieve knows of the colliders that are not on the scene's chart, which are all if it has none.

use core::cell::Cell;
use core::marker::PhantomData;

use crate::geometry::{Disc, Vec2};
use crate::index::{
    Collector, Extent, GroundMap, MOST_NEAR, NearLists, Path, Scene, Search, Skip, TOO_MANY, Uncharted,
};
use crate::lanes::{Ints, Lanes, Listed, Quad, inlined};
use crate::pipeline::{Boxes, Candidates, STRIP};

pub(crate) enum Others<'a> {
    /// The sieve tests their bounds as it goes.
    Few(&'a Uncharted),
    /// For each circle of a strip, its place on the map, and after the search whether that is marked.
    Mapped(&'a Uncharted, &'a GroundMap, &'a mut [u32; STRIP]),
    Many(&'a mut NearTable),
}

impl Others<'_> {
    /// Calls `work` with them. A table is made in place and lent, because one that is moved takes its room on the stack twice.
    #[inline(always)]
    pub fn with<R>(uncharted: &Uncharted, work: impl FnOnce(Others<'_>) -> R) -> R {
        let (mut places, mut table);
        work(if let Some(map) = &uncharted.map {
            places = [0; _];
            Others::Mapped(uncharted, map, &mut places)
        } else if uncharted.are_few {
            Others::Few(uncharted)
        } else {
            table = NearTable::new();
            Others::Many(&mut table)
        })
    }

    /// Whether the sieve of each strip must follow [`set_boxes`](Self::set_boxes) and [`search`](Self::search).
    #[inline(always)]
    pub fn need_search(&self) -> bool {
        !matches!(self, Self::Few(_))
    }

    /// Takes the boxes around the ways of the circles from the place `at` of a strip on.
    #[inline(always)]
    pub fn set_boxes<L: Lanes>(&mut self, at: usize, (center, half): (Vec2<L>, Vec2<L>)) {
        match self {
            Self::Few(_) => {}
            Self::Mapped(uncharted, map, places) => {
                let (mut place, too_large) = (map.place(center), map.is_too_large(half.max_norm()));
                if L::any(too_large) {
                    let met = too_large & uncharted.meets(&Extent::of_box(center, half));
                    place = L::select_ints(met, L::Ints::splat(GroundMap::MARKED), place);
                }
                place.store(&mut places[at..]);
            }
            Self::Many(table) => table.set_boxes(at, center, half),
        }
    }

    /// Looks for them near the first `rows` boxes.
    pub fn search<L: Lanes>(&mut self, scene: &Scene<'_>, rows: usize) {
        match self {
            Self::Few(_) => {}
            Self::Mapped(_, map, places) => L::enter(inlined!(|| {
                for places in places.chunks_exact_mut(L::WIDTH).take(rows.div_ceil(L::WIDTH)) {
                    let marked = map.is_marked::<L>(Listed::new(places));
                    L::select_ints(marked, L::Ints::splat(1), L::Ints::splat(0)).store(places);
                }
            })),
            Self::Many(table) => table.fill::<L>(scene, rows),
        }
    }

    /// Where the circles from the place `at` of a strip on, which go to `end`, come near none.
    #[inline(always)]
    pub fn are_far<L: Lanes>(&self, at: usize, circle: Disc<L>, end: Vec2<L>) -> L::Mask {
        let near = match self {
            Self::Few(uncharted) => return uncharted.misses_way(circle, end),
            Self::Mapped(.., marked) => &**marked,
            Self::Many(table) => &table.counts,
        };
        L::is_zero(L::Ints::load(&near[at..]))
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
    fn set_boxes<L: Lanes>(&mut self, at: usize, center: Vec2<L>, half: Vec2<L>) {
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
    fn fill<L: Lanes>(&mut self, scene: &Scene<'_>, rows: usize) {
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
