//! What a step does to the rows of a [`Sleep`]. It checks them before the passes, and settles them after.
//!
//! Both work on a *word* of 64 rows at a time.

use core::ops::Range;

use super::Sleep;
use crate::Error;
use crate::geometry::{Disc, Vec2};
use crate::index::WakeMap;
use crate::lanes::{Ints, Lanes, inlined, set_bits};
use crate::memory::split_off_front;
use crate::pipeline::RowSet;
use crate::shapes::Radii;
use crate::step::flight::Flight;
use crate::step::particles::{Columns, RowVector, State};
use crate::step::reports::Reports;
use crate::step::strip::Strip;
use crate::step::{OwnValues, Rules, Settings};

const WORD: usize = 64;

/// A particle in a wedge is handed from side to side without moving. Each of those flights may be so many times as
/// fast as the pull of a step, or else the particle is far-reaching. A slide is half as fast as the pull, and a belt
/// adds that much for each unit of friction.
const MAX_FLIGHT_IN_PULLS: f32 = 2.0;

/// Some rows of a [`Sleep`], which has the meaning of each field. They start at a whole word.
pub(crate) struct SleepRows<'a> {
    still: &'a mut [u64],
    asleep: &'a mut [u64],
    far_reaching: &'a mut [u64],
    on_trial: &'a mut [u64],
    discs: [&'a mut [f32]; 3],
    own: [&'a mut [f32]; 4],
    reach: f32,
    /// `None` if nothing in the level has changed, and nothing moves.
    wake_map: Option<&'a WakeMap>,
}

impl<'a> SleepRows<'a> {
    pub(super) fn new(sleep: &'a mut Sleep, rows: usize, wake_map: Option<&'a WakeMap>) -> Result<Self, Error> {
        Ok(Self {
            still: sleep.still.words_to_overwrite(rows)?,
            asleep: sleep.asleep.words_to_overwrite(rows)?,
            far_reaching: sleep.far_reaching.words_to_overwrite(rows)?,
            on_trial: sleep.on_trial.words_to_overwrite(rows)?,
            discs: sleep.discs.each_mut().map(|column| &mut column[..]),
            own: sleep.own.each_mut().map(|column| &mut column[..]),
            reach: sleep.reach,
            wake_map,
        })
    }

    /// Takes the first `rows` rows, a multiple of 64, or all that are left.
    pub fn split_off(&mut self, rows: usize) -> Self {
        let words = rows.div_ceil(WORD);
        Self {
            still: split_off_front(&mut self.still, words),
            asleep: split_off_front(&mut self.asleep, words),
            far_reaching: split_off_front(&mut self.far_reaching, words),
            on_trial: split_off_front(&mut self.on_trial, words),
            discs: self.discs.each_mut().map(|column| split_off_front(column, rows)),
            own: self.own.each_mut().map(|column| split_off_front(column, rows)),
            reach: self.reach,
            wake_map: self.wake_map,
        }
    }

    /// Wakes what has changed in a `strip` that starts at the row `first`.
    #[inline(always)]
    pub(in crate::step) fn check<L: Lanes>(&mut self, first: usize, strip: &Strip<'_>) -> Awake {
        let mut awake = Awake { indices: RowSet::default(), count: 0 };
        let len = strip.x.len();
        let whole = len / WORD * WORD;
        let uniform;
        let (radii, stride) = match strip.radii {
            Radii::Each(radii) => (radii, 1),
            Radii::Uniform(radius) => {
                uniform = [radius; WORD];
                (&uniform[..], 0)
            }
        };
        let word = |index: usize| Word {
            first: first + index,
            index,
            discs: [&strip.x[index..], &strip.y[index..], &radii[index * stride..]],
            velocities: [&strip.vx[index..], &strip.vy[index..]],
        };
        L::enter(inlined!(|| {
            for index in (0..whole).step_by(WORD) {
                awake.add(index, self.check_word::<L>(word(index).trimmed(WORD), &strip.own));
            }
        }));
        if whole < len {
            awake.add(whole, self.check_last_word(word(whole), &strip.own));
        }
        awake
    }

    #[inline(never)]
    fn check_last_word(&mut self, now: Word<'_>, own: &OwnValues<'_>) -> u64 {
        self.check_word::<f32>(now.trimmed(now.len()), own) & u64::MAX >> (WORD - now.len())
    }

    /// Returns the rows that are awake, of a word that fills whole vectors.
    #[inline(always)]
    fn check_word<L: Lanes>(&mut self, now: Word<'_>, own: &OwnValues<'_>) -> u64 {
        let Word { first, .. } = now;
        let (word, len) = (first / WORD, now.len());
        // Where nothing lies still, no more than the velocities is read.
        if self.still[word] == 0 && !now.has_any_still::<L>() {
            return u64::MAX;
        }
        let [x, y, radii] = &mut self.discs;
        let (x, y, radii) = (&mut x[first..][..len], &mut y[first..][..len], &mut radii[first..][..len]);
        let mut still = 0;
        let mut unchanged = 0;
        for at in (0..len).step_by(L::WIDTH) {
            let velocity = now.velocity_bits::<L>(at);
            let moved = difference_of_discs::<L>(load_discs(now.discs, at), load_discs([x, y, radii], at));
            still |= u64::from(L::bits(L::is_zero(velocity << 1))) << at;
            unchanged |= u64::from(L::bits(L::is_zero(velocity | moved))) << at;
        }
        let mut may_sleep = unchanged;
        if still & !unchanged != 0 {
            x.copy_from_slice(now.discs[0]);
            y.copy_from_slice(now.discs[1]);
            radii.copy_from_slice(now.discs[2]);
            may_sleep = rows_where::<L>(len, inlined!(|at| L::is_zero(now.velocity_bits::<L>(at))));
        }
        if own.any() {
            unchanged &= self.update_own::<L>(first..first + len, own, now.index, still);
        }
        if let Some(map) = self.wake_map {
            unchanged &= !self.far_reaching[word];
            let [x, y, _] = now.discs;
            if may_sleep & rows_where::<L>(len, inlined!(|at| map.is_within(load_points::<L>([x, y], at)))) != 0 {
                may_sleep &= !rows_where::<L>(len, inlined!(|at| map.wakes(load_points::<L>([x, y], at))));
            }
        }
        let asleep = self.asleep[word] & may_sleep & unchanged;
        self.still[word] = still;
        self.asleep[word] = asleep;
        self.far_reaching[word] &= asleep;
        self.on_trial[word] = may_sleep & !asleep;
        !asleep
    }

    /// Remembers the `own` values of those `rows` of a word that are `still`, and start at an `index` of their strip. Returns the rows that had the same bits
    /// before.
    #[inline(always)]
    fn update_own<L: Lanes>(&mut self, rows: Range<usize>, own: &OwnValues<'_>, index: usize, still: u64) -> u64 {
        let mut unchanged = u64::MAX;
        for (before, now) in self.own.iter_mut().zip(own.columns()) {
            let Some(now) = now else { continue };
            let (before, now) = (&mut before[rows.clone()], &now[index..][..rows.len()]);
            let same = rows_where::<L>(
                rows.len(),
                inlined!(|at| L::is_zero(difference(L::load(&now[at..]), L::load(&before[at..])))),
            );
            if still & !same != 0 {
                before.copy_from_slice(now);
            }
            unchanged &= same;
        }
        unchanged
    }

    /// A bit for each row. Those that have been checked keep theirs until they are settled.
    #[inline(always)]
    pub(in crate::step) fn asleep(&self) -> &[u64] {
        self.asleep
    }

    /// Marks the `rows` in some `lanes` as far-reaching.
    #[inline(always)]
    pub(in crate::step) fn reach_far<I: Ints>(&mut self, lanes: u32, rows: I) {
        let rows = rows.spill();
        for row in set_bits(lanes).map(|lane| rows[lane] as usize) {
            self.far_reaching[row / WORD] |= 1 << (row % WORD);
        }
    }

    /// After the step, finds the rows that have stayed still, and puts to sleep those that have passed their trial.
    #[inline(never)]
    pub(in crate::step) fn settle<L: Lanes>(
        &mut self,
        particles: &Columns<'_>,
        settings: &Settings<'_>,
        reports: &Reports<'_>,
    ) {
        reports.rows().for_each(|row| self.on_trial[row / WORD] &= !(1 << (row % WORD)));
        let whole = particles.len() / WORD * WORD;
        L::enter(inlined!(|| {
            for first in (0..whole).step_by(WORD) {
                self.settle_word::<L>(first, particles, settings);
            }
        }));
        if whole < particles.len() {
            self.settle_word::<f32>(whole, particles, settings);
        }
    }

    #[inline(always)]
    fn settle_word<L: Lanes>(&mut self, first: usize, particles: &Columns<'_>, settings: &Settings<'_>) {
        let word = first / WORD;
        let stepped = self.still[word] & !self.asleep[word];
        if stepped == 0 {
            return;
        }
        let (mut stayed, mut has_same_bits, mut is_within_reach) = (0, 0, 0);
        let mut left = stepped;
        while left != 0 {
            let at = left.trailing_zeros() as usize / L::WIDTH * L::WIDTH;
            left &= !(u64::from(L::first_lanes(L::WIDTH)) << at);
            let rows = RowVector::<L>::starting_at(first + at);
            let (state @ State { disc, velocity }, rules) = (particles.gather(rows), &settings.rules(rows));
            let [x, y, radii] = &self.discs;
            let is_there = L::is_zero(difference_of_discs(disc, load_discs([x, y, radii], first + at)))
                & Flight::start(state, rules).is_valid();
            stayed |= u64::from(L::bits(is_there & velocity.is_zero())) << at;
            has_same_bits |= u64::from(L::bits(is_there & L::is_zero(velocity_bits(velocity)))) << at;
            is_within_reach |= u64::from(L::bits(reach(disc, rules).le(L::splat(self.reach)))) << at;
        }
        self.still[word] &= stayed | !stepped;
        self.far_reaching[word] |= stepped & !is_within_reach;
        let unproven = if self.wake_map.is_some() { self.far_reaching[word] } else { 0 };
        self.asleep[word] |= self.on_trial[word] & stepped & has_same_bits & !unproven;
    }
}

/// The particles of a strip that are awake.
pub(in crate::step) struct Awake {
    pub indices: RowSet,
    pub count: usize,
}

impl Awake {
    #[inline(always)]
    fn add(&mut self, at: usize, word: u64) {
        self.indices.set_word(at, word);
        self.count += word.count_ones() as usize;
    }
}

/// The particles of a word, before their step.
#[derive(Clone, Copy)]
struct Word<'a> {
    /// The row of the first, and its index in the strip.
    first: usize,
    index: usize,
    /// `[x, y, radius]`
    discs: [&'a [f32]; 3],
    velocities: [&'a [f32]; 2],
}

impl Word<'_> {
    #[inline(always)]
    fn len(&self) -> usize {
        self.discs[0].len()
    }

    /// The same, in a form from which the compiler can see that each column has the length `len`.
    #[inline(always)]
    fn trimmed(self, len: usize) -> Self {
        let Self { first, index, discs: [x, y, radii], velocities: [vx, vy] } = self;
        Self { first, index, discs: [&x[..len], &y[..len], &radii[..len]], velocities: [&vx[..len], &vy[..len]] }
    }

    #[inline(always)]
    fn velocity_bits<L: Lanes>(&self, at: usize) -> L::Ints {
        velocity_bits(load_points::<L>(self.velocities, at))
    }

    #[inline(always)]
    fn has_any_still<L: Lanes>(&self) -> bool {
        let mut least = L::Ints::splat(u32::MAX);
        for at in (0..self.len()).step_by(L::WIDTH) {
            least = least.lesser(self.velocity_bits::<L>(at) << 1);
        }
        L::any(L::is_zero(least))
    }
}

impl<L: Lanes> Flight<L> {
    /// Where this flight of a still particle is within the [`reach`] from where the one `before` began.
    #[inline(always)]
    pub fn is_within_reach(&self, before: &Self, rules: &Rules<L>) -> L::Mask {
        (self.cast.disc.center - before.cast.disc.center).is_zero()
            & self.cast.velocity.max_norm().le(fastest_flight(rules))
    }
}

/// How far from its centre a collider can matter to a still particle that is not far-reaching.
#[inline(always)]
pub(super) fn reach<L: Lanes>(disc: Disc<L>, rules: &Rules<L>) -> L {
    WakeMap::reach(disc, fastest_flight(rules).times(rules.dt))
}

#[inline(always)]
fn fastest_flight<L: Lanes>(rules: &Rules<L>) -> L {
    rules.pull.taxicab_norm().times(MAX_FLIGHT_IN_PULLS)
}

/// A bit for each of `len` rows that passes a `test`, which takes the first row of a vector.
#[inline(always)]
fn rows_where<L: Lanes>(len: usize, test: impl Fn(usize) -> L::Mask) -> u64 {
    let mut rows = 0;
    for at in (0..len).step_by(L::WIDTH) {
        rows |= u64::from(L::bits(test(at))) << at;
    }
    rows
}

/// Zero only for a velocity of +0, and zero but for the top bit for any that is zero.
///
/// A step may change the sign of a zero. So only a velocity of +0 sleeps, and its bits need not be remembered.
#[inline(always)]
fn velocity_bits<L: Lanes>(velocity: Vec2<L>) -> L::Ints {
    velocity.x.to_bits() | velocity.y.to_bits()
}

#[inline(always)]
fn load_points<L: Lanes>([x, y]: [&[f32]; 2], at: usize) -> Vec2<L> {
    Vec2::new(L::load(&x[at..]), L::load(&y[at..]))
}

#[inline(always)]
fn load_discs<L: Lanes>([x, y, radii]: [&[f32]; 3], at: usize) -> Disc<L> {
    Disc { center: load_points([x, y], at), radius: L::load(&radii[at..]) }
}

#[inline(always)]
fn difference_of_discs<L: Lanes>(a: Disc<L>, b: Disc<L>) -> L::Ints {
    difference(a.center.x, b.center.x) | difference(a.center.y, b.center.y) | difference(a.radius, b.radius)
}

/// Zero only where two floats have the same bits.
#[inline(always)]
fn difference<L: Lanes>(a: L, b: L) -> L::Ints {
    a.to_bits() - b.to_bits()
}
