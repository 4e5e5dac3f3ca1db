//! The crowd's copy of the particles. A particle's place in it is its *slot*.

use alloc::vec::Vec;

use bytemuck::{cast_slice, cast_slice_mut};

use super::pairs::gather_column;
use crate::geometry::{Disc, Vec2};
use crate::lanes::{Lanes, MAX_WIDTH, vector_at, vector_at_mut};
use crate::shapes::Radii;
use crate::step::{EachRun, Motions, OwnValues};
use crate::{Backend, Error, HitMask, memory};

/// Every column is padded to whole vectors, with at least one particle that is invalid.
#[derive(Default)]
pub(super) struct Slots {
    len: usize,
    /// `[x, y, vx, vy]`
    pub motion: [Vec<f32>; 4],
    pub radius: Vec<f32>,
    /// The radius of all, if the batch has just one.
    pub uniform_radius: Option<f32>,
    /// The [own columns](OwnValues::columns). One that is not given is empty.
    pub own: [Vec<f32>; 4],
    /// The row of each slot.
    pub rows: Vec<u32>,
    /// The slot of each row, unless they have been reordered since.
    of_rows: Vec<u32>,
    is_reordered: bool,
    spare: Vec<f32>,
}

impl Slots {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn padded_len(&self) -> usize {
        padded(self.len)
    }

    /// Sets the number of rows. If that changes it, each gets the slot of its own number.
    pub fn resize(&mut self, rows: usize) -> Result<(), Error> {
        if rows == self.len {
            return Ok(());
        }
        self.len = 0;
        let padded = padded(rows);
        for column in self.motion.iter_mut().chain([&mut self.radius, &mut self.spare]) {
            memory::resize(column, padded)?;
            column[rows..].fill(f32::NAN);
        }
        for column in [&mut self.rows, &mut self.of_rows] {
            memory::resize(column, padded)?;
            column.iter_mut().enumerate().for_each(|(at, number)| *number = at as u32);
        }
        (self.len, self.is_reordered) = (rows, false);
        Ok(())
    }

    /// Copies the caller's `particles`, which are as many as the slots.
    pub fn load(&mut self, particles: &mut dyn FnMut(EachRun<'_>), own: &OwnValues<'_>) -> Result<(), Error> {
        let padded = self.padded_len();
        for (column, given) in self.own.iter_mut().zip(own.columns()) {
            memory::resize(column, given.map_or(0, |_| padded))?;
            let given = given.unwrap_or_default();
            column.iter_mut().zip(&self.rows[..self.len]).for_each(|(value, &row)| *value = given[row as usize]);
        }
        self.update_slots_of_rows();
        let mut slots = &self.of_rows[..self.len];
        particles(&mut |run| {
            let slots = slots.split_off(..run.len()).unwrap_or_default();
            for (field, column) in self.motion.iter_mut().enumerate() {
                let (values, stride) = field_of(&mut run.motions, field);
                let column = &mut column[..];
                slots.iter().enumerate().for_each(|(row, &slot)| column[slot as usize] = values[row * stride]);
            }
            let radii = &mut self.radius[..];
            slots.iter().enumerate().for_each(|(row, &slot)| radii[slot as usize] = run.radii.get(row));
            self.uniform_radius = if let Radii::Uniform(radius) = run.radii { Some(radius) } else { None };
        });
        Ok(())
    }

    /// Copies the motions back to the caller's `particles`. The rows that had no velocity and have kept their motion
    /// are added to the `still` ones, if their slot `is_valid`.
    pub fn store(
        &mut self,
        particles: &mut dyn FnMut(EachRun<'_>),
        mut still: Option<&mut HitMask>,
        is_valid: impl Fn(usize) -> bool,
    ) {
        self.update_slots_of_rows();
        let mut first = 0;
        particles(&mut |run| {
            let slots = &self.of_rows[first..first + run.len()];
            if let Some(still) = &mut still {
                for (row, slot) in slots.iter().map(|&slot| slot as usize).enumerate() {
                    let after = self.motion.each_ref().map(|column| column[slot]);
                    let is_kept = |field: usize| {
                        let (values, stride) = field_of(&mut run.motions, field);
                        values[row * stride] == after[field]
                    };
                    if after[2..] == [0.0; 2] && (0..4).all(is_kept) && is_valid(slot) {
                        still.set(first + row, true);
                    }
                }
            }
            for (field, column) in self.motion.iter().enumerate() {
                let (values, stride) = field_of(&mut run.motions, field);
                slots.iter().enumerate().for_each(|(row, &slot)| values[row * stride] = column[slot as usize]);
            }
            first += slots.len();
        });
    }

    /// Moves the particle in the slot `order[i]` to the slot `i`. The padding must stay where it is.
    pub fn reorder(&mut self, backend: Backend, order: &[u32]) {
        let radius = self.uniform_radius.is_none().then_some(&mut self.radius);
        for column in self.motion.iter_mut().chain(radius).chain(&mut self.own).filter(|column| !column.is_empty()) {
            gather_column(backend, column, order, &mut self.spare);
            column.copy_from_slice(&self.spare);
        }
        gather_column(backend, cast_slice(&self.rows), order, cast_slice_mut(&mut self.of_rows));
        core::mem::swap(&mut self.rows, &mut self.of_rows);
        self.is_reordered = true;
    }

    pub fn slots_of_rows(&mut self) -> &[u32] {
        self.update_slots_of_rows();
        &self.of_rows
    }

    fn update_slots_of_rows(&mut self) {
        if core::mem::take(&mut self.is_reordered) {
            self.rows.iter().enumerate().for_each(|(slot, &row)| self.of_rows[row as usize] = slot as u32);
        }
    }

    /// The circles and the velocities of the vector of slots from `at` on.
    #[inline(always)]
    pub fn vector<L: Lanes>(&self, at: usize) -> (Disc<L>, Vec2<L>) {
        let [x, y, vx, vy] = &self.motion;
        let disc = Disc::new(load(x, at), load(y, at), load(&self.radius, at));
        (disc, Vec2::new(load(vx, at), load(vy, at)))
    }
}

fn padded(len: usize) -> usize {
    (len + 1).next_multiple_of(MAX_WIDTH)
}

/// The vector from `at` on of a padded column.
#[inline(always)]
pub(super) fn load<L: Lanes>(column: &[f32], at: usize) -> L {
    L::load(vector_at::<L, _>(column, at))
}

#[inline(always)]
pub(super) fn store<L: Lanes>(values: L, column: &mut [f32], at: usize) {
    values.store(vector_at_mut::<L, _>(column, at));
}

/// The `own` columns of some slots, as a step takes them.
pub(super) fn own_values(own: &[Vec<f32>; 4]) -> OwnValues<'_> {
    let [restitution, friction, ax, ay] = own.each_ref().map(|column| (!column.is_empty()).then_some(&column[..]));
    OwnValues { restitution, friction, acceleration: ax.zip(ay).map(Into::into) }
}

/// Memory that starts with a `field` of the first row's `[x, y, vx, vy]`, and how far apart the rows are in it.
#[inline]
fn field_of<'a>(motions: &'a mut Motions<'_>, field: usize) -> (&'a mut [f32], usize) {
    match motions {
        Motions::Split(columns) => (columns[field], 1),
        Motions::Interleaved(points) => (&mut points[field / 2].as_flattened_mut()[field % 2..], 2),
    }
}
