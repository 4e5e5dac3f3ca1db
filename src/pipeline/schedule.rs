//! Running the parts of a call, in turn or on several threads.

use alloc::vec::Vec;

use crate::{Backend, Error, memory};

/// How a call is cut into parts.
#[derive(Clone, Copy)]
pub(crate) struct Schedule {
    /// The rows of a part. A multiple of the block size, or all of them.
    pub part: usize,
    threaded: bool,
}

impl Schedule {
    /// The rows of a part that takes some tens of microseconds, for a search, for a light pass over a few columns, and
    /// for the still faster overlap test with no search.
    pub const SEARCH_PART: usize = 1 << 13;
    pub const LIGHT_PART: usize = 1 << 15;
    pub const PLAIN_PART: usize = 1 << 17;
    const ENOUGH_PARTS: usize = 32;
    const MAX_GROWTH: usize = 4;

    #[inline]
    pub fn new(backend: Backend, rows: usize, part: usize) -> Self {
        let threaded = backend.is_parallel() && rows >= 2 * part;
        // Each part has a fixed cost, so a call with enough of them to share out evenly takes larger ones.
        let part = part * (rows / (Self::ENOUGH_PARTS * part)).clamp(1, Self::MAX_GROWTH);
        Self { part: if threaded { part } else { rows.max(1) }, threaded }
    }

    #[inline]
    pub fn for_each<T: Send>(self, parts: impl Iterator<Item = T> + Send, work: impl Fn(T) + Sync) {
        #[cfg(feature = "parallel")]
        if self.threaded {
            return super::threads::for_each(parts, work);
        }
        parts.for_each(work);
    }

    /// Starts no further part once one has failed.
    pub fn try_for_each<T: Send, E: Copy + Send>(
        self,
        mut parts: impl Iterator<Item = T> + Send,
        work: impl Fn(T) -> Result<(), E> + Sync,
    ) -> Result<(), E> {
        #[cfg(feature = "parallel")]
        if self.threaded {
            return super::threads::try_for_each(parts, work);
        }
        parts.try_for_each(work)
    }

    /// Replaces `out` with what `work` appends for each part, in order. Every part runs even if one fails, and then
    /// `out` is left empty.
    pub fn collect<T: Send, R: Copy + Send>(
        self,
        parts: impl Iterator<Item = T> + Send,
        out: &mut Vec<R>,
        work: impl Fn(T, &mut Vec<R>) -> Result<(), Error> + Sync,
    ) -> Result<(), Error> {
        replacing(out, |out| {
            if self.threaded {
                return self.in_order(parts, work, |records| append(out, records));
            }
            parts.map(|part| work(part, out)).fold(Ok(()), Result::and)
        })
    }

    /// Has `work` fill an empty buffer for each part, and `empty` take what is in those, in the order of the parts.
    /// Every part runs even if one fails.
    pub fn in_order<T: Send, B: Default + Send>(
        self,
        parts: impl Iterator<Item = T> + Send,
        work: impl Fn(T, &mut B) -> Result<(), Error> + Sync,
        mut empty: impl FnMut(&mut B) -> Result<(), Error> + Send,
    ) -> Result<(), Error> {
        #[cfg(feature = "parallel")]
        if self.threaded {
            return super::threads::in_order(parts, work, empty);
        }
        let buffer = &mut B::default();
        parts.map(|part| work(part, buffer).and_then(|()| empty(buffer))).fold(Ok(()), Result::and)
    }
}

/// Moves some `records` to the end of `out`.
pub(crate) fn append<R>(out: &mut Vec<R>, records: &mut Vec<R>) -> Result<(), Error> {
    memory::reserve(out, records.len()).map(|()| out.append(records))
}

/// Replaces `out` with what `append` adds to it, or with nothing if that fails.
pub(crate) fn replacing<R>(
    out: &mut Vec<R>,
    append: impl FnOnce(&mut Vec<R>) -> Result<(), Error>,
) -> Result<(), Error> {
    out.clear();
    append(out).inspect_err(|_| out.clear())
}
