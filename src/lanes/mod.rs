//! The few vector operations that every formula is written in, and the choice between their implementations.
//!
//! Only operations that IEEE 754 defines to the bit belong here, which is why all backends agree: no fused
//! multiply-add, no reciprocal estimate, no horizontal sum.

mod backend;
mod indices;
mod ints;
mod portable;
mod scalar;
#[allow(unsafe_code)]
mod slices;
#[cfg(all(test, feature = "std"))]
mod tests;
#[cfg(x86_lanes)]
#[allow(unsafe_code)]
mod x86;

use core::ops::{Add, BitAnd, BitOr, Div, Mul, Neg, Not, Sub};

pub use backend::Backend;
pub(crate) use backend::Kernel;
pub(crate) use indices::{Indices, Listed};
pub(crate) use ints::{Ints, set_bits};
pub(crate) use slices::{first_vector, first_vector_mut, vector_at, vector_at_mut};

/// The most lanes that any backend has.
pub(crate) const MAX_WIDTH: usize = 16;

/// Adding this to a value rounds it to a whole number, and leaves that number in the low bits of the sum. The magnitude
/// of the value must be at most [`ROUNDER_RANGE`].
pub(crate) const ROUNDER: f32 = (3 << 22) as f32;
pub(crate) const ROUNDER_RANGE: f32 = (1 << 22) as f32;

/// Four floats that are fetched together, such as a rectangle's edges.
pub(crate) type Quad = [f32; 4];

