//! A step whose arguments have been checked, and its dispatch to the kernel.

use alloc::vec::Vec;

use super::SendParticleBatch;
use super::call::{check_level, check_motion, check_rows};
use super::schedule::{Schedule, replacing};
use crate::index::{Level, Scene};
use crate::step::{EachRun, Rules, StepKernel};
use crate::{Backend, Error, Impact, Response};

/// All that a step needs but its particles.
pub(super) struct StepCall<'a> {
    backend: Backend,
    rows: usize,
    level: Level<'a>,
    rules: Rules,
}

impl<'a> StepCall<'a> {
    #[inline]
    pub fn new(backend: Backend, rows: usize, dt: f32, level: Level<'a>, response: Response) -> Result<Self, Error> {
        check_rows(rows)?;
        check_motion(Some(&level), dt)?;
        check_level(&level)?;
        response.check()?;
        Ok(Self { backend: backend.for_rows(rows), rows, level, rules: Rules::new(dt, response) })
    }

    pub fn on_this_thread(
        &self,
        particles: &mut dyn FnMut(EachRun<'_>),
        out: Option<&mut Vec<Impact>>,
    ) -> Result<(), Error> {
        Scene::with(&self.level, self.rules.dt, self.rows, |scene| match out {
            Some(out) => replacing(out, |out| self.part(particles, 0, scene, Some(out))),
            None => self.part(particles, 0, scene, None),
        })
    }

    pub fn in_parts(
        &self,
        particles: &mut (impl SendParticleBatch + ?Sized),
        out: Option<&mut Vec<Impact>>,
    ) -> Result<(), Error> {
        let schedule = Schedule::new(self.backend, self.rows, Schedule::SEARCH_PART);
        let wanted = out.is_some();
        if schedule.part >= self.rows {
            return self.on_this_thread(&mut |step| particles.each_run(step), out);
        }
        Scene::with(&self.level, self.rules.dt, self.rows, |scene| {
            schedule.collect(
                particles.parts(schedule.part).enumerate(),
                out.unwrap_or(&mut Vec::new()),
                |(number, mut part), out| self.part(&mut part, number * schedule.part, scene, wanted.then_some(out)),
            )
        })
    }

    fn part(
        &self,
        particles: &mut dyn FnMut(EachRun<'_>),
        first: usize,
        scene: &Scene<'_>,
        out: Option<&mut Vec<Impact>>,
    ) -> Result<(), Error> {
        self.backend.dispatch(StepKernel { particles, first, rows: self.rows, scene, rules: &self.rules, out })
    }
}
