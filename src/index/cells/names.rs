//! What a cell calls a collider, or a run of tiles.
//!
//! No run is stored. A cell names the tile of the run that is nearest to it, with a flag for each side on which the run
//! goes on, and the lanes move those sides to infinity. The cell's window ends where the run does. Only a caller that
//! needs to know which tile was hit follows the links to it.

use super::runs::{Links, high_side, low_side};
use crate::MAX_RECTS;
use crate::geometry::{Aabb, Obstacle, OrientedBox, Vec2};
use crate::index::StoreView;
use crate::lanes::{Ints, Lanes, inlined, vectors};

/// A collider or a run a lane, or nothing: an id in the low bits, and flags above it.
#[derive(Clone, Copy)]
pub(crate) struct Name<L: Lanes>(L::Ints);

const ID_BITS: u32 = MAX_RECTS as u32 - 1;
const PRESENT: u32 = 1 << 27;
/// The run goes on beyond the side `min_x` of the tile. The flags for the other sides follow.
const GOES_ON: u32 = 1 << 28;
const ANY_SIDE: u32 = 0b1111 * GOES_ON;

/// The tile of a run that is level with a point.
#[derive(Clone, Copy)]
pub(crate) struct Tile<L: Lanes> {
    pub ids: L::Ints,
    /// How far along the run the point is from the nearest seam. It is infinite for a collider that is no run.
    pub from_seam: L,
}

impl Name<f32> {
    /// For a tile of a run along an `axis`, which has tiles before it or after it.
    #[inline]
    pub(super) fn bits_of_tile(id: u32, axis: usize, has_previous: bool, has_next: bool) -> u32 {
        let flag = |goes_on: bool, side: usize| u32::from(goes_on) * (GOES_ON << side);
        id | PRESENT | flag(has_previous, low_side(axis)) | flag(has_next, high_side(axis))
    }
}

impl<L: Lanes> Name<L> {
    #[inline(always)]
    pub fn nothing() -> Self {
        Self(L::Ints::splat(0))
    }

    /// For single colliders in some `lanes`.
    #[inline(always)]
    pub fn of_colliders(ids: L::Ints, lanes: L::Mask) -> Self {
        Self::select(lanes, Self(ids | L::Ints::splat(PRESENT)), Self::nothing())
    }

    #[inline(always)]
    pub fn from_bits(bits: L::Ints) -> Self {
        Self(bits)
    }

    #[inline(always)]
    pub fn to_bits(self) -> L::Ints {
        self.0
    }

    #[inline(always)]
    pub fn select(mask: L::Mask, yes: Self, no: Self) -> Self {
        Self(L::select_ints(mask, yes.0, no.0))
    }

    /// Zero where there is nothing.
    #[inline(always)]
    pub fn ids(self) -> L::Ints {
        self.0 & L::Ints::splat(ID_BITS)
    }

    #[inline(always)]
    pub fn is_present(self) -> L::Mask {
        L::short(inlined!(|| L::ints_lt(self.0 << PRESENT.leading_zeros() as usize, L::Ints::splat(0))))
    }

    #[inline(always)]
    pub fn equals(self, other: Self) -> L::Mask {
        L::is_zero(self.0 - other.0)
    }

    #[inline(always)]
    pub fn is_run(self) -> L::Mask {
        L::has_any(self.0, ANY_SIDE)
    }

    #[inline(always)]
    fn goes_on(self, side: usize) -> L::Mask {
        L::ints_lt(self.0 << (GOES_ON << side).leading_zeros() as usize, L::Ints::splat(0))
    }

    /// Replaces the edges of a box on the sides where the run goes on.
    #[inline(always)]
    pub(super) fn replace_open_sides(self, bounds: &Aabb<L>, with: &Aabb<L>) -> Aabb<L> {
        L::short(inlined!(|| {
            let (old, new) = (bounds.edges(), with.edges());
            Aabb::from_edges(vectors(inlined!(|side| L::select(self.goes_on(side), new[side], old[side]))))
        }))
    }

    /// The bounds of each whole run, given those of its named tile.
    #[inline(always)]
    pub(in crate::index) fn extended(self, bounds: &Aabb<L>) -> Aabb<L> {
        self.replace_open_sides(bounds, &Aabb::splat(Aabb::EVERYWHERE))
    }

    /// Makes the `obstacle` of each named tile that of its whole run.
    #[inline(always)]
    pub(in crate::index) fn extend(self, obstacle: &mut Obstacle<L>) {
        let core = &mut obstacle.core;
        let run = self.extended(&Aabb { min: core.min, max: core.max });
        (core.min, core.max) = (run.min, run.max);
    }

    /// Follows the runs in some `lanes` to the tiles that are level with a `point`. Also returns their cores.
    #[inline(always)]
    pub(in crate::index) fn tile_at(
        self,
        point: Vec2<L>,
        lanes: L::Mask,
        links: &Links,
        colliders: &StoreView<'_>,
    ) -> (Tile<L>, OrientedBox<L>) {
        let is_row = self.goes_on(low_side(0)) | self.goes_on(high_side(0));
        let infinity = L::splat(f32::INFINITY);
        // The named tile has a seam only where its run goes on. Any other is taken to have two.
        let mut has_low_seam = lanes & (self.goes_on(low_side(0)) | self.goes_on(low_side(1)));
        let mut has_high_seam = lanes & (self.goes_on(high_side(0)) | self.goes_on(high_side(1)));
        let mut ids = self.ids();
        let mut is_first = true;
        loop {
            let core = colliders.plain_cores::<L>(ids);
            let past_low = L::select(has_low_seam, along(is_row, point) - along(is_row, core.min), infinity);
            let short_of_high = L::select(has_high_seam, along(is_row, core.max) - along(is_row, point), infinity);
            let from_seam = past_low.smaller(short_of_high);
            if !L::any(from_seam.negative()) {
                return (Tile { ids, from_seam }, core);
            }
            // The tiles of a run are usually equal, so the first move goes as far as that would take. Any later one is
            // a single link, which cannot overshoot.
            let length = if is_first { along(is_row, core.max - core.min) } else { infinity };
            let sides = side_toward::<L>(is_row, past_low.negative());
            let moved = links.follow::<L>(&mut ids, sides, -from_seam, length);
            if !L::any(moved) {
                return (Tile { ids, from_seam }, core);
            }
            has_low_seam = has_low_seam | moved;
            has_high_seam = has_high_seam | moved;
            is_first = false;
        }
    }
}

/// The number of the side of a tile that leads along a run, to its lower end in the lanes that go `back`.
#[inline(always)]
fn side_toward<L: Lanes>(is_row: L::Mask, back: L::Mask) -> L::Ints {
    let axis = L::select_ints(is_row, L::Ints::splat(0), L::Ints::splat(1));
    axis + L::select_ints(back, L::Ints::splat(low_side(0) as u32), L::Ints::splat(high_side(0) as u32))
}

/// The coordinate of a vector along a run.
#[inline(always)]
fn along<L: Lanes>(is_row: L::Mask, vector: Vec2<L>) -> L {
    L::select(is_row, vector.x, vector.y)
}
