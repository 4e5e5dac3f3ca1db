//! The particles that have no velocity, packed together for the [test for rest](super::rest). The few of one strip wait
//! for those of the next, so that the test runs on full vectors.

use super::classify::LaneSets;
use super::strip::{Staging, StripRows};
use super::{OwnValues, Rules};
use crate::geometry::{Disc, Vec2};
use crate::index::Steps;
use crate::lanes::{Ints, Lanes, Listed, inlined, unrolled, vectors};
use crate::pipeline::{RowSet, Scratch};

/// At most as many as a strip has.
pub(super) struct StillList<'a> {
    /// Ascending.
    rows: &'a mut [u32],
    /// The bits of `[x, y, radius]`.
    discs: [&'a mut [u32]; 3],
    len: usize,
}

impl<'a> StillList<'a> {
    #[inline(always)]
    pub fn new(scratch: &mut Scratch<'a>) -> Self {
        Self { rows: scratch.column(), discs: [scratch.column(), scratch.column(), scratch.column()], len: 0 }
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        self.len = 0;
    }

    /// Adds the still lanes of each vector of a `strip`, from the index `first` of its `steps` on. It pays to skip the
    /// empty `sets` only if the others `are_few`, as the processor cannot guess which they are.
    pub fn extend<L: Lanes>(
        &mut self,
        strip: &StripRows<'_>,
        first: usize,
        steps: &Steps<'_>,
        sets: &[LaneSets],
        are_few: bool,
    ) {
        L::enter(inlined!(move || {
            let (steps, strip) = (steps.trimmed(), *strip);
            // Columns that are known to be equally long share one bounds check.
            let (rows, [x, y, radii]) = (&mut *self.rows, &mut self.discs);
            let (x, y, radii) = (&mut x[..rows.len()], &mut y[..rows.len()], &mut radii[..rows.len()]);
            let mut len = self.len;
            for (vector, sets) in sets.iter().enumerate() {
                let (at, lanes) = (first + vector * L::WIDTH, u32::from(sets.still));
                if are_few && lanes == 0 {
                    continue;
                }
                let (Disc { center, radius }, _) = steps.start::<L>(at);
                strip.vector::<L>(at).compress_store(lanes, &mut rows[len..]);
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

    /// Fills the last vector with row 0, so that all its lanes can be gathered.
    #[inline(always)]
    pub fn pad<L: Lanes>(&mut self) {
        self.rows[self.len..][..L::WIDTH].fill(0);
    }

    /// The rows of the vector from the position `at` on, in a [padded](Self::pad) list.
    #[inline(always)]
    pub fn rows<L: Lanes>(&self, at: usize) -> L::Ints {
        L::Ints::load(&self.rows[at..])
    }

    /// Empties the list, and returns the rows at some `positions`.
    #[inline]
    pub fn take(&mut self, positions: &RowSet) -> &[u32] {
        self.len = 0;
        let mut kept = 0;
        for at in positions.iter() {
            self.rows[kept] = self.rows[at];
            kept += 1;
        }
        &self.rows[..kept]
    }
}

/// The `[friction, ax, ay]` of the particles in a [`StillList`], if they have any values of their own.
pub(super) struct StillValues(Staging<3>);

impl StillValues {
    #[inline(always)]
    pub fn new() -> Self {
        Self(Staging::new())
    }

    /// Fetches those of a padded `list` from the `own` values of the run.
    pub fn gather<L: Lanes>(&mut self, list: &StillList<'_>, own: &OwnValues<'_>) {
        let [_, friction, ax, ay] = own.columns();
        // A column that is not given is read from another, and then not used.
        let Some(given) = friction.or(ax) else { return };
        let (friction, ax, ay) = (friction.unwrap_or(given), ax.unwrap_or(given), ay.unwrap_or(given));
        let packed = self.0.whole();
        L::enter(inlined!(|| {
            for at in (0..list.len).step_by(L::WIDTH) {
                let values = L::gather_columns([friction, ax, ay], Listed::new(&list.rows[at..]));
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
