//! The few vector operations that every formula is written in, and the choice between their implementations.
//!
//! Only operations that IEEE 754 defines to the bit belong here, which is why all backends agree: no fused
//! multiply-add, no reciprocal estimate, no horizontal sum.

#[cfg(runtime_avx2)]
#[allow(unsafe_code)]
mod avx2;
mod backend;
mod portable;
mod scalar;

use core::ops::{Add, BitAnd, BitOr, Div, Mul, Neg, Not, Shl, Shr, Sub};

pub use backend::Backend;
pub(crate) use backend::Kernel;
pub(crate) use portable::Portable;

/// The most lanes that any backend has.
pub(crate) const MAX_WIDTH: usize = 8;

/// Four floats that are fetched together, such as a rectangle's edges.
pub(crate) type Quad = [f32; 4];

/// One or eight `f32`s, operated on at once.
pub(crate) trait Lanes:
    Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Div<Output = Self> + Neg<Output = Self>
{
    const WIDTH: usize;
    type Mask: Copy + BitAnd<Output = Self::Mask> + BitOr<Output = Self::Mask> + Not<Output = Self::Mask>;
    type Ints: Ints;

    /// Runs `work` in a function that is compiled for these lanes. `work`, and all that it calls with vectors, must be
    /// `#[inline(always)]`: what is not inlined is compiled without AVX2 and calls each instruction as a function.
    #[inline(never)]
    fn enter<R>(work: impl FnOnce() -> R) -> R {
        work()
    }

    fn splat(value: f32) -> Self;
    fn from_fn(lane: impl Fn(usize) -> f32) -> Self;
    /// Reads the first `WIDTH` values.
    fn load(values: &[f32]) -> Self;
    /// Overwrites the first `WIDTH` values.
    fn store(self, values: &mut [f32]);
    /// Turns a quad a lane into four vectors.
    fn from_quads<'a>(lane: impl Fn(usize) -> &'a Quad) -> [Self; 4];
    /// The inverse of `from_quads`: overwrites the first `WIDTH` quads.
    fn store_quads(fields: [Self; 4], quads: &mut [Quad]);

    fn abs(self) -> Self;
    fn sqrt(self) -> Self;
    /// Rounds toward zero, in two's complement. The value must be in the range of `i32`.
    fn truncate(self) -> Self::Ints;

    fn lt(self, other: Self) -> Self::Mask;
    fn le(self, other: Self) -> Self::Mask;
    fn select(mask: Self::Mask, yes: Self, no: Self) -> Self;
    /// Bit `i` is lane `i` of the mask.
    fn bits(mask: Self::Mask) -> u32;

    /// Bit `i` of the result is bit `positions[i]` of `bitmap`.
    #[inline(always)]
    fn look_up(bitmap: &[u32], positions: &[u32]) -> u32 {
        let bit = |position: u32| bitmap[position as usize / 32] >> (position % 32) & 1;
        positions[..Self::WIDTH].iter().rev().fold(0, |bits, &position| bits << 1 | bit(position))
    }

    /// Starts to bring the memory at `address` into the cache. It is only a hint, so any address will do.
    #[inline(always)]
    fn prefetch<T>(_address: *const T) {}

    /// The maximum, or `other` if either is NaN.
    #[inline(always)]
    fn larger(self, other: Self) -> Self {
        Self::select(other.lt(self), self, other)
    }

    /// The minimum, or `other` if either is NaN.
    #[inline(always)]
    fn smaller(self, other: Self) -> Self {
        Self::select(self.lt(other), self, other)
    }

    /// The nearest value in `low..=high`. NaN becomes `low`.
    #[inline(always)]
    fn within(self, low: Self, high: Self) -> Self {
        self.larger(low).smaller(high)
    }

    #[inline(always)]
    fn gt(self, other: Self) -> Self::Mask {
        other.lt(self)
    }

    #[inline(always)]
    fn ge(self, other: Self) -> Self::Mask {
        other.le(self)
    }

    /// -1 below zero, else 1.
    #[inline(always)]
    fn sign(self) -> Self {
        Self::select(self.lt(Self::splat(0.0)), Self::splat(-1.0), Self::splat(1.0))
    }

    #[inline(always)]
    fn finite(self) -> Self::Mask {
        self.abs().le(Self::splat(f32::MAX))
    }

    #[inline(always)]
    fn any(mask: Self::Mask) -> bool {
        Self::bits(mask) != 0
    }

    /// A mask that is `value` in every lane.
    #[inline(always)]
    fn everywhere(value: bool) -> Self::Mask {
        Self::splat(f32::from(value)).gt(Self::splat(0.0))
    }

    /// Reads columns of equal length from `at` on. Lanes past the end are NaN, which hits nothing.
    #[inline(always)]
    fn load_columns<const N: usize>(columns: [&[f32]; N], at: usize) -> [Self; N] {
        let len = columns[0].len();
        if at + Self::WIDTH <= len {
            return vectors(
                #[inline(always)]
                |column| Self::load(&columns[column][..len][at..at + Self::WIDTH]),
            );
        }
        let padded = |column: usize, lane| columns[column].get(at + lane).copied().unwrap_or(f32::NAN);
        vectors(
            #[inline(always)]
            |column| {
                Self::from_fn(
                    #[inline(always)]
                    |lane| padded(column, lane),
                )
            },
        )
    }

    /// Writes from `at` on, leaving out the lanes past the end.
    #[inline(always)]
    fn store_clipped(self, values: &mut [f32], at: usize) {
        if let Some(full) = values.get_mut(at..at + Self::WIDTH) {
            return self.store(full);
        }
        // A loop that the compiler can see is a copy becomes a call, which spills every vector in the caller's loop.
        let lanes = self.spill();
        for lane in set_bits((1_u32 << (values.len() - at)) - 1) {
            values[at + lane] = lanes[lane];
        }
    }

    /// The lanes as an array, of which the first `WIDTH` values count.
    #[inline(always)]
    fn spill(self) -> [f32; MAX_WIDTH] {
        let mut lanes = [0.0; MAX_WIDTH];
        self.store(&mut lanes);
        lanes
    }

    /// The lanes of four vectors as quads, of which the first `WIDTH` count.
    #[inline(always)]
    fn spill_quads(fields: [Self; 4]) -> [Quad; MAX_WIDTH] {
        let mut quads = [[0.0; 4]; MAX_WIDTH];
        Self::store_quads(fields, &mut quads);
        quads
    }

    /// Lane `i` of each vector is row `at[i]` of its column. The columns have equal lengths.
    #[inline(always)]
    fn gather_columns<const N: usize>(columns: [&[f32]; N], at: &[u32]) -> [Self; N] {
        let len = columns[0].len();
        vectors(
            #[inline(always)]
            |column| {
                Self::from_fn(
                    #[inline(always)]
                    |lane| columns[column][..len][at[lane] as usize],
                )
            },
        )
    }

    /// [`gather_quads`](Self::gather_quads) with a mask in place of the bounds checks.
    #[inline(always)]
    fn gather_from_tile<const N: usize>(tile: &[Quad; N], at: &[u32]) -> [Self; 4] {
        Self::from_quads(
            #[inline(always)]
            |lane| &tile[at[lane] as usize % N],
        )
    }

    /// Lane `i` of the four vectors is `table[at[i]]`.
    #[inline(always)]
    fn gather_quads(table: &[Quad], at: &[u32]) -> [Self; 4] {
        Self::from_quads(
            #[inline(always)]
            |lane| &table[at[lane] as usize],
        )
    }
}

