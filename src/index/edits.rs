//! Changing an index. Each edit first does all that can fail, and then the rest.

use alloc::vec::Vec;

use super::RectIndex;
use super::family::{Family, Kin, Shared};
use super::rect_index::{FAMILIES_PER_KIND, check, kin_of};
use super::store::{Features, Record, Store};
use crate::shapes::{AnyRect, Collider, is_amount};
use crate::{Error, memory};

/// Editing one collider costs about as much as filing this many at once.
const EDIT_COST: usize = 16;

/// One change of a bulk edit.
struct Change {
    id: u32,
    /// The position in the input.
    turn: usize,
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

    /// Moves or reshapes a collider. It keeps every other property, its pivot too.
    ///
    /// # Errors
    /// As [`set`](Self::set).
    pub fn set_shape(&mut self, id: u32, rect: impl AnyRect) -> Result<(), Error> {
        self.set(id, Collider { shape: Collider::new(rect).shape, ..self.get(id).ok_or(Error::UnknownId { id })? })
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
        let (input, mut changes) = (changes.into_iter(), Vec::new());
        memory::reserve(&mut changes, input.size_hint().0.min(self.len()))?;
        for (turn, (id, collider)) in input.enumerate() {
            memory::reserve(&mut changes, 1)?;
            changes.push(Change { id, turn, collider: collider.into() });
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
        self.in_family(home, |family, shared| family.unlink(id, shared));
        self.store.vacate(id);
        self.in_family(home, Family::tidy);
        Ok(old)
    }

    /// Moves every collider, and its pivot, by its velocity and its spin. So a frame is a step and then this, with the
    /// same `dt`. An axis-aligned collider that spins becomes a rotated one.
    ///
    /// Rounding does not add up, so a collider keeps its size, its speed, and its joints with others that move alike. That
    /// holds through any edit that leaves its shape and its pivot where they are.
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
        if !is_amount(dt) {
            return Err(Error::InvalidTimeStep { dt });
        }
        let movers = self.families.iter().filter(|family| family.kin.moving);
        for family in movers.filter(|family| !Store::all_can_advance(family.overall, family.features, dt)) {
            let ids = family.tree.entries().map(|entry| entry.child);
            ids.filter(|&id| !self.store.can_advance(id, dt))
                .min()
                .map_or(Ok(()), |id| Err(Error::MotionOverflow { id }))?;
        }
        for place in 0..self.families.len() {
            let family = &mut self.families[place];
            if family.kin.moving {
                let mut turned = 0;
                family.tree.entries().for_each(|entry| turned += usize::from(self.store.advance(entry.child, dt)));
                family.count_as_rotated(turned);
                self.in_family(place, Family::catch_up);
            }
        }
        Ok(())
    }

    fn insert_collider(&mut self, collider: &Collider) -> Result<u32, Error> {
        let id = self.store.next_id();
        check(id, collider)?;
        let home = self.family_for(kin(collider))?;
        memory::grow_to(&mut self.family_of, id as usize + 1, 0)?;
        memory::grow_to(&mut self.leaves, id as usize + 1, 0)?;
        self.store.add(&Record::new(collider))?;
        self.settle(id, home);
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
            changes.sort_unstable_by_key(|change| (change.id, usize::MAX - change.turn));
            changes.dedup_by_key(|change| change.id);
        }

