//! The colliders of an index, by id, in columns for the lanes to gather from. A column exists only once a collider has
//! needed it.

mod advance;
mod journal;
mod poses;
mod record;
mod residue;
mod triangle;
mod view;

use alloc::vec::Vec;
use core::num::Wrapping;

use super::footprint::Footprint;
use crate::geometry::{Aabb, Obstacle, OrientedBox};
use crate::lanes::Quad;
use crate::shapes::Collider;
use crate::{Error, memory};
use journal::Journal;
use record::Field;
use triangle::TriangleRecord;

pub(crate) use journal::Stamp;
pub(crate) use poses::Poses;
pub(crate) use record::Features;
pub(super) use record::Record;
pub(crate) use residue::Residue;
pub(crate) use view::StoreView;

#[derive(Clone, Default)]
pub(crate) struct Store {
    /// A column for each [`Field`]. It has a quad for every id, or is empty.
    columns: [Vec<Quad>; Field::ALL.len()],
    /// It has a record for every id, or is empty. Only those of triangles mean anything.
    triangles: Vec<TriangleRecord>,
    /// The bits of each id's [`Features`].
    features: Vec<u32>,
    layers: Vec<u32>,
    /// The features for which the columns exist.
    prepared: Features,
    /// The free ids. The last is given out first.
    vacant: Vec<u32>,
    journal: Journal,
}

/// How a collider moves.
#[derive(Clone, Copy)]
pub(crate) struct Motion {
    pub velocity: [f32; 2],
    /// The greatest speed along an axis of any of the collider's points, spin included.
    pub speed: f32,
}

impl Store {
    /// The number of colliders.
    pub fn len(&self) -> usize {
        self.slots() - self.vacant.len()
    }

    /// One more than the highest id so far.
    #[inline]
    pub fn slots(&self) -> usize {
        self.features.len()
    }

    pub fn ids(&self) -> impl Iterator<Item = u32> + Clone {
        (0..self.slots() as u32).filter(|&id| self.holds(id))
    }

    #[cfg(feature = "serde")]
    pub fn vacant_ids(&self) -> &[u32] {
        &self.vacant
    }

    /// The free ids that change what [`add`](Self::add) gives. That leaves out the highest ids if they are given out
    /// last and in ascending order, because a store that had never used them would give the same.
    pub fn ids_out_of_turn(&self) -> &[u32] {
        let highest_first = (0..self.slots() as u32).rev();
        &self.vacant[self.vacant.iter().zip(highest_first).take_while(|&(&id, highest)| id == highest).count()..]
    }

    #[inline]
    pub fn holds(&self, id: u32) -> bool {
        self.features.get(id as usize).is_some_and(|&bits| !Features(bits).has(Features::VACANT))
    }

    #[inline]
    pub(super) fn journal(&self) -> &Journal {
        &self.journal
    }

    /// The id that [`add`](Self::add) gives next.
    #[inline]
    pub fn next_id(&self) -> u32 {
        self.vacant.last().copied().unwrap_or(self.slots() as u32)
    }

    #[inline]
    pub fn collider(&self, id: u32) -> Collider {
        self.record(id).collider()
    }

    #[inline]
    pub fn features(&self, id: u32) -> Features {
        Features(self.features[id as usize])
    }

    #[inline]
    pub fn layers(&self, id: u32) -> u32 {
        self.layers[id as usize]
    }

