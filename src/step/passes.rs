//! The order of the passes, each slower than the last and for fewer particles.
//!
//! The few particles that a pass leaves wait for those of later strips, so that every pass runs on full vectors. They
//! all wait in one list, those for the general path first and the survivors of the cull last.

use super::context::Context;
use super::cull::{FirstPass, Source, cull};
use super::packed::Packed;
use super::sleep::Awake;
use super::strip::Strip;
use super::{Settings, bounce_loop, buried, general};
use crate::lanes::{Ints, Lanes};
use crate::pipeline::work::{self, Work};
use crate::pipeline::{RowList, STRIP, runs};

/// A strip in which at least this many rows in a hundred are awake is culled where it lies. Packing those rows and
/// putting them back would take longer than to cull the sleepers too.
const MIN_AWAKE_IN_PLACE: usize = 65;

/// Where the rows that wait for each pass of the bounce loop start in the list.
#[derive(Default)]
struct Backlog {
    thorough: usize,
    quick: usize,
}

/// How many rows may go on waiting for the quick pass, and for each later one.
#[derive(Clone, Copy)]
struct Allowance {
    quick: usize,
    later: usize,
}

impl Allowance {
    const FULL: Self = Self { quick: RowList::QUICK_BACKLOG, later: RowList::BACKLOG };
    const NONE: Self = Self { quick: 0, later: 0 };
}

/// Steps all the particles of a run. If they are `out_of_cache`, the cull fetches each strip ahead: the passes take
/// turns at the columns, so the processor does not do that by itself.
pub(super) fn step_run<L: Lanes>(
    context: &mut Context<'_, '_, '_>,
    first_pass: &mut FirstPass<'_>,
    out_of_cache: bool,
) {
    if context.sleep.is_some() {
        return step_awake::<L>(context, first_pass, out_of_cache);
    }
    let len = context.particles.len();
    // A vector that straddles two cache lines is slower to load and to store.
    let first = if len > 4 * STRIP { context.particles.rows_until_aligned::<L>(0) } else { 0 };
    let mut backlog = Backlog::default();
    if first > 0 {
        backlog.add::<L>(context, first_pass, Source::InPlace { rows: 0..first, awake: None, fetch_ahead: false });
    }
    for rows in runs(first..len, STRIP) {
        backlog.add::<L>(context, first_pass, Source::InPlace { rows, awake: None, fetch_ahead: out_of_cache });
    }
    backlog.work_off::<L>(context, first_pass, Allowance::NONE);
}

/// The same for the particles that do not sleep. Where those are few, they are packed into strips of their own.
#[inline(never)]
fn step_awake<L: Lanes>(context: &mut Context<'_, '_, '_>, first_pass: &mut FirstPass<'_>, out_of_cache: bool) {
    let mut backlog = Backlog::default();
    let Settings { ref own, fast_paths, .. } = *context.settings;
    let packed = &mut Packed::new();
    let awake = &mut Awake::default();
    for rows in runs(0..context.particles.len(), STRIP) {
        let Some(sleep) = &mut context.sleep else { return };
        let strip = &Strip::take::<L>(context.particles, rows.clone(), &mut first_pass.staging);
        sleep.check::<L>(rows.start, strip, own, awake);
        work::count(Work::Asleep, rows.len() - awake.count);
        if awake.count * 100 >= rows.len() * MIN_AWAKE_IN_PLACE || !fast_paths {
            backlog.add_packed::<L>(context, first_pass, packed);
            let awake = (awake.count < rows.len()).then_some(&awake.indices);
            backlog.add::<L>(context, first_pass, Source::InPlace { rows, awake, fetch_ahead: out_of_cache });
        } else if packed.len() + awake.count <= STRIP {
            packed.push::<L>(rows.start, strip, own, awake);
        } else {
            backlog.add_packed::<L>(context, first_pass, packed);
            let strip = &Strip::take::<L>(context.particles, rows.clone(), &mut first_pass.staging);
            packed.push::<L>(rows.start, strip, own, awake);
        }
    }
    backlog.add_packed::<L>(context, first_pass, packed);
    backlog.work_off::<L>(context, first_pass, Allowance::NONE);
    if let Context { sleep: Some(sleep), particles, settings, reports, .. } = context {
        sleep.settle::<L::Rare>(particles, settings, reports);
    }
}

impl Backlog {
    /// Takes a strip through the first pass.
    #[inline]
    fn add<L: Lanes>(&mut self, context: &mut Context<'_, '_, '_>, first_pass: &mut FirstPass<'_>, source: Source<'_>) {
        if let (false, Source::InPlace { rows, .. }) = (context.settings.fast_paths, &source) {
            rows.clone().for_each(|row| context.pending.push_lanes(1, <f32 as Lanes>::Ints::ramp(row)));
            return last_pass::<L::Rare>(context);
        }
        if context.pending.len() - self.quick + first_pass.still() > Allowance::FULL.quick {
            self.work_off::<L>(context, first_pass, Allowance::FULL);
        }
        cull::<L>(context, first_pass, source);
    }

    /// The same for the `packed` rows, if there are any. They go back before a later pass can change them.
    #[inline]
    fn add_packed<L: Lanes>(
        &mut self,
        context: &mut Context<'_, '_, '_>,
        first_pass: &mut FirstPass<'_>,
        packed: &mut Packed,
    ) {
        if packed.len() > 0 {
            self.add::<L>(context, first_pass, Source::Packed(packed));
            let asleep = context.sleep.as_ref().map_or(&[][..], |sleep| sleep.asleep());
            packed.put_back::<L>(context.particles, asleep);
        }
    }

    /// Runs each pass for which more than `allowed` rows wait.
    #[inline]
    fn work_off<L: Lanes>(
        &mut self,
        context: &mut Context<'_, '_, '_>,
        first_pass: &mut FirstPass<'_>,
        allowed: Allowance,
    ) {
        // The still particles count as waiting for the quick pass. Those that do not rest go among its rows.
        if context.pending.len() - self.quick + first_pass.still() > allowed.quick {
            first_pass.test_for_rest::<L>(context);
        }
        if context.pending.len() - self.quick > allowed.quick {
            work::count(Work::Survivor, context.pending.len() - self.quick);
            // The test for rest may have listed the impulses of later rows.
            context.reports.impulses.start_late();
            bounce_loop::quick::<L>(context, self.quick);
            context.reports.end_late_impulses();
            self.quick = context.pending.len();
        }
        // A pass can have too many rows only if the one before has just run, so no other rows follow its own.
        if self.quick - self.thorough > allowed.later {
            work::count(Work::Thorough, self.quick - self.thorough);
            context.reports.start_late();
            bounce_loop::thorough::<L::Rare>(context, self.thorough);
            context.reports.end_late();
            self.quick = context.pending.len();
            self.thorough = self.quick;
        }
        if self.thorough > allowed.later {
            last_pass::<L::Rare>(context);
            *self = Self::default();
        }
    }
}

/// Finishes every pending particle.
#[inline(never)]
fn last_pass<L: Lanes>(context: &mut Context<'_, '_, '_>) {
    if context.settings.fast_paths {
        buried::stop_buried::<L>(context);
    }
    work::count(Work::General, context.pending.len());
    if context.pending.len() > 0 {
        context.reports.start_late();
        general::step::<L>(context);
        context.reports.end_late();
    }
}
