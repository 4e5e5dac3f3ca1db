//! A whole step: fly, bounce, slide and rest.
//!
//! [`general`] is the definition of the result, and can step any particle. But it moves each through lists, so most
//! never get there: [`passes`] first tries those that keep a particle in its lane.
//!
//! A pass that cannot prove its result leaves the particle untouched, and all use the formulas of [`bounce`], so the bits
//! never depend on the path.

mod arrival;
mod bounce;
mod buried;
mod first_strike;
mod flight;
mod general;
mod history;
mod in_lane;
mod nearby;
mod particles;
mod passes;
mod push_out;
mod ride;
mod rules;
mod scattered;
mod step_up;
mod strip;
mod tiles;
mod two_contacts;

use alloc::vec::Vec;

use crate::index::{Scene, Uncharted};
use crate::lanes::{Kernel, Lanes};
use crate::pipeline::{Log, RowList};
use crate::{Error, Impact};
use in_lane::Context;
use passes::Mood;

pub use particles::Columns;
pub(crate) use particles::{MOST_INTERLEAVED, Motions};
pub(crate) use rules::Rules;

/// Something to do to each run of a batch's particles, in order.
pub(crate) type EachRun<'a> = &'a mut dyn FnMut(Columns<'_>);

/// So many particles take 5 MiB. Fetching ahead gains 10 to 20% on a million, and costs 4% on those that are in cache.
const OUT_OF_CACHE: usize = 1 << 18;

/// Steps the runs that `particles` gives, the first of which starts at row `first` of the `rows` of the call.
pub(crate) struct Step<'a> {
    pub particles: &'a mut dyn FnMut(EachRun<'_>),
    pub first: usize,
    pub rows: usize,
    pub scene: &'a Scene<'a>,
    pub rules: &'a Rules,
    pub out: Option<&'a mut Vec<Impact>>,
}

impl Kernel for Step<'_> {
    type Output = Result<(), Error>;

    fn run<L: Lanes>(self) -> Self::Output {
        let Self { particles, first, rows, scene, rules, out } = self;
        let (mut log, mut left, mut mood) = (Log::new(out, first), RowList::new(), Mood::Flying);
        let mut place = None;
        let (uncharted, mut sealed) = (Uncharted::of(scene, rows, &mut place), None);
        particles(&mut |mut particles| {
            let context = &mut Context {
                scene,
                uncharted,
                rules,
                particles: &mut particles,
                out_of_cache: rows >= OUT_OF_CACHE,
                left: &mut left,
                picks: 0,
                log: &mut log,
                sealed: &mut sealed,
            };
            passes::step_run::<L>(context, &mut mood);
            log.skip_rows(particles.len());
        });
        log.finish()
    }
}
