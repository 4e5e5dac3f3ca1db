//! The colliders around each cell of a level that is not tiled, close enough at hand to test a box with one fetch.
//!
//! A cell's bucket answers for any box that starts in the cell and ends within its *window*: see [`prober`]. It has up to
//! four colliders, each as an id and an *outline*, which is its bounds in the window with a byte for each edge. If there
//! are more, some share an outline, and only the grid can tell them apart.

mod prober;

use alloc::vec::Vec;

use super::grid::Grid;
use super::margins::{self, NOWHERE};
use super::pages::Full;
use super::plan;
use super::store::Store;
use crate::lanes::{Indices, Lanes, Quad, inlined, unrolled};
use crate::memory;
use prober::{LAST_TICK, MISSES, Prober};

pub(crate) use prober::Probe;

/// The colliders that a bucket can tell apart: a quad's worth.
const PLACES: usize = 4;
/// The outline in a place with no collider, which misses every box.
const VACANT: u32 = MISSES;
/// Marks a place that colliders share. It has their number in place of an id.
const SHARED: u32 = 1 << 31;

const BUCKET_BYTES: usize = 2 * size_of::<Quad>();
/// A megabyte of them. A larger table misses the cache so often that the grid's bitmap is the faster sieve.
const MOST_BUCKETS: usize = 1 << 15;
/// Four times what colliders need that fill their bounds. A sparser level may as well wrap around.
const MOST_PER_COLLIDER: usize = 25;
/// What cells may be enlarged by to fit. Still larger ones have too many colliders around them.
const CELL_GROWTHS: [f32; 4] = [1.0, 1.08, 1.16, 1.25];
/// If more than one in so many of the buckets in use has a shared place, the level is too dense for them to pay. Edits may
/// take them as far as the second number, so that chance does not call for a new table.
const USED_PER_SHARED: [usize; 2] = [8, 5];
/// The same for the entries of colliders that outlines serve badly.
const USED_PER_MISFIT: usize = 2;

#[derive(Clone)]
pub(crate) struct Buckets {
    prober: Prober,
    outlines: Vec<[u32; PLACES]>,
    /// A vacant place has the id 0.
    ids: Vec<[u32; PLACES]>,
}

impl Buckets {
    /// Buckets for the `ids`, which a `grid` holds. It fails if they would be of little use.
    pub(super) fn new(grid: &Grid, ids: &[u32], store: &Store) -> Result<Self, Full> {
        let cell_size = plan::bucket_size(&grid.layout);
        let most =
            (plan::CHART_BUDGET.bytes(ids.len()) / BUCKET_BYTES).min(ids.len() * MOST_PER_COLLIDER).min(MOST_BUCKETS);
        if grid.cells_in_use(cell_size * CELL_GROWTHS[CELL_GROWTHS.len() - 1]) > MOST_BUCKETS as f32 {
            return Err(Full);
        }
        let bounds = ids.iter().fold(NOWHERE, |all, &id| margins::union(all, store.bounds(id)));
        let around = CELL_GROWTHS.iter().find_map(|growth| Prober::around(cell_size * growth, bounds, most));
        // Vast bounds may be those of a compact level and a few colliders that are parked far away.
        let prober = around.unwrap_or(Prober::square(cell_size, most));
        let len = prober.buckets();
        let (outlines, no_ids) = (memory::repeated([VACANT; PLACES], len)?, memory::repeated([0; PLACES], len)?);
        let mut buckets = Self { prober, outlines, ids: no_ids };
        // A count for each bucket finds its next place sooner than a look at its outlines.
        let (mut counts, mut shared) = (memory::repeated(0_u8, len)?, 0);
        let (mut misfits, mut last) = (0, NOWHERE);
        for &id in ids {
            let (region, mut entries) = (store.region(id, 0.0), 0);
            let fits = prober.cover(&region, |bucket, outline| {
                let place = usize::from(counts[bucket]);
                counts[bucket] = counts[bucket].saturating_add(1);
                buckets.put(bucket, place, id, outline);
                (shared, entries) = (shared + usize::from(place == PLACES), entries + 1);
            });
            // Spare colliders that are parked in one pile count once.
            let is_new = core::mem::replace(&mut last, region.bounds) != region.bounds;
            misfits += if is_new && !fits { entries } else { 0 };
            if shared * USED_PER_SHARED[0] > len {
                return Err(Full);
            }
        }
        let used = counts.iter().filter(|&&count| count > 0).count();
        if shared * USED_PER_SHARED[0] > used || misfits * USED_PER_MISFIT > used { Err(Full) } else { Ok(buckets) }
    }

    pub(super) fn insert(&mut self, id: u32, store: &Store) {
        self.prober.cover(&store.region(id, 0.0), |bucket, outline| {
            let vacant = self.outlines[bucket].iter().position(|&other| other == VACANT);
            self.put(bucket, vacant.unwrap_or(PLACES), id, outline);
        });
    }

