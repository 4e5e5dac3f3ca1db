//! The impacts and the impulses of the substeps, on their way to becoming those of one step.

use alloc::vec::Vec;

use crate::pipeline::{CountingSort, Record};
use crate::step::Lists;
use crate::{Error, Impact, Impulse, memory};

#[derive(Default)]
pub(super) struct Records {
    /// Those of every substep so far, in turn.
    impacts: Vec<Impact>,
    impulses: Vec<Impulse>,
    /// How many of each name rows. The others still name slots.
    named: [usize; 2],
    /// The rows that have halted, and stay as they are for the rest of the step.
    pub halted: Vec<u32>,
    starts: Vec<u32>,
}

impl Records {
    pub fn clear(&mut self) {
        self.impacts.clear();
        self.impulses.clear();
        self.halted.clear();
        self.named = [0; 2];
    }

    /// Where a substep adds to what the caller has `asked` for. If particles `may_halt`, their impacts tell which do.
    pub fn lists(&mut self, asked: &Lists<'_>, may_halt: bool) -> Lists<'_> {
        Lists {
            impacts: (asked.impacts.is_some() || may_halt).then_some(&mut self.impacts),
            impulses: asked.impulses.is_some().then_some(&mut self.impulses),
            layers: asked.layers,
        }
    }

    /// Gives the records of a substep the `rows` of their slots, and the times of a step of `dt` in which it began at
    /// `start`. The particles halt at each collider that `halts`.
    pub fn end_substep(&mut self, rows: &[u32], start: f32, dt: f32, halts: impl Fn(u32) -> bool) -> Result<(), Error> {
        for impact in &mut self.impacts[self.named[0]..] {
            impact.circle = rows[impact.circle as usize];
            impact.time = (start + impact.time).min(dt);
            if halts(impact.rect) {
                memory::reserve(&mut self.halted, 1)?;
                self.halted.push(impact.circle);
            }
        }
        self.impulses[self.named[1]..].iter_mut().for_each(|impulse| impulse.circle = rows[impulse.circle as usize]);
        self.named = [self.impacts.len(), self.impulses.len()];
        Ok(())
    }

    /// Replaces the caller's `lists`, for a batch of so many `rows`.
    pub fn hand_over(&mut self, rows: usize, lists: &mut Lists<'_>) -> Result<(), Error> {
        lists.impacts.iter_mut().try_for_each(|out| sort_by_row(&self.impacts, rows, &mut self.starts, out))?;
        lists.impulses.iter_mut().try_for_each(|out| sort_by_row(&self.impulses, rows, &mut self.starts, out))
    }
}

/// A counting sort, which keeps the records of a row in the order of time.
fn sort_by_row<R: Record + Default>(
    records: &[R],
    rows: usize,
    starts: &mut Vec<u32>,
    out: &mut Vec<R>,
) -> Result<(), Error> {
    u32::try_from(records.len()).map_err(|_| Error::OutOfMemory)?;
    memory::resize(out, records.len())?;
    memory::resize(starts, rows)?;
    CountingSort::new(starts, records.iter().map(R::circle), 0).place(
        records.len(),
        |at| records[at].circle(),
        |at| records[at],
        out,
    );
    Ok(())
}
