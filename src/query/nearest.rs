//! The collider that is nearest to each circle.

use alloc::vec::Vec;
use core::marker::PhantomData;

use super::best::Best;
use super::overlaps::append_proximities;
use super::records::{CircleBlock, CircleBlocks};
use super::{Query, Rank};
use crate::geometry::Disc;
use crate::index::{Collector, Features, Path, Search, StoreView};
use crate::lanes::{Kernel, Lanes, inlined};
use crate::pipeline::{BLOCK, Candidates, runs};
use crate::{Contact, Error};

/// Appends a contact for each circle that has a collider within `max_gap`.
pub(crate) struct Nearest<'a> {
    pub query: Query<'a>,
    pub max_gap: f32,
    pub out: &'a mut Vec<Contact>,
}

impl Kernel for Nearest<'_> {
    type Output = Result<(), Error>;

    fn run<L: Lanes>(self) -> Self::Output {
        let Self { query: Query { circles, scene, rows }, max_gap, out } = self;
        let mut search = Search::new();
        let mut blocks = CircleBlocks::new();
        let mut nearest = Best::new();
        let mut winners = Candidates::new();
        let colliders = scene.colliders.ignoring(Features::BEHAVIOUR);
        for rows in runs(rows, BLOCK) {
            let block = blocks.get(circles, rows);
            nearest.forget(0..block.len());
            let mut gaps = SmallestGaps { block, colliders, max_gap, nearest: &mut nearest, lanes: PhantomData::<L> };
            search.run_nearest::<L>(scene, block.boxes().center, &mut gaps);
            nearest.list_winners(block.len(), &mut winners);
            append_proximities::<L>(out, &mut winners, block, &colliders, f32::NEG_INFINITY)?;
        }
        Ok(())
    }
}

/// Where a circle that is a `gap` from a collider gets a record of it.
#[inline(always)]
pub(super) fn is_within_gap<L: Lanes>(circle: Disc<L>, gap: L, max_gap: f32) -> L::Mask {
    gap.le(L::splat(max_gap)) & circle.valid()
}

#[inline(always)]
pub(super) fn rank_by_gap<L: Lanes>(circle: Disc<L>, gap: L, max_gap: f32, is_visible: L::Mask) -> Rank<L::Ints> {
    Rank::by(gap, is_within_gap(circle, gap, max_gap) & is_visible)
}

/// What must be searched for the colliders within a `gap` of a circle.
#[inline]
pub(super) fn path_within_gap(circle: Disc<f32>, gap: f32) -> Option<Path> {
    /// Beyond this distance its square overflows, and it is then measured along one axis of the collider's own frame.
    const LONGEST_EXACT: f32 = 1e18;
    // The gap has a rounding error in proportion to the radius. With an infinite radius the sum is NaN, which is taken
    // as infinity.
    let distance = (circle.radius * (1.0 + 4.0 * f32::EPSILON) + gap).smaller(f32::INFINITY).larger(0.0);
    let radius = if distance < LONGEST_EXACT { distance } else { distance * 2.0 };
    circle.valid().then_some(Path::at_rest(circle.center, radius))
}

struct SmallestGaps<'a, L> {
    block: CircleBlock<'a>,
    colliders: StoreView<'a>,
    max_gap: f32,
    nearest: &'a mut Best<BLOCK>,
    lanes: PhantomData<L>,
}

impl<L: Lanes> Collector for SmallestGaps<'_, L> {
    fn collect(&mut self, candidates: &mut Candidates) {
        let Self { block, max_gap, .. } = *self;
        self.colliders.enter::<L, _>(inlined!(|colliders: &StoreView<'_>| {
            candidates.for_each::<L>(inlined!(|group, _| {
                let disc = block.discs::<L>(group.rows);
                let gap = -colliders.obstacles(group.items).proximity(disc).depth;
                self.nearest.offer::<L>(group, rank_by_gap(disc, gap, max_gap, colliders.visible::<L>(group.items)));
            }));
        }));
        candidates.len = 0;
    }

    fn path(&self, row: usize) -> Option<Path> {
        path_within_gap(self.block.disc(row), self.nearest.rank(row).map_or(self.max_gap, Rank::value))
    }
}
