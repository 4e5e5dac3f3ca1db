//! From a block of circles to candidate pairs: through the grids if they can answer, and through the trees if not.
//!
//! A pair may be proposed twice, and pairs are in order only if one grid found them all, for circles within its reach.

mod fast_movers;
mod ground_map;
mod near_list;
mod nearby;
mod nearest;
mod scene;
mod stages;
mod uncharted;

use core::num::Wrapping;

use super::Extent;
use super::family::MOST_LOOSE;
use super::grid::Grid;
use super::tree::Wanted;
use crate::lanes::{Ints, Lanes, inlined, splats};
use crate::memory::ShortList;
use crate::pipeline::work::{self, Work};
use crate::pipeline::{Boxes, Candidates, PairList, RowSet};
use scene::Part;
use stages::{Stages, Subcell};

pub(crate) use ground_map::GroundMap;
pub(crate) use near_list::{MOST_NEAR, NearList, NearLists, TOO_MANY};
pub(crate) use nearby::Skip;
pub use scene::Level;
pub(crate) use scene::Scene;
pub(crate) use uncharted::Uncharted;

/// The ground that a circle covers, which for a fast one is far less than its box.
#[derive(Clone, Copy)]
pub(crate) struct Path {
    pub start: [f32; 2],
    pub velocity: [f32; 2],
    pub radius: f32,
    pub duration: f32,
}

/// What a query makes of the candidates.
pub(crate) trait Collector {
    /// Decides on some pairs, and empties the list.
    fn collect(&mut self, candidates: &mut Candidates);

    /// The part of a row's path that can still change its answer. `None` if the row is invalid or settled.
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
        self.run_without::<L>(Skip::Nothing, scene, boxes, sink);
    }

    /// The same, but it need not propose the colliders that `skip` names.
    pub fn run_without<L: Lanes>(&mut self, skip: Skip, scene: &Scene<'_>, boxes: Boxes<'_>, sink: &mut dyn Collector) {
        for (part, grids) in scene.parts_and_grids(skip) {
            self.run_in_part::<L>(scene, part, grids, boxes, sink);
        }
    }

    fn run_in_part<L: Lanes>(
        &mut self,
        scene: &Scene<'_>,
        part: &Part<'_>,
        grids: &[Grid],
        boxes: Boxes<'_>,
        sink: &mut dyn Collector,
    ) {
        let mut for_tree = RowSet::first(if part.incomplete { boxes.len() } else { 0 });
        for grid in grids.iter().filter(|grid| grid.len > 0) {
            Stages { part, grid, lists: self, for_tree: &mut for_tree, sink }.run::<L>(boxes);
        }
        if !part.loose.is_empty() {
            self.propose_loose::<L>(scene, part, boxes, sink);
        }
        sink.offer(&mut self.candidates);
        self.walk::<L>(part, &for_tree, None, sink);
        if part.too_fast.is_some() {
            self.walk::<L>(part, &rows_near_fast_movers::<L>(scene, part, boxes), part.too_fast, sink);
        }
    }

    fn propose_loose<L: Lanes>(
        &mut self,
        scene: &Scene<'_>,
        part: &Part<'_>,
        boxes: Boxes<'_>,
        sink: &mut dyn Collector,
    ) {
        let (candidates, mut grounds) = (&mut self.candidates, ShortList::<_, MOST_LOOSE>::default());
        for &id in part.loose.iter().filter(|&&id| scene.table.visible::<f32>(Wrapping(id))) {
            grounds.push((id, scene.table.ground(id, part.dt)));
        }
        L::enter(inlined!(|| {
            let boxes = boxes.trimmed();
            for at in (0..boxes.len()).step_by(L::WIDTH) {
                if candidates.room() < part.loose.len() * L::WIDTH {
                    sink.offer(candidates);
                }
                let (center, half) = boxes.load::<L>(at);
                let extent = Extent::of_box(center, half);
                for &(id, ground) in &*grounds {
                    if let met @ 1.. = L::bits(extent.meets(splats(ground))) {
                        candidates.push_lanes(met, L::Ints::ramp(at), L::Ints::splat(id));
                    }
                }
            }
        }));
    }

    fn walk<L: Lanes>(&mut self, part: &Part<'_>, rows: &RowSet, faster_than: Option<f32>, sink: &mut dyn Collector) {
        if let Some(tree) = part.tree.filter(|_| !rows.is_empty()) {
            tree.propose::<L::Narrow>(
                rows,
                Wanted { dt: part.dt.unwrap_or(0.0), faster_than },
                &mut self.candidates,
                sink,
            );
        }
    }
}

fn rows_near_fast_movers<L: Lanes>(scene: &Scene<'_>, part: &Part<'_>, boxes: Boxes<'_>) -> RowSet {
    L::enter(inlined!(|| RowSet::of::<L>(
        boxes,
        inlined!(|center, half| part.is_unsure(scene, center, half.x.larger(half.y)))
    )))
}
