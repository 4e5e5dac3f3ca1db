//! One bit a row.

use alloc::vec::Vec;
use core::ops::{BitAnd, BitAndAssign, BitOr, BitOrAssign, BitXor, BitXorAssign, Not};

use super::Impact;
use crate::lanes::set_bits;
use crate::{Error, memory};

/// A yes or no for each row, packed 64 to a word: the fastest output of [`batch_intersect`](crate::batch_intersect).
///
/// Rows past the end read as misses, so masks of unequal length can be combined; the result has the greater length.
/// `&=`, `|=`, `^=`, [`and_not`](Self::and_not) and [`invert`](Self::invert) work in place. `&`, `|`, `^` and `!` on
/// references make a new mask.
///
/// ```
/// use circle_rect as cr;
///
/// let before: cr::HitMask = [true, false, false].into_iter().collect();
/// let mut entered: cr::HitMask = [true, true, false, true].into_iter().collect();
/// entered.and_not(&before);
/// assert!(entered.iter_hits().eq([1, 3]));
///
/// let mut ages = vec![10, 11, 12, 13];
/// entered.remove_from(&mut ages);
/// assert_eq!(ages, [10, 12]);
/// ```
#[derive(Debug, Default, PartialEq, Eq, Hash)]
pub struct HitMask {
    words: Vec<u64>,
    len: usize,
}

impl HitMask {
    /// A mask with no rows.
    pub const fn new() -> Self {
        Self { words: Vec::new(), len: 0 }
    }

    /// The number of rows, hit or not.
    pub const fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no rows. For "no hits", see [`any`](Self::any).
    pub const fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Whether `row` is a hit.
    #[inline]
    pub fn get(&self, row: usize) -> bool {
        self.words.get(row / 64).is_some_and(|word| word >> (row % 64) & 1 == 1)
    }

    /// Makes `row` a hit or a miss. The mask grows to include it.
    #[inline]
    pub fn set(&mut self, row: usize, hit: bool) {
        self.grow_to(row.saturating_add(1));
        self.write(row, hit);
    }

    /// Replaces the contents with a hit for each circle that has an impact. The mask ends at the last of them.
    pub fn set_from_impacts(&mut self, impacts: &[Impact]) {
        self.clear();
        impacts.iter().for_each(|impact| self.set(impact.circle as usize, true));
    }

    /// Removes every row, and keeps the memory.
    pub fn clear(&mut self) {
        self.words.clear();
        self.len = 0;
    }

    /// The number of hits.
    pub fn count(&self) -> usize {
        self.words.iter().map(|word| word.count_ones() as usize).sum()
    }

    /// Whether any row is a hit.
    pub fn any(&self) -> bool {
        self.words.iter().any(|&word| word != 0)
    }

    /// The rows that are hits, in ascending order.
    pub fn iter_hits(&self) -> impl Iterator<Item = usize> + Clone {
        self.words.iter().enumerate().flat_map(|(at, &word)| set_bits(word).map(move |bit| at * 64 + bit))
    }

    /// The bits: row `i` is bit `i % 64` of word `i / 64`. Bits past the last row are zero.
    pub fn words(&self) -> &[u64] {
        &self.words
    }

    /// Clears the rows that are hits in `other`. With last frame's mask, that leaves what entered in this one.
    pub fn and_not(&mut self, other: &Self) {
        self.combine(other, |ours, theirs| ours & !theirs);
    }

    /// Turns the hits into misses and the misses into hits, up to [`len`](Self::len).
    pub fn invert(&mut self) {
        self.words.iter_mut().for_each(|word| *word = !*word);
        if let Some(last) = self.words.last_mut() {
            *last &= u64::MAX >> (self.len.wrapping_neg() % 64);
        }
    }

    /// Removes the rows that are hits from one of the caller's columns, and keeps the others in order.
    pub fn remove_from<T: Copy>(&self, column: &mut Vec<T>) {
        let kept = self.close_up(column);
        column.truncate(kept);
    }

    /// Moves the rows that are not hits to the front, and returns how many they are.
    pub(super) fn close_up<T: Copy>(&self, column: &mut [T]) -> usize {
        /// The most hits in a word for which the rows between them are copied as runs. With more, a call and a
        /// mispredicted branch for each run cost more than moving each row.
        const MAX_HITS_FOR_RUNS: usize = 4;
        // The rows before `done` have been dealt with, and `kept` of them remain.
        let len = column.len();
        let mut done = 0;
        let mut kept = 0;
        for (first, &hits) in (0..len).step_by(64).zip(&self.words) {
            let end = len.min(first + 64);
            let mut keep_up_to = |row: usize, resume: usize| {
                if kept < done {
                    column.copy_within(done..row, kept);
                }
                kept = kept + row - done;
                done = resume;
            };
            // Stops counting at the limit, as a plain build has no instruction that counts bits.
            if set_bits(hits).nth(MAX_HITS_FOR_RUNS).is_none() {
                set_bits(hits).map(|bit| first + bit).filter(|&row| row < end).for_each(|row| keep_up_to(row, row + 1));
                continue;
            }
            keep_up_to(first, end);
            for row in first..end {
                column[kept] = column[row];
                kept += (!hits >> (row - first) & 1) as usize;
            }
        }
        column.copy_within(done.., kept);
        kept + len - done
    }

