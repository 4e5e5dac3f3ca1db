//! What [`batch_step`](crate::batch_step) accepts as particles, and how each kind becomes runs of columns.

use alloc::vec::Vec;

use crate::shapes::Radii;
use crate::step::{Columns, EachRun, MOST_INTERLEAVED, Motions};
use crate::{InterleavedParticles, Particle, Particles};

/// The particles of [`batch_step`](crate::batch_step): [`Particles`], [`InterleavedParticles`], or a slice, `Vec` or
/// array of structs that implement [`Particle`]. Sealed.
pub trait ParticleBatch: sealed::Runs {}

/// A [`ParticleBatch`] whose structs are `Send`, which [`Backend::step`](crate::Backend::step) needs because a backend
/// may use threads. Sealed.
pub trait SendParticleBatch: ParticleBatch + sealed::Parts {}

pub(super) mod sealed {
    use super::EachRun;

    pub trait Runs {
        fn rows(&self) -> usize;

        fn each_run(&mut self, step: EachRun<'_>);
    }

    pub trait Parts {
        /// Parts of `rows` rows, each as a function that does what [`Runs::each_run`] does.
        fn parts(&mut self, rows: usize) -> impl Iterator<Item = impl FnMut(EachRun<'_>) + Send> + Send;
    }
}

use sealed::{Parts, Runs};

impl<T: Runs + ?Sized> ParticleBatch for T {}
impl<T: Runs + Parts + ?Sized> SendParticleBatch for T {}

/// Implements the two traits for a batch that has `len` and `chunks_mut`.
macro_rules! batch {
    (impl[$($generics:tt)*] for $batch:ty, $(if $item:ident is Send,)? |$particles:ident, $step:ident| $each_run:expr) => {
        impl<$($generics)*> Runs for $batch {
            fn rows(&self) -> usize {
                self.len()
            }

            fn each_run(&mut self, $step: EachRun<'_>) {
                let $particles = self;
                $each_run
            }
        }

        impl<$($generics)*> Parts for $batch $(where $item: Send)? {
            fn parts(&mut self, rows: usize) -> impl Iterator<Item = impl FnMut(EachRun<'_>) + Send> + Send {
                #[allow(unused_mut, reason = "a part is a view, or a reference to a slice")]
                self.chunks_mut(rows).map(|mut part| move |step: EachRun<'_>| part.each_run(step))
            }
        }
    };
}

batch!(impl[] for Particles<'_>, |particles, step| {
    let ([x, y, vx, vy], radii) = (&mut particles.motion, particles.radii);
    step(Columns { motions: Motions::Split([x, y, vx, vy]), radii });
});
batch!(impl[] for InterleavedParticles<'_>, |particles, step| {
    for run in particles.chunks_mut(MOST_INTERLEAVED) {
        step(Columns { motions: Motions::Interleaved([run.positions, run.velocities]), radii: run.radii });
    }
});
batch!(impl[P: Particle] for [P], if P is Send, |structs, step| each_run_of_structs(structs, step));
batch!(impl[P: Particle] for Vec<P>, if P is Send, |structs, step| each_run_of_structs(structs, step));
batch!(impl[P: Particle, const N: usize] for [P; N], if P is Send, |structs, step| each_run_of_structs(structs, step));

/// Structs are copied to columns on the stack and back. A long run lets the slow passes fill their vectors, and a short one
/// spares a small call from clearing all that room.
const RUNS: [usize; 2] = [64, 1024];

fn each_run_of_structs<P: Particle>(particles: &mut [P], step: EachRun<'_>) {
    if particles.len() <= RUNS[0] {
        through_columns::<P, { RUNS[0] }>(particles, step)
    } else {
        through_columns::<P, { RUNS[1] }>(particles, step)
    }
}

#[inline(never)]
fn through_columns<P: Particle, const RUN: usize>(particles: &mut [P], step: EachRun<'_>) {
    let (mut positions, mut velocities, mut radii) = ([[0.0; 2]; RUN], [[0.0; 2]; RUN], [0.0; RUN]);
    for run in particles.chunks_mut(RUN) {
        let (positions, velocities, radii) =
            (&mut positions[..run.len()], &mut velocities[..run.len()], &mut radii[..run.len()]);
        for (row, particle) in run.iter().enumerate() {
            let circle = particle.circle();
            (positions[row], velocities[row], radii[row]) = (circle.center(), particle.velocity(), circle.radius());
        }
        step(Columns { motions: Motions::Interleaved([positions, velocities]), radii: Radii::Each(radii) });
        run.iter_mut().enumerate().for_each(|(row, particle)| particle.set_motion(positions[row], velocities[row]));
    }
}
