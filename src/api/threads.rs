//! The parts of a call on the current rayon pool.

use alloc::collections::VecDeque;
use alloc::vec::Vec;
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::{Error, memory};

/// Threads take the parts in order, which balances uneven ones and lets [`collect`] append as it goes.
pub(super) fn for_each<T: Send>(parts: impl Iterator<Item = T> + Send, work: impl Fn(T) + Sync) {
    let parts = Mutex::new(parts);
    let take_parts = || core::iter::from_fn(|| lock(&parts).next()).for_each(&work);
    // The calling thread is one of them, as it can start while the others wake.
    rayon::in_place_scope(|scope| {
        (1..rayon::current_num_threads()).for_each(|_| scope.spawn(|_| take_parts()));
        take_parts();
    });
}

/// Each part writes to a small list that stays in cache. The thread that completes the next one in order appends it to
/// `out` while the others go on working.
pub(super) fn collect<T: Send, R: Copy + Send>(
    parts: impl Iterator<Item = T> + Send,
    out: &mut Vec<R>,
    work: impl Fn(T, &mut Vec<R>) -> Result<(), Error> + Sync,
) -> Result<(), Error> {
    let spares = Mutex::new(Vec::new());
    let queue = Mutex::new(Queue { out, appended: 0, waiting: VecDeque::new(), result: Ok(()) });
    for_each(parts.enumerate(), |(number, part)| {
        let mut records = lock(&spares).pop().unwrap_or_default();
        let result = work(part, &mut records);
        let mut queue = lock(&queue);
        queue.result = queue.result.and(result).and_then(|()| queue.hand_in(number, records, &spares));
    });
    lock(&queue).result
}

struct Queue<'a, R> {
    out: &'a mut Vec<R>,
    /// How many parts are in `out`.
    appended: usize,
    /// The parts after those, where they are complete.
    waiting: VecDeque<Option<Vec<R>>>,
    result: Result<(), Error>,
}

impl<R: Copy> Queue<'_, R> {
    fn hand_in(&mut self, number: usize, records: Vec<R>, spares: &Mutex<Vec<Vec<R>>>) -> Result<(), Error> {
        let index = number - self.appended;
        let missing = (index + 1).saturating_sub(self.waiting.len());
        self.waiting.try_reserve(missing).map_err(|_| Error::OutOfMemory)?;
        self.waiting.resize(self.waiting.len() + missing, None);
        self.waiting[index] = Some(records);
        while let Some(mut records) = self.waiting.front_mut().and_then(Option::take) {
            self.waiting.pop_front();
            self.appended += 1;
            memory::reserve(self.out, records.len())?;
            self.out.append(&mut records);
            let mut spares = lock(spares);
            memory::reserve(&mut spares, 1)?;
            spares.push(records);
        }
        Ok(())
    }
}

/// A lock is poisoned only by a panic that rayon is already passing on to the caller.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
