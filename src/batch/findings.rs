//! Keeping, for each flight of a tile, the finding that matters most.
//!
//! Each finding has a *rank*. A flight keeps the lowest, and ties go to the lowest id. That choice does not depend on
//! the order or number of the candidates, which is why no reach and no backend changes a result.

use core::hint::select_unpredictable;

use crate::Impact;
use crate::geometry::{Skin, Vec2};
use crate::index::{Candidates, Group, TILE};
use crate::lanes::{Ints, Lanes, MAX_WIDTH, Quad};

/// What was found for one vector of flights.
#[derive(Clone, Copy)]
pub(super) struct Finding<L> {
    /// NaN or infinite where there is nothing.
    pub rank: L,
    pub normal: Vec2<L>,
    /// Where the impact is. For a contact, the way out along the rectangle's other axis, or zero.
    pub point: Vec2<L>,
    /// When the impact is, since the start of the stretch. For a contact, the depth.
    pub time: L,
    pub speed: L,
    pub skin: Skin<L>,
}

/// Room for a winner for each flight, and for as many new offers as one list of candidates can make.
const PLACES: usize = 2 * TILE;

/// How many records share a line of the cache.
const IMPACTS_PER_LINE: usize = 64 / size_of::<Impact>();

/// Offers are written down as they come and never moved, unless room runs out. A flight only notes which is its best.
#[repr(C, align(32))]
pub(super) struct Findings {
    /// By flight: the lowest rank, infinite if there is none, and the place of the offer that has it.
    best_ranks: [f32; TILE],
    best_places: [u32; TILE],

    /// By place: the flight's slot, the rectangle's id, `[normal, point]` and `[time, speed, skin, rank]`.
    slots: [u32; PLACES],
    rects: [u32; PLACES],
    wheres: [Quad; PLACES],
    whens: [Quad; PLACES],
    len: usize,
    pub any_negative: bool,
    /// Where in the caller's list the findings will be reported, if they will be.
    destination: Option<*const Impact>,
}

impl Findings {
    #[inline]
    pub const fn new() -> Self {
        Self {
            best_ranks: [0.0; _],
            best_places: [0; _],
            any_negative: false,
            slots: [0; _],
            rects: [0; _],
            wheres: [[0.0; 4]; _],
            whens: [[0.0; 4]; _],
            len: 0,
            destination: None,
        }
    }

    /// Forgets what was found for the first `flights` flights.
    #[inline(always)]
    pub fn reset<L: Lanes>(&mut self, flights: usize) {
        self.best_ranks[..flights.next_multiple_of(L::WIDTH)].fill(f32::INFINITY);
        (self.any_negative, self.len) = (false, 0);
    }

    /// Says that what is found from now on will be appended to `list`. Each offer then fetches its share of the memory
    /// there, so that the waiting is spread over the arithmetic.
    #[inline(always)]
    pub fn bound_for(&mut self, list: Option<&[Impact]>) {
        self.destination = list.map(|list| list.as_ptr_range().end);
    }

    /// Runs `offer`, which must call [`offer`](Self::offer) for each vector of `count` pairs, and keeps the best.
    #[inline(always)]
    pub fn weigh(&mut self, count: usize, offer: impl FnOnce(&mut Self)) {
        if self.len + count.next_multiple_of(MAX_WIDTH) > PLACES {
            self.drop_losers();
        }
        offer(self);
        self.compare(count);
    }

    #[inline(always)]
    pub fn offer<L: Lanes>(
        &mut self,
        group: Group<'_>,
        Finding { rank, normal, point, time, speed, skin }: Finding<L>,
    ) {
        let at = (self.len + group.at).min(PLACES - L::WIDTH);
        if let Some(destination) = self.destination {
            for lane in (0..L::WIDTH).step_by(IMPACTS_PER_LINE) {
                L::prefetch(destination.wrapping_add(at + lane));
            }
        }
        L::Ints::load(group.rows).store(&mut self.slots[at..]);
        L::Ints::load(group.ids).store(&mut self.rects[at..]);
        L::store_quads([normal.x, normal.y, point.x, point.y], &mut self.wheres[at..]);
        L::store_quads([time, speed, skin.0, rank], &mut self.whens[at..]);
        self.any_negative |= L::any(rank.lt(L::splat(0.0)));
    }

