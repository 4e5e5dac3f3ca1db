//! The order of the passes, each slower than the last and for fewer particles.
//!
//! The few particles that a pass leaves wait for those of later strips, so that every pass runs on full vectors. They
//! all wait in one list, those for the general path first and the survivors of the cull last.

use super::context::Context;
use super::cull::{FirstPass, cull};
use super::{bounce_loop, buried, general};
use crate::lanes::Lanes;
use crate::pipeline::work::{self, Work};
use crate::pipeline::{RowList, STRIP, runs};

/// Where the rows that wait for each pass of the bounce loop start in the list.
#[derive(Default)]
struct Backlog {
    thorough: usize,
    quick: usize,
}

/// Steps all the particles of a run. If they are `out_of_cache`, the cull fetches each strip ahead: the passes take
/// turns at the columns, so the processor does not do that by itself.
pub(super) fn step_run<L: Lanes>(
    context: &mut Context<'_, '_, '_>,
    first_pass: &mut FirstPass<'_>,
    out_of_cache: bool,
) {
    let len = context.particles.len();
    if !context.rules.fast_paths {
        return runs(0..len, STRIP).for_each(|rows| {
            context.pending.push_all(rows);
            last_pass::<L::Rare>(context);
        });
    }
    // A vector that straddles two cache lines is slower to load and to store.
    let first = if len > 4 * STRIP { context.particles.rows_until_aligned::<L>(0) } else { 0 };
    let mut backlog = Backlog::default();
    if first > 0 {
        cull::<L>(context, first_pass, 0..first, None);
    }
    for rows in runs(first..len, STRIP) {
        backlog.work_off::<L>(context, RowList::BACKLOG);
        let upcoming = out_of_cache.then(|| context.particles.addresses(rows.end));
        cull::<L>(context, first_pass, rows, upcoming);
    }
    backlog.work_off::<L>(context, 0);
}

impl Backlog {
    /// Runs each pass for which more than `allowed` rows wait.
    #[inline]
    fn work_off<L: Lanes>(&mut self, context: &mut Context<'_, '_, '_>, allowed: usize) {
        if context.pending.len() - self.quick > allowed {
            work::count(Work::Survivor, context.pending.len() - self.quick);
            bounce_loop::quick::<L>(context, self.quick);
            self.quick = context.pending.len();
        }
        // A pass can have too many rows only if the one before has just run, so no other rows follow its own.
        if self.quick - self.thorough > allowed {
            work::count(Work::Thorough, self.quick - self.thorough);
            context.log.start_late();
            bounce_loop::thorough::<L::Rare>(context, self.thorough);
            context.log.end_late();
            self.quick = context.pending.len();
            self.thorough = self.quick;
        }
        if self.thorough > allowed {
            last_pass::<L::Rare>(context);
            *self = Self::default();
        }
    }
}

/// Finishes every pending particle.
#[inline(never)]
fn last_pass<L: Lanes>(context: &mut Context<'_, '_, '_>) {
    if context.rules.fast_paths {
        buried::stop_buried::<L>(context);
    }
    work::count(Work::General, context.pending.len());
    if context.pending.len() > 0 {
        context.log.start_late();
        general::step::<L>(context);
        context.log.end_late();
    }
}
