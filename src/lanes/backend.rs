//! Which lanes run, and the one place where that choice becomes a type.

use core::fmt;

#[cfg(x86_lanes)]
use super::x86::{Avx2, Avx512};
use super::{Lanes, portable};

/// Work that can run on any lanes.
pub(crate) trait Kernel {
    type Output;

    fn run<L: Lanes>(self) -> Self::Output;
}

/// A way to run the batch calls: an instruction set, on one thread or several. All of them give the same bits.
///
/// The free functions use [`Backend::detect`]. Name a backend to check results against the scalar path, to compare
/// speeds, or to use threads.
///
/// ```
/// use circle_rect as cr;
///
/// let circles: cr::Circles = (0..100).map(|i| cr::Circle::new([i as f32, 0.0], 0.5)).collect();
/// let wall = cr::Rect::from_xywh(10.0, -1.0, 5.0, 2.0);
/// for backend in cr::Backend::available() {
///     let mut hits = cr::HitMask::new();
///     backend.intersect(&circles, &wall, &mut hits)?;
///     assert!(hits.iter_hits().eq(10..=15), "{}", backend.name());
/// }
/// # Ok::<(), cr::Error>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Backend {
    instructions: Instructions,
    parallel: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Instructions {
    Scalar,
    Portable,
    #[cfg(x86_lanes)]
    Avx2(Avx2),
    #[cfg(x86_lanes)]
    Avx512(Avx512),
}

impl Instructions {
    /// Vectors lose where `wide` has only arrays, and in an unoptimised build, which makes a call of each operation.
    const VECTORS_WIN: bool = cfg!(all(wide_has_simd, optimised));

    /// AVX2 and AVX-512, where the processor has them.
    fn at_run_time() -> [Option<Self>; 2] {
        #[cfg(x86_lanes)]
        return [Avx2::detect().map(Self::Avx2), Avx512::detect().map(Self::Avx512)];
        #[cfg(not(x86_lanes))]
        return [None; 2];
    }
}

impl Backend {
    /// The reference path, which takes one circle at a time.
    pub const SCALAR: Self = Self::on_one_thread(Instructions::Scalar);

    const fn on_one_thread(instructions: Instructions) -> Self {
        Self { instructions, parallel: false }
    }

    /// The fastest backend that this processor supports, on the calling thread. If this crate is built with no
    /// optimisation, that is the scalar path.
    #[inline]
    pub fn detect() -> Self {
        // Even asking what the standard library has cached takes a small call a fifth of its time.
        #[cfg(x86_lanes)]
        static FASTEST: std::sync::LazyLock<Backend> =
            std::sync::LazyLock::new(|| Backend::available().last().unwrap_or(Backend::SCALAR));
        #[cfg(x86_lanes)]
        return *FASTEST;
        #[cfg(not(x86_lanes))]
        return Self::on_one_thread(if Instructions::VECTORS_WIN {
            Instructions::Portable
        } else {
            Instructions::Scalar
        });
    }

    /// Every backend that this processor supports, slowest first, on the calling thread.
    pub fn available() -> impl Iterator<Item = Self> + Clone {
        let [avx2, avx512] = Instructions::at_run_time();
        let mut all = [Some(Instructions::Scalar), Some(Instructions::Portable), avx2, avx512];
        if !Instructions::VECTORS_WIN {
            all.rotate_left(1);
        }
        all.into_iter().flatten().map(Self::on_one_thread)
    }

    /// The instruction set: `scalar`, `avx2`, `avx512`, or a name that starts with `wide`, such as `wide-neon`.
    pub const fn name(self) -> &'static str {
        match self.instructions {
            Instructions::Scalar => "scalar",
            Instructions::Portable => portable::NAME,
            #[cfg(x86_lanes)]
            Instructions::Avx2(_) => "avx2",
            #[cfg(x86_lanes)]
            Instructions::Avx512(_) => "avx512",
        }
    }

    /// The same instructions on the current rayon pool: the global one, or the one whose `install` the call is in.
    /// The calling thread takes part, and waits for the others. So give a frame a pool that runs no long jobs.
    ///
    /// The bits and their order are those of one thread. Small batches stay on the calling thread. A call that does use
    /// threads allocates a little. Some of that is rayon's own, which aborts where this crate would give
    /// [`Error::OutOfMemory`](crate::Error::OutOfMemory), and rayon panics if its global pool cannot start.
    ///
    /// ```
    /// use circle_rect as cr;
    ///
    /// let circles: cr::Circles = (0..1_000_000).map(|i| cr::Circle::new([i as f32, 0.0], 0.25)).collect();
    /// let mut hits = cr::HitMask::new();
    /// cr::Backend::detect().parallel().intersect(&circles, &cr::Rect::from_xywh(0.0, 0.0, 9.0, 1.0), &mut hits)?;
    /// assert_eq!(hits.count(), 10);
    /// # Ok::<(), cr::Error>(())
    /// ```
    #[cfg(feature = "parallel")]
    #[must_use]
    pub const fn parallel(self) -> Self {
        Self { parallel: true, ..self }
    }

    #[inline]
    pub(crate) const fn is_parallel(self) -> bool {
        cfg!(feature = "parallel") && self.parallel
    }

    /// How many lanes its vectors have.
    pub(crate) fn width(self) -> usize {
        struct Width;

        impl Kernel for Width {
            type Output = usize;

            fn run<L: Lanes>(self) -> usize {
                L::WIDTH
            }
        }
        self.dispatch(Width)
    }

    /// The same with no more lanes than a step of so many `rows` can use. Only a few of them reach its later passes.
    #[inline]
    pub(crate) fn for_rows(self, rows: usize) -> Self {
        let instructions = match self.instructions {
            _ if rows <= 1 => Instructions::Scalar,
            #[cfg(x86_lanes)]
            Instructions::Avx512(proof) if rows <= 32 => Instructions::Avx2(proof.narrow()),
            instructions => instructions,
        };
        Self { instructions, ..self }
    }

    #[inline(always)]
    pub(crate) fn dispatch<K: Kernel>(self, kernel: K) -> K::Output {
        match self.instructions {
            Instructions::Scalar => kernel.run::<f32>(),
            Instructions::Portable => kernel.run::<portable::Portable>(),
            #[cfg(x86_lanes)]
            Instructions::Avx2(proof) => proof.run(kernel),
            #[cfg(x86_lanes)]
            Instructions::Avx512(proof) => proof.run(kernel),
        }
    }
}

impl Default for Backend {
    fn default() -> Self {
        Self::detect()
    }
}

impl fmt::Debug for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Backend").field("name", &self.name()).field("parallel", &self.parallel).finish()
    }
}
