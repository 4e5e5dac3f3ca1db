//! A bit of output for each row.

use crate::memory::split_off_front;

/// A yes or no for each row, in either form.
#[derive(Debug)]
pub enum Bits<'a> {
    Words(&'a mut [u64]),
    Flags(&'a mut [bool]),
}

impl<'a> Bits<'a> {
    /// Writes the 64 rows from `64 * at` on, or as many as there are.
    #[inline(always)]
    pub(crate) fn put(&mut self, at: usize, word: u64) {
        match self {
            Self::Words(words) => words[at] = word,
            Self::Flags(flags) => spread(&[word], &mut flags[at * 64..]),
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

/// Writes the bits of some `words` as flags, for as far as both go.
pub(crate) fn spread(words: &[u64], flags: &mut [bool]) {
    let (whole, rest) = flags.as_chunks_mut::<64>();
    whole.iter_mut().zip(words).for_each(|(flags, &word)| spread_word(word, flags));
    if let Some(&word) = words.get(whole.len()) {
        spread_word(word, rest);
    }
}

/// The same for at most 64 flags, eight at a time.
#[inline(always)]
fn spread_word(mut word: u64, flags: &mut [bool]) {
    static FLAGS_OF_BYTE: [[bool; 8]; 256] = {
        let mut table = [[false; 8]; 256];
        let mut at = 0;
        while at < 256 * 8 {
            table[at / 8][at % 8] = (at / 8) >> (at % 8) & 1 == 1;
            at += 1;
        }
        table
    };
    let (eights, rest) = flags.as_chunks_mut();
    for eight in eights {
        *eight = FLAGS_OF_BYTE[word as u8 as usize];
        word >>= 8;
    }
    for flag in rest {
        *flag = word & 1 == 1;
        word >>= 1;
    }
}
