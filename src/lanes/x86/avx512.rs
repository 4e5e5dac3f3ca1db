//! Sixteen lanes in AVX-512. A mask is a `u16`.

use core::arch::x86_64::*;
use core::ops::Neg;

use bytemuck::{cast, cast_slice};

use super::Avx2;
use super::avx2::join;
use super::rows::{CheckedRows, in_memory};
use crate::lanes::{Indices, Ints, Kernel, Lanes, Quad, inlined, vectors};

/// Proof that the processor has the four parts of AVX-512 that came with Skylake, and all that [`Avx2`] proves.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(in crate::lanes) struct Avx512(Avx2);

impl Avx512 {
    #[inline]
    pub fn detect() -> Option<Self> {
        use std::is_x86_feature_detected as has;
        (has!("avx512f") && has!("avx512dq") && has!("avx512bw") && has!("avx512vl")).then(Avx2::detect)?.map(Self)
    }

    #[inline]
    pub fn narrow(self) -> Avx2 {
        self.0
    }

    #[inline(always)]
    pub fn run<K: Kernel>(self, kernel: K) -> K::Output {
        kernel.run::<F32x16>()
    }
}

#[derive(Clone, Copy)]
struct F32x16(__m512);

#[derive(Clone, Copy)]
#[repr(transparent)]
struct U32x16(__m512i);

/// The lanes whose instructions the macros use in this file.
type Floats = F32x16;

operators!(F32x16: Add add _mm512_add_ps, Sub sub _mm512_sub_ps, Mul mul _mm512_mul_ps, Div div _mm512_div_ps);
operators!(U32x16: Add add _mm512_add_epi32, Sub sub _mm512_sub_epi32, Mul mul _mm512_mullo_epi32);
operators!(U32x16: BitAnd bitand _mm512_and_si512, BitOr bitor _mm512_or_si512);
shifts!(U32x16: Shl shl _mm512_sllv_epi32, Shr shr _mm512_srlv_epi32);

impl Neg for F32x16 {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        in_registers!(Self(_mm512_xor_ps(self.0, Self::splat(-0.0).0)))
    }
}

#[inline(always)]
fn transpose_quarters(vectors: [__m512; 4]) -> [__m512; 4] {
    transposed!(vectors, _mm512_unpacklo_ps, _mm512_unpackhi_ps, _mm512_shuffle_ps)
}

#[inline(always)]
fn join_four([a, b, c, d]: [&Quad; 4]) -> __m512 {
    in_registers!(_mm512_insertf32x8::<1>(_mm512_castps256_ps512(join(a, b)), join(c, d)))
}

/// The quads of every fourth lane from the `first` on.
#[inline(always)]
fn every_fourth<'a>(lane: &impl Fn(usize) -> &'a Quad, first: usize) -> __m512 {
    F32x16::short(inlined!(|| join_four([lane(first), lane(first + 4), lane(first + 8), lane(first + 12)])))
}

impl F32x16 {
    #[inline(always)]
    fn from_quarters([a, b, c, d]: &[Quad; 4]) -> Self {
        Self(join_four([a, b, c, d]))
    }

    /// In each group of four lanes, the even values of both vectors, and the odd ones.
    #[inline(always)]
    fn unzip(self, other: Self) -> [Self; 2] {
        let even = in_registers!(_mm512_shuffle_ps::<0b10_00_10_00>(self.0, other.0));
        let odd = in_registers!(_mm512_shuffle_ps::<0b11_01_11_01>(self.0, other.0));
        [Self(even), Self(odd)]
    }
}

impl Lanes for F32x16 {
    const WIDTH: usize = 16;
    const PREFERRED: bool = true;
    const SHUFFLES: bool = true;
    type Mask = u16;
    type Ints = U32x16;

    shared_lanes!("avx512f,avx512dq,avx512bw,avx512vl,avx2,bmi1,bmi2,popcnt");

    // The standard library's `set1` is a loop, which a build that is optimised for size keeps.
    #[inline(always)]
    fn splat(value: f32) -> Self {
        in_registers!(Self(_mm512_broadcastss_ps(_mm_set_ss(value))))
    }

    #[inline(always)]
    fn load_part(values: &[f32]) -> Self {
        let padding = Self::splat(f32::NAN);
        let present = Self::first_lanes(values.len()) as u16;
        // SAFETY: support is proven, and only the lanes that the slice has are read.
        Self(unsafe { _mm512_mask_loadu_ps(padding.0, present, values.as_ptr()) })
    }

    #[inline(always)]
    fn expand_store(self, places: u32, values: &mut [f32]) {
        // With no load of the old values, there is none to wait for the stores to the other columns.
        let spread = in_registers!(_mm512_mask_expand_ps(self.0, places as u16, self.0));
        let values = crate::lanes::first_vector_mut::<_, { Self::WIDTH }>(values);
        // SAFETY: support is proven, and there is a value for every lane.
        unsafe { _mm512_mask_storeu_ps(values.as_mut_ptr(), places as u16, spread) };
    }

