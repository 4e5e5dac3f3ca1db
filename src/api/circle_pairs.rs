//! The calls that test circles against each other, as free functions and as methods of a [`Backend`].

use super::CircleBatch;
use super::call::check_rows;
use crate::{Backend, CirclePairs, Error};

/// Lists the circles of one batch that touch each other, as rows `[a, b]` with `a < b`, ordered by `a` and then by `b`.
///
/// It starts from nothing in each call, and there is no cell size to choose: the radii may be of any mix, and the
/// circles anywhere. An invalid circle pairs with nothing.
///
/// ```
/// use circle_rect as cr;
///
/// let coins: cr::Circles = [0.0, 9.0, 2.0, 1.5].into_iter().map(|x| cr::Circle::new([x, 0.0], 1.0)).collect();
/// let mut pairs = cr::CirclePairs::new();
/// cr::batch_self_pairs(&coins, &mut pairs)?;
/// assert_eq!(pairs[..], [[0, 2], [0, 3], [2, 3]]);
/// # Ok::<(), cr::Error>(())
/// ```
///
/// # Errors
/// [`Error::TooManyRows`], with `pairs` untouched. [`Error::OutOfMemory`], with `pairs` empty, if they do not fit in
/// memory or are 2^32 or more.
pub fn batch_self_pairs(circles: &impl CircleBatch, pairs: &mut CirclePairs) -> Result<(), Error> {
    Backend::detect().self_pairs(circles, pairs)
}

/// Lists the circles of the `first` batch that touch circles of the `second`, as `[row in first, row in second]`,
/// ordered by the one and then by the other. All else is as in [`batch_self_pairs`].
///
/// ```
/// use circle_rect as cr;
///
/// let bullets = cr::CircleSlices::uniform(&[5.0, 40.0, 21.0], &[0.0; 3], 0.5)?;
/// let enemies = cr::CircleSlices::new(&[20.0, 0.0], &[0.0; 2], &[2.0, 4.5])?;
/// let mut hits = cr::CirclePairs::new();
/// cr::batch_cross_pairs(&bullets, &enemies, &mut hits)?;
/// assert_eq!(hits[..], [[0, 1], [2, 0]]);
/// # Ok::<(), cr::Error>(())
/// ```
///
/// # Errors
/// As [`batch_self_pairs`].
pub fn batch_cross_pairs(
    first: &impl CircleBatch,
    second: &impl CircleBatch,
    pairs: &mut CirclePairs,
) -> Result<(), Error> {
    Backend::detect().cross_pairs(first, second, pairs)
}

impl Backend {
    /// [`batch_self_pairs`] on this backend.
    ///
    /// # Errors
    /// As [`batch_self_pairs`].
    pub fn self_pairs(self, circles: &impl CircleBatch, pairs: &mut CirclePairs) -> Result<(), Error> {
        let circles = circles.slices();
        check_rows(circles.len())?;
        pairs.find(self, &circles, None)
    }

    /// [`batch_cross_pairs`] on this backend.
    ///
    /// # Errors
    /// As [`batch_self_pairs`].
    pub fn cross_pairs(
        self,
        first: &impl CircleBatch,
        second: &impl CircleBatch,
        pairs: &mut CirclePairs,
    ) -> Result<(), Error> {
        let (first, second) = (first.slices(), second.slices());
        check_rows(first.len().max(second.len()))?;
        pairs.find(self, &first, Some(&second))
    }
}
