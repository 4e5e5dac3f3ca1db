//! Runs of tiles, which a cell names as one collider.
//!
//! Two sharp, axis-aligned, solid colliders are *linked* if they share a whole side. A run is a straight line of linked
//! tiles: a column where they form an upright wall, and else a row. Its long faces have the coordinates of each of its
//! tiles, so an impact on one has the same time and normal, to the bit.

use alloc::vec::Vec;
use core::ops::RangeInclusive;

use crate::geometry::{Aabb, Vec2};
use crate::index::pages::Full;
use crate::index::store::{Features, Store};
use crate::index::tree::Tree;
use crate::lanes::{Indices, Ints, Lanes};
use crate::memory;

/// The least length of a tile along its run keeps those within one window few. The greatest, which also limits its
/// width, is below the size of an oversized collider.
pub(super) const SHORTEST_TILE_IN_CELLS: f32 = 0.25;
pub(super) const LONGEST_TILE_IN_CELLS: f32 = 64.0;

/// The sides of a box are numbered as its edges are stored: `min_x`, `min_y`, `max_x` and `max_y`.
pub(super) const fn low_side(axis: usize) -> usize {
    axis
}

pub(super) const fn high_side(axis: usize) -> usize {
    axis + 2
}

const fn opposite(side: usize) -> usize {
    side ^ 2
}

const NO_LINK: u32 = u32::MAX;
const UNLINKED: [u32; 4] = [NO_LINK; 4];

/// For each id, the tile that is linked to each side. The tables of an index share one, which is empty until it has a
/// link.
#[derive(Clone, Default)]
pub(in crate::index) struct Links(Vec<[u32; 4]>);

impl Links {
    pub const fn new() -> Self {
        Self(Vec::new())
    }

    /// Moves some `ids` across one of their `sides`, for as many tiles of a `length` as cover a `distance`, or until
    /// the links end. Returns where they have moved.
    #[inline(always)]
    pub(super) fn follow<L: Lanes>(&self, ids: &mut L::Ints, sides: L::Ints, mut distance: L, length: L) -> L::Mask {
        let mut moved = L::everywhere(false);
        let mut moves = distance.positive();
        while L::any(moves) {
            let next = L::select_ints(moves, (*ids << 2) + sides, L::Ints::splat(0)).gather(self.0.as_flattened());
            moves = moves & !L::is_zero(next - L::Ints::splat(NO_LINK));
            *ids = L::select_ints(moves, next, *ids);
            moved = moved | moves;
            distance = distance - length;
            moves = moves & distance.positive();
        }
        moved
    }

    /// Links the `members` of a new table among themselves, and returns whether any were.
    pub(super) fn join_all(
        &mut self,
        members: &[u32],
        store: &Store,
        lengths: &RangeInclusive<f32>,
    ) -> Result<bool, Full> {
        members.iter().for_each(|&id| self.reset(id));
        // A hash table of the tiles by their lowest corner. A corner whose slot is taken goes to the next free one.
        let slot_bits = members.len().ilog2() + 2;
        let last_slot = (1 << slot_bits) - 1;
        let mut by_corner = memory::repeated(NO_LINK, last_slot + 1)?;
        let find = |by_corner: &[u32], corner: Vec2<f32>| {
            let bits = u64::from((corner.x + 0.0).to_bits()) << 32 | u64::from((corner.y + 0.0).to_bits());
            let mut slot = ((bits ^ bits >> 29).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (64 - slot_bits)) as usize;
            while by_corner[slot & last_slot] != NO_LINK && store.bounds(by_corner[slot & last_slot]).min != corner {
                slot += 1;
            }
            slot & last_slot
        };
        let tiles = members.iter().copied().filter(|&id| is_tile(id, store));
        for id in tiles.clone() {
            let slot = find(&by_corner, store.bounds(id).min);
            by_corner[slot] = id;
        }
        let mut any = false;
        for id in tiles {
            let Aabb { min, max } = store.bounds(id);
            for (axis, corner) in [Vec2::new(max.x, min.y), Vec2::new(min.x, max.y)].into_iter().enumerate() {
                let next = by_corner[find(&by_corner, corner)];
                any |= next != NO_LINK && self.link_if_abutting(id, next, axis, store, lengths)?;
            }
        }
        Ok(any)
    }

