//! Running a [`Step`]: the checks of its arguments, its parts, and its dispatch to the kernel.

use alloc::vec::Vec;

use super::call::{check_level, check_motion, check_rows};
use super::{SendParticleBatch, Step};
use crate::index::{Level, Scene};
use crate::pipeline::{Schedule, append};
use crate::step::{Conditions, EachRun, Lists, Settings, SleepRows, StepKernel};
use crate::{Backend, Error, Impact, Impulse};

/// Steps all the particles of a call.
type Work<'a> =
    &'a mut dyn FnMut(&Scene<'_>, &Settings<'_>, Option<&mut SleepRows<'_>>, Lists<'_>) -> Result<(), Error>;

/// What a part lists, until its turn comes to append that to the caller's lists.
#[derive(Default)]
struct PartLists {
    impacts: Vec<Impact>,
    impulses: Vec<Impulse>,
}

impl Step<'_> {
    pub(super) fn on_this_thread(
        &mut self,
        rows: usize,
        particles: &mut dyn FnMut(EachRun<'_>),
        level: &Level<'_>,
    ) -> Result<(), Error> {
        let backend = self.backend.unwrap_or_else(Backend::detect).for_rows(rows);
        self.run_checked(rows, level, &mut |scene, settings, sleep, lists| {
            dispatch(backend, StepKernel { particles, first: 0, rows, scene, settings, sleep, lists })
        })
    }

    pub(super) fn in_parts(
        &mut self,
        particles: &mut (impl SendParticleBatch + ?Sized),
        level: &Level<'_>,
    ) -> Result<(), Error> {
        let rows = particles.rows();
        let scheduled = self.backend.map(|backend| (backend, Schedule::new(backend, rows, Schedule::SEARCH_PART)));
        let Some((backend, schedule)) = scheduled.filter(|(_, schedule)| schedule.part < rows) else {
            return self.on_this_thread(rows, &mut |step| particles.each_run(step), level);
        };
        self.run_checked(rows, level, &mut |scene, settings, mut sleep, mut lists| {
            let (has_impacts, has_impulses, layers) = (lists.impacts.is_some(), lists.impulses.is_some(), lists.layers);
            let parts = particles.parts(schedule.part).zip((0..).step_by(schedule.part));
            schedule.in_order(
                parts.map(|part| (part, sleep.as_mut().map(|sleep| sleep.split_off(schedule.part)))),
                |((mut particles, first), mut sleep), PartLists { impacts, impulses }: &mut PartLists| {
                    let (impacts, impulses) = (has_impacts.then_some(impacts), has_impulses.then_some(impulses));
                    let (particles, sleep, lists) =
                        (&mut particles, sleep.as_mut(), Lists { impacts, impulses, layers });
                    dispatch(backend, StepKernel { particles, first, rows, scene, settings, sleep, lists })
                },
                |part| {
                    lists.impacts.iter_mut().try_for_each(|list| append(list, &mut part.impacts))?;
                    lists.impulses.iter_mut().try_for_each(|list| append(list, &mut part.impulses))
                },
            )
        })
    }

    /// Does all that can fail with nothing changed. Then it replaces the lists with what `work` adds to them, or with
    /// nothing if that fails.
    #[inline]
    fn run_checked(&mut self, rows: usize, level: &Level<'_>, work: Work<'_>) -> Result<(), Error> {
        let Self { settings, sleep, lists, .. } = self;
        check_rows(rows)?;
        check_motion(Some(level), settings.dt)?;
        check_level(level)?;
        settings.response.check()?;
        settings.own.check(rows)?;
        if let Some(sleep) = sleep {
            sleep.reserve(rows, &settings.own)?;
        }
        lists.clear();
        let result = Scene::with(level, settings.dt, rows, |scene| {
            let Some(sleep) = sleep else { return work(scene, settings, None, lists.reborrow()) };
            let conditions = Conditions::new(settings, level, lists);
            let step = &mut |rows: &mut SleepRows<'_>| work(scene, settings, Some(rows), lists.reborrow());
            sleep.during(level, scene, settings, conditions, rows, step)
        });
        result.inspect_err(|_| lists.clear())
    }
}

/// This is not generic, so the kernels are compiled in this crate and not in the caller's.
fn dispatch(backend: Backend, kernel: StepKernel<'_, '_>) -> Result<(), Error> {
    backend.dispatch(kernel)
}
