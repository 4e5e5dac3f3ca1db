//! Choosing a grid for some colliders, so that there is no cell size to tune.

use super::grid::{CELL_BYTES, Lattice, Layout};
use super::margins::{VAST, center_of, spread};
use super::store::Store;

/// How many runs of neighbours are measured.
const SAMPLES: usize = 127;
/// The neighbours in a run: a leaf of a fresh tree.
const RUN: usize = 8;

/// What a grid's pages may take, and its lists too.
pub(super) const GRID_BUDGET: Budget = Budget { per_collider: 56, most_allowance: 384 << 10 };
/// What rooms or buckets may take.
pub(super) const CHART_BUDGET: Budget = Budget { per_collider: 160, most_allowance: 640 << 10 };
const ALLOWANCE_PER_COLLIDER: usize = 2 << 10;

/// With so many buckets from a collider to the next, one in a hundred has more than it can tell apart.
const BUCKETS_PER_SPACING: f32 = 2.5;

/// The default reach is an eighth of the way from a collider to the next, or a third of a collider's thickness. That is
/// generous for particles, and still small beside the colliders and the gaps between them.
const REACHES_PER_SPACING: f32 = 8.0;
const REACHES_PER_THICKNESS: f32 = 3.0;
/// A given reach counts only within this factor of the default. Beyond that, longer lists or more circles past the
/// reach would cost more than they save.
const REACH_FREEDOM: f32 = 1.7;
/// Among so few colliders no list can get long, whatever the reach.
const FEW: usize = 16;
/// The end of the range in which results are accurate. It keeps the margins far from overflow.
const LONGEST_REACH: f32 = 1e18;

/// Small cells propose fewer pairs, but miss the cache more often. So a level of this many colliders has one cell from
/// a collider to the next, and smaller levels more, within these limits.
const COLLIDERS_AT_FINENESS_ONE: f32 = 10_000.0;
const FINENESS: [f32; 2] = [2.25, 8.0];
/// A grown collider may be cut a little less finely than the space between them, and its rim into this many cells.
const SIZE_FINENESS: f32 = 0.75;
const CELLS_PER_RIM: f32 = 64.0;

/// A grid of movers is made again every few frames, so it has few cells for each. They are this many reaches wide.
const MOVER_CELL_REACHES: f32 = 2.25;
/// In a crowd of movers the reach is a fifth of their spacing, as that suits bullets. Where they are sparse it goes
/// down to their thickness, or to a sixteenth of the spacing, so that they slow only the particles near them.
const MOVER_REACHES_PER_SPACING: [f32; 2] = [5.0, 16.0];

/// So many bytes for each collider, and an allowance for small levels.
#[derive(Clone, Copy)]
pub(super) struct Budget {
    per_collider: usize,
    most_allowance: usize,
}

impl Budget {
    pub fn bytes(self, colliders: usize) -> usize {
        let allowance = colliders.saturating_mul(ALLOWANCE_PER_COLLIDER).min(self.most_allowance);
        colliders.saturating_mul(self.per_collider).saturating_add(allowance)
    }

    /// What may be taken at first. The rest is left for edits.
    pub fn first_bytes(self, colliders: usize) -> usize {
        self.bytes(colliders) / 4 * 3
    }
}

/// The size of the buckets' cells for the colliders of a grid. They are no smaller than its own, which bounds an edit.
pub(super) fn bucket_size(grid: &Layout) -> f32 {
    (grid.spacing / BUCKETS_PER_SPACING).max(1.0 / grid.lattice.cells_per_unit())
}

/// The finest layout that is of any use for colliders whose `ids` have neighbours next to each other. `None` if they
/// are all endless.
pub(super) fn layout(store: &Store, ids: &[u32], moving: bool, given_reach: Option<f32>) -> Option<Layout> {
    let Sample { spacings, sizes, len } = &Sample::new(store, ids)?;
    let spacing = median(&spacings[..*len], |&spacing| spacing);
    let thickness = median(&sizes[..*len], |&[width, height, _]| width.min(height));

    let [crowd, sparse] = MOVER_REACHES_PER_SPACING.map(|reaches| spacing / reaches);
    let by_spacing = if moving { crowd.min(thickness.max(sparse)) } else { spacing / REACHES_PER_SPACING };
    let default = by_spacing.max(thickness / REACHES_PER_THICKNESS);
    let longest = if ids.len() > FEW { default * REACH_FREEDOM } else { f32::MAX };
    let reach = given_reach.map_or(default, |given| given.max(default / REACH_FREEDOM).min(longest)).min(LONGEST_REACH);

    let fineness = libm::sqrtf(COLLIDERS_AT_FINENESS_ONE / ids.len() as f32).clamp(FINENESS[0], FINENESS[1]);
    let by_size = median(&sizes[..*len], |&[width, height, rim]| {
        let side = libm::sqrtf(width + 2.0 * reach) * libm::sqrtf(height + 2.0 * reach);
        (side / (SIZE_FINENESS * fineness)).max(rim / CELLS_PER_RIM)
    });
    let affordable = spacing * libm::sqrtf((ids.len() * CELL_BYTES) as f32 / GRID_BUDGET.first_bytes(ids.len()) as f32);
    let least = reach * if moving { MOVER_CELL_REACHES } else { 1.0 };
    let cell_size = by_size.max(spacing / fineness).max(affordable).max(least);
    Some(Layout { lattice: Lattice::new(cell_size), spacing, reach, leeway: if moving { reach / 2.0 } else { 0.0 } })
}

/// Measures of runs of neighbours. Measured within runs, the spacing ignores the voids between clumps.
struct Sample {
    spacings: [f32; SAMPLES],
    /// Of one collider of each run: its width, its height and the rim of its bounds.
    sizes: [[f32; 3]; SAMPLES],
    len: usize,
}

impl Sample {
    fn new(store: &Store, ids: &[u32]) -> Option<Self> {
        let mut sample = Self { spacings: [0.0; _], sizes: [[0.0; 3]; _], len: 0 };
        // Spare colliders that are parked in one pile say nothing of the level, unless that is all there is.
        for with_piles in [false, true] {
            // An odd step does not fall in with levels that alternate two kinds of collider.
            for run in ids.chunks(RUN).step_by(ids.len().div_ceil(RUN * SAMPLES) | 1).take(SAMPLES) {
                let [width, height] = spread(run.iter().map(|&id| center_of(store.bounds(id))));
                let mut sizes = run.iter().cycle().skip(sample.len).take(RUN).map(|&id| store.region(id, 0.0).size());
                if let Some(size) = sizes.find(|size| size.rim < VAST)
                    && (with_piles || width.max(height) > 0.0)
                {
                    // Eight scattered points span about five times the area that each has to itself, or lie in a line.
                    let scattered = libm::sqrtf(width) * libm::sqrtf(height / 5.0);
                    sample.spacings[sample.len] = scattered.max(width.max(height) / RUN as f32);
                    sample.sizes[sample.len] = [size.width, size.height, size.rim];
                    sample.len += 1;
                }
            }
            if sample.len > 0 {
                return Some(sample);
            }
        }
        None
    }
}

fn median<T>(items: &[T], measure: impl Fn(&T) -> f32) -> f32 {
    // No measure is negative, so their bits are in their order.
    let mut bits = [0; SAMPLES];
    bits.iter_mut().zip(items).for_each(|(bits, item)| *bits = measure(item).to_bits());
    f32::from_bits(*bits[..items.len()].select_nth_unstable((items.len() - 1) / 2).1)
}
