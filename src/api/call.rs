//! A query whose arguments have been checked, and its dispatch to the kernels.

use alloc::vec::Vec;
use core::ops::Range;

use super::arguments::{AnyTarget, Slot};
use super::{CircleBatch, HitOutput, Target};
use crate::index::{Level, Scene};
use crate::lanes::set_bits;
use crate::pipeline::{BLOCK, Bits, Keyed, Schedule, replacing, runs, spread};
use crate::query::{
    AllHits, FirstHits, Nearest, OneByOne, Overlaps, Pairing, PlainOverlaps, PlainTarget, Query, RowQuestion,
    RowRecords, join_seams,
};
use crate::shapes::is_finite_and_not_negative;
use crate::{Backend, CircleSlices, Contact, Error, Impact, MAX_ROWS, Pair, memory};

/// Circles and a target.
pub(super) struct Call<'a> {
    backend: Backend,
    circles: CircleSlices<'a>,
    against: Against<'a>,
    /// The number of circles, or of rectangles if one circle meets every row.
    rows: usize,
}

enum Against<'a> {
    Rows(Pairing<'a>),
    Level { level: Level<'a>, seamless: bool },
}

/// Appends the records of some rows.
type Append<'a, R> = &'a (dyn Fn(Range<usize>, &mut Vec<R>) -> Result<(), Error> + Sync);
/// The same for a query.
type Search<'a, R> = &'a (dyn Fn(Query<'_>, &mut Vec<R>) -> Result<(), Error> + Sync);
/// The same for all of a few circles.
type SearchFew<'a, R> = &'a dyn Fn(&OneByOne<'_>, &mut Vec<R>) -> Result<(), Error>;

impl<'a> Call<'a> {
    #[inline(always)]
    pub fn new<C: CircleBatch>(
        backend: Backend,
        circles: &'a C,
        target: &'a impl Target,
        slot: &'a mut Slot,
    ) -> Result<Self, Error> {
        let circles = circles.slices();
        let (against, rows) = match target.any_target(slot) {
            AnyTarget::Rows(rects) if !C::REPEATS && rects.len() != circles.len() => {
                return Err(Error::LengthMismatch { circles: circles.len(), rects: rects.len() });
            }
            AnyTarget::Rows(rects) => (Against::Rows(Pairing { rects, repeats: C::REPEATS }), rects.len()),
            AnyTarget::Level(level) => {
                (check_level(&level).map(|()| Against::Level { level, seamless: false })?, circles.len())
            }
            AnyTarget::Seamless(level) => (Against::Level { level, seamless: true }, circles.len()),
        };
        check_rows(rows)?;
        Ok(Self { backend, circles, against, rows })
    }

    /// All that leads to the kernel is inlined, as it is most of the time that a call of a few rows takes.
    #[inline(always)]
    pub fn intersect(self, out: &mut (impl HitOutput + ?Sized)) -> Result<(), Error> {
        let Self { backend, circles, rows, .. } = self;
        let target = match self.against {
            Against::Rows(pairing) => PlainTarget::Rows(pairing),
            Against::Level { level: Level::One(collider), .. } if collider.corners().is_none() => {
                PlainTarget::One(collider)
            }
            Against::Level { level, .. } => return out.slots(rows).map(|out| self.intersect_level(&level, out)),
        };
        match out.slots(rows)? {
            Bits::Words(words) if !backend.is_parallel() => {
                PlainOverlaps::new(circles, target, 0..rows, words).write(backend);
            }
            Bits::Flags(flags) if rows <= 64 => {
                let word = &mut [0];
                PlainOverlaps::new(circles, target, 0..rows, word).write(backend);
                spread(word, flags);
            }
            out => write_in_parts(backend, rows, &PlainOverlaps::new(circles, target, 0..rows, &mut []), out),
        }
        Ok(())
    }

    pub fn pairs(&self, out: &mut Vec<Pair>) -> Result<(), Error> {
        let target = match &self.against {
            Against::Rows(pairing) => PlainTarget::Rows(*pairing),
            Against::Level { level: Level::One(collider), .. } if collider.corners().is_none() => {
                PlainTarget::One(collider)
            }
            Against::Level { level, .. } => {
                let many = |query: Query<'_>, out: &mut _| self.backend.dispatch(Overlaps(query, out));
                return self.search(level, 0.0, out, &|few, out| few.pairs(out), &many);
            }
        };
        self.in_parts(Schedule::PLAIN_PART, out, &|rows, out| self.plain_pairs(target, rows, out))
    }

    pub fn contacts(&self, out: &mut Vec<Contact>) -> Result<(), Error> {
        match &self.against {
            Against::Rows(pairing) => self
                .in_parts(Schedule::PLAIN_PART, out, &|rows, out| self.ask(*pairing, rows, RowQuestion::Contacts(out))),
            Against::Level { level, seamless } => {
                let join = |scene: &Scene<'_>, out: &mut _, start| {
                    if *seamless {
                        join_seams(&self.circles, scene, out, start);
                    }
                };
                let few = |few: &OneByOne<'_>, out: &mut _| few.contacts(out).map(|()| join(few.scene, out, 0));
                self.search(level, 0.0, out, &few, &|query, out| {
                    let (scene, start) = (query.scene, out.len());
                    self.backend.dispatch(Overlaps(query, &mut *out)).map(|()| join(scene, out, start))
                })
            }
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
                let many = |query: Query<'_>, out: &mut _| self.backend.dispatch(Nearest { query, max_gap, out });
                self.search(level, 0.0, out, &|few, out| few.nearest(max_gap, out), &many)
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
                let many = |query: Query<'_>, out: &mut _| self.backend.dispatch(FirstHits { query, velocity, out });
                self.search(level, dt, out, &|few, out| few.first_hits(velocity, out), &many)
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
                let many = |query: Query<'_>, out: &mut _| self.backend.dispatch(AllHits { query, velocity, out });
                self.search(level, dt, out, &|few, out| few.all_hits(velocity, out), &many)
            }
        }
    }

    fn intersect_level(&self, level: &Level<'_>, mut out: Bits<'_>) {
        Scene::with(level, 0.0, self.rows, |scene| match self.one_by_one(scene) {
            Some(_) if self.rows == 0 => {}
            Some(few) => out.put(0, few.intersect()),
            None => bits_in_parts(self.backend, self.rows, Schedule::SEARCH_PART, &mut out, &|rows, out| {
                self.backend.dispatch(Overlaps(Query { circles: &self.circles, scene, rows }, out));
            }),
        });
    }

    fn plain_pairs(&self, target: PlainTarget<'_>, rows: Range<usize>, out: &mut Vec<Pair>) -> Result<(), Error> {
        for block in runs(rows, BLOCK) {
            let first = block.start;
            let mut words = [0; BLOCK / 64];
            PlainOverlaps::new(self.circles, target, block, &mut words).write(self.backend);
            memory::reserve(out, words.iter().map(|word| word.count_ones() as usize).sum())?;
            for (at, word) in words.into_iter().enumerate() {
                out.extend(set_bits(word).map(|bit| (first + at * 64 + bit) as u32).map(|row| match target {
                    PlainTarget::Rows(Pairing { repeats: false, .. }) => Pair { circle: row, rect: row },
                    PlainTarget::Rows(Pairing { repeats: true, .. }) => Pair { circle: 0, rect: row },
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
        if !pairing.repeats {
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

    /// Replaces `out` with the records of a level, as a `few` circles find them or as `many` do.
    fn search<R: Copy + Send>(
        &self,
        level: &Level<'_>,
        dt: f32,
        out: &mut Vec<R>,
        few: SearchFew<'_, R>,
        many: Search<'_, R>,
    ) -> Result<(), Error> {
        Scene::with(level, dt, self.rows, |scene| match self.one_by_one(scene) {
            Some(circles) => replacing(out, |out| few(&circles, out)),
            None => self.in_parts(Schedule::SEARCH_PART, out, &|rows, out| {
                many(Query { circles: &self.circles, scene, rows }, out)
            }),
        })
    }

    #[inline]
    fn one_by_one<'b>(&'b self, scene: &'b Scene<'b>) -> Option<OneByOne<'b>> {
        (self.rows <= OneByOne::MAX_ROWS).then_some(OneByOne { circles: &self.circles, scene, backend: self.backend })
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

/// Writes to `out` in place of the words of the `overlaps`.
fn write_in_parts(backend: Backend, rows: usize, overlaps: &PlainOverlaps<'_>, mut out: Bits<'_>) {
    /// Flags go through so many words at a time.
    const WORDS: usize = 32;
    let (circles, target) = (overlaps.rows.circles, overlaps.target);
    let write = |rows, words: &mut [u64]| PlainOverlaps::new(circles, target, rows, words).write(backend);
    bits_in_parts(backend, rows, Schedule::PLAIN_PART, &mut out, &|rows, out| match out {
        Bits::Words(words) => write(rows, words),
        Bits::Flags(flags) => {
            let words = &mut [0; WORDS];
            for (rows, flags) in runs(rows, WORDS * 64).zip(flags.chunks_mut(WORDS * 64)) {
                write(rows, words);
                spread(words, flags);
            }
        }
    });
}

fn bits_in_parts(
    backend: Backend,
    rows: usize,
    part: usize,
    out: &mut Bits<'_>,
    write: &(dyn Fn(Range<usize>, Bits<'_>) + Sync),
) {
    let schedule = Schedule::new(backend, rows, part);
    let parts = runs(0..rows, schedule.part).map(move |rows| (rows, out.split_off(schedule.part)));
    schedule.for_each(parts, |(rows, out)| write(rows, out));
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
