//! The valid circles of a batch, sorted by size class and then by bucket. A circle's place in that order is its *slot*.

use alloc::vec::Vec;
use core::ops::Range;

use super::buckets::Buckets;
use super::size_classes::{self, SizeClass};
use crate::geometry::Disc;
use crate::lanes::{Ints, Kernel, Lanes, Listed, MAX_WIDTH, inlined, vector_at, vector_at_mut, vectors};
use crate::pipeline::{CountingSort, Schedule};
use crate::shapes::Radii;
use crate::{Backend, CircleSlices, Error, memory};

/// All its memory only ever grows. Each column has space for a vector after the last slot, where its values mean
/// nothing.
#[derive(Default)]
pub(in crate::crowd) struct SpatialHash {
    /// The `[x, y, radius]` of each slot.
    pub discs: [Vec<f32>; 3],
    /// The number by which a pair names each slot. The build makes that its row in the batch.
    pub labels: Vec<u32>,
    pub(super) classes: Vec<Class>,
    /// For each class, the first slot of each bucket, and then the end of the last.
    starts: Vec<u32>,
    sizes: Vec<SizeClass>,
    /// The rows of the class that is being sorted, and their buckets.
    members: [Vec<u32>; 2],
}

/// The circles of one size class.
#[derive(Clone)]
pub(super) struct Class {
    pub slots: Range<usize>,
    pub max_radius: f32,
    /// `None` if they have not been sorted, and must all be tested.
    pub buckets: Option<Buckets>,
    /// Where its buckets are among the hash's `starts`.
    starts: Range<usize>,
}

impl SpatialHash {
    /// How many of the circles were valid.
    pub fn len(&self) -> usize {
        self.classes.last().map_or(0, |class| class.slots.end)
    }

    #[inline(always)]
    pub(super) fn columns(&self) -> [&[f32]; 3] {
        let [x, y, radius] = &self.discs;
        [x, y, radius]
    }

    /// The vector of circles from a `slot` on.
    #[inline(always)]
    pub fn discs_from<L: Lanes>(&self, slot: usize) -> Disc<L> {
        let [x, y, radius] = vectors(inlined!(|column| L::load(vector_at::<L, _>(&self.discs[column], slot))));
        Disc::new(x, y, radius)
    }

    pub(super) fn starts(&self, class: &Class) -> &[u32] {
        &self.starts[class.starts.clone()]
    }

    pub fn build(&mut self, backend: Backend, circles: &CircleSlices<'_>) -> Result<(), Error> {
        self.reset(circles.len())?;
        size_classes::find(backend, circles, &mut self.discs, &mut self.sizes)?;
        memory::reserve(&mut self.classes, self.sizes.len())?;
        let mut above = f32::NEG_INFINITY;
        for at in 0..self.sizes.len() {
            let SizeClass { max_radius, count } = self.sizes[at];
            let buckets = Buckets::new(max_radius, count);
            let members = self.members.each_mut().map(|column| &mut column[..]);
            let count = backend.dispatch(ListMembers { circles, radii: [above, max_radius], buckets, members });
            self.add_sorted_class(count, max_radius, buckets)?;
            above = max_radius;
        }
        self.fetch_discs(backend, circles);
        Ok(())
    }

    /// The same with one class and no buckets, for a batch that only a few circles will search.
    pub(super) fn build_unsorted(&mut self, backend: Backend, circles: &CircleSlices<'_>) -> Result<(), Error> {
        self.reset(circles.len())?;
        memory::reserve(&mut self.classes, 1)?;
        let (max_radius, members) = (f32::INFINITY, [&mut self.labels[..], &mut self.members[1][..]]);
        let buckets = Buckets::new(max_radius, 0);
        let count = backend.dispatch(ListMembers { circles, radii: [-max_radius, max_radius], buckets, members });
        self.classes.push(Class { slots: 0..count, max_radius, buckets: None, starts: 0..0 });
        self.fetch_discs(backend, circles);
        Ok(())
    }

    /// Leaves it empty, with memory for so many `rows`.
    fn reset(&mut self, rows: usize) -> Result<(), Error> {
        self.classes.clear();
        let len = rows + MAX_WIDTH;
        self.discs.iter_mut().try_for_each(|column| memory::grow_to(column, len, 0.0))?;
        self.members.iter_mut().chain([&mut self.labels]).try_for_each(|column| memory::grow_to(column, len, 0))
    }

