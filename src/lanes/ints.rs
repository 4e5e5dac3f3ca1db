//! Integers in lanes: rows, ids and cells. A set of lanes is a `u32` with a bit for each.

use core::ops::{Add, BitAnd, BitOr, Mul, Shl, Shr, Sub};

use super::{Indices, MAX_WIDTH};

/// As many `u32`s as the [`Lanes`](super::Lanes) that they belong to have floats. Arithmetic wraps.
pub(crate) trait Ints:
    Copy
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + Shl<usize, Output = Self>
    + Shr<usize, Output = Self>
{
    fn splat(value: u32) -> Self;
    fn load(values: &[u32]) -> Self;
    fn store(self, values: &mut [u32]);
    /// The minimum of unsigned numbers.
    fn lesser(self, other: Self) -> Self;
    /// See [`Indices::gather`].
    fn gather_from(table: &[u32], at: impl Indices<Self>) -> Self;
    /// Writes the lanes whose bit is set in `keep` to the start of `values`, in order. It may overwrite as many values
    /// as there are lanes.
    fn compress_store(self, keep: u32, values: &mut [u32]);

    /// `first`, `first + 1` and so on.
    #[inline(always)]
    fn ramp(first: usize) -> Self {
        const STEPS: [u32; MAX_WIDTH] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15];
        Self::splat(first as u32) + Self::load(&STEPS)
    }

    /// The lanes as an array, of which as many values count as there are lanes.
    #[inline(always)]
    fn spill(self) -> [u32; MAX_WIDTH] {
        let mut lanes = [0; MAX_WIDTH];
        self.store(&mut lanes);
        lanes
    }
}

/// The positions of the set bits, lowest first.
#[inline(always)]
pub(crate) fn set_bits(bits: impl Into<u64>) -> impl Iterator<Item = usize> + Clone {
    let mut remaining: u64 = bits.into();
    core::iter::from_fn(move || {
        let lowest = (remaining != 0).then(|| remaining.trailing_zeros() as usize);
        remaining &= remaining.wrapping_sub(1);
        lowest
    })
}

/// For each set of eight lanes, its members in order. Backends with no instruction that packs lanes look it up.
pub(super) static MEMBERS_OF_EIGHT: [[u8; 8]; 256] = {
    let mut table = [[0; 8]; 256];
    let mut keep: usize = 0;
    while keep < 256 {
        let mut remaining = keep;
        let mut index = 0;
        while remaining != 0 {
            table[keep][index] = remaining.trailing_zeros() as u8;
            remaining &= remaining - 1;
            index += 1;
        }
        keep += 1;
    }
    table
};
