//! Eight lanes. Short of AVX they are two registers, and what `wide` lacks is done on each [half](super::four).

use bytemuck::cast;
use wide::{f32x4, f32x8, i32x8, u32x4, u32x8};

use super::four::pairs_at;
use crate::lanes::{Indices, Ints, Lanes, Quad, inlined};

impl Lanes for f32x8 {
    const WIDTH: usize = 8;
    type Ints = u32x8;
    #[cfg(all(wide_is_preferred, target_feature = "avx2"))]
    type Rare = Self;
    #[cfg(all(wide_is_preferred, not(target_feature = "avx2")))]
    type Rare = f32x4;
    #[cfg(not(wide_is_preferred))]
    type Rare = f32;

    shared_lanes!(i32x8);

    #[cfg_attr(for_size, inline(always))]
    #[cfg_attr(not(for_size), inline)]
    fn splat(value: f32) -> Self {
        // Eight equal values are a loop, which a build that is optimised for size keeps.
        let half = <f32x4 as Lanes>::splat(value);
        cast([half, half])
    }

    #[inline(always)]
    fn from_quads<'a>(lane: impl Fn(usize) -> &'a Quad) -> [Self; 4] {
        let low = f32x4::from_quads(inlined!(|at| lane(at)));
        let high = f32x4::from_quads(inlined!(|at| lane(at + 4)));
        cast([low[0], high[0], low[1], high[1], low[2], high[2], low[3], high[3]])
    }

    #[inline(always)]
    fn store_quads(fields: [Self; 4], quads: &mut [Quad]) {
        let [a, b, c, d]: [[f32x4; 2]; 4] = cast(fields);
        f32x4::store_quads([a[1], b[1], c[1], d[1]], &mut quads[4..]);
        f32x4::store_quads([a[0], b[0], c[0], d[0]], quads);
    }

    #[inline(always)]
    fn gather_pairs(table: &[[f32; 2]], at: impl Indices<u32x8>) -> [Self; 2] {
        let rows = at.rows::<Self>();
        let ([a, b], [c, d]) = (pairs_at(table, &rows), pairs_at(table, &rows[4..]));
        cast([a, c, b, d])
    }

    #[cfg(not(target_feature = "avx"))]
    #[cfg_attr(for_size, inline(always))]
    #[cfg_attr(not(for_size), inline)]
    fn larger(self, other: Self) -> Self {
        let [a, b]: [[f32x4; 2]; 2] = cast([self, other]);
        cast([a[0].larger(b[0]), a[1].larger(b[1])])
    }

    #[cfg(not(target_feature = "avx"))]
    #[cfg_attr(for_size, inline(always))]
    #[cfg_attr(not(for_size), inline)]
    fn smaller(self, other: Self) -> Self {
        let [a, b]: [[f32x4; 2]; 2] = cast([self, other]);
        cast([a[0].smaller(b[0]), a[1].smaller(b[1])])
    }

    #[cfg(not(target_feature = "avx"))]
    #[inline(always)]
    fn any(mask: Self) -> bool {
        let [low, high]: [f32x4; 2] = cast(mask);
        <f32x4 as Lanes>::any(low | high)
    }
}

impl Ints for u32x8 {
    shared_ints!(f32x8);

    #[cfg_attr(for_size, inline(always))]
    #[cfg_attr(not(for_size), inline)]
    fn splat(value: u32) -> Self {
        let half = <u32x4 as Ints>::splat(value);
        cast([half, half])
    }

    #[cfg_attr(for_size, inline(always))]
    #[cfg_attr(not(for_size), inline)]
    fn compress_store(self, keep: u32, values: &mut [u32]) {
        let [low, high]: [u32x4; 2] = cast(self);
        low.compress_store(keep & 0xF, values);
        high.compress_store(keep >> 4, &mut values[(keep & 0xF).count_ones() as usize..]);
    }
}