/// A closure that is certain to be inlined, as all code that touches vectors must be: see [`Lanes::enter`].
macro_rules! inlined {
    ($($closure:tt)*) => { #[inline(always)] $($closure)* };
}
pub(crate) use inlined;

/// One, four, eight or sixteen `f32`s, operated on at once.
pub(crate) trait Lanes:
    Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Div<Output = Self> + Neg<Output = Self>
{
    const WIDTH: usize;
    /// Whether current processors use these lanes for large batches. Only then does a second, leaner copy of a loop
    /// repay the time that it adds to every build.
    const PREFERRED: bool;
    /// Whether one instruction can pack lanes together, or spread them out.
    const SHUFFLES: bool = false;
    /// The largest magnitude that [`round`](Self::round) gets right, if that is less than an `i32` holds.
    const MAX_ROUNDED: Option<f32> = None;
    type Mask: Copy + BitAnd<Output = Self::Mask> + BitOr<Output = Self::Mask> + Not<Output = Self::Mask>;
    type Ints: Ints;
    /// At most eight lanes on the same processor, for work that comes in eights.
    type Narrow: Lanes;
    /// The lanes for the long passes that few circles reach, and for the sweep with all its cases. Every further copy
    /// of those adds seconds to a build, so there is none for sixteen lanes, nor for vectors that are not
    /// [preferred](Self::PREFERRED). Where eight lanes are two registers these are four, whose code is half as long.
    type Rare: Lanes;

    /// Runs `work` in a function that is compiled for these lanes. `work`, and all that it calls with vectors, must be
    /// `#[inline(always)]`: what is not inlined is compiled without AVX and calls each instruction as a function.
    #[inline(never)]
    fn enter<R>(work: impl FnOnce() -> R) -> R {
        work()
    }

    /// Runs a short piece of `work` that is used in many places, in a function that the compiler is only asked to inline.
    /// It then optimises that once and inlines the result, where it would else optimise every copy. That changes nothing
    /// but the time of a build.
    #[cfg(not(for_size))]
    #[inline]
    fn short<R>(work: impl FnOnce() -> R) -> R {
        work()
    }

    /// A build that is optimised for size would not take the hint.
    #[cfg(for_size)]
    #[inline(always)]
    fn short<R>(work: impl FnOnce() -> R) -> R {
        Self::long(work)
    }

    /// Runs a long piece, which is inlined except in vectors that are not [preferred](Self::PREFERRED).
    #[inline(always)]
    fn long<R>(work: impl FnOnce() -> R) -> R {
        if const { Self::PREFERRED || Self::WIDTH == 1 } { work() } else { Self::apart(work) }
    }

    /// A function for a long piece. A free one would be inlined before the compiler knows how long that is.
    #[inline]
    fn apart<R>(work: impl FnOnce() -> R) -> R {
        work()
    }

    /// A hint that some memory will soon be used. Any address will do.
    #[inline(always)]
    fn prefetch<T>(_address: *const T) {}

    fn splat(value: f32) -> Self;
    /// Reads the first `WIDTH` values.
    fn load(values: &[f32]) -> Self;
    /// Overwrites the first `WIDTH` values.
    fn store(self, values: &mut [f32]);
    /// Turns a quad a lane into four vectors.
    fn from_quads<'a>(lane: impl Fn(usize) -> &'a Quad) -> [Self; 4];
    /// The inverse of `from_quads`: overwrites the first `WIDTH` quads.
    fn store_quads(fields: [Self; 4], quads: &mut [Quad]);
    fn to_bits(self) -> Self::Ints;
    fn from_bits(bits: Self::Ints) -> Self;

    fn abs(self) -> Self;
    fn sqrt(self) -> Self;
    /// Rounds toward zero, in two's complement. The value must be in the range of `i32`.
    fn truncate(self) -> Self::Ints;
    /// The same, but to within a half. Backends may differ on which way a tie goes, so no result may depend on it.
    fn round(self) -> Self::Ints;
    /// The nearest floats to integers in two's complement.
    fn from_ints(ints: Self::Ints) -> Self;

    fn lt(self, other: Self) -> Self::Mask;
    fn le(self, other: Self) -> Self::Mask;
    /// Compares integers as `i32`s.
    fn ints_lt(ints: Self::Ints, others: Self::Ints) -> Self::Mask;
    fn is_zero(ints: Self::Ints) -> Self::Mask;
    fn select(mask: Self::Mask, yes: Self, no: Self) -> Self;
    /// Bit `i` is lane `i` of the mask.
    fn bits(mask: Self::Mask) -> u32;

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
        Self::short(inlined!(|| self.larger(low).smaller(high)))
    }

    #[inline(always)]
    fn zero() -> Self {
        Self::splat(0.0)
    }

    #[inline(always)]
    fn times(self, factor: f32) -> Self {
        Self::short(inlined!(|| self * Self::splat(factor)))
    }

    #[inline(always)]
    fn gt(self, other: Self) -> Self::Mask {
        other.lt(self)
    }

    #[inline(always)]
    fn ge(self, other: Self) -> Self::Mask {
        other.le(self)
    }

    #[inline(always)]
    fn equals(self, other: Self) -> Self::Mask {
        self.le(other) & other.le(self)
    }

    #[inline(always)]
    fn positive(self) -> Self::Mask {
        Self::short(inlined!(|| Self::zero().lt(self)))
    }

    #[inline(always)]
    fn negative(self) -> Self::Mask {
        Self::short(inlined!(|| self.lt(Self::zero())))
    }

    /// -1 below zero, else 1.
    #[inline(always)]
    fn sign(self) -> Self {
        Self::short(inlined!(|| Self::select(self.negative(), Self::splat(-1.0), Self::splat(1.0))))
    }

    #[inline(always)]
    fn finite(self) -> Self::Mask {
        Self::short(inlined!(|| self.abs().le(Self::splat(f32::MAX))))
    }

    #[inline(always)]
    fn any(mask: Self::Mask) -> bool {
        Self::bits(mask) != 0
    }

    /// The set of the first `count` lanes, or of all if there are fewer.
    #[inline(always)]
    fn first_lanes(count: usize) -> u32 {
        (1 << count.min(Self::WIDTH)) - 1
    }

    /// A mask that is `value` in every lane.
    #[inline(always)]
    fn everywhere(value: bool) -> Self::Mask {
        Self::short(inlined!(|| {
            Self::ints_lt(Self::Ints::splat(u32::from(value).wrapping_neg()), Self::Ints::splat(0))
        }))
    }

    /// The inverse of [`bits`](Self::bits).
    #[inline(always)]
    fn mask(bits: u32) -> Self::Mask {
        const LANE_BITS: [u32; MAX_WIDTH] =
            [1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192, 16384, 32768];
        Self::ints_lt(Self::Ints::splat(0), Self::Ints::splat(bits) & Self::Ints::load(&LANE_BITS))
    }

    /// Where `ints` has any of the `bits`.
    #[inline(always)]
    fn has_any(ints: Self::Ints, bits: u32) -> Self::Mask {
        Self::short(inlined!(|| !Self::is_zero(ints & Self::Ints::splat(bits))))
    }

    #[inline(always)]
    fn select_ints(mask: Self::Mask, yes: Self::Ints, no: Self::Ints) -> Self::Ints {
        Self::short(inlined!(|| Self::select(mask, Self::from_bits(yes), Self::from_bits(no)).to_bits()))
    }

    /// Reads columns of equal length from `at` on. Lanes past the end are NaN, which hits nothing.
    #[inline(always)]
    fn load_columns<const N: usize>(columns: [&[f32]; N], at: usize) -> [Self; N] {
        let len = columns[0].len();
        if at + Self::WIDTH <= len {
            return vectors(inlined!(|column| Self::load(&columns[column][..len][at..at + Self::WIDTH])));
        }
        vectors(inlined!(|column| Self::load_part(&columns[column][at..len])))
    }

    /// Reads fewer than `WIDTH` values. The other lanes are NaN.
    #[inline]
    fn load_part(values: &[f32]) -> Self {
        let mut lanes = [f32::NAN; MAX_WIDTH];
        // A loop that the compiler can see is a copy becomes a call, which spills every vector in the caller's loop.
        set_bits(Self::first_lanes(values.len())).for_each(|lane| lanes[lane] = values[lane]);
        Self::load(&lanes)
    }

    /// Overwrites those of the first `WIDTH` values that are in the mask.
    #[inline(always)]
    fn store_where(self, mask: Self::Mask, values: &mut [f32]) {
        Self::select(mask, self, Self::load(values)).store(values);
    }

    /// The inverse of [`Ints::compress_store`]: writes the first lanes, in order, over those of the first `WIDTH`
    /// values whose bit is set in `places`.
    #[inline(always)]
    fn expand_store(self, places: u32, values: &mut [f32]) {
        set_bits(places).zip(self.spill()).for_each(|(place, value)| values[place] = value);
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

    /// The vector that has a `value` for each lane.
    #[inline(always)]
    fn from_fn(value: impl Fn(usize) -> f32) -> Self {
        let mut lanes = [0.0; MAX_WIDTH];
        each_lane::<Self>(inlined!(|lane| lanes[lane] = value(lane)));
        Self::load(&lanes)
    }

    /// Lane `i` of each vector is row `at[i]` of its column. The columns have equal lengths.
    #[cfg_attr(optimised, inline(always))]
    fn gather_columns<const N: usize>(columns: [&[f32]; N], at: impl Indices<Self::Ints>) -> [Self; N] {
        Self::long(inlined!(|| {
            let (len, rows) = (columns[0].len(), at.rows::<Self>());
            vectors(inlined!(|column| {
                let column = &columns[column][..len];
                Self::from_fn(inlined!(|lane| column[rows[lane] as usize]))
            }))
        }))
    }

    /// The inverse of `gather_columns`. Rows may repeat, if their values do.
    #[cfg_attr(optimised, inline(always))]
    fn scatter_columns(vectors: [Self; 4], columns: [&mut [f32]; 4], at: Self::Ints) {
        let (len, rows) = (columns[0].len(), at.spill());
        unrolled::<4>(inlined!(|field| {
            let (column, values) = (&mut columns[field][..len], vectors[field].spill());
            each_lane::<Self>(inlined!(|lane| column[rows[lane] as usize] = values[lane]));
        }));
    }

    /// Lane `i` of the two vectors is `table[at[i]]`.
    #[cfg_attr(optimised, inline(always))]
    fn gather_pairs(table: &[[f32; 2]], at: impl Indices<Self::Ints>) -> [Self; 2] {
        Self::long(inlined!(|| {
            let rows = at.rows::<Self>();
            vectors(inlined!(|field| Self::from_fn(inlined!(|lane| table[rows[lane] as usize][field]))))
        }))
    }

    /// Lane `i` of the four vectors is `table[at[i]]`.
    #[cfg_attr(optimised, inline(always))]
    fn gather_quads(table: &[Quad], at: impl Indices<Self::Ints>) -> [Self; 4] {
        Self::long(inlined!(|| {
            let rows = at.rows::<Self>();
            Self::from_quads(inlined!(|lane| &table[rows[lane] as usize]))
        }))
    }

    /// Whether bit `positions[i]` of `bitmap` is set.
    #[inline(always)]
    fn look_up(bitmap: &[u32], positions: impl Indices<Self::Ints>) -> Self::Mask {
        let positions = positions.rows::<Self>();
        let at_top = Self::from_fn(inlined!(|lane| {
            f32::from_bits(bitmap[positions[lane] as usize / 32] << (!positions[lane] % 32))
        }));
        Self::ints_lt(at_top.to_bits(), Self::Ints::splat(0))
    }
}

