//! What [`batch_step`](crate::batch_step) accepts as particles, and how each kind becomes runs of columns.

use alloc::vec::Vec;

use crate::shapes::Radii;
use crate::step::{Columns, EachRun, Motions};
use crate::{InterleavedParticles, Particle, Particles};

/// The particles of [`batch_step`](crate::batch_step): [`Particles`], [`InterleavedParticles`], or a slice, `Vec` or
/// array of structs that implement [`Particle`]. Sealed.
pub trait ParticleBatch: sealed::Runs {}

/// A [`ParticleBatch`] whose structs are `Send`, which [`Step`](crate::Step) and
/// [`Backend::step`](crate::Backend::step) need because a backend may use threads. Sealed.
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
    let [x, y, vx, vy] = &mut particles.motion;
    let radii = particles.radii;
    step(&mut Columns { motions: Motions::Split([x, y, vx, vy]), radii });
});
batch!(impl[] for InterleavedParticles<'_>, |particles, step| {
    let InterleavedParticles { positions, velocities, radii } = particles;
    step(&mut Columns { motions: Motions::Interleaved([positions, velocities]), radii: *radii });
});
batch!(impl[P: Particle] for [P], if P is Send, |structs, step| each_run_of_structs(structs, step));
batch!(impl[P: Particle] for Vec<P>, if P is Send, |structs, step| each_run_of_structs(structs, step));
batch!(impl[P: Particle, const N: usize] for [P; N], if P is Send, |structs, step| each_run_of_structs(structs, step));

/// Structs are copied to columns on the stack and back, this many at a time. A long run lets the slow passes fill their
/// vectors, but a longer one than this would not fit the stack of a small thread.
const LONG_RUN: usize = 768;
/// A call with at most this many structs uses short columns, which spares it from clearing the long ones.
const SHORT_RUN: usize = 64;

fn each_run_of_structs<P: Particle>(particles: &mut [P], step: EachRun<'_>) {
    if particles.len() <= SHORT_RUN {
        through_columns::<P, SHORT_RUN>(particles, step)
    } else {
        through_columns::<P, LONG_RUN>(particles, step)
    }
}

#[inline(never)]
fn through_columns<P: Particle, const RUN: usize>(particles: &mut [P], step: EachRun<'_>) {
    let mut positions = [[0.0; 2]; RUN];
    let mut velocities = [[0.0; 2]; RUN];
    let mut radii = [0.0; RUN];
    for run in particles.chunks_mut(RUN) {
        let positions = &mut positions[..run.len()];
        let velocities = &mut velocities[..run.len()];
        let radii = &mut radii[..run.len()];
        for (row, particle) in run.iter().enumerate() {
            let circle = particle.circle();
            positions[row] = circle.center();
            velocities[row] = particle.velocity();
            radii[row] = circle.radius();
        }
        step(&mut Columns { motions: Motions::Interleaved([positions, velocities]), radii: Radii::Each(radii) });
        run.iter_mut().enumerate().for_each(|(row, particle)| particle.set_motion(positions[row], velocities[row]));
    }
}