    /// A collider as if it were fixed and solid.
    #[inline]
    pub fn shape(&self, id: u32) -> Obstacle<'_, f32> {
        let core = OrientedBox::aligned(self.quad(Field::Edges, id)).in_frame(self.quad(Field::Frame, id));
        let is_triangle = self.features(id).has(Features::TRIANGLE);
        let triangles = is_triangle.then(|| TriangleRecord::in_lanes(&self.triangles, Wrapping(id), true));
        Obstacle { triangles, rounding: Some(self.quad(Field::Outline, id)[0]), ..Obstacle::plain(core) }
    }

    /// Exact for a sharp, axis-aligned collider, and with a margin for any other.
    #[inline]
    pub fn bounds(&self, id: u32) -> Aabb {
        Aabb::from_edges(self.quad(Field::Bounds, id))
    }

    #[inline]
    pub fn motion(&self, id: u32) -> Motion {
        let [vx, vy, _, speed] = self.quad(Field::Motion, id);
        Motion { velocity: [vx, vy], speed }
    }

    /// The footprint of a collider that does not spin, for boxes with half sizes up to `margin`.
    #[inline(always)]
    pub(super) fn footprint(&self, id: u32, margin: f32) -> Footprint {
        if !self.prepared.has(Features::ROTATED) || !self.features(id).has(Features::ROTATED) {
            return Footprint::around(self.bounds(id), margin);
        }
        let core = OrientedBox::aligned(self.quad(Field::Edges, id)).in_frame(self.quad(Field::Frame, id));
        let mut footprint = Footprint::new(&core, margin + self.quad(Field::Outline, id)[0]);
        if self.features(id).has(Features::TRIANGLE) {
            footprint.bounds = footprint.bounds.intersection(&self.bounds(id).padded(margin));
        }
        footprint
    }

    /// Reserves memory for colliders with these `features`, and for `more` new ids.
    #[inline(always)]
    pub fn prepare(&mut self, features: Features, more: usize) -> Result<(), Error> {
        let is_ready = features.without(self.prepared) == Features::NONE && self.spare_slots() >= more;
        if is_ready { Ok(()) } else { self.grow(features, more) }
    }

    #[cold]
    fn grow(&mut self, features: Features, more: usize) -> Result<(), Error> {
        let features = features | self.prepared;
        let slots = self.slots();
        let wanted = slots + if self.spare_slots() >= more { self.spare_slots() } else { more.max(slots / 8) };
        let needed = Field::ALL.into_iter().filter(|field| field.is_needed_for(features));
        needed.clone().try_for_each(|field| memory::reserve_total(&mut self.columns[field as usize], wanted))?;
        if features.has(Features::TRIANGLE) {
            memory::reserve_total(&mut self.triangles, wanted)?;
        }
        memory::reserve_total(&mut self.layers, wanted)?;
        // This is reserved last, because `spare_slots` takes its capacity for that of every column.
        memory::reserve_total(&mut self.features, wanted)?;
        for field in needed {
            for id in self.columns[field as usize].len()..slots {
                let plain = field.plain(self.columns[Field::Edges as usize][id]);
                self.columns[field as usize].push(plain);
            }
        }
        if features.has(Features::TRIANGLE) {
            self.triangles.resize(slots, TriangleRecord::default());
        }
        self.prepared = features;
        Ok(())
    }

    /// Stores a collider under the next id, or changes nothing.
    #[inline(always)]
    pub(super) fn add(&mut self, record: &Record) -> Result<u32, Error> {
        self.prepare(record.features, self.vacant.is_empty().into())?;
        if let Some(id) = self.vacant.pop() {
            self.write(id, record);
            return Ok(id);
        }
        for (field, (quads, quad)) in Field::ALL.into_iter().zip(self.columns.iter_mut().zip(&record.quads)) {
            if field.is_needed_for(self.prepared) {
                quads.push(*quad);
            }
        }
        if self.prepared.has(Features::TRIANGLE) {
            self.triangles.push(record.triangle.unwrap_or_default());
        }
        self.features.push(record.features.0);
        self.layers.push(record.layers);
        let id = self.slots() as u32 - 1;
        self.journal.enter(id, record);
        Ok(id)
    }

    /// Replaces a collider with one for whose features the store is [prepared](Self::prepare).
    #[inline(always)]
    pub(super) fn write(&mut self, id: u32, record: &Record) {
        debug_assert_eq!(record.features.without(self.prepared).without(Features::ROTATED), Features::NONE);
        // A game may set its doors in every frame, whether they have moved or not.
        if !record.features.has(Features::MOVES) && self.record(id).has_same_bits(record) {
            return;
        }
        self.note_leaving(id);
        for (quads, quad) in self.columns.iter_mut().zip(&record.quads) {
            if let Some(stored) = quads.get_mut(id as usize) {
                *stored = *quad;
            }
        }
        if let Some(triangle) = &record.triangle {
            self.triangles[id as usize] = *triangle;
        }
        self.features[id as usize] = record.features.0;
        self.layers[id as usize] = record.layers;
        self.prepared = self.prepared | record.features;
        self.journal.enter(id, record);
    }

    /// Reserves memory for [`vacate`](Self::vacate).
    pub fn prepare_to_vacate(&mut self) -> Result<(), Error> {
        memory::reserve_tightly(&mut self.vacant, 1)
    }

    pub fn vacate(&mut self, id: u32) {
        self.note_leaving(id);
        self.features[id as usize] = Features::VACANT.0;
        self.vacant.push(id);
    }

    #[inline]
    fn spare_slots(&self) -> usize {
        self.features.capacity() - self.features.len()
    }

    #[inline]
    fn record(&self, id: u32) -> Record {
        Record::read(&self.columns, &self.triangles, id, self.features(id), self.layers(id))
    }

    #[inline(always)]
    fn triangle(&self, id: u32) -> Option<&TriangleRecord> {
        self.features(id).has(Features::TRIANGLE).then(|| &self.triangles[id as usize])
    }

    #[inline(always)]
    fn quad(&self, field: Field, id: u32) -> Quad {
        field.read(&self.columns, id)
    }
}
