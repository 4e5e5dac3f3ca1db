//! A growable column of floats that starts on a line of the cache, so that no vector load straddles two lines.

use alloc::vec::Vec;
use core::ops::{Deref, DerefMut};

use bytemuck::{Pod, Zeroable, cast_slice, cast_slice_mut};

const FLOATS_PER_LINE: usize = 16;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct Line([f32; FLOATS_PER_LINE]);

#[derive(Clone)]
pub(super) struct AlignedColumn {
    /// At least enough for `len`. What is past that has no meaning.
    lines: Vec<Line>,
    len: usize,
}

impl AlignedColumn {
    pub const fn new() -> Self {
        Self { lines: Vec::new(), len: 0 }
    }

    pub fn reserve(&mut self, more: usize) {
        let lines = self.len.saturating_add(more).div_ceil(FLOATS_PER_LINE);
        self.lines.reserve(lines.saturating_sub(self.lines.len()));
    }

    pub fn truncate(&mut self, len: usize) {
        self.len = self.len.min(len);
    }

    #[inline]
    pub fn extend_from_slice(&mut self, values: &[f32]) {
        let (start, end) = (self.len, self.len + values.len());
        if end > self.lines.len() * FLOATS_PER_LINE {
            self.lines.resize(end.div_ceil(FLOATS_PER_LINE), Line::zeroed());
        }
        self.len = end;
        self[start..].copy_from_slice(values);
    }
}

impl Deref for AlignedColumn {
    type Target = [f32];

    #[inline]
    fn deref(&self) -> &[f32] {
        &cast_slice(&self.lines)[..self.len]
    }
}

impl DerefMut for AlignedColumn {
    #[inline]
    fn deref_mut(&mut self) -> &mut [f32] {
        &mut cast_slice_mut(&mut self.lines)[..self.len]
    }
}

impl PartialEq for AlignedColumn {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}
