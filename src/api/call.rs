//! A query whose arguments have been checked, and its dispatch to the kernels.

use alloc::vec::Vec;
use core::ops::Range;

use super::arguments::AnyTarget;
use super::schedule::{Schedule, replacing};
use super::{CircleBatch, Target};
use crate::index::{Level, Scene};
use crate::lanes::set_bits;
use crate::pipeline::{BLOCK, Bits, Keyed, runs};
use crate::query::{
    AllHits, FirstHits, Nearest, Overlaps, Pairing, PlainOverlaps, PlainTarget, Query, RowQuestion, RowRecords,
    join_seams,
};
use crate::shapes::is_finite_and_not_negative;
use crate::{Backend, CircleSlices, Contact, Error, Impact, MAX_ROWS, Pair, memory};

/// Circles and a target.
pub(super) struct Call<'a> {
    backend: Backend,
    circles: CircleSlices<'a>,
    against: Against<'a>,
    /// The number of circles, or of rectangles if one circle meets every row.
    pub rows: usize,
}

enum Against<'a> {
    Rows(Pairing<'a>),
    Level { level: Level<'a>, seamless: bool },
}

/// Appends the records of some rows.
type Append<'a, R> = &'a (dyn Fn(Range<usize>, &mut Vec<R>) -> Result<(), Error> + Sync);
/// The same for a query.
type Search<'a, R> = &'a (dyn Fn(Query<'_>, &mut Vec<R>) -> Result<(), Error> + Sync);

impl<'a> Call<'a> {
    #[inline]
    pub fn new<C: CircleBatch>(backend: Backend, circles: &'a C, target: &'a impl Target) -> Result<Self, Error> {
        let circles = circles.slices();
        let (against, rows) = match target.any_target() {
            AnyTarget::Rows(rects) if C::REPEATS => (Against::Rows(Pairing::EveryRow(rects)), rects.len()),
            AnyTarget::Rows(rects) if rects.len() != circles.len() => {
                return Err(Error::LengthMismatch { circles: circles.len(), rects: rects.len() });
            }
            AnyTarget::Rows(rects) => (Against::Rows(Pairing::RowByRow(rects)), circles.len()),
            AnyTarget::Level(level) => {
                (check_level(&level).map(|()| Against::Level { level, seamless: false })?, circles.len())
            }
            AnyTarget::Seamless(level) => (Against::Level { level, seamless: true }, circles.len()),
        };
        check_rows(rows)?;
        Ok(Self { backend: backend.for_rows(rows), circles, against, rows })
    }

    /// The short path for one thread is inlined, as it is most of the time that a call of a few rows takes.
    #[inline]
    pub fn intersect(&self, out: Bits<'_>) {
        match &self.against {
            Against::Rows(pairing) => self.intersect_plain(PlainTarget::Rows(*pairing), out),
            Against::Level { level: Level::One(collider), .. } => self.intersect_plain(PlainTarget::One(collider), out),
            Against::Level { level, .. } => self.intersect_level(level, out),
        }
    }

    pub fn pairs(&self, out: &mut Vec<Pair>) -> Result<(), Error> {
        match &self.against {
            Against::Rows(pairing) => self.in_parts(Schedule::PLAIN_PART, out, &|rows, out| {
                self.plain_pairs(PlainTarget::Rows(*pairing), rows, out)
            }),
            Against::Level { level: Level::One(collider), .. } => {
                self.in_parts(Schedule::PLAIN_PART, out, &|rows, out| {
                    self.plain_pairs(PlainTarget::One(collider), rows, out)
                })
            }
            Against::Level { level, .. } => {
                self.search(level, 0.0, out, &|query, out| self.backend.dispatch(Overlaps(query, out)))
            }
        }
    }

    pub fn contacts(&self, out: &mut Vec<Contact>) -> Result<(), Error> {
        match &self.against {
            Against::Rows(pairing) => self
                .in_parts(Schedule::PLAIN_PART, out, &|rows, out| self.ask(*pairing, rows, RowQuestion::Contacts(out))),
            Against::Level { level, seamless } => self.search(level, 0.0, out, &|query, out| {
                let scene = query.scene;
                let start = out.len();
                self.backend.dispatch(Overlaps(query, &mut *out))?;
                if *seamless {
                    join_seams(&self.circles, scene, out, start);
                }
                Ok(())
            }),
        }
    }

    pub fn nearest(&self, max_gap: f32, out: &mut Vec<Contact>) -> Result<(), Error> {
        match &self.against {
            _ if max_gap.is_nan() => Err(Error::NanMaxGap),
            Against::Rows(pairing) => {
                let append = |rows, out: &mut _| self.ask(*pairing, rows, RowQuestion::Gaps(max_gap, out));
                self.best_of_rows(*pairing, out, &append, |contact, best| contact.depth > best.depth)
            }
            Against::Level { level, .. } => {
                self.search(level, 0.0, out, &|query, out| self.backend.dispatch(Nearest { query, max_gap, out }))
            }
        }
    }

    pub fn sweep(&self, velocity: [&[f32]; 2], dt: f32, out: &mut Vec<Impact>) -> Result<(), Error> {
        self.check_sweep(velocity, dt)?;
        match &self.against {
            Against::Rows(pairing) => {
                let append = |rows, out: &mut _| self.ask(*pairing, rows, RowQuestion::Impacts(velocity, dt, out));
                let order = |impact: &Impact| (impact.speed == 0.0, impact.time);
                self.best_of_rows(*pairing, out, &append, |impact, best| order(impact) < order(best))
            }
            Against::Level { level, .. } => {
                self.search(level, dt, out, &|query, out| self.backend.dispatch(FirstHits { query, velocity, out }))
            }
        }
    }

    pub fn sweep_all(&self, velocity: [&[f32]; 2], dt: f32, out: &mut Vec<Impact>) -> Result<(), Error> {
        self.check_sweep(velocity, dt)?;
        match &self.against {
            Against::Rows(pairing) => {
                self.in_parts(Schedule::SEARCH_PART, out, &|rows, out| {
                    self.ask(*pairing, rows, RowQuestion::Impacts(velocity, dt, out))
                })?;
                out.sort_unstable_by_key(Keyed::key);
                Ok(())
            }
            Against::Level { level, .. } => {
                self.search(level, dt, out, &|query, out| self.backend.dispatch(AllHits { query, velocity, out }))
            }
        }
    }

    #[inline]
    fn intersect_plain(&self, target: PlainTarget<'_>, out: Bits<'_>) {
        if self.backend.is_parallel() {
            return self.bits_in_parts(Schedule::PLAIN_PART, out, &|rows, out| self.plain_bits(target, rows, out));
        }
        self.plain_bits(target, 0..self.rows, out);
    }

    fn intersect_level(&self, level: &Level<'_>, out: Bits<'_>) {
        Scene::with(level, 0.0, self.rows, |scene| {
            let query = |rows| Query { circles: &self.circles, scene, rows };
            self.bits_in_parts(Schedule::SEARCH_PART, out, &|rows, out| {
                self.backend.dispatch(Overlaps(query(rows), out))
            });
        });
    }

    fn bits_in_parts(&self, part: usize, mut out: Bits<'_>, write: &(dyn Fn(Range<usize>, Bits<'_>) + Sync)) {
        let schedule = Schedule::new(self.backend, self.rows, part);
        let parts = runs(0..self.rows, schedule.part).map(move |rows| (rows, out.split_off(schedule.part)));
        schedule.for_each(parts, |(rows, out)| write(rows, out));
    }

    fn plain_bits(&self, target: PlainTarget<'_>, rows: Range<usize>, out: Bits<'_>) {
        // This loop only waits for memory, and sixteen lanes lose if each load straddles two lines of the cache.
        let straddles = !self.circles.x.as_ptr().addr().is_multiple_of(64) && self.circles.len() > 1;
        self.backend.narrowed_if(straddles).dispatch(PlainOverlaps { circles: &self.circles, target, rows, out });
    }

    fn plain_pairs(&self, target: PlainTarget<'_>, rows: Range<usize>, out: &mut Vec<Pair>) -> Result<(), Error> {
        for block in runs(rows, BLOCK) {
            let first = block.start;
            let mut words = [0; BLOCK / 64];
            self.plain_bits(target, block, Bits::Words(&mut words));
            memory::reserve(out, words.iter().map(|word| word.count_ones() as usize).sum())?;
            for (at, word) in words.into_iter().enumerate() {
                out.extend(set_bits(word).map(|bit| (first + at * 64 + bit) as u32).map(|row| match target {
                    PlainTarget::Rows(Pairing::RowByRow(_)) => Pair { circle: row, rect: row },
                    PlainTarget::Rows(Pairing::EveryRow(_)) => Pair { circle: 0, rect: row },
                    PlainTarget::One(_) => Pair { circle: row, rect: 0 },
                }));
            }
        }
        Ok(())
    }

    fn ask(&self, pairing: Pairing<'_>, rows: Range<usize>, question: RowQuestion<'_>) -> Result<(), Error> {
        self.backend.dispatch(RowRecords { circles: &self.circles, pairing, rows, question })
    }

    /// One record for each circle that has any: of those of a circle that meets every row, the first that none `beats`.
    fn best_of_rows<R: Copy + Send>(
        &self,
        pairing: Pairing<'_>,
        out: &mut Vec<R>,
        append: Append<'_, R>,
        beats: impl Fn(&R, &R) -> bool,
    ) -> Result<(), Error> {
        if let Pairing::RowByRow(_) = pairing {
            return self.in_parts(Schedule::SEARCH_PART, out, append);
        }
        replacing(out, |out| {
            runs(0..self.rows, BLOCK).try_for_each(|rows| {
                append(rows, out)?;
                let best = out.drain(..).reduce(|best, other| if beats(&other, &best) { other } else { best });
                out.extend(best);
                Ok(())
            })
        })
    }

    fn search<R: Copy + Send>(
        &self,
        level: &Level<'_>,
        dt: f32,
        out: &mut Vec<R>,
        append: Search<'_, R>,
    ) -> Result<(), Error> {
        Scene::with(level, dt, self.rows, |scene| {
            self.in_parts(Schedule::SEARCH_PART, out, &|rows, out| {
                append(Query { circles: &self.circles, scene, rows }, out)
            })
        })
    }

    fn in_parts<R: Copy + Send>(&self, part: usize, out: &mut Vec<R>, append: Append<'_, R>) -> Result<(), Error> {
        let schedule = Schedule::new(self.backend, self.rows, part);
        schedule.collect(runs(0..self.rows, schedule.part), out, append)
    }

    fn check_sweep(&self, [vx, vy]: [&[f32]; 2], dt: f32) -> Result<(), Error> {
        Error::unless_as_long_as(self.circles.len(), &[("vx", vx.len()), ("vy", vy.len())])?;
        check_motion(if let Against::Level { level, .. } = &self.against { Some(level) } else { None }, dt)
    }
}

#[inline]
pub(super) fn check_rows(rows: usize) -> Result<(), Error> {
    if rows as u64 <= MAX_ROWS as u64 { Ok(()) } else { Err(Error::TooManyRows { rows }) }
}

/// An index has checked its colliders already.
#[inline]
pub(super) fn check_level(level: &Level<'_>) -> Result<(), Error> {
    if let Level::One(collider) = level { collider.check_properties(0) } else { Ok(()) }
}

#[inline]
pub(super) fn check_motion(level: Option<&Level<'_>>, dt: f32) -> Result<(), Error> {
    match level {
        _ if !is_finite_and_not_negative(dt) => Err(Error::InvalidTimeStep { dt }),
        Some(Level::One(collider)) => collider.check_velocity(0),
        _ => Ok(()),
    }
}
