//! The rows of a gather, checked as a vector and then taken one by one.
//!
//! Left to itself, the compiler extracts each from the register, which takes three times the work of any way here.

use core::mem::MaybeUninit;

use super::{from_memory, in_memory};
use crate::lanes::{Indices, Ints, Lanes};

pub(super) trait Clamp: Ints + bytemuck::Pod {
    /// The unsigned minimum.
    fn at_most(self, last: u32) -> Self;
}

/// A row a lane, each within some table.
pub(super) enum Rows<'a, I> {
    InVector(I),
    Spilled(&'a [u32]),
    /// With a shift to the right.
    InList(&'a [u32], usize),
}

impl<'a, I: Clamp> Rows<'a, I> {
    /// For a table of `len` rows. One vector operation does for a bounds check a lane.
    #[inline(always)]
    pub fn new<L: Lanes<Ints = I>>(at: &'a impl Indices<I>, len: usize) -> Self {
        let last = u32::try_from(len.wrapping_sub(1)).expect("a table with no rows, or too many");
        // With the top bit flipped, signed numbers are in the order of the unsigned ones.
        let (rows, top) = (at.vector(), 1 << 31);
        let is_past = L::ints_lt(I::splat(last ^ top), rows + I::splat(top));
        let Some((list, shift)) = at.list() else {
            debug_assert!(!L::any(is_past), "rows past the end of a table");
            return Self::InVector(rows.at_most(last));
        };
        assert!(!L::any(is_past), "rows past the end of a table");
        Self::InList(&list[..L::WIDTH], shift)
    }

    /// Puts the rows into memory, for a gather that keeps the shuffling units busy with other work.
    #[inline(always)]
    pub fn spilled(self, place: &'a mut MaybeUninit<I>) -> Self {
        if let Self::InVector(rows) = self { Self::Spilled(in_memory(rows, place)) } else { self }
    }

    #[inline(always)]
    pub fn get(&self, lane: usize) -> usize {
        let (pair, shift) = match *self {
            Self::Spilled(rows) => return from_memory(&rows[lane]),
            Self::InVector(rows) => {
                let mut pair: u64 = bytemuck::cast_slice(&[rows])[lane / 2];
                // SAFETY: there is no instruction. It only hides from the compiler that the pair came from a vector.
                unsafe { core::arch::asm!("/* {0} */", inout(reg) pair, options(pure, nomem, nostack, preserves_flags)) };
                (pair, 0)
            }
            Self::InList(rows, shift) => return from_memory(&rows[lane]) >> shift,
        };
        ((pair >> (lane % 2 * 32)) as u32 >> shift) as usize
    }
}
