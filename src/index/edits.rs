//! Changing an index. Each edit first does all that can fail, and then the rest.

use alloc::vec::Vec;

use super::RectIndex;
use super::layer::{BroadPhaseLayer, LayerKey, Shared};
use super::rect_index::{LAYERS_PER_KIND, check, key_of};
use super::store::{Features, Record, Store};
use crate::shapes::{AnyRect, Collider, is_finite_and_not_negative};
use crate::{Error, memory};

/// Editing one collider costs about as much as this many cost when a whole broad-phase layer is refreshed.
const EDIT_COST: usize = 16;

/// One change of a bulk edit.
struct Change {
    id: u32,
    /// The position in the input.
    position: usize,
    collider: Collider,
}

impl RectIndex {
    /// Adds a rectangle or collider, and returns its id: that of the one removed last if any is free, else a new one.
    ///
    /// # Errors
    /// Those of [`new`](Self::new). The index stays as it was.
    pub fn insert(&mut self, item: impl Into<Collider>) -> Result<u32, Error> {
        self.insert_collider(&item.into())
    }

    /// Replaces a collider, with all its properties.
    ///
    /// # Errors
    /// [`Error::UnknownId`], and those of [`new`](Self::new). The index stays as it was.
    pub fn set(&mut self, id: u32, collider: impl Into<Collider>) -> Result<(), Error> {
        self.set_collider(id, &collider.into())
    }

    /// Moves or reshapes a collider. It keeps every other property, its pivot too. A triangle becomes that rectangle.
    ///
    /// # Errors
    /// As [`set`](Self::set).
    pub fn set_shape(&mut self, id: u32, rect: impl AnyRect) -> Result<(), Error> {
        self.set(id, Collider { core: Collider::new(rect).core, ..self.get(id).ok_or(Error::UnknownId { id })? })
    }

    /// Replaces many colliders at once, far faster than one by one. Of a repeated id the last counts.
    ///
    /// ```
    /// use circle_rect as cr;
    ///
    /// let enemy = |x: f32| cr::Collider::circle([x, 0.0], 4.0).with_velocity([0.0, 30.0]);
    /// let mut horde = cr::RectIndex::new((0..100).map(|i| enemy(i as f32 * 10.0)))?;
    /// horde.set_many((0..100).map(|id| (id, enemy(id as f32 * 20.0))))?;
    /// assert_eq!(horde.get(99), Some(enemy(1980.0)));
    /// # Ok::<(), cr::Error>(())
    /// ```
    ///
    /// # Errors
    /// As [`set`](Self::set), for the first change at fault. None is made then.
    pub fn set_many(&mut self, changes: impl IntoIterator<Item = (u32, impl Into<Collider>)>) -> Result<(), Error> {
        let input = changes.into_iter();
        let mut changes = Vec::new();
        memory::reserve(&mut changes, input.size_hint().0.min(self.len()))?;
        for (position, (id, collider)) in input.enumerate() {
            memory::reserve(&mut changes, 1)?;
            changes.push(Change { id, position, collider: collider.into() });
        }
        self.apply(changes)
    }

    /// Removes a collider and returns it. The other ids stay valid.
    ///
    /// # Errors
    /// [`Error::UnknownId`] or [`Error::OutOfMemory`]. The index stays as it was.
    pub fn remove(&mut self, id: u32) -> Result<Collider, Error> {
        let old = self.get(id).ok_or(Error::UnknownId { id })?;
        self.store.prepare_to_vacate()?;
        let home = self.home(id);
        self.in_layer(home, |layer, shared| layer.unlink(id, shared));
        self.store.vacate(id);
        self.in_layer(home, BroadPhaseLayer::maintain);
        Ok(old)
    }

