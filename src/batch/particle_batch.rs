//! What [`batch_step`](crate::batch_step) accepts as particles, and how each kind becomes tiles of columns.

use alloc::vec::Vec;

use crate::index::TILE;
use crate::lanes::{Lanes, MAX_WIDTH, Portable, vectors};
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

/// `[x, y, vx, vy, radius]`
type Columns = [[f32; TILE]; 5];

fn each_transposed_tile<P: Particle>(particles: &mut [P], step: EachTile<'_>) {
    let mut columns = [[0.0; TILE]; 5];
    for tile in particles.chunks_mut(TILE) {
        let (len, whole) = (tile.len(), tile.len() - tile.len() % Portable::WIDTH);
        let (in_vectors, rest) = tile.split_at_mut(whole);
        read::<Portable>(in_vectors, &mut columns, 0);
        read::<f32>(rest, &mut columns, whole);
        let [x, y, vx, vy, radius] = columns.each_mut().map(|column| &mut column[..len]);
        step(Particles { motion: [x, y, vx, vy], radii: Radii::Each(radius) });
        write::<Portable>(in_vectors, &columns, 0);
        write::<f32>(rest, &columns, whole);
    }
}

/// Fills the columns from row `first` on. A struct's position and velocity are usually adjacent, so they move as one
/// quad and are transposed in vectors.
#[inline]
fn read<L: Lanes>(particles: &[impl Particle], columns: &mut Columns, first: usize) {
    for (vector, particles) in particles.chunks_exact(L::WIDTH).enumerate() {
        let (at, mut quads) = ((first + vector * L::WIDTH).min(TILE - L::WIDTH), [[0.0; 4]; MAX_WIDTH]);
        for (lane, particle) in particles.iter().enumerate() {
            let (circle, [vx, vy]) = (particle.circle(), particle.velocity());
            let [x, y] = circle.center();
            (quads[lane], columns[4][at + lane]) = ([x, y, vx, vy], circle.radius());
        }
        columns
            .iter_mut()
            .zip(L::from_quads(|lane| &quads[lane]))
            .for_each(|(column, field)| field.store(&mut column[at..]));
    }
}

#[inline]
fn write<L: Lanes>(particles: &mut [impl Particle], columns: &Columns, first: usize) {
    for (vector, particles) in particles.chunks_exact_mut(L::WIDTH).enumerate() {
        let at = (first + vector * L::WIDTH).min(TILE - L::WIDTH);
        let quads = L::spill_quads(vectors(|field| L::load(&columns[field][at..])));
        particles.iter_mut().zip(quads).for_each(|(particle, [x, y, vx, vy])| particle.set_motion([x, y], [vx, vy]));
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