    /// Links a new collider to its neighbours in a `tree`, and returns whether it has any.
    pub(super) fn join(
        &mut self,
        id: u32,
        store: &Store,
        tree: &Tree,
        lengths: &RangeInclusive<f32>,
    ) -> Result<bool, Full> {
        let Aabb { min, max } = store.bounds(id);
        let mut any = Ok(false);
        for corner in [min, max].into_iter().filter(|_| is_tile(id, store)) {
            tree.visit(
                |entry| entry.bounds.meets(&Aabb::of_points(corner, corner)),
                |entry| {
                    let (low, high) = if corner == min { (entry.child, id) } else { (id, entry.child) };
                    for axis in (0..2).filter(|_| is_tile(entry.child, store)) {
                        any = any.and_then(|any| Ok(self.link_if_abutting(low, high, axis, store, lengths)? | any));
                    }
                },
            );
        }
        any
    }

    /// Takes a collider out of its runs, and returns whether it had any.
    pub(super) fn part(&mut self, id: u32) -> bool {
        let was_linked = !self.is_alone(id);
        for (side, other) in self.of(id).into_iter().enumerate().filter(|&(_, other)| other != NO_LINK) {
            self.0[other as usize][opposite(side)] = NO_LINK;
        }
        self.reset(id);
        was_linked
    }

    /// Forgets the links that a collider had in a table that is gone.
    #[inline]
    pub(super) fn reset(&mut self, id: u32) {
        if let Some(links) = self.0.get_mut(id as usize) {
            *links = UNLINKED;
        }
    }

    #[inline]
    fn link_if_abutting(
        &mut self,
        low: u32,
        high: u32,
        axis: usize,
        store: &Store,
        lengths: &RangeInclusive<f32>,
    ) -> Result<bool, Full> {
        let (a, b) = (store.bounds(low).edges(), store.bounds(high).edges());
        let (start, end) = (low_side(axis), high_side(axis));
        let abut =
            a[end] == b[start] && [low_side(1 - axis), high_side(1 - axis)].iter().all(|&side| a[side] == b[side]);
        let can_link = abut
            && [a, b].iter().all(|edges| lengths.contains(&(edges[end] - edges[start])))
            && a[high_side(1 - axis)] - a[low_side(1 - axis)] <= *lengths.end()
            && store.layers(low) == store.layers(high)
            && [self.of(low)[end], self.of(high)[start]] == [NO_LINK; 2];
        if can_link {
            memory::grow_to(&mut self.0, store.slots(), UNLINKED)?;
            self.0[low as usize][end] = high;
            self.0[high as usize][start] = low;
        }
        Ok(can_link)
    }

    #[inline]
    fn of(&self, id: u32) -> [u32; 4] {
        self.0.get(id as usize).copied().unwrap_or(UNLINKED)
    }

    #[inline]
    pub(super) fn is_alone(&self, id: u32) -> bool {
        self.of(id) == UNLINKED
    }

    /// Whether a tile has a neighbour on every side, so that no circle can reach it.
    #[inline]
    pub(super) fn is_hidden(&self, id: u32) -> bool {
        !self.of(id).contains(&NO_LINK)
    }

    /// The axis of the run that a tile is in. That is y if it shares an open upright face with the tile above or below.
    #[inline]
    pub(super) fn axis_of(&self, id: u32) -> usize {
        let links = self.of(id);
        let is_in_wall = |face: usize| {
            let shares_face = |other: u32| other != NO_LINK && self.of(other)[face] == NO_LINK;
            links[face] == NO_LINK && (shares_face(links[low_side(1)]) || shares_face(links[high_side(1)]))
        };
        usize::from(is_in_wall(low_side(0)) || is_in_wall(high_side(0)))
    }

    #[inline]
    pub(super) fn previous_in_run(&self, id: u32, axis: usize) -> Option<u32> {
        self.in_run(self.of(id)[low_side(axis)], axis)
    }

    #[inline]
    pub(super) fn next_in_run(&self, id: u32, axis: usize) -> Option<u32> {
        self.in_run(self.of(id)[high_side(axis)], axis)
    }

    /// The same for a tile that is known not to be the last.
    #[inline]
    pub(super) fn next(&self, id: u32, axis: usize) -> u32 {
        self.of(id)[high_side(axis)]
    }

    /// Panics unless each link of a tile leads back to it.
    #[cfg(test)]
    pub(super) fn validate(&self, id: u32) {
        let mut links = self.of(id).into_iter().enumerate().filter(|&(_, other)| other != NO_LINK);
        assert!(links.all(|(side, other)| self.of(other)[opposite(side)] == id));
    }

    #[inline]
    fn in_run(&self, id: u32, axis: usize) -> Option<u32> {
        (id != NO_LINK && self.axis_of(id) == axis).then_some(id)
    }
}

#[inline]
fn is_tile(id: u32, store: &Store) -> bool {
    let size = store.bounds(id).size();
    !store.features(id).has(Features::ROTATED | Features::ROUNDED | Features::ONE_WAY) && size.x.min(size.y) > 0.0
}
