//! Where the fast colliders go during one call.
//!
//! The index never knows `dt`, so the grids have a collider where it is at time 0, with some leeway. That serves the
//! slow ones. For the others, each sweep or step marks the ground that they cover in a small bitmap on the stack, and
//! only the circles on marked ground are tested against them. So one fast paddle does not widen every query.

use super::lattice::{Lattice, set_cell_bits};
use super::region::{box_meets, finite_hull};
use super::tile::{Boxes, RowSet};
use super::{Candidates, RectIndex, Refine, Region};
use crate::geometry::Vec2;
use crate::lanes::{Ints, Lanes, vectors};

const CELLS_ACROSS: usize = 64;
/// The border and rounding add a cell or two to each side.
const WORDS: usize = (CELLS_ACROSS + 4).pow(2) / 2;
/// Up to this many colliders are faster to test one vector after another than through the tree.
const MOST_LISTED: usize = 256;

pub(crate) struct Traffic {
    /// The greatest speed that the grids allow for.
    pub(super) crawl: f32,
    /// How many colliders are faster.
    count: usize,
    /// The first of them, and the columns of the bounds of the ground that they cover. NaN bounds meet nothing.
    ids: [u32; MOST_LISTED],
    bounds: [[f32; MOST_LISTED]; 4],
    /// `None` if the batch is too small to repay the marking.
    lattice: Option<Lattice>,
    bitmap: [u32; WORDS],
    reach: f32,
}

impl Traffic {
    /// Calls `work` with the traffic of a step of `dt` for a batch of `rows` circles, unless the grids serve it all.
    #[inline]
    pub fn with<R>(index: &RectIndex, dt: f32, rows: usize, work: impl FnOnce(Option<&Self>) -> R) -> R {
        let crawl = index.margins.leeway / dt.abs();
        if index.tree.top_speed() > crawl { work(Some(&Self::new(index, dt, crawl, rows))) } else { work(None) }
    }

    fn new(index: &RectIndex, dt: f32, crawl: f32, rows: usize) -> Self {
        let (movers, reach) = (index.store.movers(), index.margins.reach);
        let (ids, bounds) = ([0; _], [[f32::NAN; _]; 4]);
        let mut traffic = Self { crawl, count: movers.len(), ids, bounds, lattice: None, bitmap: [0; _], reach };
        if movers.len() > rows.max(MOST_LISTED) {
            return traffic;
        }
        let fast = movers.iter().map(|&id| (id, index.store.collider(id))).filter(|(_, mover)| mover.speed() > crawl);
        let regions = |reach| {
            fast.clone().map(move |(id, mover)| (id, Region::swept(&mover.shape(), reach, mover.velocity(), dt)))
        };
        traffic.count = fast.clone().count();
        for (place, (id, region)) in (0..MOST_LISTED).zip(regions(0.0)) {
            traffic.ids[place] = id;
            traffic.bounds.iter_mut().zip(region.bounds).for_each(|(column, edge)| column[place] = edge);
        }

        // Few circles get few cells, so that marking never costs much more than the tests that it saves.
        let across = libm::sqrtf(rows as f32 / traffic.count as f32 * 16.0).min(CELLS_ACROSS as f32);
        let lattice = Lattice::coarse(finite_hull(regions(reach).map(|(_, region)| region.bounds)), across);
        if across >= 4.0 && lattice.bitmap_words() <= WORDS {
            regions(reach).for_each(|(_, region)| {
                lattice.cover(&region, |cell, bits| set_cell_bits(&mut traffic.bitmap, cell, bits))
            });
            traffic.lattice = Some(lattice);
        }
        traffic
    }

    /// The rows that may meet a fast collider. `spare` is an empty list, and is left empty.
    pub(super) fn rows_near<L: Lanes>(&self, boxes: Boxes<'_>, spare: &mut Candidates) -> RowSet {
        let mut rows = RowSet::default();
        let Some(lattice) = self.lattice else {
            rows.insert_first(boxes.len());
            return rows;
        };
        if boxes.select_marked::<L>(lattice, &self.bitmap, self.reach, spare) {
            for (row, (half_x, half_y)) in boxes.half[0].iter().zip(boxes.half[1]).enumerate() {
                rows.insert_lanes(row, u32::from(half_x.larger(*half_y) > self.reach));
            }
        }
        spare.take().for_each(|(row, _)| rows.insert_lanes(row as usize, 1));
        rows
    }

    /// Whether [`propose`](Self::propose) knows of every fast collider.
    pub(super) fn lists_all(&self) -> bool {
        self.count <= MOST_LISTED
    }

    /// Proposes the listed colliders whose ground the box of each of the `rows` meets.
    pub(super) fn propose<L: Lanes>(
        &self,
        rows: &RowSet,
        boxes: Boxes<'_>,
        candidates: &mut Candidates,
        sink: &mut dyn Refine,
    ) {
        L::enter(
            #[inline(always)]
            || {
                for row in rows.iter() {
                    if candidates.room() < self.count {
                        sink.refine(candidates);
                    }
                    let (center, half) = boxes.load::<f32>(row);
                    let (center, half) = (Vec2::<L>::splat(center.into()), Vec2::splat(half.into()));
                    for at in (0..self.count).step_by(L::WIDTH) {
                        let bounds = vectors(
                            #[inline(always)]
                            |edge| L::load(&self.bounds[edge][at..]),
                        );
                        candidates.push_lanes(
                            L::bits(box_meets(center, half, bounds)),
                            L::Ints::splat(row as u32),
                            L::Ints::load(&self.ids[at..]),
                        );
                    }
                }
            },
        );
    }
}
