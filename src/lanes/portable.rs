//! Eight lanes through `wide`, which compiles to whatever vector instructions the target promises.

use core::array;

use bytemuck::cast;
use wide::{f32x4, f32x8, i32x8, u32x8};

use super::ints::MEMBERS_OF_EIGHT;
use super::{Indices, Ints, Lanes, Quad};

pub(crate) type Portable = f32x8;

pub(super) const NAME: &str = if cfg!(target_feature = "avx2") {
    "wide-avx2"
} else if cfg!(target_feature = "avx") {
    "wide-avx"
} else if cfg!(target_feature = "sse2") {
    "wide-sse2"
} else if cfg!(all(target_arch = "aarch64", target_feature = "neon")) {
    "wide-neon"
} else if cfg!(target_feature = "simd128") {
    "wide-simd128"
} else {
    "wide"
};

impl Lanes for f32x8 {
    const WIDTH: usize = 8;
    const PREFERRED: bool = !cfg!(x86_lanes);
    type Mask = Self;
    type Ints = u32x8;
    type Narrow = Self;
    #[cfg(x86_lanes)]
    type Rare = f32;
    #[cfg(not(x86_lanes))]
    type Rare = Self;

    #[inline(always)]
    fn splat(value: f32) -> Self {
        f32x8::splat(value)
    }

    #[inline(always)]
    fn load(values: &[f32]) -> Self {
        cast(values[..8].as_chunks::<8>().0[0])
    }

    #[inline(always)]
    fn store(self, values: &mut [f32]) {
        values[..8].copy_from_slice(self.as_array());
    }

    #[inline(always)]
    fn from_quads<'a>(lane: impl Fn(usize) -> &'a Quad) -> [Self; 4] {
        let low = f32x4::transpose(cast([*lane(0), *lane(1), *lane(2), *lane(3)]));
        let high = f32x4::transpose(cast([*lane(4), *lane(5), *lane(6), *lane(7)]));
        cast([low[0], high[0], low[1], high[1], low[2], high[2], low[3], high[3]])
    }

    #[inline]
    fn store_quads(fields: [Self; 4], quads: &mut [Quad]) {
        let [a, b, c, d]: [[f32x4; 2]; 4] = cast(fields);
        let halves = [f32x4::transpose([a[0], b[0], c[0], d[0]]), f32x4::transpose([a[1], b[1], c[1], d[1]])];
        quads[..8].copy_from_slice(&cast::<_, [Quad; 8]>(halves));
    }

    #[inline(always)]
    fn to_bits(self) -> u32x8 {
        cast(self)
    }

    #[inline(always)]
    fn from_bits(bits: u32x8) -> Self {
        cast(bits)
    }

    #[inline]
    fn abs(self) -> Self {
        // Unlike the bit mask that `wide` uses, this is dropped by the compiler where the result is only squared.
        f32x8::from(self.to_array().map(f32::abs))
    }

    #[inline(always)]
    fn sqrt(self) -> Self {
        f32x8::sqrt(self)
    }

    #[inline(always)]
    fn truncate(self) -> u32x8 {
        // Targets differ only on values out of range.
        cast(self.fast_trunc_int())
    }

    #[inline(always)]
    fn round(self) -> u32x8 {
        cast(self.fast_round_int())
    }

    #[inline(always)]
    fn from_ints(ints: u32x8) -> Self {
        cast::<_, i32x8>(ints).round_float()
    }

    #[inline(always)]
    fn lt(self, other: Self) -> Self {
        self.simd_lt(other)
    }

    #[inline(always)]
    fn le(self, other: Self) -> Self {
        self.simd_le(other)
    }

    #[inline(always)]
    fn ints_lt(ints: u32x8, others: u32x8) -> Self {
        cast(cast::<_, i32x8>(others).simd_gt(cast::<_, i32x8>(ints)))
    }

    #[inline(always)]
    fn is_zero(ints: u32x8) -> Self {
        cast(ints.simd_eq(u32x8::ZERO))
    }

    #[inline(always)]
    fn select(mask: Self, yes: Self, no: Self) -> Self {
        mask.select(yes, no)
    }

    #[inline(always)]
    fn bits(mask: Self) -> u32 {
        mask.to_bitmask()
    }

    #[inline]
    fn larger(self, other: Self) -> Self {
        lane_by_lane(self, other, f32::larger)
    }

    #[inline]
    fn smaller(self, other: Self) -> Self {
        lane_by_lane(self, other, f32::smaller)
    }
}

/// `wide` leaves the minimum and maximum of NaN open, so they are spelt out as compare-and-select. In this form the
/// compiler sees that x86 and WebAssembly have one instruction for each.
#[inline(always)]
fn lane_by_lane(a: f32x8, b: f32x8, operation: impl Fn(f32, f32) -> f32) -> f32x8 {
    let (mut a, b) = (a.to_array(), b.to_array());
    for lane in 0..8 {
        a[lane] = operation(a[lane], b[lane]);
    }
    f32x8::from(a)
}

impl Ints for u32x8 {
    #[inline(always)]
    fn splat(value: u32) -> Self {
        u32x8::splat(value)
    }

    #[inline(always)]
    fn load(values: &[u32]) -> Self {
        cast(values[..8].as_chunks::<8>().0[0])
    }

    #[inline(always)]
    fn store(self, values: &mut [u32]) {
        values[..8].copy_from_slice(self.as_array());
    }

    #[inline(always)]
    fn lesser(self, other: Self) -> Self {
        self.min(other)
    }

    #[inline]
    fn gather_from(table: &[u32], at: impl Indices<Self>) -> Self {
        let mut lanes = at.vector().to_array();
        for lane in &mut lanes {
            *lane = table[*lane as usize];
        }
        u32x8::from(lanes)
    }

    #[inline]
    fn bit_to_top(self, positions: Self) -> Self {
        let lanes = self.to_array();
        let positions = positions.to_array();
        u32x8::from(array::from_fn(|lane| lanes[lane] << (!positions[lane] % 32)))
    }

    #[inline]
    fn compress_store(self, keep: u32, values: &mut [u32]) {
        let lanes = self.to_array();
        let order = &MEMBERS_OF_EIGHT[keep as u8 as usize];
        values[..8].iter_mut().zip(order).for_each(|(value, &lane)| *value = lanes[usize::from(lane) % 8]);
    }
}
