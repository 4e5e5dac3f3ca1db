//! The search for a single circle: the lists of its cells if the grids can answer, and else the tree.

use core::num::Wrapping;

use super::nearby::{Square, list_at};
use super::{BroadPhaseView, Path, Scene};
use crate::Backend;
use crate::geometry::{Aabb, Cast, Disc, Vec2};
use crate::index::grid::{Grid, Lattice};
use crate::index::tree::Descent;
use crate::lanes::Lanes;
use crate::pipeline::work::{self, Work};

/// What a search does after it has proposed a collider.
#[derive(Clone, Copy)]
pub(crate) enum Then {
    GoOn,
    /// Only this part of the path can still change the answer.
    Follow(Path),
    Stop,
}

/// In which order the tree proposes.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Order {
    Any,
    /// Roughly so, which soon shortens the path of a query that wants only one collider.
    NearestFirst,
}

impl Scene<'_> {
    /// Calls `visit` with every visible collider that a `path` meets, and with some that it does not. It seldom does so
    /// twice with the same.
    #[inline(always)]
    pub fn search_along(&self, backend: Backend, path: Path, order: Order, visit: impl FnMut(u32) -> Then) {
        let disc = Disc { center: path.start.into(), radius: path.radius };
        let (center, half) = Cast::bare(disc, path.velocity.into()).box_until(path.duration);
        let bounds = Aabb::around_box(center, half);
        let mut visitor = Visitor { scene: self, bounds, path: Some(path), recent: [u32::MAX; _], visit };
        for view in self.views {
            let mut needs_tree = view.is_unsure(self, &bounds);
            for grid in view.grids {
                needs_tree = needs_tree || visitor.visit_cells(view, grid, center, half).is_none();
            }
            match (view.tree, visitor.path) {
                (_, None) => return,
                (Some(tree), Some(path)) if needs_tree => {
                    let visit = &mut |id| if visitor.is_near(view, id) { visitor.visit(id) } else { Then::GoOn };
                    descend(backend, &mut Descent { tree, path, dt: view.dt.unwrap_or(0.0), order, visit });
                }
                _ => visitor.visit_list(view, view.loose),
            }
        }
    }
}

/// Passes on those of the proposed colliders that are worth a formula.
struct Visitor<'a, F> {
    scene: &'a Scene<'a>,
    /// Of the whole path.
    bounds: Aabb,
    /// What is left to search.
    path: Option<Path>,
    /// Some that have been visited, by the low bits of their ids. A collider is in the lists of several cells.
    recent: [u32; 8],
    visit: F,
}

impl<F: FnMut(u32) -> Then> Visitor<'_, F> {
    /// `None` if the grid cannot answer for the box.
    #[inline(always)]
    fn visit_cells(
        &mut self,
        view: &BroadPhaseView<'_>,
        grid: &Grid,
        center: Vec2<f32>,
        half: Vec2<f32>,
    ) -> Option<()> {
        if !view.is_past_reach(grid, half.x.larger(half.y)) {
            return list_at(grid, center).map(|list| self.visit_list(view, list));
        }
        let Square { first, last, is_small: true } = view.square(grid, center, half) else { return None };
        let ([left, bottom], [right, top]) = (Lattice::cell(first), Lattice::cell(last));
        for row in bottom.0..top.0 + 1 {
            for column in left.0..right.0 + 1 {
                self.visit_list(view, grid.list(grid.locator().first_subcell(Wrapping(column), Wrapping(row)))?);
            }
        }
        Some(())
    }

    #[inline(always)]
    fn visit_list(&mut self, view: &BroadPhaseView<'_>, ids: &[u32]) {
        for &id in ids {
            if self.is_near(view, id) {
                self.visit(id);
            }
        }
    }

    #[inline(always)]
    fn is_near(&self, view: &BroadPhaseView<'_>, id: u32) -> bool {
        self.scene.colliders.may_meet(Wrapping(id), &self.bounds, view.dt)
    }

    /// One copy of the query's formula serves every loop.
    #[inline(never)]
    fn visit(&mut self, id: u32) -> Then {
        let recent = &mut self.recent[id as usize % 8];
        if self.path.is_none() || core::mem::replace(recent, id) == id {
            return Then::GoOn;
        }
        work::count(Work::Candidate, 1);
        let then = (self.visit)(id);
        match then {
            Then::GoOn => {}
            Then::Follow(shorter) => self.path = Some(shorter),
            Then::Stop => self.path = None,
        }
        then
    }
}

/// This is not generic, so that every query shares the kernels.
fn descend(backend: Backend, descent: &mut Descent<'_>) {
    backend.dispatch(descent);
}
