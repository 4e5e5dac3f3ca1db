//! Before a strip is stepped, waking those of its rows that have changed, or that something has come near.
//!
//! Each row that is still but awake is remembered as it is now, and is put on trial.

use core::ops::Range;

use super::bits::{difference, difference_of_discs, load_discs, load_points, rows_where, vectors_with, velocity_bits};
use super::rows::{SleepRows, WORD};
use crate::geometry::Disc;
use crate::index::WakeMap;
use crate::lanes::{Ints, Lanes, inlined, unrolled};
use crate::pipeline::{RowSet, STRIP};
use crate::shapes::Radii;
use crate::step::OwnValues;
use crate::step::strip::Strip;

/// The particles of a strip that are awake.
#[derive(Default)]
pub(in crate::step) struct Awake {
    pub indices: RowSet,
    pub count: usize,
}

/// At most a word of rows. The columns are equally long.
struct Word<'a> {
    /// `[x, y, radius]`
    discs: [&'a [f32]; 3],
    velocities: [&'a [f32]; 2],
    /// The discs as they are remembered.
    before: [&'a mut [f32]; 3],
    still: &'a mut u64,
    asleep: &'a mut u64,
    far_reaching: &'a mut u64,
    on_trial: &'a mut u64,
}

impl SleepRows<'_> {
    /// Finds those that are `awake` in a `strip` that starts at the row `first` of these, and of the `own` values.
    #[inline(always)]
    pub(in crate::step) fn check<L: Lanes>(
        &mut self,
        first: usize,
        strip: &Strip<'_>,
        own: &OwnValues<'_>,
        awake: &mut Awake,
    ) {
        let len = strip.x.len();
        let whole = len / WORD * WORD;
        awake.count = 0;
        L::enter(inlined!(|| self.check_words::<L, true>(first, strip, own, 0..whole, awake)));
        if whole < len {
            self.check_remainder(first, strip, own, whole..len, awake);
        }
    }

    /// For some `indices` that are less than a word.
    #[inline(never)]
    fn check_remainder(
        &mut self,
        first: usize,
        strip: &Strip<'_>,
        own: &OwnValues<'_>,
        indices: Range<usize>,
        awake: &mut Awake,
    ) {
        self.check_words::<f32, false>(first, strip, own, indices, awake);
    }

    /// For some `indices` that are `WHOLE` words, or else less than one.
    #[inline(always)]
    fn check_words<L: Lanes, const WHOLE: bool>(
        &mut self,
        first: usize,
        strip: &Strip<'_>,
        own: &OwnValues<'_>,
        indices: Range<usize>,
        awake: &mut Awake,
    ) {
        let len = if WHOLE { WORD } else { indices.len() };
        let rows = first + indices.start..first + indices.end;
        let words = rows.start / WORD..rows.start / WORD + indices.len() / len;
        let uniform;
        let (radii, stride) = match strip.radii {
            Radii::Each(radii) => (&radii[indices.clone()], len),
            Radii::Uniform(radius) => {
                uniform = [radius; WORD];
                (&uniform[..], 0)
            }
        };
        // Cut like this, the columns need no bounds checks in the loop.
        let (x, y) = (strip.x[indices.clone()].chunks_exact(len), strip.y[indices.clone()].chunks_exact(len));
        let (vx, vy) = (strip.vx[indices.clone()].chunks_exact(len), strip.vy[indices.clone()].chunks_exact(len));
        let [before_x, before_y, before_radii] = &mut self.discs;
        let before_x = before_x[rows.clone()].chunks_exact_mut(len);
        let before_y = before_y[rows.clone()].chunks_exact_mut(len);
        let before_radii = before_radii[rows].chunks_exact_mut(len);
        let (still, asleep) = (&mut self.still[words.clone()], &mut self.asleep[words.clone()]);
        let (far_reaching, on_trial) = (&mut self.far_reaching[words.clone()], &mut self.on_trial[words]);
        let columns = x.zip(y).zip(vx.zip(vy)).zip(before_x.zip(before_y).zip(before_radii));
        for (number, (((x, y), (vx, vy)), ((before_x, before_y), before_radii))) in columns.enumerate() {
            let index = indices.start + number * len;
            let word = Word {
                discs: [x, y, &radii[number * stride..][..len]],
                velocities: [vx, vy],
                before: [before_x, before_y, before_radii],
                still: &mut still[number],
                asleep: &mut asleep[number],
                far_reaching: &mut far_reaching[number],
                on_trial: &mut on_trial[number],
            };
            let asleep = word.check::<L>(
                self.wake_map,
                inlined!(|still| update_own::<L>(&mut self.own, own, first + index..first + index + len, still)),
            );
            let word = !asleep & u64::MAX >> (WORD - len);
            awake.indices.set_word(index, word);
            awake.count += word.count_ones() as usize;
        }
    }
}

impl Word<'_> {
    /// Returns the rows that stay asleep. `update_own` is told which are still, and knows which have kept their own
    /// values.
    #[inline(always)]
    fn check<L: Lanes>(self, wake_map: Option<&WakeMap>, update_own: impl FnOnce(u64) -> u64) -> u64 {
        let Self { discs, velocities, before: [x, y, radii], .. } = self;
        let len = x.len();
        // Where nothing lies still, no more than the velocities is read.
        if *self.still == 0 && !has_any_still::<L>(velocities) {
            return 0;
        }
        let mut still = 0;
        let mut unchanged = 0;
        for at in (0..len).step_by(L::WIDTH) {
            // Nothing else reads what is remembered, so it is seldom in the cache.
            unrolled::<3>(inlined!(|column| L::prefetch([&*x, y, radii][column].as_ptr().wrapping_add(at + STRIP))));
            let velocity = velocity_bits::<L>(load_points(velocities, at));
            let moved = difference_of_discs::<L>(load_discs(discs, at), load_discs([x, y, radii], at));
            still |= u64::from(L::bits(L::is_zero(velocity << 1))) << at;
            unchanged |= u64::from(L::bits(L::is_zero(velocity | moved))) << at;
        }
        let mut may_sleep = unchanged;
        for at in vectors_with::<L>(still & !unchanged) {
            let Disc { center, radius } = load_discs::<L>(discs, at);
            center.x.store(&mut x[at..]);
            center.y.store(&mut y[at..]);
            radius.store(&mut radii[at..]);
            may_sleep |= u64::from(L::bits(L::is_zero(velocity_bits::<L>(load_points(velocities, at))))) << at;
        }
        unchanged &= update_own(still);
        if let Some(map) = wake_map {
            unchanged &= !*self.far_reaching;
            may_sleep &= !map.wakes::<L>([discs[0], discs[1]]);
        }
        *self.still = still;
        *self.asleep &= may_sleep & unchanged;
        *self.far_reaching &= *self.asleep;
        *self.on_trial = may_sleep & !*self.asleep;
        *self.asleep
    }
}

#[inline(always)]
fn has_any_still<L: Lanes>(velocities: [&[f32]; 2]) -> bool {
    let mut least = L::Ints::splat(u32::MAX);
    for at in (0..velocities[0].len()).step_by(L::WIDTH) {
        least = least.lesser(velocity_bits::<L>(load_points(velocities, at)) << 1);
    }
    L::any(L::is_zero(least))
}

/// Remembers the own values that the `still` rows have `now`, in a word of `rows`. Returns those that had the same bits
/// `before`.
#[inline(always)]
fn update_own<L: Lanes>(before: &mut [&mut [f32]; 4], now: &OwnValues<'_>, rows: Range<usize>, still: u64) -> u64 {
    let mut unchanged = u64::MAX;
    if !now.any() {
        return unchanged;
    }
    for (before, now) in before.iter_mut().zip(now.columns()) {
        let Some(now) = now else { continue };
        let (before, now) = (&mut before[rows.clone()], &now[rows.clone()]);
        let same = rows_where::<L>(
            now.len(),
            inlined!(|at| L::is_zero(difference(L::load(&now[at..]), L::load(&before[at..])))),
        );
        if still & !same != 0 {
            before.copy_from_slice(now);
        }
        unchanged &= same;
    }
    unchanged
}
