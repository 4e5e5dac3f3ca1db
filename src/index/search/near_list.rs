//! The few colliders near each of a vector of casts, where each lane looks up its own.

use super::{Part, Scene, Skip, Uncharted};
use crate::geometry::{Cast, Vec2};
use crate::index::family::Chart;
use crate::index::grid::Grid;
use crate::index::margins::generous;
use crate::index::{Buckets, Extent, Features};
use crate::lanes::{Ints, Lanes, Quad, inlined, unrolled};
use crate::pipeline::RowList;

/// A way that needs more windows of buckets than this is left to the tree.
const MOST_PIECES: f32 = 6.0;
/// A longer list of a grid would hold up the other lanes. A cell in a mass of tiles has up to nine.
const LONGEST_LIST: u32 = 12;
/// The most that are noted for a circle: a quad's worth.
pub(crate) const MOST_NEAR: usize = 4;
/// The count of a list that is of no use.
pub(crate) const TOO_MANY: u32 = MOST_NEAR as u32 + 1;

/// The colliders whose bounds a cast comes near, for each lane.
#[derive(Clone, Copy)]
pub(crate) struct NearList<L: Lanes> {
    /// Those past the count are ids of colliders too, or 0.
    ids: [L::Ints; MOST_NEAR],
    count: L::Ints,
    /// Where the list is complete.
    pub known: L::Mask,
}

impl<L: Lanes> NearList<L> {
    /// For the first `duration` of the `active` casts. A list that would have a collider with an `unwanted` feature, which only
    /// movers may have, is not known.
    #[inline(always)]
    pub fn new(
        scene: &Scene<'_>,
        uncharted: &Uncharted,
        cast: &Cast<L>,
        duration: L,
        active: L::Mask,
        unwanted: Features,
    ) -> Self {
        if const { L::PREFERRED }
            && let Some(buckets) = scene.buckets()
        {
            let (mut list, (center, half)) = (Self::empty(active), cast.box_until(duration));
            let extent = Extent::of_box(center, half);
            let probe = buckets.prober().of_extent(&extent, center);
            if !L::any(active & (probe.is_void::<L>() | uncharted.meets(&extent)))
                && !L::any(buckets.for_each_near::<L>(probe, active, inlined!(|ids, met| list.push(ids, met))))
            {
                return list;
            }
        }
        Self::search(scene, cast, duration, active, Skip::Nothing, unwanted)
    }

    /// The same in a function of its own, which can leave out some colliders.
    #[inline(always)]
    pub fn search(
        scene: &Scene<'_>,
        cast: &Cast<L>,
        duration: L,
        active: L::Mask,
        skip: Skip,
        unwanted: Features,
    ) -> Self {
        let ((center, half), halfway) = (cast.box_until(duration), cast.halfway(duration));
        L::enter(inlined!(move || {
            let (extent, size) = (Extent::of_box(center, half), half.x.larger(half.y));
            let mut list = Self::empty(active);
            for (part, grids) in scene.parts_and_grids(skip) {
                let active = active & part.is_within(&extent);
                if !L::any(active) {
                    continue;
                }
                list.give_up(active & part.is_unsure(scene, center, size));
                for grid in grids {
                    let mut active = active;
                    if let Some(Chart::Buckets(buckets)) = part.chart.filter(|_| core::ptr::eq(grid, &part.grids[0])) {
                        active = list.add_buckets(buckets, center, half, halfway, active);
                    }
                    list.give_up(active & part.is_past_reach(grid, size));
                    if L::any(active & list.known) {
                        list.add_cells(scene, part, grid, center, &extent, active);
                    }
                }
                for &id in part.loose {
                    list.push(L::Ints::splat(id), active & scene.table.one_may_meet(id, &extent, part.dt));
                }
            }
            list.finished(scene, unwanted)
        }))
    }

    #[inline(always)]
    fn empty(known: L::Mask) -> Self {
        Self { ids: [L::Ints::splat(0); MOST_NEAR], count: L::Ints::splat(0), known }
    }

    /// Adds what the buckets have along the `active` ways, each of which goes from `center - halfway` to as far beyond
    /// and has the box `half`. Returns the lanes for which they do not know.
    #[inline(always)]
    fn add_buckets(
        &mut self,
        buckets: &Buckets,
        center: Vec2<L>,
        half: Vec2<L>,
        halfway: Vec2<L>,
        active: L::Mask,
    ) -> L::Mask {
        // A long way is cut into pieces that each fit a window.
        let (prober, mut pieces, mut unknown) = (buckets.prober(), 1.0, L::everywhere(false));
        let (longest, widest) = (halfway.max_norm(), L::splat(prober.surest_half()));
        let room = widest - (half.max_norm() - longest);
        while L::any(active & longest.gt(room.times(pieces)) & longest.le(room.times(MOST_PIECES))) {
            pieces += 1.0;
        }
        let (stride, slack) = (halfway * L::splat(1.0 / pieces), generous(L::zero(), longest.times(2.0)));
        let half = half - halfway.abs() + stride.abs() + Vec2::both(slack);
        for piece in 0..pieces as usize {
            let center = center + stride * L::splat((2 * piece + 1) as f32 - pieces);
            let probe = prober.of_extent(&Extent::of_box(center, half), center);
            unknown = unknown
                | buckets.for_each_near::<L>(
                    probe,
                    active,
                    inlined!(|ids, met| self.push(ids, if piece == 0 { met } else { met & !self.has(ids) })),
                );
        }
        unknown
    }

