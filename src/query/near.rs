//! The colliders whose bounds the box around a moving circle comes near.

use core::cell::Cell;
use core::marker::PhantomData;

use crate::geometry::Vec2;
use crate::index::{Collector, Extent, FEW_OTHERS, Features, Path, Scene, Search, Skip};
use crate::lanes::{Ints, Lanes, Quad, inlined, splats};
use crate::memory::ShortList;
use crate::pipeline::{Boxes, Candidates, STRIP};

/// The most that are noted for a circle: a quad's worth.
const MOST_NEAR: usize = 4;

/// The colliders near a box, for each lane.
#[derive(Clone, Copy)]
pub(crate) struct NearList<L: Lanes> {
    /// Those past the count are 0.
    ids: [L::Ints; MOST_NEAR],
    count: L::Ints,
    /// Where the list is complete.
    pub known: L::Mask,
}

impl<L: Lanes> NearList<L> {
    /// For the `active` lanes. A list that would have a mover with an `unwanted` feature is not known.
    #[inline(always)]
    pub fn new(scene: &Scene<'_>, boxes: (Vec2<L>, Vec2<L>), active: L::Mask, unwanted: Features) -> Self {
        let (mut near, mut count, mut known) = ([L::Ints::splat(0); MOST_NEAR], L::Ints::splat(0), active);
        let unsure = scene.for_each_near(
            boxes,
            active,
            Skip::Nothing,
            inlined!(|ids, met, moves| {
                if moves {
                    known = known & !(met & scene.table.have::<L>(ids, unwanted));
                }
                let [first, second, third, fourth] = near;
                near = [
                    L::select_ints(met, ids, first),
                    L::select_ints(met, first, second),
                    L::select_ints(met, second, third),
                    L::select_ints(met, third, fourth),
                ];
                count = L::select_ints(met, count + L::Ints::splat(1), count);
            }),
        );
        Self { ids: near, count, known: known & !unsure & L::ints_lt(count, L::Ints::splat(MOST_NEAR as u32 + 1)) }
    }

    /// The ids in a `place` of the lists, and which of some `lanes` have one there. `None` if none has.
    #[inline(always)]
    pub fn get(&self, place: usize, lanes: L::Mask) -> Option<(L::Ints, L::Mask)> {
        let present = lanes & L::ints_lt(L::Ints::splat(place as u32), self.count);
        if L::any(present) { Some((*self.ids.get(place)?, present)) } else { None }
    }

    /// The first ids, and where a list is known to have no other.
    #[inline(always)]
    pub fn single(&self) -> (L::Ints, L::Mask) {
        (self.ids[0], self.known & !self.is_empty() & L::ints_lt(self.count, L::Ints::splat(2)))
    }

    /// Where a list is known to have nothing.
    #[inline(always)]
    pub fn is_empty(&self) -> L::Mask {
        self.known & L::ints_lt(self.count, L::Ints::splat(1))
    }
}

/// For a strip of circles, the colliders that are not on the scene's chart.
pub(crate) enum Others<'a> {
    /// The bounds of the places from which a circle that the chart can answer for may meet each.
    Few(ShortList<Quad, FEW_OTHERS>),
    Many(&'a mut NearTable),
}

impl<'a> Others<'a> {
    /// The `table` is made if it is needed. It is lent, because one that is moved takes its room on the stack twice.
    #[inline(always)]
    pub fn new(scene: &Scene<'_>, table: &'a mut Option<NearTable>) -> Self {
        scene.few_others().map_or_else(|| Self::Many(table.get_or_insert_with(NearTable::new)), Self::Few)
    }

    /// Where the circles from the place `at` on, which start at `center`, come near none.
    #[inline(always)]
    pub fn are_far<L: Lanes>(&self, at: usize, center: Vec2<L>) -> L::Mask {
        match self {
            Self::Few(regions) => {
                let mut far = L::everywhere(true);
                for &region in regions.iter() {
                    far = far & !Extent { min: center, max: center }.meets(splats(region));
                }
                far
            }
            Self::Many(table) => !L::has_any(L::Ints::load(&table.is_near[at..]), 1),
        }
    }
}

/// Which circles of a strip come near a collider that is not on the chart.
#[repr(C, align(64))]
pub(crate) struct NearTable {
    /// The boxes around the circles' ways, as the columns `[x, y, half_x, half_y]` and as quads of the same.
    columns: [[f32; STRIP]; 4],
    quads: [Quad; STRIP],
    is_near: [u32; STRIP],
    search: Search,
}

impl NearTable {
    #[inline]
    const fn new() -> Self {
        Self { columns: [[0.0; _]; 4], quads: [[0.0; 4]; _], is_near: [0; _], search: Search::new() }
    }

    /// Sets the boxes of the rows from `at` on.
    #[inline(always)]
    pub fn set_boxes<L: Lanes>(&mut self, at: usize, (center, half): (Vec2<L>, Vec2<L>)) {
        let fields = [center.x, center.y, half.x, half.y];
        for (column, field) in self.columns.iter_mut().zip(fields) {
            field.store(&mut column[at..]);
        }
        L::store_quads(fields, &mut self.quads[at..]);
        L::Ints::splat(0).store(&mut self.is_near[at..]);
    }

    /// Searches for the first `rows` boxes. One that is large, and that only a tree could answer for, counts as near.
    pub fn fill<L: Lanes>(&mut self, scene: &Scene<'_>, rows: usize) {
        let Self { columns, quads, is_near, search } = self;
        let [x, y, half_x, half_y] = columns.each_ref().map(|column| &column[..rows]);
        let is_near = Cell::from_mut(&mut is_near[..]).as_slice_of_cells();
        let mut noting = Noting { scene, quads, is_near, lanes: PhantomData::<L> };
        search.run_without::<L>(Skip::Charted, scene, Boxes { center: [x, y], half: [half_x, half_y] }, &mut noting);
    }
}

struct Noting<'a, L> {
    scene: &'a Scene<'a>,
    quads: &'a [Quad; STRIP],
    is_near: &'a [Cell<u32>],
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
        candidates.take().for_each(|(row, _)| self.is_near[row as usize].set(1));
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
        self.is_near[row].set(1);
        None
    }
}
