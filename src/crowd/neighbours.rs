//! For each particle, a list of those that it may touch.
//!
//! Each particle is given a *fat circle*, which has a margin and lies along its way. The lists have the pairs of fat
//! circles that touch, and hold for as long as every particle stays within its own.

use alloc::vec::Vec;

use super::forecast::Forecast;
use super::pairs::{Found, Overflow, PairSearch, SpatialHash};
use super::slots::{Slots, own_values, store};
use crate::geometry::Disc;
use crate::lanes::{Kernel, Lanes, MAX_WIDTH, inlined};
use crate::pipeline::work::{self, Work};
use crate::step::Settings;
use crate::{Backend, CircleSlices, Error, memory};

/// The margin of a fat circle, in radii. With much more, a tight pile would list a second ring of neighbours.
const MARGIN: f32 = 0.4;
/// How many radii the fat circles lead their particles by, at most: on average, and each.
const MEAN_LEAD: f32 = 0.3;
const MAX_LEAD: f32 = 4.0;
/// How many particles tell the mean speed.
const SAMPLES: usize = 64;
/// The share of a fat radius that covers the rounding of the distances.
const SLACK: f32 = 1.0 / 1024.0;

/// A crowd may have so many pairs that touch, and so many more for each row. That bounds its time and its memory.
const MAX_PAIRS: usize = 1 << 22;
const MAX_PAIRS_PER_ROW: usize = 16;

#[derive(Default)]
pub(super) struct NeighbourLists {
    /// Its slots are those of the crowd, and its circles the fat ones.
    hash: SpatialHash,
    found: Vec<Found>,
    /// The `[x, y, radius]` of the fat circles, before they are sorted.
    unsorted: [Vec<f32>; 3],
    /// The backend and the number of slots for which there are lists.
    made_for: Option<(Backend, usize)>,
    /// The lists of a vector of slots lie side by side, as a vector of first neighbours, one of second neighbours and
    /// so on. Those that are shorter than the longest are filled up with the last slot, which is padding.
    lists: Vec<u32>,
    /// Where those of each vector start, and then the end of the last.
    starts: Vec<u32>,
    /// For each slot, first its number of neighbours and then the place for the next.
    cursors: Vec<u32>,
}

impl NeighbourLists {
    /// Forgets the lists, unless they are laid out for this backend and these slots.
    pub fn keep_only_for(&mut self, backend: Backend, slots: &Slots) {
        self.made_for = self.made_for.filter(|&made_for| made_for == (backend, slots.len()));
    }

    pub fn are_made(&self) -> bool {
        self.made_for.is_some()
    }

    /// Where the `discs` of the vector of slots from `at` on are within their fat circles.
    #[inline(always)]
    pub fn hold_for<L: Lanes>(&self, at: usize, discs: Disc<L>) -> L::Mask {
        let fat = self.hash.discs_from::<L>(at);
        let (offset, clearance) = (discs.center - fat.center, fat.radius.times(1.0 - SLACK) - discs.radius);
        Disc::spans(clearance, offset.dot(offset))
    }

    /// The lists of one `vector` of slots.
    #[inline(always)]
    pub fn of_vector(&self, vector: usize) -> &[u32] {
        &self.lists[self.starts[vector] as usize..self.starts[vector + 1] as usize]
    }

    /// Reorders the `slots`, and makes lists that should hold for a step of `dt`. The `settings` are those of a
    /// substep.
    ///
    /// Only the pairs that truly touch can be too many. So whether this fails does not depend on when it is called.
    pub fn make(&mut self, backend: Backend, slots: &mut Slots, settings: &Settings<'_>, dt: f32) -> Result<(), Error> {
        work::count(Work::Relisted, slots.len());
        self.made_for = None;
        let limit = slots.len().saturating_mul(MAX_PAIRS_PER_ROW).saturating_add(MAX_PAIRS);
        for (margin, lead_time) in [(MARGIN, lead_time(slots, dt)), (0.0, 0.0)] {
            self.sort(backend, slots, settings, margin, lead_time)?;
            let parts = match (PairSearch { first: &self.hash, second: None }).run(backend, limit, &mut self.found) {
                Ok(parts) => parts.len(),
                Err(Overflow::Limit) => continue,
                Err(Overflow::Memory) => return Err(Error::OutOfMemory),
            };
            self.lay_out(parts, slots.padded_len(), backend.width())?;
            self.made_for = Some((backend, slots.len()));
            return Ok(());
        }
        Err(Error::Overcrowded { limit })
    }

