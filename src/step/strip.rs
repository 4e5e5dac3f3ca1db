//! A strip of particles as four columns, however the caller stores them.

use core::ops::Range;

use super::Rules;
use super::particles::{Columns, Motion, Motions};
use crate::index::Steps;
use crate::lanes::{Lanes, inlined};
use crate::pipeline::STRIP;
use crate::shapes::Radii;

/// At most [`STRIP`] particles.
pub(super) struct Strip<'a> {
    x: &'a mut [f32],
    y: &'a mut [f32],
    vx: &'a mut [f32],
    vy: &'a mut [f32],
    radii: Radii<'a>,
}

/// Where interleaved points are taken apart into columns.
#[repr(C, align(64))]
pub(super) struct Staging([[f32; STRIP]; 4]);

impl Strip<'_> {
    /// Runs `pass` on some `rows` of `particles`. The `staging` is made when it is first needed.
    #[inline(always)]
    pub fn with<L: Lanes>(
        particles: &mut Columns<'_>,
        rows: Range<usize>,
        staging: &mut Option<Staging>,
        pass: impl FnOnce(Strip<'_>),
    ) {
        debug_assert!(rows.len() <= STRIP);
        let radii = particles.radii.slice(rows.clone());
        let [x, y, vx, vy] = match &mut particles.motions {
            Motions::Split([x, y, vx, vy]) => {
                [&mut x[rows.clone()], &mut y[rows.clone()], &mut vx[rows.clone()], &mut vy[rows.clone()]]
            }
            Motions::Interleaved([positions, velocities]) => {
                let Staging(columns) = staging.get_or_insert_with(|| Staging([[0.0; _]; 4]));
                let [x, y, vx, vy] = columns.each_mut().map(|column| &mut column[..rows.len()]);
                take_apart::<L>(&positions[rows.clone()], x, y);
                take_apart::<L>(&velocities[rows.clone()], vx, vy);
                [x, y, vx, vy]
            }
        };
        pass(Strip { x, y, vx, vy, radii });
        if let (Motions::Interleaved([positions, velocities]), Some(Staging([x, y, vx, vy]))) =
            (&mut particles.motions, staging)
        {
            put_together::<L>(&mut positions[rows.clone()], x, y);
            put_together::<L>(&mut velocities[rows], vx, vy);
        }
    }

    #[inline(always)]
    pub fn steps(&self, rules: &Rules) -> Steps<'_> {
        let columns = [&*self.x, self.y, self.vx, self.vy];
        Steps { columns, radii: self.radii, pull: rules.pull, duration: rules.dt }
    }

    /// Some of the `rows`, in a form from which the compiler can see that the columns are equally long.
    #[inline(always)]
    pub fn part(&mut self, rows: Range<usize>) -> Strip<'_> {
        let (x, y) = (&mut self.x[rows.clone()], &mut self.y[rows.clone()]);
        let (vx, vy) = (&mut self.vx[rows.clone()], &mut self.vy[rows.clone()]);
        Strip { x, y, vx, vy, radii: self.radii.slice(rows) }
    }

    /// Writes some `lanes` of the vector from `at` on. A velocity that gravity cannot have changed is not written.
    #[inline(always)]
    pub fn store<L: Lanes>(&mut self, at: usize, motion: Motion<L>, lanes: L::Mask, rules: &Rules) {
        let rows = at..at + L::WIDTH;
        motion.position.x.store_where(lanes, &mut self.x[rows.clone()]);
        motion.position.y.store_where(lanes, &mut self.y[rows.clone()]);
        if rules.falls {
            motion.velocity.x.store_where(lanes, &mut self.vx[rows.clone()]);
            motion.velocity.y.store_where(lanes, &mut self.vy[rows]);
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
