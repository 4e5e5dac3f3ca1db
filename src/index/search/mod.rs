//! From a block of circles to candidate pairs: through the grids if they can answer, and through the trees if not.
//!
//! A pair may be proposed twice, and pairs are in order only if one grid found them all, for circles within its reach.

mod cull;
mod fast_movers;
mod grid_cull;
mod mover_map;
mod nearby;
mod nearest;
mod neighbours;
mod occupancy_bitmap;
mod scene;
mod single;
mod stages;
mod steps;
mod wake_map;

use core::num::Wrapping;

use super::layer::MAX_LOOSE;
use super::tree::Wanted;
use crate::geometry::{Aabb, Cast, Vec2};
use crate::lanes::{Ints, Lanes, inlined};
use crate::memory::ShortList;
use crate::pipeline::work::{self, Work};
use crate::pipeline::{Boxes, Candidates, PairList, RowSet};
use scene::BroadPhaseView;
use stages::{Stages, Subcell};

pub(crate) use cull::Cull;
pub(crate) use neighbours::{Ahead, FirstBounds, Neighbours, Shortlist};
pub use scene::Level;
pub(crate) use scene::Scene;
pub(crate) use single::{Order, Then};
pub(super) use steps::MovingDisc;
pub(crate) use steps::Steps;
pub(crate) use wake_map::WakeMap;

/// The line along which a circle moves, and its radius. For a fast circle this covers far less than its box.
#[derive(Clone, Copy)]
pub(crate) struct Path {
    pub start: [f32; 2],
    pub velocity: [f32; 2],
    pub radius: f32,
    pub duration: f32,
}

impl Path {
    #[inline]
    pub fn at_rest(start: Vec2<f32>, radius: f32) -> Self {
        Self { start: start.into(), velocity: [0.0; 2], radius, duration: 0.0 }
    }

    /// `None` for a cast that takes no part.
    #[inline]
    pub fn of_cast(&Cast { disc, velocity, skin, .. }: &Cast<f32>, duration: f32) -> Option<Self> {
        let radius = skin.outer_radius(disc.radius);
        disc.valid().then_some(Self { start: disc.center.into(), velocity: velocity.into(), radius, duration })
    }
}

/// What a query makes of the candidates.
pub(crate) trait Collector {
    /// Decides on some pairs, and empties the list.
    fn collect(&mut self, candidates: &mut Candidates);

    /// The part of a row's path that can still change its answer. `None` if the row is invalid, or its answer is final.
    fn path(&self, row: usize) -> Option<Path>;

    /// [`collect`](Self::collect) for a list that may be empty.
    fn offer(&mut self, candidates: &mut Candidates) {
        work::count(Work::Candidate, candidates.len);
        if candidates.len > 0 {
            self.collect(candidates);
        }
        debug_assert_eq!(candidates.len, 0, "a collector left candidates");
    }
}

/// The lists between the stages, kept from block to block.
pub(crate) struct Search {
    subcells: PairList<Subcell>,
    candidates: Candidates,
}

impl Search {
    #[inline]
    pub const fn new() -> Self {
        Self { subcells: PairList::new(), candidates: Candidates::new() }
    }

    /// Gives `sink` every pair of a box and a collider of `scene` that meet, and some that do not.
    pub fn run<L: Lanes>(&mut self, scene: &Scene<'_>, boxes: Boxes<'_>, sink: &mut dyn Collector) {
        for view in scene.views {
            self.run_in_view::<L>(scene, view, boxes, sink);
        }
    }

    fn run_in_view<L: Lanes>(
        &mut self,
        scene: &Scene<'_>,
        view: &BroadPhaseView<'_>,
        boxes: Boxes<'_>,
        sink: &mut dyn Collector,
    ) {
        let mut for_tree = RowSet::first(if view.incomplete { boxes.len() } else { 0 });
        for grid in view.grids.iter().filter(|grid| grid.len > 0) {
            Stages { view, grid, lists: self, for_tree: &mut for_tree, sink }.run::<L>(boxes);
        }
        if !view.loose.is_empty() {
            self.propose_loose::<L>(scene, view, boxes, sink);
        }
        sink.offer(&mut self.candidates);
        self.walk::<L>(view, &for_tree, None, sink);
        if view.too_fast.is_some() {
            self.walk::<L>(view, &rows_near_fast_movers::<L>(scene, view, boxes), view.too_fast, sink);
        }
    }

    fn propose_loose<L: Lanes>(
        &mut self,
        scene: &Scene<'_>,
        view: &BroadPhaseView<'_>,
        boxes: Boxes<'_>,
        sink: &mut dyn Collector,
    ) {
        let candidates = &mut self.candidates;
        let mut swept_aabbs = ShortList::<_, MAX_LOOSE>::default();
        for &id in view.loose.iter().filter(|&&id| scene.colliders.visible::<f32>(Wrapping(id))) {
            swept_aabbs.push((id, scene.colliders.swept_aabb(id, view.dt)));
        }
        L::enter(inlined!(|| {
            let boxes = boxes.trimmed();
            for at in (0..boxes.len()).step_by(L::WIDTH) {
                if candidates.spare() < view.loose.len() * L::WIDTH {
                    sink.offer(candidates);
                }
                let (center, half) = boxes.load::<L>(at);
                let bounds = Aabb::around_box(center, half);
                for &(id, swept) in &*swept_aabbs {
                    if let met @ 1.. = L::bits(bounds.meets(&Aabb::splat(swept))) {
                        candidates.push_lanes(met, L::Ints::ramp(at), L::Ints::splat(id));
                    }
                }
            }
        }));
    }

    fn walk<L: Lanes>(
        &mut self,
        view: &BroadPhaseView<'_>,
        rows: &RowSet,
        faster_than: Option<f32>,
        sink: &mut dyn Collector,
    ) {
        if let Some(tree) = view.tree.filter(|_| !rows.is_empty()) {
            tree.propose::<L::Narrow>(
                rows,
                Wanted { dt: view.dt.unwrap_or(0.0), faster_than },
                &mut self.candidates,
                sink,
            );
        }
    }
}

fn rows_near_fast_movers<L: Lanes>(scene: &Scene<'_>, view: &BroadPhaseView<'_>, boxes: Boxes<'_>) -> RowSet {
    L::enter(inlined!(|| RowSet::of::<L>(
        boxes,
        inlined!(|center, half| view.is_unsure(scene, &Aabb::around_box(center, half)))
    )))
}
