//! Where the verbs write.

use alloc::vec::Vec;

use crate::{Error, HitMask, Impact, memory};

/// Where [`batch_intersect`](crate::batch_intersect) writes: a [`HitMask`] or `Vec<bool>`, which it resizes, or a
/// `[bool]` or `[bool; N]` of the right length. Sealed.
pub trait HitOutput: sealed::Hits {}

/// Where [`batch_step`](crate::batch_step) reports: a `Vec<Impact>`, or `()` to record nothing. Sealed.
pub trait ImpactOutput: sealed::Impacts {}

pub(super) mod sealed {
    use super::{Bits, Error, Impact, Vec};

    pub trait Hits {
        /// A place for each of the rows. On an error nothing has changed.
        fn places(&mut self, rows: usize) -> Result<Bits<'_>, Error>;
    }

    pub trait Impacts {
        fn list(&mut self) -> Option<&mut Vec<Impact>>;
    }
}

impl<T: sealed::Hits + ?Sized> HitOutput for T {}

impl sealed::Hits for HitMask {
    #[inline]
    fn places(&mut self, rows: usize) -> Result<Bits<'_>, Error> {
        self.words_to_overwrite(rows).map(Bits::Words)
    }
}

impl sealed::Hits for Vec<bool> {
    #[inline]
    fn places(&mut self, rows: usize) -> Result<Bits<'_>, Error> {
        memory::resize(self, rows).map(|()| Bits::Flags(self))
    }
}

impl sealed::Hits for [bool] {
    #[inline]
    fn places(&mut self, rows: usize) -> Result<Bits<'_>, Error> {
        if self.len() == rows {
            Ok(Bits::Flags(self))
        } else {
            Err(Error::OutputLength { len: self.len(), expected: rows })
        }
    }
}

impl<const N: usize> sealed::Hits for [bool; N] {
    #[inline]
    fn places(&mut self, rows: usize) -> Result<Bits<'_>, Error> {
        self.as_mut_slice().places(rows)
    }
}

impl<T: sealed::Impacts> ImpactOutput for T {}

impl sealed::Impacts for Vec<Impact> {
    fn list(&mut self) -> Option<&mut Vec<Impact>> {
        Some(self)
    }
}

impl sealed::Impacts for () {
    fn list(&mut self) -> Option<&mut Vec<Impact>> {
        None
    }
}

/// A yes or no for each row, in either form.
#[derive(Debug)]
pub enum Bits<'a> {
    Words(&'a mut [u64]),
    Flags(&'a mut [bool]),
}

impl<'a> Bits<'a> {
    /// Writes rows `64 * block` and up, as many as there are.
    #[inline(always)]
    pub(super) fn put(&mut self, block: usize, word: u64) {
        match self {
            Self::Words(words) => words[block] = word,
            Self::Flags(flags) => match flags[block * 64..].first_chunk_mut::<64>() {
                Some(full) => spread(word, full),
                None => spread(word, &mut flags[block * 64..]),
            },
        }
    }

    /// Takes the first `rows` rows, a multiple of 64, or all that are left.
    #[inline]
    pub(super) fn split_off(&mut self, rows: usize) -> Self {
        fn front<'a, T>(items: &mut &'a mut [T], count: usize) -> &'a mut [T] {
            items.split_off_mut(..count.min(items.len())).unwrap_or_default()
        }
        match self {
            Self::Words(words) => Self::Words(front(words, rows.div_ceil(64))),
            Self::Flags(flags) => Self::Flags(front(flags, rows)),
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
