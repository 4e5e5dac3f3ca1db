//! The index as users see it: building and reading.

use alloc::vec::Vec;
use core::fmt;

use super::family::{Family, Kin, Shared};
use super::store::{Features, Record, Store};
use crate::shapes::{Collider, is_amount};
use crate::{Error, memory};

/// The most rectangles that one [`RectIndex`] holds.
pub const MAX_RECTS: usize = 1 << 25;

/// The most families of fixed colliders, and of moving ones. The last takes whatever layers the others do not.
pub(super) const FAMILIES_PER_KIND: usize = 6;

/// A level: colliders, arranged so that a batch of circles is tested against all of them.
///
/// There is nothing to tune. A collider's id is its position in the input, and stays valid when others are removed.
/// Queries take `&self`, so any number of threads can share an index.
///
/// An edit takes time in proportion to the edit, and the index stays as fast as a fresh one. Only a level that has
/// grown by a third, or changed its scale, makes one edit fit the index to it again.
///
/// ```
/// use circle_rect as cr;
///
/// let floor = cr::Rect::from_xywh(0.0, -1.0, 100.0, 1.0);
/// let ramp = cr::RotatedRect::new([50.0, 5.0], [10.0, 0.5], 0.5);
/// let mut level = cr::RectIndex::new([cr::Collider::new(floor), cr::Collider::new(ramp)])?;
/// let door = level.insert(cr::Rect::from_xywh(20.0, 0.0, 1.0, 4.0))?;
///
/// let (ball, mut pairs) = (cr::Circle::new([19.5, 0.5], 0.5), Vec::new());
/// cr::batch_pairs(&ball, &level, &mut pairs)?;
/// assert!(pairs.iter().map(|pair| pair.rect).eq([0, door]));
///
/// level.set_shape(door, cr::Rect::from_xywh(20.0, 3.0, 1.0, 4.0))?;
/// cr::batch_pairs(&ball, &level, &mut pairs)?;
/// assert!(pairs.iter().map(|pair| pair.rect).eq([0]));
/// # Ok::<(), cr::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct RectIndex {
    pub(crate) store: Store,
    pub(super) families: Vec<Family>,
    /// For each id, the place of its family, and its leaf in that family's tree.
    pub(super) family_of: Vec<u8>,
    pub(super) leaves: Vec<u32>,
    pub(crate) given_reach: Option<f32>,
}

impl RectIndex {
    /// An index of rectangles or colliders.
    ///
    /// # Errors
    /// [`Error::NanRect`], [`Error::InvalidVelocity`] or [`Error::InvalidCollider`] with the item's position,
    /// [`Error::TooManyRects`] or [`Error::OutOfMemory`].
    pub fn new(items: impl IntoIterator<Item: Into<Collider>>) -> Result<Self, Error> {
        Self::unfiled(items.into_iter().map(Into::into), None)?.filed()
    }

    /// The same with a hint: the largest radius plus travel in one step that the circles will have. It changes no
    /// answer, and speed only a little, so [`new`](Self::new) is nearly always the one to use.
    ///
    /// # Errors
    /// [`Error::InvalidReach`] if `reach` is negative or not finite, and those of [`new`](Self::new).
    pub fn with_reach(items: impl IntoIterator<Item: Into<Collider>>, reach: f32) -> Result<Self, Error> {
        Self::unfiled(items.into_iter().map(Into::into), Some(reach))?.filed()
    }

    /// The number of colliders.
    pub fn len(&self) -> usize {
        self.store.len()
    }

    /// Whether there are no colliders.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The collider with this id, if there is one.
    pub fn get(&self, id: u32) -> Option<Collider> {
        self.store.holds(id).then(|| self.store.collider(id))
    }

    /// Each id with its collider, in ascending order.
    pub fn iter(&self) -> impl Iterator<Item = (u32, Collider)> + Clone {
        self.store.ids().map(|id| (id, self.store.collider(id)))
    }

    /// Builds the index anew for the colliders that it has now. No id and no answer changes.
    ///
    /// Edits keep an index fast without this. Call it at a moment when a pause does no harm, such as after loading a
    /// very different part of the world, so that no later edit has to.
    ///
    /// # Errors
    /// [`Error::OutOfMemory`]. The index keeps its colliders and its answers.
    pub fn rebuild(&mut self) -> Result<(), Error> {
        let kins = self.choose_kins();
        let mut drafts = Vec::new();
        memory::reserve_total(&mut drafts, kins.len())?;
        let family_of = |id| place_among(kins.iter().map(|&(kin, _)| kin), kin_of(&self.store, id));
        for (place, &(_, count)) in kins.iter().enumerate() {
            let members = self.store.ids().filter(|&id| kins.len() == 1 || family_of(id) == Some(place));
            drafts.push(Family::draft(count, members, &self.store)?);
        }
        memory::reserve_total(&mut self.families, kins.len())?;
        memory::grow_to(&mut self.family_of, self.store.slots(), 0)?;
        memory::grow_to(&mut self.leaves, self.store.slots(), 0)?;

        self.families.clear();
        let shared = &mut Shared { store: &self.store, leaves: &mut self.leaves, given_reach: self.given_reach };
        for (place, (&(kin, _), draft)) in kins.iter().zip(drafts).enumerate() {
            draft.ids().for_each(|id| self.family_of[id as usize] = place as u8);
            self.families.push(Family::from_draft(kin, draft, shared));
        }
        self.families.iter_mut().map(|family| family.fit(shared)).fold(Ok(()), Result::and)
    }