/// Runs `work`, which has a loop, with a `flag`. The [preferred](Lanes::PREFERRED) lanes get a copy for each value, with
/// no branch on it. The compiler makes those by itself only of a short loop.
#[inline(always)]
pub(crate) fn unswitched<L: Lanes, R>(flag: bool, work: impl FnOnce(bool) -> R) -> R {
    if const { L::PREFERRED && cfg!(optimised) } { if flag { work(true) } else { work(false) } } else { work(flag) }
}

/// Tells the compiler that a branch is seldom taken. It then keeps the spills around that branch's calls out of the
/// others.
#[cold]
#[inline(always)]
pub(crate) fn unlikely() {}

/// [`unrolled`] for the lanes of `L`.
#[inline(always)]
pub(crate) fn each_lane<L: Lanes>(mut body: impl FnMut(usize)) {
    macro_rules! each {
        ($($lane:literal)*) => { $(if const { $lane < L::WIDTH } { body($lane) })* };
    }
    each!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);
}

/// `core::array::from_fn`, but certain to be inlined.
#[inline(always)]
pub(crate) fn vectors<L: Lanes, const N: usize>(vector: impl Fn(usize) -> L) -> [L; N] {
    let mut vectors = [L::zero(); N];
    unrolled::<N>(inlined!(|at| vectors[at] = vector(at)));
    vectors
}

