//! The part of a slice that one vector covers.

use super::Lanes;

/// The first `WIDTH` values. A range would be checked by a call in a build that is optimised for size.
#[inline(always)]
pub(crate) fn first_vector<T, const WIDTH: usize>(values: &[T]) -> &[T; WIDTH] {
    let Some(vector) = values.first_chunk() else { too_few_values() };
    vector
}

#[inline(always)]
pub(crate) fn first_vector_mut<T, const WIDTH: usize>(values: &mut [T]) -> &mut [T; WIDTH] {
    let Some(vector) = values.first_chunk_mut() else { too_few_values() };
    vector
}

/// The values of the vector from `at` on, or of the last one if that would pass the end.
///
/// The only check is that there is a vector at all, which a loop makes once. WebAssembly's engines hoist no constant
/// past an early exit from a loop, and the compiler cannot be relied on to remove a bounds check. There this takes a
/// fifth off the cull.
#[inline(always)]
pub(crate) fn vector_at<L: Lanes, T>(values: &[T], at: usize) -> &[T] {
    let start = clamped::<L>(at, values.len());
    // SAFETY: `clamped` has left space for a vector.
    unsafe { core::slice::from_raw_parts(values.as_ptr().add(start), L::WIDTH) }
}

#[inline(always)]
pub(crate) fn vector_at_mut<L: Lanes, T>(values: &mut [T], at: usize) -> &mut [T] {
    let start = clamped::<L>(at, values.len());
    // SAFETY: `clamped` has left space for a vector.
    unsafe { core::slice::from_raw_parts_mut(values.as_mut_ptr().add(start), L::WIDTH) }
}

/// The nearest row to `at` at which a whole vector starts within `len` rows.
#[inline(always)]
fn clamped<L: Lanes>(at: usize, len: usize) -> usize {
    if len < L::WIDTH {
        too_few_values();
    }
    if at < len - L::WIDTH { at } else { len - L::WIDTH }
}

#[cold]
#[inline(never)]
fn too_few_values() -> ! {
    panic!("fewer values than a vector has lanes")
}
