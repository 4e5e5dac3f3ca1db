//! What [`batch_step`](crate::batch_step) accepts as particles, and how each kind becomes tiles of columns.

use alloc::vec::Vec;

use crate::index::TILE;
use crate::shapes::Radii;
use crate::{Particle, Particles};

/// The particles of [`batch_step`](crate::batch_step): [`Particles`], or a slice, `Vec` or array of structs that
/// implement [`Particle`]. Sealed.
pub trait ParticleBatch: sealed::Tiles {}

/// A [`ParticleBatch`] whose structs are `Send`, which [`Backend::step`](crate::Backend::step) needs because a backend
/// may use threads. Sealed.
pub trait SendParticleBatch: ParticleBatch + sealed::Parts {}

/// Something to do to each tile of a batch, in order.
pub(super) type EachTile<'a> = &'a mut dyn FnMut(Particles<'_>);

pub(super) mod sealed {
    use super::EachTile;

    pub trait Tiles {
        fn rows(&self) -> usize;

        fn each_tile(&mut self, step: EachTile<'_>);
    }

    pub trait Parts {
        /// Runs of `rows` rows, each as a function that does what [`Tiles::each_tile`] does.
        fn parts(&mut self, rows: usize) -> impl Iterator<Item = impl FnMut(EachTile<'_>) + Send> + Send;
    }
}

use sealed::{Parts, Tiles};

impl<T: Tiles + ?Sized> ParticleBatch for T {}
impl<T: Tiles + Parts + ?Sized> SendParticleBatch for T {}

impl Tiles for Particles<'_> {
    fn rows(&self) -> usize {
        self.len()
    }

    fn each_tile(&mut self, step: EachTile<'_>) {
        self.chunks_mut(TILE).for_each(step);
    }
}

impl Parts for Particles<'_> {
    fn parts(&mut self, rows: usize) -> impl Iterator<Item = impl FnMut(EachTile<'_>) + Send> + Send {
        self.chunks_mut(rows).map(|mut part| move |step: EachTile<'_>| part.each_tile(step))
    }
}

fn each_transposed_tile<P: Particle>(particles: &mut [P], step: EachTile<'_>) {
    let [x, y, vx, vy, radius] = &mut [[0.0; TILE]; 5];
    for tile in particles.chunks_mut(TILE) {
        for (row, particle) in (0..TILE).zip(&*tile) {
            let circle = particle.circle();
            ([x[row], y[row]], [vx[row], vy[row]], radius[row]) =
                (circle.center(), particle.velocity(), circle.radius());
        }
        let motion = [&mut *x, y, vx, vy].map(|column| &mut column[..tile.len()]);
        step(Particles { motion, radii: Radii::Each(&radius[..tile.len()]) });
        for (row, particle) in (0..TILE).zip(tile) {
            particle.set_motion([x[row], y[row]], [vx[row], vy[row]]);
        }
    }
}

macro_rules! structs_in {
    ($container:ty $(, const $len:ident)?) => {
        impl<P: Particle $(, const $len: usize)?> Tiles for $container {
            fn rows(&self) -> usize {
                self.len()
            }

            fn each_tile(&mut self, step: EachTile<'_>) {
                each_transposed_tile(self, step);
            }
        }

        impl<P: Particle + Send $(, const $len: usize)?> Parts for $container {
            fn parts(&mut self, rows: usize) -> impl Iterator<Item = impl FnMut(EachTile<'_>) + Send> + Send {
                self.chunks_mut(rows).map(|part| move |step: EachTile<'_>| part.each_tile(step))
            }
        }
    };
}

structs_in!([P]);
structs_in!(Vec<P>);
structs_in!([P; N], const N);
