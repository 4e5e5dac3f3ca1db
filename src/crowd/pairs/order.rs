//! Putting pairs in order. A counting sort orders them by their first circle, which leaves a short *group* for each.
//! A comparison sort of each group would mispredict a branch for most pairs. So each pair counts, in its lane, how many
//! of its group it has to pass.

use alloc::vec::Vec;

use super::found::Found;
use crate::lanes::{Ints, Kernel, Lanes, MAX_WIDTH, inlined, unrolled, vector_at, vector_at_mut};
use crate::memory::{self, split_off_front};
use crate::pipeline::{BLOCK, CountingSort, Schedule};
use crate::{Backend, Error};

/// The *key* of a pair has its second row in so many bits, and above them the number of its group, which wraps.
const ROW_BITS: u32 = 24;
/// The difference of two keys has the right sign if they are at most this many pairs apart.
const MAX_DISTANCE: usize = (1 << (31 - ROW_BITS)) - UNROLLED;
/// So many keys are compared in one turn of the loop.
const UNROLLED: usize = 4;
/// Counting takes time in proportion to the length of a group. With more pairs than so many vectors have lanes, it is
/// no faster than a comparison sort.
const MAX_GROUP_IN_VECTORS: usize = 16;
/// A block of pairs, with space for a group on both sides.
type Column = [u32; BLOCK + 2 * MAX_DISTANCE + MAX_WIDTH];

/// Swaps the rows of the pairs that have the higher one first.
pub(super) struct LowerFirst<'a>(pub &'a mut Found);

impl Kernel for LowerFirst<'_> {
    type Output = ();

    fn run<L: Lanes>(self) {
        let Found { columns: [firsts, seconds], len, .. } = self.0;
        // The compiler finds the vectors, given the instructions of `L`.
        L::enter(inlined!(|| {
            for (first, second) in firsts[..*len].iter_mut().zip(seconds) {
                (*first, *second) = ((*first).min(*second), (*first).max(*second));
            }
        }));
    }
}

/// Replaces `out` with the pairs that were `found` between batches of so many `rows`. The `starts` are scratch memory.
pub(super) fn put_in_order(
    backend: Backend,
    found: &[Found],
    rows: [usize; 2],
    starts: &mut Vec<u32>,
    out: &mut Vec<[u32; 2]>,
) -> Result<(), Error> {
    memory::resize(out, found.iter().map(Found::count).sum())?;
    memory::resize(starts, rows[0])?;
    let mut sort = CountingSort::new(starts, found.iter().flat_map(|found| found.columns()[0]).copied(), 0);
    for [firsts, seconds] in found.iter().map(Found::columns) {
        sort.place(firsts.len(), |at| firsts[at], |at| [firsts[at], seconds[at]], out);
    }

    let has_keys = rows[1] <= 1 << ROW_BITS;
    let schedule = Schedule::new(backend, out.len(), Schedule::SEARCH_PART);
    schedule.for_each(whole_groups(out, schedule.part), |pairs| backend.dispatch(SortGroups { pairs, has_keys }));
    Ok(())
}

/// Cuts `pairs` between groups, into pieces that have at most `most` pairs or one group.
fn whole_groups(mut pairs: &mut [[u32; 2]], most: usize) -> impl Iterator<Item = &mut [[u32; 2]]> {
    core::iter::from_fn(move || {
        let [first, _] = *pairs.first()?;
        let len = match pairs.get(most) {
            None => pairs.len(),
            Some(&[next, _]) if next == first => pairs.partition_point(|pair| pair[0] == first),
            Some(&[next, _]) => pairs[..most].iter().rposition(|pair| pair[0] != next)? + 1,
        };
        Some(split_off_front(&mut pairs, len))
    })
}

/// Sorts pairs that are in the order of their first rows.
struct SortGroups<'a> {
    pairs: &'a mut [[u32; 2]],
    /// Whether every second row fits in a key.
    has_keys: bool,
}

impl Kernel for SortGroups<'_> {
    type Output = ();

    fn run<L: Lanes>(self) {
        let [keys, places] = &mut [[0; _]; 2];
        for pairs in whole_groups(self.pairs, BLOCK) {
            let distance = (self.has_keys && pairs.len() <= BLOCK).then(|| write_keys(pairs, keys));
            match distance.filter(|&distance| distance <= MAX_DISTANCE.min(MAX_GROUP_IN_VECTORS * L::WIDTH)) {
                Some(0) => {}
                Some(distance) => sort_by_keys::<L>(pairs, distance, keys, places),
                None => sort_by_comparison(pairs),
            }
        }
    }
}

fn sort_by_comparison(pairs: &mut [[u32; 2]]) {
    pairs.chunk_by_mut(|pair, next| pair[0] == next[0]).for_each(|group| group.sort_unstable_by_key(|pair| pair[1]));
}

/// Returns the greatest distance between two of the `pairs` that are in one group.
fn write_keys(pairs: &[[u32; 2]], keys: &mut Column) -> usize {
    let (before, keys) = keys.split_at_mut(MAX_DISTANCE);
    let (keys, after) = keys.split_at_mut(pairs.len());
    // No row has this number.
    let (mut last_first, mut group) = (u32::MAX, 0_u32);
    let (mut start, mut distance) = (0, 0);
    for (at, (key, &[first, second])) in keys.iter_mut().zip(pairs).enumerate() {
        let is_new = first != last_first;
        group += u32::from(is_new);
        start = core::hint::select_unpredictable(is_new, at, start);
        (*key, last_first, distance) = (group << ROW_BITS | second, first, distance.max(at - start));
    }
    // No pair passes one of these.
    before.fill(0);
    after[..MAX_DISTANCE].fill((group + 1) << ROW_BITS);
    distance
}

/// No pair has to move further than a `distance`.
fn sort_by_keys<L: Lanes>(pairs: &mut [[u32; 2]], distance: usize, keys: &Column, places: &mut Column) {
    let distance = distance.next_multiple_of(UNROLLED);
    L::enter(inlined!(move || {
        for at in (0..pairs.len()).step_by(L::WIDTH) {
            let around = &keys[at + MAX_DISTANCE - distance..][..2 * distance + L::WIDTH];
            let key = L::Ints::load(vector_at::<L, _>(around, distance));
            // A pair's place is after all the lesser keys, and those before the `distance` are all lesser.
            let mut place = L::Ints::ramp(at) - L::Ints::splat(distance as u32);
            for side in [&around[..distance + L::WIDTH - 1], &around[distance + 1..]] {
                for from in (0..distance).step_by(UNROLLED) {
                    let others = &side[from..][..UNROLLED + L::WIDTH - 1];
                    unrolled::<UNROLLED>(inlined!(|at| place = place + ((L::Ints::load(&others[at..]) - key) >> 31)));
                }
            }
            place.store(vector_at_mut::<L, _>(places, at));
        }
        for (&place, &key) in places[..pairs.len()].iter().zip(&keys[MAX_DISTANCE..]) {
            pairs[place as usize][1] = key % (1 << ROW_BITS);
        }
    }));
}
