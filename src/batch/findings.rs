//! Keeping, for each flight of a tile, the finding that matters most.
//!
//! Each finding has a *rank*. A flight keeps the lowest, and ties go to the lowest id. That choice does not depend on
//! the order or number of the candidates, which is why no reach and no backend changes a result.

use core::hint::select_unpredictable;

use crate::Impact;
use crate::geometry::{Skin, Vec2};
use crate::index::{Candidates, Group, TILE};
use crate::lanes::{Ints, Lanes, Quad};

/// What was found for one vector of flights.
#[derive(Clone, Copy)]
pub(super) struct Finding<L> {
    /// Infinite where there is nothing.
    pub rank: L,
    pub normal: Vec2<L>,
    /// Where the impact is. For a contact, the way out along the rectangle's other axis, or zero.
    pub point: Vec2<L>,
    /// When the impact is, since the start of the stretch. For a contact, the depth.
    pub time: L,
    pub speed: L,
    pub skin: Skin<L>,
}

/// Findings as two quads each. `N` has room for more than are read back.
struct Details<const N: usize> {
    places: [Quad; N],
    measures: [Quad; N],
}

impl<const N: usize> Details<N> {
    const EMPTY: Self = Self { places: [[0.0; 4]; N], measures: [[0.0; 4]; N] };
}

/// How many offers wait before they are compared with the best so far.
const OFFERS: usize = 64;

pub(super) struct Findings {
    ranks: [f32; TILE],
    ids: [u32; TILE],
    /// The last place is a bin for the offers that lose.
    best: Details<{ TILE + 1 }>,
    pub any_negative: bool,

    offers: Details<OFFERS>,
    offer_slots: [u32; OFFERS],
    offer_ids: [u32; OFFERS],
    offered: usize,
}

impl Findings {
    #[inline(always)]
    pub const fn new() -> Self {
        Self {
            ranks: [0.0; _],
            ids: [0; _],
            best: Details::EMPTY,
            any_negative: false,
            offers: Details::EMPTY,
            offer_slots: [0; _],
            offer_ids: [0; _],
            offered: 0,
        }
    }

    /// Forgets what was found for the first `len` flights.
    #[inline(always)]
    pub fn reset<L: Lanes>(&mut self, len: usize) {
        self.ranks[..len.next_multiple_of(L::WIDTH)].fill(f32::INFINITY);
        self.any_negative = false;
    }

    /// Offers a finding for each pair. It counts once [`settle`](Self::settle) has been called.
    #[inline(always)]
    pub fn offer<L: Lanes>(
        &mut self,
        group: Group<'_>,
        Finding { rank, normal, point, time, speed, skin }: Finding<L>,
    ) {
        let at = self.offered.min(OFFERS - L::WIDTH);
        L::Ints::load(group.rows).store(&mut self.offer_slots[at..]);
        L::Ints::load(group.ids).store(&mut self.offer_ids[at..]);
        L::store_quads([normal.x, normal.y, point.x, point.y], &mut self.offers.places[at..]);
        L::store_quads([time, speed, skin.0, rank], &mut self.offers.measures[at..]);
        self.offered = at + L::WIDTH;
        if self.offered == OFFERS {
            self.settle();
        }
    }

    /// Keeps the offers that beat the best so far. At a seam the winner is a coin toss, so nothing here branches on it.
    #[inline(never)]
    pub fn settle(&mut self) {
        let offered = core::mem::take(&mut self.offered).min(OFFERS);
        let offers = (0..offered).map(|at| (at, self.offer_slots[at] as usize % TILE, self.offer_ids[at]));
        let mut signs = 0;
        for (at, slot, id) in offers.clone() {
            let (rank, best, best_id) = (self.offers.measures[at][3], self.ranks[slot], self.ids[slot]);
            self.ids[slot] = select_unpredictable((rank < best) | ((rank == best) & (id < best_id)), id, best_id);
            self.ranks[slot] = rank.smaller(best);
            signs |= rank.to_bits();
        }
        self.any_negative |= f32::from_bits(signs).is_sign_negative();
        for (at, slot, id) in offers {
            let won = (self.ids[slot] == id) & (self.ranks[slot].to_bits() == self.offers.measures[at][3].to_bits());
            let place = select_unpredictable(won, slot, TILE);
            (self.best.places[place], self.best.measures[place]) = (self.offers.places[at], self.offers.measures[at]);
        }
    }

    #[inline(always)]
    pub fn rank(&self, slot: usize) -> f32 {
        self.ranks[slot]
    }

    /// The other fields mean nothing where the rank is infinite.
    #[inline(always)]
    pub fn gather<L: Lanes>(&self, slots: &[u32]) -> Finding<L> {
        let [normal_x, normal_y, x, y] = L::gather_from_tile::<TILE>(&self.best.places, slots);
        let [time, speed, skin, _] = L::gather_from_tile::<TILE>(&self.best.measures, slots);
        let rank = L::from_fn(
            #[inline(always)]
            |lane| self.ranks[slots[lane] as usize % TILE],
        );
        Finding { rank, normal: Vec2::new(normal_x, normal_y), point: Vec2::new(x, y), time, speed, skin: Skin(skin) }
    }

    /// The finding of one flight, as a record with these ids.
    #[inline(always)]
    pub fn impact(&self, slot: u32, circle: u32, rect: u32) -> Impact {
        let Finding { normal, point, time, speed, .. } = self.gather::<f32>(&[slot]);
        Impact { circle, rect, normal: normal.into(), point: point.into(), time, speed }
    }

    /// Lists those of the first `len` flights whose rank is in `low..high`, each with the id of what it found.
    pub fn list<L: Lanes>(&self, len: usize, [low, high]: [f32; 2], list: &mut Candidates) {
        L::enter(
            #[inline(always)]
            || {
                list.select::<L>(
                    len,
                    #[inline(always)]
                    |at| {
                        let rank = L::load(&self.ranks[at..]);
                        (L::Ints::load(&self.ids[at..]), L::bits(rank.ge(L::splat(low)) & rank.lt(L::splat(high))))
                    },
                );
            },
        );
    }
}