/// The same for columns.
#[inline(always)]
pub(crate) fn columns<'a, T, const N: usize>(column: impl Fn(usize) -> &'a [T]) -> [&'a [T]; N] {
    let mut columns = [column(0); N];
    unrolled::<N>(inlined!(|at| columns[at] = column(at)));
    columns
}

/// The first `len` rows of `all` the columns. Columns of one length share their bounds checks.
#[inline(always)]
pub(crate) fn trimmed<'a, const N: usize>(all: &[&'a [f32]; N], len: usize) -> [&'a [f32]; N] {
    columns(inlined!(|column| &all[column][..len]))
}

/// Calls `body` with each number below `N`. The compiler would keep a long body in a loop, and its vectors in memory.
/// And it takes long to unroll a short one in each of the many places that this is inlined into.
#[inline(always)]
pub(crate) fn unrolled<const N: usize>(mut body: impl FnMut(usize)) {
    macro_rules! each {
        ($($at:literal)*) => { $(if const { $at < N } { body($at) })* };
    }
    const { assert!(N <= 9) };
    each!(0 1 2 3 4 5 6 7 8);
}

/// The same values in every lane.
#[inline(always)]
pub(crate) fn splats<L: Lanes, const N: usize>(values: [f32; N]) -> [L; N] {
    vectors(inlined!(|at| L::splat(values[at])))
}
