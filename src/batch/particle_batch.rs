//! What [`batch_step`](crate::batch_step) accepts as particles, and how each kind becomes tiles of columns.

use alloc::vec::Vec;

use crate::index::TILE;
use crate::lanes::{Lanes, Portable, Quad, vectors};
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
    // A struct's position and velocity are usually adjacent, so they move as one quad and are transposed in vectors.
    let (mut quads, mut radius, mut columns) = ([[0.0; 4]; TILE], [0.0; TILE], [[0.0; TILE]; 4]);
    for tile in particles.chunks_mut(TILE) {
        for ((quad, radius), particle) in quads.iter_mut().zip(&mut radius).zip(&*tile) {
            let (circle, [vx, vy]) = (particle.circle(), particle.velocity());
            let [x, y] = circle.center();
            (*quad, *radius) = ([x, y, vx, vy], circle.radius());
        }
        to_columns(&quads, &mut columns, tile.len());
        let motion = columns.each_mut().map(|column| &mut column[..tile.len()]);
        step(Particles { motion, radii: Radii::Each(&radius[..tile.len()]) });
        to_quads(&columns, &mut quads, tile.len());
        tile.iter_mut().zip(&quads).for_each(|(particle, &[x, y, vx, vy])| particle.set_motion([x, y], [vx, vy]));
    }
}

fn to_columns(quads: &[Quad; TILE], columns: &mut [[f32; TILE]; 4], len: usize) {
    for at in (0..len.min(TILE).div_ceil(Portable::WIDTH)).map(|vector| vector * Portable::WIDTH) {
        let fields = Portable::from_quads(|lane| &quads[at + lane]);
        columns.iter_mut().zip(fields).for_each(|(column, field)| field.store(&mut column[at..]));
    }
}

fn to_quads(columns: &[[f32; TILE]; 4], quads: &mut [Quad; TILE], len: usize) {
    for at in (0..len.min(TILE).div_ceil(Portable::WIDTH)).map(|vector| vector * Portable::WIDTH) {
        Portable::store_quads(vectors(|field| Portable::load(&columns[field][at..])), &mut quads[at..]);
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
