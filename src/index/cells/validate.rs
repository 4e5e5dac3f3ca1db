//! A check of what a table says against the colliders themselves, one cell and one collider at a time.

use core::num::Wrapping;

use super::ticks::{Cell, CellRange, Located};
use super::{CellPages, CellTable, Links, Name};
use crate::geometry::Aabb;
use crate::index::store::{Features, Store};

impl CellTable {
    /// Panics if an axis-aligned member reaches into an empty box, or into a window that does not name it or its run.
    pub(in crate::index) fn validate(&self, members: &[u32], store: &Store, links: &Links) {
        let oversized = members.iter().filter(|&&id| self.cells_near(store.bounds(id)).is_none());
        assert!(
            oversized.clone().count() == self.oversized.len()
                && oversized.clone().all(|id| self.oversized.contains(id))
        );
        for &id in members {
            links.validate(id);
            let is_box = !store.features(id).has(Features::ROTATED | Features::ROUNDED);
            let Some(cells) = self.cells_near(store.bounds(id)).filter(|_| is_box) else { continue };
            for row in cells.first.row..=cells.last.row {
                for column in cells.first.column..=cells.last.column {
                    self.validate_cell(Cell { column, row }, id, members, store);
                }
            }
        }
    }

    fn validate_cell(&self, cell: Cell, id: u32, members: &[u32], store: &Store) {
        let index = self.index_of(CellRange { first: cell, last: cell });
        assert!(index >= CellPages::CELLS, "the page near {id} is void");
        // Further out the ticks of a box round, and no circle can use it.
        if cell.middle().max_norm() > (1 << 18) as f32 {
            return;
        }
        let located: Located<f32> = self.ticks.locate(cell.middle() * self.cell_size(), None);
        let part_in = |packed: u32| {
            let space = self.ticks.unpack(Wrapping(packed), &located);
            let part = space.intersection(&store.bounds(id));
            let is_inside = |axis| {
                part.min[axis] <= part.max[axis] && part.min[axis] < space.max[axis] && space.min[axis] < part.max[axis]
            };
            (is_inside(0) && is_inside(1)).then_some(part)
        };
        assert!(self.empty_boxes[index].iter().all(|&packed| part_in(packed).is_none()), "{id} is in an empty box");

        let [window, first, second, _] = self.windows[index];
        let names = [first, second].map(|bits| Name::<f32>::from_bits(Wrapping(bits)));
        let mut names = names.into_iter().filter(|name| name.is_present());
        assert!(names.clone().all(|name| members.contains(&name.ids().0)), "a name is no member's");
        let is_named = |part: Aabb| names.any(|name| name.extended(&store.bounds(name.ids().0)).contains(&part));
        assert!(part_in(window).is_none_or(is_named), "{id} is in a window that does not name it");
    }
}
