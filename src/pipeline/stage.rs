//! A few vectors that go through a long formula together, one stage of it at a time.
//!
//! A chain of lookups and divisions is too long for the processor to start on the next vector meanwhile. Cut into short
//! loops, the chains of several vectors overlap.

use core::ops::{Index, IndexMut};

/// What one stage has worked out for each vector. The results are `Option`s so that only their tags need to be
/// initialised.
pub(crate) struct Stage<T, const VECTORS: usize>([Option<T>; VECTORS]);

impl<T, const VECTORS: usize> Stage<T, VECTORS> {
    #[inline(always)]
    pub fn new() -> Self {
        // A constant array would be copied in whole.
        Self(core::array::from_fn(|_| None))
    }

    #[inline(always)]
    pub fn set(&mut self, vector: usize, result: T) {
        self.0[vector] = Some(result);
    }

    /// A result that is kept from one run to the next, and made when it is first needed.
    #[inline(always)]
    pub fn get_or_insert_with(&mut self, vector: usize, make: impl FnOnce() -> T) -> &mut T {
        // The method of `Option` may not be inlined.
        if self.0[vector].is_none() {
            self.set(vector, make());
        }
        &mut self[vector]
    }

    /// Works out the first `vectors` results.
    #[inline(always)]
    pub fn run(&mut self, vectors: usize, mut stage: impl FnMut(usize) -> T) {
        for vector in 0..vectors.min(VECTORS) {
            self.set(vector, stage(vector));
        }
    }
}

impl<T, const VECTORS: usize> Index<usize> for Stage<T, VECTORS> {
    type Output = T;

    #[inline(always)]
    fn index(&self, vector: usize) -> &T {
        self.0[vector].as_ref().expect("the stage has run")
    }
}

impl<T, const VECTORS: usize> IndexMut<usize> for Stage<T, VECTORS> {
    #[inline(always)]
    fn index_mut(&mut self, vector: usize) -> &mut T {
        self.0[vector].as_mut().expect("the stage has run")
    }
}
