//! The sweeps that are on a [walk](super::walk), packed together so that each hop runs on full vectors.

use crate::geometry::{Cast, Disc, Vec2};
use crate::index::Ahead;
use crate::lanes::{Ints, Lanes, MAX_WIDTH, inlined, vectors};

/// How many sweeps walk together. Each of them has a *slot*.
pub(super) const SLOTS: usize = 128;

/// A sweep a lane.
#[derive(Clone, Copy)]
pub(super) struct Walker<L: Lanes> {
    pub slots: L::Ints,
    pub cast: Cast<L>,
    /// Nothing is hit before this time.
    pub from: L,
}

/// A list of sweeps, with a column for each field of a [`Walker`].
pub(super) struct Walkers {
    columns: [[u32; SLOTS + MAX_WIDTH]; 7],
    len: usize,
}

impl<L: Lanes> Walker<L> {
    /// For the slots of one `vector`. An invalid sweep hits nothing.
    #[inline(always)]
    pub fn starter(vector: usize, cast: &Cast<L>) -> Self {
        let cast = cast.checked();
        let from = L::select(cast.disc.radius.ge(L::zero()), L::zero(), L::splat(f32::INFINITY));
        Self { slots: L::Ints::ramp(vector * L::WIDTH), cast, from }
    }

    /// What is left of a sweep of `dt`.
    #[inline(always)]
    pub fn ahead(&self, is_starter: bool, dt: f32) -> Ahead<'_, L> {
        let lanes = self.from.lt(L::splat(f32::INFINITY));
        Ahead {
            cast: &self.cast,
            from: (!is_starter).then_some(self.from),
            until: L::splat(dt),
            may_bounce: false,
            lanes,
        }
    }
}

impl Walkers {
    #[inline(always)]
    pub fn new() -> Self {
        Self { columns: [[0; _]; _], len: 0 }
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len
    }

    /// Empties the list, and returns how many it had. Those can be [read](Self::get) until the next push.
    #[inline(always)]
    pub fn take(&mut self) -> usize {
        core::mem::take(&mut self.len)
    }

    #[inline(always)]
    pub fn get<L: Lanes>(&self, vector: usize) -> Walker<L> {
        let [slots, x, y, radius, vx, vy, from] =
            vectors(inlined!(|field| L::from_bits(L::Ints::load(&self.columns[field][vector * L::WIDTH..]))));
        Walker { slots: slots.to_bits(), cast: Cast::bare(Disc::new(x, y, radius), Vec2::new(vx, vy)), from }
    }

    /// Adds the `lanes` whose bit is set.
    #[inline(always)]
    pub fn push<L: Lanes>(
        &mut self,
        &Walker { slots, cast: Cast { disc, velocity, .. }, from }: &Walker<L>,
        lanes: u32,
    ) {
        if lanes == 0 {
            return;
        }
        let fields = [L::from_bits(slots), disc.center.x, disc.center.y, disc.radius, velocity.x, velocity.y, from];
        for (field, column) in fields.into_iter().zip(&mut self.columns) {
            field.to_bits().compress_store(lanes, &mut column[self.len..]);
        }
        self.len += lanes.count_ones() as usize;
    }
}
