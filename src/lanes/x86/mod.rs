//! Lanes in AVX2 and AVX-512, chosen at run time.
//!
//! # Why the instructions are safe to run
//!
//! The vector types are private to this folder. The only code that is ever instantiated with them is a kernel passed
//! to [`Avx2::run`] or [`Avx512::run`], and such a token exists only if the processor has every feature that its lanes
//! use, and those of narrower ones. So wherever a method of these types runs, *support is proven*; the safety comments
//! refer to that.

/// Evaluates intrinsics that work on registers alone. Until it is inlined, an intrinsic takes its vectors through memory.
/// As a [short](super::Lanes::short) piece, that is undone once and not in each of thousands of copies.
macro_rules! in_registers {
    ($intrinsics:expr) => {
        // SAFETY: support is proven, and no pointer is involved.
        Floats::short(inlined!(|| unsafe { $intrinsics }))
    };
}

macro_rules! operators {
    ($vector:ident: $($operator:ident $method:ident $intrinsic:ident),*) => {$(
        impl core::ops::$operator for $vector {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                in_registers!(Self($intrinsic(self.0, other.0)))
            }
        }
    )*};
}

macro_rules! shifts {
    ($vector:ident: $($operator:ident $method:ident $intrinsic:ident),*) => {$(
        impl core::ops::$operator<usize> for $vector {
            type Output = Self;

            #[inline(always)]
            fn $method(self, count: usize) -> Self {
                in_registers!(Self($intrinsic(self.0, Self::splat(count as u32).0)))
            }
        }
    )*};
}

/// Transposes the 4 x 4 matrix in each group of 128 bits of four vectors.
macro_rules! transposed {
    ($vectors:expr, $unpack_low:ident, $unpack_high:ident, $shuffle:ident) => {{
        let [a, b, c, d] = $vectors;
        in_registers!({
            let (ab_low, ab_high) = ($unpack_low(a, b), $unpack_high(a, b));
            let (cd_low, cd_high) = ($unpack_low(c, d), $unpack_high(c, d));
            [
                $shuffle::<0b01_00_01_00>(ab_low, cd_low),
                $shuffle::<0b11_10_11_10>(ab_low, cd_low),
                $shuffle::<0b01_00_01_00>(ab_high, cd_high),
                $shuffle::<0b11_10_11_10>(ab_high, cd_high),
            ]
        })
    }};
}