    /// Gives the next slots to the first `count` members, by a counting sort.
    fn add_sorted_class(&mut self, count: usize, max_radius: f32, buckets: Buckets) -> Result<(), Error> {
        if count == 0 {
            return Ok(());
        }
        let first_start = self.classes.last().map_or(0, |class| class.starts.end);
        let class = Class {
            slots: self.len()..self.len() + count,
            max_radius,
            buckets: Some(buckets),
            starts: first_start..first_start + buckets.len() + 1,
        };
        memory::grow_to(&mut self.starts, class.starts.end, 0)?;
        let [rows, keys] = self.members.each_ref().map(|column| &column[..count]);
        let starts = &mut self.starts[class.starts.clone()];
        CountingSort::new(starts, keys.iter().copied(), class.slots.start as u32).place(
            count,
            |at| keys[at],
            |at| rows[at],
            &mut self.labels,
        );
        self.classes.push(class);
        Ok(())
    }

    fn fetch_discs(&mut self, backend: Backend, circles: &CircleSlices<'_>) {
        let len = self.len();
        let padded = len.next_multiple_of(MAX_WIDTH);
        self.labels[len..padded].fill(0);
        let (rows, [x, y, radius]) =
            (&self.labels[..padded], self.discs.each_mut().map(|column| &mut column[..padded]));
        // One column at a time stays in the cache where three would not.
        gather_column(backend, circles.x, rows, x);
        gather_column(backend, circles.y, rows, y);
        match circles.radii {
            Radii::Each(radii) => gather_column(backend, radii, rows, radius),
            Radii::Uniform(shared) => radius.fill(shared),
        }
    }
}

/// Lists the rows and the buckets of the valid circles whose radius is above the first of the `radii` and at most the
/// second. Returns how many those are.
struct ListMembers<'a> {
    circles: &'a CircleSlices<'a>,
    radii: [f32; 2],
    buckets: Buckets,
    members: [&'a mut [u32]; 2],
}

impl Kernel for ListMembers<'_> {
    type Output = usize;

    fn run<L: Lanes>(self) -> usize {
        L::enter(inlined!(move || {
            let Self { circles: &circles, radii: [above, up_to], buckets, members: [rows, keys] } = self;
            let mut count = 0;
            for at in (0..circles.len()).step_by(L::WIDTH) {
                let [x, y] = L::load_columns([circles.x, circles.y], at);
                let radius = circles.radii.load::<L>(at);
                let is_in_class = radius.gt(L::splat(above)) & radius.le(L::splat(up_to));
                let lanes = L::bits(is_in_class & Disc::new(x, y, radius).valid());
                if lanes != 0 {
                    L::Ints::ramp(at).compress_store(lanes, vector_at_mut::<L, _>(rows, count));
                    buckets.of_hash(buckets.hash(x, y)).compress_store(lanes, vector_at_mut::<L, _>(keys, count));
                    count += lanes.count_ones() as usize;
                }
            }
            count
        }))
    }
}

/// Fills a column with what another has in some `rows`, which make up whole vectors.
pub(in crate::crowd) fn gather_column(backend: Backend, from: &[f32], rows: &[u32], to: &mut [f32]) {
    let schedule = Schedule::new(backend, rows.len(), Schedule::LIGHT_PART);
    let parts = rows.chunks(schedule.part).zip(to.chunks_mut(schedule.part));
    schedule.for_each(parts, |(rows, to)| backend.dispatch(Gather { from, rows, to }));
}

struct Gather<'a> {
    from: &'a [f32],
    rows: &'a [u32],
    to: &'a mut [f32],
}

impl Kernel for Gather<'_> {
    type Output = ();

    fn run<L: Lanes>(self) {
        let Self { from, rows, to } = self;
        L::enter(inlined!(move || {
            for at in (0..rows.len()).step_by(L::WIDTH) {
                let [values] = L::gather_columns([from], Listed::new(vector_at::<L, _>(rows, at)));
                values.store(vector_at_mut::<L, _>(to, at));
            }
        }));
    }
}
