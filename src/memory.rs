//! Memory that cannot abort: growing a `Vec` with an error instead, and short lists that need no heap.

use alloc::vec::Vec;

use crate::Error;

/// Reserves capacity for `more` items, doubling as `Vec` does.
#[inline]
pub(crate) fn reserve<T>(vec: &mut Vec<T>, more: usize) -> Result<(), Error> {
    vec.try_reserve(more).map_err(|_| Error::OutOfMemory)
}

/// Reserves capacity for `more` items, growing by an eighth: still amortised, and within the index's bound on memory.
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
    #[cold]
    fn change<T: Clone + Default>(vec: &mut Vec<T>, len: usize) -> Result<(), Error> {
        reserve(vec, len.saturating_sub(vec.len())).map(|()| vec.resize(len, T::default()))
    }
    if vec.len() == len { Ok(()) } else { change(vec, len) }
}

/// Collects at most `most` items into a `Vec` with capacity for exactly that many.
pub(crate) fn collect<T>(most: usize, items: impl Iterator<Item = T>) -> Result<Vec<T>, Error> {
    let mut vec = Vec::new();
    reserve_tightly(&mut vec, most)?;
    vec.extend(items.take(most));
    Ok(vec)
}

/// A `Vec` of `len` copies of a value.
pub(crate) fn repeated<T: Clone>(value: T, len: usize) -> Result<Vec<T>, Error> {
    let mut vec = Vec::new();
    grow_to(&mut vec, len, value).map(|()| vec)
}

/// Lengthens to at least `len` with copies of `value`, growing as [`reserve_tightly`] does.
#[inline]
pub(crate) fn grow_to<T: Clone>(vec: &mut Vec<T>, len: usize, value: T) -> Result<(), Error> {
    if vec.len() < len {
        reserve_tightly(vec, len - vec.len())?;
        vec.resize(len, value);
    }
    Ok(())
}

/// Reserves capacity for `total` items in all, and no more.
pub(crate) fn reserve_total<T>(vec: &mut Vec<T>, total: usize) -> Result<(), Error> {
    vec.try_reserve_exact(total.saturating_sub(vec.len())).map_err(|_| Error::OutOfMemory)
}

/// Takes the first `count` of some `items`, or all that are left.
#[inline]
pub(crate) fn split_off_front<'a, T>(items: &mut &'a mut [T], count: usize) -> &'a mut [T] {
    items.split_off_mut(..count.min(items.len())).unwrap_or_default()
}

/// At most `N` items, on the stack.
pub(crate) struct ShortList<T, const N: usize> {
    items: [T; N],
    len: usize,
}

impl<T: Copy + Default, const N: usize> Default for ShortList<T, N> {
    #[inline]
    fn default() -> Self {
        Self::empty(T::default())
    }
}

impl<T: Copy, const N: usize> ShortList<T, N> {
    /// The `filler` is never read.
    #[inline]
    pub const fn empty(filler: T) -> Self {
        Self { items: [filler; N], len: 0 }
    }

    /// Panics if the list is full.
    #[inline]
    pub fn push(&mut self, item: T) {
        self.items[self.len] = item;
        self.len += 1;
    }
}

impl<T, const N: usize> core::ops::Deref for ShortList<T, N> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        &self.items[..self.len]
    }
}

impl<T, const N: usize> core::ops::DerefMut for ShortList<T, N> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.items[..self.len]
    }
}

/// Calls `work` with a large value on the stack. In a frame of its own, it costs nothing to the calls that do without
/// it.
#[inline(never)]
pub(crate) fn on_stack<T, R>(make: impl FnOnce() -> T, work: impl FnOnce(&mut T) -> R) -> R {
    work(&mut make())
}
