//! The awake particles of several strips, packed into one for the first pass.

use core::ops::Range;

use super::OwnValues;
use super::particles::{Columns, Motions};
use super::sleep::Awake;
use super::strip::{Staging, Strip, StripColumn, StripRows};
use crate::lanes::{Ints, Lanes, MAX_WIDTH, inlined, unrolled};
use crate::pipeline::{RowSet, STRIP};
use crate::shapes::Radii;

/// Rows are moved one by one if fewer than one in so many is awake. A shuffle costs the same however few lanes it
/// moves.
const SPARSE: usize = 8;

#[repr(C, align(64))]
pub(super) struct Packed {
    /// `[x, y, vx, vy, radius]`
    particles: [StripColumn; 5],
    rows: [u32; STRIP + MAX_WIDTH],
    /// In the order of [`OwnValues::columns`].
    own: Staging<4>,
    len: usize,
}

impl Packed {
    #[inline(always)]
    pub fn new() -> Self {
        Self { particles: [[0.0; _]; _], rows: [0; _], own: Staging::new(), len: 0 }
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len
    }

    /// Adds the particles that are `awake` in a `strip`, which starts at the row `first` of the `own` values.
    pub fn push<L: Lanes>(&mut self, first: usize, strip: &Strip<'_>, own: &OwnValues<'_>, awake: &Awake) {
        let Awake { indices: ref awake, count } = *awake;
        if count == 0 {
            return;
        }
        let is_dense = L::SHUFFLES && count * SPARSE >= STRIP && strip.x.len() == STRIP;
        let added = self.len..self.len + count;
        self.len = added.end;

        // A column that the caller does not have is copied from another, which keeps the loops free of branches.
        let radii = if let Radii::Each(radii) = strip.radii { radii } else { &*strip.x };
        let from = [&*strip.x, strip.y, strip.vx, strip.vy, radii];
        if is_dense {
            compress::<L, 5>(from, awake, &mut self.particles, added.start, Some((first, &mut self.rows)));
        } else {
            let rows = &mut self.rows[added.clone()];
            rows.iter_mut().zip(awake.iter()).for_each(|(row, index)| *row = (first + index) as u32);
            pick(from, first, rows, &mut self.particles, added.start);
        }
        if let Radii::Uniform(radius) = strip.radii {
            self.particles[4][added.clone()].fill(radius);
        }
        if own.any() {
            let from = own.columns().map(|column| column.map_or(&*strip.x, |column| &column[first..]));
            let own = self.own.whole();
            if is_dense {
                compress::<L, 4>(from, awake, own, added.start, None);
            } else {
                pick(from, first, &self.rows[added.clone()], own, added.start);
            }
        }
    }

    /// The strip, with those own columns that the call has `given`. It is padded to whole vectors with copies of other
    /// rows, or with zeros, of which no result may be used.
    #[inline(always)]
    pub fn strip<L: Lanes>(&mut self, given: &OwnValues<'_>) -> (Strip<'_>, OwnValues<'_>, StripRows<'_>) {
        let len = self.len.next_multiple_of(L::WIDTH);
        let [x, y, vx, vy, radii] = &mut self.particles;
        let (x, y, vx, vy, radii) = (&mut x[..len], &mut y[..len], &mut vx[..len], &mut vy[..len], &radii[..len]);
        let own = self.own.get().map_or(OwnValues::default(), |[restitution, friction, ax, ay]| OwnValues {
            restitution: given.restitution.and(Some(&restitution[..len])),
            friction: given.friction.and(Some(&friction[..len])),
            acceleration: given.acceleration.and(Some([&ax[..len], &ay[..len]])),
        });
        (Strip { x, y, vx, vy, radii: Radii::Each(radii) }, own, StripRows::Listed(&self.rows[..len]))
    }

