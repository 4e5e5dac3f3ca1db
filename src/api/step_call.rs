//! A step whose arguments have been checked, and its dispatch to the kernel.

use alloc::vec::Vec;

use super::call::{check_level, check_motion, check_rows};
use super::schedule::{Schedule, append};
use super::{SendParticleBatch, Step};
use crate::index::{Level, Scene};
use crate::step::{Conditions, EachRun, Lists, Settings, SleepRows, StepKernel};
use crate::{Backend, Error, Impact, Impulse, Sleep};

/// All that a step needs but its particles.
pub(super) struct StepCall<'a> {
    backend: Backend,
    rows: usize,
    level: Level<'a>,
    settings: Settings<'a>,
    sleep: Option<&'a mut Sleep>,
    lists: Lists<'a>,
}

/// Steps all the particles of a call in a scene.
type Work<'a> = &'a mut dyn FnMut(&Scene<'_>, Option<&mut SleepRows<'_>>, Lists<'_>) -> Result<(), Error>;

/// What a part lists, until its turn comes to append that to the caller's lists.
#[derive(Default)]
struct PartLists {
    impacts: Vec<Impact>,
    impulses: Vec<Impulse>,
}

impl<'a> StepCall<'a> {
    #[inline]
    pub fn new(step: Step<'a>, rows: usize, level: Level<'a>) -> Result<Self, Error> {
        let Step { dt, response, backend, own, sleep, lists } = step;
        check_rows(rows)?;
        check_motion(Some(&level), dt)?;
        check_level(&level)?;
        response.check()?;
        own.check(rows)?;
        Ok(Self {
            backend: backend.for_rows(rows),
            rows,
            level,
            settings: Settings::new(dt, response, own),
            sleep,
            lists,
        })
    }

    pub fn on_this_thread(&mut self, particles: &mut dyn FnMut(EachRun<'_>)) -> Result<(), Error> {
        let Self { backend, rows, ref settings, .. } = *self;
        let settings = &{ *settings };
        self.run(&mut |scene, sleep, lists| {
            backend.dispatch(StepKernel { particles, first: 0, rows, scene, settings, sleep, lists })
        })
    }

    pub fn in_parts(&mut self, particles: &mut (impl SendParticleBatch + ?Sized)) -> Result<(), Error> {
        let Self { backend, rows, settings, .. } = *self;
        let schedule = Schedule::new(backend, rows, Schedule::SEARCH_PART);
        if schedule.part >= rows {
            return self.on_this_thread(&mut |step| particles.each_run(step));
        }
        self.run(&mut |scene, mut sleep, mut lists| {
            let Lists { impacts, impulses, layers } = lists.reborrow();
            let (lists_impacts, lists_impulses) = (impacts.is_some(), impulses.is_some());
            let parts = particles.parts(schedule.part).zip((0..).step_by(schedule.part));
            schedule.in_order(
                parts.map(|part| (part, sleep.as_mut().map(|sleep| sleep.split_off(schedule.part)))),
                |((mut particles, first), mut sleep), part: &mut PartLists| {
                    let impacts = lists_impacts.then_some(&mut part.impacts);
                    let impulses = lists_impulses.then_some(&mut part.impulses);
                    let lists = Lists { impacts, impulses, layers };
                    step_part(
                        backend,
                        StepKernel {
                            particles: &mut particles,
                            first,
                            rows,
                            scene,
                            settings: &settings,
                            sleep: sleep.as_mut(),
                            lists,
                        },
                    )
                },
                |part| {
                    lists.impacts.iter_mut().try_for_each(|list| append(list, &mut part.impacts))?;
                    lists.impulses.iter_mut().try_for_each(|list| append(list, &mut part.impulses))
                },
            )
        })
    }

    /// Replaces the lists with what `work` adds to them, or with nothing if that fails.
    #[inline]
    fn run(&mut self, work: Work<'_>) -> Result<(), Error> {
        let Self { rows, level, settings, sleep, lists, .. } = self;
        let sleep = sleep.as_mut().map(|sleep| (sleep, Conditions::new(settings, level, lists)));
        let sleep = sleep.map(|(sleep, conditions)| sleep.reserve(*rows, &conditions).map(|()| (sleep, conditions)));
        let sleep = sleep.transpose()?;
        lists.clear();
        Scene::with(level, settings.dt, *rows, |scene| {
            let Some((sleep, conditions)) = sleep else { return work(scene, None, lists.reborrow()) };
            let step = &mut |rows: &mut SleepRows<'_>| work(scene, Some(rows), lists.reborrow());
            sleep.during(step, (level, scene), settings, conditions, *rows)
        })
        .inspect_err(|_| lists.clear())
    }
}

/// This is not generic, so the kernels are compiled in this crate and not in the caller's.
#[inline(never)]
fn step_part(backend: Backend, kernel: StepKernel<'_, '_>) -> Result<(), Error> {
    backend.dispatch(kernel)
}
