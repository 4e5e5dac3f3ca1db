//! Finding the circles of a strip that meet nothing.
//!
//! Each loop here is short and has no branch on a circle, so the lookups of many vectors overlap. It takes its own copy
//! of the steps, which stays in registers.

use core::num::Wrapping;
use core::ops::Range;

use super::grid_cull::against_grids;
use super::mover_map::MoverMap;
use super::scene::{BroadPhaseView, Unbaked};
use super::{Scene, Steps};
use crate::geometry::{Aabb, Vec2};
use crate::index::cells::{CellTable, MAX_OVERSIZED, PackedBox};
use crate::lanes::{Ints, Lanes, Listed, inlined, unswitched, vector_at, vector_at_mut};
use crate::memory::ShortList;
use crate::pipeline::Scratch;

/// What is known of each circle of a strip.
pub(crate) struct Cull<'a> {
    /// What one loop hands to the next.
    first: &'a mut [u32],
    second: &'a mut [u32],
    /// Zero for a circle that meets nothing.
    doubts: &'a mut [u32],
}

/// The answers of a cull.
pub(crate) struct Verdicts<'a>(&'a mut [u32]);

/// The verdict on a vector of circles. An invalid one may have any.
pub(crate) struct Verdict<L: Lanes> {
    /// Where they meet nothing.
    pub is_clear: L::Mask,
    /// Where a mover may be near them.
    pub is_near_mover: L::Mask,
}

/// The top bit of the doubts is for movers alone.
const NEAR_MOVER: u32 = 1 << 31;

/// What a collider of a `view` adds to the doubts of a circle that it is near.
#[inline(always)]
pub(super) fn doubt_from(view: &BroadPhaseView<'_>) -> u32 {
    if view.dt.is_some() { NEAR_MOVER } else { 1 }
}

impl Verdicts<'_> {
    /// For the circles from `at` on.
    #[inline(always)]
    pub fn take<L: Lanes>(&mut self, at: usize) -> Verdict<L> {
        let slots = vector_at_mut::<L, _>(self.0, at);
        let (doubts, zero) = (L::Ints::load(slots), L::Ints::splat(0));
        zero.store(slots);
        Verdict { is_clear: L::is_zero(doubts), is_near_mover: L::ints_lt(doubts, zero) }
    }
}

impl<'a> Cull<'a> {
    #[inline(always)]
    pub fn new(scratch: &mut Scratch<'a>) -> Self {
        Self { first: scratch.column(), second: scratch.column(), doubts: scratch.column() }
    }

    /// Tests some `steps`, which fill at least a vector, against all that a scene has. The caller must then take
    /// each of the [`verdicts`](Self::verdicts).
    #[inline]
    pub fn run<L: Lanes>(&mut self, scene: &Scene<'_>, steps: &Steps<'_>) {
        if let Some(map) = scene.mover_map {
            self.against_map::<L>(map, steps);
        }
        for view in scene.unmapped_views() {
            if let Some(table) = view.table {
                self.against_table::<L>(table, &view.bounds, steps);
            }
            let Some(unbaked) = view.unbaked() else { continue };
            if !unbaked.grids.is_empty() && any_within::<L>(view.bounds, steps) {
                against_grids::<L>(scene, view, *steps, self.doubts);
            }
            if !unbaked.loose.is_empty() || unbaked.needs_tree {
                self.against_bounds::<L>(scene, view, &unbaked, steps);
            }
        }
    }

    /// Gives some `lanes` of the vector from `at` on the worst verdict, whatever they are near.
    #[inline(always)]
    pub fn give_up<L: Lanes>(&mut self, at: usize, lanes: L::Mask) {
        add_doubts(&mut self.doubts[at..], L::select_ints(lanes, L::Ints::splat(NEAR_MOVER), L::Ints::splat(0)));
    }

