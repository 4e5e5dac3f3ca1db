//! The parts of a call on the current rayon pool.

use alloc::collections::VecDeque;
use alloc::vec::Vec;
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::{Error, memory};

/// Threads take the parts in order, which balances uneven ones and lets [`in_order`] hand them on as it goes.
pub(super) fn for_each<T: Send>(parts: impl Iterator<Item = T> + Send, work: impl Fn(T) + Sync) {
    let parts = Mutex::new(parts);
    let take_parts = || core::iter::from_fn(|| lock(&parts).next()).for_each(&work);
    // The calling thread is one of them, as it can start while the others wake.
    rayon::in_place_scope(|scope| {
        (1..rayon::current_num_threads()).for_each(|_| scope.spawn(|_| take_parts()));
        take_parts();
    });
}

pub(super) fn try_for_each<T: Send, E: Copy + Send>(
    parts: impl Iterator<Item = T> + Send,
    work: impl Fn(T) -> Result<(), E> + Sync,
) -> Result<(), E> {
    let result = Mutex::new(Ok(()));
    for_each(parts.take_while(|_| lock(&result).is_ok()), |part| {
        if let Err(error) = work(part) {
            *lock(&result) = Err(error);
        }
    });
    *lock(&result)
}

/// Each part writes to a small buffer that stays in cache. The thread that completes the next one in order has it
/// emptied while the others go on working.
pub(super) fn in_order<T: Send, B: Default + Send>(
    parts: impl Iterator<Item = T> + Send,
    work: impl Fn(T, &mut B) -> Result<(), Error> + Sync,
    mut empty: impl FnMut(&mut B) -> Result<(), Error> + Send,
) -> Result<(), Error> {
    let spares = Mutex::new(Vec::new());
    let queue = Mutex::new(Queue { empty: &mut empty, emptied: 0, waiting: VecDeque::new(), result: Ok(()) });
    for_each(parts.enumerate(), |(number, part)| {
        let mut buffer = lock(&spares).pop().unwrap_or_default();
        let result = work(part, &mut buffer);
        let mut queue = lock(&queue);
        queue.result = queue.result.and(result).and_then(|()| queue.hand_in(number, buffer, &spares));
    });
    lock(&queue).result
}

struct Queue<'a, B> {
    empty: &'a mut (dyn FnMut(&mut B) -> Result<(), Error> + Send),
    /// How many parts have been emptied.
    emptied: usize,
    /// The parts after those, where they are complete.
    waiting: VecDeque<Option<B>>,
    result: Result<(), Error>,
}

impl<B> Queue<'_, B> {
    fn hand_in(&mut self, number: usize, buffer: B, spares: &Mutex<Vec<B>>) -> Result<(), Error> {
        let index = number - self.emptied;
        let missing = (index + 1).saturating_sub(self.waiting.len());
        self.waiting.try_reserve(missing).map_err(|_| Error::OutOfMemory)?;
        self.waiting.resize_with(self.waiting.len() + missing, || None);
        self.waiting[index] = Some(buffer);
        while let Some(mut buffer) = self.waiting.front_mut().and_then(Option::take) {
            self.waiting.pop_front();
            self.emptied += 1;
            (self.empty)(&mut buffer)?;
            let mut spares = lock(spares);
            memory::reserve(&mut spares, 1)?;
            spares.push(buffer);
        }
        Ok(())
    }
}

/// A lock is poisoned only by a panic that rayon is already passing on to the caller.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
