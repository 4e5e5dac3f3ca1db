//! From a tile of circles to candidate pairs: through the grids if they can answer, and through the tree if not.
//!
//! A pair may be proposed twice, and pairs are in order only if one grid found them all, for circles within the reach.

use super::region::box_meets;
use super::stages::Stages;
use super::tile::RowSet;
use super::tree::Wanted;
use super::{Boxes, Candidates, RectIndex, Region, Traffic};
use crate::lanes::{Ints, Lanes, vectors};

/// The ground that a circle covers, which for a fast one is far less than its box.
#[derive(Clone, Copy)]
pub(crate) struct Path {
    pub start: [f32; 2],
    pub velocity: [f32; 2],
    pub radius: f32,
    pub duration: f32,
}

/// For how long the colliders move, and where that takes the fast ones of a level.
#[derive(Clone, Copy, Default)]
pub(crate) struct Drift<'a> {
    pub dt: f32,
    pub traffic: Option<&'a Traffic>,
}

/// The kernel that decides on candidates.
pub(crate) trait Refine {
    /// Decides on some pairs, and empties the list.
    fn decide(&mut self, candidates: &mut Candidates);

    /// The same for a list that may be empty.
    fn refine(&mut self, candidates: &mut Candidates) {
        if candidates.len > 0 {
            self.decide(candidates);
        }
    }

    /// The part of a row's path that can still change its answer. `None` if the row is invalid or settled.
    fn path(&self, row: usize) -> Option<Path>;
}

/// The lists between the stages, kept from tile to tile.
pub(crate) struct Search {
    /// The cells of a grid, or the nodes of the tree, that are still to be looked at.
    pub(super) pending: Candidates,
    pub candidates: Candidates,
}

impl Search {
    pub const fn new() -> Self {
        Self { pending: Candidates::new(), candidates: Candidates::new() }
    }

    /// Gives `sink` these pairs of a row and an id.
    pub fn propose(&mut self, pairs: impl Iterator<Item = (usize, usize)>, sink: &mut dyn Refine) {
        for (row, id) in pairs {
            if self.candidates.room() == 0 {
                sink.refine(&mut self.candidates);
            }
            self.candidates.push(row, id as u32);
        }
        sink.refine(&mut self.candidates);
    }

    /// Gives `sink` the boxes that meet the bounds of `region`, each paired with the id 0.
    pub fn around<L: Lanes>(&mut self, region: &Region, boxes: Boxes<'_>, sink: &mut dyn Refine) {
        L::enter(
            #[inline(always)]
            || {
                let (boxes, bounds) = (
                    boxes.trimmed(),
                    vectors(
                        #[inline(always)]
                        |edge| L::splat(region.bounds[edge]),
                    ),
                );
                self.candidates.select::<L>(
                    boxes.len(),
                    #[inline(always)]
                    |at| {
                        let (center, half) = boxes.load::<L>(at);
                        (L::Ints::splat(0), L::bits(box_meets(center, half, bounds)))
                    },
                );
            },
        );
        sink.refine(&mut self.candidates);
    }

    /// Gives `sink` every pair of a box and a rectangle of `index` that meet, and some that do not.
    pub fn through<L: Lanes>(&mut self, index: &RectIndex, drift: Drift<'_>, boxes: Boxes<'_>, sink: &mut dyn Refine) {
        let mut for_tree = RowSet::default();
        if index.grids.is_empty() {
            for_tree.insert_first(boxes.len());
        }
        for grid in index.grids.iter().filter(|grid| grid.len > 0) {
            Stages { grid, reach: index.margins.reach, lists: self, for_tree: &mut for_tree, sink }.run::<L>(boxes);
        }
        sink.refine(&mut self.candidates);
        self.walk::<L>(index, &for_tree, Wanted { drift: drift.dt, faster_than: -1.0 }, sink);

        let Some(traffic) = drift.traffic else { return };
        let rows = traffic.rows_near::<L>(boxes, &mut self.pending);
        if traffic.lists_all() {
            traffic.propose::<L>(&rows, boxes, &mut self.candidates, sink);
            sink.refine(&mut self.candidates);
        } else {
            self.walk::<L>(index, &rows, Wanted { drift: drift.dt, faster_than: traffic.crawl }, sink);
        }
    }

    fn walk<L: Lanes>(&mut self, index: &RectIndex, rows: &RowSet, wanted: Wanted, sink: &mut dyn Refine) {
        if rows.iter().next().is_some() {
            index.tree.propose::<L>(rows.iter(), wanted, self, sink);
            sink.refine(&mut self.candidates);
        }
    }
}
