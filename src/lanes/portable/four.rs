//! Four lanes, which are one register of SSE2, NEON or WebAssembly.

#[cfg(all(target_arch = "aarch64", target_feature = "neon"))]
use core::arch::aarch64::vmaxvq_u32;
#[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
use core::arch::wasm32::{f32x4_pmax, f32x4_pmin};
#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
use core::arch::x86_64::{_mm_max_ps, _mm_min_ps};

use bytemuck::cast;
use wide::{f32x4, f64x2, i32x4, u8x16, u32x4};

use crate::lanes::ints::MEMBERS_OF_EIGHT;
use crate::lanes::{Indices, Ints, Lanes, Quad, first_vector_mut, inlined, unrolled};

impl Lanes for f32x4 {
    const WIDTH: usize = 4;
    const SHUFFLES: bool = cfg!(any(target_feature = "ssse3", target_feature = "neon", target_feature = "simd128"));
    type Ints = u32x4;
    type Rare = Self;

    shared_lanes!(i32x4);

    #[inline(always)]
    fn splat(value: f32) -> Self {
        Self::from_array([value, value, value, value])
    }

    #[inline(always)]
    fn from_quads<'a>(lane: impl Fn(usize) -> &'a Quad) -> [Self; 4] {
        transposed([
            Self::from_array(*lane(0)),
            Self::from_array(*lane(1)),
            Self::from_array(*lane(2)),
            Self::from_array(*lane(3)),
        ])
    }

    #[inline(always)]
    fn store_quads(fields: [Self; 4], quads: &mut [Quad]) {
        let [a, b, c, d] = transposed(fields);
        *first_vector_mut(quads) = [a.to_array(), b.to_array(), c.to_array(), d.to_array()];
    }

    #[inline(always)]
    fn gather_pairs(table: &[[f32; 2]], at: impl Indices<u32x4>) -> [Self; 2] {
        pairs_at(table, &at.rows::<Self>())
    }

    #[inline(always)]
    fn expand_store(self, places: u32, values: &mut [f32]) {
        let spread = cast(cast::<_, u8x16>(self).shuffle(SOURCES_OF_FOUR[places as usize % 16]));
        Self::store_where(spread, Self::mask(places), values);
    }

    // `wide` leaves the minimum and the maximum of NaN open. These instructions are defined as `Lanes` needs them, and
    // NEON has none that is.

    #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
    #[inline(always)]
    fn larger(self, other: Self) -> Self {
        f32x4_pmax(other.into(), self.into()).into()
    }

    #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
    #[inline(always)]
    fn smaller(self, other: Self) -> Self {
        f32x4_pmin(other.into(), self.into()).into()
    }

    #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
    #[inline(always)]
    fn larger(self, other: Self) -> Self {
        // SAFETY: the target has SSE2, and no pointer is involved.
        unsafe { _mm_max_ps(self.into(), other.into()) }.into()
    }

    #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
    #[inline(always)]
    fn smaller(self, other: Self) -> Self {
        // SAFETY: the target has SSE2, and no pointer is involved.
        unsafe { _mm_min_ps(self.into(), other.into()) }.into()
    }

    /// NEON takes three instructions to turn a mask into bits.
    #[cfg(all(target_arch = "aarch64", target_feature = "neon"))]
    #[inline(always)]
    fn any(mask: Self) -> bool {
        // SAFETY: the target has NEON, and no pointer is involved.
        unsafe { vmaxvq_u32(cast::<_, u32x4>(mask).into()) != 0 }
    }
}

/// The pairs in the first four `rows`, each of which is one load.
#[inline(always)]
pub(super) fn pairs_at(table: &[[f32; 2]], rows: &[u32]) -> [f32x4; 2] {
    let pair = core::convert::identity(inlined!(|lane: usize| cast::<_, f64>(table[rows[lane] as usize])));
    let even: f32x4 = cast(f64x2::from_array([pair(0), pair(2)]));
    let odd: f32x4 = cast(f64x2::from_array([pair(1), pair(3)]));
    let [front, back]: [f64x2; 2] = cast([even.interleave_low(odd), even.interleave_high(odd)]);
    cast([front.interleave_low(back), front.interleave_high(back)])
}

/// `f32x4::transpose` is too long for a build that is optimised for size to inline.
#[inline(always)]
fn transposed([a, b, c, d]: [f32x4; 4]) -> [f32x4; 4] {
    let (ab_low, ab_high): (f64x2, f64x2) = (cast(a.interleave_low(b)), cast(a.interleave_high(b)));
    let (cd_low, cd_high): (f64x2, f64x2) = (cast(c.interleave_low(d)), cast(c.interleave_high(d)));
    [
        cast(ab_low.interleave_low(cd_low)),
        cast(ab_low.interleave_high(cd_low)),
        cast(ab_high.interleave_low(cd_high)),
        cast(ab_high.interleave_high(cd_high)),
    ]
}

impl Ints for u32x4 {
    shared_ints!(f32x4);

    #[inline(always)]
    fn splat(value: u32) -> Self {
        Self::from_array([value, value, value, value])
    }

    #[inline(always)]
    fn compress_store(self, keep: u32, values: &mut [u32]) {
        if f32x4::SHUFFLES {
            return cast::<_, Self>(cast::<_, u8x16>(self).shuffle(MEMBERS_OF_FOUR[keep as usize % 16])).store(values);
        }
        let (lanes, values) = (self.to_array(), first_vector_mut::<_, 4>(values));
        let members = &MEMBERS_OF_EIGHT[keep as usize % 16];
        unrolled::<4>(inlined!(|at| values[at] = lanes[usize::from(members[at]) % 4]));
    }
}

/// For each set of four lanes, the shuffle of bytes that brings its members to the front.
static MEMBERS_OF_FOUR: [u8x16; 16] = shuffles(true);
/// The same for the shuffle that takes them back.
static SOURCES_OF_FOUR: [u8x16; 16] = shuffles(false);

const fn shuffles(to_front: bool) -> [u8x16; 16] {
    let mut table = [u8x16::ZERO; 16];
    let mut set: usize = 0;
    while set < 16 {
        let mut sources = [0; 16];
        let mut byte = 0;
        while byte < 4 * set.count_ones() as usize {
            let of_member = MEMBERS_OF_EIGHT[set][byte / 4] as usize * 4 + byte % 4;
            let (from, to) = if to_front { (of_member, byte) } else { (byte, of_member) };
            sources[to] = from as u8;
            byte += 1;
        }
        table[set] = u8x16::from_array(sources);
        set += 1;
    }
    table
}
