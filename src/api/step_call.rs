//! Running a [`Step`]: the checks of its arguments, its parts, and its dispatch to the kernel.

use alloc::vec::Vec;

use super::call::{check_level, check_motion, check_rows};
use super::particle_batch::sealed::Runs;
use super::{SendParticleBatch, Step};
use crate::crowd::CrowdStep;
use crate::index::{Level, Scene};
use crate::pipeline::{Schedule, append};
use crate::step::{Conditions, EachRun, Lists, Settings, SleepRows, StepKernel};
use crate::{Backend, Crowd, Error, Impact, Impulse, Particles};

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

    pub(super) fn on_any_threads(
        &mut self,
        particles: &mut (impl SendParticleBatch + ?Sized),
        level: &Level<'_>,
    ) -> Result<(), Error> {
        let rows = particles.rows();
        let Some(backend) = self.backend.filter(|&backend| schedule(backend, rows).part < rows) else {
            return self.on_this_thread(rows, &mut |step| particles.each_run(step), level);
        };
        self.run_checked(rows, level, &mut |scene, settings, sleep, lists| {
            in_parts(backend, particles, scene, settings, sleep, lists)
        })
    }

    pub(super) fn in_crowd(
        &mut self,
        crowd: &mut Crowd,
        rows: usize,
        particles: &mut dyn FnMut(EachRun<'_>),
        level: &Level<'_>,
    ) -> Result<(), Error> {
        self.check(rows, level)?;
        let backend = self.backend.unwrap_or_else(Backend::detect).for_rows(rows);
        let against_level =
            &|slots: &mut Particles<'_>, scene: &Scene<'_>, settings: &Settings<'_>, lists: Lists<'_>| {
                if schedule(backend, rows).part < rows {
                    return in_parts(backend, slots, scene, settings, None, lists);
                }
                let particles = &mut |step: EachRun<'_>| slots.each_run(step);
                dispatch(backend, StepKernel { particles, first: 0, rows, scene, settings, sleep: None, lists })
            };
        let Self { settings, sleep, lists, .. } = self;
        let result = CrowdStep { backend, rows, level, settings, against_level }.run(
            crowd,
            particles,
            lists,
            sleep.as_deref_mut(),
        );
        if result == Err(Error::OutOfMemory) {
            lists.clear();
        }
        result
    }

    #[inline]
    fn check(&self, rows: usize, level: &Level<'_>) -> Result<(), Error> {
        check_rows(rows)?;
        check_motion(Some(level), self.settings.dt)?;
        check_level(level)?;
        self.settings.response.check()?;
        self.settings.own.check(rows)
    }

    /// Does all that can fail with nothing changed. Then it replaces the lists with what `work` adds to them, or with
    /// nothing if that fails.
    #[inline]
    fn run_checked(&mut self, rows: usize, level: &Level<'_>, work: Work<'_>) -> Result<(), Error> {
        self.check(rows, level)?;
        let Self { settings, sleep, lists, .. } = self;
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

#[inline]
fn schedule(backend: Backend, rows: usize) -> Schedule {
    Schedule::new(backend, rows, Schedule::SEARCH_PART)
}

/// Steps the `particles` on the backend's threads, and appends to the `lists`.
fn in_parts(
    backend: Backend,
    particles: &mut (impl SendParticleBatch + ?Sized),
    scene: &Scene<'_>,
    settings: &Settings<'_>,
    mut sleep: Option<&mut SleepRows<'_>>,
    mut lists: Lists<'_>,
) -> Result<(), Error> {
    let rows = particles.rows();
    let schedule = schedule(backend, rows);
    let (has_impacts, has_impulses, layers) = (lists.impacts.is_some(), lists.impulses.is_some(), lists.layers);
    let parts = particles.parts(schedule.part).zip((0..).step_by(schedule.part));
    schedule.in_order(
        parts.map(|part| (part, sleep.as_mut().map(|sleep| sleep.split_off(schedule.part)))),
        |((mut particles, first), mut sleep), PartLists { impacts, impulses }: &mut PartLists| {
            let (impacts, impulses) = (has_impacts.then_some(impacts), has_impulses.then_some(impulses));
            let (particles, sleep, lists) = (&mut particles, sleep.as_mut(), Lists { impacts, impulses, layers });
            dispatch(backend, StepKernel { particles, first, rows, scene, settings, sleep, lists })
        },
        |part| {
            lists.impacts.iter_mut().try_for_each(|list| append(list, &mut part.impacts))?;
            lists.impulses.iter_mut().try_for_each(|list| append(list, &mut part.impulses))
        },
    )
}

/// This is not generic, so the kernels are compiled in this crate and not in the caller's.
fn dispatch(backend: Backend, kernel: StepKernel<'_, '_>) -> Result<(), Error> {
    backend.dispatch(kernel)
}
