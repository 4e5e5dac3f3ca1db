//! A list of *runs*: consecutive slots that one circle is to be tested against.

use core::ops::Range;

use crate::lanes::{Ints, Lanes, MAX_WIDTH, inlined, set_bits, vector_at_mut};

/// The runs of so many circles are listed together, for so many bands each.
pub(super) const CIRCLES: usize = 128;
pub(super) const BANDS: usize = 3;
/// A circle has one run in a band, or two where that passes the end of the ring.
pub(super) const MAX_RUNS: usize = 2 * CIRCLES * BANDS;

pub(super) type Column = [u32; MAX_RUNS + MAX_WIDTH];

pub(super) struct Runs {
    /// The slot of the circle, the first slot of its run, and the length of that.
    pub columns: [Column; 3],
    pub len: usize,
}

impl Runs {
    pub fn new() -> Self {
        Self { columns: [[0; _]; _], len: 0 }
    }

    #[inline(always)]
    pub fn iter(&self) -> impl Iterator<Item = (usize, Range<usize>)> {
        let [circles, starts, lens] = &self.columns;
        let listed = circles[..self.len].iter().zip(&starts[..self.len]).zip(&lens[..self.len]);
        listed.map(inlined!(|((&circle, &from), &len)| (circle as usize, from as usize..from as usize + len as usize)))
    }

    /// Gives each of some `circles` the same run of `slots`.
    pub fn set_all(&mut self, circles: Range<usize>, slots: &Range<usize>) {
        self.len = circles.len();
        let [own, starts, lens] = &mut self.columns;
        own.iter_mut().zip(circles).for_each(|(own, circle)| *own = circle as u32);
        starts[..self.len].fill(slots.start as u32);
        lens[..self.len].fill(slots.len() as u32);
    }

    /// Writes the runs in some `lanes` from the index `at` on, and returns the index after them.
    #[inline(always)]
    pub fn put<L: Lanes>(&mut self, at: usize, lanes: u32, [circle, from, len]: [L::Ints; 3]) -> usize {
        let [circles, starts, lens] = &mut self.columns;
        circle.compress_store(lanes, vector_at_mut::<L, _>(circles, at));
        from.compress_store(lanes, vector_at_mut::<L, _>(starts, at));
        len.compress_store(lanes, vector_at_mut::<L, _>(lens, at));
        at + lanes.count_ones() as usize
    }

    /// The same for runs that go `from` a slot past the end of a `class`, and on from its start `to` another.
    #[cold]
    pub fn put_wrapped(
        &mut self,
        mut at: usize,
        lanes: u32,
        [circle, from, to]: [&[u32]; 3],
        class: &Range<usize>,
    ) -> usize {
        let [circles, starts, lens] = &mut self.columns;
        for lane in set_bits(lanes) {
            for slots in [from[lane]..class.end as u32, class.start as u32..to[lane]] {
                (circles[at], starts[at], lens[at]) = (circle[lane], slots.start, slots.end - slots.start);
                at += 1;
            }
        }
        at
    }

    /// Leaves what is left of each run after its first vector. Those that had any `hits` there go to the list of `hit`
    /// runs, with these bits in place of their lengths.
    pub fn advance<L: Lanes>(&mut self, hits: &Column, hit: &mut Self) {
        L::enter(inlined!(move || {
            let width = L::Ints::splat(L::WIDTH as u32);
            let (mut left, mut with_hits) = (0, 0);
            for at in (0..self.len.min(MAX_RUNS)).step_by(L::WIDTH) {
                let [circles, starts, lens] = &self.columns;
                let (circle, from) = (L::Ints::load(&circles[at..]), L::Ints::load(&starts[at..]));
                let (len, hits) = (L::Ints::load(&lens[at..]), L::Ints::load(&hits[at..]));
                let present = L::first_lanes(self.len - at);
                with_hits = hit.put::<L>(with_hits, present & !L::bits(L::is_zero(hits)), [circle, from, hits]);
                let rest = len - len.lesser(width);
                left = self.put::<L>(left, present & !L::bits(L::is_zero(rest)), [circle, from + width, rest]);
            }
            (self.len, hit.len) = (left, with_hits);
        }));
    }
}