        // A family in which many members change and stay is filed again as a whole, once the other changes are done.
        let mut staying = [0; 2 * FAMILIES_PER_KIND];
        changes.iter().filter(|change| self.stays(change)).for_each(|change| staying[self.home(change.id)] += 1);
        let in_bulk: [bool; 2 * FAMILIES_PER_KIND] = core::array::from_fn(|place| {
            self.families.get(place).is_some_and(|family| staying[place] * EDIT_COST > family.len + EDIT_COST)
        });
        changes.retain(|change| {
            let waits = in_bulk[self.home(change.id)] && self.stays(change);
            if !waits {
                self.replace(change.id, &change.collider);
            }
            waits
        });
        changes.iter().for_each(|change| self.overwrite(change.id, &change.collider));
        for place in (0..self.families.len()).filter(|&place| in_bulk[place]) {
            self.in_family(place, |family, shared| {
                if !family.kin.moving {
                    family.refile_all(shared);
                    return family.tidy(shared);
                }
                family.catch_up(shared);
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
        if self.families[old_home].kin.moving && kin(collider) == kin_of(&self.store, id) {
            self.overwrite(id, collider);
            return self.in_family(old_home, |family, shared| {
                if !family.is_in_berth(id, shared) && family.rebook(id, shared).is_err() {
                    family.keep_anyway(id, shared);
                }
                family.tidy(shared);
            });
        }
        if let Ok(home) = self.family_for(kin(collider)) {
            self.in_family(old_home, |family, shared| family.unlink(id, shared));
            self.store.replace(id, &Record::new(collider));
            self.settle(id, home);
        } else {
            self.overwrite(id, collider);
            self.in_family(old_home, |family, shared| family.keep_anyway(id, shared));
        }
        self.in_family(old_home, Family::tidy);
    }

    /// Changes a collider in the store, and leaves it to the caller to have its family follow.
    fn overwrite(&mut self, id: u32, collider: &Collider) {
        let (family, record) = (&mut self.families[usize::from(self.family_of[id as usize])], Record::new(collider));
        if (record.features, record.layers) == (self.store.features(id), self.store.layers(id)) {
            return self.store.replace(id, &record);
        }
        family.count_out(id, &self.store);
        self.store.replace(id, &record);
        family.count_in(id, &self.store);
    }

    fn settle(&mut self, id: u32, home: usize) {
        self.family_of[id as usize] = home as u8;
        self.in_family(home, |family, shared| {
            family.link(id, shared);
            family.tidy(shared);
        });
    }

    /// The place of a family that takes a collider of this kin and has room for it.
    fn family_for(&mut self, own: Kin) -> Result<usize, Error> {
        let kins = self.families.iter().map(|family| family.kin);
        let is_named =
            |family: &&Family| family.kin.moving == own.moving && family.kin.layers.is_some() && family.len > 0;
        let has_room = self.families.iter().filter(is_named).count() < FAMILIES_PER_KIND - 1;
        let wanted = if has_room || self.families.iter().any(|family| family.kin == own && family.len > 0) {
            own
        } else {
            Kin { layers: None, ..own }
        };
        let place =
            match (kins.clone().position(|kin| kin == wanted), self.families.iter().position(|family| family.len == 0))
            {
                (Some(place), _) => place,
                (None, Some(empty)) => {
                    self.families[empty] = Family::new(wanted);
                    empty
                }
                (None, None) if self.families.len() < 2 * FAMILIES_PER_KIND => {
                    memory::reserve_tightly(&mut self.families, 1)?;
                    self.families.push(Family::new(wanted));
                    self.families.len() - 1
                }
                // Only an earlier lack of memory leaves every place taken by other kins, and a rebuild mends that.
                (None, None) => return Err(Error::OutOfMemory),
            };
        self.families[place].reserve().map(|()| place)
    }

    #[inline]
    fn stays(&self, change: &Change) -> bool {
        kin(&change.collider) == kin_of(&self.store, change.id)
    }

    #[inline]
    fn home(&self, id: u32) -> usize {
        self.family_of[id as usize].into()
    }

    fn in_family(&mut self, place: usize, edit: impl FnOnce(&mut Family, &mut Shared<'_>)) {
        let mut shared = Shared { store: &self.store, leaves: &mut self.leaves, given_reach: self.given_reach };
        edit(&mut self.families[place], &mut shared);
    }
}

#[inline]
fn kin(collider: &Collider) -> Kin {
    Kin { layers: Some(collider.layers), moving: collider.moves() }
}
