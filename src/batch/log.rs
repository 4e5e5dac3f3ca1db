//! Putting a step's impacts in order: by circle, then as they happen.

use alloc::vec::Vec;

use bytemuck::Zeroable;

use crate::{Error, Impact, memory};

/// The impacts of a step. They are found round by round, and each round is merged into its tile's part of the output.
pub(super) struct Log<'a> {
    /// `None` if the caller wants no impacts, or once the list could not grow.
    out: Option<&'a mut Vec<Impact>>,
    result: Result<(), Error>,
    tile_start: usize,
}

impl<'a> Log<'a> {
    pub fn new(out: Option<&'a mut Vec<Impact>>) -> Self {
        Self { out, result: Ok(()), tile_start: 0 }
    }

    pub fn start_tile(&mut self) {
        self.tile_start = self.out.as_ref().map_or(0, |out| out.len());
    }

    /// The impacts so far, if they are wanted.
    pub fn impacts(&self) -> Option<&[Impact]> {
        self.out.as_deref().map(Vec::as_slice)
    }

    /// Adds those of a round's impacts, whose circles ascend, that are at least as fast as `slowest`.
    #[inline]
    pub fn add_round(
        &mut self,
        impacts: impl DoubleEndedIterator<Item = Impact> + ExactSizeIterator + Clone,
        slowest: f32,
    ) {
        let Some(out) = &mut self.out else { return };
        let (reported, earlier) = (impacts.clone().filter(|impact| impact.speed >= slowest), out.len());
        let (count, all) = if slowest > 0.0 { (reported.clone().count(), false) } else { (impacts.len(), true) };
        if let Err(error) = memory::reserve(out, count) {
            (self.out, self.result) = (None, Err(error));
        } else if earlier == self.tile_start && all {
            // The usual case, in which the length is known and nothing has to move.
            out.extend(impacts);
        } else if count > 0 {
            out.resize(earlier + count, Impact::zeroed());
            merge_from_back(&mut out[self.tile_start..], earlier - self.tile_start, reported);
        }
    }

    pub fn finish(self) -> Result<(), Error> {
        self.result
    }
}

/// `all` is `earlier` sorted impacts and then room for the `later` ones, which go last among those of their circle.
#[inline]
fn merge_from_back(all: &mut [Impact], mut earlier: usize, later: impl DoubleEndedIterator<Item = Impact>) {
    let mut end = all.len();
    for impact in later.rev() {
        while earlier > 0 && all[earlier - 1].circle > impact.circle {
            (earlier, end) = (earlier - 1, end - 1);
            all[end] = all[earlier];
        }
        end -= 1;
        all[end] = impact;
    }
}
