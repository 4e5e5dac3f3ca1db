//! Choosing a grid for some colliders, so that there is no cell size to tune.

use super::bounds::spread;
use super::footprint::Size;
use super::grid::{CELL_BYTES, Lattice, Layout};
use super::margins::VAST;
use super::store::Store;
use crate::geometry::Vec2;

/// How many runs of neighbours are measured.
const SAMPLES: usize = 127;
/// How many neighbours make a run. A leaf of a fresh tree has this many.
const RUN: usize = 8;

/// The memory that a grid's pages may take. Its lists may take as much again.
pub(super) const GRID_BUDGET: Budget =
    Budget { per_collider: 56, allowance_per_collider: 2 << 10, max_allowance: 288 << 10 };
/// The memory that the pages of a cell table may take.
pub(super) const TABLE_BUDGET: Budget =
    Budget { per_collider: 128, allowance_per_collider: 12 << 10, max_allowance: 1248 << 10 };

/// The default reach is an eighth of the spacing, which is the distance from a collider to the next, or a third of a
/// collider's thickness. That is ample for particles, and still small beside the colliders and the gaps between them.
const REACHES_PER_SPACING: f32 = 8.0;
const REACHES_PER_THICKNESS: f32 = 3.0;
/// The caller's reach is kept within this factor of the default. A larger one would make the lists longer, and a
/// smaller one would leave more circles past the reach. Either would cost more than it saves.
const REACH_FREEDOM: f32 = 1.7;
/// With at most this many colliders no list can get long, so the caller's reach has no upper limit.
const MAX_COLLIDERS_FOR_ANY_REACH: usize = 16;
/// The largest reach. Results are accurate only up to this length, and it keeps the margins far from overflow.
const LONGEST_REACH: f32 = 1e18;

/// The *fineness* is the number of cells from a collider to the next. Small cells propose fewer pairs, but miss the
/// cache more often. So the fineness falls with the square root of the number of colliders, and would be one for this
/// many. It is kept within the two limits below.
const COLLIDERS_AT_FINENESS_ONE: f32 = 10_000.0;
const MIN_FINENESS: f32 = 2.25;
const MAX_FINENESS: f32 = 8.0;
/// The most cells across a typical collider that is grown by the reach, as a share of the fineness.
const SIZE_FINENESS: f32 = 0.75;
/// The most cells along the half perimeter of a typical collider's bounds.
const CELLS_PER_HALF_PERIMETER: f32 = 64.0;

/// The least width of a cell of movers, in reaches. Their grid is built again every few frames, so each mover should
/// cover few cells.
const MOVER_CELL_REACHES: f32 = 2.25;
/// Where movers are crowded, the reach is a fifth of their spacing, as that suits bullets.
const CROWDED_MOVER_REACHES_PER_SPACING: f32 = 5.0;
/// Where movers are sparse, the reach goes down to their thickness, but not below a sixteenth of their spacing. Then
/// they slow only the particles near them.
const SPARSE_MOVER_REACHES_PER_SPACING: f32 = 16.0;

/// A limit on memory: some bytes for each collider, plus an allowance that helps small levels.
#[derive(Clone, Copy)]
pub(super) struct Budget {
    per_collider: usize,
    allowance_per_collider: usize,
    max_allowance: usize,
}

impl Budget {
    pub fn bytes(self, colliders: usize) -> usize {
        let allowance = colliders.saturating_mul(self.allowance_per_collider).min(self.max_allowance);
        colliders.saturating_mul(self.per_collider).saturating_add(allowance)
    }

    /// The bytes that a new grid may take. The rest of the budget is left for edits.
    pub fn first_bytes(self, colliders: usize) -> usize {
        self.bytes(colliders) / 4 * 3
    }
}

