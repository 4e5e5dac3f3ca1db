//! Comparing particles to the bit, a word of rows at a time.

use crate::geometry::{Disc, Vec2};
use crate::lanes::Lanes;

/// A bit for each of `len` rows that passes a `test`, which takes the first row of a vector.
#[inline(always)]
pub(super) fn rows_where<L: Lanes>(len: usize, test: impl Fn(usize) -> L::Mask) -> u64 {
    let mut rows = 0;
    for at in (0..len).step_by(L::WIDTH) {
        rows |= u64::from(L::bits(test(at))) << at;
    }
    rows
}

/// Where each vector starts that has any of some `rows` of a word.
#[inline(always)]
pub(super) fn vectors_with<L: Lanes>(mut rows: u64) -> impl Iterator<Item = usize> {
    core::iter::from_fn(move || {
        let at = (rows != 0).then(|| rows.trailing_zeros() as usize % 64 / L::WIDTH * L::WIDTH)?;
        rows &= !(u64::from(L::first_lanes(L::WIDTH)) << at);
        Some(at)
    })
}

/// Zero only for a velocity of +0, and zero but for the top bit for any that is zero.
///
/// A step may change the sign of a zero. So only a velocity of +0 sleeps, and its bits need not be remembered.
#[inline(always)]
pub(super) fn velocity_bits<L: Lanes>(velocity: Vec2<L>) -> L::Ints {
    velocity.x.to_bits() | velocity.y.to_bits()
}

#[inline(always)]
pub(super) fn load_points<L: Lanes>([x, y]: [&[f32]; 2], at: usize) -> Vec2<L> {
    Vec2::new(L::load(&x[at..]), L::load(&y[at..]))
}

#[inline(always)]
pub(super) fn load_discs<L: Lanes>([x, y, radii]: [&[f32]; 3], at: usize) -> Disc<L> {
    Disc { center: load_points([x, y], at), radius: L::load(&radii[at..]) }
}

#[inline(always)]
pub(super) fn difference_of_discs<L: Lanes>(a: Disc<L>, b: Disc<L>) -> L::Ints {
    difference(a.center.x, b.center.x) | difference(a.center.y, b.center.y) | difference(a.radius, b.radius)
}

/// Zero only where two floats have the same bits.
#[inline(always)]
pub(super) fn difference<L: Lanes>(a: L, b: L) -> L::Ints {
    a.to_bits() - b.to_bits()
}
