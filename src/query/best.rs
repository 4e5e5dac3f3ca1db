//! Keeping, for each row of a block, the one collider that matters most.
//!
//! Each pair has a [`Rank`]. A row keeps the lowest, and ties go to the lowest id. That choice does not depend on the
//! order or the number of the candidates, which is why no backend and no state of the index changes a result. Only the
//! winner's id is kept: its details are worked out once more at the end, which costs less than storing all.

use core::num::Wrapping;

use crate::lanes::{Indices, Ints, Lanes};
use crate::pipeline::{Candidates, Group};

/// An order among a row's pairs, as an integer.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(crate) struct Rank<I>(I);

const TOP_BIT: u32 = 1 << 31;

impl<I: Ints> Rank<I> {
    /// In the order of a number that is not NaN. Where nothing is `found`, there is no rank.
    #[inline(always)]
    pub fn by<L: Lanes<Ints = I>>(value: L, found: L::Mask) -> Self {
        let size = value.abs().to_bits();
        let (below, above) = (size * I::splat(u32::MAX) + I::splat(!TOP_BIT), size | I::splat(TOP_BIT));
        Self(L::select_ints(found, L::select_ints(value.negative(), below, above), I::splat(u32::MAX)))
    }

    /// In the order of a time, which is not negative. A `last_resort` comes after all that are not.
    #[inline(always)]
    pub fn by_time<L: Lanes<Ints = I>>(time: L, found: L::Mask, last_resort: L::Mask) -> Self {
        let time = time.to_bits();
        Self(L::select_ints(found, L::select_ints(last_resort, time | I::splat(TOP_BIT), time), I::splat(u32::MAX)))
    }
}

impl Rank<Wrapping<u32>> {
    /// That of the one lane, if it has any.
    #[inline]
    pub fn found(self) -> Option<Rank<u32>> {
        let Self(Wrapping(rank)) = self;
        (rank < u32::MAX).then_some(Rank(rank))
    }
}

impl Rank<u32> {
    /// The inverse of [`by`](Self::by).
    #[inline]
    pub fn value(self) -> f32 {
        if self.0 >= TOP_BIT { f32::from_bits(self.0 - TOP_BIT) } else { -f32::from_bits(!TOP_BIT - self.0) }
    }

    /// The inverse of [`by_time`](Self::by_time). `None` for a last resort.
    #[inline]
    pub fn time(self) -> Option<f32> {
        (self.0 < TOP_BIT).then(|| f32::from_bits(self.0))
    }
}

/// For each of `N` rows, its lowest rank in the high half, and that collider's id in the low one.
pub(crate) struct Best<const N: usize>([u64; N]);

/// A key of this or more means that the row has no rank.
const NOTHING: u64 = (u32::MAX as u64) << 32;

impl<const N: usize> Best<N> {
    #[inline]
    pub const fn new() -> Self {
        Self([0; N])
    }

    #[inline]
    pub fn forget(&mut self, rows: core::ops::Range<usize>) {
        self.0[rows].fill(NOTHING);
    }

    #[inline(always)]
    pub fn offer<L: Lanes>(&mut self, Group { rows, items, .. }: Group<'_, L::Ints>, Rank(ranks): Rank<L::Ints>) {
        let rows = rows.vector().spill();
        let ids = items.vector().spill();
        let ranks = ranks.spill();
        for lane in 0..L::WIDTH {
            let key = &mut self.0[rows[lane] as usize];
            *key = (*key).min(u64::from(ranks[lane]) << 32 | u64::from(ids[lane]));
        }
    }

    #[inline]
    pub fn rank(&self, row: usize) -> Option<Rank<u32>> {
        (self.0[row] < NOTHING).then_some(Rank((self.0[row] >> 32) as u32))
    }

    /// The id that has a row's rank.
    #[inline]
    pub fn id(&self, row: usize) -> u32 {
        self.0[row] as u32
    }

    /// Whether any of some `rows` has the rank [of](Rank::by) one of these values.
    #[inline]
    pub fn has_any(&self, rows: core::ops::Range<usize>, values: [f32; 2]) -> bool {
        let [Rank(Wrapping(first)), Rank(Wrapping(second))] = values.map(|value| Rank::by(value, true));
        self.0[rows]
            .iter()
            .map(|key| (key >> 32) as u32)
            .fold(false, |any, rank| any | (rank == first) | (rank == second))
    }

    /// Lists those of the first `rows` rows that have a winner, each with its id.
    #[inline]
    pub fn list_winners(&self, rows: usize, winners: &mut Candidates) {
        let mut len = 0;
        for (row, &key) in self.0[..rows].iter().enumerate() {
            (winners.rows[len], winners.items[len]) = (row as u32, key as u32);
            len += usize::from(key < NOTHING);
        }
        winners.len = len;
    }
}
