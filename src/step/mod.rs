//! A whole step: fly, bounce, slide and rest.
//!
//! [`general`] is the definition of the result, and can step any particle. But it moves each through lists, so few get
//! there. The [`cull`] finishes those that meet nothing or [`rest`], and the [`bounce_loop`] nearly all the others.
//! Those that [`sleep`] go to no pass at all.
//!
//! A pass that cannot prove its result leaves the particle untouched, and all use the formulas of [`bounce`], so the
//! bits never depend on the path.

mod arrival;
mod bounce;
mod bounce_loop;
mod buried;
mod candidate;
mod classify;
mod context;
mod cull;
mod exchange;
mod faces;
mod first_impact;
mod flight;
mod general;
mod history;
mod joint;
mod narrow;
mod own_values;
mod packed;
mod particles;
mod passes;
mod push_out;
mod reports;
mod rest;
mod ride;
mod round;
mod rules;
mod screen;
mod settings;
mod sleep;
mod step_up;
mod still_list;
mod strip;
mod two_contacts;
mod vector_rules;

use crate::Error;
use crate::index::Scene;
use crate::lanes::{Kernel, Lanes};
use crate::pipeline::{RowList, Scratch};
use context::Context;
use cull::FirstPass;
use reports::Reports;
use rules::Rules;

pub(crate) use own_values::OwnValues;
pub use particles::Columns;
pub(crate) use particles::Motions;
pub(crate) use reports::Lists;
pub(crate) use settings::Settings;
pub use sleep::Sleep;
pub(crate) use sleep::{Conditions, SleepRows};

/// Something to do to each run of a batch's particles, in order. Every run but the last has a multiple of 64 rows.
pub(crate) type EachRun<'a> = &'a mut dyn FnMut(&mut Columns<'_>);

/// So many particles take 5 MiB. Fetching ahead gains 10 to 20% on a million, and costs 4% on those that are in cache.
const OUT_OF_CACHE: usize = 1 << 18;

/// Steps the runs that `particles` gives, the first of which starts at row `first` of the `rows` of the call.
pub(crate) struct StepKernel<'a, 'sleep> {
    pub particles: &'a mut dyn FnMut(EachRun<'_>),
    pub first: usize,
    pub rows: usize,
    pub scene: &'a Scene<'a>,
    pub settings: &'a Settings<'a>,
    /// From the row `first` on.
    pub sleep: Option<&'a mut SleepRows<'sleep>>,
    pub lists: Lists<'a>,
}

impl Kernel for StepKernel<'_, '_> {
    type Output = Result<(), Error>;

    fn run<L: Lanes>(self) -> Self::Output {
        Scratch::with::<L, _>(self.rows, |mut scratch, list| self.step::<L>(&mut FirstPass::new(&mut scratch), list))
    }
}

impl StepKernel<'_, '_> {
    /// The `list` is the space for the pending rows.
    #[inline(never)]
    fn step<L: Lanes>(self, first_pass: &mut FirstPass<'_>, list: &mut [u32]) -> Result<(), Error> {
        let Self { particles, mut first, rows, scene, settings, mut sleep, lists } = self;
        let mut reports = Reports::new(lists, first);
        let mut sealed = None;
        particles(&mut |particles| {
            let len = particles.len();
            let of_run;
            let settings = if settings.own.any() {
                of_run = settings.of_run(first..first + len);
                &of_run
            } else {
                settings
            };
            let mut sleep_of_run;
            let sleep = if let Some(sleep) = &mut sleep {
                sleep_of_run = sleep.split_off(len);
                Some(&mut sleep_of_run)
            } else {
                None
            };
            let context = &mut Context {
                scene,
                settings,
                particles,
                pending: RowList::new(list),
                reports: &mut reports,
                sleep,
                sealed: &mut sealed,
            };
            passes::step_run::<L>(context, first_pass, rows >= OUT_OF_CACHE);
            reports.skip_rows(len);
            first += len;
        });
        reports.finish()
    }
}