    /// Puts the `slots` in the order of their new fat circles. Those that take no part come last.
    fn sort(
        &mut self,
        backend: Backend,
        slots: &mut Slots,
        settings: &Settings<'_>,
        margin: f32,
        lead_time: f32,
    ) -> Result<(), Error> {
        let (len, padded) = (slots.len(), slots.padded_len());
        self.unsorted.iter_mut().try_for_each(|column| memory::resize(column, padded))?;
        let settings = &Settings { own: own_values(&slots.own), ..*settings };
        backend.dispatch(WriteFatCircles { slots, settings, margin, lead_time, columns: &mut self.unsorted });
        let [x, y, radius] = self.unsorted.each_ref().map(|column| &column[..len]);
        self.hash.build(backend, &CircleSlices::new(x, y, radius)?)?;

        let present = self.hash.len();
        let order = &mut self.hash.labels[..padded];
        let absent = (0..len).filter(|&slot| radius[slot].is_nan()).take(len - present).chain(len..padded);
        order[present..].iter_mut().zip(absent).for_each(|(from, slot)| *from = slot as u32);
        slots.reorder(backend, order);
        order.iter_mut().enumerate().for_each(|(slot, label)| *label = slot as u32);
        self.hash.discs[2][present..padded].fill(f32::NAN);
        Ok(())
    }

    /// Turns the first `parts` that were found into the lists of so many `slots`, for vectors of some `width`.
    fn lay_out(&mut self, parts: usize, slots: usize, width: usize) -> Result<(), Error> {
        let pairs = || {
            self.found[..parts].iter().map(Found::columns).flat_map(|[a, b]| a.iter().copied().zip(b.iter().copied()))
        };
        memory::resize(&mut self.cursors, slots)?;
        memory::resize(&mut self.starts, slots / width + 1)?;
        let cursors = &mut self.cursors[..];
        cursors.fill(0);
        pairs().for_each(|(a, b)| {
            cursors[a as usize] += 1;
            cursors[b as usize] += 1;
        });

        let mut len = 0_u32;
        for (counts, end) in cursors.chunks_exact_mut(width).zip(&mut self.starts[1..]) {
            let longest = counts.iter().copied().fold(0, u32::max);
            *end =
                longest.checked_mul(width as u32).and_then(|more| more.checked_add(len)).ok_or(Error::OutOfMemory)?;
            counts.iter_mut().zip(0..MAX_WIDTH as u32).for_each(|(cursor, lane)| *cursor = len.wrapping_add(lane));
            len = *end;
        }

        self.lists.clear();
        memory::reserve(&mut self.lists, len as usize)?;
        self.lists.resize(len as usize, (slots - 1) as u32);
        let lists = &mut self.lists[..];
        pairs().for_each(|(a, b)| {
            for (slot, neighbour) in [(a, b), (b, a)] {
                let cursor = &mut cursors[slot as usize];
                lists[*cursor as usize] = neighbour;
                *cursor = cursor.wrapping_add(width as u32);
            }
        });
        Ok(())
    }
}

/// How long a particle takes to reach the centre of its fat circle. If few are fast, their circles cover a whole step.
/// If all are, such circles would make the lists too long, and it is faster to make those more often.
fn lead_time(slots: &Slots, dt: f32) -> f32 {
    let samples = (0..slots.len()).step_by(slots.len().div_ceil(SAMPLES));
    let lead = |slot| {
        let (disc, velocity) = slots.vector::<f32>(slot);
        (velocity.max_norm() * dt / (2.0 * disc.radius)).within(0.0, MAX_LEAD)
    };
    let mean_lead = samples.clone().map(lead).sum::<f32>() / samples.len() as f32;
    dt / 2.0 * (MEAN_LEAD / mean_lead).min(1.0)
}

/// The radius of a particle that takes no part is NaN.
struct WriteFatCircles<'a> {
    slots: &'a Slots,
    settings: &'a Settings<'a>,
    margin: f32,
    lead_time: f32,
    columns: &'a mut [Vec<f32>; 3],
}

impl Kernel for WriteFatCircles<'_> {
    type Output = ();

    fn run<L: Lanes>(self) {
        let Self { slots, settings, margin, lead_time, columns: [x, y, fat_radius] } = self;
        L::enter(inlined!(move || {
            for at in (0..x.len()).step_by(L::WIDTH) {
                let (forecast @ Forecast { center, velocity }, radius) = Forecast::<L>::new(slots, at, settings);
                let time = (radius.times(MAX_LEAD) / velocity.length()).smaller(L::splat(lead_time));
                let fat_center = center + velocity * time;
                let fat = radius.times(1.0 + margin) + (fat_center - center).length();
                store(fat_center.x, x, at);
                store(fat_center.y, y, at);
                store(L::select(forecast.takes_part(), fat, L::splat(f32::NAN)), fat_radius, at);
            }
        }));
    }
}