    /// Moves every collider, and its pivot, by its velocity and its spin. So a frame is a step and then this, with the
    /// same `dt`. An axis-aligned collider that spins becomes a rotated one.
    ///
    /// Rounding does not add up, so a collider keeps its size, its speed, and its joints with others that move alike.
    /// That holds through any edit that leaves its shape and its pivot where they are.
    ///
    /// ```
    /// use circle_rect as cr;
    ///
    /// let lift = cr::Collider::new(cr::Rect::from_xywh(0.0, 0.0, 8.0, 1.0)).with_velocity([0.0, 2.0]);
    /// let mut level = cr::RectIndex::new([lift])?;
    /// level.advance(0.5)?;
    /// assert_eq!(level.get(0).map(|lift| lift.bounds().min()), Some([0.0, 1.0]));
    /// # Ok::<(), cr::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::InvalidTimeStep`] or [`Error::MotionOverflow`]. Nothing has moved.
    pub fn advance(&mut self, dt: f32) -> Result<(), Error> {
        if !is_finite_and_not_negative(dt) {
            return Err(Error::InvalidTimeStep { dt });
        }
        let movers = self.broad_phase.iter().filter(|layer| layer.key.moving);
        for layer in movers.filter(|layer| !Store::all_can_advance(layer.bounds, layer.top_speed, layer.features, dt)) {
            let ids = layer.tree.entries().map(|entry| entry.child);
            ids.filter(|&id| !self.store.can_advance(id, dt))
                .min()
                .map_or(Ok(()), |id| Err(Error::MotionOverflow { id }))?;
        }
        for index in 0..self.broad_phase.len() {
            let layer = &mut self.broad_phase[index];
            if layer.key.moving {
                let mut rotated = 0;
                layer.tree.entries().for_each(|entry| rotated += usize::from(self.store.advance(entry.child, dt)));
                layer.count_as_rotated(rotated);
                self.in_layer(index, BroadPhaseLayer::catch_up);
            }
        }
        Ok(())
    }

    fn insert_collider(&mut self, collider: &Collider) -> Result<u32, Error> {
        let id = self.store.next_id();
        check(id, collider)?;
        let home = self.layer_for(key_for(collider))?;
        memory::grow_to(&mut self.layer_of, id as usize + 1, 0)?;
        memory::grow_to(&mut self.leaves, id as usize + 1, 0)?;
        self.store.add(&Record::new(collider))?;
        self.link_into(id, home);
        Ok(id)
    }

    fn set_collider(&mut self, id: u32, collider: &Collider) -> Result<(), Error> {
        self.check_replacement(id, collider)?;
        self.store.prepare(Features::of(collider), 0)?;
        self.replace(id, collider);
        Ok(())
    }

    fn apply(&mut self, mut changes: Vec<Change>) -> Result<(), Error> {
        let mut features = Features::NONE;
        for Change { id, collider, .. } in &changes {
            self.check_replacement(*id, collider)?;
            features = features | Features::of(collider);
        }
        self.store.prepare(features, 0)?;
        if !changes.is_sorted_by(|a, b| a.id < b.id) {
            changes.sort_unstable_by_key(|change| (change.id, usize::MAX - change.position));
            changes.dedup_by_key(|change| change.id);
        }

        // If many members of a broad-phase layer change and stay in it, the whole layer is refreshed at once. Those
        // changes wait until the others are done.
        let mut staying = [0; 2 * LAYERS_PER_KIND];
        changes.iter().filter(|change| self.stays(change)).for_each(|change| staying[self.home(change.id)] += 1);
        let in_bulk: [bool; 2 * LAYERS_PER_KIND] = core::array::from_fn(|index| {
            self.broad_phase.get(index).is_some_and(|layer| staying[index] * EDIT_COST > layer.len + EDIT_COST)
        });
        changes.retain(|change| {
            let waits = in_bulk[self.home(change.id)] && self.stays(change);
            if !waits {
                self.replace(change.id, &change.collider);
            }
            waits
        });
        let mut drifted = [0; 2 * LAYERS_PER_KIND];
        for &Change { id, ref collider, .. } in &changes {
            // Only a layer of fixed colliders needs to know how many have drifted.
            if collider.moves() {
                self.overwrite(id, collider);
                continue;
            }
            let old = self.store.bounds(id);
            self.overwrite(id, collider);
            let new = self.store.bounds(id);
            drifted[self.home(id)] += usize::from(new != old && new.meets(&old.grown(old.half_perimeter())));
        }
        for index in (0..self.broad_phase.len()).filter(|&index| in_bulk[index]) {
            self.in_layer(index, |layer, shared| {
                if layer.key.moving { layer.catch_up(shared) } else { layer.refresh_fixed(drifted[index], shared) }
            });
        }
        Ok(())
    }

    #[inline]
    fn check_replacement(&self, id: u32, collider: &Collider) -> Result<(), Error> {
        if self.store.holds(id) { check(id, collider) } else { Err(Error::UnknownId { id }) }
    }

