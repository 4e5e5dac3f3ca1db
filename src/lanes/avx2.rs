//! Eight lanes in AVX2, for builds that do not promise it at compile time.
//!
//! # Why the instructions are safe to run
//!
//! The vector types are private to this file. The only code that is ever instantiated with them is the kernel passed
//! to [`Avx2::run`], and an [`Avx2`] exists only if the processor has every feature used here. So wherever a method of
//! these types runs, *support is proven*; the safety comments below refer to that.

use core::arch::x86_64::*;
use core::ops::{Add, BitAnd, BitOr, Div, Mul, Neg, Not, Shl, Shr, Sub};

use bytemuck::cast;

use super::{Ints, Kernel, Lanes, PACK_ORDER, Quad};

/// Proof that the processor has AVX2 and the bit-counting instructions that come with it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Avx2(());

impl Avx2 {
    #[inline]
    pub(super) fn detect() -> Option<Self> {
        use std::is_x86_feature_detected as has;
        (has!("avx2") && has!("bmi1") && has!("bmi2") && has!("popcnt")).then_some(Self(()))
    }

    #[inline]
    pub(super) fn run<K: Kernel>(self, kernel: K) -> K::Output {
        kernel.run::<F32x8>()
    }
}

#[derive(Clone, Copy)]
struct F32x8(__m256);

#[derive(Clone, Copy)]
struct U32x8(__m256i);

/// Evaluates intrinsics that work on registers alone.
macro_rules! in_registers {
    ($intrinsics:expr) => {
        // SAFETY: support is proven, and no pointer is involved.
        unsafe { $intrinsics }
    };
}

macro_rules! operators {
    ($vector:ident: $($operator:ident $method:ident $intrinsic:ident),*) => {$(
        impl $operator for $vector {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(in_registers!($intrinsic(self.0, other.0)))
            }
        }
    )*};
}

operators!(F32x8: Add add _mm256_add_ps, Sub sub _mm256_sub_ps, Mul mul _mm256_mul_ps, Div div _mm256_div_ps);
operators!(F32x8: BitAnd bitand _mm256_and_ps, BitOr bitor _mm256_or_ps);
operators!(U32x8: Add add _mm256_add_epi32, Mul mul _mm256_mullo_epi32, BitAnd bitand _mm256_and_si256);

impl Neg for F32x8 {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self(in_registers!(_mm256_xor_ps(self.0, _mm256_set1_ps(-0.0))))
    }
}

impl Not for F32x8 {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        Self(in_registers!(_mm256_xor_ps(self.0, cast([u32::MAX; 8]))))
    }
}

impl Shl<usize> for U32x8 {
    type Output = Self;

    #[inline(always)]
    fn shl(self, count: usize) -> Self {
        Self(in_registers!(_mm256_sllv_epi32(self.0, _mm256_set1_epi32(count as i32))))
    }
}

impl Shr<usize> for U32x8 {
    type Output = Self;

    #[inline(always)]
    fn shr(self, count: usize) -> Self {
        Self(in_registers!(_mm256_srlv_epi32(self.0, _mm256_set1_epi32(count as i32))))
    }
}

/// Transposes the 4 x 4 matrix in the low halves, and the one in the high halves.
#[inline(always)]
fn transpose_halves([a, b, c, d]: [__m256; 4]) -> [__m256; 4] {
    in_registers!({
        let (ab_low, ab_high) = (_mm256_unpacklo_ps(a, b), _mm256_unpackhi_ps(a, b));
        let (cd_low, cd_high) = (_mm256_unpacklo_ps(c, d), _mm256_unpackhi_ps(c, d));
        [
            _mm256_shuffle_ps::<0b01_00_01_00>(ab_low, cd_low),
            _mm256_shuffle_ps::<0b11_10_11_10>(ab_low, cd_low),
            _mm256_shuffle_ps::<0b01_00_01_00>(ab_high, cd_high),
            _mm256_shuffle_ps::<0b11_10_11_10>(ab_high, cd_high),
        ]
    })
}

#[inline(always)]
fn join(low: &Quad, high: &Quad) -> __m256 {
    let (low, high) = (cast(*low), cast(*high));
    in_registers!(_mm256_set_m128(high, low))
}

impl Lanes for F32x8 {
    const WIDTH: usize = 8;
    type Mask = Self;
    type Ints = U32x8;

    #[inline(always)]
    fn enter<R>(work: impl FnOnce() -> R) -> R {
        #[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
        #[inline(never)]
        fn with_avx2<R>(work: impl FnOnce() -> R) -> R {
            work()
        }
        // SAFETY: support is proven for each of the four features.
        unsafe { with_avx2(work) }
    }