    #[inline(always)]
    fn from_quads<'a>(lane: impl Fn(usize) -> &'a Quad) -> [Self; 4] {
        let lane = &lane;
        let [a, b, c, d] = transpose_quarters([
            every_fourth(lane, 0),
            every_fourth(lane, 1),
            every_fourth(lane, 2),
            every_fourth(lane, 3),
        ]);
        [Self(a), Self(b), Self(c), Self(d)]
    }

    #[inline(always)]
    fn store_quads(fields: [Self; 4], quads: &mut [Quad]) {
        // The lanes are first put in the order that the transposition undoes, so that whole vectors can be stored.
        let order = cast([0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15_u32]);
        let [a, b, c, d]: [Self; 4] =
            vectors(inlined!(|at| Self(in_registers!(_mm512_permutexvar_ps(order, fields[at].0)))));
        for (quads, four) in quads[..16].as_chunks_mut::<4>().0.iter_mut().zip(transpose_quarters([a.0, b.0, c.0, d.0]))
        {
            *quads = cast(four);
        }
    }

    #[inline(always)]
    fn to_bits(self) -> U32x16 {
        U32x16(cast(self.0))
    }

    #[inline(always)]
    fn from_bits(bits: U32x16) -> Self {
        Self(cast(bits.0))
    }

    #[inline(always)]
    fn abs(self) -> Self {
        in_registers!(Self(_mm512_abs_ps(self.0)))
    }

    #[inline(always)]
    fn sqrt(self) -> Self {
        in_registers!(Self(_mm512_sqrt_ps(self.0)))
    }

    #[inline(always)]
    fn truncate(self) -> U32x16 {
        in_registers!(U32x16(_mm512_cvttps_epi32(self.0)))
    }

    #[inline(always)]
    fn round(self) -> U32x16 {
        in_registers!(U32x16(_mm512_cvtps_epi32(self.0)))
    }

    #[inline(always)]
    fn from_ints(ints: U32x16) -> Self {
        in_registers!(Self(_mm512_cvtepi32_ps(ints.0)))
    }

    #[inline(always)]
    fn lt(self, other: Self) -> u16 {
        in_registers!(_mm512_cmp_ps_mask::<_CMP_LT_OQ>(self.0, other.0))
    }

    #[inline(always)]
    fn le(self, other: Self) -> u16 {
        in_registers!(_mm512_cmp_ps_mask::<_CMP_LE_OQ>(self.0, other.0))
    }

    #[inline(always)]
    fn ints_lt(ints: U32x16, others: U32x16) -> u16 {
        in_registers!(_mm512_cmplt_epi32_mask(ints.0, others.0))
    }

    #[inline(always)]
    fn is_zero(ints: U32x16) -> u16 {
        in_registers!(_mm512_testn_epi32_mask(ints.0, ints.0))
    }

    #[inline(always)]
    fn select(mask: u16, yes: Self, no: Self) -> Self {
        in_registers!(Self(_mm512_mask_blend_ps(mask, no.0, yes.0)))
    }

    #[inline(always)]
    fn bits(mask: u16) -> u32 {
        mask.into()
    }

    #[inline(always)]
    fn everywhere(value: bool) -> u16 {
        u16::from(value).wrapping_neg()
    }

    #[inline(always)]
    fn larger(self, other: Self) -> Self {
        in_registers!(Self(_mm512_max_ps(self.0, other.0)))
    }

    #[inline(always)]
    fn smaller(self, other: Self) -> Self {
        in_registers!(Self(_mm512_min_ps(self.0, other.0)))
    }
}

// SAFETY: the type is transparent, and any bits are valid for a vector of integers.
unsafe impl bytemuck::Zeroable for U32x16 {}
// SAFETY: as above.
unsafe impl bytemuck::Pod for U32x16 {}

impl U32x16 {
    /// Shifts each lane so that its bit number `positions % 32` becomes the top one.
    #[inline(always)]
    fn bit_to_top(self, positions: Self) -> Self {
        in_registers!(Self(_mm512_sllv_epi32(self.0, _mm512_andnot_si512(positions.0, Self::splat(31).0))))
    }
}

impl Ints for U32x16 {
    #[inline(always)]
    fn splat(value: u32) -> Self {
        in_registers!(Self(_mm512_broadcastd_epi32(_mm_cvtsi32_si128(value.cast_signed()))))
    }

    #[inline(always)]
    fn load(values: &[u32]) -> Self {
        F32x16::load(cast_slice(values)).to_bits()
    }

    #[inline(always)]
    fn store(self, values: &mut [u32]) {
        F32x16::from_bits(self).store(bytemuck::cast_slice_mut(values));
    }

    #[inline(always)]
    fn lesser(self, other: Self) -> Self {
        in_registers!(Self(_mm512_min_epu32(self.0, other.0)))
    }

    #[inline(always)]
    fn gather_from(table: &[u32], at: impl Indices<Self>) -> Self {
        F32x16::gather_columns([cast_slice(table)], at)[0].to_bits()
    }

    #[inline(always)]
    fn compress_store(self, keep: u32, values: &mut [u32]) {
        // In a register and into the input, as the forms that store or zero are slow on some of AMD's processors.
        Self(in_registers!(_mm512_mask_compress_epi32(self.0, keep as u16, self.0))).store(values);
    }
}
