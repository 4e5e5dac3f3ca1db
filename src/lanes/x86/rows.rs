//! The rows of a gather, checked as a vector and then taken one by one.
//!
//! Left to itself, the compiler extracts each row from the register, which is three times the work of any method here.

use core::arch::x86_64::__m256i;
use core::mem::MaybeUninit;

use crate::lanes::{Indices, Ints, Lanes, inlined};

/// One row for each lane, all of which [`new`](Self::new) has found to be within a table.
pub(super) enum CheckedRows<'a, I> {
    InVector(I),
    InList(RowsInList<'a>),
}

/// Numbers that give rows when they are shifted right.
#[derive(Clone, Copy)]
pub(super) struct RowsInList<'a> {
    numbers: &'a [u32],
    shift: usize,
}

impl<'a, I: Ints + bytemuck::Pod> CheckedRows<'a, I> {
    /// Panics unless every row is less than `len`. One vector comparison checks all the lanes.
    ///
    /// The values that are checked are the very ones that are kept, so safety does not depend on the methods of
    /// [`Indices`] agreeing with each other.
    #[inline(always)]
    pub fn new<L: Lanes<Ints = I>>(at: &'a impl Indices<I>, len: usize) -> Self {
        L::short(inlined!(|| {
            let Some((list, shift)) = at.list() else {
                let rows = at.vector();
                assert_within::<L>(rows, len);
                return Self::InVector(rows);
            };
            let numbers = &list[..L::WIDTH];
            // The check shifts a vector and the reads shift scalars. The two can differ for a longer shift.
            assert!(shift < 32, "a shift past the width of a lane");
            assert_within::<L>(I::load(numbers) >> shift, len);
            Self::InList(RowsInList { numbers, shift })
        }))
    }

    /// The rows of the four lanes from `4 * quad` on.
    #[inline(always)]
    pub fn four<L: Lanes>(&self, quad: usize) -> [usize; 4] {
        match self {
            Self::InVector(rows) => L::short(inlined!(move || {
                let [front, back]: [u64; 2] = bytemuck::cast_slice(core::slice::from_ref(rows))[quad];
                let (front, back) = (hidden(front), hidden(back));
                [front as u32 as usize, (front >> 32) as usize, back as u32 as usize, (back >> 32) as usize]
            })),
            Self::InList(rows) => L::short(inlined!(move || {
                [rows.get(4 * quad), rows.get(4 * quad + 1), rows.get(4 * quad + 2), rows.get(4 * quad + 3)]
            })),
        }
    }
}

impl RowsInList<'_> {
    #[inline(always)]
    pub fn get(self, lane: usize) -> usize {
        from_memory(&self.numbers[lane]) >> self.shift
    }
}

/// Hides from the compiler that a `pair` of rows came from a vector.
#[inline(always)]
fn hidden(mut pair: u64) -> u64 {
    // SAFETY: there is no instruction.
    unsafe { core::arch::asm!("/* {0} */", inout(reg) pair, options(pure, nomem, nostack, preserves_flags)) };
    pair
}

#[inline(always)]
fn assert_within<L: Lanes>(rows: L::Ints, len: usize) {
    let last = u32::try_from((len as u64).wrapping_sub(1)).expect("a table with no rows, or too many");
    // With the top bit flipped, signed numbers are in the order of the unsigned ones.
    let top = 1 << 31;
    let is_past_end = L::ints_lt(L::Ints::splat(last ^ top), rows + L::Ints::splat(top));
    assert!(!L::any(is_past_end), "rows past the end of a table");
}

/// Spills a vector, eight lanes to a store. Ice Lake cannot hand the upper half of a wider store to the load of one
/// lane, which then waits until the store has reached the cache.
#[inline(always)]
pub(super) fn in_memory<V: bytemuck::Pod>(vector: V, buffer: &mut MaybeUninit<V>) -> &[u32] {
    let eights: &[__m256i] = bytemuck::cast_slice(core::slice::from_ref(&vector));
    for (at, &eight) in eights.iter().enumerate() {
        // SAFETY: the cast has shown that a `V` is aligned for these parts, and consists of exactly so many.
        unsafe { buffer.as_mut_ptr().cast::<__m256i>().add(at).write_volatile(eight) };
    }
    // SAFETY: every part has been written.
    bytemuck::cast_slice(core::slice::from_ref(unsafe { buffer.assume_init_ref() }))
}

/// Reads a lane from memory, even if the compiler knows a register that has it.
#[inline(always)]
pub(super) fn from_memory(lane: &u32) -> usize {
    // SAFETY: a reference is valid to read.
    unsafe { core::ptr::read_volatile(lane) as usize }
}