    /// Lets go of a collider that the store still has. A shared outline stays as it is until its last collider has left.
    pub(super) fn remove(&mut self, id: u32, store: &Store) {
        self.prober.cover(&store.region(id, 0.0), |bucket, _| {
            let (outlines, ids) = (&mut self.outlines[bucket], &mut self.ids[bucket]);
            let own = (0..PLACES).find(|&place| ids[place] == id && outlines[place] != VACANT);
            let place = own.or_else(|| shared_place(ids)).expect("a bucket has the colliders around it");
            if ids[place] > SHARED + 1 {
                ids[place] -= 1;
            } else {
                (outlines[place], ids[place]) = (VACANT, 0);
            }
        });
    }

    /// Whether edits have made the level too dense for the table, or of a shape that wraps around it.
    pub(super) fn is_outgrown(&self) -> bool {
        let used = self.outlines.iter().filter(|&&outlines| outlines != [VACANT; PLACES]).count();
        self.ids.iter().filter_map(shared_place).count() * USED_PER_SHARED[1] > used
    }

    /// Gives a collider a vacant `place`, or lets it share one if that is past the last.
    #[inline(always)]
    fn put(&mut self, bucket: usize, place: usize, id: u32, outline: u32) {
        let (outlines, ids) = (&mut self.outlines[bucket], &mut self.ids[bucket]);
        if place < PLACES { (outlines[place], ids[place]) = (outline, id) } else { share(outlines, ids, outline) }
    }

    #[inline(always)]
    pub fn prober(&self) -> Prober {
        self.prober
    }

    /// Those of some `lanes` whose box surely meets no collider's bounds.
    #[inline(always)]
    pub fn is_clear<L: Lanes>(&self, probe: Probe<L::Ints, impl Indices<L::Ints>>, lanes: L::Mask) -> L::Mask {
        let [a, b, c, d] = self.misses::<L>(probe);
        lanes & !probe.is_void::<L>() & a & b & c & d
    }

    /// Calls `visit` with ids, and where those may meet the box of an `active` lane. Returns the active lanes for which it
    /// has not, because the bucket does not know.
    #[inline(always)]
    pub fn for_each_near<L: Lanes>(
        &self,
        probe: Probe<L::Ints>,
        active: L::Mask,
        mut visit: impl FnMut(L::Ints, L::Mask),
    ) -> L::Mask {
        let (missed, ids) = (self.misses::<L>(probe), L::gather_quads(bytemuck::cast_slice(&self.ids), probe.bucket));
        let mut unknown = probe.is_void::<L>();
        unrolled::<PLACES>(inlined!(|at| unknown = unknown | (!missed[at] & L::has_any(ids[at].to_bits(), SHARED))));
        unrolled::<PLACES>(inlined!(|at| visit(ids[at].to_bits(), active & !unknown & !missed[at])));
        active & unknown
    }

    /// Where a box misses each outline of its bucket.
    #[inline(always)]
    fn misses<L: Lanes>(&self, Probe { bucket, edges }: Probe<L::Ints, impl Indices<L::Ints>>) -> [L::Mask; PLACES] {
        let [a, b, c, d] = L::gather_quads(bytemuck::cast_slice(&self.outlines), bucket);
        [misses(a, edges), misses(b, edges), misses(c, edges), misses(d, edges)]
    }

    /// Panics unless the buckets hold exactly these colliders.
    #[cfg(test)]
    pub(super) fn validate(&self, colliders: &[u32], store: &Store) {
        let mut entries = 0;
        for &id in colliders {
            self.prober.cover(&store.region(id, 0.0), |bucket, outline| {
                let mut places = self.ids[bucket].into_iter().zip(self.outlines[bucket]);
                assert!(places.any(|(other, all)| (other == id || other > SHARED) && union(all, outline) == all));
                entries += 1;
            });
        }
        let places = self.ids.as_flattened().iter().zip(self.outlines.as_flattened());
        let held = places.map(|(&id, &outline)| if id > SHARED { id - SHARED } else { u32::from(outline != VACANT) });
        assert_eq!(held.sum::<u32>(), entries);
    }
}

/// Where the `edges` of a [`Probe`] miss some outlines.
#[inline(always)]
fn misses<L: Lanes>(outlines: L, edges: L::Ints) -> L::Mask {
    L::has_any(outlines.to_bits() + edges, MISSES)
}

/// Adds an outline to a full bucket. Only one place is ever shared, so a collider that has none of its own is there.
#[cold]
fn share(outlines: &mut [u32; PLACES], ids: &mut [u32; PLACES], outline: u32) {
    let smallest = || (0..PLACES).min_by_key(|&place| area(union(outlines[place], outline))).unwrap_or(0);
    let place = shared_place(ids).unwrap_or_else(smallest);
    (outlines[place], ids[place]) = (union(outlines[place], outline), ids[place].max(SHARED + 1) + 1);
}

fn shared_place(ids: &[u32; PLACES]) -> Option<usize> {
    ids.iter().position(|&id| id > SHARED)
}

fn union(a: u32, b: u32) -> u32 {
    let (a, b) = (a.to_le_bytes(), b.to_le_bytes());
    u32::from_le_bytes(core::array::from_fn(|edge| a[edge].min(b[edge])))
}

fn area(outline: u32) -> u32 {
    let [left, bottom, right, top] = outline.to_le_bytes().map(u32::from);
    LAST_TICK.saturating_sub(left + right) * LAST_TICK.saturating_sub(bottom + top)
}