    /// Removes the rows that are hits in time proportional to their number, by moving the last rows into their places.
    /// Columns of equal length end up in the same order as each other.
    pub fn swap_remove_from<T>(&self, column: &mut Vec<T>) {
        self.last_hits_first().for_each(|row| {
            if row < column.len() {
                column.swap_remove(row);
            }
        });
    }

    /// Moves the last row into the place of another, as `Vec::swap_remove` does. A row past the end is left alone.
    #[inline]
    pub(crate) fn swap_remove(&mut self, row: usize) {
        if row < self.len {
            let last = self.len - 1;
            self.write(row, self.get(last));
            self.write(last, false);
            self.words.truncate(last.div_ceil(64));
            self.len = last;
        }
    }

    #[inline]
    fn write(&mut self, row: usize, hit: bool) {
        let word = &mut self.words[row / 64];
        *word = *word & !(1 << (row % 64)) | u64::from(hit) << (row % 64);
    }

    pub(crate) fn last_hits_first(&self) -> impl Iterator<Item = usize> {
        let words = self.words.iter().enumerate().rev();
        words.flat_map(|(at, word)| set_bits(word.reverse_bits()).map(move |from_top| at * 64 + 63 - from_top))
    }

    /// Removes the rows that `hits` marks from this mask, as [`remove_from`](Self::remove_from) does from a column. It
    /// keeps a mask from an earlier frame in step with columns that have lost rows.
    pub fn remove_hits(&mut self, hits: &Self) {
        let mut kept = 0;
        for at in 0..self.words.len() {
            let rows = (self.len - at * 64).min(64);
            let removed = hits.words.get(at).map_or(0, |word| word & u64::MAX >> (64 - rows));
            let close_up = |word: u64, (gone, bit): (usize, usize)| {
                let below = (1 << (bit - gone)) - 1;
                word & below | word >> 1 & !below
            };
            let word = set_bits(removed).enumerate().fold(core::mem::take(&mut self.words[at]), close_up);
            self.words[kept / 64] |= word << (kept % 64);
            if kept / 64 < at {
                self.words[kept / 64 + 1] |= word >> 1 >> (63 - kept % 64);
            }
            kept += rows - removed.count_ones() as usize;
        }
        self.words.truncate(kept.div_ceil(64));
        self.len = kept;
    }

    /// Reserves the memory for so many `rows` in all.
    pub(crate) fn reserve_rows(&mut self, rows: usize) -> Result<(), Error> {
        let more = rows.div_ceil(64).saturating_sub(self.words.len());
        memory::reserve(&mut self.words, more)
    }

    /// Sets the length, for a caller that then overwrites every word and leaves the tail zero.
    #[inline]
    pub(crate) fn words_to_overwrite(&mut self, rows: usize) -> Result<&mut [u64], Error> {
        memory::resize(&mut self.words, rows.div_ceil(64))?;
        self.len = rows;
        Ok(&mut self.words)
    }

    #[inline]
    fn grow_to(&mut self, rows: usize) {
        self.len = self.len.max(rows);
        self.words.resize(self.len.div_ceil(64), 0);
    }

    fn combine(&mut self, other: &Self, operation: impl Fn(u64, u64) -> u64) {
        self.grow_to(other.len);
        let (shared, beyond) = self.words.split_at_mut(other.words.len());
        shared.iter_mut().zip(&other.words).for_each(|(ours, &theirs)| *ours = operation(*ours, theirs));
        beyond.iter_mut().for_each(|ours| *ours = operation(*ours, 0));
    }
}

/// By hand, so that `clone_from` reuses the memory when a mask is kept from frame to frame.
impl Clone for HitMask {
    fn clone(&self) -> Self {
        Self { words: self.words.clone(), len: self.len }
    }

    fn clone_from(&mut self, source: &Self) {
        self.words.clone_from(&source.words);
        self.len = source.len;
    }
}

impl FromIterator<bool> for HitMask {
    fn from_iter<I: IntoIterator<Item = bool>>(hits: I) -> Self {
        let mut mask = Self::new();
        hits.into_iter().enumerate().for_each(|(row, hit)| mask.set(row, hit));
        mask
    }
}

macro_rules! operator {
    ($operator:ident $method:ident, $in_place:ident $in_place_method:ident) => {
        impl $in_place<&HitMask> for HitMask {
            fn $in_place_method(&mut self, other: &HitMask) {
                self.combine(other, u64::$method);
            }
        }

        impl $operator for &HitMask {
            type Output = HitMask;

            fn $method(self, other: Self) -> HitMask {
                let mut result = self.clone();
                result.$in_place_method(other);
                result
            }
        }
    };
}

operator!(BitAnd bitand, BitAndAssign bitand_assign);
operator!(BitOr bitor, BitOrAssign bitor_assign);
operator!(BitXor bitxor, BitXorAssign bitxor_assign);

impl Not for &HitMask {
    type Output = HitMask;

    fn not(self) -> HitMask {
        let mut result = self.clone();
        result.invert();
        result
    }
}