/// The finest layout that is of any use for some colliders, or `None` if they are all endless. Colliders that are close
/// in space must be close in `ids`.
pub(super) fn layout(store: &Store, ids: &[u32], moving: bool, given_reach: Option<f32>) -> Option<Layout> {
    let Sample { spacings, sizes, len } = &Sample::new(store, ids)?;
    let spacing = median(&spacings[..*len], |&spacing| spacing);
    let thickness = median(&sizes[..*len], |size| size.width.min(size.height));

    let crowd = spacing / CROWDED_MOVER_REACHES_PER_SPACING;
    let sparse = spacing / SPARSE_MOVER_REACHES_PER_SPACING;
    let by_spacing = if moving { crowd.min(thickness.max(sparse)) } else { spacing / REACHES_PER_SPACING };
    let default = by_spacing.max(thickness / REACHES_PER_THICKNESS);
    let longest = if ids.len() > MAX_COLLIDERS_FOR_ANY_REACH { default * REACH_FREEDOM } else { f32::MAX };
    let reach = given_reach.map_or(default, |given| given.max(default / REACH_FREEDOM).min(longest)).min(LONGEST_REACH);

    let fineness = libm::sqrtf(COLLIDERS_AT_FINENESS_ONE / ids.len() as f32).clamp(MIN_FINENESS, MAX_FINENESS);
    let by_size = median(&sizes[..*len], |&Size { width, height, half_perimeter }| {
        let side = libm::sqrtf(width + 2.0 * reach) * libm::sqrtf(height + 2.0 * reach);
        (side / (SIZE_FINENESS * fineness)).max(half_perimeter / CELLS_PER_HALF_PERIMETER)
    });
    let affordable = spacing * libm::sqrtf((ids.len() * CELL_BYTES) as f32 / GRID_BUDGET.first_bytes(ids.len()) as f32);
    let least = reach * if moving { MOVER_CELL_REACHES } else { 1.0 };
    let cell_size = by_size.max(spacing / fineness).max(affordable).max(least);
    Some(Layout {
        lattice: Lattice::new(cell_size),
        spacing,
        thickness,
        reach,
        motion_margin: if moving { reach / 2.0 } else { 0.0 },
    })
}

/// Measures of runs of neighbours. The spacing is measured within each run, so the voids between clumps do not count.
struct Sample {
    spacings: [f32; SAMPLES],
    /// The size of one collider of each run.
    sizes: [Size; SAMPLES],
    len: usize,
}

impl Sample {
    fn new(store: &Store, ids: &[u32]) -> Option<Self> {
        let mut sample = Self { spacings: [0.0; _], sizes: [Size::default(); _], len: 0 };
        // A game may park its spare colliders in one pile, which says nothing about the spacing of the level. So a run
        // whose centres coincide counts only if there is no other kind.
        for with_piles in [false, true] {
            // The step is odd, so that it samples both kinds in a level that alternates two kinds of collider.
            for run in ids.chunks(RUN).step_by(ids.len().div_ceil(RUN * SAMPLES) | 1).take(SAMPLES) {
                let Vec2 { x: width, y: height } = spread(run.iter().map(|&id| store.bounds(id).center()));
                let mut sizes =
                    run.iter().cycle().skip(sample.len).take(RUN).map(|&id| store.footprint(id, 0.0).size());
                if let Some(size) = sizes.find(|size| size.half_perimeter < VAST)
                    && (with_piles || width.max(height) > 0.0)
                {
                    // The bounds of eight scattered points have about five times the area that each point has to
                    // itself. Points in a line have no area, so their spacing comes from the length of the line.
                    let scattered = libm::sqrtf(width) * libm::sqrtf(height / 5.0);
                    sample.spacings[sample.len] = scattered.max(width.max(height) / RUN as f32);
                    sample.sizes[sample.len] = size;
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
    // No measure is negative, so their bits sort in the same order as their values.
    let mut bits = [0; SAMPLES];
    bits.iter_mut().zip(items).for_each(|(bits, item)| *bits = measure(item).to_bits());
    f32::from_bits(*bits[..items.len()].select_nth_unstable((items.len() - 1) / 2).1)
}
