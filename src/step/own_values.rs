//! The columns in which particles have a bounce, a friction or an acceleration of their own.

use core::ops::Range;

use crate::Error;
use crate::pipeline::STRIP;

/// Each column has a value for every row.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct OwnValues<'a> {
    pub restitution: Option<&'a [f32]>,
    pub friction: Option<&'a [f32]>,
    /// `[ax, ay]`
    pub acceleration: Option<[&'a [f32]; 2]>,
}

impl<'a> OwnValues<'a> {
    /// Of the [`columns`](Self::columns).
    const NAMES: [&'static str; 4] = ["restitution", "friction", "ax", "ay"];

    #[inline(always)]
    pub fn any(&self) -> bool {
        self.restitution.is_some() | self.friction.is_some() | self.acceleration.is_some()
    }

    #[inline(always)]
    pub fn columns(&self) -> [Option<&'a [f32]>; 4] {
        [self.restitution, self.friction, self.acceleration.map(|[ax, _]| ax), self.acceleration.map(|[_, ay]| ay)]
    }

    /// The [`columns`](Self::columns) of a strip of `len` particles, with zeros for any that is not given. Zero is a
    /// valid value of each.
    #[inline(always)]
    pub(super) fn or_zeros(&self, len: usize) -> [&'a [f32]; 4] {
        static ZEROS: [f32; STRIP] = [0.0; _];
        self.columns().map(|column| &column.unwrap_or(&ZEROS)[..len])
    }

    /// Refuses a column that does not have so many `rows`.
    #[inline]
    pub fn check(&self, rows: usize) -> Result<(), Error> {
        if !self.any() {
            return Ok(());
        }
        let mut given = Self::NAMES.into_iter().zip(self.columns()).filter_map(|(name, column)| Some((name, column?)));
        given.try_for_each(|(name, column)| Error::unless_as_long_as(rows, &[(name, column.len())]))
    }

    #[inline]
    pub fn slice(&self, rows: Range<usize>) -> Self {
        let part = |column: &'a [f32]| &column[rows.clone()];
        Self {
            restitution: self.restitution.map(part),
            friction: self.friction.map(part),
            acceleration: self.acceleration.map(|[ax, ay]| [part(ax), part(ay)]),
        }
    }
}
