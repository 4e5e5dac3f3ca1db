//! The rows of a [`Sleep`] as a step borrows them, to split among its threads and its runs.

use super::Sleep;
use crate::Error;
use crate::index::WakeMap;
use crate::lanes::{Ints, set_bits};
use crate::memory::split_off_front;

/// The rows that one word of a mask has.
pub(super) const WORD: usize = 64;

/// Some rows of a [`Sleep`], which has the meaning of each field. They start at a whole word.
pub(crate) struct SleepRows<'a> {
    pub(super) still: &'a mut [u64],
    pub(super) asleep: &'a mut [u64],
    pub(super) far_reaching: &'a mut [u64],
    pub(super) on_trial: &'a mut [u64],
    pub(super) discs: [&'a mut [f32]; 3],
    pub(super) own: [&'a mut [f32]; 4],
    pub(super) reach: f32,
    /// `None` if nothing in the level has changed, and nothing moves.
    pub(super) wake_map: Option<&'a WakeMap>,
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
    #[inline(never)]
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
}