    /// An index whose store is filled, and which has no families yet.
    pub(crate) fn unfiled(
        mut colliders: impl Iterator<Item = Collider>,
        given_reach: Option<f32>,
    ) -> Result<Self, Error> {
        if let Some(reach) = given_reach.filter(|&reach| !is_amount(reach)) {
            return Err(Error::InvalidReach { reach });
        }
        let (at_least, _) = colliders.size_hint();
        if at_least > MAX_RECTS {
            return Err(Error::TooManyRects);
        }
        let mut index = Self { given_reach, ..Self::default() };
        index.store.prepare(Features::NONE, at_least)?;
        colliders.try_for_each(|collider| index.add_unfiled(&collider)).map(|()| index)
    }

    fn add_unfiled(&mut self, collider: &Collider) -> Result<(), Error> {
        check(self.store.next_id(), collider)?;
        self.store.add(&Record::new(collider)).map(drop)
    }

    pub(crate) fn filed(mut self) -> Result<Self, Error> {
        self.rebuild().map(|()| self)
    }

    /// The families to have, each with its number of members. The commonest layers get their own.
    fn choose_kins(&self) -> Kins {
        /// How many different kins are counted. Any further one is taken to be rare.
        const COUNTED: usize = 64;
        let (mut counts, mut counted, mut totals) = ([(Kin::default(), 0_usize); COUNTED], 0, [0; 2]);
        for kin in self.store.ids().map(|id| kin_of(&self.store, id)) {
            totals[usize::from(kin.moving)] += 1;
            if let Some((_, count)) = counts[..counted].iter_mut().find(|(other, _)| *other == kin) {
                *count += 1;
            } else if counted < COUNTED {
                (counts[counted], counted) = ((kin, 1), counted + 1);
            }
        }
        counts[..counted].sort_unstable_by_key(|&(_, count)| usize::MAX - count);
        let mut kins = Kins::default();
        for (moving, mut left) in [false, true].into_iter().zip(totals) {
            for &(kin, count) in
                counts[..counted].iter().filter(|(kin, _)| kin.moving == moving).take(FAMILIES_PER_KIND - 1)
            {
                kins.push((kin, count));
                left -= count;
            }
            if left > 0 {
                kins.push((Kin { layers: None, moving }, left));
            }
        }
        kins
    }

    /// Panics unless every part of the index agrees with the store.
    #[cfg(test)]
    pub(crate) fn validate(&self) {
        let shared = &Shared { store: &self.store, leaves: &mut self.leaves.clone(), given_reach: self.given_reach };
        for (place, family) in self.families.iter().enumerate() {
            let members = self.store.ids().filter(|&id| usize::from(self.family_of[id as usize]) == place);
            family.validate(&Vec::from_iter(members), shared);
        }
        assert_eq!(self.families.iter().map(|family| family.len).sum::<usize>(), self.store.ids().count());
        assert_eq!(self.len(), self.store.ids().count());
    }
}

type Kins = memory::ShortList<(Kin, usize), { 2 * FAMILIES_PER_KIND }>;

#[inline]
pub(super) fn kin_of(store: &Store, id: u32) -> Kin {
    Kin { layers: Some(store.layers(id)), moving: store.features(id).has(Features::MOVES) }
}

/// The place of the family that takes a collider: that of its own kin, or else the one for any layers.
#[inline]
fn place_among(kins: impl Iterator<Item = Kin> + Clone, own: Kin) -> Option<usize> {
    [own, Kin { layers: None, ..own }].into_iter().find_map(|wanted| kins.clone().position(|kin| kin == wanted))
}

/// Whether a collider may be stored under an id.
#[inline]
pub(super) fn check(id: u32, collider: &Collider) -> Result<(), Error> {
    if id as usize >= MAX_RECTS {
        return Err(Error::TooManyRects);
    }
    if collider.shape().is_nan() {
        return Err(Error::NanRect { id });
    }
    collider.check_velocity(id)?;
    collider.check_properties(id)
}

impl fmt::Debug for RectIndex {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RectIndex").field("len", &self.len()).finish_non_exhaustive()
    }
}

/// Indexes are equal if they give the same answers, now and after the same edits. So they have the same colliders under the
/// same ids, give out the same ids next, and have kept the same rounding errors from [`advance`](RectIndex::advance). To
/// compare only the colliders, use `a.iter().eq(b.iter())`.
impl PartialEq for RectIndex {
    fn eq(&self, other: &Self) -> bool {
        self.iter().eq(other.iter())
            && self.store.ids_out_of_turn() == other.store.ids_out_of_turn()
            && self.store.ids().all(|id| self.store.residue(id) == other.store.residue(id))
    }
}
