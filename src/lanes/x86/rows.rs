//! The rows of a gather, checked as a vector and then taken one by one.
//!
//! Left to itself, the compiler extracts each from the register, which takes three times the work of any way here.

use core::mem::MaybeUninit;

use crate::lanes::{Indices, Ints, Lanes};

pub(super) trait Clamp: Ints + bytemuck::Pod {
    /// The unsigned minimum.
    fn at_most(self, last: u32) -> Self;
}

/// A row a lane, each within some table.
pub(super) enum Rows<'a, I> {
    /// Extracted two at a time.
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
        let Some((list, shift)) = at.list() else {
            debug_assert!(are_within::<L>(at.vector(), last), "rows past the end of a table");
            return Self::InVector(at.vector().at_most(last));
        };
        assert!(are_within::<L>(I::load(list) >> shift, last), "rows past the end of a table");
        Self::InList(&list[..L::WIDTH], shift)
    }

    /// Puts the rows into memory, for a gather of quads, whose own shuffles would hold up the extraction.
    #[inline(always)]
    pub fn spilled(self, place: &'a mut MaybeUninit<I>) -> Self {
        if let Self::InVector(rows) = self { Self::Spilled(in_memory(rows, place)) } else { self }
    }

    #[inline(always)]
    pub fn get(&self, lane: usize) -> usize {
        match *self {
            Self::Spilled(rows) => from_memory(&rows[lane]),
            Self::InVector(rows) => {
                let mut pair: u64 = bytemuck::cast_slice(&[rows])[lane / 2];
                // SAFETY: there is no instruction. It only hides from the compiler that the pair came from a vector.
                unsafe {
                    core::arch::asm!("/* {0} */", inout(reg) pair, options(pure, nomem, nostack, preserves_flags))
                };
                (pair >> (lane % 2 * 32)) as u32 as usize
            }
            Self::InList(rows, shift) => from_memory(&rows[lane]) >> shift,
        }
    }
}

#[inline(always)]
fn are_within<L: Lanes>(rows: L::Ints, last: u32) -> bool {
    // With the top bit flipped, signed numbers are in the order of the unsigned ones.
    let top = 1 << 31;
    !L::any(L::ints_lt(L::Ints::splat(last ^ top), rows + L::Ints::splat(top)))
}

/// Spills a vector with one store.
#[inline(always)]
pub(super) fn in_memory<V: bytemuck::Pod>(vector: V, place: &mut MaybeUninit<V>) -> &[u32] {
    // SAFETY: a reference is valid to write, and that write initialises it.
    bytemuck::cast_slice(core::slice::from_ref(unsafe {
        core::ptr::write_volatile(place.as_mut_ptr(), vector);
        place.assume_init_ref()
    }))
}

/// Reads a lane from memory, even if the compiler knows a register that has it.
#[inline(always)]
pub(super) fn from_memory(lane: &u32) -> usize {
    // SAFETY: a reference is valid to read.
    unsafe { core::ptr::read_volatile(lane) as usize }
}