    /// At a seam the winner is a coin toss, so only an exact tie takes a branch.
    fn compare(&mut self, count: usize) {
        let new = self.len..(self.len + count).min(PLACES);
        self.len = new.end;
        for place in new {
            let (slot, rank) = (self.slots[place] as usize % TILE, order(self.whens[place][3]));
            let (best_rank, best_place) = (order(self.best_ranks[slot]), self.best_places[slot]);
            if rank == best_rank && self.rects[place] < self.rect(best_place) {
                self.best_places[slot] = place as u32;
                continue;
            }
            self.best_places[slot] = select_unpredictable(rank < best_rank, place as u32, best_place);
            self.best_ranks[slot] = f32::from_bits(rank.min(best_rank).cast_unsigned());
        }
    }

    #[cold]
    fn drop_losers(&mut self) {
        for place in 0..core::mem::take(&mut self.len) {
            let (slot, kept) = (self.slots[place] as usize, self.len);
            if self.best_places[slot] as usize == place && self.best_ranks[slot] < f32::INFINITY {
                (self.slots[kept], self.rects[kept]) = (self.slots[place], self.rects[place]);
                (self.wheres[kept], self.whens[kept]) = (self.wheres[place], self.whens[place]);
                (self.best_places[slot], self.len) = (kept as u32, kept + 1);
            }
        }
    }

    #[inline(always)]
    pub fn rank(&self, slot: usize) -> f32 {
        self.best_ranks[slot]
    }

    /// Lists those of the first `flights` flights whose rank is in `low..high`, each with the place of its finding.
    pub fn list<L: Lanes>(&self, flights: usize, [low, high]: [f32; 2], list: &mut Candidates) {
        L::enter(
            #[inline(always)]
            || {
                list.select::<L>(
                    flights,
                    #[inline(always)]
                    |at| {
                        let rank = L::load(&self.best_ranks[at..]);
                        (
                            L::Ints::load(&self.best_places[at..]),
                            L::bits(rank.ge(L::splat(low)) & rank.lt(L::splat(high))),
                        )
                    },
                );
            },
        );
    }

    #[inline(always)]
    pub fn gather<L: Lanes>(&self, places: &[u32]) -> Finding<L> {
        let [normal_x, normal_y, x, y] = L::gather_from_tile(&self.wheres, places);
        let [time, speed, skin, rank] = L::gather_from_tile(&self.whens, places);
        Finding { rank, normal: Vec2::new(normal_x, normal_y), point: Vec2::new(x, y), time, speed, skin: Skin(skin) }
    }

    /// The best findings of the flights from slot `at` on.
    #[inline(always)]
    pub fn load<L: Lanes>(&self, at: usize) -> Finding<L> {
        Finding { rank: L::load(&self.best_ranks[at..]), ..self.gather(&self.best_places[at..]) }
    }

    #[inline(always)]
    pub fn rect(&self, place: u32) -> u32 {
        self.rects[place as usize % PLACES]
    }

    /// One finding as a record.
    #[inline(always)]
    pub fn impact(&self, place: u32, circle: u32) -> Impact {
        let Finding { normal, point, time, speed, .. } = self.gather::<f32>(&[place]);
        Impact { circle, rect: self.rect(place), normal: normal.into(), point: point.into(), time, speed }
    }
}

/// Ranks are compared as integers, which is several times faster here. Negative ranks come first, and among ranks of
/// one sign the one nearest to zero. NaN comes after infinity.
#[inline(always)]
fn order(rank: f32) -> i32 {
    rank.to_bits().cast_signed()
}