/// As many `u32`s as the [`Lanes`] that they belong to have floats. Arithmetic wraps.
pub(crate) trait Ints:
    Copy
    + Add<Output = Self>
    + Mul<Output = Self>
    + BitAnd<Output = Self>
    + Shl<usize, Output = Self>
    + Shr<usize, Output = Self>
{
    fn splat(value: u32) -> Self;
    fn load(values: &[u32]) -> Self;
    fn store(self, values: &mut [u32]);
    /// Bit `i` is whether lane `i` is at most that of `other`. Both must be below 2^31.
    fn le(self, other: Self) -> u32;
    /// The numbers of the lanes whose bit is set in `keep`, in order, and how many they are.
    fn kept_lanes(keep: u32) -> (Self, usize);
    /// Lane `i` of the result is lane `order[i]`.
    fn permute(self, order: Self) -> Self;

    /// `first`, `first + 1` and so on.
    #[inline(always)]
    fn ramp(first: usize) -> Self {
        Self::splat(first as u32) + Self::load(&[0, 1, 2, 3, 4, 5, 6, 7])
    }
}

/// `core::array::from_fn`, but certain to be inlined.
#[inline(always)]
pub(crate) fn vectors<L: Lanes, const N: usize>(vector: impl Fn(usize) -> L) -> [L; N] {
    let mut vectors = [L::splat(0.0); N];
    for (at, place) in vectors.iter_mut().enumerate() {
        *place = vector(at);
    }
    vectors
}

/// The positions of the set bits, lowest first.
#[inline(always)]
pub(crate) fn set_bits(bits: impl Into<u64>) -> impl Iterator<Item = usize> + Clone {
    let mut left: u64 = bits.into();
    core::iter::from_fn(move || {
        let lowest = (left != 0).then(|| left.trailing_zeros() as usize);
        left &= left.wrapping_sub(1);
        lowest
    })
}

/// For each mask of eight lanes, the lanes that it keeps, in order.
static PACK_ORDER: [[u8; MAX_WIDTH]; 256] = {
    let mut table = [[0; MAX_WIDTH]; 256];
    let mut keep: usize = 0;
    while keep < 256 {
        let (mut left, mut place) = (keep, 0);
        while left != 0 {
            table[keep][place] = left.trailing_zeros() as u8;
            left &= left - 1;
            place += 1;
        }
        keep += 1;
    }
    table
};
