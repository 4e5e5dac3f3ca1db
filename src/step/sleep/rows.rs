//! What a step does to the rows of a [`Sleep`]. It checks them before the passes, and settles them after.
//!
//! Both work on a *word* of 64 rows at a time.

use super::Sleep;
use crate::Error;
use crate::geometry::{Disc, Vec2};
use crate::index::{Steps, WakeMap};
use crate::lanes::{Ints, Lanes, inlined, set_bits};
use crate::memory::split_off_front;
use crate::pipeline::RowSet;
use crate::shapes::Radii;
use crate::step::flight::Flight;
use crate::step::particles::{Columns, RowVector};
use crate::step::reports::Reports;
use crate::step::{Rules, Settings};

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
            wake_map: self.wake_map,
        }
    }

    /// Wakes what has changed in a `strip` that starts at the row `first`. Returns the indices that are awake.
    #[inline(always)]
    pub(in crate::step) fn check<L: Lanes>(
        &mut self,
        first: usize,
        strip: &Steps<'_>,
        settings: &Settings<'_>,
    ) -> RowSet {
        let mut awake = RowSet::default();
        let whole = strip.len() / WORD * WORD;
        L::enter(inlined!(|| {
            for at in (0..whole).step_by(WORD) {
                awake.set_word(at, self.check_word::<L>(first + at, &strip.part(at..at + WORD), settings));
            }
        }));
        if whole < strip.len() {
            awake.set_word(whole, self.check_last_word(first + whole, &strip.part(whole..strip.len()), settings));
        }
        awake
    }

    #[inline(never)]
    fn check_last_word(&mut self, first: usize, now: &Steps<'_>, settings: &Settings<'_>) -> u64 {
        self.check_word::<f32>(first, now, settings) & u64::MAX >> (WORD - now.len())
    }

    /// The same for the word that starts at the row `first`, whose particles fill whole vectors.
    #[inline(always)]
    fn check_word<L: Lanes>(&mut self, first: usize, now: &Steps<'_>, settings: &Settings<'_>) -> u64 {
        let (word, len) = (first / WORD, now.len());
        let still = rows_where::<L>(len, inlined!(|at| now.start::<L>(at).1.is_zero()));
        self.still[word] = still;
        // The rows that may sleep: nothing in the level has come near them.
        let mut calm = 0;
        let mut unchanged = 0;
        if still != 0 {
            calm = rows_where::<L>(len, inlined!(|at| is_positive_zero(now.start::<L>(at).1)));
            unchanged = self.update::<L>(first, now, settings, still);
            if let Some(map) = self.wake_map {
                unchanged &= !self.far_reaching[word];
                calm &= !rows_where::<L>(
                    len,
                    inlined!(|at| {
                        let (disc, _) = now.start::<L>(at);
                        map.may_meet(disc.center, reach(disc, settings, RowVector::starting_at(first + at)))
                    }),
                );
            }
        }
        let asleep = self.asleep[word] & calm & unchanged;
        self.asleep[word] = asleep;
        self.far_reaching[word] &= asleep;
        self.on_trial[word] = calm & !asleep;
        !asleep
    }

    /// Remembers what the `still` rows of a word are `now`. Returns those that had the same bits before.
    #[inline(always)]
    fn update<L: Lanes>(&mut self, first: usize, now: &Steps<'_>, settings: &Settings<'_>, still: u64) -> u64 {
        let len = now.len();
        let [x, y, radii] = &mut self.discs;
        let (x, y, radii) = (&mut x[first..][..len], &mut y[first..][..len], &mut radii[first..][..len]);
        let mut unchanged =
            rows_where::<L>(len, inlined!(|at| has_same_bits(now.start::<L>(at).0, load_discs([x, y, radii], at))));
        if still & !unchanged != 0 {
            x.copy_from_slice(now.columns[0]);
            y.copy_from_slice(now.columns[1]);
            match now.radii {
                Radii::Each(now) => radii.copy_from_slice(now),
                Radii::Uniform(radius) => radii.fill(radius),
            }
        }
        if !settings.own.any() {
            return unchanged;
        }
        for (before, now) in self.own.iter_mut().zip(settings.own.columns()) {
            let Some(now) = now else { continue };
            let (before, now) = (&mut before[first..][..len], &now[first..][..len]);
            let same = rows_where::<L>(
                len,
                inlined!(|at| L::is_zero(difference(L::load(&now[at..]), L::load(&before[at..])))),
            );
            if still & !same != 0 {
                before.copy_from_slice(now);
            }
            unchanged &= same;
        }
        unchanged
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
        let mut stepped = self.still[word] & !self.asleep[word];
        let mut still = self.asleep[word];
        let mut same = 0;
        while stepped != 0 {
            let at = stepped.trailing_zeros() as usize / L::WIDTH * L::WIDTH;
            stepped &= !(u64::from(L::first_lanes(L::WIDTH)) << at);
            let rows = RowVector::<L>::starting_at(first + at);
            let state = particles.gather(rows);
            let [x, y, radii] = &self.discs;
            let stays = has_same_bits(state.disc, load_discs([x, y, radii], first + at))
                & Flight::start(state, &settings.rules(rows)).is_valid();
            still |= u64::from(L::bits(stays & state.velocity.is_zero())) << at;
            same |= u64::from(L::bits(stays & is_positive_zero(state.velocity))) << at;
        }
        self.still[word] &= still;
        let far_reaching = if self.wake_map.is_some() { self.far_reaching[word] } else { 0 };
        self.asleep[word] |= self.on_trial[word] & same & !far_reaching;
    }
}

impl<L: Lanes> Flight<L> {
    /// Where this flight of a still particle is within the [`reach`] from where the one `before` began.
    #[inline(always)]
    pub fn is_within_reach(&self, before: &Self, rules: &Rules<L>) -> L::Mask {
        (self.cast.disc.center - before.cast.disc.center).is_zero()
            & self.cast.velocity.max_norm().le(fastest_flight(rules.pull))
    }
}

/// How far from its centre a collider can matter to a still particle that is not far-reaching.
#[inline(always)]
pub(super) fn reach<L: Lanes>(disc: Disc<L>, settings: &Settings<'_>, rows: RowVector<L>) -> L {
    let pull = settings.gravity(rows).abs() * L::splat(settings.dt);
    WakeMap::reach(disc, fastest_flight(pull).times(settings.dt))
}

#[inline(always)]
fn fastest_flight<L: Lanes>(pull: Vec2<L>) -> L {
    pull.taxicab_norm().times(MAX_FLIGHT_IN_PULLS)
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

/// A step may change the sign of a zero. So only a velocity of +0 sleeps, and its bits need not be remembered.
#[inline(always)]
fn is_positive_zero<L: Lanes>(velocity: Vec2<L>) -> L::Mask {
    L::is_zero(velocity.x.to_bits() | velocity.y.to_bits())
}

#[inline(always)]
fn load_discs<L: Lanes>([x, y, radii]: [&[f32]; 3], at: usize) -> Disc<L> {
    Disc::new(L::load(&x[at..]), L::load(&y[at..]), L::load(&radii[at..]))
}

#[inline(always)]
fn has_same_bits<L: Lanes>(a: Disc<L>, b: Disc<L>) -> L::Mask {
    L::is_zero(difference(a.center.x, b.center.x) | difference(a.center.y, b.center.y) | difference(a.radius, b.radius))
}

/// Zero only where two floats have the same bits.
#[inline(always)]
fn difference<L: Lanes>(a: L, b: L) -> L::Ints {
    a.to_bits() - b.to_bits()
}
