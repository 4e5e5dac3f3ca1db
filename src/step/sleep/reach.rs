//! The *reach* of the sleepers: how far from their centres a collider can matter to them.
//!
//! One reach serves all the rows, so that the wake map tests only centres. A row that may need more is far-reaching.

use core::num::Wrapping;

use super::Sleep;
use super::rows::WORD;
use crate::geometry::Disc;
use crate::index::WakeMap;
use crate::lanes::Lanes;
use crate::memory::ShortList;
use crate::step::flight::Flight;
use crate::step::particles::RowVector;
use crate::step::{Rules, Settings};

/// A particle in a wedge is handed from side to side without moving. Each of those flights may be so many times as
/// fast as the pull of a step, or else the particle is far-reaching. A slide is half as fast as the pull, and a belt
/// adds that much for each unit of friction.
const MAX_FLIGHT_IN_PULLS: f32 = 2.0;
/// How many still rows are looked at to choose the reach.
const SAMPLES: usize = 16;
/// The reach is so many times that of the sample, as other rows may be larger.
const REACH_HEADROOM: f32 = 2.0;
/// A smaller reach wakes every row. So it is taken only if the old one is so many times that of the sample.
const MAX_REACH_EXCESS: f32 = 16.0;

impl Sleep {
    /// Fits the reach to the rows that lie still, and wakes those whose proof that changes.
    pub(super) fn choose_reach(&mut self, settings: &Settings<'_>) {
        let Some(usual) = self.usual_reach(settings) else { return };
        if usual > self.reach {
            self.asleep.and_not(&self.far_reaching);
        } else if usual * MAX_REACH_EXCESS < self.reach {
            self.asleep.clear();
        } else {
            return;
        }
        self.reach = usual * REACH_HEADROOM;
    }

    /// A reach that nearly all the still rows are within. The largest of the samples is left out, or one boulder would
    /// keep awake all the dust that is near a mover.
    fn usual_reach(&self, settings: &Settings<'_>) -> Option<f32> {
        let [x, y, radii] = &self.discs;
        let share = self.still.words().len().div_ceil(SAMPLES).max(1);
        let mut reaches = ShortList::<f32, SAMPLES>::default();
        for (first, words) in (0..).step_by(share).zip(self.still.words().chunks(share)) {
            let row = (first..).zip(words).find(|(_, word)| **word != 0);
            let row = row.map(|(at, word)| at * WORD + word.trailing_zeros() as usize).filter(|&row| row < x.len());
            if let Some(row) = row {
                let disc = Disc::new(x[row], y[row], radii[row]);
                reaches.push(reach(disc, &settings.rules(RowVector::any(Wrapping(row as u32)))));
            }
        }
        reaches.sort_unstable_by(|a, b| b.total_cmp(a));
        reaches.get(1).or(reaches.first()).copied()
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
