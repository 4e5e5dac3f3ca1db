//! The colliders whose bounds the box around a moving circle comes near.

use crate::geometry::Vec2;
use crate::index::{Features, Scene, Skip};
use crate::lanes::{Ints, Lanes, Quad, inlined};
use crate::pipeline::RowList;

/// The most that are noted for a circle: a quad's worth.
pub(super) const MOST_NEAR: usize = 4;
/// The count of a list that is of no use.
pub(super) const TOO_MANY: u32 = MOST_NEAR as u32 + 1;

/// The colliders near a box, for each lane.
#[derive(Clone, Copy)]
pub(crate) struct NearList<L: Lanes> {
    /// Those past the count are ids of colliders too, or 0.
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
        Self { ids: near, count, known: known & !unsure & L::ints_lt(count, L::Ints::splat(TOO_MANY)) }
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
    pub(super) fn push(&mut self, ids: [u32; MOST_NEAR], count: u32) {
        (self.ids[self.len], self.counts[self.len], self.len) = (ids, count, self.len + 1);
    }

    /// What [`NearList::new`] would give for the circles from `at` on, if there are lists for a whole vector of them.
    #[inline(always)]
    pub fn load<L: Lanes>(&self, at: usize, scene: &Scene<'_>, unwanted: Features) -> Option<NearList<L>> {
        let lists: &[Quad] = bytemuck::cast_slice(self.ids[..self.len].get(at..at + L::WIDTH)?);
        let ([a, b, c, d], count) = (L::from_quads(inlined!(|lane| &lists[lane])), L::Ints::load(&self.counts[at..]));
        let ids = [a.to_bits(), b.to_bits(), c.to_bits(), d.to_bits()];
        let mut list = NearList::<L> { ids, count, known: L::ints_lt(count, L::Ints::splat(TOO_MANY)) };
        for place in 0..if scene.table.has(unwanted) { MOST_NEAR } else { 0 } {
            let Some((ids, present)) = list.get(place, list.known) else { break };
            list.known = list.known & !(present & scene.table.have::<L>(ids, unwanted));
        }
        Some(list)
    }
}