    /// Replaces a collider with one that the store is prepared for.
    fn replace(&mut self, id: u32, collider: &Collider) {
        let old_home = self.home(id);
        if self.broad_phase[old_home].key.moving && key_for(collider) == key_of(&self.store, id) {
            self.overwrite(id, collider);
            return self.in_layer(old_home, |layer, shared| {
                if !layer.is_in_fat_aabb(id, shared) && layer.move_proxy(id, shared).is_err() {
                    layer.keep_anyway(id, shared);
                }
                layer.maintain(shared);
            });
        }
        if let Ok(home) = self.layer_for(key_for(collider)) {
            self.in_layer(old_home, |layer, shared| layer.unlink(id, shared));
            self.store.replace(id, &mut Record::new(collider));
            self.link_into(id, home);
        } else {
            self.overwrite(id, collider);
            self.in_layer(old_home, |layer, shared| layer.keep_anyway(id, shared));
        }
        self.in_layer(old_home, BroadPhaseLayer::maintain);
    }

    /// Changes a collider in the store and in the counts of its broad-phase layer. The caller must update its proxy.
    fn overwrite(&mut self, id: u32, collider: &Collider) {
        let layer = &mut self.broad_phase[usize::from(self.layer_of[id as usize])];
        let record = &mut Record::new_inlined(collider);
        let changes_counts = (record.features, record.layers) != (self.store.features(id), self.store.layers(id));
        if changes_counts {
            layer.count_out(id, &self.store);
        }
        self.store.replace(id, record);
        if changes_counts {
            layer.count_in(id, &self.store);
        }
    }

    /// Makes a stored collider a member of the broad-phase layer at the index `home`.
    fn link_into(&mut self, id: u32, home: usize) {
        self.layer_of[id as usize] = home as u8;
        self.in_layer(home, |layer, shared| {
            layer.link(id, shared);
            layer.maintain(shared);
        });
    }

    /// The index of a broad-phase layer that takes a collider with this key, and has the capacity for one more.
    fn layer_for(&mut self, own: LayerKey) -> Result<usize, Error> {
        let has_own_mask =
            |layer: &&BroadPhaseLayer| layer.key.moving == own.moving && layer.key.layers.is_some() && layer.len > 0;
        let can_add_key = self.broad_phase.iter().filter(has_own_mask).count() < LAYERS_PER_KIND - 1;
        let wanted = if can_add_key || self.broad_phase.iter().any(|layer| layer.key == own && layer.len > 0) {
            own
        } else {
            LayerKey { layers: None, ..own }
        };
        let matching = self.broad_phase.iter().position(|layer| layer.key == wanted);
        let empty = self.broad_phase.iter().position(|layer| layer.len == 0);
        let index = match (matching, empty) {
            (Some(index), _) => index,
            (None, Some(empty)) => {
                self.broad_phase[empty] = BroadPhaseLayer::new(wanted);
                empty
            }
            (None, None) if self.broad_phase.len() < 2 * LAYERS_PER_KIND => {
                memory::reserve_tightly(&mut self.broad_phase, 1)?;
                self.broad_phase.push(BroadPhaseLayer::new(wanted));
                self.broad_phase.len() - 1
            }
            // Every broad-phase layer is in use under another key. Only an earlier lack of memory leads to this,
            // and a rebuild mends it.
            (None, None) => return Err(Error::OutOfMemory),
        };
        self.broad_phase[index].reserve().map(|()| index)
    }

    /// Whether a change leaves the layer key of its collider as it is.
    #[inline]
    fn stays(&self, change: &Change) -> bool {
        key_for(&change.collider) == key_of(&self.store, change.id)
    }

    /// The index of the broad-phase layer that has a collider.
    #[inline]
    fn home(&self, id: u32) -> usize {
        self.layer_of[id as usize].into()
    }

    fn in_layer(&mut self, index: usize, edit: impl FnOnce(&mut BroadPhaseLayer, &mut Shared<'_>)) {
        let mut shared = Shared {
            store: &self.store,
            leaves: &mut self.leaves,
            links: &mut self.links,
            given_reach: self.given_reach,
        };
        edit(&mut self.broad_phase[index], &mut shared);
    }
}

#[inline]
fn key_for(collider: &Collider) -> LayerKey {
    LayerKey { layers: Some(collider.layers), moving: collider.moves() }
}
