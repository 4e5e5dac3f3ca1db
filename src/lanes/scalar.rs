//! One lane: the reference that the others must equal, and the path of the rows that do not fill a vector.

use core::num::Wrapping;

use super::{Indices, Ints, Lanes, Quad};

impl Lanes for f32 {
    const WIDTH: usize = 1;
    const PREFERRED: bool = !cfg!(wide_has_simd);
    type Mask = bool;
    type Ints = Wrapping<u32>;
    type Narrow = Self;
    type Rare = Self;

    #[inline(always)]
    fn splat(value: f32) -> Self {
        value
    }

    #[inline(always)]
    fn load(values: &[f32]) -> Self {
        values[0]
    }

    #[inline(always)]
    fn store(self, values: &mut [f32]) {
        values[0] = self;
    }

    #[inline(always)]
    fn from_quads<'a>(lane: impl Fn(usize) -> &'a Quad) -> [Self; 4] {
        *lane(0)
    }

    #[inline(always)]
    fn store_quads(fields: [Self; 4], quads: &mut [Quad]) {
        quads[0] = fields;
    }

    #[inline(always)]
    fn to_bits(self) -> Self::Ints {
        Wrapping(f32::to_bits(self))
    }

    #[inline(always)]
    fn from_bits(bits: Self::Ints) -> Self {
        f32::from_bits(bits.0)
    }

    #[inline(always)]
    fn abs(self) -> Self {
        f32::abs(self)
    }

    #[inline(always)]
    fn sqrt(self) -> Self {
        #[cfg(feature = "std")]
        return f32::sqrt(self);
        #[cfg(not(feature = "std"))]
        return libm::sqrtf(self);
    }

    #[inline(always)]
    fn truncate(self) -> Self::Ints {
        Wrapping((self as i32).cast_unsigned())
    }

    #[inline(always)]
    fn round(self) -> Self::Ints {
        // The sum has no bits below the units, so it leaves the nearest whole number in its lowest ones.
        Wrapping((f64::from(self) + (3_u64 << 51) as f64).to_bits() as u32)
    }

    #[inline(always)]
    fn from_ints(ints: Self::Ints) -> Self {
        ints.0.cast_signed() as f32
    }

    #[inline(always)]
    fn lt(self, other: Self) -> bool {
        self < other
    }

    #[inline(always)]
    fn le(self, other: Self) -> bool {
        self <= other
    }

    #[inline(always)]
    fn ints_lt(ints: Self::Ints, others: Self::Ints) -> bool {
        ints.0.cast_signed() < others.0.cast_signed()
    }

    #[inline(always)]
    fn is_zero(ints: Wrapping<u32>) -> bool {
        ints.0 == 0
    }

    #[inline(always)]
    fn select(mask: bool, yes: Self, no: Self) -> Self {
        if mask { yes } else { no }
    }

    #[inline(always)]
    fn store_where(self, mask: bool, values: &mut [f32]) {
        // The choice is between integers, as one between floats would be a branch.
        values[0] = Self::from_bits(core::hint::select_unpredictable(mask, self.to_bits(), values[0].to_bits()));
    }

    #[inline(always)]
    fn gather_quads(table: &[Quad], at: impl Indices<Self::Ints>) -> [Self; 4] {
        table[at.vector().0 as usize]
    }

    #[inline(always)]
    fn bits(mask: bool) -> u32 {
        mask.into()
    }
}

impl Ints for Wrapping<u32> {
    #[inline(always)]
    fn splat(value: u32) -> Self {
        Self(value)
    }

    #[inline(always)]
    fn load(values: &[u32]) -> Self {
        Self(values[0])
    }

    #[inline(always)]
    fn store(self, values: &mut [u32]) {
        values[0] = self.0;
    }

    #[inline(always)]
    fn lesser(self, other: Self) -> Self {
        self.min(other)
    }

    #[inline(always)]
    fn gather_from(table: &[u32], at: impl Indices<Self>) -> Self {
        Self(table[at.vector().0 as usize])
    }

    #[inline(always)]
    fn compress_store(self, _keep: u32, values: &mut [u32]) {
        self.store(values);
    }
}