    #[inline(always)]
    fn splat(value: f32) -> Self {
        Self(in_registers!(_mm256_set1_ps(value)))
    }

    #[inline(always)]
    fn from_fn(lane: impl Fn(usize) -> f32) -> Self {
        let [a, b, c, d, e, f, g, h] = [lane(0), lane(1), lane(2), lane(3), lane(4), lane(5), lane(6), lane(7)];
        Self(in_registers!(_mm256_setr_ps(a, b, c, d, e, f, g, h)))
    }

    #[inline(always)]
    fn load(values: &[f32]) -> Self {
        Self(cast(values[..8].as_chunks::<8>().0[0]))
    }

    #[inline(always)]
    fn store(self, values: &mut [f32]) {
        values[..8].as_chunks_mut::<8>().0[0] = cast(self.0);
    }

    #[inline(always)]
    fn from_quads<'a>(lane: impl Fn(usize) -> &'a Quad) -> [Self; 4] {
        let quads = [join(lane(0), lane(4)), join(lane(1), lane(5)), join(lane(2), lane(6)), join(lane(3), lane(7))];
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
    fn abs(self) -> Self {
        Self(in_registers!(_mm256_andnot_ps(_mm256_set1_ps(-0.0), self.0)))
    }

    #[inline(always)]
    fn sqrt(self) -> Self {
        Self(in_registers!(_mm256_sqrt_ps(self.0)))
    }

    #[inline(always)]
    fn truncate(self) -> U32x8 {
        U32x8(in_registers!(_mm256_cvttps_epi32(self.0)))
    }

    #[inline(always)]
    fn lt(self, other: Self) -> Self {
        Self(in_registers!(_mm256_cmp_ps::<_CMP_LT_OQ>(self.0, other.0)))
    }

    #[inline(always)]
    fn le(self, other: Self) -> Self {
        Self(in_registers!(_mm256_cmp_ps::<_CMP_LE_OQ>(self.0, other.0)))
    }

    #[inline(always)]
    fn select(mask: Self, yes: Self, no: Self) -> Self {
        Self(in_registers!(_mm256_blendv_ps(no.0, yes.0, mask.0)))
    }

    #[inline(always)]
    fn bits(mask: Self) -> u32 {
        in_registers!(_mm256_movemask_ps(mask.0)).cast_unsigned()
    }

    /// The gather instruction is slower than eight loads on AMD's processors, and on many of Intel's.
    #[inline(always)]
    fn look_up(bitmap: &[u32], positions: &[u32]) -> u32 {
        let words = Self::from_fn(
            #[inline(always)]
            |lane| f32::from_bits(bitmap[positions[lane] as usize / 32]),
        );
        let to_sign_bit = in_registers!(_mm256_andnot_si256(U32x8::load(positions).0, _mm256_set1_epi32(31)));
        Self::bits(Self(cast(in_registers!(_mm256_sllv_epi32(cast(words.0), to_sign_bit)))))
    }

    #[inline(always)]
    fn prefetch<T>(address: *const T) {
        // SAFETY: support is proven, and a prefetch neither reads nor faults, whatever the address.
        unsafe { _mm_prefetch::<_MM_HINT_T0>(address.cast()) }
    }

    #[inline(always)]
    fn larger(self, other: Self) -> Self {
        Self(in_registers!(_mm256_max_ps(self.0, other.0)))
    }

    #[inline(always)]
    fn smaller(self, other: Self) -> Self {
        Self(in_registers!(_mm256_min_ps(self.0, other.0)))
    }
}

impl Ints for U32x8 {
    #[inline(always)]
    fn splat(value: u32) -> Self {
        Self(in_registers!(_mm256_set1_epi32(value.cast_signed())))
    }

    #[inline(always)]
    fn load(values: &[u32]) -> Self {
        Self(cast(values[..8].as_chunks::<8>().0[0]))
    }

    #[inline(always)]
    fn store(self, values: &mut [u32]) {
        values[..8].as_chunks_mut::<8>().0[0] = cast(self.0);
    }

    #[inline(always)]
    fn le(self, other: Self) -> u32 {
        F32x8::bits(F32x8(cast(in_registers!(_mm256_cmpgt_epi32(self.0, other.0))))) ^ 0xFF
    }

    #[inline(always)]
    fn kept_lanes(keep: u32) -> (Self, usize) {
        let order = cast(PACK_ORDER[keep as u8 as usize]);
        (Self(in_registers!(_mm256_cvtepu8_epi32(_mm_cvtsi64_si128(order)))), keep.count_ones() as usize)
    }

    #[inline(always)]
    fn permute(self, order: Self) -> Self {
        Self(in_registers!(_mm256_permutevar8x32_epi32(self.0, order.0)))
    }
}
