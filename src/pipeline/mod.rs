//! What the loops share: blocks of rows, the lists between their stages, putting records in order, and threads.
//!
//! All of it lives on the stack or in the caller's output, so a call on one thread allocates nothing of its own.

mod bits;
mod boxes;
mod counting_sort;
mod log;
mod order;
mod pair_list;
mod row_list;
mod schedule;
mod scratch;
mod stage;
#[cfg(feature = "parallel")]
mod threads;
pub(crate) mod work;

use core::ops::Range;

pub use bits::Bits;
pub(crate) use bits::spread;
pub(crate) use boxes::{Boxes, RowSet};
pub(crate) use counting_sort::CountingSort;
pub(crate) use log::{Log, Record};
pub(crate) use order::{Keyed, put_in_order};
pub(crate) use pair_list::{Candidates, Group, PairList};
pub(crate) use row_list::{RowList, consecutive_from};
pub(crate) use schedule::{Schedule, append, replacing};
pub(crate) use scratch::Scratch;
pub(crate) use stage::Stage;

/// The rows that go through the stages together: enough to hide each loop's exit, few enough to stay in the fastest
/// cache.
pub(crate) const BLOCK: usize = 512;

/// The number of rows that go together for moving circles, which have more columns.
pub(crate) const STRIP: usize = BLOCK / 2;

/// Runs of `size` rows, the last perhaps shorter.
#[inline]
pub(crate) fn runs(rows: Range<usize>, size: usize) -> impl Iterator<Item = Range<usize>> + Send {
    let end = rows.end;
    rows.step_by(size).map(move |first| first..first + size.min(end - first))
}
