//! The counting sort that orders circles by bucket, and pairs and records by row.

use super::STRIP;

/// Sorts items by a key below the number of `starts`. All are first counted, and then placed, last item first. Items
/// with equal keys keep their order, and the `starts` end up as the first place of each key.
pub(crate) struct CountingSort<'a> {
    starts: &'a mut [u32],
}

impl<'a> CountingSort<'a> {
    /// For items with these `keys`, whose places count from the `first`.
    #[inline]
    pub fn new(starts: &'a mut [u32], keys: impl Iterator<Item = u32>, first: u32) -> Self {
        starts.fill(0);
        keys.for_each(|key| starts[key as usize] += 1);
        let mut end = first;
        // Two at a time, the additions no longer wait for each other.
        let (twos, last) = starts.as_chunks_mut();
        for [even, odd] in twos {
            (*even, *odd) = (end + *even, end + (*even + *odd));
            end = *odd;
        }
        last.iter_mut().for_each(|count| *count += end);
        Self { starts }
    }

    /// Writes `count` of the items to their places in `out`, given the `key` and the `item` at each index.
    #[inline]
    pub fn place<T>(&mut self, count: usize, key: impl Fn(usize) -> u32, item: impl Fn(usize) -> T, out: &mut [T]) {
        let (starts, mut places) = (&mut *self.starts, [0; STRIP]);
        // A store whose address has only just been loaded can hold up the loads after it. So the places of many items
        // are found first.
        for first in (0..count).step_by(STRIP).rev() {
            let places = &mut places[..STRIP.min(count - first)];
            for (at, place) in places.iter_mut().enumerate().rev() {
                let start = &mut starts[key(first + at) as usize];
                *start -= 1;
                *place = *start;
            }
            places.iter().enumerate().for_each(|(at, &place)| out[place as usize] = item(first + at));
        }
    }
}
