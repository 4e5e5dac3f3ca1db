//! The search for what is nearest: in ever larger boxes while a grid can answer for those, and then in the tree.

use super::{Collector, Path, Scene, Search};
use crate::lanes::Lanes;
use crate::pipeline::{BLOCK, Boxes, Candidates, RowSet};

/// By how many cells each box is past the grid's reach. The last is the most that still covers only four cells each way.
const EXCESSES: [f32; 2] = [0.5, 1.45];

impl Search {
    /// Gives `sink` all that can be nearest to each centre. Its paths are points, whose radius shrinks as it finds more.
    pub fn run_nearest<L: Lanes>(&mut self, scene: &Scene<'_>, centers: [&[f32]; 2], sink: &mut dyn Collector) {
        let (rows, mut halves) = (centers[0].len(), [0.0; BLOCK]);
        for part in scene.parts {
            let (mut open, mut searched) = (RowSet::first(rows), f32::NEG_INFINITY);
            for (grid, excess) in part.grids.iter().take(1).cycle().zip(EXCESSES) {
                let radius = part.reach(grid) + excess / grid.layout.lattice.cells_per_unit();
                // A box with a NaN size meets nothing.
                halves[..rows].fill(f32::NAN);
                open = still_open(&open, searched, sink, |row, needed| halves[row] = needed.min(radius));
                let boxes = Boxes { center: centers, half: [&halves[..rows]; 2] };
                self.run_in_part::<L>(scene, part, part.grids, boxes, &mut Within { sink, radius });
                searched = radius;
            }
            open = still_open(&open, searched, sink, |_, _| {});
            match part.tree {
                Some(tree) => tree.propose_guesses::<L::Narrow>(centers, &open, &mut self.candidates),
                None => open.iter().for_each(|row| self.candidates.push(row, 0)),
            }
            sink.offer(&mut self.candidates);
            self.walk::<L>(part, &open, None, sink);
        }
    }
}

/// Those of some `rows` that must look further than has been `searched`. Each is passed to `visit`, with how far.
#[inline]
fn still_open(rows: &RowSet, searched: f32, sink: &dyn Collector, mut visit: impl FnMut(usize, f32)) -> RowSet {
    let mut open = RowSet::default();
    for row in rows.iter() {
        if let Some(path) = sink.path(row).filter(|path| path.radius > searched) {
            open.insert_lanes(row, 1);
            visit(row, path.radius);
        }
    }
    open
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
