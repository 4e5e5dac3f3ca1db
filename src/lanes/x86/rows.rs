//! The rows of a gather, checked as a vector and then taken one by one.
//!
//! Left to itself, the compiler extracts each from the register, which takes three times the work of any way here.

use core::mem::MaybeUninit;

use crate::lanes::{Indices, Ints, Lanes, inlined};

pub(super) trait Clamp: Ints + bytemuck::Pod {
    /// The unsigned minimum.
    fn at_most(self, last: u32) -> Self;
}

/// A row a lane, each within some table.
pub(super) enum Rows<'a, I> {
    InVector(I),
    InList(RowsInList<'a>),
}

/// Numbers that give rows when they are shifted right.
#[derive(Clone, Copy)]
pub(super) struct RowsInList<'a> {
    numbers: &'a [u32],
    shift: usize,
}

impl<'a, I: Clamp> Rows<'a, I> {
    /// For a table of `len` rows. One vector operation does for a bounds check a lane.
    #[inline(always)]
    pub fn new<L: Lanes<Ints = I>>(at: &'a impl Indices<I>, len: usize) -> Self {
        let Some((list, shift)) = at.list() else { return Self::InVector(clamped::<L>(at.vector(), len)) };
        assert!(L::short(inlined!(|| are_within::<L>(at.vector(), len))), "rows past the end of a table");
        Self::InList(RowsInList { numbers: &list[..L::WIDTH], shift })
    }

    /// Puts the rows into memory, for a gather of quads, whose own shuffles would hold up the extraction.
    #[inline(always)]
    pub fn listed(self, place: &'a mut MaybeUninit<I>) -> RowsInList<'a> {
        match self {
            Self::InVector(rows) => RowsInList { numbers: in_memory(rows, place), shift: 0 },
            Self::InList(rows) => rows,
        }
    }

    /// The rows of the four lanes from `4 * quad` on.
    #[inline(always)]
    pub fn four(&self, quad: usize) -> [usize; 4] {
        let ([a, b], [c, d]) = (self.pair(2 * quad), self.pair(2 * quad + 1));
        [a, b, c, d]
    }

    #[inline]
    fn pair(&self, pair: usize) -> [usize; 2] {
        match self {
            Self::InVector(rows) => {
                let mut pair: u64 = bytemuck::cast_slice(core::slice::from_ref(rows))[pair];
                // SAFETY: there is no instruction. It only hides from the compiler that the pair came from a vector.
                unsafe {
                    core::arch::asm!("/* {0} */", inout(reg) pair, options(pure, nomem, nostack, preserves_flags))
                };
                [pair as u32 as usize, (pair >> 32) as usize]
            }
            Self::InList(rows) => [rows.get(2 * pair), rows.get(2 * pair + 1)],
        }
    }
}

impl RowsInList<'_> {
    #[inline]
    pub fn get(self, lane: usize) -> usize {
        from_memory(&self.numbers[lane]) >> self.shift
    }
}

#[inline(always)]
fn clamped<L: Lanes<Ints: Clamp>>(rows: L::Ints, len: usize) -> L::Ints {
    debug_assert!(are_within::<L>(rows, len), "rows past the end of a table");
    rows.at_most(last_row(len))
}

#[inline(always)]
fn are_within<L: Lanes>(rows: L::Ints, len: usize) -> bool {
    // With the top bit flipped, signed numbers are in the order of the unsigned ones.
    let top = 1 << 31;
    !L::any(L::ints_lt(L::Ints::splat(last_row(len) ^ top), rows + L::Ints::splat(top)))
}

#[inline]
fn last_row(len: usize) -> u32 {
    u32::try_from(len.wrapping_sub(1)).expect("a table with no rows, or too many")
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
