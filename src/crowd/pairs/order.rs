//! Putting pairs in order. A counting sort orders them by their first circle, which leaves a short *group* for each.
//! A comparison sort of each group would mispredict a branch for most pairs. So each pair counts, in its lane, how many
//! of its group it has to pass.

use alloc::vec::Vec;

use super::found::Found;
use super::spatial_hash::accumulate;
use crate::lanes::{Ints, Kernel, Lanes, MAX_WIDTH, inlined, vector_at, vector_at_mut};
use crate::memory::{self, split_off_front};
use crate::pipeline::{BLOCK, Schedule};
use crate::{Backend, Error};

/// Counting takes time in proportion to the length of the group, and is slower than sorting from about this one on.
const MAX_GROUP: usize = 40;
/// A block of pairs, with space for a group on both sides.
type Column = [u32; BLOCK + 2 * MAX_GROUP + MAX_WIDTH];

/// Replaces `out` with the pairs that were `found`, each in the form that `arrange` gives it. Their first numbers are then
/// below `rows`. The `ends` are scratch memory.
#[inline]
pub(super) fn put_in_order(
    backend: Backend,
    found: &[Found],
    arrange: impl Fn((u32, u32)) -> [u32; 2],
    rows: usize,
    ends: &mut Vec<u32>,
    out: &mut Vec<[u32; 2]>,
) -> Result<(), Error> {
    memory::resize(out, found.iter().map(Found::count).sum())?;
    memory::resize(ends, rows)?;
    let (ends, out) = (&mut ends[..], &mut out[..]);
    ends.fill(0);
    found.iter().flat_map(Found::pairs).map(&arrange).for_each(|[first, _]| ends[first as usize] += 1);
    accumulate(ends, 0);
    found.iter().flat_map(Found::pairs).map(&arrange).for_each(|pair| {
        let end = &mut ends[pair[0] as usize];
        *end -= 1;
        out[*end as usize] = pair;
    });

    let schedule = Schedule::new(backend, out.len(), Schedule::SEARCH_PART);
    schedule.for_each(whole_groups(out, schedule.part), |pairs| backend.dispatch(SortGroups(pairs)));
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

/// Sorts pairs that are in the order of their first numbers.
struct SortGroups<'a>(&'a mut [[u32; 2]]);

impl Kernel for SortGroups<'_> {
    type Output = ();

    fn run<L: Lanes>(self) {
        let columns = &mut [[0; _]; 3];
        for pairs in whole_groups(self.0, BLOCK) {
            if pairs.len() > BLOCK || !sort_short_groups::<L>(pairs, columns) {
                let groups = pairs.chunk_by_mut(|pair, next| pair[0] == next[0]);
                groups.for_each(|group| group.sort_unstable_by_key(|pair| pair[1]));
            }
        }
    }
}

/// Returns false, with nothing changed, if a group is too long.
fn sort_short_groups<L: Lanes>(pairs: &mut [[u32; 2]], [firsts, seconds, places]: &mut [Column; 3]) -> bool {
    L::enter(inlined!(move || {
        let len = pairs.len();
        // No row has this number, so no group reaches past the block.
        firsts[..MAX_GROUP].fill(u32::MAX);
        firsts[MAX_GROUP + len..][..MAX_GROUP + MAX_WIDTH].fill(u32::MAX);
        for ((first, second), pair) in firsts[MAX_GROUP..].iter_mut().zip(&mut seconds[MAX_GROUP..]).zip(&*pairs) {
            // With the top bit flipped, signed numbers are in the order of the unsigned ones.
            (*first, *second) = (pair[0], pair[1] ^ 1 << 31);
        }

        let load =
            core::convert::identity(inlined!(|column: &Column, at| L::Ints::load(vector_at::<L, _>(column, at))));
        let one = L::Ints::splat(1);
        for at in (0..len).step_by(L::WIDTH) {
            let here = MAX_GROUP + at;
            let (first, second) = (load(firsts, here), load(seconds, here));
            let mut place = L::Ints::ramp(at);
            for distance in 1.. {
                let (ahead, behind) = (here + distance, here - distance);
                let goes_ahead = L::is_zero(load(firsts, ahead) - first);
                let goes_behind = L::is_zero(load(firsts, behind) - first);
                place = L::select_ints(goes_ahead & L::ints_lt(load(seconds, ahead), second), place + one, place);
                place = L::select_ints(goes_behind & L::ints_lt(second, load(seconds, behind)), place - one, place);
                if L::bits(goes_ahead | goes_behind) & L::first_lanes(len - at) == 0 {
                    break;
                } else if distance == MAX_GROUP {
                    return false;
                }
            }
            place.store(vector_at_mut::<L, _>(places, at));
        }
        for (&place, &second) in places[..len].iter().zip(&seconds[MAX_GROUP..]) {
            pairs[place as usize][1] = second ^ 1 << 31;
        }
        true
    }))
}
