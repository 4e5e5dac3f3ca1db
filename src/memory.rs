//! Growing a `Vec` with an error in place of an abort.

use alloc::vec::Vec;

use crate::Error;

/// Makes room for `more` items, doubling as `Vec` does.
#[inline]
pub(crate) fn reserve<T>(vec: &mut Vec<T>, more: usize) -> Result<(), Error> {
    vec.try_reserve(more).map_err(|_| Error::OutOfMemory)
}

/// Makes room for `more` items, growing by an eighth: still amortised, and within the index's bound on memory.
#[inline]
pub(crate) fn reserve_tightly<T>(vec: &mut Vec<T>, more: usize) -> Result<(), Error> {
    if vec.capacity() - vec.len() >= more {
        return Ok(());
    }
    vec.try_reserve_exact(more.max(vec.len() / 8)).map_err(|_| Error::OutOfMemory)
}

/// Sets the length. Items that were there keep their values.
#[inline]
pub(crate) fn resize<T: Clone + Default>(vec: &mut Vec<T>, len: usize) -> Result<(), Error> {
    reserve(vec, len.saturating_sub(vec.len()))?;
    vec.resize(len, T::default());
    Ok(())
}

/// Collects at most `most` items into a `Vec` with room for exactly that many.
pub(crate) fn collect<T>(most: usize, items: impl Iterator<Item = T>) -> Result<Vec<T>, Error> {
    let mut vec = Vec::new();
    reserve_tightly(&mut vec, most)?;
    vec.extend(items.take(most));
    Ok(vec)
}
