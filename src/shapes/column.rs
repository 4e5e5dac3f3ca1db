//! Growable columns of floats, all of one length. Each starts on a line of the cache, so that no vector load straddles
//! two lines.

use alloc::vec::Vec;

use bytemuck::{Pod, Zeroable, cast_slice_mut};

use crate::lanes::{columns, inlined};

const FLOATS_PER_LINE: usize = 16;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct Line([f32; FLOATS_PER_LINE]);

#[derive(Clone)]
pub(super) struct AlignedColumns<const N: usize> {
    /// Each has at least enough for `len`. What is past that has no meaning.
    lines: [Vec<Line>; N],
    len: usize,
}

impl<const N: usize> AlignedColumns<N> {
    pub const fn new() -> Self {
        Self { lines: [const { Vec::new() }; N], len: 0 }
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len
    }

    /// A bounds check for each column would take a call of eight rows a tenth longer.
    #[inline(always)]
    #[allow(unsafe_code)]
    pub fn get(&self) -> [&[f32]; N] {
        // SAFETY: a line is nothing but floats. Only `extend` raises the length, once every column has the lines for
        // it, and no line is ever removed.
        columns(inlined!(|column| unsafe { core::slice::from_raw_parts(self.lines[column].as_ptr().cast(), self.len) }))
    }

    #[inline]
    pub fn get_mut(&mut self) -> [&mut [f32]; N] {
        self.lines.each_mut().map(|lines| &mut cast_slice_mut(lines)[..self.len])
    }

    pub fn reserve(&mut self, more: usize) {
        let needed = self.len.saturating_add(more).div_ceil(FLOATS_PER_LINE);
        self.lines.iter_mut().for_each(|lines| lines.reserve(needed.saturating_sub(lines.len())));
    }

    pub fn truncate(&mut self, len: usize) {
        self.len = self.len.min(len);
    }

    /// Appends so many `rows`, which are the first of the `values` of each column.
    #[inline]
    pub fn extend<const ROWS: usize>(&mut self, values: &[[f32; ROWS]; N], rows: usize) {
        let end = self.len + rows;
        for (lines, values) in self.lines.iter_mut().zip(values) {
            if end > lines.len() * FLOATS_PER_LINE {
                lines.resize(end.div_ceil(FLOATS_PER_LINE), Line::zeroed());
            }
            cast_slice_mut(lines)[self.len..end].copy_from_slice(&values[..rows]);
        }
        self.len = end;
    }
}

impl<const N: usize> PartialEq for AlignedColumns<N> {
    fn eq(&self, other: &Self) -> bool {
        self.get() == other.get()
    }
}
