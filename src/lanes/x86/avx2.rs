//! Eight lanes in AVX2.

use core::arch::x86_64::*;
use core::ops::{Neg, Not};

use bytemuck::{cast, cast_slice};

use super::rows::{CheckedRows, in_memory};
use crate::lanes::ints::MEMBERS_OF_EIGHT;
use crate::lanes::{Indices, Ints, Kernel, Lanes, Quad, first_vector, first_vector_mut, inlined, vectors};

/// Proof that the processor has AVX2 and the bit-counting instructions that come with it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(in crate::lanes) struct Avx2(());

impl Avx2 {
    #[inline]
    pub fn detect() -> Option<Self> {
        use std::is_x86_feature_detected as has;
        (has!("avx2") && has!("bmi1") && has!("bmi2") && has!("popcnt")).then_some(Self(()))
    }

    #[inline(always)]
    pub fn run<K: Kernel>(self, kernel: K) -> K::Output {
        kernel.run::<F32x8>()
    }
}

#[derive(Clone, Copy)]
pub(super) struct F32x8(__m256);

#[derive(Clone, Copy)]
#[repr(transparent)]
pub(super) struct U32x8(__m256i);

/// The lanes whose instructions the macros use in this file.
type Floats = F32x8;

operators!(F32x8: Add add _mm256_add_ps, Sub sub _mm256_sub_ps, Mul mul _mm256_mul_ps, Div div _mm256_div_ps);
operators!(F32x8: BitAnd bitand _mm256_and_ps, BitOr bitor _mm256_or_ps);
operators!(U32x8: Add add _mm256_add_epi32, Sub sub _mm256_sub_epi32, Mul mul _mm256_mullo_epi32);
operators!(U32x8: BitAnd bitand _mm256_and_si256, BitOr bitor _mm256_or_si256);
shifts!(U32x8: Shl shl _mm256_sllv_epi32, Shr shr _mm256_srlv_epi32);

impl Neg for F32x8 {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        in_registers!(Self(_mm256_xor_ps(self.0, Self::splat(-0.0).0)))
    }
}

impl Not for F32x8 {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        in_registers!(Self(_mm256_xor_ps(self.0, cast(U32x8::splat(u32::MAX).0))))
    }
}

/// For each set of eight places, the lane that goes to each of its members. A shuffle reads only the low bits of those,
/// and a blend only the sign, so the members are also negative.
static SOURCES_OF_EIGHT: [[i8; 8]; 256] = {
    let mut table = [[0; 8]; 256];
    let mut at = 0;
    while at < 256 * 8 {
        let (places, place) = (at / 8, at % 8);
        if places >> place & 1 == 1 {
            table[places][place] = i8::MIN + (places & ((1_usize << place) - 1)).count_ones() as i8;
        }
        at += 1;
    }
    table
};

#[inline(always)]
fn transpose_halves(vectors: [__m256; 4]) -> [__m256; 4] {
    transposed!(vectors, _mm256_unpacklo_ps, _mm256_unpackhi_ps, _mm256_shuffle_ps)
}

#[inline(always)]
pub(super) fn join(low: &Quad, high: &Quad) -> __m256 {
    in_registers!(_mm256_set_m128(cast(*high), cast(*low)))
}

/// The quads of every fourth lane from the `first` on.
#[inline(always)]
fn every_fourth<'a>(lane: &impl Fn(usize) -> &'a Quad, first: usize) -> __m256 {
    F32x8::short(inlined!(|| join(lane(first), lane(first + 4))))
}

impl F32x8 {
    #[inline(always)]
    fn from_quarters([low, high]: &[Quad; 2]) -> Self {
        Self(join(low, high))
    }

    /// In each group of four lanes, the even values of both vectors, and the odd ones.
    #[inline(always)]
    fn unzip(self, other: Self) -> [Self; 2] {
        let even = in_registers!(_mm256_shuffle_ps::<0b10_00_10_00>(self.0, other.0));
        let odd = in_registers!(_mm256_shuffle_ps::<0b11_01_11_01>(self.0, other.0));
        [Self(even), Self(odd)]
    }

    /// The mask of the lanes that a slice of `len` values has.
    #[inline(always)]
    fn first(len: usize) -> Self {
        Self::ints_lt(U32x8::ramp(0), U32x8::splat(len.min(8) as u32))
    }
}

impl Lanes for F32x8 {
    const WIDTH: usize = 8;
    const PREFERRED: bool = true;
    const SHUFFLES: bool = true;
    type Mask = Self;
    type Ints = U32x8;

    shared_lanes!("avx2,bmi1,bmi2,popcnt");

    // The standard library's `set1` is a loop, which a build that is optimised for size keeps.
    #[inline(always)]
    fn splat(value: f32) -> Self {
        in_registers!(Self(_mm256_broadcastss_ps(_mm_set_ss(value))))
    }

    #[inline(always)]
    fn load_part(values: &[f32]) -> Self {
        let present = Self::first(values.len());
        // SAFETY: support is proven, and only the lanes that the slice has are read.
        let loaded = Self(unsafe { _mm256_maskload_ps(values.as_ptr(), cast(present.0)) });
        Self::select(present, loaded, Self::splat(f32::NAN))
    }

    #[inline(always)]
    fn store_where(self, mask: Self, values: &mut [f32]) {
        // If the compiler sees the blend, this becomes a masked store, which takes some tens of cycles on AMD's
        // processors.
        #[target_feature(enable = "avx")]
        #[inline]
        fn hidden(mut vector: __m256) -> __m256 {
            // SAFETY: there is no instruction.
            unsafe {
                core::arch::asm!("/* {0} */", inout(ymm_reg) vector, options(pure, nomem, nostack, preserves_flags))
            };
            vector
        }
        Self(in_registers!(hidden(Self::select(mask, self, Self::load(values)).0))).store(values);
    }