    /// Adds what a grid has in the cell of each `active` centre, if it may meet the `extent`.
    #[inline(always)]
    fn add_cells(
        &mut self,
        scene: &Scene<'_>,
        part: &Part<'_>,
        grid: &Grid,
        center: Vec2<L>,
        extent: &Extent<L>,
        active: L::Mask,
    ) {
        let spans = grid.spans(grid.locator().subcell(center));
        self.give_up(active & L::ints_lt(L::Ints::splat(LONGEST_LIST), spans.lengths()));
        let (lengths, mut window) =
            (L::select_ints(active & self.known, spans.lengths(), L::Ints::splat(0)), [L::zero(); 4]);
        for place in 0.. {
            let listed = L::ints_lt(L::Ints::splat(place), lengths);
            if !L::any(listed) {
                break;
            }
            if place % 4 == 0 {
                let starts = L::select_ints(listed, spans.starts() + L::Ints::splat(place), L::Ints::splat(0));
                window = L::gather_windows(bytemuck::cast_slice(&grid.lists.pool), starts);
            }
            let ids = L::select_ints(listed, window[0].to_bits(), L::Ints::splat(0));
            window = [window[1], window[2], window[3], window[0]];
            self.push(ids, listed & scene.table.may_meet(ids, extent, part.dt));
        }
    }

    #[inline(always)]
    fn push(&mut self, ids: L::Ints, lanes: L::Mask) {
        let [first, second, third, fourth] = self.ids;
        self.ids = [
            L::select_ints(lanes, ids, first),
            L::select_ints(lanes, first, second),
            L::select_ints(lanes, second, third),
            L::select_ints(lanes, third, fourth),
        ];
        self.count = L::select_ints(lanes, self.count + L::Ints::splat(1), self.count);
    }

    #[inline(always)]
    fn has(&self, ids: L::Ints) -> L::Mask {
        let mut has = L::everywhere(false);
        unrolled::<MOST_NEAR>(inlined!(
            |place| has = has | (L::is_zero(self.ids[place] - ids) & self.is_longer_than(place))
        ));
        has
    }

    #[inline(always)]
    fn is_longer_than(&self, len: usize) -> L::Mask {
        L::ints_lt(L::Ints::splat(len as u32), self.count)
    }

    #[inline(always)]
    fn give_up(&mut self, lanes: L::Mask) {
        self.known = self.known & !lanes;
    }

    /// Gives up the lists that are too long, or have a collider with an `unwanted` feature.
    #[inline(always)]
    fn finished(mut self, scene: &Scene<'_>, unwanted: Features) -> Self {
        self.give_up(self.is_longer_than(MOST_NEAR));
        if scene.table.has(unwanted) {
            for place in 0.. {
                let Some((ids, present)) = self.get(place, self.known) else { break };
                self.give_up(present & scene.table.have::<L>(ids, unwanted));
            }
        }
        self
    }

    /// The ids in a `place` of the lists, and which of some `lanes` have one there. `None` if none has.
    #[inline(always)]
    pub fn get(&self, place: usize, lanes: L::Mask) -> Option<(L::Ints, L::Mask)> {
        let present = lanes & self.is_longer_than(place);
        if L::any(present) { Some((*self.ids.get(place)?, present)) } else { None }
    }

    /// The first ids, and where a list is known to have no other.
    #[inline(always)]
    pub fn single(&self) -> (L::Ints, L::Mask) {
        (self.ids[0], self.known & self.is_longer_than(0) & !self.is_longer_than(1))
    }

    /// Where a list is known to have nothing.
    #[inline(always)]
    pub fn is_empty(&self) -> L::Mask {
        self.known & !self.is_longer_than(0)
    }
}

/// The lists that a search has already made for some circles.
pub(crate) struct NearLists {
    ids: [[u32; MOST_NEAR]; RowList::CAPACITY],
    counts: [u32; RowList::CAPACITY],
    pub len: usize,
}

impl NearLists {
    #[inline]
    pub const fn new() -> Self {
        Self { ids: [[0; _]; _], counts: [0; _], len: 0 }
    }

    #[inline]
    pub fn push(&mut self, ids: [u32; MOST_NEAR], count: u32) {
        (self.ids[self.len], self.counts[self.len], self.len) = (ids, count, self.len + 1);
    }

    /// What [`NearList::new`] would give for the circles from `at` on, if there are lists for a whole vector of them.
    #[inline(always)]
    pub fn load<L: Lanes>(&self, at: usize, scene: &Scene<'_>, unwanted: Features) -> Option<NearList<L>> {
        let lists: &[Quad] = bytemuck::cast_slice(self.ids[..self.len].get(at..at + L::WIDTH)?);
        Some(L::enter(inlined!(move || {
            let ([a, b, c, d], count) =
                (L::from_quads(inlined!(|lane| &lists[lane])), L::Ints::load(&self.counts[at..]));
            let ids = [a.to_bits(), b.to_bits(), c.to_bits(), d.to_bits()];
            NearList { ids, count, known: L::everywhere(true) }.finished(scene, unwanted)
        })))
    }
}
