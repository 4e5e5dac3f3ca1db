//! A few vectors that go through a long formula together, one stage of it at a time.
//!
//! A chain of lookups and divisions is too long for the processor to start on the next vector meanwhile. Cut into short
//! loops, the chains of several vectors overlap.

use core::ops::Index;

/// How many vectors go together.
pub(crate) const STAGE_VECTORS: usize = 8;

/// What one stage has worked out for each vector. With `Option` there is no need to clear it all first.
pub(crate) struct Stage<T>([Option<T>; STAGE_VECTORS]);

impl<T> Stage<T> {
    #[inline(always)]
    pub fn new() -> Self {
        // A constant array would be copied in whole.
        Self(core::array::from_fn(|_| None))
    }

    /// Works out the first `vectors` results.
    #[inline(always)]
    pub fn run(&mut self, vectors: usize, mut stage: impl FnMut(usize) -> T) {
        for vector in 0..vectors.min(STAGE_VECTORS) {
            self.0[vector] = Some(stage(vector));
        }
    }
}

impl<T> Index<usize> for Stage<T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, vector: usize) -> &T {
        self.0[vector].as_ref().expect("the stage has run")
    }
}