    #[inline(always)]
    fn expand_store(self, places: u32, values: &mut [f32]) {
        let sources = cast(SOURCES_OF_EIGHT[places as u8 as usize]);
        let sources = in_registers!(_mm256_cvtepi8_epi32(_mm_cvtsi64_si128(sources)));
        Self(in_registers!(_mm256_permutevar8x32_ps(self.0, sources))).store_where(Self(cast(sources)), values);
    }

    #[inline(always)]
    fn from_quads<'a>(lane: impl Fn(usize) -> &'a Quad) -> [Self; 4] {
        let lane = &lane;
        let quads = [every_fourth(lane, 0), every_fourth(lane, 1), every_fourth(lane, 2), every_fourth(lane, 3)];
        let [a, b, c, d] = transpose_halves(quads);
        [Self(a), Self(b), Self(c), Self(d)]
    }

    #[inline(always)]
    fn store_quads([a, b, c, d]: [Self; 4], quads: &mut [Quad]) {
        let quads = &mut quads[..8];
        for (lane, both) in transpose_halves([a.0, b.0, c.0, d.0]).into_iter().enumerate() {
            quads[lane] = cast(in_registers!(_mm256_castps256_ps128(both)));
            quads[lane + 4] = cast(in_registers!(_mm256_extractf128_ps::<1>(both)));
        }
    }

    #[inline(always)]
    fn to_bits(self) -> U32x8 {
        U32x8(cast(self.0))
    }

    #[inline(always)]
    fn from_bits(bits: U32x8) -> Self {
        Self(cast(bits.0))
    }

    #[inline(always)]
    fn abs(self) -> Self {
        self & Self::splat(f32::from_bits(u32::MAX >> 1))
    }

    #[inline(always)]
    fn sqrt(self) -> Self {
        in_registers!(Self(_mm256_sqrt_ps(self.0)))
    }

    #[inline(always)]
    fn truncate(self) -> U32x8 {
        in_registers!(U32x8(_mm256_cvttps_epi32(self.0)))
    }

    #[inline(always)]
    fn round(self) -> U32x8 {
        in_registers!(U32x8(_mm256_cvtps_epi32(self.0)))
    }

    #[inline(always)]
    fn from_ints(ints: U32x8) -> Self {
        in_registers!(Self(_mm256_cvtepi32_ps(ints.0)))
    }

    #[inline(always)]
    fn lt(self, other: Self) -> Self {
        in_registers!(Self(_mm256_cmp_ps::<_CMP_LT_OQ>(self.0, other.0)))
    }

    #[inline(always)]
    fn le(self, other: Self) -> Self {
        in_registers!(Self(_mm256_cmp_ps::<_CMP_LE_OQ>(self.0, other.0)))
    }

    #[inline(always)]
    fn ints_lt(ints: U32x8, others: U32x8) -> Self {
        in_registers!(Self(cast(_mm256_cmpgt_epi32(others.0, ints.0))))
    }

    #[inline(always)]
    fn is_zero(ints: U32x8) -> Self {
        in_registers!(Self(cast(_mm256_cmpeq_epi32(ints.0, _mm256_setzero_si256()))))
    }

    #[inline(always)]
    fn select(mask: Self, yes: Self, no: Self) -> Self {
        in_registers!(Self(_mm256_blendv_ps(no.0, yes.0, mask.0)))
    }

    #[inline(always)]
    fn bits(mask: Self) -> u32 {
        in_registers!(_mm256_movemask_ps(mask.0)).cast_unsigned()
    }

    #[inline(always)]
    fn larger(self, other: Self) -> Self {
        in_registers!(Self(_mm256_max_ps(self.0, other.0)))
    }

    #[inline(always)]
    fn smaller(self, other: Self) -> Self {
        in_registers!(Self(_mm256_min_ps(self.0, other.0)))
    }
}

// SAFETY: the type is transparent, and any bits are valid for a vector of integers.
unsafe impl bytemuck::Zeroable for U32x8 {}
// SAFETY: as above.
unsafe impl bytemuck::Pod for U32x8 {}

impl U32x8 {
    /// Shifts each lane so that its bit number `positions % 32` becomes the top one.
    #[inline(always)]
    fn bit_to_top(self, positions: Self) -> Self {
        in_registers!(Self(_mm256_sllv_epi32(self.0, _mm256_andnot_si256(positions.0, Self::splat(31).0))))
    }
}

impl Ints for U32x8 {
    #[inline(always)]
    fn splat(value: u32) -> Self {
        in_registers!(Self(_mm256_broadcastd_epi32(_mm_cvtsi32_si128(value.cast_signed()))))
    }

    #[inline(always)]
    fn load(values: &[u32]) -> Self {
        Self(cast(*first_vector::<_, 8>(values)))
    }

    #[inline(always)]
    fn store(self, values: &mut [u32]) {
        *first_vector_mut::<_, 8>(values) = cast(self.0);
    }

    #[inline(always)]
    fn lesser(self, other: Self) -> Self {
        in_registers!(Self(_mm256_min_epu32(self.0, other.0)))
    }

    #[inline(always)]
    fn gather_from(table: &[u32], at: impl Indices<Self>) -> Self {
        F32x8::gather_columns([cast_slice(table)], at)[0].to_bits()
    }

    #[inline(always)]
    fn compress_store(self, keep: u32, values: &mut [u32]) {
        let order = cast(MEMBERS_OF_EIGHT[keep as u8 as usize]);
        in_registers!(Self(_mm256_permutevar8x32_epi32(self.0, _mm256_cvtepu8_epi32(_mm_cvtsi64_si128(order)))))
            .store(values);
    }
}