    /// Empties this into the `particles` that it came from, which have a bit each for being `asleep`.
    pub fn put_back<L: Lanes>(&mut self, particles: &mut Columns<'_>, asleep: &[u64]) {
        let rows = &self.rows[..core::mem::take(&mut self.len)];
        let (Some(&first), Some(&last)) = (rows.first(), rows.last()) else { return };
        let [x, y, vx, vy, _] = &self.particles;
        match &mut particles.motions {
            Motions::Split(columns) => {
                let words = first as usize / 64..last as usize / 64 + 1;
                if L::SHUFFLES && rows.len() * SPARSE >= words.len() * 64 && words.end * 64 <= columns[0].len() {
                    return expand::<L>(&self.particles, asleep, words, columns);
                }
                for (column, values) in columns.iter_mut().zip([x, y, vx, vy]) {
                    rows.iter().zip(values).for_each(|(&row, &value)| column[row as usize] = value);
                }
            }
            Motions::Interleaved(columns) => {
                for (points, [x, y]) in columns.iter_mut().zip([[x, y], [vx, vy]]) {
                    rows.iter().zip(x.iter().zip(y)).for_each(|(&row, (&x, &y))| points[row as usize] = [x, y]);
                }
            }
        }
    }
}

/// Copies some `rows` of a strip that starts at the row `first`, to the places from `start` on.
fn pick<const N: usize>(from: [&[f32]; N], first: usize, rows: &[u32], to: &mut [StripColumn; N], start: usize) {
    for (from, to) in from.into_iter().zip(to) {
        to[start..].iter_mut().zip(rows).for_each(|(value, &row)| *value = from[row as usize - first]);
    }
}

/// The same for those of a whole strip that are `awake`, a vector at a time. Given the first row, it lists their `rows`
/// too.
#[inline(always)]
fn compress<L: Lanes, const N: usize>(
    from: [&[f32]; N],
    awake: &RowSet,
    to: &mut [StripColumn; N],
    start: usize,
    mut rows: Option<(usize, &mut [u32; STRIP + MAX_WIDTH])>,
) {
    L::enter(inlined!(move || {
        let mut from = from;
        unrolled::<N>(inlined!(|column| from[column] = &from[column][..STRIP]));
        let mut numbers = L::Ints::ramp(rows.as_ref().map_or(0, |(first, _)| *first));
        let mut len = start;
        for at in (0..STRIP).step_by(L::WIDTH) {
            let lanes = awake.lanes::<L>(at);
            assert!(len <= STRIP, "more rows than a strip has");
            unrolled::<N>(inlined!(|column| {
                // This loop reads nothing new, so the next strip can arrive meanwhile.
                L::prefetch(from[column].as_ptr().wrapping_add(at + STRIP));
                let values = L::load(&from[column][at..]).to_bits();
                values.compress_store(lanes, bytemuck::cast_slice_mut(&mut to[column][len..]));
            }));
            if let Some((_, rows)) = &mut rows {
                numbers.compress_store(lanes, &mut rows[len..]);
                numbers = numbers + L::Ints::splat(L::WIDTH as u32);
            }
            len += lanes.count_ones() as usize;
        }
    }));
}

/// Spreads the `packed` motions over the rows that are not `asleep`, in some `words` of 64 rows.
#[inline(always)]
fn expand<L: Lanes>(packed: &[StripColumn; 5], asleep: &[u64], words: Range<usize>, columns: &mut [&mut [f32]; 4]) {
    L::enter(inlined!(move || {
        let [x, y, vx, vy] = columns;
        let mut done = 0;
        for word in words {
            let (awake, rows) = (!asleep[word], word * 64..word * 64 + 64);
            let mut to = [&mut x[rows.clone()], &mut y[rows.clone()], &mut vx[rows.clone()], &mut vy[rows]];
            for at in (0..64).step_by(L::WIDTH) {
                let lanes = (awake >> at) as u32 & L::first_lanes(L::WIDTH);
                assert!(done <= STRIP, "more rows than a strip has");
                unrolled::<4>(inlined!(|column| {
                    L::load(&packed[column][done..]).expand_store(lanes, &mut to[column][at..]);
                }));
                done += lanes.count_ones() as usize;
            }
        }
    }));
}
