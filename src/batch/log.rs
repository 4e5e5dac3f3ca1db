//! Putting a step's impacts in order: by circle, then as they happen.

use alloc::vec::Vec;

use bytemuck::Zeroable;

use crate::index::TILE;
use crate::{Error, Impact, memory};

/// The impacts of a step. They are found round by round, and each round is merged into its tile's part of the output.
pub(super) struct Log<'a> {
    /// `None` if the caller wants no impacts, or once the list could not grow.
    out: Option<&'a mut Vec<Impact>>,
    result: Result<(), Error>,
    tile_start: usize,
    round: [Impact; TILE],
    len: usize,
}

impl<'a> Log<'a> {
    #[inline(always)]
    pub fn new(out: Option<&'a mut Vec<Impact>>) -> Self {
        Self { out, result: Ok(()), tile_start: 0, round: [Impact::zeroed(); TILE], len: 0 }
    }

    pub fn start_tile(&mut self) {
        self.tile_start = self.out.as_ref().map_or(0, |out| out.len());
    }

    /// Rows must ascend within a round.
    #[inline(always)]
    pub fn push_if(&mut self, keep: bool, impact: Impact) {
        self.round[self.len % TILE] = impact;
        self.len += usize::from(keep);
    }

    /// `circle` turns the rows that the round's impacts were pushed with into ids.
    #[inline]
    pub fn end_round(&mut self, circle: impl Fn(u32) -> u32) {
        let round = &mut self.round[..core::mem::take(&mut self.len)];
        let Some(out) = &mut self.out else { return };
        if let Err(error) = memory::reserve(out, round.len()) {
            (self.out, self.result) = (None, Err(error));
            return;
        }
        round.iter_mut().for_each(|impact| impact.circle = circle(impact.circle));
        out.extend_from_slice(round);
        merge_from_back(&mut out[self.tile_start..], round);
    }

    pub fn finish(self) -> Result<(), Error> {
        self.result
    }
}

/// `all` is sorted impacts followed by a copy of the sorted `later` ones. Sorts it, with the later ones last among
/// those of a circle.
fn merge_from_back(all: &mut [Impact], later: &[Impact]) {
    let (mut earlier, mut left) = (all.len() - later.len(), later.len());
    if earlier == 0 {
        return;
    }
    while left > 0 {
        let place = earlier + left - 1;
        if earlier > 0 && all[earlier - 1].circle > later[left - 1].circle {
            earlier -= 1;
            all[place] = all[earlier];
        } else {
            left -= 1;
            all[place] = later[left];
        }
    }
}
