//! A strip of particles as columns, however the caller stores them.

use core::ops::Range;

use super::particles::{Columns, Motion, Motions};
use super::{Rules, Settings};
use crate::index::Steps;
use crate::lanes::{Ints, Lanes, MAX_WIDTH, inlined, vector_at_mut};
use crate::pipeline::STRIP;
use crate::shapes::Radii;

/// At most [`STRIP`] particles. Their *indices* count from the start of the strip.
pub(super) struct Strip<'a> {
    pub x: &'a mut [f32],
    pub y: &'a mut [f32],
    pub vx: &'a mut [f32],
    pub vy: &'a mut [f32],
    pub radii: Radii<'a>,
}

/// The rows that a strip has, in ascending order.
#[derive(Clone, Copy)]
pub(super) enum StripRows<'a> {
    From(usize),
    Listed(&'a [u32]),
}

/// A value for each particle of a strip, and space for a vector after the last.
pub(super) type StripColumn = [f32; STRIP + MAX_WIDTH];

/// Columns for a strip, which are cleared only when they are first needed.
pub(super) struct Staging<const COLUMNS: usize>(Option<Aligned<COLUMNS>>);

#[repr(C, align(64))]
struct Aligned<const COLUMNS: usize>([StripColumn; COLUMNS]);

impl StripRows<'_> {
    /// Those of the vector from the index `at` on.
    #[inline(always)]
    pub fn vector<L: Lanes>(&self, at: usize) -> L::Ints {
        match self {
            Self::From(first) => L::Ints::ramp(first + at),
            Self::Listed(rows) => L::Ints::load(&rows[at..]),
        }
    }
}

impl<const COLUMNS: usize> Staging<COLUMNS> {
    #[inline(always)]
    pub fn new() -> Self {
        Self(None)
    }

    /// `None` if they have not been needed yet.
    #[inline(always)]
    pub fn get(&self) -> Option<&[StripColumn; COLUMNS]> {
        self.0.as_ref().map(|Aligned(columns)| columns)
    }

    #[inline]
    pub fn whole(&mut self) -> &mut [StripColumn; COLUMNS] {
        &mut self.0.get_or_insert_with(Aligned::zeroed).0
    }
}

impl<const COLUMNS: usize> Aligned<COLUMNS> {
    #[inline]
    fn zeroed() -> Self {
        Self([[0.0; _]; _])
    }
}

impl<'a> Strip<'a> {
    /// Some `rows` of `particles`. Interleaved points are taken apart into the `staging`, so
    /// whoever changes them must [put them back](Self::put_back).
    #[inline(always)]
    pub fn take<L: Lanes>(particles: &'a mut Columns<'_>, rows: Range<usize>, staging: &'a mut Staging<4>) -> Self {
        debug_assert!(rows.len() <= STRIP);
        let radii = particles.radii.slice(rows.clone());
        let [x, y, vx, vy] = match &mut particles.motions {
            Motions::Split([x, y, vx, vy]) => {
                [&mut x[rows.clone()], &mut y[rows.clone()], &mut vx[rows.clone()], &mut vy[rows]]
            }
            Motions::Interleaved([positions, velocities]) => {
                let ([x, y, vx, vy], len) = (staging.whole(), rows.len());
                let (x, y, vx, vy) = (&mut x[..len], &mut y[..len], &mut vx[..len], &mut vy[..len]);
                take_apart::<L>(&positions[rows.clone()], x, y);
                take_apart::<L>(&velocities[rows], vx, vy);
                [x, y, vx, vy]
            }
        };
        Self { x, y, vx, vy, radii }
    }

    #[inline(always)]
    pub fn put_back<L: Lanes>(particles: &mut Columns<'_>, rows: Range<usize>, staging: &mut Staging<4>) {
        if let Motions::Interleaved([positions, velocities]) = &mut particles.motions {
            let [x, y, vx, vy] = staging.whole();
            put_together::<L>(&mut positions[rows.clone()], x, y);
            put_together::<L>(&mut velocities[rows], vx, vy);
        }
    }

    #[inline(always)]
    pub fn steps(&self, settings: &Settings<'_>) -> Steps<'_> {
        let columns = [&*self.x, self.y, self.vx, self.vy];
        Steps { columns, radii: self.radii, pull: settings.pull, duration: settings.dt }
    }

    /// Some of the `indices`, in a form from which the compiler can see that the columns are equally long.
    #[inline(always)]
    pub fn part(&mut self, indices: Range<usize>) -> Strip<'_> {
        let (x, y) = (&mut self.x[indices.clone()], &mut self.y[indices.clone()]);
        let (vx, vy) = (&mut self.vx[indices.clone()], &mut self.vy[indices.clone()]);
        Strip { x, y, vx, vy, radii: self.radii.slice(indices) }
    }

    /// Writes some `lanes` of the vector from `at` on. A velocity that gravity cannot have changed is not written.
    #[inline(always)]
    pub fn store<L: Lanes>(&mut self, at: usize, motion: Motion<L>, lanes: L::Mask, rules: &Rules<L>) {
        motion.position.x.store_where(lanes, vector_at_mut::<L, _>(self.x, at));
        motion.position.y.store_where(lanes, vector_at_mut::<L, _>(self.y, at));
        if rules.falls {
            motion.velocity.x.store_where(lanes, vector_at_mut::<L, _>(self.vx, at));
            motion.velocity.y.store_where(lanes, vector_at_mut::<L, _>(self.vy, at));
        }
    }
}

/// The compiler finds the shuffles, given the instructions of `L`.
fn take_apart<L: Lanes>(points: &[[f32; 2]], x: &mut [f32], y: &mut [f32]) {
    L::enter(inlined!(move || {
        for ((x, y), point) in x.iter_mut().zip(y).zip(points) {
            [*x, *y] = *point;
        }
    }));
}

fn put_together<L: Lanes>(points: &mut [[f32; 2]], x: &[f32], y: &[f32]) {
    L::enter(inlined!(move || {
        for ((x, y), point) in x.iter().zip(y).zip(points) {
            *point = [*x, *y];
        }
    }));
}
