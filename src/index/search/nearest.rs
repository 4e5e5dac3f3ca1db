//! The search for what is nearest: in ever larger boxes while a grid can answer for those, and then in the tree.

use super::scene::MAX_VIEWS;
use super::{Collector, Path, Scene, Search};
use crate::geometry::{Aabb, Vec2};
use crate::lanes::Lanes;
use crate::pipeline::{BLOCK, Boxes, Candidates, RowSet};

/// For each round, by how many cells its boxes exceed the grid's reach. The last is the most that still covers only
/// four cells each way.
const EXCESSES: [f32; 2] = [0.5, 1.45];

impl Search {
    /// Gives `sink` all that can be nearest to each centre. Its paths are points, whose radius shrinks as it finds
    /// more.
    pub fn run_nearest<L: Lanes>(&mut self, scene: &Scene<'_>, centers: [&[f32]; 2], sink: &mut dyn Collector) {
        let rows = centers[0].len();
        let mut halves = [0.0; BLOCK];
        // Each round takes all the views. A near collider in one view then saves the walk through another that is far
        // away.
        let mut searches = [Progress { open: RowSet::first(rows), searched: f32::NEG_INFINITY }; MAX_VIEWS];
        for excess in EXCESSES {
            for (view, search) in scene.views.iter().zip(&mut searches) {
                let Some(grid) = view.grids.first() else { continue };
                let radius = view.reach(grid) + excess / grid.layout.lattice.cells_per_unit();
                // A box with a NaN size meets nothing.
                halves[..rows].fill(f32::NAN);
                search.narrow(sink, |row, path| {
                    halves[row] = path.radius.min(radius);
                    path.radius > radius
                });
                let boxes = Boxes { center: centers, half: [&halves[..rows]; 2] };
                self.run_in_view::<L>(scene, view, boxes, &mut Within { sink, radius });
                search.searched = radius;
            }
        }
        for (view, search) in scene.views.iter().zip(&mut searches) {
            search
                .narrow(sink, |_, path| view.is_within(&Aabb::around_box(path.start.into(), Vec2::both(path.radius))));
            match view.tree {
                Some(tree) => tree.propose_guesses::<L::Narrow>(centers, &search.open, &mut self.candidates),
                None => search.open.iter().for_each(|row| self.candidates.push(row, 0)),
            }
            sink.offer(&mut self.candidates);
        }
        for (view, search) in scene.views.iter().zip(&searches) {
            self.walk::<L>(view, &search.open, None, sink);
        }
    }
}

/// How far the search of one view has come.
#[derive(Clone, Copy)]
struct Progress {
    /// The rows for which it may still have something nearer.
    open: RowSet,
    /// The radius around each centre that has been searched.
    searched: f32,
}

impl Progress {
    /// Keeps the rows that must look further, if `keep` agrees. It is given each one's path.
    #[inline]
    fn narrow(&mut self, sink: &dyn Collector, mut keep: impl FnMut(usize, Path) -> bool) {
        for row in core::mem::take(&mut self.open).iter() {
            let is_open = sink.path(row).is_some_and(|path| path.radius > self.searched && keep(row, path));
            self.open.insert_lanes(row, is_open.into());
        }
    }
}

/// A collector whose paths have at most this radius.
struct Within<'a> {
    sink: &'a mut dyn Collector,
    radius: f32,
}

impl Collector for Within<'_> {
    fn collect(&mut self, candidates: &mut Candidates) {
        self.sink.collect(candidates);
    }

    fn path(&self, row: usize) -> Option<Path> {
        self.sink.path(row).map(|path| Path { radius: path.radius.min(self.radius), ..path })
    }
}
