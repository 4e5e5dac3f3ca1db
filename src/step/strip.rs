//! A strip of particles as columns, however the caller stores them.

use core::ops::Range;

use super::particles::{Columns, Motion, Motions, RowVector, State};
use super::{Rules, Settings};
use crate::geometry::Vec2;
use crate::index::Steps;
use crate::lanes::{Indices, Ints, Lanes, inlined};
use crate::pipeline::STRIP;
use crate::shapes::Radii;

/// At most [`STRIP`] particles. Their *indices* count from the start of the strip.
pub(super) struct Strip<'a> {
    x: &'a mut [f32],
    y: &'a mut [f32],
    vx: &'a mut [f32],
    vy: &'a mut [f32],
    radii: Radii<'a>,
}

/// The rows that a strip has, in ascending order.
pub(super) enum StripRows<'a> {
    Run(Range<usize>),
    Listed(&'a [u32]),
}

/// Columns for a strip, which are cleared only when they are first needed.
pub(super) struct Staging<const COLUMNS: usize>(Option<Aligned<COLUMNS>>);

#[repr(C, align(64))]
struct Aligned<const COLUMNS: usize>([[f32; STRIP]; COLUMNS]);

/// Where the particles of a strip are copied if the caller does not have them as columns.
pub(super) struct Copies {
    motions: Staging<4>,
    radii: Staging<1>,
}

impl StripRows<'_> {
    #[inline(always)]
    pub fn len(&self) -> usize {
        match self {
            Self::Run(rows) => rows.end - rows.start,
            Self::Listed(rows) => rows.len(),
        }
    }

    /// The rows of the whole vector that starts at an `index`.
    #[inline(always)]
    pub fn vector<L: Lanes>(&self, index: usize) -> RowVector<L> {
        match self {
            Self::Run(rows) => RowVector::starting_at(rows.start + index),
            Self::Listed(rows) => RowVector::any(L::Ints::load(&rows[index..])),
        }
    }

    /// The rows at any `indices`.
    #[inline(always)]
    pub fn at<I: Ints>(&self, indices: I) -> I {
        match self {
            Self::Run(rows) => indices + I::splat(rows.start as u32),
            Self::Listed(rows) => indices.gather(rows),
        }
    }
}

impl<const COLUMNS: usize> Staging<COLUMNS> {
    #[inline(always)]
    pub fn new() -> Self {
        Self(None)
    }

    #[inline]
    pub fn columns(&mut self, len: usize) -> [&mut [f32]; COLUMNS] {
        let Aligned(columns) = self.0.get_or_insert_with(|| Aligned([[0.0; _]; _]));
        columns.each_mut().map(|column| &mut column[..len])
    }
}

impl Copies {
    #[inline(always)]
    pub fn new() -> Self {
        Self { motions: Staging::new(), radii: Staging::new() }
    }

    /// Some `rows` of `particles`. Whoever changes them must [put them back](Self::put_back).
    #[inline(always)]
    pub fn take<'a, L: Lanes>(&'a mut self, particles: &'a mut Columns<'_>, rows: &StripRows<'_>) -> Strip<'a> {
        debug_assert!(rows.len() <= STRIP);
        let rows = match rows {
            StripRows::Run(rows) => rows.clone(),
            StripRows::Listed(rows) => return self.pack::<L>(particles, rows),
        };
        let radii = particles.radii.slice(rows.clone());
        let [x, y, vx, vy] = match &mut particles.motions {
            Motions::Split([x, y, vx, vy]) => {
                [&mut x[rows.clone()], &mut y[rows.clone()], &mut vx[rows.clone()], &mut vy[rows]]
            }
            Motions::Interleaved([positions, velocities]) => {
                let [x, y, vx, vy] = self.motions.columns(rows.len());
                take_apart::<L>(&positions[rows.clone()], x, y);
                take_apart::<L>(&velocities[rows], vx, vy);
                [x, y, vx, vy]
            }
        };
        Strip { x, y, vx, vy, radii }
    }

