//! Where the moving colliders go during one call.
//!
//! The grids know only where a collider is at time 0, because the index never knows `dt`. So each sweep or step marks
//! the ground that they cover in a small bitmap on the stack, and only the circles on marked ground ask the tree.

use super::lattice::{Lattice, set_cell_bits};
use super::region::finite_hull;
use super::search::{Boxes, RowSet};
use super::{RectIndex, Region};
use crate::lanes::{Ints, Lanes};

const CELLS_ACROSS: usize = 64;
/// The border and rounding add a cell or two to each side.
const WORDS: usize = (CELLS_ACROSS + 4).pow(2) / 2;

pub(crate) struct Traffic {
    pub dt: f32,
    /// `None` if the batch is too small to repay the marking, and every circle asks the tree.
    lattice: Option<Lattice>,
    bitmap: [u32; WORDS],
    reach: f32,
}

impl Traffic {
    pub fn new(index: &RectIndex, dt: f32, rows: usize) -> Self {
        let movers = index.store.movers();
        let mut traffic = Self { dt, lattice: None, bitmap: [0; WORDS], reach: index.reach * 2.0 };
        if rows < movers.len() + 16 {
            return traffic;
        }
        let regions = movers.iter().map(|&id| {
            let mover = index.store.collider(id);
            Region::swept(&mover.shape(), traffic.reach, mover.velocity(), dt)
        });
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

    /// Adds the rows that may meet a moving collider to `rows`.
    pub(super) fn flag<L: Lanes>(&self, boxes: Boxes<'_>, rows: &mut RowSet) {
        let Some(lattice) = self.lattice else { return rows.insert_first(boxes.len()) };
        L::enter(
            #[inline(always)]
            || {
                let reach = L::splat(self.reach);
                for at in (0..boxes.len()).step_by(L::WIDTH) {
                    let (center, half) = boxes.load::<L>(at);
                    let size = half.x.larger(half.y);
                    let marked = L::look_up(&self.bitmap, &lattice.bit(center).spill()) & L::bits(size.le(reach));
                    rows.insert_lanes(at, marked | L::bits(size.gt(reach)));
                }
            },
        );
    }
}
