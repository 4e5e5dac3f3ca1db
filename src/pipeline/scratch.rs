//! The lists that the passes over moving circles work in, on the stack.

use super::{RowList, STRIP};
use crate::lanes::{Lanes, MAX_WIDTH};
use crate::memory;

/// How many columns a call may take.
const COLUMNS: usize = 8;
/// Clearing lists for a whole strip would take a small call longer than its work. So it takes columns of one line of
/// the cache, or of three, if those will do.
const LINE: usize = 16;
/// The length of a column for a whole strip.
const FULL: usize = STRIP + MAX_WIDTH;

/// Zeroed columns, each with a word for every row of a strip and then for one more vector.
pub(crate) struct Scratch<'a>(core::slice::ChunksExactMut<'a, u32>);

#[repr(C, align(64))]
struct Words<const COLUMN: usize, const LIST: usize> {
    columns: [[u32; COLUMN]; COLUMNS],
    list: [u32; LIST],
}

impl<'a> Scratch<'a> {
    /// Calls `work` with the scratch for a call of some `rows`, and the space for its [`RowList`].
    #[inline(always)]
    pub fn with<L: Lanes, R>(rows: usize, work: impl FnOnce(Scratch<'_>, &mut [u32]) -> R) -> R {
        if rows <= LINE - L::WIDTH {
            return Words::<LINE, LINE>::zeroed().lend(work);
        }
        if rows <= 3 * LINE - L::WIDTH {
            return Words::<{ 3 * LINE }, { 3 * LINE }>::zeroed().lend(work);
        }
        if rows <= STRIP {
            return memory::on_stack(Words::<FULL, FULL>::zeroed, |words| words.lend(work));
        }
        memory::on_stack(Words::<FULL, { RowList::CAPACITY + MAX_WIDTH }>::zeroed, |words| words.lend(work))
    }

    #[inline(always)]
    pub fn column(&mut self) -> &'a mut [u32] {
        self.0.next().expect("a call takes no more than its columns")
    }
}

impl<const COLUMN: usize, const LIST: usize> Words<COLUMN, LIST> {
    #[inline(always)]
    fn zeroed() -> Self {
        Self { columns: [[0; _]; _], list: [0; _] }
    }

    #[inline(always)]
    fn lend<R>(&mut self, work: impl FnOnce(Scratch<'_>, &mut [u32]) -> R) -> R {
        work(Scratch(self.columns.as_flattened_mut().chunks_exact_mut(COLUMN)), &mut self.list)
    }
}
