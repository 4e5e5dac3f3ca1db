//! Reading and writing the caller's particles, a vector at a time.

use crate::geometry::{Disc, Vec2};
use crate::lanes::{Ints, Lanes, inlined, vectors};
use crate::pipeline::STRIP;
use crate::pipeline::consecutive_from;
use crate::shapes::Radii;

/// A position and a velocity a lane.
#[derive(Clone, Copy)]
pub(super) struct Motion<L> {
    pub position: Vec2<L>,
    pub velocity: Vec2<L>,
}

impl<L: Lanes> Motion<L> {
    #[inline(always)]
    pub fn select(mask: L::Mask, yes: Self, no: Self) -> Self {
        Self {
            position: Vec2::select(mask, yes.position, no.position),
            velocity: Vec2::select(mask, yes.velocity, no.velocity),
        }
    }
}

/// A particle a lane, before its step.
#[derive(Clone, Copy)]
pub(super) struct State<L> {
    pub disc: Disc<L>,
    pub velocity: Vec2<L>,
}

impl<L: Lanes> State<L> {
    #[inline(always)]
    pub fn motion(self) -> Motion<L> {
        Motion { position: self.disc.center, velocity: self.velocity }
    }
}

/// A row a lane. Rows may repeat.
#[derive(Clone, Copy)]
pub(super) struct RowVector<L: Lanes> {
    pub numbers: L::Ints,
    /// The first row, if the rows are known to count up from it.
    run: Option<usize>,
}

impl<L: Lanes> RowVector<L> {
    #[inline(always)]
    pub fn any(numbers: L::Ints) -> Self {
        Self { numbers, run: None }
    }

    /// The first vector of some ascending rows, of which only the last may repeat.
    #[inline(always)]
    pub fn ascending(rows: &[u32]) -> Self {
        Self { numbers: L::Ints::load(rows), run: consecutive_from::<L>(rows) }
    }

    /// The rows that count up from the `first`.
    #[inline(always)]
    pub fn starting_at(first: usize) -> Self {
        Self { numbers: L::Ints::ramp(first), run: Some(first) }
    }

    /// What some equally long `columns` have in these rows.
    #[inline(always)]
    pub fn read<const N: usize>(self, columns: [&[f32]; N]) -> [L; N] {
        let Some(first) = self.run else { return L::gather_columns(columns, self.numbers) };
        vectors(inlined!(|column| L::load(&columns[column][first..first + L::WIDTH])))
    }
}

/// The positions and the velocities of a run of particles.
#[derive(Debug)]
pub(crate) enum Motions<'a> {
    /// `[x, y, vx, vy]`
    Split([&'a mut [f32]; 4]),
    /// `[positions, velocities]`
    Interleaved([&'a mut [[f32; 2]]; 2]),
}

/// Particles as a step takes them. The columns are equally long.
#[derive(Debug)]
pub struct Columns<'a> {
    pub(crate) motions: Motions<'a>,
    pub(crate) radii: Radii<'a>,
}

impl Columns<'_> {
    #[inline]
    pub(crate) fn len(&self) -> usize {
        match &self.motions {
            Motions::Split([x, ..]) => x.len(),
            Motions::Interleaved([positions, _]) => positions.len(),
        }
    }

    /// How many rows from the `first` on come before one at which a vector starts in memory. The caller's columns are
    /// usually all aligned alike.
    #[inline]
    pub(super) fn rows_until_aligned<L: Lanes>(&self, first: usize) -> usize {
        let Motions::Split([x, ..]) = &self.motions else { return 0 };
        (x[first..].as_ptr().addr() / size_of::<f32>()).wrapping_neg() % L::WIDTH
    }

    /// The addresses of five runs of [`STRIP`] values, which together hold the strip from row `first` on.
    #[inline]
    pub(super) fn addresses(&self, first: usize) -> [*const f32; 5] {
        let [a, b, c, d] = match &self.motions {
            Motions::Split(columns) => columns.each_ref().map(|column| column[first..].as_ptr()),
            Motions::Interleaved(points) => {
                let [positions, velocities] = points.each_ref().map(|points| points[first..].as_flattened().as_ptr());
                [positions, positions.wrapping_add(STRIP), velocities, velocities.wrapping_add(STRIP)]
            }
        };
        [a, b, c, d, if let Radii::Each(radii) = self.radii { radii[first..].as_ptr() } else { a }]
    }

    #[cfg_attr(optimised, inline(always))]
    pub(super) fn gather<L: Lanes>(&self, rows: RowVector<L>) -> State<L> {
        let RowVector { numbers, run } = rows;
        L::long(inlined!(|| {
            let [x, y, vx, vy] = match &self.motions {
                Motions::Split([x, y, vx, vy]) => rows.read([x, y, vx, vy]),
                Motions::Interleaved([positions, velocities]) => {
                    let ([x, y], [vx, vy]) =
                        (L::gather_pairs(positions, numbers), L::gather_pairs(velocities, numbers));
                    [x, y, vx, vy]
                }
            };
            let radius = if let Some(first) = run { self.radii.load(first) } else { self.radii.gather(numbers) };
            State { disc: Disc::new(x, y, radius), velocity: Vec2::new(vx, vy) }
        }))
    }

    /// A row that repeats must have the same motion each time.
    #[cfg_attr(optimised, inline(always))]
    pub(super) fn scatter<L: Lanes>(
        &mut self,
        RowVector { numbers, run }: RowVector<L>,
        Motion { position, velocity }: Motion<L>,
    ) {
        let fields = [position.x, position.y, velocity.x, velocity.y];
        match (&mut self.motions, run) {
            (Motions::Split(columns), Some(first)) => {
                for (column, field) in columns.iter_mut().zip(fields) {
                    field.store(&mut column[first..]);
                }
            }
            (Motions::Split([x, y, vx, vy]), None) => L::scatter_columns(fields, [x, y, vx, vy], numbers),
            (Motions::Interleaved([positions, velocities]), _) => {
                for (row, [x, y, vx, vy]) in numbers.spill().into_iter().zip(L::spill_quads(fields)).take(L::WIDTH) {
                    positions[row as usize] = [x, y];
                    velocities[row as usize] = [vx, vy];
                }
            }
        }
    }
}
