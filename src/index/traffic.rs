//! Where the fast colliders go during one call.
//!
//! The index never knows `dt`, so the grids have a collider where it is at time 0, with some leeway. That serves the
//! slow ones. For the others, each sweep or step marks the ground that they cover in a small bitmap on the stack, and
//! only the circles on marked ground ask the tree. So one fast paddle does not widen every query.

use super::lattice::{Lattice, set_cell_bits};
use super::region::{finite_hull, leeway};
use super::search::{Boxes, RowSet};
use super::{Candidates, RectIndex, Region};
use crate::lanes::Lanes;

const CELLS_ACROSS: usize = 64;
/// The border and rounding add a cell or two to each side.
const WORDS: usize = (CELLS_ACROSS + 4).pow(2) / 2;

pub(crate) struct Traffic {
    pub(super) dt: f32,
    /// The greatest speed that the grids allow for.
    pub(super) crawl: f32,
    /// Whether any collider is faster.
    pub(super) any: bool,
    /// `None` if the batch is too small to repay the marking, and every circle asks the tree.
    lattice: Option<Lattice>,
    bitmap: [u32; WORDS],
    reach: f32,
}

impl Traffic {
    /// The traffic of a step of `dt`, for a batch of `rows` circles.
    pub fn new(index: &RectIndex, dt: f32, rows: usize) -> Self {
        let crawl = if dt > 0.0 { leeway(index.reach) / dt } else { f32::INFINITY };
        let (any, movers) = (index.tree.top_speed() > crawl, index.store.movers());
        let mut traffic = Self { dt, crawl, any, lattice: None, bitmap: [0; WORDS], reach: index.reach * 2.0 };
        if !any || rows < movers.len() + 16 {
            return traffic;
        }
        let fast = movers.iter().map(|&id| index.store.collider(id)).filter(|mover| mover.speed() > crawl);
        let regions = fast.map(|mover| Region::swept(&mover.shape(), traffic.reach, mover.velocity(), dt));
        // Few circles get few cells, so that marking never costs much more than the walks that it saves.
        let across = libm::sqrtf((rows / movers.len()) as f32 * 16.0).min(CELLS_ACROSS as f32);
        let lattice = Lattice::coarse(finite_hull(regions.clone().map(|region| region.bounds)), across);
        if lattice.bitmap_words() <= WORDS {
            for region in regions {
                lattice.cover(&region, |cell, bits| set_cell_bits(&mut traffic.bitmap, cell, bits));
            }
            traffic.lattice = Some(lattice);
        }
        traffic
    }

    /// Adds the rows that may meet a moving collider to `rows`. `spare` is an empty list, and is left empty.
    pub(super) fn flag<L: Lanes>(&self, boxes: Boxes<'_>, spare: &mut Candidates, rows: &mut RowSet) {
        let Some(lattice) = self.lattice else { return rows.insert_first(boxes.len()) };
        if boxes.select_marked::<L>(lattice, &self.bitmap, self.reach, spare) {
            for (row, (half_x, half_y)) in boxes.half[0].iter().zip(boxes.half[1]).enumerate() {
                rows.insert_lanes(row, u32::from(half_x.larger(*half_y) > self.reach));
            }
        }
        spare.take().for_each(|(row, _)| rows.insert_lanes(row as usize, 1));
    }
}
