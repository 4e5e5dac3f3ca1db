//! Choosing the grids for a level, so that there is no cell size to tune.
//!
//! The first grid suits the typical rectangle, and nearly always takes them all. Those that are far larger get a second
//! grid that suits them. The last grid is so coarse that it takes anything, also from later edits.

use alloc::vec::Vec;

use super::grid::{Grid, MOST_CELLS, fits};
use super::lattice::Lattice;
use super::region::{Margins, NOWHERE, Size, finite_hull, union};
use super::tree::Tree;
use super::{Region, Store};
use crate::lanes::Quad;
use crate::{Error, memory};

/// What a fitted grid may spend for each of its rectangles.
const BYTES_PER_RECT: usize = 80;
/// What each fitted grid may spend on top, and what the last grid may. Together they stay under 1 MiB.
const FITTED_ALLOWANCES: [usize; 2] = [640 << 10, 200 << 10];
const LAST_ALLOWANCE: usize = 128 << 10;
/// So few large rectangles are better off in the last grid, whose cells suit the level rather than a vast floor.
const FEW: usize = 16;
/// Keeps cell numbers and list positions within their bits.
const MOST_BYTES: usize = 400 << 20;
/// A list entry, with room for edits.
const ENTRY_BYTES: f32 = 5.0;

/// What to grow the rectangles by. `spacing` is the typical distance from a rectangle to the next.
///
/// The default reach is generous for particles, and still small beside the rectangles and the gaps between them. A reach far
/// above that would put whole neighbourhoods in every list, so such circles are better off looking at several cells.
pub(super) fn margins(store: &Store, spacing: f32, given: Option<f32>) -> Margins {
    let thickness = sampled_median(store.ids(), store.len(), |id| {
        let size = Region::new(&store.shape(id), 0.0).size();
        size.width.min(size.height)
    });
    let default = (spacing / 9.0).max(thickness / 3.0);
    let limit = if store.len() > 16 { default * 8.0 } else { f32::MAX };
    let reach = given.map_or(default, |given| given.min(limit)).min(1e18);
    // The rarer the moving colliders, the more ground each can have without adding many candidates.
    let rarity = libm::sqrtf(store.len() as f32 / store.movers().len().max(1) as f32);
    Margins { reach, leeway: reach * rarity.clamp(2.0, 8.0) }
}

pub(super) fn grids(store: &Store, tree: &Tree, margins: Margins, mut spacing: f32) -> Result<Vec<Grid>, Error> {
    let mut grids = Vec::new();
    memory::reserve_tightly(&mut grids, FITTED_ALLOWANCES.len() + 1)?;
    // In the tree's order, neighbours follow each other and find their cells in cache.
    let mut left = memory::collect(store.len(), tree.ids().map(|id| (id, margins.region(&store.collider(id)))))?;

    let mut level_hull = None;
    for allowance in FITTED_ALLOWANCES {
        if !grids.is_empty() && left.len() <= FEW {
            break;
        }
        let Some(Fit { lattice, hull, bytes }) = fit(&left, margins.reach, spacing, allowance) else { break };
        let mut taken = 0;
        for at in 0..left.len() {
            if fits(&lattice, &left[at].1) {
                left.swap(taken, at);
                taken += 1;
            }
        }
        grids.push(Grid::new(lattice, bytes, &left[..taken])?);
        left.drain(..taken);
        level_hull.get_or_insert(hull);
        spacing = 0.0;
    }
    let hull = level_hull.unwrap_or_else(|| finite_hull(left.iter().map(|(_, region)| region.bounds)));
    let across = libm::sqrtf(store.len() as f32).clamp(4.0, 24.0);
    grids.push(Grid::new(Lattice::coarse(hull, across), LAST_ALLOWANCE, &left)?);
    Ok(grids)
}

struct Fit {
    lattice: Lattice,
    hull: Quad,
    bytes: usize,
}

/// Starts from the smallest cell that is of any use, and enlarges it until the grid is within its budget.
fn fit(rects: &[(u32, Region)], reach: f32, spacing: f32, allowance: usize) -> Option<Fit> {
    let count = rects.len();
    // Small cells propose fewer pairs, but miss the cache more often. So the larger the level, the fewer cells there
    // are from one rectangle to the next, or across one if they are close together.
    let fineness = libm::sqrtf(16_384.0 / count as f32).clamp(2.25, 8.0);
    let finest = |(_, region): &(u32, Region)| {
        let Size { width, height, rim } = region.size();
        (libm::sqrtf(width) * libm::sqrtf(height) / (0.75 * fineness)).max(rim / 64.0)
    };
    let mut cell = sampled_median(rects.iter(), count, finest).max(spacing / fineness).max(reach);

    let mut finest_affordable = None;
    while count > 0 && cell < 1e37 {
        let (mut taken, mut entries, mut hull, per_unit) = (0, 0.0, NOWHERE, 1.0 / cell);
        for (_, region) in rects {
            let cells = region.size().cells(per_unit);
            if cells <= MOST_CELLS {
                (taken, entries, hull) = (taken + 1, entries + f64::from(cells), union(hull, region.bounds));
            }
        }
        let bytes = (BYTES_PER_RECT.saturating_mul(taken)).min(MOST_BYTES) + allowance;
        let list_bytes = entries as f32 * ENTRY_BYTES;
        if taken > 0 && list_bytes <= bytes as f32 * 0.6 {
            let room = (bytes as f32 - list_bytes) / Grid::CELL_BYTES as f32;
            let lattice = Lattice::over(hull, cell);
            let excess = lattice.cells() as f32 / room;
            if excess <= 1.0 {
                return Some(Fit { lattice, hull, bytes });
            }
            // Somewhat larger cells are cheaper than shared ones. Much larger cells would be crowded.
            if cell * libm::sqrtf(excess) > 3.0 * *finest_affordable.get_or_insert(cell) {
                let cells = 1 << (room.min(entries as f32 * 16.0) as u32).ilog2();
                return Some(Fit { lattice: lattice.wrapped(cells), hull, bytes });
            }
        }
        cell *= 1.15;
    }
    None
}

/// The median measure of up to 255 of the `count` items, taken at even steps. Zero if there are none.
pub(super) fn sampled_median<T>(items: impl Iterator<Item = T>, count: usize, measure: impl Fn(T) -> f32) -> f32 {
    let (mut sample, mut len) = ([0.0; 255], 0);
    // An odd step does not fall in with levels that alternate two kinds of rectangle.
    for item in items.step_by(count.div_ceil(sample.len()) | 1).take(sample.len()) {
        sample[len] = measure(item);
        len += 1;
    }
    if len == 0 { 0.0 } else { *sample[..len].select_nth_unstable_by((len - 1) / 2, f32::total_cmp).1 }
}