    /// For some of the `circles`.
    #[inline(always)]
    pub fn verdicts(&mut self, circles: Range<usize>) -> Verdicts<'_> {
        Verdicts(&mut self.doubts[circles.start..][..circles.len()])
    }

    fn against_table<L: Lanes>(&mut self, table: &CellTable, bounds: &Aabb, steps: &Steps<'_>) {
        L::enter(inlined!(move || {
            let reader = table.reader();
            let steps = steps.trimmed();
            let len = steps.len();
            let (cells, reaches, doubts) = (&mut self.first[..len], &mut self.second[..len], &mut self.doubts[..len]);
            unswitched::<L, _>(
                reader.is_block(),
                inlined!(|is_block| {
                    for at in steps.vectors::<L>() {
                        let step = steps.load::<L>(at);
                        let mut probe = reader.as_block_if(is_block).probe(&step);
                        if L::bits(probe.is_in_range) != L::first_lanes(L::WIDTH) {
                            // Games park their spare particles far outside the level.
                            let (center, half) = step.swept_box();
                            let is_outside = misses(&around(center, half), *bounds);
                            let verdict =
                                L::select_ints(is_outside, L::Ints::splat(0), L::Ints::splat(PackedBox::TOO_LARGE));
                            probe.reaches = L::select_ints(probe.is_in_range, probe.reaches, verdict);
                        }
                        probe.position.store(vector_at_mut::<L, _>(cells, at));
                        probe.reaches.store(vector_at_mut::<L, _>(reaches, at));
                    }
                }),
            );
            if !reader.is_block() {
                for cell in cells.iter_mut() {
                    *cell = reader.through_directory(Wrapping(*cell)).0;
                }
            }
            for at in steps.vectors::<L>() {
                let [best, other] = reader.empty_boxes::<L>(Listed::new(vector_at::<L, _>(cells, at)));
                let reaches = L::Ints::load(vector_at::<L, _>(reaches, at));
                let is_in_other = L::is_zero(PackedBox::overhangs(other, reaches));
                let overhangs = L::select_ints(is_in_other, L::Ints::splat(0), PackedBox::overhangs(best, reaches));
                add_doubts(vector_at_mut::<L, _>(doubts, at), overhangs >> 1);
            }
        }));
    }

    fn against_map<L: Lanes>(&mut self, map: &MoverMap, steps: &Steps<'_>) {
        L::enter(inlined!(move || {
            let steps = steps.trimmed();
            let len = steps.len();
            let (lower, upper) = (&mut self.first[..len], &mut self.second[..len]);
            for at in steps.vectors::<L>() {
                let (center, half) = steps.load::<L>(at).swept_box();
                let lines = map.lines(&around(center, half));
                lines[0].store(vector_at_mut::<L, _>(lower, at));
                lines[1].store(vector_at_mut::<L, _>(upper, at));
            }
            for (lower, &upper) in lower.iter_mut().zip(&*upper) {
                *lower = map.between(*lower, upper);
            }
            let (movers, doubts) = (lower, &mut self.doubts[..len]);
            for at in steps.vectors::<L>() {
                let is_clear = L::is_zero(L::Ints::load(vector_at::<L, _>(movers, at)));
                let more = L::select_ints(is_clear, L::Ints::splat(0), L::Ints::splat(NEAR_MOVER));
                add_doubts(vector_at_mut::<L, _>(doubts, at), more);
            }
        }));
    }

    /// Tests against the colliders that are in no grid, and doubts the circles that only a tree could answer for.
    fn against_bounds<L: Lanes>(
        &mut self,
        scene: &Scene<'_>,
        view: &BroadPhaseView<'_>,
        unbaked: &Unbaked<'_>,
        steps: &Steps<'_>,
    ) {
        let mut swept_aabbs = ShortList::<Aabb, MAX_OVERSIZED>::default();
        unbaked.loose.iter().for_each(|&id| swept_aabbs.push(scene.colliders.swept_aabb(id, view.dt)));
        let Unbaked { interior, needs_tree, .. } = *unbaked;
        L::enter(inlined!(move || {
            let steps = steps.trimmed();
            for at in steps.vectors::<L>() {
                let (center, half) = steps.load::<L>(at).swept_box();
                let path = around(center, half);
                let mut doubts = L::everywhere(false);
                if needs_tree {
                    doubts = view.is_unsure(scene, &path) & !misses(&path, view.bounds);
                }
                if L::any(!Aabb::splat(interior).contains(&path)) {
                    for &bounds in &*swept_aabbs {
                        doubts = doubts | !misses(&path, bounds);
                    }
                }
                let doubts = L::select_ints(doubts, L::Ints::splat(doubt_from(view)), L::Ints::splat(0));
                add_doubts(&mut self.doubts[at..], doubts);
            }
        }));
    }
}

/// Whether any of some `steps` may meet some `bounds`. A layer may be far from them all, like a pool of spare
/// colliders.
fn any_within<L: Lanes>(bounds: Aabb, steps: &Steps<'_>) -> bool {
    L::enter(inlined!(move || {
        for at in steps.vectors::<L>() {
            let (center, half) = steps.load::<L>(at).swept_box();
            if L::any(!misses(&around(center, half), bounds)) {
                return true;
            }
        }
        false
    }))
}

#[inline(always)]
fn add_doubts<I: Ints>(doubts: &mut [u32], more: I) {
    (I::load(doubts) | more).store(doubts);
}

#[inline(always)]
fn around<L: Lanes>(center: Vec2<L>, half: Vec2<L>) -> Aabb<L> {
    Aabb { min: center - half, max: center + half }
}

/// Where a `path` surely misses some `bounds`. That is false if it has overflowed, where `!meets` would be true.
#[inline(always)]
fn misses<L: Lanes>(path: &Aabb<L>, bounds: Aabb) -> L::Mask {
    let bounds = Aabb::<L>::splat(bounds);
    path.max.x.lt(bounds.min.x)
        | path.max.y.lt(bounds.min.y)
        | bounds.max.x.lt(path.min.x)
        | bounds.max.y.lt(path.min.y)
}
