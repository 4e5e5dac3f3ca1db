//! The search for what is nearest: in ever larger boxes while a grid can answer for those, and then in the tree.

use super::scene::MOST_PARTS;
use super::{Collector, Path, Scene, Search};
use crate::geometry::Vec2;
use crate::index::Extent;
use crate::lanes::Lanes;
use crate::pipeline::{BLOCK, Boxes, Candidates, RowSet};

/// By how many cells each box is past the grid's reach. The last is the most that still covers only four cells each way.
const EXCESSES: [f32; 2] = [0.5, 1.45];

impl Search {
    /// Gives `sink` all that can be nearest to each centre. Its paths are points, whose radius shrinks as it finds more.
    pub fn run_nearest<L: Lanes>(&mut self, scene: &Scene<'_>, centers: [&[f32]; 2], sink: &mut dyn Collector) {
        let (rows, mut halves) = (centers[0].len(), [0.0; BLOCK]);
        // Each stage takes all the parts, so that what one has near spares the walk through another that is far away.
        let mut searches = [Progress { open: RowSet::first(rows), searched: f32::NEG_INFINITY }; MOST_PARTS];
        for excess in EXCESSES {
            for (part, search) in scene.parts.iter().zip(&mut searches) {
                let Some(grid) = part.grids.first() else { continue };
                let radius = part.reach(grid) + excess / grid.layout.lattice.cells_per_unit();
                // A box with a NaN size meets nothing.
                halves[..rows].fill(f32::NAN);
                search.narrow(sink, |row, path| {
                    halves[row] = path.radius.min(radius);
                    path.radius > radius
                });
                let boxes = Boxes { center: centers, half: [&halves[..rows]; 2] };
                self.run_in_part::<L>(scene, part, part.grids, boxes, &mut Within { sink, radius });
                search.searched = radius;
            }
        }
        for (part, search) in scene.parts.iter().zip(&mut searches) {
            search.narrow(sink, |_, path| part.is_within(&Extent::of_box(path.start.into(), Vec2::both(path.radius))));
            match part.tree {
                Some(tree) => tree.propose_guesses::<L::Narrow>(centers, &search.open, &mut self.candidates),
                None => search.open.iter().for_each(|row| self.candidates.push(row, 0)),
            }
            sink.offer(&mut self.candidates);
        }
        for (part, search) in scene.parts.iter().zip(&searches) {
            self.walk::<L>(part, &search.open, None, sink);
        }
    }
}

/// How far the search of one part has come.
#[derive(Clone, Copy)]
struct Progress {
    /// The rows for which it may still have something nearer.
    open: RowSet,
    /// Around each centre.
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
