//! A strip of particles as four columns, however the caller stores them.

use core::ops::Range;

use super::Rules;
use super::particles::{Columns, Motion, Motions};
use crate::index::Steps;
use crate::lanes::{Lanes, inlined};
use crate::pipeline::STRIP;
use crate::shapes::Radii;

/// At most [`STRIP`] particles, which fill whole vectors.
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
        debug_assert!(rows.len() <= STRIP && rows.len().is_multiple_of(L::WIDTH));
        let radii = particles.radii.slice(rows.clone());
        match &mut particles.motions {
            Motions::Split([x, y, vx, vy]) => {
                let (x, y) = (&mut x[rows.clone()], &mut y[rows.clone()]);
                pass(Strip { x, y, vx: &mut vx[rows.clone()], vy: &mut vy[rows], radii });
            }
            Motions::Interleaved([positions, velocities]) => {
                let Staging(columns) = staging.get_or_insert_with(|| Staging([[0.0; _]; 4]));
                let [x, y, vx, vy] = columns.each_mut().map(|column| &mut column[..rows.len()]);
                let (positions, velocities) = (&mut positions[rows.clone()], &mut velocities[rows]);
                take_apart::<L>(positions, x, y);
                take_apart::<L>(velocities, vx, vy);
                pass(Strip { x, y, vx, vy, radii });
                put_together::<L>(positions, x, y);
                put_together::<L>(velocities, vx, vy);
            }
        }
    }

    #[inline(always)]
    pub fn steps(&self, rules: &Rules) -> Steps<'_> {
        let columns = [&*self.x, self.y, self.vx, self.vy];
        Steps { columns, radii: self.radii, pull: rules.pull::<f32>().into(), duration: rules.dt }
    }

    /// The same strip, in a form from which the compiler can see that every vector is within all the columns.
    #[inline(always)]
    pub fn trimmed(&mut self, len: usize) -> Strip<'_> {
        let (x, y) = (&mut self.x[..len], &mut self.y[..len]);
        Strip { x, y, vx: &mut self.vx[..len], vy: &mut self.vy[..len], radii: self.radii.slice(0..len) }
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
