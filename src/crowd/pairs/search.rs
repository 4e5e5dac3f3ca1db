//! Which size class looks up which, and the parts that threads share.

use alloc::vec::Vec;
use core::ops::Range;

use super::found::{Found, Overflow, check_memory_for};
use super::narrow::{NarrowPhase, Sides};
use super::scan::Scan;
use super::spatial_hash::{Class, SpatialHash};
use crate::lanes::{Kernel, Lanes};
use crate::pipeline::Schedule;
use crate::{Backend, memory};

/// A search lists up to so many pairs, and so many more for each circle, before it knows that all will fit in memory.
const ALLOWANCE: usize = 1 << 20;
const ALLOWANCE_PER_CIRCLE: usize = 8;
/// Testing this many slots takes about as long as looking up one band.
const SLOTS_PER_LOOKUP: f32 = 16.0;

/// The circles of one hash against each other, or against those of a `second`.
#[derive(Clone, Copy)]
pub(in crate::crowd) struct PairSearch<'a> {
    pub first: &'a SpatialHash,
    pub second: Option<&'a SpatialHash>,
}

impl PairSearch<'_> {
    /// Returns the parts that have the pairs, unless those are more than a `limit`. A pair between two hashes names the
    /// circle of the first one first.
    pub fn run(self, backend: Backend, limit: usize, found: &mut Vec<Found>) -> Result<&mut [Found], Overflow> {
        let circles = self.first.len().saturating_add(self.second.map_or(0, SpatialHash::len));
        let schedule = Schedule::new(backend, circles, Schedule::SEARCH_PART);
        let parts = circles.div_ceil(schedule.part);
        if found.len() < parts {
            memory::reserve_total(found, parts)?;
            found.resize_with(parts, Found::default);
        }
        let found = &mut found[..parts];
        let scan = |found: &mut [Found], allowance: usize| {
            let work = |(part, found): (usize, &mut Found)| {
                found.start(allowance, limit);
                backend.dispatch(Part { search: self, part, parts, found })
            };
            schedule.try_for_each(found.iter_mut().enumerate(), work)
        };

        scan(found, circles.saturating_mul(ALLOWANCE_PER_CIRCLE).saturating_add(ALLOWANCE) / parts.max(1))?;
        let count = found.iter().map(Found::count).fold(0, usize::saturating_add);
        if count > limit {
            return Err(Overflow::Limit);
        }
        if !found.iter().all(Found::is_complete) {
            check_memory_for(count)?;
            scan(found, usize::MAX)?;
        }
        Ok(found)
    }
}

/// One of some equal `parts` of each class that searches.
struct Part<'a> {
    search: PairSearch<'a>,
    part: usize,
    parts: usize,
    found: &'a mut Found,
}

impl Kernel for Part<'_> {
    type Output = Result<(), Overflow>;

    /// Few runs fill more than eight lanes.
    fn run<L: Lanes>(self) -> Self::Output {
        self.scan::<L::Narrow>()
    }
}

impl Part<'_> {
    fn scan<L: Lanes>(self) -> Result<(), Overflow> {
        let Self { search: PairSearch { first, second }, part, parts, found } = self;
        let share = |Class { slots, .. }: &Class| -> Range<usize> {
            let bound = |part: usize| slots.start + (slots.len() as u64 * part as u64 / parts as u64) as usize;
            bound(part)..bound(part + 1)
        };
        let narrow = &mut NarrowPhase::new();
        for (at, class) in first.classes.iter().enumerate() {
            if let (None, Some(buckets)) = (second, class.buckets) {
                let sides = Sides { circles: first, target: first, is_reversed: false };
                Scan { sides, class, narrow, found }.within_class::<L>(share(class), buckets)?;
            }
            let others = second.map_or(&first.classes[..at], |second| &second.classes);
            for other in others {
                let mut sides = [(first, class), (second.unwrap_or(first), other)];
                let is_reversed = cost_of_search(other, class) < cost_of_search(class, other);
                sides.rotate_left(is_reversed.into());
                let [(circles, searching), (target, class)] = sides;
                let sides = Sides { circles, target, is_reversed };
                Scan { sides, class, narrow, found }.across_classes::<L>(share(searching))?;
            }
        }
        Ok(())
    }
}

/// Roughly how many lookups it takes for each circle of one class to search a `target`.
fn cost_of_search(searching: &Class, target: &Class) -> f32 {
    let whole = 1.0 + target.slots.len() as f32 / SLOTS_PER_LOOKUP;
    let by_bands = target.buckets.map_or(whole, |buckets| {
        let bands = buckets.bands_within_reach(searching.max_radius);
        bands * (1.0 + bands / SLOTS_PER_LOOKUP)
    });
    searching.slots.len() as f32 * whole.min(by_bands)
}
