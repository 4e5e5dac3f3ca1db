//! A call whose arguments have been checked, and its way to the kernels.

use alloc::vec::Vec;
use core::ops::Range;

use super::outputs::Bits;
use super::overlaps::{Overlaps, Record};
use super::particle_batch::EachTile;
use super::scene::Scene;
use super::schedule::{Schedule, replacing};
use super::step::Step;
use super::sweep::Sweep;
use super::tiles::runs;
use super::{CircleBatch, SendParticleBatch, Target};
use crate::index::Drift;
use crate::shapes::is_amount;
use crate::{Backend, CircleSlices, Contact, Error, Impact, MAX_ROWS, Pair, Response};

/// Circles and a target.
pub(super) struct Call<'a> {
    backend: Backend,
    circles: CircleSlices<'a>,
    scene: Scene<'a>,
    /// The number of circles, or of rectangles if one circle meets every row.
    pub rows: usize,
}

impl<'a> Call<'a> {
    #[inline]
    pub fn new<C: CircleBatch>(backend: Backend, circles: &'a C, target: &'a impl Target) -> Result<Self, Error> {
        let circles = circles.slices();
        let (scene, rows) = match target.scene() {
            Scene::RowByRow(rects) if C::REPEATS => (Scene::EveryRow(rects), rects.len()),
            Scene::RowByRow(rects) if rects.len() != circles.len() => {
                return Err(Error::LengthMismatch { circles: circles.len(), rects: rects.len() });
            }
            scene => (scene, circles.len()),
        };
        check_rows(rows)?;
        Ok(Self { backend, circles, scene, rows })
    }

    /// The short way for one thread is inlined, as it is most of the time that a call of a few rows takes.
    #[inline]
    pub fn intersect(&self, out: Bits<'_>) {
        if self.backend.is_parallel() { self.intersect_in_parts(out) } else { self.intersect_rows(0..self.rows, out) }
    }

    fn intersect_rows(&self, rows: Range<usize>, out: Bits<'_>) {
        self.backend.dispatch(Overlaps { circles: &self.circles, scene: &self.scene, rows, out });
    }

    fn intersect_in_parts(&self, mut out: Bits<'_>) {
        let schedule = self.overlap_schedule();
        let parts = runs(0..self.rows, schedule.part).map(move |rows| (rows, out.split_off(schedule.part)));
        schedule.for_each(parts, |(rows, out)| self.intersect_rows(rows, out));
    }

    pub fn pairs(&self, out: &mut Vec<Pair>) -> Result<(), Error> {
        self.records(out)
    }

    pub fn contacts(&self, out: &mut Vec<Contact>) -> Result<(), Error> {
        self.records(out)
    }

    pub fn sweep(&self, velocity: [&[f32]; 2], dt: f32, out: &mut Vec<Impact>) -> Result<(), Error> {
        let (circles, scene, len) = (&self.circles, &self.scene, self.circles.len());
        Error::unless_as_long_as(len, &[("vx", velocity[0].len()), ("vy", velocity[1].len())])?;
        check_motion(scene, dt)?;
        let schedule = Schedule::new(self.backend, len, Schedule::SEARCH_PART);
        scene.drifting(dt, len, |drift| {
            let work = |rows, out: &mut _| self.backend.dispatch(Sweep { circles, velocity, scene, drift, rows, out });
            schedule.collect(runs(0..len, schedule.part), out, work)
        })
    }

    fn records<R: Record>(&self, out: &mut Vec<R>) -> Result<(), Error> {
        let (circles, scene, schedule) = (&self.circles, &self.scene, self.overlap_schedule());
        let work = |rows, out: &mut Vec<R>| self.backend.dispatch(Overlaps { circles, scene, rows, out });
        schedule.collect(runs(0..self.rows, schedule.part), out, work)
    }

    #[inline]
    fn overlap_schedule(&self) -> Schedule {
        let part = if matches!(self.scene, Scene::Level { .. }) { Schedule::SEARCH_PART } else { Schedule::PLAIN_PART };
        Schedule::new(self.backend, self.rows, part)
    }
}

/// All that a step needs but its particles.
pub(super) struct StepCall<'a> {
    backend: Backend,
    rows: usize,
    dt: f32,
    scene: Scene<'a>,
    response: Response,
}

impl<'a> StepCall<'a> {
    pub fn new(backend: Backend, rows: usize, dt: f32, scene: Scene<'a>, response: Response) -> Result<Self, Error> {
        check_rows(rows)?;
        check_motion(&scene, dt)?;
        response.check()?;
        Ok(Self { backend, rows, dt, scene, response })
    }

    pub fn on_this_thread(
        &self,
        particles: &mut dyn FnMut(EachTile<'_>),
        out: Option<&mut Vec<Impact>>,
    ) -> Result<(), Error> {
        self.scene.drifting(self.dt, self.rows, |drift| match out {
            Some(out) => replacing(out, |out| self.part(particles, 0, drift, Some(out))),
            None => self.part(particles, 0, drift, None),
        })
    }

    pub fn in_parts(
        &self,
        particles: &mut (impl SendParticleBatch + ?Sized),
        out: Option<&mut Vec<Impact>>,
    ) -> Result<(), Error> {
        let (schedule, wanted) = (Schedule::new(self.backend, self.rows, Schedule::SEARCH_PART), out.is_some());
        self.scene.drifting(self.dt, self.rows, |drift| {
            schedule.collect(
                particles.parts(schedule.part).enumerate(),
                out.unwrap_or(&mut Vec::new()),
                |(number, mut part), out| self.part(&mut part, number * schedule.part, drift, wanted.then_some(out)),
            )
        })
    }

    fn part(
        &self,
        particles: &mut dyn FnMut(EachTile<'_>),
        first: usize,
        drift: Drift<'_>,
        out: Option<&mut Vec<Impact>>,
    ) -> Result<(), Error> {
        self.backend.dispatch(Step { particles, first, scene: &self.scene, drift, response: self.response, out })
    }
}

#[inline]
fn check_rows(rows: usize) -> Result<(), Error> {
    if rows as u64 <= MAX_ROWS as u64 { Ok(()) } else { Err(Error::TooManyRows { rows }) }
}

/// An index has checked its colliders' velocities already.
fn check_motion(scene: &Scene<'_>, dt: f32) -> Result<(), Error> {
    match scene {
        _ if !is_amount(dt) => Err(Error::InvalidTimeStep { dt }),
        Scene::One(collider) => collider.check_velocity(0),
        _ => Ok(()),
    }
}
