//! What a gather takes: a row of its table for each lane.

use core::marker::PhantomData;
use core::ops::Shr;

use super::{Ints, Lanes, MAX_WIDTH, each_lane, inlined};

/// Row numbers, either in a vector or still in a list in memory. A gather fetches its lanes one by one, and getting
/// their numbers out of a vector can take as long as that.
pub(crate) trait Indices<I: Ints>: Copy + Shr<usize, Output = Self> {
    fn vector(self) -> I;

    /// The list whose first numbers these are, if any, and by how many bits its numbers are shifted right.
    #[inline(always)]
    fn list(&self) -> Option<(&[u32], usize)> {
        None
    }

    /// The numbers as an array, of which the first `WIDTH` count.
    #[inline(always)]
    fn rows<L: Lanes<Ints = I>>(self) -> [u32; MAX_WIDTH] {
        L::short(inlined!(|| {
            let Some((numbers, shift)) = self.list() else { return self.vector().spill() };
            let (numbers, mut rows) = (&numbers[..L::WIDTH], [0; MAX_WIDTH]);
            each_lane::<L>(inlined!(|lane| rows[lane] = numbers[lane] >> shift));
            rows
        }))
    }

    /// Lane `i` of the result is `table[self[i]]`.
    #[inline(always)]
    fn gather(self, table: &[u32]) -> I {
        I::gather_from(table, self)
    }
}

impl<I: Ints> Indices<I> for I {
    #[inline(always)]
    fn vector(self) -> I {
        self
    }
}

/// The first vector of a list.
#[derive(Clone, Copy)]
pub(crate) struct Listed<'a, I> {
    numbers: &'a [u32],
    shift: usize,
    lanes: PhantomData<I>,
}

impl<'a, I> Listed<'a, I> {
    #[inline(always)]
    pub fn new(numbers: &'a [u32]) -> Self {
        Self { numbers, shift: 0, lanes: PhantomData }
    }
}

impl<I> Shr<usize> for Listed<'_, I> {
    type Output = Self;

    #[inline(always)]
    #[expect(clippy::suspicious_arithmetic_impl)]
    fn shr(self, count: usize) -> Self {
        Self { shift: self.shift + count, ..self }
    }
}

impl<I: Ints> Indices<I> for Listed<'_, I> {
    #[inline(always)]
    fn vector(self) -> I {
        I::load(self.numbers) >> self.shift
    }

    #[inline(always)]
    fn list(&self) -> Option<(&[u32], usize)> {
        Some((self.numbers, self.shift))
    }
}