/// The methods of `Lanes` that are the same at either width.
macro_rules! shared_lanes {
    ($features:literal) => {
        type Narrow = super::avx2::F32x8;
        type Rare = Self::Narrow;

        #[inline(always)]
        fn enter<R>(work: impl FnOnce() -> R) -> R {
            #[target_feature(enable = $features)]
            #[inline(never)]
            fn with_features<R>(work: impl FnOnce() -> R) -> R {
                work()
            }
            // SAFETY: support is proven for each of the features.
            unsafe { with_features(work) }
        }

        #[cfg(not(for_size))]
        #[inline(always)]
        fn short<R>(work: impl FnOnce() -> R) -> R {
            #[target_feature(enable = $features)]
            #[inline]
            fn to_be_inlined<R>(work: impl FnOnce() -> R) -> R {
                work()
            }
            // SAFETY: support is proven for each of the features.
            unsafe { to_be_inlined(work) }
        }

        #[inline(always)]
        fn prefetch<T>(address: *const T) {
            // SAFETY: a prefetch reads nothing, and ignores an address that is not valid.
            unsafe { _mm_prefetch::<_MM_HINT_T0>(address.cast()) }
        }

        #[inline(always)]
        fn load(values: &[f32]) -> Self {
            Self(cast(*crate::lanes::first_vector::<_, { Self::WIDTH }>(values)))
        }

        #[inline(always)]
        fn store(self, values: &mut [f32]) {
            *crate::lanes::first_vector_mut::<_, { Self::WIDTH }>(values) = cast(self.0);
        }

        #[inline(always)]
        fn look_up(bitmap: &[u32], positions: impl Indices<Self::Ints>) -> Self::Mask {
            Self::ints_lt((positions >> 5).gather(bitmap).bit_to_top(positions.vector()), Self::Ints::splat(0))
        }

        // The gather instruction is slower than a load a lane on AMD's processors, and on many of Intel's.
        #[cfg_attr(optimised, inline(always))]
        fn gather_quads(table: &[Quad], at: impl Indices<Self::Ints>) -> [Self; 4] {
            let rows = match CheckedRows::new::<Self>(&at, table.len()) {
                CheckedRows::InVector(rows) => rows,
                CheckedRows::InList(rows) => {
                    // SAFETY: `CheckedRows` has checked the rows against the length of the table.
                    return Self::from_quads(inlined!(|lane| unsafe { table.get_unchecked(rows.get(lane)) }));
                }
            };
            // The rows go through memory, as the shuffles of the quads would hold up their extraction. An address can
            // scale a number by the eight bytes of half a quad, but not by sixteen.
            let mut buffer = core::mem::MaybeUninit::uninit();
            let doubled = crate::lanes::first_vector::<_, { Self::WIDTH }>(in_memory(rows + rows, &mut buffer));
            let halves = table.as_ptr().cast::<[f32; 2]>();
            // SAFETY: `CheckedRows` has checked the rows against the length of the table, and a quad has two halves. If
            // doubling a row overflows, it gives an even number that is smaller still.
            Self::from_quads(inlined!(|lane| unsafe {
                &*halves.add(super::rows::from_memory(&doubled[lane % Self::WIDTH])).cast::<Quad>()
            }))
        }

        #[cfg_attr(optimised, inline(always))]
        fn gather_pairs(table: &[[f32; 2]], at: impl Indices<Self::Ints>) -> [Self; 2] {
            let rows = CheckedRows::new::<Self>(&at, table.len());
            // The pairs of the first two lanes of every four, and those of the last two.
            let (mut front, mut back) = ([[0.0; 4]; Self::WIDTH / 4], [[0.0; 4]; Self::WIDTH / 4]);
            crate::lanes::unrolled::<{ Self::WIDTH / 4 }>(inlined!(|quad| {
                let [a, b, c, d] = rows.four::<Self>(quad);
                // SAFETY: `CheckedRows` has checked the rows against the length of the table.
                (front[quad], back[quad]) = unsafe { (super::two_pairs(table, a, b), super::two_pairs(table, c, d)) };
            }));
            Self::from_quarters(&front).unzip(Self::from_quarters(&back))
        }

        #[cfg_attr(optimised, inline(always))]
        fn gather_columns<const N: usize>(columns: [&[f32]; N], at: impl Indices<Self::Ints>) -> [Self; N] {
            let len = columns[0].len();
            let rows = CheckedRows::new::<Self>(&at, len);
            assert!(columns.iter().all(|column| column.len() >= len), "columns of unequal length");
            // Four lanes of every column at a time, so that each row is read once.
            let mut quads = [[[0.0; 4]; Self::WIDTH / 4]; N];
            crate::lanes::unrolled::<{ Self::WIDTH / 4 }>(inlined!(|quad| {
                let rows = rows.four::<Self>(quad);
                crate::lanes::unrolled::<N>(inlined!(|at| {
                    // SAFETY: the rows were checked against the first column, and no other is shorter.
                    quads[at][quad] = Self::short(inlined!(|| unsafe { super::four_values(columns[at], rows) }));
                }));
            }));
            vectors(inlined!(|at| Self::from_quarters(&quads[at])))
        }

        #[cfg_attr(optimised, inline(always))]
        fn scatter_columns([x, y, z, w]: [Self; 4], columns: [&mut [f32]; 4], at: Self::Ints) {
            let [a, b, c, d] = columns;
            let mut buffers = [core::mem::MaybeUninit::uninit(); 4];
            assert!(b.len().min(c.len()).min(d.len()) >= a.len(), "columns of unequal length");
            let [new_a, new_b, new_c, new_d] = &mut buffers;
            let rows = CheckedRows::new::<Self>(&at, a.len());
            let (x, y) = (in_memory(x.to_bits().0, new_a), in_memory(y.to_bits().0, new_b));
            let (z, w) = (in_memory(z.to_bits().0, new_c), in_memory(w.to_bits().0, new_d));
            // Four rows of one column at a time, as stores to the same line of the cache can go together.
            for quad in 0..Self::WIDTH / 4 {
                let rows = rows.four::<Self>(quad);
                // SAFETY: the rows were checked against the first column, and no other is shorter.
                unsafe {
                    super::put_four(a, rows, &x[quad * 4..]);
                    super::put_four(b, rows, &y[quad * 4..]);
                    super::put_four(c, rows, &z[quad * 4..]);
                    super::put_four(d, rows, &w[quad * 4..]);
                }
            }
        }
    };
}

/// # Safety
/// The rows must be in the column.
#[inline(always)]
unsafe fn four_values(column: &[f32], [a, b, c, d]: [usize; 4]) -> crate::lanes::Quad {
    // SAFETY: the caller has checked the rows, and these lanes exist only on targets with SSE2.
    unsafe {
        let value = |row: usize| *column.get_unchecked(row);
        bytemuck::cast(core::arch::x86_64::_mm_setr_ps(value(a), value(b), value(c), value(d)))
    }
}

/// # Safety
/// The rows must be in the table.
#[inline(always)]
unsafe fn two_pairs(table: &[[f32; 2]], first: usize, second: usize) -> crate::lanes::Quad {
    // SAFETY: the caller has checked the rows, and these lanes exist only on targets with SSE2.
    unsafe {
        let pair = |row: usize| bytemuck::cast(*table.get_unchecked(row));
        bytemuck::cast(core::arch::x86_64::_mm_setr_pd(pair(first), pair(second)))
    }
}

/// # Safety
/// The rows must be in the column.
#[inline(always)]
unsafe fn put_four(column: &mut [f32], rows: [usize; 4], values: &[u32]) {
    for (row, value) in rows.into_iter().zip(&values[..4]) {
        // SAFETY: the caller has checked the rows.
        unsafe { *column.get_unchecked_mut(row) = f32::from_bits(rows::from_memory(value) as u32) };
    }
}

mod avx2;
mod avx512;
mod rows;

pub(super) use avx2::Avx2;
pub(super) use avx512::Avx512;
