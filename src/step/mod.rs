//! A whole step: fly, bounce, slide and rest.
//!
//! [`general`] is the definition of the result, and can step any particle. But it moves each through lists, so few get
//! there. The [`cull`] finishes those that meet nothing or [`rest`], and the [`bounce_loop`] nearly all the others.
//!
//! A pass that cannot prove its result leaves the particle untouched, and all use the formulas of [`bounce`], so the
//! bits never depend on the path.

mod arrival;
mod bounce;
mod bounce_loop;
mod buried;
mod candidate;
mod context;
mod cull;
mod faces;
mod first_impact;
mod flight;
mod general;
mod history;
mod narrow;
mod particles;
mod passes;
mod push_out;
mod rest;
mod ride;
mod rules;
mod step_up;
mod still_list;
mod strip;
mod two_contacts;

use alloc::vec::Vec;

use crate::index::Scene;
use crate::lanes::{Kernel, Lanes};
use crate::pipeline::{Log, RowList, Scratch};
use crate::{Error, Impact};
use context::Context;
use cull::FirstPass;

pub use particles::Columns;
pub(crate) use particles::Motions;
pub(crate) use rules::Rules;

/// Something to do to each run of a batch's particles, in order.
pub(crate) type EachRun<'a> = &'a mut dyn FnMut(&mut Columns<'_>);

/// So many particles take 5 MiB. Fetching ahead gains 10 to 20% on a million, and costs 4% on those that are in cache.
const OUT_OF_CACHE: usize = 1 << 18;

/// Steps the runs that `particles` gives, the first of which starts at row `first` of the `rows` of the call.
pub(crate) struct StepKernel<'a> {
    pub particles: &'a mut dyn FnMut(EachRun<'_>),
    pub first: usize,
    pub rows: usize,
    pub scene: &'a Scene<'a>,
    pub rules: &'a Rules,
    pub out: Option<&'a mut Vec<Impact>>,
}

impl Kernel for StepKernel<'_> {
    type Output = Result<(), Error>;

    fn run<L: Lanes>(self) -> Self::Output {
        Scratch::with::<L, _>(self.rows, |mut scratch, list| self.step::<L>(&mut FirstPass::new(&mut scratch), list))
    }
}

impl StepKernel<'_> {
    /// The `list` is the space for the pending rows.
    #[inline(never)]
    fn step<L: Lanes>(self, first_pass: &mut FirstPass<'_>, list: &mut [u32]) -> Result<(), Error> {
        let Self { particles, first, rows, scene, rules, out } = self;
        let mut log = Log::new(out, first);
        let mut sealed = None;
        particles(&mut |particles| {
            let pending = RowList::new(list);
            let context = &mut Context { scene, rules, particles, pending, log: &mut log, sealed: &mut sealed };
            passes::step_run::<L>(context, first_pass, rows >= OUT_OF_CACHE);
            log.skip_rows(particles.len());
        });
        log.finish()
    }
}
