//! A bit of output for each row.

use crate::memory::split_off_front;

/// A yes or no for each row, in either form.
#[derive(Debug)]
pub enum Bits<'a> {
    Words(&'a mut [u64]),
    Flags(&'a mut [bool]),
}

impl<'a> Bits<'a> {
    /// Writes the 64 rows from `64 * at` on.
    #[inline(always)]
    pub(crate) fn put(&mut self, at: usize, word: u64) {
        match self {
            Self::Words(words) => words[at] = word,
            Self::Flags(flags) => spread(word, &mut flags[at * 64..][..64]),
        }
    }

    /// The same for as many rows as there are.
    pub(crate) fn put_last(&mut self, at: usize, word: u64) {
        match self {
            Self::Words(words) => words[at] = word,
            Self::Flags(flags) => spread(word, &mut flags[at * 64..]),
        }
    }

    /// Takes the first `rows` rows, a multiple of 64, or all that are left.
    #[inline]
    pub(crate) fn split_off(&mut self, rows: usize) -> Self {
        match self {
            Self::Words(words) => Self::Words(split_off_front(words, rows.div_ceil(64))),
            Self::Flags(flags) => Self::Flags(split_off_front(flags, rows)),
        }
    }
}

/// Writes the low bits of `word` as flags, eight at a time.
#[inline(always)]
fn spread(word: u64, flags: &mut [bool]) {
    static FLAGS_OF_BYTE: [[bool; 8]; 256] = {
        let mut table = [[false; 8]; 256];
        let mut at = 0;
        while at < 256 * 8 {
            table[at / 8][at % 8] = (at / 8) >> (at % 8) & 1 == 1;
            at += 1;
        }
        table
    };
    for (flags, byte) in flags.chunks_mut(8).zip(word.to_le_bytes()) {
        flags.copy_from_slice(&FLAGS_OF_BYTE[usize::from(byte)][..flags.len()]);
    }
}
