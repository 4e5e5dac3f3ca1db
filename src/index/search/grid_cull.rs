//! The cull for colliders that are in no cell table. It asks their grids, as a query for overlaps does.

use super::cull::doubt_from;
use super::scene::BroadPhaseView;
use super::stages::Stages;
use super::{Collector, Path, Scene, Search, Steps};
use crate::geometry::Aabb;
use crate::lanes::{Lanes, Quad, inlined};
use crate::pipeline::{Boxes, Candidates, RowSet, STRIP};

/// The boxes around the steps of a strip.
#[repr(C, align(64))]
struct SweptBoxes {
    /// `[x, y, half_x, half_y]`
    columns: [[f32; STRIP]; 4],
    /// `[min_x, min_y, max_x, max_y]`
    extents: [Quad; STRIP],
}

/// Adds to the `doubts` of the steps that come near a collider in the grids of a `view`, or that those cannot answer
/// for.
///
/// Its lists are cleared for each strip, as they would take too much of the stack if they stayed there under the later
/// passes.
#[inline(never)]
pub(super) fn against_grids<L: Lanes>(
    scene: &Scene<'_>,
    view: &BroadPhaseView<'_>,
    steps: Steps<'_>,
    doubts: &mut [u32],
) {
    let SweptBoxes { columns, extents } = &mut SweptBoxes { columns: [[0.0; _]; _], extents: [[0.0; 4]; _] };
    L::enter(inlined!(|| {
        let steps = steps.trimmed();
        for at in steps.vectors::<L>() {
            let (center, half) = steps.load::<L>(at).swept_box();
            for (column, values) in columns.iter_mut().zip([center.x, center.y, half.x, half.y]) {
                values.store(&mut column[at..]);
            }
            L::store_quads(Aabb::around_box(center, half).edges(), &mut extents[at..]);
        }
    }));
    let [x, y, half_x, half_y] = columns.each_ref().map(|column| &column[..steps.len()]);
    let boxes = Boxes { center: [x, y], half: [half_x, half_y] };
    let doubt = doubt_from(view);
    let sink = &mut Doubter { scene, extents, doubts, doubt, keep_near: Scene::keep_near::<L> };
    let mut search = Search::new();
    let mut unanswered = RowSet::default();
    for grid in view.grids.iter().filter(|grid| grid.len > 0) {
        Stages { view, grid, lists: &mut search, for_tree: &mut unanswered, sink }.run::<L>(boxes);
    }
    sink.offer(&mut search.candidates);
    unanswered.iter().for_each(|row| doubts[row] |= doubt);
}

struct Doubter<'a> {
    scene: &'a Scene<'a>,
    extents: &'a [Quad],
    doubts: &'a mut [u32],
    doubt: u32,
    keep_near: fn(&Scene<'a>, &mut Candidates, &[Quad]),
}

impl Collector for Doubter<'_> {
    fn collect(&mut self, candidates: &mut Candidates) {
        (self.keep_near)(self.scene, candidates, self.extents);
        let len = core::mem::take(&mut candidates.len);
        candidates.rows[..len].iter().for_each(|&row| self.doubts[row as usize] |= self.doubt);
    }

    /// No tree is asked.
    fn path(&self, _: usize) -> Option<Path> {
        None
    }
}
