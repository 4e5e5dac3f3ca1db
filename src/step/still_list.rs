//! The particles of a strip that have no velocity, packed together for the [test for rest](super::rest).

use super::strip::Staging;
use super::{OwnValues, Rules};
use crate::geometry::{Disc, Vec2};
use crate::index::Steps;
use crate::lanes::{Ints, Lanes, Listed, inlined, unrolled, vectors};
use crate::pipeline::Scratch;

pub(super) struct StillList<'a> {
    /// In the strip.
    indices: &'a mut [u32],
    /// The bits of `[x, y, radius]`.
    discs: [&'a mut [u32]; 3],
    len: usize,
}

impl<'a> StillList<'a> {
    #[inline(always)]
    pub fn new(scratch: &mut Scratch<'a>) -> Self {
        Self { indices: scratch.column(), discs: [scratch.column(), scratch.column(), scratch.column()], len: 0 }
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        self.len = 0;
    }

    /// Adds one of the `sets` of lanes from each vector of some `steps`, which start at the index `first`. It pays to
    /// skip the empty sets only if the others `are_few`, as the processor cannot guess which they are.
    pub fn extend<L: Lanes>(
        &mut self,
        first: usize,
        steps: &Steps<'_>,
        sets: impl Iterator<Item = u32>,
        are_few: bool,
    ) {
        L::enter(inlined!(move || {
            let steps = *steps;
            // Columns that are known to be equally long share one bounds check.
            let indices = &mut *self.indices;
            let [x, y, radii] = self.discs.each_mut().map(|column| &mut column[..indices.len()]);
            let mut len = self.len;
            for (at, lanes) in steps.vectors::<L>().zip(sets) {
                if are_few && lanes == 0 {
                    continue;
                }
                let (Disc { center, radius }, _) = steps.start::<L>(at);
                L::Ints::ramp(first + at).compress_store(lanes, &mut indices[len..]);
                center.x.to_bits().compress_store(lanes, &mut x[len..]);
                center.y.to_bits().compress_store(lanes, &mut y[len..]);
                radius.to_bits().compress_store(lanes, &mut radii[len..]);
                len += lanes.count_ones() as usize;
            }
            self.len = len;
        }));
    }

    /// The vector from the position `at` on. Its lanes past the end have any value.
    #[inline(always)]
    pub fn discs<L: Lanes>(&self, at: usize) -> Disc<L> {
        let [x, y, radius] = vectors(inlined!(|field| L::from_bits(L::Ints::load(&self.discs[field][at..]))));
        Disc::new(x, y, radius)
    }

    /// Fills the last vector with the first index of the strip, so that all its lanes can be gathered.
    #[inline(always)]
    pub fn pad<L: Lanes>(&mut self) {
        self.indices[self.len..][..L::WIDTH].fill(0);
    }

    /// The indices in the strip of the vector from the position `at` on, in a [padded](Self::pad) list.
    #[inline(always)]
    pub fn indices<L: Lanes>(&self, at: usize) -> L::Ints {
        L::Ints::load(&self.indices[at..])
    }

    /// The index in the strip of the particle at the position `at`.
    #[inline(always)]
    pub fn index(&self, at: usize) -> usize {
        self.indices[at] as usize
    }
}

/// The `[friction, ax, ay]` of the particles in a [`StillList`], if they have any values of their own.
pub(super) struct StillValues(Staging<3>);

impl StillValues {
    #[inline(always)]
    pub fn new() -> Self {
        Self(Staging::new())
    }

    /// Fetches those of a padded `list` from the `own` values of its strip, which has `len` particles.
    pub fn gather<L: Lanes>(&mut self, list: &StillList<'_>, own: &OwnValues<'_>, len: usize) {
        let [_, friction, ax, ay] = own.or_zeros(len);
        let packed = self.0.whole();
        L::enter(inlined!(|| {
            for at in (0..list.len).step_by(L::WIDTH) {
                let values = L::gather_columns([friction, ax, ay], Listed::new(&list.indices[at..]));
                unrolled::<3>(inlined!(|column| values[column].store(&mut packed[column][at..])));
            }
        }));
    }

    /// The `shared` rules with the `own` values of the vector from the position `at` on, as far as rest depends on
    /// them.
    #[inline(always)]
    pub fn rules<L: Lanes>(&self, at: usize, shared: &Rules<L>, own: &OwnValues<'_>) -> Rules<L> {
        let mut rules = *shared;
        if let Some([friction, ax, ay]) = self.0.get() {
            if own.friction.is_some() {
                rules.friction = L::load(&friction[at..]);
            }
            if own.acceleration.is_some() {
                rules = rules.accelerated(Vec2::new(L::load(&ax[at..]), L::load(&ay[at..])));
            }
        }
        rules.all_falling()
    }
}
