//! Lanes through `wide`, which compiles to whatever vector instructions the target promises.
//!
//! Nothing here leaves a loop over the lanes for the compiler to vectorise, as it does that only at the highest levels.
//! The commonest operations are only asked to be inlined, for the reason that [`Lanes::short`](super::Lanes::short) gives.

/// The methods of `Lanes` that are the same at either width.
macro_rules! shared_lanes {
    ($signed:ty) => {
        const PREFERRED: bool = cfg!(wide_is_preferred);
        type Mask = Self;
        type Narrow = Self;

        #[cfg_attr(for_size, inline(always))]
        #[cfg_attr(not(for_size), inline)]
        fn load(values: &[f32]) -> Self {
            Self::from_array(*crate::lanes::first_vector(values))
        }

        #[cfg_attr(for_size, inline(always))]
        #[cfg_attr(not(for_size), inline)]
        fn store(self, values: &mut [f32]) {
            *crate::lanes::first_vector_mut(values) = self.to_array();
        }

        #[cfg_attr(for_size, inline(always))]
        #[cfg_attr(not(for_size), inline)]
        fn to_bits(self) -> Self::Ints {
            cast(self)
        }

        #[cfg_attr(for_size, inline(always))]
        #[cfg_attr(not(for_size), inline)]
        fn from_bits(bits: Self::Ints) -> Self {
            cast(bits)
        }

        #[cfg_attr(for_size, inline(always))]
        #[cfg_attr(not(for_size), inline)]
        fn abs(self) -> Self {
            // The compiler drops an absolute value that is only squared. On x86 it sees one in these shifts, which
            // become a mask, but not in the mask that `wide` uses.
            if cfg!(target_feature = "sse2") { cast(Lanes::to_bits(self) << 1 >> 1) } else { Self::abs(self) }
        }

        #[inline(always)]
        fn sqrt(self) -> Self {
            Self::sqrt(self)
        }

        #[inline(always)]
        fn truncate(self) -> Self::Ints {
            // Targets differ only on values out of range.
            cast(self.fast_trunc_int())
        }

        // WebAssembly's conversion saturates, which takes an x86 processor eight instructions.
        #[cfg(target_feature = "simd128")]
        const MAX_ROUNDED: Option<f32> = Some(crate::lanes::ROUNDER_RANGE);

        #[inline(always)]
        fn round(self) -> Self::Ints {
            if Self::MAX_ROUNDED.is_none() {
                return cast(self.fast_round_int());
            }
            let rounder = <Self as Lanes>::splat(crate::lanes::ROUNDER);
            Lanes::to_bits(self + rounder) - Lanes::to_bits(rounder)
        }

        #[inline(always)]
        fn from_ints(ints: Self::Ints) -> Self {
            cast::<_, $signed>(ints).round_float()
        }

        #[inline(always)]
        fn lt(self, other: Self) -> Self {
            self.simd_lt(other)
        }

        #[inline(always)]
        fn le(self, other: Self) -> Self {
            self.simd_le(other)
        }

        #[cfg_attr(for_size, inline(always))]
        #[cfg_attr(not(for_size), inline)]
        fn ints_lt(ints: Self::Ints, others: Self::Ints) -> Self {
            cast(cast::<_, $signed>(others).simd_gt(cast::<_, $signed>(ints)))
        }

        #[inline(always)]
        fn is_zero(ints: Self::Ints) -> Self {
            cast(ints.simd_eq(<Self::Ints>::ZERO))
        }

        #[cfg_attr(for_size, inline(always))]
        #[cfg_attr(not(for_size), inline)]
        fn select(mask: Self, yes: Self, no: Self) -> Self {
            mask.select(yes, no)
        }

        #[inline(always)]
        fn bits(mask: Self) -> u32 {
            mask.to_bitmask()
        }
    };
}

/// The same for `Ints`.
macro_rules! shared_ints {
    ($floats:ty) => {
        #[cfg_attr(for_size, inline(always))]
        #[cfg_attr(not(for_size), inline)]
        fn load(values: &[u32]) -> Self {
            Self::from_array(*crate::lanes::first_vector(values))
        }

        #[cfg_attr(for_size, inline(always))]
        #[cfg_attr(not(for_size), inline)]
        fn store(self, values: &mut [u32]) {
            *crate::lanes::first_vector_mut(values) = self.to_array();
        }

        #[inline(always)]
        fn lesser(self, other: Self) -> Self {
            self.min(other)
        }

        #[inline(always)]
        fn gather_from(table: &[u32], at: impl Indices<Self>) -> Self {
            cast(<$floats>::gather_columns([bytemuck::cast_slice(table)], at)[0])
        }
    };
}

mod eight;
#[allow(unsafe_code)]
mod four;

pub(crate) type Portable = wide::f32x8;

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
