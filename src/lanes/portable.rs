//! Eight lanes through `wide`, which compiles to whatever vector instructions the target promises.

use core::array;

use bytemuck::cast;
use wide::{f32x4, f32x8, i32x8, u32x8};

use super::{Ints, Lanes, PACK_ORDER, Quad};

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
    type Mask = Self;
    type Ints = u32x8;

    #[inline(always)]
    fn splat(value: f32) -> Self {
        f32x8::splat(value)
    }

    #[inline(always)]
    fn from_fn(lane: impl Fn(usize) -> f32) -> Self {
        f32x8::from([lane(0), lane(1), lane(2), lane(3), lane(4), lane(5), lane(6), lane(7)])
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

    #[inline(always)]
    fn store_quads(fields: [Self; 4], quads: &mut [Quad]) {
        let [a, b, c, d]: [[f32x4; 2]; 4] = cast(fields);
        let halves = [f32x4::transpose([a[0], b[0], c[0], d[0]]), f32x4::transpose([a[1], b[1], c[1], d[1]])];
        quads[..8].copy_from_slice(&cast::<_, [Quad; 8]>(halves));
    }

    #[inline(always)]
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
    fn lt(self, other: Self) -> Self {
        self.simd_lt(other)
    }

    #[inline(always)]
    fn le(self, other: Self) -> Self {
        self.simd_le(other)
    }

    #[inline(always)]
    fn select(mask: Self, yes: Self, no: Self) -> Self {
        mask.select(yes, no)
    }

    #[inline(always)]
    fn bits(mask: Self) -> u32 {
        mask.to_bitmask()
    }

    #[cfg(x86_min_max)]
    #[inline(always)]
    fn larger(self, other: Self) -> Self {
        self.fast_max(other)
    }

    #[cfg(x86_min_max)]
    #[inline(always)]
    fn smaller(self, other: Self) -> Self {
        self.fast_min(other)
    }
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
    fn le(self, other: Self) -> u32 {
        cast::<_, i32x8>(self).simd_gt(cast::<_, i32x8>(other)).to_bitmask() ^ 0xFF
    }

    #[inline(always)]
    fn kept_lanes(keep: u32) -> (Self, usize) {
        let order = &PACK_ORDER[keep as u8 as usize];
        (u32x8::from(array::from_fn(|place| order[place].into())), keep.count_ones() as usize)
    }

    #[inline(always)]
    fn permute(self, order: Self) -> Self {
        self.shuffle_wrapping(order)
    }
}
