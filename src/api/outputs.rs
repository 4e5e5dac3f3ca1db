//! Where the verbs write.

use alloc::vec::Vec;

use crate::pipeline::Bits;
use crate::{Error, HitMask, Impact, memory};

/// Where [`batch_intersect`](crate::batch_intersect) writes: a [`HitMask`] or `Vec<bool>`, which it resizes, or a
/// `[bool]` or `[bool; N]` of the right length. Sealed.
pub trait HitOutput: sealed::Hits {}

/// Where [`batch_step`](crate::batch_step) reports: a `Vec<Impact>`, or `()` to record nothing. Sealed.
pub trait ImpactOutput: sealed::Impacts {}

pub(super) mod sealed {
    use super::{Bits, Error, Impact, Vec};

    pub trait Hits {
        /// A slot for each of the rows. On an error nothing has changed.
        fn slots(&mut self, rows: usize) -> Result<Bits<'_>, Error>;
    }

    pub trait Impacts {
        fn list(&mut self) -> Option<&mut Vec<Impact>>;
    }
}

impl<T: sealed::Hits + ?Sized> HitOutput for T {}

impl sealed::Hits for HitMask {
    #[inline]
    fn slots(&mut self, rows: usize) -> Result<Bits<'_>, Error> {
        self.words_to_overwrite(rows).map(Bits::Words)
    }
}

impl sealed::Hits for Vec<bool> {
    #[inline]
    fn slots(&mut self, rows: usize) -> Result<Bits<'_>, Error> {
        memory::resize(self, rows).map(|()| Bits::Flags(self))
    }
}

impl sealed::Hits for [bool] {
    #[inline]
    fn slots(&mut self, rows: usize) -> Result<Bits<'_>, Error> {
        if self.len() == rows {
            Ok(Bits::Flags(self))
        } else {
            Err(Error::OutputLength { len: self.len(), expected: rows })
        }
    }
}

impl<const N: usize> sealed::Hits for [bool; N] {
    #[inline]
    fn slots(&mut self, rows: usize) -> Result<Bits<'_>, Error> {
        self.as_mut_slice().slots(rows)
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