    #[inline(always)]
    pub fn put_back<L: Lanes>(&mut self, particles: &mut Columns<'_>, rows: &StripRows<'_>) {
        match (rows, &mut particles.motions) {
            (StripRows::Run(_), Motions::Split(_)) => {}
            (StripRows::Run(rows), Motions::Interleaved([positions, velocities])) => {
                let [x, y, vx, vy] = self.motions.columns(rows.len());
                put_together::<L>(&mut positions[rows.clone()], x, y);
                put_together::<L>(&mut velocities[rows.clone()], vx, vy);
            }
            (StripRows::Listed(rows), _) => self.unpack::<L>(particles, rows),
        }
    }

    #[inline(never)]
    fn pack<L: Lanes>(&mut self, particles: &Columns<'_>, rows: &[u32]) -> Strip<'_> {
        let ([x, y, vx, vy], [radii]) = (self.motions.columns(rows.len()), self.radii.columns(rows.len()));
        if rows.len() < L::WIDTH {
            gather::<f32>(particles, rows, [x, y, vx, vy, radii]);
        } else {
            gather::<L>(particles, rows, [x, y, vx, vy, radii]);
        }
        Strip { x, y, vx, vy, radii: Radii::Each(radii) }
    }

    #[inline(never)]
    fn unpack<L: Lanes>(&mut self, particles: &mut Columns<'_>, rows: &[u32]) {
        let [x, y, vx, vy] = self.motions.columns(rows.len());
        if rows.len() < L::WIDTH {
            scatter::<f32>([x, y, vx, vy], particles, rows);
        } else {
            scatter::<L>([x, y, vx, vy], particles, rows);
        }
    }
}

impl<'a> Strip<'a> {
    #[inline(always)]
    pub fn steps(&self, settings: &Settings<'_>) -> Steps<'_> {
        let columns = [&*self.x, self.y, self.vx, self.vy];
        Steps { columns, radii: self.radii, pull: settings.pull, duration: settings.dt }
    }

    /// The same for a caller that changes nothing.
    #[inline(always)]
    pub fn into_steps(self, settings: &Settings<'_>) -> Steps<'a> {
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
        let indices = at..at + L::WIDTH;
        motion.position.x.store_where(lanes, &mut self.x[indices.clone()]);
        motion.position.y.store_where(lanes, &mut self.y[indices.clone()]);
        if rules.falls {
            motion.velocity.x.store_where(lanes, &mut self.vx[indices.clone()]);
            motion.velocity.y.store_where(lanes, &mut self.vy[indices]);
        }
    }
}

/// Copies some `rows`, which fill at least a vector, to `[x, y, vx, vy, radius]`.
fn gather<L: Lanes>(particles: &Columns<'_>, rows: &[u32], [x, y, vx, vy, radii]: [&mut [f32]; 5]) {
    L::enter(inlined!(move || {
        let len = rows.len();
        let (x, y, vx, vy, radii) = (&mut x[..len], &mut y[..len], &mut vx[..len], &mut vy[..len], &mut radii[..len]);
        for at in L::overlapping_vectors(len) {
            let State { disc, velocity } = particles.gather::<L>(RowVector::any(L::Ints::load(&rows[at..])));
            disc.center.x.store(&mut x[at..]);
            disc.center.y.store(&mut y[at..]);
            velocity.x.store(&mut vx[at..]);
            velocity.y.store(&mut vy[at..]);
            disc.radius.store(&mut radii[at..]);
        }
    }));
}

/// The inverse of [`gather`].
fn scatter<L: Lanes>([x, y, vx, vy]: [&[f32]; 4], particles: &mut Columns<'_>, rows: &[u32]) {
    L::enter(inlined!(move || {
        let len = rows.len();
        let (x, y, vx, vy) = (&x[..len], &y[..len], &vx[..len], &vy[..len]);
        for at in L::overlapping_vectors(len) {
            let position = Vec2::new(L::load(&x[at..]), L::load(&y[at..]));
            let velocity = Vec2::new(L::load(&vx[at..]), L::load(&vy[at..]));
            particles.scatter::<L>(RowVector::any(L::Ints::load(&rows[at..])), Motion { position, velocity });
        }
    }));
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
