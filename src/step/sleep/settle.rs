//! After a step, finding the rows that have stayed still, and putting to sleep those that have passed their trial.

use super::bits::{difference_of_discs, load_discs, vectors_with, velocity_bits};
use super::reach::reach;
use super::rows::{SleepRows, WORD};
use crate::lanes::{Lanes, inlined};
use crate::step::Settings;
use crate::step::particles::{Columns, RowVector, State};
use crate::step::reports::Reports;
use crate::step::vector_rules::VectorRules;

impl SleepRows<'_> {
    /// A row that has a record in the `reports` would have it in the next step too, so it stays awake.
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
            let rules = &mut VectorRules::new(settings);
            for first in (0..whole).step_by(WORD) {
                self.settle_word::<L>(first, particles, rules);
            }
        }));
        if whole < particles.len() {
            self.settle_word::<f32>(whole, particles, &mut VectorRules::new(settings));
        }
    }

    #[inline(always)]
    fn settle_word<L: Lanes>(&mut self, first: usize, particles: &Columns<'_>, rules: &mut VectorRules<'_, L, 1>) {
        let word = first / WORD;
        let stepped = self.still[word] & !self.asleep[word];
        if stepped == 0 {
            return;
        }
        let (mut stayed, mut has_same_bits, mut is_within_reach) = (0, 0, 0);
        for at in vectors_with::<L>(stepped) {
            let rows = RowVector::<L>::starting_at(first + at);
            rules.fetch(1, inlined!(|_| rows));
            let (State { disc, velocity }, rules) = (particles.gather(rows), rules.of(0));
            let [x, y, radii] = &self.discs;
            // With no velocity, these are all that can make a particle invalid.
            let is_valid = disc.valid() & rules.pull.has_finite_norm();
            let before = load_discs::<L>([x, y, radii], first + at);
            let stays = is_valid & velocity.is_zero() & (disc.center - before.center).is_zero();
            let is_same = L::is_zero(difference_of_discs(disc, before) | velocity_bits(velocity));
            stayed |= u64::from(L::bits(stays)) << at;
            has_same_bits |= u64::from(L::bits(stays & is_same)) << at;
            is_within_reach |= u64::from(L::bits(reach(disc, rules).le(L::splat(self.reach)))) << at;
        }
        self.still[word] &= stayed | !stepped;
        self.far_reaching[word] |= stepped & !is_within_reach;
        let unproven = if self.wake_map.is_some() { self.far_reaching[word] } else { 0 };
        self.asleep[word] |= self.on_trial[word] & stepped & has_same_bits & !unproven;
    }
}
